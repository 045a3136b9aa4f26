//! Splits the rounds of a loop among its copies: a start that aligns it, the full width,
//! narrower vectors, and a masked or scalar end.

use scoplab_ir::CompareOp;

use super::plan::{Layout, Plan};
use super::{Widened, Widener};
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, trip_count};

/// In a shorter loop, aligning costs more than it saves.
const LEAST_VECTORS_TO_ALIGN: u32 = 6;
/// The same where the first rounds run one by one.
const LEAST_VECTORS_TO_PEEL: u32 = 32;

pub(super) fn cascade<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Result<Widened<'a>, Refusal> {
    let plan = Plan::new(copier, repeated)?;
    let (range, span) = (copier.range(&plan.counter), copier.builder.span);
    let count = trip_count(&mut copier.builder, range);
    let distance = copier.builder.greatest_distance(range.0, range.1);
    let most = distance
        .and_then(|distance| u64::try_from(distance).ok())
        .map_or(u64::MAX, |it| it.div_ceil(range.2 as u64));
    let mut cascade = Cascade { plan: &plan, range, count, span };
    let mut initial = copier.get_all(&repeated.initial);
    initial = cascade.align(copier, most, &initial).unwrap_or(initial);
    let count = cascade.count;
    let values = cascade.whole_vectors(copier, plan.lanes, None, most, &initial);
    let left = copier.builder.with_bits(Opcode::And, count, i64::from(plan.lanes) - 1);
    let is_left = copier.builder.compare_bits(CompareOp::NotEqual, left, 0);
    let results =
        copier.when(is_left, &values, |copier| cascade.remainder(copier, most, values.clone()));
    Ok((plan, results))
}

/// The copies of a loop, from the widest down.
struct Cascade<'c, 'a> {
    plan: &'c Plan<'a>,
    range: (Value, Value, i64),
    count: Value,
    span: scoplab_ir::Span,
}

