//! The one check that every schedule passes, whoever made it.
//!
//! It follows the exact relation of each dependence down the tree, keeping the pairs that no loop
//! or sequence has ordered yet. It shares no reasoning with the scheduler or the tuner.

mod witness;

use std::collections::BTreeMap;
use std::mem::discriminant;

use scoplab_presburger::{Aff, Constraint, Map, Result, Set};

pub use witness::Witness;

use crate::dependences::pairs::difference;
use crate::dependences::{DependenceId, Dependences, reduction_is_isolated};
use crate::inverse::invert;
use crate::model::{Model, StatementId};
use crate::tree::{Band, Branch, Execution, Member, ScheduleTree};

/// What a tree gets wrong. The strings are names of members.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// Some instance of the statement runs twice or never.
    Coverage(StatementId),
    /// The sink of a dependence does not run after its source.
    Order,
    /// A loop on threads carries a dependence.
    Threads(String),
    /// A vector loop carries a dependence that is no reorderable reduction.
    Vector(String),
    /// A loop that is marked coincident carries a dependence.
    Coincident(String),
    /// A dependence goes backwards in a member of a band that is marked permutable.
    Permutable(String),
    /// A value flows into or out of an iteration of a loop that is to have its own copy.
    Private(String),
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub breach: Breach,
    /// There is one for all but [`Breach::Coverage`].
    pub witness: Option<Witness>,
}

impl Violation {
    pub fn message(&self, model: &Model) -> String {
        let (first, second) = self.witness.as_ref().map(|w| w.roles(model)).unwrap_or_default();
        let but = match &self.breach {
            Breach::Coverage(statement) => {
                let name = model[*statement].name();
                return format!("the schedule does not run each instance of {name} exactly once");
            }
            Breach::Order => format!("the new order runs the {second} first"),
            Breach::Threads(name) => {
                format!("the {first} and the {second} would race in the threads of loop {name}")
            }
            Breach::Vector(name) => format!("they lie in different lanes of vector loop {name}"),
            Breach::Coincident(name) => format!("loop {name} is marked parallel"),
            Breach::Private(name) => format!("each iteration of {name} would have its own copy"),
            Breach::Permutable(name) => format!("the {second} comes first in loop {name}"),
        };
        let conflict = self.witness.as_ref().map(|w| w.describe(model)).unwrap_or_default();
        format!("{conflict}, but {but}")
    }
}

/// The pairs of one dependence that a tree gets wrong in one way.
#[derive(Clone, Debug)]
pub struct Broken {
    pub breach: Breach,
    pub dependence: DependenceId,
    pub pairs: Map,
}

/// The violation with the smallest witness, if the tree breaks a dependence or has a false mark.
pub fn check(
    model: &Model,
    dependences: &Dependences,
    tree: &ScheduleTree,
) -> Result<Option<Violation>> {
    Ok(check_beyond(model, dependences, tree, &[])?.0)
}

/// The same but for pairs that are known to be broken in that way, and all that the tree breaks.
pub fn check_beyond(
    model: &Model,
    dependences: &Dependences,
    tree: &ScheduleTree,
    known: &[Broken],
) -> Result<(Option<Violation>, Vec<Broken>)> {
    if let Some(statement) = uncovered(model, tree)? {
        let violation = Violation { breach: Breach::Coverage(statement), witness: None };
        return Ok((Some(violation), Vec::new()));
    }
    let all = breaches(model, dependences, tree)?;
    let mut new = Vec::new();
    for mut broken in all.iter().cloned() {
        let way = (broken.dependence, discriminant(&broken.breach));
        for old in known.iter().filter(|old| (old.dependence, discriminant(&old.breach)) == way) {
            broken.pairs = broken.pairs.subtract(&old.pairs)?;
        }
        if known.is_empty() || !broken.pairs.intersect_params(&model.context)?.is_empty()? {
            new.push(broken);
        }
    }
    let Some(worst) = new.iter().map(|broken| &broken.breach).min() else { return Ok((None, all)) };
    let mut witnesses = Vec::new();
    for broken in new.iter().filter(|broken| broken.breach == *worst) {
        witnesses.extend(Witness::smallest(model, dependences, broken.dependence, &broken.pairs)?);
    }
    let witness = witnesses.into_iter().min_by_key(|witness| (witness.size(), witness.kind));
    Ok((Some(Violation { breach: worst.clone(), witness }), all))
}

