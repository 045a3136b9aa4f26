//! Array dataflow: for each instance of an access, the nearest writes of its element (Feautrier,
//! "Dataflow analysis of array and scalar references").
//!
//! A write precedes an access at *level* `l` if their times agree before `l` and differ at `l`. The
//! deeper the level, the nearer the write, so levels are searched from the deepest, each only for
//! the instances that have no write yet (Maslov, "Lazy array data-flow dependence analysis").
//! Within a level, a parametric maximum gives the last instance of each write, and those compete
//! by their times. The search forwards is the same with all times negated.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Int, Map, MultiAff, Result, Set, Tuple};

use super::Analysis;
use super::pairs::{difference, lexicographically_positive, of_second};
use crate::model::{AccessId, AccessKind, ArrayId, Model};
use crate::tree::Placement;

/// Beyond this many disjuncts, the points without a write are coalesced before the next level.
const TIDY_DISJUNCTS: usize = 4;

/// Answers questions about single accesses, each when it is asked.
pub struct Dataflow<'a> {
    model: &'a Model,
    /// For each statement; all times have one length.
    placements: Vec<Vec<Placement>>,
    /// For each array.
    writes: Vec<Vec<Site>>,
}

/// The writes that are nearest to an access on one side: up to and including a must-write.
#[derive(Clone, Debug)]
pub struct NearestWrites {
    /// From instances of the access to other instances, which make that write.
    pub writes: Vec<(AccessId, Map)>,
    /// The instances in which the nearest write is another access of the same instance.
    pub own_writes: Vec<(AccessId, Set)>,
    /// The instances for which some element has no must-write on that side.
    pub unmatched: Set,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    Backward,
    Forward,
}

impl Search {
    /// The factor that makes the nearest write the one with the greatest time.
    fn sign(self) -> i64 {
        if self == Search::Backward { 1 } else { -1 }
    }
}

/// An access at one place in the order.
struct Site {
    access: AccessId,
    instances: Set,
    /// Ends in the position of the access in its statement.
    time: Vec<Aff>,
    /// The direction of each loop, if time follows the dimensions one by one.
    directions: Option<Vec<i64>>,
}

/// The access whose nearest writes are sought. Where an instance may touch several elements, a
/// point is an instance followed by an element.
struct Target<'a> {
    site: &'a Site,
    points: Set,
    /// A convex superset of the points.
    hull: Set,
    element: Vec<Aff>,
    search: Search,
}

/// A write and the level at which it may precede the target.
struct Candidate<'a> {
    write: &'a Site,
    level: usize,
    /// How far its branch of a sequence is from the target's; zero at the level of a loop.
    gap: Int,
}

/// The nearest must-write so far on some of the target's points.
struct Winner<'a> {
    write: &'a Site,
    points: Set,
    instance: Vec<Aff>,
    /// Multiplied by the sign of the search.
    time: Vec<Aff>,
}

