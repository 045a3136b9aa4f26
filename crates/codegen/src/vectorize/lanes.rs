//! How many lanes a kernel gets. Each number that is worth a try is built once and priced.

use scoplab_ir::Span;

use super::kernel::{Check, Kernel, Role, Source};
use super::plan::{Layout, Plan};
use super::widen::trial;
use crate::cost::Pricer;
use crate::low::*;
use crate::rewrite::{iterations_between, iterations_in_slots};
use crate::{Machine, Target};

/// The iterations of a loop whose bounds say nothing. One over narrow elements covers as many bytes.
const USUAL_ITERATIONS: i64 = 600;
/// The same inside other loops, around them, and for one from `-r` to `r`.
const ROW_ITERATIONS: i64 = 200;
const OUTER_ITERATIONS: i64 = 100;
/// With no more inner loops unrolled, a loop counts as innermost.
const MOST_CHANNEL_LOOPS: usize = 1;
const WINDOW_ITERATIONS: i64 = 9;
/// In nodes times vectors for each value.
const LARGEST_ITERATION: usize = 700;
/// In nodes. A nest has several versions for small sizes, so each gets little code.
const LARGEST_VERSION: usize = 450;
const LARGEST_GATHERING_VERSION: usize = 250;
/// In nodes times vectors for each value.
const USUAL_VERSION: usize = 260;
const MOST_LANES: u32 = 64;
/// In cycles.
const LONG_ITERATION: f32 = 60.0;
/// The share of its time for which a loop must store, to be tried with shorter vectors.
const STREAMING: f32 = 0.6;
/// In elements.
const SHORT_BUFFER: i64 = 24;
const CYCLES_OF_A_CHECK: f32 = 1.5;

pub(super) struct Lanes {
    /// It may have shorter vectors than the function's own.
    pub target: Target,
    /// Of each copy of the loop, from the widest down.
    pub stages: Vec<u32>,
    /// Whether like statements share their vectors.
    pub has_packs: bool,
    pub is_contiguous: bool,
    /// No access is a gather or a scatter.
    pub is_regular: bool,
    /// For an iteration: in the widest copy, and on average over the loop.
    pub cycles: f32,
    pub average: f32,
}

/// The cheapest way for a kernel whose source takes `scalar` cycles for an iteration.
pub(super) fn cheapest(
    source: Source,
    kernel: &Kernel,
    span: Span,
    scalar: f32,
) -> Result<Lanes, Refusal> {
    if let Some(machine) =
        source.target.machine.at_full_clock().filter(|_| kernel.repeated.notes.cold)
    {
        return cheapest_on(
            Source { target: Target { machine, ..source.target }, ..source },
            kernel,
            span,
            scalar,
        );
    }
    let widest = cheapest_on(source, kernel, span, scalar)?;
    // Stores take as long in halves; all else gains from the width.
    let stored = kernel.repeated.body.nodes.iter().filter_map(|node| match &node.kind {
        NodeKind::Store(access, _) => Some(access.bytes()),
        _ => None,
    });
    let storing = stored.sum::<u32>() as f32 / Machine::STORED_BYTES;
    let is_streaming = widest.is_contiguous && storing >= STREAMING * widest.cycles;
    let machine = source.target.machine.at_full_clock();
    let Some(machine) = machine.filter(|_| is_streaming) else { return Ok(widest) };
    let source = Source { target: Target { machine, ..source.target }, ..source };
    let shorter = cheapest_on(source, kernel, span, scalar).ok();
    Ok(shorter.filter(|it| it.average * Machine::WIDE_CLOCK < widest.average).unwrap_or(widest))
}

