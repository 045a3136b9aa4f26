//! What follows from the induction variable alone: induction variables, values that an earlier
//! iteration's induction variable gives, tests that amount to a bound, and subscripts for as long
//! as they do not wrap.

use scoplab_ir::CompareOp::{self, *};

use super::UNBOUNDED;
use super::flatten::Flattener;
use super::guards::Guard;
use crate::build::{float_bits, negated};
use crate::low::*;
use crate::rewrite::stride;

/// The iterations that are worth peeling for a wrap-around variable.
const MOST_PEELED: u32 = 3;
/// A subscript that grows faster is meant to wrap.
const STEEPEST_SUBSCRIPT: u64 = 1 << 10;
/// Smaller ones repeat within a vector, or wrap too often.
const SMALLEST_RING: i64 = 64;
/// A shorter one does not repay the start of a kernel.
const SHORTEST_ROW: i64 = 8;
/// The positions of iterations must fit 32-bit lanes.
const MOST_POSITIONS: i64 = (1 << 31) - 256;

impl Flattener<'_> {
    /// Defines the induction variable, at the top of the loop.
    pub fn begin(&mut self, start: Value, end: Value, step: i64) -> InductionVariable {
        let value = self.builder.bind(Type::I64);
        let (low, high) = (self.builder.body.range(start).low, self.builder.body.range(end).high);
        self.builder.body.set_range(value, Range { low, high: high.saturating_sub(1).max(low) });
        self.copies.extend(self.looped.induction().map(|old| (old.value, value)));
        *self.induction.insert(InductionVariable { value, start, end, step })
    }

    pub(super) fn induction(&self) -> InductionVariable {
        self.induction.expect("the loop has begun")
    }

    /// The induction variable at which the kernel stops.
    pub fn end(&mut self, end: Value, has_positions: bool) -> Value {
        let InductionVariable { start, .. } = self.induction();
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
        let InductionVariable { value: induction, start, step, .. } = self.induction();
        for (position, (&parameter, &next)) in looped.parameters.iter().zip(yielded).enumerate() {
            let range = old.range(next).union(self.builder.body.range(initial[position]));
            self.builder.body.set_range(parameters[position], range);
            let increment = self
                .increment(next, parameter)
                .or_else(|| self.increment_between_resets(next, parameter));
            let closed = match increment.filter(|_| step == 1) {
                Some((increment, exact)) => {
                    let body = &self.builder.body;
                    let total = increment.times(&body.difference(induction, start));
                    let sum = body.polynomial(initial[position]).plus(1, &total);
                    let operands = Operands::from_slice(&[self.builder.evaluate_polynomial(&sum)]);
                    Some(
                        self.builder
                            .apply(Op { opcode: Opcode::Convert, operands, exact }, old.ty(next)),
                    )
                }
                None if step == 1
                    && let Some(odd) = self.toggled(next, parameter, initial[position]) =>
                {
                    let done = self.builder.binary(Opcode::Subtract, induction, start);
                    let done = self.builder.convert(done, Scalar::I32);
                    let is_odd = self.builder.with_bits(Opcode::And, done, 1);
                    Some(self.builder.select(is_odd, odd, initial[position]))
                }
                None if !self.restarts && old.reads(&looped.body, parameter) => {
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

    /// The second value of a variable that takes two in turn, as by `sign = -sign` or `side ^= 1`.
    fn toggled(&mut self, next: Value, parameter: Value, first: Value) -> Option<Value> {
        let (old, ty) = (self.source.body, self.source.body.ty(next));
        let op = old.op(next)?;
        let is_fixed = |it: Value| !self.inside.contains(it);
        let toggles = match (op.opcode, &op.operands[..]) {
            (Opcode::Negate, &[own]) => own == parameter,
            (Opcode::Xor, &[own, other]) => own == parameter && is_fixed(other),
            (Opcode::Subtract, &[other, own]) => {
                own == parameter && is_fixed(other) && !ty.is_float()
            }
            (Opcode::Multiply, &[own, other]) => {
                let minus_one = if ty.is_float() { float_bits(ty.scalar, -1.0) } else { -1 };
                // A product may change a NaN.
                own == parameter
                    && old.bits(other) == Some(minus_one)
                    && self.builder.body.bits(first).is_some()
            }
            (Opcode::Compare(Equal), &[own, other]) => {
                own == parameter
                    && old.bits(other) == Some(0)
                    && self.builder.body.is_boolean(first)
            }
            _ => false,
        };
        let operands = op.operands.iter().filter(|_| toggles);
        let operands: Operands =
            operands.map(|&it| if it == parameter { first } else { self.get(it) }).collect();
        toggles.then(|| self.builder.apply(Op { operands, ..*op }, ty))
    }

    /// For a variable that is set back once it reaches a limit.
    fn increment_between_resets(
        &mut self,
        next: Value,
        parameter: Value,
    ) -> Option<(Polynomial, bool)> {
        let choice: [Value; 3] = self.source.body.operands_of(next, Opcode::Select)?;
        let compared = &self.source.body.op(choice[0])?.operands;
        let is_limit = compared.iter().any(|&it| !self.inside.contains(it))
            && self.source.body.depends_on(choice[0], parameter);
        let kept = [1, 2].into_iter().filter(|&it| choice[it] != parameter && is_limit);
        let (kept, increment) = kept
            .filter_map(|it| Some((it, self.increment(choice[it], parameter)?)))
            .find(|it| matches!(it.1.0.as_constant(), Some(1 | -1)))?;
        self.could_restart = true;
        self.resets.extend(self.restarts.then_some((next, kept)));
        self.restarts.then_some(increment)
    }

    /// The next value of such a variable. The kernel stops before it is set back.
    pub fn until_reset(&mut self, next: Value, kept: usize) -> Option<Value> {
        let choice: [Value; 3] = self.source.body.operands_of(next, Opcode::Select)?;
        let condition = self.get(choice[0]);
        let holds = self.guard_of(condition);
        let resets = if kept == 1 { self.guards.not(holds) } else { holds };
        self.bound_by(resets)?;
        Some(self.get(choice[kept]))
    }

    /// The quotient or remainder of a position by an invariant, as in a flat loop over rows and
    /// columns. The kernel stops at the end of the row.
    pub fn within_row(&mut self, op: &Op, ty: Type) -> Option<Value> {
        use Opcode::*;
        let &[position, size] = &op.operands[..] else { return None };
        let is_row = op.opcode.is_division() && !ty.is_float() && self.is_invariant(size);
        (is_row && self.inner_depth == 0 && self.rate(position)? == 1).then_some(())?;
        self.could_restart = true;
        self.restarts.then_some(())?;
        let is_signed = matches!(op.opcode, Divide | Remainder);
        let first = self.extended_start(position, 1, is_signed);
        let size = match is_signed || ty == Type::I64 {
            true => self.builder.convert(size, Scalar::I64),
            false => self.builder.op(ZeroExtend, Type::I64, &[size]),
        };
        let length = self.builder.with_bits(Max, size, 1);
        let row = self.builder.binary(Divide, first, length);
        self.is_invariant(row).then_some(())?;
        let conditions = [(first, 0), (size, SHORTEST_ROW)]
            .map(|(it, least)| self.builder.compare_bits(GreaterEqual, it, least));
        self.conditions.extend(conditions);
        let before = self.builder.binary(Multiply, row, length);
        let column = self.builder.binary(Subtract, first, before);
        let room = self.builder.binary(Subtract, length, column);
        self.stop_within(room, 1);
        let InductionVariable { value: induction, start, .. } = self.induction();
        let value = match op.opcode {
            Divide | DivideUnsigned => row,
            _ => {
                let body = &self.builder.body;
                let sum = body.polynomial(column).plus(1, &body.difference(induction, start));
                self.builder.evaluate_polynomial(&sum)
            }
        };
        let operands = Operands::from_slice(&[value]);
        Some(self.builder.apply(Op { opcode: Convert, operands, exact: is_signed }, ty))
    }

    /// A subscript into a ring, in the first iteration, and its rate. The kernel stops before it wraps.
    fn within_ring(&mut self, subscript: Value) -> Option<(Value, i64)> {
        let op = self.builder.body.op(subscript).filter(|op| op.operands.len() == 2)?.clone();
        let (position, mask) = (op.operands[0], op.operands[1]);
        let rate = self.rate(position).filter(|rate| rate.abs() == 1 && self.is_invariant(mask))?;
        if op.opcode == Opcode::ShiftRight {
            return self.within_block(subscript, position, mask, rate);
        }
        let is_mask =
            |&bits: &i64| (SMALLEST_RING - 1..1 << 30).contains(&bits) && bits & (bits + 1) == 0;
        let mask =
            self.builder.body.bits(mask).filter(|it| op.opcode == Opcode::And && is_mask(it))?;
        self.could_restart = true;
        let first =
            self.restarts.then(|| self.at_start(subscript)).filter(|&it| self.is_invariant(it))?;
        let (first, size) = (self.builder.convert(first, Scalar::I64), self.builder.long(mask + 1));
        let room = if rate > 0 {
            self.builder.binary(Opcode::Subtract, size, first)
        } else {
            self.builder.with_bits(Opcode::Add, first, 1)
        };
        self.stop_within(room, 1);
        Some((first, rate))
    }

    /// The same for the number of a long block, as in `i >> 10`, which stays until the next begins.
    fn within_block(
        &mut self,
        block: Value,
        position: Value,
        count: Value,
        rate: i64,
    ) -> Option<(Value, i64)> {
        let size =
            1 << self.builder.body.bits(count).filter(|it| (8..30).contains(it) && rate == 1)?;
        self.could_restart = true;
        let first = self.restarts.then(|| self.at_start(block))?;
        let position = self.extended_start(position, rate, true);
        let (used, size) =
            (self.builder.with_bits(Opcode::And, position, size - 1), self.builder.long(size));
        let room = self.builder.binary(Opcode::Subtract, size, used);
        self.stop_within(room, 1);
        Some((first, 0))
    }

    /// A value as it was so many iterations ago, if the induction variable gives it; and how far
    /// back that reaches.
    fn as_of_earlier(&mut self, value: Value, lag: u32, steps: &mut u32) -> Option<(Value, u32)> {
        let (looped, old, induction) = (self.looped, self.source.body, self.induction());
        *steps = steps.checked_sub(1)?;
        if looped.induction().is_some_and(|it| it.value == value) {
            let back = self.builder.long(-i64::from(lag) * induction.step);
            let operands = Operands::from_slice(&[induction.value, back]);
            return Some((
                self.builder.apply(Op { opcode: Opcode::Add, operands, exact: true }, Type::I64),
                lag,
            ));
        }
        if !self.inside.contains(value) {
            return Some((self.get(value), lag));
        }
        if let Some(position) = looped.parameters.iter().position(|&it| it == value) {
            let is_near = looped.induction().is_some() && lag < MOST_PEELED;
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

    /// What a value grows by with each unit of the induction variable, modulo the range of its
    /// type.
    fn rate(&self, value: Value) -> Option<i64> {
        let unit = InductionVariable { step: 1, ..self.induction() };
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
            None => self.induction().start,
        }
    }

    /// Stops the kernel before an invariant `room`, which shrinks at this rate, is used up.
    fn stop_within(&mut self, room: Value, rate: i64) {
        let (start, builder) = (self.induction().start, &mut self.builder);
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
            .all(|it| it == self.induction().value || self.is_invariant(it));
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

    /// An address in which the 32-bit subscripts that move evenly are linear in the induction
    /// variable.
    pub fn unwrapped_address(&mut self, base: Value) -> Value {
        let (address, InductionVariable { value: induction, start, .. }) =
            (self.builder.body.polynomial(base), self.induction());
        let unwrapped = address.mapped(|atom| {
            let extended = self.builder.body.operands_of::<1>(atom, Opcode::ZeroExtend);
            let subscript = extended.map_or(atom, |[subscript]| subscript);
            let rate = self
                .rate(subscript)
                .filter(|rate| (1..=STEEPEST_SUBSCRIPT).contains(&rate.unsigned_abs()));
            let (first, rate) = match rate.filter(|_| self.builder.ty(subscript) == Type::I32) {
                Some(rate) => (self.extended_start(subscript, rate, extended.is_none()), rate),
                None if let Some(ring) = self.within_ring(subscript) => ring,
                None => return Polynomial::atom(atom),
            };
            self.builder
                .body
                .polynomial(first)
                .plus(rate, &self.builder.body.difference(induction, start))
        });
        if unwrapped == address { base } else { self.builder.evaluate_polynomial(&unwrapped) }
    }

    /// Stops the kernel before these lanes leave, if a comparison with the induction variable tells
    /// when.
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
        let (stays, none) =
            (self.builder.op(stays, Type::I32, &[left, right]), self.builder.long(0));
        let (from, to) = if closing > 0 { (left, right) } else { (right, left) };
        let room = self.builder.binary(Opcode::Subtract, to, from);
        let room = self.builder.with_bits(Opcode::Add, room, matches!(test, Less | Greater).into());
        let room = self.builder.select(stays, room, none);
        self.stop_within(room, closing.abs());
        Some(())
    }
}
