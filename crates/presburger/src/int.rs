//! Integers that never overflow: a machine word while the value fits, else a big integer.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};
use std::str::FromStr;

use dashu_int::IBig;
use dashu_int::ops::{BitTest, DivRemEuclid, Gcd};

use crate::{Error, Result, budget};

/// `+ - *` and `-x` work on values, references and `i64`. There is no `/`: name the rounding.
///
/// ```
/// use scoplab_presburger::Int;
///
/// let large = Int::from(i64::MAX) * 4;
/// assert_eq!(large.to_string(), "36893488147419103228");
/// assert_eq!(Int::from(-7).floor_div(&Int::from(2)), -4);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int(Value);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Small(i64),
    /// Outside the range of `i64`.
    Big(Box<IBig>),
}

use Value::{Big, Small};

impl Int {
    pub const ZERO: Int = Int(Small(0));
    pub const ONE: Int = Int(Small(1));

    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Small(value) => Some(value),
            Big(_) => None,
        }
    }

    pub fn to_i128(&self) -> Option<i128> {
        match &self.0 {
            Small(value) => Some(i128::from(*value)),
            Big(value) => i128::try_from(&**value).ok(),
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        *self == 0
    }

    #[inline]
    pub fn is_one(&self) -> bool {
        *self == 1
    }

    /// Whether this is 1 or -1.
    #[inline]
    pub(crate) fn is_unit(&self) -> bool {
        matches!(self.0, Small(1 | -1))
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.signum() < 0
    }

    #[inline]
    pub fn is_positive(&self) -> bool {
        self.signum() > 0
    }

    #[inline]
    pub fn signum(&self) -> i32 {
        match &self.0 {
            Small(value) => value.signum() as i32,
            Big(value) if **value < IBig::ZERO => -1,
            Big(_) => 1,
        }
    }

    #[inline]
    pub fn abs(&self) -> Int {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Never negative.
    #[inline]
    pub fn gcd(&self, other: &Int) -> Int {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => Int::from(word_gcd(a.unsigned_abs(), b.unsigned_abs())),
            _ => self.in_big(other, |a, b| a.gcd(b).into()),
        }
    }

    pub fn lcm(&self, other: &Int) -> Int {
        if self.is_zero() { Int::ZERO } else { (self.floor_div(&self.gcd(other)) * other).abs() }
    }

    /// Panics if the divisor is zero, as do the next two.
    #[inline]
    pub fn floor_div(&self, divisor: &Int) -> Int {
        match (&self.0, &divisor.0) {
            (Small(_), Small(1)) => self.clone(),
            (Small(a), Small(b)) if *b > 0 => Int(Small(a.div_euclid(*b))),
            _ => self.in_big(divisor, |a, b| {
                if b < IBig::ZERO { (-a).div_rem_euclid(-b).0 } else { a.div_rem_euclid(b).0 }
            }),
        }
    }

    pub fn ceil_div(&self, divisor: &Int) -> Int {
        -(-self).floor_div(divisor)
    }

    /// What [`floor_div`](Int::floor_div) leaves; it has the sign of the divisor.
    #[inline]
    pub fn modulo(&self, divisor: &Int) -> Int {
        self - self.floor_div(divisor) * divisor
    }

    /// The quotient that leaves a remainder in `(-divisor / 2, divisor / 2]`.
    pub(crate) fn round_div(&self, divisor: &Int) -> Int {
        (self * 2 + divisor - 1).floor_div(&(divisor * 2))
    }

    #[inline]
    pub(crate) fn is_multiple_of(&self, divisor: &Int) -> bool {
        divisor.is_one() || self.modulo(divisor).is_zero()
    }

    pub fn power_of_two(exponent: u32) -> Int {
        Int::from_big(IBig::ONE << exponent as usize)
    }

    fn from_big(value: IBig) -> Int {
        Int(i64::try_from(&value).map_or_else(|_| Big(Box::new(value)), Small))
    }

    fn to_big(&self) -> IBig {
        match &self.0 {
            Small(value) => IBig::from(*value),
            Big(value) => (**value).clone(),
        }
    }

    #[cold]
    fn in_big(&self, other: &Int, operation: fn(IBig, IBig) -> IBig) -> Int {
        let (a, b) = (self.to_big(), other.to_big());
        budget::charge(4 + (1 + a.bit_len() / 128).saturating_mul(1 + b.bit_len() / 128));
        Int::from_big(operation(a, b))
    }
}