fn cheapest_on(source: Source, kernel: &Kernel, span: Span, scalar: f32) -> Result<Lanes, Refusal> {
    let (induction, notes) = (kernel.induction(), &kernel.repeated.notes);
    let known = iterations_between(&kernel.body, (induction.start, induction.end, induction.step))
        .map(|it| it - i64::from(kernel.first_iterations()));
    let most = known.or_else(|| most_iterations(kernel)).unwrap_or(i64::MAX);
    // An array that must be large enough for any size is seldom full.
    let room = iterations_in_slots(&kernel.body, &kernel.repeated, &source.body.slots)
        .filter(|&it| it < most && known.is_none());
    let usual = room.map_or(i64::MAX, |it| it - it / 2).min(usual_iterations(kernel));
    let (most, iterations) = (most.min(room.unwrap_or(most)), known.unwrap_or(most.min(usual)));
    // Such an array has just been filled, element by element.
    let is_fresh = notes.is_nested && room.is_some_and(|it| it <= SHORT_BUFFER);
    let checks = kernel.checks.iter().filter(|it| !matches!(it, Check::Holds(_))).count();
    let mut best: Option<Lanes> = None;
    let can_pack = !kernel.packs.is_empty()
        && kernel
            .packs
            .iter()
            .all(|it| it.exchanged_bytes() <= source.target.machine.vector_bytes());
    for has_packs in [true, false].into_iter().filter(|&it| !it || can_pack) {
        let plan = Plan::of_kernel(kernel, source.target, has_packs)?;
        let mut accesses = plan.accesses.iter().filter_map(|it| it.0.access());
        let is_regular = accesses.clone().all(|it| plan.stride(it.base).is_some());
        let is_contiguous = has_packs || accesses.all(|it| plan.layout(it) != Layout::Scattered);
        let mut candidates = candidates(&plan, kernel, notes, most);
        if notes.is_for_small_size {
            candidates = Vec::from_iter(only_candidate(&plan, &candidates, is_regular));
        }
        for lanes in candidates {
            let (iteration, start, end) = price(source, &plan, kernel, lanes, span);
            let cycles = iteration / lanes as f32;
            let stages = stages(&plan, kernel, lanes, known, cycles * 1.5 < scalar);
            let last = i64::from(stages[stages.len() - 1]);
            let [left, one_by_one] = [lanes.into(), last]
                .map(|lanes| known.map_or(lanes / 2, |it| it % lanes).min(iterations));
            let total = (iterations - left) as f32 * cycles
                + (left - one_by_one) as f32 * (2.0 * cycles).min(scalar)
                + one_by_one as f32 * scalar
                + if is_outer(kernel) { start } else { 0.0 }
                + end * stages.len() as f32
                + checks as f32 * CYCLES_OF_A_CHECK
                + if is_fresh { Machine::FORWARDING_STALL } else { 0.0 };
            let average = total / iterations as f32;
            // Fewer lanes leave less over, and a long iteration overlaps less with the next.
            let margin = if iteration > LONG_ITERATION { 0.9 } else { 0.96 };
            if best.as_ref().is_none_or(|best| average < margin * best.average) {
                best = Some(Lanes {
                    target: source.target,
                    stages,
                    has_packs,
                    is_contiguous,
                    is_regular,
                    cycles,
                    average,
                });
            }
            // More lanes do not shorten the accesses that go one by one, and take long to price.
            if !is_regular && lanes >= 8 && cycles > scalar && !kernel.repeated.body.has_loop() {
                break;
            }
        }
    }
    best.ok_or(Refusal::because(match most < i64::from(kernel.most_lanes) {
        true => "it has too few iterations to fill a vector",
        false => "its iterations depend on ones too near to fill a vector",
    }))
}

/// What is invariant in an innermost loop mostly leaves the loops around it too.
fn is_outer(kernel: &Kernel) -> bool {
    kernel.repeated.body.has_loop() || kernel.unrolled.len() > MOST_CHANNEL_LOOPS
}

