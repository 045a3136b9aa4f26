//! Decides what may be assumed of the parameters, and reasons with what has been.

use scoplab_ir::{IntType, Span};
use scoplab_presburger::{Aff, Constraint, Set, Tuple};

use super::{Builder, Mode, Outcome};
use crate::AssumptionKind;
use crate::assumption::{Assumed, Test};
use crate::hull::{Hull, Ranges};
use crate::symbolic::sets::{alternatives, constrained, empty_like, negations};
use crate::symbolic::{Number, Size};

/// An assumption that holds only if some parameter is below this would seldom pass its check.
const TYPICAL_SIZE: i64 = 17;

impl<'a> Builder<'a> {
    /// The part of a set that the parameters' types and the assumptions so far allow.
    fn allowed(&self, set: &Set) -> Set {
        let ranges =
            set.parameters().iter().flat_map(|name| self.invariants.range_constraints(name));
        let is_relevant = |fact: &&Constraint| {
            fact.expression.parameters().iter().all(|name| set.parameters().contains(name))
        };
        let known: Vec<Constraint> =
            ranges.chain(self.record.facts.iter().filter(is_relevant).cloned()).collect();
        constrained(set, &known)
    }

    pub fn is_possible(&self, set: &Set) -> Outcome<'a, bool> {
        Ok(!set.is_plainly_empty() && !self.allowed(set).is_empty()?)
    }

    /// Assumes that no instance of a domain lies in `violation`, unless the check would always
    /// fail, or would fail for all `typical` sizes.
    pub fn assume(
        &mut self,
        kind: AssumptionKind,
        violation: &Set,
        domain: &Set,
        typical: bool,
        span: Span,
    ) -> Outcome<'a, bool> {
        if self.mode != Mode::Real || !self.is_possible(violation)? {
            return Ok(true);
        }
        let running = domain.params().with_parameters(violation.parameters()).coalesce()?;
        let mut room = self.allowed(&running);
        // Where nothing runs, failing the check costs nothing, which leaves a simpler condition.
        let failing = violation.params().coalesce()?.gist(&room)?.coalesce()?;
        let is_large = |name: &scoplab_presburger::Name| {
            Constraint::non_negative(Aff::parameter(name) - TYPICAL_SIZE)
        };
        let large = constrained(&room, &room.parameters().iter().map(is_large).collect::<Vec<_>>());
        if typical && !large.is_empty()? {
            room = large;
        }
        if room.is_subset(&failing)? {
            return Ok(false);
        }
        let alternatives = alternatives(&failing)?;
        for alternative in &alternatives {
            if let [only] = &alternative[..]
                && !only.is_equality
            {
                self.record.facts.extend(negations(only));
            }
        }
        self.add_assumption(kind, Test::Never(alternatives), span);
        Ok(true)
    }

    pub fn add_assumption(&mut self, kind: AssumptionKind, test: Test, span: Span) {
        if self.record.assumptions.iter().all(|known| known.test != test) {
            self.record.assumptions.push(Assumed { kind, test, span });
        }
    }

    /// For two sizes that the source keeps apart, but that its loops treat as one.
    pub fn assume_equal(&mut self, first: &Aff, second: &Aff, span: Span) {
        let differ =
            vec![vec![Constraint::less(first, second)], vec![Constraint::less(second, first)]];
        self.add_assumption(AssumptionKind::Shape, Test::Never(differ), span);
    }

    /// Assumes that a sum of products stays within a type.
    pub(super) fn assume_within(
        &mut self,
        number: &Number,
        ty: IntType,
        domain: &Set,
        span: Span,
    ) -> Outcome<'a, bool> {
        if self.mode != Mode::Real {
            return Ok(true);
        }
        let mut hull = Hull::default();
        for (guard, value) in &number.0 {
            let terms = value
                .monomials()
                .map(|(factors, aff)| (Size::bytes(1).times(&1.into(), factors), aff.clone()));
            if !hull.cover(
                terms.collect(),
                Vec::new(),
                &constrained(domain, guard),
                &mut Ranges::default(),
            )? {
                return Ok(false);
            }
        }
        self.assume_factors_not_negative(&hull, AssumptionKind::NoWrap, span)?;
        self.add_assumption(AssumptionKind::NoWrap, Test::Within(hull, ty), span);
        Ok(true)
    }

    /// A hull's bounds are multiplied by its sizes, which must keep their order.
    pub fn assume_factors_not_negative(
        &mut self,
        hull: &Hull,
        kind: AssumptionKind,
        span: Span,
    ) -> Outcome<'a, ()> {
        for factor in hull.terms.iter().flat_map(|term| &term.size.factors) {
            let is_negative = Constraint::less(factor, &Aff::default());
            if self.is_possible(&Set::from_constraints(Tuple::none(), [is_negative.clone()]))? {
                self.record.facts.extend(negations(&is_negative));
                self.add_assumption(kind, Test::Never(vec![vec![is_negative]]), span);
            }
        }
        Ok(())
    }

    /// Drops the constraints that only compare with the limit of a type and always hold on a
    /// domain; `None` if one never does.
    pub(super) fn without_large_constants(
        &self,
        constraints: &[Constraint],
        domain: &Set,
    ) -> Outcome<'a, Option<Vec<Constraint>>> {
        let mut kept = Vec::new();
        for constraint in constraints {
            if constraint.expression.constant_term().abs() >= 1 << 30 {
                if !self.is_possible(&domain.constrain(constraint))? {
                    return Ok(None);
                }
                let mut fails = empty_like(domain);
                for negation in negations(constraint) {
                    fails = fails.union(&domain.constrain(&negation))?;
                }
                if !self.is_possible(&fails)? {
                    continue;
                }
            }
            kept.push(constraint.clone());
        }
        Ok(Some(kept))
    }

    /// The same set for the parameter values that can occur, without the cases for others.
    pub(super) fn without_type_limits(&self, set: &Set) -> Outcome<'a, Set> {
        let mut simple = empty_like(set);
        for constraints in alternatives(&set.coalesce()?)? {
            let (large, mut kept): (Vec<_>, Vec<_>) = constraints
                .into_iter()
                .partition(|c| c.expression.constant_term().abs() >= 1 << 30);
            let rest = Set::from_constraints(set.tuple().clone(), kept.clone());
            let Some(needed) = self.without_large_constants(&large, &rest)? else { continue };
            kept.extend(needed);
            let part = Set::from_constraints(set.tuple().clone(), kept);
            if self.is_possible(&part)? {
                simple = simple.union(&part)?;
            }
        }
        Ok(simple)
    }
}
