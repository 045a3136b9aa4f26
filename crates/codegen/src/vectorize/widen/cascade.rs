//! Splits the iterations of a loop among its copies: a start that aligns it, the full width,
//! narrower vectors, and a masked or overlapping end. What is left over is the caller's.

use scoplab_ir::CompareOp;

use super::Widener;
use super::plan::{Layout, Plan};
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, trip_count};
use crate::vectorize::checks::may_repeat;
use crate::vectorize::kernel::Kernel;

/// In a shorter loop, aligning costs more than it saves.
const LEAST_VECTORS_TO_ALIGN: u32 = 6;
/// The same where the first iterations run one by one.
const LEAST_VECTORS_TO_PEEL: u32 = 32;
/// So many iterations of a small body follow each other without a loop.
const MOST_ITERATIONS_IN_LINE: u64 = 4;
const LARGEST_IN_LINE: usize = 160;

/// The induction variable of the next iteration, and the parameters that it starts with.
pub(super) type Progress = (Value, Vec<Value>);

/// The copies of a loop, from the widest down.
pub(super) struct Cascade<'c, 'k> {
    plan: &'c Plan<'k>,
    /// Knows the values of the plan's body, and is lent a builder.
    inner: Copier<'k>,
    range: (Value, Value, i64),
    count: Value,
    /// An upper bound on the count.
    most: u64,
    /// Copies of more lanes than these run only where this `I32` holds.
    pub wider_if: Option<(u32, Value)>,
    span: scoplab_ir::Span,
}

impl<'c, 'k> Cascade<'c, 'k> {
    /// The range is not empty.
    pub fn new(
        builder: &mut Builder,
        plan: &'c Plan<'k>,
        inner: Copier<'k>,
        range: (Value, Value, i64),
    ) -> Self {
        let distance =
            builder.body.greatest_distance(range.0, range.1).and_then(|it| u64::try_from(it).ok());
        let most = distance.map_or(u64::MAX, |it| it.div_ceil(range.2 as u64));
        let (count, span) = (trip_count(builder, range), builder.span);
        Cascade { plan, inner, range, count, most, wider_if: None, span }
    }

    fn condition_for(&self, lanes: u32) -> Option<Value> {
        self.wider_if.filter(|it| lanes > it.0).map(|it| it.1)
    }

    /// The iterations that vectors of so many lanes may share out.
    fn count_for(&self, builder: &mut Builder, lanes: u32) -> Value {
        let none = builder.long(0);
        self.condition_for(lanes).map_or(self.count, |it| builder.select(it, self.count, none))
    }

    /// Those of them that such vectors do, with all wider ones.
    fn covered(&self, builder: &mut Builder, lanes: u32) -> Value {
        let count = self.count_for(builder, lanes);
        builder.with_bits(Opcode::And, count, -i64::from(lanes))
    }

    /// The induction variable after as many iterations as vectors of so many lanes can do.
    fn after(&self, builder: &mut Builder, lanes: u32) -> Value {
        builder.span = self.span;
        let iterations = self.covered(builder, lanes);
        self.after_some(builder, iterations)
    }

    fn after_some(&self, builder: &mut Builder, iterations: Value) -> Value {
        let covered = builder.with_bits(Opcode::Multiply, iterations, self.range.2);
        builder.binary(Opcode::Add, self.range.0, covered)
    }

    fn leaves_some(&self, builder: &mut Builder, lanes: u32) -> (Value, Value) {
        let left = match self.condition_for(lanes) {
            Some(_) => {
                let covered = self.covered(builder, lanes);
                builder.binary(Opcode::Subtract, self.count, covered)
            }
            None => builder.with_bits(Opcode::And, self.count, i64::from(lanes) - 1),
        };
        (left, builder.compare_bits(CompareOp::NotEqual, left, 0))
    }

