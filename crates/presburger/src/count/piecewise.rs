//! Piecewise quasi-polynomials: counts, their arithmetic and their sums.

use std::sync::Arc;

use super::polytope::Polytope;
use super::{Polynomial, Rational, summation};
use crate::aff::Term;
use crate::relation::try_all;
use crate::space::Space;
use crate::{
    Aff, Basic, Error, Kind, Map, Name, Point, Relation, Result, Set, Tuple, Union, UnionMap,
    UnionSet, budget,
};

/// Enough to evaluate at a few thousand points, which is all that anybody reads.
const EVALUATION_STEPS: u64 = 500_000;

#[derive(Clone, PartialEq, Eq)]
pub enum Quantity {
    Finite(Polynomial),
    Infinite,
}

impl Quantity {
    /// Fails with `Unbounded`.
    pub fn finite(&self) -> Result<&Polynomial> {
        if let Quantity::Finite(value) = self { Ok(value) } else { Err(Error::Unbounded) }
    }
}

/// Values on disjoint sets, which may have different tuples.
#[derive(Clone)]
pub(crate) struct Pieces<V> {
    /// All those of the sets and the values.
    pub parameters: Arc<[Name]>,
    pub list: Vec<(Set, V)>,
}

impl<V: Clone + PartialEq> Pieces<V> {
    pub fn new(parameters: Arc<[Name]>) -> Self {
        Pieces { parameters, list: Vec::new() }
    }

    pub fn declare(&mut self, names: &Arc<[Name]>) {
        let mut space = Space { parameters: self.parameters.clone(), ..Space::set(Tuple::none()) };
        space.declare(names);
        self.parameters = space.parameters;
    }

    /// The set meets no other.
    pub fn push(&mut self, set: Set, value: V) {
        self.declare(&set.space.parameters);
        budget::charge(self.list.len());
        match self.list.iter_mut().find(|it| it.0.tuple() == set.tuple() && it.1 == value) {
            _ if set.is_plainly_empty() => {}
            Some((known, _)) => *known = known.clone().united(&set),
            None => self.list.push((set, value)),
        }
    }

    /// Adds the pieces of another function, and joins the two values where both have one.
    pub fn overlay(
        &mut self,
        other: Vec<(Set, V)>,
        join: impl Fn(&Set, &V, &V) -> Result<V>,
    ) -> Result<()> {
        let mut old = std::mem::take(&mut self.list);
        for (set, value) in other {
            let mut rest = set.clone();
            for (known, theirs) in old.iter_mut().filter(|it| it.0.tuple() == set.tuple()) {
                if known.is_disjoint(&set)? {
                    continue;
                }
                let both = known.intersect(&set)?.remove_redundancies()?;
                rest = rest.subtract(known)?;
                *known = known.subtract(&set)?.coalesce()?;
                let joined = join(&both, theirs, &value)?;
                self.push(both, joined);
            }
            self.push(rest.coalesce()?, value);
        }
        old.into_iter().for_each(|(set, value)| self.push(set, value));
        Ok(())
    }

    /// Changes each set by the one of `sets` with its tuple, or by a set of parameters.
    pub fn restricted(
        &self,
        sets: &UnionSet,
        change: impl Fn(&Set, &Set) -> Result<Set>,
    ) -> Result<Self> {
        let mut result = Pieces::new(self.parameters.clone());
        for (set, value) in &self.list {
            let own = match (sets.get(set.tuple()), sets.get(&Tuple::none())) {
                (Some(own), _) => own.clone(),
                (None, Some(params)) => {
                    Set::universe(set.tuple().clone()).intersect_params(params)?
                }
                (None, None) => continue,
            };
            result.push(change(set, &own)?.remove_redundancies()?, value.clone());
        }
        Ok(result)
    }

    /// The value at each of a few points, and otherwise `None`.
    pub fn tabulated(
        &self,
        points: &UnionSet,
        value_at: impl Fn(&V, &Point) -> Result<Quantity>,
    ) -> Result<Option<PwPolynomial>> {
        let mut result = Pieces::new(Arc::default());
        points.iter().for_each(|set| result.declare(&set.space.parameters));
        result.declare(&self.parameters);
        let mut table = Vec::new();
        let restricted = self.restricted(points, |set, points| points.intersect(set))?;
        for (set, value) in &restricted.list {
            let set = set.with_parameters(result.parameters.iter());
            let points = match budget::limit(EVALUATION_STEPS, || set.points()) {
                Err(Error::Unbounded | Error::Exhausted) => return Ok(None),
                points => points?,
            };
            for point in points {
                table.push((set.singleton(&point), value_at(value, &point)?, point));
            }
        }
        scoplab_lean::LeanSort::lean_sort_by(&mut table[..], |a, b| a.2.cmp(&b.2));
        let is_kept = |(_, value): &(Set, Quantity)| !value.finite().is_ok_and(Polynomial::is_zero);
        result.list =
            table.into_iter().map(|(set, value, _)| (set, value)).filter(is_kept).collect();
        Ok(Some(PwPolynomial(result)))
    }
}

