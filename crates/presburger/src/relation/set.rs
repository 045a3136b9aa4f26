//! What only sets do.

use super::dimensions::parameter;
use super::{Map, Relation, Set};
use crate::space::Space;
use crate::{Aff, Constraint, Error, MultiAff, Name, Result, Tuple};

impl Set {
    pub fn universe(tuple: Tuple) -> Set {
        Set::everything(Space::set(tuple))
    }

    pub fn empty(tuple: Tuple) -> Set {
        Set::new(Space::set(tuple), [])
    }

    pub fn from_constraints(
        tuple: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Set {
        Set::from_cases(Space::set(tuple), &[constraints.into_iter().collect()])
    }

    pub fn tuple(&self) -> &Tuple {
        &self.space.range
    }

    pub(super) fn expect_parameter_set(&self) -> Result<()> {
        if self.tuple().is_empty() { Ok(()) } else { Tuple::none().expect(self.tuple()) }
    }

    /// Renames the tuple and its dimensions; the length must agree.
    pub fn with_tuple(&self, tuple: Tuple) -> Set {
        self.retupled(Tuple::none(), tuple)
    }

    /// Inserts the dimensions of `new`, unconstrained. A parameter set takes `new` as its tuple.
    pub fn insert_dimensions(&self, position: usize, new: &Tuple) -> Set {
        self.widened(Tuple::none(), self.tuple().spliced(position..position, new), position)
    }

    pub fn append_dimensions(&self, new: &Tuple) -> Set {
        self.insert_dimensions(self.dimension_count(), new)
    }

    pub fn parameters_to_dimensions<S: AsRef<str>>(&self, position: usize, names: &[S]) -> Set {
        let index = |own: &Name| names.iter().position(|name| **own == *name.as_ref());
        let space = Space {
            parameters: self
                .parameters()
                .iter()
                .filter(|own| index(own).is_none())
                .cloned()
                .collect(),
            ..Space::set(self.tuple().spliced(position..position, &Tuple::unnamed(names)))
        };
        let value =
            |own| index(own).map_or_else(|| parameter(own), |k| Aff::dimension(position + k));
        let dimensions = (0..position).chain(position + names.len()..space.dimension_count());
        let values = self.parameters().iter().map(value).chain(dimensions.map(Aff::dimension));
        self.with_values(space, values.collect())
    }

    /// The image under a map.
    pub fn apply(&self, map: &Map) -> Result<Set> {
        self.tuple().expect(map.domain_tuple())?;
        let (inputs, outputs) = (self.dimension_count(), map.range_tuple().len());
        let place = |k| if k < inputs { outputs + k } else { k - inputs };
        Set::joined((Tuple::none(), map.range_tuple().clone()), (self, &place), (map, &place))
    }

    pub fn preimage(&self, function: &MultiAff) -> Result<Set> {
        self.tuple().expect(function.range_tuple())?;
        Ok(self.substituted(Tuple::none(), function.domain_tuple().clone(), function.outputs()))
    }

    /// `{ x -> x : x in self }`.
    pub fn identity(&self) -> Map {
        self.graph(&MultiAff::identity(self.tuple().clone()))
    }

    /// `{ x -> function(x) : x in self }`.
    pub(crate) fn graph(&self, function: &MultiAff) -> Map {
        let pairs: Map =
            self.rearranged(self.tuple().clone(), function.range_tuple().clone(), |k| k);
        pairs.constrain_any(&[function.equations()])
    }

    /// `{ [a -> b] : a in self and b in other }`.
    pub fn product(&self, other: &Set) -> Result<Set> {
        Ok(Map::from_domain_and_range(self, other)?.wrap())
    }

    pub fn flat_product(&self, other: &Set) -> Result<Set> {
        Ok(Map::from_domain_and_range(self, other)?.flatten())
    }

    /// The inverse of `Map::wrap`.
    pub fn unwrap(&self) -> Result<Map> {
        let pair =
            self.tuple().as_pair().ok_or_else(|| Error::mismatch(self.tuple(), "[a -> b]"))?;
        Ok(self.split(pair.0.clone(), pair.1.clone()))
    }

    /// Reads the first dimensions as `domain` and the others as `range`.
    pub fn split(&self, domain: Tuple, range: Tuple) -> Map {
        Relation::retupled(self, domain, range)
    }
}
