//! Quasi-polynomials: polynomials in dimensions, parameters and floors, with rational coefficients.

use std::ops::{Add, Neg, Sub};

use smallvec::{SmallVec, smallvec};

use super::Rational;
use crate::aff::Term;
use crate::{Aff, Int, Point, Result, budget};

/// Sorted, with positive exponents.
type Monomial = SmallVec<[(Term, u32); 2]>;

/// A quasi-polynomial, tied to no space. Its floors are in a canonical form, so that most equal
/// ones are recognized.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Polynomial {
    /// Sorted, and without zeros.
    terms: Vec<(Monomial, Rational)>,
}

impl Polynomial {
    pub fn constant(value: impl Into<Rational>) -> Polynomial {
        let mut result = Polynomial::default();
        result.add_term(&[], value.into());
        result
    }

    pub fn one() -> Polynomial {
        Polynomial::constant(Int::ONE)
    }

    /// Each term as its coefficient and its factors, with their exponents.
    pub fn terms(&self) -> impl Iterator<Item = (&Rational, Vec<(Aff, u32)>)> {
        let factor = |(term, exponent): &(Term, u32)| (Aff::of(term.clone()), *exponent);
        self.terms.iter().map(move |(factors, value)| (value, factors.iter().map(factor).collect()))
    }

    /// The dimensions, parameters and floors that are factors, with repetitions.
    pub(crate) fn factors(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().flat_map(|(monomial, _)| monomial).map(|(term, _)| term)
    }

