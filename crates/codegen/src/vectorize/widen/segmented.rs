//! Scans of the recurrences of dynamic programs and of runs: `x = min(x + 1, b)`, `x = c ? 0 : x + a`,
//! and both at once. Each iteration is a function `x -> linked ? join(x + step, term) : term`, and two
//! such functions compose to a third (Blelloch).

use super::Widener;
use super::values::Wide;
use crate::build::{Builder, Emit, identity};
use crate::low::*;

const DEEPEST: usize = 8;
/// All lanes' steps together stay far from overflow.
const LONGEST_STEP: i64 = 1 << 20;

/// One operation on the way from the parameter to its next value.
#[derive(Clone, Copy)]
enum Link {
    Join(Value),
    /// Adds a constant to a minimum or a maximum, in the direction in which it loses.
    Step(i64),
    /// Where a condition has this outcome, the value takes the place of all before.
    Reset(Value, bool, Value),
}

pub(super) struct Chain {
    /// `Add`, `Min` or `Max`.
    join: Opcode,
    links: Vec<Link>,
}

impl Chain {
    fn step(&self) -> i64 {
        self.links.iter().map(|it| if let Link::Step(step) = it { *step } else { 0 }).sum()
    }
}

impl Builder {
    /// A sum that saturates: a candidate that would overflow has lost anyway.
    fn stepped(&mut self, join: Opcode, value: Value, step: impl Fn(i64) -> i64) -> Value {
        let ty = self.ty(value);
        let steps = Vec::from_iter((0..ty.lanes.into()).map(step));
        if steps.iter().all(|&it| it == 0) {
            return value;
        }
        let range = Range::signed(ty.scalar);
        let worst = if join == Opcode::Min { range.high } else { range.low };
        let mut constant = |bits: Vec<i64>| match bits[..] {
            [only] => self.bits(ty, only),
            _ => self.vector(ty.scalar, bits),
        };
        let (limit, steps) =
            (constant(steps.iter().map(|it| worst - it).collect()), constant(steps));
        let kept = self.combine(join, value, limit);
        self.binary(Opcode::Add, kept, steps)
    }

    /// Each lane's function composed with those of the lanes before it.
    fn composed(
        &mut self,
        chain: &Chain,
        mut terms: Value,
        mut linked: Option<Value>,
    ) -> (Value, Option<Value>) {
        let ty = self.ty(terms);
        for distance in (0..ty.lanes.ilog2()).map(|it| 1 << it) {
            let takes = |lane: i64| lane / distance % 2 == 1;
            let source =
                |lane: i64| if takes(lane) { lane / distance * distance - 1 } else { lane };
            let mut earlier = self.with_lanes_from(terms, source);
            earlier =
                self.stepped(chain.join, earlier, |lane| (lane - source(lane)) * chain.step());
            if chain.join == Opcode::Add {
                earlier = self.weighted(earlier, |lane| takes(lane).into());
            }
            let joined = self.combine(chain.join, terms, earlier);
            terms = linked.map_or(joined, |linked| self.select(linked, joined, terms));
            linked = linked.map(|own| {
                let earlier = self.with_lanes_from(own, source);
                self.binary(Opcode::And, own, earlier)
            });
        }
        (terms, linked)
    }

    fn with_lanes_from(&mut self, vector: Value, source: impl Fn(i64) -> i64) -> Value {
        let ty = self.ty(vector);
        let size = i64::from(ty.scalar.bytes());
        if (0..ty.lanes.into()).any(|lane| source(lane) * size / 16 != lane * size / 16) {
            return self.picked(&[vector], size, |lane| (0, source(lane)));
        }
        let picked = self.picked_bytes(&[vector], |byte| {
            Some((0, (source(byte / size) * size + byte % size) % 16))
        });
        self.bitcast(picked, ty.scalar)
    }
}

