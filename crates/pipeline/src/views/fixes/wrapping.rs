//! Finds the unsigned variables with which a function may compute other values if they are signed.
//!
//! Arithmetic that wraps around gives a subscript or a loop's bound far outside any array, so there
//! it is taken not to. Anywhere else it may be meant, as in a hash.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    BinaryOp, Body, Callee, CompareOp, Expr, ExprKind, LogicalOp, Place, PlaceKind, Program,
    Statement, StatementKind, Type, VarId,
};

pub(super) fn may_wrap_on_purpose(program: &Program, body: &Body) -> BTreeSet<VarId> {
    let mut search = Search { program, bounded: Vec::new(), found: BTreeSet::new() };
    search.block(&body.statements);
    search.found
}

struct Search<'a> {
    program: &'a Program,
    /// The variables that the conditions of the enclosing loops keep from passing their range by
    /// this operation.
    bounded: Vec<(VarId, BinaryOp)>,
    found: BTreeSet<VarId>,
}

fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(operand) = &expr.kind { uncast(operand) } else { expr }
}

/// Narrower integers are promoted to `int` anyway.
fn is_modular(ty: &Type) -> bool {
    ty.as_int().is_some_and(|int| !int.is_signed() && int.bytes() >= 4)
}

fn bytes(ty: &Type) -> u64 {
    ty.as_int().map_or(u64::MAX, |int| int.bytes())
}

/// Whether an unsigned operand may be a negative number that was converted.
fn may_be_negative(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Int(value) => expr.ty.as_int().is_some_and(|int| *value > int.max_value() / 2),
        ExprKind::Cast(operand) => operand.ty.as_int().is_some_and(|it| it.is_signed()),
        _ => false,
    }
}

/// The variables whose type becomes that of an expression.
fn sources(expr: &Expr) -> Vec<VarId> {
    match &expr.kind {
        _ if !is_modular(&expr.ty) => Vec::new(),
        ExprKind::Unary(_, operand) => sources(operand),
        ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, left, _) => sources(left),
        ExprKind::Binary(_, left, right) | ExprKind::Select(_, left, right) => {
            [sources(left), sources(right)].concat()
        }
        _ => Vec::from_iter(expr.as_variable()),
    }
}

/// Whether it only adds and subtracts variables and constants, chooses among such, or scales one down.
fn is_position(expr: &Expr) -> bool {
    match &uncast(expr).kind {
        ExprKind::Int(_) => !may_be_negative(expr),
        ExprKind::Load(_) => {
            expr.ty.as_int().is_some() && bytes(&uncast(expr).ty) <= bytes(&expr.ty)
        }
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Divide, left, right)
        | ExprKind::Select(_, left, right) => is_position(left) && is_position(right),
        _ => false,
    }
}

impl Search<'_> {
    /// Visits an expression whose sums and products may as well be exact.
    fn exact(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Binary(
                BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply,
                left,
                right,
            ) => {
                self.exact(left);
                self.exact(right);
            }
            ExprKind::Cast(operand) if bytes(&expr.ty) >= bytes(&operand.ty) => self.exact(operand),
            _ => self.expr(expr),
        }
    }

    /// Visits a value of which only as many low bytes are kept as its type has.
    fn stored(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Cast(operand) if bytes(&value.ty) <= bytes(&operand.ty) => {
                self.exact(operand)
            }
            ExprKind::Cast(_) => self.expr(value),
            _ => self.exact(value),
        }
    }

    fn loop_condition(&mut self, condition: &Expr) {
        use CompareOp::*;
        match &condition.kind {
            ExprKind::Logical(LogicalOp::And, left, right) => {
                self.loop_condition(left);
                self.loop_condition(right);
            }
            ExprKind::Compare(op, left, right)
                if ![left, right].iter().any(|it| it.as_int().is_some() && may_be_negative(it)) =>
            {
                let (lower, upper) = if matches!(op, Greater | GreaterEqual) {
                    (right, left)
                } else {
                    (left, right)
                };
                let (rising, falling) = (uncast(lower).as_variable(), uncast(upper).as_variable());
                let is_zero = |side: &Expr| side.as_int() == Some(0);
                match op {
                    NotEqual if is_zero(right) => {
                        self.bounded.extend(rising.map(|it| (it, BinaryOp::Subtract)))
                    }
                    Equal | NotEqual => {}
                    _ => {
                        self.bounded.extend(rising.map(|it| (it, BinaryOp::Add)));
                        self.bounded.extend(falling.map(|it| (it, BinaryOp::Subtract)));
                    }
                }
                self.exact(left);
                self.exact(right);
            }
            _ => self.expr(condition),
        }
    }

    fn assignment(&mut self, variable: VarId, value: &Expr) {
        let is_safe = match &uncast(value).kind {
            ExprKind::Binary(op, left, right) if uncast(left).as_variable() == Some(variable) => {
                self.bounded.contains(&(variable, *op)) && is_position(right)
            }
            _ => is_position(value) && (bytes(&value.ty) >= 4 || value.as_int().is_some()),
        };
        self.found.extend((!is_safe).then_some(variable));
    }
}

impl Visitor for Search<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(source) => {
                let outer = self.bounded.len();
                self.block(&source.prelude);
                self.loop_condition(&source.condition);
                self.block(&source.body);
                self.block(&source.step);
                self.bounded.truncate(outer);
            }
            StatementKind::Assign(place, value) => {
                place.as_variable().into_iter().for_each(|it| self.assignment(it, value));
                self.stored(value);
                self.place(place);
            }
            StatementKind::Return(Some(value)) => self.stored(value),
            StatementKind::Call(call) => {
                let fixed = match call.callee {
                    Callee::Direct(id) => self.program.functions[id].signature.parameters.len(),
                    _ => 0,
                };
                for (position, argument) in call.arguments.iter().enumerate() {
                    // A format expects a further argument to have its width.
                    if position >= fixed && bytes(&argument.ty) < 8 {
                        self.found.extend(sources(argument));
                    }
                    self.stored(argument);
                }
                call.result.iter().for_each(|result| self.place(result));
            }
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use BinaryOp::*;
        match &expr.kind {
            ExprKind::Address(place) => self.found.extend(place.as_variable()),
            ExprKind::PointerAdd(pointer, offset) => {
                self.expr(pointer);
                return self.exact(offset);
            }
            ExprKind::Unary(..) | ExprKind::Binary(Subtract | Multiply | ShiftLeft, ..) => {
                self.found.extend(sources(expr));
            }
            ExprKind::Binary(_, left, right)
            | ExprKind::Compare(_, left, right)
            | ExprKind::Select(_, left, right) => {
                // A sum of two indices is small, but not one with a state of a hash in it.
                let is_sum = matches!(expr.kind, ExprKind::Binary(Add, ..));
                let is_large = |it: &Expr| {
                    is_sum
                        && it.as_int().is_none_or(|value| value >= 1 << 16)
                        && it
                            .as_variable()
                            .is_none_or(|id| !self.bounded.iter().any(|it| it.0 == id))
                };
                let is_risky = |it: &Expr| may_be_negative(it) || is_large(it);
                let mut changed = Vec::new();
                for (own, other) in [(left, right), (right, left)] {
                    if is_risky(other) {
                        changed.extend(sources(own));
                    }
                }
                self.found.extend(changed);
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match &place.kind {
            PlaceKind::Element(array, index) => {
                self.place(array);
                self.exact(index);
            }
            PlaceKind::Pointee(pointer, index) => {
                self.expr(pointer);
                self.exact(index);
            }
            _ => walk_place(self, place),
        }
    }
}
