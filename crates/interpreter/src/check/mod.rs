//! Compares a program with its optimized form, by running both.

mod difference;
mod search;
mod snapshot;

pub use difference::Sides;
pub(crate) use difference::differ_by_rounding;
use scoplab_ir::{Diagnostic, FunctionId, Program, Span, StatementKind};
use scoplab_lean::LeanSort;
use search::Search;
pub use snapshot::{Contents, Snapshot};

use crate::code::{Code, Routine};
use crate::compile::{Mode, Rows, compile};
use crate::inputs::{Choice, Inputs, Trial, count, reachable};
use crate::machine::main_of;
use crate::watch::{Conflict, Coverage};
use crate::{Fault, FaultKind, Limits};

/// Values for parameters and globals, by name.
pub type Values = Vec<(String, f64)>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckOptions {
    /// The others are chosen.
    pub parameters: Values,
    /// Values at which the optimized program is suspected of being wrong.
    pub suspects: Vec<Values>,
    /// Floating-point results may differ by rounding.
    pub reordered_sums: bool,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Identical,
    Different,
    /// The original could not be run.
    Skipped,
}

/// Both programs on one input.
pub struct Run {
    /// `main` has none.
    pub inputs: Option<Inputs>,
    pub verdict: Verdict,
    /// What was compared, or the first thing that differs.
    pub message: String,
    /// What stopped one of the two programs, or an access that conflicts with another.
    pub fault: Option<Diagnostic>,
    /// The first two accesses whose order a marked loop does not keep.
    pub conflict: Option<Conflict>,
    /// What the original left, if both programs came to their end.
    pub reference: Option<Snapshot>,
    /// Of the original.
    pub steps: u64,
    coverage: Coverage,
    /// Whether a run-time check chose the original loops.
    fell_back: bool,
    reached_limit: bool,
}

pub struct Comparison {
    pub function: FunctionId,
    /// At least one. Only the last may be [`Verdict::Different`], and only a lone one skipped.
    pub runs: Vec<Run>,
    /// What no run made a generated loop do, with the source of that loop.
    pub unreached: Vec<(Span, String)>,
}

/// Compares `main` and each function with optimized loops; with no `main`, each function with a
/// loop. Functions and globals have the same ids in both programs.
///
/// Fails if a parameter is given that no such function has, or a value that it cannot hold.
pub fn check(
    original: &Program,
    optimized: &Program,
    options: &CheckOptions,
) -> Result<Vec<Comparison>, String> {
    let functions = functions_to_compare(original, optimized);
    let choice = Choice { given: &options.parameters, size: 1, distinct: false };
    let mut names = Vec::new();
    for &function in functions.iter().filter(|&&function| Some(function) != main_of(original)) {
        let settings = Inputs::new(original, function, choice)?.settings;
        names.extend(settings.into_iter().map(|setting| setting.name));
    }
    if let Some((unknown, _)) = options.parameters.iter().find(|(name, _)| !names.contains(name)) {
        names.lean_sort();
        names.dedup();
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(format!("no function takes a parameter `{unknown}`; there are: {known}"));
    }
    let code = |program, mode| compile(program, mode).map_err(|fault| fault.diagnostic.message);
    let checker = Checker {
        programs: [original, optimized],
        code: [code(original, Mode::Checked)?, code(optimized, Mode::Watched)?],
        options,
    };
    let compare = |function| match main_of(original) == Some(function) {
        true => {
            let runs = vec![checker.run(function, None, options.limits.steps)];
            Comparison { function, runs, unreached: Vec::new() }
        }
        false => Search::compare(&checker, function),
    };
    Ok(functions.into_iter().map(compare).collect())
}

fn functions_to_compare(original: &Program, optimized: &Program) -> Vec<FunctionId> {
    let main = main_of(original);
    let has_body = |program: &Program, id| program.functions[id].body.is_some();
    let defined = original.functions.ids();
    let defined = defined.filter(|&id| has_body(original, id) && has_body(optimized, id));
    let matters = |&id: &FunctionId| {
        let changed = count(optimized, id, |kind| matches!(kind, StatementKind::Versioned(_))) > 0;
        let loops = || count(original, id, |kind| matches!(kind, StatementKind::Loop(_))) > 0;
        changed || main.map_or_else(loops, |main| main == id)
    };
    let chosen: Vec<FunctionId> = defined.clone().filter(matters).collect();
    if chosen.is_empty() { defined.collect() } else { chosen }
}