impl Widener<'_, '_> {
    pub(super) fn chain_of(&self, position: usize) -> Option<Chain> {
        use Opcode::*;
        let (plan, parameter) = (self.plan, self.plan.repeated.parameters[position]);
        let (mut value, mut ops) = (self.next_value(position), Vec::new());
        while value != parameter {
            let op = plan.old.op(value).filter(|_| ops.len() < DEEPEST)?;
            let mut serial = (0..op.operands.len()).filter(|&it| plan.is_serial(op.operands[it]));
            let (Some(side), None) = (serial.next(), serial.next()) else { return None };
            ops.push((op, side));
            value = op.operands[side];
        }
        let join =
            ops.iter().map(|it| it.0.opcode).find(|it| matches!(it, Min | Max)).unwrap_or(Add);
        let link = |&(op, side): &(&Op, usize)| match op.opcode {
            Select if side > 0 => {
                Some(Link::Reset(op.operands[0], side == 2, op.operands[3 - side]))
            }
            own if own == join => Some(Link::Join(op.operands[1 - side])),
            Add if op.exact => {
                let step = plan.old.bits(op.operands[1 - side])?;
                let loss = if join == Min { step } else { step.checked_neg()? };
                (0..LONGEST_STEP).contains(&loss).then_some(Link::Step(step))
            }
            _ => None,
        };
        Some(Chain { join, links: ops.iter().rev().map(link).collect::<Option<_>>()? })
    }

    /// The terms of each iteration's function, and the lanes that depend on the one before.
    fn functions(&mut self, chain: &Chain, lane: Scalar) -> (Vec<Value>, Option<Vec<Value>>) {
        let (ty, count) = (self.part_type(lane), self.part_count(lane));
        let none = vec![identity(self.builder(), chain.join, ty); count];
        let (mut terms, mut linked) = (none.clone(), None::<Wide>);
        for &link in &chain.links {
            terms = match link {
                Link::Join(term) if terms == none => self.data(term),
                Link::Join(term) => {
                    let pairs = terms.into_iter().zip(self.data(term));
                    pairs.map(|(all, own)| self.builder().combine(chain.join, all, own)).collect()
                }
                Link::Step(_) if terms == none => terms,
                Link::Step(step) => terms
                    .into_iter()
                    .map(|it| self.builder().stepped(chain.join, it, |_| step))
                    .collect(),
                Link::Reset(condition, outcome, value) => {
                    let (holds, values) = (self.condition_for(condition, lane), self.data(value));
                    let keeps = if outcome { self.inverted(&holds) } else { holds };
                    let all = linked.map(|earlier| self.combined(Opcode::And, &earlier, &keeps));
                    linked = Some(all.unwrap_or(keeps.clone()));
                    self.blend(&keeps, &terms, &values)
                }
            };
        }
        (terms, linked.map(|mask| self.fitted(&mask, lane)))
    }

    /// The parameter in each lane, its next value there, and that of the last lane.
    pub(super) fn scan_chain(
        &mut self,
        chain: &Chain,
        mut so_far: Value,
    ) -> ([Vec<Value>; 2], Value) {
        let (lane, mut parts) = (self.builder().ty(so_far).scalar, [Vec::new(), Vec::new()]);
        let (terms, linked) = self.functions(chain, lane);
        for (part, terms) in terms.into_iter().enumerate() {
            let ty = self.builder().ty(terms);
            let (terms, linked) =
                self.builder().composed(chain, terms, linked.as_ref().map(|it| it[part]));
            let start = self.builder().op(Opcode::Splat, ty, &[so_far]);
            let mut last = |vector: Value| self.extract(&[vector], u32::from(ty.lanes) - 1);
            let (last_term, last_link) = (last(terms), linked.map(last));
            let (builder, lanes) = (self.builder(), i64::from(ty.lanes));
            let last_link = last_link.map(|it| builder.convert(it, Scalar::I32));
            let mut apply = |first: Value, terms: Value, linked: Option<Value>, ahead: i64| {
                let grown =
                    builder.stepped(chain.join, first, |lane| (lane + ahead) * chain.step());
                let joined = builder.combine(chain.join, terms, grown);
                linked.map_or(joined, |linked| builder.select(linked, joined, terms))
            };
            let after = apply(start, terms, linked, 1);
            so_far = apply(so_far, last_term, last_link, lanes);
            parts[0].push(builder.op(Opcode::Slide, ty, &[start, after]));
            parts[1].push(after);
        }
        (parts, so_far)
    }
}
