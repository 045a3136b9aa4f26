//! The innermost loop of a nest, distributed so that as many statements as possible run in lanes.

use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

use super::candidate::Side;
use super::decision::{DIAGONAL, Decision, DecisionKind};
use super::layers::Layers;
use super::nest::{Nest, is_flat, loops_and_body, nested};
use super::{Scope, Tuner};
use crate::cost::shape::{iterators_in, strip_around};
use crate::inverse::invert;
use crate::model::StatementId;
use crate::tree::{Branch, Execution, Member, ScheduleTree};

/// Short enough that the processor overlaps one group's loop with the next.
const HANDOVER_STRIP: i64 = 32;

/// Statements that share an innermost loop.
pub(super) struct Group {
    pub statements: Vec<StatementId>,
    pub kind: GroupKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GroupKind {
    /// The outer loops leave it one iteration.
    Single,
    Parallel,
    /// The loop carries only reductions that may be reordered.
    Reduction,
    /// The loop carries only reads of what later iterations overwrite, which lockstep keeps in
    /// order.
    Lockstep,
    Serial,
    /// The loop carries nothing, but the statements gain nothing from lanes.
    Scalar,
}

impl GroupKind {
    pub fn has_lanes(self) -> bool {
        matches!(self, GroupKind::Parallel | GroupKind::Reduction | GroupKind::Lockstep)
    }

    pub fn is_coincident(self) -> bool {
        matches!(self, GroupKind::Single | GroupKind::Parallel | GroupKind::Scalar)
    }
}

impl Tuner<'_> {
    /// Strongly connected components, merged again where that costs no vector loop.
    pub(super) fn groups(&self, member: &Member, scope: &Scope) -> Result<Vec<Group>> {
        let mut groups: Vec<Group> = Vec::new();
        for statements in scope.live.components(&scope.statements) {
            let kind = self.kind_of(member, &statements, scope)?;
            if let Some(last) = groups.last_mut() {
                let mut both = [&last.statements[..], &statements].concat();
                both.lean_sort();
                let merged = match (last.kind, kind) {
                    (GroupKind::Single, _) | (_, GroupKind::Single) => None,
                    (first, second) if first.has_lanes() && second.has_lanes() => {
                        Some(self.kind_of(member, &both, scope)?).filter(|kind| {
                            kind.has_lanes() && self.belong_together(&last.statements, &statements)
                        })
                    }
                    // The back end finds lanes for jumps by itself, and one pass is then enough.
                    (GroupKind::Scalar, GroupKind::Parallel)
                    | (GroupKind::Parallel, GroupKind::Scalar)
                        if both.iter().all(|&id| self.pricer.work_of(id).calls == 0)
                            && both
                                .iter()
                                .all(|&id| self.model[id].loops == self.model[both[0]].loops)
                            && self.kind_of(member, &both, scope)? == GroupKind::Scalar =>
                    {
                        Some(GroupKind::Scalar)
                    }
                    (first, second) if first.has_lanes() || second.has_lanes() => {
                        // Light work is free in the shadow of a recurrence.
                        let light = if first.has_lanes() { &last.statements } else { &statements };
                        (self.is_light(light)
                            && self.belong_together(&last.statements, &statements))
                        .then_some(GroupKind::Serial)
                    }
                    _ => Some(self.kind_of(member, &both, scope)?),
                };
                if let Some(kind) = merged {
                    *last = Group { statements: both, kind };
                    continue;
                }
            }
            groups.push(Group { statements, kind });
        }
        Ok(groups)
    }

