//! Makes one branch of two that test a value against the ends of an interval, as
//! `if (c < '0' || c > '9')` does. The back end then needs one comparison.

use scoplab_ir::CompareOp;

use crate::build::negated;
use crate::low::*;

/// Gives whether it changed anything.
pub(super) fn merge_tests(body: &mut Body) -> bool {
    let (mut outermost, mut has_changed) = (std::mem::take(&mut body.region), false);
    outermost.for_each_region_mut(&mut |region| {
        for node in std::mem::take(&mut region.nodes) {
            let merged = [true, false].into_iter().find_map(|outcome| merged(body, &node, outcome));
            has_changed |= merged.is_some();
            region.nodes.extend(merged.unwrap_or_else(|| vec![node]));
        }
    });
    body.region = outermost;
    has_changed
}

/// The side for an outcome, and the other one.
fn sides(branch: &If, outcome: bool) -> (&Region, &Region) {
    if outcome { (&branch.then, &branch.otherwise) } else { (&branch.otherwise, &branch.then) }
}

/// The ordering of an integer and a constant that holds on this outcome of a branch.
fn ordering(body: &Body, branch: &If, outcome: bool) -> Option<Op> {
    let op = body.op(branch.condition).filter(|_| branch.results.is_empty())?;
    let is_ordering = matches!(op.opcode, Opcode::Compare(it) if !matches!(it, CompareOp::Equal | CompareOp::NotEqual));
    (is_ordering && !body.ty(op.operands[0]).is_float()).then(|| body.bits(op.operands[1]))??;
    Some(Op {
        opcode: if outcome { op.opcode } else { op.opcode.with_order(negated) },
        ..op.clone()
    })
}

/// If the side for an outcome holds just the second test.
fn merged(body: &mut Body, node: &Node, outcome: bool) -> Option<Vec<Node>> {
    let NodeKind::If(outer) = &node.kind else { return None };
    let (first, (goes_on, fails)) = (ordering(body, outer, outcome)?, sides(outer, outcome));
    let [Node { kind: NodeKind::Let(test), .. }, Node { kind: NodeKind::If(inner), .. }] =
        &goes_on.nodes[..]
    else {
        return None;
    };
    (fails.nodes.is_empty() && inner.condition == *test && goes_on.exit.is_yield()).then_some(())?;
    let is_other =
        |it: &bool| sides(inner, *it).1.nodes.is_empty() && sides(inner, *it).1.exit == fails.exit;
    let second_outcome = [true, false].into_iter().find(is_other)?;
    let second =
        ordering(body, inner, second_outcome).filter(|it| it.operands[0] == first.operands[0])?;
    let mut define = |op: Op| {
        let value = body.values.push(ValueData { ty: Type::I32, definition: Definition::Op(op) });
        body.set_range(value, Range::BOOLEAN);
        value
    };
    let ends = [first, second].map(&mut define);
    let condition = define(Op { opcode: Opcode::And, operands: ends[..].into(), exact: false });
    let (then, otherwise) = (sides(inner, second_outcome).0.clone(), fails.clone());
    let branch = NodeKind::If(Box::new(If { condition, then, otherwise, results: Vec::new() }));
    let kinds = [*test, ends[0], ends[1], condition].map(NodeKind::Let).into_iter().chain([branch]);
    Some(kinds.map(|kind| Node { kind, span: node.span }).collect())
}
