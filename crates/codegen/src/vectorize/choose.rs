//! For each loop: its versions and their lanes, by price, or the reason why it stays scalar.

use std::cell::{LazyCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::Span;

use super::assumptions::{Cases, small_invariants, special_cases};
use super::channels::channel_cases;
use super::kernel::{Assumption, Kernel, Source};
use super::lanes::{Lanes, cheapest};
use super::widen::diagonal;
use super::windows::{find_windows, walks_columns};
use crate::Machine;
use crate::cost::Pricer;
use crate::low::*;
use crate::rewrite::{MOST_ITERATIONS_IN_FULL, can_repeat, iterations_between};

/// The share of the scalar time that lanes must get below, for the model's errors.
const CLEAR_GAIN: f32 = 0.85;
/// The same where a recurrence runs lane by lane, which the model flatters. It counts twice
/// where accesses go lane by lane too.
const CLEAR_GAIN_IF_SERIAL: f32 = 0.7;
/// The same around a search that divides: most lanes soon wait, and a divider is narrow.
const CLEAR_GAIN_IF_DIVIDING: f32 = 0.2;
/// The same where loops inside could have lanes, which suit few iterations too.
const CLEAR_GAIN_OVER_LANES: f32 = 0.8;

/// The share of the general version's time that one for small invariants must get below.
const WORTH_A_VERSION: f32 = 0.8;

/// A shorter loop inside a vector loop is unrolled, since its copies may share vectors.
const LEAST_INSIDE_LANES: i64 = 8;

/// In nodes, of a loop that is itself a version.
const LARGEST_WITH_CASES: usize = 40;

/// In bytes.
const SMALL_ARRAY: u64 = 128;

/// Vector code for the case that some values from outside lie in given ranges.
pub(super) struct Version {
    pub assumed: Vec<Assumption>,
    pub kernel: Kernel,
    pub lanes: Lanes,
}

impl Version {
    /// Otherwise it is for a case in which the loop does next to nothing: it has lost all its
    /// accesses, or all the loops inside.
    fn does_the_work(&self, source: &Loop) -> bool {
        let own = &self.kernel.repeated.body;
        own.any_node(&|node| node.access().is_some())
            && (own.has_loop() || !self.kernel.unrolled.is_empty() || !source.body.has_loop())
    }
}

pub(super) struct Choice {
    /// The first whose assumptions hold runs.
    pub versions: Vec<Version>,
    pub scalar_cycles: f32,
}

pub(super) type Chosen = Rc<Result<Choice, Refusal>>;

pub(super) struct Planner<'a> {
    source: Source<'a>,
    chosen: RefCell<FxHashMap<*const Loop, Chosen>>,
    /// The induction variables of all loops, and what their bounds are made of.
    extents: FxHashSet<Value>,
    windows: FxHashSet<*const Loop>,
}

