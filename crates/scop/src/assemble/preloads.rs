//! When each invariant is evaluated: before the SCoP, but only where the source would evaluate it.

use std::collections::BTreeMap;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{Expr, ExprKind, Type};
use scoplab_polyhedral::model::LoopId;
use scoplab_presburger::{Comparison, Map, Set, budget};

use super::arrays::{Occurrence, Origin};
use super::overlap::objects_may_overlap;
use crate::build::{Builder, Clobbered, EarlyRead, Failure, InvariantUse, Outcome, ReadSite, Unit};
use crate::function::syntax::{Expressions, NO_SPAN, form_of};
use crate::invariant::InvariantId;
use crate::scop::Preload;
use crate::symbolic::Object;
use crate::symbolic::sets::{alternatives, empty_like};

/// A shorter condition is not worth more.
const TIDYING_STEPS: u64 = 200_000;

pub fn preloads<'a>(
    builder: &Builder<'a>,
    statements: &[Unit],
    occurrences: &[Occurrence],
) -> Outcome<'a, Vec<Preload>> {
    let mut preloads = Vec::new();
    // Where each has been evaluated so far; `None` is everywhere.
    let mut covered: BTreeMap<InvariantId, Option<Set>> = BTreeMap::new();
    let mut risks = Vec::new();
    for (position, used) in builder.record.uses.iter().enumerate() {
        let mut preload = Preload { invariant: used.invariant, when: None, tests: 0 };
        if !builder.invariants.all[used.invariant].may_fault {
            preloads.extend(covered.insert(used.invariant, None).is_none().then_some(preload));
            continue;
        }
        let (when, is_first) = (used.domain.params(), !covered.contains_key(&used.invariant));
        if let Some(known) =
            covered.entry(used.invariant).or_insert_with(|| Some(empty_like(&when)))
            && (is_first || !when.is_subset(known)?)
        {
            *known = known.union(&when)?;
            let when = budget::limit(TIDYING_STEPS, || when.coalesce()).unwrap_or(when);
            (preload.when, preload.tests) = (Some(alternatives(&when)?), used.assumptions);
            preloads.push(preload);
            risks.push(position);
        }
    }
    let stale = stale_reads(builder, statements, occurrences, &risks)?;
    if stale.is_empty() { Ok(preloads) } else { Err(Failure::Clobbered(stale)) }
}

/// The check for overlap comes after all preloads. So a value that an earlier statement may have
/// overwritten through another name must not decide whether, or where, a later one reads.
fn stale_reads<'a>(
    builder: &Builder<'a>,
    statements: &[Unit],
    occurrences: &[Occurrence],
    risks: &[usize],
) -> Outcome<'a, Clobbered> {
    let mut stale = Clobbered::new();
    let Some(&last_risk) = risks.last() else { return Ok(stale) };
    let uses = &builder.record.uses;
    let risky = &builder.invariants.all[uses[last_risk].invariant].definition;
    // A row that changes with the iterators is no part of an invariant.
    let reads = builder.record.early_reads.iter();
    for read in reads.filter(|read| !read.is_row || read.reference.address.is_invariant()) {
        if read.uses > last_risk
            || read.uses == last_risk && is_plain_load(risky)
            || is_only_a_base(builder, read, risks)
        {
            continue;
        }
        for write in occurrences.iter().filter(|write| write.is_write) {
            let Origin::Statement(at, _) = write.origin else { continue };
            let (own, other, writer) = (&read.reference, &write.reference, &statements[at]);
            if !may_hold_same_bytes(&own.ty, &other.ty)
                || !objects_may_overlap(builder, &own.address.object, &other.address.object)
            {
                continue;
            }
            let mut is_stale = writer.position < read.units || writer.live_after.is_none();
            for &risk in risks.iter().filter(|&&risk| risk >= read.uses) {
                is_stale = is_stale || is_read_again_before(builder, read, writer, &uses[risk])?;
            }
            if is_stale {
                stale.insert(read.source.map_or_else(
                    || ReadSite::Variable(own.address.object.clone()),
                    ReadSite::Place,
                ));
                break;
            }
        }
    }
    Ok(stale)
}

/// Whether it reads a swapped pointer through which no preload reads.
fn is_only_a_base(builder: &Builder, read: &EarlyRead, risks: &[usize]) -> bool {
    let (address, ty) = (&read.reference.address, &read.reference.ty);
    matches!(address.object, Object::Member(_)) && {
        let load =
            form_of(&builder.at_entry().lower(NO_SPAN, |it| Expr::load(it.place(address, ty))));
        let definitions = risks
            .iter()
            .map(|&risk| &builder.invariants.all[builder.record.uses[risk].invariant].definition);
        let mut is_used = false;
        definitions
            .filter(|it| **it != load)
            .for_each(|it| Expressions(|part: &Expr| is_used |= *part == load).expr(it));
        !is_used
    }
}

/// Whether a loop may repeat the read after the write, before the source first makes the use.
fn is_read_again_before<'a>(
    builder: &Builder<'a>,
    read: &EarlyRead,
    writer: &Unit,
    used: &InvariantUse,
) -> Outcome<'a, bool> {
    let shared =
        |loops: &[LoopId]| loops.iter().zip(&writer.loops).take_while(|(a, b)| a == b).count();
    let depth = shared(&used.loops).min(used.domain.dimension_count());
    let is_after_the_loop = shared(&read.loops) > shared(&used.loops);
    if shared(&read.loops) == 0 || is_after_the_loop {
        return Ok(is_after_the_loop);
    }
    let iterations = |domain: &Set| domain.project_out(depth..domain.dimension_count());
    let (uses, writes) = (iterations(&used.domain), iterations(&writer.domain));
    let mut too_early = writes.intersect_params(&uses.params())?;
    let mut pairs = Map::from_domain_and_range(&uses, &writes)?;
    for (level, id) in writer.loops[..depth].iter().enumerate() {
        let rises = builder.record.loops[id.0].1.step > 0;
        let earlier = if rises { Comparison::Less } else { Comparison::Greater };
        too_early =
            too_early.subtract(&pairs.order_dimensions(level, earlier, depth + level).range())?;
        pairs = pairs.order_dimensions(level, Comparison::Equal, depth + level);
    }
    builder.is_possible(&too_early.subtract(&pairs.range())?)
}

/// Whether an expression is one load at an address that was not itself read from memory.
fn is_plain_load(definition: &Expr) -> bool {
    let mut loads = 0;
    Expressions(|expr: &Expr| {
        loads += usize::from(matches!(expr.kind, ExprKind::Load(_)) && expr.as_variable().is_none())
    })
    .expr(definition);
    loads == 1 && matches!(definition.kind, ExprKind::Load(_))
}

/// By C's rule that an object is accessed through its own type or as characters.
pub fn may_hold_same_bytes(first: &Type, second: &Type) -> bool {
    match (first.as_int(), second.as_int()) {
        (Some(a), Some(b)) => a.bytes() == b.bytes() || a.bytes().min(b.bytes()) == 1,
        (Some(int), None) | (None, Some(int)) => int.bytes() == 1,
        (None, None) => first.is_pointer() && second.is_pointer() || first == second,
    }
}
