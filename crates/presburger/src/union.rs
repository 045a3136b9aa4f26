//! Sets and maps whose elements have different tuples.

use crate::relation::try_all;
use crate::space::Space;
use crate::{Comparison, Kind, Map, MapKind, Relation, Result, Set, SetKind, Tuple, budget};

/// One relation for each of several spaces, in the order of insertion.
///
/// ```
/// use scoplab_presburger::{UnionMap, UnionSet};
///
/// let instances: UnionSet = "{ S[i] : 0 <= i < 4; T[] }".parse()?;
/// let writes: UnionMap = "{ S[i] -> A[i + 1]; T[] -> A[0] }".parse()?;
/// assert_eq!(instances.apply(&writes)?.coalesce()?.to_string(), "{ A[i0] : 0 <= i0 <= 4 }");
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct Union<K: Kind> {
    /// None is plainly empty.
    relations: Vec<Relation<K>>,
}

pub type UnionSet = Union<SetKind>;
pub type UnionMap = Union<MapKind>;

impl<K: Kind> Union<K> {
    pub fn empty() -> Self {
        Union { relations: Vec::new() }
    }

    pub fn insert(&mut self, relation: Relation<K>) {
        if relation.is_plainly_empty() {
            return;
        }
        budget::charge(self.relations.len() / 4);
        match self.iter().position(|own| own.space.has_tuples_of(&relation.space)) {
            Some(index) => {
                let own = self.relations.remove(index);
                self.relations.insert(index, own.united(&relation));
            }
            None => self.relations.push(relation),
        }
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Relation<K>> {
        self.relations.iter()
    }

    fn find(&self, domain: &Tuple, range: &Tuple) -> Option<&Relation<K>> {
        budget::charge(self.relations.len() / 4);
        self.iter().find(|own| own.space.domain == *domain && own.space.range == *range)
    }

    fn partner(&self, relation: &Relation<K>) -> Option<&Relation<K>> {
        self.find(&relation.space.domain, &relation.space.range)
    }

    /// Applies an operation to the relation of each space.
    pub fn try_map<L: Kind>(
        &self,
        operation: impl FnMut(&Relation<K>) -> Result<Relation<L>>,
    ) -> Result<Union<L>> {
        self.iter().map(operation).collect()
    }

    /// Applies an operation to each pair of relations whose spaces fit.
    fn pairwise<L: Kind, M: Kind>(
        &self,
        other: &Union<L>,
        fit: impl Fn(&Space, &Space) -> bool,
        operation: impl Fn(&Relation<K>, &Relation<L>) -> Result<Relation<M>>,
    ) -> Result<Union<M>> {
        budget::spend(self.relations.len() as u64 * other.relations.len() as u64 / 4)?;
        let pairs = self.iter().flat_map(|a| other.iter().map(move |b| (a, b)));
        pairs.filter(|(a, b)| fit(&a.space, &b.space)).map(|(a, b)| operation(a, b)).collect()
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut all = self.clone();
        other.iter().for_each(|relation| all.insert(relation.clone()));
        all
    }

    pub fn intersect(&self, other: &Self) -> Result<Self> {
        self.pairwise(other, Space::has_tuples_of, Relation::intersect)
    }

    pub fn intersect_params(&self, params: &Set) -> Result<Self> {
        self.try_map(|own| own.intersect_params(params))
    }

    pub fn subtract(&self, other: &Self) -> Result<Self> {
        self.try_map(|own| other.partner(own).map_or_else(|| Ok(own.clone()), |b| own.subtract(b)))
    }

    pub fn params(&self) -> Set {
        self.iter().fold(Set::empty(Tuple::none()), |all, own| all.united(&own.params()))
    }

    pub fn is_plainly_empty(&self) -> bool {
        self.relations.is_empty()
    }

    pub fn is_empty(&self) -> Result<bool> {
        try_all(self.iter(), Relation::is_empty)
    }

    pub fn is_subset(&self, other: &Self) -> Result<bool> {
        try_all(self.iter(), |a| other.partner(a).map_or_else(|| a.is_empty(), |b| a.is_subset(b)))
    }

    pub fn is_equal(&self, other: &Self) -> Result<bool> {
        Ok(self.is_subset(other)? && other.is_subset(self)?)
    }

    pub fn is_disjoint(&self, other: &Self) -> Result<bool> {
        try_all(self.iter(), |own| other.partner(own).map_or(Ok(true), |b| own.is_disjoint(b)))
    }

    pub fn lexmin(&self) -> Result<Self> {
        self.try_map(Relation::lexmin)
    }

    pub fn lexmax(&self) -> Result<Self> {
        self.try_map(Relation::lexmax)
    }

    pub fn coalesce(&self) -> Result<Self> {
        self.try_map(Relation::coalesce)
    }

    pub fn gist(&self, context: &Self) -> Result<Self> {
        self.pairwise(context, Space::has_tuples_of, Relation::gist)
    }

    pub fn gist_params(&self, context: &Set) -> Result<Self> {
        self.try_map(|own| own.gist_params(context))
    }
}

impl UnionSet {
    pub fn get(&self, tuple: &Tuple) -> Option<&Set> {
        self.find(&Tuple::none(), tuple)
    }

