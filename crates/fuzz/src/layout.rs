//! Where a call's arrays lie in the pools, of which each type has one.

use std::ops::Range;

use crate::kernel::{Array, Footprint, Kernel, Placement, Scalar, Shape};

pub const PAGE_BYTES: u32 = 4096;

/// An array that is a parameter.
pub struct Placed<'a> {
    pub position: usize,
    pub array: &'a Array,
    /// Its elements in the pool.
    pub range: Range<u32>,
    /// `None` if the call does not touch it, or has not been measured.
    pub footprint: Option<Footprint>,
}

/// The arrays of the call at this position.
pub fn lay_out(kernel: &Kernel, index: usize) -> Vec<Placed<'_>> {
    let call = &kernel.calls[index];
    let (mut placed, mut ends) = (Vec::new(), [0; Scalar::ALL.len()]);
    for (position, array) in
        kernel.used_arrays().into_iter().filter(|it| it.1.shape != Shape::Global)
    {
        let footprint = kernel.measured.footprints.get(&(index, position)).copied();
        let (end, page) = (&mut ends[array.element as usize], PAGE_BYTES / array.element.bytes());
        let start = match (call.placement, footprint) {
            (Placement::Guarded { at_end }, Some(Footprint { lowest, highest, .. })) => {
                let edge = if at_end { highest + 1 } else { lowest };
                (*end + 2 * page + edge).next_multiple_of(page) - edge
            }
            _ => *end,
        };
        // One element more shows a write past the end.
        *end = start + kernel.elements(array, call) + 1;
        placed.push(Placed { position, array, range: start..*end, footprint });
    }
    let find = |position| placed.iter().position(|it| it.position == position);
    let shift = match call.placement {
        Placement::Overlapping(moved, onto, distance) => {
            find(moved).zip(find(onto)).map(|(moved, onto)| (moved, onto, i64::from(distance)))
        }
        Placement::Touching(choice) => touching(&placed, choice),
        Placement::Apart | Placement::Guarded { .. } => None,
    };
    if let Some((mut moved, mut onto, distance)) = shift {
        if distance < 0 {
            (moved, onto) = (onto, moved);
        }
        let start = placed[onto].range.start + distance.unsigned_abs() as u32;
        placed[moved].range = start..start + placed[moved].range.len() as u32;
    }
    placed
}

/// Two arrays, and how far the first must start after the second for them to share one element.
fn touching(placed: &[Placed], choice: usize) -> Option<(usize, usize, i64)> {
    let touched =
        || placed.iter().enumerate().filter_map(|(at, it)| Some((at, it.array, it.footprint?)));
    let mut pairs = Vec::new();
    for (moved, upper, above) in touched() {
        for (onto, lower, below) in touched() {
            if moved != onto
                && upper.can_share_memory_with(lower)
                && (above.is_written || below.is_written)
            {
                let distance =
                    i64::from(below.highest + 1 - lower.unit()) - i64::from(above.lowest);
                pairs.push((moved, onto, distance));
            }
        }
    }
    pairs.get(choice.checked_rem(pairs.len())?).copied()
}