struct Checker<'a> {
    programs: [&'a Program; 2],
    code: [Code; 2],
    options: &'a CheckOptions,
}

impl Run {
    fn stopped(inputs: Option<Inputs>, verdict: Verdict, side: &str, fault: Fault) -> Run {
        Run {
            inputs,
            verdict,
            message: format!("the {side} stopped: {}", fault.diagnostic.message),
            reached_limit: fault.kind == FaultKind::Limit,
            fault: Some(fault.diagnostic),
            conflict: None,
            reference: None,
            steps: 0,
            coverage: Coverage::default(),
            fell_back: false,
        }
    }
}

impl Checker<'_> {
    /// The original may take so many steps.
    fn run(&self, function: FunctionId, inputs: Option<Inputs>, steps: u64) -> Run {
        let run = self.run_both(function, inputs, steps);
        if run.verdict != Verdict::Different {
            return run;
        }
        let (original, limits) = (self.programs[0], self.options.limits);
        let strict =
            compile(original, Mode::Rows(Rows::FromData)).and_then(|code| match &run.inputs {
                Some(inputs) => inputs.run(original, &code, limits, None),
                None => Trial::of_main(original, &code, limits, None),
            });
        match strict {
            Err(fault) if fault.kind == FaultKind::Undefined => {
                Run::stopped(run.inputs, Verdict::Skipped, "original", fault)
            }
            _ => run,
        }
    }

    fn run_both(&self, function: FunctionId, mut inputs: Option<Inputs>, steps: u64) -> Run {
        let ([original, optimized], limits) = (self.programs, self.options.limits);
        let short = Limits { steps: steps.min(limits.steps), ..limits };
        let before = match &mut inputs {
            Some(inputs) => inputs.fit(original, &self.code[0], short),
            None => Trial::of_main(original, &self.code[0], short, None),
        };
        let before = match before {
            Ok(trial) => trial,
            Err(fault) => return Run::stopped(inputs, Verdict::Skipped, "original", fault),
        };
        // Generated loops take more steps here than the loops that they replace.
        let long = Limits { steps: limits.steps.max(before.steps.saturating_mul(8)), ..limits };
        let after = match &inputs {
            Some(inputs) => inputs.run(optimized, &self.code[1], long, None),
            None => Trial::of_main(optimized, &self.code[1], long, None),
        };
        let mut after = match after {
            Ok(trial) => trial,
            Err(fault) => {
                let is_limit = fault.kind == FaultKind::Limit;
                let verdict = if is_limit { Verdict::Skipped } else { Verdict::Different };
                return Run::stopped(inputs, verdict, "optimized program", fault);
            }
        };
        let (steps, fell_back) = (before.steps, after.fallbacks > 0);
        let watch = std::mem::take(&mut after.watch);
        let [before, after] = [before, after].map(Snapshot::from);
        let sides = Sides {
            program: original,
            function,
            inputs: inputs.as_ref(),
            snapshots: [&before, &after],
            rounded: self.options.reordered_sums,
            coarse: false,
        };
        let (verdict, message, fault) = match (sides.compare(), &watch.conflicts.first) {
            (Err(difference), _) => (Verdict::Different, difference, None),
            (_, Some(conflict)) => {
                let message = sides.describe(conflict);
                let fault = Diagnostic::error(conflict.span, &message);
                (Verdict::Different, message, Some(fault))
            }
            (Ok(summary), None) => {
                (Verdict::Identical, summary + &self.caveats(function, fell_back), None)
            }
        };
        let (reference, coverage, reached_limit) = (Some(before), watch.coverage, false);
        Run {
            inputs,
            verdict,
            message,
            fault,
            conflict: watch.conflicts.first,
            reference,
            steps,
            coverage,
            fell_back,
            reached_limit,
        }
    }

    fn caveats(&self, function: FunctionId, fell_back: bool) -> String {
        let mut text = String::new();
        if fell_back {
            text += "; a run-time check chose the original loops";
        }
        let is_missing = |id: &FunctionId| matches!(self.code[0].functions[*id], Routine::Missing);
        for id in reachable(self.programs[0], function).into_iter().filter(is_missing) {
            text += &format!("; `{}` gave made-up values", self.programs[0].functions[id].name);
        }
        text
    }
}
