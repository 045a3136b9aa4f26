//! Finds the accesses that leave their array.

use std::collections::BTreeSet;

use scoplab_presburger::{Aff, Optimum, Result, Set};

use crate::extract::Hints;
use crate::model::{Access, AccessId, Array, Hazard, Model, Severity, Storage};
use crate::polynomial::Polynomial;
use crate::sets::{empty, is_within, join, lift, meet, minus, non_negative, pull, tidy};
use crate::shape::by_array;
use crate::{Proviso, Side};

pub fn check(model: &mut Model, hints: &Hints, provisos: &mut BTreeSet<Proviso>) -> Result<()> {
    let mut hazards = Vec::new();
    for (id, accesses) in by_array(model) {
        let array = &model.arrays[id];
        if array.is_whole {
            continue;
        } else if array.sizes.iter().all(Option::is_none) {
            if array.storage == Storage::Shared && reaches_further(model, hints, &accesses)? {
                provisos.insert(Proviso::ReachesFurther(array.key.0.to_string()));
            }
            continue;
        }
        for access in accesses.iter().map(|&id| &model.accesses[id]) {
            let own = array.sizes[access.place.side.index()].iter();
            let size = own.chain(array.sizes.iter().flatten()).next().expect("one is known");
            for (piece, bytes) in size {
                let instances =
                    meet(&meet(&model.regions[access.region].domain, piece)?, &model.context)?;
                let (set, is_exact) = outside(model, array, access, &instances, bytes)?;
                if !set.is_empty()? {
                    let severity = match (array.is_size_a_hint, is_exact && access.is_certain) {
                        (true, _) => Severity::Overrun,
                        (false, true) => Severity::Certain,
                        (false, false) => Severity::Possible,
                    };
                    let message = format!("this leaves the bounds of `{}`", array.key.0);
                    hazards.push(Hazard { set, severity, place: access.place, message });
                }
            }
        }
    }
    model.hazards.extend(hazards);
    Ok(())
}

/// The instances that leave an array of so many bytes, and whether those are not too many.
fn outside(
    model: &Model,
    array: &Array,
    access: &Access,
    instances: &Set,
    bytes: &Polynomial,
) -> Result<(Set, bool)> {
    let symbols = &model.symbols;
    let rows: Vec<Polynomial> = array.rows.iter().map(|row| symbols.with_constants(row)).collect();
    if rows.iter().all(|row| row.as_constant().is_some())
        && let Some(inside) = symbols.in_range(&access.address.offset, access.ty.bytes(), bytes)?
    {
        return Ok((minus(instances, &inside)?, true));
    }
    // A buffer is often allocated for the longest row, and used with shorter ones.
    let mut longest = Vec::new();
    for row in &rows {
        let mut most = Some(Polynomial::constant(1));
        for (set, length) in symbols.affine(row)?.unwrap_or_default() {
            most = match (most, meet(instances, &set)?.maximum(&length)?) {
                (Some(most), Optimum::Value(value)) => Some(most.max(Polynomial::constant(value))),
                (most, Optimum::Empty) => most,
                _ => None,
            };
        }
        longest.push(most.unwrap_or_else(|| row.clone()));
    }
    let mut result = (instances.clone(), false);
    for (rows, are_exact) in [(rows, true), (longest, false)] {
        let (mut count, mut is_exact) = (symbols.with_constants(bytes), are_exact);
        let mut inside = crate::sets::universe(0);
        for divisor in [Polynomial::constant(array.unit)].iter().chain(&rows) {
            let (quotient, remainder) = match (count.as_affine(), divisor.as_constant()) {
                (Some(aff), Some(divisor)) => {
                    (aff.floor_div(divisor).into(), Polynomial::default())
                }
                _ => count.divide(divisor),
            };
            is_exact &= remainder == Polynomial::default();
            inside = meet(&inside, &symbols.non_negative(&remainder)?.unwrap_or(empty(0)))?;
            count = quotient;
        }
        let mut fitting = empty(0);
        for (set, subscripts) in &access.subscripts {
            let first = subscripts.first().cloned().unwrap_or_default().into();
            let width = if rows.is_empty() { access.ty.bytes() / array.unit } else { 1 };
            let range = symbols.in_range(&first, width, &count)?;
            is_exact &= range.is_some();
            fitting = join(&fitting, &meet(set, &range.unwrap_or(empty(0)))?)?;
        }
        result = (minus(&result.0, &meet(&inside, &fitting)?)?, is_exact);
        if is_exact || result.0.is_empty()? {
            break;
        }
    }
    Ok(result)
}

/// Whether the second version touches a row or an element beyond all that the first one does.
fn reaches_further(model: &Model, hints: &Hints, accesses: &[AccessId]) -> Result<bool> {
    let (mut below, mut above) = (empty(1), non_negative(Aff::dimension(0)));
    let context = meet(&model.context, &hints.sizes_from(1))?;
    let mut reach = None;
    for access in accesses.iter().map(|&id| &model.accesses[id]) {
        for (set, subscripts) in &access.subscripts {
            let instances = meet(&meet(&model.regions[access.region].domain, set)?, &context)?;
            let own = subscripts.get(access.address.rows.len()).cloned().unwrap_or_default();
            let count = instances.dimension_count();
            if access.place.side == Side::First {
                let (wide, other) = (lift(&instances, count + 1), Aff::dimension(count));
                let side = |room: Aff| Ok(meet(&wide, &non_negative(room))?.project_out(0..count));
                below = join(&below, &side(&own - &other)?)?;
                above = join(&above, &side(&other - &own)?)?;
                continue;
            }
            if reach.is_none() {
                reach = Some(tidy(&meet(&tidy(&below)?, &tidy(&above)?)?)?);
            }
            if !is_within(&instances, &pull(reach.as_ref().expect("just set"), &[own], count)?)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
