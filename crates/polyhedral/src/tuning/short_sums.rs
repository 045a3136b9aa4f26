//! Keeps a short sum in one outer loop with the statements that start and finish it.
//!
//! The scheduler distributes them, which suits a product. Around a small filter, though, the
//! extra passes through memory cost as much as the sum.

use std::collections::BTreeMap;

use scoplab_presburger::Result;

use super::decision::{Decision, DecisionKind};
use super::nest::{is_flat, loops_and_body};
use super::{Scope, Tuner};
use crate::model::StatementId;
use crate::tree::{Branch, Member, ScheduleTree};

/// The most terms of a short sum.
const MOST_TERMS: f64 = 128.0;

impl Tuner<'_> {
    /// The same order of branches, with some neighbours joined.
    pub(super) fn with_short_sums_whole(
        &self,
        branches: &[Branch],
        scope: &Scope,
    ) -> Result<Vec<(Branch, Option<Decision>)>> {
        let mut result = Vec::new();
        let mut rest = branches;
        'next: while let Some(first) = rest.first() {
            for length in (2..=rest.len().min(3)).rev() {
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
        statements.sort_unstable();
        let Some(&sum) = statements.iter().max_by_key(|&&id| self.model[id].depth()) else {
            return Ok(None);
        };
        let loops = &self.model[sum].loops;
        let shallowest = statements.iter().map(|&id| self.model[id].depth()).min().unwrap_or(0);
        let terms = self.extents.dimensions(sum)[shallowest..]
            .iter()
            .map(|extent| extent.estimate() as f64);
        let is_short_sum = (1..loops.len()).contains(&shallowest)
            && terms.product::<f64>() <= MOST_TERMS
            && statements.iter().all(|&id| loops.starts_with(&self.model[id].loops));
        // The outermost loop of the source that no outer member stands for.
        let is_open = |source| scope.outer.iter().all(|member| member.source_loop != Some(source));
        let shared =
            loops[..shallowest.min(loops.len())].iter().copied().find(|&source| is_open(source));
        let Some(shared) = shared.filter(|_| is_short_sum) else { return Ok(None) };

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
        let action = format!("keep the sum in one loop {} with its start and end", outer.name);
        let decision =
            DecisionKind::Fuse.on(&statements, action, "its results are then still in the cache");
        let child = ScheduleTree::band(vec![outer], true, ScheduleTree::Sequence(parts));
        Ok(Some((Branch::of(statements, child), decision)))
    }
}
