//! The smallest concrete pair of instances that shows a broken dependence.

use scoplab_presburger::{Aff, Constraint, Int, Map, Name, Optimum, Result, Set};

use crate::dependences::{DependenceId, DependenceKind, Dependences};
use crate::model::{Access, AccessId, AccessKind, Model};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub dependence: DependenceId,
    pub kind: DependenceKind,
    /// A value for every parameter that has a bearing on the pair.
    pub parameters: Vec<(Name, Int)>,
    /// The access that has to come first, and the iterators of its instance.
    pub source: (AccessId, Vec<Int>),
    pub sink: (AccessId, Vec<Int>),
    /// The subscripts of the element that both touch.
    pub element: Vec<Int>,
}

impl Witness {
    /// The pair with the least parameters, and then the least iterators; values from zero up are
    /// preferred to negative ones. `pairs` is a part of the dependence's relation.
    pub fn smallest(
        model: &Model,
        dependences: &Dependences,
        id: DependenceId,
        pairs: &Map,
    ) -> Result<Option<Witness>> {
        let dependence = &dependences[id];
        let (source, sink) = (dependence.source, dependence.sink);
        let (ours, theirs) = (model[source.statement].depth(), model[sink.statement].depth());
        let elements = model[source].relation.range_tuple();
        let touched_first = model[source].relation.flatten();
        let touched_first = touched_first.insert_dimensions(ours, model[sink.statement].tuple());
        let touched_second = model[sink].relation.flatten();
        let touched_second = touched_second.insert_dimensions(0, model[source.statement].tuple());
        let all = pairs.intersect_params(&model.context)?.flatten().append_dimensions(elements);
        let tuple = all.tuple().clone();
        let all = all
            .intersect(&touched_first.with_tuple(tuple.clone()))?
            .intersect(&touched_second.with_tuple(tuple))?
            .with_parameters(&model.parameters)
            .parameters_to_dimensions(0, &model.parameters);
        let Some(mut values) = least_point(all, model.parameters.len())? else { return Ok(None) };
        let parameters =
            model.parameters.iter().cloned().zip(values.drain(..model.parameters.len()));
        let relations = [pairs, &model[source].relation, &model[sink].relation];
        let matters =
            |(name, _): &(Name, Int)| relations.iter().any(|it| it.involves_parameter(name));
        Ok(Some(Witness {
            dependence: id,
            kind: dependence.kind,
            parameters: parameters.filter(matters).collect(),
            source: (source, values.drain(..ours).collect()),
            sink: (sink, values.drain(..theirs).collect()),
            element: values,
        }))
    }

    pub(super) fn size(&self) -> Int {
        self.parameters.iter().fold(Int::from(0), |sum, (_, value)| sum + value.abs())
    }

    /// "S0[i=1, j=1]".
    pub fn instance_text(model: &Model, (access, iterators): &(AccessId, Vec<Int>)) -> String {
        let statement = &model[access.statement];
        let named = iterators.iter().enumerate().map(|(dimension, value)| {
            match statement.tuple().dimension_name(dimension) {
                Some(name) => format!("{name}={value}"),
                None => value.to_string(),
            }
        });
        format!("{}[{}]", statement.name(), named.collect::<Vec<_>>().join(", "))
    }

    /// `A[1][1]`.
    pub fn element_text(&self, model: &Model) -> String {
        let name = model[model[self.source.0].array].name.clone();
        self.element.iter().fold(name, |text, subscript| format!("{text}[{subscript}]"))
    }

    /// Whether both accesses are sure to happen and to touch the element.
    pub fn is_certain(&self, model: &Model) -> bool {
        is_certain(&model[self.source.0]) && is_certain(&model[self.sink.0])
    }

    /// What to call the two accesses.
    pub(super) fn roles(&self, model: &Model) -> (&'static str, &'static str) {
        match (model[self.source.0].is_write(), model[self.sink.0].is_write()) {
            (true, true) => ("earlier write", "later write"),
            (true, false) => ("write", "read"),
            (false, _) => ("read", "write"),
        }
    }

    /// "with n = 3, S0[i=1, j=1] writes A\[1\]\[1\] and S0[i=2, j=0] reads it (a flow dependence)".
    pub fn describe(&self, model: &Model) -> String {
        let sizes = self.parameters.iter().map(|(name, value)| format!("{name} = {value}, "));
        let sizes: String = sizes.collect();
        let (first, second, kind) = match self.kind {
            DependenceKind::Flow => ("write", "read", "a flow"),
            DependenceKind::Anti => ("read", "overwrite", "an anti"),
            DependenceKind::Output => ("write", "overwrite", "an output"),
        };
        let conjugated = |verb: &str, access: AccessId| match is_certain(&model[access]) {
            true => format!("{verb}s"),
            false => format!("may {verb}"),
        };
        let (first, second) = (conjugated(first, self.source.0), conjugated(second, self.sink.0));
        format!(
            "{}{sizes}{} {first} {} and {} {second} it ({kind} dependence)",
            if sizes.is_empty() { "" } else { "with " },
            Witness::instance_text(model, &self.source),
            self.element_text(model),
            Witness::instance_text(model, &self.sink),
        )
    }
}

fn is_certain(access: &Access) -> bool {
    access.kind != AccessKind::MayWrite && access.subscripts.is_some() && !access.conditional
}

/// Fixes the sum of the first `sizes` dimensions and then each dimension, as near zero as it gets.
fn least_point(mut points: Set, sizes: usize) -> Result<Option<Vec<Int>>> {
    let mut total = Aff::constant(0);
    for size in (0..sizes).map(Aff::dimension) {
        let natural = points.constrain(&Constraint::non_negative(size.clone()));
        if !natural.is_empty()? {
            points = natural;
            total = total + size;
        }
    }
    let mut values = Vec::new();
    for objective in std::iter::once(total).chain((0..points.tuple().len()).map(Aff::dimension)) {
        let natural = points.constrain(&Constraint::non_negative(objective.clone()));
        let value = match natural.minimum(&objective)? {
            Optimum::Value(value) => value,
            _ => match points.maximum(&objective)? {
                Optimum::Value(value) => value,
                _ => return Ok(None),
            },
        };
        points = points.constrain(&Constraint::zero(objective - &value));
        values.push(value);
    }
    Ok(Some(values.split_off(1)))
}
