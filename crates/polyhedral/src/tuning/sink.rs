//! Moves an outer loop, a strip at a time, into the nests of its body, so that each of them can
//! put it where it suits: in lanes, or across the rows of a register tile.

use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

use super::decision::{DecisionKind, listed};
use super::layers::Layers;
use super::nest::{Nest, farness, is_flat, leads, loops_and_body, without};
use super::shape::{Motion, Shape};
use super::{Outcome, Scope, Tuner};
use crate::model::StatementId;
use crate::tree::{Branch, Member, ScheduleTree};

/// Distribution has costs that the model does not see.
const WORTHWHILE: f64 = 0.85;
/// Rows that a strip holds: they stay in the cache from one nest to the next.
const ROWS: i64 = 16;
/// Rows of a strip around deep nests, a multiple of every register tile's.
const PRODUCT_ROWS: i64 = 120;
/// The width of a panel of columns that outer loops come back to.
pub(super) const PANEL_BYTES: i64 = 256;
/// The width of a strip of columns that is used once.
const ROW_BYTES: i64 = 2048;

/// How loops move inwards.
struct Descent<'a> {
    /// Each with the size of its strips; `None` distributes it whole.
    members: Vec<(&'a Member, Option<i64>)>,
    /// Statements that stay together.
    ties: &'a [Vec<StatementId>],
}

