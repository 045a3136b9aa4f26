//! Makes horizontal sums cheaper, once no loop is left for them to leave.

use rustc_hash::FxHashMap;
use scoplab_ir::{IdVec, Span};

use super::writer::Writer;
use crate::low::*;
use crate::rewrite::substitute;

/// The sums that share their shuffles.
const GROUP: usize = 4;

pub(super) fn cheapen_totals(body: &mut Body) {
    if !body.region.any_node(&|node| summed(body, node).is_some()) {
        return;
    }
    let (uses, mut replacements) = (body.use_counts(), FxHashMap::default());
    let mut outermost = std::mem::take(&mut body.region);
    outermost
        .for_each_region_mut(&mut |region| spare_zeros(body, region, &uses, &mut replacements));
    outermost.for_each_region_mut(&mut |region| transpose(body, region, &mut replacements));
    body.region = outermost;
    substitute(body, &replacements);
}

/// The result and the vector of a horizontal sum.
fn summed(body: &Body, node: &Node) -> Option<(Value, Value)> {
    let NodeKind::Let(total) = node.kind else { return None };
    body.operands_of(total, Opcode::Total).map(|[vector]| (total, vector))
}

/// Takes the sum of a branch's result in its sides, if one yields zeros: a loop that is too short for
/// its vectors then pays nothing.
fn spare_zeros(
    body: &mut Body,
    region: &mut Region,
    uses: &IdVec<Value, u32>,
    replacements: &mut FxHashMap<Value, Value>,
) {
    let totals = region.nodes.iter().filter_map(|node| summed(body, node));
    let totals: FxHashMap<Value, Value> = totals
        .filter(|it| uses.get(it.1) == Some(&1))
        .map(|(total, vector)| (vector, total))
        .collect();
    for Node { kind, span } in &mut region.nodes {
        let NodeKind::If(branch) = kind else { continue };
        let If { then, otherwise, results, .. } = &mut **branch;
        for (position, result) in results.iter_mut().enumerate() {
            let zero = |body: &Body, side: &Region| {
                let [scalar] = body.operands_of(side.exit.values()[position], Opcode::Splat)?;
                (body.bits(scalar) == Some(0)).then_some(scalar)
            };
            let Some(&total) = totals.get(result).filter(|_| {
                then.exit.is_yield()
                    && otherwise.exit.is_yield()
                    && zero(body, then).or(zero(body, otherwise)).is_some()
            }) else {
                continue;
            };
            for side in [&mut *then, &mut *otherwise] {
                side.exit.values_mut()[position] = zero(body, side).unwrap_or_else(|| {
                    let (ty, mut writer) = (body.ty(total), Writer { body, nodes: Vec::new() });
                    let own = writer.op(Opcode::Total, ty, &[side.exit.values()[position]], *span);
                    side.nodes.append(&mut writer.nodes);
                    own
                });
            }
            *result = body.bind(body.ty(total));
            replacements.insert(total, *result);
        }
    }
    region
        .nodes
        .retain(|node| !matches!(node.kind, NodeKind::Let(it) if replacements.contains_key(&it)));
}

/// Adds up four vectors of `int` at once, where nothing needs one of the sums before the last.
fn transpose(body: &mut Body, region: &mut Region, replacements: &mut FxHashMap<Value, Value>) {
    let mut writer = Writer { body, nodes: Vec::new() };
    let mut waiting: Vec<(Node, Value, Value)> = Vec::new();
    for node in std::mem::take(&mut region.nodes) {
        let body = &*writer.body;
        let suits = |ty: Type| ty.scalar == Scalar::I32 && ty.bytes() >= 16;
        let own = summed(body, &node).filter(|it| suits(body.ty(it.1)));
        let mut is_due = node.regions().next().is_some()
            || own
                .zip(waiting.first())
                .is_some_and(|(own, first)| body.ty(own.1) != body.ty(first.2));
        body.for_each_operand(&node, |read| is_due |= waiting.iter().any(|it| it.1 == read));
        if is_due {
            writer.nodes.extend(waiting.drain(..).map(|it| it.0));
        }
        let span = node.span;
        match own {
            Some((total, vector)) => waiting.push((node, total, vector)),
            None => writer.nodes.push(node),
        }
        if let [a, b, c, d] = &waiting[..] {
            let totals = four_totals(&mut writer, [a.2, b.2, c.2, d.2], span);
            replacements.extend(waiting.drain(..).map(|it| it.1).zip(totals));
        }
    }
    region.nodes = writer.nodes;
    region.nodes.extend(waiting.into_iter().map(|it| it.0));
}

fn four_totals(writer: &mut Writer, [a, b, c, d]: [Value; GROUP], span: Span) -> [Value; GROUP] {
    let mut ty = writer.body.ty(a);
    let merged = |writer: &mut Writer, piece: Scalar, pair: [Value; 2]| {
        let pieces = pair.map(|it| writer.to(Opcode::Bitcast, ty.viewed_as(piece), it, span));
        let halves = [0, 1].map(|half| {
            let mixed = writer.op(Opcode::Interleave(half), ty.viewed_as(piece), &pieces, span);
            writer.to(Opcode::Bitcast, ty, mixed, span)
        });
        writer.op(Opcode::Add, ty, &halves, span)
    };
    let pairs = [[a, b], [c, d]].map(|pair| merged(writer, Scalar::I32, pair));
    let mut sums = merged(writer, Scalar::I64, pairs);
    while usize::from(ty.lanes) > GROUP {
        ty.lanes /= 2;
        let halves = [0, 1].map(|half| writer.op(Opcode::Half(half), ty, &[sums], span));
        sums = writer.op(Opcode::Add, ty, &halves, span);
    }
    [0, 1, 2, 3].map(|lane| writer.op(Opcode::Extract(lane), Type::I32, &[sums], span))
}
