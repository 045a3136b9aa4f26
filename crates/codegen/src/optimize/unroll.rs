//! Unrolling: in full for short innermost loops and small triangles, and by a factor for marked or tiny ones.

use scoplab_ir::CompareOp;

use crate::build::{Emit, Writes};
use crate::low::*;
use crate::rewrite::Copier;
use crate::rewrite::{
    MOST_ITERATIONS_IN_FULL, can_repeat, iterations_between, iterations_in_slots, trip_count,
};

/// In nodes.
const LARGEST_UNROLLED: usize = 400;
const LARGEST_TRIANGLE: usize = 1000;
const LARGEST_PEELED: usize = 160;
const LARGEST_TINY: usize = 10;
/// Copies of a branch are predicted better, with fewer jumps of the loop between them.
const LARGEST_BRANCHING: usize = 14;
const LARGEST_MARKED: usize = 20_000;
const MOST_ROWS: i64 = 8;
/// Counting is much of the work of such a row.
const LARGEST_LIGHT_ROW: usize = 16;
const MOST_COPIES: u32 = 1024;

pub(super) fn unroll_fully<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let notes = &repeated.notes;
    let is_marked =
        notes.has_fixed_lanes() || (notes.wanted_lanes.is_some() && repeated.body.has_loop());
    if is_marked || notes.wanted_threads || !can_repeat(repeated) {
        return None;
    }
    let range = copier.range(&repeated.induction()?);
    let iterations = trip_count(&mut copier.builder, range);
    let iterations = copier.builder.body.bits(iterations).filter(|&iterations| iterations > 0)?;
    let size = repeated.body.size().saturating_mul(usize::try_from(iterations).ok()?);
    let is_wanted =
        notes.wanted_unroll.is_some_and(|factor| iterations <= factor.min(MOST_COPIES).into());
    let is_short = iterations <= MOST_ITERATIONS_IN_FULL
        && size <= LARGEST_UNROLLED
        && !repeated.body.has_loop();
    let is_short = is_short || is_small_triangle(copier.old, repeated, iterations);
    // A fallback seldom runs, but then often in the place of all the new loops.
    let is_worthwhile = match notes.cold {
        true => iterations <= 4 && size <= LARGEST_PEELED && !repeated.body.has_loop(),
        false => is_short || (is_wanted && size <= LARGEST_MARKED),
    };
    let initial = copier.get_all(&repeated.initial);
    is_worthwhile.then(|| {
        copier.builder.body.remark(notes, copier.builder.span, Deed::UnrolledFully);
        copies(copier, repeated, range.0, iterations, &initial)
    })
}

/// Whether the loops inside a short one are short too, but of lengths that only its copies know, as
/// in the sort of a few elements or the solution of a small system.
fn is_small_triangle(body: &Body, repeated: &Loop, iterations: i64) -> bool {
    let Some(outer) = repeated.induction() else { return false };
    let follows = |node: &Node| match &node.kind {
        NodeKind::Loop(inner) if let Some(own) = inner.induction() => {
            body.difference(own.end, own.start).atoms().any(|it| body.depends_on(it, outer.value))
        }
        _ => false,
    };
    let fits = |size: usize| size * iterations as usize <= LARGEST_TRIANGLE;
    iterations <= MOST_ITERATIONS_IN_FULL
        && repeated.body.any_node(&follows)
        && unrolled_size(body, &repeated.body, &[outer.value]).is_some_and(fits)
}

/// About, if the bounds of all loops in a region are small and follow from `inductions`.
fn unrolled_size(body: &Body, region: &Region, inductions: &[Value]) -> Option<usize> {
    let size = |node: &Node| {
        let NodeKind::Loop(inner) = &node.kind else {
            return node.regions().map(|it| unrolled_size(body, it, inductions)).sum();
        };
        let own = inner.induction().filter(|_| inner.notes.wanted_lanes.is_none())?;
        let most = body.range(own.end).high.checked_sub(body.range(own.start).low)?;
        let length = body.difference(own.end, own.start);
        let is_known = |atom| inductions.iter().any(|&it| body.depends_on(atom, it));
        (most <= MOST_ITERATIONS_IN_FULL && length.atoms().all(is_known)).then_some(())?;
        let usual = length.as_constant().unwrap_or((most + 1) / 2).max(1) as usize;
        Some(usual * unrolled_size(body, &inner.body, &[inductions, &[own.value]].concat())?)
    };
    region.nodes.iter().map(|node| Some(1 + size(node)?)).sum()
}

fn holds_rows(body: &Body, repeated: &Loop) -> bool {
    let range = repeated.induction().map(|it| (it.start, it.end, it.step));
    let iterations = range.and_then(|range| iterations_between(body, range));
    let is_light = repeated.body.size() <= LARGEST_LIGHT_ROW && !repeated.body.has_loop();
    iterations.is_some_and(|it| it <= if is_light { MOST_ITERATIONS_IN_FULL } else { MOST_ROWS })
        && repeated.notes.lanes.is_none()
        && repeated.body.nodes.iter().filter_map(Node::access).any(|it| it.ty.is_vector())
}

pub(super) fn is_around_vectors(body: &Body, node: &Node) -> bool {
    matches!(&node.kind, NodeKind::Loop(repeated) if holds_rows(body, repeated))
}

