//! Replacing pairs of conjunctions by one (after Verdoolaege, "Integer set coalescing").
//!
//! The candidate for a pair is bounded by the constraints of each that hold on the other. If one
//! sticks out of the other by a single layer, its constraints are also *wrapped*: turned around
//! their edge in that layer until they hold on both. A candidate contains the pair, and replaces it
//! if it is shown to have no further integer point.

use super::{Conjunction, Images};
use crate::memo::{Operation, remembered};
use crate::row::Row;
use crate::solver::{Depth, Fraction, System, Tableau};
use crate::{Int, Result};

/// One of a pair, in columns that both share.
struct Side {
    /// Both sides of each equality, then the inequalities.
    rows: Vec<Row>,
    equality_sides: usize,
    tableau: Tableau,
}

/// The constraints of one side, by whether they hold on the other.
#[derive(Default)]
struct Verdicts {
    valid: Vec<Row>,
    cutting: Vec<Row>,
    /// Those of the cutting ones beyond which the other has a single layer.
    layers: Vec<Row>,
}

/// The same union in as few conjunctions as pairwise merging finds. They have no existentials.
pub(crate) fn coalesce(parts: &[Conjunction]) -> Result<Vec<Conjunction>> {
    remembered(Operation::Coalesce, [parts, &[]], &|| merge_pairs(parts))
}

fn merge_pairs(parts: &[Conjunction]) -> Result<Vec<Conjunction>> {
    if let [part] = parts {
        return Ok(Vec::from_iter(part.clone().tidied()?));
    }
    let mut done: Vec<(Conjunction, Option<Side>)> = Vec::new();
    for part in parts {
        let mut next = part.clone().tidied()?;
        let mut position = done.len();
        while let Some(part) = next.take() {
            let mut side = None;
            for index in (0..done.len()).rev() {
                let (other, other_side) = &mut done[index];
                next = if cross_deeply(other, &part) {
                    None
                } else if other.locals == part.locals {
                    merge(&part, Side::of(other, other_side)?, Side::of(&part, &mut side)?)?
                } else {
                    merge_with_different_divisions(other, &part)?
                };
                if next.is_some() {
                    done.remove(index);
                    position = position.min(index);
                    break;
                }
            }
            if next.is_none() {
                done.insert(position.min(done.len()), (part, side));
            }
        }
    }
    Ok(done.into_iter().map(|(part, _)| part).collect())
}

/// Whether each sticks out of the other by more than a layer, in directions that are not opposite.
/// The candidate then has a corner that is in neither, unless other constraints happen to cut it off.
fn cross_deeply(a: &Conjunction, b: &Conjunction) -> bool {
    let bounds = |part: &'_ Conjunction, row: &Row| row.len() <= part.visible;
    let is_passed = |row: &Row, other: &Conjunction| {
        let mut theirs = other.system.inequalities.iter();
        theirs.any(|it| it.is_parallel(1, row) && it.get(0) - row.get(0) > 1)
    };
    let mut of_a = a.system.inequalities.iter().filter(|row| bounds(a, row) && is_passed(row, b));
    of_a.any(|first| {
        let mut of_b = b.system.inequalities.iter().filter(|row| bounds(b, row));
        of_b.any(|second| !second.is_parallel(-1, first) && is_passed(second, a))
    })
}

fn merge_with_different_divisions(a: &Conjunction, b: &Conjunction) -> Result<Option<Conjunction>> {
    let mut frame = a.clone();
    let theirs = frame.import(b, Images::identity(a.visible));
    merge(&frame, &mut Side::new(&frame, &a.system)?, &mut Side::new(&frame, &theirs)?)
}

/// Only the columns of `frame` count, not its constraints.
fn merge(frame: &Conjunction, a: &mut Side, b: &mut Side) -> Result<Option<Conjunction>> {
    let has_locals = !frame.locals.is_empty();
    let Some(of_a) = a.judge(b, has_locals)? else { return Ok(None) };
    let bounded_by = |inequalities: Vec<Row>| Conjunction {
        visible: frame.visible,
        locals: frame.locals.clone(),
        system: System { equalities: Vec::new(), inequalities },
    };
    if of_a.cutting.is_empty() {
        return Ok(Some(bounded_by(of_a.valid).normalized()));
    }
    let Some(of_b) = b.judge(a, has_locals)? else { return Ok(None) };
    if of_b.cutting.is_empty() {
        return Ok(Some(bounded_by(of_b.valid).normalized()));
    }
    let sticks_out_by_a_layer = [&of_a, &of_b].iter().any(|it| it.layers == it.cutting);
    let mut candidate = bounded_by([of_a.valid, of_b.valid].concat());
    let mut tableau = candidate.tableau()?;
    if may_exceed(&tableau, &of_a.cutting, &of_b.cutting)? {
        if !sticks_out_by_a_layer {
            return Ok(None);
        }
        let mut wrapped = wrap(frame, a, &of_a.layers, b, &of_b.cutting)?;
        wrapped.extend(wrap(frame, b, &of_b.layers, a, &of_a.cutting)?);
        wrapped.iter().try_for_each(|row| tableau.add_inequality(row).map(drop))?;
        if wrapped.is_empty() || may_exceed(&tableau, &of_a.cutting, &of_b.cutting)? {
            return Ok(None);
        }
        candidate.system.inequalities.extend(wrapped);
    }
    candidate.normalized().tidied()
}