impl<'a> Dataflow<'a> {
    pub fn new(model: &'a Model) -> Result<Dataflow<'a>> {
        let context = model.context.unshifted_simple_hull()?.to_relation();
        let all = model.schedule.placements(model)?;
        let length = all.iter().map(|placement| placement.time.len()).max().unwrap_or(0);
        let mut placements = vec![Vec::new(); model.statements.len()];
        for mut placement in all {
            placement.time.resize(length, Aff::constant(0));
            placement.instances = placement.instances.intersect_params(&context)?;
            placements[placement.statement.0].push(placement);
        }
        let writes = model.array_ids().map(|_| Vec::new()).collect();
        let mut dataflow = Dataflow { model, placements, writes };
        for (id, access) in model.accesses().filter(|(_, access)| access.is_write()) {
            let sites = dataflow.sites(id)?;
            dataflow.writes[access.array.0].extend(sites);
        }
        Ok(dataflow)
    }

    /// The last writes before each instance of a read or a write. The `unmatched` instances of a
    /// read are live-in: they may see a value from before the SCoP.
    pub fn last_writes(&self, access: AccessId) -> Result<NearestWrites> {
        self.search(access, Search::Backward, Analysis::Value)
    }

    /// The first writes after each instance of a read or a write. The `unmatched` instances of a
    /// write are live-out: their value may remain when the SCoP ends.
    pub fn next_writes(&self, access: AccessId) -> Result<NearestWrites> {
        self.search(access, Search::Forward, Analysis::Value)
    }

    pub fn is_written(&self, array: ArrayId) -> bool {
        !self.writes[array.0].is_empty()
    }

    fn sites(&self, access: AccessId) -> Result<Vec<Site>> {
        let made = self.model[access].relation.domain();
        let site = |placement: &Placement| {
            let instances = placement.instances.intersect(&made)?;
            let directions = loop_directions(&placement.time, instances.tuple().len());
            let mut time = placement.time.clone();
            time.push(Aff::constant(access.position));
            Ok(Site { access, instances, time, directions })
        };
        self.placements[access.statement.0].iter().map(site).collect()
    }

    pub(super) fn search(
        &self,
        access: AccessId,
        search: Search,
        analysis: Analysis,
    ) -> Result<NearestWrites> {
        let tuple = self.model[access.statement].tuple();
        let mut found = Found::default();
        let mut unmatched = Set::empty(tuple.clone());
        for site in self.sites(access)? {
            let target = self.target(&site, search)?;
            let left = self.search_levels(&target, analysis, &mut found)?;
            let elements = tuple.len()..left.tuple().len();
            unmatched = unmatched.union(&left.project_out(elements).with_tuple(tuple.clone()))?;
        }
        let own_writes = found.own.into_iter().map(|(id, pairs)| (id, pairs.domain())).collect();
        let tidy = |(id, pairs): (AccessId, Map)| {
            Ok((id, if pairs.disjunct_count() > 1 { pairs.coalesce()? } else { pairs }))
        };
        let writes = found.others.into_iter().map(tidy).collect::<Result<_>>()?;
        Ok(NearestWrites { writes, own_writes, unmatched })
    }

    fn target<'s>(&self, site: &'s Site, search: Search) -> Result<Target<'s>> {
        let access = &self.model[site.access];
        let (points, element) = match &access.subscripts {
            Some(subscripts) => (site.instances.clone(), subscripts.clone()),
            None => {
                let points = access.relation.intersect_domain(&site.instances)?.flatten();
                let elements = site.instances.tuple().len()..points.tuple().len();
                (points, elements.map(Aff::dimension).collect())
            }
        };
        let hull = match points.disjunct_count() {
            0 | 1 => points.clone(),
            _ => points.unshifted_simple_hull()?.to_relation(),
        };
        Ok(Target { site, points, hull, element, search })
    }

    /// Returns the points for which there is no must-write.
    fn search_levels(&self, target: &Target, analysis: Analysis, found: &mut Found) -> Result<Set> {
        let mut left = target.points.clone();
        let candidates = self.candidates(target);
        for rivals in candidates.chunk_by(|a, b| a.level == b.level && a.gap == b.gap) {
            let mut winners = Vec::new();
            let mut uncertain = Vec::new();
            for candidate in rivals {
                let conflicts = self.conflicts(target, candidate)?;
                let pairs = conflicts.intersect_domain(&left)?;
                if pairs.is_empty()? {
                    continue;
                }
                let write = candidate.write;
                let kills = analysis == Analysis::Value
                    && self.model[write.access].kind == AccessKind::MustWrite;
                match &write.directions {
                    Some(directions) if kills => {
                        // The maximum costs far less on one convex set than on what is left of it.
                        let pairs = conflicts.intersect_domain(&target.hull)?;
                        for challenger in last_instances(target, write, directions, &pairs)? {
                            compete(&mut winners, challenger)?;
                        }
                    }
                    _ => uncertain.push((write, pairs)),
                }
            }
            let level = rivals[0].level;
            for winner in &winners {
                let (from, to) = (left.tuple().clone(), winner.write.instances.tuple().clone());
                let function = MultiAff::new(from, to, winner.instance.clone()).to_map();
                let pairs = function.intersect_domain(&winner.points.intersect(&left)?)?;
                found.add(target, winner.write, level, pairs)?;
                left = left.subtract(&winner.points)?;
            }
            if !winners.is_empty() && left.disjunct_count() > TIDY_DISJUNCTS {
                left = left.coalesce()?;
            }
            for (write, pairs) in uncertain {
                let visible = not_overwritten(target, write, pairs, &winners)?;
                found.add(target, write, level, visible)?;
            }
            if !winners.is_empty() && left.is_empty()? {
                return Ok(Set::empty(left.tuple().clone()));
            }
        }
        Ok(left)
    }

    /// Nearest first.
    fn candidates(&self, target: &Target) -> Vec<Candidate<'_>> {
        let array = self.model[target.site.access].array;
        let mut candidates = Vec::new();
        for write in &self.writes[array.0] {
            let subscripts = self.model[write.access].subscripts.iter().flatten();
            let constants = subscripts.zip(&target.element).map(|(a, b)| constant_difference(a, b));
            if constants.flatten().any(|difference| !difference.is_zero()) {
                continue;
            }
            for (level, (theirs, ours)) in write.time.iter().zip(&target.site.time).enumerate() {
                let Some(gap) = constant_difference(theirs, ours) else {
                    candidates.push(Candidate { write, level, gap: Int::from(0) });
                    continue;
                };
                if gap.is_zero() {
                    continue;
                }
                let gap = gap * target.search.sign();
                if gap.is_positive() {
                    candidates.push(Candidate { write, level, gap });
                }
                break;
            }
        }
        // Branches of a sequence exclude each other only if no rival's time varies at that level.
        let varying: Vec<usize> =
            candidates.iter().filter(|c| c.gap.is_zero()).map(|c| c.level).collect();
        for candidate in candidates.iter_mut().filter(|c| varying.contains(&c.level)) {
            candidate.gap = Int::from(0);
        }
        candidates.lean_sort_by(|a, b| (Reverse(a.level), &a.gap).cmp(&(Reverse(b.level), &b.gap)));
        candidates
    }

    /// From points of the target to the instances that write their element, at the candidate's
    /// level.
    fn conflicts(&self, target: &Target, candidate: &Candidate) -> Result<Map> {
        let Candidate { write, level, .. } = *candidate;
        let (from, to) = (target.points.tuple(), write.instances.tuple());
        let theirs = |function: &Aff| of_second(function, from.len());
        let lead =
            |k: usize| (&target.site.time[k] - theirs(&write.time[k])) * target.search.sign();
        let mut constraints: Vec<Constraint> = (0..level).map(lead).map(Constraint::zero).collect();
        constraints.push(Constraint::non_negative(lead(level) - 1));
        let access = &self.model[write.access];
        let subscripts = access.subscripts.iter().flatten().zip(&target.element);
        constraints.extend(
            subscripts.map(|(written, element)| Constraint::equal(&theirs(written), element)),
        );
        let mut pairs = Map::from_constraints(from.clone(), to.clone(), constraints);
        if pairs.is_plainly_empty() {
            return Ok(pairs);
        }
        if access.subscripts.is_none() {
            let elements = access.relation.range_tuple().clone();
            let touched = MultiAff::new(from.clone(), elements, target.element.clone()).to_map();
            pairs = pairs.intersect(&touched.apply_range(&access.relation.inverse())?)?;
        }
        pairs.intersect_range(&write.instances)
    }
}

