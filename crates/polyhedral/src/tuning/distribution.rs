//! The choices for an imperfect nest. An outer loop may move, a strip at a time, into the nests of
//! its body, so that each can put it where it suits; or strips of an inner loop may move out.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

use super::decision::{DecisionKind, listed};
use super::layers::Layers;
use super::nest::{Nest, farness, is_flat, leads, loops_and_body, without};
use super::search::Outcome;
use super::tiles::ROW_BYTES;
use super::{Scope, Tuner};
use crate::cost::shape::{Motion, Shape, Stream};
use crate::model::{Array, StatementId};
use crate::tree::{Branch, Member, ScheduleTree};

/// Rows that a strip holds: they stay in the cache from one nest to the next.
const ROWS: i64 = 16;
/// Rows of a strip around deep nests, a multiple of every register tile's.
const DEEP_ROWS: i64 = 120;
/// The width of a panel of columns that outer loops come back to.
const PANEL_BYTES: i64 = 256;

impl Tuner<'_> {
    /// Loops around a sequence that holds further loops.
    pub(super) fn imperfect(
        &self,
        loops: &[Member],
        body: &ScheduleTree,
        scope: &Scope,
    ) -> Result<Outcome> {
        let shapes = leads(self, loops, scope);
        let bytes = shapes.iter().map(|shape| shape.bytes).max().unwrap_or(8);
        let mut order: Vec<usize> = (0..loops.len()).collect();
        order.lean_sort_by_key(|&axis| std::cmp::Reverse(farness(&shapes, axis)));
        let ordered: Vec<&Member> = order.iter().map(|&axis| &loops[axis]).collect();
        let around = |mut layers: Layers| {
            layers.push_in_any_order(ordered.iter().copied())?;
            let inner = self.tree(body, &layers.scope)?;
            Result::Ok(self.enclosed(layers, inner, scope))
        };
        let mut best = around(Layers::new(scope))?;
        let ScheduleTree::Sequence(branches) = body else { return Ok(best) };
        if branches.iter().flat_map(|branch| branch.filter.values()).any(Option::is_some) {
            return Ok(best);
        }
        // With a second tile loop, panels that depend on each other can run in a wavefront.
        let panels = |layers: &mut Layers, columns: &Member, outer: &Member| {
            let is_legal =
                self.options.tile && layers.push_tile(columns, PANEL_BYTES / bytes, None)?;
            if is_legal && self.options.threads && !scope.live.is_coincident(columns)? {
                layers.push_tile(outer, PANEL_BYTES / bytes, None)?;
            }
            Result::Ok(is_legal)
        };
        let mut layers = Layers::new(scope);
        if let Some(columns) = self.columns(loops, branches, scope)
            && panels(&mut layers, &columns, &loops[0])?
        {
            let mut tiled = around(layers)?;
            let action = format!("tile {} by {}", columns.name, PANEL_BYTES / bytes);
            let reason = "the outer loops come back to a panel of that many columns";
            tiled.decisions.insert(0, DecisionKind::Tile.on(&scope.statements, action, reason));
            best.consider(Some(tiled));
        }
        let inner = || branches.iter().map(|branch| loops_and_body(&branch.child, &[]));
        if !inner().all(|(_, body)| is_flat(body)) {
            return Ok(best);
        }
        let ties = Vec::from_iter(branches.iter().map(|b| b.filter.keys().copied().collect()));
        let last_two = &order[order.len().saturating_sub(2)..];
        // Narrower strips pass less through temporaries.
        let mut accesses = scope.statements.iter().flat_map(|&id| &self.model[id].accesses);
        let is_matrix = |it: &Array| it.temporary && it.extents.len() > 1;
        let passes =
            accesses.any(|it| is_matrix(&self.model[it.array])) && walks_rows(&shapes, order[0]);
        let narrow = (passes && loops.len() == 1).then_some((last_two, ROW_BYTES / 2));
        let choices = last_two.chunks(1).rev().chain((last_two.len() == 2).then_some(last_two));
        for (axes, row) in choices.map(|axes| (axes, ROW_BYTES)).chain(narrow) {
            let staying =
                Vec::from_iter(order.iter().filter(|it| !axes.contains(it)).map(|&it| &loops[it]));
            let (mut layers, mut members) = (Layers::new(scope), Vec::new());
            for &axis in axes {
                let mut returns = false;
                for other in staying.iter().filter(|_| walks_rows(&shapes, axis)) {
                    returns |= !scope.live.is_coincident(other)?;
                }
                let size = match walks_rows(&shapes, axis) {
                    true => row / bytes,
                    false if axes.len() > 1 || inner().any(|it| it.0.len() > 1) => DEEP_ROWS,
                    false => ROWS,
                };
                let is_panel = returns && panels(&mut layers, &loops[axis], staying[0])?;
                members.push((&loops[axis], (self.options.tile && !is_panel).then_some(size)));
            }
            if layers.push_in_any_order(staying)? {
                best.consider(self.sunk(&members, &ties, body, layers, scope)?);
            }
        }
        let mut layers = Layers::new(scope);
        if let Some((last, outer)) = ordered.split_last()
            && layers.push_in_any_order(outer.iter().copied())?
            && let Some(inner) = self.in_outer_lanes(last, branches, &layers.scope)?
        {
            best.consider(Some(self.enclosed(layers, inner, scope)));
        }
        Ok(best)
    }

    /// The inner loops along which the parts write, if the loops around them come back to a matrix.
    fn columns(&self, loops: &[Member], branches: &[Branch], scope: &Scope) -> Option<Member> {
        let (mut columns, mut returns) = (Member::new("", BTreeMap::new()), false);
        for branch in branches {
            let own = Vec::from_iter(branch.filter.keys().copied());
            let all = [loops, &loops_and_body(&branch.child, &own).0].concat();
            let shapes = leads(self, &all, &scope.restricted_to(&own));
            let mut streams = shapes.iter().flat_map(|shape| &shape.streams);
            let is_row = |stream: &Stream, axis: usize| stream.motion[axis] == Motion::Unit;
            let axis = (loops.len()..all.len())
                .find(|&it| streams.clone().any(|s| s.is_written && is_row(s, it)))?;
            returns |= streams
                .any(|s| s.rank > 1 && is_row(s, axis) && !s.moves_along(&[loops.len() - 1]));
            columns.name.clone_from(&all[axis].name);
            columns.schedule.extend(all[axis].schedule.clone());
        }
        returns.then_some(columns)
    }

    /// A perfect nest as several, if its statements accumulate along different loops.
    pub(super) fn apart(&self, nest: &Nest) -> Result<Option<Outcome>> {
        let mut kinds: BTreeMap<Vec<bool>, Vec<StatementId>> = BTreeMap::new();
        for shape in nest.leads.iter().filter(|shape| shape.writes().next().is_some()) {
            let along = nest.axes().map(|axis| shape.accumulates_along(axis)).collect();
            kinds.entry(along).or_default().push(shape.statement);
        }
        if kinds.len() < 2 || nest.loops.len() < 2 {
            return Ok(None);
        }
        let axis = nest.by_stride(nest.axes())[0];
        let body = ScheduleTree::band(
            without(&nest.loops, axis).cloned().collect(),
            false,
            nest.body.clone(),
        );
        let strip = (nest.loops.len() == 2 && self.options.tile).then_some(ROWS / 2);
        let (ties, layers) = (Vec::from_iter(kinds.into_values()), Layers::new(nest.scope));
        self.sunk(&[(&nest.loops[axis], strip)], &ties, &body, layers, nest.scope)
    }

    /// Moves loops into the parts of a body, each in strips of some size or whole. The statements
    /// of one of the `ties` stay together.
    fn sunk(
        &self,
        members: &[(&Member, Option<i64>)],
        ties: &[Vec<StatementId>],
        body: &ScheduleTree,
        mut layers: Layers,
        outside: &Scope,
    ) -> Result<Option<Outcome>> {
        for &(member, strip) in members {
            if !layers.scope.live.is_forward(member)? {
                return Ok(None);
            }
            strip.map(|size| layers.push_tile(member, size, None)).transpose()?;
        }
        let scope = &layers.scope;
        let neighbours = ties.iter().flat_map(|tied| tied.windows(2));
        let cycles = neighbours.flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]);
        let groups = scope.live.components_with(&scope.statements, cycles);
        let mut parts = Vec::new();
        for group in &groups {
            let own = members.iter().map(|(member, _)| (*member).clone()).collect();
            let nest =
                ScheduleTree::band(own, false, body.restricted_to(&|id| group.contains(&id)));
            let (loops, flat) = loops_and_body(&nest, group);
            if groups.len() < 2 || !is_flat(flat) {
                return Ok(None);
            }
            let part =
                self.cheapest(&Nest::new(self, loops, flat, &scope.restricted_to(group))?)?;
            parts.push((Branch::of(group.iter().copied(), ScheduleTree::Leaf), part));
        }
        let mut sunk = Outcome::sequence(parts);
        let names = members.iter().map(|(member, strip)| match strip {
            Some(size) => format!("{} in strips of {size}", member.name),
            None => member.name.clone(),
        });
        let reason = "each part of its body can then order its loops in its own way";
        let action = format!("distribute {}", listed(names));
        sunk.decisions.insert(0, DecisionKind::Distribute.on(&scope.statements, action, reason));
        Ok(Some(self.enclosed(layers, sunk, outside)))
    }
}

/// Whether the loop walks along the rows of far more streams than it walks across.
fn walks_rows(shapes: &[Shape], axis: usize) -> bool {
    let motions = || shapes.iter().flat_map(|shape| &shape.streams).map(|it| it.motion[axis]);
    let across = motions().filter(|motion| motion.is_far()).count();
    across == 0 || motions().filter(|&motion| motion == Motion::Unit).count() > 2 * across + 2
}
