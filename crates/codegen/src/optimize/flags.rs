//! Turns a flag that ends a loop, as in `while (!found && i < n)`, into a jump out of it. The
//! iterations that go on then carry neither the flag nor the choices that it makes.

use crate::build::{Emit, Writes, evaluate};
use crate::low::*;
use crate::rewrite::Copier;

/// In operations from a comparison to the test, or to what is carried.
const DEEPEST: u32 = 6;
/// Bounds the search.
const LARGEST: usize = 200;

/// The outcome of a comparison after which a loop does not go on.
#[derive(Clone, Copy)]
struct Ending {
    comparison: Value,
    holds: bool,
    /// The body itself leaves then.
    has_exit: bool,
}

pub(super) fn has_flag(body: &Body, node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if ending(body, repeated).is_some())
}

pub(super) fn leave_at_once<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (old, Control::While(test)) = (copier.old, repeated.control) else { return None };
    let (ending, span) = (ending(old, repeated)?, copier.builder.span);
    let initial = copier.get_all(&repeated.initial);
    Some(copier.block(&old.types(&repeated.results), |copier, label| {
        let open = copier.builder.begin_loop(&initial, Writes::of(repeated));
        copier.set_all(&repeated.parameters, &open.parameters);
        let mut yielded = copier.region(&repeated.body);
        let mut goes_on = copier.builder.bits(Type::I32, 0);
        if !copier.builder.has_exited() {
            let comparison = copier.get(ending.comparison);
            copier.branch(comparison, &[], |copier, holds| {
                if holds == ending.holds && !ending.has_exit {
                    copier.builder.exit(Exit::Jump(label, yielded.clone()));
                }
                Vec::new()
            });
            let mut going_on = |value| if_going_on(copier, value, ending, DEEPEST);
            yielded = repeated.body.exit.values().iter().map(|&it| going_on(it)).collect();
            goes_on = going_on(test);
        }
        copier.builder.span = span;
        copier.builder.end_loop(open, yielded, Control::While(goes_on), repeated.notes.clone())
    }))
}

fn ending(body: &Body, repeated: &Loop) -> Option<Ending> {
    let (Control::While(test), Exit::Yield(yielded)) = (repeated.control, &repeated.body.exit)
    else {
        return None;
    };
    let nodes = Some(&repeated.body.nodes).filter(|it| it.len() <= LARGEST)?;
    let flags = repeated.initial.iter().zip(yielded).filter(|it| body.bits(*it.0).is_some());
    let flags = Vec::from_iter(flags.map(|it| *it.1).filter(|&it| !body.ty(it).is_float()));
    let is_comparison = |&it: &Value| body.op(it).is_some_and(|op| op.opcode.is_comparison());
    let comparisons = nodes.iter().flat_map(Node::results).copied().filter(is_comparison);
    let mut outcomes = comparisons.flat_map(|it| [(it, true), (it, false)]);
    outcomes.find_map(|(comparison, holds)| {
        let known = |value| constant_if(body, value, (comparison, holds), DEEPEST);
        flags
            .iter()
            .any(|&it| it != comparison && body.op(it).is_some() && known(it).is_some())
            .then_some(())?;
        let has_exit = nodes.iter().any(|node| match &node.kind {
            NodeKind::If(branch) if let Some(bits) = known(branch.condition) => {
                !(if bits != 0 { &branch.then } else { &branch.otherwise }).exit.is_yield()
            }
            _ => false,
        });
        (has_exit || known(test) == Some(0)).then_some(Ending { comparison, holds, has_exit })
    })
}

/// The bits of a value, if the outcome of one comparison decides them.
fn constant_if(body: &Body, value: Value, outcome: (Value, bool), depth: u32) -> Option<i64> {
    if value == outcome.0 {
        return Some(outcome.1.into());
    }
    let Some(op) = body.op(value).filter(|_| depth > 0) else { return body.bits(value) };
    let known = |position: usize| constant_if(body, op.operands[position], outcome, depth - 1);
    let (from, to) = (body.ty(op.operands[0]), body.ty(value));
    match op.opcode {
        Opcode::Select => known(if known(0)? != 0 { 1 } else { 2 }),
        Opcode::And if known(0) == Some(0) || known(1) == Some(0) => Some(0),
        Opcode::Or if body.is_boolean(value) && (known(0) == Some(1) || known(1) == Some(1)) => {
            Some(1)
        }
        opcode if opcode.is_comparison() && !from.is_vector() => {
            evaluate(opcode, from.scalar, to.scalar, &[known(0)?, known(1)?])
        }
        _ => None,
    }
}

/// The copy of a value, computed again with the other outcome of the comparison.
fn if_going_on(copier: &mut Copier, value: Value, ending: Ending, depth: u32) -> Value {
    let old = copier.old;
    if value == ending.comparison {
        return copier.builder.bits(Type::I32, (!ending.holds).into());
    }
    match old.op(value).filter(|_| depth > 0 && old.depends_on(value, ending.comparison)) {
        Some(op) => {
            let operands = op.operands.iter().map(|&it| if_going_on(copier, it, ending, depth - 1));
            let op = Op { operands: operands.collect(), ..*op };
            copier.builder.apply(op, old.ty(value))
        }
        None => copier.get(value),
    }
}