    pub(super) fn kind_of(
        &self,
        member: &Member,
        statements: &[StatementId],
        scope: &Scope,
    ) -> Result<GroupKind> {
        let moves = |&id: &StatementId| {
            let iterators =
                iterators_in(&self.pricer, id, &scope.outer, std::slice::from_ref(member));
            iterators.iter().any(|iterator| iterator.involves_dimension(0))
        };
        if !statements.iter().any(moves) {
            return Ok(GroupKind::Single);
        }
        let keep = |id| statements.contains(&id);
        let (live, member) = (scope.live.restricted_to(&keep), member.restricted_to(&keep));
        let reductions = live.carried_reductions(self.model, &member)?;
        let is_coincident = reductions.as_ref().is_some_and(Vec::is_empty);
        let works = || statements.iter().map(|&id| self.pricer.work_of(id));
        let (calls, operations): (u32, u32) = (
            works().map(|work| work.calls).sum(),
            works().map(|work| work.operations + 8 * work.slow_operations).sum(),
        );
        let suits_lanes = works().all(|work| !work.scalar_only) && 8 * calls <= operations;
        // The legality check takes a loop to be innermost only if it fixes every iterator.
        let is_innermost = |&id: &StatementId| {
            let rows: Vec<_> = scope.outer.iter().chain([&member]).map(|it| it.of(id)).collect();
            invert(&rows, self.model[id].depth()).open.is_empty()
        };
        Ok(match reductions {
            _ if is_coincident && suits_lanes => GroupKind::Parallel,
            _ if is_coincident => GroupKind::Scalar,
            None if suits_lanes
                && statements.iter().all(is_innermost)
                && live.only_reads_ahead(self.model, &member)? =>
            {
                GroupKind::Lockstep
            }
            Some(_) if suits_lanes => GroupKind::Reduction,
            _ => GroupKind::Serial,
        })
    }

    /// Whether they come from one loop body or touch a common array.
    fn belong_together(&self, first: &[StatementId], second: &[StatementId]) -> bool {
        let are_related = |a: StatementId, b: StatementId| {
            let (a, b) = (&self.model[a], &self.model[b]);
            let is_shared = |array| b.accesses.iter().any(|access| access.array == array);
            a.loops == b.loops
                || a.depth() == b.depth() && a.accesses.iter().any(|access| is_shared(access.array))
        };
        first.iter().any(|&a| second.iter().any(|&b| are_related(a, b)))
    }

    /// Whether the statements only pass cheap values on through temporaries.
    fn is_light(&self, statements: &[StatementId]) -> bool {
        statements.iter().map(|&id| &self.model[id]).all(|statement| {
            let mut writes = statement.accesses.iter().filter(|access| access.is_write());
            statement.work.slow_operations == 0
                && statement.work.operations <= 4
                && writes.all(|write| self.model[write.array].temporary)
        })
    }

    /// Whether a serial group reads a temporary that a group in lanes writes.
    fn hands_over(&self, groups: &[Group]) -> bool {
        let accesses = |is_wanted: fn(GroupKind) -> bool| {
            let groups = groups.iter().filter(move |group| is_wanted(group.kind));
            groups.flat_map(|group| &group.statements).flat_map(|&id| &self.model[id].accesses)
        };
        accesses(GroupKind::has_lanes)
            .filter(|access| access.is_write() && self.model[access.array].temporary)
            .any(|write| {
                accesses(|kind| kind == GroupKind::Serial).any(|read| read.array == write.array)
            })
    }

    /// Closes a nest with its last loop. `lanes` tells how many a kind of group gets.
    pub(super) fn close(
        &self,
        nest: &Nest,
        axis: usize,
        mut layers: Layers,
        lanes: impl Fn(GroupKind) -> i64,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let member = &nest.loops[axis];
        let Some(groups) = &nest.innermost[axis] else { return Ok(None) };
        let execution = |group: &Group| match lanes(group.kind) {
            lanes @ 2.. if group.kind.has_lanes() => Execution::Vector { lanes: lanes as u32 },
            _ => nest.unrolling(axis),
        };
        let executions: Vec<Execution> = groups.iter().map(execution).collect();
        for (group, execution) in groups.iter().zip(&executions) {
            if let Execution::Vector { .. } = execution {
                let reason = match group.kind {
                    GroupKind::Reduction => "it carries only a reduction whose order is free",
                    GroupKind::Lockstep => "it only reads ahead of what it writes",
                    _ => "it carries no dependence, and is the cheapest loop to run in lanes",
                };
                let action = format!("vectorize {}", member.name);
                decisions.push(DecisionKind::Vectorize.on(&group.statements, action, reason));
            }
        }
        if groups.len() == 1 || !executions.iter().any(|e| matches!(e, Execution::Vector { .. })) {
            let coincident = member.coincident;
            let is_legal = layers
                .push(&Member { coincident, ..running(member, groups[0].kind, executions[0]) })?;
            return Ok(is_legal.then(|| layers.around(nest.body.clone())));
        }
        let statements = &nest.scope.statements;
        if self.hands_over(groups)
            && nest.extent(axis).may_exceed(HANDOVER_STRIP)
            && strip_around(member, statements[0], &layers.scope.outer).is_none()
            && layers.push_tile(member, HANDOVER_STRIP, None)?
        {
            let action = format!("distribute {} in strips of {HANDOVER_STRIP}", member.name);
            let reason = "the values that its parts pass on then need little room";
            decisions.push(DecisionKind::Distribute.on(statements, action, reason));
        }
        let mut branches = Vec::new();
        for (Group { statements, kind }, execution) in groups.iter().zip(executions) {
            let keep = |id| statements.contains(&id);
            let mut own = layers.inner(statements);
            if !own.push(&running(&member.restricted_to(&keep), *kind, execution))? {
                return Ok(None);
            }
            let child = own.around(nest.body.restricted_to(&keep));
            branches.push(Branch::of(statements.iter().copied(), child));
        }
        Ok(Some(layers.around(ScheduleTree::sequence(branches))))
    }

