//! Scalars as 64-bit words, and C's arithmetic on them.
//!
//! An integer is extended by its own signedness, a `float` has its bits in the low half, and a
//! pointer is an `unsigned long`. An `Err` says why an operation is undefined.

use scoplab_ir::{BinaryOp, FloatType, IntType, Type};
use scoplab_library::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(IntType),
    Float(FloatType),
}

impl Scalar {
    /// Whatever is not a number is handled by its address.
    pub fn of(ty: &Type) -> Scalar {
        match ty {
            Type::Int(int) => Scalar::Int(*int),
            Type::Float(float) => Scalar::Float(*float),
            _ => Scalar::Int(IntType::U64),
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Scalar::Int(int) => int.bytes(),
            Scalar::Float(float) => float.bytes(),
        }
    }

    /// The word of a value whose own bytes are the low ones of `bits`.
    pub fn extend(self, bits: u64) -> u64 {
        match self {
            Scalar::Int(int) => wrap(int, bits),
            Scalar::Float(FloatType::F32) => wrap(IntType::U32, bits),
            Scalar::Float(FloatType::F64) => bits,
        }
    }

    pub fn argument(self, word: u64) -> Value {
        match self {
            Scalar::Int(IntType::I64 | IntType::U64) => Value::Long(word),
            Scalar::Int(_) => Value::Int(word as i32),
            Scalar::Float(FloatType::F32) => Value::Float(single(word)),
            Scalar::Float(FloatType::F64) => Value::Double(f64::from_bits(word)),
        }
    }

    pub fn to_text(self, word: u64) -> String {
        match self {
            Scalar::Int(int) => int.convert(word.into()).to_string(),
            Scalar::Float(FloatType::F32) => format!("{:?}", single(word)),
            Scalar::Float(FloatType::F64) => format!("{:?}", f64::from_bits(word)),
        }
    }
}

#[inline(always)]
pub fn single(word: u64) -> f32 {
    f32::from_bits(word as u32)
}

#[inline(always)]
pub fn real(ty: FloatType, word: u64) -> f64 {
    match ty {
        FloatType::F32 => single(word).into(),
        FloatType::F64 => f64::from_bits(word),
    }
}

#[inline(always)]
pub fn real_word(ty: FloatType, value: f64) -> u64 {
    match ty {
        FloatType::F32 => (value as f32).to_bits().into(),
        FloatType::F64 => value.to_bits(),
    }
}

/// Keeps the bytes that the type has, and extends them.
#[inline(always)]
pub fn wrap(ty: IntType, word: u64) -> u64 {
    match ty {
        IntType::I8 => word as i8 as u64,
        IntType::Bool | IntType::U8 => word as u8 as u64,
        IntType::I16 => word as i16 as u64,
        IntType::U16 => word as u16 as u64,
        IntType::I32 => word as i32 as u64,
        IntType::U32 => word as u32 as u64,
        IntType::I64 | IntType::U64 => word,
    }
}

/// `None` where the operation is undefined.
#[inline(always)]
pub fn integer(op: BinaryOp, ty: IntType, left: u64, right: u64) -> Option<u64> {
    use BinaryOp::*;
    let (wide, signed) = match ty {
        IntType::I64 => (true, true),
        IntType::U64 => (true, false),
        _ => (false, ty != IntType::U32),
    };
    let count = || (right < if wide { 64 } else { 32 }).then_some(right as u32);
    if !signed {
        let result = match op {
            Add => left.wrapping_add(right),
            Subtract => left.wrapping_sub(right),
            Multiply => left.wrapping_mul(right),
            Divide | FloorDivide => left.checked_div(right)?,
            Remainder | FloorModulo => left.checked_rem(right)?,
            BitAnd => left & right,
            BitOr => left | right,
            BitXor => left ^ right,
            ShiftLeft => left << count()?,
            ShiftRight => left >> count()?,
            Min => left.min(right),
            Max => left.max(right),
        };
        return Some(if wide { result } else { result as u32 as u64 });
    }
    let (left, right) = (left as i64, right as i64);
    let result = match op {
        Add => left.checked_add(right)?,
        Subtract => left.checked_sub(right)?,
        Multiply => left.checked_mul(right)?,
        Divide => left.checked_div(right)?,
        // It is undefined wherever the quotient is.
        Remainder if !wide && right == -1 && left == i32::MIN.into() => return None,
        Remainder => left.checked_rem(right)?,
        BitAnd => left & right,
        BitOr => left | right,
        BitXor => left ^ right,
        ShiftLeft => Some(left << count()?).filter(|shifted| shifted >> right == left)?,
        ShiftRight => left >> count()?,
        Min => left.min(right),
        Max => left.max(right),
        FloorDivide => left.checked_div_euclid(right)?,
        FloorModulo => left.checked_rem_euclid(right)?,
    };
    (wide || result == i64::from(result as i32)).then_some(result as u64)
}

/// Why [`integer`] gave no result.
#[cold]
pub fn explain(op: BinaryOp, ty: IntType, left: u64, right: u64) -> String {
    use BinaryOp::*;
    let (name, bits, left) = (ty.name(), ty.bits(), ty.convert(left.into()));
    let right = right as i64;
    let symbol = match op {
        ShiftLeft | ShiftRight if !(0..bits.into()).contains(&right) => {
            return format!("a shift by {right}; for `{name}` it must be from 0 to {}", bits - 1);
        }
        Divide | Remainder | FloorDivide | FloorModulo if right == 0 => {
            return "division by zero".into();
        }
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        ShiftLeft => "<<",
        Remainder | FloorModulo => "%",
        _ => "/",
    };
    format!("signed overflow: {left} {symbol} {right} does not fit in `{name}`")
}

pub fn convert(from: Scalar, to: Scalar, word: u64) -> Result<u64, String> {
    use {FloatType::*, IntType::*, Scalar::*};
    Ok(match (from, to) {
        (Int(_), Int(Bool)) => (word != 0).into(),
        (Int(_), Int(to)) => wrap(to, word),
        // Going through `double` would round twice.
        (Int(U64), Float(F32)) => (word as f32).to_bits().into(),
        (Int(_), Float(F32)) => (word as i64 as f32).to_bits().into(),
        (Int(U64), Float(F64)) => (word as f64).to_bits(),
        (Int(_), Float(F64)) => (word as i64 as f64).to_bits(),
        (Float(from), Float(to)) => real_word(to, real(from, word)),
        (Float(from), Int(Bool)) => (real(from, word) != 0.0).into(),
        (Float(float), Int(int)) => {
            let value = real(float, word);
            let whole = if value.abs() < 1e18 { (value as i64).into() } else { value as i128 };
            if value.is_nan() || !(int.min_value()..=int.max_value()).contains(&whole) {
                let (value, name) = (from.to_text(word), int.name());
                return Err(format!("overflow: {value} does not fit in `{name}`"));
            }
            whole as u64
        }
    })
}
