//! Other descriptions of a relation, and supersets that are simpler.

use super::{Kind, Relation, Set};
use crate::conjunction::coalesce::coalesce;
use crate::conjunction::{Conjunction, hull};
use crate::{Aff, Basic, Int, Result, trace};

/// The dimension is `offset` modulo `stride`; the offset involves parameters and earlier dimensions only.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stride {
    pub stride: Int,
    pub offset: Aff,
}

impl<K: Kind> Relation<K> {
    fn map_parts(
        &self,
        change: impl Fn(&Conjunction) -> Result<Option<Conjunction>>,
    ) -> Result<Self> {
        let parts = self.parts.iter().filter_map(|part| change(part).transpose());
        Ok(self.with_parts(parts.collect::<Result<Vec<_>>>()?))
    }

    /// A simpler relation that has the same elements within the context.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let set: Set = "[n] -> { [i] : 0 <= i < n and i < 8 }".parse()?;
    /// let context: Set = "[n] -> { [i] : i >= 0 and n >= 100 }".parse()?;
    /// assert_eq!(set.gist(&context)?.to_string(), "[n] -> { [i] : i <= 7 }");
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn gist(&self, context: &Self) -> Result<Self> {
        let _trace = trace::operation::<K>("gist", &[self, context]);
        let (own, context) = self.aligned_with(context)?;
        let (own, context) = (own.make_floors_explicit()?, context.make_floors_explicit()?);
        if own.parts.len() > 1 && context.is_subset(&own)? {
            return Ok(Relation::everything(own.space));
        }
        let hull = hull::unshifted_simple_hull(own.space.width(), context.parts())?;
        let result = own.map_parts(|part| {
            if context.parts.len() > 1 {
                let alone = own.with_parts([part.clone()]);
                if alone.is_disjoint(&context)? {
                    return Ok(None);
                } else if context.is_subset(&alone)? {
                    return Ok(Some(Conjunction::universe(part.visible)));
                }
            }
            part.gist(&hull)
        })?;
        Ok(if result.is_plainly_universe() { Relation::everything(result.space) } else { result })
    }

    pub fn gist_params(&self, context: &Set) -> Result<Self> {
        context.expect_parameter_set()?;
        self.gist_at(context, 0)
    }

    /// The context is on some of the dimensions, from `first` on.
    pub(super) fn gist_at(&self, context: &Set, first: usize) -> Result<Self> {
        let (domain, range) = (self.space.domain.clone(), self.space.range.clone());
        self.gist(&context.rearranged(domain, range, |k| first + k))
    }

    /// Merges disjuncts. Also drops empty disjuncts and redundant constraints.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let set: Set = "{ [i, j] : 0 <= j < i < 9 or 0 <= i = j < 9 }".parse()?;
    /// assert_eq!(set.coalesce()?.to_string(), "{ [i, j] : i <= 8 and 0 <= j <= i }");
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn coalesce(&self) -> Result<Self> {
        let _trace = trace::operation::<K>("coalesce", &[self]);
        Ok(self.with_parts(coalesce(&self.explicit_parts()?)?))
    }

    pub fn make_disjoint(&self) -> Result<Self> {
        let parts = self.explicit_parts()?;
        let rests = parts.iter().enumerate().map(|(k, part)| part.subtract_all(&parts[..k]));
        Ok(self.with_parts(rests.collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }

    /// Also drops empty disjuncts.
    pub fn remove_redundancies(&self) -> Result<Self> {
        self.map_parts(|part| part.clone().tidied())
    }

    pub fn detect_equalities(&self) -> Result<Self> {
        self.map_parts(Conjunction::with_all_equalities)
    }

    pub fn make_floors_explicit(&self) -> Result<Self> {
        Ok(match self.explicit_parts()? {
            std::borrow::Cow::Borrowed(_) => self.clone(),
            std::borrow::Cow::Owned(parts) => self.with_parts(parts),
        })
    }

    /// A superset without existentials and floors.
    pub fn drop_existentials_approximately(&self) -> Result<Self> {
        self.map_parts(|part| part.without_locals().map(Some))
    }

    fn hull(&self, of: fn(usize, &[Conjunction]) -> Result<Conjunction>) -> Result<Basic<K>> {
        Ok(Basic::new(self.space.clone(), of(self.space.width(), &self.explicit_parts()?)?))
    }

    /// The equalities that hold for all elements, and those congruences of a disjunct that do.
    pub fn affine_hull(&self) -> Result<Basic<K>> {
        self.hull(hull::affine_hull)
    }

    /// A superset bounded by translates of the disjuncts' constraints.
    pub fn simple_hull(&self) -> Result<Basic<K>> {
        self.hull(hull::simple_hull)
    }

    /// A superset bounded by those of the disjuncts' constraints that hold on all.
    pub fn unshifted_simple_hull(&self) -> Result<Basic<K>> {
        self.hull(hull::unshifted_simple_hull)
    }

    /// The least polyhedron around the disjuncts, taken as rational polyhedra.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let corners: Set = "{ [0, 0]; [4, 0]; [4, 4] }".parse()?;
    /// assert!(corners.convex_hull()?.to_relation().is_equal(&"{ [i = 0:4, 0:i] }".parse()?)?);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn convex_hull(&self) -> Result<Basic<K>> {
        self.hull(hull::convex_hull)
    }

    /// A congruence that all elements satisfy; the stride is one if none is found.
    ///
    /// ```
    /// use scoplab_presburger::Set;
    ///
    /// let found = "{ [i, j] : exists k : j = 4k + i + 1 }".parse::<Set>()?.stride(1)?;
    /// assert_eq!((found.stride, found.offset.to_string()), (4.into(), "i0 + 1".to_owned()));
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn stride(&self, position: usize) -> Result<Stride> {
        assert!(position < self.dimension_count(), "there is no dimension {position}");
        let mut found = Vec::new();
        for part in self.explicit_parts()?.iter() {
            let Some(part) = part.with_all_equalities()? else { continue };
            let own = part.progression(self.space.column(position));
            let offset = part.aff_of(&own.offset, self.parameters()).floor_div(own.denominator);
            found.push(Stride { stride: own.stride, offset });
        }
        let common = found.into_iter().reduce(|all, own| {
            let difference = &all.offset - own.offset;
            let entries = difference.terms().iter().map(|(_, factor)| factor);
            let stride = entries.chain([difference.constant_term(), &own.stride]);
            Stride { stride: stride.fold(all.stride, |common, entry| common.gcd(entry)), ..all }
        });
        let trivial = Stride { stride: Int::ONE, offset: Aff::default() };
        Ok(common.filter(|common| common.stride > 1).unwrap_or(trivial))
    }
}
