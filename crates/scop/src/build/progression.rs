//! The arithmetic progression that a loop's dimension runs through.

use scoplab_presburger::{Aff, Comparison, Constraint, Map, MultiAff, Result, Set};

use super::flow::Value;
use super::inductions::InductionVariable;
use crate::symbolic::sets::{constrained, dimensions, empty_like, simplified};
use crate::symbolic::{Cases, Number};

/// The values that a loop's dimension takes, if the loop goes on for ever.
pub(super) struct Progression {
    /// The position of the induction variable that it follows; without one it counts the
    /// iterations.
    pub induction: Option<usize>,
    pub first: Cases<Aff>,
    pub step: i64,
    pub dimension: usize,
}

impl Progression {
    pub fn of(
        inductions: &[InductionVariable],
        prefers: impl Fn(&InductionVariable) -> bool,
        dimension: usize,
    ) -> Progression {
        let follow = |(position, induction): (usize, &InductionVariable)| {
            let Value::Integer { number, .. } = &induction.initial else { return None };
            let first = number
                .refine(|value| value.as_affine().cloned().map(Cases::single).ok_or(()))
                .ok()?;
            Some(Progression {
                induction: Some(position),
                first,
                step: induction.constant_step()?,
                dimension,
            })
        };
        let counting = Progression {
            induction: None,
            first: Cases::single(Aff::default()),
            step: 1,
            dimension,
        };
        inductions
            .iter()
            .enumerate()
            .filter(|(_, induction)| prefers(induction))
            .find_map(follow)
            .unwrap_or(counting)
    }

    /// How far the dimension is from a first value, in the direction of the loop.
    fn distance(&self, first: &Aff) -> Aff {
        (Aff::dimension(self.dimension) - first) * self.step.signum()
    }

    pub fn iterations(&self) -> Number {
        self.first.map(|first| self.distance(first).floor_div(self.step.abs()).into())
    }

    /// The values within a domain that has the dimension: all of them, or the first only.
    pub fn values(&self, domain: &Set, only_first: bool) -> Result<Set> {
        let mut values = empty_like(domain);
        for (guard, first) in &self.first.0 {
            let distance = self.distance(first);
            let stride = Constraint::zero(distance.modulo(self.step.abs()));
            let start = Constraint { expression: distance, is_equality: only_first };
            values =
                values.union(&constrained(domain, guard).constrain(&start).constrain(&stride))?;
        }
        if self.first.0.len() > 1 { simplified(&values) } else { Ok(values) }
    }

    /// The iterations that follow directly on those of a set.
    pub fn successors(&self, set: &Set) -> Result<Set> {
        let mut previous = dimensions(self.dimension + 1);
        previous[self.dimension] = Aff::dimension(self.dimension) - self.step;
        set.preimage(&MultiAff::new(set.tuple().clone(), set.tuple().clone(), previous))
    }

    /// The points that come after some point of a set, in the same run of the loop.
    pub fn beyond(&self, set: &Set) -> Result<Set> {
        let (dimension, length) = (self.dimension, self.dimension + 1);
        let order = if self.step > 0 { Comparison::Less } else { Comparison::Greater };
        let mut later = Map::universe(set.tuple().clone(), set.tuple().clone());
        for outer in 0..dimension {
            later = later.order_dimensions(outer, Comparison::Equal, length + outer);
        }
        set.apply(&later.order_dimensions(dimension, order, length + dimension))
    }

    /// Whether the constraints, once they fail, fail in all later iterations, and do fail in the
    /// end.
    pub fn ends_with(&self, constraints: &[Constraint]) -> bool {
        let varying =
            constraints.iter().filter(|c| c.expression.involves_dimension(self.dimension));
        let falls = |constraint: &Constraint| {
            let aff = &constraint.expression;
            !constraint.is_equality
                && aff
                    .floor_terms()
                    .all(|(floor, _)| !floor.numerator.involves_dimension(self.dimension))
                && (aff.dimension_coefficient(self.dimension) * self.step).is_negative()
        };
        varying.clone().next().is_some() && varying.clone().all(falls)
    }
}
