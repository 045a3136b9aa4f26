//! Vector induction variables: a vector that is spread from a scalar which grows evenly is carried
//! and increased instead, and so is a multiple of one.

use rustc_hash::FxHashMap;

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, stride};

pub(super) fn carry_splats<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (old, induction) = (copier.old, repeated.induction()?);
    (repeated.notes.lanes.is_some() && !repeated.body.has_loop() && repeated.body.exit.is_yield())
        .then_some(())?;
    let (inside, range) = (Inside::of(repeated), copier.range(&induction));
    let mut steps: FxHashMap<Value, Value> = FxHashMap::default();
    let mut splats: Vec<(Value, Value, Value)> = Vec::new();
    for node in &repeated.body.nodes {
        let NodeKind::Let(value) = node.kind else { continue };
        let Some(op) = old.op(value).filter(|_| old.ty(value).is_vector()) else { continue };
        let grows = |side: usize| {
            let other = *op.operands.get(1 - side).filter(|&&it| !inside.contains(it))?;
            Some((*steps.get(&op.operands[side])?, other))
        };
        let step = match op.opcode {
            Opcode::Splat => {
                stride(old, op.operands[0], induction, &|it| !inside.contains(it), &mut 60)
                    .map(|step| copier.builder.bits(old.ty(value), step))
            }
            Opcode::Add => grows(0).or_else(|| grows(1)).map(|it| it.0),
            Opcode::Multiply => grows(0).or_else(|| grows(1)).map(|(step, factor)| {
                let factor = copier.get(factor);
                copier.builder.binary(Opcode::Multiply, step, factor)
            }),
            _ => None,
        };
        let Some(step) = step else { continue };
        steps.insert(value, step);
        if op.opcode != Opcode::Add {
            splats
                .extend(copier.value_at(value, &inside, range.0).map(|first| (value, step, first)));
        }
    }
    splats.first()?;
    let mut initial = copier.get_all(&repeated.initial);
    initial.extend(splats.iter().map(|it| it.2));
    Some(copier.counted(
        range,
        &initial,
        Writes::of(repeated),
        repeated.notes.clone(),
        |copier, value, state| {
            let carried = &state[repeated.parameters.len()..];
            copier.set(induction.value, value);
            copier.set_all(&repeated.parameters, state);
            for node in &repeated.body.nodes {
                match splats.iter().position(|it| node.results() == [it.0]) {
                    Some(position) => copier.set(splats[position].0, carried[position]),
                    None => copier.nodes(std::slice::from_ref(node)),
                }
            }
            let mut next = copier.exit(&repeated.body.exit);
            next.extend(
                splats
                    .iter()
                    .zip(carried)
                    .map(|(it, &vector)| copier.builder.binary(Opcode::Add, vector, it.1)),
            );
            next
        },
    ))
}