    /// Closes a skewed nest with the loop across the rows, if all statements can run in its lanes.
    pub(super) fn close_diagonal(
        &self,
        nest: &Nest,
        Side { axis, size }: Side,
        mut layers: Layers,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let (member, statements) = (&nest.loops[axis], &nest.scope.statements);
        let execution = Execution::Vector { lanes: size as u32 };
        let is_legal = self.kind_of(member, statements, &layers.scope)? == GroupKind::Parallel
            && layers.push(&running(member, GroupKind::Parallel, execution))?;
        decisions.push(DecisionKind::Vectorize.on(
            statements,
            format!("vectorize {}", member.name),
            DIAGONAL,
        ));
        Ok(is_legal.then(|| layers.around(nest.body.clone())))
    }

    /// The same order, with the lanes that the back end would give it.
    pub(super) fn with_lanes(&self, tree: &ScheduleTree, scope: &Scope) -> Result<ScheduleTree> {
        if let ScheduleTree::Sequence(branches) = tree {
            let each = |Branch { filter, child }: &Branch| {
                let own = scope.restricted_to(&Vec::from_iter(filter.keys().copied()));
                Ok(Branch { filter: filter.clone(), child: self.with_lanes(child, &own)? })
            };
            return Ok(ScheduleTree::Sequence(branches.iter().map(each).collect::<Result<_>>()?));
        }
        let (mut loops, body) = loops_and_body(tree, &scope.statements);
        let Some(last) = loops.pop() else { return Ok(tree.clone()) };
        let mut inner = Scope { live: scope.live.inside_all(&loops)?, ..scope.clone() };
        inner.outer.extend(loops.iter().cloned());
        if !is_flat(body) {
            inner.live = inner.live.inside(&last)?;
            inner.outer.push(last.clone());
            loops.push(last);
            return Ok(nested(&loops, &self.with_lanes(body, &inner)?));
        }
        let kind = self.kind_of(&last, &scope.statements, &inner)?;
        let execution = match kind.has_lanes() && self.options.vectorize {
            true => Execution::Vector { lanes: self.options.machine.vector_bytes() / 4 },
            false => Execution::Sequential,
        };
        loops.push(running(&last, kind, execution));
        Ok(nested(&loops, body))
    }
}

fn running(member: &Member, kind: GroupKind, execution: Execution) -> Member {
    let reads_ahead = kind == GroupKind::Lockstep && matches!(execution, Execution::Vector { .. });
    Member { execution, reads_ahead, coincident: kind.is_coincident(), ..member.clone() }
}

impl Nest<'_> {
    /// A loop of a few iterations disappears, so that its subscripts become constants.
    pub(super) fn unrolling(&self, axis: usize) -> Execution {
        match self.extent(axis).bound() {
            Some(iterations @ 2..=7) => Execution::Unrolled { times: iterations as u32 },
            _ => Execution::Sequential,
        }
    }
}
