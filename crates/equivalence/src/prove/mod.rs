//! Shows that each output is the same expression of the inputs in both versions, for all parameters.
//!
//! Obligations say that two nodes are equal on a set of pairs of their instances, and pass from the
//! outputs back to the inputs. At each value that is stored, the set is widened to its affine hull,
//! so that a recurrence comes back to an obligation that is already there. That is induction over
//! the order of execution (Verdoolaege, Janssens and Bruynooghe, 2012).

mod hull;
mod identities;
mod operands;
mod outputs;
mod sums;
mod terms;

use std::collections::{BTreeMap, VecDeque};

use hull::Hull;
pub use outputs::{Attempt, Proof};
use scoplab_presburger::{Aff, Result, Set};

use crate::dataflow::{Dataflow, Instance};
use crate::model::{Kind, NodeId};
use crate::sets::{
    dimensions, image, is_within, meet, minus, project, pull, pull_all, tidy, where_nonzero,
};
use crate::{Arithmetic, Obstacle};

/// A copy that comes round more often than this is a recurrence, and no shift register.
const MOST_COPIES: usize = 4;

/// How a proof is searched for.
#[derive(Clone, Copy, Default)]
pub struct Strategy {
    /// Takes sums, and other associative operators, for the multisets of their terms.
    pub reorders: bool,
    /// A sum then takes other elements as they are, and not for the sums that they hold.
    pub is_local: bool,
    /// Widens only along a recurrence, which keeps different uses of one value apart.
    pub is_precise: bool,
    /// Never takes the operands of a sum or a product to be swapped.
    pub keeps_operands: bool,
    /// Goes on after a failure, with the parameters that are left.
    pub persists: bool,
}

/// Parameters for which an obligation does not hold.
pub struct Failure {
    pub parameters: Set,
    pub obstacle: Obstacle,
}

enum Extent {
    Hull(Hull),
    Exact(Set),
}

/// Two nodes must be equal on some pairs of instances.
struct Obligation {
    nodes: [NodeId; 2],
    extent: Extent,
    /// The one that first led to it.
    parent: Option<usize>,
    is_queued: bool,
}

struct Prover<'a> {
    flow: &'a mut Dataflow,
    arithmetic: Arithmetic,
    strategy: Strategy,
    /// The parameters that the proof still covers.
    alive: Set,
    /// The ranges of the parameters, without the values at which the first version is undefined.
    relevant: &'a Set,
    obligations: Vec<Obligation>,
    by_nodes: BTreeMap<[NodeId; 2], Vec<usize>>,
    queue: VecDeque<usize>,
    current: Option<usize>,
    /// Only what comes before the next stored values is being compared.
    is_looking_ahead: bool,
    /// An order of operands is being tried.
    is_trying: bool,
    failures: Vec<Failure>,
    /// Whether floating-point terms were matched in another order, and integer ones.
    has_reordered: [bool; 2],
}

