//! C's operators on constants.

use scoplab_ir::{BinaryOp, FloatType, IntType};

/// The result before it is converted to `ty`, exact wherever that may overflow. `None` for a
/// division by zero or a shift count out of range. A left shift wraps, as in GNU C.
pub fn unbounded(op: BinaryOp, left: i128, right: i128, ty: IntType) -> Option<i128> {
    let count = u32::try_from(right).ok().filter(|&count| count < ty.bits());
    Some(match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft => ty.convert(left << count?),
        BinaryOp::ShiftRight => left >> count?,
        BinaryOp::Min | BinaryOp::Max | BinaryOp::FloorDivide | BinaryOp::FloorModulo => {
            return None;
        }
    })
}

/// Rounding a `double` result again to `float` is exact for these four operations.
pub fn floating(op: BinaryOp, left: f64, right: f64, ty: FloatType) -> Option<f64> {
    let value = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        _ => return None,
    };
    // The sign of a computed NaN depends on the host.
    Some(if value.is_nan() { f64::NAN } else { round(value, ty) })
}

pub fn round(value: f64, ty: FloatType) -> f64 {
    if ty == FloatType::F32 { f64::from(value as f32) } else { value }
}
