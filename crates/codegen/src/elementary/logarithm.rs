//! `log x = k ln 2 + 2 atanh s`, where `x = 2^k (1 + f)` with `√½ ≤ 1 + f < √2`, and
//! `s = f / (2 + f)`, so that `s² < 0.0295`. Powers are `e^(y log x)`.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_2, LOG10_E};

use scoplab_ir::CompareOp::*;
use scoplab_ir::MathFunction;

use super::Lanes;
use crate::build::float_bits;

impl Lanes<'_, '_> {
    pub fn log(self, function: MathFunction) -> Self {
        let (k, f) = self.reduce_by_powers_of_2();
        let s = f / (f + 2.0);
        let z = s * s;
        let series = z.polynomial(
            &[0.66666776, 0.39977708, 0.29869327],
            &[
                0.6666666666666735,
                0.39999999999417585,
                0.2857142873998065,
                0.22222198964731005,
                0.18183538504553787,
                0.153148065059552,
                0.1478778829503745,
            ],
        );
        // `2s = f - s f`, so the rounding of `s` touches only the small term of `f + s rest`.
        let (rest, [high, low]) = (series.mul_add(z, self.splat(0.0) - f), self.ln_2());
        let result = match function {
            MathFunction::Log => k.mul_add(high, s.mul_add(rest, k * low) + f),
            MathFunction::Log2 => f.mul_add(LOG2_E, (s * LOG2_E).mul_add(rest, k)),
            _ => k.mul_add(LOG10_2, f.mul_add(LOG10_E, s * LOG10_E * rest)),
        };
        // A full mask is a NaN.
        (result.at_ends(self).bits() | self.is(Less, 0.0)).float()
    }

    pub fn pow(self, y: Self) -> Self {
        // The greatest number is even, and acts like infinity except that its product with 0 is 0.
        let y = y.within(self.pick(f32::MAX.into(), f64::MAX));
        let (high, low) = self.abs().long_log();
        let product = y * high;
        let magnitude = product.exp_of_sum(y.mul_add(low, y.residual(high, product)));

        // Iterations `|y|` so that its parity is the last bit.
        let size = y.abs().at_most(2.0 * y.integral());
        let shift = y.splat(y.integral()).only_if(size.is(Less, y.integral()), 0.0);
        let rounded = size + shift;
        let is_odd = rounded.bits().bit_as_sign(0) & (rounded - shift).is(Equal, size);
        let is_negative = self.is(Less, 0.0) & self.is(Greater, f64::NEG_INFINITY);
        let is_complex = is_negative & (rounded - shift).is(NotEqual, size);
        let result = (magnitude.signed_by(self.bits() & is_odd).bits() | is_complex).float();
        result.unless(self.is(Equal, 1.0) | y.is(Equal, 0.0), 1.0)
    }

    /// `k` and `f` of a positive finite number.
    fn reduce_by_powers_of_2(self) -> (Self, Self) {
        let (width, integral) = (self.fraction_bits(), self.integral());
        let is_subnormal = self.is(Less, self.pick(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE));
        let [one, least] = [1.0, FRAC_1_SQRT_2].map(|it| float_bits(self.ty().scalar, it));
        // The sum carries into the exponent from `√2` on.
        let bits = self.unless(is_subnormal, self * integral).bits() + (one - least);
        let exponent = (bits.shifted(-width) | float_bits(self.ty().scalar, integral)).float();
        let scaling = self.splat(width as f64).only_if(is_subnormal, 0.0);
        let fraction = ((bits & ((1i64 << width) - 1)) + least).float();
        (exponent - (integral + self.bias()) - scaling, fraction - 1.0)
    }

    /// Corrects the logarithm of `x` for 0, infinity and NaN.
    fn at_ends(self, x: Self) -> Self {
        self.only_if(x.is(Less, f64::INFINITY), x).unless(x.is(Equal, 0.0), f64::NEG_INFINITY)
    }

    /// The logarithm as a sum of two numbers, because `e^x` magnifies an error in the last place of
    /// `x` up to 745 times. In `2s + s³ (2/3 + s² P(s²))` all but `s² P` are such sums.
    fn long_log(self) -> (Self, Self) {
        let (k, f) = self.reduce_by_powers_of_2();
        let divisor = f + 2.0;
        let reciprocal = self.splat(1.0) / divisor;
        let s = f * reciprocal;
        let s_excess = s.mul_add(f - (divisor - 2.0), s.residual(divisor, f)) * reciprocal;
        let z = s * s;
        let cube = s * z;
        let cube_low = s.mul_add(s.residual(s, z), s.residual(z, cube));
        let series = z.polynomial(
            &[0.40000153, 0.28547588, 0.23400046],
            &[
                0.3999999999999998,
                0.285714285714435,
                0.22222222217922985,
                0.18181818823526416,
                0.1538456001552333,
                0.13336198420119566,
                0.11677190912843781,
                0.11969638016058547,
            ],
        );
        let (factor, factor_low) = self.splat(2.0 / 3.0).long_sum(z * series);
        let factor_low = factor_low + self.pick(-1.9868216e-8, 3.700743415417188e-17);
        let term = cube * factor;
        let term_low =
            cube.mul_add(factor_low, cube_low.mul_add(factor, cube.residual(factor, term)));
        // The derivative of `2 atanh s` is `2 (1 + s² + s⁴ + …)`.
        let term_low = s_excess.mul_add(z.mul_add(z, z).mul_add(-2.0, -2.0), term_low);
        let [ln_2, ln_2_low] = self.ln_2();
        let (first, first_low) = (k * ln_2).long_sum(s + s);
        let (high, second_low) = first.long_sum(term);
        (high.at_ends(self), k.mul_add(ln_2_low, first_low + second_low + term_low))
    }

    /// The rounded sum with a smaller number, and what the rounding lost.
    fn long_sum(self, smaller: Self) -> (Self, Self) {
        let sum = self + smaller;
        (sum, self - sum + smaller)
    }
}
