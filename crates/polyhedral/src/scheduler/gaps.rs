//! Rows that put statements so far apart that their loop would mostly run through the gap.
//!
//! Such a row is valid, and arises where one loop counts from a huge constant or from a parameter
//! while a dependence bounds another statement's place on one side only.

use std::collections::BTreeMap;

use scoplab_presburger::{Aff, Constraint, Int, Optimum, Result, Set};

use super::part::Part;
use crate::model::{Model, StatementId};

/// Rows are tried with all parameters small, and with each in turn huge.
const SMALL: i64 = 64;
const HUGE: i64 = 1 << 24;
/// A gap may be this long, plus a multiple of the iterations that do work.
const HARMLESS_GAP: i64 = 1 << 12;
const GAP_PER_ITERATION: i64 = 16;

type Extent = Option<(Int, Int)>;

pub(super) fn leaves_gap(
    model: &Model,
    part: &Part,
    row: &BTreeMap<StatementId, Aff>,
) -> Result<bool> {
    let mut places = row.iter().map(|(&id, place)| (&model[id].loops, place));
    let first = places.next();
    if places.all(|place| Some(place) == first) {
        return Ok(false);
    }
    let statements: Vec<(&Set, &Aff)> =
        row.iter().map(|(id, place)| (&part.scopes[id].instances, place)).collect();
    let at_small = statements.iter().map(|&(instances, place)| extent(instances, place, None));
    let at_small: Vec<Extent> = at_small.collect::<Result<_>>()?;
    if is_sparse(&at_small) {
        return Ok(true);
    }
    for huge in &model.parameters {
        let mut extents = at_small.clone();
        for (&(instances, place), known) in statements.iter().zip(&mut extents) {
            if instances.involves_parameter(huge) || place.involves_parameter(huge) {
                *known = extent(instances, place, Some(huge))?;
            }
        }
        if is_sparse(&extents) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The least and the greatest place, if there are instances at these sizes.
fn extent(instances: &Set, place: &Aff, huge: Option<&str>) -> Result<Extent> {
    let mut sample = instances.with_parameters(place.parameters());
    for name in sample.parameters().to_vec() {
        let (least, greatest) = if huge == Some(&name) { (HUGE, HUGE) } else { (-SMALL, SMALL) };
        let value = Aff::parameter(&name);
        sample = sample.constrain(&Constraint::non_negative(&value - least));
        sample = sample.constrain(&Constraint::non_negative(-value + greatest));
    }
    Ok(match (sample.minimum(place)?, sample.maximum(place)?) {
        (Optimum::Value(least), Optimum::Value(greatest)) => Some((least, greatest)),
        _ => None,
    })
}

fn is_sparse(extents: &[Extent]) -> bool {
    let known = || extents.iter().flatten();
    let iterations = known().fold(Int::from(0), |sum, (least, greatest)| sum + (greatest - least));
    let (first, last) = (known().map(|it| &it.0).min(), known().map(|it| &it.1).max());
    first
        .zip(last)
        .is_some_and(|(first, last)| last - first > iterations * GAP_PER_ITERATION + HARMLESS_GAP)
}
