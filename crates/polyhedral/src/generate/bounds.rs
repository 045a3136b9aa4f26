//! The values that one loop must run through to cover some pieces.

use std::slice::from_ref;

use scoplab_presburger::{Aff, Constraint, Error, Int, Result, Set, Stride, Tuple};

use super::facts::{Facts, inequalities, is_inside_floor, set_of};
use super::piece::{Piece, Shadow};
use crate::ast::Expr;

/// A superset of the values of one induction variable, given those before it.
pub(super) struct Bounds {
    /// What holds of every value.
    pub constraints: Vec<Constraint>,
    pub values: Values,
}

pub(super) enum Values {
    /// This one, where the guard holds of it.
    Single {
        value: Aff,
        guard: Vec<Constraint>,
    },
    Range {
        start: Expr,
        end: Expr,
        step: i64,
    },
}

/// Makes the start or the end of a loop from those bounds that lie on its side.
type Side = fn(&[Constraint], usize) -> Option<Expr>;
type Extremum = fn(Vec<Expr>) -> Option<Expr>;

/// The different shadows that the pieces have on the induction variables up to `induction`.
pub(super) fn distinct_shadows(pieces: &[Piece], induction: usize) -> Vec<Shadow> {
    let mut shadows = Vec::new();
    for piece in pieces {
        if !shadows.contains(piece.shadow(induction + 1)) {
            shadows.push(piece.shadow(induction + 1).clone());
        }
    }
    shadows
}

impl Bounds {
    pub fn covering(pieces: &[Piece], induction: usize, facts: &Facts) -> Result<Bounds> {
        let shadows = distinct_shadows(pieces, induction);
        let own = shadows.iter().map(|shadow| bounds_in(shadow, induction));
        let own: Vec<Vec<Constraint>> = own.collect::<Result<_>>()?;
        let mut constraints = common_bounds(&shadows, &own, facts)?;
        if let Some(single) = single_value(&constraints, induction, facts)? {
            return Ok(single);
        }
        constraints = facts.simplify(&constraints)?;
        let side = |side: Side, widest: Extremum, tightest: Extremum| -> Result<Expr> {
            let Some(shared) = side(&constraints, induction) else {
                let each = own.iter().map(|bounds| side(bounds, induction)).collect::<Option<_>>();
                return each.and_then(widest).ok_or(Error::Unbounded);
            };
            let each = own_limits(&own, &constraints, side, induction, facts)?;
            tightest([shared].into_iter().chain(widest(each)).collect()).ok_or(Error::Unbounded)
        };
        let mut start = side(start_of, Expr::min, Expr::max)?;
        let end = side(end_of, Expr::max, Expr::min)?;
        let mut step = 1;
        if let Some(Stride { stride, offset }) = common_stride(&shadows, induction, facts)?
            && let Some(small) = stride.to_i64()
        {
            start.map_affs(&|first| (first - &offset).ceil_div(&stride) * &stride + &offset);
            constraints
                .push(Constraint::zero((Aff::dimension(induction) - &offset).modulo(&stride)));
            step = small;
        }
        Ok(Bounds { constraints, values: Values::Range { start, end, step } })
    }
}

/// Whether each piece has one value of the induction variable, and these are not a constant apart.
pub(super) fn are_far_points(pieces: &[Piece], induction: usize, facts: &Facts) -> Result<bool> {
    let (shadows, mut points) = (distinct_shadows(pieces, induction), Vec::new());
    for shadow in shadows.iter().filter(|_| shadows.len() > 1) {
        match single_value(&bounds_in(shadow, induction)?, induction, facts)? {
            Some(Bounds { values: Values::Single { value, .. }, .. }) => points.push(value),
            _ => return Ok(false),
        }
    }
    Ok(points.windows(2).any(|pair| (&pair[0] - &pair[1]).as_constant().is_none()))
}

/// The inequalities of a shadow that bound the induction variable and do not hold it inside a
/// floor.
pub(super) fn bounds_in(shadow: &[Constraint], induction: usize) -> Result<Vec<Constraint>> {
    let mut all = inequalities(shadow);
    if all.iter().any(|bound| is_inside_floor(&bound.expression, induction)) {
        let relaxed = set_of(shadow, induction + 1).drop_floors_approximately()?;
        all.extend(inequalities(&relaxed.constraints()));
    }
    all.retain(|Constraint { expression, .. }| {
        expression.involves_dimension(induction) && !is_inside_floor(expression, induction)
    });
    Ok(all)
}

