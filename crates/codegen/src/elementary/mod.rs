//! `exp`, `log`, `pow`, `sin`, `cos` and `tanh` of whole vectors, as inline code without tables.
//!
//! Each reduces its argument to a short interval (Cody and Waite), evaluates a polynomial there, and
//! selects the special cases. The polynomials minimize the function's greatest relative error on
//! that interval; they were fitted by Remez's algorithm, and again after rounding each of the first
//! two coefficients. One text serves `float` and `double`, with and without FMA.

mod exponential;
mod lanes;
mod logarithm;
mod trigonometric;

use std::cell::RefCell;

use scoplab_ir::MathFunction::{self, *};

use crate::build::{Builder, float_bits};
use crate::low::Value;
use crate::{FloatMode, Target};
use lanes::Lanes;

/// Whether [`Builder::elementary`] builds a function.
pub fn has_elementary(target: Target, function: MathFunction) -> bool {
    target.float_mode == FloatMode::Fast && function.is_elementary()
}

impl Builder {
    /// A function of one floating-point vector for each operand. Any lane may hold any number.
    pub fn elementary(&mut self, function: MathFunction, operands: &[Value]) -> Option<Value> {
        if !has_elementary(self.target, function) {
            return None;
        }
        let three = float_bits(self.ty(operands[0]).scalar, 3.0);
        let is_cube = function == Pow && self.body.lane_bits(operands[1]) == Some(three);
        let builder = RefCell::new(self);
        let x = Lanes::new(&builder, operands[0]);
        let result = match function {
            Exp => x.exp(),
            Exp2 => x.exp2(),
            Tanh => x.tanh(),
            Log | Log2 | Log10 => x.log(function),
            Pow if is_cube => x * x * x,
            Pow => x.pow(Lanes::new(&builder, operands[1])),
            Sin | Cos => x.sin_or_cos(function),
            _ => return None,
        };
        Some(result.value)
    }
}
