//! Algebraic simplification of one operation. No rule changes a floating-point result.

use scoplab_ir::CompareOp::{self, *};
use scoplab_ir::MathFunction;
use smallvec::SmallVec;

use super::Builder;
use super::evaluate::{evaluate, float_value};
use crate::low::{Narrow, Op, Opcode, Operands, Range, Scalar, Type, Value};

/// The comparison that holds when the operands change places.
pub(crate) fn mirrored(op: CompareOp) -> CompareOp {
    match op {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        Equal | NotEqual => op,
    }
}

/// The comparison of integers that holds when this one does not.
pub(crate) fn negated(op: CompareOp) -> CompareOp {
    match op {
        Equal => NotEqual,
        NotEqual => Equal,
        Less => GreaterEqual,
        LessEqual => Greater,
        Greater => LessEqual,
        GreaterEqual => Less,
    }
}

impl Builder {
    /// Gives a simpler equal value, or else leaves the operation in its preferred form.
    pub(super) fn fold(&mut self, op: &mut Op, ty: Type) -> Option<Value> {
        (op.opcode != Opcode::IsGeneral).then_some(())?;
        let from = self.ty(op.operands[0]);
        if matches!(op.opcode, Opcode::Convert | Opcode::Bitcast) && from == ty {
            return Some(op.operands[0]);
        }
        if ty.is_vector() || from.is_vector() {
            op.exact = false;
            return self.fold_vector(op, ty);
        }
        let constants: Option<SmallVec<[i64; 4]>> =
            op.operands.iter().map(|&value| self.body.bits(value)).collect();
        if let Some(bits) =
            constants.and_then(|all| evaluate(op.opcode, from.scalar, ty.scalar, &all))
        {
            return Some(self.bits(ty, bits));
        }
        if (from == Type::F64 || ty == Type::F64)
            && let Some(single) = self.in_single_precision(op, ty)
        {
            return Some(single);
        }
        self.order_operands(op);
        if !from.is_float()
            && !ty.is_float()
            && let Some(simpler) = self.fold_by_range(op, ty).or_else(|| self.join_totals(op))
        {
            return Some(simpler);
        }
        match (op.opcode, &op.operands[..]) {
            (Opcode::Select, &[condition, then, otherwise]) => {
                self.fold_select(condition, then, otherwise)
            }
            (Opcode::Fence, &[value]) => {
                (!self.target.contracts() || self.body.bits(value).is_some()).then_some(value)
            }
            (Opcode::Convert, &[value]) => self.fold_conversion(value, ty),
            (Opcode::Math(MathFunction::Pow), &[base, power]) => {
                let power = float_value(ty.scalar, self.body.bits(power)?);
                (power == 2.0).then(|| self.binary(Opcode::Multiply, base, base))
            }
            (opcode, &[left, right]) if from.is_float() => self.fold_float(opcode, left, right),
            (Opcode::Compare(test), &[left, right]) => self.fold_comparison(test, left, right),
            (opcode, &[left, right]) => match self.body.bits(right) {
                Some(bits) => self.fold_with_constant(op, left, bits),
                None if opcode == Opcode::Multiply
                    && let Some(shifted) = self.times_power(op) =>
                {
                    Some(shifted)
                }
                None if left != right => self.remainder_from_quotient(opcode, left, right),
                None => match opcode {
                    Opcode::Subtract | Opcode::Xor => Some(self.bits(ty, 0)),
                    Opcode::And | Opcode::Or | Opcode::Min | Opcode::Max => Some(left),
                    _ => None,
                },
            },
            _ => None,
        }
    }

    /// Constants go to the right, and otherwise the older operand to the left.
    fn order_operands(&self, op: &mut Op) {
        let &[left, right] = &op.operands[..] else { return };
        let key = |value| (self.body.bits(value).is_some(), value);
        let is_limit = matches!(op.opcode, Opcode::Min | Opcode::Max) && !self.ty(left).is_float();
        match &mut op.opcode {
            Opcode::Compare(test) | Opcode::CompareUnsigned(test) if key(left).0 => {
                *test = mirrored(*test);
            }
            opcode if (opcode.is_commutative() || is_limit) && key(left) > key(right) => {}
            _ => return,
        }
        op.operands.swap(0, 1);
    }

