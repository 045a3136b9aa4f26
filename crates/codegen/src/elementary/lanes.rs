//! Arithmetic notation for building vector code, in which a number stands for its splat.

use std::cell::RefCell;
use std::ops;

use scoplab_ir::{CompareOp, MathFunction};

use crate::build::Builder;
use crate::low::{Opcode, Operands, Scalar, Type, Value};

/// A vector. Every operation on it is rounded as written: only `mul_add` may be contracted.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a, 'b> {
    pub builder: &'a RefCell<&'b mut Builder>,
    pub value: Value,
}

pub(super) trait Operand {
    /// As a value of the other operand's type.
    fn beside(self, other: Lanes) -> Value;
}

impl Operand for Lanes<'_, '_> {
    fn beside(self, _: Lanes) -> Value {
        self.value
    }
}

impl Operand for f64 {
    fn beside(self, other: Lanes) -> Value {
        let ty = other.ty();
        other.builder.borrow_mut().float(ty, self)
    }
}

impl Operand for i64 {
    fn beside(self, other: Lanes) -> Value {
        let ty = other.ty();
        other.builder.borrow_mut().bits(ty, self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $opcode:ident,)*) => {$(
        impl<T: Operand> ops::$name<T> for Lanes<'_, '_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Opcode::$opcode, other.beside(self))
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
}

impl<'a, 'b> Lanes<'a, 'b> {
    pub fn new(builder: &'a RefCell<&'b mut Builder>, value: Value) -> Self {
        Lanes { builder, value }.fenced()
    }

    pub fn ty(self) -> Type {
        self.builder.borrow().ty(self.value)
    }

    pub fn has_fma(self) -> bool {
        self.builder.borrow().target.contracts()
    }

    /// The first for `float`, and the second for `double`.
    pub fn pick<T>(self, single: T, double: T) -> T {
        if self.ty().scalar.bytes() == 4 { single } else { double }
    }

    pub fn fraction_bits(self) -> i64 {
        self.pick(23, 52)
    }

    pub fn bias(self) -> f64 {
        self.pick(127.0, 1023.0)
    }

    /// The least number whose last place is 1. Adding it leaves a rounded integer in the low bits.
    pub fn integral(self) -> f64 {
        (1i64 << self.fraction_bits()) as f64
    }

    pub fn splat(self, number: impl Operand) -> Self {
        Lanes { value: number.beside(self), ..self }
    }

    fn op(self, opcode: Opcode, ty: Type, others: &[Value]) -> Self {
        let mut operands = Operands::from_slice(others);
        operands.insert(0, self.value);
        Lanes { value: self.builder.borrow_mut().op(opcode, ty, &operands), ..self }
    }

    fn fenced(self) -> Self {
        let may_fuse = self.has_fma() && self.ty().is_float();
        if may_fuse { self.op(Opcode::Fence, self.ty(), &[]) } else { self }
    }

    fn binary(self, opcode: Opcode, other: Value) -> Self {
        let result = self.op(opcode, self.ty(), &[other]);
        if opcode == Opcode::Multiply { result.fenced() } else { result }
    }

    pub fn mul_add(self, factor: impl Operand, addend: impl Operand) -> Self {
        self.fused(factor.beside(self), addend.beside(self))
    }

    fn fused(self, factor: Value, addend: Value) -> Self {
        match self.has_fma() {
            true => self.op(Opcode::Math(MathFunction::Fma), self.ty(), &[factor, addend]),
            false => self.binary(Opcode::Multiply, factor).binary(Opcode::Add, addend),
        }
    }

    /// `self * factor - near` without the product's rounding error, where the two nearly cancel.
    pub fn residual(self, factor: Self, near: Self) -> Self {
        if self.has_fma() {
            return self.mul_add(factor, near.op(Opcode::Negate, near.ty(), &[]));
        }
        // Dekker's product, of halves that are cut by a mask, which cannot overflow.
        let halves = |whole: Self| {
            let high = (whole.bits() & self.pick(-1i64 << 12, -1 << 27)).float();
            (high, whole - high)
        };
        let ((a, a_low), (b, b_low)) = (halves(self), halves(factor));
        a * b - near + a * b_low + a_low * b + a_low * b_low
    }

    /// The coefficients start with the constant one.
    pub fn polynomial(self, single: &[f64], double: &[f64]) -> Self {
        let coefficients = self.pick(single, double);
        // A long one is split into its even and odd terms, which halves the latency.
        let step = if coefficients.len() > 6 { 2 } else { 1 };
        let power = if step == 2 { self * self } else { self };
        let horner = |first: usize| {
            let mut terms = coefficients[first..].iter().step_by(step).rev();
            let highest = self.splat(terms.next().copied().unwrap_or_default());
            terms.fold(highest, |sum, &term| sum.mul_add(power, term))
        };
        if step == 2 { horner(1).mul_add(self, horner(0)) } else { horner(0) }
    }

    pub fn abs(self) -> Self {
        self.op(Opcode::Math(MathFunction::Fabs), self.ty(), &[])
    }

    /// Keeps a NaN, as does the next.
    pub fn at_most(self, limit: f64) -> Self {
        self.splat(limit).binary(Opcode::Min, self.value)
    }

    pub fn within(self, limit: f64) -> Self {
        self.splat(-limit).binary(Opcode::Max, self.at_most(limit).value)
    }

    pub fn is(self, test: CompareOp, other: impl Operand) -> Self {
        self.op(Opcode::Compare(test), self.ty().condition(), &[other.beside(self)])
    }

    /// Itself where a mask is set, and elsewhere the other.
    pub fn only_if(self, mask: Self, otherwise: impl Operand) -> Self {
        mask.op(Opcode::Select, self.ty(), &[self.value, otherwise.beside(self)])
    }

    /// The other where a mask is set, and elsewhere itself.
    pub fn unless(self, mask: Self, then: impl Operand) -> Self {
        self.splat(then).only_if(mask, self)
    }

    pub fn bits(self) -> Self {
        self.op(Opcode::Bitcast, self.ty().condition(), &[])
    }

    pub fn float(self) -> Self {
        self.op(Opcode::Bitcast, self.ty().with_scalar(self.pick(Scalar::F32, Scalar::F64)), &[])
    }

    /// To the left, or by a negative count to the right.
    pub fn shifted(self, count: i64) -> Self {
        let opcode = if count < 0 { Opcode::ShiftRightUnsigned } else { Opcode::ShiftLeft };
        let value = self.builder.borrow_mut().with_bits(opcode, self.value, count.abs());
        Lanes { value, ..self }
    }

    /// Moves a bit of each integer to the place of the sign.
    pub fn bit_as_sign(self, bit: i64) -> Self {
        self.shifted(self.pick(31, 63) - bit)
    }

    /// Negates the lanes in which these integers are negative.
    pub fn signed_by(self, signs: Self) -> Self {
        (self.bits() ^ (signs & self.pick(1 << 31, i64::MIN))).float()
    }
}