pub(super) fn unroll_rows<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    holds_rows(copier.old, repeated).then(|| unroll_fully(copier, repeated))?
}

/// The factor by which a loop gains from unrolling because counting is much of its work.
fn factor_for_tiny(body: &Body, repeated: &Loop) -> Option<u32> {
    let (notes, mut work) = (&repeated.notes, 0);
    repeated.body.for_each_node(&mut |node| {
        work += match &node.kind {
            NodeKind::Let(value) if body.ty(*value) == Type::I64 => 0,
            NodeKind::Let(value) if body.op(*value).is_some_and(|op| op.opcode.is_division()) => {
                LARGEST_TINY
            }
            NodeKind::Loop(_) | NodeKind::Call(_) | NodeKind::Intrinsic { .. } => {
                LARGEST_BRANCHING + 1
            }
            _ => 1,
        };
    });
    // The optimizer chooses the width of vector loops itself.
    let is_plain =
        ((!notes.cold && !notes.remainder) || notes.may_overlap) && notes.lanes.is_none();
    let branches = repeated.body.any_node(&|node| matches!(node.kind, NodeKind::If(_)));
    let largest = if branches && !notes.remainder { LARGEST_BRANCHING } else { LARGEST_TINY };
    (is_plain && work <= largest && repeated.body.size() <= 2 * largest).then_some(4)
}

pub(super) fn unroll<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let induction = repeated.induction()?;
    if let Some(results) = peel_few(copier, repeated) {
        return Some(results);
    }
    let factor = repeated.notes.wanted_unroll.or_else(|| factor_for_tiny(copier.old, repeated));
    let factor = factor.filter(|&factor| factor > 1)?.min(MOST_COPIES);
    if repeated.body.size() * factor as usize > LARGEST_MARKED || !can_repeat(repeated) {
        return None;
    }
    let (start, end, step) = copier.range(&induction);
    let stride = step.checked_mul(factor.into())?;
    let (span, builder) = (copier.builder.span, &mut copier.builder);
    let iterations = trip_count(builder, (start, end, step));
    let groups = builder.with_bits(Opcode::DivideUnsigned, iterations, factor.into());
    let covered = builder.with_bits(Opcode::Multiply, groups, stride);
    let middle = builder.binary(Opcode::Add, start, covered);
    let (initial, writes) = (copier.get_all(&repeated.initial), Writes::of(repeated));
    let notes = LoopNotes { wanted_unroll: None, unrolled: Some(factor), ..repeated.notes.clone() };
    let values = copier.guarded_counted(
        (start, middle, stride),
        &initial,
        &writes,
        &notes,
        |copier, first, values| {
            if !notes.remainder {
                copier.builder.body.remark(&notes, span, Deed::Unrolled(factor));
            }
            copies(copier, repeated, first, factor.into(), values)
        },
    );
    copier.builder.span = span;
    let notes = LoopNotes { unrolled: None, remainder: true, ..notes };
    Some(copier.guarded_counted(
        (middle, end, step),
        &values,
        &writes,
        &notes,
        |copier, induction, values| copier.iteration(repeated, induction, values),
    ))
}

/// A loop through a short local array gets a copy for each of its first iterations, and a test after each.
fn peel_few<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let notes = &repeated.notes;
    let is_plain =
        !(notes.cold || notes.remainder || notes.lanes.or(notes.wanted_unroll).is_some());
    (is_plain && notes.is_nested && !repeated.body.has_loop() && can_repeat(repeated))
        .then_some(())?;
    let room = iterations_in_slots(copier.old, repeated, &copier.old.slots)
        .filter(|&it| it <= MOST_ITERATIONS_IN_FULL)?;
    let count = room.min(MOST_ROWS).min((LARGEST_PEELED / repeated.body.size().max(1)) as i64);
    (count >= 3).then_some(())?;
    let (start, end, step) = copier.range(&repeated.induction()?);
    let (types, span) = (copier.old.types(&repeated.results), copier.builder.span);
    let mut values = copier.get_all(&repeated.initial);
    Some(copier.block(&types, |copier, done| {
        let mut induction = start;
        for _ in 0..count {
            values = copies(copier, repeated, induction, 1, &values);
            copier.builder.span = span;
            induction = copier.builder.with_bits(Opcode::Add, induction, step);
            let is_last = copier.builder.compare(CompareOp::GreaterEqual, induction, end);
            copier.when(is_last, &[], |copier| {
                copier.builder.exit(Exit::Jump(done, values.clone()));
                Vec::new()
            });
        }
        let (writes, notes) =
            (Writes::of(repeated), LoopNotes { remainder: true, ..notes.clone() });
        copier.counted(
            (induction, end, step),
            &values,
            writes,
            notes,
            |copier, induction, values| copier.iteration(repeated, induction, values),
        )
    }))
}

fn copies<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
    first: Value,
    count: i64,
    initial: &[Value],
) -> Vec<Value> {
    let step = repeated.induction().map_or(1, |induction| induction.step);
    let mut values = initial.to_vec();
    for iteration in 0..count {
        if copier.builder.has_exited() {
            return initial.to_vec();
        }
        let induction = copier.builder.with_bits(Opcode::Add, first, iteration.wrapping_mul(step));
        values = copier.iteration(repeated, induction, &values);
    }
    copier.builder.unless_exited(values, &copier.old.types(&repeated.results))
}