    /// Runs the iterations before the first store is aligned, and leaves the range with the others.
    /// A store across two cache lines costs as much as two.
    pub fn align<'a>(
        &mut self,
        copier: &mut Copier<'a>,
        source: &'a Loop,
        values: &[Value],
    ) -> Option<Vec<Value>> {
        let (plan, machine) = (self.plan, self.plan.target.machine);
        let (lanes, bytes) = (machine.lanes(plan.element), machine.vector_bytes());
        let is_masked = machine.has_mask_registers() && plan.can_mask_all(lanes);
        let least = lanes * if is_masked { LEAST_VECTORS_TO_ALIGN } else { LEAST_VECTORS_TO_PEEL };
        let is_stream = |node: &&Node| matches!(&node.kind, NodeKind::Store(access, _) if plan.layout(access) == Layout::Ascending);
        let store = plan.accesses.iter().map(|entry| entry.0).find(is_stream)?.access()?;
        if !machine.has_avx()
            || self.most < least.into()
            || lanes * store.element_bytes() != bytes
            || plan.repeated.body.has_loop()
            || !(plan.can_mask_all(lanes) || plan.only_streams())
        {
            return None;
        }
        let start = self.range.0;
        let base = copier.lend(&mut self.inner, |inner| {
            inner.value_at(store.base, &Inside::of(plan.repeated), start)
        })?;
        let is_long =
            copier.builder.compare_bits(CompareOp::GreaterEqual, self.count, least.into());
        let none = (copier.builder.long(0), values.to_vec());
        let (iterations, values) = progress_if(copier, is_long, none, |copier| {
            let builder = &mut copier.builder;
            let negated = builder.long(-i64::from(store.offset));
            let gap = builder.binary(Opcode::Subtract, negated, base);
            let gap = builder.with_bits(Opcode::And, gap, i64::from(bytes) - 1);
            let iterations =
                builder.with_bits(Opcode::DivideUnsigned, gap, store.element_bytes().into());
            let runs = builder.compare_bits(CompareOp::NotEqual, iterations, 0);
            let aligned = self.after_some(builder, iterations);
            let values = copier.when(runs, values, |copier| match is_masked {
                true => self.in_line(copier, lanes, (start, aligned), Some(iterations), 1, values),
                false => one_by_one(copier, source, (start, aligned, self.range.2), values),
            });
            (iterations, values)
        });
        let builder = &mut copier.builder;
        builder.span = self.span;
        self.range.0 = self.after_some(builder, iterations);
        self.count = builder.binary(Opcode::Subtract, self.count, iterations);
        Some(values)
    }

    /// `stages` are the lanes of each copy. If `is_masked`, one more iteration takes the rest.
    pub fn run(
        &mut self,
        copier: &mut Copier,
        stages: &[u32],
        is_masked: bool,
        values: &[Value],
    ) -> Progress {
        if self.plan.kernel.is_some_and(|kernel| kernel.may_stop()) {
            return self.until_stopped(copier, stages[0], values);
        }
        if let Some(kernel) = self.plan.kernel.filter(|it| it.may_repeat())
            && !(is_masked || self.plan.has_blocks())
        {
            return self.overlapping(copier, kernel, stages, values);
        }
        let (last, values) =
            (stages[stages.len() - 1], self.whole_vectors(copier, stages[0], None, values));
        let (_, is_left) = self.leaves_some(&mut copier.builder, stages[0]);
        let values = copier.when(is_left, &values, |copier| {
            let mut values = values.clone();
            for pair in stages.windows(2) {
                values = self.whole_vectors(copier, pair[1], Some(pair[0]), &values);
            }
            if !is_masked {
                return values;
            }
            let (first, (left, is_left)) = (
                self.after(&mut copier.builder, last),
                self.leaves_some(&mut copier.builder, last),
            );
            let end = self.after(&mut copier.builder, 1);
            copier.when(is_left, &values, |copier| {
                self.in_line(copier, last, (first, end), Some(left), 1, &values)
            })
        });
        let resume = match is_masked {
            true if self.plan.kernel.is_none_or(|kernel| kernel.is_whole) => self.range.1,
            _ => self.after(&mut copier.builder, if is_masked { 1 } else { last }),
        };
        (resume, values)
    }

    /// Ends with a whole register or, in a shorter loop, with the narrowest vector.
    fn overlapping(
        &mut self,
        copier: &mut Copier,
        kernel: &Kernel,
        stages: &[u32],
        values: &[Value],
    ) -> Progress {
        let register = self.plan.target.machine.lanes(self.plan.narrowest);
        let wide = stages.iter().rposition(|&it| it >= register).unwrap_or(0);
        let may = copier.lend(&mut self.inner, |inner| may_repeat(inner, kernel, stages[wide]));
        let values = self.whole_vectors(copier, stages[0], None, values);
        let mut progress = (self.after(&mut copier.builder, stages[0]), values);
        for (first, last) in [(0, wide), (wide, stages.len() - 1)] {
            let (lanes, end) = (stages[last], self.after(&mut copier.builder, 1));
            let is_left = copier.builder.compare(CompareOp::Less, progress.0, end);
            let mut values = progress.1.clone();
            progress = progress_if(copier, is_left, progress, |copier| {
                for pair in stages[first..=last].windows(2) {
                    values = self.whole_vectors(copier, pair[1], Some(pair[0]), &values);
                }
                let builder = &mut copier.builder;
                let (reached, (_, is_left)) =
                    (self.after(builder, lanes), self.leaves_some(builder, lanes));
                let count = self.count_for(builder, lanes);
                let fills = builder.compare_bits(CompareOp::GreaterEqual, count, lanes.into());
                let runs = builder.binary(Opcode::And, fills, may);
                let runs = builder.binary(Opcode::And, runs, is_left);
                let start =
                    builder.with_bits(Opcode::Subtract, end, i64::from(lanes) * self.range.2);
                progress_if(copier, runs, (reached, values.clone()), |copier| {
                    (end, self.in_line(copier, lanes, (start, end), None, 1, &values))
                })
            });
            if last + 1 == stages.len() {
                break;
            }
        }
        progress
    }

    fn notes(&self, lanes: u32, remainder: bool) -> LoopNotes {
        let notes = without_marks(&self.plan.repeated.notes);
        LoopNotes {
            wanted_unroll: notes.wanted_unroll.filter(|_| !remainder),
            lanes: Some(lanes),
            remainder,
            ..notes
        }
    }

    /// Does all the iterations of `lanes` iterations that the `wider` copy before it left.
    fn whole_vectors(
        &mut self,
        copier: &mut Copier,
        lanes: u32,
        wider: Option<u32>,
        values: &[Value],
    ) -> Vec<Value> {
        // All may be left of a copy that has a condition of its own.
        let sure = wider.filter(|&it| self.condition_for(it) == self.condition_for(lanes));
        let most = sure.map_or(self.most, |wider| self.most.min(u64::from(wider) - 1));
        if most < lanes.into() {
            return values.to_vec();
        }
        let builder = &mut copier.builder;
        let first = wider.map_or(self.range.0, |wider| self.after(builder, wider));
        let end = self.after(builder, lanes);
        let iterations = match wider.filter(|_| sure.is_none()) {
            Some(wider) => {
                let [all, done] = [lanes, wider].map(|it| self.covered(builder, it));
                builder.binary(Opcode::Subtract, all, done)
            }
            None => {
                let count = self.count_for(builder, lanes);
                builder.with_bits(Opcode::And, count, wider.map_or(0, i64::from) - i64::from(lanes))
            }
        };
        let runs = builder.compare_bits(CompareOp::NotEqual, iterations, 0);
        let known = builder.body.bits(iterations).map(|it| it as u64 / u64::from(lanes));
        let is_small = |trips: &u64| {
            self.plan.kernel.is_some()
                && *trips <= MOST_ITERATIONS_IN_LINE
                && *trips as usize * self.plan.repeated.body.size() <= LARGEST_IN_LINE
        };
        let in_line = known.filter(is_small).or((most < 2 * u64::from(lanes)).then_some(1));
        copier.when(runs, values, |copier| match in_line {
            Some(trips) => self.in_line(copier, lanes, (first, end), None, trips, values),
            None => {
                let (plan, notes) = (self.plan, self.notes(lanes, wider.is_some()));
                copier.lend(&mut self.inner, |inner| {
                    Widener::new(inner, plan, lanes, first).repeat(end, notes, values).1
                })
            }
        })
    }

    fn until_stopped(&mut self, copier: &mut Copier, lanes: u32, values: &[Value]) -> Progress {
        let (plan, first, notes) = (self.plan, self.range.0, self.notes(lanes, false));
        let end = self.after(&mut copier.builder, lanes);
        let runs = copier.builder.compare_bits(CompareOp::GreaterEqual, self.count, lanes.into());
        progress_if(copier, runs, (first, values.to_vec()), |copier| {
            copier.lend(&mut self.inner, |inner| {
                Widener::new(inner, plan, lanes, first).repeat(end, notes.clone(), values)
            })
        })
    }

    /// Some iterations without a loop, or only the first `active` iterations of one.
    fn in_line(
        &mut self,
        copier: &mut Copier,
        lanes: u32,
        (first, end): (Value, Value),
        active: Option<Value>,
        iterations: u64,
        values: &[Value],
    ) -> Vec<Value> {
        let plan = self.plan;
        copier.lend(&mut self.inner, |inner| {
            let mut widener = Widener::new(inner, plan, lanes, first);
            widener.mask = active.map(|count| widener.first_lanes(count));
            let mut state = widener.first_state(values);
            for iteration in 0..iterations as i64 {
                widener.induction = widener.builder().with_bits(
                    Opcode::Add,
                    first,
                    iteration * i64::from(lanes) * plan.induction.step,
                );
                state = widener.iteration(&state);
            }
            widener.final_results(values, &state, end)
        })
    }
}

