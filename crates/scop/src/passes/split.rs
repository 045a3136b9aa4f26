//! Splits the border off a statement with clamped or wrapped subscripts, so that one formula gives
//! each subscript in the interior, which can then be tiled and vectorized like any other nest.

use scoplab_ir::VarId;
use scoplab_polyhedral::model::StatementId;
use scoplab_presburger::{Aff, Result, Set};

use super::Counts;
use crate::Scop;
use crate::code::Cells;
use crate::symbolic::sets::simplified;

/// A border in more parts than this would take long to schedule.
const MAX_BORDER_PARTS: usize = 6;

struct Split {
    interior: Set,
    border: Set,
    subscripts: Vec<(VarId, Vec<Aff>)>,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut count = 0;
    for id in scop.model.statement_ids().rev() {
        let Some(Split { interior, border, subscripts }) = split(scop, id)? else { continue };
        if !border.is_plainly_empty() {
            scop.add_twin(id, &border)?;
        }
        scop.model[id].domain = interior;
        for (operand, cell) in subscripts {
            if let Some(reference) = scop.code_mut(id).reference_mut(operand) {
                reference.cells = Cells::Exact(cell);
            }
        }
        scop.describe(id)?;
        count += 1;
    }
    scop.describe_order();
    Ok(vec![("statements split", count)])
}

fn split(scop: &Scop, id: StatementId) -> Result<Option<Split>> {
    let statement = &scop.model[id];
    let (domain, depth) = (&statement.domain, statement.depth());
    let (mut interior, mut subscripts) = (domain.clone(), Vec::new());
    for ((used, reference), access) in
        scop.code(id).references().into_iter().zip(&statement.accesses)
    {
        if !matches!(reference.cells, Cells::Piecewise(_)) || reference.guard.is_some() {
            continue;
        }
        // A clamped subscript follows its iterators in the interior, and stands still outside.
        let function = access.relation.to_function()?.coalesce()?;
        let mobility =
            |cell: &[Aff]| cell.iter().map(|aff| aff.dimension_terms().count()).sum::<usize>();
        let pieces = function
            .pieces()
            .iter()
            .filter(|(_, cell)| !cell.outputs().iter().any(Aff::has_floors));
        let mut best: Option<((usize, usize), &Set, &[Aff])> = None;
        for (part, cell) in pieces {
            let hull = domain.intersect(part)?.affine_hull()?;
            let rank = (usize::MAX - hull.constraints().len(), mobility(cell.outputs()));
            if !domain.is_disjoint(part)? && best.is_none_or(|(known, ..)| rank > known) {
                best = Some((rank, part, cell.outputs()));
            }
        }
        let Some((_, part, cell)) = best else { return Ok(None) };
        interior = interior.intersect(part)?;
        subscripts.push((used.operand, cell.to_vec()));
    }
    if subscripts.is_empty() || depth == 0 {
        return Ok(None);
    }
    // All the updates of one element stay on one side.
    let mut border = domain.subtract(&interior)?;
    for dimension in 0..depth {
        let mut writes = statement.accesses.iter().filter(|access| access.is_write());
        if !writes.any(|write| {
            write.subscripts.iter().flatten().any(|aff| aff.involves_dimension(dimension))
        }) {
            border = border.eliminate(dimension..dimension + 1);
        }
    }
    let interior = simplified(&domain.subtract(&border.coalesce()?)?)?;
    let border = simplified(&domain.subtract(&interior)?)?;
    let is_simple = interior.disjunct_count() == 1 && border.disjunct_count() <= MAX_BORDER_PARTS;
    Ok(is_simple.then_some(Split { interior, border, subscripts }))
}
