//! The place of a minimum, the last match and their kin.
//!
//! Each lane keeps its own best, and the iteration in which it found it. In the end the best key
//! wins, and among equal keys the first or the last, as in the source. That makes the minimum of
//! floating-point numbers exact too, also between 0 and -0.

use scoplab_ir::CompareOp;

use super::Widener;
use super::values::Wide;
use crate::build::Emit;
use crate::low::*;
use crate::rewrite::Inside;
use crate::rewrite::follows_from_induction;
use crate::vectorize::kernel::{Role, Selection};

/// The position of a lane that has found nothing, whatever its number.
const NOWHERE: i64 = -(1 << 30);
const BEYOND: i64 = i32::MAX as i64;

impl<'a> Widener<'_, 'a> {
    fn selections(&self) -> &'a [Selection] {
        self.plan.kernel.map_or(&[], |kernel| &kernel.selections)
    }

    fn members(&self, number: usize) -> Vec<usize> {
        (0..self.plan.roles.len())
            .filter(|&it| self.plan.roles[it] == Role::Selected(number))
            .collect()
    }

    fn candidate(&self, position: usize) -> Value {
        self.plan.repeated.body.exit.values()[position]
    }

    /// Empty for a value that the winner's position gives in the end.
    pub(super) fn first_selected(&mut self, position: usize, first: Value) -> Vec<Value> {
        let is_key = self.selections().iter().any(|it| it.key.is_some_and(|key| key.0 == position));
        let (plan, inside) = (self.plan, Inside::of(self.plan.repeated));
        let is_fixed = |value| !inside.contains(value);
        match !is_key
            && follows_from_induction(
                plan.old,
                self.candidate(position),
                plan.induction.value,
                &is_fixed,
                &mut 60,
            ) {
            true => Vec::new(),
            false => self.splat(first),
        }
    }

    fn position_lane(&self, selection: &Selection) -> Scalar {
        let key = selection.key.map(|key| self.plan.old.ty(self.candidate(key.0)).scalar.integer());
        key.unwrap_or(self.plan.element)
    }

    /// For each selection: the positions, and the lanes that have seen a NaN.
    pub(super) fn first_positions(&mut self) -> Vec<Vec<Value>> {
        let mut state = Vec::new();
        for selection in self.selections() {
            let lane = self.position_lane(selection);
            let (ty, count) = (self.part_type(lane), self.part_count(lane));
            state.push(vec![
                self.builder().bits(ty, NOWHERE);
                if selection.has_positions { count } else { 0 }
            ]);
            state.push(vec![self.builder().bits(ty, 0); selection.watches_nan.into()]);
        }
        state
    }

    /// Updates the state of the selections.
    pub(super) fn select(&mut self, state: &mut [Vec<Value>]) {
        for (number, selection) in self.selections().iter().enumerate() {
            let (own, lane) = (self.plan.roles.len() + 2 * number, self.position_lane(selection));
            let filter = selection.filter.map(|it| self.condition_for(it, lane));
            let filtered = |this: &mut Self, parts| {
                let mask = Wide::mask(parts);
                filter
                    .as_ref()
                    .map_or(mask.clone(), |filter| this.combined(Opcode::And, &mask, filter))
            };
            let mut limit = None;
            let picks = match selection.key {
                Some((key, test)) => {
                    let candidates = self.data(self.candidate(key));
                    if selection.watches_nan {
                        let is_nan = self.lanewise(
                            Opcode::Compare(CompareOp::NotEqual),
                            lane,
                            &[&candidates, &candidates],
                        );
                        let is_nan = filtered(self, is_nan);
                        let is_nan = self.fitted(&is_nan, lane);
                        state[own + 1][0] =
                            is_nan.into_iter().fold(state[own + 1][0], |all, it| {
                                self.builder().binary(Opcode::Or, all, it)
                            });
                    }
                    let (opcode, is_strict) = limit_of(test);
                    if filter.is_none() && (is_strict || !self.scalar_of(&candidates).is_float()) {
                        let best = candidates
                            .iter()
                            .zip(&state[key])
                            .map(|(&new, &old)| self.builder().combine(opcode, new, old));
                        limit = Some((key, best.collect::<Vec<_>>()));
                    }
                    let better = self.compared(test, &candidates, &state[key]);
                    filtered(self, better)
                }
                None => filter.clone().expect("a selection has a key or a filter"),
            };
            for member in self
                .members(number)
                .into_iter()
                .filter(|&it| !self.state[it].is_empty())
                .collect::<Vec<_>>()
            {
                let candidates = self.data(self.candidate(member));
                state[member] = self.blend(&picks, &candidates, &state[member]);
            }
            limit.into_iter().for_each(|(key, best)| state[key] = best);
            if selection.has_positions {
                let (induction, first) = (self.induction, self.first);
                let here = self.builder().binary(Opcode::Subtract, induction, first);
                let here = self.splat_as(here, lane);
                state[own] = self.blend(&picks, &here, &state[own]);
            }
        }
    }

    /// A comparison that any machine can make, if need be lane by lane.
    fn compared(&mut self, test: Opcode, left: &[Value], right: &[Value]) -> Vec<Value> {
        self.emulated(test, &[left, right]).unwrap_or_else(|| {
            self.gather(Scalar::I64, |this, lane| {
                let operands = [this.extract(left, lane), this.extract(right, lane)];
                let builder = this.builder();
                let (holds, zero) = (builder.op(test, Type::I32, &operands), builder.long(0));
                let holds = builder.convert(holds, Scalar::I64);
                builder.binary(Opcode::Subtract, zero, holds)
            })
        })
    }

    /// The `I32` 1 if the source must do all the iterations again, if it ever must.
    pub(super) fn saw_nan(&mut self) -> Option<Value> {
        let flags = self.state[self.plan.roles.len()..]
            .iter()
            .skip(1)
            .step_by(2)
            .flatten()
            .copied()
            .collect::<Vec<_>>();
        let seen = Vec::from_iter(flags.into_iter().map(|it| self.builder().any(&[it])));
        seen.into_iter().reduce(|all, one| self.builder().binary(Opcode::Or, all, one))
    }

    /// Replaces the first values of the selected parameters by those of the winning iterations.
    pub(super) fn pick_winners(&mut self, results: &mut [Value]) {
        for (number, selection) in self.selections().iter().enumerate() {
            let Some((key, test)) = selection.key else {
                self.pick_by_position(number, None, results);
                continue;
            };
            let keys = self.state[key].clone();
            let limit = self.builder().across(limit_of(test).0, &keys, true);
            if !selection.has_positions {
                results[key] = limit;
            } else if self.members(number) == [key] {
                // Equal numbers differ only if they are zeros.
                let is_zero = self.builder().compare_bits(CompareOp::Equal, limit, 0);
                let mut own = results.to_vec();
                results[key] = self.when(is_zero, &[limit], |this| {
                    this.pick_by_position(number, Some(limit), &mut own);
                    vec![own[key]]
                })[0];
            } else {
                self.pick_by_position(number, Some(limit), results);
            }
        }
    }

    /// Among the lanes whose key is the `limit`, if there is one.
    fn pick_by_position(&mut self, number: usize, limit: Option<Value>, results: &mut [Value]) {
        let (equal, selection) = (Opcode::Compare(CompareOp::Equal), &self.selections()[number]);
        let (lane, step) = (self.position_lane(selection), self.plan.induction.step);
        let takes_first = selection.key.is_some_and(|key| limit_of(key.1).1);
        let best = selection.key.zip(limit).map(|((key, _), limit)| {
            let (keys, limit) = (self.state[key].clone(), self.splat(limit));
            Wide::mask(self.compared(equal, &keys, &limit))
        });
        let (iterations, ramp) =
            (self.state[results.len() + 2 * number].clone(), self.ramp(lane, step));
        let positions = self.lanewise(Opcode::Add, lane, &[&iterations, &ramp]);
        let positions = self.builder().resized(&positions, Scalar::I32, None);
        let losers = self.builder().bits(Type::I32, if takes_first { BEYOND } else { -1 });
        let losers = self.splat(losers);
        let ranked = best.map_or(positions.clone(), |best| self.blend(&best, &positions, &losers));
        let builder = self.builder();
        let winner =
            builder.across(if takes_first { Opcode::Min } else { Opcode::Max }, &ranked, true);
        let beyond = builder.bits(Type::I32, BEYOND);
        let is_found =
            builder.op(Opcode::CompareUnsigned(CompareOp::Less), Type::I32, &[winner, beyond]);
        let (distance, first) = (builder.convert(winner, Scalar::I64), self.first);
        let induction = self.builder().binary(Opcode::Add, first, distance);
        let winners = self.splat(winner);
        let has_won = Wide::mask(self.compared(equal, &positions, &winners));
        for member in self.members(number) {
            let value = match self.state[member].clone() {
                parts if parts.is_empty() => self.value_at(self.candidate(member), induction),
                parts => self.only_lane(&has_won, &parts),
            };
            results[member] = self.builder().select(is_found, value, results[member]);
        }
    }

    /// The one lane that a mask has.
    fn only_lane(&mut self, mask: &Wide, parts: &[Value]) -> Value {
        let scalar = self.scalar_of(parts);
        let (bits, mask) =
            (self.lanewise(Opcode::Bitcast, scalar.integer(), &[parts]), self.fitted(mask, scalar));
        let kept = self.lanewise(Opcode::And, scalar.integer(), &[&bits, &mask]);
        let bits = self.builder().across(Opcode::Add, &kept, true);
        self.builder().bitcast(bits, scalar)
    }
}

/// The limit that a comparison looks for, and whether it keeps the first of equal keys.
fn limit_of(test: Opcode) -> (Opcode, bool) {
    let (order, limits) = match test {
        Opcode::CompareUnsigned(order) => (order, [Opcode::MinUnsigned, Opcode::MaxUnsigned]),
        Opcode::Compare(order) => (order, [Opcode::Min, Opcode::Max]),
        _ => unreachable!("a key is compared"),
    };
    let is_greater = matches!(order, CompareOp::Greater | CompareOp::GreaterEqual);
    (limits[usize::from(is_greater)], matches!(order, CompareOp::Less | CompareOp::Greater))
}
