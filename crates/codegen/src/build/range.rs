//! Bounds on integers, which show that a truncation loses nothing or that a dividend has no sign.

use std::ops::RangeInclusive;

use super::Builder;
use crate::low::{Narrow, Opcode, Scalar, Value};

/// The operations that are looked into for one value.
const STEPS: u32 = 64;

pub(super) type Range = RangeInclusive<i128>;

pub(super) fn range_of_type(scalar: Scalar) -> Range {
    -(1 << (scalar.bits() - 1))..=(1 << (scalar.bits() - 1)) - 1
}

pub(super) fn range_of_narrow(narrow: Narrow) -> Range {
    let count = 1 << (8 * narrow.bytes());
    if narrow.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

pub(super) fn is_within(inner: &Range, outer: &Range) -> bool {
    outer.contains(inner.start()) && outer.contains(inner.end())
}

impl Builder {
    /// The signed values that a scalar integer may have.
    pub(super) fn range(&self, value: Value) -> Range {
        self.range_within(value, &mut { STEPS })
    }

    fn range_within(&self, value: Value, steps: &mut u32) -> Range {
        let whole = range_of_type(self.ty(value).scalar);
        let known = self.body.bits(value).map(|bits| bits.into()..=bits.into());
        let known = known
            .or_else(|| self.ranges.get(&value).cloned())
            .or_else(|| self.range_of_operation(value, steps));
        known.filter(|range| is_within(range, &whole)).unwrap_or(whole)
    }

    /// As if nothing wrapped.
    fn range_of_operation(&self, value: Value, steps: &mut u32) -> Option<Range> {
        *steps = steps.checked_sub(1)?;
        let op = self.body.op(value).filter(|op| {
            !self.ty(op.operands[0]).is_float() && !self.ty(op.operands[0]).is_vector()
        })?;
        let mut of = |position: usize| self.range_within(op.operands[position], steps).into_inner();
        let count = || self.body.bits(op.operands[1]).filter(|count| (0..32).contains(count));
        let mut corners = |combine: fn(i128, i128) -> i128| {
            let (left, right) = (of(0), of(1));
            let all = [(left.0, right.0), (left.0, right.1), (left.1, right.0), (left.1, right.1)];
            let all = all.map(|(left, right)| combine(left, right));
            Some(all.into_iter().min()?..=all.into_iter().max()?)
        };
        match op.opcode {
            Opcode::Add => corners(|left, right| left + right),
            Opcode::Subtract => corners(|left, right| left - right),
            Opcode::Multiply => corners(|left, right| left * right),
            Opcode::Min => corners(i128::min),
            Opcode::Max => corners(i128::max),
            Opcode::ShiftLeft => count().and_then(|_| corners(|left, right| left << right)),
            Opcode::ShiftRight => count().and_then(|_| corners(|left, right| left >> right)),
            Opcode::And => {
                self.body.bits(op.operands[1]).filter(|&mask| mask >= 0).map(|mask| 0..=mask.into())
            }
            Opcode::Convert => Some(of(0)).map(|(low, high)| low..=high),
            _ => None,
        }
    }
}
