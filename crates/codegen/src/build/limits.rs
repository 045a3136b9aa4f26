//! Folding by ranges, and the many ways to write a clamp or an absolute value.

use scoplab_ir::CompareOp::{self, *};

use super::evaluate::evaluate;
use super::{Builder, mirrored, negated};
use crate::low::*;

/// Whether a comparison holds, if the ranges settle it.
fn outcome(test: CompareOp, left: Range, right: Range) -> Option<bool> {
    match test {
        Less if left.high < right.low => Some(true),
        Less => (left.low >= right.high).then_some(false),
        Greater => outcome(Less, right, left),
        Equal => (left.high < right.low || right.high < left.low).then_some(false),
        _ => outcome(negated(test), left, right).map(|holds| !holds),
    }
}

impl Builder {
    /// The range of a value under the branches around this place.
    fn range_here(&self, value: Value) -> Range {
        let mut range = self.body.range(value);
        if let Some(whole) = self.body.truncated(value).map(|it| self.range_here(it))
            && whole.is_signed_in(Scalar::I32)
        {
            range = Range { low: range.low.max(whole.low), high: range.high.min(whole.high) };
        }
        for (condition, holds) in self.open.iter().filter_map(|region| region.fact) {
            if let Some((compared, last_low, is_low)) = self.threshold(condition)
                && compared == value
            {
                match holds == is_low {
                    true => range.high = range.high.min(last_low),
                    false => range.low = range.low.max(last_low + 1),
                }
            }
        }
        range
    }

