//! Assumes that an offset is not negative, where a loop then only reads ahead of its writes, as in
//! `best[w] = max(best[w], best[w - weight] + value)` with `w` counting down.

use scoplab_polyhedral::model::{Access, StatementId};
use scoplab_presburger::{Aff, Constraint, Name, Result};

use super::Counts;
use crate::assumption::{Assumed, Test};
use crate::{Assumption, AssumptionKind, Scop};

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut count = 0;
    for id in scop.model.statement_ids() {
        let accesses = scop.model.accesses_of(id);
        let offsets = accesses.filter_map(|(read, access)| Some((read, offset(scop, id, access)?)));
        for (read, name) in offsets.collect::<Vec<_>>() {
            let value = Aff::parameter(&name);
            let is_negative = Constraint::less(&value, &Aff::default());
            let running = scop.model[id].domain.intersect_params(&scop.model.context)?;
            let context = scop.model.context.constrain(&Constraint::non_negative(value));
            if running.constrain(&is_negative).is_empty()?
                || running.intersect_params(&context)?.is_empty()?
            {
                continue;
            }
            let (kind, span) = (AssumptionKind::Offset, scop.access_span(read));
            scop.model.context = context;
            scop.added_tests.push(Assumed {
                kind,
                test: Test::Never(vec![vec![is_negative]]),
                span,
            });
            let condition = format!("{name} >= 0");
            let claim = scop.in_source_terms(&format!("`{condition}`"));
            scop.assumptions.push(Assumption { kind, condition, claim, span });
            count += 1;
        }
    }
    Ok(vec![("offsets assumed not negative", count)])
}

/// The parameter by which a read runs ahead of the statement's write, in its innermost loop.
fn offset(scop: &Scop, id: StatementId, read: &Access) -> Option<Name> {
    let statement = &scop.model[id];
    let write = statement.accesses.last().filter(|write| write.array == read.array)?;
    let (written, row) = write.subscripts.as_ref()?.split_last()?;
    let (wanted, other_row) = read.subscripts.as_ref()?.split_last()?;
    let step = scop.loops[statement.loops.last()?.0].step;
    let direction = written.dimension_coefficient(statement.depth() - 1) * step;
    let lead = (wanted - written) * i64::from(direction.signum());
    let [name] = &lead.parameters()[..] else { return None };
    let is_offset =
        statement.writes_last(read.array) && row == other_row && lead == Aff::parameter(name);
    is_offset.then(|| name.clone())
}
