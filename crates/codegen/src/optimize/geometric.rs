//! Unrolls in full the loops that double or halve a constant, as over the bits of a byte or the
//! stages of a transform of a fixed size. The bounds and masks inside them become constants.

use rustc_hash::FxHashMap;

use crate::low::*;
use crate::rewrite::{Copier, MOST_ITERATIONS_IN_FULL, can_repeat};

/// In nodes, without loops inside and with them.
const LARGEST_UNROLLED: usize = 400;
const LARGEST_STAGES: usize = 1500;

/// Whether a loop scales a value that it carries.
pub(super) fn is_geometric(body: &Body, node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if scales(body, repeated))
}

fn scales(body: &Body, repeated: &Loop) -> bool {
    let is_scaled = |(&parameter, &next): (&Value, &Value)| {
        !body.ty(next).is_float() && is_multiple(body, next, parameter, 4)
    };
    matches!(repeated.control, Control::While(_))
        && repeated.parameters.iter().zip(repeated.body.exit.values()).any(is_scaled)
}

/// Up to rounding, and to the width of its type.
fn is_multiple(body: &Body, value: Value, of: Value, depth: u32) -> bool {
    let Some(op) = body.op(value).filter(|_| depth > 0) else { return false };
    let is_scaling = op.opcode.is_shift()
        || op.opcode.is_division()
        || op.opcode == Opcode::Multiply
        || op.operands[..] == [of, of];
    op.operands.iter().any(|&it| (it == of && is_scaling) || is_multiple(body, it, of, depth - 1))
}

pub(super) fn unroll<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let is_plain = !repeated.notes.cold && repeated.body.exit.is_yield() && can_repeat(repeated);
    (is_plain && scales(copier.old, repeated)).then_some(())?;
    let initial = copier.get_all(&repeated.initial);
    let firsts = initial.iter().map(|&it| copier.builder.body.bits(it)).collect();
    let iterations = iterations(copier.old, repeated, firsts)?;
    let largest = if repeated.body.has_loop() { LARGEST_STAGES } else { LARGEST_UNROLLED };
    (repeated.body.size() * iterations <= largest).then_some(())?;
    copier.builder.body.remark(&repeated.notes, copier.builder.span, Deed::UnrolledFully);
    let (mut values, unused) = (initial, copier.builder.long(0));
    for _ in 0..iterations {
        if !copier.builder.has_exited() {
            values = copier.iteration(repeated, unused, &values);
        }
    }
    Some(copier.builder.unless_exited(values, &copier.old.types(&repeated.results)))
}

/// Follows the parameters that are constants until the test fails.
fn iterations(body: &Body, repeated: &Loop, mut parameters: Vec<Option<i64>>) -> Option<usize> {
    let Control::While(test) = repeated.control else { return None };
    for done in 1..=MOST_ITERATIONS_IN_FULL as usize {
        let pairs = repeated.parameters.iter().zip(parameters);
        let mut known = FxHashMap::from_iter(pairs.filter_map(|(&it, bits)| Some((it, bits?))));
        let bits_of = |known: &FxHashMap<Value, i64>, value: Value| {
            body.bits(value).or_else(|| known.get(&value).copied())
        };
        for node in &repeated.body.nodes {
            let NodeKind::Let(value) = node.kind else { continue };
            let bits = body.evaluated(value, |it| bits_of(&known, it));
            known.extend(bits.map(|it| (value, it)));
        }
        if bits_of(&known, test)? == 0 {
            return Some(done);
        }
        parameters = repeated.body.exit.values().iter().map(|&it| bits_of(&known, it)).collect();
    }
    None
}
