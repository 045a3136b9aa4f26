//! The affine hull of a growing set of points, as a list of equalities (Karr, 1976).
//!
//! It can grow only as often as there are dimensions and parameters, which makes it a widening.

use scoplab_presburger::{Aff, Constraint, Int, Result, Set};

use crate::sets::{content, dimensions, pull_all, universe, value_at, whole_quotient};

#[derive(Clone)]
pub struct Hull {
    dimensions: usize,
    equalities: Vec<Aff>,
}

fn reduced(aff: Aff) -> Aff {
    let divisor = content(&aff);
    if divisor > 1 { whole_quotient(&aff, &divisor) } else { aff }
}

impl Hull {
    /// Of the coordinates of a set's points; `None` if there are none. The equalities may also use
    /// the given floors of coordinates and parameters, as for a loop that starts at `n / 4 * 4`.
    pub fn of(set: &Set, coordinates: &[Aff], floors: &[Aff]) -> Result<Option<Hull>> {
        let Some(point) = set.sample()? else { return Ok(None) };
        let mut equalities = Vec::new();
        for floor in floors {
            equalities.push(floor - value_at(&floor.pullback(coordinates), &point)?);
        }
        for (k, coordinate) in coordinates.iter().enumerate() {
            equalities.push(Aff::dimension(k) - value_at(coordinate, &point)?);
        }
        let mut names = coordinates.iter().flat_map(Aff::parameters).collect::<Vec<_>>();
        names.extend(set.parameters().iter().filter(|name| set.involves_parameter(name)).cloned());
        for (k, name) in names.iter().enumerate() {
            if !names[..k].contains(name) {
                equalities.push(Aff::parameter(name) - value_at(&Aff::parameter(name), &point)?);
            }
        }
        let mut hull = Hull { dimensions: coordinates.len(), equalities };
        hull.include(set, coordinates)?;
        Ok(Some(hull))
    }

    pub fn contains(&self, set: &Set, coordinates: &[Aff]) -> Result<bool> {
        Ok(set.first_nonzero(&pull_all(&self.equalities, coordinates))?.is_none())
    }

    /// Whether it has grown.
    pub fn include(&mut self, set: &Set, coordinates: &[Aff]) -> Result<bool> {
        let (before, mut next) = (self.equalities.len(), 0);
        while let Some((held, point)) =
            set.first_nonzero(&pull_all(&self.equalities[next..], coordinates))?
        {
            next += held;
            let error = |aff: &Aff| value_at(&aff.pullback(coordinates), &point);
            let pivot = self.equalities.remove(next);
            let factor = error(&pivot)?;
            for other in &mut self.equalities[next..] {
                *other = reduced(&*other * &factor - &pivot * error(other)?);
            }
        }
        Ok(self.equalities.len() < before)
    }

    /// The hull as the coordinates of a set of fewer dimensions. Those at the given positions are
    /// expressed by the others where the equalities allow it, in that order.
    pub fn parametrize(&self, order: impl Iterator<Item = usize>) -> (Set, Vec<Aff>) {
        let (mut rows, mut kept) = (self.equalities.clone(), Vec::new());
        let mut coordinates = dimensions(0..self.dimensions);
        let mut is_free = vec![true; self.dimensions];
        for position in order {
            let factor = |row: &Aff| row.dimension_coefficient(position);
            // Euclid's algorithm leaves one row with this dimension.
            let pivot = loop {
                let involved = (0..rows.len()).filter(|&k| !factor(&rows[k]).is_zero());
                let Some(least) = involved.min_by_key(|&k| factor(&rows[k]).abs()) else {
                    break None;
                };
                let pivot = rows.remove(least);
                for row in &mut rows {
                    *row = reduced(&*row - &pivot * factor(row).floor_div(&factor(&pivot)));
                }
                if rows.iter().all(|row| factor(row).is_zero()) {
                    break Some(pivot);
                }
                rows.push(pivot);
            };
            let Some(pivot) = pivot else { continue };
            let is_inside =
                pivot.floor_terms().any(|(it, _)| it.numerator.involves_dimension(position));
            if factor(&pivot).abs() != Int::ONE || is_inside {
                kept.push(pivot);
                continue;
            }
            let value = Aff::dimension(position) - &pivot * factor(&pivot);
            for aff in coordinates.iter_mut().chain(&mut kept).chain(&mut rows) {
                *aff = aff.substitute_dimension(position, &value);
            }
            is_free[position] = false;
        }
        let (mut count, mut renamed) = (0, Vec::new());
        for is_free in is_free {
            renamed.push(if is_free { Aff::dimension(count) } else { Aff::default() });
            count += usize::from(is_free);
        }
        let constraints =
            pull_all(&[rows, kept].concat(), &renamed).into_iter().map(Constraint::zero);
        (
            constraints.fold(universe(count), |set, it| set.constrain(&it)),
            pull_all(&coordinates, &renamed),
        )
    }
}
