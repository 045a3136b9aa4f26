//! Chooses the sizes at which a function is compared.
//!
//! A few usual sizes come first. Then the goals of the generated loops that are still open say how
//! much larger a size must be: one parameter at a time is stretched past the step of a tile loop,
//! and then all are. Runs at small sizes predict which of those are affordable.

use std::collections::BTreeSet;

use scoplab_ir::{FunctionId, Span};
use scoplab_lean::LeanCollect;

use super::{Checker, Comparison, Run, Values, Verdict};
use crate::inputs::{self, Choice, Inputs, Probe, Signs};
use crate::watch::{Coverage, Goal, LoopSite};

/// The first that works is used. None but the last two is a multiple of a vector's lanes.
const USUAL_SIZES: [u64; 9] = [139, 71, 37, 19, 11, 5, 3, 2, 1];
/// All widths of remainder at once, no remainder, and nothing but a remainder.
const EDGE_SIZES: [u64; 3] = [63, 64, 3];
/// Loops for partial tiles may each take one residue of a size.
const RESIDUES: std::ops::RangeInclusive<u64> = 1..=33;
/// What a size has beyond its full tiles: several vectors and a remainder of each width, or just a
/// remainder where the declared extents end sooner.
const PARTIAL_TILES: [u64; 2] = [31, 3];

// The steps of the original.
const QUICK_STEPS: u64 = 4_000_000;
const USUAL_STEPS: u64 = 60_000_000;
const LARGE_STEPS: u64 = 400_000_000;
/// No large run starts after so many steps.
const TOTAL_STEPS: u64 = 600_000_000;
const MOST_BYTES: u64 = 96 << 20;

pub(super) struct Search<'a> {
    checker: &'a Checker<'a>,
    function: FunctionId,
    /// The user's values, and low ones for what bounds loops from below.
    fixed: Values,
    /// Whether the sizes that are chosen differ a little from each other.
    distinct: bool,
    runs: Vec<Run>,
    tried: Vec<Vec<f64>>,
    coverage: Coverage,
    steps: u64,
}

impl<'a> Search<'a> {
    pub(super) fn compare(checker: &'a Checker, function: FunctionId) -> Comparison {
        let mut search = Search {
            checker,
            function,
            fixed: checker.options.parameters.clone(),
            distinct: true,
            runs: Vec::new(),
            tried: Vec::new(),
            coverage: Coverage::default(),
            steps: 0,
        };
        search.fixed.extend(search.probe(&search.fixed).lower_bounds());
        let usual = search.usual_size();
        for suspect in &checker.options.suspects {
            search.add_suspect(suspect, usual);
        }
        for size in EDGE_SIZES.into_iter().filter(|&size| size < usual) {
            search.add(&[], size, USUAL_STEPS / 4, false);
        }
        for size in RESIDUES.take_while(|&size| size < usual) {
            let is_open = search.open_goals().any(|(_, goal)| goal == Goal::Iteration);
            if !is_open || search.add(&[], size, QUICK_STEPS, true).is_none() {
                break;
            }
        }
        // Where the first tile is partial or the tiles are skewed, a full one takes two.
        for tiles in [1, 2] {
            search.stretch_each(tiles);
            search.stretch_all(tiles, usual);
        }
        let unreached = if search.goes_on() { search.unreached() } else { Vec::new() };
        Comparison { function, runs: search.runs, unreached }
    }

    fn probe<'b>(&'b self, given: &'b [(String, f64)]) -> Probe<'b> {
        let (program, code) = (self.checker.programs[0], &self.checker.code[0]);
        Probe { program, code, function: self.function, given }
    }

    /// `None` where a type cannot hold its value. Of two values for one name, the later counts.
    fn inputs(&self, chosen: &[(String, f64)], size: u64) -> Option<Inputs> {
        let given = [&self.fixed, chosen, &self.checker.options.parameters].concat();
        let choice = Choice { given: &given, size, distinct: self.distinct };
        Inputs::new(self.checker.programs[0], self.function, choice).ok()
    }

    /// The largest size up to `most` at which the original takes about so many steps.
    fn affordable(&self, chosen: &[(String, f64)], steps: u64, most: u64) -> u64 {
        let goal = inputs::Goal { steps, bytes: MOST_BYTES };
        self.probe(&[&self.fixed, chosen].concat()).size_for(goal, most).unwrap_or(most)
    }

    fn goes_on(&self) -> bool {
        self.runs.last().is_some_and(|run| run.verdict == Verdict::Identical)
    }

