//! From closed forms back to expressions of the IR, which compute in `long`.

mod entry;
mod places;

use std::cell::Cell;

pub use entry::AtEntry;
use scoplab_ir::visit::{VisitorMut, walk_expr_mut};
use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, IntType, LogicalOp, Place, Records, Span, Type, UnaryOp,
};
use scoplab_polyhedral::ast;
use scoplab_presburger::{Aff, Constraint, Int};

use crate::symbolic::sets::negations;
use crate::symbolic::{Number, Object, Polynomial, Size};

/// Where the names of closed forms are found.
pub trait Scope {
    /// Of any integer type.
    fn parameter(&self, name: &str, span: Span) -> Expr;
    fn root(&self, object: &Object, span: Span) -> Root;

    /// An array that holds the pointers of [`Object::Buffers`], where there is one.
    fn pointers(&self, _buffers: &Object, _span: Span) -> Option<Place> {
        None
    }
}

pub enum Root {
    Place(Place),
    Pointer(Expr),
}

/// A value is at most `gain * limit + constant` in size, if no parameter exceeds `limit`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Magnitude {
    pub gain: f64,
    pub constant: f64,
}

impl Magnitude {
    pub fn max(self, other: Magnitude) -> Magnitude {
        Magnitude { gain: self.gain.max(other.gain), constant: self.constant.max(other.constant) }
    }

    fn add(&mut self, other: Magnitude, factor: f64) {
        self.gain += other.gain * factor;
        self.constant += other.constant * factor;
    }
}

pub struct Lowering<'a> {
    pub scope: &'a dyn Scope,
    pub records: &'a Records,
    pub span: Span,
    /// The value of each dimension.
    pub dimensions: &'a [(Expr, Magnitude)],
    /// Covers every quasi-affine expression that has been lowered, and its parts.
    pub largest: &'a Cell<Magnitude>,
}

fn size_of(value: &Int) -> f64 {
    value.abs().to_i128().map_or(f64::INFINITY, |size| size as f64)
}

/// `-limit <= value && value <= limit`, unless the type of an integer or a pointer ensures it.
pub fn within_limit(value: Expr, limit: i128) -> Option<Expr> {
    let ty = value.ty.as_int().filter(|ty| ty.max_value() > limit)?;
    let bound = |op, limit| Expr::compare(op, value.clone(), Expr::int(limit, ty, value.span));
    let below = ty.is_signed().then(|| bound(CompareOp::GreaterEqual, -limit));
    Some(join(
        LogicalOp::And,
        below.into_iter().chain([bound(CompareOp::LessEqual, limit)]),
        value.span,
    ))
}

/// Leaves out the conversions to `long`, for a reader who takes all integers for exact.
pub fn drop_widenings(expr: &mut Expr) {
    struct Plain;
    impl VisitorMut for Plain {
        fn expr(&mut self, expr: &mut Expr) {
            walk_expr_mut(self, expr);
            match &expr.kind {
                ExprKind::Cast(operand)
                    if expr.ty == Type::LONG && operand.ty.as_int().is_some() =>
                {
                    *expr = Expr::clone(operand);
                }
                ExprKind::Int(_) if expr.ty.as_int().is_some() => expr.ty = Type::INT,
                _ => {}
            }
        }
    }
    Plain.expr(expr);
}

/// Joins conditions with `&&` or `||`, and folds constants.
pub fn join(op: LogicalOp, conditions: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let neutral = i128::from(op == LogicalOp::And);
    let mut parts: Vec<Expr> = conditions.into_iter().collect();
    parts.retain(|part| part.as_int() != Some(neutral));
    if parts.iter().any(|part| part.as_int().is_some()) {
        return Expr::int(1 - neutral, IntType::I32, span);
    }
    combine(parts, &|left, right| Expr::logical(op, left, right))
        .unwrap_or_else(|| Expr::int(neutral, IntType::I32, span))
}

/// Folds with an associative operator, from the left unless that would nest deeply.
fn combine(mut parts: Vec<Expr>, op: &dyn Fn(Expr, Expr) -> Expr) -> Option<Expr> {
    if parts.len() <= 16 {
        return parts.into_iter().reduce(op);
    }
    let right = parts.split_off(parts.len() / 2);
    Some(op(combine(parts, op)?, combine(right, op)?))
}

