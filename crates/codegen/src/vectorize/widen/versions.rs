//! What stands in for a loop: the first iterations if they must run apart, the vector code of the
//! version whose assumptions and checks hold, and the loop as written for all that is left.

use scoplab_ir::{CompareOp, Span};

use super::Widener;
use super::cascade::{Cascade, Progress, iterations, one_by_one, progress_if, without_marks};
use super::plan::Plan;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, relieve_registers, remove_dead, trip_count};
use crate::vectorize::checks::{all_hold, are_far, safe_end};
use crate::vectorize::choose::{Choice, Version};
use crate::vectorize::kernel::{Check, Kernel, Source};
use crate::vectorize::lanes::Lanes;
use crate::vectorize::remarks::summary_of_version;

/// A loop that takes longer for each vector is not held up by stores across cache lines.
const MOST_CYCLES_TO_ALIGN: f32 = 6.0;
/// Fewer iterations run sooner one by one than under a mask.
const LEAST_TO_MASK: u32 = 4;
/// The vectors of a shorter run would wait for the stores of the run before, which lie otherwise.
const LEAST_IN_PLACE: u32 = 8;
/// For the induction variable of a loop that does not count: no iteration is left.
const ENDED: i64 = -1;

pub(in crate::vectorize) fn marked_loop<'a>(
    copier: &mut Copier<'a>,
    plan: &Plan<'a>,
) -> Vec<Value> {
    let (source, machine, range) =
        (plan.repeated, plan.target.machine, copier.range(&plan.induction));
    let (has_loop, single) = (source.body.has_loop(), plan.lanes.min(machine.lanes(plan.element)));
    // Before AVX-512 a masked store is slow, and pays only after much work.
    let is_masked = (has_loop || machine.has_mask_registers()) && plan.can_mask_all(single);
    let mut stages = vec![plan.lanes];
    for lanes in [
        has_loop.then_some(single.max(plan.lanes / 2)),
        Some(single),
        (!is_masked).then_some(single / 2),
    ]
    .into_iter()
    .flatten()
    {
        let is_useful = lanes < stages[stages.len() - 1]
            && lanes * plan.element.bytes() >= 16
            && plan.masks_cheaply(lanes);
        stages.extend(is_useful.then_some(lanes));
    }
    let (mut values, inner) = (copier.get_all(&source.initial), copier.fork());
    let mut cascade = Cascade::new(&mut copier.builder, plan, inner, range);
    if single == machine.lanes(plan.element) {
        values = cascade.align(copier, source, &values).unwrap_or(values);
    }
    let progress =
        cascade.run(copier, &stages, is_masked && stages.last() == Some(&single), &values);
    finish(copier, source, progress, false)
}

pub(in crate::vectorize) fn chosen_loop<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    choice: &Choice,
) -> (Summary, Vec<Value>) {
    let (mut values, span) = (copier.get_all(&source.initial), copier.builder.span);
    let peeled = choice.versions[0].kernel.first_iterations();
    let (mut summary, mut start) = (None, copier.builder.long(peeled.into()));
    let mut goes_on = copier.builder.bits(Type::I32, 1);
    match source.control {
        Control::Count(induction) => {
            let (first, end, step) = copier.range(&induction);
            start = copier.builder.with_bits(Opcode::Add, first, i64::from(peeled) * step);
            if peeled > 0 {
                let stop = if peeled == 1 {
                    start
                } else {
                    copier.builder.binary(Opcode::Min, start, end)
                };
                values = one_by_one(copier, source, (first, stop, step), &values);
                goes_on = copier.builder.compare(CompareOp::Less, start, end);
            }
        }
        Control::While(test) if peeled > 0 => {
            values = copier.plainly(|copier| at_most(copier, source, test, start, &values));
            goes_on = values.pop().unwrap_or(goes_on);
        }
        Control::While(_) => {}
    }
    let values = copier.builder.unless_exited(values, &copier.old.types(&source.results));
    if copier.builder.has_exited() {
        return (Summary::new(0, 0), values);
    }
    let results = copier.when(goes_on, &values, |copier| {
        copier.builder.span = span;
        let progress = first_that_applies(
            copier,
            source,
            choice,
            &choice.versions,
            (start, values.clone()),
            &mut summary,
        );
        copier.builder.span = span;
        finish(copier, source, progress, summary.is_some_and(|it| it.has(Trait::OverlapCheck)))
    });
    (summary.unwrap_or(Summary::new(0, 0)), results)
}

