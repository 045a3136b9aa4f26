//! The operations and comparisons of Boolean algebra.

use super::{Kind, Relation, Set};
use crate::conjunction::Conjunction;
use crate::{Aff, Comparison, Constraint, Int, Result, Tuple, budget, trace};

impl<K: Kind> Relation<K> {
    pub fn constrain(&self, constraint: &Constraint) -> Self {
        self.constrain_any(&[vec![constraint.clone()]])
    }

    /// The elements for which one of the conjunctions holds.
    pub(crate) fn constrain_any(&self, cases: &[Vec<Constraint>]) -> Self {
        let mut space = self.space.clone();
        space.declare_those_of(cases.iter().flatten().map(|constraint| &constraint.expression));
        let mut parts = Vec::new();
        for part in self.aligned(&space).parts() {
            for case in cases {
                let mut part = part.clone();
                case.iter().for_each(|each| part.add_constraint(each, &space.parameters));
                parts.push(part.simplified());
            }
        }
        Relation::new(space, parts)
    }

    /// Adds `name = value`.
    pub fn fix_parameter(&self, name: &str, value: impl Into<Int>) -> Self {
        self.constrain(&Constraint::zero(Aff::parameter(name) - value.into()))
    }

    pub fn fix_dimension(&self, position: usize, value: impl Into<Int>) -> Self {
        self.constrain(&Constraint::zero(Aff::dimension(position) - value.into()))
    }

    /// Adds `dimension first <comparison> dimension second`.
    pub fn order_dimensions(&self, first: usize, comparison: Comparison, second: usize) -> Self {
        self.constrain_any(&comparison.cases(&[Aff::dimension(first)], &[Aff::dimension(second)]))
    }

    pub fn intersect(&self, other: &Self) -> Result<Self> {
        let _trace = trace::operation::<K>("intersect", &[self, other]);
        self.space.expect(&other.space)?;
        self.restricted(other, 0)
    }

    pub fn intersect_params(&self, params: &Set) -> Result<Self> {
        params.expect_parameter_set()?;
        self.restricted(params, 0)
    }

    pub fn union(&self, other: &Self) -> Result<Self> {
        self.space.expect(&other.space)?;
        Ok(self.clone().united(other))
    }

    /// The tuples agree.
    pub(crate) fn united(self, other: &Self) -> Self {
        let mut space = self.space.clone();
        space.declare(&other.space.parameters);
        let is_aligned = space.width() == self.space.width();
        let (_, mut parts) =
            if is_aligned { self } else { self.aligned(&space).into_owned() }.into_parts();
        let own = parts.len();
        budget::charge(own * (1 + other.disjunct_count()) / 4);
        for part in other.aligned(&space).parts() {
            if !parts[..own].contains(part) {
                parts.push(part.clone());
            }
        }
        if parts.iter().any(Conjunction::is_plainly_universe) {
            return Relation::everything(space);
        }
        Relation::new(space, parts)
    }

    /// The disjuncts of the result that stem from one disjunct of `self` are disjoint.
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        let _trace = trace::operation::<K>("subtract", &[self, other]);
        let (own, other) = self.aligned_with(other)?;
        let others = other.explicit_parts()?;
        let mut parts = Vec::new();
        for part in own.parts().iter().filter(|part| !others.contains(part)) {
            parts.extend(part.subtract_all(&others)?);
        }
        Ok(own.with_parts(parts))
    }

    pub fn complement(&self) -> Result<Self> {
        Relation::everything(self.space.clone()).subtract(self)
    }

    /// The parameter values for which there is an element.
    pub fn params(&self) -> Set {
        self.rearranged(Tuple::none(), Tuple::none(), |k| k)
    }

    pub fn is_plainly_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn is_plainly_universe(&self) -> bool {
        self.parts.iter().any(Conjunction::is_plainly_universe)
    }

    /// For all values of the parameters. Rational points do not count.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// assert!("{ [i, j] : 0 < 3i - 3j < 3 }".parse::<Set>()?.is_empty()?);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn is_empty(&self) -> Result<bool> {
        let _trace = trace::operation::<K>("is_empty", &[self]);
        try_all(self.parts(), Conjunction::is_empty)
    }

    /// For all values of the parameters.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let inner: Set = "[n] -> { [i] : 0 < 2i < n }".parse()?;
    /// let outer: Set = "[n] -> { [i] : 0 < i < n - 1 }".parse()?;
    /// assert!(inner.is_subset(&outer)? && !outer.is_subset(&inner)?);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        let _trace = trace::operation::<K>("is_subset", &[self, other]);
        let (own, other) = self.aligned_with(other)?;
        let others = other.explicit_parts()?;
        try_all(own.parts(), |part| Ok(other.parts.contains(part) || part.is_covered_by(&others)?))
    }

    pub fn is_equal(&self, other: &Self) -> Result<bool> {
        Ok(self.is_subset(other)? && other.is_subset(self)?)
    }

    pub fn is_disjoint(&self, other: &Self) -> Result<bool> {
        let (own, other) = self.aligned_with(other)?;
        try_all(own.parts(), |a| try_all(other.parts(), |b| a.intersect(b).is_empty()))
    }
}

pub(crate) fn try_all<T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool>,
) -> Result<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}
