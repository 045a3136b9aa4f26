//! Runs the iterations of a loop in lockstep, each value spread over one or more vectors.
//!
//! There are three steps. [`kernel`] finds whether that is legal, and under which checks at run
//! time. [`plan`] and [`widths`] tell how each value and access lies in lanes, and [`lanes`] and
//! [`choose`] price some numbers of lanes against the scalar loop. [`widen`] carries the cheapest out.
//!
//! A nest whose lanes the tuner or a script has fixed skips the first step and the pricing.

mod assumptions;
mod channels;
mod checks;
mod choose;
mod idioms;
mod kernel;
mod lanes;
mod plan;
mod remarks;
mod widen;
mod widths;
mod windows;

pub(crate) use kernel::Source;

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::low::*;
use crate::rewrite::{Copier, LoopPass};
use choose::Planner;
use plan::Plan;
use remarks::{Attempt, Progress};

/// `rewrite` offers each loop of the source's body to a pass, and removes the dead code. Unless it
/// `chooses`, only marked loops get lanes.
pub(crate) fn vectorize(
    source: Source,
    chooses: bool,
    rewrite: impl FnOnce(LoopPass) -> Body,
) -> Body {
    let (planner, attempts) = (Planner::new(source), RefCell::new(Vec::new()));
    let mut body = rewrite(&|copier, repeated| {
        let (span, is_check) = (copier.builder.span, repeated.notes.is_check);
        let general =
            |copier: &mut _| in_lanes(&planner, source, chooses, copier, repeated, &attempts);
        match (chooses && !is_check).then(|| planner.for_channels(repeated, span)).flatten() {
            Some(choice) => Some(widen::by_channels(copier, repeated, &choice, &general)),
            None if is_check => None,
            None => general(copier),
        }
    });
    remarks::confirm(&mut body, attempts.into_inner());
    body
}

/// Gives the results, unless the loop stays as it is.
fn in_lanes<'a>(
    planner: &Planner,
    source: Source,
    chooses: bool,
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
    attempts: &RefCell<Vec<Attempt>>,
) -> Option<Vec<Value>> {
    let (start, span) = (Progress::of(&copier.builder), copier.builder.span);
    let is_marked = repeated.notes.wanted_lanes.is_some();
    let outcome = match (!is_marked).then(|| widen::wavefront(copier, repeated)).flatten() {
        Some((plan, results)) => {
            Ok((plan.repeated.notes.clone(), remarks::summary_of_plan(&plan), results))
        }
        None if is_marked || chooses => replace(planner, source, copier, repeated)
            .map(|(summary, results)| (repeated.notes.clone(), summary, results)),
        None => return None,
    };
    match outcome {
        Ok((subject, summary, results)) => {
            attempts.borrow_mut().push(Attempt::of(subject, span, summary, start, &copier.builder));
            Some(results)
        }
        Err(refusal) => {
            if is_marked || !repeated.body.has_loop() {
                copier.builder.body.remark(&repeated.notes, span, Deed::NotVectorized(refusal));
            }
            None
        }
    }
}

/// Gives the plan in short, and the results.
fn replace<'a>(
    planner: &Planner,
    source: Source,
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
) -> Result<(Summary, Vec<Value>), Refusal> {
    let (notes, is_nest) =
        (&repeated.notes, repeated.body.has_loop() || repeated.has_private_accesses());
    if (notes.has_fixed_lanes() || (notes.wanted_lanes.is_some() && is_nest))
        && let Ok(plan) = Plan::of_marked(copier.old, repeated, source.target, &[])
    {
        let results = widen::marked_loop(copier, &plan);
        return Ok((remarks::summary_of_plan(&plan), results));
    }
    match &*planner.choose(repeated, copier.builder.span) {
        Ok(choice) => Ok(widen::chosen_loop(copier, repeated, choice)),
        Err(refusal) => Err(*refusal),
    }
}

/// The loops of a few iterations that should get lanes rather than be unrolled.
pub(crate) fn short_loops_in_lanes(source: Source) -> FxHashSet<*const Loop> {
    let mut kept = FxHashSet::default();
    Planner::new(source).short_loops_in_lanes(&source.body.region, 0, &mut kept);
    kept
}
