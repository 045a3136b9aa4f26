//! Compares our domains with the file's, whose parameters may be unknown functions of ours.
//!
//! The comparison yields the values of both sides' parameters at which the sets agree. They agree in
//! general if that leaves the file's parameters free. This finds `p_0 = n`, `m = n - 2`, sizes that
//! LLVM knew as constants, and the iterators of loops around Polly's region alike.

use scoplab_presburger::{Aff, Constraint, Name, Result, Set, Tuple};

use super::file::is_unknown;

/// Polly's domains have extra cases where an `int` wraps around, far beyond this.
const ORDINARY: i64 = 1 << 24;
/// Below this, different shapes may have the same points.
const LARGE: i64 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Equal,
    /// Ours is a subset of the file's.
    Within,
    Around,
}

pub(super) struct Comparer {
    /// The parameters that both sides have.
    pub shared: Vec<Name>,
    pub context: Set,
}

/// The parameter that stands for the iteration count of a loop around the region.
pub(super) fn outer_names(outer: usize) -> Vec<String> {
    (0..outer).map(|level| format!("#{level}")).collect()
}

/// The iterations of `depth` loops inside `outer` ones.
pub(super) fn window(domain: &Set, outer: usize, depth: usize) -> Set {
    let iterations = domain.project_out(outer + depth..domain.tuple().len());
    let all = iterations.dimensions_to_parameters(0, &outer_names(outer));
    all.with_tuple(Tuple::anonymous(depth))
}

/// Projects out the other parameters.
pub(super) fn only(set: &Set, is_kept: impl Fn(&Name) -> bool) -> Set {
    let others = set.parameters().iter().filter(|name| !is_kept(name));
    others.fold(set.clone(), |rest, name| rest.project_out_parameter(name))
}

fn bounded<'a>(names: impl Iterator<Item = &'a Name>, least: i64) -> Set {
    let bounds =
        names.map(|name| Aff::parameter(name)).flat_map(|it| [&it - least, -it + ORDINARY]);
    Set::from_constraints(Tuple::none(), bounds.map(Constraint::non_negative))
}

impl Comparer {
    /// The parameter values at which the claim holds, if it does in general.
    pub fn agreement(&self, ours: &Set, claim: Claim, theirs: &Set) -> Result<Option<Set>> {
        let (ours, theirs) = (ours.drop_unused_parameters(), theirs.drop_unused_parameters());
        let names = || ours.parameters().iter().chain(theirs.parameters());
        // A test that skips an empty loop may lie inside one side's region and outside the other's.
        let compared =
            bounded(names(), -ORDINARY).intersect(&ours.params())?.intersect(&theirs.params())?;
        let compared =
            compared.intersect(&only(&self.context, |name| names().any(|it| it == name)))?;
        let (ours_there, theirs_there) =
            (ours.intersect_params(&compared)?, theirs.intersect_params(&compared)?);
        if compared.is_empty()? {
            return Ok(None);
        } else if names().all(|name| self.shared.contains(name)) {
            let holds = (claim == Claim::Around || ours_there.is_subset(&theirs)?)
                && (claim == Claim::Within || theirs_there.is_subset(&ours)?);
            return Ok(holds.then_some(compared));
        }
        let large = compared.intersect(&bounded(theirs.parameters().iter(), LARGE))?;
        let compared = if large.is_empty()? { compared } else { large };
        let mut agreed = compared.clone();
        for (skipped, a, b) in [(Claim::Around, &ours, &theirs), (Claim::Within, &theirs, &ours)] {
            if claim != skipped {
                let differing = a.intersect_params(&agreed)?.subtract(b)?.params();
                agreed = agreed.subtract(&differing)?.coalesce()?;
            }
        }
        Ok(self.is_as_free(&agreed, &compared)?.then_some(agreed))
    }

    /// Whether `part` puts no more equalities on the file's parameters than `whole` does.
    pub fn is_as_free(&self, part: &Set, whole: &Set) -> Result<bool> {
        let theirs = |set| only(set, |name| is_unknown(name) || self.shared.contains(name));
        Ok(!part.is_empty()?
            && theirs(whole).is_subset(&theirs(part).affine_hull()?.to_relation())?)
    }
}
