//! `math.h`. The results are the same on every machine.

use scoplab_ir::{FloatType, MathFunction};

use crate::call::{Call, Handler, Outcome};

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

pub(crate) fn call(call: &Call, function: MathFunction, ty: FloatType) -> Outcome {
    let mut arguments = [0.0; 3];
    for (index, argument) in arguments.iter_mut().enumerate().take(function.arity()) {
        *argument = call.real(index)?;
    }
    Ok(match ty {
        FloatType::F32 => single(function, arguments.map(|x| x as f32)).to_bits().into(),
        FloatType::F64 => double(function, arguments).to_bits(),
    })
}

/// The functions that also take or give an integer or a pointer.
pub(crate) fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "ldexp" | "scalbn" => |c| Ok(libm::scalbn(c.real(0)?, c.int(1)?).to_bits()),
        "ldexpf" | "scalbnf" => |c| Ok(narrow(libm::scalbn(c.real(0)?, c.int(1)?))),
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
        "ilogb" | "ilogbf" => |c| Ok(libm::ilogb(c.real(0)?) as u64),
        _ => return None,
    })
}

fn narrow(value: f64) -> u64 {
    (value as f32).to_bits().into()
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
