//! Steps that make a refused step legal.
//!
//! The dependences suggest candidates: distribution or fusion for an imperfect nest, the least
//! shift for a fusion, the least skew for a band. A candidate that is refused itself is repaired
//! in turn, and a remedy is offered only after it has been run with the step.

use std::collections::BTreeSet;

use scoplab_lean::LeanSort;
use scoplab_polyhedral::dependences::{DependenceKind, Live};
use scoplab_polyhedral::legality::Witness;
use scoplab_polyhedral::model::StatementId;
use scoplab_polyhedral::scheduler::shifted_forwards;
use scoplab_polyhedral::tree::Member;
use scoplab_presburger::{Aff, Result, budget};

use super::Stage;
use super::fault::{Attempt, Fault};
use super::nest::{Node, Path, child, filter, parent, runs};
use super::parse::parse;
use super::step::Step;

const MOST_REMEDIES: usize = 3;
/// How many repairs may build on each other.
const DEEPEST_SEARCH: usize = 4;
const MOST_ATTEMPTS: usize = 120;
const LARGEST_SKEW: i64 = 4;
const SEARCH_BUDGET: u64 = 100_000_000;

type Lines = Vec<String>;

impl Stage {
    /// The shortest first.
    pub(crate) fn remedies(&self, text: &str) -> Vec<String> {
        let search = || {
            let Err(candidates) = self.attempt(text) else { return Vec::new() };
            let mut found: Vec<Lines> = Vec::new();
            for candidate in candidates {
                let mut attempts = MOST_ATTEMPTS;
                let repaired = self.after(&candidate, text, DEEPEST_SEARCH, &mut attempts);
                found.extend(
                    repaired.map(|(lines, _)| lines).filter(|lines| !found.contains(lines)),
                );
            }
            found.lean_sort_by_key(Vec::len);
            // A remedy that only adds to another, or is much longer, would confuse.
            let shortest = found.first().cloned().unwrap_or_default();
            let adds = |lines: &Lines| {
                *lines != shortest && shortest.iter().all(|line| lines.contains(line))
            };
            found.retain(|lines| lines.len() <= shortest.len() + 1 && !adds(lines));
            found.iter().take(MOST_REMEDIES).map(|lines| lines.join("\n")).collect()
        };
        budget::limit(budget::scaled(SEARCH_BUDGET, self.model.statements.len()), search)
    }

    /// The stage after the step, or else what might help.
    fn attempt(&self, text: &str) -> Result<Stage, Vec<Lines>> {
        let steps = parse(self, text).map_err(|_| Vec::new())?;
        let result = self.edited_by(&steps).and_then(|mut after| after.check().map(|()| after));
        result.map_err(|fault| self.candidates(&steps, &fault).unwrap_or_default())
    }

    /// The lines that have to go before a step, and the stage after it.
    fn repaired(&self, text: &str, depth: usize, attempts: &mut usize) -> Option<(Lines, Stage)> {
        *attempts = attempts.checked_sub(1)?;
        match self.attempt(text) {
            Ok(after) => Some((Vec::new(), after)),
            Err(_) if depth == 0 => None,
            Err(candidates) => candidates.iter().find_map(|c| self.after(c, text, depth, attempts)),
        }
    }

    fn after(
        &self,
        candidate: &[String],
        text: &str,
        depth: usize,
        attempts: &mut usize,
    ) -> Option<(Lines, Stage)> {
        let (mut lines, mut stage) = (Vec::new(), self.clone());
        for line in candidate {
            let (before, after) = stage.repaired(line, 1, attempts).filter(|_| line != text)?;
            lines.extend(before.into_iter().chain([line.clone()]));
            stage = after;
        }
        let (more, after) = stage.repaired(text, depth - 1, attempts)?;
        Some(([lines, more].concat(), after))
    }

    fn name(&self, path: &[usize]) -> String {
        self.nest.name_of(&self.model, path)
    }

