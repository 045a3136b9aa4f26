//! Integer division by a constant, as shifts and a multiplication (Granlund and Montgomery).

use super::Builder;
use super::evaluate::unsigned;
use crate::Machine;
use crate::low::*;

impl Builder {
    pub(super) fn divide_by_constant(
        &mut self,
        opcode: Opcode,
        dividend: Value,
        divisor: i64,
    ) -> Option<Value> {
        let is_signed = matches!(opcode, Opcode::Divide | Opcode::Remainder);
        let magnitude = if is_signed {
            divisor.unsigned_abs()
        } else {
            unsigned(self.ty(dividend).scalar, divisor)
        };
        if magnitude == 0 || magnitude >> (self.ty(dividend).scalar.bits() - 1) != 0 {
            return None;
        }
        let is_signed = is_signed && self.body.range(dividend).low < 0;
        let is_remainder = matches!(opcode, Opcode::Remainder | Opcode::RemainderUnsigned);
        if is_remainder && !is_signed && magnitude.is_power_of_two() {
            return Some(self.with_bits(Opcode::And, dividend, magnitude as i64 - 1));
        }
        let quotient = match magnitude {
            1 => dividend,
            _ if let Some(quotient) = self.small_quotient(dividend, magnitude) => quotient,
            _ if is_signed && let Some(quotient) = self.short_quotient(dividend, magnitude) => {
                quotient
            }
            _ if !magnitude.is_power_of_two() && self.target.machine == Machine::Wasm => {
                return None;
            }
            _ if is_signed => self.signed_quotient(dividend, magnitude),
            _ => self.unsigned_quotient(dividend, magnitude),
        };
        Some(match opcode {
            Opcode::Divide if divisor < 0 => self.with_bits(Opcode::Multiply, quotient, -1),
            Opcode::Divide | Opcode::DivideUnsigned => quotient,
            _ => {
                let multiple = self.with_bits(Opcode::Multiply, quotient, magnitude as i64);
                let remainder = self.binary(Opcode::Subtract, dividend, multiple);
                let high = magnitude as i64 - 1;
                if self.body.bits(remainder).is_none() {
                    self.body.set_range(
                        remainder,
                        Range { low: if is_signed { -high } else { 0 }, high },
                    );
                }
                remainder
            }
        })
    }

    /// After `p / n`, a product gives `p % n` without a second division.
    pub(super) fn remainder_from_quotient(
        &mut self,
        opcode: Opcode,
        dividend: Value,
        divisor: Value,
    ) -> Option<Value> {
        let opcode = match opcode {
            Opcode::Remainder => Opcode::Divide,
            Opcode::RemainderUnsigned => Opcode::DivideUnsigned,
            _ => return None,
        };
        let op = Op { opcode, operands: Operands::from_slice(&[dividend, divisor]), exact: false };
        let data = ValueData { ty: self.ty(dividend), definition: Definition::Op(op) };
        let quotient = *self.numbered.get(&data).filter(|&&known| self.is_visible(known))?;
        let multiple = self.binary(Opcode::Multiply, quotient, divisor);
        Some(self.binary(Opcode::Subtract, dividend, multiple))
    }

    /// A sum of a few bytes is so small that the low half of the product is enough.
    fn small_quotient(&mut self, dividend: Value, divisor: u64) -> Option<Value> {
        let range = Some(self.body.range(dividend)).filter(|range| range.low >= 0)?;
        let (factor, shift) = small_reciprocal(divisor, range.high)?;
        let product = self.with_bits(Opcode::Multiply, dividend, factor);
        Some(self.with_bits(Opcode::ShiftRightUnsigned, product, shift))
    }

