//! The dependences that are still to be ordered at a node of a schedule tree.
//!
//! They are kept as convex pieces without duplicates, each with its equalities solved. Most
//! distances then reduce to a constant by substitution, and need no solver.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_presburger::{Aff, BasicMap, Constraint, Map, Result};

use super::graph::ordered_components;
use super::{DependenceId, Dependences, Distance, reduction_is_isolated};
use crate::model::{AccessId, Model, StatementId};
use crate::tree::{Filter, Member};

/// Cheap to clone. A question about a member concerns the statements that the member knows.
#[derive(Clone, Debug, Default)]
pub struct Live {
    edges: Vec<Rc<Edge>>,
    /// The members on which both ends of every edge agree.
    outer: Vec<Rc<Member>>,
}

/// A convex part of a dependence, which is not empty.
#[derive(Debug)]
pub(crate) struct Edge {
    pub source: StatementId,
    pub sink: StatementId,
    /// The first of the dependences that have this part.
    pub dependence: DependenceId,
    pub relation: BasicMap,
    /// The source access, if it is a reduction dependence.
    reduction: Option<AccessId>,
    commutes: bool,
    /// The sink access, if it is an anti-dependence of a statement on itself.
    reads_ahead: Option<AccessId>,
    /// Each dimension of the relation in terms of those that its equalities leave free.
    solved: Vec<Aff>,
}

impl Edge {
    fn with_relation(&self, relation: BasicMap) -> Edge {
        Edge { solved: solve(&relation), relation, ..*self }
    }

    /// `of_sink(y) - of_source(x)` on its pairs `x -> y`, as simple as the equalities make it.
    pub fn difference(&self, of_source: &Aff, of_sink: &Aff) -> Aff {
        let (source, sink) = self.solved.split_at(self.relation.domain_tuple().len());
        of_sink.pullback(sink) - of_source.pullback(source)
    }

    fn difference_in(&self, member: &Member) -> Option<Aff> {
        Some(self.difference(member.schedule.get(&self.source)?, member.schedule.get(&self.sink)?))
    }

    fn implies(&self, constraint: Constraint) -> Result<bool> {
        match constraint.expression.as_constant() {
            Some(value) => Ok(value.is_zero() || !constraint.is_equality && value.is_positive()),
            None => self.relation.implies(&constraint),
        }
    }

    pub fn is_coincident(&self, member: &Member) -> Result<bool> {
        self.difference_in(member).map_or(Ok(true), |d| self.implies(Constraint::zero(d)))
    }

    pub fn is_forward(&self, member: &Member) -> Result<bool> {
        self.difference_in(member).map_or(Ok(true), |d| self.implies(Constraint::non_negative(d)))
    }

    pub fn distance(&self, member: &Member) -> Result<Option<Distance>> {
        let Some(difference) = self.difference_in(member) else { return Ok(None) };
        match difference.as_constant().and_then(|constant| constant.to_i64()) {
            Some(constant) => Ok(Some(Distance::exactly(constant))),
            None => Distance::of(&self.relation.to_relation(), &difference).map(Some),
        }
    }
}

fn solve(relation: &BasicMap) -> Vec<Aff> {
    let mut solved: Vec<Aff> = (0..relation.dimension_count()).map(Aff::dimension).collect();
    for constraint in relation.constraints() {
        if !constraint.is_equality || constraint.expression.has_floors() {
            continue;
        }
        let equality = constraint.expression.pullback(&solved);
        let units = equality.dimension_terms().filter(|(_, factor)| factor.abs().is_one());
        let Some((pivot, factor)) = units.last() else { continue };
        let value = Aff::dimension(pivot) - &equality * factor;
        for entry in solved.iter_mut().filter(|entry| entry.involves_dimension(pivot)) {
            *entry = entry.substitute_dimension(pivot, &value);
        }
    }
    solved
}

fn convex_parts(relation: &Map) -> Result<Vec<BasicMap>> {
    let mut parts = Vec::new();
    for part in relation.disjuncts()? {
        if !part.is_empty()? {
            parts.push(part);
        }
    }
    Ok(parts)
}

fn first_without<'a>(
    edges: impl Iterator<Item = &'a Edge>,
    test: impl Fn(&Edge) -> Result<bool>,
) -> Result<Option<DependenceId>> {
    for edge in edges {
        if !test(edge)? {
            return Ok(Some(edge.dependence));
        }
    }
    Ok(None)
}

