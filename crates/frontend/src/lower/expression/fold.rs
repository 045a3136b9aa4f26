//! Builds expressions, folding those whose operands are constants and whose result is defined.

use scoplab_ir::visit::{Visitor, walk_expr, walk_place};
use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, FloatType, IntType, Place, PlaceKind, Type, UnaryOp,
};

use crate::arithmetic;

fn constant(kind: Option<ExprKind>, otherwise: Expr) -> Expr {
    match kind {
        Some(kind) => Expr { kind, ..otherwise },
        None => otherwise,
    }
}

/// An exact result as a value of `ty`, unless it overflows.
fn in_range(value: i128, ty: IntType) -> Option<ExprKind> {
    let converted = ty.convert(value);
    (!ty.is_signed() || converted == value).then_some(ExprKind::Int(converted))
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let folded = match (&left.kind, &right.kind, &left.ty) {
        (ExprKind::Int(a), ExprKind::Int(b), Type::Int(ty)) => {
            arithmetic::unbounded(op, *a, *b, *ty).and_then(|value| in_range(value, *ty))
        }
        (ExprKind::Float(a), ExprKind::Float(b), Type::Float(ty)) => {
            arithmetic::floating(op, *a, *b, *ty).map(ExprKind::Float)
        }
        _ => None,
    };
    constant(folded, Expr::binary(op, left, right))
}

pub fn compare(op: CompareOp, left: Expr, right: Expr) -> Expr {
    let holds = match (&left.kind, &right.kind) {
        (ExprKind::Int(a), ExprKind::Int(b)) => Some(op.holds(a, b)),
        (ExprKind::Float(a), ExprKind::Float(b)) => Some(op.holds(a, b)),
        _ => None,
    };
    constant(holds.map(|holds| ExprKind::Int(holds.into())), Expr::compare(op, left, right))
}

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    let ty = if op == UnaryOp::Not { Type::INT } else { operand.ty.clone() };
    let folded = match (op, &operand.kind, ty.as_int()) {
        (UnaryOp::Negate, ExprKind::Float(value), _) => Some(ExprKind::Float(-value)),
        (UnaryOp::Negate, ExprKind::Int(value), Some(ty)) => in_range(-value, ty),
        (UnaryOp::BitNot, ExprKind::Int(value), Some(ty)) => in_range(!value, ty),
        (UnaryOp::Function(function), ExprKind::Int(value), Some(ty)) => {
            function.apply(ty, *value as u64).map(|result| ExprKind::Int(result.into()))
        }
        (UnaryOp::Not, ExprKind::Int(value), _) => Some(ExprKind::Int((*value == 0).into())),
        _ => None,
    };
    let span = operand.span;
    constant(folded, Expr::new(ExprKind::Unary(op, Box::new(operand)), ty, span))
}

pub fn cast(operand: Expr, ty: Type) -> Expr {
    let folded = match (&operand.kind, &ty) {
        (ExprKind::Int(0), Type::Pointer(_)) => Some(ExprKind::Int(0)),
        (ExprKind::Int(value), Type::Float(FloatType::F32)) => {
            Some(ExprKind::Float(f64::from(*value as f32)))
        }
        (ExprKind::Int(value), Type::Float(FloatType::F64)) => Some(ExprKind::Float(*value as f64)),
        (ExprKind::Float(value), Type::Float(ty)) => {
            Some(ExprKind::Float(arithmetic::round(*value, *ty)))
        }
        (ExprKind::Float(value), Type::Int(IntType::Bool)) => {
            Some(ExprKind::Int((*value != 0.0).into()))
        }
        (ExprKind::Float(value), Type::Int(ty)) => Some(*value as i128)
            .filter(|&whole| !value.is_nan() && ty.convert(whole) == whole)
            .map(ExprKind::Int),
        _ => None,
    };
    constant(folded, operand.cast(ty))
}

pub fn zero(like: &Expr) -> Expr {
    cast(Expr::int(0, IntType::I32, like.span), like.ty.clone())
}

/// Whether its value is the same whenever it is evaluated.
pub fn is_invariant(expr: &Expr) -> bool {
    fn is_fixed(place: &Place) -> bool {
        match &place.kind {
            PlaceKind::Variable(_) | PlaceKind::Global(_) => true,
            PlaceKind::Element(array, index) => is_fixed(array) && is_invariant(index),
            PlaceKind::Pointee(pointer, index) => is_invariant(pointer) && is_invariant(index),
            PlaceKind::Field(record, _) => is_fixed(record),
        }
    }
    match &expr.kind {
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::FunctionAddress(_) => true,
        ExprKind::Address(place) => is_fixed(place),
        ExprKind::Cast(operand) => is_invariant(operand),
        _ => false,
    }
}

#[derive(Default)]
struct Census {
    nodes: usize,
    volatile: bool,
}

impl Census {
    fn allows_copies(&self) -> bool {
        !self.volatile && self.nodes <= 200
    }
}

impl Visitor for Census {
    fn expr(&mut self, expr: &Expr) {
        self.nodes += 1;
        self.volatile |= matches!(&expr.kind, ExprKind::Load(place) if place.volatile);
        walk_expr(self, expr);
    }
}

pub fn reads_volatile(expr: &Expr) -> bool {
    let mut census = Census::default();
    census.expr(expr);
    census.volatile
}

/// Whether an expression may be written out several times: nested copies must not multiply.
pub fn is_repeatable(expr: &Expr) -> bool {
    let mut census = Census::default();
    census.expr(expr);
    census.allows_copies()
}

/// The same for the address of a place.
pub fn has_repeatable_address(place: &Place) -> bool {
    let mut census = Census::default();
    walk_place(&mut census, place);
    census.allows_copies()
}