impl<'a> Cascade<'_, 'a> {
    /// The counter after as many rounds as vectors of so many lanes can do.
    fn after(&self, builder: &mut Builder, lanes: u32) -> Value {
        builder.span = self.span;
        let rounds = builder.with_bits(Opcode::And, self.count, -i64::from(lanes));
        let covered = builder.with_bits(Opcode::Multiply, rounds, self.range.2);
        builder.binary(Opcode::Add, self.range.0, covered)
    }

    fn notes(&self, lanes: Option<u32>, remainder: bool) -> LoopNotes {
        let notes = self.plan.repeated.notes.clone();
        let wanted_unroll = notes.wanted_unroll.filter(|_| !remainder);
        LoopNotes {
            wanted_lanes: None,
            reductions: Vec::new(),
            wanted_unroll,
            lanes,
            remainder,
            ..notes
        }
    }

    /// Runs the rounds before the first store is aligned, and leaves the range with the others.
    /// A store across two cache lines costs as much as two.
    fn align(
        &mut self,
        copier: &mut Copier<'a>,
        most: u64,
        values: &[Value],
    ) -> Option<Vec<Value>> {
        let (plan, lanes) = (self.plan, self.plan.lanes_of_one_vector());
        let machine = copier.builder.target.machine;
        let (is_masked, bytes) = (machine.has_mask_registers(), machine.vector_bytes());
        let least = lanes * if is_masked { LEAST_VECTORS_TO_ALIGN } else { LEAST_VECTORS_TO_PEEL };
        let is_stream = |node: &&Node| matches!(&node.kind, NodeKind::Store(access, _) if plan.layout(access) == Layout::Ascending);
        let mut stores: Vec<&Access> = Vec::new();
        plan.repeated.body.for_each_node(&mut |node| {
            stores.extend(Some(node).filter(is_stream).and_then(Node::access))
        });
        let store = *stores.first()?;
        if !machine.has_avx()
            || most < least.into()
            || lanes * store.element_bytes() != bytes
            || plan.repeated.body.has_loop()
            || !plan.can_mask_all(lanes)
        {
            return None;
        }
        let base = copier.value_at(store.base, &Inside::of(plan.repeated), self.range.0)?;
        let builder = &mut copier.builder;
        let negated = builder.long(-i64::from(store.offset));
        let gap = builder.binary(Opcode::Subtract, negated, base);
        let gap = builder.with_bits(Opcode::And, gap, i64::from(bytes) - 1);
        let rounds = builder.with_bits(Opcode::DivideUnsigned, gap, store.element_bytes().into());
        let (is_long, none) = (
            builder.compare_bits(CompareOp::GreaterEqual, self.count, least.into()),
            builder.long(0),
        );
        let rounds = builder.select(is_long, rounds, none);
        let runs = builder.compare_bits(CompareOp::NotEqual, rounds, 0);
        let covered = builder.with_bits(Opcode::Multiply, rounds, self.range.2);
        let aligned = builder.binary(Opcode::Add, self.range.0, covered);
        let values = copier.when(runs, values, |copier| match is_masked {
            true => self.once(copier, lanes, self.range.0, Some(rounds), values),
            false => self.one_by_one(copier, self.range.0, aligned, values),
        });
        let builder = &mut copier.builder;
        builder.span = self.span;
        self.range.0 = aligned;
        self.count = builder.binary(Opcode::Subtract, self.count, rounds);
        Some(values)
    }

    fn remainder(&self, copier: &mut Copier<'a>, most: u64, mut values: Vec<Value>) -> Vec<Value> {
        let (plan, machine) = (self.plan, copier.builder.target.machine);
        let has_loop = plan.repeated.body.has_loop();
        let single = plan.lanes_of_one_vector();
        // Before AVX-512 a masked store is slow, and pays only after much work.
        let is_masked = (has_loop || machine.has_mask_registers()) && plan.can_mask_all(single);
        let widths = [
            has_loop.then_some(single.max(plan.lanes / 2)),
            Some(single),
            (!is_masked).then_some(single / 2),
        ];
        let mut done = plan.lanes;
        for lanes in widths.into_iter().flatten() {
            if lanes < done && lanes * plan.element.bytes() >= 16 && plan.allows(lanes) {
                values = self.whole_vectors(copier, lanes, Some(done), most, &values);
                done = lanes;
            }
        }
        let first = self.after(&mut copier.builder, done);
        let left = copier.builder.with_bits(Opcode::And, self.count, i64::from(done) - 1);
        let is_left = copier.builder.compare_bits(CompareOp::NotEqual, left, 0);
        copier.when(is_left, &values, |copier| {
            if is_masked && done == single {
                return self.once(copier, done, first, Some(left), &values);
            }
            self.one_by_one(copier, first, self.range.1, &values)
        })
    }

    fn one_by_one(
        &self,
        copier: &mut Copier<'a>,
        first: Value,
        end: Value,
        values: &[Value],
    ) -> Vec<Value> {
        let (repeated, range) = (self.plan.repeated, (first, end, self.range.2));
        let round = |copier: &mut Copier<'a>, counter, values: &[Value]| {
            copier.round(repeated, counter, values)
        };
        copier.counted(range, values, Writes::of(repeated), self.notes(None, true), round)
    }

    /// Does all the groups of `lanes` rounds that the `wider` copy before it left.
    fn whole_vectors(
        &self,
        copier: &mut Copier<'a>,
        lanes: u32,
        wider: Option<u32>,
        most: u64,
        values: &[Value],
    ) -> Vec<Value> {
        let most = wider.map_or(most, |wider| most.min(u64::from(wider) - 1));
        if most < lanes.into() {
            return values.to_vec();
        }
        let builder = &mut copier.builder;
        let first = wider.map_or(self.range.0, |wider| self.after(builder, wider));
        let end = self.after(builder, lanes);
        let rounds = builder.with_bits(
            Opcode::And,
            self.count,
            wider.map_or(0, i64::from) - i64::from(lanes),
        );
        let runs = builder.compare_bits(CompareOp::NotEqual, rounds, 0);
        copier.when(runs, values, |copier| {
            if most < 2 * u64::from(lanes) {
                return self.once(copier, lanes, first, None, values);
            }
            let mut widener = Widener::new(copier, self.plan, lanes, first);
            let (initial, range) =
                (widener.partial_results(values), (first, end, self.range.2 * i64::from(lanes)));
            let notes = self.notes(Some(lanes), wider.is_some());
            let results = widener.counted(
                range,
                &initial,
                Writes::of(self.plan.repeated),
                notes,
                |this, counter, partial| {
                    this.counter = counter;
                    this.round(partial)
                },
            );
            widener.final_results(values, &results)
        })
    }

    /// One group of rounds, or only the first `active` of them.
    fn once(
        &self,
        copier: &mut Copier<'a>,
        lanes: u32,
        first: Value,
        active: Option<Value>,
        values: &[Value],
    ) -> Vec<Value> {
        let mut widener = Widener::new(copier, self.plan, lanes, first);
        widener.mask = active.map(|count| widener.first_lanes(count));
        let initial = widener.partial_results(values);
        let results = widener.round(&initial);
        widener.final_results(values, &results)
    }
}
