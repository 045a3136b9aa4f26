//! The scheduler: an order of the instances in bands that are as deep and permutable as the
//! dependences allow (Bondhugula et al., "A practical automatic polyhedral parallelizer and
//! locality optimizer").
//!
//! At each node, the statements fall into the strongly connected components of the dependences that
//! are left. Each component gets its deepest band ([`band`]), bands are fused where that pays
//! ([`fusion`]), and the search goes on inside them. A component without a band gets a loop that
//! carries as many dependences as it can, as in Feautrier's scheduler.

mod band;
mod formulation;
mod fusion;
mod gaps;
mod part;
mod permutation;
mod reasons;
mod splitting;
mod transformations;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Error, Result, budget};

pub use part::Freedom;
pub use permutation::shifted_forwards;
pub use reasons::{Reason, ReasonKind};
pub use transformations::{Transformation, transformations};

use crate::dependences::{Dependences, Live};
use crate::model::{Model, StatementId};
use crate::tree::{Branch, Member, ScheduleTree};
use formulation::{Duals, Rows};
use part::Part;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fusion {
    /// A nest for each strongly connected component.
    Min,
    /// Fuse nests of one depth that stream the same data.
    #[default]
    Smart,
    /// Fuse whatever can share a loop.
    Max,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub fusion: Fusion,
    /// The code will run on threads, so no fusion may cost an outer parallel loop.
    pub threads: bool,
    /// Split a statement's instances where that makes a loop parallel.
    pub split: bool,
    /// The steps that the search for one band may take. The whole search may take four times as
    /// many on a small SCoP.
    pub budget: u64,
}

impl Default for Options {
    fn default() -> Options {
        Options { fusion: Fusion::Smart, threads: false, split: true, budget: 20_000_000 }
    }
}

/// The lowest rung of the fallback ladder that some part of a schedule needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Search {
    Full,
    PermutationAndShift,
    OriginalOrder,
}

impl Search {
    pub fn as_str(self) -> &'static str {
        match self {
            Search::Full => "full",
            Search::PermutationAndShift => "permutation and shift",
            Search::OriginalOrder => "original order",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub tree: ScheduleTree,
    pub search: Search,
    pub reasons: Vec<Reason>,
}

/// Running out of steps is no error: [`Schedule::search`] tells of it.
pub fn schedule(model: &Model, dependences: &Dependences, options: &Options) -> Result<Schedule> {
    schedule_some(model, dependences, options, &Vec::from_iter(model.statement_ids()))
}

/// An order of some statements, which are sorted, without regard to the others.
pub fn schedule_some(
    model: &Model,
    dependences: &Dependences,
    options: &Options,
    statements: &[StatementId],
) -> Result<Schedule> {
    let steps = budget::scaled(options.budget.saturating_mul(4), statements.len());
    let is_chosen = |id| statements.binary_search(&id).is_ok();
    let mut scheduler = Scheduler::new(model, dependences, options);
    let found = budget::limit(steps, || {
        let whole =
            Part::new(model, statements, Live::new(dependences)?.restricted_to(&is_chosen))?;
        scheduler.order(&whole)
    });
    match found {
        Ok(tree) => Ok(Schedule { tree, search: scheduler.search, reasons: scheduler.reasons }),
        Err(Error::Exhausted) => Ok(Schedule {
            tree: model.schedule.restricted_to(&is_chosen),
            search: Search::OriginalOrder,
            reasons: vec![Reason::out_of_steps(statements.to_vec(), Search::OriginalOrder)],
        }),
        Err(error) => Err(error),
    }
}

struct Scheduler<'a> {
    model: &'a Model,
    dependences: &'a Dependences,
    options: &'a Options,
    duals: Duals,
    search: Search,
    reasons: Vec<Reason>,
}

