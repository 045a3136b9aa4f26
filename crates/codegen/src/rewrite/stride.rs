//! How values move from one iteration to the next.

use crate::low::*;

/// What a value grows by with each step of an induction variable, modulo the range of its type.
pub(crate) fn stride(
    body: &Body,
    value: Value,
    induction: InductionVariable,
    is_fixed: &impl Fn(Value) -> bool,
    steps: &mut u32,
) -> Option<i64> {
    if value == induction.value {
        return Some(induction.step);
    }
    if is_fixed(value) {
        return Some(0);
    }
    *steps = steps.checked_sub(1)?;
    let op = body.op(value).filter(|_| !body.ty(value).is_float())?;
    let mut of = |position: usize| stride(body, op.operands[position], induction, is_fixed, steps);
    match op.opcode {
        Opcode::Add => of(0)?.checked_add(of(1)?),
        Opcode::Subtract => of(0)?.checked_sub(of(1)?),
        Opcode::Multiply => of(0)?.checked_mul(body.bits(op.operands[1])?),
        Opcode::ShiftLeft => of(0)?
            .checked_mul(1 << body.bits(op.operands[1]).filter(|count| (0..31).contains(count))?),
        Opcode::ShiftRight | Opcode::ShiftRightUnsigned
            if op.opcode == Opcode::ShiftRight || body.range(op.operands[0]).low >= 0 =>
        {
            let count = body.bits(op.operands[1]).filter(|count| (0..31).contains(count))?;
            let whole = of(0).filter(|whole| whole % (1 << count) == 0)?;
            never_wraps(body, op.operands[0], induction, is_fixed).then_some(whole >> count)
        }
        Opcode::Convert if body.ty(op.operands[0]) == Type::I64 => of(0),
        Opcode::Convert => of(0).filter(|_| never_wraps(body, op.operands[0], induction, is_fixed)),
        // As in `i % 8` from one vector of eight lanes to the next.
        Opcode::And => {
            let mask = body.bits(op.operands[1]).filter(|&mask| mask > 0 && mask < 1 << 30)?;
            of(0).filter(|whole| whole % (2 << mask.ilog2()) == 0).map(|_| 0)
        }
        _ => None,
    }
}

/// Whether a value that has a stride grows by it as a true integer.
fn never_wraps(
    body: &Body,
    value: Value,
    induction: InductionVariable,
    is_fixed: &impl Fn(Value) -> bool,
) -> bool {
    let is_exact = |op: &Op| {
        (op.exact
            || matches!(op.opcode, Opcode::ShiftRight | Opcode::ShiftRightUnsigned)
            || (op.opcode == Opcode::Convert && body.ty(value) == Type::I64))
            && op.operands.iter().all(|&it| never_wraps(body, it, induction, is_fixed))
    };
    value == induction.value || is_fixed(value) || body.op(value).is_some_and(is_exact)
}

/// Whether operations that cannot trap give a value of a loop's body from its induction variable.
pub(crate) fn follows_from_induction(
    body: &Body,
    value: Value,
    induction: Value,
    is_fixed: &impl Fn(Value) -> bool,
    steps: &mut u32,
) -> bool {
    *steps = steps.saturating_sub(1);
    let follows = |op: &Op| {
        *steps > 0
            && !body.may_trap(op, body.ty(value))
            && op
                .operands
                .iter()
                .all(|&it| follows_from_induction(body, it, induction, is_fixed, steps))
    };
    value == induction || is_fixed(value) || body.op(value).is_some_and(follows)
}
