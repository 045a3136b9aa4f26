//! Instructions under one of AVX-512's masks, which keep or clear the other lanes.

use super::memory::memory;
use super::{Selector, Temp, float_suffix, integer_suffix};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

impl<'a> Selector<'a> {
    fn masked_move(ty: Type) -> String {
        match ty.scalar {
            Scalar::I8 | Scalar::I16 => format!("vmovdqu{}", ty.scalar.bits()),
            _ => format!("vmovu{}", float_suffix(ty)),
        }
    }

    pub(super) fn load_under(&mut self, mask: Value, address: Address, ty: Type) -> Temp {
        let mask = self.opmask(mask);
        let result = self.define(&Self::masked_move(ty), ty, [memory(address, ty.bytes())]);
        self.mask_last(mask, Masking::Zero);
        result
    }

    pub(super) fn store_under(&mut self, mask: Value, address: Address, value: Temp) {
        let (mask, target) = (self.opmask(mask), memory(address, value.ty.bytes()));
        self.perform(Effect::Other, &Self::masked_move(value.ty), [target, value.read()]);
        self.mask_last(mask, Masking::Merge);
    }

    /// The lanes of a value that a mask picks, and zeros.
    pub(super) fn zeroed_outside(&mut self, mask: Value, value: Value) -> Temp {
        if self.load_masks.get(&value) == Some(&mask) {
            return self.temp(value);
        }
        let mask = self.opmask(mask);
        self.under(mask, value, None)
    }

    pub(super) fn blend_under(&mut self, op: &Op) -> Temp {
        let [condition, then, otherwise] = [0, 1, 2].map(|it| op.operands[it]);
        let ty = self.body.ty(then);
        if !ty.is_vector() {
            let mask = self.bits_of_condition(condition, ty);
            return self.under(mask, then, Some(otherwise));
        } else if self.body.lane_bits(otherwise) == Some(0) {
            return self.zeroed_outside(condition, then);
        }
        let is_zero = self.body.lane_bits(then) == Some(0);
        let gains =
            is_zero || (self.maskable(then).is_none() && self.maskable(otherwise).is_some());
        match self.repeatable_comparison(condition).filter(|_| gains && self.uses[condition] == 1) {
            Some((test, is_opposite)) => {
                let mask = self.compare_into_mask(test, !is_opposite);
                self.under(mask, otherwise, Some(then).filter(|_| !is_zero))
            }
            None => {
                let mask = self.opmask(condition);
                self.under(mask, then, Some(otherwise))
            }
        }
    }

    /// The operation behind a vector that has no other use, if it is one instruction on such lanes.
    fn maskable(&self, value: Value) -> Option<&'a Op> {
        use Opcode::*;
        let ty = self.body.ty(value);
        let op = self.nearby(value).filter(|_| ty.is_vector() && self.uses[value] == 1)?;
        let is_single = match op.opcode {
            Add | Subtract | Multiply | Divide | Min | Max | MinUnsigned | MaxUnsigned => true,
            ShiftLeft | ShiftRight | ShiftRightUnsigned | Magnitude | Average | Negate => true,
            AddSaturated { .. } | SubtractSaturated { .. } => true,
            Or | Xor => !ty.scalar.is_narrow() && !op.operands.iter().any(|&it| self.is_mask(it)),
            _ => false,
        };
        is_single.then_some(op)
    }

    /// A value in the lanes of a mask, and in the others another one or zero.
    fn under(&mut self, mask: Temp, value: Value, otherwise: Option<Value>) -> Temp {
        if let Some(op) = self.maskable(value) {
            return self.operation_under(mask, op, self.body.ty(value), otherwise);
        }
        let value = self.temp(value);
        let Some(otherwise) = otherwise else {
            let result = self.define(&Self::masked_move(value.ty), value.ty, [value.read()]);
            self.mask_last(mask, Masking::Zero);
            return result;
        };
        let (ty, then, otherwise) = (value.ty, value.packed(), self.temp(otherwise).packed());
        let mnemonic = match ty.scalar.is_narrow() {
            true => format!("vpblendm{}", integer_suffix(ty)),
            false => format!("vblendm{}", float_suffix(then.ty)),
        };
        let result = self.define(&mnemonic, then.ty, [otherwise.read(), then.anywhere()]);
        self.mask_last(mask, Masking::Merge);
        result.as_type(ty)
    }

    fn operation_under(&mut self, mask: Temp, op: &Op, ty: Type, otherwise: Option<Value>) -> Temp {
        let result = match ty.is_float() {
            true => self.float_operation(op, ty),
            false => self.integer_vector_operation(op, ty),
        };
        self.last().tied = otherwise.map(|it| self.temp(it).id);
        self.mask_last(mask, otherwise.map_or(Masking::Zero, |_| Masking::Merge));
        result
    }

    /// An integer operation whose one operand is neutral outside a mask, as in a reduction under a
    /// condition.
    pub(super) fn operation_under_mask(&mut self, op: &Op, ty: Type) -> Option<Temp> {
        let &[left, right] = &op.operands[..] else { return None };
        let has_mask = |it| {
            self.nearby_operands::<2>(it, Opcode::And)
                .is_some_and(|it| it.iter().any(|&it| self.is_mask(it)))
        };
        let swaps = op.opcode == Opcode::Add && has_mask(left) && !has_mask(right);
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let most = i64::MAX >> (64 - ty.scalar.bits());
        let neutral = match op.opcode {
            Opcode::And => {
                let sides = [(left, right), (right, left)];
                let (mask, value) = sides.into_iter().find(|it| self.is_mask(it.0))?;
                return Some(self.zeroed_outside(mask, value));
            }
            Opcode::Add | Opcode::Subtract => 0,
            Opcode::Or | Opcode::Xor if !ty.scalar.is_narrow() && !self.is_mask(right) => 0,
            Opcode::Min => most,
            Opcode::Max => !most,
            _ => return None,
        };
        let inner = self.nearby(right).filter(|_| self.uses[right] == 1)?;
        let (mask, term) = match (inner.opcode, &inner.operands[..]) {
            (Opcode::And, &[mask, term] | &[term, mask]) if neutral == 0 && self.is_mask(mask) => {
                (mask, term)
            }
            (Opcode::Select, &[mask, term, rest]) if self.body.lane_bits(rest) == Some(neutral) => {
                (mask, term)
            }
            _ => return None,
        };
        let (mask, op) = (self.opmask(mask), Op { operands: [left, term][..].into(), ..*op });
        Some(self.operation_under(mask, &op, ty, Some(left)))
    }
}