fn usual_iterations(kernel: &Kernel) -> i64 {
    let (InductionVariable { start, end, .. }, body) = (kernel.induction(), &kernel.body);
    let middle = body.polynomial(start).plus(1, &body.polynomial(end));
    if middle.as_constant() == Some(1) {
        WINDOW_ITERATIONS
    } else if is_outer(kernel) {
        OUTER_ITERATIONS
    } else {
        let sizes = kernel.repeated.body.nodes.iter().filter_map(Node::access).map(Access::bytes);
        let usual = if kernel.repeated.notes.is_nested { ROW_ITERATIONS } else { USUAL_ITERATIONS };
        usual * 4 / i64::from(sizes.min().unwrap_or(4).min(4))
    }
}

fn most_iterations(kernel: &Kernel) -> Option<i64> {
    let InductionVariable { start, end, step, .. } = kernel.induction();
    let by_range = kernel.body.range(end).high.checked_sub(kernel.body.range(start).low);
    let distance = kernel.body.greatest_distance(start, end).into_iter().chain(by_range).min()?;
    Some(distance.saturating_sub(1) / step + 1)
}

/// The cycles of one iteration, of what comes before the first, and of what comes after the last.
fn price(source: Source, plan: &Plan, kernel: &Kernel, lanes: u32, span: Span) -> (f32, f32, f32) {
    let (body, machine) = (trial(plan, kernel, lanes, source, span), source.target.machine);
    let pricer = Pricer { body: &body, machine, inner: &|_, _| None };
    let is_main =
        |node: &Node| matches!(&node.kind, NodeKind::Loop(it) if it.notes.lanes.is_some());
    let mut main = None;
    body.region.for_each_node(&mut |node| main = main.or(Some(node).filter(|it| is_main(it))));
    let last = body
        .region
        .nodes
        .iter()
        .rposition(|it| is_main(it) || it.regions().any(|it| it.any_node(&is_main)));
    let Some((NodeKind::Loop(main), last)) = main.map(|it| &it.kind).zip(last) else {
        return (0.0, 0.0, pricer.once(&body.region.nodes));
    };
    // A load waits for the stores that it straddles. What the iteration before stored stays in
    // registers.
    let one_vector = i64::from(lanes.min(machine.lanes(plan.narrowest)));
    let wait = |&lag: &i64| match lag % one_vector {
        _ if lag == 0 || lag > 4 * i64::from(lanes) => 0.0,
        0 if lag == lanes.into() => Machine::FORWARDING_STALL / 3.0,
        0 => Machine::FORWARDING_STALL * 0.7 * lanes as f32 / lag as f32,
        _ => Machine::FORWARDING_STALL * lanes as f32 / lag.max(one_vector) as f32,
    };
    (
        kernel.lags.iter().map(wait).fold(pricer.iteration(main), f32::max),
        pricer.once(&body.region.nodes[..last]),
        pricer.once(&body.region.nodes[last + 1..]),
    )
}

/// The numbers of lanes that are worth pricing, in ascending order.
fn candidates(plan: &Plan, kernel: &Kernel, notes: &LoopNotes, most: i64) -> Vec<u32> {
    let (machine, least) = (plan.target.machine, plan.least_lanes());
    // One `I64` holds a bit for each lane of a search or a selection.
    let usual = if plan.only_streams() { 4 * MOST_LANES } else { MOST_LANES };
    let limit = if notes.has_fixed_lanes() { u32::MAX } else { usual };
    let most = i64::from(kernel.most_lanes.min(limit)).min(most);
    let Some(most) = u32::try_from(most).ok().filter(|&it| it >= least).map(|it| 1 << it.ilog2())
    else {
        return Vec::new();
    };
    let (full, one_wide) = (machine.lanes(plan.narrowest), machine.lanes(plan.widest_lane));
    let has_chains = plan.repeated.body.has_loop()
        || kernel.roles.iter().any(|it| matches!(it, Role::Reduction(..) | Role::Selected(_)));
    let is_plain =
        !plan.narrowest.is_narrow() && kernel.selections.is_empty() && !plan.has_strides();
    let [middle, chained] = [full.min(2 * one_wide), u32::from(has_chains) * full];
    let mut all = match notes.wanted_lanes {
        Some(lanes) if notes.has_fixed_lanes() => vec![lanes],
        // The tuner has sized its tiles for them.
        Some(lanes) if is_plain => vec![lanes, 2 * full * u32::from(lanes == full)],
        _ if notes.cold => {
            vec![if full == one_wide && plan.repeated.body.size() < 16 { 2 * full } else { middle }]
        }
        _ if full > one_wide => vec![middle / 2, middle, full.min(4 * one_wide), 2 * chained],
        _ if plan.has_strides() => vec![full / 2, full, 2 * full],
        _ => vec![full, 2 * full, 4 * chained],
    };
    if kernel.packs.is_empty() && !notes.cold && !notes.has_fixed_lanes() && machine.unrolls_far() {
        all.push(4 * full);
    }
    let (size, first) = (plan.repeated.body.size(), all[0]);
    all.retain(|&lanes| {
        lanes == first || (lanes > 0 && size * (lanes / one_wide) as usize <= LARGEST_ITERATION)
    });
    all.iter_mut().for_each(|lanes| *lanes = (*lanes).clamp(least, most));
    all.sort_unstable();
    all.dedup();
    all
}

