//! Presburger formulas as the parser finds them, and the sets that they describe.

use std::ops::Range;

use crate::space::Space;
use crate::{Constraint, Result, Set, budget};

/// Quantified variables are dimensions after those of the tuples.
#[derive(Clone)]
pub(super) enum Formula {
    Atom(Constraint),
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Not(Box<Formula>),
    Exists(Range<usize>, Box<Formula>),
}

impl Formula {
    pub const TRUE: Formula = Formula::All(Vec::new());

    /// The disjunction of some conjunctions.
    pub fn of_cases(mut cases: Vec<Vec<Constraint>>) -> Formula {
        let all =
            |case: Vec<Constraint>| Formula::All(case.into_iter().map(Formula::Atom).collect());
        if cases.len() == 1 {
            all(cases.remove(0))
        } else {
            Formula::Any(cases.into_iter().map(all).collect())
        }
    }

    pub fn and(self, other: Formula) -> Formula {
        match (self, other) {
            (Formula::All(none), other) if none.is_empty() => other,
            (Formula::All(mut own), Formula::All(theirs)) => {
                own.extend(theirs);
                Formula::All(own)
            }
            (Formula::All(mut own), other) => {
                own.push(other);
                Formula::All(own)
            }
            (own, other) => Formula::All(vec![own]).and(other),
        }
    }

    pub fn negated(self) -> Formula {
        Formula::Not(Box::new(self))
    }

    pub fn size(&self) -> usize {
        match self {
            Formula::Atom(constraint) => 1 + constraint.expression.terms().len(),
            Formula::All(parts) | Formula::Any(parts) => {
                1 + parts.iter().map(Formula::size).sum::<usize>()
            }
            Formula::Not(inner) | Formula::Exists(_, inner) => 1 + inner.size(),
        }
    }

    pub fn into_set(self, space: &Space) -> Result<Set> {
        budget::spend(space.width() as u64)?;
        match self {
            Formula::Atom(constraint) => Ok(Set::from_cases(space.clone(), &[vec![constraint]])),
            Formula::All(parts) => {
                let (mut atoms, mut others) = (Vec::with_capacity(parts.len()), Vec::new());
                for part in parts {
                    match part {
                        Formula::Atom(constraint) => atoms.push(constraint),
                        other => others.push(other),
                    }
                }
                let first = Set::from_cases(space.clone(), &[atoms]);
                others.into_iter().try_fold(first, |all, part| match part {
                    Formula::Not(inner) => all.subtract(&inner.into_set(space)?),
                    _ => all.intersect(&part.into_set(space)?),
                })
            }
            Formula::Any(parts) => {
                let none = Set::new(space.clone(), []);
                parts.into_iter().try_fold(none, |all, part| Ok(all.united(&part.into_set(space)?)))
            }
            Formula::Not(inner) => inner.into_set(space)?.complement(),
            Formula::Exists(variables, inner) => Ok(inner.into_set(space)?.eliminate(variables)),
        }
    }
}
