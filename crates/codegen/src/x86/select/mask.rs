//! Comparisons of lanes, and what their masks control.
//!
//! A mask lives in a vector register, and with AVX-512 also in [a mask register](super::opmask).

use scoplab_ir::CompareOp;

use super::memory::memory;
use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::build::mirrored;
use crate::low::{Access, Op, Opcode, Type, Value};
use crate::x86::code::*;
use crate::x86::register::Register;

impl<'a> Selector<'a> {
    /// The mnemonic and operands of a comparison of floating-point numbers, or on AVX-512 of any.
    pub(super) fn named_comparison(&mut self, op: &Op) -> (String, Temp, Operand) {
        let (mut left, mut right) = (op.operands[0], op.operands[1]);
        let ty = self.body.ty(left);
        let (Opcode::Compare(mut test) | Opcode::CompareUnsigned(mut test)) = op.opcode else {
            unreachable!("the callers look at the opcode")
        };
        if !self.has_avx() && matches!(test, CompareOp::Greater | CompareOp::GreaterEqual) {
            (test, left, right) = (mirrored(test), right, left);
        }
        let name = match test {
            CompareOp::Equal => "eq",
            CompareOp::NotEqual => "neq",
            CompareOp::Less => "lt",
            CompareOp::LessEqual => "le",
            CompareOp::Greater if ty.is_float() => "gt",
            CompareOp::GreaterEqual if ty.is_float() => "ge",
            CompareOp::Greater => "nle",
            CompareOp::GreaterEqual => "nlt",
        };
        let mnemonic = match ty.is_float() {
            true => format!("cmp{name}{}", float_suffix(ty)),
            false if op.opcode == Opcode::CompareUnsigned(test) => {
                format!("pcmp{name}u{}", integer_suffix(ty))
            }
            false => format!("pcmp{name}{}", integer_suffix(ty)),
        };
        let (left, right) = self.sources(left, right, false);
        (mnemonic, left, right)
    }

    /// A mask, and whether it is the opposite of the comparison.
    fn compare_lanes(&mut self, op: &Op) -> (Temp, bool) {
        let (left, right) = (op.operands[0], op.operands[1]);
        if self.body.ty(left).is_float() {
            let (mnemonic, left, right) = self.named_comparison(op);
            return (self.sse(&mnemonic, left.packed(), [right]), false);
        }
        let (name, left, right, is_opposite) = match op.opcode {
            Opcode::Compare(CompareOp::Equal) => ("eq", left, right, false),
            Opcode::Compare(CompareOp::NotEqual) => ("eq", left, right, true),
            Opcode::Compare(CompareOp::Greater) => ("gt", left, right, false),
            Opcode::Compare(CompareOp::LessEqual) => ("gt", left, right, true),
            Opcode::Compare(CompareOp::Less) => ("gt", right, left, false),
            _ => ("gt", right, left, true),
        };
        let (left, right) = self.sources(left, right, name == "eq");
        (self.sse(&format!("pcmp{name}{}", integer_suffix(left.ty)), left, [right]), is_opposite)
    }

    pub(super) fn mask_of_comparison(&mut self, value: Value, op: &Op) -> Temp {
        let ty = self.body.ty(op.operands[0]).condition();
        if self.has_avx512() {
            let bits = self.compare_into_mask(op, false);
            self.masks.insert(value, bits);
            return self.define(&format!("vpmovm2{}", integer_suffix(ty)), ty, [bits.read()]);
        }
        match self.compare_lanes(op) {
            (mask, false) => mask.as_type(ty),
            (mask, true) => {
                let ones = self.bits(ty, -1);
                self.sse("pxor", mask, [ones.anywhere()])
            }
        }
    }

