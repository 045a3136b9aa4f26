//! The code of a kernel's checks at run time.

use scoplab_ir::CompareOp;

use super::kernel::{Check, Extent, Kernel};
use crate::low::*;
use crate::rewrite::{Copier, Inside, trip_count};

/// A load of what so recent an iteration stored waits for it, the longer the wider that is.
const ITERATIONS_IN_FLIGHT: u32 = 2;

/// The `I32` 1 if so many lanes, or fewer, keep every dependence.
pub(super) fn all_hold(copier: &mut Copier, kernel: &Kernel, lanes: u32) -> Value {
    let mut all = copier.builder.bits(Type::I32, 1);
    for check in &kernel.checks {
        let holds = holds(copier, kernel, check, lanes);
        all = copier.builder.binary(Opcode::And, all, holds);
    }
    all
}

/// The `I32` 1 if accesses that move in step leave so many lanes room to spare.
pub(super) fn are_far(copier: &mut Copier, kernel: &Kernel, lanes: u32) -> Value {
    let distances = kernel.checks.iter().filter(|it| matches!(it, Check::Distance { .. }));
    distances.fold(copier.builder.bits(Type::I32, 1), |all, check| {
        let holds = holds(copier, kernel, check, ITERATIONS_IN_FLIGHT * lanes);
        copier.builder.binary(Opcode::And, all, holds)
    })
}

/// The `I32` 1 if a vector of so many lanes, or fewer, may do iterations again.
pub(super) fn may_repeat(copier: &mut Copier, kernel: &Kernel, lanes: u32) -> Value {
    let mut all = copier.builder.bits(Type::I32, 1);
    for check in kernel.repetition.iter().flatten() {
        let holds = match check {
            Check::Distance { gap, stride, pairs } => {
                let reach = stride.abs() * i64::from(lanes - 1);
                let meeting = pairs.iter().map(|it| it.meeting).reduce(Range::union);
                let Range { low, high } = meeting.unwrap_or(0.into());
                is_outside(copier, gap, Range { low: low - reach, high: high + reach })
            }
            _ => holds(copier, kernel, check, lanes),
        };
        all = copier.builder.binary(Opcode::And, all, holds);
    }
    all
}

/// The induction variable at which a kernel stops: also before a store reaches an element that it
/// has loaded ahead of its loop.
pub(super) fn safe_end(copier: &mut Copier, kernel: &Kernel) -> Value {
    let (start, mut end, _) = copier.range(&kernel.induction());
    for check in &kernel.checks {
        let Check::Ahead { gap, stride, meeting } = check else { continue };
        let (gap, builder) = (polynomial(copier, gap), &mut copier.builder);
        let gap = builder.evaluate_polynomial(&gap);
        let is_behind = builder.compare_bits(CompareOp::Less, gap, meeting.low);
        let room = builder.with_bits(Opcode::Add, gap, stride - 1 - meeting.high);
        let room = builder.with_bits(Opcode::Max, room, 0);
        let iterations = builder.with_bits(Opcode::DivideUnsigned, room, *stride);
        let limit = builder.binary(Opcode::Add, start, iterations);
        let limit = builder.binary(Opcode::Min, limit, end);
        end = builder.select(is_behind, end, limit);
    }
    end
}

fn polynomial(copier: &mut Copier, sum: &Polynomial) -> Polynomial {
    sum.mapped(|atom| {
        let atom = copier.get(atom);
        copier.builder.body.polynomial(atom)
    })
}

fn is_outside(copier: &mut Copier, sum: &Polynomial, range: Range) -> Value {
    let above = polynomial(copier, sum).plus(-1, &Polynomial::constant(range.low));
    let builder = &mut copier.builder;
    let operands = [builder.evaluate_polynomial(&above), builder.long(range.high - range.low)];
    builder.op(Opcode::CompareUnsigned(CompareOp::Greater), Type::I32, &operands)
}

