//! Fourier and Motzkin's elimination, with each new bound moved inwards to the integer points
//! (Pugh, "The Omega test").
//!
//! Nested tiles have rational points between all their integer ones, which leads branching astray.
//! Their variables mostly have unit coefficients, and then elimination is exact.

use super::integer::Finding;
use crate::row::Row;
use crate::{Int, Result, budget};

const MOST_ROWS: usize = 96;

/// Inequalities of which no two are parallel, each with its direction's hash.
#[derive(Default)]
struct Bounds(Vec<(i64, Row)>);

impl Bounds {
    /// False if that plainly leaves no point.
    fn add(&mut self, mut row: Row) -> bool {
        row.tighten();
        if row.is_constant() {
            return row.sign(0) >= 0;
        }
        let (hash, mut twin) = (row.direction_hash(), None);
        for (position, (known, other)) in self.0.iter().enumerate() {
            if *known == hash && row.is_parallel(1, other) {
                twin = Some(position);
            } else if *known == hash.wrapping_neg()
                && row.is_parallel(-1, other)
                && (row.get(0) + other.get(0)).is_negative()
            {
                return false;
            }
        }
        match twin {
            Some(twin) if row.get(0) < self.0[twin].1.get(0) => self.0[twin].1 = row,
            Some(_) => {}
            None => self.0.push((hash, row)),
        }
        true
    }

    /// The variable that loses least, and then that leaves the fewest rows.
    fn easiest(&self, width: usize) -> Option<usize> {
        let mut sides = vec![[(0_isize, Int::ZERO), (0, Int::ZERO)]; width];
        for (_, row) in &self.0 {
            for column in row.variables() {
                let (count, steepest) = &mut sides[column][usize::from(row.sign(column) > 0)];
                (*count, *steepest) = (*count + 1, row.get(column).abs().max(steepest.clone()));
            }
        }
        let present = sides.into_iter().enumerate().filter(|(_, [a, b])| a.0 + b.0 > 0);
        let rank = |(column, [a, b]): (usize, [(isize, Int); 2])| {
            (a.1.min(b.1).max(Int::ONE), a.0 * b.0 - a.0 - b.0, column)
        };
        present.map(rank).min().map(|(.., column)| column)
    }
}

pub(super) fn eliminate(width: usize, inequalities: &[Row]) -> Result<Finding> {
    let (mut bounds, mut stages) = (Bounds::default(), Vec::new());
    if !inequalities.iter().all(|row| bounds.add(row.clone())) {
        return Ok(Finding::Empty);
    }
    while let Some(column) = bounds.easiest(width) {
        budget::spend(8 + 2 * bounds.0.len() as u64)?;
        let own = bounds.0.extract_if(.., |(_, row)| row.involves(column));
        let own: Vec<Row> = own.map(|(_, row)| row).collect();
        let side = |sign| own.iter().filter(move |row| row.sign(column) == sign);
        for (lower, upper) in side(1).flat_map(|lower| side(-1).map(move |upper| (lower, upper))) {
            budget::spend(4 + bounds.0.len() as u64 / 16)?;
            let mut row = lower.clone();
            row.eliminate(column, upper);
            if !bounds.add(row) {
                return Ok(Finding::Empty);
            } else if bounds.0.len() > MOST_ROWS {
                return Ok(Finding::Undecided);
            }
        }
        stages.push((column, own));
    }
    let mut point = Row::unit(0);
    for (column, own) in stages.iter().rev() {
        let side = |sign| own.iter().filter(move |row| row.sign(*column) == sign);
        let room = |row: &Row| row.dot(&point).floor_div(&row.get(*column).abs());
        let (low, high) = (side(1).map(|row| -room(row)).max(), side(-1).map(room).min());
        if low.as_ref().zip(high.as_ref()).is_some_and(|(low, high)| low > high) {
            return Ok(Finding::Undecided);
        }
        point.set(*column, low.or(high).unwrap_or_default());
    }
    Ok(Finding::Found(point))
}
