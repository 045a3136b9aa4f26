//! `e^x = 2^k e^r`, where `k` is the integer nearest to `x / ln 2`, so that `|r| < 0.349`.

use std::f64::consts::{LN_2, LOG2_E};

use scoplab_ir::CompareOp::Less;

use super::Lanes;

impl Lanes<'_, '_> {
    /// As a sum whose first term is so short that its product with an exponent is exact.
    pub fn ln_2(self) -> [f64; 2] {
        self.pick([0.69314575, 1.4286068e-6], [0.6931471805598903, 5.497923018708371e-14])
    }

    /// Beyond this, `e^x` is 0 or infinite.
    fn exp_limit(self) -> f64 {
        self.pick(110.0, 760.0)
    }

    pub fn exp(self) -> Self {
        let (exponent, r) = self.within(self.exp_limit()).reduce_by_ln_2(2.0 * self.bias());
        r.scaled_exp(exponent)
    }

    /// `e^(self + tail)`, for a tail below 0.002. Where `self` is out of range, it may be anything.
    pub fn exp_of_sum(self, tail: Self) -> Self {
        let (exponent, r) = self.within(self.exp_limit()).reduce_by_ln_2(2.0 * self.bias());
        (r + tail.only_if(self.abs().is(Less, self.exp_limit()), 0.0)).scaled_exp(exponent)
    }

    pub fn exp2(self) -> Self {
        let (x, shift) =
            (self.within(self.pick(160.0, 1100.0)), self.integral() + 2.0 * self.bias());
        let exponent = x + shift;
        ((x - (exponent - shift)) * LN_2).scaled_exp(exponent.bits())
    }

    /// `tanh |x| = m / (m + 2)` with `m = e^2|x| - 1`, which loses nothing near 0.
    pub fn tanh(self) -> Self {
        let magnitude = self.abs().at_most(20.0);
        let (exponent, r) = (magnitude + magnitude).reduce_by_ln_2(self.bias());
        let scale = exponent.shifted(self.fraction_bits()).float();
        let m = r.small_expm1().mul_add(scale, scale - 1.0);
        (m / (m + 2.0)).signed_by(self.bits())
    }

    /// Integers with `k + bias` in their low bits, and `r`.
    fn reduce_by_ln_2(self, bias: f64) -> (Self, Self) {
        let (shift, [high, low]) = (self.integral() + bias, self.ln_2());
        let exponent = self.mul_add(LOG2_E, shift);
        let k = exponent - shift;
        (exponent.bits(), k.mul_add(-low, k.mul_add(-high, self)))
    }

    /// `2^k e^r`, from `k` plus twice the bias. `2^k` is applied as two normal numbers, so that the
    /// last product overflows or rounds to a subnormal number as the true result does.
    fn scaled_exp(self, exponent: Self) -> Self {
        let first = exponent.shifted(-1).shifted(self.fraction_bits());
        let second = exponent.shifted(self.fraction_bits()) - first;
        self.small_expm1().mul_add(first.float(), first.float()) * second.float()
    }

    /// `e^r - 1 = r + r² P(r)`.
    fn small_expm1(self) -> Self {
        let rest = self.polynomial(
            &[0.49999997, 0.16666575, 0.04166749, 0.008363595, 0.0013866855],
            &[
                0.5000000000000006,
                0.16666666666666696,
                0.041666666666569485,
                0.008333333333296764,
                0.0013888888934728478,
                0.00019841269966908994,
                2.4801500739236776e-5,
                2.7557149522502535e-6,
                2.762806361594678e-7,
                2.5145500482261618e-8,
            ],
        );
        rest.mul_add(self * self, self)
    }
}
