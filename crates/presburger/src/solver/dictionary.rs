//! The arithmetic that both simplex methods share.
//!
//! A dictionary gives each variable (unknown or slack) a line that expresses it in the non-basic
//! variables, which own the columns. With all those at zero, a line's value is its constant. A
//! non-basic variable keeps its line, a unit row, so a variable is known by the index of its line.

use crate::row::Row;
use crate::{Int, Result, budget};

/// `row / denominator`, with a positive denominator.
#[derive(Debug)]
pub(crate) struct Line {
    pub row: Row,
    pub denominator: Int,
}

impl Clone for Line {
    #[inline(always)]
    fn clone(&self) -> Line {
        Line { row: self.row.clone(), denominator: self.denominator.clone() }
    }
}

impl Line {
    pub fn whole(row: Row) -> Line {
        Line { row, denominator: Int::ONE }
    }

    #[inline]
    pub fn reduce(&mut self) {
        if self.denominator.is_one() {
            return;
        }
        if let Some(rest) = self.denominator.to_i64().and_then(|it| self.row.cancel_inline(it)) {
            self.denominator = rest.into();
        } else {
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
    for block in lines.chunks_mut(64) {
        for index in positions(block, |line| line.row.involves(column)) {
            let line = &mut block[index];
            updates += 1;
            if let (Some(divisor), Some(words)) = (divisor.to_i64(), line.row.inline())
                && let Some(product) =
                    line.denominator.to_i64().and_then(|it| it.checked_mul(divisor))
                && line.row.combine_inline(divisor, words[column], &change)
            {
                if product > 1 {
                    line.denominator = line.row.cancel_inline(product).unwrap_or(product).into();
                }
                continue;
            }
            line.row.combine(&divisor, &line.row.get(column), &change);
            line.denominator = &line.denominator * &divisor;
            line.reduce();
        }
    }
    budget::spend((4 + lines.len() / 4 + updates * (2 + change.len() / 8)) as u64)
}

/// Of those among at most 64 items that pass a test. Testing all first takes no branch that the
/// processor could mispredict.
#[inline]
pub(super) fn positions<T, F: Fn(&T) -> bool>(
    items: &[T],
    test: F,
) -> impl Iterator<Item = usize> + use<T, F> {
    let mut bits = items.iter().rev().fold(0_u64, |bits, item| bits << 1 | u64::from(test(item)));
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
