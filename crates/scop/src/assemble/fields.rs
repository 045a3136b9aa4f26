//! Each field of a struct is an array of its own, which is only right while no access runs on from
//! one field into another.

use scoplab_presburger::{Aff, Constraint};

use super::arrays::Occurrence;
use super::axes;
use crate::AssumptionKind;
use crate::build::{Builder, Outcome};
use crate::storage::Axis;
use crate::symbolic::sets::constrained;
use crate::symbolic::{Index, Step};

/// Assumes that an access stays inside each field on its path, unless that cannot hold.
pub fn assume_inside_fields<'a>(
    builder: &mut Builder<'a>,
    access: &Occurrence,
) -> Outcome<'a, bool> {
    let (address, records) = (&access.reference.address, &builder.function.program.records);
    let selectors = address.selectors();
    let is_wild = |(axis, index): &(Axis, &Index)| {
        matches!(selectors[..axis.segment].last(), Some(Step::Field { .. }))
            && !address.is_natural
            && matches!(index, Index::Computed(..))
    };
    if address.axes().iter().any(is_wild) {
        return Ok(false);
    }
    for (level, selector) in selectors.iter().enumerate() {
        let Step::Field { record, position } = *selector else { continue };
        // An array without a length, at the end of its struct, has nothing after it.
        let bytes = records[record].fields[position].ty.fixed_size(records).filter(|&it| it > 0);
        for (guard, terms) in axes::terms(address).0 {
            let mut offset = Aff::default();
            for term in terms.iter().filter(|term| term.axis.segment == level + 1) {
                let bytes = term.axis.stride.to_polynomial().times(&term.value.clone().into());
                let Some(bytes) = bytes.as_ref().and_then(|it| it.as_affine()) else {
                    // The recovered shape of a flat array has no constant bound.
                    return Ok(address.is_natural);
                };
                offset = offset + bytes;
            }
            let domain = constrained(&access.domain, &guard);
            let beyond = bytes.map(|bytes| Constraint::less_equal(&Aff::constant(bytes), &offset));
            for side in beyond.into_iter().chain([Constraint::less(&offset, &Aff::default())]) {
                let (violation, span) = (domain.constrain(&side), access.reference.span);
                if !builder.assume(AssumptionKind::InBounds, &violation, &domain, false, span)? {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}
