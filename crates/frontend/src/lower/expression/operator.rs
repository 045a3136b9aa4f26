//! Unary, arithmetic and comparison operators.

use scoplab_ir::{self as ir, BinaryOp, CompareOp, ExprKind, Span, UnaryOp};

use super::conversion::common_type;
use super::{Value, fold};
use crate::ast::{Expr, Operator};
use crate::lower::Lowerer;
use crate::lower::types::CType;
use crate::report::{Reported, Result};

impl Lowerer<'_> {
    /// `None` is unary plus.
    pub(super) fn unary(
        &mut self,
        op: Option<UnaryOp>,
        operand: &Expr,
        span: Span,
    ) -> Result<Value> {
        let value = self.value(operand)?.promoted();
        match op {
            Some(UnaryOp::Not) if value.ty.as_int().is_none() && value.ty.is_scalar() => {
                let zero = fold::zero(&value.expr);
                Ok(Value::truth(fold::compare(CompareOp::Equal, value.expr, zero)))
            }
            Some(UnaryOp::Not) => {
                Ok(Value::truth(fold::unary(UnaryOp::Not, self.as_condition(value)?)))
            }
            Some(UnaryOp::BitNot) if value.ty.as_int().is_none() => {
                Err(self.wrong_type(&value, "an integer"))
            }
            _ if !value.ty.is_arithmetic() => Err(self.wrong_type(&value, "a number")),
            Some(op) => {
                Ok(Value { expr: ir::Expr { span, ..fold::unary(op, value.expr) }, ..value })
            }
            None => Ok(value),
        }
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Result<Value> {
        let (left, right) = (self.value(left), self.value(right));
        self.combine(operator, left, right, span)
    }

    /// Apart from `binary`, to keep the frames of its recursion small.
    #[inline(never)]
    fn combine(
        &mut self,
        operator: Operator,
        left: Result<Value>,
        right: Result<Value>,
        span: Span,
    ) -> Result<Value> {
        match operator {
            Operator::Arithmetic(op) => self.arithmetic(op, left?, right?, span),
            Operator::Compare(op) => self.comparison(op, left?, right?, span),
            Operator::Logical(_) | Operator::Comma => unreachable!("these order their operands"),
        }
    }

    pub(super) fn wrong_operands(&mut self, left: &Value, right: &Value, span: Span) -> Reported {
        let (left, right) = (self.spell(&left.ty), self.spell(&right.ty));
        self.report.error(span, format!("this operator does not apply to {left} and {right}"))
    }

    pub(super) fn arithmetic(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        use BinaryOp::{Add, Divide, Multiply, ShiftLeft, ShiftRight, Subtract};
        let Some(ty) = common_type(&left.ty, &right.ty) else {
            return self.pointer_arithmetic(op, left, right, span);
        };
        if ty.as_int().is_none() && !matches!(op, Add | Subtract | Multiply | Divide) {
            return Err(self.wrong_operands(&left, &right, span));
        }
        let (left, right) = match op {
            ShiftLeft | ShiftRight => (left.promoted(), right.promoted()),
            _ => (left.converted(&ty), right.converted(&ty)),
        };
        let expr = ir::Expr { span, ..fold::binary(op, left.expr, right.expr) };
        Ok(Value { expr, ty: left.ty })
    }

    /// Checks that a pointer can be moved: as in GNU C, one to `void` moves by bytes.
    pub(super) fn require_stride(&mut self, target: &CType, span: Span) -> Result<()> {
        if target.is_void() { Ok(()) } else { self.require_complete(target, span) }
    }

    fn pointer_arithmetic(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let (left, right) = match (op, right.ty.pointee()) {
            (BinaryOp::Add, Some(_)) => (right, left),
            _ => (left, right),
        };
        let Some(target) = left.ty.pointee() else {
            return Err(self.wrong_operands(&left, &right, span));
        };
        self.require_stride(target, span)?;
        let (kind, ty) = match (op, right.ty.as_int()) {
            (BinaryOp::Add, Some(_)) => {
                (ExprKind::PointerAdd(left.expr.into(), right.promoted().expr.into()), left.ty)
            }
            (BinaryOp::Subtract, Some(_)) => {
                let offset = fold::unary(UnaryOp::Negate, right.converted(&CType::LONG).expr);
                (ExprKind::PointerAdd(left.expr.into(), offset.into()), left.ty)
            }
            (BinaryOp::Subtract, None) if left.expr.ty.is_compatible(&right.expr.ty) => {
                (ExprKind::PointerDifference(left.expr.into(), right.expr.into()), CType::LONG)
            }
            _ => return Err(self.wrong_operands(&left, &right, span)),
        };
        Ok(Value { expr: ir::Expr::new(kind, ty.to_ir(), span), ty })
    }

    fn comparison(
        &mut self,
        op: CompareOp,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let Some(ty) = meeting_type(&left, &right) else {
            return Err(self.wrong_operands(&left, &right, span));
        };
        Ok(Value::truth(fold::compare(op, left.converted(&ty).expr, right.converted(&ty).expr)))
    }
}

/// The type in which two scalars are compared, or chosen between.
pub fn meeting_type(left: &Value, right: &Value) -> Option<CType> {
    match (left.ty.pointee(), right.ty.pointee()) {
        (None, None) => common_type(&left.ty, &right.ty),
        (Some(_), _) if right.is_null_pointer() && right.ty.is_scalar() => Some(left.ty.clone()),
        (_, Some(_)) if left.is_null_pointer() && left.ty.is_scalar() => Some(right.ty.clone()),
        (Some(a), Some(b)) => {
            let target = if a.is_compatible(b) { a.clone() } else { CType::VOID };
            Some(target.qualified(a.qualifiers.union(b.qualifiers)).pointer_to())
        }
        _ => None,
    }
}
