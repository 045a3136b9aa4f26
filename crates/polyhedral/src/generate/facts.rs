//! Conjunctions of constraints on parameters and loop induction variables.

use std::cell::OnceCell;
use std::ops::Range;

use scoplab_presburger::{Aff, BasicSet, Constraint, Result, Tuple};

/// What is known to hold at a point of the generated code.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    constraints: Vec<Constraint>,
    set: OnceCell<BasicSet>,
}

impl Facts {
    pub fn new(constraints: impl IntoIterator<Item = Constraint>) -> Facts {
        Facts { constraints: constraints.into_iter().collect(), set: OnceCell::new() }
    }

    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    pub fn with<'a>(&self, more: impl IntoIterator<Item = &'a Constraint>) -> Facts {
        let mut constraints = self.constraints.clone();
        for constraint in more {
            if !plainly_implies(&constraints, constraint) {
                constraints.push(constraint.clone());
            }
        }
        Facts::new(constraints)
    }

    pub fn set(&self) -> &BasicSet {
        self.set.get_or_init(|| set_of(&self.constraints, 0))
    }

    pub fn is_impossible(&self) -> Result<bool> {
        self.set().is_empty()
    }

    /// For facts that are possible.
    pub fn implies(&self, constraint: &Constraint) -> Result<bool> {
        if plainly_implies(&self.constraints, constraint) {
            return Ok(true);
        }
        let known = self.set().dimension_count();
        if constraint.expression.last_dimension().is_some_and(|last| last >= known) {
            return Ok(false);
        }
        self.set().implies(constraint)
    }

    /// Drops the constraints that follow from these facts and the ones that stay.
    pub fn simplify(&self, constraints: &[Constraint]) -> Result<Vec<Constraint>> {
        let mut needed: Vec<Constraint> = Vec::new();
        for constraint in constraints {
            if !needed.contains(constraint) && !self.implies(constraint)? {
                needed.push(constraint.clone());
            }
        }
        for position in (0..needed.len()).rev() {
            let others = needed[..position].iter().chain(&needed[position + 1..]);
            if needed.len() > 1 && self.with(others).implies(&needed[position])? {
                needed.remove(position);
            }
        }
        Ok(needed)
    }
}

/// The set of some constraints, with at least `width` dimensions.
pub(super) fn set_of(constraints: &[Constraint], width: usize) -> BasicSet {
    let used = constraints.iter().filter_map(|constraint| constraint.expression.last_dimension());
    let width = used.max().map_or(0, |last| last + 1).max(width);
    BasicSet::from_constraints(Tuple::anonymous(width), constraints.iter().cloned())
}

/// Constraints without these dimensions that follow from the given ones.
pub(super) fn shadow_of(
    constraints: &[Constraint],
    dimensions: Range<usize>,
) -> Result<Vec<Constraint>> {
    Ok(set_of(constraints, dimensions.end).eliminate_approximately(dimensions)?.constraints())
}

fn plainly_implies(known: &[Constraint], constraint: &Constraint) -> bool {
    let expression = &constraint.expression;
    if let Some(holds) = truth(constraint) {
        return holds;
    }
    known.iter().any(|fact| {
        fact == constraint
            || !constraint.is_equality
                && fact.expression.dimension_terms().eq(expression.dimension_terms())
                && (expression - &fact.expression).as_constant().is_some_and(|c| !c.is_negative())
    })
}

/// Whether a constraint without variables holds.
pub(super) fn truth(constraint: &Constraint) -> Option<bool> {
    let value = constraint.expression.as_constant()?;
    Some(if constraint.is_equality { value.is_zero() } else { !value.is_negative() })
}

/// The opposite of an inequality.
pub(super) fn negated(inequality: &Constraint) -> Constraint {
    Constraint::non_negative(-&inequality.expression - 1)
}

/// The same constraints, with each equality as two inequalities.
pub(super) fn inequalities(constraints: &[Constraint]) -> Vec<Constraint> {
    let mut result = Vec::new();
    for Constraint { expression, is_equality } in constraints {
        result.push(Constraint::non_negative(expression.clone()));
        if *is_equality {
            result.push(Constraint::non_negative(-expression));
        }
    }
    result
}

pub(super) fn pulled_back(constraints: &[Constraint], values: &[Aff]) -> Vec<Constraint> {
    let pull = |constraint: &Constraint| Constraint {
        expression: constraint.expression.pullback(values),
        is_equality: constraint.is_equality,
    };
    constraints.iter().map(pull).filter(|constraint| truth(constraint) != Some(true)).collect()
}

/// Dimensions `0..count` with those from `first` on moved up by `distance`: the induction variables
/// of a second instance that shares the first loops.
pub(super) fn second_inductions(count: usize, first: usize, distance: usize) -> Vec<Aff> {
    (0..count).map(|d| Aff::dimension(if d < first { d } else { d + distance })).collect()
}

pub(super) fn involves_from(aff: &Aff, first: usize) -> bool {
    aff.last_dimension().is_some_and(|last| last >= first)
}

pub(super) fn is_inside_floor(aff: &Aff, dimension: usize) -> bool {
    aff.floor_terms().any(|(floor, _)| floor.numerator.involves_dimension(dimension))
}