/// For each write, the relation from the target's instances to its own.
#[derive(Default)]
struct Found {
    others: BTreeMap<AccessId, Map>,
    own: BTreeMap<AccessId, Map>,
}

impl Found {
    fn add(&mut self, target: &Target, write: &Site, level: usize, mut pairs: Map) -> Result<()> {
        if pairs.is_empty()? {
            return Ok(());
        }
        let tuple = target.site.instances.tuple();
        if pairs.domain_tuple() != tuple {
            let elements = tuple.len()..pairs.domain_tuple().len();
            pairs = pairs.project_out(elements).with_domain_tuple(tuple.clone());
        }
        let is_own = level + 1 == write.time.len();
        let relations = if is_own { &mut self.own } else { &mut self.others };
        if let Some(earlier) = relations.get(&write.access) {
            pairs = earlier.union(&pairs)?;
        }
        relations.insert(write.access, pairs);
        Ok(())
    }
}

/// `second - first`, if both are constants.
fn constant_difference(first: &Aff, second: &Aff) -> Option<Int> {
    Some(second.as_constant()? - first.as_constant()?)
}

fn loop_directions(time: &[Aff], depth: usize) -> Option<Vec<i64>> {
    let mut directions = Vec::new();
    for entry in time {
        let Some(dimension) = entry.last_dimension() else { continue };
        if dimension != directions.len() || entry.has_floors() {
            return None;
        }
        directions.push(i64::from(entry.dimension_coefficient(dimension).signum()));
    }
    directions.resize(depth, 1);
    Some(directions)
}

