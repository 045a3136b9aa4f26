//! Makes the arithmetic on induction variables 32 bits wide: WGSL has no wider, and every GPU is
//! faster at it.
//!
//! Generated expressions are `long`, and grow at most in proportion to the parameters. One limit on
//! those, which the host tests, therefore lets all of them fit an `int`.

use std::collections::BTreeMap;

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_place_mut, walk_statement_mut};
use scoplab_ir::{
    BinaryOp, Expr, ExprKind, IntType, Place, PlaceKind, Statement, StatementKind, Type, UnaryOp,
    VarId,
};

use super::Built;
use crate::Refusal;

const LARGEST_GAIN: f64 = 65_536.0;
const LARGEST_CONSTANT: f64 = 1.5e9;

/// A value is at most `gain * limit + constant` in size.
#[derive(Clone, Copy, Default)]
struct Magnitude {
    gain: f64,
    constant: f64,
}

impl Magnitude {
    fn of_constant(constant: f64) -> Magnitude {
        Magnitude { gain: 0.0, constant: constant.abs() }
    }

    fn max(self, other: Magnitude) -> Magnitude {
        Magnitude { gain: self.gain.max(other.gain), constant: self.constant.max(other.constant) }
    }

    fn plus(self, other: Magnitude) -> Magnitude {
        Magnitude { gain: self.gain + other.gain, constant: self.constant + other.constant }
    }

    fn times(self, factor: f64) -> Magnitude {
        Magnitude { gain: self.gain * factor, constant: self.constant * factor }
    }
}

#[derive(Default)]
pub struct Magnitudes {
    variables: BTreeMap<VarId, Magnitude>,
    /// Covers all that has been narrowed.
    largest: Magnitude,
}

impl Magnitudes {
    /// On the size of each parameter.
    pub fn limit(&self) -> i64 {
        let most = (f64::from(i32::MAX) - self.largest.constant) / self.largest.gain.max(2.0);
        1 << (most as i64).ilog2()
    }

    pub fn note_parameter(&mut self, variable: VarId) {
        self.variables.insert(variable, Magnitude { gain: 1.0, constant: 0.0 });
    }

    pub fn note_count(&mut self, variable: VarId, count: i64) {
        self.variables.insert(variable, Magnitude::of_constant(count as f64));
    }

    /// For a variable that lies between some values, or a step beyond.
    pub fn note(&mut self, variable: VarId, values: &[Expr], step: i64) -> Built<()> {
        let step = Magnitude::of_constant(step as f64);
        let all =
            values.iter().try_fold(Magnitude::default(), |all, it| Some(all.max(self.of(it)?)));
        let Some(magnitude) = all.and_then(|all| small(all.plus(step))) else {
            return Err(Refusal::at(values[0].span, "the bounds of a loop do not fit 32 bits"));
        };
        self.largest = self.largest.max(magnitude);
        self.variables.insert(variable, magnitude);
        Ok(())
    }

