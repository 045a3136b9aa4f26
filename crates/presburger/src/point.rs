//! Single elements.

use crate::{Int, Name};

/// Values for some parameters and for all dimensions.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub parameters: Vec<(Name, Int)>,
    pub coordinates: Vec<Int>,
}

impl Point {
    pub fn new<T: Into<Int>>(coordinates: impl IntoIterator<Item = T>) -> Point {
        let coordinates = coordinates.into_iter().map(Into::into).collect();
        Point { parameters: Vec::new(), coordinates }
    }

    pub fn with_parameter(mut self, name: &str, value: impl Into<Int>) -> Point {
        match self.parameters.iter_mut().find(|(known, _)| **known == *name) {
            Some((_, old)) => *old = value.into(),
            None => self.parameters.push((name.into(), value.into())),
        }
        self
    }

    pub fn parameter(&self, name: &str) -> Option<&Int> {
        self.parameters.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }
}
