//! Quasi-affine expressions: sums of multiples of dimensions, parameters and floors.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use scoplab_lean::LeanSort;

use crate::{Error, Int, Name, Point, Result};

/// A quasi-affine expression, tied to no space. `+`, `-` (with `Aff`, `Int`, `i64`), `* k` and `-x`
/// work on values and references.
///
/// ```
/// use scoplab_presburger::{Aff, Point, Tuple};
///
/// let tile = (Aff::dimension(0) + Aff::parameter("n")).floor_div(32);
/// assert_eq!(tile.to_text(&Tuple::unnamed(["i"])), "floor((i + n)/32)");
/// assert_eq!(tile.evaluate(&Point::new([-40]).with_parameter("n", 7))?, -2);
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Aff {
    /// Sorted, and without zeros.
    terms: Vec<(Term, Int)>,
    constant: Int,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Term {
    Dimension(usize),
    Parameter(Name),
    Floor(Arc<Floor>),
}

/// `floor(numerator / denominator)`, with a denominator above one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Floor {
    pub numerator: Aff,
    pub denominator: Int,
}

impl Aff {
    pub fn constant(value: impl Into<Int>) -> Aff {
        Aff { terms: Vec::new(), constant: value.into() }
    }

    pub fn dimension(position: usize) -> Aff {
        Aff::of(Term::Dimension(position))
    }

    pub fn parameter(name: &str) -> Aff {
        Aff::of(Term::Parameter(name.into()))
    }

    pub(crate) fn of(term: Term) -> Aff {
        Aff { terms: vec![(term, Int::ONE)], constant: Int::ZERO }
    }

    /// The terms are distinct and not zero.
    pub(crate) fn from_terms(mut terms: Vec<(Term, Int)>, constant: Int) -> Aff {
        terms.lean_sort();
        Aff { terms, constant }
    }

    pub(crate) fn terms(&self) -> &[(Term, Int)] {
        &self.terms
    }

    /// The divisor must be positive, here and in the next two.
    pub fn floor_div(&self, divisor: impl Into<Int>) -> Aff {
        self.floor_quotient(&divisor.into())
    }

    pub fn ceil_div(&self, divisor: impl Into<Int>) -> Aff {
        let divisor = divisor.into();
        (self + &divisor - 1).floor_quotient(&divisor)
    }

    pub fn modulo(&self, divisor: impl Into<Int>) -> Aff {
        let divisor = divisor.into();
        self.plus_multiple(&-&divisor, &self.floor_quotient(&divisor))
    }

    /// Whole multiples move out of the floor, and a floor directly inside it is merged with it.
    fn floor_quotient(&self, divisor: &Int) -> Aff {
        assert!(divisor.is_positive(), "the divisor {divisor} is not positive");
        let common = self.terms.iter().fold(divisor.clone(), |all, (_, factor)| all.gcd(factor));
        let (denominator, constant) =
            (divisor.floor_div(&common), self.constant.floor_div(&common));
        let mut whole = Aff::constant(constant.round_div(&denominator));
        let mut numerator = Aff::constant(constant - &whole.constant * &denominator);
        for (term, factor) in &self.terms {
            if factor.is_multiple_of(divisor) {
                whole.terms.push((term.clone(), factor.floor_div(divisor)));
            } else {
                numerator.terms.push((term.clone(), factor.floor_div(&common)));
            }
        }
        if numerator.terms.is_empty() {
            return whole;
        }
        let is_nested =
            |(term, factor): &mut (Term, Int)| matches!(term, Term::Floor(_)) && factor.is_one();
        if let Some((Term::Floor(inner), _)) = numerator.terms.pop_if(is_nested) {
            let merged = inner.numerator.plus_multiple(&inner.denominator, &numerator);
            return whole + merged.floor_quotient(&(denominator * &inner.denominator));
        }
        whole + Aff::of(Term::Floor(Arc::new(Floor { numerator, denominator })))
    }

