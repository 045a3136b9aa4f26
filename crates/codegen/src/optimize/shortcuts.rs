//! Jump threading: the side of a branch that decides the next one, as the 0 of `a && b` does, takes
//! that one's way out at once.

use crate::low::*;

pub(super) fn thread_jumps(body: &mut Body) {
    let mut outermost = std::mem::take(&mut body.region);
    outermost.for_each_region_mut(&mut |region| {
        // From the end, since a side that now leaves may serve the branch before.
        for position in (1..region.nodes.len()).rev() {
            if let [.., first, second] = &mut region.nodes[..=position]
                && let (NodeKind::If(first), NodeKind::If(second)) = (&mut first.kind, &second.kind)
            {
                thread(body, first, second);
            }
        }
    });
    body.region = outermost;
}

fn thread(body: &Body, first: &mut If, second: &If) -> Option<()> {
    let position_of = |value: Value| first.results.iter().position(|&it| it == value);
    let decider = position_of(second.condition)?;
    let (then, otherwise) = (&mut first.then, &mut first.otherwise);
    (then.exit.is_yield() && otherwise.exit.is_yield()).then_some(())?;
    [then, otherwise].into_iter().find_map(|side| {
        let yielded = side.exit.values();
        let next = if body.bits(yielded[decider])? != 0 { &second.then } else { &second.otherwise };
        let mut exit =
            (next.nodes.is_empty() && !next.exit.is_yield()).then(|| next.exit.clone())?;
        for value in exit.values_mut() {
            *value = position_of(*value).map_or(*value, |it| yielded[it]);
        }
        side.exit = exit;
        Some(())
    })
}
