//! A perfect nest: loops directly inside each other, around statements.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::Result;

use super::innermost::{Group, GroupKind};
use super::layers::Layers;
use super::{Scope, Tuner};
use crate::cost::extent::Extent;
use crate::cost::shape::{Motion, Shape, Stream, is_long};
use crate::model::{ArrayId, Model, StatementId};
use crate::tree::{Member, ScheduleTree};

/// A statement with this many times fewer instances than another does not sway the choice.
pub(super) const NEGLIGIBLE: f64 = 12.0;

pub(super) struct Nest<'a> {
    /// In an order that respects the dependences. A position in it is called an axis.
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
        mut loops: Vec<Member>,
        body: &'a ScheduleTree,
        scope: &'a Scope,
    ) -> Result<Nest<'a>> {
        let leads = leads(tuner, &loops, scope);
        let mut innermost = Vec::new();
        for (axis, member) in loops.iter().enumerate() {
            let mut layers = Layers::new(scope);
            let is_possible = layers.push_in_any_order(without(&loops, axis))?
                && layers.scope.live.is_forward(member)?;
            innermost.push(is_possible.then(|| tuner.groups(member, &layers.scope)).transpose()?);
        }
        for (member, groups) in loops.iter_mut().zip(&innermost) {
            member.coincident = groups
                .as_ref()
                .is_some_and(|all: &Vec<Group>| all.iter().all(|it| it.kind.is_coincident()));
        }
        let distinct_streams = distinct_streams(&leads);
        Ok(Nest { loops, body, scope, leads, innermost, distinct_streams })
    }

    pub fn axes(&self) -> std::ops::Range<usize> {
        0..self.loops.len()
    }

    pub fn name(&self, axis: usize) -> &str {
        &self.loops[axis].name
    }

    /// One for each element that the leading statements touch; a written one if there is one.
    pub fn streams(&self) -> impl Iterator<Item = &Stream> {
        self.distinct_streams.iter().map(|&(lead, position)| &self.leads[lead].streams[position])
    }

    pub fn extent(&self, axis: usize) -> Extent {
        let extents = self.leads.iter().map(|shape| shape.extents[axis]);
        extents.max_by_key(|extent| extent.estimate()).unwrap_or(Extent::AtMost(1))
    }

    /// The streams that differ between lanes, and move with the streaming loops.
    pub fn operands<'n>(
        &'n self,
        streaming: &'n [usize],
        lanes: usize,
    ) -> impl Iterator<Item = &'n Stream> {
        self.streams().filter(move |it| it.moves_along(&[lanes]) && it.moves_along(streaming))
    }

    /// Whether the largest streams disagree on which loop walks their rows.
    pub fn is_transposing(&self) -> bool {
        let is_matrix = |it: &&Stream| it.rank >= 2 && it.motion.contains(&Motion::Unit);
        let crosses = |&axis: &usize| {
            let along = || self.streams().filter(is_matrix).map(|stream| stream.motion[axis]);
            is_long(self.extent(axis))
                && along().any(|m| m == Motion::Unit)
                && along().any(Motion::is_far)
        };
        self.axes().filter(crosses).count() >= 2
    }

    /// Whether the loop is the innermost of the source for the leading statements.
    pub fn is_source_innermost(&self, model: &Model, axis: usize) -> bool {
        let last = |id: StatementId| model[id].depth().checked_sub(1);
        self.leads
            .iter()
            .all(|it| self.loops[axis].of(it.statement).last_dimension() == last(it.statement))
    }

    /// The width of a lane.
    pub fn bytes(&self) -> i64 {
        self.leads.iter().map(|shape| shape.bytes).max().unwrap_or(8)
    }

    /// How a statement would run with this loop innermost.
    pub fn kind(&self, axis: usize, statement: StatementId) -> Option<GroupKind> {
        let groups = self.innermost[axis].as_ref()?;
        groups.iter().find(|group| group.statements.contains(&statement)).map(|group| group.kind)
    }

    /// Whether the loop, if innermost, carries no dependence of the leading statements.
    pub fn is_parallel(&self, axis: usize) -> bool {
        self.leads.iter().all(|shape| self.kind(axis, shape.statement) == Some(GroupKind::Parallel))
    }

    /// Whether the loop would carry no dependence around some others.
    pub fn is_independent(&self, axis: usize, inner: &[usize]) -> Result<bool> {
        let outer = self.axes().filter(|it| *it != axis && !inner.contains(it));
        let outer = Vec::from_iter(outer.map(|it| self.loops[it].clone()));
        self.scope.live.inside_all(&outer)?.is_coincident(&self.loops[axis])
    }

    /// These loops in the best order for the caches: those with the longest strides outermost.
    pub fn by_stride(&self, axes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut axes: Vec<usize> = axes.into_iter().collect();
        axes.lean_sort_by_key(|&axis| Reverse(farness(&self.leads, axis)));
        axes
    }
}

pub(super) fn leads(tuner: &Tuner, loops: &[Member], scope: &Scope) -> Vec<Shape> {
    let instances = |&id: &StatementId| tuner.pricer.extents.instances(id);
    let most = scope.statements.iter().map(instances).fold(0.0, f64::max);
    let leading = scope.statements.iter().filter(|id| instances(id) * NEGLIGIBLE > most);
    leading
        .map(|&id| Shape::new(&tuner.pricer, id, loops, &scope.outer, &scope.statements))
        .collect()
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

pub(super) fn farness(shapes: &[Shape], axis: usize) -> usize {
    let streams = shapes.iter().flat_map(|shape| &shape.streams);
    let stride = |stream: &Stream| match stream.motion[axis] {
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

pub(super) fn without(loops: &[Member], axis: usize) -> impl Iterator<Item = &Member> {
    loops[..axis].iter().chain(&loops[axis + 1..])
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
