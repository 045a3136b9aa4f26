//! Orders a vector loop's body for fewer live vectors. The vectorizer does each operation for all
//! the parts of a value before the next; here each is put off until something needs it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Machine;
use crate::low::*;

/// Changes only the innermost vector loops that have too few registers.
pub(crate) fn relieve_registers(body: &mut Body, machine: Machine) {
    let mut whole = std::mem::take(&mut body.region);
    whole.for_each_region_mut(&mut |region| {
        for node in &mut region.nodes {
            let NodeKind::Loop(repeated) = &mut node.kind else { continue };
            let is_plain = repeated.notes.lanes.is_some()
                && repeated
                    .body
                    .nodes
                    .iter()
                    .all(|it| it.regions().next().is_none() && !it.is_opaque());
            let excess = if is_plain { excess_vectors(body, &repeated.body, machine) } else { 0 };
            if excess > 0 {
                let lazy = Region {
                    nodes: on_demand(body, &repeated.body.nodes),
                    exit: repeated.body.exit.clone(),
                };
                if excess_vectors(body, &lazy, machine) < excess {
                    repeated.body = lazy;
                }
            }
        }
    });
    body.region = whole;
}

fn on_demand(body: &Body, nodes: &[Node]) -> Vec<Node> {
    let homes: FxHashMap<Value, usize> = nodes
        .iter()
        .zip(0..)
        .flat_map(|(node, position)| node.results().iter().map(move |&it| (it, position)))
        .collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; nodes.len()]);
    let mut place = |position: usize| {
        let mut pending = vec![position];
        while let Some(&position) = pending.last() {
            let mut missing = None;
            body.for_each_operand(&nodes[position], |it| {
                missing = missing.or(homes.get(&it).copied().filter(|&home| !is_placed[home]))
            });
            if missing.is_none() && !std::mem::replace(&mut is_placed[position], true) {
                order.push(nodes[position].clone());
            }
            match missing {
                Some(home) => pending.push(home),
                None => _ = pending.pop(),
            }
        }
    };
    // The loads so far that no store has had to wait for.
    let mut waiting: Vec<usize> = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        match &node.kind {
            NodeKind::Store(store, value) => {
                homes.get(value).into_iter().for_each(|&home| place(home));
                let is_in_the_way = |earlier: &mut usize| {
                    nodes[*earlier].access().is_some_and(|it| it.may_meet(store))
                };
                waiting.extract_if(.., is_in_the_way).chain([position]).for_each(&mut place);
            }
            NodeKind::Load(..) => waiting.push(position),
            _ => {}
        }
    }
    let mut read = FxHashSet::default();
    nodes.iter().for_each(|node| body.for_each_operand(node, |it| _ = read.insert(it)));
    (0..nodes.len())
        .filter(|&it| nodes[it].results().iter().any(|it| !read.contains(it)))
        .for_each(place);
    order
}

/// How many more vectors or masks of its own a region needs at once than there are registers.
pub(crate) fn excess_vectors(body: &Body, region: &Region, machine: Machine) -> usize {
    let is_vector = |it: Value| body.ty(it).is_vector();
    let is_mask =
        |it: Value| is_vector(it) && body.op(it).is_some_and(|op| op.opcode.is_comparison());
    let masks = machine.mask_registers().map(|count| (most_live(body, region, &is_mask), count));
    (most_live(body, region, &is_vector) + 2).saturating_sub(machine.vector_registers() as usize)
        + masks.map_or(0, |(live, count)| live.saturating_sub(count as usize))
}

fn most_live(body: &Body, region: &Region, counts: &dyn Fn(Value) -> bool) -> usize {
    let results = region.nodes.iter().flat_map(Node::results);
    let defined: FxHashSet<Value> = results.copied().filter(|&it| counts(it)).collect();
    let mut live: FxHashSet<Value> =
        region.exit.values().iter().copied().filter(|it| defined.contains(it)).collect();
    let mut most = 0;
    for node in region.nodes.iter().rev() {
        node.results().iter().for_each(|it| _ = live.remove(it));
        body.for_each_operand(node, |it| live.extend(defined.get(&it)));
        most = most.max(live.len());
    }
    most
}
