//! Bounds on integers. They show that a truncation loses nothing, that a dividend has no sign, or
//! that a narrow lane holds a value.

use super::{Body, Narrow, Op, Opcode, Scalar, Type, Value};

/// Of signed values; both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub const BOOLEAN: Range = Range { low: 0, high: 1 };
    pub const MASK: Range = Range { low: -1, high: 0 };

    pub fn signed(scalar: Scalar) -> Range {
        let high = i64::MAX >> (64 - scalar.bits());
        Range { low: !high, high }
    }

    pub fn unsigned(scalar: Scalar) -> Range {
        Range { low: 0, high: i64::MAX >> 63u32.saturating_sub(scalar.bits()) }
    }

    pub fn of_narrow(narrow: Narrow) -> Range {
        if narrow.is_signed() { Self::signed(narrow.lane()) } else { Self::unsigned(narrow.lane()) }
    }

    pub fn is_within(self, outer: Range) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn union(self, other: Range) -> Range {
        Range { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn plus(self, other: Range) -> Option<Range> {
        self.corners(other, i64::checked_add)
    }

    pub fn times(self, other: Range) -> Option<Range> {
        self.corners(other, i64::checked_mul)
    }

    pub fn is_signed_in(self, lane: Scalar) -> bool {
        self.is_within(Range::signed(lane))
    }

    pub fn is_unsigned_in(self, lane: Scalar) -> bool {
        self.is_within(Range::unsigned(lane))
    }

    /// The bits that hold every value, with a sign only if some value has one.
    pub fn bits(self) -> u32 {
        if self.low < 0 { self.signed_bits() } else { self.signed_bits() - 1 }
    }

    pub fn signed_bits(self) -> u32 {
        65 - (self.high.max(0) | !self.low.min(-1)).leading_zeros()
    }

    /// `None` if a result might not fit 64 bits.
    fn corners(self, other: Range, combine: fn(i64, i64) -> Option<i64>) -> Option<Range> {
        let mut range = Range::from(combine(self.low, other.low)?);
        for (left, right) in
            [(self.low, other.high), (self.high, other.low), (self.high, other.high)]
        {
            range = range.union(combine(left, right)?.into());
        }
        Some(range)
    }
}

impl From<i64> for Range {
    fn from(value: i64) -> Range {
        Range { low: value, high: value }
    }
}

impl Body {
    /// The values that a scalar integer may have.
    pub fn range(&self, value: Value) -> Range {
        let known = self.bits(value).map(Range::from).or_else(|| self.ranges.get(&value).copied());
        known.unwrap_or_else(|| Range::signed(self.ty(value).scalar))
    }

    pub(crate) fn set_range(&mut self, value: Value, range: Range) {
        let ty = self.ty(value);
        if !ty.is_float() && !ty.is_vector() && range.is_signed_in(ty.scalar) {
            self.ranges.insert(value, range);
        }
    }

    /// Whether a value is 0 or 1.
    pub(crate) fn is_boolean(&self, value: Value) -> bool {
        self.ty(value) == Type::I32 && self.range(value).is_within(Range::BOOLEAN)
    }

    /// The `x` of `max(x, -x)`.
    pub(crate) fn magnitude_of(&self, op: &Op) -> Option<Value> {
        let (Opcode::Max, &[left, right]) = (op.opcode, &op.operands[..]) else { return None };
        let negates = |&(negated, value): &(Value, Value)| {
            let operands = self.operands_of(negated, Opcode::Subtract);
            operands.is_some_and(|[zero, same]| same == value && self.bits(zero) == Some(0))
        };
        let pair = [(left, right), (right, left)].into_iter().find(negates);
        pair.map(|pair| pair.1).filter(|_| !self.ty(left).is_float())
    }

    /// Of `x * a + y * (whole - a)`, where the weights have no sign: it lies between `whole * x` and
    /// `whole * y`.
    fn range_of_blend(&self, sum: &Op) -> Option<Range> {
        sum.operands
            .iter()
            .all(|&it| self.operands_of::<2>(it, Opcode::Multiply).is_some())
            .then_some(())?;
        let orders = |product: Value| {
            let factors = self.operands_of(product, Opcode::Multiply);
            factors.into_iter().flat_map(|[a, b]| [(a, b), (b, a)])
        };
        let fits = |range: Option<Range>| range.is_some_and(|it| it.is_signed_in(Scalar::I32));
        for (first, second) in [(0, 1), (1, 0)].map(|(a, b)| (sum.operands[a], sum.operands[b])) {
            for ((x, weight), (y, rest)) in
                orders(first).flat_map(|a| orders(second).map(move |b| (a, b)))
            {
                let Some([whole, same]) = self.operands_of(rest, Opcode::Subtract) else {
                    continue;
                };
                let Some(whole) = self.bits(whole).filter(|_| same == weight) else { continue };
                let (values, weights) =
                    (self.range(x).union(self.range(y)), Range { low: 0, high: whole });
                if self.range(weight).is_within(weights) && fits(values.times(weights)) {
                    return values.times(whole.into());
                }
            }
        }
        None
    }

    /// The range of an operation's integer result, as if nothing wrapped.
    pub(crate) fn range_of(&self, op: &Op, ty: Type) -> Option<Range> {
        use Opcode::*;
        let from = self.ty(op.operands[0]);
        match op.opcode {
            _ if ty.is_float() || ty.is_vector() => return None,
            Compare(_) | CompareUnsigned(_) | Any | IsGeneral => return Some(Range::BOOLEAN),
            Extract(_) if from.scalar.is_narrow() => return Some(Range::unsigned(from.scalar)),
            _ if from.is_float() || from.is_vector() => return None,
            _ => {}
        }
        let left = self.range(op.operands[0]);
        let right = op.operands.get(1).map_or(left, |&right| self.range(right));
        let is_count = right.is_within(Range { low: 0, high: i64::from(from.scalar.bits() - 1) });
        let natural = |high| Some(Range { low: 0, high });
        match op.opcode {
            Add => self.range_of_blend(op).or(left.plus(right)),
            Subtract => left.corners(right, i64::checked_sub),
            Multiply if op.operands[0] == op.operands[1] => natural(left.times(right)?.high),
            Multiply => left.times(right),
            Divide | DivideUnsigned if right.low > 0 && (left.low >= 0 || op.opcode == Divide) => {
                left.corners(right, i64::checked_div)
            }
            Divide if left.low > i64::MIN => {
                let most = left.high.max(-left.low);
                Some(Range {
                    low: if left.low >= 0 && right.low >= 0 { 0 } else { -most },
                    high: most,
                })
            }
            Remainder | RemainderUnsigned if right.low > 0 => {
                let has_sign = left.low < 0 && op.opcode == Remainder;
                Some(Range { low: if has_sign { 1 - right.high } else { 0 }, high: right.high - 1 })
            }
            MultiplyHigh | MultiplyHighUnsigned if from == Type::I32 && left.low >= 0 => {
                let factor = self.bits(op.operands[1])?;
                let factor = if op.opcode == MultiplyHigh { factor } else { factor & 0xFFFF_FFFF };
                left.corners(factor.into(), |left, right| Some(left.checked_mul(right)? >> 32))
            }
            Max if let Some(value) = self.magnitude_of(op) => {
                let range = self.range(value);
                natural(range.high.max(range.low.checked_neg()?))
            }
            Min => left.corners(right, |left, right| Some(left.min(right))),
            Max => left.corners(right, |left, right| Some(left.max(right))),
            ShiftLeft if is_count && right.high < 63 => {
                left.corners(right, |left, count| left.checked_mul(1 << count))
            }
            ShiftRight | ShiftRightUnsigned if left.low >= 0 && !is_count => natural(left.high),
            ShiftRight | ShiftRightUnsigned if left.low >= 0 || op.opcode == ShiftRight => {
                is_count.then(|| left.corners(right, |left, count| Some(left >> count)))?
            }
            ShiftRightUnsigned if is_count && right.low > 0 => {
                natural(Range::signed(from.scalar).high >> (right.low - 1))
            }
            And if left.low >= 0 || right.low >= 0 => {
                natural([left, right].iter().filter(|it| it.low >= 0).map(|it| it.high).min()?)
            }
            And | Or | Xor => {
                let both = left.union(right);
                let high = i64::MAX >> (64 - both.signed_bits());
                Some(Range { low: if both.low < 0 { !high } else { 0 }, high })
            }
            Select => Some(right.union(self.range(op.operands[2]))),
            Convert if op.exact => {
                let whole = Range::signed(ty.scalar);
                let [low, high] = [left.low, left.high].map(|end| end.clamp(whole.low, whole.high));
                Some(Range { low, high })
            }
            Convert => Some(left),
            ZeroExtend => Some(if left.low >= 0 { left } else { Range::unsigned(Scalar::I32) }),
            TrailingZeros | LeadingZeros | CountOnes => natural(from.scalar.bits().into()),
            _ => None,
        }
    }
}
