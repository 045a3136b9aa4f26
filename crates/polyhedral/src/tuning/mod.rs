//! Fits a schedule to a machine: loop order, fusion, cache tiles, packed copies, register tiles,
//! vector loops and threads.
//!
//! It is a search. For a perfect nest, [`registers`] and [`tiles`] list [`candidate`]s; around
//! nests, [`fusion`], [`distribution`], [`outer_lanes`] and [`basis`] offer other trees. One
//! function ([`cost`](crate::cost)) prices them all, and [`search`] keeps the cheapest that is legal.
//! [`versions`] then finds the sizes at which the loops as written win.

mod basis;
mod candidate;
mod decision;
mod distribution;
mod fusion;
mod innermost;
mod layers;
mod nest;
mod outer_lanes;
mod registers;
mod search;
mod threads;
mod tiles;
mod versions;

use scoplab_presburger::{Constraint, Result};
use scoplab_target::Machine;

pub use decision::{Decision, DecisionKind, Estimate};
pub use versions::inner_sizes_at_most;

use crate::cost::{Lanes, Layout, Pricer};
use crate::dependences::{Dependences, Live};
use crate::model::{Model, StatementId};
use crate::scheduler::{Reason, ReasonKind, Schedule, transformations};
use crate::tree::{Member, ScheduleTree};
use search::Outcome;

/// The share of the cycles below which an estimate counts as a gain.
const CLEAR_GAIN: f64 = 0.95;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub machine: Machine,
    pub threads: bool,
    /// Tile also the nests that the cost model would leave alone.
    pub force: bool,
    /// One size for every cache tile.
    pub tile_size: Option<i64>,
    /// Allow cache tiles, register tiles and packed copies.
    pub tile: bool,
    pub vectorize: bool,
    /// Elementary functions such as `exp` run in lanes.
    pub vector_math: bool,
    /// Lanes along a diagonal hand results on in registers, which no C compiler does for them.
    pub hands_on: bool,
    /// The place among its candidates of the one that each nest gets; 0 is the cheapest.
    pub rank: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            machine: Machine::default(),
            threads: false,
            force: false,
            tile_size: None,
            tile: true,
            vectorize: true,
            vector_math: false,
            hands_on: true,
            rank: 0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tuned {
    pub tree: ScheduleTree,
    /// Whether the tree is expected to beat the source's loops.
    pub profitable: bool,
    pub decisions: Vec<Decision>,
    pub estimates: Vec<Estimate>,
    /// Upper bounds on sizes. Where one of them holds, the source's loops are expected to win.
    pub too_small: Vec<Constraint>,
    /// The part of its speed-up over the source's loops that it owes to the caches.
    pub cache_gain: f64,
}

/// The tree must respect the dependences, and so does the result.
pub fn tune(
    model: &Model,
    dependences: &Dependences,
    tree: &ScheduleTree,
    options: &Options,
) -> Result<Tuned> {
    let (tuner, root) = Tuner::new(model, dependences, options)?;
    Ok(tuner.finished(tuner.tree(tree, &root)?))
}

