//! Updates that may change places. The elements of a dynamic program are the minimum or maximum of
//! several terms, which are read from other elements. The order of the terms does not matter, and
//! without it the loop over the terms can be interchanged with the loop over the elements.

use std::collections::BTreeSet;

use crate::model::{Access, ArrayId, Model, ReductionOperator, Statement};

/// The arrays that several statements update with one exact operator, of which one reads other
/// elements of the array in an inner loop.
pub(super) fn tables(model: &Model) -> BTreeSet<ArrayId> {
    let mut tables = BTreeSet::new();
    for statement in &model.statements {
        for update in statement.accesses.iter().filter(|access| is_exact_update(access)) {
            let is_alike =
                |other: &Access| other.array == update.array && other.reduction == update.reduction;
            let is_term = |other: &Access| other.array == update.array && other.reduction.is_none();
            let updates = |other: &&Statement| other.accesses.iter().any(is_alike);
            if statement.depth() > model[update.array].extents.len()
                && statement.accesses.iter().any(is_term)
                && model.statements.iter().filter(updates).count() > 1
            {
                tables.insert(update.array);
            }
        }
    }
    tables
}

pub(super) fn is_exact_update(access: &Access) -> bool {
    use ReductionOperator::{Add, Multiply};
    access
        .reduction
        .is_some_and(|update| update.reorderable && !matches!(update.operator, Add | Multiply))
}