    /// Of a `long`, and of all its parts.
    fn of(&self, expr: &Expr) -> Option<Magnitude> {
        use BinaryOp::*;
        small(match &expr.kind {
            _ if expr.ty != Type::LONG => return None,
            ExprKind::Int(value) => Magnitude::of_constant(*value as f64),
            ExprKind::Cast(inner) if inner.ty.as_int()? < IntType::I32 => {
                Magnitude::of_constant(65_536.0)
            }
            ExprKind::Cast(inner) => *self.variables.get(&inner.as_variable()?)?,
            ExprKind::Unary(UnaryOp::Negate, inner) => self.of(inner)?,
            ExprKind::Binary(ShiftRight, left, count)
                if count.as_int().is_some_and(|it| it < 32) =>
            {
                self.of(left)?
            }
            ExprKind::Select(_, then, otherwise) => self.of(then)?.max(self.of(otherwise)?),
            ExprKind::Binary(op, left, right) => match (op, self.of(left)?, self.of(right)?) {
                (Add | Subtract, left, right) => left.plus(right),
                (BitAnd | BitOr | BitXor, left, right) => left.max(right).times(2.0),
                (Multiply, factor, other) | (Multiply, other, factor) if factor.gain == 0.0 => {
                    other.times(factor.constant).max(other).max(factor)
                }
                (Min | Max | Divide | Remainder | FloorDivide | FloorModulo, left, right) => {
                    left.max(right)
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// As an `int`, if it is sure to fit one.
    fn narrowed(&mut self, expr: &Expr) -> Option<Expr> {
        self.largest = self.largest.max(self.of(expr)?);
        Some(self.in_type(expr, IntType::I32, &|_| true))
    }

    /// Computes in `ty` the operations that `allows`, and converts their operands.
    fn in_type(&mut self, expr: &Expr, ty: IntType, allows: &dyn Fn(&Expr) -> bool) -> Expr {
        let mut operand = |inner: &Expr| Box::new(self.in_type(inner, ty, allows));
        let kind = match &expr.kind {
            ExprKind::Int(_) => return expr.clone().cast(Type::Int(ty)),
            ExprKind::Cast(inner) if is_wide(inner) => return *operand(inner),
            ExprKind::Unary(op, inner) if allows(expr) => ExprKind::Unary(*op, operand(inner)),
            ExprKind::Binary(op, left, right) if allows(expr) => {
                ExprKind::Binary(*op, operand(left), operand(right))
            }
            ExprKind::Select(condition, then, otherwise) => {
                let (then, otherwise, mut condition) =
                    (operand(then), operand(otherwise), condition.clone());
                self.any_integer(&mut condition);
                ExprKind::Select(condition, then, otherwise)
            }
            ExprKind::Cast(inner) if inner.ty.as_int().is_some() => {
                return self.visited(inner).cast(Type::Int(ty));
            }
            _ => {
                let fitting = self.narrowed(expr);
                return fitting.unwrap_or_else(|| self.visited(expr)).cast(Type::Int(ty));
            }
        };
        Expr::new(kind, Type::Int(ty), expr.span)
    }

    /// For a place where only the value matters, and not the type.
    fn any_integer(&mut self, expr: &mut Expr) {
        *expr = self.narrowed(expr).unwrap_or_else(|| self.visited(expr));
    }

    fn visited(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.expr(&mut expr);
        expr
    }

    /// The low 32 bits of a wide integer, which sums and products take from those of their operands.
    fn low_bits(&mut self, expr: &Expr) -> Expr {
        self.narrowed(expr).unwrap_or_else(|| self.in_type(expr, IntType::U32, &is_ring_operation))
    }

    /// The host tests that every subscript of a buffer fits.
    fn subscript(&mut self, expr: &Expr) -> Expr {
        match &expr.kind {
            _ if !is_wide(expr) => self.visited(expr),
            _ if let Some(fitting) = self.narrowed(expr) => fitting,
            ExprKind::Binary(op, left, right)
                if expr.ty == Type::LONG && is_ring_operation(expr) =>
            {
                let [left, right] = [left, right].map(|it| self.subscript(it).cast(Type::INT));
                Expr::binary(*op, left, right)
            }
            ExprKind::Cast(inner) if inner.ty.as_int().is_some() && !is_wide(inner) => {
                self.visited(inner)
            }
            _ => self.low_bits(expr).cast(Type::INT),
        }
    }
}

fn small(magnitude: Magnitude) -> Option<Magnitude> {
    (magnitude.gain <= LARGEST_GAIN && magnitude.constant <= LARGEST_CONSTANT).then_some(magnitude)
}

fn is_wide(expr: &Expr) -> bool {
    expr.ty.as_int() >= Some(IntType::I64)
}

fn is_ring_operation(expr: &Expr) -> bool {
    use BinaryOp::{Add, Multiply, Subtract};
    matches!(
        expr.kind,
        ExprKind::Binary(Add | Subtract | Multiply, ..) | ExprKind::Unary(UnaryOp::Negate, _)
    )
}

impl VisitorMut for Magnitudes {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::If(condition, ..) = &mut statement.kind
            && let Some(fitting) = self.narrowed(condition)
        {
            *condition = fitting;
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        let ty = expr.ty.clone();
        let is_narrow = ty.as_int().is_some_and(|it| it != IntType::Bool && it < IntType::I64);
        match &mut expr.kind {
            ExprKind::Cast(inner) if is_wide(inner) && is_narrow => {
                *expr = self.low_bits(inner).cast(ty)
            }
            ExprKind::Cast(inner) if let Some(fitting) = self.narrowed(inner) => {
                *expr = fitting.cast(ty)
            }
            ExprKind::Compare(_, left, right) if self.of(left).and(self.of(right)).is_some() => {
                for side in [left, right] {
                    **side = self.low_bits(side);
                }
            }
            ExprKind::Binary(BinaryOp::ShiftLeft | BinaryOp::ShiftRight, value, count) => {
                self.expr(value);
                self.any_integer(count);
            }
            ExprKind::Unary(UnaryOp::Not, condition) => self.any_integer(condition),
            ExprKind::Logical(_, left, right) => {
                [left, right].into_iter().for_each(|it| self.any_integer(it))
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.any_integer(condition);
                [then, otherwise].into_iter().for_each(|it| self.expr(it));
            }
            _ => walk_expr_mut(self, expr),
        }
    }

    fn place(&mut self, place: &mut Place) {
        match &mut place.kind {
            PlaceKind::Pointee(_, index) => **index = self.subscript(index),
            PlaceKind::Element(array, index) => {
                self.place(array);
                **index = self.subscript(index);
            }
            _ => walk_place_mut(self, place),
        }
    }
}
