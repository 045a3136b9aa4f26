//! The loops over a square window whose side is known only at run time, as in pooling. That side is
//! nearly always too short for lanes, which then go to the loop that moves the window.

use rustc_hash::FxHashSet;

use crate::low::*;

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
