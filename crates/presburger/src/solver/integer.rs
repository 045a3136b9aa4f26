//! Integer points of polyhedra, bounded or not.
//!
//! Nearly always a few steps of branch and bound settle the matter. They need not end, so behind
//! them stands a complete method: solve the equalities over the integers, try to eliminate the
//! variables, split off the directions in which the polyhedron is unbounded, and slice what remains
//! along a thin direction (Lenstra, "Integer programming with a fixed number of variables").
//!
//! A point is a row with 1 in the column of the constant.

use super::elimination::eliminate;
use super::lattice::{isolate, reduce_basis};
use super::{System, Tableau};
use crate::row::Row;
use crate::{Int, Optimum, Result, budget};

/// Nodes of branch and bound, before and after the equalities are solved.
const FIRST_NODES: usize = 10;
const FURTHER_NODES: usize = 30;
const GLANCE_STEPS_PER_COLUMN: u64 = 600;
const MOST_BASIS_REDUCTIONS: usize = 8;

pub(super) enum Finding {
    Found(Row),
    Empty,
    Undecided,
}

impl Tableau {
    pub fn integer_point(&self) -> Result<Option<Row>> {
        match self.branch(FIRST_NODES)? {
            Finding::Found(point) => Ok(Some(point)),
            Finding::Empty => Ok(None),
            Finding::Undecided => search(self.width(), self.clone().into_system()?),
        }
    }

    pub fn has_integer_point(&self) -> Result<bool> {
        Ok(!self.is_empty()
            && (self.fractional_unknown().is_none() || self.integer_point()?.is_some()))
    }

    /// This tableau with one more inequality.
    pub fn with(&self, row: &Row) -> Result<Tableau> {
        let mut tableau = self.clone();
        tableau.add_inequality(row)?;
        Ok(tableau)
    }

    /// Whether the row is non-negative at some integer point.
    pub fn admits(&self, row: &Row) -> Result<bool> {
        Ok(self.is_witness(row)? || self.with(row)?.has_integer_point()?)
    }

    /// Like [`Tableau::admits`], but says yes when that is hard to tell: for a simplification that
    /// is not worth a long search.
    pub fn may_admit(&self, row: &Row) -> Result<bool> {
        if self.is_witness(row)? {
            return Ok(true);
        }
        let tableau = self.with(row)?;
        let steps = GLANCE_STEPS_PER_COLUMN * self.width() as u64;
        budget::limit(steps, || tableau.has_integer_point())
            .or_else(|_| budget::spend(0).map(|()| true))
    }

    pub fn integer_minimum(&mut self, objective: &Row) -> Result<Optimum> {
        let bound = if self.is_empty() { None } else { self.minimum(objective)? };
        let Some(point) = self.integer_point()? else { return Ok(Optimum::Empty) };
        let Some(bound) = bound else { return Ok(Optimum::Unbounded) };
        let (mut low, mut high) = (bound.ceil(), objective.dot(&point));
        while low < high {
            let middle = (&low + &high).floor_div(&Int::from(2));
            match self.with(&objective.negated().shifted(&middle))?.integer_point()? {
                Some(point) => high = objective.dot(&point),
                None => low = middle + 1,
            }
        }
        Ok(Optimum::Value(high))
    }

    /// The integers between the rational bounds of a row, if it has both.
    pub fn range(&mut self, row: &Row) -> Result<Option<(Int, Int)>> {
        let (low, high) = (self.minimum(row)?, self.minimum(&row.negated())?);
        Ok(low.zip(high).map(|(low, high)| (low.ceil(), -high.ceil())))
    }

    /// The current point, scaled and rounded up.
    fn rounded_point(&self, scale: &Int) -> Row {
        let coordinates = (1..self.width()).map(|column| {
            let value = self.coordinate(column);
            (value.numerator * scale).ceil_div(&value.denominator)
        });
        [Int::ONE].into_iter().chain(coordinates).collect()
    }

