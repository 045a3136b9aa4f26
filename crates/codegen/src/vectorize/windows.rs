//! Inner loops that leave the lanes to a loop around them: those down a column, and those over a square
//! window whose side is known only at run time, as in pooling. That side is nearly always too short.

use rustc_hash::FxHashSet;

use crate::Machine;
use crate::low::*;

/// Whether something that lies in a row for the outer loop lies far apart for the inner, and nothing
/// the other way round.
pub(super) fn walks_columns(body: &Body, outer: &Loop, inner: &Loop) -> bool {
    let crosses = |along: &Loop, across: &Loop| {
        inner.body.nodes.iter().filter_map(Node::access).any(|access| {
            let is_far = |rate: Polynomial| {
                rate.as_constant()
                    .is_none_or(|it| it.unsigned_abs() >= Machine::CACHE_LINE_BYTES.into())
            };
            body.rate_in(along, access).as_constant() == Some(access.bytes().into())
                && is_far(body.rate_in(across, access))
        })
    };
    crosses(outer, inner) && !crosses(inner, outer)
}

pub(super) fn find_windows(body: &Body) -> FxHashSet<*const Loop> {
    let mut windows = FxHashSet::default();
    search(body, &body.region, &mut Vec::new(), &mut windows);
    windows
}

fn search<'a>(
    body: &Body,
    region: &'a Region,
    around: &mut Vec<&'a Loop>,
    windows: &mut FxHashSet<*const Loop>,
) {
    for node in &region.nodes {
        let NodeKind::Loop(repeated) = &node.kind else {
            node.regions().for_each(|inner| search(body, inner, around, windows));
            continue;
        };
        if let [.., moving, rows] = around[..]
            && is_window(body, [moving, rows, repeated])
        {
            windows.extend([rows, &**repeated].map(std::ptr::from_ref));
        }
        around.push(repeated);
        search(body, &repeated.body, around, windows);
        around.pop();
    }
}

/// Blocks of bytes are often wide, and lanes hold whole rows of them.
fn is_window(body: &Body, nest: [&Loop; 3]) -> bool {
    let [Some(moving), Some(rows), Some(columns)] = nest.map(Loop::induction) else { return false };
    let side = body.difference(columns.end, columns.start);
    let slides = |access: &Access| {
        let address = body.polynomial(access.base);
        let has = |value| address.atoms().any(|it| it == value);
        access.narrow.is_none()
            && [moving, rows, columns].iter().all(|it| has(it.value))
            && !side.atoms().any(has)
    };
    nest[2].notes.wanted_lanes.is_none()
        && !nest[2].body.has_loop()
        && side.as_constant().is_none()
        && side == body.difference(rows.end, rows.start)
        && nest[2].body.any_node(&|node| matches!(&node.kind, NodeKind::Load(_, it) if slides(it)))
        && !nest[2].body.any_node(&|node| matches!(node.kind, NodeKind::Store(..)))
}
