//! Sets whose coordinates are parameters, and the ranges of values on them.

use scoplab_polyhedral::ast::Expr;
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Filter, Member};
use scoplab_presburger::{Aff, Constraint, Error, Result, Set, Tuple};

pub use crate::plan::image;
use crate::plan::instances;

/// The parameters that a kernel adds to those of the model. No name of C starts as theirs do.
#[derive(Clone, Copy)]
pub enum Name {
    /// The value of a coordinate of the nest.
    Coordinate(usize),
    /// Its first value in the current tile or chunk.
    First(usize),
    /// The position along it in a register tile.
    Point(usize),
    /// A subscript of the element that is being copied.
    Subscript(usize),
}

impl Name {
    pub fn text(self) -> String {
        match self {
            Name::Coordinate(at) => format!("#{at}"),
            Name::First(at) => format!("#first{at}"),
            Name::Point(at) => format!("#point{at}"),
            Name::Subscript(at) => format!("#subscript{at}"),
        }
    }

    pub fn aff(self) -> Aff {
        Aff::parameter(&self.text())
    }
}

pub fn coordinates(count: usize) -> Vec<Aff> {
    (0..count).map(|at| Name::Coordinate(at).aff()).collect()
}

/// The instances of a statement in which some outermost loops have the values of the coordinates.
pub fn at_coordinates(
    model: &Model,
    filter: &Filter,
    id: StatementId,
    loops: &[Member],
) -> Result<Set> {
    let equalities = loops.iter().zip(coordinates(loops.len()));
    let all = instances(model, filter, id)?;
    Ok(equalities
        .fold(all, |set, (member, at)| set.constrain(&Constraint::equal(&member.of(id), &at))))
}

pub fn union(tuple: Tuple, sets: impl Iterator<Item = Result<Set>>) -> Result<Set> {
    let mut all = Set::empty(tuple.clone());
    for set in sets {
        all = all.union(&set?.with_tuple(tuple.clone()))?;
    }
    all.coalesce()
}

/// The start and the end of a range that holds all the values of a set of one dimension. Each
/// convex part gives its own bounds, so these need no case distinctions.
pub fn range(values: &Set, context: &Set) -> Result<[Expr; 2]> {
    let (mut starts, mut ends) = (Vec::new(), Vec::new());
    for part in values.drop_existentials_approximately()?.coalesce()?.disjuncts()? {
        if part.to_relation().intersect_params(context)?.is_empty()? {
            continue;
        }
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for Constraint { expression, is_equality } in part.remove_redundancies()?.constraints() {
            let signs: &[i64] = if is_equality { &[1, -1] } else { &[1] };
            for bound in signs.iter().map(|&sign| &expression * sign) {
                let factor = bound.dimension_coefficient(0);
                let rest = bound.substitute_dimension(0, &Aff::default());
                match factor.signum() {
                    1 => lower.push(Expr::Affine((-rest).ceil_div(factor))),
                    -1 => upper.push(Expr::Affine(rest.floor_div(-factor) + 1)),
                    _ => {}
                }
            }
        }
        starts.push(Expr::max(lower).ok_or(Error::Unbounded)?);
        ends.push(Expr::min(upper).ok_or(Error::Unbounded)?);
    }
    let zero = || Expr::Affine(Aff::default());
    Ok([Expr::min(starts).unwrap_or_else(zero), Expr::max(ends).unwrap_or_else(zero)])
}

/// The range of a loop over some statements, for given values of the loops around it.
pub fn range_of_loop(
    model: &Model,
    filter: &Filter,
    outer: &[Member],
    member: &Member,
    restrict: &dyn Fn(StatementId, Set) -> Set,
) -> Result<[Expr; 2]> {
    let values = filter.keys().map(|&id| {
        image(&restrict(id, at_coordinates(model, filter, id, outer)?), vec![member.of(id)])
    });
    range(&union(Tuple::anonymous(1), values)?, &model.context)
}