/// The nearest instance among the pairs, in pieces on each of which it is one formula.
fn last_instances<'s>(
    target: &Target,
    write: &'s Site,
    directions: &[i64],
    pairs: &Map,
) -> Result<Vec<Winner<'s>>> {
    let sign = target.search.sign();
    let orient = |values: &[Aff]| -> Vec<Aff> {
        values.iter().zip(directions).map(|(value, direction)| value * (direction * sign)).collect()
    };
    let tuple: &Tuple = pairs.range_tuple();
    let dimensions: Vec<Aff> = (0..tuple.len()).map(Aff::dimension).collect();
    let last = if directions.iter().all(|&direction| direction == sign) {
        pairs.lexmax_function()?
    } else {
        let mirror = MultiAff::new(tuple.clone(), tuple.clone(), orient(&dimensions));
        pairs.preimage_range(&mirror)?.lexmax_function()?
    };
    let winner = |(points, function): &(Set, MultiAff)| {
        let instance = orient(function.outputs());
        let time = write.time.iter().map(|entry| entry.pullback(&instance) * sign).collect();
        Winner { write, points: points.clone(), instance, time }
    };
    Ok(last.pieces().iter().map(winner).collect())
}

/// Gives each point that two winners claim to the nearer one.
fn compete<'s>(winners: &mut Vec<Winner<'s>>, mut challenger: Winner<'s>) -> Result<()> {
    for holder in winners.iter_mut().filter(|held| !std::ptr::eq(held.write, challenger.write)) {
        let contested = holder.points.intersect(&challenger.points)?;
        if contested.is_empty()? {
            continue;
        }
        let lead = challenger.time.iter().zip(&holder.time).map(|(new, old)| new - old);
        if let Some(lost) = lexicographically_positive(&contested, lead)? {
            holder.points = holder.points.subtract(&lost)?;
        }
        challenger.points = challenger.points.subtract(&holder.points)?;
    }
    winners.retain(|winner| !winner.points.is_plainly_empty());
    winners.push(challenger);
    Ok(())
}

/// The pairs whose write is nearer than the winning must-write, or has none to hide it.
fn not_overwritten(target: &Target, write: &Site, pairs: Map, winners: &[Winner]) -> Result<Map> {
    let mut visible = pairs.clone();
    for winner in winners {
        let contested = pairs.intersect_domain(&winner.points)?;
        let lead = winner.time.iter().zip(&write.time);
        let lead = lead.map(|(must, may)| -difference(&pairs, must, &(may * target.search.sign())));
        if let Some(hidden) = lexicographically_positive(&contested, lead)? {
            visible = visible.subtract(&hidden)?;
        }
    }
    Ok(visible)
}