/// The bounds of any shadow that hold for all.
fn common_bounds(
    shadows: &[Shadow],
    own: &[Vec<Constraint>],
    facts: &Facts,
) -> Result<Vec<Constraint>> {
    let mut common: Vec<Constraint> = Vec::new();
    for bound in own.iter().flatten() {
        if !common.contains(bound) {
            common.push(bound.clone());
        }
    }
    for (shadow, own) in shadows.iter().zip(own) {
        let known = facts.with(shadow.iter());
        let mut kept = Vec::new();
        for bound in common {
            if own.contains(&bound) || known.implies(&bound)? {
                kept.push(bound);
            }
        }
        common = kept;
    }
    Ok(common)
}

/// Each shadow's own limit on one side, if all may stop far short of the shared bounds, and else none.
///
/// Without them, a loop whose only shared bound is a tile's would idle through the whole tile.
fn own_limits(
    own: &[Vec<Constraint>],
    shared: &[Constraint],
    side: Side,
    induction: usize,
    facts: &Facts,
) -> Result<Vec<Expr>> {
    let is_near_shared = |bound: &Constraint| {
        shared.iter().any(|other| (&bound.expression - &other.expression).as_constant().is_some())
    };
    if own.len() < 2 {
        return Ok(Vec::new());
    }
    let (known, mut limits) = (facts.with(shared), Vec::new());
    for bounds in own {
        let mut far = bounds.clone();
        far.retain(|bound| !is_near_shared(bound) && side(from_ref(bound), induction).is_some());
        match side(&known.simplify(&far)?, induction) {
            Some(limit) => limits.push(limit),
            None => return Ok(Vec::new()),
        }
    }
    Ok(limits)
}

/// A bound as `factor * induction + rest >= 0`.
fn split(bound: &Constraint, induction: usize) -> (Int, Aff) {
    let factor = bound.expression.dimension_coefficient(induction);
    let rest = &bound.expression - Aff::dimension(induction) * &factor;
    (factor, rest)
}

fn start_of(bounds: &[Constraint], induction: usize) -> Option<Expr> {
    let lower =
        bounds.iter().map(|b| split(b, induction)).filter(|(factor, _)| factor.is_positive());
    Expr::max(lower.map(|(factor, rest)| Expr::Affine((-rest).ceil_div(factor))).collect())
}

fn end_of(bounds: &[Constraint], induction: usize) -> Option<Expr> {
    let upper =
        bounds.iter().map(|b| split(b, induction)).filter(|(factor, _)| factor.is_negative());
    Expr::min(upper.map(|(factor, rest)| Expr::Affine(rest.floor_div(-factor) + 1)).collect())
}

/// Finds two opposite bounds that leave room for one value at most.
fn single_value(bounds: &[Constraint], induction: usize, facts: &Facts) -> Result<Option<Bounds>> {
    for upper in bounds {
        let (factor, rest) = split(upper, induction);
        let width = -factor;
        let is_close = |lower: &Constraint| {
            (&lower.expression + &upper.expression).as_constant().is_some_and(|gap| *gap < width)
        };
        if !width.is_positive() || !bounds.iter().any(is_close) {
            continue;
        }
        let lower = Constraint::non_negative(-&upper.expression + &width - 1);
        let mut constraints = vec![upper.clone(), lower];
        let guard = facts.with(&constraints).simplify(bounds)?;
        constraints.extend(guard.iter().cloned());
        let values = Values::Single { value: rest.floor_div(width), guard };
        return Ok(Some(Bounds { constraints, values }));
    }
    Ok(None)
}

fn common_stride(shadows: &[Shadow], induction: usize, facts: &Facts) -> Result<Option<Stride>> {
    let may_skip = |shadow: &Shadow| {
        shadow.iter().any(|Constraint { expression, .. }| {
            expression.has_floors() && expression.involves_dimension(induction)
        })
    };
    if !shadows.iter().all(may_skip) {
        return Ok(None);
    }
    let mut all = Set::empty(Tuple::anonymous(induction + 1));
    for shadow in shadows {
        let known = facts.with(shadow.iter());
        all = all.union(&set_of(known.constraints(), induction + 1).to_relation())?;
    }
    Ok(Some(all.stride(induction)?).filter(|found| found.stride > 1))
}