#[inline]
pub(crate) fn word_gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 1 {
        (a, b) = (b, a % b);
    }
    if b == 1 { 1 } else { a }
}

impl Default for Int {
    fn default() -> Int {
        Int::ZERO
    }
}

impl Ord for Int {
    #[inline]
    fn cmp(&self, other: &Int) -> Ordering {
        match (&self.0, &other.0) {
            (Small(a), Small(b)) => a.cmp(b),
            (Big(a), Big(b)) => a.cmp(b),
            (Big(_), Small(_)) => self.signum().cmp(&0),
            (Small(_), Big(_)) => 0.cmp(&other.signum()),
        }
    }
}

impl PartialOrd for Int {
    #[inline]
    fn partial_cmp(&self, other: &Int) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq<i64> for Int {
    #[inline]
    fn eq(&self, other: &i64) -> bool {
        self.to_i64() == Some(*other)
    }
}

impl PartialOrd<i64> for Int {
    #[inline]
    fn partial_cmp(&self, other: &i64) -> Option<Ordering> {
        Some(self.cmp(&Int(Small(*other))))
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Small(value) => fmt::Display::fmt(value, f),
            Big(value) => fmt::Display::fmt(value, f),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Int {
    type Err = Error;
    fn from_str(text: &str) -> Result<Int> {
        let small = text.parse().map(|value| Int(Small(value)));
        small
            .or_else(|_| text.parse().map(Int::from_big))
            .map_err(|_| Error::syntax(0, "expected an integer"))
    }
}

impl From<&Int> for Int {
    #[inline]
    fn from(value: &Int) -> Int {
        value.clone()
    }
}

macro_rules! from_primitive {
    ($($primitive:ty),*) => {$(
        impl From<$primitive> for Int {
            #[inline]
            fn from(value: $primitive) -> Int {
                Int(i64::try_from(value).map_or_else(|_| Big(Box::new(value.into())), Small))
            }
        }
    )*};
}
from_primitive!(i32, i64, i128, u32, u64, usize);

macro_rules! operator {
    ($trait:ident, $method:ident, $checked:ident) => {
        impl $trait<&Int> for &Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: &Int) -> Int {
                if let (Small(a), Small(b)) = (&self.0, &other.0)
                    && let Some(result) = a.$checked(*b)
                {
                    return Int(Small(result));
                }
                self.in_big(other, $trait::$method)
            }
        }
        operator!($trait, $method: &Int, Int; &Int, i64; Int, Int; Int, i64);
        impl $trait<&Int> for Int {
            type Output = Int;
            #[inline]
            fn $method(self, other: &Int) -> Int {
                (&self).$method(other)
            }
        }
    };
    ($trait:ident, $method:ident: $($left:ty, $right:ty);*) => {$(
        impl $trait<$right> for $left {
            type Output = Int;
            #[inline]
            fn $method(self, other: $right) -> Int {
                <&Int as $trait<&Int>>::$method(&self, &Int::from(other))
            }
        }
    )*};
}
operator!(Add, add, checked_add);
operator!(Sub, sub, checked_sub);
operator!(Mul, mul, checked_mul);

impl Neg for &Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        Int::ZERO - self
    }
}

impl Neg for Int {
    type Output = Int;
    #[inline]
    fn neg(self) -> Int {
        -&self
    }
}
