//! Puts neighbouring nests back into the outer loop that they shared in the source, where what one
//! leaves for the next would otherwise go through memory.
//!
//! The scheduler distributes them, which suits a product. Around a small filter, though, the
//! extra passes cost as much as the sum, and two sweeps would pass a whole temporary matrix.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

use super::decision::{Decision, DecisionKind};
use super::nest::{is_flat, loops_and_body};
use super::{Scope, Tuner};
use crate::model::{ArrayId, LoopId, StatementId};
use crate::tree::{Branch, Member, ScheduleTree};

/// The most terms of a short sum.
const MOST_TERMS: f64 = 128.0;
const MOST_NESTS: usize = 5;

impl Tuner<'_> {
    /// The same order of branches, with some neighbours joined.
    pub(super) fn rejoined(
        &self,
        branches: &[Branch],
        scope: &Scope,
    ) -> Result<Vec<(Branch, Option<Decision>)>> {
        let mut result = Vec::new();
        let mut rest = branches;
        'next: while let Some(first) = rest.first() {
            for length in (2..=rest.len().min(MOST_NESTS)).rev() {
                if let Some((branch, decision)) = self.joined(&rest[..length], scope)? {
                    result.push((branch, Some(decision)));
                    rest = &rest[length..];
                    continue 'next;
                }
            }
            result.push((first.clone(), None));
            rest = &rest[1..];
        }
        Ok(result)
    }

    fn joined(&self, branches: &[Branch], scope: &Scope) -> Result<Option<(Branch, Decision)>> {
        let mut statements: Vec<StatementId> =
            branches.iter().flat_map(|b| b.filter.keys().copied()).collect();
        statements.lean_sort();
        let Some(&first) = statements.first() else { return Ok(None) };
        // The outermost loop of the source that no outer member stands for.
        let is_open = |&source: &LoopId| scope.outer.iter().all(|m| m.source_loop != Some(source));
        let loops = &self.model[first].loops;
        let Some(level) = loops.iter().position(is_open) else { return Ok(None) };
        let shared = loops[level];
        if statements.iter().any(|&id| self.model[id].loops.get(level) != Some(&shared)) {
            return Ok(None);
        }
        let are_sweeps = statements.iter().all(|&id| self.model[id].depth() <= level + 2);
        let reason = if self.is_short_sum(&statements) {
            "a short sum then starts and ends while its elements are in the cache"
        } else if are_sweeps && self.pass_a_matrix(branches, level + 1) {
            "the temporaries between the sweeps then stay in the cache"
        } else {
            return Ok(None);
        };

        let mut outer = Member { source_loop: Some(shared), ..Member::new("", BTreeMap::new()) };
        let mut parts = Vec::new();
        for Branch { filter, child } in branches {
            let (mut members, body) = loops_and_body(child, &statements);
            let position = members.iter().position(|member| member.source_loop == Some(shared));
            let is_whole = is_flat(body) && filter.values().all(Option::is_none);
            let Some(own) = position.filter(|_| is_whole).map(|at| members.remove(at)) else {
                return Ok(None);
            };
            outer.name = own.name;
            outer.schedule.extend(own.schedule);
            parts.push(Branch {
                filter: filter.clone(),
                child: ScheduleTree::band(members, false, body.clone()),
            });
        }
        if !scope.restricted_to(&statements).live.is_coincident(&outer)? {
            return Ok(None);
        }
        let action = format!("keep {} around its parts", outer.name);
        let decision = DecisionKind::Fuse.on(&statements, action, reason);
        let child = ScheduleTree::band(vec![outer], true, ScheduleTree::Sequence(parts));
        Ok(Some((Branch::of(statements, child), decision)))
    }

    /// Whether one statement sums a few terms, and the others lie in its outer loops.
    pub(super) fn is_short_sum(&self, statements: &[StatementId]) -> bool {
        let depth = |id: &&StatementId| self.model[**id].depth();
        let (Some(&start), Some(&sum)) =
            (statements.iter().min_by_key(depth), statements.iter().max_by_key(depth))
        else {
            return false;
        };
        let terms = &self.extents.dimensions(sum)[self.model[start].depth()..];
        !terms.is_empty()
            && terms.iter().map(|extent| extent.estimate() as f64).product::<f64>() <= MOST_TERMS
            && statements.iter().all(|&id| self.model[sum].loops.starts_with(&self.model[id].loops))
    }

    /// Whether two branches use one temporary matrix inside more than `depth` loops.
    fn pass_a_matrix(&self, branches: &[Branch], depth: usize) -> bool {
        let uses = |branch: &&Branch, array: ArrayId| {
            let mut deep =
                branch.filter.keys().map(|&id| &self.model[id]).filter(|s| s.depth() > depth);
            deep.any(|statement| statement.accesses.iter().any(|access| access.array == array))
        };
        let is_matrix =
            |&id: &ArrayId| self.model[id].temporary && self.model[id].extents.len() > 1;
        let users = |array| branches.iter().filter(|branch| uses(branch, array)).count();
        self.model.array_ids().filter(is_matrix).any(|array| users(array) > 1)
    }
}