/// The first iterations of a loop that does not count. Also gives whether it goes on after them.
fn at_most<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    test: Value,
    count: Value,
    values: &[Value],
) -> Vec<Value> {
    let types = [copier.builder.body.types(values), vec![Type::I32]].concat();
    let (first, [ends, goes_on]) =
        (copier.builder.long(0), [0, 1].map(|it| copier.builder.bits(Type::I32, it)));
    let notes = LoopNotes { remainder: true, wanted_unroll: None, ..without_marks(&source.notes) };
    copier.block(&types, |copier, label| {
        let values = copier.counted(
            (first, count, 1),
            values,
            Writes::of(source),
            notes,
            |copier, done, values| {
                let next = copier.iteration(source, done, values);
                if !copier.builder.has_exited() {
                    let test = copier.get(test);
                    copier.branch(test, &[], |copier, holds| {
                        if !holds {
                            copier.builder.exit(Exit::Jump(label, [&next[..], &[ends]].concat()));
                        }
                        Vec::new()
                    });
                }
                next
            },
        );
        [values, vec![goes_on]].concat()
    })
}

/// The versions for some numbers of channels, and for all others what `general` makes of the loop.
pub(in crate::vectorize) fn by_channels<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    choice: &Choice,
    general: &dyn Fn(&mut Copier<'a>) -> Option<Vec<Value>>,
) -> Vec<Value> {
    let (span, mut is_few, mut counts) =
        (copier.builder.span, copier.builder.bits(Type::I32, 0), 0);
    for &(count, usual) in choice.versions.iter().flat_map(|it| &it.assumed) {
        let count = copier.get(count);
        let is_such = copier.builder.compare_bits(CompareOp::Equal, count, usual.low);
        (is_few, counts) =
            (copier.builder.binary(Opcode::Or, is_few, is_such), counts | 1 << usual.low);
    }
    copier.branch(is_few, &copier.old.types(&source.results), |copier, is_few| {
        copier.builder.span = span;
        if !is_few {
            return general(copier).unwrap_or_else(|| copier.plain_loop(source));
        }
        // The report speaks of the general code, and mentions these.
        let remarks = copier.builder.body.remarks.len();
        let (summary, results) = copier.plainly(|copier| chosen_loop(copier, source, choice));
        copier.builder.body.remarks.truncate(remarks);
        if summary.lanes > 0 {
            copier.builder.body.remark(&source.notes, span, Deed::ByChannels(Counts(counts)));
        }
        results
    })
}

fn first_that_applies<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    choice: &Choice,
    versions: &[Version],
    from: Progress,
    summary: &mut Option<Summary>,
) -> Progress {
    let Some((version, others)) = versions.split_first() else { return from };
    let mut applies = copier.builder.bits(Type::I32, 1);
    for &(value, Range { low, high }) in &version.assumed {
        let (value, builder) = (copier.get(value), &mut copier.builder);
        let holds = if low == high {
            builder.compare_bits(CompareOp::Equal, value, low)
        } else {
            let above = builder.with_bits(Opcode::Subtract, value, low);
            let width = builder.bits(builder.ty(value), high - low);
            builder.op(Opcode::CompareUnsigned(CompareOp::LessEqual), Type::I32, &[above, width])
        };
        applies = copier.builder.binary(Opcode::And, applies, holds);
    }
    let types = [vec![Type::I64], copier.old.types(&source.results)].concat();
    let mut results = copier.branch(applies, &types, |copier, applies| {
        let (induction, values) = match applies {
            true => vector_code(copier, source, choice, version, from.clone(), summary),
            false => first_that_applies(copier, source, choice, others, from.clone(), summary),
        };
        [vec![induction], values].concat()
    });
    (results.remove(0), results)
}

/// A copier for a kernel's body, in which what is invariant has been computed.
fn enter<'k>(copier: &mut Copier, kernel: &'k Kernel, inputs: &[Value]) -> Copier<'k> {
    let span = copier.builder.span;
    let mut inner = Copier::new(&kernel.body, copier.builder.target, span, &|_, _| None);
    inner.set_all(&kernel.body.parameters, inputs);
    copier.lend(&mut inner, |inner| inner.nodes(&kernel.body.region.nodes));
    copier.builder.span = span;
    inner
}

fn vector_code<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    choice: &Choice,
    version: &Version,
    from: Progress,
    summary: &mut Option<Summary>,
) -> Progress {
    let Lanes { target, has_packs, .. } = version.lanes;
    let Ok(plan) = Plan::of_kernel(&version.kernel, target, has_packs) else { return from };
    let target = std::mem::replace(&mut copier.builder.target, target);
    let progress = match source.induction().filter(|_| version.kernel.restarts) {
        Some(induction) => in_segments(copier, source, induction.end, &plan, version, from),
        None => {
            let fills = fills_a_vector(copier, source, &plan, version, from.0);
            progress_if(copier, fills, from.clone(), |copier| {
                segment(copier, source, &plan, version, from.clone()).0
            })
        }
    };
    copier.builder.target = target;
    for (notes, span) in version.kernel.unrolled.iter().filter(|_| plan.widest.get() > 0) {
        copier.builder.body.remark(notes, *span, Deed::UnrolledFully);
    }
    if summary.is_none_or(|it| it.lanes == 0) {
        *summary = Some(summary_of_version(&plan, choice, version));
    }
    progress
}

