//! The condition of an `#if`, in which every integer has 64 bits and every name is 0.

use scoplab_ir::{BinaryOp, IntType, LogicalOp, Span, UnaryOp};

use super::Preprocessor;
use crate::arithmetic;
use crate::ast::{Expr, ExprKind, Operator};
use crate::parse::parse_expression;
use crate::report::{Report, Result};
use crate::text::literal::Number;
use crate::text::{Token, TokenKind};

impl Preprocessor<'_, '_> {
    /// A faulty condition is reported, and counts as false.
    pub(super) fn condition(&mut self, tokens: &[Token], span: Span) -> Result<bool> {
        self.in_condition = true;
        let mut tokens = self.expand_isolated(tokens.to_vec(), span)?;
        self.in_condition = false;
        for token in tokens.iter_mut().filter(|token| token.is_word()) {
            *token = Token::new(TokenKind::Number, "0", token.span);
        }
        let mark = self.report.mark();
        let expr = parse_expression(tokens, span, self.report);
        let value = expr.and_then(|expr| evaluate(&expr, true, self.report));
        if self.doubts.of_condition.is_some() {
            self.report.forget_since(mark);
        }
        Ok(value.is_ok_and(|(value, _)| value != 0))
    }
}

/// An operand that is not `live` matters only for its type, and may divide by zero.
fn evaluate(expr: &Expr, live: bool, report: &mut Report) -> Result<(i128, IntType)> {
    let truth = |holds: bool| (i128::from(holds), IntType::I64);
    let (value, ty) = match &expr.kind {
        ExprKind::Number(Number::Int(value, integer)) => {
            (*value, if integer.ty.is_signed() { IntType::I64 } else { IntType::U64 })
        }
        ExprKind::Plus(operand) => evaluate(operand, live, report)?,
        ExprKind::Unary(op, operand) => match (op, evaluate(operand, live, report)?) {
            (UnaryOp::Negate, (value, ty)) => (-value, ty),
            (UnaryOp::BitNot, (value, ty)) => (!value, ty),
            (_, (value, _)) => truth(value == 0),
        },
        ExprKind::Conditional(condition, Some(then), otherwise) => {
            let holds = evaluate(condition, live, report)?.0 != 0;
            let then = evaluate(then, live && holds, report)?;
            let otherwise = evaluate(otherwise, live && !holds, report)?;
            (if holds { then.0 } else { otherwise.0 }, then.1.max(otherwise.1))
        }
        ExprKind::Binary(Operator::Logical(op), left, right) => {
            let left = evaluate(left, live, report)?.0 != 0;
            let decided = left == (*op == LogicalOp::Or);
            let right = evaluate(right, live && !decided, report)?.0 != 0;
            truth(if decided { left } else { right })
        }
        ExprKind::Binary(operator, left, right) => {
            let (left, right) = (evaluate(left, live, report)?, evaluate(right, live, report)?);
            binary(*operator, left, right)
                .or((!live).then_some((0, left.1.max(right.1))))
                .ok_or_else(|| report.error(expr.span, "this divides by zero or shifts too far"))?
        }
        _ => return Err(report.error(expr.span, "`#if` can only compute with integers")),
    };
    Ok((ty.convert(value), ty))
}

fn binary(
    operator: Operator,
    left: (i128, IntType),
    right: (i128, IntType),
) -> Option<(i128, IntType)> {
    let ty = left.1.max(right.1);
    let (a, b) = (ty.convert(left.0), ty.convert(right.0));
    Some(match operator {
        Operator::Arithmetic(op @ (BinaryOp::ShiftLeft | BinaryOp::ShiftRight)) => {
            (arithmetic::unbounded(op, left.0, right.0, left.1)?, left.1)
        }
        Operator::Arithmetic(op) => (arithmetic::unbounded(op, a, b, ty)?, ty),
        Operator::Compare(op) => (op.holds(a, b).into(), IntType::I64),
        Operator::Logical(_) | Operator::Comma => right,
    })
}
