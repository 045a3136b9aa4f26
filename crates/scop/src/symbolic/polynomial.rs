//! Sums of quasi-affine expressions, each times a product of invariants: `i * n * (m + 2) + j`.
//!
//! The invariant factors are not multiplied out, because they are the sizes of rows and planes.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Polynomial {
    linear: Aff,
    /// From sorted invariant factors to their coefficient, which is not zero.
    products: BTreeMap<Vec<Aff>, Aff>,
}

pub fn is_invariant(aff: &Aff) -> bool {
    aff.last_dimension().is_none()
}

/// The greatest positive constant that divides every coefficient, and the quotient.
pub fn split_content(aff: &Aff) -> (Int, Aff) {
    let dimensions = aff.dimension_terms().map(|(_, factor)| factor);
    let others = aff.parameter_terms().map(|t| t.1).chain(aff.floor_terms().map(|t| t.1));
    let content = dimensions.chain(others).fold(aff.constant_term().abs(), |all, c| all.gcd(c));
    if content <= 1 {
        return (Int::from(1), aff.clone());
    }
    (content.clone(), aff.floor_div(content))
}

impl From<Aff> for Polynomial {
    fn from(linear: Aff) -> Polynomial {
        Polynomial { linear, products: BTreeMap::new() }
    }
}

impl Polynomial {
    pub fn monomial(factors: Vec<Aff>, coefficient: Aff) -> Polynomial {
        let mut result = Polynomial::default();
        result.add_monomial(factors, coefficient);
        result
    }

    pub fn as_affine(&self) -> Option<&Aff> {
        self.products.is_empty().then_some(&self.linear)
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.as_affine()?.as_constant()
    }

    /// Factors and coefficients; the last has no factors.
    pub fn monomials(&self) -> impl Iterator<Item = (&[Aff], &Aff)> {
        let products = self.products.iter().map(|(factors, aff)| (&factors[..], aff));
        products.chain([(&[][..], &self.linear)])
    }

    pub fn is_invariant(&self) -> bool {
        self.monomials().all(|(_, coefficient)| is_invariant(coefficient))
    }

    fn add_monomial(&mut self, mut factors: Vec<Aff>, coefficient: Aff) {
        if factors.is_empty() {
            self.linear = &self.linear + coefficient;
            return;
        }
        factors.lean_sort();
        let sum = self.products.remove(&factors).unwrap_or_default() + coefficient;
        match (sum.as_constant(), &factors[..]) {
            (Some(constant), _) if constant.is_zero() => {}
            (Some(constant), [factor]) => self.linear = &self.linear + factor * constant,
            _ => _ = self.products.insert(factors, sum),
        }
    }

    /// Transforms each coefficient.
    pub fn map(&self, transform: impl Fn(&Aff) -> Aff) -> Polynomial {
        let mut result = Polynomial::default();
        for (factors, coefficient) in self.monomials() {
            result.add_monomial(factors.to_vec(), transform(coefficient));
        }
        result
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        for (factors, coefficient) in other.monomials() {
            sum.add_monomial(factors.to_vec(), coefficient.clone());
        }
        sum
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.map(|aff| -aff))
    }

    /// `None` where both depend on iterators.
    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for (left_factors, left) in self.monomials() {
            for (right_factors, right) in other.monomials() {
                let mut factors = [left_factors, right_factors].concat();
                let coefficient = match (left.as_constant(), right.as_constant()) {
                    (Some(constant), _) => right * constant,
                    (_, Some(constant)) => left * constant,
                    _ => {
                        let mut factor_out = |aff: &Aff| {
                            let (content, primitive) = split_content(aff);
                            factors.push(primitive);
                            content
                        };
                        match (is_invariant(left), is_invariant(right)) {
                            (true, true) => Aff::constant(factor_out(left) * factor_out(right)),
                            (true, false) => right * factor_out(left),
                            (false, true) => left * factor_out(right),
                            (false, false) => return None,
                        }
                    }
                };
                product.add_monomial(factors, coefficient);
            }
        }
        Some(product)
    }
}