/// Whether one iteration under a mask takes what whole vectors leave.
fn ends_masked(plan: &Plan, version: &Version) -> bool {
    let stages = &version.lanes.stages;
    plan.target.machine.has_mask_registers()
        && !version.kernel.works_in_place
        && !version.kernel.repeated.notes.cold
        && plan.can_mask_all(stages[stages.len() - 1])
}

/// A run that is too short for lanes is spared their checks.
fn fills_a_vector(
    copier: &mut Copier,
    source: &Loop,
    plan: &Plan,
    version: &Version,
    start: Value,
) -> Value {
    let Some(induction) = source.induction() else { return copier.builder.bits(Type::I32, 1) };
    let (range, stages) =
        ((start, copier.get(induction.end), induction.step), &version.lanes.stages);
    let count = trip_count(&mut copier.builder, range);
    // A length that changes from run to run is often one or two.
    let is_erratic = copier.builder.loop_depth(count) > 0;
    let least = match ends_masked(plan, version) {
        true if is_erratic => LEAST_TO_MASK,
        true => return copier.builder.bits(Type::I32, 1),
        false if is_erratic && version.kernel.works_in_place => {
            stages[stages.len() - 1].max(LEAST_IN_PLACE)
        }
        false => stages[stages.len() - 1],
    };
    copier.builder.compare_bits(CompareOp::GreaterEqual, count, least.into())
}

/// Runs a kernel once. Also gives the induction variable that it could reach, and whether its
/// checks held.
fn segment<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    plan: &Plan,
    version: &Version,
    from: Progress,
) -> (Progress, Value, Value) {
    let (kernel, stages, machine) = (&version.kernel, &version.lanes.stages, plan.target.machine);
    let (start, values) = from.clone();
    let own = if kernel.restarts { [&[start], &values[..]].concat() } else { Vec::new() };
    let inputs = [own, copier.get_all(&kernel.inputs)].concat();
    let mut inner = enter(copier, kernel, &inputs);
    // Arrays that lie too close for the widest copy may still suit one of single registers.
    let register = machine.lanes(plan.narrowest);
    let has_tiers = stages[0] > register
        && stages.iter().any(|&it| it <= register)
        && kernel.checks.iter().any(|it| matches!(it, Check::Distance { .. }));
    let (end, holds, wider_if) = copier.lend(&mut inner, |inner| {
        let holds = all_hold(inner, kernel, if has_tiers { register } else { stages[0] });
        let wider_if = has_tiers.then(|| (register, are_far(inner, kernel, stages[0])));
        (safe_end(inner, kernel), holds, wider_if)
    });
    let builder = &mut copier.builder;
    let has_iterations = if kernel.is_whole {
        builder.bits(Type::I32, 1)
    } else {
        builder.compare(CompareOp::Less, start, end)
    };
    let runs = builder.binary(Opcode::And, has_iterations, holds);
    let is_masked = ends_masked(plan, version);
    let single = machine.lanes(plan.element);
    let aligns = source.induction().is_some()
        && !source.notes.cold
        && !source.notes.is_for_small_size
        && !plan.has_blocks()
        && stages[0] >= single
        && version.lanes.cycles * single as f32 <= MOST_CYCLES_TO_ALIGN;
    let progress = progress_if(copier, runs, from, |copier| {
        let range = (start, end, kernel.induction().step);
        let mut cascade = Cascade::new(&mut copier.builder, plan, inner.fork(), range);
        cascade.wider_if = wider_if;
        let aligned = aligns.then(|| cascade.align(copier, source, &values)).flatten();
        let (resume, values) =
            cascade.run(copier, stages, is_masked, aligned.as_ref().unwrap_or(&values));
        (copier.lend(&mut inner, |inner| unless_ended(inner, kernel, start, resume)), values)
    });
    (progress, end, holds)
}

/// Gives [`ENDED`] for the induction variable, if the last iteration so far failed the loop's test.
fn unless_ended(inner: &mut Copier, kernel: &Kernel, start: Value, resume: Value) -> Value {
    let Some(test) = kernel.goes_on else { return resume };
    let last = inner.builder.with_bits(Opcode::Add, resume, -1);
    let goes_on = inner.value_at(test, &Inside::of(&kernel.repeated), last);
    let (goes_on, builder) = (goes_on.expect("the test has a rate"), &mut inner.builder);
    let (did_none, ended) = (builder.compare(CompareOp::Equal, resume, start), builder.long(ENDED));
    let next = builder.select(goes_on, resume, ended);
    builder.select(did_none, resume, next)
}

