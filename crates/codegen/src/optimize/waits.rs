//! How long the values of a loop wait for the iteration before.

use rustc_hash::FxHashMap;

use crate::low::*;

/// For each value that waits, the operations on its longest chain.
pub(super) type Waits = FxHashMap<Value, u32>;

/// Those of the parameters that are `wanted` and lie on a chain of at least `least` operations. Each
/// waits as long as what the iteration before yielded for it, so the older values of a delay line
/// count as ready.
pub(super) fn first_waits(
    body: &Body,
    repeated: &Loop,
    least: u32,
    wanted: impl Fn(Type) -> bool,
) -> Waits {
    let parameters = repeated.parameters.iter().filter(|&&it| wanted(body.ty(it)));
    let mut waits: Waits = parameters.map(|&it| (it, 0)).collect();
    repeated.body.for_each_node(&mut |node| {
        for &value in node.results().iter().filter(|&&it| wanted(body.ty(it))) {
            match body.op(value) {
                Some(op) => note_wait(&mut waits, value, op),
                None if node.regions().next().is_some() => _ = waits.insert(value, 1),
                None => {}
            }
        }
    });
    let pairs = repeated.parameters.iter().zip(repeated.body.exit.values());
    pairs
        .filter_map(|(&own, next)| Some((own, *waits.get(next).filter(|&&it| it >= least)?)))
        .collect()
}

pub(super) fn note_wait(waits: &mut Waits, value: Value, op: &Op) {
    let longest = op.operands.iter().filter_map(|it| waits.get(it)).max().copied();
    waits.extend(longest.map(|it| (value, it + 1)));
}
