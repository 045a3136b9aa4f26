//! The sizes at which two forms of a function are compared.

use scoplab_ir::visit::{Visitor, walk_expr};
use scoplab_ir::{BinaryOp, Expr, ExprKind, Function, PlaceKind, VarId};

use crate::low::*;

/// Of an integer at whose negation a loop starts.
const RADIUS: i64 = 7;
/// The least that a size comes to when it is counted in blocks.
const BLOCKS: i64 = 7;
const LARGEST_BLOCK: i128 = 4096;

pub struct Sizes {
    /// Of every integer that comes from outside.
    pub usual: i64,
    /// Other values for some of the function's parameters, by position.
    pub small: Vec<(usize, i64)>,
}

impl Sizes {
    /// For the parameter at a position, from the function as written and its low IR.
    pub(super) fn of(&self, position: usize, source: &Function, body: &Body) -> i64 {
        let opposite = Polynomial::atom(body.parameters[position]).scaled(-1);
        let is_radius = body.region.any_node(&|node| match &node.kind {
            NodeKind::Loop(it) => it.induction().is_some_and(|it| {
                body.polynomial(it.start) == opposite && body.bits(it.end).is_none()
            }),
            _ => false,
        });
        let given = self.small.iter().filter(|it| it.0 == position).map(|it| it.1);
        if let Some(small) = given.chain(is_radius.then_some(RADIUS)).min() {
            return small;
        }
        let largest_divisor = source.body.as_ref().and_then(|source| {
            let mut divisor = Divisor { of: *source.parameters.get(position)?, largest: 1 };
            divisor.block(&source.statements);
            Some(divisor.largest.min(LARGEST_BLOCK) as i64)
        });
        self.usual.max(BLOCKS * largest_divisor.unwrap_or(1))
    }
}

/// Finds the constants by which a variable is divided.
struct Divisor {
    of: VarId,
    largest: i128,
}

impl Visitor for Divisor {
    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Binary(op, left, right) = &expr.kind
            && let (ExprKind::Load(place), &ExprKind::Int(constant)) = (&left.kind, &right.kind)
            && matches!(place.kind, PlaceKind::Variable(it) if it == self.of)
        {
            self.largest = self.largest.max(match op {
                BinaryOp::Divide => constant,
                BinaryOp::ShiftRight => 1 << constant.clamp(0, 63),
                _ => 1,
            });
        }
        walk_expr(self, expr);
    }
}
