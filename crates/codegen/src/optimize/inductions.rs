//! Vector induction variables: a vector that is spread from a scalar which grows evenly is carried
//! and increased instead.

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, stride};

pub(super) fn carry_splats<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (old, counter) = (copier.old, repeated.counter()?);
    (repeated.notes.lanes.is_some() && !repeated.body.has_loop() && repeated.body.exit.is_yield())
        .then_some(())?;
    let (inside, range) = (Inside::of(repeated), copier.range(&counter));
    let mut splat = |node: &Node| {
        let NodeKind::Let(value) = node.kind else { return None };
        let [scalar] = old.operands_of(value, Opcode::Splat)?;
        let step = stride(old, scalar, counter, &|it| !inside.contains(it), &mut 60)?;
        let first = copier.value_at(scalar, &inside, range.0)?;
        Some((value, step, copier.builder.op(Opcode::Splat, old.ty(value), &[first])))
    };
    let splats: Vec<(Value, i64, Value)> =
        repeated.body.nodes.iter().filter_map(&mut splat).collect();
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
            copier.set(counter.value, value);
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
                    .map(|(it, &vector)| copier.builder.with_bits(Opcode::Add, vector, it.1)),
            );
            next
        },
    ))
}
