//! Sums of integers over iterations. It does not matter which lane a term goes to, so instructions
//! that add neighboring lanes can take narrow terms as they are.

use super::Widener;
use crate::Machine;
use crate::build::Emit;
use crate::low::*;
use crate::vectorize::widths::{Term, TermForm};

/// An addition takes one cycle, so few partial sums keep up.
const MOST_SUMS: usize = 2;

impl Widener<'_, '_> {
    pub(super) fn merges_terms(&self, position: usize) -> bool {
        self.plan.widths.terms.contains_key(&position) && self.lanes >= 8
    }

    /// As wide as the widest term, which then needs no splitting.
    pub(super) fn first_sums(&mut self, position: usize, first: Value) -> Vec<Value> {
        let (scalar, plan) = (self.builder().ty(first).scalar, self.plan);
        let lane = |term: &Term| match term.form {
            TermForm::Distance(_) | TermForm::ByteProduct(_) => Scalar::I8,
            TermForm::Product(_) => Scalar::I16,
            TermForm::Plain | TermForm::Ones(_) => plan.widths.least(plan.old, term.value),
        };
        let lane = plan.widths.terms[&position].iter().map(lane).fold(plan.narrowest, Scalar::max);
        let bytes =
            self.part_type(lane.max(Scalar::I16)).bytes().min(self.part_type(lane).bytes().max(16));
        let zero = self.builder().bits(Type { scalar, lanes: (bytes / scalar.bytes()) as u8 }, 0);
        vec![zero; self.part_count(self.plan.narrowest).min(MOST_SUMS)]
    }

    /// What an iteration combines a reduction with, in its own lane.
    pub(super) fn plain_terms(&mut self, position: usize, lane: Scalar) -> Vec<Value> {
        self.at(self.plan.repeated.body.exit.values()[position], lane)
    }

    pub(super) fn next_sums(&mut self, position: usize, mut sums: Vec<Value>) -> Vec<Value> {
        let (ty, mut turn) = (self.builder().ty(sums[0]), 0);
        for term in &self.plan.widths.terms[&position] {
            let (parts, is_signed, is_opposite) = self.merged(term, ty.scalar);
            let opcode =
                if term.is_negative == is_opposite { Opcode::Add } else { Opcode::Subtract };
            let builder = self.builder();
            let range = (!is_signed).then_some(Range::unsigned(Scalar::I32));
            for part in parts {
                for wide in builder.resized(&[part], ty.scalar, range) {
                    for mut piece in builder.split(wide, ty.lanes) {
                        while builder.ty(piece) != ty {
                            let zero = builder.bits(builder.ty(piece), 0);
                            piece = builder.concatenate(&[piece, zero]);
                        }
                        turn = (turn + 1) % sums.len();
                        sums[turn] = builder.binary(opcode, sums[turn], piece);
                    }
                }
            }
        }
        sums
    }

    /// An operand of a term, which is 0 in the lanes that do not run, so that the term is too.
    fn running(&mut self, value: Value, lane: Scalar) -> Vec<Value> {
        let parts = self.at(value, lane);
        self.cleared(parts)
    }

    fn cleared(&mut self, parts: Vec<Value>) -> Vec<Value> {
        let (Some(mask), lane) = (self.mask.clone(), self.scalar_of(&parts)) else { return parts };
        let mask = self.fitted(&mask, lane);
        self.lanewise(Opcode::And, lane, &[&mask, &parts])
    }

