//! Traversals. Override the hooks of interest, and call the matching `walk_*` to go deeper.
//!
//! Children are visited in the order in which they run.

use crate::{Callee, Expr, ExprKind, Place, PlaceKind, Statement, StatementKind};

macro_rules! traversal {
    (
        $visitor:ident, $walk_statement:ident, $walk_expr:ident, $walk_place:ident
        $(, $mutable:tt)?
    ) => {
        pub trait $visitor {
            fn block(&mut self, block: &$($mutable)? crate::Block) {
                for statement in block {
                    self.statement(statement);
                }
            }

            fn statement(&mut self, statement: &$($mutable)? Statement) {
                $walk_statement(self, statement);
            }

            fn expr(&mut self, expr: &$($mutable)? Expr) {
                $walk_expr(self, expr);
            }

            /// Any place: read, written, addressed, or the base of another.
            fn place(&mut self, place: &$($mutable)? Place) {
                $walk_place(self, place);
            }

            /// A place that a statement writes.
            fn written(&mut self, place: &$($mutable)? Place) {
                self.place(place);
            }
        }

        pub fn $walk_statement<V: $visitor + ?Sized>(
            visitor: &mut V,
            statement: &$($mutable)? Statement,
        ) {
            match &$($mutable)? statement.kind {
                StatementKind::Assign(place, value) => {
                    visitor.expr(value);
                    visitor.written(place);
                }
                StatementKind::Zero(place) => visitor.written(place),
                StatementKind::Call(call) => {
                    if let Callee::Indirect(pointer) = &$($mutable)? call.callee {
                        visitor.expr(pointer);
                    }
                    for argument in &$($mutable)? call.arguments {
                        visitor.expr(argument);
                    }
                    if let Some(result) = &$($mutable)? call.result {
                        visitor.written(result);
                    }
                }
                StatementKind::If(condition, then, otherwise) => {
                    visitor.expr(condition);
                    visitor.block(then);
                    visitor.block(otherwise);
                }
                StatementKind::Loop(source_loop) => {
                    visitor.block(&$($mutable)? source_loop.prelude);
                    visitor.expr(&$($mutable)? source_loop.condition);
                    visitor.block(&$($mutable)? source_loop.body);
                    visitor.block(&$($mutable)? source_loop.step);
                }
                StatementKind::Counted(counted) => {
                    visitor.expr(&$($mutable)? counted.start);
                    visitor.expr(&$($mutable)? counted.end);
                    visitor.block(&$($mutable)? counted.body);
                }
                StatementKind::Switch(switch) => {
                    visitor.expr(&$($mutable)? switch.value);
                    for arm in &$($mutable)? switch.arms {
                        visitor.block(&$($mutable)? arm.body);
                    }
                }
                StatementKind::Block(_, block) => visitor.block(block),
                StatementKind::Return(Some(value)) => visitor.expr(value),
                StatementKind::Versioned(versioned) => {
                    visitor.expr(&$($mutable)? versioned.check);
                    visitor.block(&$($mutable)? versioned.optimized);
                    visitor.block(&$($mutable)? versioned.original);
                }
                StatementKind::Declare(_)
                | StatementKind::Break(_)
                | StatementKind::Continue(_)
                | StatementKind::Return(None)
                | StatementKind::Pragma(_) => {}
            }
        }

        pub fn $walk_expr<V: $visitor + ?Sized>(visitor: &mut V, expr: &$($mutable)? Expr) {
            match &$($mutable)? expr.kind {
                ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::FunctionAddress(_) => {}
                ExprKind::Load(place) | ExprKind::Address(place) => visitor.place(place),
                ExprKind::Unary(_, operand) | ExprKind::Cast(operand) => visitor.expr(operand),
                ExprKind::Binary(_, left, right)
                | ExprKind::Compare(_, left, right)
                | ExprKind::Logical(_, left, right)
                | ExprKind::PointerAdd(left, right)
                | ExprKind::PointerDifference(left, right) => {
                    visitor.expr(left);
                    visitor.expr(right);
                }
                ExprKind::Select(condition, then, otherwise) => {
                    visitor.expr(condition);
                    visitor.expr(then);
                    visitor.expr(otherwise);
                }
                ExprKind::Math(_, arguments) => {
                    for argument in arguments {
                        visitor.expr(argument);
                    }
                }
            }
        }

        pub fn $walk_place<V: $visitor + ?Sized>(visitor: &mut V, place: &$($mutable)? Place) {
            match &$($mutable)? place.kind {
                PlaceKind::Variable(_) | PlaceKind::Global(_) => {}
                PlaceKind::Element(array, index) => {
                    visitor.place(array);
                    visitor.expr(index);
                }
                PlaceKind::Pointee(pointer, index) => {
                    visitor.expr(pointer);
                    visitor.expr(index);
                }
                PlaceKind::Field(record, _) => visitor.place(record),
            }
        }
    };
}

traversal!(Visitor, walk_statement, walk_expr, walk_place);
traversal!(VisitorMut, walk_statement_mut, walk_expr_mut, walk_place_mut, mut);
