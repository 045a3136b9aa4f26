//! Puts neighbouring nests back into the outer loop that they shared in the source, where that is
//! cheaper: what one leaves for the next then need not go through memory.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Result};

use super::decision::DecisionKind;
use super::nest::{is_flat, loops_and_body};
use super::search::Outcome;
use super::{Scope, Tuner};
use crate::model::{LoopId, StatementId};
use crate::tree::{Branch, Member, ScheduleTree};

const MOST_NESTS: usize = 5;
/// Joining is tried unless one nest takes this share of the cycles.
const DOMINANT: f64 = 0.98;

impl Tuner<'_> {
    pub(super) fn sequence(&self, branches: &[Branch], scope: &Scope) -> Result<Outcome> {
        let mut parts = Vec::new();
        for Branch { filter, child } in branches {
            let (statements, live) =
                (filter.keys().copied().collect(), scope.live.in_branch(filter)?);
            let part = self.tree(child, &Scope { statements, outer: scope.outer.clone(), live })?;
            parts.push((Branch { filter: filter.clone(), child: ScheduleTree::Leaf }, part));
        }
        let (mut first, mut place) = (0, 0);
        while first < branches.len() {
            let mut length = 1;
            for count in (2..=MOST_NESTS.min(branches.len() - first)).rev() {
                let apart = &parts[place..][..count];
                let Some(joined) = self.joined(&branches[first..][..count], apart, scope)? else {
                    continue;
                };
                let statements = Vec::from_iter(joined.filter.keys().copied());
                let own = scope.restricted_to(&statements);
                let apart =
                    apart.iter().map(|it| Branch { child: it.1.tree.clone(), ..it.0.clone() });
                let apart = self.layout(&ScheduleTree::Sequence(apart.collect()), &own);
                let mut whole = self.tree(&joined.child, &own)?;
                if whole.cycles < apart.cycles(&self.pricer.extents) {
                    let action =
                        format!("keep {} around its parts", joined.child.members()[0].name);
                    let reason = "what one part leaves for the next then stays in the cache";
                    whole.decisions.insert(0, DecisionKind::Fuse.on(&statements, action, reason));
                    parts.splice(place..place + count, [(joined, whole)]);
                    length = count;
                }
                break;
            }
            (first, place) = (first + length, place + 1);
        }
        Ok(Outcome::sequence(parts))
    }

    /// Nests are joined along a parallel loop if none takes all the time, and along any loop if one
    /// runs in a single iteration of it and shares a temporary with the others.
    fn joined(
        &self,
        branches: &[Branch],
        apart: &[(Branch, Outcome)],
        scope: &Scope,
    ) -> Result<Option<Branch>> {
        let mut statements: Vec<StatementId> =
            branches.iter().flat_map(|b| b.filter.keys().copied()).collect();
        statements.lean_sort();
        let Some(&first) = statements.first() else { return Ok(None) };
        // The outermost loop of the source that no outer member stands for.
        let is_open = |it: &&LoopId| scope.outer.iter().all(|m| m.source_loop != Some(**it));
        let Some(level) = self.model[first].loops.iter().position(|it| is_open(&it)) else {
            return Ok(None);
        };
        let source_loop = Some(self.model[first].loops[level]);
        if statements.iter().any(|&id| self.model[id].loops.get(level).copied() != source_loop) {
            return Ok(None);
        }
        let mut outer = Member { source_loop, ..Member::new("", BTreeMap::new()) };
        let (mut parts, mut is_pinned, mut are_flat) = (Vec::new(), false, true);
        for Branch { filter, child } in branches {
            let (mut members, body) = loops_and_body(child, &statements);
            let runs_once =
                |id: &StatementId| !self.pricer.extents.dimensions(*id)[level].may_exceed(1);
            match members.iter().position(|member| member.source_loop == source_loop) {
                _ if filter.values().any(Option::is_some) => return Ok(None),
                Some(at) => {
                    let own = members.remove(at);
                    outer.name = own.name;
                    outer.schedule.extend(own.schedule);
                }
                None if filter.keys().all(runs_once) => {
                    outer.schedule.extend(filter.keys().map(|&id| (id, Aff::dimension(level))));
                    is_pinned |= self.passes_temporary(filter.keys(), &statements);
                }
                None => return Ok(None),
            }
            are_flat &= is_flat(body);
            match ScheduleTree::band(members, false, body.clone()) {
                ScheduleTree::Sequence(inner) if !is_flat(body) => parts.extend(inner),
                child => parts.push(Branch { filter: filter.clone(), child }),
            }
        }
        let cycles = || apart.iter().map(|part| part.1.cycles);
        let is_even = cycles().fold(0.0, f64::max) < cycles().sum::<f64>() * DOMINANT;
        let live = scope.restricted_to(&statements).live;
        let may_pay = !outer.name.is_empty()
            && (is_pinned && live.is_forward(&outer)?
                || is_even && are_flat && live.is_coincident(&outer)?);
        let child = ScheduleTree::band(vec![outer], true, ScheduleTree::Sequence(parts));
        Ok(may_pay.then(|| Branch::of(statements, child)))
    }

    /// Whether some statements read a temporary array that is only used by `all`.
    fn passes_temporary<'s>(
        &self,
        some: impl Iterator<Item = &'s StatementId>,
        all: &[StatementId],
    ) -> bool {
        let mut arrays = some.flat_map(|&id| &self.model[id].accesses).map(|access| access.array);
        arrays.any(|it| {
            self.model[it].temporary
                && self.model[it].extents.len() > 1
                && self.pricer.is_only_in(it, all)
        })
    }
}
