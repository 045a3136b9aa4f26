//! Sets and maps in one space. This file has the type and the ways to build one from others.

mod algebra;
mod closure;
mod dimensions;
mod elements;
mod map;
mod optimum;
mod set;
mod simplify;

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use algebra::try_all;
pub use optimum::Optimum;
pub use simplify::Stride;

use crate::conjunction::{Conjunction, Images};
use crate::row::Row;
use crate::space::Space;
use crate::{Aff, Basic, Constraint, Name, Result, Tuple, budget};

/// Tells sets from maps.
pub trait Kind: Clone + fmt::Debug + 'static {
    const IS_MAP: bool;
}

#[derive(Clone, Debug)]
pub struct SetKind;

#[derive(Clone, Debug)]
pub struct MapKind;

impl Kind for SetKind {
    const IS_MAP: bool = false;
}

impl Kind for MapKind {
    const IS_MAP: bool = true;
}

/// A finite union of conjunctions in one space. Cloning is cheap.
#[derive(Clone)]
pub struct Relation<K: Kind> {
    pub(crate) space: Space,
    /// In normal form; none is plainly empty.
    parts: Arc<Vec<Conjunction>>,
    kind: PhantomData<K>,
}

/// Tuples of integers.
///
/// ```
/// use scoplab_presburger::Set;
///
/// let all: Set = "[n] -> { [i] : 0 <= i < n }".parse()?;
/// let even: Set = "{ [i] : exists k : i = 2k }".parse()?;
/// assert_eq!(all.subtract(&even)?.to_string(), "[n] -> { [i] : i mod 2 = 1 and 0 <= i < n }");
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
pub type Set = Relation<SetKind>;

/// Pairs of tuples of integers.
///
/// ```
/// use scoplab_presburger::Map;
///
/// let step: Map = "{ [i, j] -> [i + 1, j - 1] }".parse()?;
/// assert_eq!(step.apply_range(&step)?.deltas()?.to_string(), "{ [2, -2] }");
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
pub type Map = Relation<MapKind>;

/// A relation, and for each of its dimensions a dimension of a new one. Those past the end of the
/// new one are existentials.
type Placed<'a, K> = (&'a Relation<K>, &'a dyn Fn(usize) -> usize);