impl Widener<'_, '_> {
    /// A loop of whole iterations, of which there is one at least.
    pub(super) fn repeat(&mut self, end: Value, notes: LoopNotes, before: &[Value]) -> Progress {
        let (plan, first, span) = (self.plan, self.first, self.builder().span);
        let (initial, range) =
            (self.first_state(before), (first, end, plan.induction.step * i64::from(self.lanes)));
        let iterations = |this: &mut Self| {
            this.counted(
                range,
                &initial,
                Writes::of(plan.repeated),
                notes,
                |this, induction, state| {
                    this.induction = induction;
                    this.iteration(state)
                },
            )
        };
        if plan.kernel.is_none_or(|kernel| !kernel.may_stop()) {
            let state = iterations(self);
            self.builder().span = span;
            return (end, self.final_results(before, &state, end));
        }
        let types = [vec![Type::I64], self.builder().body.types(&initial)].concat();
        let stopped = self.block(&types, |this, label| {
            this.stop = Some(label);
            [vec![end], iterations(this)].concat()
        });
        self.builder().span = span;
        let (mut resume, results) =
            (stopped[0], self.final_results(before, &stopped[1..], stopped[0]));
        if let Some(saw_nan) = self.saw_nan() {
            resume = self.builder().select(saw_nan, first, resume);
        }
        let builder = self.builder();
        let did_none = builder.compare(CompareOp::Equal, resume, first);
        (
            resume,
            before
                .iter()
                .zip(results)
                .map(|(&before, after)| builder.select(did_none, before, after))
                .collect(),
        )
    }
}

