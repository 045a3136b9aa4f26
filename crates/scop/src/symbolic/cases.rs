//! Values that are given case by case, as `min`, `?:` and C's division need.

use scoplab_presburger::{Aff, Constraint, Int, Result, Set};

use super::sets::constrained;
use super::{Polynomial, is_invariant};

/// At least one case. Wherever the value is used, some guard holds, and all that hold agree.
#[derive(Clone, Debug, PartialEq)]
pub struct Cases<T>(pub Vec<(Vec<Constraint>, T)>);

pub type Number = Cases<Polynomial>;

impl<T: Clone + PartialEq> Cases<T> {
    pub fn single(value: T) -> Cases<T> {
        Cases(vec![(Vec::new(), value)])
    }

    pub fn as_single(&self) -> Option<&T> {
        if let [(_, value)] = &self.0[..] { Some(value) } else { None }
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn map<U>(&self, mut transform: impl FnMut(&T) -> U) -> Cases<U> {
        Cases(self.0.iter().map(|(guard, value)| (guard.clone(), transform(value))).collect())
    }

    /// Replaces each case with cases of its own.
    pub fn refine<U, E>(
        &self,
        mut split: impl FnMut(&T) -> Result<Cases<U>, E>,
    ) -> Result<Cases<U>, E> {
        let mut cases = Vec::new();
        for (outer, value) in &self.0 {
            for (inner, value) in split(value)?.0 {
                cases.push(([&outer[..], &inner].concat(), value));
            }
        }
        Ok(Cases(cases))
    }

    pub fn zip<U, V>(&self, other: &Cases<U>, combine: impl Fn(&T, &U) -> V) -> Cases<V> {
        let mut cases = Vec::new();
        for (first_guard, first) in &self.0 {
            for (second_guard, second) in &other.0 {
                cases.push(([&first_guard[..], second_guard].concat(), combine(first, second)));
            }
        }
        Cases(cases)
    }

    /// The cases of a value that applies on a set only; there may be none.
    pub fn within(&self, set: &Set) -> Result<Vec<(Vec<Constraint>, T)>> {
        let parts = set.disjuncts()?.into_iter().map(|part| (part.constraints(), ()));
        Ok(self.zip(&Cases(parts.collect()), |value, ()| value.clone()).0)
    }

    /// Without the cases that never apply on a domain.
    pub fn pruned(mut self, domain: &Set) -> Result<Cases<T>> {
        if self.values().any(|value| *value != self.0[0].1) {
            let mut kept = Vec::new();
            for case in &self.0 {
                if !kept.contains(case) && !constrained(domain, &case.0).is_empty()? {
                    kept.push(case.clone());
                }
            }
            if kept.iter().any(|(_, value)| *value != kept[0].1) {
                return Ok(Cases(kept));
            }
            self.0.splice(0..0, kept.pop());
        }
        Ok(Cases::single(self.0.swap_remove(0).1))
    }
}

impl Number {
    pub fn affine(aff: Aff) -> Number {
        Cases::single(aff.into())
    }

    pub fn constant(value: impl Into<Int>) -> Number {
        Number::affine(Aff::constant(value))
    }

    pub fn as_constant(&self) -> Option<&Int> {
        self.as_single()?.as_constant()
    }

    pub fn is_zero(&self) -> bool {
        self.as_constant().is_some_and(Int::is_zero)
    }

    pub fn is_invariant(&self) -> bool {
        self.0.iter().all(|(guard, value)| {
            value.is_invariant() && guard.iter().all(|c| is_invariant(&c.expression))
        })
    }

    pub fn plus(&self, other: &Number) -> Number {
        self.zip(other, Polynomial::plus)
    }

    pub fn minus(&self, other: &Number) -> Number {
        self.zip(other, Polynomial::minus)
    }

    pub fn times(&self, other: &Number) -> Option<Number> {
        let products = self.zip(other, Polynomial::times).0.into_iter();
        products.map(|(guard, product)| Some((guard, product?))).collect::<Option<_>>().map(Cases)
    }

    /// Rewrites the iterators, in guards too.
    pub fn substitute(&self, rewrite: impl Fn(&Aff) -> Aff) -> Number {
        let constraint = |c: &Constraint| Constraint { expression: rewrite(&c.expression), ..*c };
        let case = |(guard, value): &(Vec<Constraint>, Polynomial)| {
            (guard.iter().map(constraint).collect(), value.map(&rewrite))
        };
        Cases(self.0.iter().map(case).collect())
    }

    pub fn involves_dimension(&self, dimension: usize) -> bool {
        self.0.iter().any(|(guard, value)| {
            let coefficients = value.monomials().map(|(_, coefficient)| coefficient);
            let mut all = guard.iter().map(|c| &c.expression).chain(coefficients);
            all.any(|aff| aff.involves_dimension(dimension))
        })
    }
}
