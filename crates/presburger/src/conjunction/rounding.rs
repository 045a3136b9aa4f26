//! Variables that are a quotient or a remainder of earlier ones.
//!
//! The normal form hides those: `y = floor(x / d)` is two inequalities, and `y = x mod d` is a
//! congruence between two bounds.

use super::{Conjunction, Division, Images};
use crate::Int;
use crate::row::Row;

impl Conjunction {
    /// The one value that the earlier columns leave to a variable, if it is of these kinds. The
    /// row is in the columns of the conjunction that comes with it.
    pub fn rounded_value(&self, column: usize) -> Option<(Conjunction, Row)> {
        let rows = &self.system.inequalities;
        for lower in rows.iter().filter(|row| row.sign(column) > 0) {
            let step = lower.get(column);
            if step.is_one() && self.locals.is_empty() {
                continue;
            }
            let Some(upper) = rows.iter().find(|upper| upper.is_parallel(-1, lower)) else {
                continue;
            };
            let Some(mut offset) = self.rest_before(column, lower) else { continue };
            let count = lower.get(0) + upper.get(0) + 1;
            if count == step {
                let numerator = self.rest_before(column, upper)?;
                let mut frame = self.clone();
                let value = frame.floor(Division { numerator, denominator: step });
                return Some((frame, value));
            } else if let Some(mut value) = self.residue(column, &count).filter(|_| step.is_one()) {
                offset.add_multiple(&Int::ONE, &value);
                let mut frame = self.clone();
                let whole = frame.floor(Division { numerator: offset, denominator: count.clone() });
                value.add_multiple(&-count, &whole);
                return Some((frame, value));
            }
        }
        None
    }

    /// What a congruence makes the variable equal to, in terms of earlier ones.
    fn residue(&self, column: usize, modulus: &Int) -> Option<Row> {
        self.system.equalities.iter().find_map(|equality| {
            let local = equality.last_column();
            if local < self.visible
                || equality.get(local) != *modulus
                || !equality.get(column).is_unit()
            {
                return None;
            }
            let mut rest = equality.clone();
            rest.set(local, Int::ZERO);
            rest.scale(&-equality.get(column));
            self.rest_before(column, &rest)
        })
    }

    /// The row without a column, if that leaves a function of the earlier ones.
    fn rest_before(&self, column: usize, row: &Row) -> Option<Row> {
        let mut rest = row.clone();
        rest.set(column, Int::ZERO);
        let is_given = self.functions_of(column);
        let is_earlier = rest.variables().all(|other| is_given[other]);
        is_earlier.then_some(rest)
    }

    /// For each column, whether it is among the first `count` or a division of those.
    pub(super) fn functions_of(&self, count: usize) -> Vec<bool> {
        let mut is_given: Vec<bool> = (0..self.width()).map(|column| column < count).collect();
        for (column, division) in self.divisions() {
            is_given[column] = division.numerator.variables().all(|other| is_given[other]);
        }
        is_given
    }

    /// With a value from [`Conjunction::rounded_value`] in place of its variable.
    pub fn substituted(&self, column: usize, value: Row) -> Conjunction {
        let mut images: Vec<Row> = (0..self.visible).map(Row::unit).collect();
        images[column] = value;
        let mut result =
            Conjunction { locals: self.locals.clone(), ..Conjunction::universe(self.visible) };
        result.absorb(self, Images::Rows(images));
        result.normalized()
    }
}
