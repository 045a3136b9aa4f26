//! Scalar operations on constants.

use scoplab_ir::MathFunction;

use crate::low::{Body, Opcode, Scalar, Value};

pub(crate) fn float_bits(scalar: Scalar, value: f64) -> i64 {
    match scalar {
        Scalar::F32 => i64::from((value as f32).to_bits() as i32),
        _ => value.to_bits() as i64,
    }
}

pub(crate) fn float_value(scalar: Scalar, bits: i64) -> f64 {
    match scalar {
        Scalar::F32 => f64::from(f32::from_bits(bits as u32)),
        _ => f64::from_bits(bits as u64),
    }
}

pub(super) fn unsigned(scalar: Scalar, bits: i64) -> u64 {
    if scalar == Scalar::I32 { u64::from(bits as u32) } else { bits as u64 }
}

/// The bits of the result, unless they are undefined or depend on the machine.
pub(crate) fn evaluate(opcode: Opcode, from: Scalar, to: Scalar, operands: &[i64]) -> Option<i64> {
    let (left, right) = (operands[0], operands.get(1).copied().unwrap_or(0));
    match opcode {
        Opcode::Bitcast => Some(left),
        _ if from.is_float() => {
            on_floats(opcode, to, float_value(from, left), float_value(from, right))
        }
        Opcode::Convert if to == Scalar::F32 => Some(float_bits(to, f64::from(left as f32))),
        Opcode::Convert if to == Scalar::F64 => Some(float_bits(to, left as f64)),
        _ => on_integers(opcode, from, left, right),
    }
}

impl Body {
    /// What the operation behind a scalar comes to, if `bits_of` knows its operands.
    pub(crate) fn evaluated(
        &self,
        value: Value,
        bits_of: impl Fn(Value) -> Option<i64>,
    ) -> Option<i64> {
        let (op, to) = (self.op(value)?, self.ty(value));
        let from = Some(self.ty(op.operands[0])).filter(|it| !it.is_vector() && !to.is_vector())?;
        let operands: Vec<i64> =
            op.operands.iter().map(|&it| bits_of(it)).collect::<Option<_>>()?;
        let bits = match op.opcode {
            Opcode::Select => operands[if operands[0] != 0 { 1 } else { 2 }],
            opcode => evaluate(opcode, from.scalar, to.scalar, &operands)?,
        };
        let unused = 64 - to.scalar.bits();
        Some(bits << unused >> unused)
    }
}

/// A `double` has over twice the digits of a `float`, so rounding twice does no harm here.
fn on_floats(opcode: Opcode, to: Scalar, left: f64, right: f64) -> Option<i64> {
    let result = match opcode {
        Opcode::Compare(op) => return Some(op.holds(left, right).into()),
        Opcode::Convert if !to.is_float() => {
            return (left.abs() < (1u64 << (to.bits() - 1)) as f64).then_some(left as i64);
        }
        Opcode::Convert => left,
        Opcode::Add => left + right,
        Opcode::Subtract => left - right,
        Opcode::Multiply => left * right,
        Opcode::Divide => left / right,
        Opcode::Negate => -left,
        Opcode::Math(MathFunction::Fabs) => left.abs(),
        Opcode::Math(MathFunction::Sqrt) => left.sqrt(),
        _ => return None,
    };
    (!result.is_nan()).then(|| float_bits(to, result))
}

fn on_integers(opcode: Opcode, scalar: Scalar, left: i64, right: i64) -> Option<i64> {
    let (unsigned_left, unsigned_right) = (unsigned(scalar, left), unsigned(scalar, right));
    let count = right as u32 & (scalar.bits() - 1);
    Some(match opcode {
        Opcode::Add => left.wrapping_add(right),
        Opcode::Subtract => left.wrapping_sub(right),
        Opcode::Multiply => left.wrapping_mul(right),
        Opcode::Divide => left.checked_div(right)?,
        Opcode::Remainder => left.checked_rem(right)?,
        Opcode::DivideUnsigned => unsigned_left.checked_div(unsigned_right)? as i64,
        Opcode::RemainderUnsigned => unsigned_left.checked_rem(unsigned_right)? as i64,
        Opcode::MultiplyHigh => ((i128::from(left) * i128::from(right)) >> scalar.bits()) as i64,
        Opcode::MultiplyHighUnsigned => {
            ((u128::from(unsigned_left) * u128::from(unsigned_right)) >> scalar.bits()) as i64
        }
        Opcode::And => left & right,
        Opcode::Or => left | right,
        Opcode::Xor => left ^ right,
        Opcode::ShiftLeft => left << count,
        Opcode::ShiftRight => left >> count,
        Opcode::ShiftRightUnsigned => (unsigned_left >> count) as i64,
        Opcode::TrailingZeros if left != 0 => left.trailing_zeros().into(),
        Opcode::LeadingZeros if left != 0 => (scalar.bits() - 1 - unsigned_left.ilog2()).into(),
        Opcode::CountOnes => unsigned_left.count_ones().into(),
        Opcode::ByteSwap => left.swap_bytes() >> (64 - scalar.bits()),
        Opcode::Min => left.min(right),
        Opcode::Max => left.max(right),
        Opcode::Compare(op) => op.holds(left, right).into(),
        Opcode::CompareUnsigned(op) => op.holds(unsigned_left, unsigned_right).into(),
        Opcode::Convert => left,
        Opcode::ZeroExtend => unsigned_left as i64,
        _ => return None,
    })
}
