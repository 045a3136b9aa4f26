//! Removes a store whose location is stored again before anything can read it.

use crate::low::*;

/// Bounds the work of each access.
const MOST_PENDING: usize = 64;

pub(super) fn remove_overwritten(region: &mut Region) {
    region.for_each_region_mut(&mut |region| {
        // The stores that are sure to follow, with no read of their locations on the way.
        let mut later: Vec<Access> = Vec::new();
        // Those of them with nothing but stores on the way. They also cover a store of another type, as
        // initializers do the zeros of their array.
        let mut adjacent: Vec<Access> = Vec::new();
        region.nodes.reverse();
        region.nodes.retain(|node| match &node.kind {
            NodeKind::Store(access, _) if later.contains(access) => false,
            NodeKind::Store(access, _)
                if access.is_plain() && adjacent.iter().any(|it| it.is_same_location(access)) =>
            {
                false
            }
            NodeKind::Store(access, _) if !access.origin.volatile => {
                adjacent.extend(
                    (access.is_plain() && adjacent.len() < MOST_PENDING).then_some(*access),
                );
                later.extend((later.len() < MOST_PENDING).then_some(*access));
                true
            }
            _ => {
                adjacent.clear();
                later.retain(|store| !may_observe(node, store));
                true
            }
        });
        region.nodes.reverse();
    });
}

/// Whether a node may read what a store wrote, or keep control from reaching what follows it.
fn may_observe(node: &Node, store: &Access) -> bool {
    let reads = |node: &Node| match &node.kind {
        NodeKind::Load(_, access) => access.may_overlap(store),
        _ => node.is_opaque(),
    };
    reads(node) || node.regions().any(|inner| !inner.always_yields() || inner.any_node(&reads))
}
