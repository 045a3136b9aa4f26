//! Drops the instructions whose work was folded into others.

use scoplab_ir::IdVec;

use crate::x86::code::{Code, Effect, StepKind, Virtual};

pub(super) fn prune(code: &mut Code) {
    let mut is_used: IdVec<Virtual, bool> = code.virtuals.ids().map(|_| false).collect();
    let mut needs_flags = false;
    // Every use comes after its definition, so one pass from the end finds them all.
    code.steps.reverse();
    code.steps.retain(|step| {
        if let StepKind::Instruction(instruction) = &step.kind {
            let is_needed = match instruction.effect {
                Effect::Result => instruction.written().is_some_and(|result| is_used[result.value]),
                Effect::Flags => std::mem::take(&mut needs_flags),
                Effect::Other => true,
            };
            if !is_needed {
                return false;
            }
            needs_flags |= instruction.reads_flags;
        }
        needs_flags |= step.kind.edge().is_some_and(|edge| edge.condition.is_some());
        step.kind.uses().iter().for_each(|&(value, _)| is_used[value] = true);
        true
    });
    code.steps.reverse();
}
