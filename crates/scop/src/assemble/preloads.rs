//! When each invariant is evaluated: before the SCoP, but only where the source would evaluate it.

use std::collections::BTreeMap;

use scoplab_ir::visit::Visitor;
use scoplab_ir::{Expr, ExprKind, Type};
use scoplab_presburger::Set;

use super::arrays::{Occurrence, Origin};
use super::overlap::objects_may_overlap;
use crate::build::{Builder, Clobbered, Failure, Outcome, ReadSite, Unit};
use crate::function::syntax::Expressions;
use crate::invariant::InvariantId;
use crate::scop::Preload;
use crate::symbolic::sets::{alternatives, empty_like};

pub fn preloads<'a>(
    builder: &Builder<'a>,
    statements: &[Unit],
    occurrences: &[Occurrence],
) -> Outcome<'a, Vec<Preload>> {
    let mut preloads = Vec::new();
    // Where each has been evaluated so far; `None` is everywhere.
    let mut covered: BTreeMap<InvariantId, Option<Set>> = BTreeMap::new();
    let mut last_risk = None;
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
            (preload.when, preload.tests) =
                (Some(alternatives(&when.coalesce()?)?), used.assumptions);
            preloads.push(preload);
            last_risk = Some(position);
        }
    }
    let stale = last_risk
        .map(|last| stale_reads(builder, statements, occurrences, last))
        .unwrap_or_default();
    if stale.is_empty() { Ok(preloads) } else { Err(Failure::Clobbered(stale)) }
}

/// The check for overlap comes after all preloads. So a value that an earlier statement may have
/// overwritten through another name must not decide whether, or where, a later one reads.
fn stale_reads(
    builder: &Builder,
    statements: &[Unit],
    occurrences: &[Occurrence],
    last_risk: usize,
) -> Clobbered {
    let risky = &builder.invariants.all[builder.record.uses[last_risk].invariant].definition;
    let mut stale = Clobbered::new();
    for read in &builder.record.early_reads {
        let is_last = read.uses == last_risk && is_plain_load(risky);
        let overwrites = |write: &Occurrence| {
            let Origin::Statement(at, _) = write.origin else { return false };
            let (own, other) = (&read.reference, &write.reference);
            write.is_write
                && (statements[at].position < read.units || statements[at].live_after.is_none())
                && may_hold_same_bytes(&own.ty, &other.ty)
                && objects_may_overlap(builder, &own.address.object, &other.address.object)
        };
        if read.uses <= last_risk && !is_last && occurrences.iter().any(overwrites) {
            stale.insert(read.source.map_or_else(
                || ReadSite::Variable(read.reference.address.object.clone()),
                ReadSite::Place,
            ));
        }
    }
    stale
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
fn may_hold_same_bytes(first: &Type, second: &Type) -> bool {
    match (first.as_int(), second.as_int()) {
        (Some(a), Some(b)) => a.bytes() == b.bytes() || a.bytes().min(b.bytes()) == 1,
        (Some(int), None) | (None, Some(int)) => int.bytes() == 1,
        (None, None) => first.is_pointer() && second.is_pointer() || first == second,
    }
}