/// Whether some integer point may violate one row of each list.
fn may_exceed(tableau: &Tableau, first: &[Row], second: &[Row]) -> Result<bool> {
    for row in first {
        let outside = tableau.with(&row.complement())?;
        for other in second.iter().filter(|_| !outside.is_empty()) {
            if outside.may_admit(&other.complement())? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Constraints that hold on both sides, from each layer by which `guest` sticks out of `host`.
fn wrap(
    frame: &Conjunction,
    host: &Side,
    host_layers: &[Row],
    guest: &mut Side,
    guest_cutting: &[Row],
) -> Result<Vec<Row>> {
    let mut wrapped = Vec::new();
    // Steeper constraints than the given ones would make the result harder than the pair.
    let steepest = host.rows.iter().chain(&guest.rows).map(steepness).max().unwrap_or_default();
    for bound in host_layers {
        let layer = bound.shifted(1);
        let mut ratios = ratio_tableau(frame, host, &layer)?;
        let (flat, others) = guest.rows.split_at(guest.equality_sides);
        for row in flat.iter().chain(others.iter().filter(|row| guest_cutting.contains(row))) {
            let Some(least) = ratios.minimum(&homogeneous(row, frame.width()))? else { continue };
            let Fraction { numerator, denominator } = least;
            let mut turned = row.clone();
            turned.combine(&denominator, &-numerator, &layer);
            turned.tighten();
            if steepness(&turned) <= steepest && guest.tableau.implies(&turned)? {
                wrapped.push(turned);
            }
        }
        wrapped.push(layer);
    }
    Ok(wrapped)
}

fn steepness(row: &Row) -> Int {
    row.entries().skip(1).map(|entry| entry.abs()).max().unwrap_or_default()
}

/// With the constant as the coefficient of a further variable.
fn homogeneous(row: &Row, width: usize) -> Row {
    let mut result = row.clone();
    result.set(width, row.get(0));
    result.set(0, Int::ZERO);
    result
}

/// On this tableau a homogeneous row takes the values that `row / divisor` takes on the side
/// (Charnes and Cooper's transformation). The divisor is positive there.
fn ratio_tableau(frame: &Conjunction, side: &Side, divisor: &Row) -> Result<Tableau> {
    let width = frame.width();
    let bounds = frame.divisions().flat_map(|(column, division)| division.bounds(column));
    let rows = side.rows.iter().cloned().chain(bounds).chain([Row::unit(0)]);
    let inequalities = rows.map(|row| homogeneous(&row, width)).collect();
    let equalities = vec![homogeneous(divisor, width).shifted(-1)];
    Tableau::new(width + 1, &System { equalities, inequalities })
}

impl Side {
    fn new(frame: &Conjunction, system: &System) -> Result<Side> {
        let (rows, tableau) = (system.half_spaces().collect(), frame.tableau_of(system)?);
        Ok(Side { rows, equality_sides: 2 * system.equalities.len(), tableau })
    }

    fn of<'s>(part: &Conjunction, known: &'s mut Option<Side>) -> Result<&'s mut Side> {
        let side = known.take().map_or_else(|| Side::new(part, &part.system), Ok)?;
        Ok(known.insert(side))
    }

    /// None if a gap lies between the two. With locals, a congruence may bridge it.
    fn judge(&self, other: &mut Side, has_locals: bool) -> Result<Option<Verdicts>> {
        let mut verdicts = Verdicts::default();
        for row in &self.rows {
            let is_stricter = |it: &Row| it.is_parallel(1, row) && it.get(0) <= row.get(0);
            let depth = match other.rows.iter().any(is_stricter) {
                true => Depth::None,
                false => other.tableau.depth(row, has_locals)?,
            };
            if depth == Depth::None
                || has_locals
                    && depth != Depth::Unbounded
                    && !other.tableau.may_admit(&row.complement())?
            {
                verdicts.valid.push(row.clone());
            } else if !has_locals
                && depth != Depth::Layer
                && other.tableau.implies(&row.negated().shifted(-2))?
            {
                return Ok(None);
            } else {
                verdicts.cutting.push(row.clone());
                verdicts.layers.extend((depth == Depth::Layer).then(|| row.clone()));
            }
        }
        Ok(Some(verdicts))
    }
}
