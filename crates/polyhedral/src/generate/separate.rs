//! Splits the range of a loop, so that its parts need fewer guards.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Result};

use super::bounds::{bounds_in, distinct_shadows};
use super::facts::{Facts, negated, pulled_back, second_inductions};
use super::piece::Piece;

/// With more different shadows than this, a loop keeps its guards: the work is quadratic.
const MOST_SHADOWS: usize = 10;

/// Groups the pieces so that each group's values of the induction variable all come before the next
/// group's.
pub(super) fn consecutive_groups(
    pieces: Vec<Piece>,
    induction: usize,
    facts: &Facts,
) -> Result<Vec<Vec<Piece>>> {
    let shadows = distinct_shadows(&pieces, induction);
    let count = shadows.len();
    if count == 1 || count > MOST_SHADOWS {
        return Ok(vec![pieces]);
    }
    let second = second_inductions(induction + 1, induction, 1);
    let not_later = Constraint::less_equal(&Aff::dimension(induction), &second[induction]);
    // `precedes[a][b]`: a value of `a` is not after one of `b`, or so by way of others.
    let mut precedes = vec![vec![false; count]; count];
    for (a, first) in shadows.iter().enumerate() {
        let first = facts.with(first.iter().chain([&not_later]));
        for (b, other) in shadows.iter().enumerate() {
            precedes[a][b] = a == b || !first.with(&pulled_back(other, &second)).is_impossible()?;
        }
    }
    for via in 0..count {
        for (a, b) in (0..count * count).map(|pair| (pair / count, pair % count)) {
            precedes[a][b] |= precedes[a][via] && precedes[via][b];
        }
    }
    // Members of a cycle share a key, and whatever precedes them has fewer predecessors.
    let key = |piece: &Piece| {
        let own = shadows.iter().position(|shadow| shadow == piece.shadow(induction + 1))?;
        let predecessors = (0..count).filter(|&other| precedes[other][own]).count();
        Some((predecessors, (0..count).find(|&other| precedes[own][other] && precedes[other][own])))
    };
    let mut keyed: Vec<_> = pieces.into_iter().map(|piece| (key(&piece), piece)).collect();
    keyed.lean_sort_by_key(|(key, _)| *key);
    let groups = keyed.chunk_by(|a, b| a.0 == b.0);
    Ok(groups.map(|group| group.iter().map(|(_, piece)| piece.clone()).collect()).collect())
}

/// The bounds on the induction variable between which all the pieces run, if they differ and
/// overlap.
pub(super) fn common_core(
    pieces: &[Piece],
    induction: usize,
    facts: &Facts,
) -> Result<Option<Vec<Constraint>>> {
    let shadows = distinct_shadows(pieces, induction);
    if shadows.len() == 1 || shadows.len() > MOST_SHADOWS {
        return Ok(None);
    }
    let mut core = Vec::new();
    for shadow in &shadows {
        core.extend(bounds_in(shadow, induction)?);
    }
    if facts.with(&core).is_impossible()? {
        return Ok(None);
    }
    facts.simplify(&core).map(Some)
}

/// The parts of the pieces that come before a range of the induction variable, and those that come
/// after.
pub(super) fn around(
    pieces: &[Piece],
    range: &[Constraint],
    induction: usize,
    facts: &Facts,
) -> Result<[Vec<Piece>; 2]> {
    let is_lower = |bound: &&Constraint| bound.expression.dimension_coefficient(induction) > 0;
    let (lower, upper): (Vec<_>, Vec<_>) = range.iter().partition(is_lower);
    let mut sides = [Vec::new(), Vec::new()];
    for piece in pieces {
        let mut passed: Vec<Constraint> = Vec::new();
        for (side, bounds) in sides.iter_mut().zip([&lower, &upper]) {
            for &bound in bounds {
                if piece.exact().contains(bound) {
                    continue;
                }
                let outside = [&passed[..], &[negated(bound)]].concat();
                if let Some(part) = piece.restricted(&outside, facts)? {
                    side.push(part);
                    passed.push(bound.clone());
                }
            }
        }
    }
    Ok(sides)
}