/// Makes further progress only where a condition holds.
pub(super) fn progress_if<'a>(
    copier: &mut Copier<'a>,
    condition: Value,
    (induction, values): Progress,
    mut work: impl FnMut(&mut Copier<'a>) -> Progress,
) -> Progress {
    let mut results = copier.when(condition, &[vec![induction], values].concat(), |copier| {
        let (induction, values) = work(copier);
        [vec![induction], values].concat()
    });
    (results.remove(0), results)
}

pub(super) fn without_marks(notes: &LoopNotes) -> LoopNotes {
    LoopNotes { wanted_lanes: None, reductions: Vec::new(), ..notes.clone() }
}

/// The source's own iterations over a range that is not empty.
pub(super) fn one_by_one<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    range: (Value, Value, i64),
    values: &[Value],
) -> Vec<Value> {
    copier.plainly(|copier| iterations(copier, source, range, values, false))
}

/// The same, with the loops inside offered to the pass.
pub(super) fn iterations<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    range: (Value, Value, i64),
    values: &[Value],
    may_overlap: bool,
) -> Vec<Value> {
    let notes = LoopNotes {
        remainder: true,
        may_overlap,
        wanted_unroll: None,
        ..without_marks(&source.notes)
    };
    copier.counted(range, values, Writes::of(source), notes, |copier, induction, values| {
        copier.iteration(source, induction, values)
    })
}
