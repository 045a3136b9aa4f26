//! Which calls of math functions must set `errno`.
//!
//! As an operation, a math function can be moved, dropped and vectorized, so it stays one unless
//! some path leads from it to a read of `errno` with no store between. That is liveness of one
//! variable, found as reachability in a flow graph of the whole program in which calls and returns
//! are plain edges.

mod flow;
mod survey;

use std::collections::BTreeSet;

use scoplab_ir::{Program, Span};
use survey::Survey;

use crate::report::Report;

/// Tells lowering which uses of math functions are calls.
#[derive(Default)]
pub struct MathCalls {
    everywhere: bool,
    spans: BTreeSet<Span>,
    was_asked: bool,
}

impl MathCalls {
    pub fn is_call(&mut self, span: Span) -> bool {
        self.was_asked = true;
        self.everywhere || self.spans.contains(&span)
    }
}

/// The program that `lower` makes when exactly the observed uses are calls. A use whose value is
/// dropped leaves no operation behind, so they are looked for in a version where all are calls.
pub fn with_observed_calls<T>(
    report: &mut Report,
    lower: impl Fn(MathCalls, &mut Report) -> (MathCalls, (Program, T)),
) -> (Program, T) {
    let before = report.clone();
    let (math, lowered) = lower(MathCalls::default(), report);
    if !math.was_asked || !Survey::of(&lowered.0).may_observe(&lowered.0) {
        return lowered;
    }
    let again = |math| lower(math, &mut before.clone()).1;
    let spans = flow::observed(&again(MathCalls { everywhere: true, ..MathCalls::default() }).0);
    if spans.is_empty() { lowered } else { again(MathCalls { spans, ..MathCalls::default() }) }
}
