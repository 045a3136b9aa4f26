//! Runs the rounds of a marked loop in lockstep, each value spread over one or more vectors.
//!
//! The loop may hold branches, which become masks, and other loops with bounds that all lanes
//! share. A cascade of narrower copies takes the rounds that are left over. A loop that cannot be
//! widened stays as it is.

mod access;
mod control;
mod gaps;
mod plan;
mod reduce;
mod transpose;
mod values;

pub(crate) use reduce::{combine, partial_start};

use rustc_hash::FxHashMap;
use scoplab_ir::CompareOp;

use crate::Machine;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::optimize::{Copier, trip_count};
use plan::Plan;
use values::Wide;

/// One widened copy of a loop's body.
struct Widener<'c, 'a> {
    copier: &'c mut Copier<'a>,
    plan: &'c Plan<'a>,
    lanes: u32,
    /// The counter of the first lane.
    counter: Value,
    /// The lanes that run here, if not all do.
    mask: Option<Wide>,
    wide: FxHashMap<Value, Wide>,
    /// By old value and lane.
    scalars: FxHashMap<Value, Vec<Option<Value>>>,
}

impl Emit for Widener<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.copier.builder
    }
}

pub(crate) fn vectorize<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let plan = Plan::new(copier, repeated)?;
    let (range, span) = (copier.range(&plan.counter), copier.builder.span);
    let count = trip_count(&mut copier.builder, range);
    let distance = copier.builder.greatest_distance(range.0, range.1);
    let most = distance
        .and_then(|distance| u64::try_from(distance).ok())
        .map_or(u64::MAX, |it| it.div_ceil(range.2 as u64));
    let cascade = Cascade { plan: &plan, range, count, span };
    let initial = copier.get_all(&repeated.initial);
    let values = cascade.whole_vectors(copier, plan.lanes, None, most, &initial);
    let left = copier.builder.with_bits(Opcode::And, count, i64::from(plan.lanes) - 1);
    let is_left = copier.builder.compare_bits(CompareOp::NotEqual, left, 0);
    Some(copier.when(is_left, &values, |copier| cascade.remainder(copier, most, values.clone())))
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

    fn remainder(&self, copier: &mut Copier<'a>, most: u64, mut values: Vec<Value>) -> Vec<Value> {
        let (plan, machine) = (self.plan, copier.builder.target.machine);
        let has_loop = plan.repeated.body.has_loop();
        let single = plan.lanes.min(machine.vector_bytes() / plan.element.bytes());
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
            let (range, writes) = ((first, self.range.1, self.range.2), Writes::of(plan.repeated));
            copier.counted(
                range,
                &values,
                writes,
                self.notes(None, true),
                |copier, counter, values| copier.round(plan.repeated, counter, values),
            )
        })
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

impl<'c, 'a> Widener<'c, 'a> {
    fn new(copier: &'c mut Copier<'a>, plan: &'c Plan<'a>, lanes: u32, counter: Value) -> Self {
        Widener {
            copier,
            plan,
            lanes,
            counter,
            mask: None,
            wide: FxHashMap::default(),
            scalars: FxHashMap::default(),
        }
    }

    fn machine(&self) -> Machine {
        self.copier.builder.target.machine
    }
}