/// Quasi-polynomials on disjoint sets, and zero elsewhere. The sets may have different tuples; a
/// function of the parameters alone has [`Tuple::none`].
///
/// ```
/// use scoplab_presburger::{Point, Set};
///
/// let triangle: Set = "[n] -> { [i, j] : 0 <= j <= i < n }".parse()?;
/// let count = triangle.count()?;
/// assert_eq!(count.to_string(), "[n] -> { (1/2 * n + 1/2 * n^2) : n > 0 }");
/// assert_eq!(count.evaluate(&Point::default().with_parameter("n", 100))?.to_string(), "5050");
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwPolynomial(pub(crate) Pieces<Quantity>);

impl<K: Kind> Relation<K> {
    /// The number of elements of a set, or of outputs for each input of a map.
    pub fn count(&self) -> Result<PwPolynomial> {
        let mut total = PwPolynomial(Pieces::new(self.space.parameters.clone()));
        total.add_sum(self, &Polynomial::one())?;
        total.coalesce()
    }
}

impl<K: Kind> Union<K> {
    /// Over all tuples.
    pub fn count(&self) -> Result<PwPolynomial> {
        let mut total = PwPolynomial::zero();
        self.iter().try_for_each(|relation| total.add_sum(relation, &Polynomial::one()))?;
        total.coalesce()
    }
}

/// The inputs of a map, or the parameters of a set, without constraints.
pub(super) fn outer_space<K: Kind>(relation: &Relation<K>) -> Set {
    Set::everything(relation.space.with_tuples(Tuple::none(), relation.space.domain.clone()))
}

/// The outer values for which there is an element.
pub(super) fn shadow<K: Kind>(basic: &Basic<K>) -> Set {
    let Space { domain, range, .. } = &basic.space;
    let map: Map = basic.to_relation().retupled(domain.clone(), range.clone());
    map.domain()
}

/// From the outer values of a sum or a bound to the values that it runs over.
pub(super) fn ranges(set: &Set) -> Map {
    set.unwrap().unwrap_or_else(|_| set.split(Tuple::none(), set.tuple().clone()))
}

impl PwPolynomial {
    pub fn zero() -> PwPolynomial {
        PwPolynomial(Pieces::new(Arc::default()))
    }

    /// The set has the parameters of the value.
    pub fn on(set: Set, value: Polynomial) -> PwPolynomial {
        let mut result = PwPolynomial::zero();
        result.0.push(set, Quantity::Finite(value));
        result
    }

    pub fn pieces(&self) -> &[(Set, Quantity)] {
        &self.0.list
    }

    pub fn domain(&self) -> UnionSet {
        self.pieces().iter().map(|(set, _)| set.clone()).collect()
    }

    /// The piece that holds a point.
    pub fn piece_at(&self, point: &Point) -> Result<Option<&(Set, Quantity)>> {
        for piece in self.pieces() {
            if piece.0.dimension_count() == point.coordinates.len() && piece.0.contains(point)? {
                return Ok(Some(piece));
            }
        }
        Ok(None)
    }

    /// Of a function on one tuple. Fails with `Unbounded` where it is infinite.
    pub fn evaluate(&self, point: &Point) -> Result<Rational> {
        self.piece_at(point)?.map_or(Ok(Rational::ZERO), |piece| piece.1.finite()?.evaluate(point))
    }

    /// Its value at each point, or its formulas there if the points are many.
    pub fn at(&self, points: &UnionSet) -> Result<PwPolynomial> {
        let value_at = |value: &Quantity, point: &Point| match value {
            Quantity::Finite(it) => Ok(Quantity::Finite(Polynomial::constant(it.evaluate(point)?))),
            Quantity::Infinite => Ok(Quantity::Infinite),
        };
        self.0.tabulated(points, value_at)?.map_or_else(|| self.intersect_domain(points), Ok)
    }

    /// `sets` may be a set of parameters, here and in `gist`.
    pub fn intersect_domain(&self, sets: &UnionSet) -> Result<PwPolynomial> {
        PwPolynomial(self.0.restricted(sets, Set::intersect)?).coalesce()
    }

