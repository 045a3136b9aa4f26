//! One vector loop around a body that starts, computes and finishes short sums, as a small filter
//! does. The sums then never leave their registers.
//!
//! Inner loops must make the same iterations in every lane. Where a window is cut off at the edge
//! of an image they do not, so that border runs apart and in the order of the source.

use scoplab_presburger::{Result, Set};

use super::decision::DecisionKind;
use super::nest::{NEGLIGIBLE, Nest, loops_and_body};
use super::search::Outcome;
use super::{Scope, Tuner};
use crate::cost::shape::Motion;
use crate::inverse::invert;
use crate::model::StatementId;
use crate::tree::{Branch, Execution, Filter, Member, ScheduleTree};

/// The most terms of a short sum.
const MOST_TERMS: i64 = 128;

/// A part of the body, which is a perfect nest.
struct Part<'a> {
    branch: &'a Branch,
    /// Its first loop is the one in lanes.
    nest: Nest<'a>,
}

impl Tuner<'_> {
    /// Runs `member` in lanes around the branches.
    pub(super) fn in_outer_lanes(
        &self,
        member: &Member,
        branches: &[Branch],
        scope: &Scope,
    ) -> Result<Option<Outcome>> {
        if !self.options.vectorize
            || !self.is_short_sum(&scope.statements)
            || scope.statements.iter().any(|&id| self.model[id].work.scalar_only)
            || !scope.live.is_coincident(member)?
        {
            return Ok(None);
        }
        let Some((depth, dimension)) = self.shared_iterators(member, scope) else {
            return Ok(None);
        };
        let statements_of = |branch: &Branch| Vec::from_iter(branch.filter.keys().copied());
        let scopes: Vec<Scope> =
            branches.iter().map(|branch| scope.restricted_to(&statements_of(branch))).collect();
        let mut parts = Vec::new();
        for (branch, own) in branches.iter().zip(&scopes) {
            let (mut loops, body) = loops_and_body(&branch.child, &own.statements);
            let mut rows = loops.iter().flat_map(|inner| inner.schedule.values());
            if rows.any(|row| row.involves_dimension(dimension)) {
                return Ok(None);
            }
            loops.insert(0, member.restricted_to(&|id| own.statements.contains(&id)));
            parts.push(Part { branch, nest: Nest::new(self, loops, body, own)? });
        }
        let instances = |part: &Part| part.nest.leads.iter().map(|it| it.instances).sum::<f64>();
        let most = parts.iter().map(instances).fold(0.0, f64::max);
        // Sums that run seldom are those of a border that a pass has split off.
        parts.retain(|part| part.nest.loops.len() == 1 || instances(part) * NEGLIGIBLE > most);
        let Some(lanes) = self.lanes_around(&parts) else { return Ok(None) };
        let Some([interior, border]) =
            self.interior_and_border(&parts, scope, (depth, dimension))?
        else {
            return Ok(None);
        };

        let running = |filter: Filter, execution: Execution, body: ScheduleTree| {
            let member = Member { coincident: true, execution, ..member.clone() };
            let nest = ScheduleTree::band(vec![member], true, body);
            Branch { child: nest.restricted_to(&|id| filter.contains_key(&id)), filter }
        };
        let action = format!("vectorize {}", member.name);
        let reason = "the short sums inside it then start and end in registers";
        let decision = DecisionKind::Vectorize.on(&scope.statements, action, reason);
        let unrolled = ScheduleTree::Sequence(parts.iter().map(Part::unrolled).collect());
        let mut nests =
            vec![running(interior, Execution::Vector { lanes: lanes as u32 }, unrolled)];
        if !border.is_empty() {
            let body = ScheduleTree::Sequence(branches.to_vec());
            nests.push(running(border, Execution::Sequential, body));
        }
        let tree = ScheduleTree::sequence(nests);
        Ok(Some(Outcome { tree, decisions: vec![decision], ..Outcome::default() }))
    }

    /// Whether one statement sums a few terms, and the others lie in its outer loops.
    fn is_short_sum(&self, statements: &[StatementId]) -> bool {
        let loops = |id: &StatementId| &self.model[*id].loops;
        let outer = statements.iter().map(|id| loops(id).len()).min().unwrap_or(0);
        statements.iter().max_by_key(|id| loops(id).len()).is_some_and(|sum| {
            let terms =
                self.pricer.extents.dimensions(*sum)[outer..].iter().map(|it| it.estimate());
            terms.reduce(i64::saturating_mul).is_some_and(|terms| terms <= MOST_TERMS)
                && statements.iter().all(|id| loops(sum).starts_with(loops(id)))
        })
    }

    /// How many iterators the loops up to the member fix, and which one the member is, if they
    /// are the same for all the statements.
    fn shared_iterators(&self, member: &Member, scope: &Scope) -> Option<(usize, usize)> {
        let depth = scope.statements.iter().map(|&id| self.model[id].depth()).min()?;
        let rows = |id| Vec::from_iter(scope.outer.iter().chain([member]).map(|m| m.of(id)));
        let first = rows(scope.statements[0]);
        let [(dimension, _)] = first.last()?.dimension_terms().collect::<Vec<_>>()[..] else {
            return None;
        };
        let are_shared = scope.statements.iter().all(|&id| rows(id) == first)
            && first.iter().all(|row| row.last_dimension().is_none_or(|last| last < depth))
            && invert(&first, depth).open.is_empty();
        are_shared.then_some((depth, dimension))
    }

    /// `None` where the loop walks across rows, or does not suit lanes.
    fn lanes_around(&self, parts: &[Part]) -> Option<i64> {
        let nests = || parts.iter().map(|part| &part.nest);
        let streams = || nests().flat_map(Nest::streams);
        let widest = nests().max_by_key(|nest| nest.bytes())?;
        let is_possible = widest.extent(0).estimate() >= 8
            && nests().all(|nest| nest.is_parallel(0))
            && !streams().any(|stream| stream.motion[0].is_far());
        let is_heavy = streams().any(|stream| stream.motion[0] == Motion::Near)
            || nests().flat_map(|nest| &nest.leads).any(|shape| shape.work.slow_operations > 0);
        // Without loops in the body, the processor overlaps one iteration's sums with the next's.
        let is_straight = nests().all(|nest| {
            nest.axes().skip(1).all(|inner| nest.unrolling(inner) != Execution::Sequential)
        });
        is_possible.then(|| self.lanes(widest, 0, if is_heavy || is_straight { 2 } else { 4 }))
    }

    /// The instances whose inner loops make the same iterations in every lane, and the others.
    fn interior_and_border(
        &self,
        parts: &[Part],
        scope: &Scope,
        (depth, dimension): (usize, usize),
    ) -> Result<Option<[Filter; 2]>> {
        let leads: Vec<StatementId> =
            parts.iter().flat_map(|part| &part.nest.leads).map(|shape| shape.statement).collect();
        let mut interior: Option<Set> = None;
        for &id in leads.iter().filter(|&&id| self.model[id].depth() > depth) {
            let Some(own) = self.whole_windows(id, depth, dimension)? else { return Ok(None) };
            interior = Some(match interior {
                Some(others) => others.intersect(&own.with_tuple(others.tuple().clone()))?,
                None => own,
            });
        }
        let interior = interior.map(|set| set.coalesce()).transpose()?;
        let Some(interior) = interior.filter(|set| set.disjunct_count() == 1) else {
            return Ok(None);
        };
        let constraints = interior.simple_hull()?.constraints();
        let mut filters = [Filter::new(), Filter::new()];
        for &id in &scope.statements {
            let domain = &self.model[id].domain;
            let inside = Set::from_constraints(domain.tuple().clone(), constraints.iter().cloned());
            let outside = domain.subtract(&inside)?.coalesce()?;
            let (has_inside, has_outside) = (!domain.is_disjoint(&inside)?, !outside.is_empty()?);
            if has_inside != leads.contains(&id) {
                return Ok(None);
            }
            filters[0].extend(has_inside.then(|| (id, has_outside.then_some(inside))));
            filters[1].extend(has_outside.then(|| (id, has_inside.then_some(outside))));
        }
        Ok(Some(filters))
    }

    /// The values of the first `depth` iterators for which no bound that ties the inner loops to
    /// `dimension` has any effect.
    fn whole_windows(
        &self,
        statement: StatementId,
        depth: usize,
        dimension: usize,
    ) -> Result<Option<Set>> {
        let domain = &self.model[statement].domain;
        let [convex] = &domain.disjuncts()?[..] else { return Ok(None) };
        let untied = convex.constraints().into_iter().filter(|bound| {
            !bound.expression.involves_dimension(dimension)
                || bound.expression.last_dimension().is_none_or(|last| last < depth)
        });
        let cut_off = Set::from_constraints(domain.tuple().clone(), untied).subtract(domain)?;
        let inner = depth..self.model[statement].depth();
        Ok(Some(domain.project_out(inner.clone()).subtract(&cut_off.project_out(inner))?))
    }
}

impl Part<'_> {
    fn unrolled(&self) -> Branch {
        let Nest { loops, body, .. } = &self.nest;
        let child = self.nest.axes().skip(1).rev().fold((*body).clone(), |child, axis| {
            let execution = self.nest.unrolling(axis);
            ScheduleTree::band(vec![Member { execution, ..loops[axis].clone() }], true, child)
        });
        Branch { filter: self.branch.filter.clone(), child }
    }
}
