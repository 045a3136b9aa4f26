//! `math.h`. The results are the same on every machine.

use scoplab_ir::{FloatType, MathFunction};

use crate::call::{Call, EDOM, ERANGE, Handler, Outcome};

/// Arguments beyond the function's arity are ignored.
pub fn double(function: MathFunction, [x, y, z]: [f64; 3]) -> f64 {
    use MathFunction::*;
    match function {
        Sqrt => x.sqrt(),
        Fabs => x.abs(),
        Floor => x.floor(),
        Ceil => x.ceil(),
        Trunc => x.trunc(),
        Round => x.round(),
        Rint | NearbyInt => x.round_ties_even(),
        // Of two zeros, glibc gives the second.
        Fmin if x < y || y.is_nan() => x,
        Fmax if x > y || y.is_nan() => x,
        Fmin | Fmax => y,
        Fdim => libm::fdim(x, y),
        Fmod => libm::fmod(x, y),
        Remainder => libm::remainder(x, y),
        CopySign => x.copysign(y),
        NextAfter => libm::nextafter(x, y),
        Fma => libm::fma(x, y, z),
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Expm1 => libm::expm1(x),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        Log10 => libm::log10(x),
        Log1p => libm::log1p(x),
        Pow => libm::pow(x, y),
        Cbrt => libm::cbrt(x),
        Hypot => libm::hypot(x, y),
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Tan => libm::tan(x),
        Asin => libm::asin(x),
        Acos => libm::acos(x),
        Atan => libm::atan(x),
        Atan2 => libm::atan2(x, y),
        Sinh => libm::sinh(x),
        Cosh => libm::cosh(x),
        Tanh => libm::tanh(x),
        Asinh => libm::asinh(x),
        Acosh => libm::acosh(x),
        Atanh => libm::atanh(x),
        Erf => libm::erf(x),
        Erfc => libm::erfc(x),
        Tgamma => libm::tgamma(x),
        Lgamma => libm::lgamma(x),
    }
}

/// Rounding the `double` result is nearly always the correctly rounded one, which glibc gives.
pub fn single(function: MathFunction, [x, y, z]: [f32; 3]) -> f32 {
    match function {
        MathFunction::NextAfter => libm::nextafterf(x, y),
        MathFunction::Fma => libm::fmaf(x, y, z),
        _ => double(function, [x, y, z].map(f64::from)) as f32,
    }
}

/// The function with a C name such as `expf`, on numbers that are all held as `double`.
pub fn by_name(name: &str) -> Option<impl Fn(f64, f64, f64) -> f64 + use<>> {
    let (function, ty) = MathFunction::from_c_name(name)?;
    Some(move |x, y, z| match ty {
        FloatType::F32 => single(function, [x, y, z].map(|value| value as f32)).into(),
        FloatType::F64 => double(function, [x, y, z]),
    })
}

pub(crate) fn call(call: &mut Call, function: MathFunction, ty: FloatType) -> Outcome {
    let mut arguments = [0.0; 3];
    for (index, argument) in arguments.iter_mut().enumerate().take(function.arity()) {
        *argument = call.real(index)?;
    }
    let (result, bits, is_normal) = match ty {
        FloatType::F32 => {
            let result = single(function, arguments.map(|x| x as f32));
            (result.into(), result.to_bits().into(), result.is_normal())
        }
        FloatType::F64 => {
            let result = double(function, arguments);
            (result, result.to_bits(), result.is_normal())
        }
    };
    let code =
        error(function, arguments, result).filter(|_| function.may_set_errno() && !is_normal);
    code.map_or(Ok(bits), |code| call.fail(code, bits))
}

/// What `errno` becomes when the result is not a normal number.
fn error(function: MathFunction, [x, y, _]: [f64; 3], result: f64) -> Option<i32> {
    use MathFunction::*;
    let is_finite = x.is_finite() && y.is_finite();
    let is_out_of_range = match function {
        _ if result.is_nan() => return (!x.is_nan() && !y.is_nan()).then_some(EDOM),
        NextAfter => x.is_finite() && x != y && x != 0.0,
        _ if result.is_infinite() => is_finite,
        Exp | Exp2 | Erfc | Tgamma | Pow | Atan2 => result == 0.0 && x != 0.0 && is_finite,
        _ => false,
    };
    is_out_of_range.then_some(ERANGE)
}

/// The functions that also take or give an integer or a pointer.
pub(crate) fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "ldexp" | "scalbn" => |c| scale(c, FloatType::F64),
        "ldexpf" | "scalbnf" => |c| scale(c, FloatType::F32),
        "frexp" => |c| Ok(frexp(c)?.to_bits()),
        "frexpf" => |c| Ok(narrow(frexp(c)?)),
        "modf" => |c| {
            let (fraction, whole) = libm::modf(c.real(0)?);
            c.store(c.word(1)?, whole.to_bits(), 8)?;
            Ok(fraction.to_bits())
        },
        "modff" => |c| {
            let (fraction, whole) = libm::modf(c.real(0)?);
            c.store(c.word(1)?, narrow(whole), 4)?;
            Ok(narrow(fraction))
        },
        "logb" => |c| Ok(logb(c.real(0)?).to_bits()),
        "logbf" => |c| Ok(narrow(logb(c.real(0)?))),
        "ilogb" | "ilogbf" => |c| match c.real(0)? {
            x if x.is_infinite() => c.fail(EDOM, i32::MAX as u64),
            x if x == 0.0 || x.is_nan() => c.fail(EDOM, i32::MIN as u64),
            x => Ok(libm::ilogb(x) as u64),
        },
        _ => return None,
    })
}

fn narrow(value: f64) -> u64 {
    (value as f32).to_bits().into()
}

fn scale(call: &mut Call, ty: FloatType) -> Outcome {
    let x = call.real(0)?;
    let exact = libm::scalbn(x, call.int(1)?);
    let (result, bits) = match ty {
        FloatType::F32 => ((exact as f32).into(), narrow(exact)),
        FloatType::F64 => (exact, exact.to_bits()),
    };
    let is_ordinary = |value: f64| value.is_finite() && value != 0.0;
    if is_ordinary(x) && !is_ordinary(result) { call.fail(ERANGE, bits) } else { Ok(bits) }
}

fn frexp(call: &mut Call) -> Result<f64, crate::Stop> {
    let (fraction, exponent) = libm::frexp(call.real(0)?);
    call.store(call.word(1)?, exponent as u64, 4)?;
    Ok(fraction)
}

fn logb(x: f64) -> f64 {
    match x {
        0.0 => f64::NEG_INFINITY,
        _ if x.is_finite() => libm::ilogb(x).into(),
        _ => x.abs(),
    }
}
