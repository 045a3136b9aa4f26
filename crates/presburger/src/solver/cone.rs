//! Polyhedral cones: from constraints to generators by the double description method (Motzkin,
//! Raiffa, Thompson and Thrall). The generators of a cone are the constraints of its dual, so the
//! same step also leads back.

use smallvec::{SmallVec, smallvec};

use super::System;
use crate::row::Row;
use crate::{Int, Name, Result, budget};

/// The forms `c0 + sum c_p * p + sum c_x * x` that are non-negative on a basic set or map.
/// A row has one entry for `c0`, then each of `parameters`, then each dimension; its product with
/// the coefficients is zero (equalities) or non-negative (inequalities).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cone {
    pub parameters: Vec<Name>,
    pub equalities: Vec<Vec<Int>>,
    pub inequalities: Vec<Vec<Int>>,
}

type Bits = SmallVec<[u64; 2]>;

struct Ray {
    direction: Row,
    /// The inequalities so far that it meets with equality.
    tight: Bits,
}

/// The lines (as equalities) and extreme rays (as inequalities) of the cone in `width` dimensions
/// that the rows bound. Column 0 counts as a variable like the others.
pub(crate) fn dual(width: usize, system: &System) -> Result<System> {
    let mut lines: Vec<Row> = (0..width).map(Row::unit).collect();
    let mut rays: Vec<Ray> = Vec::new();
    for equality in &system.equalities {
        take_crossing_line(&mut lines, &mut rays, equality)?;
    }
    let mut all_so_far: Bits = smallvec![0; system.inequalities.len().div_ceil(64)];
    for (index, inequality) in system.inequalities.iter().enumerate() {
        let mark = |bits: &mut Bits| bits[index / 64] |= 1 << (index % 64);
        if let Some(direction) = take_crossing_line(&mut lines, &mut rays, inequality)? {
            rays.iter_mut().for_each(|ray| mark(&mut ray.tight));
            rays.push(Ray { direction, tight: all_so_far.clone() });
        } else {
            rays = cut(rays, inequality, mark)?;
        }
        mark(&mut all_so_far);
    }
    let inequalities = rays.into_iter().map(|ray| ray.direction).collect();
    Ok(System { equalities: lines, inequalities })
}

/// Removes a line on which the row is not zero, moves all other generators along it until the row
/// is zero on them, and returns its positive half.
fn take_crossing_line(lines: &mut Vec<Row>, rays: &mut [Ray], row: &Row) -> Result<Option<Row>> {
    budget::spend(4 * (lines.len() + rays.len()) as u64)?;
    let Some(index) = lines.iter().rposition(|line| !line.dot(row).is_zero()) else {
        return Ok(None);
    };
    let mut crossing = lines.remove(index);
    if crossing.dot(row).is_negative() {
        crossing.negate();
    }
    let slope = crossing.dot(row);
    for generator in lines.iter_mut().chain(rays.iter_mut().map(|ray| &mut ray.direction)) {
        let height = generator.dot(row);
        if !height.is_zero() {
            generator.combine(&slope, &-height, &crossing);
            generator.reduce();
        }
    }
    Ok(Some(crossing))
}

/// Keeps the rays that satisfy the row, and adds one for each edge that crosses it.
fn cut(rays: Vec<Ray>, row: &Row, mark: impl Fn(&mut Bits)) -> Result<Vec<Ray>> {
    let heights: Vec<Int> = rays.iter().map(|ray| ray.direction.dot(row)).collect();
    let with_sign = |sign| heights.iter().enumerate().filter(move |(_, h)| h.signum() == sign);
    let mut crossings = Vec::new();
    for (below, depth) in with_sign(-1) {
        for (above, height) in with_sign(1) {
            budget::spend(2 + rays.len() as u64 / 8)?;
            let shared = rays[below].tight.iter().zip(&rays[above].tight);
            let mut tight: Bits = shared.map(|(a, b)| a & b).collect();
            let is_on_face = |ray: &&Ray| tight.iter().zip(&ray.tight).all(|(a, b)| a & !b == 0);
            if rays.iter().filter(is_on_face).nth(2).is_none() {
                let mut direction = rays[below].direction.clone();
                direction.combine(height, &-depth, &rays[above].direction);
                direction.reduce();
                mark(&mut tight);
                crossings.push(Ray { direction, tight });
            }
        }
    }
    let kept = rays.into_iter().zip(&heights).filter(|(_, height)| !height.is_negative());
    let marked = kept.map(|(mut ray, height)| {
        if height.is_zero() {
            mark(&mut ray.tight);
        }
        ray
    });
    Ok(marked.chain(crossings).collect())
}