    /// The same function within the context.
    pub fn gist(&self, context: &UnionSet) -> Result<PwPolynomial> {
        let simpler = self.intersect_domain(context)?.0.restricted(context, Set::gist)?;
        // Outside the context, the simpler sets may overlap.
        let mut result = Pieces::new(simpler.parameters);
        for piece in simpler.list {
            result.overlay(vec![piece], |_, first: &Quantity, _| Ok(first.clone()))?;
        }
        Ok(PwPolynomial(result))
    }

    pub(crate) fn add_pieces(&mut self, pieces: Vec<(Set, Quantity)>) -> Result<()> {
        self.0.overlay(pieces, |_, a, b| match (a, b) {
            (Quantity::Finite(a), Quantity::Finite(b)) => Ok(Quantity::Finite(a + b)),
            _ => Ok(Quantity::Infinite),
        })
    }

    pub fn add(&self, other: &PwPolynomial) -> Result<PwPolynomial> {
        let mut sum = self.clone();
        sum.0.declare(&other.0.parameters);
        sum.add_pieces(other.0.list.clone())?;
        sum.coalesce()
    }

    /// Fails with `Unbounded` where the function is infinite, as do the next two.
    pub fn scale(&self, factor: &Rational) -> Result<PwPolynomial> {
        let mut result = Pieces::new(self.0.parameters.clone());
        for (set, value) in self.pieces().iter().filter(|_| !factor.is_zero()) {
            result.push(set.clone(), Quantity::Finite(value.finite()?.scaled(factor)));
        }
        Ok(PwPolynomial(result))
    }

    pub fn sub(&self, other: &PwPolynomial) -> Result<PwPolynomial> {
        self.add(&other.scale(&-&Rational::ONE)?)
    }

    /// A function of the parameters alone multiplies one on any tuple.
    pub fn mul(&self, other: &PwPolynomial) -> Result<PwPolynomial> {
        let mut product = PwPolynomial(Pieces::new(self.0.parameters.clone()));
        product.0.declare(&other.0.parameters);
        for (own, a) in self.pieces() {
            let mut pieces = Vec::new();
            for (theirs, b) in other.pieces() {
                let both = match (own.tuple(), theirs.tuple()) {
                    (left, right) if left == right => own.intersect(theirs)?,
                    (_, right) if right.is_none() => own.intersect_params(theirs)?,
                    (left, _) if left.is_none() => theirs.intersect_params(own)?,
                    _ => continue,
                };
                if !both.is_empty()? {
                    pieces.push((both, Quantity::Finite(a.finite()?.times(b.finite()?)?)));
                }
            }
            pieces.into_iter().try_for_each(|piece| product.add_pieces(vec![piece]))?;
        }
        product.coalesce()
    }

    /// At every point, however the two are written.
    pub fn is_equal(&self, other: &PwPolynomial) -> Result<bool> {
        let parts = |all: &PwPolynomial| {
            let mut finite = all.clone();
            let infinite = finite.0.list.extract_if(.., |it| it.1 == Quantity::Infinite);
            (infinite.map(|(set, _)| set).collect::<UnionSet>(), finite)
        };
        let ((own_infinite, own), (infinite, theirs)) = (parts(self), parts(other));
        let PwPolynomial(Pieces { parameters, list }) = own.sub(&theirs)?;
        let vanishes = |(set, value): (Set, Quantity)| {
            let first = set.dimension_count();
            let value = value.finite()?.substituted(|factor| {
                let names = parameters.iter().zip(first..);
                names.fold(factor.clone(), |all, (name, k)| {
                    all.substitute_parameter(name, &Aff::dimension(k))
                })
            })?;
            try_all(set.parameters_to_dimensions(first, &parameters).disjuncts()?, |basic| {
                Polytope::new(0, basic.dimension_count(), &basic.constraints(), &value)?.vanishes()
            })
        };
        Ok(own_infinite.is_equal(&infinite)? && try_all(list, vanishes)?)
    }

    /// The sum over each domain; over the second part only of one that is a pair.
    pub fn sum(&self) -> Result<PwPolynomial> {
        let mut total = PwPolynomial(Pieces::new(self.0.parameters.clone()));
        for (set, value) in self.pieces() {
            total.add_sum(&ranges(set), value.finite()?)?;
        }
        total.coalesce()
    }

    /// For each input of the maps, the sum over its outputs.
    pub fn sum_over(&self, maps: &UnionMap) -> Result<PwPolynomial> {
        let mut total = PwPolynomial(Pieces::new(self.0.parameters.clone()));
        for (set, value) in self.pieces() {
            for map in maps.iter().filter(|map| map.range_tuple() == set.tuple()) {
                let outputs = map.domain_tuple().len()..map.dimension_count();
                let outputs = Vec::from_iter(outputs.map(Aff::dimension));
                let weight = value.finite()?.substituted(|factor| factor.pullback(&outputs))?;
                total.add_sum(&map.intersect_range(set)?, &weight)?;
            }
        }
        total.coalesce()
    }

