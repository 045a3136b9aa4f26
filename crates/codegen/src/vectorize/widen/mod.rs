//! Carries a plan out: writes copies of a loop's body in which each value has many lanes.

mod access;
mod arithmetic;
mod bytes;
mod carried;
mod cascade;
mod control;
mod cursors;
mod gaps;
mod interleave;
mod lookups;
mod masked;
mod masked_gaps;
mod narrow;
mod neighbors;
mod packs;
mod permuted;
mod resize;
mod scans;
mod search;
mod segmented;
mod selection;
mod sums;
mod tables;
mod transpose;
mod values;
mod versions;
mod wavefront;

pub(super) use lookups::Shuffles;
pub(super) use versions::{by_channels, chosen_loop, marked_loop, trial};
pub(super) use wavefront::{diagonal, wavefront};

use rustc_hash::FxHashMap;

use super::plan::{self, Plan};
use crate::Machine;
use crate::build::{Builder, Emit};
use crate::low::*;
use crate::rewrite::Copier;
use values::Wide;
use wavefront::Forwarded;

/// One widened copy of a loop's body.
struct Widener<'c, 'a> {
    copier: &'c mut Copier<'a>,
    plan: &'c Plan<'a>,
    lanes: u32,
    /// The induction variable of the first iteration, now and in the first iteration.
    induction: Value,
    first: Value,
    /// The lanes that run here, if not all do.
    mask: Option<Wide>,
    wide: FxHashMap<Value, Wide>,
    /// By old value and lane.
    scalars: FxHashMap<Value, Vec<Option<Value>>>,
    /// The loads since the last store, whose single lanes can be read from memory again.
    fresh_loads: FxHashMap<Value, Access>,
    /// Where the lanes of a value lie in the frame, and a value that is visible wherever they do.
    spilled: FxHashMap<Value, (Value, Value)>,
    /// What the iteration before left for each parameter.
    state: Vec<Vec<Value>>,
    /// The leaves of packs: all the slices of those that vary, and for the others the invariant of
    /// each channel, with the element at which this slice starts.
    woven: FxHashMap<Value, Vec<Value>>,
    repeating: FxHashMap<Value, (&'a [Value], u32)>,
    /// Where an iteration that is given up leads.
    stop: Option<Label>,
    /// The loads that registers serve in this iteration of a wavefront.
    forwarded: FxHashMap<Value, Forwarded>,
}

impl Emit for Widener<'_, '_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.copier.builder
    }
}

impl<'c, 'a> Widener<'c, 'a> {
    fn new(copier: &'c mut Copier<'a>, plan: &'c Plan<'a>, lanes: u32, induction: Value) -> Self {
        plan.widest.set(plan.widest.get().max(lanes));
        Widener {
            copier,
            plan,
            lanes,
            induction,
            first: induction,
            mask: None,
            wide: FxHashMap::default(),
            scalars: FxHashMap::default(),
            fresh_loads: FxHashMap::default(),
            spilled: FxHashMap::default(),
            state: Vec::new(),
            woven: FxHashMap::default(),
            repeating: FxHashMap::default(),
            stop: None,
            forwarded: FxHashMap::default(),
        }
    }

    fn machine(&self) -> Machine {
        self.plan.target.machine
    }
}
