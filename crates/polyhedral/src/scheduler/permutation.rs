//! Bands of the source's own loops, permuted and shifted. They need no integer program, so they are
//! tried first, and they remain where the full search runs out of steps.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Result};

use super::formulation::NEAR;
use super::part::Part;
use crate::dependences::Live;
use crate::model::{Model, StatementId};
use crate::tree::Member;

/// Those of the loops around all the statements in which no dependence goes backwards.
pub(super) fn band(model: &Model, part: &Part) -> Result<Vec<Member>> {
    let statements = part.statements();
    let common = statements.iter().map(|&id| model.common_loops(statements[0], id)).min();
    let mut rest = part.clone();
    let mut members = Vec::new();
    for dimension in 0..common.unwrap_or(0) {
        let iterator = Aff::dimension(dimension);
        if !rest.scopes.values().any(|scope| scope.freedom.varies(&iterator)) {
            continue;
        }
        let row = iterator * part.scopes[&statements[0]].directions[dimension];
        let unshifted =
            Member::new("", statements.iter().map(|&id| (id, row.clone())).lean_collect());
        if let Some(schedule) = shifted_forwards(&part.live, &unshifted)? {
            let member = rest.member(model, schedule)?;
            rest.fix(&member);
            members.push(member);
        }
    }
    Ok(members)
}

/// Whether the members leave no statement in need of another loop.
pub(super) fn is_complete(part: &Part, members: &[Member]) -> bool {
    let mut rest = part.clone();
    members.iter().for_each(|member| rest.fix(member));
    rest.depth() == 0
}

/// The member's schedule with the least shifts that leave no distance negative: longest paths, by
/// Bellman and Ford's method.
pub fn shifted_forwards(
    live: &Live,
    member: &Member,
) -> Result<Option<BTreeMap<StatementId, Aff>>> {
    if live.is_forward(member)? {
        return Ok(Some(member.schedule.clone()));
    }
    let mut lags = Vec::new();
    for edge in live.edges() {
        let Some(distance) = edge.distance(member)? else { continue };
        let Some(least) = distance.least.filter(|&least| least >= -NEAR) else { return Ok(None) };
        lags.push((edge.source, edge.sink, -least));
    }
    let mut shifts: BTreeMap<StatementId, i64> =
        member.schedule.keys().map(|&id| (id, 0)).lean_collect();
    for _ in 0..=shifts.len() {
        let mut changed = false;
        for &(source, sink, lag) in &lags {
            let needed = shifts[&source] + lag;
            if shifts[&sink] < needed {
                shifts.insert(sink, needed);
                changed = true;
            }
        }
        if !changed {
            return Ok(Some(
                shifts.iter().map(|(&id, &by)| (id, member.of(id) + by)).lean_collect(),
            ));
        }
    }
    Ok(None)
}
