//! Sums of quasi-affine expressions, each times a product of symbols: `i * n + j`.
//!
//! A symbol is a parameter, or the name of a piecewise expression such as the length of a tile.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int, Name};

use crate::sets::{content, depth_of, is_zero, terms, whole_quotient};

/// Sorted.
pub type Monomial = Vec<Name>;

/// Symbols that are not parameters start with this.
pub const DEFINED: char = '#';

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Polynomial {
    affine: Aff,
    /// No coefficient is zero or has a parameter outside its floors.
    products: BTreeMap<Monomial, Aff>,
}

impl From<Aff> for Polynomial {
    fn from(affine: Aff) -> Polynomial {
        Polynomial { affine, products: BTreeMap::new() }
    }
}

fn times(a: &[Name], b: &[Name]) -> Monomial {
    let mut product = [a, b].concat();
    product.lean_sort();
    product
}

fn over(monomial: &[Name], divisor: &[Name]) -> Option<Monomial> {
    let mut quotient = monomial.to_vec();
    for symbol in divisor {
        quotient.remove(quotient.iter().position(|own| own == symbol)?);
    }
    Some(quotient)
}

impl Polynomial {
    pub fn constant(value: impl Into<Int>) -> Polynomial {
        Aff::constant(value).into()
    }

    pub fn term(monomial: &[Name], coefficient: &Aff) -> Polynomial {
        let mut sum = Polynomial::default();
        sum.add_term(monomial, coefficient);
        sum
    }

    pub fn symbol(name: &Name) -> Polynomial {
        Polynomial::term(std::slice::from_ref(name), &Aff::constant(1))
    }

    fn add_term(&mut self, monomial: &[Name], coefficient: &Aff) {
        let mut rest = coefficient.clone();
        if monomial.is_empty() {
            self.affine = &self.affine + rest;
            return;
        }
        for (name, factor) in coefficient.parameter_terms() {
            self.add_term(&times(monomial, std::slice::from_ref(name)), &Aff::constant(factor));
            rest = rest - Aff::parameter(name) * factor;
        }
        if let [name] = monomial
            && !name.starts_with(DEFINED)
        {
            let constant = rest.constant_term().clone();
            self.affine = &self.affine + Aff::parameter(name) * &constant;
            rest = rest - constant;
        }
        let sum = self.products.remove(monomial).unwrap_or_default() + rest;
        if !is_zero(&sum) {
            self.products.insert(monomial.to_vec(), sum);
        }
    }

    pub fn as_affine(&self) -> Option<&Aff> {
        self.products.is_empty().then_some(&self.affine)
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.as_affine()?.as_constant()
    }

    /// The affine part, and then the others.
    pub fn parts(&self) -> impl Iterator<Item = (&[Name], &Aff)> {
        let products = self.products.iter().map(|(monomial, aff)| (monomial.as_slice(), aff));
        [(&[] as &[Name], &self.affine)].into_iter().chain(products)
    }

    /// With the parameters of the affine part as symbols too.
    fn expanded(&self) -> BTreeMap<Monomial, Aff> {
        let (mut all, mut rest) = (self.products.clone(), self.affine.clone());
        for (name, factor) in self.affine.parameter_terms() {
            let coefficient = all.entry(vec![name.clone()]).or_default();
            *coefficient = &*coefficient + factor;
            rest = rest - Aff::parameter(name) * factor;
        }
        if !is_zero(&rest) {
            all.insert(Vec::new(), rest);
        }
        all
    }

    /// Whether it is made of symbols and constants alone.
    pub fn is_symbolic(&self) -> bool {
        self.parts().all(|(_, aff)| aff.last_dimension().is_none() && !aff.has_floors())
    }

    pub fn depth(&self) -> usize {
        self.parts().map(|(_, aff)| depth_of(aff)).max().unwrap_or(0)
    }

    /// With repetitions.
    pub fn symbols(&self) -> Vec<Name> {
        self.parts()
            .flat_map(|(symbols, aff)| [symbols.to_vec(), aff.parameters()].concat())
            .collect()
    }

