//! Takes selections out of recurrences: `c ? s + x : s` becomes `s + (c ? x : 0)`, and the next
//! iteration then waits for the sum alone.

use rustc_hash::FxHashSet;

use crate::build::{Emit, identity};
use crate::low::*;
use crate::rewrite::Copier;

/// The operation, the carried value, the condition, the term, and whether the term is for the case
/// that the condition holds.
type Update = (Opcode, Value, Value, Value, bool);

pub(super) fn has_choice_of_floats(body: &Body) -> bool {
    let is_choice = |&it: &Value| {
        body.operands_of::<3>(it, Opcode::Select).is_some()
            && [Type::F32, Type::F64].contains(&body.ty(it))
    };
    body.region.any_node(&|node| node.results().iter().any(is_choice))
}

pub(super) fn shorten_chains<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    let (body, induction) = (copier.old, repeated.induction()?);
    (repeated.notes.lanes.is_none() && !repeated.body.has_loop()).then_some(())?;
    let mut carried: FxHashSet<Value> = repeated.parameters.iter().copied().collect();
    let mut updates = Vec::new();
    for node in &repeated.body.nodes {
        let mut is_carried = node.regions().next().is_some();
        body.for_each_operand(node, |it| is_carried |= carried.contains(&it));
        carried.extend(node.results().iter().filter(|_| is_carried));
        updates.push(node.results().first().and_then(|&it| update(body, it, &carried)));
    }
    updates.iter().any(Option::is_some).then_some(())?;
    let (range, initial) = (copier.range(&induction), copier.get_all(&repeated.initial));
    let (writes, notes) = (crate::build::Writes::of(repeated), repeated.notes.clone());
    Some(copier.counted(range, &initial, writes, notes, |copier, value, parameters| {
        copier.set(induction.value, value);
        copier.set_all(&repeated.parameters, parameters);
        for (node, update) in repeated.body.nodes.iter().zip(&updates) {
            let Some((opcode, old, condition, term, holds)) = *update else {
                copier.nodes(std::slice::from_ref(node));
                continue;
            };
            let [old, condition, term] = [old, condition, term].map(|it| copier.get(it));
            let (builder, ty) = (&mut copier.builder, body.ty(node.results()[0]));
            builder.span = node.span;
            let neutral = if opcode == Opcode::Subtract {
                builder.bits(ty, 0)
            } else {
                identity(builder, opcode, ty)
            };
            let [then, otherwise] = if holds { [term, neutral] } else { [neutral, term] };
            let term = builder.select(condition, then, otherwise);
            let new = builder.binary(opcode, old, term);
            copier.set(node.results()[0], new);
        }
        copier.exit(&repeated.body.exit)
    }))
}

fn update(body: &Body, value: Value, carried: &FxHashSet<Value>) -> Option<Update> {
    let [condition, then, otherwise] = body.operands_of(value, Opcode::Select)?;
    (body.ty(value).is_float() && !carried.contains(&condition)).then_some(())?;
    [(then, otherwise, true), (otherwise, then, false)].into_iter().find_map(|(new, old, holds)| {
        let op = body.op(new).filter(|_| carried.contains(&old))?;
        let term = match (op.opcode, &op.operands[..]) {
            (Opcode::Add | Opcode::Subtract | Opcode::Multiply, &[left, term]) if left == old => {
                term
            }
            (Opcode::Add | Opcode::Multiply, &[term, right]) if right == old => term,
            _ => return None,
        };
        (!carried.contains(&term)).then_some((op.opcode, old, condition, term, holds))
    })
}
