//! For each loop: its versions and their lanes, by price, or the reason why it stays scalar.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::Span;

use super::kernel::{Assumption, Check, Kernel, Role, Source};
use super::plan::Plan;
use super::price::Pricer;
use super::widen::trial;
use crate::Machine;
use crate::low::*;
use crate::rewrite::{Inside, MOST_ROUNDS_IN_FULL, can_repeat, rounds_between};

/// The iterations of a loop whose bounds say nothing.
const USUAL_ITERATIONS: i64 = 250;
/// The share of the scalar time that lanes must get below, for the model's errors.
const CLEAR_GAIN: f32 = 0.9;
/// In nodes times vectors for each value.
const LARGEST_ROUND: usize = 700;
/// The nodes of a loop that is worth a copy for each outcome of an invariant condition.
const LARGEST_UNSWITCHED: usize = 120;
const MOST_LANES: u32 = 64;
const CYCLES_OF_A_CHECK: f32 = 1.5;

/// Vector code for the case that some values from outside have given constants.
pub(super) struct Version {
    pub assumed: Vec<Assumption>,
    pub kernel: Kernel,
    /// The lanes of each copy, from the widest down.
    pub stages: Vec<u32>,
    /// For an iteration: in the widest copy, and on average over the loop.
    pub cycles: f32,
    pub average: f32,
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
    /// The counters of all loops, and what their bounds are made of.
    extents: FxHashSet<Value>,
}

/// The cycles of one round, and of what comes after the last.
#[derive(Clone, Copy)]
struct Price {
    round: f32,
    end: f32,
}