    /// `self + factor * other`
    pub(crate) fn plus_multiple(&self, factor: &Int, other: &Aff) -> Aff {
        let mut terms = Vec::with_capacity(self.terms.len() + other.terms.len());
        let mut own = self.terms.iter().peekable();
        for (term, theirs) in &other.terms {
            let mut sum = theirs * factor;
            while let Some(next) = own.peek() {
                match next.0.cmp(term) {
                    Ordering::Less => terms.push((*next).clone()),
                    Ordering::Equal => sum = sum + &next.1,
                    Ordering::Greater => break,
                }
                own.next();
            }
            if !sum.is_zero() {
                terms.push((term.clone(), sum));
            }
        }
        terms.extend(own.cloned());
        Aff { terms, constant: &self.constant + &other.constant * factor }
    }

    fn scaled(mut self, factor: &Int) -> Aff {
        if factor.is_zero() {
            return Aff::default();
        }
        let entries = self.terms.iter_mut().map(|(_, entry)| entry).chain([&mut self.constant]);
        entries.for_each(|entry| *entry = &*entry * factor);
        self
    }

    pub fn constant_term(&self) -> &Int {
        &self.constant
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// Outside floors.
    pub fn dimension_coefficient(&self, position: usize) -> Int {
        let term = self.dimension_terms().find(|(own, _)| *own == position);
        term.map_or(Int::ZERO, |(_, factor)| factor.clone())
    }

    pub fn parameter_coefficient(&self, name: &str) -> Int {
        let term = self.parameter_terms().find(|(own, _)| ***own == *name);
        term.map_or(Int::ZERO, |(_, factor)| factor.clone())
    }

    /// Non-zero terms, in order.
    pub fn dimension_terms(&self) -> impl Iterator<Item = (usize, &Int)> {
        self.terms.iter().map_while(|(term, factor)| match term {
            Term::Dimension(position) => Some((*position, factor)),
            _ => None,
        })
    }

    pub fn parameter_terms(&self) -> impl Iterator<Item = (&Name, &Int)> {
        self.terms.iter().filter_map(|(term, factor)| match term {
            Term::Parameter(name) => Some((name, factor)),
            _ => None,
        })
    }

    pub fn floor_terms(&self) -> impl Iterator<Item = (&Floor, &Int)> {
        self.terms.iter().filter_map(|(term, factor)| match term {
            Term::Floor(floor) => Some((&**floor, factor)),
            _ => None,
        })
    }

    pub fn has_floors(&self) -> bool {
        matches!(self.terms.last(), Some((Term::Floor(_), _)))
    }

    /// Floors included, here and in the next three.
    pub fn involves_dimension(&self, position: usize) -> bool {
        self.dimension_terms().any(|(own, _)| own == position)
            || self.floor_terms().any(|(floor, _)| floor.numerator.involves_dimension(position))
    }

    pub fn involves_parameter(&self, name: &str) -> bool {
        self.parameter_terms().any(|(own, _)| **own == *name)
            || self.floor_terms().any(|(floor, _)| floor.numerator.involves_parameter(name))
    }

    pub fn last_dimension(&self) -> Option<usize> {
        let last_in = |(term, _): &(Term, Int)| match term {
            Term::Dimension(position) => Some(*position),
            Term::Parameter(_) => None,
            Term::Floor(floor) => floor.numerator.last_dimension(),
        };
        self.terms.iter().filter_map(last_in).max()
    }

    pub fn parameters(&self) -> Vec<Name> {
        let mut names = Vec::new();
        self.collect_parameters(&[], &mut names);
        names
    }

    pub(crate) fn collect_parameters(&self, known: &[Name], new: &mut Vec<Name>) {
        for (term, _) in &self.terms {
            match term {
                Term::Parameter(name) if !known.contains(name) && !new.contains(name) => {
                    new.push(name.clone());
                }
                Term::Floor(floor) => floor.numerator.collect_parameters(known, new),
                _ => {}
            }
        }
    }

    pub fn evaluate(&self, point: &Point) -> Result<Int> {
        self.terms.iter().try_fold(self.constant.clone(), |sum, (term, factor)| {
            let value = match term {
                Term::Dimension(position) => point.coordinates[*position].clone(),
                Term::Parameter(name) => point
                    .parameter(name)
                    .ok_or_else(|| Error::UnfixedParameter(name.clone()))?
                    .clone(),
                Term::Floor(floor) => {
                    floor.numerator.evaluate(point)?.floor_div(&floor.denominator)
                }
            };
            Ok(sum + value * factor)
        })
    }

    /// Replaces dimension `k` with `values[k]`.
    pub fn pullback(&self, values: &[Aff]) -> Aff {
        self.substituted(&|term| match term {
            Term::Dimension(position) => Some(&values[*position]),
            _ => None,
        })
    }

    pub fn substitute_dimension(&self, position: usize, value: &Aff) -> Aff {
        self.substituted(&|term| (*term == Term::Dimension(position)).then_some(value))
    }

    pub fn substitute_parameter(&self, name: &str, value: &Aff) -> Aff {
        self.substituted(&|term| {
            matches!(term, Term::Parameter(own) if **own == *name).then_some(value)
        })
    }

    fn substituted<'a>(&self, value_of: &dyn Fn(&Term) -> Option<&'a Aff>) -> Aff {
        let is_kept =
            |(term, _): &&(Term, Int)| !matches!(term, Term::Floor(_)) && value_of(term).is_none();
        let terms = self.terms.iter().filter(is_kept).cloned().collect();
        let mut result = Aff { terms, constant: self.constant.clone() };
        for (term, factor) in &self.terms {
            if let Term::Floor(floor) = term {
                let numerator = floor.numerator.substituted(value_of);
                result =
                    result.plus_multiple(factor, &numerator.floor_quotient(&floor.denominator));
            } else if let Some(value) = value_of(term) {
                result = result.plus_multiple(factor, value);
            }
        }
        result
    }
}