fn holds(copier: &mut Copier, kernel: &Kernel, check: &Check, lanes: u32) -> Value {
    match check {
        Check::Holds(condition) => copier.get(*condition),
        Check::Ahead { .. } => copier.builder.bits(Type::I32, 1),
        Check::Stride(stride, least) => {
            is_outside(copier, stride, Range { low: 1 - least, high: least - 1 })
        }
        Check::Distance { gap, stride, pairs } => {
            let ranges = pairs.iter().map(|pair| pair.forbidden(*stride, lanes));
            let forbidden = ranges.reduce(Range::union).unwrap_or(0.into());
            let is_far = is_outside(copier, gap, forbidden);
            // As when an image is changed in place.
            if !Range::from(0).is_within(forbidden)
                || pairs.iter().any(|pair| pair.forbids_no_gap(*stride, lanes))
            {
                return is_far;
            }
            let gap = polynomial(copier, gap);
            let gap = copier.builder.evaluate_polynomial(&gap);
            let is_same = copier.builder.compare_bits(CompareOp::Equal, gap, 0);
            copier.builder.binary(Opcode::Or, is_far, is_same)
        }
        Check::Disjoint(first, second) => {
            let [first, second] = [first, second].map(|extent| bounds(copier, kernel, extent));
            let builder = &mut copier.builder;
            let sides = [
                builder.compare(CompareOp::Less, first.1, second.0),
                builder.compare(CompareOp::Less, second.1, first.0),
            ];
            let (is_apart, is_known) = (
                builder.binary(Opcode::Or, sides[0], sides[1]),
                builder.binary(Opcode::And, first.2, second.2),
            );
            builder.binary(Opcode::And, is_apart, is_known)
        }
    }
}

/// The lowest and the highest byte, and the `I32` 1 if no subscript wraps on the way.
fn bounds(copier: &mut Copier, kernel: &Kernel, extent: &Extent) -> (Value, Value, Value) {
    let range = copier.range(&kernel.induction());
    let (fixed, stride) = (polynomial(copier, &extent.fixed), polynomial(copier, &extent.stride));
    let rising = |copier: &mut Copier, induction: &Polynomial| {
        let induction = copier.builder.evaluate_polynomial(induction);
        extent.rising.iter().fold(Polynomial::default(), |sum, &(atom, factor)| {
            let value = copier
                .value_at(atom, &Inside::of(&kernel.repeated), induction)
                .expect("it follows from the induction variable");
            sum.plus(factor, &copier.builder.body.polynomial(value))
        })
    };
    let sweeps = extent.sweeps.iter().map(|ends| {
        ends.each_ref().map(|end| {
            let end = polynomial(copier, end);
            copier.builder.evaluate_polynomial(&end)
        })
    });
    let sweeps: Vec<[Value; 2]> = sweeps.collect();
    let firsts =
        Vec::from_iter(extent.growing.iter().map(|it| copier.get(kernel.repeated.initial[it.0])));
    let builder = &mut copier.builder;
    let count = trip_count(builder, range);
    let (start, count) = (builder.body.polynomial(range.0), builder.body.polynomial(count));
    let last = start.clone().plus(range.2, &count).plus(-range.2, &Polynomial::constant(1));
    let ends = [start, last].map(|induction| {
        fixed.clone().plus(1, &stride.times(&induction)).plus(1, &rising(copier, &induction))
    });
    let builder = &mut copier.builder;
    let [low, high] = [
        (Opcode::Min, extent.drift.low, extent.bytes.low),
        (Opcode::Max, extent.drift.high, extent.bytes.high),
    ]
    .map(|(limit, drift, bytes)| {
        let ends =
            ends.clone().map(|end| end.plus(drift, &count).plus(1, &Polynomial::constant(bytes)));
        let own = match stride.as_constant().filter(|_| extent.rising.is_none()) {
            Some(stride) => builder
                .evaluate_polynomial(&ends[usize::from((stride > 0) == (limit == Opcode::Max))]),
            None => {
                let [first, last] = ends.map(|end| builder.evaluate_polynomial(&end));
                builder.binary(limit, first, last)
            }
        };
        sweeps.iter().fold(own, |so_far, &[first, last]| {
            let farthest = builder.binary(limit, first, last);
            builder.binary(Opcode::Add, so_far, farthest)
        })
    });
    let mut is_known = builder.bits(Type::I32, 1);
    for (first, (_, step)) in firsts.into_iter().zip(&extent.growing) {
        for (step, test, limit) in [
            (step.low, CompareOp::GreaterEqual, i32::MIN),
            (step.high, CompareOp::LessEqual, i32::MAX),
        ] {
            let farthest = builder.body.polynomial(first).plus(step, &count);
            let farthest = builder.evaluate_polynomial(&farthest);
            let fits = builder.compare_bits(test, farthest, limit.into());
            is_known = builder.binary(Opcode::And, is_known, fits);
        }
    }
    (low, high, is_known)
}
