//! Comparisons of lanes, and what their masks control.
//!
//! A mask lives in a vector register. AVX-512 instructions want it in a mask register instead, so
//! there it is put in `k1` just before each use, if possible by repeating the comparison.

use scoplab_ir::CompareOp;

use super::memory::memory;
use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::build::mirrored;
use crate::low::{Op, Opcode, Type, Value};
use crate::x86::code::*;

impl<'a> Selector<'a> {
    /// The mnemonic and operands of a comparison of floating-point numbers, or on AVX-512 of any.
    fn named_comparison(&mut self, op: &Op) -> (String, Temp, Operand) {
        let (mut left, mut right) = (op.operands[0], op.operands[1]);
        let ty = self.body.ty(left);
        let Opcode::Compare(mut test) = op.opcode else {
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
        let (left, right) = self.sources(left, right, false);
        (self.sse(&format!("pcmp{name}{}", integer_suffix(left.ty)), left, [right]), is_opposite)
    }

    fn compare_into_k1(&mut self, op: &Op) {
        let (mnemonic, left, right) = self.named_comparison(op);
        self.perform(Effect::Mask, &self.vex(&mnemonic), [Operand::Mask, left.read(), right]);
        self.mask_in_k1 = None;
    }

    pub(super) fn mask_of_comparison(&mut self, op: &Op) -> Temp {
        let ty = self.body.ty(op.operands[0]).condition();
        if self.has_avx512() {
            self.compare_into_k1(op);
            return self.define(&format!("vpmovm2{}", integer_suffix(ty)), ty, [Operand::Mask]);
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
    fn comparison_for(&self, condition: Value, ty: Type) -> Option<&'a Op> {
        let op = self.nearby(condition).filter(|op| matches!(op.opcode, Opcode::Compare(_)))?;
        let compared = self.body.ty(op.operands[0]);
        (compared.is_vector() || compared == ty).then_some(op)
    }

    fn load_k1(&mut self, condition: Value, ty: Type) {
        if self.mask_in_k1 == Some(condition) {
            return;
        }
        if let Some(op) = self.comparison_for(condition, ty) {
            self.compare_into_k1(op);
        } else if ty.is_vector() {
            let mask = self.temp(condition);
            self.perform(
                Effect::Mask,
                &format!("vpmov{}2m", integer_suffix(ty)),
                [Operand::Mask, mask.read()],
            );
        } else {
            let mask = self.scalar_mask(condition);
            self.perform(Effect::Mask, "kmovw", [Operand::Mask, mask.as_type(Type::I32).read()]);
        }
        self.mask_in_k1 = Some(condition);
    }

    /// All ones in a general register if a condition holds, and otherwise zero.
    fn scalar_mask(&mut self, condition: Value) -> Temp {
        let (ones, zero) = (self.bits(Type::I64, -1), self.bits(Type::I64, 0));
        let holds = self.flags(condition);
        self.move_if(holds, ones, zero)
    }

    /// `Select` in vector registers.
    pub(super) fn blend(&mut self, op: &Op) -> Temp {
        let (condition, ty) = (op.operands[0], self.body.ty(op.operands[1]));
        let (then, otherwise) =
            (self.temp(op.operands[1]).packed(), self.temp(op.operands[2]).packed());
        let suffix = float_suffix(then.ty);
        if self.has_avx512() {
            self.load_k1(condition, ty);
            let result = self.define(
                &format!("vblendm{suffix}"),
                then.ty,
                [otherwise.read(), then.anywhere()],
            );
            self.last().masking = Some(Masking::Merge);
            return result.as_type(ty);
        }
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
            self.sse(&format!("blendv{suffix}"), otherwise, [then.anywhere(), mask.read()])
        } else {
            let (chosen, rest) = (
                self.sse(&and, then, [mask.read()]),
                self.sse(&and_not, mask, [otherwise.anywhere()]),
            );
            self.sse(&or, chosen, [rest.read()])
        };
        result.as_type(ty)
    }

    /// Clears the zero flag if some lane of a mask is set.
    pub(super) fn test_lanes(&mut self, mask: Value) {
        let ty = self.body.ty(mask);
        let bits = if self.has_avx512() {
            self.load_k1(mask, ty);
            self.define("kmovw", Type::I32, [Operand::Mask])
        } else {
            let mask = self.temp(mask);
            self.sse_define(&format!("movmsk{}", float_suffix(ty)), Type::I32, [mask.read()])
        };
        self.perform(Effect::Flags, "test", [bits.read(), Operand::Immediate((1 << ty.lanes) - 1)]);
    }

    pub(super) fn masked_load(&mut self, address: Address, ty: Type, mask: Value) -> Temp {
        let (source, suffix) = (memory(address, ty.bytes()), float_suffix(ty));
        if !self.has_avx512() {
            let mask = self.temp(mask);
            return self.define(&format!("vmaskmov{suffix}"), ty, [mask.read(), source]);
        }
        self.masked_by(Some(mask), Masking::Zero, |this| {
            this.define(&format!("vmovu{suffix}"), ty, [source])
        })
    }

    pub(super) fn masked_store(&mut self, address: Address, value: Temp, mask: Value) {
        let (target, suffix) = (memory(address, value.ty.bytes()), float_suffix(value.ty));
        if !self.has_avx512() {
            let mask = self.temp(mask);
            return self.perform(
                Effect::Other,
                &format!("vmaskmov{suffix}"),
                [target, mask.read(), value.read()],
            );
        }
        self.masked_by(Some(mask), Masking::Merge, |this| {
            this.perform(Effect::Other, &format!("vmovu{suffix}"), [target, value.read()]);
        });
    }

    /// Puts the instruction that `emit` makes under a mask, if there is one.
    pub(super) fn masked_by<T>(
        &mut self,
        mask: Option<Value>,
        masking: Masking,
        emit: impl FnOnce(&mut Self) -> T,
    ) -> T {
        mask.into_iter().for_each(|mask| self.load_k1(mask, self.body.ty(mask)));
        let result = emit(self);
        self.last().masking = mask.map(|_| masking);
        result
    }
}
