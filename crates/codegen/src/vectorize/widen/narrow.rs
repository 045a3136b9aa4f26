//! The instructions that stand for idioms on narrow lanes.

use super::Widener;
use super::values::{ALL_BITS, Wide};
use crate::build::Emit;
use crate::low::*;
use crate::vectorize::idioms::Idiom;

impl Widener<'_, '_> {
    pub(super) fn idiom(&mut self, old: Value) -> Option<Wide> {
        let (plan, body) = (self.plan, self.plan.old);
        let idiom = plan.widths.idioms.get(&old).filter(|_| self.narrows())?;
        let lane = idiom.operand_lane();
        let parts = match *idiom {
            Idiom::Extended(source, _) => {
                let (held, valid) = self.held(source);
                // Two shifts cost less than narrowing and widening again.
                (held <= Some(lane) || plan.widths.wanted(body, old) <= lane).then_some(())?;
                let valid = if valid >= lane.bits() { ALL_BITS } else { valid };
                return Some(Wide { valid, ..Wide::data(self.at(source, lane)) });
            }
            Idiom::Saturated(source, narrow) => {
                let needed = Scalar::holding(body.range(source).signed_bits());
                let from = self.held(source).0.unwrap_or(lane).clamp(needed.max(lane), Scalar::I32);
                let parts = self.at(source, from);
                self.builder().saturated(&parts, narrow.lane(), narrow.is_signed())
            }
            Idiom::Instruction(opcode, _, ref operands) => {
                let is_late =
                    |it: Option<Scalar>| it > Some(lane) && plan.widths.wanted(body, old) > lane;
                let lane = match self.held(operands[0]).0 {
                    held @ Some(wider) if opcode == Opcode::Magnitude && is_late(held) => wider,
                    _ => lane,
                };
                let operands: Vec<Vec<Value>> =
                    operands.iter().map(|&it| self.at(it, lane)).collect();
                self.emulated(opcode, &Vec::from_iter(operands.iter().map(Vec::as_slice)))?
            }
            Idiom::LowerAverage(_, pair) => {
                let [left, right] = pair.map(|it| self.at(it, lane));
                let (upper, odd) = (
                    self.lanewise(Opcode::Average, lane, &[&left, &right]),
                    self.lanewise(Opcode::Xor, lane, &[&left, &right]),
                );
                let odd = self.with_bits(Opcode::And, &odd, 1);
                self.lanewise(Opcode::Subtract, lane, &[&upper, &odd])
            }
            Idiom::SignedAverage(pair) => {
                let [left, right] = pair.map(|it| self.at(it, lane));
                let [both, either] =
                    [Opcode::And, Opcode::Xor].map(|it| self.lanewise(it, lane, &[&left, &right]));
                let half = self.with_bits(Opcode::ShiftRight, &either, 1);
                self.lanewise(Opcode::Add, lane, &[&both, &half])
            }
            Idiom::Distance(narrow, pair) => {
                let [left, right] = pair.map(|it| self.at(it, lane));
                let limits = if narrow.is_signed() {
                    [Opcode::Max, Opcode::Min]
                } else {
                    [Opcode::MaxUnsigned, Opcode::MinUnsigned]
                };
                let [most, least] = limits.map(|limit| self.emulated(limit, &[&left, &right]));
                self.lanewise(Opcode::Subtract, lane, &[&most?, &least?])
            }
            Idiom::Scaled { factors, count, is_signed } => self.scaled(factors, count, is_signed),
            Idiom::Products { ref products, ref others } if self.lanes >= 8 => {
                self.products(products, others)
            }
            Idiom::Products { .. } => return None,
        };
        let lane = self.scalar_of(&parts);
        let holds_all = lane == body.ty(old).scalar || body.range(old).bits() <= lane.bits();
        Some(Wide { valid: if holds_all { ALL_BITS } else { lane.bits() }, ..Wide::data(parts) })
    }

    fn scaled(&mut self, factors: [Value; 2], count: i64, is_signed: bool) -> Vec<Value> {
        use Opcode::*;
        let (high, shift) = if is_signed {
            (MultiplyHigh, ShiftRight)
        } else {
            (MultiplyHighUnsigned, ShiftRightUnsigned)
        };
        let [left, right] = factors.map(|it| self.at(it, Scalar::I16));
        let room =
            if is_signed { Range::signed(Scalar::I16) } else { Range::unsigned(Scalar::I16) };
        let raised = self.plan.old.range(factors[1]).times((1 << (16 - count).max(0)).into());
        if count >= 16 || raised.is_some_and(|it| it.is_within(room)) {
            let right = match self.plan.old.bits(factors[1]) {
                Some(bits) => {
                    let ty = self.part_type(Scalar::I16);
                    vec![self.builder().bits(ty, bits << (16 - count).max(0)); right.len()]
                }
                None => self.with_bits(ShiftLeft, &right, (16 - count).max(0)),
            };
            let upper = self.lanewise(high, Scalar::I16, &[&left, &right]);
            return self.with_bits(shift, &upper, (count - 16).max(0));
        }
        let [upper, lower] =
            [high, Multiply].map(|half| self.lanewise(half, Scalar::I16, &[&left, &right]));
        let (upper, lower) = (
            self.with_bits(ShiftLeft, &upper, 16 - count),
            self.with_bits(ShiftRightUnsigned, &lower, count),
        );
        self.lanewise(Or, Scalar::I16, &[&upper, &lower])
    }

    /// Interleaving works within each 16 bytes, so the pieces are put in order once, at the end.
    fn products(&mut self, products: &[[Value; 2]], others: &[Value]) -> Vec<Value> {
        let mut sums: Vec<[Value; 2]> = Vec::new();
        for pair in products.chunks(2) {
            let [first, second] = [pair[0], pair[1]].map(|mut factors| {
                factors.sort_by_key(|&it| self.plan.is_uniform(it));
                factors.map(|it| self.at(it, Scalar::I16))
            });
            let builder = self.builder();
            for part in 0..first[0].len() {
                let halves = [0, 1].map(|half| {
                    let [left, right] = [0, 1].map(|side| {
                        builder.binary(
                            Opcode::Interleave(half),
                            first[side][part],
                            second[side][part],
                        )
                    });
                    builder.op(
                        Opcode::MultiplyAddPairs,
                        builder.ty(left).viewed_as(Scalar::I32),
                        &[left, right],
                    )
                });
                match sums.get_mut(part) {
                    Some(sum) => {
                        *sum =
                            [0, 1].map(|half| builder.binary(Opcode::Add, sum[half], halves[half]))
                    }
                    None => sums.push(halves),
                }
            }
        }
        let (lanes, builder, mut pieces) =
            (self.part_type(Scalar::I32).lanes, &mut self.copier.builder, Vec::new());
        for halves in sums {
            let [lower, upper] = halves.map(|half| builder.split(half, 4));
            pieces.extend(lower.into_iter().zip(upper).flat_map(<[Value; 2]>::from));
        }
        let sum = builder.regroup(&pieces, lanes);
        others.iter().fold(sum, |sum, &term| {
            let term = self.at(term, Scalar::I32);
            self.lanewise(Opcode::Add, Scalar::I32, &[&sum, &term])
        })
    }
}
