//! C's conversions between scalar types.

use scoplab_ir::{self as ir, CompareOp, IntType};

use super::{Lowering, is_signed, machine_type, register_type};
use crate::low::*;

impl Lowering<'_> {
    pub(super) fn converted(&mut self, value: Value, from: &ir::Type, to: &ir::Type) -> Value {
        let (source, target) = (register_type(from), register_type(to));
        let is_unsigned = |ty: &ir::Type| !is_signed(ty) && machine_type(ty).1.is_none();
        let holds = |(from, to): (IntType, IntType)| {
            to.min_value() <= from.min_value() && from.max_value() <= to.max_value()
        };
        if to.as_int() == Some(IntType::Bool) {
            return self.builder.compare_bits(CompareOp::NotEqual, value, 0);
        }
        let wide = match (source.is_float(), target.is_float()) {
            (false, _) if is_unsigned(from) && source == Type::I32 && target != source => {
                let long = self.builder.op(Opcode::ZeroExtend, Type::I64, &[value]);
                self.builder.convert(long, target.scalar)
            }
            (false, true) if is_unsigned(from) => self.float_of_unsigned(value, target),
            (true, false) if is_unsigned(to) && target == Type::I64 => {
                self.unsigned_of_float(value)
            }
            (true, false) if is_unsigned(to) => {
                let long = self.builder.convert(value, Scalar::I64);
                self.builder.convert(long, Scalar::I32)
            }
            _ => self.builder.convert(value, target.scalar),
        };
        if from.as_int().zip(to.as_int()).is_some_and(holds) {
            wide
        } else {
            self.narrowed(wide, to)
        }
    }

    /// Extends the low bits that a narrow type keeps.
    pub(super) fn narrowed(&mut self, value: Value, ty: &ir::Type) -> Value {
        machine_type(ty).1.map_or(value, |narrow| self.builder.wrapped(value, narrow))
    }

    /// From 2^63 on, converts half the value; the bit that is shifted out still decides rounding.
    fn float_of_unsigned(&mut self, value: Value, ty: Type) -> Value {
        let builder = &mut self.builder;
        let is_large = builder.compare_bits(CompareOp::Less, value, 0);
        let half = builder.with_bits(Opcode::ShiftRightUnsigned, value, 1);
        let odd = builder.with_bits(Opcode::And, value, 1);
        let half = builder.binary(Opcode::Or, half, odd);
        let signed = builder.select(is_large, half, value);
        let converted = builder.convert(signed, ty.scalar);
        let doubled = builder.binary(Opcode::Add, converted, converted);
        builder.select(is_large, doubled, converted)
    }

    fn unsigned_of_float(&mut self, value: Value) -> Value {
        let builder = &mut self.builder;
        let limit = builder.float(builder.ty(value), (1u64 << 63) as f64);
        let is_small = builder.compare(CompareOp::Less, value, limit);
        let excess = builder.binary(Opcode::Subtract, value, limit);
        let [small, excess] = [value, excess].map(|float| builder.convert(float, Scalar::I64));
        let large = builder.with_bits(Opcode::Xor, excess, i64::MIN);
        builder.select(is_small, small, large)
    }
}
