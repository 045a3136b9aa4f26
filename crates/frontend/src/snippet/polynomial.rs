//! Polynomials in a snippet's names, all of which are taken to be at least zero.

use std::collections::BTreeMap;

use scoplab_lean::{LeanCollect, LeanSort};

use crate::text::Name;

const MAX_TERMS: usize = 32;
const MAX_DEGREE: usize = 6;
/// Coefficients are fractions such as thirds, which `f64` only approximates.
const TOLERANCE: f64 = 1e-6;

/// The coefficient of each sorted list of factors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polynomial(BTreeMap<Vec<Name>, f64>);

impl Polynomial {
    pub fn constant(value: f64) -> Polynomial {
        Polynomial::term(Vec::new(), value)
    }

    pub fn name(name: &Name) -> Polynomial {
        Polynomial::term(vec![name.clone()], 1.0)
    }

    fn term(mut factors: Vec<Name>, coefficient: f64) -> Polynomial {
        factors.lean_sort();
        Polynomial(BTreeMap::from([(factors, coefficient)])).normalized()
    }

    fn normalized(mut self) -> Polynomial {
        self.0.retain(|_, coefficient| coefficient.abs() > TOLERANCE);
        self
    }

    pub fn as_constant(&self) -> Option<f64> {
        self.names().next().is_none().then(|| self.0.values().sum())
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.0.keys().flatten()
    }

    fn merge(&self, other: &Polynomial, combine: fn(f64, f64) -> f64) -> Polynomial {
        let of = |side: &Polynomial, factors| side.0.get(factors).copied().unwrap_or(0.0);
        let terms = self.0.keys().chain(other.0.keys());
        Polynomial(
            terms.map(|it| (it.clone(), combine(of(self, it), of(other, it)))).lean_collect(),
        )
        .normalized()
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        self.merge(other, |a, b| a + b)
    }

    /// At least as large as either.
    pub fn above(&self, other: &Polynomial) -> Polynomial {
        self.merge(other, f64::max)
    }

    pub fn below(&self, other: &Polynomial) -> Polynomial {
        self.merge(other, f64::min)
    }

    pub fn shifted(&self, by: f64) -> Polynomial {
        self.plus(&Polynomial::constant(by))
    }

    pub fn scaled(&self, by: f64) -> Polynomial {
        Polynomial(self.0.iter().map(|(factors, old)| (factors.clone(), old * by)).lean_collect())
            .normalized()
    }

    /// `None` if it grows too large to be of use.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        if self.0.len().max(other.0.len()) > MAX_TERMS {
            return None;
        }
        let mut product = Polynomial::default();
        for (left, a) in &self.0 {
            for (right, b) in &other.0 {
                product = product.plus(&Polynomial::term([&left[..], right].concat(), a * b));
            }
        }
        product.0.keys().all(|factors| factors.len() <= MAX_DEGREE).then_some(product)
    }

    /// Replaces a name by one polynomial in the terms that grow with it, and by another elsewhere.
    pub fn substitute(
        &self,
        name: &Name,
        rising: Option<&Polynomial>,
        falling: Option<&Polynomial>,
    ) -> Option<Polynomial> {
        let mut sum = Polynomial::default();
        for (factors, &coefficient) in &self.0 {
            let (own, others): (Vec<_>, _) = factors.iter().cloned().partition(|it| it == name);
            let value = if coefficient > 0.0 { rising } else { falling };
            let rest = Polynomial::term(others, coefficient);
            sum = sum.plus(&own.iter().try_fold(rest, |product, _| product.times(value?))?);
        }
        Some(sum)
    }

    /// With whole coefficients, and no smaller than any whole number that this bounds from above.
    pub fn rounded_up(&self) -> Option<Polynomial> {
        let round = |factors: &[Name], coefficient: f64| match factors {
            [] => (coefficient + TOLERANCE).floor(),
            _ => (coefficient - TOLERANCE).ceil(),
        };
        let rounded =
            Polynomial(self.0.iter().map(|(it, &old)| (it.clone(), round(it, old))).lean_collect());
        rounded.0.values().all(|it| it.abs() <= i32::MAX.into()).then(|| rounded.normalized())
    }
}

/// As C, with the highest degree first.
impl std::fmt::Display for Polynomial {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut terms: Vec<_> = self.0.iter().collect();
        terms.lean_sort_by_key(|(factors, coefficient)| {
            (std::cmp::Reverse(factors.len()), **coefficient < 0.0)
        });
        for (position, (factors, coefficient)) in terms.iter().enumerate() {
            let signs = if position == 0 { ["", "-"] } else { [" + ", " - "] };
            let shows_number = factors.is_empty() || coefficient.abs() != 1.0;
            let number = shows_number.then(|| Name::from(coefficient.abs().to_string()));
            let parts: Vec<_> = number.into_iter().chain(factors.iter().cloned()).collect();
            write!(out, "{}{}", signs[usize::from(**coefficient < 0.0)], parts.join(" * "))?;
        }
        if terms.is_empty() { write!(out, "0") } else { Ok(()) }
    }
}
