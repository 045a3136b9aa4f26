//! Finds the arrays in which generated code must make no store that the source does not.
//!
//! A store of the value that an element already has does no harm where the SCoP is sure to write
//! that element anyway, or where no other code can reach it.

use scoplab_ir::VarId;
use scoplab_polyhedral::model::{AccessKind, ArrayId};
use scoplab_presburger::{Result, Set, budget};

use crate::Scop;
use crate::symbolic::Object;

const BUDGET: u64 = 1_000_000;

pub(super) fn mark(scop: &mut Scop, is_exposed: impl Fn(VarId) -> bool) {
    for array in scop.model.array_ids() {
        let is_reachable = match scop.storage[array.0].object {
            Some(Object::Variable(variable)) => is_exposed(variable),
            Some(Object::Result) | None => false,
            Some(_) => true,
        };
        scop.storage[array.0].is_spared =
            is_reachable && budget::limit(BUDGET, || is_written_anyway(scop, array)) != Ok(true);
    }
}

/// Whether some sure write reaches each element that the source may or may not write.
fn is_written_anyway(scop: &Scop, array: ArrayId) -> Result<bool> {
    let (mut sure, mut unsure) = (Vec::new(), Vec::new());
    for id in scop.model.statement_ids() {
        let (statement, references) = (&scop.model[id], scop.code(id).references());
        for (access, (_, reference)) in statement.accesses.iter().zip(references) {
            let write = (&statement.domain, &access.relation);
            match access.kind {
                _ if access.array != array || !access.is_write() => {}
                // Its relation leaves out the instances that the guard keeps away.
                _ if reference.guard.is_some() => return Ok(false),
                _ if reference.optional || reference.conditional => unsure.push(write),
                AccessKind::MustWrite => sure.push(write),
                _ => {}
            }
        }
    }
    if unsure.is_empty() || sure.is_empty() {
        return Ok(unsure.is_empty());
    }
    let mut written = Set::empty(scop.element_tuple(array));
    for (domain, relation) in sure {
        written = written.union(&relation.intersect_domain(domain)?.range())?;
    }
    for (domain, relation) in unsure {
        if !relation.intersect_domain(domain)?.range().is_subset(&written)? {
            return Ok(false);
        }
    }
    Ok(true)
}