impl<'a> Planner<'a> {
    pub fn new(source: Source<'a>) -> Planner<'a> {
        let mut extents = FxHashSet::default();
        source.body.region.for_each_node(&mut |node| {
            if let NodeKind::Loop(repeated) = &node.kind
                && let Some(induction) = repeated.induction()
            {
                extents
                    .extend(source.body.polynomial(induction.end).atoms().chain([induction.value]));
            }
        });
        Planner { source, chosen: RefCell::default(), extents, windows: find_windows(source.body) }
    }

    pub fn choose(&self, repeated: &Loop, span: Span) -> Chosen {
        let key = std::ptr::from_ref(repeated);
        if let Some(known) = self.chosen.borrow().get(&key) {
            return known.clone();
        }
        let chosen = Rc::new(self.decide(repeated, span));
        self.chosen.borrow_mut().insert(key, chosen.clone());
        chosen
    }

    /// The versions of a loop for small numbers of channels, if it has a use for some.
    pub fn for_channels(&self, repeated: &Loop, span: Span) -> Option<Choice> {
        let Source { body, target, .. } = self.source;
        let cases = channel_cases(body, repeated, &|it| self.is_window(it))?;
        let scalar = LazyCell::new(|| {
            Pricer { body, machine: target.machine, inner: &|_, _| None }.iteration(repeated)
        });
        let version = |case| self.version(repeated, span, vec![case], &|| *scalar).ok();
        let versions = cases.into_iter().filter_map(version);
        let versions = Vec::from_iter(
            versions.filter(|it| it.lanes.is_regular && it.kernel.first_iterations() == 0),
        );
        (!versions.is_empty()).then(|| Choice { versions, scalar_cycles: *scalar })
    }

    /// The short loops that run better in lanes than unrolled, also than inside an outer vector loop.
    /// Those of fewer than `least` iterations are left out.
    pub fn short_loops_in_lanes(
        &self,
        region: &Region,
        least: i64,
        kept: &mut FxHashSet<*const Loop>,
    ) {
        let is_short =
            |node: &Node| matches!(&node.kind, NodeKind::Loop(repeated) if self.is_short(repeated));
        for node in &region.nodes {
            let mut inside = least;
            if let NodeKind::Loop(repeated) = &node.kind {
                // Its loops are unrolled, unless they fill a vector, before any around them is priced.
                if repeated.notes.is_for_small_size && repeated.body.has_loop() {
                    self.short_loops_in_lanes(&repeated.body, LEAST_INSIDE_LANES, kept);
                    continue;
                }
                kept.extend(diagonal(self.source.body, repeated).map(std::ptr::from_ref));
                if repeated.notes.has_fixed_lanes()
                    || self.iterations(repeated).is_some_and(|it| it < least)
                        && repeated.notes.wanted_lanes.is_none()
                    || repeated.notes.cold
                    || !(is_short(node) || repeated.body.any_node(&is_short))
                {
                    continue;
                }
                let is_free = repeated.notes.wanted_lanes.is_none();
                let suits = |choice: &Choice| {
                    !self.frees_a_local_array(repeated)
                        || (!is_free && choice.versions[0].lanes.is_contiguous)
                };
                if !(is_free && self.frees_a_local_array(repeated))
                    && (*self.choose(repeated, node.span)).as_ref().is_ok_and(suits)
                {
                    kept.insert(std::ptr::from_ref(&**repeated));
                    inside = LEAST_INSIDE_LANES;
                }
                // The tuner has put its lanes around the loops inside.
                if !is_free {
                    continue;
                }
            }
            node.regions().for_each(|inner| self.short_loops_in_lanes(inner, inside, kept));
        }
    }

    /// Whether unrolling a tiny loop is likely to turn an array that it walks into variables.
    fn frees_a_local_array(&self, repeated: &Loop) -> bool {
        let body = self.source.body;
        let is_local = |access: &Access| {
            body.polynomial(access.base).atoms().any(|it| matches!(body.constant(it), Some(Constant::Slot(slot)) if body.slots[slot].size <= SMALL_ARRAY))
        };
        self.iterations(repeated).is_some_and(|iterations| iterations <= 4)
            && repeated.body.any_node(&|node| node.access().is_some_and(is_local))
    }

    fn iterations(&self, repeated: &Loop) -> Option<i64> {
        iterations_between(
            self.source.body,
            repeated.induction().map(|it| (it.start, it.end, it.step))?,
        )
    }

    fn is_window(&self, repeated: &Loop) -> bool {
        self.windows.contains(&std::ptr::from_ref(repeated))
    }

    fn is_short(&self, repeated: &Loop) -> bool {
        self.iterations(repeated).is_some_and(|iterations| iterations <= MOST_ITERATIONS_IN_FULL)
    }

    fn decide(&self, repeated: &Loop, span: Span) -> Result<Choice, Refusal> {
        let Source { body, target, .. } = self.source;
        if self.is_window(repeated) {
            return Err(Refusal::because("the window that it walks is likely to be small"));
        }
        self.may_hold_its_loops(repeated)?;
        let Cases { cases, are_complete } = match repeated.notes.cold
            || repeated.notes.is_for_small_size && repeated.body.size() > LARGEST_WITH_CASES
        {
            true => Cases { cases: Vec::new(), are_complete: false },
            false => special_cases(body, repeated, &self.extents),
        };
        let inner = |node: &Node, inner: &Loop| {
            let chosen = self.choose(inner, node.span);
            let first = &chosen.as_ref().as_ref().ok()?.versions[0];
            // That version may be for a stride of one element, which a column hardly has.
            (first.assumed.is_empty() || !walks_columns(body, repeated, inner))
                .then_some(first.lanes.average)
        };
        let scalar = LazyCell::new(|| {
            Pricer { body, machine: target.machine, inner: &inner }.iteration(repeated)
        });
        let count = cases.len();
        let mut versions = Vec::from_iter(
            cases.into_iter().filter_map(|it| self.version(repeated, span, it, &|| *scalar).ok()),
        );
        versions.retain(|it| it.does_the_work(repeated));
        if !are_complete || versions.len() < count {
            match self.version(repeated, span, Vec::new(), &|| *scalar) {
                Ok(version) => versions.push(version),
                Err(refusal) if versions.is_empty() => return Err(refusal),
                Err(_) => {}
            }
        }
        if let ([general], 0, false) = (&versions[..], count, repeated.notes.cold) {
            let assumed = small_invariants(body, repeated, &self.extents);
            let small =
                (!assumed.is_empty()).then(|| self.version(repeated, span, assumed, &|| *scalar));
            let limit = WORTH_A_VERSION * general.lanes.average;
            versions.splice(..0, small.and_then(Result::ok).filter(|it| it.lanes.average < limit));
        }
        // All versions start at one iteration, and each plan counts on its own.
        let start = |version: &Version| version.kernel.first_iterations();
        let first = start(&versions[0]);
        versions.retain(|version| start(version) == first);
        Ok(Choice { versions, scalar_cycles: *scalar })
    }

    /// Long inner loops that have lanes of their own keep them, unless they walk down columns, or hold a
    /// recurrence that runs lane by lane.
    fn may_hold_its_loops(&self, repeated: &Loop) -> Result<(), Refusal> {
        let is_obstacle = |node: &Node| match &node.kind {
            NodeKind::Loop(inner) if !self.is_short(inner) => {
                let stores = |node: &Node| matches!(node.kind, NodeKind::Store(..));
                repeated.notes.cold
                    || (inner.body.has_loop() && inner.body.any_node(&stores))
                    || ((*self.choose(inner, node.span))
                        .as_ref()
                        .is_ok_and(|it| it.versions[0].kernel.serial.is_empty())
                        && !walks_columns(self.source.body, repeated, inner))
            }
            _ => false,
        };
        let is_shared = |node: &Node| matches!(&node.kind, NodeKind::Loop(inner) if inner.notes.has_fixed_lanes());
        match !can_repeat(repeated)
            || repeated.body.any_node(&is_shared)
            || (repeated.notes.wanted_lanes.is_none() && repeated.body.any_node(&is_obstacle))
        {
            true => Err(Refusal::because("the loops inside it are better for lanes")),
            false => Ok(()),
        }
    }

    /// Tries a kernel that starts again where something wraps, if there is one, and then the plain one.
    fn version(
        &self,
        repeated: &Loop,
        span: Span,
        assumed: Vec<Assumption>,
        scalar: &dyn Fn() -> f32,
    ) -> Result<Version, Refusal> {
        let (notes, mut could_restart) = (&repeated.notes, false);
        let plain = Kernel::of(self.source, repeated, span, &assumed, false, &mut could_restart);
        let priced = |kernel: Result<Kernel, Refusal>| {
            let kernel = kernel?;
            // Such a loop mostly wraps a number around once or twice.
            if kernel.is_search && !repeated.body.any_node(&|it| it.access().is_some()) {
                return Err(Refusal::because("it only counts up to a limit"));
            }
            let waits = kernel
                .lags
                .iter()
                .filter(|&&lag| lag > 0)
                .map(|&lag| Machine::FORWARDING_STALL / lag as f32);
            let scalar = waits.fold(scalar(), f32::max);
            let lanes = cheapest(self.source, &kernel, span, scalar)?;
            let (limit, reason) = match kernel.serial.is_empty() || lanes.has_packs {
                // The tuner knows more of the caches, and has ordered the loops for lanes.
                true => (
                    if notes.wanted_lanes.is_some() && lanes.is_contiguous {
                        1.0
                    } else {
                        CLEAR_GAIN
                    },
                    "in lanes it would be no faster",
                ),
                false => (
                    CLEAR_GAIN_IF_SERIAL
                        * if lanes.is_contiguous { 1.0 } else { CLEAR_GAIN_IF_SERIAL },
                    "an iteration needs a value from the one before, and the rest gains too little from lanes",
                ),
            };
            let has_lanes = |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if self.choose(it, node.span).is_ok());
            let limit = match notes.wanted_lanes.is_none() && repeated.body.any_node(&has_lanes) {
                true => limit.min(CLEAR_GAIN_OVER_LANES),
                false => limit,
            };
            let is_trial = |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if !it.body.always_yields() && it.body.any_node(&|node| matches!(node.kind, NodeKind::Let(it) if self.source.body.op(it).is_some_and(|op| op.opcode.is_division()))));
            let limit =
                if repeated.body.any_node(&is_trial) { CLEAR_GAIN_IF_DIVIDING } else { limit };
            match lanes.average < limit * scalar || notes.has_fixed_lanes() {
                true => Ok(Version { assumed: assumed.clone(), kernel, lanes }),
                false => Err(Refusal::because(reason)),
            }
        };
        let restarting = could_restart.then(|| {
            priced(Kernel::of(self.source, repeated, span, &assumed, true, &mut could_restart))
        });
        restarting.filter(Result::is_ok).unwrap_or_else(|| priced(plain))
    }
}
