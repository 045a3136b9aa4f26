//! Floating-point arithmetic on scalars and vectors, and scalar conversions.

use scoplab_ir::{FloatType, MathFunction};

use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

impl Selector<'_> {
    pub(super) fn float_operation(&mut self, op: &Op, ty: Type) -> Temp {
        let sign = -1 << (ty.scalar.bits() - 1);
        let stem = match op.opcode {
            Opcode::Add => "add",
            Opcode::Subtract => "sub",
            Opcode::Multiply => "mul",
            Opcode::Divide => "div",
            Opcode::Min => "min",
            Opcode::Max => "max",
            Opcode::Math(MathFunction::Fabs) => {
                return self.with_mask("and", op.operands[0], !sign);
            }
            Opcode::Math(function) => return self.math(function, &op.operands, ty),
            _ => return self.with_mask("xor", op.operands[0], sign),
        };
        self.sse_binary(&format!("{stem}{}", float_suffix(ty)), op)
    }

    pub(super) fn sse_binary(&mut self, mnemonic: &str, op: &Op) -> Temp {
        let commutes = op.opcode.is_commutative();
        let (left, right) = self.sources(op.operands[0], op.operands[1], commutes);
        let result = self.sse(mnemonic, left, [right]);
        self.last().commutes = commutes;
        result
    }

    fn with_mask(&mut self, stem: &str, value: Value, bits: i64) -> Temp {
        let value = self.temp(value);
        let mask = self.bits(packed(value.ty), bits);
        self.sse(&format!("{stem}{}", float_suffix(mask.ty)), value.packed(), [mask.anywhere()])
            .as_type(value.ty)
    }

    fn math(&mut self, function: MathFunction, operands: &[Value], ty: Type) -> Temp {
        // The rounding direction, with the bit that keeps "inexact" quiet.
        let rounding = match function {
            MathFunction::Floor => Some(9),
            MathFunction::Ceil => Some(10),
            MathFunction::Trunc => Some(11),
            MathFunction::Rint | MathFunction::NearbyInt => Some(12),
            _ => None,
        };
        match (function, rounding) {
            (MathFunction::Sqrt, _) => self.float_unary("sqrt", operands[0], None),
            (_, Some(mode)) if self.has_avx512() => {
                self.float_unary("rndscale", operands[0], Some(mode))
            }
            (_, Some(mode)) if self.has_avx() => self.float_unary("round", operands[0], Some(mode)),
            (MathFunction::Fma, _) if self.has_avx() => self.fused(operands, ty),
            _ => {
                let name = function.c_name(if ty.scalar == Scalar::F32 {
                    FloatType::F32
                } else {
                    FloatType::F64
                });
                let arguments: Vec<Temp> = operands.iter().map(|&value| self.temp(value)).collect();
                self.library_call(name, &arguments, &[ty])[0]
            }
        }
    }

    /// A scalar form also reads the upper lanes of a register: its own source costs no wait.
    fn float_unary(&mut self, stem: &str, value: Value, mode: Option<i64>) -> Temp {
        let (temp, mode) = (self.temp(value), mode.map(Operand::Immediate));
        let mnemonic = format!("{stem}{}", float_suffix(temp.ty));
        if temp.ty.is_vector() {
            let source = self.source(value);
            return self.sse_define(&mnemonic, temp.ty, [source].into_iter().chain(mode));
        }
        self.sse(&mnemonic, temp, [temp.read()].into_iter().chain(mode))
    }

    fn fused(&mut self, operands: &[Value], ty: Type) -> Temp {
        let unsigned = |value: Value| match self.nearby_operands(value, Opcode::Negate) {
            Some([inner]) => (inner, true),
            None => (value, false),
        };
        let [left, right, addend] = [operands[0], operands[1], operands[2]].map(unsigned);
        let product = if left.1 == right.1 { "fm" } else { "fnm" };
        let name = |order: &str| {
            format!("v{product}{}{order}{}", if addend.1 { "sub" } else { "add" }, float_suffix(ty))
        };
        let folds = |value| self.foldable_source(value).is_some();
        let is_spent =
            |value: &Value| self.uses[*value] == 1 && self.body.lane_bits(*value).is_none();
        // Overwrite the addend, as an accumulator wants, unless it is needed again or is a load.
        let keeps_addend =
            !is_spent(&addend.0) || (folds(addend.0) && !folds(left.0) && !folds(right.0));
        let is_local =
            |value: &Value| self.selected[*value].is_some_and(|it| it.1 == self.loop_depth);
        if let Some(spent) =
            [left.0, right.0].into_iter().filter(is_local).find(is_spent).filter(|_| keeps_addend)
        {
            let other = if spent == left.0 { right.0 } else { left.0 };
            let (spent, other, addend) =
                (self.temp(spent), self.temp(other), self.source(addend.0));
            return self.update(&name("213"), spent, [other.read(), addend]);
        }
        let ((first, second), addend) = (self.sources(left.0, right.0, true), self.temp(addend.0));
        self.update(&name("231"), addend, [first.read(), second])
    }

    /// What to convert to an integer, and the letter of an instruction that truncates it. One that
    /// rounds needs no `rint`.
    pub(super) fn rounded(&self, value: Value) -> (Value, &'static str) {
        let mut functions = [MathFunction::Rint, MathFunction::NearbyInt].into_iter();
        let inner = functions.find_map(|it| self.nearby_operands(value, Opcode::Math(it)));
        inner.map_or((value, "t"), |[inner]| (inner, ""))
    }

    pub(super) fn float_conversion(&mut self, op: &Op, ty: Type) -> Temp {
        let (value, from) = (op.operands[0], self.body.ty(op.operands[0]));
        if op.opcode == Opcode::Bitcast {
            let source = self.temp(value);
            return self.change_class(source, ty);
        }
        if !ty.is_float() {
            let (value, truncates) = self.rounded(value);
            let source = self.source(value);
            return self.sse_define(
                &format!("cvt{truncates}{}2si", float_suffix(from)),
                ty,
                [source],
            );
        }
        let source = self.source(value);
        let (origin, zero) =
            (if from.is_float() { float_suffix(from) } else { "si" }, self.bits(ty, 0));
        self.sse(&format!("cvt{origin}2{}", float_suffix(ty)), zero, [source])
    }

    /// Moves a scalar's bits between a general and a vector register.
    pub(super) fn change_class(&mut self, source: Temp, ty: Type) -> Temp {
        self.sse_define(&format!("mov{}", integer_suffix(ty)), ty, [source.read()])
    }
}
