//! Moves the horizontal sum of a vector loop out of the loops around it, which add up the vectors.

use rustc_hash::FxHashMap;

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::Copier;

fn is_total(body: &Body, node: &Node) -> bool {
    matches!(node.kind, NodeKind::Let(value) if body.operands_of::<1>(value, Opcode::Total).is_some())
}

/// How many loops a sum may have to leave, one at a time.
pub(super) fn depth(body: &Body) -> usize {
    fn within(body: &Body, region: &Region, sums_around: usize) -> usize {
        let depth = |node: &Node| {
            let sums = match &node.kind {
                NodeKind::Loop(repeated) if repeated.parameters.is_empty() => 0,
                NodeKind::Loop(_) => sums_around + 1,
                _ => sums_around,
            };
            let inner = node.regions().map(|it| within(body, it, sums));
            inner.max().unwrap_or(if is_total(body, node) { sums_around } else { 0 })
        };
        region.nodes.iter().map(depth).max().unwrap_or(0)
    }
    within(body, &body.region, 0)
}

pub(super) fn sink_totals<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (old, induction) = (copier.old, repeated.induction()?);
    (repeated.body.nodes.iter().any(|node| is_total(old, node)) && repeated.body.always_yields())
        .then_some(())?;
    let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
    old.for_each_use(&repeated.body, &mut |value| *uses.entry(value).or_default() += 1);
    let sunk = |(position, (&parameter, &next)): (usize, (&Value, &Value))| {
        let [first, total] = old.operands_of(next, Opcode::Add)?;
        let [vector] = old.operands_of(total, Opcode::Total)?;
        (first == parameter && uses[&parameter] == 1 && uses[&next] == 1)
            .then_some((position, vector))
    };
    let sunk: Vec<(usize, Value)> = repeated
        .parameters
        .iter()
        .zip(repeated.body.exit.values())
        .enumerate()
        .filter_map(sunk)
        .collect();
    sunk.first()?;
    let (range, firsts) = (copier.range(&induction), copier.get_all(&repeated.initial));
    let mut initial = firsts.clone();
    sunk.iter()
        .for_each(|&(position, vector)| initial[position] = copier.builder.bits(old.ty(vector), 0));
    let mut results = copier.counted(
        range,
        &initial,
        Writes::of(repeated),
        repeated.notes.clone(),
        |copier, induction, state| {
            let mut values = state.to_vec();
            sunk.iter().for_each(|&(position, _)| values[position] = firsts[position]);
            let mut next = copier.iteration(repeated, induction, &values);
            for &(position, vector) in &sunk {
                let vector = copier.get(vector);
                next[position] = copier.builder.binary(Opcode::Add, state[position], vector);
            }
            next
        },
    );
    for &(position, _) in &sunk {
        let total = copier.builder.op(
            Opcode::Total,
            old.ty(repeated.results[position]),
            &[results[position]],
        );
        results[position] = copier.builder.binary(Opcode::Add, firsts[position], total);
    }
    Some(results)
}
