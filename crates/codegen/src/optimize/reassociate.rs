//! Reassociates the integer sums of a recurrence, so that the term which waits for the iteration
//! before comes last: `(late + a) + b` becomes `late + (a + b)`.

use rustc_hash::FxHashSet;
use scoplab_ir::IdVec;

use super::waits::{Waits, first_waits, note_wait};
use super::writer::Writer;
use crate::low::*;

pub(super) fn shorten_recurrences(body: &mut Body) {
    let (uses, mut outermost) = (body.use_counts(), std::mem::take(&mut body.region));
    outermost.for_each_region_mut(&mut |region| {
        for node in &mut region.nodes {
            if let NodeKind::Loop(repeated) = &mut node.kind
                && !repeated.body.has_loop()
            {
                let waits = first_waits(body, repeated, 2, |ty| !ty.is_float() && !ty.is_vector());
                if !waits.is_empty() {
                    reassociate(body, &mut repeated.body, waits, &uses);
                }
            }
        }
    });
    body.region = outermost;
}

fn reassociate(body: &mut Body, region: &mut Region, mut waits: Waits, uses: &IdVec<Value, u32>) {
    let (mut writer, mut own) = (Writer { body, nodes: Vec::new() }, FxHashSet::default());
    for node in std::mem::take(&mut region.nodes) {
        if let NodeKind::Let(value) = node.kind
            && let ty @ (Type::I32 | Type::I64) = writer.body.ty(value)
        {
            let is_spare = |it: Value| own.contains(&it) && uses[it] == 1;
            if let Some((late, [outer, inner], others)) =
                regrouped(writer.body, value, &waits, is_spare)
            {
                let rest = writer.op(inner, ty, &others, node.span);
                writer.body.op(rest).into_iter().for_each(|op| note_wait(&mut waits, rest, op));
                let op = Op {
                    opcode: outer,
                    operands: Operands::from_slice(&[late, rest]),
                    exact: false,
                };
                writer.body.values[value].definition = Definition::Op(op);
            }
            writer.body.op(value).into_iter().for_each(|op| note_wait(&mut waits, value, op));
            own.insert(value);
        }
        writer.nodes.push(node);
    }
    region.nodes = writer.nodes;
}

/// The late term, the operations that then come last and first, and the operands of the first.
fn regrouped(
    body: &Body,
    value: Value,
    waits: &Waits,
    is_spare: impl Fn(Value) -> bool,
) -> Option<(Value, [Opcode; 2], [Value; 2])> {
    use Opcode::{Add, Or, Subtract, Xor};
    let by_wait = |value| {
        let op = body.op(value).filter(|op| matches!(op.opcode, Add | Subtract | Or | Xor))?;
        let side = usize::from(waits.get(&op.operands[1]) > waits.get(&op.operands[0]));
        (side == 0 || op.opcode != Subtract)
            .then(|| (op.opcode, op.operands[side], op.operands[1 - side]))
    };
    let (second, part, b) = by_wait(value)?;
    let (first, late, a) = by_wait(part).filter(|_| is_spare(part))?;
    (waits.get(&late) > waits.get(&a).max(waits.get(&b))).then_some(())?;
    // A back end takes a constant on the right.
    let commuted = if body.constant(a).is_some() { [b, a] } else { [a, b] };
    match (first, second) {
        _ if body.constant(a).and(body.constant(b)).is_some() => None,
        (Add, Add) | (Or, Or) | (Xor, Xor) => Some((late, [first; 2], commuted)),
        (Subtract, Subtract) => Some((late, [Subtract, Add], commuted)),
        (Add, Subtract) => Some((late, [Add, Subtract], [a, b])),
        (Subtract, Add) => Some((late, [Add, Subtract], [b, a])),
        _ => None,
    }
}
