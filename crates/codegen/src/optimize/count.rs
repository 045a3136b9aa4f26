//! Finds the loops of the source that count, and writes their induction variables in closed form.

use scoplab_ir::CompareOp;

use crate::build::{Builder, Emit, Writes, mirrored};
use crate::low::*;
use crate::rewrite::{Copier, Inside};

/// In such steps, no run lasts until 64 bits wrap.
const LONGEST_SLOW_STEP: i64 = 256;

/// A parameter that grows by the same amount each iteration.
#[derive(Clone, Copy)]
struct Induction {
    position: usize,
    increment: Value,
    /// It never wraps.
    exact: bool,
}

/// `induction + step` compared with `limit`.
struct Test {
    induction: Induction,
    step: i64,
    op: CompareOp,
    is_unsigned: bool,
    limit: Value,
    /// What it adds to the next value: minus the step in `while (n--)`, and 3 in `i + 3 < n`.
    lead: i64,
}

pub(super) fn recognize<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (Control::While(test), Exit::Yield(yielded)) = (repeated.control, &repeated.body.exit)
    else {
        return None;
    };
    let (old, inside) = (copier.old, Inside::of(repeated));
    let induction = |position: usize| {
        let op = old.op(yielded[position]).filter(|op| op.opcode == Opcode::Add)?;
        let own = op.operands.iter().position(|&value| value == repeated.parameters[position])?;
        let increment = op.operands[1 - own];
        let is_integer = !old.ty(increment).is_float();
        (is_integer && !inside.contains(increment)).then_some(Induction {
            position,
            increment,
            exact: op.exact,
        })
    };
    let inductions: Vec<Induction> = (0..yielded.len()).filter_map(induction).collect();
    let test = Test::of(old, test, repeated, &inductions, &inside)?;
    let (mut initial, limit) = (copier.get_all(&repeated.initial), copier.get(test.limit));
    let (start, end) = test.range(&mut copier.builder, initial[test.induction.position], limit)?;
    let increments: Vec<Value> = inductions.iter().map(|it| copier.get(it.increment)).collect();
    let firsts = initial.clone();
    let set_inductions = |builder: &mut Builder, values: &mut [Value], iv: Value| {
        for (induction, &increment) in inductions.iter().zip(&increments) {
            let iterations = builder.body.difference(iv, start);
            let total = builder.body.polynomial(increment).times(&iterations);
            let first = firsts[induction.position];
            let sum = builder.body.polynomial(first).plus(1, &total);
            let operands = Operands::from_slice(&[builder.evaluate_polynomial(&sum)]);
            let truncation = Op { opcode: Opcode::Convert, operands, exact: induction.exact };
            values[induction.position] = builder.apply(truncation, builder.ty(first));
        }
    };
    let (range, notes) = ((start, end, 1), repeated.notes.clone());
    initial = copier.counted(range, &initial, Writes::of(repeated), notes, |copier, iv, values| {
        let mut values = values.to_vec();
        set_inductions(&mut copier.builder, &mut values, iv);
        copier.iteration(repeated, iv, &values)
    });
    set_inductions(&mut copier.builder, &mut initial, end);
    Some(initial)
}

impl Test {
    fn of(
        body: &Body,
        test: Value,
        repeated: &Loop,
        inductions: &[Induction],
        inside: &Inside,
    ) -> Option<Test> {
        let (compare, yielded) = (body.op(test)?, repeated.body.exit.values());
        let (Opcode::Compare(op) | Opcode::CompareUnsigned(op)) = compare.opcode else {
            return None;
        };
        let (op, next, limit) = match compare.operands[..] {
            [next, limit] if !inside.contains(limit) => (op, next, limit),
            [limit, next] if !inside.contains(limit) => (mirrored(op), next, limit),
            _ => return None,
        };
        // An `int` that is compared with a `long` is extended first.
        let extended =
            body.operands_of(next, Opcode::Convert).filter(|_| body.ty(next) == Type::I64);
        let is_next = |it: &&Induction| {
            yielded[it.position] == next || (it.exact && extended == Some([yielded[it.position]]))
        };
        let lags = |it: &&Induction| {
            repeated.parameters[it.position] == next
                && matches!(body.bits(it.increment), Some(1 | -1))
                && !matches!(op, CompareOp::LessEqual | CompareOp::GreaterEqual)
        };
        let is_unsigned = matches!(compare.opcode, Opcode::CompareUnsigned(_));
        let lead = |it: &Induction| match () {
            () if is_next(&it) => Some(0),
            () if lags(&it) => body.bits(it.increment).map(|step| -step),
            () if let Some(sum) = body.op(next).filter(|op| op.opcode == Opcode::Add)
                && if is_unsigned { body.ty(next) == Type::I64 } else { it.exact && sum.exact }
                && body.ty(next) == body.ty(it.increment) =>
            {
                body.difference(next, yielded[it.position])
                    .as_constant()
                    .filter(|lead| (1..1 << 10).contains(lead))
            }
            () => None,
        };
        let (induction, lead) =
            inductions.iter().filter_map(|it| Some((*it, lead(it)?))).min_by_key(|it| it.1 != 0)?;
        let step = body
            .bits(induction.increment)
            .filter(|step| (1..1 << 30).contains(&step.unsigned_abs()))?;
        Some(Test { induction, step, op, is_unsigned, limit, lead })
    }