impl<K: Kind> Relation<K> {
    pub(crate) fn new(space: Space, parts: impl IntoIterator<Item = Conjunction>) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_plainly_empty()).collect();
        Relation { space, parts: Arc::new(parts), kind: PhantomData }
    }

    pub(crate) fn parts(&self) -> &[Conjunction] {
        &self.parts
    }

    pub(crate) fn into_parts(self) -> (Space, Vec<Conjunction>) {
        (self.space, Arc::unwrap_or_clone(self.parts))
    }

    fn with_parts(&self, parts: impl IntoIterator<Item = Conjunction>) -> Self {
        Relation::new(self.space.clone(), parts)
    }

    /// The same columns under other tuples.
    pub(crate) fn retupled<L: Kind>(&self, domain: Tuple, range: Tuple) -> Relation<L> {
        let space = self.space.with_tuples(domain, range);
        assert_eq!(space.width(), self.space.width(), "`{space}` does not fit `{}`", self.space);
        Relation { space, parts: self.parts.clone(), kind: PhantomData }
    }

    pub(crate) fn everything(space: Space) -> Self {
        let part = Conjunction::universe(space.width());
        Relation::new(space, [part])
    }

    /// The union of some conjunctions of constraints.
    pub(crate) fn from_cases(mut space: Space, cases: &[Vec<Constraint>]) -> Self {
        space.declare_those_of(cases.iter().flatten().map(|constraint| &constraint.expression));
        let part = |case: &Vec<Constraint>| Conjunction::from_constraints(&space, case);
        Relation::new(space.clone(), cases.iter().map(part))
    }

    /// With the parameters of a space that has all of this one's.
    pub(crate) fn aligned(&self, space: &Space) -> Cow<'_, Self> {
        if self.space.parameters == space.parameters {
            return Cow::Borrowed(self);
        }
        let space = space.with_tuples(self.space.domain.clone(), self.space.range.clone());
        Cow::Owned(self.embedded(space.clone(), 0, |_| space.images_of(&self.space, |k| k)))
    }

    /// Both with the parameters of both; the tuples must agree.
    fn aligned_with<'a>(&'a self, other: &'a Self) -> Result<(Cow<'a, Self>, Cow<'a, Self>)> {
        self.space.expect(&other.space)?;
        let mut space = self.space.clone();
        space.declare(&other.space.parameters);
        Ok((self.aligned(&space), other.aligned(&space)))
    }

    /// Moves each disjunct into another space with `hidden` existentials.
    fn embedded<L: Kind>(
        &self,
        space: Space,
        hidden: usize,
        images: impl Fn(&mut Conjunction) -> Images,
    ) -> Relation<L> {
        let width = space.width();
        let embed = |part| {
            let mut result = Conjunction::with_existentials(width, hidden);
            let images = images(&mut result);
            result.absorb(part, images);
            result.simplified()
        };
        Relation::new(space, self.parts.iter().map(embed))
    }

    /// Moves dimension `k` to `place(k)`; places past the new tuples are projected out.
    fn rearranged<L: Kind>(
        &self,
        domain: Tuple,
        range: Tuple,
        place: impl Fn(usize) -> usize,
    ) -> Relation<L> {
        let space = self.space.with_tuples(domain, range);
        let hidden = hidden_count(&space, (self, &place));
        self.embedded(space.clone(), hidden, |_| space.images_of(&self.space, &place))
    }

    /// Replaces dimension `k` with `values[k]`, an expression in the new tuples.
    fn substituted<L: Kind>(&self, domain: Tuple, range: Tuple, values: &[Aff]) -> Relation<L> {
        let mut space = self.space.with_tuples(domain, range);
        space.declare_those_of(values);
        self.embedded(space.clone(), 0, |result| {
            let values = values.iter().map(|value| result.row_of(value, &space.parameters));
            Images::Rows((0..self.space.column(0)).map(Row::unit).chain(values).collect())
        })
    }

    /// The intersection of two relations whose dimensions are placed in new tuples.
    fn joined<A: Kind, B: Kind>(
        (domain, range): (Tuple, Tuple),
        first: Placed<A>,
        second: Placed<B>,
    ) -> Result<Self> {
        let mut space = first.0.space.with_tuples(domain, range);
        space.declare(&second.0.space.parameters);
        let hidden = hidden_count(&space, first).max(hidden_count(&space, second));
        // Empty disjuncts would multiply with every further product.
        let is_product = first.0.parts.len() > 1 && second.0.parts.len() > 1;
        let mut parts = Vec::new();
        for a in first.0.parts() {
            for b in second.0.parts() {
                budget::spend_on_disjunct(parts.len())?;
                let mut both = Conjunction::with_existentials(space.width(), hidden);
                both.reserve_for(a, b);
                both.absorb(a, space.images_of(&first.0.space, first.1));
                both.absorb(b, space.images_of(&second.0.space, second.1));
                let both = both.simplified();
                if !(is_product && both.is_empty()?) {
                    parts.push(both);
                }
            }
        }
        Ok(Relation::new(space, parts))
    }

    /// The intersection with a relation on some of the dimensions, from `first` on.
    fn restricted<L: Kind>(&self, other: &Relation<L>, first: usize) -> Result<Self> {
        let tuples = (self.space.domain.clone(), self.space.range.clone());
        Relation::joined(tuples, (self, &|k| k), (other, &|k| first + k))
    }

    pub(crate) fn explicit_parts(&self) -> Result<Cow<'_, [Conjunction]>> {
        if !self.parts.iter().any(Conjunction::has_existentials) {
            return Ok(Cow::Borrowed(&self.parts));
        }
        let parts = self.parts.iter().map(Conjunction::explicit).collect::<Result<Vec<_>>>()?;
        Ok(Cow::Owned(parts.concat()))
    }

    pub fn parameters(&self) -> &[Name] {
        &self.space.parameters
    }

    pub fn dimension_count(&self) -> usize {
        self.space.dimension_count()
    }

    pub fn disjunct_count(&self) -> usize {
        self.parts.len()
    }

    /// The basic sets or maps, with every existential made an explicit floor. They may overlap.
    pub fn disjuncts(&self) -> Result<Vec<Basic<K>>> {
        let parts = self.explicit_parts()?.into_owned();
        parts.iter().try_for_each(Conjunction::spend_on_expansion)?;
        Ok(parts.into_iter().map(|part| Basic::new(self.space.clone(), part)).collect())
    }
}

fn hidden_count<K: Kind>(space: &Space, (relation, place): Placed<K>) -> usize {
    let end = (0..relation.dimension_count()).map(|k| place(k) + 1).max().unwrap_or(0);
    end.saturating_sub(space.dimension_count())
}
