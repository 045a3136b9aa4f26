//! What the passes share: copying code through a builder, substitution, and dead-code elimination.

mod copy;
mod dead;
mod schedule;
mod stride;
mod substitute;
mod tables;

pub(crate) use copy::{Copier, Inside};
pub(crate) use dead::{empty_unused_slots, remove_dead};
pub(crate) use schedule::{excess_vectors, relieve_registers};
pub(crate) use stride::{follows_from_induction, stride};
pub(crate) use substitute::{substitute, substitute_in};
pub(crate) use tables::{number_at, read_tables};

use scoplab_ir::IdVec;

use crate::build::Builder;
use crate::low::{Access, Body, Constant, Loop, Node, Opcode, Slot, SlotId, Value};

/// A loop of no more iterations may be unrolled in full.
pub(crate) const MOST_ITERATIONS_IN_FULL: i64 = 16;

/// Builds a replacement for a loop and gives its results, or declines before building anything
/// that has an effect.
pub(crate) type LoopPass<'p> = &'p dyn for<'a> Fn(&mut Copier<'a>, &'a Loop) -> Option<Vec<Value>>;

/// The number of iterations of an induction variable whose range is not empty.
pub(crate) fn trip_count(builder: &mut Builder, (start, end, step): (Value, Value, i64)) -> Value {
    let distance = builder.body.difference(end, start);
    let distance = builder.evaluate_polynomial(&distance);
    let padded = builder.with_bits(Opcode::Add, distance, step - 1);
    builder.with_bits(Opcode::DivideUnsigned, padded, step)
}

/// The same, if it is a constant.
pub(crate) fn iterations_between(
    body: &Body,
    (start, end, step): (Value, Value, i64),
) -> Option<i64> {
    let distance = body.difference(end, start).as_constant().filter(|&distance| distance > 0)?;
    Some((distance - 1) / step + 1)
}

/// The iterations after which a loop would leave a local variable that it walks through.
pub(crate) fn iterations_in_slots(
    body: &Body,
    repeated: &Loop,
    slots: &IdVec<SlotId, Slot>,
) -> Option<i64> {
    let room = |access: &Access| {
        let rate = body.rate_in(repeated, access).as_constant().filter(|&it| it != 0)?;
        let size =
            body.polynomial(access.base).atoms().find_map(|it| match body.constant(it)? {
                Constant::Slot(slot) => i64::try_from(slots[slot].size).ok(),
                _ => None,
            })?;
        let ahead = if rate > 0 { size - i64::from(access.offset).clamp(0, size) } else { size };
        Some((ahead / rate.saturating_abs()).max(1))
    };
    repeated
        .body
        .nodes
        .iter()
        .filter_map(Node::access)
        .filter(|it| it.mask.is_none())
        .filter_map(room)
        .min()
}

/// Whether copies of a body may follow each other: alias classes would be misread across two
/// copies of one optimized block.
pub(crate) fn can_repeat(repeated: &Loop) -> bool {
    let is_foreign = |node: &Node| {
        node.access().is_some_and(|it| repeated.origin_across_iterations(it) != it.origin)
    };
    repeated.body.exit.is_yield() && !repeated.body.any_node(&is_foreign)
}
