//! What the visible columns of a conjunction stand for: parameters, inputs, outputs.

use std::fmt;
use std::sync::Arc;

use crate::conjunction::{Columns, Images};
use crate::{Aff, Error, Name, Result, Tuple};

/// The tuple of a set is its `range`.
#[derive(Clone, Debug)]
pub(crate) struct Space {
    pub parameters: Arc<[Name]>,
    pub domain: Tuple,
    pub range: Tuple,
}

impl Space {
    pub fn map(domain: Tuple, range: Tuple) -> Space {
        Space { parameters: Arc::default(), domain, range }
    }

    pub fn set(tuple: Tuple) -> Space {
        Space::map(Tuple::none(), tuple)
    }

    pub fn with_tuples(&self, domain: Tuple, range: Tuple) -> Space {
        Space { parameters: self.parameters.clone(), domain, range }
    }

    pub fn dimension_count(&self) -> usize {
        self.domain.len() + self.range.len()
    }

    /// The column of a dimension, or of the end of those.
    pub fn column(&self, dimension: usize) -> usize {
        1 + self.parameters.len() + dimension
    }

    pub fn width(&self) -> usize {
        self.column(self.dimension_count())
    }

    pub fn parameter_column(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|known| **known == *name).map(|position| position + 1)
    }

    /// Appends those parameters that are new.
    pub fn declare(&mut self, names: &Arc<[Name]>) {
        if self.parameters.is_empty() {
            self.parameters = names.clone();
        } else if !Arc::ptr_eq(&self.parameters, names) {
            let new = || names.iter().filter(|name| !self.parameters.contains(name));
            if new().next().is_some() {
                self.parameters = self.parameters.iter().chain(new()).cloned().collect();
            }
        }
    }

    pub fn declare_those_of<'a>(&mut self, affs: impl IntoIterator<Item = &'a Aff>) {
        let mut new = Vec::new();
        affs.into_iter().for_each(|aff| aff.collect_parameters(&self.parameters, &mut new));
        if !new.is_empty() {
            self.parameters = self.parameters.iter().cloned().chain(new).collect();
        }
    }

    /// Where the columns of another space go in this one, which has all its parameters.
    pub fn images_of(&self, other: &Space, place: impl Fn(usize) -> usize) -> Images {
        let mut columns: Columns = (0..other.column(0)).collect();
        if !self.parameters.starts_with(&other.parameters) {
            for (column, name) in columns[1..].iter_mut().zip(other.parameters.iter()) {
                *column = self.parameter_column(name).expect("the parameter is declared");
            }
        }
        columns.extend((0..other.dimension_count()).map(|dimension| self.column(place(dimension))));
        Images::Columns(columns)
    }

    pub fn has_tuples_of(&self, other: &Space) -> bool {
        self.domain == other.domain && self.range == other.range
    }

    pub fn expect(&self, other: &Space) -> Result<()> {
        if self.has_tuples_of(other) { Ok(()) } else { Err(Error::mismatch(self, other)) }
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.domain.is_none() {
            write!(f, "{} -> ", self.domain)?;
        }
        write!(f, "{}", self.range)
    }
}
