//! With `|x| = k π/2 + r` and `|r| < 0.793`, the sine and the cosine of `x` are those of `r`,
//! exchanged and negated as the last two bits of `k` say.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use scoplab_ir::CompareOp::Greater;
use scoplab_ir::MathFunction;

use super::Lanes;
use crate::build::{Builder, Emit};
use crate::low::{Opcode, Operands, Type, Value};

impl Lanes<'_, '_> {
    pub fn sin_or_cos(self, function: MathFunction) -> Self {
        let (magnitude, (terms, limit)) = (self.abs(), self.half_pi());
        let rounded = magnitude.mul_add(FRAC_2_PI, self.integral());
        let k = rounded - self.integral();
        let r = terms.iter().fold(magnitude, |rest, &term| k.mul_add(-term, rest));
        let z = r * r;
        let sine = z.polynomial(
            &[-0.16666654, 0.00833211, -0.00019507644],
            &[
                -0.16666666666666627,
                0.008333333333321312,
                -0.00019841269829004102,
                2.7557313423216215e-6,
                -2.5050715923622314e-8,
                1.5894283870536766e-10,
            ],
        );
        let cosine = z.polynomial(
            &[0.041666646, -0.0013887334, 2.4436586e-5],
            &[
                0.04166666666666659,
                -0.001388888888887067,
                2.480158728673418e-5,
                -2.755731345002165e-7,
                2.0875591497306277e-9,
                -1.1352545689293272e-11,
            ],
        );
        let (sine, cosine) = (sine.mul_add(r * z, r), cosine.mul_add(z, -0.5).mul_add(z, 1.0));
        let quadrant = rounded.bits();
        let is_even = (quadrant & 1) - 1;
        let near = match function {
            MathFunction::Sin => {
                sine.only_if(is_even, cosine).signed_by(quadrant.bit_as_sign(1) ^ self.bits())
            }
            _ => cosine.only_if(is_even, sine).signed_by((quadrant + 1).bit_as_sign(1)),
        };

        let is_far = magnitude.is(Greater, limit).value;
        let mut builder = self.builder.borrow_mut();
        let any_far = builder.op(Opcode::Any, Type::I32, &[is_far]);
        let results = builder.when(any_far, &[near.value], |builder| {
            let far = call_for_each_lane(builder, function, self.value);
            vec![builder.select(is_far, far, near.value)]
        });
        Lanes { value: results[0], ..self }
    }

    /// `π/2` as a sum, and the greatest `|x|` for which that gives `r` to about its last place.
    /// Without FMA all terms but the last are short, so that their products with `k` are exact.
    fn half_pi(self) -> (&'static [f64], f64) {
        match self.has_fma() {
            true => self.pick(
                (&[FRAC_PI_2, -4.371139e-8, -1.7151245e-15], 1e5),
                (&[FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33], 1e9),
            ),
            false => self.pick(
                (&[1.5708008, -4.4535846e-6, -8.706138e-10, 6.223372e-14], 6400.0),
                (
                    &[
                        1.5707963267341256,
                        6.077100506303966e-11,
                        2.0222662487111665e-21,
                        8.4784276603689e-32,
                    ],
                    1e6,
                ),
            ),
        }
    }
}

fn call_for_each_lane(builder: &mut Builder, function: MathFunction, vector: Value) -> Value {
    let ty = builder.ty(vector);
    // Single lanes move only into and out of 16 bytes.
    let (opcode, count) =
        if ty.bytes() > 16 { (Opcode::Concat, 2) } else { (Opcode::Build, ty.lanes) };
    let part = |position| {
        if opcode == Opcode::Concat {
            let half = builder.op(Opcode::Half(position), ty.with_lanes(ty.lanes / 2), &[vector]);
            return call_for_each_lane(builder, function, half);
        }
        let lane = builder.op(Opcode::Extract(position), ty.element(), &[vector]);
        builder.op(Opcode::Math(function), ty.element(), &[lane])
    };
    let parts: Operands = (0..count).map(part).collect();
    builder.op(opcode, ty, &parts)
}