    /// The instruction takes one factor without a sign and one with. If both are alike, one is moved
    /// by 128, and what that adds is taken off again.
    fn byte_products(&mut self, mut pair: [Value; 2]) -> Vec<Value> {
        let body = self.plan.old;
        pair.sort_by_key(|&it| (body.range(it).low < 0, -body.range(it).high));
        let (is_unsigned, is_signed) =
            (body.range(pair[0]).low >= 0, body.range(pair[1]).is_signed_in(Scalar::I8));
        let ([left, right], builder) =
            (pair.map(|it| self.running(it, Scalar::I8)), self.builder());
        let part = |(left, right): (Value, Value)| {
            let (ty, bias) = (builder.ty(left), builder.bits(builder.ty(left), -128));
            let (moved, excess) = match (is_unsigned, is_signed) {
                (true, true) => ([left, right], None),
                (true, false) => {
                    ([left, builder.binary(Opcode::Xor, right, bias)], Some([left, bias]))
                }
                (false, _) => {
                    ([builder.binary(Opcode::Xor, left, bias), right], Some([bias, right]))
                }
            };
            let mut sum = |pair: [Value; 2]| {
                builder.op(Opcode::MultiplyAddBytes, ty.viewed_as(Scalar::I32), &pair)
            };
            let (moved, excess) = (sum(moved), excess.map(sum));
            excess.map_or(moved, |excess| builder.binary(Opcode::Subtract, moved, excess))
        };
        left.into_iter().zip(right).map(part).collect()
    }

    /// Vectors whose lanes add up to the term of all iterations; whether they have a sign; and
    /// whether they add up to its negation instead.
    fn merged(&mut self, term: &Term, sum: Scalar) -> (Vec<Value>, bool, bool) {
        let (range, whole) = (self.plan.old.range(term.value), self.plan.old.ty(term.value).scalar);
        let (opcode, [left, right]) = match term.form {
            TermForm::Distance(pair) => {
                (Opcode::SumOfDistances, pair.map(|it| self.running(it, Scalar::I8)))
            }
            TermForm::Product(pair) => {
                (Opcode::MultiplyAddPairs, pair.map(|it| self.running(it, Scalar::I16)))
            }
            TermForm::ByteProduct(pair) => return (self.byte_products(pair), range.low < 0, false),
            TermForm::Ones(source) => {
                let lane = self.plan.widths.least(self.plan.old, term.value);
                let (parts, builder) = (self.running(source, lane), self.builder());
                if !lane.is_narrow() && builder.has(Opcode::CountOnes, lane) {
                    // The upper half of a count is 0.
                    let count = |part| {
                        let count = builder.op(Opcode::CountOnes, builder.ty(part), &[part]);
                        builder.bitcast(count, lane.min(sum))
                    };
                    return (parts.into_iter().map(count).collect(), false, false);
                }
                let counts = Vec::from_iter(
                    parts.into_iter().filter_map(|it| self.builder().ones_in_bytes(it)),
                );
                let ty = self.builder().ty(counts[0]);
                let zeros = vec![self.builder().bits(ty, 0); counts.len()];
                (Opcode::SumOfDistances, [counts, zeros])
            }
            TermForm::Plain => {
                let held = self.held(term.value).0.unwrap_or(whole);
                let wide = self.whole(term.value);
                let (opcode, lane, other) = match held {
                    _ if wide.is_mask && held == sum => {
                        return (self.cleared(wide.parts), true, true);
                    }
                    Scalar::I8 if range.low >= 0 => (Opcode::SumOfDistances, Scalar::I8, 0),
                    Scalar::I8 | Scalar::I16 if range.is_signed_in(Scalar::I16) => {
                        (Opcode::MultiplyAddPairs, Scalar::I16, 1)
                    }
                    _ => {
                        let lane = held.max(Scalar::I32).min(sum);
                        return (self.running(term.value, lane), range.low < 0, false);
                    }
                };
                let (parts, ty) = (self.running(term.value, lane), self.part_type(lane));
                let other = vec![self.builder().bits(ty, other); parts.len()];
                (opcode, [parts, other])
            }
        };
        // x86 leaves each sum of distances in 64 bits of its own.
        let is_long = opcode == Opcode::SumOfDistances && self.machine() != Machine::Wasm;
        let builder = self.builder();
        let merge = |(&left, &right)| {
            let sums = builder.op(opcode, builder.ty(left).viewed_as(Scalar::I32), &[left, right]);
            if is_long && builder.ty(sums).bytes() >= 16 {
                builder.bitcast(sums, sum)
            } else {
                sums
            }
        };
        (left.iter().zip(&right).map(merge).collect(), range.low < 0, false)
    }
}