    fn branch(&self, mut nodes: usize) -> Result<Finding> {
        let mut open: Vec<(Tableau, Row)> = Vec::new();
        let mut current = None;
        loop {
            let node = current.as_ref().unwrap_or(self);
            if !node.is_empty() {
                let Some(column) = node.fractional_unknown() else {
                    return Ok(Finding::Found(node.rounded_point(&Int::ONE)));
                };
                let above = Row::unit(column).shifted(-node.coordinate(column).ceil());
                open.push((node.clone(), above.complement()));
                open.push((current.take().unwrap_or_else(|| self.clone()), above));
            }
            let Some((mut next, bound)) = open.pop() else { return Ok(Finding::Empty) };
            if nodes == 0 {
                return Ok(Finding::Undecided);
            }
            nodes -= 1;
            next.add_inequality(&bound)?;
            current = Some(next);
        }
    }
}

/// Inequalities after a change of variables, and the old variables in terms of the new.
struct Transformed {
    rows: Vec<Row>,
    images: Vec<Row>,
}

impl Transformed {
    fn all_rows(&mut self) -> impl Iterator<Item = &mut Row> {
        self.rows.iter_mut().chain(&mut self.images)
    }

    /// Returns false if the equalities have no integer solution.
    fn solve(&mut self, mut equalities: Vec<Row>) -> bool {
        while let Some(mut equality) = equalities.pop() {
            let shear = |column, offset: &Row| {
                self.all_rows().chain(&mut equalities).for_each(|row| row.shear(column, offset));
            };
            let column = isolate(&mut equality, |_| true, shear);
            equality.reduce();
            match column {
                None if equality.is_zero() => {}
                Some(column) if equality.get(column).is_unit() => {
                    let rows = self.all_rows().chain(&mut equalities);
                    rows.for_each(|row| row.eliminate(column, &equality));
                }
                _ => return false,
            }
        }
        self.rows.iter_mut().for_each(Row::tighten);
        true
    }

    /// Changes variables until the first `count` rows use as few as their rank, and returns those.
    fn compress(&mut self, count: usize) -> Vec<usize> {
        let mut columns = Vec::new();
        for index in 0..count {
            let mut row = self.rows[index].clone();
            let shear =
                |column, offset: &Row| self.all_rows().for_each(|row| row.shear(column, offset));
            let column = isolate(&mut row, |column| !columns.contains(&column), shear);
            columns.extend(column);
        }
        columns
    }

    fn original(&self, point: &Row) -> Row {
        self.images.iter().map(|image| image.dot(point)).collect()
    }
}

fn of_inequalities(rows: &[Row]) -> System {
    System { equalities: Vec::new(), inequalities: rows.to_vec() }
}

/// Each level of the recursion has fewer variables or fewer constraints.
fn search(width: usize, system: System) -> Result<Option<Row>> {
    budget::spend((width * (width + system.len())) as u64)?;
    let images = (0..width).map(Row::unit).collect();
    let mut problem = Transformed { rows: system.inequalities, images };
    if !problem.solve(system.equalities) {
        return Ok(None);
    }
    match eliminate(width, &problem.rows)? {
        Finding::Found(point) => return Ok(Some(problem.original(&point))),
        Finding::Empty => return Ok(None),
        Finding::Undecided => {}
    }
    let mut tableau = Tableau::new(width, &of_inequalities(&problem.rows))?;
    match tableau.branch(FURTHER_NODES)? {
        Finding::Found(point) => return Ok(Some(problem.original(&point))),
        Finding::Empty => return Ok(None),
        Finding::Undecided => {}
    }
    let mut bounded_count = 0;
    for index in 0..problem.rows.len() {
        if tableau.minimum(&problem.rows[index].negated())?.is_some() {
            problem.rows.swap(bounded_count, index);
            bounded_count += 1;
        }
    }
    let columns = problem.compress(bounded_count);
    let (bounded, unbounded) = problem.rows.split_at(bounded_count);
    let point = if unbounded.is_empty() {
        slice(width, bounded, &columns)?
    } else {
        let partial = search(width, of_inequalities(bounded))?;
        partial.map(|partial| complete(width, &partial, &columns, unbounded)).transpose()?
    };
    Ok(point.map(|point| problem.original(&point)))
}

