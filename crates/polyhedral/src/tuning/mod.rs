//! Fits a schedule to a machine: loop order, cache tiles, register tiles, packed copies, vector
//! loops and threads.
//!
//! Each perfect nest of the scheduler's tree is seen through how its accesses move along each loop
//! ([`shape`]). A cost model ranks the ways to run it ([`plan`]), and the cheapest that the
//! dependences allow is built ([`stream`], [`block`]). Around an imperfect nest, one outer loop
//! may first be moved into its parts ([`sink`]), or run in lanes around them ([`short_sums`]).

mod block;
mod block_shapes;
mod choice;
mod collapse;
mod decision;
mod diagonal;
mod extent;
mod gather;
mod innermost;
mod layers;
mod nest;
mod panel;
mod plan;
mod rejoin;
mod shape;
mod short_sums;
mod sink;
mod stream;
mod threads;

use scoplab_presburger::Result;
use scoplab_target::Machine;

pub use choice::tune_best;
pub use decision::{Decision, DecisionKind};

use crate::dependences::{Dependences, Live};
use crate::model::{Model, StatementId};
use crate::tree::{Branch, Member, ScheduleTree};
use extent::Extents;
use layers::Layers;
use nest::{Nest, is_flat, loops_and_body, nested};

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
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tuned {
    pub tree: ScheduleTree,
    /// Whether the tree is expected to beat the source's loops.
    pub profitable: bool,
    pub decisions: Vec<Decision>,
    /// Estimated, for typical sizes.
    pub cycles: f64,
}

/// The tree must respect the dependences, and so does the result.
pub fn tune(
    model: &Model,
    dependences: &Dependences,
    tree: &ScheduleTree,
    options: &Options,
) -> Result<Tuned> {
    Tuner { model, options, extents: Extents::of(model)? }.whole(dependences, tree)
}

struct Tuner<'a> {
    model: &'a Model,
    options: &'a Options,
    extents: Extents,
}

/// What reaches a node of the tree.
#[derive(Clone)]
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

/// A tuned subtree.
#[derive(Default)]
struct Outcome {
    tree: ScheduleTree,
    /// Estimated, for all its instances.
    cycles: f64,
    decisions: Vec<Decision>,
}

impl Outcome {
    fn sequence(parts: Vec<(Branch, Outcome)>) -> Outcome {
        let mut whole = Outcome::default();
        let mut branches = Vec::new();
        for (branch, part) in parts {
            branches.push(Branch { child: part.tree, ..branch });
            whole.cycles += part.cycles;
            whole.decisions.extend(part.decisions);
        }
        Outcome { tree: ScheduleTree::sequence(branches), ..whole }
    }
}

impl Tuner<'_> {
    fn whole(&self, dependences: &Dependences, tree: &ScheduleTree) -> Result<Tuned> {
        let statements = self.model.statement_ids().collect();
        let scope = Scope { statements, outer: Vec::new(), live: Live::new(dependences)? };
        let Outcome { mut tree, mut decisions, cycles } = self.tree(tree, &scope)?;
        if self.options.threads {
            self.share_among_threads(&mut tree, &mut Vec::new(), &mut decisions);
        }
        // Joining only undoes what the scheduler did.
        let profitable = decisions.iter().any(|decision| decision.kind != DecisionKind::Fuse);
        Ok(Tuned { tree, profitable, decisions, cycles })
    }

    fn tree(&self, tree: &ScheduleTree, scope: &Scope) -> Result<Outcome> {
        match tree {
            ScheduleTree::Leaf | ScheduleTree::Pack(_) => {
                let weights = scope.statements.iter().map(|&id| self.extents.instances(id));
                Ok(Outcome { tree: tree.clone(), cycles: weights.sum(), decisions: Vec::new() })
            }
            ScheduleTree::Sequence(branches) => self.sequence(branches, scope),
            ScheduleTree::Band(_) => {
                let (loops, body) = loops_and_body(tree, &scope.statements);
                if let Some(outcome) = self.inside_tiles(&loops, body, scope)? {
                    Ok(outcome)
                } else if is_flat(body) {
                    self.perfect(&Nest::new(self, self.gathering(loops, scope)?, body, scope)?)
                } else {
                    self.imperfect(&loops, body, scope)
                }
            }
        }
    }

    /// Keeps the loops over the source's own tiles, and those around them, where they are.
    fn inside_tiles(
        &self,
        loops: &[Member],
        body: &ScheduleTree,
        scope: &Scope,
    ) -> Result<Option<Outcome>> {
        let Some(last) = loops.iter().rposition(|member| self.extents.is_tile_loop(member)) else {
            return Ok(None);
        };
        let (outer, inner) = loops.split_at(last + 1);
        let mut layers = Layers::new(scope);
        if layers.push_in_any_order(&Vec::from_iter(outer))?.is_none() {
            return Ok(None);
        }
        let tuned = self.tree(&nested(inner, body), &layers.scope)?;
        Ok(Some(Outcome { tree: layers.around(tuned.tree), ..tuned }))
    }

    fn sequence(&self, branches: &[Branch], scope: &Scope) -> Result<Outcome> {
        let mut parts = Vec::new();
        for (Branch { filter, child }, decision) in self.rejoined(branches, scope)? {
            let statements = filter.keys().copied().collect();
            let live = scope.live.in_branch(&filter)?;
            let mut part =
                self.tree(&child, &Scope { statements, outer: scope.outer.clone(), live })?;
            part.decisions.splice(..0, decision);
            parts.push((Branch { filter, child: ScheduleTree::Leaf }, part));
        }
        Ok(Outcome::sequence(parts))
    }

    fn perfect(&self, nest: &Nest) -> Result<Outcome> {
        let together = self.cheapest(nest)?;
        let others = [self.apart(nest)?, self.collapsed(nest)?].into_iter().flatten();
        Ok(others
            .fold(together, |best, other| if other.cycles < best.cycles { other } else { best }))
    }
}
