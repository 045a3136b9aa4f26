//! A perfect nest: loops directly inside each other, around statements.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::Result;

use super::extent::Extent;
use super::innermost::{Group, GroupKind};
use super::layers::Layers;
use super::shape::{Motion, Shape, Stream};
use super::{Scope, Tuner};
use crate::model::{ArrayId, StatementId};
use crate::tree::{Member, ScheduleTree};

/// A statement with this many times fewer instances than another does not sway the choice.
pub(super) const NEGLIGIBLE: f64 = 12.0;

pub(super) struct Nest<'a> {
    /// In an order that respects the dependences. A position in it is called an induction variable.
    pub loops: Vec<Member>,
    pub body: &'a ScheduleTree,
    pub scope: &'a Scope,
    /// The statements that take most of the time; at least one.
    pub leads: Vec<Shape>,
    /// For each loop, how the statements would run if it were innermost; `None` if it cannot be.
    pub innermost: Vec<Option<Vec<Group>>>,
    /// Positions among the leads, and among their streams.
    distinct_streams: Vec<(usize, usize)>,
}

impl<'a> Nest<'a> {
    pub fn new(
        tuner: &Tuner,
        loops: Vec<Member>,
        body: &'a ScheduleTree,
        scope: &'a Scope,
    ) -> Result<Nest<'a>> {
        let leads = leads(tuner, &loops, scope);
        let mut innermost = Vec::new();
        for (induction, member) in loops.iter().enumerate() {
            let mut layers = Layers::new(scope);
            let is_possible = layers.push_in_any_order(&without(&loops, induction))?.is_some()
                && layers.scope.live.is_forward(member)?;
            innermost.push(is_possible.then(|| tuner.groups(member, &layers.scope)).transpose()?);
        }
        let distinct_streams = distinct_streams(&leads);
        Ok(Nest { loops, body, scope, leads, innermost, distinct_streams })
    }

    pub fn inductions(&self) -> std::ops::Range<usize> {
        0..self.loops.len()
    }

    pub fn members(&self, inductions: &[usize]) -> Vec<&Member> {
        inductions.iter().map(|&induction| &self.loops[induction]).collect()
    }

    pub fn name(&self, induction: usize) -> &str {
        &self.loops[induction].name
    }

    /// One for each element that the leading statements touch; a written one if there is one.
    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.distinct_streams.iter().map(|&(lead, position)| &self.leads[lead].streams[position])
    }

    pub fn extent(&self, induction: usize) -> Extent {
        let extents = self.leads.iter().map(|shape| shape.extents[induction]);
        extents.max_by_key(|extent| extent.estimate()).unwrap_or(Extent::AtMost(1))
    }

    /// The cycles of the leading statements, given those of one instance.
    pub fn total(&self, each: impl Fn(&Shape) -> f64) -> f64 {
        self.leads.iter().map(|shape| shape.instances * each(shape)).sum()
    }

    /// The width of a lane.
    pub fn bytes(&self) -> i64 {
        self.leads.iter().map(|shape| shape.bytes).max().unwrap_or(8)
    }

    /// How a statement would run with this loop innermost.
    pub fn kind(&self, induction: usize, statement: StatementId) -> Option<GroupKind> {
        let groups = self.innermost[induction].as_ref()?;
        groups.iter().find(|group| group.statements.contains(&statement)).map(|group| group.kind)
    }

    /// Whether the loop, if innermost, carries no dependence of the leading statements.
    pub fn is_parallel(&self, induction: usize) -> bool {
        self.leads
            .iter()
            .all(|shape| self.kind(induction, shape.statement) == Some(GroupKind::Parallel))
    }

    /// These loops in the best order for the caches: those with the longest strides outermost.
    pub fn by_stride(&self, inductions: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut inductions: Vec<usize> = inductions.into_iter().collect();
        inductions.lean_sort_by_key(|&induction| Reverse(farness(&self.leads, induction)));
        inductions
    }
}

pub(super) fn leads(tuner: &Tuner, loops: &[Member], scope: &Scope) -> Vec<Shape> {
    let instances = |&id: &StatementId| tuner.extents.instances(id);
    let most = scope.statements.iter().map(instances).fold(0.0, f64::max);
    let leading = scope.statements.iter().filter(|id| instances(id) * NEGLIGIBLE > most);
    leading.map(|&id| Shape::new(tuner, id, loops, scope)).collect()
}

fn distinct_streams(shapes: &[Shape]) -> Vec<(usize, usize)> {
    let mut all: Vec<((usize, usize), &Stream)> = Vec::new();
    for (lead, shape) in shapes.iter().enumerate() {
        all.extend(shape.streams.iter().enumerate().map(|(at, stream)| ((lead, at), stream)));
    }
    all.lean_sort_by_key(|(_, stream)| (stream.array, &stream.element, !stream.is_written));
    all.dedup_by(|later, first| first.1.is_twin_of(later.1));
    all.into_iter().map(|(position, _)| position).collect()
}

pub(super) fn farness(shapes: &[Shape], induction: usize) -> usize {
    let streams = shapes.iter().flat_map(|shape| &shape.streams);
    let stride = |stream: &Stream| match stream.motion[induction] {
        Motion::Still => 0,
        Motion::Unit => 1,
        Motion::Near => 2,
        Motion::Far(level) => 4 + 2 * level,
    };
    streams.map(|stream| stride(stream) * stream.rank.max(1)).sum()
}

/// Sorted, each once.
pub(super) fn arrays_of<'a>(streams: impl Iterator<Item = &'a Stream>) -> Vec<ArrayId> {
    streams.map(|stream| stream.array).lean_collect::<BTreeSet<_>>().into_iter().collect()
}

pub(super) fn without(loops: &[Member], induction: usize) -> Vec<&Member> {
    loops[..induction].iter().chain(&loops[induction + 1..]).collect()
}

/// The members of the bands at the top of a tree, and what is inside them.
pub(super) fn loops_and_body<'a>(
    mut tree: &'a ScheduleTree,
    statements: &[StatementId],
) -> (Vec<Member>, &'a ScheduleTree) {
    let mut loops = Vec::new();
    while let ScheduleTree::Band(band) = tree {
        loops.extend(band.members.iter().map(|m| m.restricted_to(&|id| statements.contains(&id))));
        tree = &band.child;
    }
    (loops, tree)
}

/// The loops in their order around a body, each in a band of its own.
pub(super) fn nested(loops: &[Member], body: &ScheduleTree) -> ScheduleTree {
    let around = |child, member: &Member| ScheduleTree::band(vec![member.clone()], false, child);
    loops.iter().rev().fold(body.clone(), around)
}

pub(super) fn is_flat(tree: &ScheduleTree) -> bool {
    !matches!(tree, ScheduleTree::Band(_)) && tree.children().into_iter().all(is_flat)
}
