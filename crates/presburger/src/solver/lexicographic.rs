//! The lexicographic dual simplex method with Gomory's cuts.
//!
//! The first lines are the unknowns, which are non-negative. Read along those lines, every column
//! is lexicographically positive, so the current point is below all solutions. Pivoting on a
//! negative line raises it as little as possible; when no line is negative, it is the minimum.
//!
//! Columns `1..=unknowns` belong to the non-basic variables. Later ones are symbolic parts of the
//! constant, which pivots carry along.

use std::cmp::Ordering;

pub(crate) use super::dictionary::Line;
use super::dictionary::pivot;
use crate::row::Row;
use crate::{Int, Result, budget};

#[derive(Clone, Debug)]
pub(crate) struct DualSimplex {
    pub lines: Vec<Line>,
    pub unknowns: usize,
}

impl DualSimplex {
    pub fn new(unknowns: usize) -> DualSimplex {
        let lines = (1..=unknowns).map(|column| Line::whole(Row::unit(column))).collect();
        DualSimplex { lines, unknowns }
    }

    /// Adds a row over the unknowns and the symbols, and returns its line.
    pub fn add_inequality(&mut self, row: &Row) -> usize {
        let mut line = Line::whole(Row::constant(row.get(0)));
        for column in row.variables() {
            budget::charge(2 + self.unknowns / 8);
            if column <= self.unknowns {
                line.add_multiple(&row.get(column), &self.lines[column - 1]);
            } else {
                line.row.add_at(column, &(row.get(column) * &line.denominator));
            }
        }
        line.reduce();
        self.lines.push(line);
        self.lines.len() - 1
    }

    pub fn add_equality(&mut self, row: &Row) -> Result<()> {
        let line = self.add_inequality(row);
        if self.lines[line].row.sign(0) > 0 || !self.can_rise(line) {
            self.lines[line].row.negate();
        }
        if let Some(column) = self.entering(line) {
            // The slack takes over the column, which then stays at zero.
            self.pivot(line, column)?;
            self.lines.pop();
            let users = self.lines.iter_mut().filter(|line| line.row.involves(column));
            users.for_each(|line| line.row.set(column, Int::ZERO));
        } else {
            let Line { row, denominator } = &self.lines[line];
            self.lines.push(Line { row: row.negated(), denominator: denominator.clone() });
        }
        Ok(())
    }

    pub fn can_rise(&self, line: usize) -> bool {
        (1..=self.unknowns).any(|column| self.lines[line].row.sign(column) > 0)
    }

    /// The column that raises a line with the least rise of the unknowns.
    pub fn entering(&self, line: usize) -> Option<usize> {
        let row = &self.lines[line].row;
        let rising = (1..=self.unknowns.min(row.last_column())).filter(|&k| row.sign(k) > 0);
        rising.rev().min_by(|&a, &b| {
            let (at_a, at_b) = (row.get(a), row.get(b));
            let unknowns = self.lines[..self.unknowns].iter().map(|line| &line.row);
            let mut orders = unknowns
                .filter(|unknown| unknown.involves(a) || unknown.involves(b))
                .map(|unknown| (unknown.get(a) * &at_b).cmp(&(unknown.get(b) * &at_a)));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        })
    }

    pub fn pivot(&mut self, line: usize, column: usize) -> Result<()> {
        pivot(&mut self.lines, line, column)
    }

    /// The variable part of the cut that makes a line integral: the non-basic variables must make
    /// up what its constant lacks to a multiple of the denominator.
    pub fn cut(&self, line: usize) -> Line {
        let Line { row, denominator } = &self.lines[line];
        let remainders = (1..=self.unknowns).map(|column| row.get(column).modulo(denominator));
        let row = [Int::ZERO].into_iter().chain(remainders).collect();
        Line { row, denominator: denominator.clone() }
    }
}
