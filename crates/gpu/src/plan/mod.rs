//! The mapping of a SCoP: loops on the host around launches of kernels (after Verdoolaege et al.,
//! "Polyhedral parallel code generation for CUDA").

mod candidates;
mod cost;
mod nest;
mod search;
mod sizes;
pub mod trees;

use std::rc::Rc;

pub use candidates::{Axis, Candidate, Tile};
pub use nest::{Nest, Pattern, image, instances};
use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::{Dependences, Live};
use scoplab_polyhedral::model::{ArrayId, Model, ReductionOperator};
use scoplab_polyhedral::tree::{Branch, Execution, Filter, Member, ScheduleTree};
use scoplab_presburger::{Error, Result, budget};
use scoplab_target::Gpu;
use search::{Scope, Search};
use sizes::{SMALL, Sizes};
use trees::{nested, plain, united};

use crate::Options;

/// The steps that the search may take on one order of a small SCoP.
const BUDGET: u64 = 100_000_000;

#[derive(Clone, Debug)]
pub enum Step {
    /// On the host.
    Loop(Member, Vec<Step>),
    Launch(Launch),
}

#[derive(Clone, Debug)]
pub struct Launch {
    pub nest: Rc<Nest>,
    pub candidate: Candidate,
    /// Estimated, in nanoseconds, for all its runs.
    pub time: f64,
}

#[derive(Debug)]
pub struct Plan {
    /// What has no parallel loop, and can run on the CPU before the first transfer.
    pub before: Vec<Step>,
    pub device: Vec<Step>,
    pub after: Vec<Step>,
    /// The size of the parameters at which it was chosen.
    pub size: i64,
}

/// In nanoseconds, by the cost model.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub host: f64,
    pub kernels: f64,
    pub transfers: f64,
}

impl Estimate {
    pub fn gains(self) -> bool {
        self.kernels + self.transfers < self.host
    }
}

/// In the order of the host's code.
pub fn launches(steps: &[Step]) -> Vec<&Launch> {
    let mut all = Vec::new();
    for step in steps {
        match step {
            Step::Loop(_, inner) => all.extend(launches(inner)),
            Step::Launch(launch) => all.push(launch),
        }
    }
    all
}

fn has_threads(steps: &[Step]) -> bool {
    launches(steps).iter().any(|launch| !launch.candidate.axes.is_empty())
}

pub fn filter_of(steps: &[Step]) -> Result<Filter> {
    united(launches(steps).into_iter().map(|launch| launch.nest.loops.filter.clone()))
}

/// The tree of some steps, in which `launch` gives that of each kernel.
pub fn tree_of(steps: &[Step], launch: &dyn Fn(&Launch) -> ScheduleTree) -> Result<ScheduleTree> {
    let mut branches = Vec::new();
    for step in steps {
        let child = match step {
            Step::Loop(member, inner) => nested(vec![member.clone()], tree_of(inner, launch)?),
            Step::Launch(kernel) => launch(kernel),
        };
        branches.push(Branch { filter: filter_of(std::slice::from_ref(step))?, child });
    }
    Ok(ScheduleTree::Sequence(branches))
}

impl Launch {
    /// Loops over workgroups, around loops over their threads, around what one thread does. The
    /// threads of a reduction are lanes: each keeps a partial result.
    pub fn tree(&self) -> ScheduleTree {
        let loops = &self.nest.loops;
        let on = |execution, member: Member| Member { execution, ..member };
        let (mut workgroups, mut threads) = (Vec::new(), Vec::new());
        for (at, member) in loops.grid.iter().enumerate() {
            let mut axes = self.candidate.axes.iter();
            let size = axes.find(|it| it.grid_loop == at).map_or(1, |axis| axis.tile_size());
            if at < loops.parallel {
                workgroups.push(on(Execution::Threads, member.tiles(size)));
                threads.push(on(Execution::Threads, member.clone()));
            } else {
                threads.push(on(Execution::Vector { lanes: size as u32 }, member.clone()));
            }
        }
        nested(workgroups, nested(threads, loops.body.clone()))
    }

    /// The arrays of which several threads update one element, and nothing else.
    pub fn reductions(&self, model: &Model) -> Vec<(ArrayId, ReductionOperator)> {
        let nest = &self.nest;
        let reduction = |first: &nest::Use| {
            let update = model[first.id].reduction.filter(|it| it.reorderable)?;
            let is_alone =
                nest.uses_of(first.array).all(|it| model[it.id].reduction == Some(update));
            nest.own_element(first.array).filter(|_| is_alone)?;
            Some((first.array, update.operator))
        };
        nest.arrays().filter(|_| nest.loops.reduces()).filter_map(reduction).collect()
    }
}

