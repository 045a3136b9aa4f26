//! The arithmetic that one instance of a statement does, as the source writes it.

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{BinaryOp, Expr, ExprKind, MathFunction, Statement, StatementKind, Type};
use scoplab_polyhedral::model::StatementId;

use crate::Scop;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arithmetic {
    /// Floating-point sums, products, quotients and functions of `math.h`; `fma` counts twice.
    pub floating: u32,
    /// Operators on integers and comparisons, outside subscripts.
    pub integer: u32,
    /// Some instances may skip floating-point operations.
    pub is_conditional: bool,
    /// It holds a loop or a call, whose work counts once or not at all.
    pub is_open_ended: bool,
}

impl Scop {
    pub fn arithmetic(&self, statement: StatementId) -> Arithmetic {
        let mut arithmetic = Arithmetic::default();
        arithmetic.block(&self.code(statement).statements);
        arithmetic
    }
}

impl Arithmetic {
    /// Visits what may be skipped.
    fn branch(&mut self, visit: impl FnOnce(&mut Self)) {
        let before = self.floating;
        visit(self);
        self.is_conditional |= self.floating > before;
    }
}

impl Visitor for Arithmetic {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Assign(..) => walk_statement(self, statement),
            StatementKind::If(condition, then, otherwise) => {
                self.expr(condition);
                self.branch(|own| [then, otherwise].into_iter().for_each(|it| own.block(it)));
            }
            StatementKind::Block(None, block) => self.block(block),
            StatementKind::Loop(_) | StatementKind::Counted(_) | StatementKind::Call(_) => {
                self.is_open_ended = true;
                walk_statement(self, statement);
            }
            _ => self.branch(|own| walk_statement(own, statement)),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        match &expr.kind {
            ExprKind::Select(condition, then, otherwise) => {
                self.expr(condition);
                return self
                    .branch(|own| [then, otherwise].into_iter().for_each(|it| own.expr(it)));
            }
            ExprKind::Logical(_, first, second) => {
                self.expr(first);
                return self.branch(|own| own.expr(second));
            }
            ExprKind::Math(function, _) => {
                self.floating += 1 + u32::from(*function == MathFunction::Fma)
            }
            ExprKind::Binary(Add | Subtract | Multiply | Divide, ..)
                if matches!(expr.ty, Type::Float(_)) =>
            {
                self.floating += 1;
            }
            ExprKind::Binary(..) | ExprKind::Compare(..) => self.integer += 1,
            _ => {}
        }
        walk_expr(self, expr);
    }
}