    fn candidates(&self, steps: &[Step], fault: &Fault) -> Attempt<Vec<Lines>> {
        let witness = match fault {
            // The witness of such a step may lie in statements that only it adds.
            _ if matches!(steps, [Step::Expand(..) | Step::Privatize(..)]) => None,
            Fault::Invalid(..) => return Ok(self.cuts(steps)),
            Fault::Imperfect { outer, crowded, .. } => return Ok(self.perfections(outer, crowded)),
            Fault::Illegal(violation) => violation.witness.as_ref(),
        };
        let Some(witness) = witness else { return Ok(Vec::new()) };
        let mut candidates = Vec::from_iter(self.expansion(witness));
        let all = Live::new(&self.dependences)?;
        let concerns = |step: &&Step| {
            let nodes = step.nodes().into_iter();
            nodes
                .map(|path| self.nest.node(path))
                .any(|n| n.statements().contains(&witness.sink.0.statement))
        };
        let Some(step) = steps.iter().find(concerns) else { return Ok(candidates) };
        match step {
            Step::Fuse(loops) => candidates.extend(self.alignment(&all, loops)?),
            Step::Permute(_) | Step::Tile(..) => {
                let mut loops = step.nodes();
                loops.lean_sort();
                let mut band = self.nest.perfect_chain(loops[0]);
                band.retain(|path| path <= loops[loops.len() - 1]);
                candidates.extend(self.band_repairs(&all, &band)?);
                candidates.extend(self.separations(&all, loops[0])?);
            }
            Step::Jam(path, ..) => {
                candidates.extend(self.band_repairs(&all, &self.nest.perfect_chain(path))?);
                candidates.extend(self.separations(&all, path)?);
            }
            Step::Distribute(path, _) => {
                candidates.extend(self.reordering(&all, path)?.map(|line| vec![line]))
            }
            Step::Vectorize(path, _) | Step::Parallelize(path) => {
                candidates.extend(self.separations(&all, path)?);
                candidates.extend(self.wavefronts(path));
            }
            Step::Map(loops) => {
                for (path, _) in loops {
                    candidates.extend(self.separations(&all, path)?);
                    candidates.extend(self.wavefronts(path));
                }
            }
            Step::Reverse(selection) => {
                candidates.extend(self.separations(&all, &selection.path)?);
                candidates.extend(self.wavefronts(&selection.path));
            }
            _ => {}
        }
        Ok(candidates)
    }

    /// A loop around one statement can be distributed once an expansion has cut that apart.
    fn cuts(&self, steps: &[Step]) -> Vec<Lines> {
        let [Step::Distribute(path, _), ..] = steps else { return Vec::new() };
        let statements = self.nest.node(path).statements();
        let mut variables = BTreeSet::from_iter(statements.iter().flat_map(|&id| self.locals(id)));
        let accesses = statements.iter().flat_map(|&id| &self.model[id].accesses);
        let written = accesses.filter(|access| access.is_write()).map(|it| &self.model[it.array]);
        variables.extend(written.filter(|it| it.extents.is_empty()).map(|it| it.name.clone()));
        variables.iter().map(|name| vec![format!("expand {name}")]).collect()
    }

    fn perfections(&self, outer: &Path, crowded: &Path) -> Vec<Lines> {
        let mut candidates = vec![vec![format!("distribute {}", self.name(outer))]];
        let body = self.nest.body_of(crowded);
        if body.iter().all(|node| node.member().is_some()) {
            let loops: Lines = (0..body.len()).map(|at| self.name(&child(crowded, at))).collect();
            candidates.push(vec![format!("fuse {}", loops.join(" "))]);
        }
        candidates
    }

    fn expansion(&self, witness: &Witness) -> Option<Lines> {
        let (access, statement) = (witness.source.0, witness.source.0.statement);
        let array = &self.model[self.model[access].array];
        let is_reused = array.extents.len() < self.model[statement].depth();
        (witness.kind != DependenceKind::Flow && is_reused)
            .then(|| vec![format!("expand {}", array.name)])
    }

    /// Shifts each loop so that nothing from the loops before it arrives too late.
    fn alignment(&self, all: &Live, loops: &[Path]) -> Result<Option<Lines>> {
        let live = self.nest.inside_loops_around(all.clone(), &loops[0])?;
        let (mut fused, mut earlier) = (Member::default(), Vec::new());
        let mut lines = Vec::new();
        for path in loops {
            let node = self.nest.node(path).clone();
            let crossing =
                live.between(&filter(&earlier)?, &filter(std::slice::from_ref(&node))?)?;
            let own = &self.nest.member(path).schedule;
            fused.schedule.extend(own.clone());
            let Some(least) = crossing.distance(&fused)?.least else { return Ok(None) };
            if least < 0 {
                lines.push(format!("shift {} by {}", self.name(path), -least));
                fused.schedule.extend(own.iter().map(|(&id, row)| (id, row - least)));
            }
            earlier.push(node);
        }
        Ok((!lines.is_empty()).then_some(lines))
    }

