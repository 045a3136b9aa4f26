//! Counts of bits, rotations, and the instructions of BMI.

use super::{Selector, Temp};
use crate::low::{Op, Opcode, Type, Value};
use crate::x86::code::*;

impl<'a> Selector<'a> {
    pub(super) fn bit_count(&mut self, opcode: Opcode, value: Value) -> Temp {
        let ty = self.body.ty(value);
        let mnemonic = match (opcode, self.has_avx()) {
            (Opcode::CountOnes, true) => "popcnt",
            (Opcode::CountOnes, false) => return self.add_up_bits(value),
            (Opcode::LeadingZeros, true) => "lzcnt",
            (Opcode::LeadingZeros, false) => "bsr",
            (_, true) => "tzcnt",
            (_, false) => "bsf",
        };
        // These wait for their destination's old value on many processors, so it is the source.
        let source = self.temp(value);
        let count = self.update(mnemonic, source, [source.read()]);
        match mnemonic {
            "bsr" => self.update("xor", count, [Operand::Immediate((ty.scalar.bits() - 1).into())]),
            _ => count,
        }
    }

    /// Sums fields of 1, 2 and 4 bits in pairs, and then all bytes by a product.
    fn add_up_bits(&mut self, value: Value) -> Temp {
        let mut sum = self.temp(value);
        let ty = sum.ty;
        let bytes_of = |this: &mut Self, byte| this.bits(ty, i64::from_le_bytes([byte; 8])).read();
        for (width, byte) in [(1, 0x55), (2, 0x33), (4, 0x0F)] {
            let mask = bytes_of(self, byte);
            let upper = self.update("shr", sum, [Operand::Immediate(width)]);
            let [lower, upper] = [sum, upper].map(|half| self.update("and", half, [mask.clone()]));
            sum = self.update("add", lower, [upper.read()]);
        }
        let ones = bytes_of(self, 1);
        let total = self.update("imul", sum, [ones]);
        self.update("shr", total, [Operand::Immediate((ty.scalar.bits() - 8).into())])
    }

    pub(super) fn rotate(&mut self, value: Value, count: Value) -> Temp {
        let (ty, width) = (self.body.ty(value), i64::from(self.body.ty(value).scalar.bits()));
        if let Some(count) = self.body.bits(count).filter(|_| self.has_avx()) {
            let source = self.source(value);
            return self.define("rorx", ty, [source, Operand::Immediate(-count & (width - 1))]);
        }
        match self.body.negated_count(count, ty) {
            Some(count) => self.shift("ror", value, count),
            None => self.shift("rol", value, count),
        }
    }

    /// `~a & b` or `a & (a - 1)` as one instruction, or the zero extension that a mask is.
    pub(super) fn special_and(&mut self, op: &Op, ty: Type) -> Option<Temp> {
        let (left, right) = (op.operands[0], op.operands[1]);
        if let Some(mask) = self.body.bits(right) {
            let bytes = [1, 2].into_iter().find(|bytes| mask == (1 << (8 * bytes)) - 1)?;
            let source = self.temp(left).sized(bytes, Role::ReadAnywhere);
            return Some(self.define("movzx", ty, [source]));
        }
        [(left, right), (right, left)].into_iter().find_map(|(first, second)| {
            let with_minus_one = |opcode| {
                let [inner, constant] = self.nearby_operands(first, opcode)?;
                (self.has_avx() && self.body.bits(constant) == Some(-1)).then_some(inner)
            };
            if with_minus_one(Opcode::Add) == Some(second) {
                let source = self.temp(second).anywhere();
                return Some(self.define("blsr", ty, [source]));
            }
            let inverted = with_minus_one(Opcode::Xor)?;
            let sources = [self.temp(inverted).read(), self.source(second)];
            Some(self.define("andn", ty, sources))
        })
    }
}
