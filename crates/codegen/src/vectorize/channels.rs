//! Loops over pixels or frames whose number of channels is known only at run time. Such a loop gets a
//! version for each usual number, in which its short inner loop is unrolled and its stride is fixed.

use super::kernel::Assumption;
use crate::low::*;
use crate::rewrite::{Inside, can_repeat};

/// In nodes.
const LARGEST: usize = 64;

/// Gray, RGB and RGBA; mono and stereo; stereo and x, y and z.
fn usual_counts(access: &Access) -> &'static [i64] {
    match access.bytes() {
        1 => &[1, 3, 4],
        2 => &[1, 2],
        4 => &[2, 3],
        _ => &[],
    }
}

pub(super) fn channel_cases(
    body: &Body,
    repeated: &Loop,
    is_window: &dyn Fn(&Loop) -> bool,
) -> Option<Vec<Assumption>> {
    let (own, notes) = (repeated.induction()?, &repeated.notes);
    // The fallback of a tiled transposition serves its short rows.
    let is_warm = !notes.cold || notes.is_nested != repeated.body.has_loop();
    let is_free = is_warm
        && !notes.is_for_small_size
        && !notes.has_fixed_lanes()
        && notes.wanted_unroll.is_none();
    // In a nest that the optimizer has ordered, such a stride is that of a column or a diagonal.
    let is_ordered =
        notes.origin.is_some() && !notes.cold && notes.is_nested && !repeated.body.has_loop();
    (is_free && !is_ordered && repeated.body.size() <= LARGEST && can_repeat(repeated))
        .then_some(())?;
    let (inside, mut loops, mut accesses) = (Inside::of(repeated), Vec::new(), Vec::new());
    repeated.body.for_each_node(&mut |node| match &node.kind {
        NodeKind::Loop(inner) => loops.push(&**inner),
        _ => accesses.extend(node.access()),
    });
    loops.retain(|inner| !is_window(inner));
    let (count, first) = accesses.iter().find_map(|access| {
        let rate = body.rate_in(repeated, access);
        let is_step = |it: &Value| {
            [1, -1]
                .iter()
                .any(|sign| rate == Polynomial::atom(*it).scaled(sign * i64::from(access.bytes())))
        };
        Some((rate.atoms().find(is_step).filter(|&it| !inside.contains(it))?, *access))
    })?;
    let runs_over_channels = |inner: &&Loop| {
        let length = inner.induction().map(|it| body.difference(it.end, it.start));
        length == Some(Polynomial::atom(count))
            && !inner.body.has_loop()
            && !inner.notes.has_fixed_lanes()
    };
    // The side of a square matrix is no number of channels.
    let is_square = body.difference(own.end, own.start).atoms().any(|it| it == count);
    (!is_square && loops.iter().all(runs_over_channels)).then_some(())?;
    let offsets = || accesses.iter().filter(|it| it.base == first.base).map(|it| it.offset);
    let named = i64::from(offsets().max()? - offsets().min()?) / i64::from(first.bytes()) + 1;
    // Adjacent elements have a version anyway.
    let least = named.max(if loops.is_empty() { 2 } else { 1 });
    let counts = usual_counts(&first)
        .iter()
        .filter(|&&it| it >= least && Range::from(it).is_within(body.range(count)));
    Some(counts.map(|&it| (count, Range::from(it))).collect())
}