/// For a version for a small size: as many lanes as keep it small, and no more than two vectors.
fn only_candidate(plan: &Plan, candidates: &[u32], is_regular: bool) -> Option<u32> {
    let (size, one_wide) = (plan.repeated.body.size(), plan.target.machine.lanes(plan.widest_lane));
    (size <= if is_regular { LARGEST_VERSION } else { LARGEST_GATHERING_VERSION }).then_some(())?;
    let fits = |&&lanes: &&u32| {
        lanes <= 2 * one_wide && size * (lanes / one_wide) as usize <= USUAL_VERSION
    };
    candidates.iter().rfind(fits).or(candidates.first()).copied()
}

/// The lanes of the widest copy, and of those that take what it leaves over.
fn stages(
    plan: &Plan,
    kernel: &Kernel,
    lanes: u32,
    iterations: Option<i64>,
    gains_much: bool,
) -> Vec<u32> {
    let (machine, is_narrow) = (plan.target.machine, plan.narrowest.is_narrow());
    let single = lanes.min(machine.lanes(plan.element));
    // One vector of the widest values, and enough of the narrowest for a mask.
    let whole = lanes.min(machine.lanes(plan.widest_lane).max(16 / plan.narrowest.bytes()));
    let mut narrower = match iterations {
        _ if kernel.may_stop() => Vec::new(),
        // A fallback also serves the sizes that are too small for the new loops.
        _ if kernel.repeated.notes.cold => {
            vec![(lanes / 4).max(16 / plan.element.bytes())]
        }
        Some(count) if gains_much => (1..lanes.ilog2())
            .rev()
            .map(|it| 1 << it)
            .filter(|&it| count & i64::from(it) != 0)
            .collect(),
        _ if kernel.repeated.notes.is_for_small_size && is_outer(kernel) => Vec::new(),
        _ if kernel.repeated.notes.is_for_small_size => vec![whole.min(16)],
        _ if kernel.works_in_place && machine.has_mask_registers() => {
            (1..lanes.ilog2()).rev().map(|it| 1 << it).collect()
        }
        _ if is_narrow && machine.has_mask_registers() && plan.can_mask_all(whole) => {
            // Blocks are often 16 wide.
            vec![whole, if kernel.repeated.notes.is_nested { whole.min(16) } else { whole }]
        }
        _ if is_narrow => vec![lanes / 2, (lanes / 8).max(8)],
        _ if machine.has_mask_registers() && plan.can_mask_all(single) => vec![single],
        _ => vec![single, single / 2],
    };
    let least = (if is_narrow { 8 } else { 16 } / plan.narrowest.bytes()).max(plan.least_lanes());
    narrower.retain(|&it| it < lanes && it >= least && (gains_much || it >= single));
    narrower.dedup();
    [vec![lanes], narrower].concat()
}