    fn fold_with_constant(&mut self, op: &Op, left: Value, bits: i64) -> Option<Value> {
        use Opcode::*;
        let ty = self.ty(left);
        let again = |this: &mut Self, opcode, left, bits, exact| {
            let operands = Operands::from_slice(&[left, this.bits(ty, bits)]);
            Some(this.apply(Op { opcode, operands, exact }, ty))
        };
        let fits = |bits: i64| i32::try_from(bits).is_ok_and(|bits| bits != i32::MIN);
        match (op.opcode, bits) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, 0)
            | (Multiply, 1)
            | (And, -1) => Some(left),
            (Multiply | And, 0) => Some(op.operands[1]),
            // As when the pieces of a word are replaced one after the other.
            (And, _) if let Some(rest) = self.without_masked(left, bits) => {
                again(self, And, rest, bits, false)
            }
            (Subtract, _) => again(self, Add, left, bits.wrapping_neg(), op.exact && fits(bits)),
            (Add, _) => {
                let [inner, constant] = self.body.operands_of(left, Add)?;
                let sum = self.body.bits(constant)?.checked_add(bits)?;
                again(self, Add, inner, sum, op.exact && self.is_exact(left) && fits(sum))
            }
            (Multiply, -1) => {
                let operands = Operands::from_slice(&[self.bits(ty, 0), left]);
                Some(self.apply(Op { opcode: Subtract, operands, exact: op.exact }, ty))
            }
            (Multiply, 2..) if bits.count_ones() == 1 => {
                again(self, ShiftLeft, left, bits.ilog2().into(), op.exact)
            }
            (ShiftRight | ShiftRightUnsigned, _)
                if bits == i64::from(ty.scalar.bits() - 1) && self.body.range(left).low >= 0 =>
            {
                Some(self.bits(ty, 0))
            }
            (ShiftRight | ShiftRightUnsigned, _)
                if bits == i64::from(ty.scalar.bits() - 8)
                    && let Some(count) = self.fold_population(left) =>
            {
                Some(count)
            }
            // A bit-field, which a mask takes out in lanes of any width.
            (ShiftRightUnsigned, 1..)
                if let Some([whole, up]) = self.body.operands_of(left, ShiftLeft)
                    && let Some(up) = self.body.bits(up).filter(|up| (1..=bits).contains(up))
                    && let width @ 1..32 = i64::from(ty.scalar.bits()) - bits
                    && !ty.is_vector() =>
            {
                let lowered = again(self, ShiftRightUnsigned, whole, bits - up, false)?;
                again(self, And, lowered, (1 << width) - 1, false)
            }
            (ShiftRight, 1..32) => self.without_factor(left, bits),
            (opcode, _) if opcode.is_division() => self.divide_by_constant(opcode, left, bits),
            _ => None,
        }
    }

    /// `x * (1 << n)`, which is how C shifts a negative number.
    fn times_power(&mut self, op: &Op) -> Option<Value> {
        let (factor, count) = [0, 1].into_iter().find_map(|side| {
            let [one, count] = self.body.operands_of(op.operands[side], Opcode::ShiftLeft)?;
            (self.body.bits(one) == Some(1)).then_some((op.operands[1 - side], count))
        })?;
        // An address keeps its product, by which its stride is known.
        (self.ty(factor) == Type::I32 && self.body.range(factor).signed_bits() < 32)
            .then_some(())?;
        Some(self.binary(Opcode::ShiftLeft, factor, count))
    }

    /// The `b` of `a & c | b`, if `c` has no bit of the mask.
    fn without_masked(&self, value: Value, mask: i64) -> Option<Value> {
        let [first, second] = self.body.operands_of(value, Opcode::Or)?;
        [(first, second), (second, first)].into_iter().find_map(|(masked, rest)| {
            let [_, kept] = self.body.operands_of(masked, Opcode::And)?;
            (self.body.bits(kept)? & mask == 0).then_some(rest)
        })
    }

    /// A multiple of `1 << count`, shifted right: `i / 2` is linear where `i` steps by 2.
    fn without_factor(&mut self, value: Value, count: i64) -> Option<Value> {
        let (ty, op) = (self.ty(value), self.body.op(value).filter(|op| op.exact)?.clone());
        let operands = match (op.opcode, &op.operands[..]) {
            (Opcode::ShiftLeft, &[inner, own]) => {
                let left = self.body.bits(own).filter(|&own| own >= count)? - count;
                vec![inner, self.bits(self.ty(own), left)]
            }
            (Opcode::Convert, &[inner]) if !self.ty(inner).is_float() => {
                vec![self.without_factor(inner, count)?]
            }
            _ => return None,
        };
        Some(self.apply(Op { operands: Operands::from_slice(&operands), ..op }, ty))
    }

    fn fold_float(&mut self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let ty = self.ty(left);
        if opcode == Opcode::Compare(NotEqual) && left == right && self.is_number(left, 4) {
            return Some(self.bits(Type::I32, 0));
        }
        let constant = float_value(ty.scalar, self.body.bits(right)?);
        let is_power_of_two =
            constant.to_bits() << 12 == 0 && (1e-30..1e30).contains(&constant.abs());
        match opcode {
            Opcode::Multiply if constant == 1.0 => Some(left),
            Opcode::Divide if is_power_of_two => {
                let reciprocal = self.float(ty, 1.0 / constant);
                Some(self.binary(Opcode::Multiply, left, reciprocal))
            }
            _ => None,
        }
    }

    /// Whether a floating-point value is never a NaN.
    fn is_number(&self, value: Value, depth: u32) -> bool {
        let Some(op) = self.body.op(value).filter(|_| depth > 0) else {
            return self
                .body
                .bits(value)
                .is_some_and(|it| !float_value(self.ty(value).scalar, it).is_nan());
        };
        let is_number = |position: usize| self.is_number(op.operands[position], depth - 1);
        match op.opcode {
            Opcode::Convert => !self.ty(op.operands[0]).is_float() || is_number(0),
            // The comparison fails for a NaN.
            Opcode::Min | Opcode::Max => is_number(1),
            Opcode::Select => is_number(1) && is_number(2),
            _ => false,
        }
    }

    fn fold_conversion(&mut self, value: Value, ty: Type) -> Option<Value> {
        let op = self.body.op(value)?;
        if let (Opcode::Select, &[test, then, otherwise]) = (op.opcode, &op.operands[..])
            && self.body.bits(then).and(self.body.bits(otherwise)).is_some()
        {
            let [then, otherwise] = [then, otherwise].map(|it| self.convert(it, ty.scalar));
            return Some(self.select(test, then, otherwise));
        }
        let source = op.operands[0];
        let is_lossless = match (op.opcode, self.ty(source).scalar, self.ty(value).scalar) {
            (Opcode::Convert, Scalar::I32, Scalar::I64)
            | (Opcode::Convert, Scalar::F32, Scalar::F64) => true,
            (Opcode::Convert, Scalar::I64, Scalar::I32) => op.exact && ty == Type::I64,
            (Opcode::ZeroExtend, ..) => ty == Type::I32,
            // The conversion drops the fraction anyway.
            (Opcode::Math(MathFunction::Trunc), ..) => !ty.is_float(),
            _ => false,
        };
        is_lossless.then(|| self.convert(source, ty.scalar))
    }

    fn is_exact(&self, value: Value) -> bool {
        self.body.op(value).is_some_and(|op| op.exact)
    }

    /// A value as another plus a constant, without overflow.
    fn offset_from(&self, value: Value) -> (Value, i64) {
        let sum = self.body.operands_of(value, Opcode::Add).filter(|_| self.is_exact(value));
        sum.and_then(|[base, offset]| Some((base, self.body.bits(offset)?))).unwrap_or((value, 0))
    }

    fn fold_comparison(&mut self, test: CompareOp, left: Value, right: Value) -> Option<Value> {
        let (first, second) = (self.offset_from(left), self.offset_from(right));
        if first.0 == second.0 {
            let (left, right) = (self.long(first.1), self.long(second.1));
            return Some(self.compare(test, left, right));
        }
        if self.body.bits(right) != Some(0) || !self.body.is_boolean(left) {
            return None;
        }
        if test == NotEqual {
            return Some(left);
        }
        let inner = self.body.op(left)?.clone();
        let opcode = match (test, inner.opcode) {
            (Equal, Opcode::CompareUnsigned(inner)) => Opcode::CompareUnsigned(negated(inner)),
            (Equal, Opcode::Compare(test))
                if matches!(test, Equal | NotEqual) || !self.ty(inner.operands[0]).is_float() =>
            {
                Opcode::Compare(negated(test))
            }
            _ => return None,
        };
        Some(self.op(opcode, Type::I32, &inner.operands))
    }

    fn fold_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        if let Some(holds) = self.truth(condition).or((then == otherwise).then_some(true)) {
            return Some(if holds { then } else { otherwise });
        }
        if [condition, then, otherwise].iter().all(|&value| self.body.is_boolean(value)) {
            match (self.body.bits(then), self.body.bits(otherwise)) {
                (_, Some(0)) => return Some(self.binary(Opcode::And, condition, then)),
                (Some(1), _) => return Some(self.binary(Opcode::Or, condition, otherwise)),
                _ => {}
            }
        }
        let limit = self
            .fold_clamp(condition, then, otherwise)
            .or_else(|| self.fold_clip([condition, then, otherwise], None));
        let limit = limit.or_else(|| self.fold_distance(condition, then, otherwise));
        if let Some(limit) = limit.or_else(|| self.fold_extreme([condition, then, otherwise])) {
            return Some(limit);
        }
        let op = self.body.op(condition)?;
        let (Opcode::Compare(test), &[left, right]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        // A number that is below a narrow one needs no cut to that type, if it is above the least.
        let is_uncut = |(own, narrow): (Value, Narrow)| {
            let (all, range) = (Range::of_narrow(narrow), self.body.range(own));
            let order = if own == left { test } else { mirrored(test) };
            [(own, otherwise), (otherwise, own)].contains(&(left, right))
                && self.body.range(otherwise).is_within(all)
                && match order {
                    Less | LessEqual => range.low >= all.low,
                    Greater | GreaterEqual => range.high <= all.high,
                    Equal | NotEqual => false,
                }
        };
        let then = self.body.wrapping(then).filter(|&it| is_uncut(it)).map_or(then, |it| it.0);
        let test = match (left, right) {
            pair if pair == (then, otherwise) => test,
            pair if pair == (otherwise, then) => mirrored(test),
            _ => return None,
        };
        // Equal floating-point numbers may differ in sign.
        let opcode = match (test, self.ty(then).is_float()) {
            (Less, _) | (LessEqual, false) => Opcode::Min,
            (Greater, _) | (GreaterEqual, false) => Opcode::Max,
            _ => return None,
        };
        Some(self.binary(opcode, then, otherwise))
    }
}
