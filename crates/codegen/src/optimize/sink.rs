//! Delays operations until they are needed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::low::*;

/// Bounds the work of each operand.
const MOST_DELAYED: usize = 16;

/// Moves what only a way out needs into that, so that a loop does not compute it each time round.
pub(super) fn sink_into_exits(body: &mut Body) {
    let uses = body.use_counts();
    let mut outermost = std::mem::take(&mut body.region);
    outermost.for_each_region_mut(&mut |region| {
        // For each value: the position of a way out, and its uses there.
        let mut needs: FxHashMap<Value, (usize, u32)> = FxHashMap::default();
        let note = |needs: &mut FxHashMap<_, (usize, u32)>, exit: usize, value| {
            let entry = needs.entry(value).or_insert((exit, 0));
            entry.1 += u32::from(entry.0 == exit);
        };
        let mut reversed: Vec<Node> = Vec::new();
        while let Some(mut node) = region.nodes.pop() {
            if let NodeKind::Let(value) = node.kind
                && let Some(&(exit, _)) = needs.get(&value).filter(|it| it.1 == uses[value])
                && body.is_cheap(&node)
            {
                body.for_each_operand(&node, |it| note(&mut needs, exit, it));
                way_out(&mut reversed[exit])
                    .into_iter()
                    .for_each(|it| it.nodes.insert(0, node.clone()));
                continue;
            }
            if let Some(side) = way_out(&mut node) {
                body.for_each_use(side, &mut |it| note(&mut needs, reversed.len(), it));
            }
            reversed.push(node);
        }
        region.nodes.extend(reversed.into_iter().rev());
    });
    body.region = outermost;
}

/// The side of a branch that leaves, if it is straight code with some work of its own.
fn way_out(node: &mut Node) -> Option<&mut Region> {
    let is_straight = |side: &Region| side.nodes.iter().all(|it| it.regions().next().is_none());
    let NodeKind::If(_) = node.kind else { return None };
    node.regions_mut().find(|it| !it.exit.is_yield() && !it.nodes.is_empty() && is_straight(it))
}

/// Addresses are formed from `x`, so after an early `x + 1` both would be alive.
pub(super) fn sink_steps(body: &mut Body) {
    let mut outermost = std::mem::take(&mut body.region);
    outermost.for_each_region_mut(&mut |region| {
        // Between two selections, a sum would destroy the flags that they share.
        let mut selected = FxHashSet::default();
        for &value in region.nodes.iter().flat_map(Node::results) {
            selected.extend(body.operands_of::<3>(value, Opcode::Select).into_iter().flatten());
        }
        let mut delayed: Vec<Node> = Vec::new();
        for node in std::mem::take(&mut region.nodes) {
            body.for_each_operand(&node, |operand| {
                region.nodes.extend(delayed.extract_if(.., |step| step.results() == [operand]));
            });
            if node.regions().next().is_some() || delayed.len() == MOST_DELAYED {
                region.nodes.append(&mut delayed);
            }
            if is_step(body, &node) && !selected.contains(&node.results()[0]) {
                delayed.push(node)
            } else {
                region.nodes.push(node)
            }
        }
        region.nodes.append(&mut delayed);
    });
    body.region = outermost;
}

fn is_step(body: &Body, node: &Node) -> bool {
    let NodeKind::Let(value) = node.kind else { return false };
    let step = body.operands_of(value, Opcode::Add).and_then(|[_, step]| body.bits(step));
    step.is_some() && !body.ty(value).is_float()
}
