//! Moves accesses to fixed locations out of an innermost loop, where their offsets alone keep them
//! apart from its other accesses: the load of `a[k - 1]` before a loop that stores to `a[k]`, and
//! that store behind it.

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside};

/// Bounds the pairwise search.
const LARGEST: usize = 200;

pub(super) fn move_fixed_accesses<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    let (induction, nodes) = (repeated.induction()?, &repeated.body.nodes);
    let is_straight = |node: &Node| node.regions().next().is_none() && !node.is_opaque();
    (nodes.len() <= LARGEST && repeated.notes.wanted_lanes.is_none()).then_some(())?;
    (nodes.iter().all(is_straight) && repeated.body.exit.is_yield()).then_some(())?;
    let inside = Inside::of(repeated);
    let stored =
        |node: &Node| if let NodeKind::Store(_, value) = node.kind { Some(value) } else { None };
    let is_alone = |node: &&Node| {
        let Some(own) = node.access().filter(|it| it.is_plain() && !inside.contains(it.base))
        else {
            return false;
        };
        let own = Access { origin: repeated.origin_across_iterations(own), ..*own };
        let others = nodes.iter().filter(|it| !std::ptr::eq(*it, *node));
        let mut rivals =
            others.filter(|it| stored(node).or(stored(it)).is_some()).filter_map(Node::access);
        !rivals.any(|other| own.may_meet(other))
    };
    let (stores, loads): (Vec<&Node>, Vec<&Node>) =
        nodes.iter().filter(is_alone).partition(|it| stored(it).is_some());
    (!loads.is_empty() || !stores.is_empty()).then_some(())?;
    let (range, mut initial) = (copier.range(&induction), copier.get_all(&repeated.initial));
    loads.iter().for_each(|load| copier.node(load));
    let values = Vec::from_iter(stores.iter().filter_map(|it| stored(it)));
    initial.extend(copier.builder.placeholders(&copier.old.types(&values)));
    let (writes, notes) = (Writes::of(repeated), repeated.notes.clone());
    let mut results =
        copier.counted(range, &initial, writes, notes, |copier, value, parameters| {
            copier.set(induction.value, value);
            copier.set_all(&repeated.parameters, parameters);
            let stays =
                |node: &&Node| !stores.iter().chain(&loads).any(|it| std::ptr::eq(*it, *node));
            nodes.iter().filter(stays).for_each(|node| copier.node(node));
            [copier.exit(&repeated.body.exit), copier.get_all(&values)].concat()
        });
    for (store, last) in stores.iter().zip(results.split_off(repeated.parameters.len())) {
        let access = copier.access(store.access()?);
        copier.builder.span = store.span;
        copier.builder.store(access, last);
    }
    Some(results)
}