impl<'a> Planner<'a> {
    pub fn new(source: Source<'a>) -> Planner<'a> {
        let mut extents = FxHashSet::default();
        source.body.region.for_each_node(&mut |node| {
            if let NodeKind::Loop(repeated) = &node.kind
                && let Some(counter) = repeated.counter()
            {
                extents.extend(source.body.polynomial(counter.end).atoms().chain([counter.value]));
            }
        });
        Planner { source, chosen: RefCell::default(), extents }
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

    /// The short loops that run better in lanes than unrolled, also than inside an outer vector loop.
    pub fn short_loops_in_lanes(&self, region: &Region, kept: &mut FxHashSet<*const Loop>) {
        let is_short =
            |node: &Node| matches!(&node.kind, NodeKind::Loop(repeated) if self.is_short(repeated));
        for node in &region.nodes {
            if let NodeKind::Loop(repeated) = &node.kind {
                if repeated.notes.has_fixed_lanes()
                    || repeated.notes.cold
                    || !(is_short(node) || repeated.body.any_node(&is_short))
                {
                    continue;
                }
                if self.choose(repeated, node.span).is_ok() {
                    kept.insert(std::ptr::from_ref(&**repeated));
                    continue;
                }
                // The tuner has put its lanes around the loops inside.
                if repeated.notes.wanted_lanes.is_some() {
                    continue;
                }
            }
            node.regions().for_each(|inner| self.short_loops_in_lanes(inner, kept));
        }
    }

    fn rounds(&self, repeated: &Loop) -> Option<i64> {
        rounds_between(self.source.body, repeated.counter().map(|it| (it.start, it.end, it.step))?)
    }

    fn is_short(&self, repeated: &Loop) -> bool {
        self.rounds(repeated).is_some_and(|rounds| rounds <= MOST_ROUNDS_IN_FULL)
    }

    fn decide(&self, repeated: &Loop, span: Span) -> Result<Choice, Refusal> {
        let Source { body, target, .. } = self.source;
        self.may_hold_its_loops(repeated)?;
        let general = Kernel::of(self.source, repeated, span, &[]);
        let special = if repeated.notes.cold {
            Vec::new()
        } else {
            self.assumptions(repeated, general.as_ref().ok())
        };
        let covers_all = special.len() > 1;
        let inner = |node: &Node, inner: &Loop| {
            Some(self.choose(inner, node.span).as_ref().as_ref().ok()?.versions[0].average)
        };
        let mut scalar_cycles = None;
        let mut version = |assumed: Vec<Assumption>, kernel: Result<Kernel, Refusal>| {
            let kernel = kernel?;
            let scalar = scalar_cycles.get_or_insert_with(|| {
                Pricer { body, machine: target.machine, inner: &inner }.iteration(repeated)
            });
            self.version(repeated, span, assumed, kernel, *scalar)
        };
        let mut versions = Vec::new();
        let count = special.len();
        for assumed in special {
            let kernel = Kernel::of(self.source, repeated, span, &assumed);
            versions.extend(version(assumed, kernel).ok());
        }
        if !covers_all || versions.len() < count {
            match version(Vec::new(), general) {
                Ok(version) => versions.push(version),
                Err(refusal) if versions.is_empty() => return Err(refusal),
                Err(_) => {}
            }
        }
        Ok(Choice { versions, scalar_cycles: scalar_cycles.unwrap_or(0.0) })
    }

    /// Long inner loops that have lanes of their own keep them.
    fn may_hold_its_loops(&self, repeated: &Loop) -> Result<(), Refusal> {
        let is_obstacle = |node: &Node| match &node.kind {
            NodeKind::Loop(inner) if !self.is_short(inner) => {
                repeated.notes.cold
                    || inner.body.has_loop()
                    || self.choose(inner, node.span).is_ok()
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

    /// The special cases that are worth a version: strides of one, or each outcome of a condition.
    fn assumptions(&self, repeated: &Loop, general: Option<&Kernel>) -> Vec<Vec<Assumption>> {
        let strides = self.run_time_strides(repeated);
        match general.and_then(|kernel| kernel.switches.first()) {
            _ if !strides.is_empty() => vec![strides.into_iter().map(|it| (it, 1)).collect()],
            Some(&condition) if repeated.body.size() <= LARGEST_UNSWITCHED => {
                vec![vec![(condition, 1)], vec![(condition, 0)]]
            }
            _ => Vec::new(),
        }
    }

    /// The values from outside that step through an array, unless they are also the extents of loops.
    fn run_time_strides(&self, repeated: &Loop) -> Vec<Value> {
        let (body, inside) = (self.source.body, Inside::of(repeated));
        let single = |sum: &Polynomial| {
            let [atom] = Vec::from_iter(sum.atoms())[..] else { return None };
            let factor = sum
                .divided_by(atom)
                .0
                .as_constant()
                .filter(|_| sum.divided_by(atom).1.as_constant() == Some(0))?;
            (!inside.contains(atom)
                && !self.extents.contains(&atom)
                && body.constant(atom).is_none())
            .then_some((atom, factor))
        };
        let mut strides = Vec::new();
        repeated.body.for_each_node(&mut |node| {
            let Some(access) = node.access() else { return };
            let address = body.polynomial(access.base);
            let mut rate =
                repeated.counter().map(|it| address.divided_by(it.value).0).unwrap_or_default();
            for (&parameter, &next) in repeated.parameters.iter().zip(repeated.body.exit.values()) {
                if !body.ty(next).is_float() {
                    rate = rate.plus(
                        1,
                        &address.divided_by(parameter).0.times(&body.difference(next, parameter)),
                    );
                }
            }
            // Beside the counter of an outer loop, it is rather the length of a row.
            let is_column = address.atoms().any(|it| {
                !inside.contains(it)
                    && self.extents.contains(&it)
                    && address.divided_by(it).0.as_constant() == Some(access.bytes().into())
            });
            let stride = single(&rate).filter(|it| {
                it.1 == access.bytes().into() && !is_column && !strides.contains(&it.0)
            });
            strides.extend(stride.map(|it| it.0));
        });
        strides
    }

    fn version(
        &self,
        repeated: &Loop,
        span: Span,
        assumed: Vec<Assumption>,
        kernel: Kernel,
        scalar: f32,
    ) -> Result<Version, Refusal> {
        let plan = Plan::of_kernel(&kernel, self.source.target)?;
        let (counter, notes) = (kernel.counter(), &repeated.notes);
        let rounds = rounds_between(&kernel.body, (counter.start, counter.end, counter.step))
            .map(|it| it - i64::from(kernel.peeled));
        let most = rounds.or_else(|| self.most_iterations(&kernel)).unwrap_or(i64::MAX);
        let candidates = candidates(&plan, &kernel, notes, most);
        let (iterations, checks) = (
            rounds.unwrap_or(most.min(USUAL_ITERATIONS)),
            kernel.checks.iter().filter(|it| !matches!(it, Check::Holds(_))).count(),
        );
        let mut best: Option<(f32, f32, Vec<u32>)> = None;
        for lanes in candidates {
            let Price { round, end } = self.price(&plan, &kernel, lanes, span);
            let cycles = round / lanes as f32;
            let stages = stages(&plan, &kernel, notes, lanes, rounds, cycles * 1.5 < scalar);
            let (last, left) = (
                i64::from(stages[stages.len() - 1]),
                rounds.map_or(i64::from(lanes) / 2, |it| it % i64::from(lanes)),
            );
            let one_by_one = rounds.map_or(last / 2, |it| it % last);
            let total = (iterations - left) as f32 * cycles
                + (left - one_by_one) as f32 * (2.0 * cycles).min(scalar)
                + one_by_one as f32 * scalar
                + end * stages.len() as f32
                + checks as f32 * CYCLES_OF_A_CHECK;
            // Fewer lanes leave less over.
            if best.as_ref().is_none_or(|best| total < 0.97 * best.0) {
                best = Some((total, cycles, stages));
            }
        }
        let too_few = if most < i64::from(kernel.most_lanes) {
            "it has too few iterations to fill a vector"
        } else {
            "its iterations depend on ones too near to fill a vector"
        };
        let (total, cycles, stages) = best.ok_or(Refusal::because(too_few))?;
        let average = total / iterations as f32;
        // The tuner knows more of the caches, and has ordered the loops for lanes.
        let limit = if notes.wanted_lanes.is_some() { 1.05 } else { CLEAR_GAIN };
        if average >= limit * scalar && !notes.has_fixed_lanes() {
            return Err(Refusal::because(match kernel.serial.is_empty() {
                true => "in lanes it would be no faster",
                false => {
                    "an iteration needs a value from the one before, and the rest gains too little from lanes"
                }
            }));
        }
        drop(plan);
        Ok(Version { assumed, kernel, stages, cycles, average })
    }

    fn most_iterations(&self, kernel: &Kernel) -> Option<i64> {
        let Counter { start, end, step, .. } = kernel.counter();
        let by_range = kernel.body.range(end).high.checked_sub(kernel.body.range(start).low);
        let distance =
            kernel.body.greatest_distance(start, end).into_iter().chain(by_range).min()?;
        Some((distance - 1) / step + 1)
    }

    fn price(&self, plan: &Plan, kernel: &Kernel, lanes: u32, span: Span) -> Price {
        let body = trial(plan, kernel, lanes, self.source, span);
        let pricer =
            Pricer { body: &body, machine: self.source.target.machine, inner: &|_, _| None };
        let is_main =
            |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if it.notes.lanes.is_some());
        let mut main = None;
        body.region.for_each_node(&mut |node| main = main.or(Some(node).filter(|it| is_main(it))));
        let after = body
            .region
            .nodes
            .iter()
            .rposition(|it| is_main(it) || it.regions().any(|it| it.any_node(&is_main)));
        let Some((NodeKind::Loop(main), after)) = main.map(|it| &it.kind).zip(after) else {
            return Price { round: 0.0, end: pricer.once(&body.region.nodes) };
        };
        // A load waits for the stores that it straddles, and for one that has only just been made.
        let one_vector = i64::from(lanes.min(self.source.target.machine.lanes(plan.narrowest)));
        let wait = |&lag: &i64| match lag % one_vector {
            _ if lag == 0 || lag > 4 * i64::from(lanes) => 0.0,
            0 => Machine::FORWARDING_STALL * 0.7 * lanes as f32 / lag as f32,
            _ => Machine::FORWARDING_STALL * lanes as f32 / lag.max(one_vector) as f32,
        };
        let round = kernel.lags.iter().map(wait).fold(pricer.iteration(main), f32::max);
        Price { round, end: pricer.once(&body.region.nodes[after + 1..]) }
    }
}

/// The numbers of lanes that are worth pricing, in ascending order.
fn candidates(plan: &Plan, kernel: &Kernel, notes: &LoopNotes, most: i64) -> Vec<u32> {
    let machine = plan.target.machine;
    let most = i64::from(kernel.most_lanes.min(if notes.has_fixed_lanes() {
        u32::MAX
    } else {
        MOST_LANES
    }))
    .min(most);
    let Some(most) =
        u32::try_from(most).ok().filter(|&it| it >= plan.least_lanes()).map(|it| 1 << it.ilog2())
    else {
        return Vec::new();
    };
    let (full, one_wide) = (machine.lanes(plan.narrowest), machine.lanes(plan.widest_lane));
    let has_chains =
        kernel.roles.iter().any(|role| matches!(role, Role::Reduction(..) | Role::Selected(_)))
            || plan.repeated.body.has_loop();
    let mut all = match notes.wanted_lanes {
        Some(lanes)
            if notes.has_fixed_lanes()
                || (!plan.narrowest.is_narrow() && kernel.selections.is_empty()) =>
        {
            vec![lanes]
        }
        _ if notes.cold => vec![full.min(2 * one_wide)],
        _ if full > one_wide => vec![
            full.min(2 * one_wide) / 2,
            full.min(2 * one_wide),
            full.min(4 * one_wide),
            full * u32::from(has_chains) * 2,
        ],
        _ => vec![full, 2 * full, 4 * full * u32::from(has_chains)],
    };
    let size = plan.repeated.body.size();
    let first = all[0];
    all.retain(|&lanes| {
        lanes == first || (lanes > 0 && size * (lanes / one_wide) as usize <= LARGEST_ROUND)
    });
    all.iter_mut().for_each(|lanes| *lanes = (*lanes).clamp(plan.least_lanes(), most));
    all.sort_unstable();
    all.dedup();
    all
}

/// The lanes of the copies that take what the widest leaves over.
fn stages(
    plan: &Plan,
    kernel: &Kernel,
    notes: &LoopNotes,
    lanes: u32,
    rounds: Option<i64>,
    gains_much: bool,
) -> Vec<u32> {
    let single = lanes.min(plan.target.machine.lanes(plan.element));
    let mut narrower = match rounds {
        _ if kernel.may_stop() || notes.cold => Vec::new(),
        Some(rounds) if gains_much => (1..lanes.ilog2())
            .rev()
            .map(|it| 1 << it)
            .filter(|&it| rounds & i64::from(it) != 0)
            .collect(),
        _ if plan.narrowest.is_narrow() => vec![lanes / 2, (lanes / 8).max(8)],
        _ if plan.target.machine.has_mask_registers() && plan.can_mask_all(single) => vec![single],
        _ => vec![single, single / 2],
    };
    let least = (if plan.narrowest.is_narrow() { 8 } else { 16 } / plan.narrowest.bytes())
        .max(plan.least_lanes());
    narrower.retain(|&it| it < lanes && it >= least && (gains_much || it >= single));
    narrower.dedup();
    [vec![lanes], narrower].concat()
}
