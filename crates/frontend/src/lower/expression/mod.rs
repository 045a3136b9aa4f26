//! Expressions: dispatch on their form, and the operands that they give.

mod assignment;
mod bit_field;
mod branch;
mod builtin;
mod call;
mod conversion;
mod fold;
mod operator;
mod place;
mod variadic;

pub use fold::is_invariant;
use scoplab_ir::{self as ir, FunctionId, IntType, Span};

use super::Lowerer;
use super::types::{BitRange, CType, Kind};
use crate::ast::{Expr, ExprKind, Operator, TypeName, TypeOrExpr};
use crate::report::Result;
use crate::text::literal::Number;

/// Of type `void`, its expression means nothing.
#[derive(Clone)]
pub struct Value {
    pub expr: ir::Expr,
    pub ty: CType,
}

#[derive(Clone)]
pub struct Lvalue {
    /// For a bit-field, the bytes that hold it.
    pub place: ir::Place,
    pub ty: CType,
    pub bits: Option<BitRange>,
    /// What reading it is known to give.
    pub constant: Option<Box<ir::Expr>>,
}

/// An expression before arrays and functions decay and places are read.
pub enum Operand {
    Value(Value),
    Place(Lvalue),
    Function(Function, CType),
}

pub enum Function {
    Named(FunctionId),
    /// What a pointer points at.
    Pointee(ir::Expr),
}

impl Value {
    pub fn int(value: i128, ty: IntType, span: Span) -> Value {
        Value { expr: ir::Expr::int(value, ty, span), ty: CType::int(ty) }
    }

    pub fn void(span: Span) -> Value {
        Value { ty: CType::VOID, ..Value::int(0, IntType::I32, span) }
    }

    /// Hands on what the pragmas ask of `source`, if this is its floating-point operation.
    fn round_as(&mut self, source: &Expr) {
        let ir::Expr { kind, ty, strict, .. } = &mut self.expr;
        *strict |=
            source.strict && matches!((kind, ty), (ir::ExprKind::Binary(..), ir::Type::Float(_)));
    }

    fn truth(expr: ir::Expr) -> Value {
        Value { expr, ty: CType::INT }
    }

    fn number(number: Number, span: Span) -> Value {
        let (kind, ty) = match number {
            Number::Int(value, integer) => (ir::ExprKind::Int(value), Kind::Int(integer).into()),
            Number::Float(value, ty) => (ir::ExprKind::Float(value), CType::float(ty)),
        };
        Value { expr: ir::Expr::new(kind, ty.to_ir(), span), ty }
    }
}

impl Lvalue {
    pub fn new(mut place: ir::Place, ty: CType) -> Lvalue {
        place.volatile |= ty.qualifiers.volatile;
        Lvalue { place, ty, bits: None, constant: None }
    }
}

impl Operand {
    pub fn ty(&self) -> &CType {
        match self {
            Operand::Value(Value { ty, .. })
            | Operand::Place(Lvalue { ty, .. })
            | Operand::Function(_, ty) => ty,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Name(name) => self.name(name, span),
            ExprKind::String(text) => self.string(text, span),
            ExprKind::Dereference(pointer) => self.dereference(pointer, span),
            ExprKind::Index(array, index) => self.subscript(array, index, span),
            ExprKind::Member(record, name) => self.member_of(record, name, span),
            ExprKind::CompoundLiteral(ty, initializer) => {
                self.compound_literal(ty, initializer, span)
            }
            ExprKind::Generic(selector, choices) => self.generic(selector, choices),
            _ => self.value(expr).map(Operand::Value),
        }
    }