/// Every pair that the tree runs in the wrong order, or at once.
pub fn breaches(
    model: &Model,
    dependences: &Dependences,
    tree: &ScheduleTree,
) -> Result<Vec<Broken>> {
    let mut checker = Checker { model, dependences, outer: Vec::new(), faults: Vec::new() };
    checker.visit(tree, dependences.iter().map(|(id, d)| (id, d.relation.clone())).collect())?;
    Ok(checker.faults)
}

fn uncovered(model: &Model, tree: &ScheduleTree) -> Result<Option<StatementId>> {
    let mut parts: BTreeMap<StatementId, Vec<Set>> = BTreeMap::new();
    for placement in tree.placements(model)? {
        parts.entry(placement.statement).or_default().push(placement.instances);
    }
    for id in model.statement_ids() {
        let mut missing = model[id].domain.clone();
        let parts = parts.get(&id).map_or(&[][..], Vec::as_slice);
        for (index, part) in parts.iter().enumerate() {
            for earlier in &parts[..index] {
                if occurs(model, &part.intersect(earlier)?)? {
                    return Ok(Some(id));
                }
            }
            missing = missing.subtract(part)?;
        }
        if occurs(model, &missing)? {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// Whether there is an element for some parameters of the context.
fn occurs(model: &Model, set: &Set) -> Result<bool> {
    Ok(!set.is_empty()? && !set.intersect_params(&model.context)?.is_empty()?)
}

/// For each dependence, the pairs that are not ordered yet.
type Unordered = Vec<(DependenceId, Map)>;

struct Checker<'a> {
    model: &'a Model,
    dependences: &'a Dependences,
    outer: Vec<&'a Member>,
    faults: Vec<Broken>,
}

impl<'a> Checker<'a> {
    fn ends(&self, id: DependenceId) -> (StatementId, StatementId) {
        (self.dependences[id].source.statement, self.dependences[id].sink.statement)
    }

    fn distance(&self, id: DependenceId, pairs: &Map, member: &Member) -> Aff {
        let (source, sink) = self.ends(id);
        difference(pairs, &member.of(source), &member.of(sink))
    }

    /// Records a fault unless there is no such pair.
    fn forbid(&mut self, breach: Breach, id: DependenceId, pairs: Map) -> Result<()> {
        if self.dependences[id].commutes && matches!(breach, Breach::Order | Breach::Permutable(_))
        {
            return Ok(());
        }
        if !pairs.is_empty()? && !pairs.intersect_params(&self.model.context)?.is_empty()? {
            self.faults.push(Broken { breach, dependence: id, pairs });
        }
        Ok(())
    }

    fn visit(&mut self, tree: &'a ScheduleTree, unordered: Unordered) -> Result<()> {
        if unordered.is_empty() {
            return Ok(());
        }
        match tree {
            ScheduleTree::Leaf => unordered
                .into_iter()
                .try_for_each(|(id, pairs)| self.forbid(Breach::Order, id, pairs)),
            ScheduleTree::Pack(pack) => self.visit(&pack.child, unordered),
            ScheduleTree::Band(band) => self.band(band, unordered),
            ScheduleTree::Sequence(branches) => self.sequence(branches, unordered),
        }
    }

    fn band(&mut self, band: &'a Band, mut unordered: Unordered) -> Result<()> {
        for member in band.members.iter().skip(1).filter(|_| band.permutable) {
            for (id, pairs) in &unordered {
                let backward = positive(pairs, -self.distance(*id, pairs, member));
                self.forbid(Breach::Permutable(member.name.clone()), *id, backward)?;
            }
        }
        let depth = self.outer.len();
        for member in &band.members {
            unordered = self.member(member, unordered)?;
            self.outer.push(member);
        }
        self.visit(&band.child, unordered)?;
        self.outer.truncate(depth);
        Ok(())
    }

    /// Returns the pairs within one iteration.
    fn member(&mut self, member: &Member, unordered: Unordered) -> Result<Unordered> {
        let mut inside = Vec::new();
        for (id, pairs) in unordered {
            let distance = self.distance(id, &pairs, member);
            self.forbid(Breach::Order, id, positive(&pairs, -&distance))?;
            if let Some(breach) = self.breach_if_carried(member, id)? {
                if self.dependences[id].commutes {
                    self.forbid(breach.clone(), id, positive(&pairs, -&distance))?;
                }
                self.forbid(breach, id, positive(&pairs, distance.clone()))?;
            }
            let tied = pairs.constrain(&Constraint::zero(distance));
            if !tied.is_empty()? {
                inside.push((id, tied));
            }
        }
        Ok(inside)
    }

    fn breach_if_carried(&self, member: &Member, id: DependenceId) -> Result<Option<Breach>> {
        let name = || member.name.clone();
        Ok(match member.execution {
            Execution::Threads => {
                let array = &self.model[self.model[self.dependences[id].source].array];
                let is_reduced =
                    member.reduces && array.extents.is_empty() && self.can_reorder(member, id)?;
                (!is_reduced).then(|| Breach::Threads(name()))
            }
            Execution::Vector { .. }
                if !self.can_reorder(member, id)? && !self.survives_lockstep(member, id) =>
            {
                Some(Breach::Vector(name()))
            }
            _ => member.coincident.then(|| Breach::Coincident(name())),
        })
    }

    /// Lanes read before they write, but only in the innermost loop is that all the order there is.
    fn survives_lockstep(&self, member: &Member, id: DependenceId) -> bool {
        let dependence = &self.dependences[id];
        let statement = dependence.source.statement;
        let rows: Vec<_> = self
            .outer
            .iter()
            .map(|outer| outer.of(statement))
            .chain([member.of(statement)])
            .collect();
        member.reads_ahead
            && dependence.is_own_anti()
            && self.model[statement].writes_last(self.model[dependence.source].array)
            && invert(&rows, self.model[statement].depth()).open.is_empty()
    }

    fn can_reorder(&self, member: &Member, id: DependenceId) -> Result<bool> {
        let dependence = &self.dependences[id];
        let update = self.model[dependence.source].reduction;
        if !dependence.reduction || !update.is_some_and(|update| update.reorderable) {
            return Ok(false);
        }
        let outer = |id| self.outer.iter().map(|member| member.of(id)).collect();
        reduction_is_isolated(self.model, dependence.source, member.schedule.keys().copied(), outer)
    }

    fn sequence(&mut self, branches: &'a [Branch], unordered: Unordered) -> Result<()> {
        let mut taken: BTreeMap<StatementId, Vec<(usize, &Option<Set>)>> = BTreeMap::new();
        for (position, branch) in branches.iter().enumerate() {
            for (&statement, subset) in &branch.filter {
                taken.entry(statement).or_default().push((position, subset));
            }
        }
        let taken_by = |statement| taken.get(&statement).into_iter().flatten();
        let mut inside = vec![Unordered::new(); branches.len()];
        for (id, pairs) in unordered {
            let (source, sink) = self.ends(id);
            for &(from, sources) in taken_by(source) {
                for &(to, sinks) in taken_by(sink).filter(|&&(to, _)| to <= from) {
                    let mut pairs = pairs.clone();
                    if let Some(sources) = sources {
                        pairs = pairs.intersect_domain(sources)?;
                    }
                    if let Some(sinks) = sinks {
                        pairs = pairs.intersect_range(sinks)?;
                    }
                    if to < from {
                        self.forbid(Breach::Order, id, pairs)?;
                    } else {
                        inside[to].push((id, pairs));
                    }
                }
            }
        }
        branches.iter().zip(inside).try_for_each(|(branch, pairs)| self.visit(&branch.child, pairs))
    }
}

fn positive(pairs: &Map, expression: Aff) -> Map {
    pairs.constrain(&Constraint::non_negative(expression - 1))
}
