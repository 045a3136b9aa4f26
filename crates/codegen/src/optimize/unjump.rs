//! Turns `continue` and early returns of inlined functions into plain branches, which can become
//! selections or masks: `if (c) { a; leave } b` is `if (c) a else b`.

use crate::low::*;

/// Each jump that is removed nests the code after it one level deeper.
const MOST_JUMPS: usize = 8;
const FEWEST_SEARCHED: usize = 4;

pub(super) fn remove_jumps(body: &mut Body) {
    let mut region = std::mem::take(&mut body.region);
    region.for_each_region_mut(&mut |region| {
        for node in &mut region.nodes {
            let NodeKind::Block(block) = &mut node.kind else { continue };
            let leaves = |node: &Node| node.regions().any(|side| side.jumps_to(block.label));
            let is_branch = |node: &&Node| matches!(node.kind, NodeKind::If(_));
            let branches = block.body.nodes.iter().filter(is_branch).filter(|node| leaves(node));
            if branches.count() <= MOST_JUMPS && !is_search(&block.body) {
                let types = body.types(&block.results);
                nest(body, &mut block.body, block.label, &types);
            }
        }
    });
    body.region = region;
}

/// Whether a region only picks one of many ways out, and so may become a [`Dispatch`].
fn is_search(region: &Region) -> bool {
    let (mut jumps, works) =
        (0, |it: &Node| !matches!(it.kind, NodeKind::Let(_) | NodeKind::If(_)));
    !region.any_node(&works) && {
        region.for_each_region(&mut |inner| {
            jumps += usize::from(matches!(&inner.exit, Exit::Jump(..)) && inner.nodes.is_empty())
        });
        jumps >= FEWEST_SEARCHED
    }
}

/// Rewrites a region whose `Yield` ends the block, whose results have these types.
fn nest(body: &mut Body, region: &mut Region, label: Label, types: &[Type]) {
    if region.jumps_to(label) {
        region.exit = Exit::Yield(region.exit.values().to_vec());
    }
    let is_exit = |node: &Node| match &node.kind {
        NodeKind::If(branch) => {
            branch.results.is_empty()
                && node.regions().any(|side| side.jumps_to(label))
                && node.regions().any(|side| side.exit.is_yield())
        }
        _ => false,
    };
    let Some(position) = region.nodes.iter().position(is_exit) else { return };
    let mut rest = region.nodes.split_off(position + 1);
    let NodeKind::If(branch) = &mut region.nodes[position].kind else { return };
    let staying =
        if branch.then.exit.is_yield() { &mut branch.then } else { &mut branch.otherwise };
    staying.nodes.append(&mut rest);
    branch.results = types.iter().map(|&ty| body.bind(ty)).collect();
    staying.exit = std::mem::replace(&mut region.exit, Exit::Yield(branch.results.clone()));
    nest(body, &mut branch.then, label, types);
    nest(body, &mut branch.otherwise, label, types);
}
