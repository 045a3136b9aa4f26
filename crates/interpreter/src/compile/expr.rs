//! Expressions, as values and as branches.

use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, FloatType, IntType, LogicalOp, Span, Type, UnaryOp,
};

use super::{Compiler, Pending};
use crate::code::{Op, Reg};
use crate::memory::function_address;
use crate::scalar::{Scalar, real_word};

impl Compiler<'_> {
    /// A register that holds the value until the statement ends, and must not be written.
    pub(super) fn value(&mut self, expr: &Expr) -> Reg {
        self.evaluate(expr, None)
    }

    /// The register is written last, so the expression may read it.
    pub(super) fn value_into(&mut self, expr: &Expr, register: Reg) {
        let result = self.evaluate(expr, Some(register));
        if result != register {
            self.emit(Op::Move(register, result), expr.span);
        }
    }

    fn evaluate(&mut self, expr: &Expr, wanted: Option<Reg>) -> Reg {
        let (span, scalar) = (expr.span, Scalar::of(&expr.ty));
        match &expr.kind {
            ExprKind::Int(value) => self.constant(*value as u64),
            ExprKind::Float(value) => self.constant(real_word(float_type(expr), *value)),
            ExprKind::FunctionAddress(function) => self.constant(function_address(*function)),
            ExprKind::Load(place) => self.load(place, wanted),
            ExprKind::Address(place) => self.address(place),
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                let operand = self.value(operand);
                let (op, ty, constant) = match scalar {
                    Scalar::Int(_) => (BinaryOp::Subtract, scalar, 0),
                    Scalar::Float(float) => (BinaryOp::BitXor, WORD, real_word(float, -0.0)),
                };
                let constant = self.constant(constant);
                self.compute(wanted, span, |result| binary(op, ty, result, constant, operand))
            }
            ExprKind::Unary(UnaryOp::Bits, operand) => self.evaluate(operand, wanted),
            ExprKind::Unary(UnaryOp::Function(function), operand) => {
                let (operand, ty) = (self.value(operand), expr.ty.as_int().unwrap_or(IntType::U64));
                self.compute(wanted, span, |result| Op::Bits(*function, ty, result, operand))
            }
            ExprKind::Unary(UnaryOp::BitNot, operand) => {
                let (operand, ones) = (self.value(operand), self.constant(u64::MAX));
                self.compute(wanted, span, |result| {
                    binary(BinaryOp::BitXor, scalar, result, operand, ones)
                })
            }
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.compute(wanted, span, |result| binary(*op, scalar, result, left, right))
            }
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Compare(..) | ExprKind::Logical(..) => {
                let [one, zero] = [1, 0].map(|value| Expr::int(value, IntType::I32, span));
                self.select(expr, &one, &zero, wanted)
            }
            ExprKind::Select(condition, then, otherwise) => {
                self.select(condition, then, otherwise, wanted)
            }
            ExprKind::Cast(operand) => self.cast(operand, scalar, wanted, span),
            ExprKind::PointerAdd(pointer, index) => {
                let base = self.value(pointer);
                self.advance(base, index, pointee(pointer))
            }
            ExprKind::PointerDifference(left, right) => {
                let size = self.size(pointee(left), span);
                let (left, right) = (self.value(left), self.value(right));
                let bytes = self.compute(None, span, |result| {
                    binary(BinaryOp::Subtract, WORD, result, left, right)
                });
                self.compute(wanted, span, |result| {
                    binary(BinaryOp::Divide, scalar, result, bytes, size)
                })
            }
            ExprKind::Math(function, arguments) => {
                let mut operands = [0; 3];
                for (operand, argument) in operands.iter_mut().zip(arguments) {
                    *operand = self.value(argument);
                }
                self.compute(wanted, span, |result| {
                    Op::Math(*function, float_type(expr), result, operands)
                })
            }
        }
    }

    fn compute(&mut self, wanted: Option<Reg>, span: Span, op: impl FnOnce(Reg) -> Op) -> Reg {
        let result = wanted.unwrap_or_else(|| self.temporary());
        self.emit(op(result), span);
        result
    }

    fn cast(&mut self, operand: &Expr, to: Scalar, wanted: Option<Reg>, span: Span) -> Reg {
        let from = Scalar::of(&operand.ty);
        let keeps_word = match (from, to) {
            (Scalar::Int(from), Scalar::Int(to)) => {
                to.bytes() == 8
                    || (to.min_value() <= from.min_value() && from.max_value() <= to.max_value())
            }
            _ => from == to,
        };
        if keeps_word {
            return self.evaluate(operand, wanted);
        }
        let operand = self.value(operand);
        self.compute(wanted, span, |result| match (from, to) {
            (Scalar::Int(_), Scalar::Int(int)) if int != IntType::Bool => {
                Op::Wrap(int, result, operand)
            }
            _ => Op::Convert(from, to, result, operand),
        })
    }

    fn select(&mut self, test: &Expr, then: &Expr, otherwise: &Expr, wanted: Option<Reg>) -> Reg {
        let result = wanted.unwrap_or_else(|| self.temporary());
        let failed = self.branch(test, false);
        self.value_into(then, result);
        let done = self.jump(test.span);
        self.point_here(failed);
        self.value_into(otherwise, result);
        self.point_here(done);
        result
    }

    /// Jumps where the truth of the condition is `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool) -> Pending {
        let span = condition.span;
        match &condition.kind {
            ExprKind::Int(value) if (*value != 0) == when => self.jump(span),
            ExprKind::Int(_) => Pending::new(),
            ExprKind::Unary(UnaryOp::Not, operand) => self.branch(operand, !when),
            ExprKind::Logical(op, left, right) => {
                let decisive = *op == LogicalOp::Or;
                let decided = self.branch(left, decisive);
                let mut jumps = self.branch(right, when);
                if decisive == when {
                    jumps.extend(decided);
                } else {
                    self.point_here(decided);
                }
                jumps
            }
            ExprKind::Compare(op, left, right) => {
                let (ty, left, right) = (Scalar::of(&left.ty), self.value(left), self.value(right));
                vec![self.emit(comparison(*op, ty, when, left, right), span)]
            }
            _ => {
                let (value, zero) = (self.value(condition), self.constant(0));
                vec![self.emit(comparison(CompareOp::NotEqual, WORD, when, value, zero), span)]
            }
        }
    }
}

