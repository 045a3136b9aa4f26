//! What the report is told of a plan. A loop that is widened may still be too short for a vector,
//! or have each operation folded back into its single lanes, so the code has the last word.

use std::collections::BTreeSet;

use scoplab_ir::{Id, Span};

use super::choose::{Choice, Version};
use super::kernel::{Check, Role};
use super::plan::{Layout, Plan};
use crate::build::Builder;
use crate::low::*;

pub(super) fn summary_of_plan(plan: &Plan) -> Summary {
    let mut summary = Summary::new(plan.widest.get(), plan.narrowest.bits());
    for &(node, is_conditional) in &plan.accesses {
        let Some(access) = node.access() else { continue };
        let is_scattered = plan.layout(access) == Layout::Scattered;
        let is_strided = plan.stride(access.base).is_some();
        summary.add(Trait::Masks, is_conditional);
        summary.add(Trait::Strides, is_scattered && is_strided && plan.packs.is_empty());
        let moved =
            if matches!(node.kind, NodeKind::Load(..)) { Trait::Gathers } else { Trait::Scatters };
        summary.add(moved, is_scattered && !is_strided && plan.kernel.is_some());
    }
    for (&parameter, role) in plan.repeated.parameters.iter().zip(&plan.roles) {
        summary.add(Trait::Reduction, matches!(role, Role::Partial(_) | Role::Reduction(..)));
        summary.add(Trait::Selection, matches!(role, Role::Selected(_)));
        summary.add(Trait::Serial, plan.is_serial(parameter) && plan.packs.is_empty());
        summary.add(
            Trait::Recurrence,
            *role == Role::Carried && plan.widths.is_read(parameter) && !plan.is_serial(parameter),
        );
    }
    summary
}

pub(super) fn summary_of_version(plan: &Plan, choice: &Choice, version: &Version) -> Summary {
    let (mut summary, kernel) = (summary_of_plan(plan), &version.kernel);
    summary.cycles = Some((choice.scalar_cycles, version.lanes.cycles));
    summary.add(
        Trait::OverlapCheck,
        kernel.checks.iter().any(|it| !matches!(it, Check::Holds(_) | Check::Ahead { .. })),
    );
    summary.add(Trait::Fences, !kernel.fenced.is_empty());
    summary.add(Trait::Restarts, kernel.restarts);
    summary.add(Trait::Calls, kernel.stops_at_call);
    summary.add(Trait::WholeSum, kernel.has_whole_sum);
    summary.add(Trait::Packs, version.lanes.has_packs);
    summary.add(Trait::Reversed, kernel.repeated.notes.is_reversed);
    summary.add(Trait::Search, kernel.is_search);
    summary.add(Trait::Peeled, kernel.peeled > 0);
    for (_, range) in &version.assumed {
        summary
            .add(if range.low == range.high { Trait::Versions } else { Trait::SmallValues }, true);
    }
    summary.add(
        Trait::InnerLoops,
        kernel
            .repeated
            .body
            .any_node(&|node| matches!(&node.kind, NodeKind::Loop(it) if it.induction().is_none())),
    );
    summary
}

/// How much a builder has made so far.
pub(super) struct Progress {
    values: usize,
    vector_stores: usize,
}

impl Progress {
    pub fn of(builder: &Builder) -> Progress {
        Progress { values: builder.body.values.len(), vector_stores: builder.vector_stores }
    }
}

pub(super) struct Attempt {
    notes: LoopNotes,
    span: Span,
    /// It has no lanes if no copy was widened.
    summary: Summary,
    /// The numbers of the values that were made for it.
    values: std::ops::Range<usize>,
    stores_vectors: bool,
}

impl Attempt {
    pub fn of(
        notes: LoopNotes,
        span: Span,
        summary: Summary,
        start: Progress,
        builder: &Builder,
    ) -> Attempt {
        let end = Progress::of(builder);
        let stores_vectors = end.vector_stores > start.vector_stores;
        Attempt { notes, span, summary, values: start.values..end.values, stores_vectors }
    }
}

/// The body must be free of dead code.
pub(super) fn confirm(body: &mut Body, attempts: Vec<Attempt>) {
    let mut vectors = BTreeSet::new();
    body.region.for_each_node(&mut |node| {
        let results = node.results().iter().filter(|&&value| body.ty(value).is_vector());
        vectors.extend(results.map(|value| value.index()));
    });
    for Attempt { notes, span, summary, values, stores_vectors } in attempts {
        let refused = |reason| Deed::NotVectorized(Refusal::because(reason));
        let deed = match summary.lanes {
            0 if summary.has(Trait::OverlapCheck) => {
                refused("a store reaches elements that other iterations use")
            }
            0 => refused("it has too few iterations to fill a vector"),
            _ if stores_vectors || vectors.range(values).next().is_some() => {
                Deed::Vectorized(summary)
            }
            _ => refused("none of its operations has a vector instruction"),
        };
        body.remark(&notes, span, deed);
    }
}
