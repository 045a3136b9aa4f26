//! Small operations on iteration domains.

use scoplab_presburger::{Aff, Constraint, Result, Set};

pub fn constrained(set: &Set, constraints: &[Constraint]) -> Set {
    constraints.iter().fold(set.clone(), |set, constraint| set.constrain(constraint))
}

pub fn universe_like(set: &Set) -> Set {
    Set::universe(set.tuple().clone())
}

pub fn empty_like(set: &Set) -> Set {
    Set::empty(set.tuple().clone())
}

/// The same set with few disjuncts: one, if its hull adds no point.
pub fn simplified(set: &Set) -> Result<Set> {
    let coalesced = set.coalesce()?;
    if coalesced.disjunct_count() > 1 {
        let hull = coalesced.unshifted_simple_hull()?.to_relation();
        if hull.is_subset(&coalesced)? {
            return hull.coalesce();
        }
    }
    Ok(coalesced)
}

/// Inequalities of which one holds exactly where the constraint does not.
pub fn negations(constraint: &Constraint) -> Vec<Constraint> {
    let below = Constraint::non_negative(-&constraint.expression - 1);
    let above = || Constraint::non_negative(&constraint.expression - 1);
    std::iter::once(below).chain(constraint.is_equality.then(above)).collect()
}

/// The constraints of each disjunct.
pub fn alternatives(set: &Set) -> Result<Vec<Vec<Constraint>>> {
    Ok(set.disjuncts()?.iter().map(|part| part.constraints()).collect())
}

/// The first `count` dimensions.
pub fn dimensions(count: usize) -> Vec<Aff> {
    (0..count).map(Aff::dimension).collect()
}
