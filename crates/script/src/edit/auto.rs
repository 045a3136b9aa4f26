//! The step `auto`. An outermost nest that no step has changed gets the whole optimizer. One that
//! steps have only reordered keeps its bands and is tuned. One whose loop order, tiles or marks the
//! user chose keeps them all, and only its innermost loops may be vectorized.

use std::collections::BTreeSet;

use scoplab_polyhedral::dependences::Live;
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::scheduler::{schedule, schedule_some};
use scoplab_polyhedral::tree::{Branch, Execution, Member, ScheduleTree};
use scoplab_polyhedral::tuning::{tune, tune_best};

use crate::Stage;
use crate::fault::Attempt;
use crate::nest::{Nest, Node, Path, annotated, filter, nodes_of, statements};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Editing {
    None,
    Reordered,
    Finished,
}

impl Stage {
    pub(super) fn optimize_the_rest(&mut self, edited: &BTreeSet<StatementId>) -> Attempt<()> {
        let (model, options) = (&self.model, &self.options);
        if edited.is_empty() {
            let mut schedule = schedule(model, &self.dependences, &options.scheduler)?;
            let tuned = tune_best(model, &self.dependences, &mut schedule, &options.tuning)?;
            self.nest.body = nodes_of(&tuned.tree, &filter(&self.nest.body)?)?;
            return Ok(());
        }
        let groups = self.groups(edited);
        let live = Live::new(&self.dependences)?;
        let mut branches = Vec::new();
        for (editing, nodes) in &groups {
            let own = Vec::from_iter(statements(nodes));
            let tree = match editing {
                Editing::None => {
                    schedule_some(&self.model, &self.dependences, &self.options.scheduler, &own)?
                        .tree
                }
                Editing::Reordered => {
                    let plain = Nest { body: nodes.clone() }.to_tree()?;
                    annotated(&plain, &live.restricted_to(&|id| own.contains(&id)))?
                }
                // The tuner takes a leaf as it is.
                Editing::Finished => ScheduleTree::Leaf,
            };
            branches.push(Branch::of(own, tree));
        }
        let whole = ScheduleTree::sequence(branches);
        let tuned = tune(&self.model, &self.dependences, &whole, &self.options.tuning)?.tree;
        self.nest.body.clear();
        for (editing, nodes) in groups {
            let first = self.nest.body.len();
            if editing == Editing::Finished {
                self.nest.body.extend(nodes);
                self.vectorize_innermost(first, &live)?;
            } else {
                self.nest.body.extend(nodes_of(&tuned, &filter(&nodes)?)?);
            }
        }
        Ok(())
    }

    /// Runs of outermost nests, such that no statement has instances in two.
    fn groups(&self, edited: &BTreeSet<StatementId>) -> Vec<(Editing, Vec<Node>)> {
        let mut groups: Vec<(Editing, Vec<Node>)> = Vec::new();
        for node in &self.nest.body {
            let own = node.statements();
            let mut group = match own.is_disjoint(edited) {
                true => (Editing::None, vec![node.clone()]),
                false if is_finished(node) || !own.is_disjoint(&self.settled) => {
                    (Editing::Finished, vec![node.clone()])
                }
                false => (Editing::Reordered, vec![node.clone()]),
            };
            let shared = groups.iter().position(|(_, nodes)| !statements(nodes).is_disjoint(&own));
            let alike = groups.len().checked_sub(1).filter(|&last| groups[last].0 == group.0);
            for (editing, nodes) in groups.drain(shared.or(alike).unwrap_or(groups.len())..).rev() {
                group = (editing.max(group.0), [nodes, group.1].concat());
            }
            groups.push(group);
        }
        groups
    }

    /// In the nests from a position on.
    fn vectorize_innermost(&mut self, first: usize, live: &Live) -> Attempt<()> {
        let loops = self.nest.loops().into_iter().filter(|path| path[0] >= first);
        for path in loops.filter(|_| self.options.tuning.vectorize).collect::<Vec<Path>>() {
            let member = self.nest.member(&path);
            let around = self.nest.loops_around(&path);
            let excludes = |outer: &Path| {
                let outer = self.nest.member(outer);
                matches!(outer.execution, Execution::Vector { .. })
                    || outer.register_axis.is_some() && outer.tiled_name() == member.name
            };
            if member.execution == Execution::Sequential
                && !self.nest.body_of(&path).iter().any(Node::has_loop)
                && !around.iter().any(excludes)
                && walks_rows(&self.model, member)
                && self.nest.live_at(live, &path)?.is_coincident(member)?
            {
                self.vectorize(&path, None)?;
            }
        }
        Ok(())
    }
}

fn is_finished(node: &Node) -> bool {
    let is_special = match node {
        Node::Loop(member, _) => {
            member.execution != Execution::Sequential
                || member.schedule.values().any(|row| row.has_floors())
        }
        Node::Pack(..) => true,
        Node::Run(..) => false,
    };
    is_special || node.body().iter().any(is_finished)
}

/// Whether the loop's own iterator occurs in last subscripts only, so that lanes are contiguous.
fn walks_rows(model: &Model, member: &Member) -> bool {
    member.schedule.iter().all(|(&id, row)| {
        let Some(iterator) = row.last_dimension().filter(|_| !row.has_floors()) else {
            return false;
        };
        let accesses = model[id].accesses.iter().filter(|access| !model[access.array].temporary);
        let mut rows = accesses.flat_map(|access| access.subscripts.iter().flatten().rev().skip(1));
        !model[id].work.scalar_only && !rows.any(|subscript| subscript.involves_dimension(iterator))
    })
}
