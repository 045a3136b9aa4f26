//! Makes tile loops count points instead of tiles, as people write them: `i_tile += 32`.

use scoplab_presburger::{Aff, Floor, Int};

use crate::ast::{For, Node};

pub(super) fn count_tiles_in_points(node: &mut Node) {
    // Inner loops go first: scaling their bounds makes the outer induction variables' factors
    // divisible.
    node.blocks_mut().into_iter().flatten().for_each(count_tiles_in_points);
    let Node::For(For { tile_size: Some(size), dimension, start, end, step, body, .. }) = node
    else {
        return;
    };
    let Some(scaled_step) = step.checked_mul(*size) else { return };
    *step = scaled_step;
    let size = Int::from(*size);
    start.map_affs(&|first| first * &size);
    end.map_affs(&|end| scaled_end(end, &size));
    for node in body {
        node.for_each_mut(&mut |node| {
            let Node::If(condition, ..) = node else { return };
            for constraint in condition.alternatives.iter_mut().flatten() {
                let factor = constraint.expression.dimension_coefficient(*dimension);
                constraint.expression = &constraint.expression * size.floor_div(&size.gcd(&factor));
            }
        });
        node.map_affs(&|aff| in_points(aff, *dimension, &size));
    }
}

/// An end for `size * induction` that lets through the same values as `end` does for the induction
/// variable.
fn scaled_end(end: &Aff, size: &Int) -> Aff {
    let floors: Vec<_> = end.floor_terms().collect();
    match floors[..] {
        [(floor, factor)] if factor.is_one() && size.modulo(&floor.denominator).is_zero() => {
            let rest = end - floor.numerator.floor_div(&floor.denominator) - 1;
            rest * size + &floor.numerator * size.floor_div(&floor.denominator) + 1
        }
        _ => end * size,
    }
}

/// Replaces the induction variable with `induction / size`, which is exact.
fn in_points(aff: &Aff, dimension: usize, size: &Int) -> Aff {
    if !aff.involves_dimension(dimension) {
        return aff.clone();
    }
    let induction = Aff::dimension(dimension);
    let factor = aff.dimension_coefficient(dimension);
    let mut result = aff - &induction * &factor;
    for (floor, weight) in aff.floor_terms() {
        let inner = floor.numerator.dimension_coefficient(dimension);
        let widen = size.floor_div(&size.gcd(&inner));
        let numerator = in_points(&(&floor.numerator * &widen), dimension, size);
        let new = numerator.floor_div(&floor.denominator * &widen);
        result = result + (new - floor.numerator.floor_div(&floor.denominator)) * weight;
    }
    if factor.modulo(size).is_zero() {
        return result + induction * factor.floor_div(size);
    }
    // A floor that is there already can take the exact quotient in.
    let fits = |(floor, weight): &(&Floor, &Int)| {
        weight.is_one() && (&factor * &floor.denominator).modulo(size).is_zero()
    };
    match result.floor_terms().find(fits) {
        Some((Floor { numerator, denominator }, _)) => {
            let widened = numerator + induction * (&factor * denominator).floor_div(size);
            &result - numerator.floor_div(denominator) + widened.floor_div(denominator)
        }
        None => &result + induction.floor_div(size) * &factor,
    }
}