    /// Ways to make no dependence go backwards in some perfectly nested loops.
    fn band_repairs(&self, all: &Live, band: &[Path]) -> Result<Vec<Lines>> {
        let live = self.nest.live_at(all, &band[0])?;
        let (mut skews, mut reversals) = (Some(Lines::new()), Lines::new());
        let mut outer: Vec<(String, Member)> = Vec::new();
        for path in band {
            let (name, mut member) = (self.name(path), self.nest.member(path).clone());
            if !live.is_forward(&member)? {
                reversals.push(format!("reverse {name}"));
                let skew = self.least_skew(&live, &name, &mut member, &outer)?;
                skews = skews.zip(skew).map(|(earlier, lines)| [earlier, lines].concat());
            }
            outer.push((name, member));
        }
        Ok(skews.into_iter().chain([reversals]).filter(|lines| !lines.is_empty()).collect())
    }

    /// Skews and shifts the member, and tells how.
    fn least_skew(
        &self,
        live: &Live,
        name: &str,
        member: &mut Member,
        outer: &[(String, Member)],
    ) -> Result<Option<Lines>> {
        for factors in (0..=LARGEST_SKEW).flat_map(|total| compositions(total, outer.len())) {
            let mut skewed = member.clone();
            let mut terms = Vec::new();
            for ((name, outer), factor) in outer.iter().zip(factors).filter(|(_, by)| *by != 0) {
                terms.push(if factor == 1 { name.clone() } else { format!("{factor}*{name}") });
                skewed
                    .schedule
                    .iter_mut()
                    .for_each(|(&id, row)| *row = &*row + outer.of(id) * factor);
            }
            let Some(schedule) = shifted_forwards(live, &skewed)? else { continue };
            let mut lines = Lines::new();
            if !terms.is_empty() {
                lines.push(format!("skew {name} by {}", terms.join(" + ")));
            }
            for (&id, row) in &schedule {
                let shift: Aff = row - skewed.of(id);
                if let Some(shift) = shift.as_constant().filter(|shift| !shift.is_zero()) {
                    lines.push(format!("shift {name} by {shift} for {}", self.model[id].name()));
                }
            }
            member.schedule = schedule;
            return Ok(Some(lines));
        }
        Ok(None)
    }

    fn separations(&self, all: &Live, path: &Path) -> Result<Vec<Lines>> {
        if runs(self.nest.body_of(path)).len() < 2 {
            return Ok(Vec::new());
        }
        let distribution = format!("distribute {}", self.name(path));
        Ok(vec![self.reordering(all, path)?.into_iter().chain([distribution]).collect()])
    }

    /// Puts the statements of a body in an order in which no dependence of the loop goes backwards.
    fn reordering(&self, all: &Live, path: &Path) -> Result<Option<String>> {
        let innermost = self.nest.perfect_chain(path).pop().unwrap_or_default();
        let first_statement = |node: &Node| node.statements().first().copied();
        let heads: Vec<StatementId> =
            self.nest.body_of(&innermost).iter().filter_map(first_statement).collect();
        let statements = Vec::from_iter(self.nest.node(path).statements());
        let mut order = self.nest.live_at(all, path)?.components(&statements).concat();
        order.retain(|id| heads.contains(id));
        let names: Vec<&str> = order.iter().map(|&id| self.model[id].name()).collect();
        Ok((order != heads).then(|| format!("reorder {}", names.join(" "))))
    }

    /// Lets the loop around carry what this one does.
    fn wavefronts(&self, path: &Path) -> Vec<Lines> {
        let around = parent(path).0;
        if around.is_empty()
            || self.nest.node(around).member().is_none()
            || self.nest.body_of(around).len() > 1
        {
            return Vec::new();
        }
        let (outer, inner) = (self.name(around), self.name(path));
        let wavefront = format!("skew {outer} by {inner}");
        let skew = |by: &str| vec![format!("skew {inner} by {by}{outer}"), wavefront.clone()];
        vec![vec![wavefront.clone()], skew(""), skew("2*")]
    }
}

/// All ways to write the total as an ordered sum of so many numbers, the larger ones first.
fn compositions(total: i64, parts: usize) -> Vec<Vec<i64>> {
    if parts == 0 {
        return if total == 0 { vec![Vec::new()] } else { Vec::new() };
    }
    let starting_with = |first: i64| {
        compositions(total - first, parts - 1)
            .into_iter()
            .map(move |rest| [vec![first], rest].concat())
    };
    (0..=total).rev().flat_map(starting_with).collect()
}
