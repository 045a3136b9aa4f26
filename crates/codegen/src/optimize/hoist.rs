//! Code hoisting: what both sides of a branch compute or load moves in front of it, where value
//! numbering makes it one. Such a load needs no mask in lanes, and such a step stays an induction.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::low::*;

/// Bounds the work of each load.
const MOST_LOADS: usize = 64;

pub(super) fn hoist_common(body: &mut Body) {
    let mut region = std::mem::take(&mut body.region);
    hoist_in(body, &mut region);
    body.region = region;
}

fn hoist_in(body: &Body, region: &mut Region) {
    for mut node in std::mem::take(&mut region.nodes) {
        node.regions_mut().for_each(|inner| hoist_in(body, inner));
        if let NodeKind::If(branch) = &mut node.kind {
            let common = common_values(body, branch);
            let is_common = |node: &mut Node| node.results().iter().any(|it| common.contains(it));
            region.nodes.extend(branch.then.nodes.extract_if(.., is_common));
            region.nodes.extend(branch.otherwise.nodes.extract_if(.., is_common));
        }
        // What a block starts with runs anyway, and serves the code after it too.
        if let NodeKind::Block(block) = &mut node.kind {
            let count = block.body.nodes.iter().take_while(|it| computes(it)).count();
            region.nodes.extend(block.body.nodes.drain(..count));
        }
        region.nodes.push(node);
    }
}

fn computes(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Let(_) | NodeKind::Load(..))
}

/// The loads of a side that come before any effect or way out.
fn first_loads(side: &Region) -> Vec<(Value, Access)> {
    let load = |node: &Node| match node.kind {
        NodeKind::Load(value, access) if access.is_plain() => Some((value, access)),
        _ => None,
    };
    side.nodes.iter().take_while(|it| computes(it)).filter_map(load).take(MOST_LOADS).collect()
}

/// The values of each side that have a twin on the other.
fn common_values(body: &Body, If { then, otherwise, .. }: &If) -> FxHashSet<Value> {
    if then.nodes.is_empty() || otherwise.nodes.is_empty() {
        return FxHashSet::default();
    }
    let operation = |node: &Node| {
        let NodeKind::Let(value) = node.kind else { return None };
        let op = body.op(value).filter(|op| !body.may_trap(op, body.ty(value)))?;
        Some(((op.clone(), body.ty(value)), value))
    };
    let operations: FxHashMap<(Op, Type), Value> =
        then.nodes.iter().filter_map(operation).collect();
    let (loads, other_loads) = (first_loads(then), first_loads(otherwise));
    let mut twins: FxHashMap<Value, Value> = FxHashMap::default();
    for node in &otherwise.nodes {
        let twin_of = |value: Value| twins.get(&value).copied().unwrap_or(value);
        let twin = match operation(node) {
            Some(((mut op, ty), _)) => {
                op.operands.iter_mut().for_each(|operand| *operand = twin_of(*operand));
                operations.get(&(op, ty)).copied()
            }
            None => other_loads.iter().find(|it| node.results() == [it.0]).and_then(|(_, own)| {
                let access = Access { base: twin_of(own.base), ..*own };
                loads.iter().find(|it| it.1 == access).map(|it| it.0)
            }),
        };
        twins.extend(twin.map(|twin| (node.results()[0], twin)));
    }
    twins.into_iter().flat_map(|(one, other)| [one, other]).collect()
}
