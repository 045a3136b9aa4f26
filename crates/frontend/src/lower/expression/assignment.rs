//! Assignments, `++` and `--`.

use scoplab_ir::{self as ir, BinaryOp, IntType, Span, StatementKind};

use super::{Lvalue, Operand, Value};
use crate::ast::{Expr, ExprKind, Operator};
use crate::lower::Lowerer;
use crate::lower::types::Kind;
use crate::report::Result;

/// Whether one part of the expression itself is sequenced before another.
fn has_sequence_point(expr: &Expr) -> bool {
    expr.any(&|part| {
        use ExprKind::{Binary, CompoundLiteral, Conditional, Statements};
        let orders = matches!(part.kind, Binary(Operator::Comma | Operator::Logical(_), ..));
        (orders || matches!(part.kind, Conditional(..) | Statements(_) | CompoundLiteral(..)))
            && !part.is_pure()
    })
}

impl Lowerer<'_> {
    /// Lowers a statement's expression. `*p++ = x` becomes `*p = x; p = p + 1`, with no copy of `p`.
    pub(in crate::lower) fn full_expression(&mut self, expr: &Expr) -> Result<()> {
        let waiting = (!has_sequence_point(expr)).then(Vec::new);
        let outer = std::mem::replace(&mut self.function.postponed, waiting);
        let result = self.effects(expr);
        let postponed = std::mem::replace(&mut self.function.postponed, outer);
        self.block.extend(postponed.into_iter().flatten());
        result
    }

    /// The result is `void` unless it is `wanted`.
    pub(super) fn modification(&mut self, expr: &Expr, wanted: bool) -> Result<Value> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Assign(None, target, source) => self.plain(target, source, wanted, span),
            ExprKind::Assign(Some(op), target, source) => {
                let (source, target) = (self.value(source), self.target(target));
                self.update(target?, *op, source?, wanted, expr)
            }
            ExprKind::Step { op, postfix: true, target } if wanted => {
                self.postfix(*op, target, expr)
            }
            ExprKind::Step { op, target, .. } => {
                let target = self.target(target)?;
                self.update(target, *op, Value::int(1, IntType::I32, span), wanted, expr)
            }
            _ => unreachable!("only modifications come here"),
        }
    }

    fn target(&mut self, expr: &Expr) -> Result<Lvalue> {
        let fault = match self.operand(expr)? {
            Operand::Place(lvalue) => match lvalue.ty.kind {
                Kind::Array(..) => "an array cannot be assigned as a whole",
                _ if lvalue.ty.qualifiers.constant => "this is `const` and cannot be changed",
                _ => return self.require_complete(&lvalue.ty, expr.span).map(|()| lvalue),
            },
            _ => "this is not something that can be assigned",
        };
        Err(self.report.error(expr.span, fault))
    }

    fn plain(&mut self, target: &Expr, source: &Expr, wanted: bool, span: Span) -> Result<Value> {
        match self.target(target) {
            // A record that a call returns may be built in place, while the callee reads the old one.
            Ok(target) if !wanted && target.ty.is_scalar() => {
                self.assign_from(target, source, span).map(|()| Value::void(span))
            }
            target => {
                let source = self.value(source)?;
                self.store(target?, source, wanted, span)
            }
        }
    }

    /// Assigns with no temporary where the source is a call of the right type.
    pub(in crate::lower) fn assign_from(
        &mut self,
        target: Lvalue,
        source: &Expr,
        span: Span,
    ) -> Result<()> {
        let value = match &source.kind {
            ExprKind::Call(callee, arguments) if target.bits.is_none() => {
                self.call_into(&target, callee, arguments, source.span)?
            }
            _ => Some(self.value(source)?),
        };
        value.map_or(Ok(()), |value| self.store(target, value, false, span).map(drop))
    }

    fn update(
        &mut self,
        target: Lvalue,
        op: BinaryOp,
        source: Value,
        wanted: bool,
        whole: &Expr,
    ) -> Result<Value> {
        let target = Lvalue { place: self.repeatable_place(target.place), ..target };
        let old = self.load(target.clone())?;
        let mut new = self.arithmetic(op, old, source, whole.span)?;
        new.round_as(whole);
        self.store(target, new, wanted, whole.span)
    }

    fn postfix(&mut self, op: BinaryOp, target: &Expr, whole: &Expr) -> Result<Value> {
        let (target, span) = (self.target(target)?, whole.span);
        let target = Lvalue { place: self.repeatable_place(target.place), ..target };
        let mut old = self.load(target.clone())?;
        let postpones = self.function.postponed.is_some() && self.is_private(&target.place);
        if !postpones {
            old.expr = self.settle(old.expr);
        }
        let mut new = self.arithmetic(op, old.clone(), Value::int(1, IntType::I32, span), span)?;
        new.round_as(whole);
        let (mut step, stored) = self.capture(|lowerer| lowerer.store(target, new, false, span));
        match &mut self.function.postponed {
            Some(postponed) if postpones => postponed.append(&mut step),
            _ => self.block.append(&mut step),
        }
        stored.map(|_| old)
    }

    pub(in crate::lower) fn store(
        &mut self,
        target: Lvalue,
        value: Value,
        wanted: bool,
        span: Span,
    ) -> Result<Value> {
        let Value { mut expr, ty } = self.assignable(value, &target.ty)?;
        if let Some(bits) = target.bits {
            return Ok(self.store_bits(target, bits, expr));
        }
        // Reading the target again could give something else, were it reachable in other ways.
        let result = if !wanted {
            Value::void(span)
        } else if self.is_private(&target.place) {
            Value { expr: ir::Expr::load(target.place.clone()), ty }
        } else {
            expr = self.settle(expr);
            Value { expr: expr.clone(), ty }
        };
        self.emit(StatementKind::Assign(target.place, expr), span);
        Ok(result)
    }
}