macro_rules! sums {
    ($($left:ty, $right:ty);*) => {$(
        impl Add<$right> for $left {
            type Output = Aff;
            fn add(self, other: $right) -> Aff {
                self.plus_multiple(&Int::ONE, &other)
            }
        }
        impl Sub<$right> for $left {
            type Output = Aff;
            fn sub(self, other: $right) -> Aff {
                self.plus_multiple(&-Int::ONE, &other)
            }
        }
    )*};
}
sums!(Aff, Aff; Aff, &Aff; &Aff, Aff; &Aff, &Aff);

macro_rules! with_numbers {
    ($($number:ty),*) => {$(
        impl Add<$number> for Aff {
            type Output = Aff;
            fn add(self, other: $number) -> Aff {
                Aff { constant: self.constant + other, terms: self.terms }
            }
        }
        impl Sub<$number> for Aff {
            type Output = Aff;
            fn sub(self, other: $number) -> Aff {
                Aff { constant: self.constant - other, terms: self.terms }
            }
        }
        impl Mul<$number> for Aff {
            type Output = Aff;
            fn mul(self, other: $number) -> Aff {
                self.scaled(&Int::from(other))
            }
        }
        with_numbers!($number: Add add, Sub sub, Mul mul);
    )*};
    ($number:ty: $($trait:ident $method:ident),*) => {$(
        impl $trait<$number> for &Aff {
            type Output = Aff;
            fn $method(self, other: $number) -> Aff {
                self.clone().$method(other)
            }
        }
    )*};
}
with_numbers!(Int, &Int, i64);

impl Neg for Aff {
    type Output = Aff;
    fn neg(self) -> Aff {
        self * -1
    }
}

impl Neg for &Aff {
    type Output = Aff;
    fn neg(self) -> Aff {
        self * -1
    }
}
