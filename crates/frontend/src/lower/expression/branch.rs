//! `&&`, `||` and `?:`, which become `if` statements where a branch has side effects.

use scoplab_ir::{
    self as ir, Block, CompareOp, ExprKind, IntType, LogicalOp, Span, Statement, StatementKind,
    UnaryOp,
};

use super::operator::meeting_type;
use super::{Value, fold};
use crate::ast::Expr;
use crate::lower::Lowerer;
use crate::lower::types::CType;
use crate::report::Result;

/// A condition as the `int` 0 or 1.
fn normalized(condition: ir::Expr) -> ir::Expr {
    if let ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) =
        condition.kind
    {
        return condition;
    }
    let zero = fold::zero(&condition);
    fold::compare(CompareOp::NotEqual, condition, zero)
}

/// The side effects and the value of one side of `?:`.
type Branch = (Block, Result<Value>);

impl Lowerer<'_> {
    pub(super) fn logical(&mut self, op: LogicalOp, left: &Expr, right: &Expr) -> Result<Value> {
        let left = self.condition(left);
        let (effects, right) = self.capture(|lowerer| lowerer.condition(right));
        Ok(Value::truth(self.join_conditions(op, left?, effects, right?)))
    }

    #[inline(never)]
    fn join_conditions(
        &mut self,
        op: LogicalOp,
        left: ir::Expr,
        mut effects: Block,
        right: ir::Expr,
    ) -> ir::Expr {
        let span = left.span.to(right.span);
        match left.as_int().map(|value| value != 0) {
            Some(holds) if holds == (op == LogicalOp::Or) => {
                ir::Expr::int(holds.into(), IntType::I32, span)
            }
            Some(_) => {
                self.block.append(&mut effects);
                normalized(right)
            }
            None if effects.is_empty() => ir::Expr::logical(op, left, right),
            None => {
                let holds = self.temporary("holds", ir::Type::INT, span);
                effects.push(Statement::assign(holds.clone(), normalized(right)));
                let decided = ir::Expr::int((op == LogicalOp::Or).into(), IntType::I32, span);
                let skipped = vec![Statement::assign(holds.clone(), decided)];
                let (then, otherwise) =
                    if op == LogicalOp::And { (effects, skipped) } else { (skipped, effects) };
                self.emit(StatementKind::If(left, then, otherwise), span);
                ir::Expr::load(holds)
            }
        }
    }

    pub(super) fn logical_effects(
        &mut self,
        op: LogicalOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Result<()> {
        match op {
            LogicalOp::And => self.conditional_effects(left, Some(right), None, span),
            LogicalOp::Or => self.conditional_effects(left, None, Some(right), span),
        }
    }

    pub(super) fn conditional_effects(
        &mut self,
        condition: &Expr,
        then: Option<&Expr>,
        otherwise: Option<&Expr>,
        span: Span,
    ) -> Result<()> {
        let condition = self.condition(condition);
        let [(then, first), (otherwise, second)] = [then, otherwise].map(|side| {
            self.capture(|lowerer| side.map_or(Ok(()), |side| lowerer.full_expression(side)))
        });
        let (condition, then, otherwise) = match condition? {
            condition if then.is_empty() => (fold::unary(UnaryOp::Not, condition), otherwise, then),
            condition => (condition, then, otherwise),
        };
        if !then.is_empty() {
            self.emit(StatementKind::If(condition, then, otherwise), span);
        }
        first.and(second)
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr,
        then: Option<&Expr>,
        otherwise: &Expr,
        span: Span,
    ) -> Result<Value> {
        let mut tested = self.value(condition)?;
        let then = match then {
            Some(then) => self.capture(|lowerer| lowerer.value(then)),
            None => {
                tested.expr = self.settle(tested.expr);
                (Block::new(), Ok(tested.clone()))
            }
        };
        let otherwise = self.capture(|lowerer| lowerer.value(otherwise));
        self.choose(tested, then, otherwise, span)
    }

    #[inline(never)]
    fn choose(
        &mut self,
        tested: Value,
        then: Branch,
        otherwise: Branch,
        span: Span,
    ) -> Result<Value> {
        let condition = self.as_condition(tested)?;
        let ((mut then, first), (mut otherwise, second)) = (then, otherwise);
        let (first, second) = (first?, second?);
        if first.ty.is_void() || second.ty.is_void() {
            self.emit(StatementKind::If(condition, then, otherwise), span);
            return Ok(Value::void(span));
        }
        let ty: CType = match meeting_type(&first, &second) {
            Some(ty) => ty,
            None if first.ty.is_compatible(&second.ty) => first.ty.clone(),
            None => return Err(self.wrong_operands(&first, &second, span)),
        };
        let (first, second) = (first.converted(&ty).expr, second.converted(&ty).expr);
        let expr = match condition.as_int() {
            Some(holds) => {
                self.block.append(if holds != 0 { &mut then } else { &mut otherwise });
                if holds != 0 { first } else { second }
            }
            None if then.is_empty() && otherwise.is_empty() && ty.is_scalar() => {
                ir::Expr::select(condition, first, second)
            }
            None => {
                let chosen = self.temporary("chosen", ty.hide_variables().to_ir(), span);
                then.push(Statement::assign(chosen.clone(), first));
                otherwise.push(Statement::assign(chosen.clone(), second));
                self.emit(StatementKind::If(condition, then, otherwise), span);
                ir::Expr::load(chosen).cast(ty.to_ir())
            }
        };
        Ok(Value { expr, ty })
    }
}