impl Lowering<'_> {
    pub fn long(&self, value: i128) -> Expr {
        Expr::int(value, IntType::I64, self.span)
    }

    fn int(&self, value: &Int) -> Expr {
        self.long(value.to_i128().unwrap_or_default())
    }

    /// `left + right`, without a zero.
    pub fn sum(&self, left: Expr, right: Expr) -> Expr {
        match (left.as_int(), right.as_int()) {
            (Some(0), _) => right,
            (_, Some(0)) => left,
            _ => Expr::binary(BinaryOp::Add, left, right),
        }
    }

    /// `left * right`, without a one.
    pub fn product(&self, left: Expr, right: Expr) -> Expr {
        match (left.as_int(), right.as_int()) {
            (Some(1), _) | (_, Some(0)) => right,
            (_, Some(1)) | (Some(0), _) => left,
            _ => Expr::binary(BinaryOp::Multiply, left, right),
        }
    }

    pub fn magnitude(&self, aff: &Aff) -> Magnitude {
        let mut total = Magnitude { gain: 0.0, constant: size_of(aff.constant_term()) };
        total.gain += aff.parameter_terms().map(|(_, factor)| size_of(factor)).sum::<f64>();
        for (dimension, factor) in aff.dimension_terms() {
            total.add(self.dimensions[dimension].1, size_of(factor));
        }
        for (floor, factor) in aff.floor_terms() {
            total.add(
                self.magnitude(&floor.numerator),
                size_of(factor) / size_of(&floor.denominator),
            );
            total.constant += size_of(factor);
        }
        total
    }

    fn terms(&self, aff: &Aff) -> Vec<(Int, Option<Expr>)> {
        self.largest.set(self.largest.get().max(self.magnitude(aff)));
        let mut terms = Vec::new();
        for (dimension, factor) in aff.dimension_terms() {
            let value = Expr { span: self.span, ..self.dimensions[dimension].0.clone() };
            terms.push((factor.clone(), Some(value)));
        }
        for (name, factor) in aff.parameter_terms() {
            terms.push((
                factor.clone(),
                Some(self.scope.parameter(name, self.span).cast(Type::LONG)),
            ));
        }
        for (floor, factor) in aff.floor_terms() {
            let constant = size_of(&floor.denominator);
            self.largest.set(self.largest.get().max(Magnitude { gain: 0.0, constant }));
            let (numerator, denominator) =
                (self.aff(&floor.numerator), self.int(&floor.denominator));
            terms.push((
                factor.clone(),
                Some(Expr::binary(BinaryOp::FloorDivide, numerator, denominator)),
            ));
        }
        if !aff.constant_term().is_zero() {
            terms.push((aff.constant_term().clone(), None));
        }
        terms
    }

    fn sum_of_terms(&self, mut terms: Vec<(Int, Option<Expr>)>) -> Expr {
        if let Some(positive) = terms.iter().position(|(factor, _)| factor.is_positive()) {
            terms[..=positive].rotate_right(1);
        }
        let mut sum: Option<Expr> = None;
        for (factor, value) in terms {
            let scaled = |factor: &Int| match value.clone() {
                Some(value) if *factor == -1 => Expr::new(
                    ExprKind::Unary(UnaryOp::Negate, Box::new(value)),
                    Type::LONG,
                    self.span,
                ),
                Some(value) => self.product(self.int(factor), value),
                None => self.int(factor),
            };
            let op = if factor.is_negative() { BinaryOp::Subtract } else { BinaryOp::Add };
            sum = Some(match sum {
                Some(sum) => Expr::binary(op, sum, scaled(&factor.abs())),
                None => scaled(&factor),
            });
        }
        sum.unwrap_or_else(|| self.long(0))
    }

    pub fn aff(&self, aff: &Aff) -> Expr {
        self.sum_of_terms(self.terms(aff))
    }

    /// With the positive terms on one side and the negative ones on the other.
    pub fn constraint(&self, constraint: &Constraint) -> Expr {
        let Constraint { expression, is_equality } = constraint;
        if let Some(value) = expression.as_constant() {
            let holds = value.is_zero() || !is_equality && value.is_positive();
            return Expr::int(holds.into(), IntType::I32, self.span);
        }
        let is_strict = !is_equality && *expression.constant_term() == -1;
        let terms = self.terms(&(expression + i64::from(is_strict)));
        let (greater, less): (Vec<_>, Vec<_>) = terms.into_iter().partition(|t| t.0.is_positive());
        let is_lower_bound = less.iter().all(|(_, value)| value.is_none());
        let less = self.sum_of_terms(less.into_iter().map(|(f, value)| (-f, value)).collect());
        let greater = self.sum_of_terms(greater);
        let op = match (*is_equality, is_strict, is_lower_bound) {
            (true, ..) => CompareOp::Equal,
            (_, true, true) => CompareOp::Greater,
            (_, false, true) => CompareOp::GreaterEqual,
            (_, true, false) => CompareOp::Less,
            (_, false, false) => CompareOp::LessEqual,
        };
        if is_lower_bound {
            Expr::compare(op, greater, less)
        } else {
            Expr::compare(op, less, greater)
        }
    }

    pub fn all(&self, constraints: &[Constraint]) -> Expr {
        join(LogicalOp::And, constraints.iter().map(|c| self.constraint(c)), self.span)
    }

    pub fn any(&self, alternatives: &[Vec<Constraint>]) -> Expr {
        join(LogicalOp::Or, alternatives.iter().map(|all| self.all(all)), self.span)
    }

    /// Holds where no alternative does.
    pub fn none(&self, alternatives: &[Vec<Constraint>]) -> Expr {
        let fails = |constraint: &Constraint| {
            let mut test = self.constraint(constraint);
            if let ExprKind::Compare(op @ CompareOp::Equal, ..) = &mut test.kind {
                *op = CompareOp::NotEqual;
                return test;
            }
            join(LogicalOp::Or, negations(constraint).iter().map(|c| self.constraint(c)), self.span)
        };
        let not_all = |all: &Vec<Constraint>| join(LogicalOp::Or, all.iter().map(fails), self.span);
        join(LogicalOp::And, alternatives.iter().map(not_all), self.span)
    }

    pub fn bound(&self, bound: &ast::Expr) -> Expr {
        let extreme = |op, operands: &[ast::Expr]| {
            let operands = operands.iter().map(|operand| self.bound(operand)).collect();
            combine(operands, &|a, b| Expr::binary(op, a, b)).unwrap_or_else(|| self.long(0))
        };
        match bound {
            ast::Expr::Affine(aff) => self.aff(aff),
            ast::Expr::Min(operands) => extreme(BinaryOp::Min, operands),
            ast::Expr::Max(operands) => extreme(BinaryOp::Max, operands),
            ast::Expr::Select(condition, then, otherwise) => Expr::select(
                self.any(&condition.alternatives),
                self.bound(then),
                self.bound(otherwise),
            ),
        }
    }

    pub fn bound_magnitude(&self, bound: &ast::Expr) -> Magnitude {
        match bound {
            ast::Expr::Affine(aff) => self.magnitude(aff),
            ast::Expr::Min(operands) | ast::Expr::Max(operands) => operands
                .iter()
                .map(|o| self.bound_magnitude(o))
                .fold(Magnitude::default(), Magnitude::max),
            ast::Expr::Select(_, then, otherwise) => {
                self.bound_magnitude(then).max(self.bound_magnitude(otherwise))
            }
        }
    }

    /// `value * size`, computed in a type.
    pub fn scaled(&self, value: Expr, size: &Size, ty: &Type) -> Expr {
        let constant = (!size.constant.is_one()).then(|| self.int(&size.constant));
        let factors = size.factors.iter().map(|factor| self.aff(factor)).chain(constant);
        factors.fold(value.cast(ty.clone()), |product, factor| {
            self.product(product, factor.cast(ty.clone()))
        })
    }

    /// Products wrap, since the source may never have computed them in this form.
    pub fn polynomial(&self, polynomial: &Polynomial) -> Expr {
        if let Some(aff) = polynomial.as_affine() {
            return self.aff(aff);
        }
        let monomials = polynomial.monomials().map(|(factors, coefficient)| {
            let size = Size { constant: 1.into(), factors: factors.to_vec() };
            self.scaled(self.aff(coefficient), &size, &Type::UNSIGNED_LONG)
        });
        let zero = self.long(0).cast(Type::UNSIGNED_LONG);
        monomials.fold(zero, |sum, monomial| self.sum(sum, monomial)).cast(Type::LONG)
    }

    /// Cases that differ by constants, as a table's do, choose only among those. The choice then stays
    /// out of the loops over the other iterators.
    pub fn number(&self, number: &Number) -> Expr {
        if let [(_, first), _, _, ..] = &number.0[..] {
            let shared = first.map(|aff| {
                if first.as_affine().is_some() { aff - aff.constant_term() } else { aff.clone() }
            });
            let offsets = number.map(|value| value.minus(&shared));
            if offsets.values().all(|offset| offset.as_constant().is_some()) {
                return self.sum(self.polynomial(&shared), self.cases(&offsets));
            }
        }
        self.cases(number)
    }

    fn cases(&self, number: &Number) -> Expr {
        let mut cases = number.0.iter().rev();
        let last = cases.next().map_or_else(|| self.long(0), |(_, value)| self.polynomial(value));
        cases.fold(last, |rest, (guard, value)| {
            Expr::select(self.all(guard), self.polynomial(value), rest)
        })
    }
}
