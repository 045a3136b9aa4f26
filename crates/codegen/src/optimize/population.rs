//! Replaces a loop that only counts while it clears the bits of a number, by `x &= x - 1`, with a
//! population count.

use scoplab_ir::CompareOp;

use crate::low::*;
use crate::rewrite::{Copier, Inside};

pub(super) fn count_bits<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (Control::While(test), Exit::Yield(yielded)) = (repeated.control, &repeated.body.exit)
    else {
        return None;
    };
    let old = copier.old;
    let tests = [Opcode::Compare(CompareOp::NotEqual), Opcode::CompareUnsigned(CompareOp::Greater)];
    let [rest, zero] = tests.into_iter().find_map(|opcode| old.operands_of(test, opcode))?;
    let cleared = yielded.iter().position(|&value| value == rest)?;
    let other_operand = |position: usize, value, opcode| {
        let operands: [Value; 2] = old.operands_of(value, opcode)?;
        let own = operands.iter().position(|&it| it == repeated.parameters[position])?;
        Some(operands[1 - own])
    };
    let step = other_operand(cleared, other_operand(cleared, rest, Opcode::And)?, Opcode::Add)?;
    let only_computes = repeated.body.nodes.iter().all(|it| matches!(it.kind, NodeKind::Let(_)));
    if (old.bits(zero), old.bits(step)) != (Some(0), Some(-1)) || !only_computes {
        return None;
    }
    let (inside, mut results) = (Inside::of(repeated), copier.get_all(&repeated.initial));
    let (builder, first) = (&mut copier.builder, results[cleared]);
    let ty = builder.ty(first);
    let mut iterations = builder.op(Opcode::CountOnes, ty, &[first]);
    let has_bits = builder.compare_bits(CompareOp::NotEqual, first, 0);
    if builder.truth(has_bits) != Some(true) {
        iterations = builder.with_bits(Opcode::Max, iterations, 1);
    }
    results[cleared] = builder.bits(ty, 0);
    for position in (0..yielded.len()).filter(|&position| position != cleared) {
        let increment = other_operand(position, yielded[position], Opcode::Add)
            .filter(|&it| !inside.contains(it) && !old.ty(it).is_float())?;
        let (increment, builder) = (copier.get(increment), &mut copier.builder);
        let iterations = builder.convert(iterations, builder.ty(increment).scalar);
        let total = builder.binary(Opcode::Multiply, iterations, increment);
        results[position] = builder.binary(Opcode::Add, results[position], total);
    }
    Some(results)
}