impl Tuner<'_> {
    /// Loops around a sequence that holds further loops.
    pub(super) fn imperfect(
        &self,
        loops: &[Member],
        body: &ScheduleTree,
        scope: &Scope,
    ) -> Result<Outcome> {
        let shapes = leads(self, loops, scope);
        let mut order: Vec<usize> = (0..loops.len()).collect();
        order.lean_sort_by_key(|&induction| std::cmp::Reverse(farness(&shapes, induction)));
        let mut layers = Layers::new(scope);
        let ordered: Vec<&Member> = order.iter().map(|&induction| &loops[induction]).collect();
        let panels = self.panels(loops, body, &mut layers)?;
        layers.push_in_any_order(&ordered)?;
        let mut inner = self.tree(body, &layers.scope)?;
        inner.decisions.splice(..0, panels);
        let mut best = Outcome { tree: layers.around(inner.tree), ..inner };

        let ScheduleTree::Sequence(branches) = body else { return Ok(best) };
        let is_whole = |branch: &Branch| branch.filter.values().all(Option::is_none);
        let is_perfect = |branch: &Branch| is_flat(loops_and_body(&branch.child, &[]).1);
        if !branches.iter().all(|branch| is_whole(branch) && is_perfect(branch)) {
            return Ok(best);
        }
        let is_deep = branches.iter().any(|branch| loops_and_body(&branch.child, &[]).0.len() > 1);
        let ties: Vec<Vec<_>> =
            branches.iter().map(|b| b.filter.keys().copied().collect()).collect();
        let last_two = &order[order.len().saturating_sub(2)..];
        let choices = last_two.chunks(1).rev().chain((last_two.len() == 2).then_some(last_two));
        for inductions in choices {
            let staying = order.iter().filter(|induction| !inductions.contains(induction));
            let staying: Vec<&Member> = staying.map(|&induction| &loops[induction]).collect();
            let mut layers = Layers::new(scope);
            let mut members = Vec::new();
            for &induction in inductions {
                let member = &loops[induction];
                let mut is_panel = false;
                for other in staying.iter().filter(|_| walks_rows(&shapes, induction)) {
                    is_panel |=
                        !scope.live.is_coincident(other)? && scope.live.is_forward(member)?;
                }
                let bytes = shapes.iter().map(|shape| shape.bytes).max().unwrap_or(8);
                let size = match walks_rows(&shapes, induction) {
                    true if is_panel => PANEL_BYTES / bytes,
                    true => ROW_BYTES / bytes,
                    false if is_deep || inductions.len() > 1 => PRODUCT_ROWS,
                    false => ROWS,
                };
                let mut strip = self.options.tile.then_some(size);
                if is_panel && strip.take().is_some() {
                    layers.push_tile(member, member.tiles(size))?;
                    if self.options.threads {
                        layers.push_tile(staying[0], staying[0].tiles(size))?;
                    }
                }
                members.push((member, strip));
            }
            if layers.push_in_any_order(&staying)?.is_some()
                && let Some(sunk) = self.sink(Descent { members, ties: &ties }, body, layers)?
                && sunk.cycles < best.cycles * WORTHWHILE
            {
                best = sunk;
            }
        }
        // Rows that share their operands gain more than one pass does.
        if best.decisions.iter().all(|decision| decision.kind != DecisionKind::UnrollAndJam)
            && let Some((last, outer)) = ordered.split_last()
        {
            let mut layers = Layers::new(scope);
            if layers.push_in_any_order(outer)?.is_some()
                && let Some(whole) = self.around_short_sums(last, branches, layers)?
                && whole.cycles * WORTHWHILE < best.cycles
            {
                best = whole;
            }
        }
        Ok(best)
    }

    /// A perfect nest as several, if its statements accumulate along different loops.
    pub(super) fn apart(&self, nest: &Nest) -> Result<Option<Outcome>> {
        let along = |shape: &Shape| -> Vec<bool> {
            nest.inductions().map(|c| shape.accumulates_along(c)).collect()
        };
        let mut kinds: Vec<(Vec<bool>, Vec<StatementId>)> = Vec::new();
        for shape in nest.leads.iter().filter(|shape| shape.writes().next().is_some()) {
            match kinds.iter_mut().find(|(known, _)| *known == along(shape)) {
                Some((_, statements)) => statements.push(shape.statement),
                None => kinds.push((along(shape), vec![shape.statement])),
            }
        }
        if kinds.len() < 2 || nest.loops.len() < 2 {
            return Ok(None);
        }
        let induction = nest.by_stride(nest.inductions())[0];
        let inner = without(&nest.loops, induction).into_iter().cloned().collect();
        let body = ScheduleTree::band(inner, false, nest.body.clone());
        let strip = (nest.loops.len() == 2 && self.options.tile).then_some(ROWS / 2);
        let ties: Vec<_> = kinds.into_iter().map(|(_, statements)| statements).collect();
        let descent = Descent { members: vec![(&nest.loops[induction], strip)], ties: &ties };
        self.sink(descent, &body, Layers::new(nest.scope))
    }

    fn sink(
        &self,
        descent: Descent,
        body: &ScheduleTree,
        mut layers: Layers,
    ) -> Result<Option<Outcome>> {
        let Descent { members, ties } = descent;
        for &(member, strip) in &members {
            if !layers.scope.live.is_forward(member)? {
                return Ok(None);
            }
            if let Some(size) = strip {
                layers.push_tile(member, member.tiles(size))?;
            }
        }
        let scope = &layers.scope;
        let neighbours = ties.iter().flat_map(|tied| tied.windows(2));
        let cycles = neighbours.flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]);
        let groups = scope.live.components_with(&scope.statements, cycles);
        if groups.len() < 2 {
            return Ok(None);
        }
        let mut parts = Vec::new();
        for group in &groups {
            let keep = |id| group.contains(&id);
            let inner = body.restricted_to(&keep);
            let own = members.iter().map(|(member, _)| member.restricted_to(&keep));
            let nest = ScheduleTree::band(own.collect(), false, inner);
            let (loops, flat) = loops_and_body(&nest, group);
            if !is_flat(flat) {
                return Ok(None);
            }
            let scope = scope.restricted_to(group);
            let part = self.cheapest(&Nest::new(self, loops, flat, &scope)?)?;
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
        Ok(Some(Outcome { tree: layers.around(sunk.tree), ..sunk }))
    }
}

/// Whether the loop walks along the rows of at least as many streams as it walks across.
fn walks_rows(shapes: &[Shape], induction: usize) -> bool {
    let motions =
        || shapes.iter().flat_map(|shape| &shape.streams).map(|stream| stream.motion[induction]);
    let across = motions().filter(|motion| motion.is_far()).count();
    across == 0 || motions().filter(|&motion| motion == Motion::Unit).count() > 2 * across + 2
}
