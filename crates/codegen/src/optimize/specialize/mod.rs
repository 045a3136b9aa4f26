//! Versions of a nest for small values of a size that is known only at run time, such as a number of
//! taps, dimensions or channels. Its loops over that size are then unrolled, the arrays that they walk
//! become variables, and a loop around them can get lanes.

mod sizes;
mod slots;

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{CompareOp, FunctionId};
use scoplab_lean::LeanSort;

use crate::build::Emit;
use crate::low::*;
use crate::rewrite::{Copier, Inside};
use sizes::Size;

/// In nodes, of all the versions in a function together.
const MOST_NODES: usize = 2400;

pub(super) struct Budget {
    nodes: Cell<usize>,
    is_called_in_loop: bool,
}

impl Budget {
    pub fn new(is_called_in_loop: bool) -> Budget {
        Budget { nodes: MOST_NODES.into(), is_called_in_loop }
    }
}

pub(super) fn called_in_loops(module: &Module) -> FxHashSet<FunctionId> {
    fn search(region: &Region, is_in_loop: bool, found: &mut FxHashSet<FunctionId>) {
        for node in &region.nodes {
            if let (NodeKind::Call(call), true) = (&node.kind, is_in_loop)
                && let Callee::Direct(id) = call.callee
            {
                found.insert(id);
            }
            let is_inside = is_in_loop || matches!(node.kind, NodeKind::Loop(_));
            node.regions().for_each(|inner| search(inner, is_inside, found));
        }
    }
    let mut found = FxHashSet::default();
    module
        .functions
        .values()
        .flat_map(|it| &it.body)
        .for_each(|it| search(&it.region, false, &mut found));
    found
}

pub(super) fn may_apply(body: &Body, budget: &Budget) -> bool {
    body.region.any_node(
        &|node| matches!(&node.kind, NodeKind::Loop(it) if Size::of(body, it, budget).is_some()),
    )
}

/// Unless it `builds` them, it only says which versions there would be.
pub(super) fn specialize<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
    budget: &Budget,
    builds: bool,
) -> Option<Vec<Value>> {
    let size = Size::of(copier.old, repeated, budget)?;
    let (deed, span) =
        (Deed::BySize(Counts(size.values.iter().map(|it| 1 << it).sum())), copier.builder.span);
    copier.builder.body.remark(&repeated.notes, span, deed);
    let values = if builds { &size.values[..] } else { &[] };
    let read = computed_before(copier.old, repeated);
    let slots = slots::own_slots(copier.old, repeated, &read);
    let original = Original { repeated, size: size.value, read, slots };
    Some(first_that_applies(copier, &original, values))
}

/// What all the versions of a nest are copied from.
struct Original<'a> {
    repeated: &'a Loop,
    size: Value,
    read: Vec<Value>,
    /// By their addresses. Each version has its own.
    slots: Vec<(Value, Slot)>,
}

fn first_that_applies<'a>(
    copier: &mut Copier<'a>,
    original: &Original<'a>,
    values: &[i64],
) -> Vec<Value> {
    let Original { repeated, size, .. } = *original;
    let Some((&value, others)) = values.split_first() else {
        return copier.plainly(|copier| copier.plain_loop(repeated));
    };
    let (actual, span) = (copier.get(size), copier.builder.span);
    let applies = copier.builder.compare_bits(CompareOp::Equal, actual, value);
    copier.branch(applies, &copier.old.types(&repeated.results), |copier, applies| {
        copier.builder.span = span;
        match applies {
            true => version(copier, original, value),
            false => first_that_applies(copier, original, others),
        }
    })
}

fn version<'a>(copier: &mut Copier<'a>, original: &Original<'a>, value: i64) -> Vec<Value> {
    let Original { repeated, size, .. } = *original;
    let old = copier.old;
    let mut changed = FxHashMap::from_iter([(size, copier.builder.bits(old.ty(size), value))]);
    for &(address, slot) in &original.slots {
        changed.insert(address, copier.builder.slot(slot.size, slot.alignment).1);
    }
    for &value in &original.read {
        let (Some(op), ty) = (old.op(value), old.ty(value)) else { continue };
        if op.opcode == Opcode::IsGeneral {
            changed.insert(value, copier.builder.bits(ty, 0));
        } else if op.operands.iter().any(|it| changed.contains_key(it)) {
            let operand = |it: &Value| changed.get(it).copied().unwrap_or_else(|| copier.get(*it));
            let operands = op.operands.iter().map(operand).collect();
            changed.insert(value, copier.builder.apply(Op { operands, ..*op }, ty));
        }
    }
    let general = Vec::from_iter(changed.keys().map(|&it| (it, copier.get(it))));
    changed.into_iter().for_each(|(value, new)| copier.set(value, new));
    let results = copier.with_pass(&as_version, |copier| as_version(copier, repeated));
    general.into_iter().for_each(|(value, new)| copier.set(value, new));
    results.unwrap_or_default()
}

/// The values from outside that a loop reads, and all their operands, each after its own.
fn computed_before(body: &Body, repeated: &Loop) -> Vec<Value> {
    let mut pending = repeated.initial.clone();
    match repeated.control {
        Control::While(test) => pending.push(test),
        Control::Count(induction) => pending.extend([induction.start, induction.end]),
    }
    body.for_each_use(&repeated.body, &mut |it| pending.push(it));
    let (mut seen, mut found) = (Inside::of(repeated).into_values(), Vec::new());
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            found.push(value);
            pending.extend(body.op(value).into_iter().flat_map(|op| &op.operands));
        }
    }
    found.lean_sort();
    found
}

fn as_version<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let notes = LoopNotes { cold: false, is_for_small_size: true, ..repeated.notes.clone() };
    let initial = copier.get_all(&repeated.initial);
    Some(copier.loop_from(repeated, initial, notes))
}

/// Settles the tests for the general code. They then hold, and are folded by the next copy.
pub(super) fn settle(body: &mut Body) -> bool {
    let operand = |value| Some((value, body.operands_of::<1>(value, Opcode::IsGeneral)?[0]));
    let tests: FxHashMap<Value, Value> = body.values.ids().filter_map(operand).collect();
    crate::rewrite::substitute(body, &tests);
    !tests.is_empty()
}