    fn run(&mut self, inputs: Inputs, steps: u64) -> Run {
        let run = self.checker.run(self.function, Some(inputs), steps);
        self.steps += if run.reached_limit { steps.min(TOTAL_STEPS) } else { run.steps };
        run
    }

    fn keep(&mut self, run: Run) {
        self.coverage.add(&run.coverage);
        self.runs.push(run);
    }

    /// Whether the same numbers have not been tried yet; from now on they have.
    fn is_new(&mut self, inputs: &Inputs) -> bool {
        let values: Vec<f64> = inputs.settings.iter().map(|setting| setting.value).collect();
        let is_new = !self.tried.contains(&values);
        self.tried.push(values);
        is_new
    }

    /// Makes the first runs, at the largest usual size that stays inside the declared extents and
    /// passes the run-time checks, or else at the best there is. Gives that size.
    fn usual_size(&mut self) -> u64 {
        let largest = self.affordable(&[], USUAL_STEPS, USUAL_SIZES[0]).max(3);
        let mut candidates = Vec::new();
        for size in USUAL_SIZES.into_iter().filter(|&size| size <= largest) {
            for distinct in [true, false] {
                self.distinct = distinct;
                let inputs = self.inputs(&[], size).filter(|inputs| self.is_new(inputs));
                candidates.extend(inputs.map(|inputs| (size, distinct, inputs)));
            }
        }
        self.tried.clear();
        // The lower, the better. At the least sizes a run-time check may pass as nothing runs.
        let flaws = |size: u64, runs: &[Run]| match runs.last() {
            Some(run) if run.verdict == Verdict::Different => 0,
            Some(run) if run.verdict == Verdict::Identical => {
                2 * u8::from(overruns(run)) + u8::from(run.fell_back || size < 3)
            }
            _ => 4,
        };
        let count = candidates.len();
        let mut best: Option<(u8, u64, bool, Vec<Run>)> = None;
        for (position, (size, distinct, inputs)) in candidates.into_iter().enumerate() {
            let has_run = best.as_ref().is_some_and(|&(flaws, ..)| flaws < 4);
            let is_last_chance = position + 1 == count && !has_run;
            let runs =
                self.both_signs(inputs, if is_last_chance { u64::MAX } else { 2 * USUAL_STEPS });
            let found = flaws(size, &runs);
            if !has_run || best.as_ref().is_some_and(|&(least, ..)| found < least) {
                best = Some((found, size, distinct, runs));
            }
            if found == 0 {
                break;
            }
        }
        let (_, size, distinct, runs) = best.expect("the user's values fit their types");
        self.distinct = distinct;
        for run in runs {
            run.inputs.iter().for_each(|inputs| _ = self.is_new(inputs));
            self.keep(run);
        }
        self.refuse_overrun();
        size
    }

    fn both_signs(&mut self, inputs: Inputs, steps: u64) -> Vec<Run> {
        let positive = self.run(inputs.clone(), steps);
        if positive.verdict == Verdict::Different || positive.reached_limit {
            return vec![positive];
        }
        let mixed = self.run(Inputs { signs: Signs::Mixed, ..inputs }, steps);
        match (positive.verdict, mixed.verdict) {
            (_, Verdict::Skipped) => vec![positive],
            (Verdict::Skipped, _) => vec![mixed],
            _ => vec![positive, mixed],
        }
    }

    /// An access past a constant extent at every size is a fault of the function. Past an extent
    /// such as `A[n]`, or at the user's sizes, it only needs a caller with a longer array.
    fn refuse_overrun(&mut self) {
        let Some(inputs) = self.runs[0].inputs.as_ref().filter(|_| self.goes_on()) else { return };
        let Some((block, fault)) = inputs.overrun.clone() else { return };
        let declared = |size| Some(self.inputs(&[], size)?.blocks[block].declared);
        let is_given =
            |name: &String| self.checker.options.parameters.iter().any(|it| it.0 == *name);
        if declared(1) == declared(100) && !inputs.settings.iter().any(|it| is_given(&it.name)) {
            let fault = crate::Fault { kind: crate::FaultKind::Undefined, diagnostic: fault };
            let inputs = Some(inputs.clone());
            self.runs = vec![Run::stopped(inputs, Verdict::Skipped, "original", fault)];
        }
    }

