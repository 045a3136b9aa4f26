//! Vectors of integers, and conversions between vectors.

use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

impl<'a> Selector<'a> {
    pub(super) fn integer_vector_operation(&mut self, op: &'a Op, ty: Type) -> Temp {
        let size = integer_suffix(ty);
        if let Some(value) = self.magnitude_of(op) {
            let source = self.temp(value).anywhere();
            return self.sse_define(&format!("pabs{size}"), ty, [source]);
        }
        let mnemonic = match op.opcode {
            Opcode::Add => format!("padd{size}"),
            Opcode::Subtract => format!("psub{size}"),
            Opcode::Multiply if self.has_avx() => format!("pmull{size}"),
            Opcode::Min => format!("pmins{size}"),
            Opcode::Max => format!("pmaxs{size}"),
            Opcode::And => self.bitwise("and", ty),
            Opcode::Or => self.bitwise("or", ty),
            Opcode::Xor => self.bitwise("xor", ty),
            Opcode::ShiftLeft => return self.shift_lanes("psll", op),
            Opcode::ShiftRight => return self.shift_lanes("psra", op),
            Opcode::ShiftRightUnsigned => return self.shift_lanes("psrl", op),
            _ => return self.half_of_products(op),
        };
        self.sse_binary(&mnemonic, op)
    }

    /// The `x` of `max(x, -x)`.
    fn magnitude_of(&self, op: &Op) -> Option<Value> {
        let (Opcode::Max, &[left, right]) = (op.opcode, &op.operands[..]) else { return None };
        let negates = |(negated, value): &(Value, Value)| {
            let operands = self.body.operands_of(*negated, Opcode::Subtract);
            operands
                .is_some_and(|[zero, same]| same == *value && self.body.lane_bits(zero) == Some(0))
        };
        [(left, right), (right, left)].into_iter().find(negates).map(|pair| pair.1)
    }

    /// The mnemonic of a bitwise operation, which only AVX-512 tells by the size of its lanes.
    pub(super) fn bitwise(&self, stem: &str, ty: Type) -> String {
        match ty.is_float() {
            true => format!("{stem}{}", float_suffix(packed(ty))),
            false => format!("p{stem}{}", if self.has_avx512() { integer_suffix(ty) } else { "" }),
        }
    }

    fn shift_lanes(&mut self, stem: &str, op: &Op) -> Temp {
        let (value, count) = (self.temp(op.operands[0]), self.temp(op.operands[1]));
        let (variant, count) = match self.body.bits(op.operands[1]) {
            Some(bits) => ("", Operand::Immediate(bits & i64::from(value.ty.scalar.bits() - 1))),
            None if count.ty.is_vector() => ("v", count.anywhere()),
            None => ("", self.change_class(count, packed(count.ty)).read()),
        };
        self.sse(&format!("{stem}{variant}{}", integer_suffix(value.ty)), value, [count])
    }

    /// The lower or upper halves of 64-bit products, which come for every other lane at a time.
    fn half_of_products(&mut self, op: &Op) -> Temp {
        let mnemonic = if op.opcode == Opcode::MultiplyHigh { "pmuldq" } else { "pmuludq" };
        let [(left, odd_left), (right, odd_right)] =
            [op.operands[0], op.operands[1]].map(|value| {
                let temp = self.temp(value);
                let is_even =
                    self.body.operands_of::<1>(value, Opcode::Splat).is_some() && temp.ty.lanes > 2;
                (temp, if is_even { temp } else { self.permute(temp, [1, 1, 3, 3]) })
            });
        let (even, odd) = (
            self.sse(mnemonic, left, [right.anywhere()]),
            self.sse(mnemonic, odd_left, [odd_right.anywhere()]),
        );
        let halves = if op.opcode == Opcode::Multiply { 0x88 } else { 0xDD };
        let gathered = self.sse("shufps", even, [odd.read(), Operand::Immediate(halves)]);
        self.permute(gathered, [0, 2, 1, 3])
    }

    pub(super) fn vector_conversion(&mut self, op: &Op, ty: Type) -> Temp {
        use Scalar::*;
        let source = self.temp(op.operands[0]);
        let name = |ty: Type| match ty.scalar {
            I32 => "dq",
            I64 => "qq",
            F32 | F64 => float_suffix(ty),
        };
        let mnemonic = match (source.ty.scalar, ty.scalar) {
            _ if op.opcode == Opcode::Bitcast => return source.as_type(ty),
            (I32, I64) if !self.has_avx() => {
                let upper = match op.opcode {
                    Opcode::ZeroExtend => self.bits(source.ty, 0),
                    _ => self.sse("psrad", source, [Operand::Immediate(31)]),
                };
                return self.sse("punpckldq", source.as_type(ty), [upper.read()]);
            }
            (I32, I64) => {
                format!("pmov{}xdq", if op.opcode == Opcode::ZeroExtend { 'z' } else { 's' })
            }
            (I64, I32) if self.has_avx512() => "pmovqd".to_owned(),
            (I64, I32) => {
                let (low, high) =
                    (self.chunk(source, 0), self.chunk(source, (source.ty.bytes() / 32) as u8));
                return self
                    .sse("shufps", low, [high.read(), Operand::Immediate(0x88)])
                    .as_type(ty);
            }
            _ => format!(
                "cvt{}{}2{}",
                if ty.is_float() { "" } else { "t" },
                name(source.ty),
                name(ty)
            ),
        };
        // AT&T syntax has other names for narrowing from memory.
        let may_fold = self.has_avx() && ty.bytes() >= source.ty.bytes().max(16);
        let folded = may_fold.then(|| self.folded(op.operands[0])).flatten();
        self.sse_define(&mnemonic, ty, [folded.unwrap_or(source.read())])
    }
}