impl Plan {
    /// The cheapest mapping of any of these legal orders. `None` if it has no threads.
    pub fn new(
        model: &Model,
        dependences: &Dependences,
        orders: &[ScheduleTree],
        Options { gpu, tiles, .. }: &Options,
    ) -> Result<Option<Plan>> {
        let steps = budget::scaled(BUDGET, model.statements.len());
        let sizes = budget::limit(steps, || Sizes::new(model))?;
        let filter = model.statement_ids().map(|id| (id, None)).lean_collect();
        let scope = Scope { filter, live: Live::new(dependences)?, host: Vec::new() };
        let mut best: Option<Vec<Step>> = None;
        let attempts = orders.iter().map(|order| (order, true)).chain([(&orders[0], false)]);
        for (order, is_thorough) in attempts {
            if !is_thorough && best.is_some() {
                break;
            }
            let search = Search { model, gpu, tiles: *tiles, sizes: &sizes, is_thorough };
            match budget::limit(steps, || search.best(&plain(model, order), &scope)) {
                Ok(found) if best.as_ref().is_none_or(|best| is_better(&found, best)) => {
                    best = Some(found)
                }
                Ok(_) | Err(Error::Exhausted) => {}
                Err(error) => return Err(error),
            }
        }
        let mut device = best.ok_or(Error::Exhausted)?;
        let before = take_sequential(model, &scope.live, &mut device)?;
        device.reverse();
        let mut after = take_sequential(model, &scope.live, &mut device)?;
        [&mut device, &mut after].into_iter().for_each(|steps| steps.reverse());
        Ok(has_threads(&device).then_some(Plan { before, device, after, size: sizes.nominal }))
    }

    /// The order of all instances, for the legality check.
    pub fn tree(&self) -> Result<ScheduleTree> {
        tree_of(&[&self.before[..], &self.device, &self.after].concat(), &Launch::tree)
    }

    pub fn is_by_hand(&self) -> bool {
        let mut grids = launches(&self.device).into_iter().flat_map(|it| &it.nest.loops.grid);
        grids.any(|member| member.grid_axis.is_some())
    }

    pub fn estimate(&self, model: &Model, gpu: &Gpu, size: i64) -> Estimate {
        let launches = launches(&self.device);
        let nests: Vec<&Nest> = launches.iter().map(|launch| &*launch.nest).collect();
        let price = |it: &&Launch| cost::price(model, gpu, &it.nest, &it.candidate, size);
        Estimate {
            host: cost::price_on_host(model, gpu, &nests, size),
            kernels: launches.iter().map(price).sum(),
            transfers: cost::price_of_transfers(model, gpu, &nests, size),
        }
    }

    /// The largest size up to which the CPU is expected to be faster, if there is one.
    pub fn break_even(&self, model: &Model, gpu: &Gpu) -> Option<i64> {
        let sizes = std::iter::successors(Some(SMALL), |size| Some(2 * size));
        let losing = |&size: &i64| size < self.size && !self.estimate(model, gpu, size).gains();
        sizes.take_while(losing).last()
    }
}

/// Removes the steps without threads that share no dependence with an earlier one that stays.
fn take_sequential(model: &Model, live: &Live, steps: &mut Vec<Step>) -> Result<Vec<Step>> {
    let (mut taken, mut kept) = (Vec::new(), Vec::new());
    for step in steps.drain(..) {
        let own = [step];
        // A temporary has no storage on the host.
        let is_sequential = launches(&own).iter().all(|launch| {
            launch.candidate.axes.is_empty()
                && launch.nest.uses.iter().all(|used| !model[used.array].temporary)
        });
        let (ours, theirs) = (filter_of(&own)?, filter_of(&kept)?);
        let is_free = is_sequential
            && live.between(&ours, &theirs)?.is_empty()
            && live.between(&theirs, &ours)?.is_empty();
        if is_free { &mut taken } else { &mut kept }.extend(own);
    }
    *steps = kept;
    Ok(taken)
}

/// A later order is stranger to the user, so it has to gain more than noise.
fn is_better(later: &[Step], earlier: &[Step]) -> bool {
    let is_faster = search::time(later) < 0.9 * search::time(earlier);
    has_threads(later) && (is_faster || !has_threads(earlier))
}
