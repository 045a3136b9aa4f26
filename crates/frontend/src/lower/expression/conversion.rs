//! Conversions: promotions, those of assignment, and casts.

use scoplab_ir::{self as ir, CompareOp, IntType, Span};

use super::{Value, fold};
use crate::ast::{Expr, Integer, TypeName};
use crate::lower::Lowerer;
use crate::lower::declaration::Base;
use crate::lower::types::{CType, Kind};
use crate::report::{Reported, Result};

impl Value {
    /// For scalars of types between which a conversion exists.
    pub fn converted(self, ty: &CType) -> Value {
        let target = ty.to_ir();
        let is_same = self.expr.ty.is_compatible(&target);
        let expr = if is_same { self.expr } else { fold::cast(self.expr, target) };
        Value { expr, ty: ty.unqualified() }
    }

    pub fn promoted(self) -> Value {
        match self.ty.as_int() {
            Some(int) if int < IntType::I32 => self.converted(&CType::INT),
            _ => self,
        }
    }

    pub fn promoted_argument(self) -> Value {
        let ty = self.ty.promoted_argument();
        self.converted(&ty)
    }

    pub fn is_null_pointer(&self) -> bool {
        self.expr.as_int() == Some(0) && self.ty.pointee().is_none_or(CType::is_void)
    }
}

/// The result of the usual arithmetic conversions, if both types are arithmetic.
pub fn common_type(left: &CType, right: &CType) -> Option<CType> {
    Some(match (&left.kind, &right.kind) {
        (Kind::Float(a), Kind::Float(b)) => CType::float(*a.max(b)),
        (Kind::Float(float), Kind::Int(_)) | (Kind::Int(_), Kind::Float(float)) => {
            CType::float(*float)
        }
        (Kind::Int(a), Kind::Int(b)) => {
            let twin = [a, b].iter().any(|integer| integer.twin && integer.ty >= IntType::I64);
            Kind::Int(Integer { ty: a.ty.max(b.ty).max(IntType::I32), twin }).into()
        }
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(in crate::lower) fn wrong_type(&mut self, value: &Value, wanted: &str) -> Reported {
        let message = format!("{wanted} belongs here, not {}", self.spell(&value.ty));
        self.report.error(value.expr.span, message)
    }

    pub(super) fn require_integer(&mut self, value: Value) -> Result<ir::Expr> {
        match value.ty.as_int() {
            Some(_) => Ok(value.expr),
            None => Err(self.wrong_type(&value, "an integer")),
        }
    }

    /// An integer that is zero where the value is.
    pub(super) fn as_condition(&mut self, value: Value) -> Result<ir::Expr> {
        match value.ty.kind {
            Kind::Int(_) => Ok(value.expr),
            Kind::Float(_) | Kind::Pointer(_) => {
                let zero = fold::zero(&value.expr);
                Ok(fold::compare(CompareOp::NotEqual, value.expr, zero))
            }
            _ => Err(self.wrong_type(&value, "a number or a pointer")),
        }
    }

    pub(in crate::lower) fn condition(&mut self, expr: &Expr) -> Result<ir::Expr> {
        let value = self.value(expr)?;
        self.as_condition(value)
    }

    /// Converts as an assignment does.
    pub(in crate::lower) fn assignable(&mut self, value: Value, ty: &CType) -> Result<Value> {
        let span = value.expr.span;
        match (&value.ty.kind, &ty.kind) {
            (Kind::Int(_) | Kind::Float(_), Kind::Int(_) | Kind::Float(_)) => {}
            (Kind::Record(_), Kind::Record(_)) if value.ty.is_compatible(ty) => return Ok(value),
            (Kind::Int(_), Kind::Pointer(_)) if value.is_null_pointer() => {}
            (Kind::Pointer(_), Kind::Int(Integer { ty: IntType::Bool, .. })) => {
                return Ok(Value::truth(self.as_condition(value)?).converted(ty));
            }
            (Kind::Pointer(from), Kind::Pointer(to)) => {
                let differ_in_sign = |a: IntType, b: IntType| a.bytes() == b.bytes();
                let fits = from.is_void()
                    || to.is_void()
                    || from.is_compatible(to)
                    || from.to_ir().is_compatible(&to.to_ir())
                    || from.as_int().zip(to.as_int()).is_some_and(|(a, b)| differ_in_sign(a, b));
                if !fits {
                    let (from, to) = (self.spell(&value.ty), self.spell(ty));
                    self.report.warning(span, format!("{from} is used as {to} without a cast"));
                }
            }
            _ => return Err(self.no_conversion(&value.ty, ty, span)),
        }
        Ok(value.converted(ty))
    }

    fn no_conversion(&mut self, from: &CType, to: &CType, span: Span) -> Reported {
        self.report
            .error(span, format!("{} does not convert to {}", self.spell(from), self.spell(to)))
    }

    pub(super) fn cast(&mut self, ty: &TypeName, operand: &Expr, span: Span) -> Result<Value> {
        let ty = self.type_name(ty)?.unqualified();
        if ty.is_void() {
            return self.effects(operand).map(|()| Value::void(span));
        }
        let value = self.value(operand)?;
        self.cast_value(value, ty, span)
    }

    fn cast_value(&mut self, value: Value, ty: CType, span: Span) -> Result<Value> {
        match (&value.ty.kind, &ty.kind) {
            (Kind::Pointer(_), Kind::Int(integer)) if integer.ty != IntType::Bool => {
                // `offsetof` is the address of a member at the null pointer.
                let expr = match self.constant_address(&value.expr) {
                    Some((Base::Null, offset)) => ir::Expr::int(offset.into(), integer.ty, span),
                    _ => value.expr.cast(ty.to_ir()),
                };
                Ok(Value { expr, ty })
            }
            (Kind::Pointer(_) | Kind::Int(_), Kind::Pointer(_)) => {
                Ok(Value { expr: fold::cast(value.expr, ty.to_ir()), ty })
            }
            _ => self.assignable(value, &ty),
        }
    }
}