    pub fn is_zero(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn as_constant(&self) -> Option<Rational> {
        match &self.terms[..] {
            [] => Some(Rational::ZERO),
            [(monomial, value)] if monomial.is_empty() => Some(value.clone()),
            _ => None,
        }
    }

    /// A numerator and a positive denominator, if no term is a product.
    pub(crate) fn as_affine(&self) -> Option<(Aff, Int)> {
        let common = self.terms.iter().fold(Int::ONE, |all, (_, it)| all.lcm(it.denominator()));
        let mut sum = Aff::default();
        for (monomial, value) in &self.terms {
            let factor = common.floor_div(value.denominator()) * value.numerator();
            sum = match &monomial[..] {
                [] => sum + factor,
                [(term, 1)] => sum.plus_multiple(&factor, &Aff::of(term.clone())),
                _ => return None,
            };
        }
        Some((sum, common))
    }

    fn add_term(&mut self, monomial: &[(Term, u32)], value: Rational) {
        budget::charge(3 + self.terms.len() / 32);
        match self.terms.binary_search_by(|(own, _)| own[..].cmp(monomial)) {
            Err(_) if value.is_zero() => {}
            Err(place) => self.terms.insert(place, (monomial.into(), value)),
            Ok(place) => {
                self.terms[place].1 = &self.terms[place].1 + &value;
                if self.terms[place].1.is_zero() {
                    self.terms.remove(place);
                }
            }
        }
    }

    /// `self += factor * other`
    pub(crate) fn add_multiple(&mut self, factor: &Rational, other: &Polynomial) {
        other.terms.iter().for_each(|(monomial, value)| self.add_term(monomial, value * factor));
    }

    pub fn scaled(&self, factor: &Rational) -> Polynomial {
        let mut result = Polynomial::default();
        result.add_multiple(factor, self);
        result
    }

    pub fn times(&self, other: &Polynomial) -> Result<Polynomial> {
        let mut result = Polynomial::default();
        for (left, a) in &self.terms {
            budget::spend(other.terms.len() as u64)?;
            for (right, b) in &other.terms {
                let mut product = left.clone();
                for (term, exponent) in right {
                    match product.binary_search_by(|(own, _)| own.cmp(term)) {
                        Ok(place) => product[place].1 += exponent,
                        Err(place) => product.insert(place, (term.clone(), *exponent)),
                    }
                }
                // This also keeps repeated squares from overflowing an exponent.
                budget::spend(product.iter().map(|it| u64::from(it.1).pow(2) / 64).sum())?;
                result.add_term(&product, a * b);
            }
        }
        Ok(result)
    }

    pub fn power(&self, exponent: u32) -> Result<Polynomial> {
        (0..exponent).try_fold(Polynomial::one(), |all, _| all.times(self))
    }

    /// The coefficient of each product of powers of some factors, with their exponents.
    pub(crate) fn collected(&self, factors: &[Term]) -> Vec<(Vec<u32>, Polynomial)> {
        let mut groups: Vec<(Vec<u32>, Polynomial)> = Vec::new();
        for (monomial, value) in &self.terms {
            let (mut exponents, mut rest) = (vec![0; factors.len()], Monomial::new());
            for (term, exponent) in monomial {
                match factors.iter().position(|factor| factor == term) {
                    Some(place) => exponents[place] = *exponent,
                    None => rest.push((term.clone(), *exponent)),
                }
            }
            budget::charge(groups.len() / 4);
            let place = groups.iter().position(|(known, _)| *known == exponents);
            let place = place.unwrap_or_else(|| {
                groups.push((exponents, Polynomial::default()));
                groups.len() - 1
            });
            groups[place].1.add_term(&rest, value.clone());
        }
        groups
    }

    /// Replaces the factors that have a value, all at once.
    pub(crate) fn replaced(
        &self,
        mut value_of: impl FnMut(&Term) -> Option<Polynomial>,
    ) -> Result<Polynomial> {
        // The powers of each replaced factor, from the first.
        let mut known: Vec<(&Term, Option<Vec<Polynomial>>)> = Vec::new();
        let mut result = Polynomial::default();
        for (monomial, value) in &self.terms {
            let (mut kept, mut product) = (Monomial::new(), Polynomial::one());
            for (term, exponent) in monomial {
                let place = known.iter().position(|(own, _)| *own == term).unwrap_or_else(|| {
                    known.push((term, value_of(term).map(|value| vec![value])));
                    known.len() - 1
                });
                let Some(powers) = &mut known[place].1 else {
                    kept.push((term.clone(), *exponent));
                    continue;
                };
                while powers.len() < *exponent as usize {
                    powers.push(powers[powers.len() - 1].times(&powers[0])?);
                }
                product = product.times(&powers[*exponent as usize - 1])?;
            }
            let kept = Polynomial { terms: vec![(kept, value.clone())] };
            result.add_multiple(&Rational::ONE, &kept.times(&product)?);
        }
        Ok(result)
    }

    /// Applies a substitution to each factor.
    pub fn substituted(&self, mut change: impl FnMut(&Aff) -> Aff) -> Result<Polynomial> {
        self.replaced(|term| {
            let old = Aff::of(term.clone());
            let new = change(&old);
            (new != old).then(|| Polynomial::from(&new))
        })
    }

    /// Without powers of a half. Its remainder `r = x - 2q` is its own square, so that
    /// `q^2 = q x - q/2 + (x - x^2)/4`.
    pub(super) fn without_squared_halves(mut self) -> Result<Polynomial> {
        let is_squared_half = |(term, exponent): &&(Term, u32)| {
            *exponent > 1 && matches!(term, Term::Floor(floor) if floor.denominator == 2)
        };
        let next =
            |all: &Polynomial| all.terms.iter().flat_map(|it| &it.0).find(is_squared_half).cloned();
        while let Some((half @ Term::Floor(floor), _)) = &next(&self) {
            let (q, x) =
                (Polynomial::from(&Aff::of(half.clone())), Polynomial::from(&floor.numerator));
            let mut square = q.times(&x)?;
            square.add_multiple(&Rational::new(-1, 2), &q);
            square.add_multiple(&Rational::new(1, 4), &(&x - &x.times(&x)?));
            let terms = std::mem::take(&mut self).collected(std::slice::from_ref(half));
            for (exponents, coefficient) in terms {
                let power = square.power(exponents[0] / 2)?.times(&q.power(exponents[0] % 2)?)?;
                self.add_multiple(&Rational::ONE, &power.times(&coefficient)?);
            }
        }
        Ok(self)
    }

    pub fn evaluate(&self, point: &Point) -> Result<Rational> {
        let mut sum = Rational::ZERO;
        for (monomial, value) in &self.terms {
            let mut product = Int::ONE;
            for (term, exponent) in monomial {
                budget::spend(2 + u64::from(*exponent))?;
                let factor = Aff::of(term.clone()).evaluate(point)?;
                product = (0..*exponent).fold(product, |all, _| all * &factor);
            }
            sum = &sum + &(value * &product.into());
        }
        Ok(sum)
    }
}

/// The same value, with floors as isl has them: each coefficient is from zero to below the
/// denominator, and the first that is not half of it is less than half.
pub(super) fn with_canonical_floors(aff: &Aff) -> Aff {
    if !aff.has_floors() {
        return aff.clone();
    }
    let mut result = Aff::constant(aff.constant_term());
    for (term, factor) in aff.terms() {
        let value = match term {
            Term::Floor(floor) => {
                canonical_floor(with_canonical_floors(&floor.numerator), &floor.denominator)
            }
            plain => Aff::of(plain.clone()),
        };
        result = result.plus_multiple(factor, &value);
    }
    result
}

fn canonical_floor(numerator: Aff, denominator: &Int) -> Aff {
    budget::charge(8 + 4 * numerator.terms().len());
    let factors = || numerator.terms().iter().map(|(_, factor)| factor);
    let common = factors().fold(denominator.clone(), |all, factor| all.gcd(factor));
    let quotients = |aff: &Aff, divisor: &Int| {
        let terms = aff.terms().iter().map(|(term, it)| (term.clone(), it.floor_div(divisor)));
        let terms = terms.filter(|(_, factor)| !factor.is_zero()).collect();
        Aff::from_terms(terms, aff.constant_term().floor_div(divisor))
    };
    if !common.is_one() {
        return canonical_floor(quotients(&numerator, &common), &denominator.floor_div(&common));
    } else if denominator.is_one() {
        return numerator;
    }
    let mut twice = factors().map(|factor| factor.modulo(denominator) * 2);
    let is_inverted = match twice.find(|it| !it.is_zero() && it != denominator) {
        Some(leading) => leading > *denominator,
        None => numerator.constant_term().modulo(denominator) * 2 >= *denominator,
    };
    // floor(x / d) = -floor((d - 1 - x) / d)
    let numerator = if is_inverted { -numerator + denominator - 1 } else { numerator };
    let whole = quotients(&numerator, denominator);
    let numerator = numerator.plus_multiple(&-denominator, &whole);
    let floor = crate::Floor { numerator, denominator: denominator.clone() };
    (whole + Aff::of(Term::Floor(floor.into()))) * if is_inverted { -1 } else { 1 }
}

impl From<&Aff> for Polynomial {
    fn from(aff: &Aff) -> Polynomial {
        let aff = with_canonical_floors(aff);
        let mut result = Polynomial::constant(aff.constant_term().clone());
        let term = |(term, factor): &(Term, Int)| {
            (smallvec![(term.clone(), 1)], Rational::from(factor.clone()))
        };
        result.terms.extend(aff.terms().iter().map(term));
        result
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;
    fn add(self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        sum.add_multiple(&Rational::ONE, other);
        sum
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;
    fn sub(self, other: &Polynomial) -> Polynomial {
        self + &-other
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;
    fn neg(self) -> Polynomial {
        self.scaled(&-&Rational::ONE)
    }
}