impl Prover<'_> {
    fn has_given_up(&self) -> bool {
        !self.failures.is_empty() && !self.strategy.persists || self.alive.is_plainly_empty()
    }

    fn fail(&mut self, set: &Set, obstacle: Obstacle) -> Result<()> {
        let lost = meet(&project(set, 0), &self.alive)?;
        let parameters = meet(&lost, self.relevant)?;
        if !parameters.is_empty()? {
            self.failures.push(Failure { parameters, obstacle });
            if self.strategy.persists {
                self.alive = tidy(&minus(&self.alive, &lost.coalesce()?)?)?;
            }
        }
        Ok(())
    }

    fn mismatch(&mut self, set: &Set, pair: [&Instance; 2], message: &str) -> Result<()> {
        let own = pair.map(|it| &self.flow.model.nodes[it.node]);
        let message = match own.iter().any(|node| matches!(node.kind, Kind::Undefined)) {
            true => "a value is read that nothing in this call has written",
            false => message,
        };
        // Inputs and constants are shared, so the place is that of what uses them.
        let users = self
            .current
            .map(|it| self.obligations[it].nodes.map(|node| &self.flow.model.nodes[node]));
        let place = |side: usize| {
            let is_own = |node: &&crate::model::Node| {
                node.place.side.index() == side && !matches!(node.kind, Kind::Initial(_))
            };
            [Some(own[side]), users.map(|it| it[side])]
                .into_iter()
                .flatten()
                .find(is_own)
                .map(|it| it.place)
        };
        let places = (0..2).filter_map(place).collect();
        self.fail(set, Obstacle { message: message.into(), places })
    }

    /// Works through the obligations until none grows any more.
    fn discharge(&mut self) -> Result<()> {
        while let Some(next) = self.queue.pop_front().filter(|_| !self.has_given_up()) {
            (self.obligations[next].is_queued, self.current) = (false, Some(next));
            let (nodes, model) = (self.obligations[next].nodes, &self.flow.model);
            let [first, second] = nodes.map(|node| model.depth(node));
            let (mut set, coordinates) = match &self.obligations[next].extent {
                // The version with more loops keeps its own dimensions.
                Extent::Hull(hull) if first <= second => {
                    hull.parametrize((0..first).rev().chain((first..first + second).rev()))
                }
                Extent::Hull(hull) => hull.parametrize((0..first + second).rev()),
                Extent::Exact(set) => (set.clone(), dimensions(0..first + second)),
            };
            let pair = [(nodes[0], &coordinates[..first]), (nodes[1], &coordinates[first..])];
            let [a, b] = pair.map(|(node, at)| Instance { node, at: at.to_vec() });
            for own in [&a, &b] {
                set = meet(&set, &pull(model.domain(own.node), &own.at, set.dimension_count())?)?;
            }
            let set = meet(&set, &self.alive)?.coalesce()?;
            if !set.is_plainly_empty() {
                self.unfold(&set, &a, &b)?;
            }
        }
        Ok(())
    }

    /// Adds pairs of instances to an obligation.
    fn require(&mut self, set: &Set, a: &Instance, b: &Instance) -> Result<()> {
        if self.is_looking_ahead {
            return Ok(());
        }
        let (nodes, coordinates) = ([a.node, b.node], [a.at.clone(), b.at.clone()].concat());
        let known = self.by_nodes.get(&nodes).cloned().unwrap_or_default();
        let mut set = set.clone();
        if self.strategy.persists || self.strategy.is_precise {
            for &other in &known {
                if self.covers(other, &set, &coordinates)? {
                    return Ok(());
                }
            }
        }
        if self.strategy.persists {
            // Widening with instances that are plainly unequal would spoil it for all parameters.
            self.is_looking_ahead = true;
            self.unfold(&set, a, b)?;
            self.is_looking_ahead = false;
            set = meet(&set, &self.alive)?;
        }
        let ancestors = std::iter::successors(self.current, |&it| self.obligations[it].parent);
        let widened = match self.strategy.is_precise {
            true => ancestors.into_iter().find(|it| known.contains(it)),
            false => known.first().copied(),
        };
        let Some(widened) = widened else {
            let extent = match self.strategy.is_precise {
                true => Some(Extent::Exact(image(&set, &coordinates)?.coalesce()?)),
                false => Hull::of(&set, &coordinates, &self.floors(nodes))?.map(Extent::Hull),
            };
            if let Some(extent) = extent {
                self.by_nodes.entry(nodes).or_default().push(self.obligations.len());
                self.queue.push_back(self.obligations.len());
                self.obligations.push(Obligation {
                    nodes,
                    extent,
                    parent: self.current,
                    is_queued: true,
                });
            }
            return Ok(());
        };
        let floors = self.floors(nodes);
        let obligation = &mut self.obligations[widened];
        let mut has_grown = false;
        if let Extent::Exact(exact) = &obligation.extent
            && let Some(hull) = Hull::of(exact, &dimensions(0..coordinates.len()), &floors)?
        {
            (obligation.extent, has_grown) = (Extent::Hull(hull), true);
        }
        if let Extent::Hull(hull) = &mut obligation.extent {
            has_grown |= hull.include(&set, &coordinates)?;
        }
        if has_grown && !std::mem::replace(&mut obligation.is_queued, true) {
            self.queue.push_back(widened);
        }
        Ok(())
    }

    /// Those in the subscripts around both nodes, on the dimensions of their pairs of instances.
    fn floors(&self, nodes: [NodeId; 2]) -> Vec<Aff> {
        let [first, second] = nodes.map(|node| self.flow.model.depth(node));
        let mut all = self.flow.floors(nodes[0]);
        for floor in pull_all(&self.flow.floors(nodes[1]), &dimensions(first..first + second)) {
            all.extend((!all.contains(&floor)).then_some(floor));
        }
        all
    }

    fn covers(&self, obligation: usize, set: &Set, coordinates: &[Aff]) -> Result<bool> {
        match &self.obligations[obligation].extent {
            Extent::Hull(hull) => hull.contains(set, coordinates),
            Extent::Exact(exact) => {
                is_within(set, &pull(exact, coordinates, set.dimension_count())?)
            }
        }
    }

    /// The two must be equal at each point of the set, which is not empty.
    fn compare(&mut self, set: &Set, a: &Instance, b: &Instance) -> Result<()> {
        self.follow(set, [a, b], &mut Vec::new())
    }

    /// Follows copies until both are computed values or inputs. The trail holds the copies so far.
    fn follow(&mut self, set: &Set, pair: [&Instance; 2], trail: &mut Vec<NodeId>) -> Result<()> {
        let [a, b] = pair;
        if a == b && self.flow.model.nodes[a.node].is_uniform || self.has_given_up() {
            return Ok(());
        }
        for side in 0..2 {
            let own = pair[side];
            let Some(sources) = self.flow.sources(own.node)? else { continue };
            if trail.iter().filter(|&&node| node == own.node).count() >= MOST_COPIES {
                return self.require(set, a, b);
            }
            trail.push(own.node);
            for source in sources.iter() {
                if let Some((part, next)) = own.part(set, source)? {
                    let mut pair = pair;
                    pair[side] = &next;
                    self.follow(&part, pair, trail)?;
                }
            }
            trail.pop();
            return Ok(());
        }
        let nodes = pair.map(|it| &self.flow.model.nodes[it.node]);
        let are_ops = nodes.iter().all(|node| matches!(node.kind, Kind::Op(..)));
        let is_stored = !trail.is_empty() || nodes.iter().any(|node| node.is_stored);
        if are_ops
            && is_stored
            && (self.strategy.reorders || self.have_one_operator(a.node, b.node))
        {
            return self.require(set, a, b);
        }
        self.unfold(set, a, b)
    }

    fn have_one_operator(&self, a: NodeId, b: NodeId) -> bool {
        let model = &self.flow.model;
        let (Some((own, ours)), Some((other, theirs))) = (model.op(a), model.op(b)) else {
            return false;
        };
        let types = [a, b].map(|node| model.nodes[node].ty);
        let is_alike = if own.is_typed() {
            types[0] == types[1]
        } else {
            types[0].is_float() == types[1].is_float()
        };
        own == other && ours.len() == theirs.len() && is_alike
    }

    /// Takes one step from the two to what they are made of.
    fn unfold(&mut self, set: &Set, a: &Instance, b: &Instance) -> Result<()> {
        if self.flow.sources(a.node)?.is_some() || self.flow.sources(b.node)?.is_some() {
            return self.compare(set, a, b);
        } else if self.strategy.reorders && self.compare_terms(set, a, b)? {
            return Ok(());
        }
        let nodes = [a, b].map(|it| &self.flow.model.nodes[it.node]);
        let (types, kinds) = (nodes.map(|it| it.ty), nodes.map(|it| it.kind.clone()));
        match &kinds {
            [Kind::Op(op, ours), Kind::Op(_, theirs)] if self.have_one_operator(a.node, b.node) => {
                let operands = |own: &Instance, nodes: &[NodeId]| {
                    Vec::from_iter(nodes.iter().map(|&it| own.operand(&self.flow.model, it)))
                };
                let (ours, mut theirs) = (operands(a, ours), operands(b, theirs));
                if op.commutes(types[0])
                    && !self.strategy.keeps_operands
                    && self.are_commuted(set, &ours, &theirs)?
                {
                    theirs.swap(0, 1);
                }
                ours.iter().zip(&theirs).try_for_each(|(a, b)| self.compare(set, a, b))
            }
            [Kind::Initial(own), Kind::Initial(other)] if own == other && types[0] == types[1] => {
                let name = self.flow.model.name(*own).trim_start_matches(':');
                let message = format!("these do not read the same element of `{name}`");
                for (x, y) in a.at.iter().zip(&b.at).filter(|(x, y)| x != y) {
                    let different = where_nonzero(set, &(x - y))?;
                    if !different.is_empty()? && !self.compare_entries(&different, [a, b])? {
                        self.mismatch(&different, [a, b], &message)?;
                    }
                }
                Ok(())
            }
            [Kind::Integer(x), Kind::Integer(y)] => {
                let different = where_nonzero(set, &(x.pullback(&a.at) - y.pullback(&b.at)))?;
                if different.is_empty()? {
                    Ok(())
                } else {
                    self.mismatch(&different, [a, b], "these integers are not equal")
                }
            }
            [Kind::Real(x), Kind::Real(y)] if x == y && types[0] == types[1] => Ok(()),
            _ if self.compare_by_identity(set, [a, b])? => Ok(()),
            _ => self.mismatch(set, [a, b], "these expressions do not match"),
        }
    }
}