/// With the bounded variables fixed, the other constraints leave a cone of full dimension. It holds
/// a whole unit cube, and one corner of that is integral.
fn complete(width: usize, partial: &Row, fixed: &[usize], rows: &[Row]) -> Result<Row> {
    let equalities = fixed.iter().map(|&k| Row::unit(k).shifted(-partial.get(k))).collect();
    let shrink = |row: &Row| {
        let falling = row.variables().filter(|k| row.sign(*k) < 0 && !fixed.contains(k));
        row.shifted(falling.fold(Int::ZERO, |sum, column| sum + row.get(column)))
    };
    let system = System { equalities, inequalities: rows.iter().map(shrink).collect() };
    Ok(Tableau::new(width, &system)?.rounded_point(&Int::ONE))
}

/// Searches a polytope in the given columns slice by slice, from the middle outwards.
fn slice(width: usize, rows: &[Row], columns: &[usize]) -> Result<Option<Row>> {
    let (direction, low, high) = thin_direction(width, rows, columns)?;
    let mut above = (&low + &high).floor_div(&Int::from(2)) + 1;
    let mut below = &above - 1;
    while below >= low && below <= high || above <= high && above >= low {
        for value in [&below, &above].into_iter().filter(|&value| low <= *value && *value <= high) {
            let mut system = of_inequalities(rows);
            system.equalities.push(direction.shifted(-value));
            if let Some(point) = search(width, system)? {
                return Ok(Some(point));
            }
        }
        (below, above) = (below - 1, above + 1);
    }
    Ok(None)
}

/// An integer direction with few integer values on a polytope, and the range of those. The chords
/// between extreme points stand for the polytope: a short vector of the lattice of products with
/// all chords is a thin direction, or else its own chord improves the picture.
fn thin_direction(width: usize, rows: &[Row], columns: &[usize]) -> Result<(Row, Int, Int)> {
    let mut tableau = Tableau::new(width, &of_inequalities(rows))?;
    let entries = rows.iter().flat_map(|row| row.entries().skip(1));
    let largest = entries.fold(Int::ONE, |largest, entry| largest.max(entry.abs()));
    let scale = &largest * &largest * 256;
    let mut basis: Vec<Row> = columns.iter().map(|&column| Row::unit(column)).collect();
    let mut best: Option<(Row, Int, Int)> = None;
    let mut chord_column = width;
    for _ in 0..MOST_BASIS_REDUCTIONS {
        let mut has_improved = false;
        for index in 0..basis.len() {
            let direction: Row = basis[index].entries().take(width).collect();
            let mut extreme = |row: &Row| -> Result<(Int, Row)> {
                let bound = tableau.minimum(row)?.expect("a polytope is bounded");
                Ok((bound.ceil(), tableau.rounded_point(&scale)))
            };
            let ((low, mut chord), (high, end)) =
                (extreme(&direction)?, extreme(&direction.negated())?);
            let high = -high;
            if &high - &low < 1 {
                return Ok((direction, low, high));
            }
            chord.add_multiple(&Int::from(-1), &end);
            basis.iter_mut().for_each(|vector| vector.set(chord_column, vector.dot(&chord)));
            chord_column += 1;
            if best.as_ref().is_none_or(|(_, first, last)| &high - &low < last - first) {
                best = Some((direction, low, high));
                has_improved = true;
            }
        }
        if !has_improved {
            break;
        }
        reduce_basis(&mut basis)?;
    }
    Ok(best.expect("a polytope without variables is decided by branching"))
}
