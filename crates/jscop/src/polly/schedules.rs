//! Carries schedules between paired statements, in both directions. A statement without a partner
//! runs just before or after the loops of a neighbour that it does not share.

use std::collections::BTreeSet;
use std::ops::Range;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Comparison, Map, Result, Set, Tuple, UnionMap};

use super::Pairing;
use super::domains::{only, outer_names};
use super::file::{self, is_unknown, spelling};
use super::source::common_loops;
use crate::document::{Attempt, Text};
use crate::export::schedules;

/// A time, and where it lies among those that begin with it: before them if negative.
type Placed = (Map, i64);

impl Pairing<'_> {
    /// A map from the instances of the file's statement, as one from the iteration counts of ours.
    pub(super) fn incoming(&self, ours: usize, map: &Map, text: &Text) -> Attempt<Map> {
        let (outer, map) = (self.alignment.outer, map.drop_unused_parameters());
        let (depth, range) = (outer + map.domain_tuple().len(), map.range_tuple().clone());
        let stranger = map.parameters().iter().find(|name| is_unknown(name));
        let mut flat = map.flatten();
        if stranger.is_some() {
            flat = text.blame(self.linked(&flat, |name| !is_unknown(name)))?;
        }
        let names = outer_names(outer);
        let flat = flat.with_parameters(&names).parameters_to_dimensions(0, &names);
        let own = flat.split(Tuple::anonymous(depth), range);
        if let Some(name) = stranger
            && text.blame(map.is_single_valued())?
            && !text.blame(own.is_single_valued())?
        {
            return text
                .fault(format!("no parameter of the SCoP is known to be {}", spelling(name)));
        }
        let inner = self.subject.model.statements[ours].depth() - depth;
        Ok(own.insert_inputs(depth, &Tuple::anonymous(inner)))
    }

    /// The same set in the parameters of one side.
    fn linked(&self, set: &Set, is_kept: impl Fn(&str) -> bool) -> Result<Set> {
        let links = &self.alignment.links;
        only(&set.intersect_params(links)?, |name| is_kept(name))
            .gist_params(&only(links, |name| is_kept(name)))
    }

    /// With the place in the file of each statement's schedule.
    pub(super) fn incoming_schedule(&self) -> Attempt<(UnionMap, Vec<Range<usize>>)> {
        let (model, outer) = (self.subject.model, self.alignment.outer);
        let (mut times, mut texts) = (Vec::new(), Vec::new());
        for (ours, statement) in model.statements.iter().enumerate() {
            let (anchor, theirs) = self.anchor_among_ours(ours);
            let (theirs, depth) = (&self.file.statements[theirs], model.statements[anchor].depth());
            let text = &theirs.entry.schedule;
            let time = self.incoming(anchor, &theirs.time, text)?;
            let placed = || {
                let around =
                    Map::identity(Tuple::anonymous(depth)).project_out_outputs(outer..depth);
                let time = around.flat_range_product(&time)?;
                if anchor == ours {
                    return Ok((time, 0));
                }
                let shared = common_loops(model, ours, anchor);
                let partners = self.alignment.partners.split_at(ours);
                let is_outside = shared <= outer
                    && [partners.0, partners.1].iter().any(|side| side.iter().all(Option::is_none));
                let time = if is_outside { truncated(&time, shared) } else { time };
                Ok((beside(&time, shared, statement.depth())?, if ours < anchor { -1 } else { 1 }))
            };
            times.push(text.blame(placed())?);
            texts.push(text);
        }
        let mut schedule = UnionMap::empty();
        for ((time, statement), text) in
            merged(times).iter().zip(&self.source.statements).zip(&texts)
        {
            schedule.insert(text.blame(time.apply_domain(&statement.instances))?);
        }
        Ok((schedule, texts.iter().map(|text| text.range.clone()).collect()))
    }

    /// The statement itself if it has a partner, or else the neighbour that shares more loops with it
    /// or reads what it writes; and that one's partner.
    fn anchor_among_ours(&self, ours: usize) -> (usize, usize) {
        let (model, partners) = (self.subject.model, &self.alignment.partners);
        let paired = |position: usize| Some((position, partners[position]?));
        let feeds = |other: usize| {
            let written = model.statements[ours].accesses.iter().filter(|it| it.is_write());
            let mut used = written.flat_map(|a| {
                model.statements[other].accesses.iter().filter(|b| a.array == b.array)
            });
            other > ours && used.any(|it| !it.is_write())
        };
        let neighbours =
            [(ours..partners.len()).find_map(paired), (0..=ours).rev().find_map(paired)];
        let best = neighbours
            .into_iter()
            .flatten()
            .max_by_key(|&(other, _)| (common_loops(model, ours, other), feeds(other)));
        best.expect("an alignment has a pair")
    }

    /// For each of the file's statements, in the file's names.
    pub(super) fn outgoing_schedule(&self, tree: &ScheduleTree) -> Attempt<Vec<Map>> {
        let (statements, context) = (&self.file.statements, &self.file.document.context);
        let ours = context.blame(schedules(self.subject.model, tree))?;
        let paired = (0..statements.len()).map(|theirs| self.outgoing(theirs, &ours));
        let paired: Vec<Option<Map>> = paired.collect::<Attempt<_>>()?;
        let placed = |(theirs, statement): (usize, &file::Statement)| {
            let with_time = |position: usize| Some((position, paired[position].as_ref()?));
            let neighbours = [
                (0..=theirs).rev().find_map(with_time),
                (theirs..paired.len()).find_map(with_time),
            ];
            let nearness =
                |&(other, _): &(usize, &Map)| statement.common_time(&statements[other]).len();
            let (other, time) = neighbours
                .into_iter()
                .flatten()
                .max_by_key(nearness)
                .expect("an alignment has a pair");
            if other == theirs {
                return Ok((time.clone(), 0));
            }
            let shared = statement.depth().min(statements[other].depth());
            let time = beside(time, shared, statement.depth())?;
            Ok((time, theirs as i64 - other as i64))
        };
        let times = context.blame(statements.iter().enumerate().map(placed).collect())?;
        let times = merged(times);
        self.check_for_polly(&times)?;
        let parameters = self.file.context.parameters();
        let named = times.iter().zip(statements).map(|(time, statement)| {
            // Polly knows parameters by their positions.
            let time = time.drop_unused_parameters().with_parameters(parameters);
            let time =
                parameters.iter().fold(time, |all, it| all.rename_parameter(it, spelling(it)));
            time.with_domain_tuple(statement.tuple.clone())
        });
        Ok(named.collect())
    }

    /// The time of one of the file's statements, if it has a partner.
    fn outgoing(&self, theirs: usize, times: &[Map]) -> Attempt<Option<Map>> {
        let (statement, outer) = (&self.file.statements[theirs], self.alignment.outer);
        let (text, depth) = (&statement.entry.name, statement.depth());
        let mut group = Vec::new();
        for ours in self.alignment.group(theirs) {
            group.push(
                text.blame(self.source.statements[ours].instances.apply_range(&times[ours]))?,
            );
        }
        let Some(first) = group.first() else { return Ok(None) };
        let fits = || {
            // The times that count the file's loops, and those before them.
            let counting = |time: &Map| deciding_length(time, outer + depth);
            let own = beside(first, outer + depth, outer + depth)?;
            let Some(length) = counting(&own)? else { return Ok(None) };
            for other in &group[1..] {
                let other = beside(other, outer + depth, outer + depth)?;
                if other.range_tuple().len() < length
                    || !truncated(&other, length).is_equal(&truncated(&own, length))?
                {
                    return Ok(None);
                }
            }
            let around = beside(&own, outer, outer)?;
            Ok(deciding_length(&around, outer)?.map(|_| own))
        };
        let Some(time) = text.blame(fits())? else {
            return text.fault(
                "the new order cannot be given to Polly: it takes this statement apart, or moves a \
                 loop that Polly's SCoP lacks",
            );
        };
        let range = time.range_tuple().clone();
        let at_start = (0..outer).fold(time.flatten(), |all, level| all.fix_dimension(level, 0));
        let mut flat = at_start.project_out(0..outer).drop_unused_parameters();
        let is_theirs = |name: &str| self.file.context.parameters().iter().any(|it| **it == *name);
        if !flat.parameters().iter().all(|name| is_theirs(name)) {
            flat = text.blame(self.linked(&flat, is_theirs))?;
        }
        Ok(Some(flat.split(Tuple::anonymous(depth), range)))
    }

    /// Polly drops the instances that have no time, and its scalars allow fewer orders than ours.
    fn check_for_polly(&self, times: &[Map]) -> Attempt<()> {
        let statements = &self.file.statements;
        for (statement, time) in statements.iter().zip(times) {
            let is_function = || {
                let instances = statement.domain.intersect_params(&self.file.context)?;
                Ok(instances.is_subset(&time.domain())?
                    && time.intersect_domain(&instances)?.is_single_valued()?)
            };
            if !statement.entry.name.blame(is_function())? {
                let message =
                    "the new order cannot be put in terms of this statement's loops and parameters";
                return statement.entry.name.fault(message);
            }
        }
        let old = merged(statements.iter().map(|it| (it.time.clone(), 0)).collect());
        let accesses = || {
            statements
                .iter()
                .enumerate()
                .flat_map(|(at, it)| it.accesses.iter().map(move |access| (at, access)))
        };
        for ((first, a), (second, b)) in accesses().flat_map(|a| accesses().map(move |b| (a, b))) {
            let conflicts = a.array() == b.array() && (a.pattern.is_write || b.pattern.is_write);
            if !conflicts || first == second && !a.pattern.is_scalar && self.may_reorder(first) {
                continue;
            }
            let is_kept = || {
                let [from, to] = [(first, a), (second, b)]
                    .map(|(at, it)| it.relation.intersect_domain(&statements[at].domain));
                let pairs = from?.apply_range(&to?.inverse())?;
                let pairs =
                    pairs.intersect(&old[first].lex_compare(Comparison::Less, &old[second])?)?;
                pairs.is_disjoint(
                    &times[first].lex_compare(Comparison::GreaterEqual, &times[second])?,
                )
            };
            if !b.text.blame(is_kept())? {
                return b.text.fault(format!(
                    "the new order cannot be given to Polly: in its model, it breaks a dependence on {}",
                    b.array()
                ));
            }
        }
        Ok(())
    }

    /// Whether the file's statement is a reduction whose updates may change places.
    fn may_reorder(&self, theirs: usize) -> bool {
        let group = self.alignment.group(theirs).into_iter();
        let mut accesses = group.flat_map(|ours| &self.subject.model.statements[ours].accesses);
        accesses.any(|access| access.reduction.is_some_and(|update| update.reorderable))
    }
}