impl Live {
    /// All dependences: those at the root of a tree.
    pub fn new(dependences: &Dependences) -> Result<Live> {
        if let Some(known) = dependences.at_root.get() {
            return Ok(known.clone());
        }
        let mut edges = Vec::new();
        let mut seen = BTreeSet::new();
        for (dependence, found) in dependences.iter() {
            let (source, sink) = (found.source.statement, found.sink.statement);
            let reduction = found.reduction.then_some(found.source);
            let reads_ahead = found.is_own_anti().then_some(found.sink);
            let mut parts = found.relation.disjuncts()?;
            if parts.len() > 1 {
                parts = convex_parts(&found.relation)?;
            }
            for relation in parts {
                let mut constraints = relation.constraints();
                constraints.lean_sort();
                if seen.insert((source, sink, reduction, reads_ahead, constraints)) {
                    let solved = solve(&relation);
                    let commutes = found.commutes;
                    let edge = Edge {
                        source,
                        sink,
                        dependence,
                        relation,
                        reduction,
                        commutes,
                        reads_ahead,
                        solved,
                    };
                    edges.push(Rc::new(edge));
                }
            }
        }
        Ok(dependences.at_root.get_or_init(|| Live { edges, outer: Vec::new() }).clone())
    }

    pub fn is_empty(&self) -> bool {
        self.edges().next().is_none()
    }

