//! Fractions of [`Int`]s.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul, Neg};

use crate::Int;

/// In lowest terms, with a positive denominator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rational {
    numerator: Int,
    denominator: Int,
}

impl Rational {
    pub const ZERO: Rational = Rational { numerator: Int::ZERO, denominator: Int::ONE };
    pub const ONE: Rational = Rational { numerator: Int::ONE, denominator: Int::ONE };

    /// The denominator is not zero.
    pub fn new(numerator: impl Into<Int>, denominator: impl Into<Int>) -> Rational {
        let (numerator, denominator) = (numerator.into(), denominator.into());
        if denominator.is_negative() {
            return Rational::new(-numerator, -denominator);
        }
        let common = numerator.gcd(&denominator);
        let (numerator, denominator) =
            (numerator.floor_div(&common), denominator.floor_div(&common));
        Rational { numerator, denominator }
    }

    pub fn numerator(&self) -> &Int {
        &self.numerator
    }

    pub fn denominator(&self) -> &Int {
        &self.denominator
    }

    pub fn is_zero(&self) -> bool {
        self.numerator.is_zero()
    }

    pub fn to_f64(&self) -> f64 {
        let float = |value: &Int| match value.to_i64() {
            Some(small) => small as f64,
            None => value.to_string().parse().expect("digits are a float"),
        };
        float(&self.numerator) / float(&self.denominator)
    }

    /// The first Bernoulli numbers, with `B_1 = -1/2`, each over its factorial: the series of
    /// `s / (e^s - 1)`.
    pub(super) fn bernoulli_series(length: usize) -> Vec<Rational> {
        let mut series = vec![Rational::ONE];
        for n in 1..length {
            let (mut sum, mut factorial) = (Rational::ZERO, Int::ONE);
            for k in 1..=n {
                factorial = factorial * (k as i64 + 1);
                sum = &sum + &(&series[n - k] * &Rational::new(-1, &factorial));
            }
            crate::budget::charge(4 * n);
            series.push(sum);
        }
        series
    }
}

impl From<Int> for Rational {
    fn from(numerator: Int) -> Rational {
        Rational { numerator, denominator: Int::ONE }
    }
}

impl Add for &Rational {
    type Output = Rational;
    fn add(self, other: &Rational) -> Rational {
        if self.denominator == other.denominator {
            return Rational::new(&self.numerator + &other.numerator, &self.denominator);
        }
        let common = self.denominator.lcm(&other.denominator);
        let over = |it: &Rational| common.floor_div(&it.denominator) * &it.numerator;
        Rational::new(over(self) + over(other), &common)
    }
}

impl Mul for &Rational {
    type Output = Rational;
    fn mul(self, other: &Rational) -> Rational {
        Rational::new(&self.numerator * &other.numerator, &self.denominator * &other.denominator)
    }
}

impl Neg for &Rational {
    type Output = Rational;
    fn neg(self) -> Rational {
        Rational { numerator: -&self.numerator, denominator: self.denominator.clone() }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Rational) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Rational) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.denominator.is_one() {
            true => write!(f, "{}", self.numerator),
            false => write!(f, "{}/{}", self.numerator, self.denominator),
        }
    }
}
