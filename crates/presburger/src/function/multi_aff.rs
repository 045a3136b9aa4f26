//! Functions with one expression for each output.

use crate::{Aff, Constraint, Int, Map, Point, Result, Tuple};

/// A total function from one tuple to another.
#[derive(Clone, PartialEq, Eq)]
pub struct MultiAff {
    domain: Tuple,
    range: Tuple,
    outputs: Vec<Aff>,
}

impl MultiAff {
    pub fn new(domain: Tuple, range: Tuple, outputs: Vec<Aff>) -> MultiAff {
        assert_eq!(outputs.len(), range.len(), "the outputs do not fit `{range}`");
        MultiAff { domain, range, outputs }
    }

    pub fn identity(tuple: Tuple) -> MultiAff {
        let outputs = (0..tuple.len()).map(Aff::dimension).collect();
        MultiAff::new(tuple.clone(), tuple, outputs)
    }

    pub fn domain_tuple(&self) -> &Tuple {
        &self.domain
    }

    pub fn range_tuple(&self) -> &Tuple {
        &self.range
    }

    pub fn outputs(&self) -> &[Aff] {
        &self.outputs
    }

    /// `self(inner(x))`.
    pub fn pullback(&self, inner: &MultiAff) -> Result<MultiAff> {
        self.domain.expect(&inner.range)?;
        let outputs = self.outputs.iter().map(|output| output.pullback(&inner.outputs));
        Ok(MultiAff::new(inner.domain.clone(), self.range.clone(), outputs.collect()))
    }

    pub fn evaluate(&self, point: &Point) -> Result<Vec<Int>> {
        self.outputs.iter().map(|output| output.evaluate(point)).collect()
    }

    /// The constraints of its graph.
    pub(crate) fn equations(&self) -> Vec<Constraint> {
        let outputs = (self.domain.len()..).zip(&self.outputs);
        outputs.map(|(k, value)| Constraint::equal(&Aff::dimension(k), value)).collect()
    }

    pub fn to_map(&self) -> Map {
        Map::from_constraints(self.domain.clone(), self.range.clone(), self.equations())
    }
}
