//! The arithmetic that both simplex methods share.
//!
//! A dictionary gives each variable (unknown or slack) a line that expresses it in the non-basic
//! variables, which own the columns. With all those at zero, a line's value is its constant. A
//! non-basic variable keeps its line, a unit row, so a variable is known by the index of its line.

use crate::row::Row;
use crate::{Int, Result, budget};

/// `row / denominator`, with a positive denominator.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub row: Row,
    pub denominator: Int,
}

impl Line {
    pub fn whole(row: Row) -> Line {
        Line { row, denominator: Int::ONE }
    }

    #[inline]
    pub fn reduce(&mut self) {
        if !self.denominator.is_one() {
            let common = self.row.content(0, &self.denominator);
            if !common.is_one() {
                self.row.floor_divide(&common);
                self.denominator = self.denominator.floor_div(&common);
            }
        }
    }

    /// `self += factor * other`
    #[inline]
    pub fn add_multiple(&mut self, factor: &Int, other: &Line) {
        if self.denominator == other.denominator {
            return self.row.combine(&Int::ONE, factor, &other.row);
        }
        let common = self.denominator.gcd(&other.denominator);
        let own = other.denominator.floor_div(&common);
        self.row.combine(&own, &(self.denominator.floor_div(&common) * factor), &other.row);
        self.denominator = &self.denominator * own;
    }

    #[inline]
    pub fn has_integer_value(&self) -> bool {
        self.row.get(0).is_multiple_of(&self.denominator)
    }
}

/// Makes the variable of line `leaving` the owner of a column.
pub(super) fn pivot(lines: &mut [Line], leaving: usize, column: usize) -> Result<()> {
    let Line { row, denominator } = &lines[leaving];
    // Over `divisor`, `change` is the column's old variable less its new one.
    let (divisor, sign) = (row.get(column).abs(), i64::from(row.sign(column)));
    let mut change = row.clone();
    change.add_at(column, &-denominator);
    change.scale(&Int::from(-sign));
    let mut updates = 0;
    for line in lines.iter_mut().filter(|line| line.row.involves(column)) {
        line.row.combine(&divisor, &line.row.get(column), &change);
        line.denominator = &line.denominator * &divisor;
        line.reduce();
        updates += 1;
    }
    budget::spend((4 + lines.len() / 4 + updates * (2 + change.len() / 8)) as u64)
}
