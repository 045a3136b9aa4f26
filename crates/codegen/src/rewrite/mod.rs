//! What the passes share: copying code through a builder, substitution, and dead-code elimination.

mod copy;
mod dead;
mod substitute;

pub(crate) use copy::{Copier, Inside};
pub(crate) use dead::{empty_unused_slots, remove_dead};
pub(crate) use substitute::substitute;

use crate::build::Builder;
use crate::low::{Loop, Opcode, Value};

/// Builds a replacement for a loop and gives its results, or declines before building anything
/// that has an effect.
pub(crate) type LoopPass<'p> = &'p dyn for<'a> Fn(&mut Copier<'a>, &'a Loop) -> Option<Vec<Value>>;

/// The number of rounds of a counter whose range is not empty.
pub(crate) fn trip_count(builder: &mut Builder, (start, end, step): (Value, Value, i64)) -> Value {
    let distance = builder.difference(end, start);
    let distance = builder.evaluate_polynomial(&distance);
    let padded = builder.with_bits(Opcode::Add, distance, step - 1);
    builder.with_bits(Opcode::DivideUnsigned, padded, step)
}
