//! Runs the rounds of a marked loop in lockstep, each value spread over one or more vectors.
//!
//! The loop may hold branches, which become masks, and other loops with bounds that all lanes
//! share. A cascade of narrower copies takes the rounds that are left over. A loop that cannot be
//! widened stays as it is, with a remark that says why.

mod access;
mod cascade;
mod control;
mod gaps;
mod interleave;
mod plan;
mod reduce;
mod remarks;
mod tables;
mod transpose;
mod values;
mod wavefront;

pub(crate) use reduce::{combine, partial_start};

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::Machine;
use crate::build::{Builder, Emit};
use crate::low::*;
use crate::rewrite::{Copier, LoopPass};
use plan::Plan;
use remarks::{Attempt, Progress};
use values::Wide;
use wavefront::Forwarded;

/// `rewrite` offers each loop of a body to a pass, and removes the dead code.
pub(crate) fn vectorize(rewrite: impl FnOnce(LoopPass) -> Body) -> Body {
    let attempts = RefCell::new(Vec::new());
    let mut body = rewrite(&|copier, repeated| {
        let start = Progress::of(&copier.builder);
        let widened = match repeated.notes.wanted_lanes {
            Some(_) => cascade::cascade(copier, repeated),
            None => Ok(wavefront::wavefront(copier, repeated)?),
        };
        match widened {
            Ok((plan, results)) => {
                attempts.borrow_mut().push(Attempt::of(&plan, start, &copier.builder));
                Some(results)
            }
            Err(refusal) => {
                copier.builder.body.remark(repeated.notes.origin, Deed::NotVectorized(refusal));
                None
            }
        }
    });
    remarks::confirm(&mut body, attempts.into_inner());
    body
}

/// A loop's plan, and the results of its replacement.
type Widened<'a> = (Plan<'a>, Vec<Value>);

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
    /// The loads that registers serve in this round of a wavefront.
    forwarded: FxHashMap<Value, Forwarded>,
}

impl Emit for Widener<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.copier.builder
    }
}

impl<'c, 'a> Widener<'c, 'a> {
    fn new(copier: &'c mut Copier<'a>, plan: &'c Plan<'a>, lanes: u32, counter: Value) -> Self {
        plan.widest.set(plan.widest.get().max(lanes));
        Widener {
            copier,
            plan,
            lanes,
            counter,
            mask: None,
            wide: FxHashMap::default(),
            scalars: FxHashMap::default(),
            forwarded: FxHashMap::default(),
        }
    }

    fn machine(&self) -> Machine {
        self.copier.builder.target.machine
    }
}
