//! Expressions.

use scoplab_ir::{self as ir, BinaryOp, CompareOp, ExprKind, LogicalOp, MathFunction, UnaryOp};

use super::{Lowering, is_signed, register_type};
use crate::Machine;
use crate::build::Emit;
use crate::low::*;

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &ir::Expr) -> Value {
        let outer = std::mem::replace(&mut self.builder.span, expr.span);
        let value = self.value_of(expr);
        self.builder.span = outer;
        value
    }

    /// The `I32` 1 if an integer is not 0, and otherwise 0.
    pub(super) fn condition(&mut self, expr: &ir::Expr) -> Value {
        let value = self.zero_with(expr);
        match expr.kind {
            ExprKind::Logical(..) => value,
            _ => self.builder.compare_bits(CompareOp::NotEqual, value, 0),
        }
    }

    /// A value that is 0 where the expression is: the sign of a remainder then does not matter.
    fn zero_with(&mut self, expr: &ir::Expr) -> Value {
        if let ExprKind::Binary(BinaryOp::Remainder, dividend, divisor) = &expr.kind
            && let ExprKind::Int(divisor @ 1..) = divisor.kind
            && divisor.count_ones() == 1
        {
            let dividend = self.expr(dividend);
            return self.builder.with_bits(Opcode::And, dividend, (divisor - 1) as i64);
        }
        self.expr(expr)
    }

    fn value_of(&mut self, expr: &ir::Expr) -> Value {
        let ty = register_type(&expr.ty);
        match &expr.kind {
            ExprKind::Int(value) => self.builder.bits(ty, *value as i64),
            ExprKind::Float(value) => self.builder.float(ty, *value),
            ExprKind::Load(place)
                if let Some(id) = place.as_variable().filter(|_| !place.volatile)
                    && let Some(&constant) = self.frame.constants.get(&id) =>
            {
                constant
            }
            ExprKind::Load(place) => {
                let location = self.place(place);
                self.builder.load(location.access(&place.ty, 0))
            }
            ExprKind::Address(place) => self.address(place),
            ExprKind::FunctionAddress(id) => self.builder.constant(ty, Constant::Function(*id)),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) if expr.strict && self.builder.target.contracts() => {
                let [left, right] = [left, right].map(|operand| {
                    let value = self.expr(operand);
                    self.builder.op(Opcode::Fence, ty, &[value])
                });
                let result = self.binary(*op, left, right, true);
                self.builder.op(Opcode::Fence, ty, &[result])
            }
            ExprKind::Binary(op, left, right) => {
                let (first, second) = (self.expr(left), self.expr(right));
                let second = self.builder.convert(second, ty.scalar);
                self.binary(*op, first, second, ty.is_float() || is_signed(&expr.ty))
            }
            ExprKind::Compare(op, left, right) => {
                let is_ordering = !matches!(op, CompareOp::Equal | CompareOp::NotEqual);
                let first = match right.kind {
                    ExprKind::Int(0) if !is_ordering => self.zero_with(left),
                    _ => self.expr(left),
                };
                let operands = [first, self.expr(right)];
                let is_unsigned =
                    is_ordering && left.ty.as_float().is_none() && !is_signed(&left.ty);
                let opcode =
                    if is_unsigned { Opcode::CompareUnsigned(*op) } else { Opcode::Compare(*op) };
                self.builder.op(opcode, ty, &operands)
            }
            ExprKind::Logical(op, left, right) => {
                let (first, settles) = (self.condition(left), *op == LogicalOp::Or);
                self.branch(first, &[ty], |this, holds| match holds == settles {
                    true => vec![this.builder.bits(ty, settles.into())],
                    false => vec![this.condition(right)],
                })[0]
            }
            ExprKind::Select(condition, then, otherwise) => {
                let condition = self.condition(condition);
                let arm =
                    |this: &mut Self, holds| vec![this.expr(if holds { then } else { otherwise })];
                self.branch(condition, &[ty], arm)[0]
            }
            ExprKind::Cast(operand) => {
                let value = self.expr(operand);
                self.converted(value, &operand.ty, &expr.ty)
            }
            ExprKind::PointerAdd(pointer, index) => {
                let start = self.expr(pointer);
                self.advanced(start, index, pointer.ty.element().unwrap_or(&ir::Type::Void))
            }
            ExprKind::PointerDifference(left, right) => {
                let (end, start) = (self.expr(left), self.expr(right));
                let bytes = self.builder.binary(Opcode::Subtract, end, start);
                let size = self.size_of(left.ty.element().unwrap_or(&ir::Type::Void));
                self.floor_quotient(bytes, size)
            }
            ExprKind::Math(function, arguments) => {
                let operands: Operands = arguments.iter().map(|it| self.expr(it)).collect();
                self.math(*function, ty, &operands)
            }
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: &ir::Expr) -> Value {
        let value = self.expr(operand);
        let ty = self.builder.ty(value);
        match op {
            UnaryOp::Negate if ty.is_float() => self.builder.op(Opcode::Negate, ty, &[value]),
            UnaryOp::Negate => {
                let zero = self.builder.bits(ty, 0);
                self.binary(BinaryOp::Subtract, zero, value, is_signed(&operand.ty))
            }
            UnaryOp::BitNot => self.builder.with_bits(Opcode::Xor, value, -1),
            UnaryOp::Bits => {
                self.builder.op(Opcode::Bitcast, ty.with_scalar(ty.scalar.integer()), &[value])
            }
            UnaryOp::Function(function) => {
                let opcode = match function {
                    ir::BitFunction::CountOnes => Opcode::CountOnes,
                    ir::BitFunction::LeadingZeros => Opcode::LeadingZeros,
                    ir::BitFunction::TrailingZeros => Opcode::TrailingZeros,
                    ir::BitFunction::ByteSwap => Opcode::ByteSwap,
                };
                self.builder.op(opcode, ty, &[value])
            }
            UnaryOp::Not => self.builder.compare_bits(CompareOp::Equal, value, 0),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, is_signed: bool) -> Value {
        let ty = self.builder.ty(left);
        let opcode = match (op, is_signed) {
            (BinaryOp::Add, _) => Opcode::Add,
            (BinaryOp::Subtract, _) => Opcode::Subtract,
            (BinaryOp::Multiply, _) => Opcode::Multiply,
            (BinaryOp::Divide, true) => Opcode::Divide,
            (BinaryOp::Divide, false) => Opcode::DivideUnsigned,
            (BinaryOp::Remainder, true) => Opcode::Remainder,
            (BinaryOp::Remainder, false) => Opcode::RemainderUnsigned,
            (BinaryOp::BitAnd, _) => Opcode::And,
            (BinaryOp::BitOr, _) => Opcode::Or,
            (BinaryOp::BitXor, _) => Opcode::Xor,
            (BinaryOp::ShiftLeft, _) => Opcode::ShiftLeft,
            (BinaryOp::ShiftRight, true) => Opcode::ShiftRight,
            (BinaryOp::ShiftRight, false) => Opcode::ShiftRightUnsigned,
            (BinaryOp::Min, true) => Opcode::Min,
            (BinaryOp::Max, true) => Opcode::Max,
            (BinaryOp::Min | BinaryOp::Max, false) => {
                let test = if op == BinaryOp::Min { CompareOp::Less } else { CompareOp::Greater };
                let is_left =
                    self.builder.op(Opcode::CompareUnsigned(test), Type::I32, &[left, right]);
                return self.builder.select(is_left, left, right);
            }
            (BinaryOp::FloorDivide, _) => return self.floor_quotient(left, right),
            (BinaryOp::FloorModulo, _) => return self.floor_modulo(left, right),
        };
        let can_overflow = matches!(opcode, Opcode::Add | Opcode::Subtract | Opcode::Multiply);
        let exact = can_overflow && is_signed && !ty.is_float();
        self.builder.apply(Op { opcode, operands: Operands::from_slice(&[left, right]), exact }, ty)
    }

    /// For a negative `a` and a positive `b`, the floor of `a / b` is `~(~a / b)`.
    fn floor_quotient(&mut self, dividend: Value, divisor: Value) -> Value {
        let builder = &mut self.builder;
        if let Some(power) =
            builder.body.bits(divisor).filter(|&bits| bits > 0 && bits.count_ones() == 1)
        {
            return builder.with_bits(Opcode::ShiftRight, dividend, power.ilog2().into());
        }
        let sign_bit = builder.ty(dividend).scalar.bits() - 1;
        let sign = builder.with_bits(Opcode::ShiftRight, dividend, sign_bit.into());
        let folded = builder.binary(Opcode::Xor, dividend, sign);
        let quotient = builder.binary(Opcode::DivideUnsigned, folded, divisor);
        builder.binary(Opcode::Xor, quotient, sign)
    }

    fn floor_modulo(&mut self, dividend: Value, divisor: Value) -> Value {
        if let Some(power) = self.builder.body.bits(divisor).filter(|bits| bits.count_ones() == 1) {
            return self.builder.with_bits(Opcode::And, dividend, power.wrapping_sub(1));
        }
        let quotient = self.floor_quotient(dividend, divisor);
        let multiple = self.builder.binary(Opcode::Multiply, quotient, divisor);
        self.builder.binary(Opcode::Subtract, dividend, multiple)
    }

    fn math(&mut self, function: MathFunction, ty: Type, operands: &[Value]) -> Value {
        let builder = &mut self.builder;
        match (function, operands) {
            (MathFunction::Fmin | MathFunction::Fmax, &[left, right]) => {
                let opcode = if function == MathFunction::Fmin { Opcode::Min } else { Opcode::Max };
                // The limit is the second operand where the first is a NaN, so a constant there
                // needs no test. It must not be a zero, whose sign would change sides.
                let is_bound =
                    builder.body.bits(left).is_some_and(|it| it << (65 - ty.scalar.bits()) != 0);
                let (left, right) = if is_bound { (right, left) } else { (left, right) };
                let limit = builder.binary(opcode, left, right);
                let is_nan = builder.compare(CompareOp::NotEqual, right, right);
                builder.select(is_nan, left, limit)
            }
            (MathFunction::CopySign, &[size, sign]) if builder.target.machine != Machine::Wasm => {
                let (integer, top) =
                    (ty.with_scalar(ty.scalar.integer()), -1 << (ty.scalar.bits() - 1));
                let [size, sign] = [(size, !top), (sign, top)].map(|(value, mask)| {
                    let bits = builder.op(Opcode::Bitcast, integer, &[value]);
                    builder.with_bits(Opcode::And, bits, mask)
                });
                let bits = builder.binary(Opcode::Or, size, sign);
                builder.op(Opcode::Bitcast, ty, &[bits])
            }
            // Adding a whole half would round the number just below it up.
            (MathFunction::Round, &[value]) if builder.target.machine.has_avx() => {
                let almost_half = match ty.scalar {
                    Scalar::F32 => 0.5f32.next_down().into(),
                    _ => 0.5f64.next_down(),
                };
                let almost_half = builder.float(ty, almost_half);
                let outwards = self.math(MathFunction::CopySign, ty, &[almost_half, value]);
                // A product that is rounded must not be contracted into this sum.
                let value = self.builder.op(Opcode::Fence, ty, &[value]);
                let raised = self.builder.binary(Opcode::Add, value, outwards);
                self.builder.op(Opcode::Math(MathFunction::Trunc), ty, &[raised])
            }
            _ => builder.op(Opcode::Math(function), ty, operands),
        }
    }
}