/// Tunes the schedule, or the source's order where that is better: the scheduler knows no machine.
/// The schedule's reasons are then replaced.
pub fn tune_best(
    model: &Model,
    dependences: &Dependences,
    schedule: &mut Schedule,
    options: &Options,
) -> Result<Tuned> {
    let (tuner, root) = Tuner::new(model, dependences, options)?;
    let written = tuner.with_lanes(&model.schedule, &root)?;
    let written = tuner.layout(&written, &root);
    let cycles = written.cycles(&tuner.pricer.extents);
    let is_tiled = tuner.pricer.extents.has_tile_loops();
    let mut best = tuner.tree(if is_tiled { &model.schedule } else { &schedule.tree }, &root)?;
    let mut why = "the loops are tiled by hand, so only those within a tile are reordered";
    let mut keeps_order = is_tiled;
    let is_skewed = schedule.reasons.iter().any(|reason| reason.kind == ReasonKind::Skew);
    if !is_tiled && !options.force && (is_skewed || cycles < best.cycles * CLEAR_GAIN) {
        let other = tuner.tree(&model.schedule, &root)?;
        if other.cycles < best.cycles * CLEAR_GAIN {
            why = "the scheduler found another order, but that would run more slowly";
            (best, keeps_order) = (other, true);
        }
    }
    if keeps_order {
        let (kind, statements) = (ReasonKind::SourceOrder, root.statements.clone());
        schedule.reasons = vec![Reason { kind, statements, dependence: None, text: why.into() }];
    }
    let whole = [("the new loops", best.cycles), ("the loops as written", cycles)];
    let whole = tuner.estimates(&root, whole.map(|(text, cycles)| (text.into(), cycles)), 0);
    let weight = |it: &Estimate| tuner.pricer.extents.all_instances(&it.statements);
    best.estimates.retain(|it| weight(it) * nest::NEGLIGIBLE > weight(&whole[0]));
    best.estimates.splice(..0, whole);
    let is_tiled = best.decisions.iter().any(|it| it.kind == DecisionKind::Tile);
    let tuned = tuner.layout(&best.tree, &root);
    let is_reordered = is_tiled || !transformations(model, &best.tree).is_empty();
    let too_small = tuner.too_small(&tuned, &written, is_tiled, is_reordered);
    let slowdown = |layout: &Layout, cycles: f64| {
        cycles.max(1.0) / layout.core_cycles(&tuner.pricer.extents).max(1.0)
    };
    let cache_gain = slowdown(&written, cycles) / slowdown(&tuned, best.cycles);
    let is_fused = schedule.reasons.iter().any(|reason| reason.kind == ReasonKind::Fuse);
    let fusion_gains = is_fused && best.cycles < cycles * CLEAR_GAIN;
    let gains = fusion_gains || tuner.skips_iterations(&model.schedule, &root.statements, None);
    let tuned = tuner.finished(best);
    Ok(Tuned { too_small, cache_gain, profitable: tuned.profitable || gains, ..tuned })
}

struct Tuner<'a> {
    model: &'a Model,
    options: &'a Options,
    pricer: Pricer<'a>,
}

/// What reaches a node of the tree.
#[derive(Clone, Default)]
struct Scope {
    /// Sorted.
    statements: Vec<StatementId>,
    outer: Vec<Member>,
    /// It may hold more than is live: tile loops are taken to order nothing.
    live: Live,
}

impl Scope {
    fn restricted_to(&self, statements: &[StatementId]) -> Scope {
        let live = self.live.restricted_to(&|id| statements.contains(&id));
        Scope { statements: statements.to_vec(), outer: self.outer.clone(), live }
    }
}

impl<'a> Tuner<'a> {
    fn new(
        model: &'a Model,
        dependences: &Dependences,
        options: &'a Options,
    ) -> Result<(Self, Scope)> {
        let statements = model.statement_ids().collect();
        let root = Scope { statements, outer: Vec::new(), live: Live::new(dependences)? };
        let lanes = match (options.vectorize, options.vector_math) {
            (false, _) => Lanes::Nothing,
            (true, false) => Lanes::Arithmetic,
            (true, true) => Lanes::Functions,
        };
        Ok((Tuner { model, options, pricer: Pricer::new(model, options.machine, lanes)? }, root))
    }

    fn layout(&self, tree: &ScheduleTree, scope: &Scope) -> Layout<'_> {
        self.pricer.layout(tree, &scope.statements, &scope.outer)
    }

    /// Whether a condition such as `(i + j) % 2 == color` idles an innermost loop of the source,
    /// which steps by `step`. Any new loop takes a longer step instead.
    fn skips_iterations(
        &self,
        tree: &ScheduleTree,
        own: &[StatementId],
        step: Option<i64>,
    ) -> bool {
        let skips = |step| own.iter().all(|&id| self.pricer.extents.step(id) > step);
        match tree {
            _ if nest::is_flat(tree) => step.is_some_and(skips),
            ScheduleTree::Band(band) => self.skips_iterations(
                &band.child,
                own,
                band.members.last().and_then(|it| it.stride),
            ),
            ScheduleTree::Sequence(all) => all.iter().any(|it| {
                self.skips_iterations(&it.child, &Vec::from_iter(it.filter.keys().copied()), None)
            }),
            ScheduleTree::Leaf | ScheduleTree::Pack(_) => false,
        }
    }

    fn finished(&self, Outcome { mut tree, mut decisions, estimates, .. }: Outcome) -> Tuned {
        if self.options.threads {
            self.share_among_threads(&mut tree, &mut Vec::new(), &mut decisions);
        }
        // Joining only undoes what the scheduler did.
        let profitable = decisions.iter().any(|decision| decision.kind != DecisionKind::Fuse);
        Tuned { tree, profitable, decisions, estimates, too_small: Vec::new(), cache_gain: 1.0 }
    }
}