    /// Adds the sum of a weight over the outputs of a relation.
    fn add_sum<K: Kind>(&mut self, relation: &Relation<K>, weight: &Polynomial) -> Result<()> {
        self.0.declare(&relation.space.parameters);
        let relation = relation.with_parameters(self.0.parameters.iter()).coalesce()?;
        let (outer, dimensions) = (relation.space.domain.len(), relation.dimension_count());
        let relation = match relation.disjunct_count() {
            0 | 1 => relation,
            _ => relation.make_disjoint()?.remove_redundancies()?,
        };
        for basic in relation.disjuncts()? {
            let mut polytope = Polytope::new(outer, dimensions, &basic.constraints(), weight)?;
            polytope.solve_equalities()?;
            let mut sums = Vec::new();
            let pieces = match summation::sum(polytope, outer_space(&relation), &mut sums) {
                Ok(()) => sums.into_iter().map(|(set, it)| (set, Quantity::Finite(it))).collect(),
                Err(Error::Unbounded)
                    if weight.as_constant().is_some_and(|it| it > Rational::ZERO) =>
                {
                    vec![(shadow(&basic), Quantity::Infinite)]
                }
                Err(error) => return Err(error),
            };
            self.add_pieces(pieces)?;
        }
        Ok(())
    }

    /// Gives each flat piece to another whose formula is right on it, or else simplifies its own
    /// formula by its equalities. Drops the pieces that are zero.
    pub fn coalesce(&self) -> Result<PwPolynomial> {
        let mut list = self.0.list.clone();
        for index in (0..list.len()).rev() {
            let (set, Quantity::Finite(value)) = &list[index] else { continue };
            let equalities = equalities(set)?;
            if equalities.is_empty() {
                continue;
            }
            let own = reduced(value, &equalities, set)?;
            let mut heir = None;
            for (other, (theirs, value)) in list.iter().enumerate().filter(|_| !own.is_zero()) {
                if let Quantity::Finite(value) = value
                    && other != index
                    && theirs.tuple() == set.tuple()
                    && reduced(value, &equalities, set)? == own
                {
                    let both = theirs.union(set)?.coalesce()?;
                    if both.disjunct_count() <= theirs.disjunct_count() {
                        heir = Some((other, both));
                        break;
                    }
                }
            }
            match heir {
                Some((other, both)) => {
                    list[other].0 = both;
                    list.remove(index);
                }
                None => list[index].1 = Quantity::Finite(own),
            }
        }
        let mut result = Pieces::new(self.0.parameters.clone());
        list.retain(|(_, value)| !value.finite().is_ok_and(Polynomial::is_zero));
        list.into_iter().for_each(|(set, value)| result.push(set, value));
        for (set, _) in result.list.iter_mut().filter(|it| it.0.disjunct_count() > 1) {
            *set = set.coalesce()?;
        }
        result.list.retain(|(set, _)| !set.is_plainly_empty());
        Ok(PwPolynomial(result))
    }
}

/// Those that are evident, of a set that is a conjunction.
fn equalities(set: &Set) -> Result<Vec<Aff>> {
    if !matches!(set.parts(), [part] if !part.system.equalities.is_empty()) {
        return Ok(Vec::new());
    }
    let [basic] = &set.disjuncts()?[..] else { return Ok(Vec::new()) };
    let all = basic.constraints().into_iter().filter(|it| it.is_equality);
    Ok(all.map(|it| super::polynomial::with_canonical_floors(&it.expression)).collect())
}

/// Without the last term of each equality.
fn reduced(value: &Polynomial, equalities: &[Aff], set: &Set) -> Result<Polynomial> {
    let column = |term: &Term| match term {
        Term::Parameter(name) => set.space.parameter_column(name).unwrap_or(0),
        Term::Dimension(position) => set.space.column(*position),
        Term::Floor(_) => usize::MAX,
    };
    let mut value = value.clone();
    for equality in equalities {
        let Some((last, factor)) = equality.terms().iter().max_by_key(|it| column(&it.0)) else {
            continue;
        };
        let rest = Aff::of(last.clone()) * factor - equality;
        value = match last {
            Term::Parameter(name) if factor.is_unit() => {
                value.substituted(|it| it.substitute_parameter(name, &(&rest * factor)))?
            }
            Term::Dimension(position) if factor.is_unit() => {
                value.substituted(|it| it.substitute_dimension(*position, &(&rest * factor)))?
            }
            _ => {
                let share = Polynomial::from(&rest).scaled(&Rational::new(1, factor));
                value.replaced(|term| (term == last).then(|| share.clone()))?
            }
        };
    }
    Ok(value)
}