/// Runs a kernel up to where it must stop, the source past that place, and the kernel again. If
/// the places lie too close for a vector, the source does all the rest.
fn in_segments<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    end: Value,
    plan: &Plan,
    version: &Version,
    (first, values): Progress,
) -> Progress {
    let (end, span) = (copier.get(end), copier.builder.span);
    let open = copier.builder.begin_loop(&[&[first], &values[..]].concat(), Writes::of(source));
    let (start, values) = (open.parameters[0], open.parameters[1..].to_vec());
    let ((resume, values), limit, holds) = segment(copier, source, plan, version, (start, values));
    let builder = &mut copier.builder;
    let sides =
        [(CompareOp::Greater, resume), (CompareOp::Equal, first), (CompareOp::Equal, limit)];
    let [ran, is_first, is_empty] = sides.map(|(test, other)| builder.compare(test, other, start));
    let pays = builder.binary(Opcode::Or, ran, is_first);
    let pays = builder.binary(Opcode::Or, pays, is_empty);
    let (goes_on, next) =
        (builder.binary(Opcode::And, pays, holds), builder.with_bits(Opcode::Add, start, 1));
    let past = builder.binary(Opcode::Max, limit, next);
    let past = builder.binary(Opcode::Min, past, end);
    let stop = builder.select(goes_on, past, end);
    let is_left = builder.compare(CompareOp::Less, resume, stop);
    let values = copier
        .when(is_left, &values, |copier| one_by_one(copier, source, (resume, stop, 1), &values));
    let builder = &mut copier.builder;
    builder.span = span;
    let (again, notes) = (
        builder.compare(CompareOp::Less, stop, end),
        LoopNotes {
            description: "segments".into(),
            likely_iterations: Some(2.0),
            ..LoopNotes::default()
        },
    );
    (
        end,
        builder
            .end_loop(open, [vec![stop], values].concat(), Control::While(again), notes)
            .split_off(1),
    )
}

/// The iterations that are left.
fn finish<'a>(
    copier: &mut Copier<'a>,
    source: &'a Loop,
    (induction, values): Progress,
    may_overlap: bool,
) -> Vec<Value> {
    let Some(own) = source.induction() else {
        let notes = LoopNotes { remainder: true, ..without_marks(&source.notes) };
        let is_left = copier.builder.compare_bits(CompareOp::NotEqual, induction, ENDED);
        return copier.when(is_left, &values, |copier| {
            copier.plainly(|copier| copier.loop_from(source, values.clone(), notes.clone()))
        });
    };
    let (end, builder) = (copier.get(own.end), &mut copier.builder);
    if builder.body.greatest_distance(induction, end).is_some_and(|most| most <= 0) {
        return values;
    }
    let is_left = builder.compare(CompareOp::Less, induction, end);
    let range = (induction, end, own.step);
    copier.when(is_left, &values, |copier| match source.notes.wanted_lanes {
        // They may be all, so the loops inside get lanes of their own.
        None => iterations(copier, source, range, &values, may_overlap),
        Some(_) => copier.plainly(|copier| iterations(copier, source, range, &values, may_overlap)),
    })
}

/// A body that holds just the widest copy of a kernel's loop, to be priced.
pub(in crate::vectorize) fn trial<'k>(
    plan: &Plan<'k>,
    kernel: &'k Kernel,
    lanes: u32,
    source: Source,
    span: Span,
) -> Body {
    let mut inner = Copier::new(&kernel.body, source.target, span, &|_, _| None);
    inner.builder = Builder::new(source.target, span, source.body.slots.clone());
    let mut parameter = |value: Value| {
        let new = inner.builder.parameter(kernel.body.ty(value));
        inner.builder.body.set_range(new, kernel.body.range(value));
        new
    };
    let inputs: Vec<Value> = kernel.body.parameters.iter().map(|&it| parameter(it)).collect();
    let before: Vec<Value> = kernel.repeated.parameters.iter().map(|&it| parameter(it)).collect();
    let [first, end] = [(); 2].map(|()| parameter(kernel.induction().value));
    inner.set_all(&kernel.body.parameters, &inputs);
    inner.nodes(&kernel.body.region.nodes);
    let notes = LoopNotes { lanes: Some(lanes), ..LoopNotes::default() };
    let (resume, results) =
        Widener::new(&mut inner, plan, lanes, first).repeat(end, notes, &before);
    inner.builder.exit(Exit::Return([vec![resume], results].concat()));
    let mut body = inner.builder.finish();
    remove_dead(&mut body);
    relieve_registers(&mut body, source.target.machine);
    body
}
