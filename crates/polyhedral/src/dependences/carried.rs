//! What keeps the iterations of a source loop in order.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::{Aff, Comparison, Constraint, Map, Result};

use super::pairs::{difference, same_element};
use super::{DependenceId, DependenceKind, Dependences};
use crate::model::{AccessId, AccessKind, ArrayId, LoopId, Model, StatementId};

/// The dependences between different iterations of a loop, within one iteration of those around it.
#[derive(Clone, Debug, Default)]
pub struct Carried {
    /// Those that nothing removes, flow first, each with the part of its relation that is carried.
    pub blocking: Vec<(DependenceId, Map)>,
    /// An update of each array that the loop only accumulates into, be it reorderable or not.
    pub reductions: Vec<AccessId>,
    /// The arrays of which each iteration could have its own copy.
    pub private: Vec<ArrayId>,
}

impl Dependences {
    /// `is_temporary` tells which arrays may be made private to an iteration. They are, if every
    /// read in the loop sees a write of its own iteration.
    pub fn carried_by(
        &self,
        model: &Model,
        source_loop: LoopId,
        is_temporary: &impl Fn(ArrayId) -> bool,
    ) -> Result<Carried> {
        let depth_in = |id: StatementId| model[id].loops.iter().position(|&l| l == source_loop);
        let body: BTreeSet<StatementId> =
            model.statement_ids().filter(|&id| depth_in(id).is_some()).lean_collect();
        let Some(depth) = body.first().and_then(|&id| depth_in(id)) else {
            return Ok(Carried::default());
        };
        let outer: Vec<Aff> = (0..depth).map(Aff::dimension).collect();
        let mut carried = Carried::default();
        for (array, parts) in self.carried_parts(model, &body, depth)? {
            let first = self[parts[0].0].source;
            let no_flow = parts.iter().all(|(id, _)| self[*id].kind != DependenceKind::Flow);
            if no_flow && is_temporary(array) && self.is_self_contained(model, &body, array) {
                carried.private.push(array);
            } else if parts.iter().all(|(id, _)| self[*id].reduction)
                && reduction_is_isolated(model, first, body.iter().copied(), |_| outer.clone())?
            {
                carried.reductions.push(first);
            } else {
                carried.blocking.extend(parts);
            }
        }
        carried.blocking.lean_sort_by_key(|(id, _)| (self[*id].reduction, self[*id].kind));
        Ok(carried)
    }

    fn carried_parts(
        &self,
        model: &Model,
        body: &BTreeSet<StatementId>,
        depth: usize,
    ) -> Result<BTreeMap<ArrayId, Vec<(DependenceId, Map)>>> {
        let mut parts: BTreeMap<ArrayId, Vec<_>> = BTreeMap::new();
        for (id, dependence) in body.iter().flat_map(|&statement| self.leaving(statement)) {
            if !body.contains(&dependence.sink.statement) {
                continue;
            }
            let mut part = dependence.relation.clone();
            let sink = part.domain_tuple().len();
            for outer in 0..depth {
                part = part.order_dimensions(outer, Comparison::Equal, sink + outer);
            }
            part = part.order_dimensions(depth, Comparison::NotEqual, sink + depth);
            if !part.is_empty()? {
                parts.entry(model[dependence.source].array).or_default().push((id, part));
            }
        }
        Ok(parts)
    }

    /// No value of the array enters the body, and none leaves it from an uncertain iteration.
    fn is_self_contained(
        &self,
        model: &Model,
        body: &BTreeSet<StatementId>,
        array: ArrayId,
    ) -> bool {
        let is_inside = |id: AccessId| body.contains(&id.statement) && model[id].array == array;
        let is_uncertain = |id: AccessId| is_inside(id) && model[id].kind == AccessKind::MayWrite;
        let mut flows = self.all.iter().filter(|d| d.kind == DependenceKind::Flow);
        let crosses = flows.any(|flow| match is_inside(flow.sink) {
            true => !is_inside(flow.source),
            false => is_uncertain(flow.source),
        });
        let mut accesses = body.iter().flat_map(|&statement| model.accesses_of(statement));
        let escapes = |id| self.live_in.contains(&id) || model[array].live_out && is_uncertain(id);
        !crosses && !accesses.any(|(id, _)| is_inside(id) && escapes(id))
    }
}

/// Whether, for fixed values of the `outer` loops, nothing in the body but updates with the same
/// operator touches an element that such an update touches. Value-based dependences cannot tell:
/// they tie a read of the sum to the last update only.
pub(crate) fn reduction_is_isolated(
    model: &Model,
    update: AccessId,
    body: impl Iterator<Item = StatementId>,
    outer: impl Fn(StatementId) -> Vec<Aff>,
) -> Result<bool> {
    let accesses = body.flat_map(|statement| model.accesses_of(statement));
    let (updates, others): (Vec<_>, Vec<_>) = accesses
        .filter(|(_, access)| access.array == model[update].array)
        .partition(|(_, access)| access.reduction == model[update].reduction);
    for &(write, _) in updates.iter().filter(|(_, access)| access.is_write()) {
        for &(other, _) in &others {
            let mut pairs = same_element(model, write, other)?;
            for (first, second) in outer(write.statement).iter().zip(&outer(other.statement)) {
                pairs = pairs.constrain(&Constraint::zero(difference(&pairs, first, second)));
            }
            if !pairs.is_empty()? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
