//! The range of values that an expression takes in some pieces, as the subscript of a buffer.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Optimum, Result};

use super::facts::{Facts, inequalities, is_inside_floor, pulled_back, set_of, shadow_of};
use super::piece::Piece;
use crate::ast::Expr;

/// The values lie in `first..first + size`.
pub(super) struct Window {
    pub first: Aff,
    pub size: Expr,
}

/// An expression in the induction variables of a piece.
pub(super) type Value<'a> = (&'a Piece, Aff);

/// The narrowest window of constant size whose start depends on the given induction variables only.
pub(super) fn sliding_window(
    values: &[Value],
    inductions: &[usize],
    facts: &Facts,
) -> Result<Option<Window>> {
    let mut best: Option<(i64, Aff)> = None;
    for (candidate, _) in candidate_bounds(&values[..1], inductions, facts)? {
        let Some((least, most)) = offsets(values, &candidate, facts)? else { continue };
        let Some(size) = most.checked_sub(least).and_then(|span| span.checked_add(1)) else {
            continue;
        };
        if best.as_ref().is_none_or(|(narrowest, _)| size < *narrowest) {
            best = Some((size, candidate + least));
        }
    }
    Ok(best.map(|(size, first)| Window { first, size: Expr::Affine(Aff::constant(size)) }))
}

/// A window in terms of the parameters alone.
pub(super) fn fixed_window(values: &[Value], facts: &Facts) -> Result<Option<Window>> {
    let candidates = candidate_bounds(values, &[], facts)?;
    let mut first = None;
    for (candidate, _) in candidates.iter().filter(|(_, is_lower)| *is_lower) {
        if let Some(least) = extreme_offset(values, candidate, -1, facts)? {
            first = Some(candidate + least);
            break;
        }
    }
    let Some(first) = first else { return Ok(None) };
    // Pieces may have different last values; the window reaches the largest.
    let mut sizes = vec![Expr::Affine(Aff::constant(1))];
    for value in values {
        let own = candidate_bounds(std::slice::from_ref(value), &[], facts)?;
        let lasts = own.into_iter().filter(|(_, is_lower)| !is_lower);
        let Some(size) =
            Expr::min(lasts.map(|(last, _)| Expr::Affine(last - &first + 1)).collect())
        else {
            return Ok(None);
        };
        sizes.push(size);
    }
    Ok(Expr::max(sizes).map(|size| Window { first, size }))
}

/// Bounds that each hold of one of the values, in terms of the given induction variables, and
/// whether each is a lower one.
fn candidate_bounds(
    values: &[Value],
    inductions: &[usize],
    facts: &Facts,
) -> Result<Vec<(Aff, bool)>> {
    let mut candidates = Vec::new();
    for (piece, value) in values {
        // The kept induction variables come first, then the value, then the induction variables to
        // eliminate.
        let slot = inductions.len();
        let place =
            |d: usize| inductions.iter().position(|&kept| kept == d).unwrap_or(slot + 1 + d);
        let moved: Vec<Aff> = (0..piece.depth()).map(|d| Aff::dimension(place(d))).collect();
        let mut graph = pulled_back(facts.with(piece.exact().iter()).constraints(), &moved);
        graph.push(Constraint::equal(&Aff::dimension(slot), &value.pullback(&moved)));
        let mut shadow = shadow_of(&graph, slot + 1..slot + 1 + piece.depth())?;
        if shadow.iter().any(|bound| is_inside_floor(&bound.expression, slot)) {
            shadow = set_of(&shadow, slot + 1).drop_floors_approximately()?.constraints();
        }
        let mut back: Vec<Aff> = inductions.iter().map(|&d| Aff::dimension(d)).collect();
        back.push(Aff::constant(0));
        for Constraint { expression, .. } in inequalities(&shadow) {
            let (factor, rest) =
                (expression.dimension_coefficient(slot), expression.pullback(&back));
            let candidate = match factor.signum() {
                0 => continue,
                1 => ((-rest).ceil_div(factor), true),
                _ => (rest.floor_div(-factor), false),
            };
            if !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
    }
    candidates.lean_sort_by_key(|(bound, is_lower)| (!is_lower, bound.has_floors()));
    Ok(candidates)
}

fn offsets(values: &[Value], base: &Aff, facts: &Facts) -> Result<Option<(i64, i64)>> {
    let Some(most) = extreme_offset(values, base, 1, facts)? else { return Ok(None) };
    Ok(extreme_offset(values, base, -1, facts)?.map(|least| (least, most)))
}

/// The largest (for sign 1) or least (for -1) distance of a value from `base`, if that is bounded.
fn extreme_offset(values: &[Value], base: &Aff, sign: i64, facts: &Facts) -> Result<Option<i64>> {
    let mut largest = None;
    for (piece, value) in values {
        let points = set_of(facts.with(piece.exact().iter()).constraints(), piece.depth());
        match points.to_relation().maximum(&((value - base) * sign))? {
            Optimum::Empty => {}
            Optimum::Value(offset) if offset.abs() < i64::MAX => {
                largest = largest.max(offset.to_i64());
            }
            _ => return Ok(None),
        }
    }
    Ok(largest.map(|offset| offset * sign))
}
