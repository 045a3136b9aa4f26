//! Witnesses as reports and as labels in the source.

use scoplab_polyhedral::dependences::DependenceKind as Kind;
use scoplab_polyhedral::legality::Witness;
use scoplab_polyhedral::model::{AccessId, Model};
use scoplab_presburger::Int;
use scoplab_scop::Scop;

use crate::Session;
use crate::report::{self, DependenceKind, Instance, Label, NamedValue};

fn named(name: &str, value: &Int) -> NamedValue {
    let value = value.to_i64().and_then(|value| value.try_into().ok());
    NamedValue { name: name.into(), value: value.unwrap_or(i32::MAX) }
}

impl Session {
    pub(super) fn witness_report(
        &self,
        scop: &Scop,
        model: &Model,
        witness: &Witness,
        message: &str,
    ) -> report::Witness {
        let instance = |(access, iterators): &(AccessId, Vec<Int>)| {
            let statement = &model[access.statement];
            let name = |depth| statement.tuple().dimension_name(depth).unwrap_or_default();
            Instance {
                statement: statement.name().into(),
                iterators: iterators
                    .iter()
                    .enumerate()
                    .map(|(depth, value)| named(name(depth), value))
                    .collect(),
                range: self.range(scop.access_span(*access)),
            }
        };
        report::Witness {
            parameters: witness.parameters.iter().map(|(name, value)| named(name, value)).collect(),
            kind: match witness.kind {
                Kind::Flow => DependenceKind::Raw,
                Kind::Anti => DependenceKind::War,
                Kind::Output => DependenceKind::Waw,
            },
            cell: scop.in_source_terms(&witness.element_text(model)),
            source: instance(&witness.source),
            target: instance(&witness.sink),
            message: message.into(),
        }
    }

    /// Underlines both accesses, and says which has to come first.
    pub(super) fn witness_labels(&self, scop: &Scop, witness: Option<&Witness>) -> Vec<Label> {
        let ends = witness.into_iter().flat_map(|it| [(&it.source, "first"), (&it.sink, "second")]);
        let label = |(end, order): (&(AccessId, Vec<Int>), &str)| {
            let role = if scop.model[end.0].is_write() { "write" } else { "read" };
            let instance = Witness::instance_text(&scop.model, end);
            self.label(
                scop.access_span(end.0),
                &format!("this {role} in {instance} must come {order}"),
            )
        };
        ends.map(label).collect()
    }
}
