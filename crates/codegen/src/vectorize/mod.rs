//! Runs the rounds of a marked loop in lockstep, each value spread over one or more vectors.
//!
//! The loop may hold branches, which become masks, and other loops with bounds that all lanes
//! share. A cascade of narrower copies takes the rounds that are left over. A loop that cannot be
//! widened stays as it is.

mod access;
mod cascade;
mod control;
mod gaps;
mod interleave;
mod plan;
mod reduce;
mod tables;
mod transpose;
mod values;
mod wavefront;

pub(crate) use reduce::{combine, partial_start};

use rustc_hash::FxHashMap;

use crate::Machine;
use crate::build::{Builder, Emit};
use crate::low::*;
use crate::optimize::Copier;
use plan::Plan;
use values::Wide;
use wavefront::Forwarded;

pub(crate) fn vectorize<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    match repeated.notes.wanted_lanes {
        Some(_) => cascade::cascade(copier, repeated),
        None => wavefront::wavefront(copier, repeated),
    }
}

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