    /// The result may be `void`.
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value> {
        let span = expr.span;
        let mut result = match &expr.kind {
            ExprKind::Number(number) => Ok(Value::number(*number, span)),
            ExprKind::Unary(op, operand) => self.unary(Some(*op), operand, span),
            ExprKind::Plus(operand) => self.unary(None, operand, span),
            ExprKind::Address(operand) => self.address_of(operand, span),
            ExprKind::Binary(Operator::Comma, left, right) => self.comma(left, right),
            ExprKind::Binary(Operator::Logical(op), left, right) => self.logical(*op, left, right),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            ExprKind::Assign(..) | ExprKind::Step { .. } => self.modification(expr, true),
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then.as_deref(), otherwise, span)
            }
            ExprKind::Call(callee, arguments) => self.call_value(callee, arguments, span),
            ExprKind::Cast(ty, operand) => self.cast(ty, operand, span),
            ExprKind::SizeOf(operand) => self.size_of(operand, span),
            ExprKind::AlignOf(operand) => self.alignment_of(operand, span),
            ExprKind::Statements(statements) => self.statement_expression(statements, span),
            _ => self.read(expr),
        };
        if let Ok(value) = &mut result {
            value.expr.span = span;
            value.round_as(expr);
        }
        result
    }

    fn read(&mut self, expr: &Expr) -> Result<Value> {
        let operand = self.operand(expr)?;
        self.decay(operand, expr.span)
    }

    /// Lowers an expression for its side effects alone.
    pub(super) fn effects(&mut self, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Assign(..) | ExprKind::Step { .. } => {
                self.modification(expr, false).map(drop)
            }
            ExprKind::Call(callee, arguments) => self.call_effects(callee, arguments, expr.span),
            ExprKind::Binary(Operator::Comma, left, right) => {
                self.full_expression(left).and(self.full_expression(right))
            }
            ExprKind::Binary(Operator::Logical(op), left, right) => {
                self.logical_effects(*op, left, right, expr.span)
            }
            ExprKind::Conditional(condition, Some(then), otherwise) => {
                self.conditional_effects(condition, Some(then), Some(otherwise), expr.span)
            }
            _ => self.discard(expr),
        }
    }

    fn discard(&mut self, expr: &Expr) -> Result<()> {
        let value = self.value(expr)?;
        if value.ty.is_scalar() && fold::reads_volatile(&value.expr) {
            self.settle(value.expr);
        }
        Ok(())
    }

    fn comma(&mut self, left: &Expr, right: &Expr) -> Result<Value> {
        self.effects(left)?;
        self.value(right)
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Result<ir::Expr> {
        let value = self.value(expr)?;
        self.require_integer(value)
    }

    pub(super) fn integer_constant(&mut self, expr: &Expr) -> Result<i128> {
        let (effects, value) = self.capture(|lowerer| lowerer.integer(expr));
        let constant = value?.as_int().filter(|_| effects.is_empty());
        constant.ok_or_else(|| self.report.error(expr.span, "an integer constant belongs here"))
    }

    fn size_of(&mut self, operand: &TypeOrExpr, span: Span) -> Result<Value> {
        let ty = self.type_of(operand, CType::has_variable_length)?;
        if !ty.is_void() {
            self.require_complete(&ty, span)?;
        }
        let (bytes, extents) = ty.to_ir().size(&self.linker.program.records);
        let mut size = Value::int(bytes.into(), IntType::U64, span);
        for extent in extents {
            let count = self.function.body.read(extent, span).cast(ir::Type::UNSIGNED_LONG);
            size.expr = ir::Expr::binary(ir::BinaryOp::Multiply, size.expr, count);
        }
        Ok(size)
    }

    fn alignment_of(&mut self, operand: &TypeOrExpr, span: Span) -> Result<Value> {
        let (ty, declared) = match operand {
            TypeOrExpr::Type(name) => (self.type_name(name)?, None),
            TypeOrExpr::Expr(expr) => match self.unevaluated(|lowerer| lowerer.operand(expr))? {
                Operand::Place(Lvalue { place, ty, .. }) => (ty, self.declared_alignment(&place)),
                other => (other.ty().clone(), None),
            },
        };
        self.require_complete(&ty, span)?;
        let alignment = declared.unwrap_or_else(|| self.type_alignment(&ty));
        Ok(Value::int(alignment.into(), IntType::U64, span))
    }

    fn declared_alignment(&self, place: &ir::Place) -> Option<u64> {
        let program = &self.linker.program;
        match &place.kind {
            ir::PlaceKind::Variable(id) => self.variable(*id)?.alignment,
            ir::PlaceKind::Global(id) => program.globals[*id].attributes.alignment,
            ir::PlaceKind::Field(record, position) if let ir::Type::Record(id) = record.ty => {
                program.records[id].fields[*position].alignment
            }
            _ => None,
        }
    }

    /// Drops the side effects of what `lower` reads.
    fn unevaluated<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let postponed = self.function.postponed.take();
        let (_, result) = self.capture(lower);
        self.function.postponed = postponed;
        result
    }

    fn generic(
        &mut self,
        selector: &Expr,
        choices: &[(Option<TypeName>, Expr)],
    ) -> Result<Operand> {
        let selected = self.unevaluated(|lowerer| lowerer.value(selector))?.ty;
        let mut chosen = None;
        for (ty, choice) in choices {
            match ty {
                None => chosen = chosen.or(Some(choice)),
                Some(ty) => {
                    let ty = self.type_name(ty)?;
                    if ty.qualifiers == selected.qualifiers && ty.is_compatible(&selected) {
                        chosen = Some(choice);
                    }
                }
            }
        }
        let Some(chosen) = chosen else {
            let message = format!("`_Generic` has no choice for {}", self.spell(&selected));
            return Err(self.report.error(selector.span, message));
        };
        self.operand(chosen)
    }
}
