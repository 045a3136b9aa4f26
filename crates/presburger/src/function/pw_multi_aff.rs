//! Piecewise functions with a tuple as their value.

use super::pieces::Pieces;
use super::pw_aff::PwAff;
use crate::{Aff, Comparison, Int, Map, MultiAff, Point, Result, Set, Tuple};

/// A partial function with one [`MultiAff`] on each of several disjoint sets.
///
/// ```
/// use scoplab_presburger::{Map, Point};
///
/// let earlier: Map = "{ [i] -> [j] : 0 <= j < i and j mod 3 = 0 }".parse()?;
/// let last = earlier.lexmax_function()?;
/// assert_eq!(last.evaluate(&Point::new([8]))?, Some(vec![6.into()]));
/// assert_eq!(last.evaluate(&Point::new([0]))?, None);
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwMultiAff {
    pieces: Pieces<MultiAff>,
    range: Tuple,
}

impl From<MultiAff> for PwMultiAff {
    fn from(function: MultiAff) -> Self {
        let (domain, range) = (function.domain_tuple().clone(), function.range_tuple().clone());
        PwMultiAff {
            pieces: Pieces::new(domain.clone(), [(Set::universe(domain), function)]),
            range,
        }
    }
}

impl From<&PwAff> for PwMultiAff {
    fn from(function: &PwAff) -> Self {
        let (domain, range) = (function.domain_tuple(), Tuple::anonymous(1));
        let wrap = |value: &Aff| MultiAff::new(domain.clone(), range.clone(), vec![value.clone()]);
        PwMultiAff { pieces: function.0.map_values(wrap), range }
    }
}

impl PwMultiAff {
    pub(crate) fn empty(domain: Tuple, range: Tuple) -> PwMultiAff {
        PwMultiAff { pieces: Pieces::new(domain, []), range }
    }

    /// The set is disjoint from the domain so far.
    pub(crate) fn add_piece(&mut self, set: Set, value: MultiAff) {
        self.pieces.add(set, value);
    }

    fn with_pieces(&self, pieces: Pieces<MultiAff>) -> PwMultiAff {
        PwMultiAff { pieces, range: self.range.clone() }
    }

    /// Defined where all outputs are.
    pub fn from_outputs(domain: Tuple, range: Tuple, outputs: &[PwAff]) -> Result<PwMultiAff> {
        assert_eq!(outputs.len(), range.len(), "the outputs do not fit `{range}`");
        let zeros = vec![Aff::default(); range.len()];
        let mut result = PwMultiAff::from(MultiAff::new(domain.clone(), range.clone(), zeros));
        for (position, output) in outputs.iter().enumerate() {
            result.pieces = result.pieces.zip(&output.0, |known, value| {
                let mut values = known.outputs().to_vec();
                values[position] = value.clone();
                MultiAff::new(domain.clone(), range.clone(), values)
            })?;
        }
        Ok(result)
    }

    /// Takes a value on the part of a set where it has none yet, or a lexicographically worse one.
    pub(crate) fn improve(&mut self, set: Set, value: MultiAff, better: Comparison) -> Result<()> {
        self.pieces.improve(set, value, better)
    }

    pub fn domain_tuple(&self) -> &Tuple {
        &self.pieces.tuple
    }

    pub fn range_tuple(&self) -> &Tuple {
        &self.range
    }

    pub fn pieces(&self) -> &[(Set, MultiAff)] {
        &self.pieces.list
    }

    pub fn domain(&self) -> Set {
        self.pieces.domain()
    }

    pub fn output(&self, position: usize) -> PwAff {
        PwAff(self.pieces.map_values(|value| value.outputs()[position].clone()))
    }

    pub fn intersect_domain(&self, set: &Set) -> Result<PwMultiAff> {
        Ok(self.with_pieces(self.pieces.map_sets(|own| own.intersect(set))?))
    }

    /// The same function within the context. Outside it, the pieces may overlap.
    pub fn gist(&self, context: &Set) -> Result<PwMultiAff> {
        Ok(self.with_pieces(self.pieces.gist(context)?))
    }

    pub fn coalesce(&self) -> Result<PwMultiAff> {
        Ok(self.with_pieces(self.pieces.coalesce()?))
    }

    pub fn evaluate(&self, point: &Point) -> Result<Option<Vec<Int>>> {
        self.pieces.value_at(point)?.map(|value| value.evaluate(point)).transpose()
    }

    pub fn to_map(&self) -> Map {
        let empty = Map::empty(self.domain_tuple().clone(), self.range.clone());
        self.pieces().iter().fold(empty, |all, (set, value)| all.united(&set.graph(value)))
    }
}
