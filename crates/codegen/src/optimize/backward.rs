//! Turns a loop that only keeps its last match into a search from the end, which stops at the first.

use rustc_hash::FxHashSet;

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::{
    Copier, Inside, MOST_ITERATIONS_IN_FULL, iterations_between, stride, trip_count,
};

pub(super) fn is_last_match(body: &Body, node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if last_match(body, repeated).is_some())
}

/// The condition, and the outcome on which all parameters change.
fn last_match(body: &Body, repeated: &Loop) -> Option<(Value, bool)> {
    let (induction, notes) = (repeated.induction()?, &repeated.notes);
    let count = iterations_between(body, (induction.start, induction.end, induction.step));
    let is_free = notes.wanted_lanes.is_none() && notes.wanted_unroll.is_none() && !notes.cold;
    (is_free && count.is_none_or(|it| it > MOST_ITERATIONS_IN_FULL)).then_some(())?;
    let yielded = Some(repeated.body.exit.values()).filter(|_| repeated.body.exit.is_yield())?;
    let [condition, _, kept] = body.operands_of(*yielded.first()?, Opcode::Select)?;
    let holds = kept == repeated.parameters[0];
    let is_match = |(&parameter, &next): (&Value, &Value)| {
        let choice = body.operands_of::<3>(next, Opcode::Select);
        choice.is_some_and(|it| it[0] == condition && it[1 + usize::from(holds)] == parameter)
    };
    repeated.parameters.iter().zip(yielded).all(is_match).then_some(())?;
    let carried: FxHashSet<Value> = repeated.parameters.iter().chain(yielded).copied().collect();
    let mut reads = 0;
    body.for_each_use(&repeated.body, &mut |it| reads += usize::from(carried.contains(&it)));
    // Only such a search gets lanes.
    let inside = Inside::of(repeated);
    let is_searchable = |node: &Node| match &node.kind {
        NodeKind::Let(it) => body.op(*it).is_none_or(|op| !body.may_trap(op, body.ty(*it))),
        NodeKind::Load(_, access) => {
            let step = stride(body, access.base, induction, &|it| !inside.contains(it), &mut 200);
            access.is_plain() && step.is_some_and(|it| it.abs() == access.bytes().into())
        }
        _ => false,
    };
    (reads == 2 * yielded.len() && repeated.body.nodes.iter().all(is_searchable))
        .then_some((condition, holds))
}

pub(super) fn search_from_the_end<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Option<Vec<Value>> {
    let ((condition, is_found), old) = (last_match(copier.old, repeated)?, copier.old);
    let (range, initial) =
        (copier.range(&repeated.induction()?), copier.get_all(&repeated.initial));
    let builder = &mut copier.builder;
    let (zero, count) = (builder.long(0), trip_count(builder, range));
    let before_last = builder.with_bits(Opcode::Add, count, -1);
    let notes = LoopNotes { is_reversed: true, ..repeated.notes.clone() };
    Some(copier.block(&old.types(&repeated.results), |copier, label| {
        copier.counted((zero, count, 1), &[], Writes::of(repeated), notes, |copier, done, _| {
            let iteration = copier.builder.binary(Opcode::Subtract, before_last, done);
            let distance = copier.builder.with_bits(Opcode::Multiply, iteration, range.2);
            let induction = copier.builder.binary(Opcode::Add, range.0, distance);
            let found = copier.iteration(repeated, induction, &initial);
            let condition = copier.get(condition);
            copier.branch(condition, &[], |copier, holds| {
                if holds == is_found {
                    copier.builder.exit(Exit::Jump(label, found.clone()));
                }
                Vec::new()
            })
        });
        initial.clone()
    }))
}
