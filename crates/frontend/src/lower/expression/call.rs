//! Calls.

use scoplab_ir::{self as ir, Call, Callee, Signature, Span, StatementKind, Type};

use super::{Function, Lvalue, Operand, Value};
use crate::ast::{Expr, Identifier};
use crate::lower::Lowerer;
use crate::lower::types::{CType, FunctionType, Kind};
use crate::report::{Result, quoted};

/// Compilers know these by name: they return twice, or change the caller's frame.
const REFUSED: &[&str] = &["alloca", "getcontext", "setjmp", "sigsetjmp", "vfork"];

/// A call whose arguments are evaluated.
enum Prepared {
    Call(Box<Call>, CType),
    /// It was an operation, and not a real call.
    Done(Value),
}

impl Lowerer<'_> {
    pub(super) fn call_value(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Value> {
        let prepared = self.prepare_call(callee, arguments, span)?;
        Ok(self.finish_call(prepared, callee, span))
    }

    pub(super) fn call_effects(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
    ) -> Result<()> {
        if let Prepared::Call(call, _) = self.prepare_call(callee, arguments, span)? {
            self.emit(StatementKind::Call(*call), span);
        }
        Ok(())
    }

    /// Gives the value, unless the call could store it itself.
    pub(super) fn call_into(
        &mut self,
        target: &Lvalue,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Option<Value>> {
        match self.prepare_call(callee, arguments, span)? {
            Prepared::Call(call, ty) if ty.is_compatible(&target.ty) => {
                let result = Some(target.place.clone());
                self.emit(
                    StatementKind::Call(Call { result, ..*call }),
                    target.place.span.to(span),
                );
                Ok(None)
            }
            prepared => Ok(Some(self.finish_call(prepared, callee, span))),
        }
    }

    fn finish_call(&mut self, prepared: Prepared, callee: &Expr, span: Span) -> Value {
        let (call, ty) = match prepared {
            Prepared::Done(value) => return value,
            Prepared::Call(call, ty) => (call, ty),
        };
        let name = callee.as_name().map_or("result".into(), |name| format!("{name}_result"));
        let result = (!ty.is_void()).then(|| self.temporary(&name, ty.to_ir(), span));
        self.emit(StatementKind::Call(Call { result: result.clone(), ..*call }), span);
        result.map_or(Value::void(span), |result| Value { expr: ir::Expr::load(result), ty })
    }

    fn prepare_call(&mut self, callee: &Expr, arguments: &[Expr], span: Span) -> Result<Prepared> {
        if let Some(name) = callee.as_name()
            && let Some(operation) = self.operation_named(name)
        {
            return self.operation(operation, arguments, span).map(Prepared::Done);
        }
        let function = self.callee(callee);
        let values = self.arguments(arguments);
        self.bind_arguments(function?, values?, span)
    }

    fn callee(&mut self, callee: &Expr) -> Result<(Function, CType)> {
        if let Some(name) = callee.as_name() {
            if REFUSED.contains(&name.trim_start_matches('_'))
                && !self.linker.is_defined_somewhere(name)
            {
                return Err(self.report.unsupported(callee.span, &quoted(name)));
            }
            let is_unknown = || {
                self.scopes.find(name).is_none()
                    && !name.starts_with("__")
                    && self.gaps.excuse(name, callee.span).is_none()
            };
            if self.is_old_style && is_unknown() {
                self.declare_implicitly(&Identifier { text: name.clone(), span: callee.span })?;
            }
        }
        let operand = match callee.as_name().and_then(|name| self.builtin_alias(name, callee.span))
        {
            Some(alias) => alias?,
            None => self.operand(callee)?,
        };
        if let Operand::Function(function, ty) = operand {
            return Ok((function, ty));
        }
        let pointer = self.decay(operand, callee.span)?;
        match pointer.ty.pointee() {
            Some(ty) if matches!(ty.kind, Kind::Function(_)) => {
                Ok((Function::Pointee(pointer.expr), ty.clone()))
            }
            _ => Err(self.wrong_type(&pointer, "a function")),
        }
    }

    /// C leaves the order open. It is from the last to the first, as with gcc on x86-64.
    pub(super) fn arguments(&mut self, arguments: &[Expr]) -> Result<Vec<Value>> {
        let mut values: Vec<Result<Value>> = Vec::new();
        let mut settled = 0;
        for argument in arguments.iter().rev() {
            let (mut effects, value) = self.capture(|lowerer| lowerer.value(argument));
            if !effects.is_empty() {
                values[settled..].iter_mut().flatten().for_each(|later| self.shield(later));
                settled = values.len();
                self.block.append(&mut effects);
            }
            values.push(value);
        }
        values.into_iter().rev().collect()
    }

    /// Evaluates a value now if a call could change it.
    fn shield(&mut self, value: &mut Value) {
        let is_private = matches!(&value.expr.kind, ir::ExprKind::Load(it) if self.is_private(it));
        if value.ty.is_scalar() && !is_private {
            value.expr = self.settle(value.expr.clone());
        }
    }

    #[inline(never)]
    fn bind_arguments(
        &mut self,
        (function, ty): (Function, CType),
        values: Vec<Value>,
        span: Span,
    ) -> Result<Prepared> {
        let Kind::Function(ty) = &ty.kind else { unreachable!("a callee is a function") };
        let FunctionType { result, parameters, variadic } = &**ty;
        if let Some(parameters) = parameters {
            self.check_arity(parameters.len(), *variadic, values.len(), span)?;
        }
        if !result.is_void() {
            self.require_complete(result, span)?;
        }
        let mut types = parameters.iter().flatten();
        let converted = values.into_iter().map(|value| match types.next() {
            Some(ty) => Ok(self.assignable(value, ty)?.expr),
            None if value.ty.is_void() => Err(self.wrong_type(&value, "a value")),
            None => Ok(value.promoted_argument().expr),
        });
        let arguments = converted.collect::<Result<Vec<_>>>()?;
        let callee = match function {
            Function::Named(id) => Callee::Direct(id),
            Function::Pointee(pointer) if parameters.is_some() => Callee::Indirect(pointer),
            Function::Pointee(pointer) => {
                let parameters = arguments.iter().map(|argument| argument.ty.clone()).collect();
                let signature = Signature { parameters, variadic: false, ..ty.to_ir() };
                Callee::Indirect(pointer.cast(Type::Function(signature.into()).pointer_to()))
            }
        };
        Ok(Prepared::Call(Box::new(Call { result: None, callee, arguments }), result.clone()))
    }

    pub(super) fn check_arity(
        &mut self,
        wanted: usize,
        variadic: bool,
        given: usize,
        span: Span,
    ) -> Result<()> {
        if given == wanted || variadic && given > wanted {
            return Ok(());
        }
        let (least, plural) =
            (if variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
        let message = format!("this function takes {least}{wanted} argument{plural}, not {given}");
        Err(self.report.error(span, message))
    }
}