impl<'a> Scheduler<'a> {
    fn new(model: &'a Model, dependences: &'a Dependences, options: &'a Options) -> Scheduler<'a> {
        let duals = Duals::default();
        Scheduler { model, dependences, options, duals, search: Search::Full, reasons: Vec::new() }
    }

    fn order(&mut self, part: &Part) -> Result<ScheduleTree> {
        let mut nests = Vec::new();
        for component in part.partition(&self.components(part)) {
            let members = self.band_within_budget(&component)?;
            nests.push(fusion::Nest { statements: component.statements(), members });
        }
        let nests = self.fuse(part, nests)?;
        let groups: Vec<_> = nests.iter().map(|nest| nest.statements.clone()).collect();
        let mut branches = Vec::new();
        for (nest, inner) in nests.into_iter().zip(part.partition(&groups)) {
            branches.push(Branch::of(nest.statements, self.nest(&inner, nest.members)?));
        }
        Ok(ScheduleTree::sequence(branches))
    }

    fn band_within_budget(&mut self, part: &Part) -> Result<Vec<Member>> {
        if part.depth() == 0 {
            return Ok(Vec::new());
        }
        let permuted = permutation::band(self.model, part)?;
        if permutation::is_complete(part, &permuted) {
            return Ok(permuted);
        }
        match budget::limit(self.options.budget, || self.deepest_band(part)) {
            Err(Error::Exhausted) => {
                self.fall_back(part, Search::PermutationAndShift);
                Ok(permuted)
            }
            result => result,
        }
    }

    fn fall_back(&mut self, part: &Part, search: Search) {
        self.search = self.search.max(search);
        self.reasons.push(Reason::out_of_steps(part.statements(), search));
    }

    /// The subtree of statements that share the band of these members.
    fn nest(&mut self, part: &Part, mut members: Vec<Member>) -> Result<ScheduleTree> {
        if members.is_empty() {
            return self.without_band(part);
        }
        if self.leaves_a_whole_band(part, &members)? {
            members.pop();
        }
        members.lean_sort_by_key(|member| !member.coincident);
        let mut inner = part.clone();
        for member in &mut members {
            member.coincident = member.coincident || inner.live.is_coincident(member)?;
            inner = inner.inside(member)?;
        }
        if inner.depth() == 0
            && let Some(tree) = self.split(part, &members)?
        {
            return Ok(tree);
        }
        self.explain_band(part, &members)?;
        Ok(ScheduleTree::band(members, true, self.order(&inner)?))
    }

    /// Whether the band leaves loops outside that could all join its last member in a band below
    /// the others. The innermost loops matter most: they decide on strides and vectors.
    fn leaves_a_whole_band(&mut self, part: &Part, members: &[Member]) -> Result<bool> {
        let Some((last, outer @ [_, ..])) = members.split_last() else { return Ok(false) };
        if last.coincident || permutation::is_complete(part, members) {
            return Ok(false);
        }
        let inner = outer.iter().try_fold(part.clone(), |inner, member| inner.inside(member))?;
        match budget::limit(self.options.budget, || self.band_of(&inner, &[Rows::Forward])) {
            Err(Error::Exhausted) => Ok(false),
            band => Ok(permutation::is_complete(&inner, &band?)),
        }
    }

    fn without_band(&mut self, part: &Part) -> Result<ScheduleTree> {
        let statements = part.statements();
        if statements.len() == 1 && part.depth() == 0 {
            return Ok(ScheduleTree::Leaf);
        }
        match budget::limit(self.options.budget, || self.carrying_member(part)) {
            Ok(Some(member)) => {
                let child = self.order(&part.inside(&member)?)?;
                return Ok(ScheduleTree::band(vec![member], true, child));
            }
            Ok(None) => {}
            Err(Error::Exhausted) => self.fall_back(part, Search::OriginalOrder),
            Err(error) => return Err(error),
        }
        Ok(self.model.schedule.restricted_to(&|id| statements.binary_search(&id).is_ok()))
    }
}