    pub fn apply(&self, map: &UnionMap) -> Result<UnionSet> {
        self.pairwise(map, |set, map| set.range == map.domain, Set::apply)
    }

    pub fn identity(&self) -> UnionMap {
        self.iter().map(Set::identity).collect()
    }
}

impl UnionMap {
    pub fn get(&self, domain: &Tuple, range: &Tuple) -> Option<&Map> {
        self.find(domain, range)
    }

    pub fn from_domain_and_range(domain: &UnionSet, range: &UnionSet) -> Result<UnionMap> {
        domain.pairwise(range, |_, _| true, Map::from_domain_and_range)
    }

    pub fn domain(&self) -> UnionSet {
        self.iter().map(Map::domain).collect()
    }

    pub fn range(&self) -> UnionSet {
        self.iter().map(Map::range).collect()
    }

    pub fn inverse(&self) -> UnionMap {
        self.iter().map(Map::inverse).collect()
    }

    /// Of the maps from a tuple to itself.
    pub fn deltas(&self) -> Result<UnionSet> {
        self.iter().filter(|map| map.domain_tuple() == map.range_tuple()).map(Map::deltas).collect()
    }

    pub fn intersect_domain(&self, set: &UnionSet) -> Result<UnionMap> {
        self.pairwise(set, |map, set| map.domain == set.range, Map::intersect_domain)
    }

    pub fn intersect_range(&self, set: &UnionSet) -> Result<UnionMap> {
        self.pairwise(set, |map, set| map.range == set.range, Map::intersect_range)
    }

    pub fn subtract_domain(&self, set: &UnionSet) -> Result<UnionMap> {
        self.try_map(|map| {
            set.get(map.domain_tuple()).map_or_else(|| Ok(map.clone()), |s| map.subtract_domain(s))
        })
    }

    pub fn subtract_range(&self, set: &UnionSet) -> Result<UnionMap> {
        self.try_map(|map| {
            set.get(map.range_tuple()).map_or_else(|| Ok(map.clone()), |s| map.subtract_range(s))
        })
    }

    pub fn gist_domain(&self, context: &UnionSet) -> Result<UnionMap> {
        self.pairwise(context, |map, set| map.domain == set.range, Map::gist_domain)
    }

    pub fn apply_range(&self, next: &UnionMap) -> Result<UnionMap> {
        self.pairwise(next, |a, b| a.range == b.domain, Map::apply_range)
    }

    pub fn apply_domain(&self, map: &UnionMap) -> Result<UnionMap> {
        self.pairwise(map, |a, b| a.domain == b.domain, Map::apply_domain)
    }

    pub fn flat_range_product(&self, other: &UnionMap) -> Result<UnionMap> {
        self.pairwise(other, |a, b| a.domain == b.domain, Map::flat_range_product)
    }

    pub fn lex_compare(&self, comparison: Comparison, other: &UnionMap) -> Result<UnionMap> {
        self.pairwise(other, |a, b| a.range == b.range, |a, b| a.lex_compare(comparison, b))
    }

    pub fn is_single_valued(&self) -> Result<bool> {
        try_all(self.iter().enumerate(), |(index, map)| {
            let rivals = self.iter().take(index).filter(|b| b.domain_tuple() == map.domain_tuple());
            Ok(map.is_single_valued()?
                && try_all(rivals, |b| map.domain().is_disjoint(&b.domain()))?)
        })
    }

    pub fn is_injective(&self) -> Result<bool> {
        self.inverse().is_single_valued()
    }
}

impl<K: Kind> Default for Union<K> {
    fn default() -> Self {
        Union::empty()
    }
}

impl<K: Kind> From<Relation<K>> for Union<K> {
    fn from(relation: Relation<K>) -> Self {
        Union::from_iter([relation])
    }
}

impl<K: Kind> FromIterator<Relation<K>> for Union<K> {
    fn from_iter<I: IntoIterator<Item = Relation<K>>>(relations: I) -> Self {
        let mut all = Union::empty();
        relations.into_iter().for_each(|relation| all.insert(relation));
        all
    }
}