    /// Those that bind the order.
    pub(crate) fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.conflicts().filter(|edge| !edge.commutes)
    }

    /// Those that keep instances from running at the same time.
    fn conflicts(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().map(Rc::as_ref)
    }

    /// The schedule of a statement in the members that [`Live::inside`] was given.
    pub(crate) fn outer_schedule(&self, statement: StatementId) -> Vec<Aff> {
        self.outer.iter().map(|member| member.of(statement)).collect()
    }

    fn with_edges(&self, edges: Vec<Rc<Edge>>) -> Live {
        Live { edges, outer: self.outer.clone() }
    }

    /// Those between statements that are kept.
    pub fn restricted_to(&self, keep: &impl Fn(StatementId) -> bool) -> Live {
        let kept = self.edges.iter().filter(|edge| keep(edge.source) && keep(edge.sink));
        self.with_edges(kept.cloned().collect())
    }

    /// Those inside each of several disjoint groups of statements, in one pass.
    pub fn partition(&self, groups: &[Vec<StatementId>]) -> Vec<Live> {
        let numbered = groups.iter().enumerate();
        let group_of: BTreeMap<StatementId, usize> =
            numbered.flat_map(|(group, ids)| ids.iter().map(move |&id| (id, group))).lean_collect();
        let mut parts = vec![self.with_edges(Vec::new()); groups.len()];
        for edge in &self.edges {
            if let Some(group) = group_of.get(&edge.source)
                && group_of.get(&edge.sink) == Some(group)
            {
                parts[*group].edges.push(edge.clone());
            }
        }
        parts
    }

    /// Those between instances that take a branch.
    pub fn in_branch(&self, filter: &Filter) -> Result<Live> {
        self.between(filter, filter)
    }

    /// Those from an instance of one filter to an instance of another.
    pub fn between(&self, sources: &Filter, sinks: &Filter) -> Result<Live> {
        let mut edges = Vec::new();
        for edge in &self.edges {
            let Some((from, to)) = sources.get(&edge.source).zip(sinks.get(&edge.sink)) else {
                continue;
            };
            if from.is_none() && to.is_none() {
                edges.push(edge.clone());
                continue;
            }
            let mut relation = edge.relation.to_relation();
            if let Some(from) = from {
                relation = relation.intersect_domain(from)?;
            }
            if let Some(to) = to {
                relation = relation.intersect_range(to)?;
            }
            let parts = convex_parts(&relation)?.into_iter();
            edges.extend(parts.map(|part| Rc::new(edge.with_relation(part))));
        }
        Ok(self.with_edges(edges))
    }

    /// Those within one iteration of the member's loop.
    pub fn inside(&self, member: &Member) -> Result<Live> {
        let mut inner = self.with_edges(Vec::new());
        inner.outer.push(Rc::new(member.clone()));
        for edge in &self.edges {
            let Some(difference) = edge.difference_in(member) else { continue };
            match difference.as_constant() {
                Some(constant) if constant.is_zero() => inner.edges.push(edge.clone()),
                Some(_) => {}
                None => {
                    let relation = edge.relation.constrain(&Constraint::zero(difference));
                    if !relation.is_empty()? {
                        inner.edges.push(Rc::new(edge.with_relation(relation)));
                    }
                }
            }
        }
        Ok(inner)
    }

    /// Those within one iteration of all the members.
    pub fn inside_all(&self, members: &[Member]) -> Result<Live> {
        members.iter().try_fold(self.clone(), |live, member| live.inside(member))
    }

    /// Whether every distance in the member is zero.
    pub fn is_coincident(&self, member: &Member) -> Result<bool> {
        Ok(self.first_carried(member)?.is_none())
    }

    /// A dependence with a distance in the member that is not zero.
    pub fn first_carried(&self, member: &Member) -> Result<Option<DependenceId>> {
        first_without(self.conflicts(), |edge| edge.is_coincident(member))
    }

    /// Whether no distance in the member is negative.
    pub fn is_forward(&self, member: &Member) -> Result<bool> {
        Ok(self.first_backward(member)?.is_none())
    }

    /// A dependence with a negative distance in the member.
    pub fn first_backward(&self, member: &Member) -> Result<Option<DependenceId>> {
        first_without(self.edges(), |edge| edge.is_forward(member))
    }

    /// The range of all distances in the member; zero if there is no dependence.
    pub fn distance(&self, member: &Member) -> Result<Distance> {
        let mut distances = Vec::new();
        for edge in self.edges() {
            distances.extend(edge.distance(member)?);
        }
        Ok(distances.into_iter().reduce(Distance::hull).unwrap_or(Distance::ZERO))
    }

    /// Whether the member's loop carries only statements' reads of what they overwrite later.
    pub fn only_reads_ahead(&self, model: &Model, member: &Member) -> Result<bool> {
        for edge in self.conflicts() {
            let is_last = |write: AccessId| model[write.statement].writes_last(model[write].array);
            if !(edge.reads_ahead.is_some_and(is_last) || edge.is_coincident(member)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// If the member's loop carries nothing but reorderable reductions whose partial results
    /// nothing in it looks at: an update of each.
    pub fn carried_reductions(
        &self,
        model: &Model,
        member: &Member,
    ) -> Result<Option<Vec<AccessId>>> {
        let is_reorderable = |id: &AccessId| model[*id].reduction.is_some_and(|r| r.reorderable);
        let mut updates: Vec<AccessId> = Vec::new();
        for edge in self.conflicts() {
            if edge.is_coincident(member)? {
                continue;
            }
            let Some(update) = edge.reduction.filter(is_reorderable) else { return Ok(None) };
            let body = member.schedule.keys().copied();
            if !reduction_is_isolated(model, update, body, |id| self.outer_schedule(id))? {
                return Ok(None);
            }
            let key = |id: AccessId| (id.statement, &model[id].subscripts, model[id].array);
            if !updates.iter().any(|&known| key(known) == key(update)) {
                updates.push(update);
            }
        }
        Ok(Some(updates))
    }

    /// The strongly connected components of these statements, in an order that respects the
    /// dependences and otherwise follows the source. Each is sorted.
    pub fn components(&self, statements: &[StatementId]) -> Vec<Vec<StatementId>> {
        self.components_with(statements, std::iter::empty())
    }

    /// The components if there were also dependences between these pairs of statements.
    pub(crate) fn components_with(
        &self,
        statements: &[StatementId],
        more: impl Iterator<Item = (StatementId, StatementId)>,
    ) -> Vec<Vec<StatementId>> {
        let mut statements = statements.to_vec();
        statements.lean_sort();
        let node = |id: StatementId| statements.binary_search(&id).ok();
        let pairs = self.edges().map(|edge| (edge.source, edge.sink)).chain(more);
        let edges: Vec<_> = pairs.filter_map(|(from, to)| node(from).zip(node(to))).collect();
        let components = ordered_components(statements.len(), &edges).into_iter();
        components.map(|nodes| nodes.into_iter().map(|node| statements[node]).collect()).collect()
    }
}
