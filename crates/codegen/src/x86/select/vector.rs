//! Arithmetic on vectors of integers.

use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

impl Selector<'_> {
    pub(super) fn integer_vector_operation(&mut self, op: &Op, ty: Type) -> Temp {
        let (size, is_short) = (integer_suffix(ty), ty.scalar == Scalar::I16);
        let unsigned = |is_signed| if is_signed { "" } else { "u" };
        let mnemonic = match op.opcode {
            Opcode::Add => format!("padd{size}"),
            Opcode::Subtract => format!("psub{size}"),
            Opcode::Multiply if self.has_avx() || is_short => format!("pmull{size}"),
            Opcode::MultiplyHigh if is_short => "pmulhw".to_owned(),
            Opcode::MultiplyHighUnsigned if is_short => "pmulhuw".to_owned(),
            Opcode::MultiplyRounded => "pmulhrsw".to_owned(),
            Opcode::MultiplyWide { is_signed } => format!("pmul{}dq", unsigned(is_signed)),
            Opcode::MultiplyAddPairs => "pmaddwd".to_owned(),
            Opcode::SumOfDistances => "psadbw".to_owned(),
            Opcode::ShuffleBytes if let Some(shuffled) = self.shuffled_pieces(op) => {
                return shuffled;
            }
            Opcode::ShuffleBytes => "pshufb".to_owned(),
            Opcode::Min => format!("pmins{size}"),
            Opcode::Max => format!("pmaxs{size}"),
            Opcode::MinUnsigned => format!("pminu{size}"),
            Opcode::MaxUnsigned => format!("pmaxu{size}"),
            Opcode::AddSaturated { is_signed } => format!("padd{}s{size}", unsigned(is_signed)),
            Opcode::SubtractSaturated { is_signed } => {
                format!("psub{}s{size}", unsigned(is_signed))
            }
            Opcode::Average => format!("pavg{size}"),
            Opcode::Magnitude | Opcode::CountOnes | Opcode::LeadingZeros => {
                let stem = match op.opcode {
                    Opcode::Magnitude => "pabs",
                    Opcode::CountOnes => "popcnt",
                    _ => "plzcnt",
                };
                let source = self.temp(op.operands[0]).anywhere();
                return self.sse_define(&format!("{stem}{size}"), ty, [source]);
            }
            Opcode::MultiplyAddBytes => {
                let (unsigned, signed) = self.sources(op.operands[0], op.operands[1], false);
                let zero = self.bits(ty, 0);
                return self.update("vpdpbusd", zero, [unsigned.read(), signed]);
            }
            Opcode::And if let Some([inverted, other]) = self.inverted_operand(op) => {
                let (inverted, other) = self.sources(inverted, other, false);
                return self.sse(&self.bitwise("andn", ty), inverted, [other]);
            }
            Opcode::And => self.bitwise("and", ty),
            Opcode::Or => self.bitwise("or", ty),
            Opcode::Xor => self.bitwise("xor", ty),
            Opcode::ShiftLeft => return self.shift_lanes("psll", op),
            Opcode::RotateLeft => return self.shift_lanes("prol", op),
            Opcode::ShiftRight => return self.shift_lanes("psra", op),
            Opcode::ShiftRightUnsigned => return self.shift_lanes("psrl", op),
            _ => return self.half_of_products(op),
        };
        self.sse_binary(&mnemonic, op).as_type(ty)
    }

    /// The `a` and `b` of `~a & b`.
    pub(super) fn inverted_operand(&self, op: &Op) -> Option<[Value; 2]> {
        [0, 1].into_iter().find_map(|side| {
            let [inverted, ones] = self.nearby_operands(op.operands[side], Opcode::Xor)?;
            (self.body.lane_bits(ones) == Some(-1)).then_some([inverted, op.operands[1 - side]])
        })
    }

    /// Adds the upper half to the lower, until one lane is left.
    pub(super) fn total(&mut self, vector: Value) -> Temp {
        let mut sum = self.temp(vector);
        let add = format!("padd{}", integer_suffix(sum.ty));
        let (element, mut lanes) = (sum.ty.element(), sum.ty.lanes);
        while lanes > 1 {
            lanes /= 2;
            let upper = self.upper_half(sum, element.with_lanes(lanes));
            sum = self.sse(&add, sum.as_type(packed(upper.ty)), [upper.packed().read()]);
        }
        self.change_class(sum, element)
    }

    /// The mnemonic of a bitwise operation, which only AVX-512 tells by the size of its lanes.
    pub(super) fn bitwise(&self, stem: &str, ty: Type) -> String {
        match ty.is_float() {
            true => format!("{stem}{}", float_suffix(packed(ty))),
            false => format!(
                "p{stem}{}",
                if self.has_avx512() { integer_suffix(ty.element()) } else { "" }
            ),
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
}
