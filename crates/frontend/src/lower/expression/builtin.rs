//! Functions that are operations: those of `math.h`, `abs`, and GNU C's built-ins.

use scoplab_ir::{
    self as ir, BitFunction, CompareOp, ExprKind, FloatType, IntType, LogicalOp, MathFunction,
    Span, UnaryOp, VariadicOp,
};

use super::{Function, Operand, Value, fold};
use crate::ast::Expr;
use crate::lower::Lowerer;
use crate::lower::scope::{Meaning, Symbol};
use crate::lower::types::{CType, FunctionType, Kind};
use crate::report::{Result, quoted};
use crate::text::Name;

const PREFIX: &str = "__builtin_";

#[derive(Clone, Copy)]
pub enum Operation {
    Math(MathFunction, FloatType),
    Absolute(IntType),
    Bits(BitFunction, IntType),
    Infinity(FloatType),
    NotANumber(FloatType),
    Test(Test),
    Expect,
    Variadic(VariadicOp),
    Refused(&'static str),
}

#[derive(Clone, Copy)]
pub enum Test {
    NotANumber,
    Infinite,
    Finite,
    Normal,
    Negative,
}

fn library_operation(name: &str) -> Option<Operation> {
    match name {
        "abs" => Some(Operation::Absolute(IntType::I32)),
        "labs" | "llabs" => Some(Operation::Absolute(IntType::I64)),
        _ => MathFunction::from_c_name(name).map(|(function, ty)| Operation::Math(function, ty)),
    }
}

fn builtin_operation(name: &str) -> Option<Operation> {
    Some(match name {
        "inf" | "huge_val" => Operation::Infinity(FloatType::F64),
        "inff" | "huge_valf" => Operation::Infinity(FloatType::F32),
        "nan" => Operation::NotANumber(FloatType::F64),
        "nanf" => Operation::NotANumber(FloatType::F32),
        "isnan" => Operation::Test(Test::NotANumber),
        "isinf" => Operation::Test(Test::Infinite),
        "isfinite" => Operation::Test(Test::Finite),
        "isnormal" => Operation::Test(Test::Normal),
        "signbit" => Operation::Test(Test::Negative),
        "expect" => Operation::Expect,
        "alloca" => Operation::Refused("`alloca` (use an array of variable length)"),
        "va_start" => Operation::Variadic(VariadicOp::Start),
        "va_next" => Operation::Variadic(VariadicOp::Next),
        "va_copy" => Operation::Variadic(VariadicOp::Copy),
        "va_end" => Operation::Variadic(VariadicOp::End),
        _ => match BitFunction::from_c_name(name) {
            Some((function, ty)) => Operation::Bits(function, ty),
            None => return library_operation(name),
        },
    })
}

fn float(value: f64, ty: FloatType, span: Span) -> ir::Expr {
    ir::Expr::new(ExprKind::Float(value), ir::Type::Float(ty), span)
}

fn math(function: MathFunction, arguments: Vec<ir::Expr>, span: Span) -> ir::Expr {
    let ty = arguments[0].ty.clone();
    // gcc takes these as constants, and they are exactly rounded.
    let folded = match (function, &arguments[0].kind) {
        (MathFunction::Sqrt, ExprKind::Float(value @ 0.0..)) => libm::sqrt(*value),
        (MathFunction::Fabs, ExprKind::Float(value)) => value.abs(),
        _ => return ir::Expr::new(ExprKind::Math(function, arguments), ty, span),
    };
    fold::cast(float(folded, FloatType::F64, span), ty)
}

fn test(test: Test, value: ir::Expr, ty: FloatType, span: Span) -> ir::Expr {
    let constant = |value| float(value, ty, span);
    let magnitude = math(MathFunction::Fabs, vec![value.clone()], span);
    let finite = fold::compare(CompareOp::Less, magnitude.clone(), constant(f64::INFINITY));
    match test {
        Test::NotANumber => fold::compare(CompareOp::NotEqual, value.clone(), value),
        Test::Finite => finite,
        // As in glibc, the result has the sign of the infinity.
        Test::Infinite => {
            let is = |limit| fold::compare(CompareOp::Equal, value.clone(), constant(limit));
            fold::binary(ir::BinaryOp::Subtract, is(f64::INFINITY), is(f64::NEG_INFINITY))
        }
        Test::Normal => {
            let least =
                if ty == FloatType::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
            let large = fold::compare(CompareOp::GreaterEqual, magnitude, constant(least));
            ir::Expr::logical(LogicalOp::And, large, finite)
        }
        Test::Negative => {
            let sign = math(MathFunction::CopySign, vec![constant(1.0), value], span);
            fold::compare(CompareOp::Less, sign, constant(0.0))
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn operation_named(&self, name: &str) -> Option<Operation> {
        match self.scopes.find(name) {
            Some(symbol) => library_operation(name).filter(|_| symbol.meaning == Meaning::Library),
            None => builtin_operation(name.strip_prefix(PREFIX)?),
        }
    }

    /// `__builtin_memcpy` and its like stand for the library's functions.
    pub(super) fn builtin_alias(&mut self, name: &Name, span: Span) -> Option<Result<Operand>> {
        let plain =
            Name::from(name.strip_prefix(PREFIX).filter(|_| self.scopes.find(name).is_none())?);
        Some(match self.linked.get(&plain).cloned() {
            Some(symbol @ Symbol { meaning: Meaning::Library, .. }) => {
                let id = self.library_function(&plain, &symbol);
                Ok(Operand::Function(Function::Named(id), symbol.ty))
            }
            _ => Err(self.report.unsupported(span, &quoted(name))),
        })
    }

    pub(super) fn operation(
        &mut self,
        operation: Operation,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Value> {
        let wanted = match operation {
            Operation::Refused(what) => return Err(self.report.unsupported(span, what)),
            Operation::Variadic(op) => return self.variadic(op, arguments, span),
            Operation::Math(function, _) => function.arity(),
            Operation::Infinity(_) => 0,
            Operation::Expect => 2,
            Operation::Absolute(_) | Operation::Bits(..) => 1,
            Operation::NotANumber(_) | Operation::Test(_) => 1,
        };
        self.check_arity(wanted, false, arguments.len(), span)?;
        if let Operation::NotANumber(ty) = operation {
            return Ok(Value { expr: float(f64::NAN, ty, span), ty: CType::float(ty) });
        }
        let values = self.arguments(arguments)?;
        self.apply_operation(operation, values, span)
    }

    #[inline(never)]
    fn apply_operation(
        &mut self,
        operation: Operation,
        values: Vec<Value>,
        span: Span,
    ) -> Result<Value> {
        let ty = match (operation, values.first().map(|first| &first.ty.kind)) {
            (Operation::Math(_, ty) | Operation::Infinity(ty), _) => CType::float(ty),
            (Operation::Absolute(ty) | Operation::Bits(_, ty), _) => CType::int(ty),
            (Operation::Test(_), Some(Kind::Float(ty))) => CType::float(*ty),
            (Operation::Test(_), _) => CType::DOUBLE,
            _ => CType::LONG,
        };
        let converted = values.into_iter().map(|value| Ok(self.assignable(value, &ty)?.expr));
        let mut operands = converted.collect::<Result<Vec<_>>>()?;
        let expr = match (operation, &ty.kind) {
            (Operation::Math(function, _), _) => {
                let expr = math(function, operands, span);
                self.setting_errno(expr, &ty)
            }
            (Operation::Infinity(ty), _) => float(f64::INFINITY, ty, span),
            (Operation::Test(which), Kind::Float(ty)) => {
                let value = self.repeatable(operands.swap_remove(0));
                return Ok(Value::truth(test(which, value, *ty, span)));
            }
            (Operation::Bits(function, _), _) => {
                let result = fold::unary(UnaryOp::Function(function), operands.swap_remove(0));
                let expr = ir::Expr { span, ..result };
                if function != BitFunction::ByteSwap {
                    let ty = CType::int(IntType::I32);
                    return Ok(Value { expr: fold::cast(expr, ir::Type::INT), ty });
                }
                expr
            }
            (Operation::Absolute(_), _) => {
                let value = self.repeatable(operands.swap_remove(0));
                let negative = fold::compare(CompareOp::Less, value.clone(), fold::zero(&value));
                ir::Expr::select(negative, fold::unary(UnaryOp::Negate, value.clone()), value)
            }
            _ => operands.swap_remove(0),
        };
        Ok(Value { expr: ir::Expr { span, ..expr }, ty })
    }

    /// A math operation on `ty`, or the result of a call in its place if `errno` must be set.
    fn setting_errno(&mut self, expr: ir::Expr, ty: &CType) -> ir::Expr {
        let span = expr.span;
        let (ExprKind::Math(function, arguments), Kind::Float(float)) = (&expr.kind, &ty.kind)
        else {
            return expr;
        };
        if !function.may_set_errno() || !self.linker.math.is_call(span) {
            return expr;
        }
        let parameters = Some(vec![ty.clone(); arguments.len()]);
        let prototype = FunctionType { result: ty.clone(), parameters, variadic: false };
        let symbol = Symbol::new(Meaning::Library, Kind::Function(prototype.into()).into(), span);
        let name = Name::from(function.c_name(*float).as_str());
        let callee = ir::Callee::Direct(self.library_function(&name, &symbol));
        let result = self.temporary(&format!("{name}_result"), expr.ty.clone(), span);
        let call = ir::Call { result: Some(result.clone()), callee, arguments: arguments.clone() };
        self.emit(ir::StatementKind::Call(call), span);
        ir::Expr::load(result)
    }
}