    /// A condition as `value <= constant`, with whether it is that or its opposite.
    fn threshold(&self, condition: Value) -> Option<(Value, i64, bool)> {
        let op = self.body.op(condition)?;
        let (Opcode::Compare(test), &[value, limit]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        let limit = self.body.bits(limit).filter(|bits| bits.unsigned_abs() < 1 << 62)?;
        match test {
            _ if self.ty(value).is_float() => None,
            Less | GreaterEqual => Some((value, limit - 1, test == Less)),
            LessEqual | Greater => Some((value, limit, test == LessEqual)),
            Equal | NotEqual => None,
        }
    }

    /// On scalar integers.
    pub(super) fn fold_by_range(&mut self, op: &mut Op, ty: Type) -> Option<Value> {
        use Opcode::*;
        let (left, right) = (op.operands[0], op.operands[op.operands.len() - 1]);
        let (first, second) = (self.body.range(left), self.body.range(right));
        if matches!(op.opcode, Add | Subtract | Multiply | ShiftLeft | Convert) {
            let plain = Op { exact: false, ..op.clone() };
            op.exact |= self.body.range_of(&plain, ty).is_some_and(|it| it.is_signed_in(ty.scalar))
                && (ty == Type::I32 || op.opcode != Convert);
        }
        match op.opcode {
            CompareUnsigned(test) if first.low >= 0 && second.low >= 0 => {
                Some(self.compare(test, left, right))
            }
            Compare(test) => outcome(test, first, second).map(|holds| self.bits(ty, holds.into())),
            Min | Max if first.high <= second.low || second.high <= first.low => {
                Some(if (first.high <= second.low) == (op.opcode == Min) { left } else { right })
            }
            And => {
                let mask =
                    self.body.bits(right).filter(|&it| it > 0 && it & it.wrapping_add(1) == 0)?;
                let choice = self.body.operands_of(left, Select);
                let clip = choice.and_then(|choice| self.fold_clip(choice, Some(mask)));
                clip.or(self
                    .range_here(left)
                    .is_within(Range { low: 0, high: mask })
                    .then_some(left))
            }
            ShiftRight => {
                let (source, lane) = self.body.sign_extension(op)?;
                self.range_here(source).is_signed_in(lane).then_some(source)
            }
            ZeroExtend => {
                let whole = self.body.operands_of::<1>(left, Convert).map(|[whole]| whole);
                whole.filter(|&it| {
                    self.ty(it) == ty && self.body.range(it).is_unsigned_in(Scalar::I32)
                })
            }
            _ => None,
        }
    }

    /// `x < 0 ? 0 : f(x)` is `max(f(x), 0)` if `f` rises through 0 just there.
    pub(super) fn fold_clamp(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Value> {
        let (value, last_low, is_low) = self.threshold(condition)?;
        let (low, high) = if is_low { (then, otherwise) } else { (otherwise, then) };
        let (opcode, limit, rising) = match self.body.bits(low) {
            Some(_) => (Opcode::Max, low, high),
            None => (Opcode::Min, high, low),
        };
        // A `long` is mostly cut to its result's type inside the choice.
        let (whole, result) =
            (self.body.truncated(rising).filter(|_| self.ty(value) == Type::I64), self.ty(rising));
        let (rising, limit) = (whole.unwrap_or(rising), self.body.bits(limit)?);
        let at = |point| self.rising_at(rising, value, point, 4);
        let is_seamless = (at(last_low)?..=at(last_low + 1)?).contains(&limit);
        let ty = self.ty(value);
        let is_inside = Range { low: last_low, high: last_low + 1 }.is_signed_in(ty.scalar);
        let limited = (is_seamless && is_inside).then(|| self.with_bits(opcode, rising, limit))?;
        Some(self.convert(limited, result.scalar))
    }

    /// Codecs clamp with `v & ~mask ? ~v >> 31 & mask : v`, or with `-v`. `outer` is a mask around it all.
    pub(super) fn fold_clip(&mut self, choice: [Value; 3], outer: Option<i64>) -> Option<Value> {
        let (body, [condition, then, otherwise]) = (&self.body, choice);
        let sides = |test| body.operands_of(condition, Opcode::Compare(test));
        let ([excess, zero], inside, outside) = match sides(NotEqual) {
            Some(sides) => (sides, otherwise, then),
            None => (sides(Equal)?, then, otherwise),
        };
        let [value, above] = body.operands_of(excess, Opcode::And)?;
        let mask = !body.bits(above)?;
        let unmasked = |it: Value| {
            let [inner, own] = body.operands_of(it, Opcode::And)?;
            (body.bits(own) == Some(mask)).then_some(inner)
        };
        let sign = unmasked(outside).or((outer == Some(mask)).then_some(outside))?;
        let [opposite, count] = body.operands_of(sign, Opcode::ShiftRight)?;
        let op = body.op(opposite)?;
        let is_opposite = match (op.opcode, &op.operands[..]) {
            (Opcode::Xor, &[it, ones]) => it == value && body.bits(ones) == Some(-1),
            (Opcode::Subtract, &[zero, it]) => {
                op.exact && it == value && body.bits(zero) == Some(0)
            }
            _ => false,
        };
        let is_clip = is_opposite
            && body.ty(value) == Type::I32
            && (body.bits(zero), body.bits(count)) == (Some(0), Some(31))
            && (mask > 0 && mask & mask.wrapping_add(1) == 0 && outer.is_none_or(|it| it == mask))
            && unmasked(inside).unwrap_or(inside) == value;
        let raised = is_clip.then(|| self.with_bits(Opcode::Max, value, 0))?;
        Some(self.with_bits(Opcode::Min, raised, mask))
    }

    /// What a function of `argument` that never falls comes to at a point.
    fn rising_at(&self, value: Value, argument: Value, point: i64, depth: u32) -> Option<i64> {
        if value == argument {
            return Some(point);
        }
        let (op, scalar) = (self.body.op(value)?, self.ty(value).scalar);
        let inner = || self.rising_at(op.operands[0], argument, point, depth.checked_sub(1)?);
        match op.opcode {
            _ if scalar.is_float() => None,
            Opcode::Min | Opcode::Max | Opcode::ShiftRight => {
                evaluate(op.opcode, scalar, scalar, &[inner()?, self.body.bits(op.operands[1])?])
            }
            _ => None,
        }
    }

    /// `a > b ? a - b : b - a` and `a > b ? a - b : 0`, with `b` perhaps 0.
    pub(super) fn fold_distance(
        &mut self,
        condition: Value,
        then: Value,
        otherwise: Value,
    ) -> Option<Value> {
        let op = self.body.op(condition)?;
        let (Opcode::Compare(test), &[left, right]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        let ty = self.ty(left);
        if ty.is_float() || ty != self.ty(then) || mirrored(test) == test {
            return None;
        }
        let (greater, less) =
            if matches!(test, Less | LessEqual) { (right, left) } else { (left, right) };
        let is_zero = |value| self.body.bits(value) == Some(0);
        let is_difference = |value, from, of| {
            (value == from && is_zero(of))
                || self.body.operands_of(value, Opcode::Subtract) == Some([from, of])
        };
        let (rises, falls) =
            (is_difference(then, greater, less), is_difference(otherwise, less, greater));
        let spread = self.body.range(left).union(self.body.range(right));
        let never_wraps = spread.signed_bits() < ty.scalar.bits();
        if rises && falls && (never_wraps || is_zero(left) || is_zero(right)) {
            let value = if is_zero(greater) { otherwise } else { then };
            let zero = self.bits(ty, 0);
            let negated = self.binary(Opcode::Subtract, zero, value);
            return Some(self.binary(Opcode::Max, value, negated));
        }
        // `-min(x, 0)` is right even where the negation wraps.
        let negates = |value, of| {
            self.body
                .operands_of(value, Opcode::Subtract)
                .is_some_and(|[zero, it]| is_zero(zero) && it == of)
        };
        let negative = match (is_zero(less), is_zero(greater)) {
            (true, _) if is_zero(then) && negates(otherwise, greater) => Some(greater),
            (_, true) if is_zero(otherwise) && negates(then, less) => Some(less),
            _ => None,
        };
        if let Some(value) = negative {
            let (zero, below) = (self.bits(ty, 0), self.with_bits(Opcode::Min, value, 0));
            return Some(self.binary(Opcode::Subtract, zero, below));
        }
        let is_cut = (rises && is_zero(otherwise)) || (falls && is_zero(then));
        (is_cut && never_wraps).then(|| self.binary(Opcode::Max, then, otherwise))
    }
}

impl Body {
    /// The `I64` of which an `I32` is the lower half.
    fn truncated(&self, value: Value) -> Option<Value> {
        let [whole] = self.operands_of(value, Opcode::Convert)?;
        (self.ty(value) == Type::I32 && self.ty(whole) == Type::I64).then_some(whole)
    }

    /// The value that a cast to a narrow type is made of, and the type.
    pub(crate) fn wrapping(&self, value: Value) -> Option<(Value, Narrow)> {
        if let Some((source, lane)) = self.sign_extension(self.op(value)?) {
            return Some((source, if lane == Scalar::I8 { Narrow::I8 } else { Narrow::I16 }));
        }
        let [source, mask] =
            self.operands_of(value, Opcode::And).filter(|_| self.ty(value) == Type::I32)?;
        match self.bits(mask)? {
            0xFF => Some((source, Narrow::U8)),
            0xFFFF => Some((source, Narrow::U16)),
            _ => None,
        }
    }

    /// The value whose low bits an operation extends by their sign, and how many they are.
    pub(crate) fn sign_extension(&self, op: &Op) -> Option<(Value, Scalar)> {
        let (Opcode::ShiftRight, &[raised, count]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        let [source, same] = self.operands_of(raised, Opcode::ShiftLeft)?;
        let lane = match self.bits(count)? {
            24 => Scalar::I8,
            16 => Scalar::I16,
            _ => return None,
        };
        (self.bits(same) == self.bits(count) && self.ty(source) == Type::I32)
            .then_some((source, lane))
    }
}
