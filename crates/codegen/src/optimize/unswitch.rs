//! Unswitches a loop on an invariant condition that decides how far a variable steps, as in
//! `if (has_alpha) *out++ = alpha`. In each copy that variable is an induction variable.

use crate::build::Emit;
use crate::low::*;
use crate::rewrite::{Copier, Inside, can_repeat};

/// In nodes.
const LARGEST: usize = 100;

pub(super) fn has_switched_step(body: &Body, node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if switch_of(body, repeated).is_some())
}

fn switch_of(body: &Body, repeated: &Loop) -> Option<Value> {
    let (nodes, yielded) = (&repeated.body.nodes, repeated.body.exit.values());
    let is_plain =
        !repeated.notes.cold && repeated.notes.origin.is_none() && !repeated.body.has_loop();
    (is_plain && repeated.body.size() <= LARGEST && can_repeat(repeated)).then_some(())?;
    let inside = Inside::of(repeated);
    let switch = |(&parameter, &next): (&Value, &Value)| {
        let node = nodes.iter().find(|node| node.results().contains(&next))?;
        let (condition, arms) = match &node.kind {
            NodeKind::If(branch) => {
                let position = branch.results.iter().position(|&it| it == next)?;
                let [then, otherwise] =
                    [&branch.then, &branch.otherwise].map(|it| it.exit.values().get(position));
                (branch.condition, [*then?, *otherwise?])
            }
            _ => body
                .operands_of(next, Opcode::Select)
                .map(|[test, then, otherwise]| (test, [then, otherwise]))?,
        };
        let steps = |&arm: &Value| body.difference(arm, parameter).as_constant().is_some();
        (!body.ty(next).is_float() && !inside.contains(condition) && arms.iter().all(steps))
            .then_some(condition)
    };
    repeated.parameters.iter().zip(yielded).find_map(switch)
}

pub(super) fn unswitch<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (condition, span) = (switch_of(copier.old, repeated)?, copier.builder.span);
    let condition = copier.get(condition);
    Some(copier.branch(condition, &copier.old.types(&repeated.results), |copier, _| {
        copier.builder.span = span;
        copier.plain_loop(repeated)
    }))
}
