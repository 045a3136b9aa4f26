//! Compares a program with its optimized form, by running both.

mod difference;

use difference::Sides;
use scoplab_ir::{Diagnostic, FunctionId, Program, StatementKind};

use crate::code::{Code, Routine};
use crate::compile::{Mode, compile};
use crate::inputs::{Choice, Inputs, Signs, Trial, count, reachable};
use crate::machine::main_of;
use crate::{Fault, FaultKind, Limits};

/// The sizes to try, in turn. Large ones cross the edges of tiles, and none is a multiple of a
/// vector's lanes.
const SIZES: [u64; 7] = [139, 71, 37, 19, 11, 5, 3];
/// The steps that the original may take while there is a smaller size to try.
const TRIAL_STEPS: u64 = 60_000_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckOptions {
    /// Values for parameters and globals, by name; the others are chosen.
    pub parameters: Vec<(String, f64)>,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub function: String,
    /// The numbers that it was given.
    pub parameters: Vec<(String, String)>,
    pub verdict: Verdict,
    /// What was compared, or the first thing that differs.
    pub message: String,
    /// What stopped one of the two runs.
    pub fault: Option<Diagnostic>,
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
        names.sort();
        names.dedup();
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        return Err(format!("no function takes a parameter `{unknown}`; there are: {known}"));
    }
    let code = |program| compile(program, Mode::Checked).map_err(|fault| fault.diagnostic.message);
    let checker = Checker {
        programs: [original, optimized],
        code: [code(original)?, code(optimized)?],
        options,
    };
    functions.into_iter().map(|function| checker.function(function)).collect()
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

/// A comparison, and whether its inputs were good enough to stop looking for others.
struct Attempt {
    comparison: Comparison,
    conclusive: bool,
}

impl Checker<'_> {
    fn function(&self, function: FunctionId) -> Result<Comparison, String> {
        let (original, limits) = (self.programs[0], self.options.limits);
        if main_of(original) == Some(function) {
            let before = Trial::of_main(original, &self.code[0], limits, None);
            let after = |limits| Trial::of_main(self.programs[1], &self.code[1], limits, None);
            return Ok(self.compare(function, None, before, after).comparison);
        }
        let mut candidates: Vec<Inputs> = Vec::new();
        for (size, distinct) in SIZES.into_iter().flat_map(|size| [(size, true), (size, false)]) {
            let choice = Choice { given: &self.options.parameters, size, distinct };
            candidates.push(Inputs::new(original, function, choice)?);
        }
        candidates.dedup();
        let mut best: Option<Comparison> = None;
        for (position, inputs) in candidates.iter().enumerate() {
            let is_last = position + 1 == candidates.len() && !is_identical(&best);
            let steps = if is_last { limits.steps } else { limits.steps.min(TRIAL_STEPS) };
            let attempt = self.try_both_signs(inputs, Limits { steps, ..limits });
            if attempt.conclusive {
                return Ok(attempt.comparison);
            }
            if !is_identical(&best) {
                best = Some(attempt.comparison);
            }
        }
        best.ok_or_else(|| "there are no sizes to try".into())
    }

    fn try_both_signs(&self, inputs: &Inputs, limits: Limits) -> Attempt {
        let (positive, too_long) = self.try_inputs(inputs.clone(), limits);
        if positive.comparison.verdict == Verdict::Different || too_long {
            return positive;
        }
        let (mixed, _) = self.try_inputs(Inputs { signs: Signs::Mixed, ..inputs.clone() }, limits);
        match (positive.comparison.verdict, mixed.comparison.verdict) {
            (_, Verdict::Different) | (Verdict::Skipped, Verdict::Identical) => mixed,
            _ => positive,
        }
    }

    /// Also says whether the original reached a limit.
    fn try_inputs(&self, mut inputs: Inputs, limits: Limits) -> (Attempt, bool) {
        let before = inputs.fit(self.programs[0], &self.code[0], limits);
        let too_long = before.as_ref().is_err_and(|fault| fault.kind == FaultKind::Limit);
        let after = |limits| inputs.run(self.programs[1], &self.code[1], limits, None);
        (self.compare(inputs.function, Some(&inputs), before, after), too_long)
    }

    fn compare(
        &self,
        function: FunctionId,
        inputs: Option<&Inputs>,
        before: Result<Trial, Fault>,
        after: impl FnOnce(Limits) -> Result<Trial, Fault>,
    ) -> Attempt {
        let original = self.programs[0];
        let attempt = |verdict, message, fault: Option<Fault>, conclusive| {
            let settings = inputs.iter().flat_map(|inputs| &inputs.settings);
            let comparison = Comparison {
                function: original.functions[function].name.clone(),
                parameters: settings.map(|it| (it.name.clone(), it.to_text())).collect(),
                verdict,
                message,
                fault: fault.map(|fault| fault.diagnostic),
            };
            Attempt { comparison, conclusive }
        };
        let stopped = |verdict, side: &str, fault: Fault| {
            let message = format!("the {side} stopped: {}", fault.diagnostic.message);
            attempt(verdict, message, Some(fault), verdict == Verdict::Different)
        };
        let before = match before {
            Ok(trial) => trial,
            Err(fault) => return stopped(Verdict::Skipped, "original", fault),
        };
        // Generated loops take more steps here than the loops that they replace.
        let steps = self.options.limits.steps.max(before.steps.saturating_mul(8));
        let after = match after(Limits { steps, ..self.options.limits }) {
            Ok(trial) => trial,
            Err(fault) if fault.kind == FaultKind::Limit => {
                return stopped(Verdict::Skipped, "optimized program", fault);
            }
            Err(fault) => return stopped(Verdict::Different, "optimized program", fault),
        };
        let (trials, rounded) = ([&before, &after], self.options.reordered_sums);
        let mut message =
            match (Sides { program: original, function, inputs, trials, rounded }).compare() {
                Ok(summary) => summary,
                Err(difference) => return attempt(Verdict::Different, difference, None, true),
            };
        if after.fallbacks > 0 {
            message += "; a run-time check chose the original loops";
        }
        let is_missing = |id: &FunctionId| matches!(self.code[0].functions[*id], Routine::Missing);
        for id in reachable(original, function).into_iter().filter(is_missing) {
            message += &format!("; `{}` gave made-up values", original.functions[id].name);
        }
        let mut blocks = inputs.iter().flat_map(|inputs| &inputs.blocks);
        let conclusive = after.fallbacks == 0 && !blocks.any(|block| block.outgrew_declaration());
        attempt(Verdict::Identical, message, None, conclusive)
    }
}

fn is_identical(comparison: &Option<Comparison>) -> bool {
    comparison.as_ref().is_some_and(|comparison| comparison.verdict == Verdict::Identical)
}
