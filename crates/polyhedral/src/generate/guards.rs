//! Guards start at the statements and move outwards as far as they can.

use scoplab_presburger::{Constraint, Result};

use super::bounds::distinct_shadows;
use super::facts::{Facts, truth};
use super::piece::Piece;
use crate::ast::{Condition, For, Node};

/// `if (constraints) body`, merged with a guard that the whole body already has.
pub(super) fn guarded(mut constraints: Vec<Constraint>, body: Vec<Node>) -> Vec<Node> {
    let (inner, body) = take_common_guard(body);
    for constraint in inner {
        if !constraints.contains(&constraint) {
            constraints.push(constraint);
        }
    }
    constraints.retain(|constraint| truth(constraint) != Some(true));
    if body.is_empty() || constraints.iter().any(|constraint| truth(constraint) == Some(false)) {
        Vec::new()
    } else if constraints.is_empty() {
        body
    } else {
        vec![Node::If(Condition::all(constraints), body, Vec::new())]
    }
}

/// The loop, inside those guards of its body that are the same in every iteration.
pub(super) fn with_guards_outside(counted: For) -> Vec<Node> {
    let (guard, body) = take_common_guard(counted.body);
    let varies = |c: &Constraint| c.expression.involves_dimension(counted.dimension);
    let (inner, outer) = guard.into_iter().partition(varies);
    let body = guarded(inner, body);
    if body.is_empty() {
        return body;
    }
    guarded(outer, vec![Node::For(For { body, ..counted })])
}

/// What all the pieces need of the parameters that their loop's own bounds do not have. Without
/// such a guard the loop would go through its whole range around inner loops that are empty.
pub(super) fn sizes_needed_inside(
    pieces: &[Piece],
    induction: usize,
    facts: &Facts,
) -> Result<Vec<Constraint>> {
    let shadows = distinct_shadows(pieces, induction);
    let mut needed = Vec::new();
    if pieces.iter().all(|piece| piece.depth() <= induction + 1) {
        return Ok(needed);
    }
    let (bounds, sizes): (Vec<&Constraint>, Vec<_>) =
        shadows[0].iter().partition(|it| it.expression.last_dimension().is_some());
    let own: Vec<_> = bounds.iter().flat_map(|bound| bound.expression.parameters()).collect();
    for size in sizes {
        if size.expression.parameters().iter().any(|parameter| !own.contains(parameter))
            && shadows.iter().all(|shadow| shadow.contains(size))
            && !facts.implies(size)?
        {
            needed.push(size.clone());
        }
    }
    Ok(needed)
}

/// The constraints of a node that is a plain guard.
pub(super) fn guard_of(node: &Node) -> &[Constraint] {
    match node {
        Node::If(Condition { alternatives }, _, otherwise)
            if otherwise.is_empty() && alternatives.len() == 1 =>
        {
            &alternatives[0]
        }
        _ => &[],
    }
}

/// The constraints that guard every node, and the nodes without them. Neighbours that are left
/// with the same guard share it.
pub(super) fn take_common_guard(nodes: Vec<Node>) -> (Vec<Constraint>, Vec<Node>) {
    let mut common = nodes.first().map(guard_of).unwrap_or_default().to_vec();
    common.retain(|constraint| nodes.iter().all(|node| guard_of(node).contains(constraint)));
    let mut result: Vec<Node> = Vec::new();
    for node in nodes {
        let mut guard = guard_of(&node).to_vec();
        let body = match node {
            Node::If(_, body, _) if !guard.is_empty() => body,
            other => vec![other],
        };
        guard.retain(|constraint| !common.contains(constraint));
        let is_shared = result.last().is_some_and(|last| guard_of(last) == guard);
        match result.last_mut() {
            _ if guard.is_empty() => result.extend(body),
            Some(Node::If(_, shared, _)) if is_shared => shared.extend(body),
            _ => result.push(Node::If(Condition::all(guard), body, Vec::new())),
        }
    }
    (common, result)
}
