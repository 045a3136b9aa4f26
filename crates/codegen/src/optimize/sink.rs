//! Delays `x + 1` until it is needed. Addresses are formed from `x`, so after `p++` both would be
//! alive and need two registers.

use rustc_hash::FxHashSet;

use crate::low::*;

/// Bounds the work of each operand.
const MOST_DELAYED: usize = 16;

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