    /// The bounds of an induction variable that makes as many iterations, in steps of one.
    fn range(&self, builder: &mut Builder, first: Value, limit: Value) -> Option<(Value, Value)> {
        use CompareOp::*;
        let ty = builder.ty(limit);
        let first = builder.convert(first, ty.scalar);
        let operands = Operands::from_slice(&[first, builder.bits(ty, self.lead)]);
        let first = builder.apply(
            Op {
                opcode: Opcode::Add,
                operands,
                exact: self.lead > 0 && self.induction.exact && !self.is_unsigned,
            },
            ty,
        );
        let (low, high, op) =
            if self.step > 0 { (first, limit, self.op) } else { (limit, first, mirrored(self.op)) };
        let is_exact = self.induction.exact && !self.is_unsigned;
        let stride = self.step.abs();
        let compare = if self.is_unsigned {
            Opcode::CompareUnsigned(self.op)
        } else {
            Opcode::Compare(self.op)
        };
        let entry = builder.op(compare, Type::I32, &[first, limit]);
        let reversed = match compare {
            Opcode::CompareUnsigned(op) => Opcode::CompareUnsigned(mirrored(op)),
            _ => Opcode::Compare(mirrored(self.op)),
        };
        let entry_reversed = builder.op(reversed, Type::I32, &[limit, first]);
        let is_guarded = builder.truth(entry).or(builder.truth(entry_reversed)) == Some(true);
        // Otherwise the variable might step or wrap past the limit, and the loop go on.
        let is_far_from_wrapping = ty == Type::I64
            && (1..=LONGEST_SLOW_STEP).contains(&self.step)
            && builder.body.range(first).is_within(Range { low: 0, high: 1 << 62 });
        let must_stop = match op {
            Less => is_exact || stride == 1 || is_far_from_wrapping,
            LessEqual => is_exact || is_far_from_wrapping,
            NotEqual => stride == 1,
            _ => false,
        };
        if !is_guarded || !must_stop {
            return None;
        }
        if is_exact && self.step == 1 && (op == Less || (op == LessEqual && ty == Type::I32)) {
            let [start, end] = [low, high].map(|bound| builder.convert(bound, Scalar::I64));
            return Some((start, builder.with_bits(Opcode::Add, end, (op == LessEqual).into())));
        }
        let mut distance = match builder.body.difference(high, low).as_constant() {
            Some(constant) if ty == Type::I64 => builder.long(constant),
            _ => builder.binary(Opcode::Subtract, high, low),
        };
        if ty == Type::I32 {
            distance = builder.op(Opcode::ZeroExtend, Type::I64, &[distance]);
        }
        let mut last = builder.with_bits(Opcode::Subtract, distance, (op != LessEqual).into());
        if ty == Type::I32 && stride > 1 {
            // The guard holds, so this changes nothing but the range that is known.
            last = builder.with_bits(Opcode::And, last, u32::MAX.into());
        }
        let mut last = builder.with_bits(Opcode::DivideUnsigned, last, stride);
        if ty == Type::I64 {
            // No run gets this far, and the count must stay positive.
            let most = builder.long(1 << 62);
            let is_small = builder.op(Opcode::CompareUnsigned(Less), Type::I32, &[last, most]);
            last = builder.select(is_small, last, most);
        }
        Some((builder.long(0), builder.with_bits(Opcode::Add, last, 1)))
    }
}