    /// The values as they are, and with their largest doubled: a dependence that is broken only
    /// once may not show in the results.
    fn add_suspect(&mut self, values: &Values, usual: u64) {
        let largest = values.iter().map(|value| value.1).fold(0.0, f64::max);
        let widen = |(name, value): &(String, f64)| {
            (name.clone(), if *value == largest { 2.0 * value + 1.0 } else { *value })
        };
        for values in [values.clone(), values.iter().map(widen).collect()] {
            let size = self.affordable(&values, USUAL_STEPS, usual).max(1);
            self.add(&values, size, LARGE_STEPS, false);
        }
    }

    /// Runs at these sizes, unless that has been done. `None` if the run is of no use, so that a
    /// smaller one may be.
    fn add(&mut self, chosen: &[(String, f64)], size: u64, steps: u64, if_new: bool) -> Option<()> {
        let inputs = self.inputs(chosen, size).filter(|_| self.goes_on())?;
        if !self.is_new(&inputs) {
            return Some(());
        }
        let first = &self.runs[0];
        let (signs, may_overrun) = (first.inputs.as_ref()?.signs, overruns(first));
        let run = self.run(Inputs { signs, ..inputs }, steps);
        if run.verdict == Verdict::Skipped || (overruns(&run) && !may_overrun) {
            return None;
        }
        let before: Vec<_> = self.open_goals().collect();
        self.coverage.add(&run.coverage);
        if !if_new || run.verdict == Verdict::Different || !self.open_goals().eq(before) {
            self.runs.push(run);
        }
        Some(())
    }

    fn sites(&self) -> &'a [LoopSite] {
        &self.checker.code[1].loops
    }

    /// A callee's loops are its own comparison's concern.
    fn open_goals(&self) -> impl Iterator<Item = (usize, Goal)> {
        let own = (0..self.sites().len()).filter(|&at| self.sites()[at].function == self.function);
        own.filter_map(|at| Some((at, self.coverage.open_goal(self.sites(), at)?)))
    }

    /// The sizes that would meet the open goals, from the largest.
    fn wanted_sizes(&self, tiles: u64) -> Vec<u64> {
        let period = |(at, goal): (usize, Goal)| match (goal, &self.sites()[at]) {
            (Goal::Iteration, site) => site.longest_step,
            (_, site) => site.step.saturating_mul(site.lanes.unwrap_or(1).into()),
        };
        let periods: BTreeSet<u64> = self.open_goals().map(period).lean_collect();
        let sizes = |period: u64| PARTIAL_TILES.map(|rest| tiles * period.min(1 << 24) + rest);
        periods.into_iter().rev().flat_map(sizes).collect()
    }

    fn stretch_each(&mut self, tiles: u64) {
        let free = self.probe(&self.fixed).free_sizes();
        for name in free.iter().filter(|_| free.len() > 1) {
            for wanted in self.wanted_sizes(tiles) {
                if !self.goes_on() || self.steps > TOTAL_STEPS {
                    return;
                }
                let chosen = [(name.clone(), wanted as f64)];
                let largest = self.affordable(&chosen, USUAL_STEPS / 2, 37);
                let size = USUAL_SIZES.into_iter().find(|&size| size <= largest.max(3));
                if self.add(&chosen, size.unwrap_or(3), 2 * USUAL_STEPS, true).is_some() {
                    break;
                }
            }
        }
    }

    fn stretch_all(&mut self, tiles: u64, usual: u64) {
        let wanted = self.wanted_sizes(tiles);
        let Some(&most) = wanted.first().filter(|_| self.goes_on()) else { return };
        let largest = self.affordable(&[], LARGE_STEPS, most);
        for size in wanted.into_iter().filter(|&size| usual < size && size <= largest) {
            if self.steps > TOTAL_STEPS || self.add(&[], size, 2 * LARGE_STEPS, true).is_some() {
                return;
            }
        }
    }

    fn unreached(&self) -> Vec<(Span, String)> {
        let describe = |(at, goal): (usize, Goal)| {
            let LoopSite { name, step, span, .. } = &self.sites()[at];
            let text = match goal {
                Goal::Iteration => format!("a copy of loop {name}"),
                Goal::SecondTile => format!("a second tile of {step} in loop {name}"),
                Goal::FullTile => format!("a full tile of {step} in loop {name}"),
                Goal::FullVector => format!("a full vector in a copy of loop {name}"),
            };
            (*span, text)
        };
        self.open_goals().map(describe).lean_collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn overruns(run: &Run) -> bool {
    run.inputs.as_ref().is_some_and(|inputs| inputs.overrun.is_some())
}
