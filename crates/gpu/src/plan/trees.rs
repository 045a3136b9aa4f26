//! Schedule trees, taken apart into chains of loops and lists of branches.

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::{Branch, Filter, Member, ScheduleTree};
use scoplab_presburger::{Aff, Result};

/// The same order without what was meant for a CPU. A loop with a stride counts its iterations,
/// so that no thread and no launch falls between them.
pub fn plain(model: &Model, tree: &ScheduleTree) -> ScheduleTree {
    let member = |old: &Member| {
        let is_source_loop = |(&id, aff): (&StatementId, &Aff)| {
            let depth = model[id].loops.iter().position(|&it| Some(it) == old.source_loop);
            depth.map(Aff::dimension).is_some_and(|own| *aff == own || *aff == -own)
        };
        let stride = old.stride.filter(|&it| it > 1 && old.schedule.iter().all(is_source_loop));
        let counted =
            old.schedule.iter().map(|(&id, aff)| (id, aff.floor_div(stride.unwrap_or(1))));
        let Member { source_loop, tile_size, grid_axis, .. } = *old;
        let new = Member::new(&old.name, counted.lean_collect());
        Member { source_loop, stride, tile_size, grid_axis, ..new }
    };
    match tree {
        ScheduleTree::Leaf => ScheduleTree::Leaf,
        ScheduleTree::Pack(pack) => plain(model, &pack.child),
        ScheduleTree::Band(band) => {
            nested(band.members.iter().map(member).collect(), plain(model, &band.child))
        }
        ScheduleTree::Sequence(branches) => {
            let branch =
                |it: &Branch| Branch { filter: it.filter.clone(), child: plain(model, &it.child) };
            ScheduleTree::Sequence(branches.iter().map(branch).collect())
        }
    }
}

pub fn nested(members: Vec<Member>, inside: ScheduleTree) -> ScheduleTree {
    ScheduleTree::band(members, false, inside)
}

/// The perfectly nested loops at the top, and what lies inside them.
pub fn chain(mut tree: &ScheduleTree) -> (Vec<Member>, ScheduleTree) {
    let mut members = Vec::new();
    while let ScheduleTree::Band(band) = tree {
        members.extend(band.members.iter().cloned());
        tree = &band.child;
    }
    (members, tree.clone())
}

/// The parts that run one after the other, none a sequence itself.
pub fn branches(tree: &ScheduleTree, reaching: &Filter) -> Result<Vec<(Filter, ScheduleTree)>> {
    let ScheduleTree::Sequence(all) = tree else {
        return Ok(vec![(reaching.clone(), tree.clone())]);
    };
    let mut parts = Vec::new();
    for branch in all {
        let mut filter = Filter::new();
        for (id, own) in &branch.filter {
            let subset = match (reaching.get(id), own) {
                (None, _) => continue,
                (Some(Some(outer)), Some(own)) => Some(outer.intersect(own)?),
                (Some(outer), own) => outer.clone().or(own.clone()),
            };
            filter.insert(*id, subset);
        }
        if !filter.is_empty() {
            parts.extend(branches(&branch.child, &filter)?);
        }
    }
    Ok(parts)
}

/// A tree that only the filter's instances reach.
pub fn only(filter: Filter, child: ScheduleTree) -> ScheduleTree {
    ScheduleTree::Sequence(vec![Branch { filter, child }])
}

pub fn restricted(filter: &Filter, statements: &[StatementId]) -> Filter {
    statements.iter().map(|id| (*id, filter[id].clone())).lean_collect()
}

pub fn united(filters: impl Iterator<Item = Filter>) -> Result<Filter> {
    let mut all = Filter::new();
    for (id, new) in filters.flatten() {
        let subset = match (all.remove(&id), new) {
            (None, new) => new,
            (Some(Some(old)), Some(new)) => Some(old.union(&new)?),
            _ => None,
        };
        all.insert(id, subset);
    }
    Ok(all)
}
