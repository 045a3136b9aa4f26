//! Simplify: removes the assignments that plainly change nothing, and then empty statements.

use scoplab_ir::{StatementKind, VarId};
use scoplab_polyhedral::model::StatementId;
use scoplab_presburger::Result;

use super::Counts;
use crate::Scop;
use crate::code::{Code, Operand, Reference};

#[derive(Clone, Copy)]
enum Waste {
    /// It stores what the element holds.
    Redundant,
    Overwritten,
    NeverRead,
}

pub fn run(scop: &mut Scop) -> Result<Counts> {
    let mut counts = [0; 3];
    loop {
        let before = counts;
        let mut is_needed: Vec<bool> =
            scop.model.arrays.iter().map(|array| array.live_out).collect();
        scop.model
            .accesses()
            .for_each(|(_, access)| is_needed[access.array.0] |= !access.is_write());
        for id in scop.model.statement_ids().rev() {
            for position in (0..scop.code(id).statements.len()).rev() {
                if let Some(waste) = waste(scop, id, position, &is_needed)? {
                    counts[waste as usize] += 1;
                    scop.code_mut(id).statements.remove(position);
                    scop.describe(id)?;
                }
            }
        }
        if counts == before {
            break;
        }
    }
    let is_empty = |scop: &Scop, id: StatementId| {
        !scop.model[id].accesses.iter().any(|access| access.is_write())
    };
    Ok(vec![
        ("redundant writes removed", counts[Waste::Redundant as usize]),
        ("overwritten writes removed", counts[Waste::Overwritten as usize]),
        ("unread values removed", counts[Waste::NeverRead as usize]),
        ("empty statements removed", scop.remove_statements(is_empty)),
    ])
}

fn waste(
    scop: &Scop,
    id: StatementId,
    position: usize,
    is_needed: &[bool],
) -> Result<Option<Waste>> {
    let code = scop.code(id);
    let StatementKind::Assign(place, value) = &code.statements[position].kind else {
        return Ok(None);
    };
    let Some(target) = place.as_variable() else { return Ok(None) };
    let Some(written) = code.reference(target) else {
        return Ok(is_unread_local(code, target).then_some(Waste::NeverRead));
    };
    Ok(if code.loaded(value).is_some_and(|read| read.is_same_element(written)) {
        Some(Waste::Redundant)
    } else if !is_needed[written.array.0] {
        Some(Waste::NeverRead)
    } else {
        is_overwritten(scop, id, position, written)?.then_some(Waste::Overwritten)
    })
}

fn is_unread_local(code: &Code, operand: VarId) -> bool {
    matches!(code.operands[operand], Operand::Local(_))
        && !code.uses().iter().any(|used| used.operand == operand && !used.is_write)
}

/// Whether the straight-line code after an assignment writes its element before reading its array.
fn is_overwritten(
    scop: &Scop,
    id: StatementId,
    position: usize,
    written: &Reference,
) -> Result<bool> {
    let model = &scop.model;
    for later in
        model.statement_ids().skip(id.0).take_while(|&later| model[later].loops == model[id].loops)
    {
        let code = scop.code(later);
        let statements = &code.statements[if later == id { position + 1 } else { 0 }..];
        for used in statements.iter().flat_map(|statement| code.uses_in(statement)) {
            let Some(other) =
                code.reference(used.operand).filter(|other| other.array == written.array)
            else {
                continue;
            };
            if !used.is_write {
                return Ok(false);
            }
            if other.is_certain() && other.is_same_element(written) {
                return model[id]
                    .domain
                    .with_tuple(model[later].tuple().clone())
                    .is_subset(&model[later].domain);
            }
        }
    }
    Ok(false)
}
