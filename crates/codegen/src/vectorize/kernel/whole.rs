//! Floating-point sums of whole numbers, as of the squared errors of pixels. While they stay small
//! enough for no addition to round, every order gives the same bits.

use scoplab_ir::{CompareOp, MathFunction};

use super::flatten::Flattener;
use crate::build::float_value;
use crate::low::*;

/// With larger terms, the kernel would stop too soon.
const FEWEST_ITERATIONS: f64 = 1024.0;
const DEEPEST: u32 = 8;

/// Half of the range in which a type holds every whole number: one half for the first value, and
/// one for all the terms.
fn half_range(ty: Type) -> f64 {
    if ty == Type::F32 { (1u64 << 23) as f64 } else { (1u64 << 52) as f64 }
}

impl Body {
    /// How many such terms can be added up exactly, if that is enough.
    pub(super) fn exact_terms(&self, term: Value) -> Option<i64> {
        let count = half_range(self.ty(term)) / self.whole_bound(term, DEEPEST)?.max(1.0);
        (count >= FEWEST_ITERATIONS).then_some(count as i64)
    }

    /// The greatest magnitude of a floating-point value that is always a whole number. No
    /// operation on the way to it rounds.
    fn whole_bound(&self, value: Value, depth: u32) -> Option<f64> {
        let ty = self.ty(value);
        let bound = |position: usize| {
            self.whole_bound(self.op(value)?.operands[position], depth.checked_sub(1)?)
        };
        let most = match (self.bits(value), self.op(value)) {
            (Some(bits), _) => {
                Some(float_value(ty.scalar, bits).abs()).filter(|it| it.fract() == 0.0)?
            }
            (_, op) => match op?.opcode {
                Opcode::Convert if !self.ty(op?.operands[0]).is_float() => {
                    let Range { low, high } = self.range(op?.operands[0]);
                    low.unsigned_abs().max(high.unsigned_abs()) as f64
                }
                Opcode::Convert
                | Opcode::Negate
                | Opcode::Fence
                | Opcode::Math(MathFunction::Fabs) => bound(0)?,
                Opcode::Add | Opcode::Subtract => bound(0)? + bound(1)?,
                Opcode::Multiply => bound(0)? * bound(1)?,
                Opcode::Select => bound(1)?.max(bound(2)?),
                _ => return None,
            },
        };
        (most <= half_range(ty)).then_some(most)
    }
}

impl Flattener<'_> {
    /// The kernel runs only if the sum starts as a whole number, and stops before it could round.
    pub(super) fn keep_sum_exact(&mut self, first: Value, terms: i64) {
        let (InductionVariable { start, end, step, .. }, builder) =
            (self.induction(), &mut self.builder);
        let ty = builder.ty(first);
        self.has_whole_sum = true;
        let truncated = builder.op(Opcode::Convert, Type::I64, &[first]);
        let whole = builder.op(Opcode::Convert, ty, &[truncated]);
        let (size, most) = (
            builder.op(Opcode::Math(MathFunction::Fabs), ty, &[first]),
            builder.float(ty, half_range(ty)),
        );
        self.conditions.push(builder.compare(CompareOp::Equal, whole, first));
        self.conditions.push(builder.compare(CompareOp::LessEqual, size, most));
        let reach = terms.min(super::UNBOUNDED) * step;
        if builder.body.greatest_distance(start, end).is_none_or(|most| most > reach) {
            self.limits.push(builder.with_bits(Opcode::Add, start, reach));
        }
    }
}