    /// The comparison behind a condition, if it gives a mask for values of this type.
    pub(super) fn comparison_for(&self, condition: Value, ty: Type) -> Option<&'a Op> {
        let op = self.nearby(condition).filter(|op| matches!(op.opcode, Opcode::Compare(_)))?;
        let compared = self.body.ty(op.operands[0]);
        (compared.is_vector() || compared == ty).then_some(op)
    }

    /// All ones in a general register if a condition holds, and otherwise zero.
    pub(super) fn scalar_mask(&mut self, condition: Value) -> Temp {
        let (ones, zero) = (self.bits(Type::I64, -1), self.bits(Type::I64, 0));
        let holds = self.flags(condition);
        self.move_if(holds, ones, zero)
    }

    /// `Select` in vector registers.
    pub(super) fn blend(&mut self, op: &Op) -> Temp {
        if self.has_avx512() {
            return self.blend_under(op);
        }
        let (condition, ty) = (op.operands[0], self.body.ty(op.operands[1]));
        let (then, otherwise) =
            (self.temp(op.operands[1]).packed(), self.temp(op.operands[2]).packed());
        let (suffix, is_narrow) = (float_suffix(then.ty), ty.scalar.is_narrow());
        let comparison = self
            .comparison_for(condition, ty)
            .filter(|_| !ty.is_vector() || self.uses[condition] == 1);
        let (mask, is_opposite) = match comparison {
            Some(op) => self.compare_lanes(op),
            None if ty.is_vector() => (self.temp(condition), false),
            None => {
                let mask = self.scalar_mask(condition);
                (self.change_class(mask, packed(Type::I64)), false)
            }
        };
        let (then, otherwise) = if is_opposite { (otherwise, then) } else { (then, otherwise) };
        let mask = mask.as_type(then.ty);
        let is_zero = |temp: Temp| self.code.virtuals[temp.id].constant == Some(Known::Zero);
        let [and, and_not, or] = ["and", "andn", "or"].map(|stem| self.bitwise(stem, ty));
        let result = if is_zero(otherwise) {
            self.sse(&and, mask, [then.anywhere()])
        } else if is_zero(then) {
            self.sse(&and_not, mask, [otherwise.anywhere()])
        } else if self.has_avx() {
            let mnemonic =
                if is_narrow { "pblendvb".to_owned() } else { format!("blendv{suffix}") };
            self.sse(&mnemonic, otherwise, [then.anywhere(), mask.read()])
        } else {
            let (chosen, rest) = (
                self.sse(&and, then, [mask.read()]),
                self.sse(&and_not, mask, [otherwise.anywhere()]),
            );
            self.sse(&or, chosen, [rest.read()])
        };
        result.as_type(ty)
    }

    /// So many bits for each lane of a mask, with zeros above them.
    fn lane_bits(&mut self, mask: Value) -> Temp {
        let ty = self.body.ty(mask);
        if self.has_avx512() {
            return self.opmask_bits(mask);
        }
        let source = [self.temp(mask).read()];
        let (bits, count) = match ty.scalar.is_narrow() {
            true => (self.sse_define("pmovmskb", Type::I32, source), ty.bytes()),
            false => (
                self.sse_define(&format!("movmsk{}", float_suffix(ty)), Type::I32, source),
                ty.lanes.into(),
            ),
        };
        if ty.bytes() >= 16 {
            bits
        } else {
            self.update("and", bits, [Operand::Immediate((1 << count) - 1)])
        }
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> Temp {
        let bits = self.lane_bits(mask);
        if bits.ty == Type::I64 {
            return bits;
        }
        // A spill of an `I32` would lose the zeros above it.
        let result = self.fresh(Type::I64);
        self.emit(Instruction::new("mov", [result.sized(4, Role::Write), bits.read()]));
        result
    }

    /// Clears the zero flag if some lane of a mask is set.
    pub(super) fn test_lanes(&mut self, mask: Value) {
        if self.has_avx512() && self.body.ty(mask).lanes >= 8 {
            return self.test_opmask(mask);
        }
        let bits = self.lane_bits(mask);
        self.perform(Effect::Flags, "test", [bits.read(), bits.read()]);
    }

    pub(super) fn masked_load(&mut self, address: Address, ty: Type, mask: Value) -> Temp {
        if self.has_avx512() {
            return self.load_under(mask, address, ty);
        }
        let operands = [self.temp(mask).read(), memory(address, ty.bytes())];
        self.define(&format!("vmaskmov{}", float_suffix(ty)), ty, operands)
    }

    pub(super) fn masked_store(&mut self, address: Address, value: Temp, mask: Value) {
        if self.has_avx512() {
            return self.store_under(mask, address, value);
        }
        let operands = [memory(address, value.ty.bytes()), self.temp(mask).read(), value.read()];
        self.perform(Effect::Other, &format!("vmaskmov{}", float_suffix(value.ty)), operands);
    }

    /// Its three vectors must lie in different registers, and it clears its mask.
    pub(super) fn gather(
        &mut self,
        access: &Access,
        (indices, scale): (Value, u8),
        mask: Value,
    ) -> Temp {
        let (ty, [result, positions, lanes]) = (access.ty, [15, 14, 13].map(Register::vector));
        let (base, indices) = (self.temp(access.base), self.temp(indices));
        let (mask, lanes) = match self.has_avx512() {
            true => (self.opmask(mask), Register::K1),
            false => (self.temp(mask), lanes),
        };
        let address = Address {
            fixed: None,
            base: Some(Placed::at(base.id, Register::R11)),
            index: Some((Placed::at(indices.id, positions), scale)),
            displacement: access.offset.into(),
            index_bytes: indices.packed().ty.bytes(),
        };
        let whole = |register| Operand::Register(register, ty.bytes());
        let mut code =
            vec![Instruction::new("vxorps", [(); 3].map(|()| Operand::Register(result, 16)))];
        let mut gather = Instruction::new(
            format!("vgatherd{}", float_suffix(ty)),
            [whole(result), memory(address, ty.scalar.bytes())],
        );
        gather.operands.push(whole(lanes));
        gather.masking = self.has_avx512().then_some(Masking::Merge);
        code.push(gather);
        let inputs = [(base, Register::R11), (indices, positions), (mask, lanes)];
        self.pinned(
            PinnedKind::Plain,
            &inputs,
            &[(ty, result)],
            [lanes].into_iter().collect(),
            code,
        )[0]
    }
}