    pub fn map(&self, change: impl Fn(&Aff) -> Aff) -> Polynomial {
        let mut result = Polynomial::default();
        self.parts().for_each(|(monomial, aff)| result.add_term(monomial, &change(aff)));
        result
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        let mut sum = self.clone();
        other.parts().for_each(|(monomial, aff)| sum.add_term(monomial, aff));
        sum
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.scaled(-1))
    }

    pub fn scaled(&self, factor: impl Into<Int>) -> Polynomial {
        let factor = factor.into();
        self.map(|aff| aff * &factor)
    }

    /// The factor [is symbolic](Self::is_symbolic).
    pub fn times(&self, factor: &Polynomial) -> Polynomial {
        let mut product = Polynomial::default();
        for (theirs, constant) in factor.expanded() {
            for (own, aff) in self.parts() {
                product.add_term(&times(own, &theirs), &(aff * constant.constant_term()));
            }
        }
        product
    }

    pub fn content(&self) -> Int {
        self.parts().fold(Int::ZERO, |all, (_, aff)| all.gcd(&content(aff)))
    }

    /// Drops the terms that the divisor does not divide.
    pub fn over(&self, divisor: &Int) -> Polynomial {
        self.map(|aff| whole_quotient(aff, divisor))
    }

    /// The term of highest degree of a symbolic polynomial.
    fn leading(&self) -> Option<(Monomial, Int)> {
        let (monomial, factor) = self.expanded().into_iter().max_by_key(|term| term.0.len())?;
        Some((monomial, factor.constant_term().clone()))
    }

    /// The leading term of a symbolic polynomial, with a positive coefficient.
    pub fn leading_term(&self) -> Polynomial {
        let term = |(monomial, factor): (Monomial, Int)| {
            Polynomial::term(&monomial, &Aff::constant(factor.abs()))
        };
        self.leading().map(term).unwrap_or_default()
    }

    pub fn degree(&self) -> usize {
        self.leading().map_or(0, |term| term.0.len())
    }

    pub fn with_positive_lead(&self) -> Polynomial {
        self.scaled(self.leading().map_or(1, |term| term.1.signum()))
    }

    /// Long division by a symbolic polynomial: `self = quotient * divisor + remainder`.
    pub fn divide(&self, divisor: &Polynomial) -> (Polynomial, Polynomial) {
        let (mut quotient, mut remainder) = (Polynomial::default(), self.clone());
        let Some((lead, factor)) = divisor.leading() else { return (quotient, remainder) };
        // Any number of steps keeps the equation.
        for _ in 0..=self.degree() {
            let mut step = Polynomial::default();
            for (monomial, aff) in remainder.expanded() {
                if let Some(rest) = over(&monomial, &lead) {
                    step.add_term(&rest, &whole_quotient(&aff, &factor));
                }
            }
            (quotient, remainder) = (quotient.plus(&step), remainder.minus(&step.times(divisor)));
        }
        (quotient, remainder)
    }

    /// The symbolic coefficient of each dimension and floor.
    pub fn strides(&self) -> Vec<Polynomial> {
        let mut strides: BTreeMap<Aff, Polynomial> = BTreeMap::new();
        for (monomial, aff) in self.expanded() {
            for (unit, factor) in terms(&aff).into_iter().filter(|it| it.0.as_constant().is_none())
            {
                strides.entry(unit).or_default().add_term(&monomial, &Aff::constant(factor));
            }
        }
        strides.into_values().collect()
    }

    /// A symbolic polynomial as a constant and factors of the form `symbol + constant`.
    pub fn factors(&self) -> Option<(Int, Vec<Polynomial>)> {
        let (mut rest, mut factors) = (self.clone(), Vec::new());
        while rest.as_constant().is_none() {
            let symbol = Polynomial::symbol(rest.leading()?.0.first()?);
            let (cofactor, remainder) = rest.divide(&symbol);
            let (shift, _) = remainder.divide(&cofactor);
            let factor = symbol.plus(&Polynomial::constant(shift.as_constant()?));
            if cofactor.times(&factor) != rest {
                return None;
            }
            rest = cofactor;
            factors.push(factor);
        }
        Some((rest.as_constant()?.clone(), factors))
    }
}
