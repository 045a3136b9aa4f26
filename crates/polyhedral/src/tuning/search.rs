//! The search for the cheapest legal tree, from the inside out.

use scoplab_lean::LeanSort;
use scoplab_presburger::Result;

use super::candidate::Candidate;
use super::decision::{Decision, Estimate};
use super::layers::Layers;
use super::nest::{Nest, is_flat, loops_and_body, nested};
use super::{CLEAR_GAIN, Scope, Tuner};
use crate::tree::{Branch, Member, ScheduleTree};

/// The candidates of a nest that are kept for the report.
const FINALISTS: usize = 3;

/// A tuned subtree.
#[derive(Default)]
pub(super) struct Outcome {
    pub tree: ScheduleTree,
    pub cycles: f64,
    pub decisions: Vec<Decision>,
    pub estimates: Vec<Estimate>,
}

impl Outcome {
    /// Its cycles are those of the parts, each priced alone.
    pub fn sequence(parts: impl IntoIterator<Item = (Branch, Outcome)>) -> Outcome {
        let mut whole = Outcome::default();
        let mut branches = Vec::new();
        for (branch, part) in parts {
            branches.push(Branch { child: part.tree, ..branch });
            whole.cycles += part.cycles;
            whole.decisions.extend(part.decisions);
            whole.estimates.extend(part.estimates);
        }
        Outcome { tree: ScheduleTree::sequence(branches), ..whole }
    }

    /// Takes the place of this one only for a clear gain.
    pub fn consider(&mut self, other: Option<Outcome>) {
        if let Some(other) = other.filter(|other| other.cycles < self.cycles * CLEAR_GAIN) {
            *self = other;
        }
    }
}

impl Tuner<'_> {
    pub(super) fn tree(&self, tree: &ScheduleTree, scope: &Scope) -> Result<Outcome> {
        if let ScheduleTree::Sequence(branches) = tree {
            return Ok(self.priced(self.sequence(branches, scope)?, scope));
        }
        let (loops, body) = loops_and_body(tree, &scope.statements);
        if loops.is_empty() {
            Ok(self.priced(Outcome { tree: tree.clone(), ..Outcome::default() }, scope))
        } else if let Some(outcome) = self.inside_tiles(&loops, body, scope)? {
            Ok(outcome)
        } else if is_flat(body) {
            let nest = Nest::new(self, loops, body, scope)?;
            let nest = self.with_short_offsets(&nest)?.unwrap_or(nest);
            let mut best = self.cheapest(&nest)?;
            best.consider(self.apart(&nest)?);
            best.consider(self.collapsed(&nest)?);
            Ok(best)
        } else {
            self.imperfect(&loops, body, scope)
        }
    }

    pub(super) fn priced(&self, outcome: Outcome, scope: &Scope) -> Outcome {
        Outcome {
            cycles: self.layout(&outcome.tree, scope).cycles(&self.pricer.extents),
            ..outcome
        }
    }

    /// Layers that start at `scope`, around what was tuned inside them.
    pub(super) fn enclosed(&self, layers: Layers, inner: Outcome, scope: &Scope) -> Outcome {
        self.priced(Outcome { tree: layers.around(inner.tree), ..inner }, scope)
    }

    /// Keeps the loops over the source's own tiles, and those around them, where they are.
    fn inside_tiles(
        &self,
        loops: &[Member],
        body: &ScheduleTree,
        scope: &Scope,
    ) -> Result<Option<Outcome>> {
        let Some(last) = loops.iter().rposition(|member| self.pricer.extents.is_tile_loop(member))
        else {
            return Ok(None);
        };
        let (outer, inner) = loops.split_at(last + 1);
        let mut layers = Layers::new(scope);
        if !layers.push_in_any_order(outer)? {
            return Ok(None);
        }
        let inner = self.tree(&nested(inner, body), &layers.scope)?;
        Ok(Some(self.enclosed(layers, inner, scope)))
    }

    /// Branch and bound: no tile makes a choice of registers faster than it is with its data at
    /// hand. Candidates are priced on trust, and the dependences are asked only about the best.
    pub(super) fn cheapest(&self, nest: &Nest) -> Result<Outcome> {
        let ranked = |candidates: Vec<Candidate>, is_bound: bool| {
            let mut all = Vec::new();
            for candidate in candidates {
                let layers = Layers::trusting(nest.scope);
                let Some(tree) = self.build(nest, &candidate, layers, &mut Vec::new())? else {
                    continue;
                };
                let (layout, extents) = (self.layout(&tree, nest.scope), &self.pricer.extents);
                let cycles =
                    if is_bound { layout.core_cycles(extents) } else { layout.cycles(extents) };
                all.push((cycles * self.handicap(nest, &candidate), candidate));
            }
            all.lean_sort_by(|a, b| a.0.total_cmp(&b.0));
            Result::Ok(all)
        };
        let wanted = FINALISTS.max(self.options.rank + 1);
        let mut found: Vec<(f64, Outcome)> = Vec::new();
        for (bound, inner) in ranked(self.register_choices(nest)?, true)? {
            if found.len() >= wanted && found[self.options.rank].0 <= bound {
                break;
            }
            for (_, candidate) in ranked(self.tile_choices(nest, &inner)?, false)? {
                let (layers, mut decisions) = (Layers::new(nest.scope), Vec::new());
                if let Some(tree) = self.build(nest, &candidate, layers, &mut decisions)? {
                    decisions.splice(..0, self.explain(nest, &candidate, &tree));
                    let outcome = Outcome { tree, decisions, ..Outcome::default() };
                    let outcome = self.priced(outcome, nest.scope);
                    found.push((outcome.cycles * self.handicap(nest, &candidate), outcome));
                    found.lean_sort_by(|a, b| a.0.total_cmp(&b.0));
                    break;
                }
            }
        }
        let Some(last) = found.len().checked_sub(1) else {
            let tree = nested(&nest.loops, nest.body);
            return Ok(self.priced(Outcome { tree, ..Outcome::default() }, nest.scope));
        };
        let chosen = self.options.rank.min(last);
        let finalists = found.iter().take(wanted).map(|(_, it)| (summary(it), it.cycles));
        let estimates = self.estimates(nest.scope, finalists, chosen);
        Ok(Outcome { estimates, ..found.swap_remove(chosen).1 })
    }

    /// Where nothing is gained, the source's innermost loop stands.
    fn handicap(&self, nest: &Nest, candidate: &Candidate) -> f64 {
        let innermost = candidate
            .lanes
            .filter(|_| candidate.streaming.is_empty() && candidate.outer.len() <= 1);
        let is_kept = innermost.is_some_and(|side| nest.is_source_innermost(self.model, side.axis));
        if is_kept { 0.98 } else { 1.0 }
    }

    pub(super) fn estimates(
        &self,
        scope: &Scope,
        candidates: impl IntoIterator<Item = (String, f64)>,
        chosen: usize,
    ) -> Vec<Estimate> {
        let instances = self.pricer.extents.all_instances(&scope.statements);
        let estimate = |(place, (candidate, cycles)): (usize, (String, f64))| Estimate {
            statements: scope.statements.clone(),
            candidate,
            cycles: cycles / instances.max(1.0),
            is_chosen: place == chosen,
        };
        candidates.into_iter().enumerate().map(estimate).collect()
    }
}

fn summary(outcome: &Outcome) -> String {
    let mut actions = Vec::from_iter(outcome.decisions.iter().map(|it| it.action.as_str()));
    actions.dedup();
    if actions.is_empty() { "scalar loops".into() } else { actions.join("; ") }
}
