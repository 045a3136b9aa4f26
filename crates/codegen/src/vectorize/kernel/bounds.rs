//! What follows from the counter alone: induction variables, values that an earlier iteration's
//! counter gives, tests that amount to a bound, and subscripts for as long as they do not wrap.

use scoplab_ir::CompareOp::{self, *};

use super::UNBOUNDED;
use super::flatten::Flattener;
use super::guards::Guard;
use crate::build::negated;
use crate::low::*;
use crate::vectorize::stride::stride;

/// The iterations that are worth peeling for a wrap-around variable.
const MOST_PEELED: u32 = 3;
/// A subscript that grows faster is meant to wrap.
const STEEPEST_SUBSCRIPT: u64 = 1 << 10;
/// The positions of iterations must fit 32-bit lanes.
const MOST_POSITIONS: i64 = (1 << 31) - 256;

impl Flattener<'_> {
    /// Defines the counter, at the top of the loop.
    pub fn begin(&mut self, start: Value, end: Value, step: i64) -> Counter {
        let value = self.builder.bind(Type::I64);
        let (low, high) = (self.builder.body.range(start).low, self.builder.body.range(end).high);
        self.builder.body.set_range(value, Range { low, high: high.saturating_sub(1).max(low) });
        self.copies.extend(self.looped.counter().map(|old| (old.value, value)));
        *self.counter.insert(Counter { value, start, end, step })
    }

    fn counter(&self) -> Counter {
        self.counter.expect("the loop has begun")
    }

    /// The counter at which the kernel stops.
    pub fn end(&mut self, end: Value, has_positions: bool) -> Value {
        let Counter { start, .. } = self.counter();
        let most = self.builder.body.greatest_distance(start, end);
        if has_positions && most.is_none_or(|most| most > MOST_POSITIONS) {
            self.limits.push(self.builder.with_bits(Opcode::Add, start, MOST_POSITIONS));
        }
        self.limits.iter().fold(end, |end, &limit| self.builder.binary(Opcode::Min, end, limit))
    }

    pub fn bind_parameters(&mut self, parameters: &[Value], initial: &[Value]) {
        let (looped, old) = (self.looped, self.source.body);
        self.set_all(&looped.parameters, parameters);
        let Exit::Yield(yielded) = &looped.body.exit else { return };
        let Counter { value: counter, start, step, .. } = self.counter();
        for (position, (&parameter, &next)) in looped.parameters.iter().zip(yielded).enumerate() {
            let range = old.range(next).union(self.builder.body.range(initial[position]));
            self.builder.body.set_range(parameters[position], range);
            let closed = match self.increment(next, parameter).filter(|_| step == 1) {
                Some((increment, exact)) => {
                    let body = &self.builder.body;
                    let total = increment.times(&body.difference(counter, start));
                    let sum = body.polynomial(initial[position]).plus(1, &total);
                    let operands = Operands::from_slice(&[self.builder.evaluate_polynomial(&sum)]);
                    Some(
                        self.builder
                            .apply(Op { opcode: Opcode::Convert, operands, exact }, old.ty(next)),
                    )
                }
                None if old.reads(&looped.body, parameter) => {
                    self.as_of_earlier(parameter, 0, &mut 40).map(|(value, lag)| {
                        self.peeled = self.peeled.max(lag);
                        value
                    })
                }
                None => None,
            };
            self.copies.extend(closed.map(|closed| (parameter, closed)));
        }
    }

    /// What an integer is greater by than a parameter, if that is invariant, and whether it never wraps.
    fn increment(&mut self, value: Value, parameter: Value) -> Option<(Polynomial, bool)> {
        let old = self.source.body;
        let (mut value, mut total, mut exact) = (value, Polynomial::default(), true);
        while value != parameter {
            let op = old.op(value).filter(|_| !old.ty(value).is_float())?;
            let (inner, term, sign) = match (op.opcode, &op.operands[..]) {
                (Opcode::Add, &[term, inner]) if !self.inside.contains(term) => (inner, term, 1),
                (Opcode::Add, &[inner, term]) if !self.inside.contains(term) => (inner, term, 1),
                (Opcode::Subtract, &[inner, term]) if !self.inside.contains(term) => {
                    (inner, term, -1)
                }
                _ => return None,
            };
            let term = self.get(term);
            (value, total, exact) =
                (inner, total.plus(sign, &self.builder.body.polynomial(term)), exact && op.exact);
        }
        Some((total, exact))
    }

    /// A value as it was so many iterations ago, if the counter gives it; and how far back that reaches.
    fn as_of_earlier(&mut self, value: Value, lag: u32, steps: &mut u32) -> Option<(Value, u32)> {
        let (looped, old, counter) = (self.looped, self.source.body, self.counter());
        *steps = steps.checked_sub(1)?;
        if looped.counter().is_some_and(|it| it.value == value) {
            let back = self.builder.long(-i64::from(lag) * counter.step);
            let operands = Operands::from_slice(&[counter.value, back]);
            return Some((
                self.builder.apply(Op { opcode: Opcode::Add, operands, exact: true }, Type::I64),
                lag,
            ));
        }
        if !self.inside.contains(value) {
            return Some((self.get(value), lag));
        }
        if let Some(position) = looped.parameters.iter().position(|&it| it == value) {
            let is_near = looped.counter().is_some() && lag < MOST_PEELED;
            return self
                .as_of_earlier(looped.body.exit.values()[position], lag + 1, steps)
                .filter(|_| is_near);
        }
        let op = old
            .op(value)
            .filter(|op| !old.ty(value).is_float() && !old.may_trap(op, old.ty(value)))?;
        let operands: Vec<(Value, u32)> = op
            .operands
            .iter()
            .map(|&it| self.as_of_earlier(it, lag, steps))
            .collect::<Option<_>>()?;
        let lag = operands.iter().map(|it| it.1).max()?;
        let operands = operands.iter().map(|it| it.0).collect();
        Some((self.builder.apply(Op { operands, ..*op }, old.ty(value)), lag))
    }

    /// What a value grows by with each unit of the counter, modulo the range of its type.
    fn rate(&self, value: Value) -> Option<i64> {
        let unit = Counter { step: 1, ..self.counter() };
        stride(&self.builder.body, value, unit, &|value| self.is_invariant(value), &mut 200)
    }

    /// A value that has a rate, in the first iteration.
    fn at_start(&mut self, value: Value) -> Value {
        match self.builder.body.op(value).cloned() {
            _ if self.is_invariant(value) => value,
            Some(op) => {
                let operands = op.operands.iter().map(|&it| self.at_start(it)).collect();
                self.builder.apply(Op { operands, exact: false, ..op }, self.builder.ty(value))
            }
            None => self.counter().start,
        }
    }

    /// Stops the kernel before an invariant `room`, which shrinks at this rate, is used up.
    fn stop_within(&mut self, room: Value, rate: i64) {
        let (start, builder) = (self.counter().start, &mut self.builder);
        let room = builder.with_bits(Opcode::Max, room, 0);
        let room = builder.with_bits(Opcode::Min, room, UNBOUNDED);
        let padded = builder.with_bits(Opcode::Add, room, rate - 1);
        let units = builder.with_bits(Opcode::DivideUnsigned, padded, rate);
        self.limits.push(builder.binary(Opcode::Add, start, units));
    }

    /// An integer that has a rate, as an `I64` in the first iteration. The kernel stops before it wraps.
    fn extended_start(&mut self, value: Value, rate: i64, is_signed: bool) -> Value {
        let first = self.at_start(value);
        if self.builder.ty(value) == Type::I64 {
            return first;
        }
        let opcode = if is_signed { Opcode::Convert } else { Opcode::ZeroExtend };
        let first = self.builder.op(opcode, Type::I64, &[first]);
        let is_linear = self
            .builder
            .body
            .polynomial(value)
            .atoms()
            .all(|it| it == self.counter().value || self.is_invariant(it));
        if rate != 0 && !(is_linear && (is_signed || self.builder.body.range(value).low >= 0)) {
            let range =
                if is_signed { Range::signed(Scalar::I32) } else { Range::unsigned(Scalar::I32) };
            let past = self.builder.long(if rate > 0 { range.high + 1 } else { range.low - 1 });
            let (from, to) = if rate > 0 { (first, past) } else { (past, first) };
            let room = self.builder.binary(Opcode::Subtract, to, from);
            self.stop_within(room, rate.abs());
        }
        first
    }

    /// An address in which the 32-bit subscripts that move evenly are linear in the counter.
    pub fn unwrapped_address(&mut self, base: Value) -> Value {
        let (address, Counter { value: counter, start, .. }) =
            (self.builder.body.polynomial(base), self.counter());
        let unwrapped = address.mapped(|atom| {
            let extended = self.builder.body.operands_of::<1>(atom, Opcode::ZeroExtend);
            let subscript = extended.map_or(atom, |[subscript]| subscript);
            let rate = self
                .rate(subscript)
                .filter(|rate| (1..=STEEPEST_SUBSCRIPT).contains(&rate.unsigned_abs()));
            let Some(rate) = rate.filter(|_| self.builder.ty(subscript) == Type::I32) else {
                return Polynomial::atom(atom);
            };
            let first = self.extended_start(subscript, rate, extended.is_none());
            self.builder
                .body
                .polynomial(first)
                .plus(rate, &self.builder.body.difference(counter, start))
        });
        if unwrapped == address { base } else { self.builder.evaluate_polynomial(&unwrapped) }
    }

    /// Stops the kernel before these lanes leave, if a comparison with the counter tells when.
    pub fn bound_by(&mut self, leaving: Guard) -> Option<()> {
        let [condition] = self.guards.conditions(leaving)[..] else { return None };
        let leaves_if_so = self.guards.sides(leaving, condition)[0] == Guard::ALWAYS;
        let op = self.builder.body.op(condition)?.clone();
        let (Opcode::Compare(test) | Opcode::CompareUnsigned(test)) = op.opcode else {
            return None;
        };
        let (left, right) = (op.operands[0], op.operands[1]);
        let rates = [self.rate(left)?, self.rate(right)?];
        let is_gentle = rates.iter().all(|rate| rate.unsigned_abs() < 1 << 20);
        let closing = (is_gentle && !self.builder.ty(left).is_float() && rates[0] * rates[1] <= 0)
            .then(|| rates[0] - rates[1])?;
        let test: CompareOp = if leaves_if_so { test } else { negated(test) };
        let is_closing = match test {
            Less | LessEqual => closing < 0,
            Greater | GreaterEqual => closing > 0,
            Equal => closing != 0,
            NotEqual => false,
        };
        is_closing.then_some(())?;
        let is_signed = matches!(op.opcode, Opcode::Compare(_));
        let left = self.extended_start(left, rates[0], is_signed);
        let right = self.extended_start(right, rates[1], is_signed);
        let stays = if is_signed || test == Equal {
            Opcode::Compare(negated(test))
        } else {
            Opcode::CompareUnsigned(negated(test))
        };
        self.conditions.push(self.builder.op(stays, Type::I32, &[left, right]));
        let (from, to) = if closing > 0 { (left, right) } else { (right, left) };
        let room = self.builder.binary(Opcode::Subtract, to, from);
        let room = self.builder.with_bits(Opcode::Add, room, matches!(test, Less | Greater).into());
        self.stop_within(room, closing.abs());
        Some(())
    }
}
