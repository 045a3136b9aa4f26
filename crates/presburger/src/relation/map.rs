//! What only maps do.

use std::ops::Range;

use super::{Map, MapKind, Set};
use crate::space::Space;
use crate::{Aff, Comparison, Constraint, Error, MultiAff, PwMultiAff, Result, Tuple, trace};

fn dimensions(range: Range<usize>) -> Vec<Aff> {
    range.map(Aff::dimension).collect()
}

/// Places the `inputs` first dimensions from `first` on, and the others from `second` on.
fn places(inputs: usize, first: usize, second: usize) -> impl Fn(usize) -> usize {
    move |k| if k < inputs { first + k } else { second + k - inputs }
}

impl Map {
    pub fn universe(domain: Tuple, range: Tuple) -> Map {
        Map::everything(Space::map(domain, range))
    }

    pub fn empty(domain: Tuple, range: Tuple) -> Map {
        Map::new(Space::map(domain, range), [])
    }

    pub fn from_constraints(
        domain: Tuple,
        range: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Map {
        Map::from_cases(Space::map(domain, range), &[constraints.into_iter().collect()])
    }

    pub fn from_domain_and_range(domain: &Set, range: &Set) -> Result<Map> {
        let tuples = (domain.tuple().clone(), range.tuple().clone());
        Map::joined(tuples, (domain, &|k| k), (range, &|k| domain.dimension_count() + k))
    }

    pub fn identity(tuple: Tuple) -> Map {
        Map::lex_order(tuple, Comparison::Equal)
    }

    /// `{ x -> y : x <comparison> y }` in lexicographic order.
    pub fn lex_order(tuple: Tuple, comparison: Comparison) -> Map {
        let len = tuple.len();
        let cases = comparison.cases(&dimensions(0..len), &dimensions(len..2 * len));
        Map::from_cases(Space::map(tuple.clone(), tuple), &cases)
    }

    /// `{ a -> b : self(a) <comparison> other(b) }` in lexicographic order.
    ///
    /// ```
    /// use scoplab_presburger::{Comparison, Map};
    ///
    /// let first: Map = "{ S[i] -> [i, 0] }".parse()?;
    /// let second: Map = "{ T[j] -> [j, 1] }".parse()?;
    /// let before = first.lex_compare(Comparison::Less, &second)?;
    /// assert_eq!(before.coalesce()?.to_string(), "{ S[i] -> T[j] : j >= i }");
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn lex_compare(&self, comparison: Comparison, other: &Map) -> Result<Map> {
        let order = Map::lex_order(self.range_tuple().clone(), comparison);
        self.apply_range(&order)?.apply_range(&other.inverse())
    }

    pub fn domain_tuple(&self) -> &Tuple {
        &self.space.domain
    }

    pub fn range_tuple(&self) -> &Tuple {
        &self.space.range
    }

    /// The numbers of inputs and outputs.
    fn shape(&self) -> (usize, usize) {
        (self.space.domain.len(), self.space.range.len())
    }

    pub fn with_domain_tuple(&self, tuple: Tuple) -> Map {
        self.retupled(tuple, self.range_tuple().clone())
    }

    pub fn with_range_tuple(&self, tuple: Tuple) -> Map {
        self.retupled(self.domain_tuple().clone(), tuple)
    }

    pub fn insert_inputs(&self, position: usize, new: &Tuple) -> Map {
        let domain = self.domain_tuple().spliced(position..position, new);
        self.widened(domain, self.range_tuple().clone(), position)
    }

    pub fn insert_outputs(&self, position: usize, new: &Tuple) -> Map {
        let range = self.range_tuple().spliced(position..position, new);
        self.widened(self.domain_tuple().clone(), range, self.shape().0 + position)
    }

    pub fn project_out_outputs(&self, outputs: Range<usize>) -> Map {
        self.project_out(self.shape().0 + outputs.start..self.shape().0 + outputs.end)
    }

    pub fn domain(&self) -> Set {
        let _trace = trace::operation::<MapKind>("domain", &[self]);
        self.rearranged(Tuple::none(), self.domain_tuple().clone(), |k| k)
    }

    pub fn range(&self) -> Set {
        let _trace = trace::operation::<MapKind>("range", &[self]);
        let (inputs, outputs) = self.shape();
        self.rearranged(Tuple::none(), self.range_tuple().clone(), places(inputs, outputs, 0))
    }

    pub fn inverse(&self) -> Map {
        let (inputs, outputs) = self.shape();
        let (domain, range) = (self.range_tuple().clone(), self.domain_tuple().clone());
        self.rearranged(domain, range, places(inputs, outputs, 0))
    }

    /// `{ y - x : x -> y in self }`.
    pub fn deltas(&self) -> Result<Set> {
        let tuple = self.domain_tuple();
        if tuple.len() != self.range_tuple().len() {
            return Err(Error::mismatch(tuple, self.range_tuple()));
        }
        let len = tuple.len();
        let mut values = dimensions(len..2 * len);
        values.extend((0..len).map(|k| Aff::dimension(k) + Aff::dimension(len + k)));
        let tuple = if tuple == self.range_tuple() { tuple.clone() } else { Tuple::anonymous(len) };
        let starts: Map = self.substituted(tuple.clone(), tuple, &values);
        Ok(starts.domain())
    }

    pub fn intersect_domain(&self, set: &Set) -> Result<Map> {
        let _trace = trace::operation::<MapKind>("intersect_domain", &[self, set]);
        self.domain_tuple().expect(set.tuple())?;
        self.restricted(set, 0)
    }

    pub fn intersect_range(&self, set: &Set) -> Result<Map> {
        let _trace = trace::operation::<MapKind>("intersect_range", &[self, set]);
        self.range_tuple().expect(set.tuple())?;
        self.restricted(set, self.shape().0)
    }

    pub fn subtract_domain(&self, set: &Set) -> Result<Map> {
        self.subtract(&Map::everything(self.space.clone()).intersect_domain(set)?)
    }

    pub fn subtract_range(&self, set: &Set) -> Result<Map> {
        self.subtract(&Map::everything(self.space.clone()).intersect_range(set)?)
    }

    pub fn gist_domain(&self, context: &Set) -> Result<Map> {
        self.domain_tuple().expect(context.tuple())?;
        self.gist_at(context, 0)
    }

    pub fn gist_range(&self, context: &Set) -> Result<Map> {
        self.range_tuple().expect(context.tuple())?;
        self.gist_at(context, self.shape().0)
    }

    /// Composition: first `self`, then `next`.
    pub fn apply_range(&self, next: &Map) -> Result<Map> {
        let _trace = trace::operation::<MapKind>("apply_range", &[self, next]);
        self.range_tuple().expect(next.domain_tuple())?;
        let ((inputs, middle), outputs) = (self.shape(), next.shape().1);
        let tuples = (self.domain_tuple().clone(), next.range_tuple().clone());
        let hidden = inputs + outputs;
        Map::joined(
            tuples,
            (self, &places(inputs, 0, hidden)),
            (next, &places(middle, hidden, inputs)),
        )
    }

    /// `{ map(a) -> b : a -> b in self }`.
    pub fn apply_domain(&self, map: &Map) -> Result<Map> {
        self.domain_tuple().expect(map.domain_tuple())?;
        let ((middle, outputs), inputs) = (self.shape(), map.shape().1);
        let tuples = (map.range_tuple().clone(), self.range_tuple().clone());
        let hidden = inputs + outputs;
        Map::joined(
            tuples,
            (self, &places(middle, hidden, inputs)),
            (map, &places(middle, hidden, 0)),
        )
    }

    pub fn preimage_domain(&self, function: &MultiAff) -> Result<Map> {
        self.domain_tuple().expect(function.range_tuple())?;
        let inputs = function.domain_tuple().len();
        let values = [function.outputs(), &dimensions(inputs..inputs + self.shape().1)].concat();
        Ok(self.substituted(function.domain_tuple().clone(), self.range_tuple().clone(), &values))
    }

    pub fn preimage_range(&self, function: &MultiAff) -> Result<Map> {
        self.range_tuple().expect(function.range_tuple())?;
        let inputs = self.shape().0;
        let outputs = dimensions(inputs..inputs + function.domain_tuple().len());
        let mut values = dimensions(0..inputs);
        values.extend(function.outputs().iter().map(|value| value.pullback(&outputs)));
        Ok(self.substituted(self.domain_tuple().clone(), function.domain_tuple().clone(), &values))
    }

    /// `{ [a -> c] -> [b -> d] : a -> b in self and c -> d in other }`.
    pub fn product(&self, other: &Map) -> Result<Map> {
        self.product_with(other, Tuple::pair)
    }

    pub fn flat_product(&self, other: &Map) -> Result<Map> {
        self.product_with(other, Tuple::concat)
    }

    fn product_with(&self, other: &Map, join: fn(&Tuple, &Tuple) -> Tuple) -> Result<Map> {
        let domain = join(self.domain_tuple(), other.domain_tuple());
        let range = join(self.range_tuple(), other.range_tuple());
        let (inputs, outputs) = self.shape();
        let own = places(inputs, 0, domain.len());
        let theirs = places(other.shape().0, inputs, domain.len() + outputs);
        Map::joined((domain, range), (self, &own), (other, &theirs))
    }

    /// `{ a -> [b -> c] : a -> b in self and a -> c in other }`.
    pub fn range_product(&self, other: &Map) -> Result<Map> {
        self.range_product_in(other, Tuple::pair(self.range_tuple(), other.range_tuple()))
    }

    pub fn flat_range_product(&self, other: &Map) -> Result<Map> {
        self.range_product_in(other, self.range_tuple().concat(other.range_tuple()))
    }

    fn range_product_in(&self, other: &Map, range: Tuple) -> Result<Map> {
        self.domain_tuple().expect(other.domain_tuple())?;
        let theirs = places(self.shape().0, 0, self.dimension_count());
        Map::joined((self.domain_tuple().clone(), range), (self, &|k| k), (other, &theirs))
    }

    /// `{ [a -> b] }`.
    pub fn wrap(&self) -> Set {
        self.retupled(Tuple::none(), Tuple::pair(self.domain_tuple(), self.range_tuple()))
    }

    /// `{ [a, b] }`; `Set::split` is the inverse.
    pub fn flatten(&self) -> Set {
        self.retupled(Tuple::none(), self.domain_tuple().concat(self.range_tuple()))
    }

    /// `{ [a -> b] -> a }`.
    pub fn domain_map(&self) -> Map {
        self.projection(self.domain_tuple(), 0)
    }

    pub fn range_map(&self) -> Map {
        self.projection(self.range_tuple(), self.shape().0)
    }

    fn projection(&self, tuple: &Tuple, first: usize) -> Map {
        let (pairs, values) = (self.wrap(), dimensions(first..first + tuple.len()));
        pairs.graph(&MultiAff::new(pairs.tuple().clone(), tuple.clone(), values))
    }

    pub fn is_single_valued(&self) -> Result<bool> {
        let outputs = self.space.column(self.shape().0)..self.space.width();
        if let [only] = self.parts()
            && outputs
                .into_iter()
                .all(|k| only.system.equalities.iter().any(|e| e.last_column() == k))
        {
            return Ok(true);
        }
        self.apply_domain(self)?.is_subset(&Map::identity(self.range_tuple().clone()))
    }

    pub fn is_injective(&self) -> Result<bool> {
        self.inverse().is_single_valued()
    }

    /// Fails with `NotSingleValued`.
    pub fn to_function(&self) -> Result<PwMultiAff> {
        if self.is_single_valued()? { self.lexmin_function() } else { Err(Error::NotSingleValued) }
    }
}
