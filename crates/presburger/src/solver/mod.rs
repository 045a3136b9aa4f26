//! Searches over systems of affine constraints. They know rows and columns, but no tuples.

pub(crate) mod cone;
mod dictionary;
mod elimination;
mod integer;
pub(crate) mod lattice;
pub(crate) mod lexicographic;
pub(crate) mod program;
mod tableau;

pub(crate) use tableau::{Depth, Fraction, Tableau};

use crate::row::Row;

/// Rows that are zero and rows that are non-negative.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct System {
    pub equalities: Vec<Row>,
    pub inequalities: Vec<Row>,
}

impl System {
    pub fn len(&self) -> usize {
        self.equalities.len() + self.inequalities.len()
    }

    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.equalities.iter().chain(&self.inequalities)
    }

    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut Row> {
        self.equalities.iter_mut().chain(&mut self.inequalities)
    }

    pub fn push(&mut self, row: Row, is_equality: bool) {
        if is_equality { &mut self.equalities } else { &mut self.inequalities }.push(row);
    }

    /// Each row, and whether it is an equality.
    pub fn constraints(&self) -> impl Iterator<Item = (&Row, bool)> {
        self.rows().enumerate().map(|(k, row)| (row, k < self.equalities.len()))
    }

    /// The same constraints as inequalities: first both sides of each equality.
    pub fn half_spaces(&self) -> impl Iterator<Item = Row> {
        let sides = self.equalities.iter().flat_map(|row| [row.clone(), row.negated()]);
        sides.chain(self.inequalities.iter().cloned())
    }
}
