//! The macros of `stdarg.h`.

use scoplab_ir::{self as ir, Call, Callee, Span, StatementKind, VariadicOp};

use super::Value;
use crate::ast::Expr;
use crate::lower::Lowerer;
use crate::lower::types::{CType, Kind};
use crate::report::Result;

impl Lowerer<'_> {
    /// After the lists, `va_start` has a parameter's name, which is not evaluated, and `va_arg`
    /// a null pointer to its type.
    pub(super) fn variadic(
        &mut self,
        op: VariadicOp,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Value> {
        let wanted = op.arity() + usize::from(op == VariadicOp::Next);
        self.check_arity(wanted, op == VariadicOp::Start, arguments.len(), span)?;
        let has_further = self.function.is_variadic && !self.function.body.parameters.is_empty();
        if op == VariadicOp::Start && !has_further {
            let message = "`va_start` belongs in a function whose parameters end in `, ...`";
            return Err(self.report.error(span, message));
        }
        let mut values = self.arguments(&arguments[..wanted])?;
        let ty = values.split_off(op.arity()).pop().map(|it| self.argument_type(it, span));
        let ty = ty.transpose()?;
        let arguments = values.into_iter().map(|it| self.va_list(it)).collect::<Result<_>>()?;
        let result = ty.as_ref().map(|ty| self.temporary("argument", ty.to_ir(), span));
        let call = Call { result: result.clone(), callee: Callee::Variadic(op), arguments };
        self.emit(StatementKind::Call(call), span);
        let read = |(place, ty)| Value { expr: ir::Expr::load(place), ty };
        Ok(result.zip(ty).map_or(Value::void(span), read))
    }

    fn va_list(&mut self, value: Value) -> Result<ir::Expr> {
        match value.expr.ty.element() {
            Some(ir::Type::Record(id)) if self.linker.program.records[*id].is_in_va_list() => {
                Ok(value.expr)
            }
            _ => Err(self.wrong_type(&value, "a `va_list`")),
        }
    }

    fn argument_type(&mut self, pointer: Value, span: Span) -> Result<CType> {
        let ty = pointer.ty.pointee().map_or(CType::VOID, CType::unqualified);
        self.require_complete(&ty, span)?;
        let passed = match &ty.kind {
            Kind::Array(element, _) => CType::clone(element).pointer_to(),
            _ => ty.promoted_argument(),
        };
        if passed.is_compatible(&ty) {
            return Ok(ty);
        }
        let (ty, passed) = (self.spell(&ty), self.spell(&passed));
        Err(self.report.error(span, format!("through `...`, {ty} is passed as {passed}")))
    }
}