    /// Of a signed 16-bit number, in operations that fit 16-bit lanes.
    fn short_quotient(&mut self, dividend: Value, divisor: u64) -> Option<Value> {
        let range = self.body.range(dividend);
        (range.is_signed_in(Scalar::I16) && divisor < 1 << 15).then_some(())?;
        let (factor, shift) = small_reciprocal(divisor, range.high.max(-range.low))?;
        let sign = self.with_bits(Opcode::ShiftRight, dividend, 15);
        if divisor.is_power_of_two() {
            let bias = self.with_bits(Opcode::And, sign, divisor as i64 - 1);
            let biased = self.binary(Opcode::Add, dividend, bias);
            return Some(self.with_bits(Opcode::ShiftRight, biased, divisor.ilog2().into()));
        }
        let product = self.with_bits(Opcode::Multiply, dividend, factor);
        let rounded_down = self.with_bits(Opcode::ShiftRight, product, shift);
        Some(self.binary(Opcode::Subtract, rounded_down, sign))
    }

    fn signed_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        let bits = self.ty(dividend).scalar.bits();
        let log = (divisor - 1).ilog2() + 1;
        let sign = self.with_bits(Opcode::ShiftRight, dividend, i64::from(bits - 1));
        if divisor.is_power_of_two() {
            // The dividend has one copy of its sign already.
            let signs = if log == 1 && self.body.bits(sign).is_none() { dividend } else { sign };
            let bias = self.with_bits(Opcode::ShiftRightUnsigned, signs, i64::from(bits - log));
            let biased = self.binary(Opcode::Add, dividend, bias);
            return self.with_bits(Opcode::ShiftRight, biased, i64::from(log));
        }
        let (factor, shift) = reciprocal(divisor, bits, bits - 1);
        let mut high = self.with_bits(Opcode::MultiplyHigh, dividend, factor as i64);
        if factor >> (bits - 1) != 0 {
            high = self.binary(Opcode::Add, high, dividend);
        }
        let rounded_down = self.with_bits(Opcode::ShiftRight, high, shift);
        self.binary(Opcode::Subtract, rounded_down, sign)
    }

    fn unsigned_quotient(&mut self, dividend: Value, divisor: u64) -> Value {
        if divisor.is_power_of_two() {
            return self.with_bits(Opcode::ShiftRightUnsigned, dividend, divisor.ilog2().into());
        }
        let bits = self.ty(dividend).scalar.bits();
        let (factor, shift) = reciprocal(divisor, bits, bits);
        let high = self.with_bits(Opcode::MultiplyHighUnsigned, dividend, factor as i64);
        if factor >> bits == 0 {
            return self.with_bits(Opcode::ShiftRightUnsigned, high, shift);
        }
        // The factor has one bit too many: add the dividend, halved so that nothing overflows.
        let gap = self.binary(Opcode::Subtract, dividend, high);
        let half = self.with_bits(Opcode::ShiftRightUnsigned, gap, 1);
        let mean = self.binary(Opcode::Add, half, high);
        self.with_bits(Opcode::ShiftRightUnsigned, mean, shift - 1)
    }
}

/// A factor and a shift that divide numbers up to `most`, with products of 31 bits.
fn small_reciprocal(divisor: u64, most: i64) -> Option<(i64, i64)> {
    let (divisor, most) = (i128::from(divisor), i128::from(most));
    let scaled = |shift: i64| (((1 << shift) + divisor - 1) / divisor, shift);
    let is_exact =
        |&(factor, shift): &(i128, i64)| (factor * divisor - (1 << shift)) * most < 1 << shift;
    let (factor, shift) = (0..31).map(scaled).find(is_exact).filter(|it| it.0 * most < 1 << 31)?;
    Some((factor as i64, shift))
}

/// The least shift `s`, with a factor `m`, for which `m * n >> (bits + s)` is `n / divisor` for
/// every `n` of `precision` bits.
fn reciprocal(divisor: u64, bits: u32, precision: u32) -> (u128, i64) {
    let mut shift = (divisor - 1).ilog2() + 1;
    let scale = 1u128 << (bits + shift);
    let mut low = scale / u128::from(divisor);
    let mut high = (scale + (1 << (bits + shift - precision))) / u128::from(divisor);
    while low / 2 < high / 2 && shift > 0 {
        (low, high, shift) = (low / 2, high / 2, shift - 1);
    }
    (high, shift.into())
}