const WORD: Scalar = Scalar::Int(IntType::U64);

fn float_type(expr: &Expr) -> FloatType {
    expr.ty.as_float().unwrap_or(FloatType::F64)
}

fn pointee(pointer: &Expr) -> &Type {
    pointer.ty.element().unwrap_or(&Type::Void)
}

fn binary(op: BinaryOp, ty: Scalar, result: Reg, left: Reg, right: Reg) -> Op {
    use {BinaryOp::*, FloatType::*, IntType::*, Scalar::*};
    let make = match (ty, op) {
        (Int(I32), Add) => Op::AddInt,
        (Int(I32), Subtract) => Op::SubtractInt,
        (Int(I32), Multiply) => Op::MultiplyInt,
        (Int(I64), Add) => Op::AddLong,
        (Int(I64), Subtract) => Op::SubtractLong,
        (Int(int), _) => return Op::Integer(op, int, result, left, right),
        (Float(F64), Add) => Op::AddDouble,
        (Float(F64), Subtract) => Op::SubtractDouble,
        (Float(F64), Multiply) => Op::MultiplyDouble,
        (Float(F64), _) => Op::DivideDouble,
        (Float(F32), Add) => Op::AddFloat,
        (Float(F32), Subtract) => Op::SubtractFloat,
        (Float(F32), Multiply) => Op::MultiplyFloat,
        (Float(F32), _) => Op::DivideFloat,
    };
    make(result, left, right)
}

/// A jump, with no target yet, that is taken if the comparison gives `when`.
fn comparison(op: CompareOp, ty: Scalar, when: bool, left: Reg, right: Reg) -> Op {
    use CompareOp::*;
    if let Scalar::Float(float) = ty {
        return Op::JumpReal(op, float, when, left, right, 0);
    }
    // Each order on integers is `low < high` or its opposite.
    let (low, high, when) = match op {
        Equal | NotEqual if (op == Equal) == when => return Op::JumpEqual(left, right, 0),
        Equal | NotEqual => return Op::JumpNotEqual(left, right, 0),
        Less => (left, right, when),
        Greater => (right, left, when),
        GreaterEqual => (left, right, !when),
        LessEqual => (right, left, !when),
    };
    match (ty, when) {
        (WORD, _) => Op::JumpBelow(when, low, high, 0),
        (_, true) => Op::JumpLess(low, high, 0),
        (_, false) => Op::JumpLessEqual(high, low, 0),
    }
}
