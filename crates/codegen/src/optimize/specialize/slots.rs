//! The local arrays of which each version gets its own, so that the general code's subscripts do not
//! keep them in memory.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::low::*;

/// In bytes.
const LARGEST: u64 = 1024;

/// The addresses, among the values that a nest reads, of the variables that nothing else uses.
pub(super) fn own_slots(body: &Body, nest: &Loop, read: &[Value]) -> Vec<(Value, Slot)> {
    let has_private = |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if !it.notes.is_optional && !it.notes.private.is_empty());
    // The next run of the nest might take another version, and miss what this one has left.
    if nest.notes.is_nested || !nest.notes.private.is_empty() || nest.body.any_node(&has_private) {
        return Vec::new();
    }
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    uses_outside(body, &body.region, nest, &mut pending);
    let mut slots = FxHashMap::default();
    for &value in read {
        if let Some(Constant::Slot(slot)) = body.constant(value) {
            slots.insert(slot, value);
        }
    }
    while let Some(value) = pending.pop() {
        match body.constant(value) {
            Some(Constant::Slot(slot)) => _ = slots.remove(&slot),
            _ if seen.insert(value) => {
                pending.extend(body.op(value).into_iter().flat_map(|op| &op.operands))
            }
            _ => {}
        }
    }
    let slots = slots.into_iter().map(|(slot, address)| (address, body.slots[slot]));
    slots.filter(|it| it.1.size <= LARGEST).collect()
}

/// An operation is no use by itself: those for the nest's addresses lie before it.
fn uses_outside(body: &Body, region: &Region, nest: &Loop, found: &mut Vec<Value>) {
    found.extend(region.exit.values());
    for node in &region.nodes {
        match &node.kind {
            NodeKind::Let(_) => {}
            NodeKind::Loop(it) if std::ptr::eq(&**it, nest) => {}
            _ => {
                body.for_each_operand(node, |it| found.push(it));
                node.regions().for_each(|inner| uses_outside(body, inner, nest, found));
            }
        }
    }
}