fn truncated(time: &Map, length: usize) -> Map {
    let all = time.range_tuple().len();
    time.project_out_outputs(length.min(all)..all)
        .with_range_tuple(Tuple::anonymous(length.min(all)))
}

/// How many of the first dimensions of time it takes to tell the iterations of `depth` loops apart.
fn deciding_length(time: &Map, depth: usize) -> Result<Option<usize>> {
    for length in 0..=time.range_tuple().len() {
        if depth == 0 || truncated(time, length).is_injective()? {
            return Ok(Some(length));
        }
    }
    Ok(None)
}

/// As much of a time as its first `shared` loops decide, for a statement in `depth` loops.
fn beside(time: &Map, shared: usize, depth: usize) -> Result<Map> {
    let (inputs, length) = (time.domain_tuple().len(), time.range_tuple().len());
    let flat = time.flatten().project_out(shared..inputs);
    let all = flat.split(Tuple::anonymous(shared), Tuple::anonymous(length));
    let mut kept = 0;
    while kept < length && truncated(&all, kept + 1).is_single_valued()? {
        kept += 1;
    }
    Ok(truncated(&all, kept).coalesce()?.insert_inputs(shared, &Tuple::anonymous(depth - shared)))
}

/// Times of one length, with a constant dimension wherever one of them has a place to keep.
fn merged(times: Vec<Placed>) -> Vec<Map> {
    let length = |time: &Map| time.range_tuple().len();
    let longest = times.iter().map(|(time, _)| length(time)).max().unwrap_or(0);
    let slots: BTreeSet<usize> =
        times.iter().filter(|(_, place)| *place != 0).map(|(time, _)| length(time)).lean_collect();
    let insert = |time: Map, position: usize, value: i64| {
        let dimension = time.domain_tuple().len() + position;
        time.insert_outputs(position, &Tuple::anonymous(1)).fix_dimension(dimension, value)
    };
    let merge = |(time, place): Placed| {
        let own = length(&time);
        let padded = (own..longest).fold(time, |time, position| insert(time, position, 0));
        let value = |slot| if slot == own { place } else { 0 };
        slots.iter().rev().fold(padded, |time, &slot| insert(time, slot, value(slot)))
    };
    times.into_iter().map(merge).collect()
}
