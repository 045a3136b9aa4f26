//! Compares the optimized program with the original: in the interpreter, which chooses the inputs,
//! and then as compiled code on the same inputs.

mod compiled;
mod isolate;
mod native;
mod wasm;

pub use compiled::{Engines, Failure};
pub(crate) use isolate::isolate;
pub use native::{NativeCall, NativeResult};
use scoplab_interpreter::inputs::{Inputs, Signs};
use scoplab_interpreter::{self as interpreter, CheckOptions, Limits, Run, Values, Verdict};
use scoplab_ir::{self as ir, FileId, FunctionId, Span};
use scoplab_polyhedral::legality::{Breach, Broken, Witness};
use scoplab_presburger::{Int, Name};
use scoplab_script::Stage;

use crate::report::*;
use crate::{FloatingPoint, Session, stages};

impl Session {
    /// [`Session::check_on`] with the interpreter alone.
    pub fn check(&self, parameters: &[(String, f64)], limits: Limits) -> Comparison {
        self.check_on(None, parameters, limits)
    }

    /// Runs the original and the optimized program on generated inputs, and compares all memory.
    /// The diagnostics hold an error if they differ, or if nothing could be compared.
    pub fn check_on(
        &self,
        mut engines: Option<&mut dyn Engines>,
        parameters: &[(String, f64)],
        limits: Limits,
    ) -> Comparison {
        let (diagnostics, functions) = (self.tolerant_diagnostics(), Vec::new());
        let mut report = Comparison { version: 1, diagnostics, functions };
        if has_errors(&report.diagnostics) {
            return report;
        }
        // At the small sizes of a check, the original would be compared with itself.
        if let Some(session) = self.without_versions() {
            return session.check_on(engines, parameters, limits);
        }
        let options = self.check_options(parameters, limits, self.witness_sizes());
        let mut comparisons = self.compare_with(&self.optimized().program, &options, &mut report);
        self.add_latent_races(&mut comparisons, &options);
        self.add_comparisons(&mut engines, comparisons, report)
    }

    pub(crate) fn check_options(
        &self,
        parameters: &[(String, f64)],
        limits: Limits,
        suspects: Vec<Values>,
    ) -> CheckOptions {
        let reordered_sums = self.options().fp == FloatingPoint::Fast;
        CheckOptions { parameters: parameters.to_vec(), suspects, reordered_sums, limits }
    }

    /// Gives nothing after adding an error to the report.
    pub(crate) fn compare_with(
        &self,
        changed: &ir::Program,
        options: &CheckOptions,
        report: &mut Comparison,
    ) -> Vec<interpreter::Comparison> {
        interpreter::check(self.program(), changed, options)
            .and_then(|found| match found.is_empty() {
                true => Err("there is no function to check".into()),
                false => Ok(found),
            })
            .unwrap_or_else(|message| {
                let start = Span { file: FileId(0), start: 0, end: 0 };
                report.diagnostics.push(self.diagnostic(&ir::Diagnostic::error(start, message)));
                Vec::new()
            })
    }

    pub(crate) fn add_comparisons(
        &self,
        engines: &mut Option<&mut dyn Engines>,
        comparisons: Vec<interpreter::Comparison>,
        mut report: Comparison,
    ) -> Comparison {
        let some_ran = comparisons.iter().any(|it| it.runs[0].verdict != Verdict::Skipped);
        for interpreter::Comparison { function, runs, unreached } in comparisons {
            let (reports, decisive) = self.run_reports(engines, function, &runs);
            let (outcome, message) = summary(&reports[decisive]);
            let unreached = unreached.iter().map(|(span, text)| self.label(*span, text));
            let found = FunctionComparison {
                function: self.program().functions[function].name.clone(),
                parameters: reports[decisive].parameters.clone(),
                outcome,
                message,
                runs: reports,
                unreached: unreached.collect(),
            };
            report.diagnostics.extend(self.complaint(function, &found, &runs[decisive], some_ran));
            report.functions.push(found);
        }
        report
    }

    fn forced_stages(&self) -> impl Iterator<Item = &Stage> {
        (0..self.optimized().plans.len()).filter_map(|index| self.illegal_stage(index))
    }

    /// The parameters at which each forced step first breaks a dependence.
    fn witness_sizes(&self) -> Vec<Values> {
        const MOST: usize = 3;
        let mut sizes: Vec<Values> = Vec::new();
        for stage in self.forced_stages() {
            for Broken { dependence, pairs, .. } in stage.broken().iter().take(MOST) {
                let model = stage.model();
                let smallest = || Witness::smallest(model, stage.dependences(), *dependence, pairs);
                let witness = stages::budgeted(self, "legality", model, smallest).ok().flatten();
                let values = witness.iter().flat_map(|witness| &witness.parameters);
                let number =
                    |(name, it): &(Name, Int)| Some((name.to_string(), it.to_i64()? as f64));
                sizes.push(values.filter_map(number).collect());
            }
        }
        sizes
    }

    /// Without `--threads` a forced `parallelize` leaves no trace in the code, but it still races.
    fn add_latent_races(&self, comparisons: &mut [interpreter::Comparison], how: &CheckOptions) {
        let mut broken = self.forced_stages().flat_map(Stage::broken);
        if self.options().threads || !broken.any(|it| matches!(it.breach, Breach::Threads(_))) {
            return;
        }
        let threaded = self.with_threads();
        let found = interpreter::check(self.program(), threaded.optimized_program(), how);
        let differs = |runs: &[Run]| runs.last().is_some_and(|it| it.verdict == Verdict::Different);
        for mut racing in found.into_iter().flatten().filter(|it| differs(&it.runs)) {
            let same = comparisons.iter_mut().find(|it| it.function == racing.function);
            if let Some(comparison) = same.filter(|it| !differs(&it.runs)) {
                let last = racing.runs.len() - 1;
                racing.runs[last].message +=
                    "; without `--threads` the assembly runs them in order";
                *comparison = racing;
            }
        }
    }

    /// Also gives the position of the run that speaks for all: the first that differs, or else the
    /// longest.
    fn run_reports(
        &self,
        engines: &mut Option<&mut dyn Engines>,
        function: FunctionId,
        runs: &[Run],
    ) -> (Vec<ComparisonRun>, usize) {
        let mut compiled = compiled::Runner::new(self, function);
        let report = |run: &Run| {
            let outcome = match run.verdict {
                Verdict::Identical => ComparisonOutcome::Identical,
                Verdict::Different => ComparisonOutcome::Different,
                Verdict::Skipped => ComparisonOutcome::Skipped,
            };
            let (engine, message) = (Engine::Interpreter, run.message.clone());
            let mut results = vec![EngineResult { engine, outcome, message }];
            if let Some(engines) = engines {
                let result = |engine| compiled.compare(*engines, engine, run);
                results.extend([Engine::Wasm, Engine::X86].map(result));
            }
            let inputs = run.inputs.as_ref();
            ComparisonRun {
                parameters: inputs.map(arguments).unwrap_or_default(),
                mixed_signs: inputs.is_some_and(|inputs| inputs.signs == Signs::Mixed),
                engines: results,
            }
        };
        let reports: Vec<ComparisonRun> = runs.iter().map(report).collect();
        let differs = |report| summary(report).0 == ComparisonOutcome::Different;
        let longest = (0..runs.len()).rev().max_by_key(|&position| runs[position].steps);
        let decisive = reports.iter().position(differs).or(longest).unwrap_or(0);
        (reports, decisive)
    }

    fn complaint(
        &self,
        function: FunctionId,
        FunctionComparison { function: name, outcome, message, .. }: &FunctionComparison,
        run: &Run,
        some_ran: bool,
    ) -> Option<Diagnostic> {
        let (severity, problem) = match outcome {
            ComparisonOutcome::Identical => return self.overrun_warning(run.inputs.as_ref()?),
            ComparisonOutcome::Different => (Severity::Error, "gives different results"),
            // Generated inputs may break what a function expects of its callers; `main` has none.
            _ if some_ran && name != "main" => (Severity::Warning, "was not checked"),
            _ => (Severity::Error, "cannot be checked"),
        };
        let definition = self.program().functions[function].span;
        Some(Diagnostic {
            severity,
            message: format!("`{name}` {problem}: {message}"),
            range: self.range(run.fault.as_ref().map_or(definition, |fault| fault.span)),
            related: Vec::new(),
            help: None,
        })
    }

    pub(crate) fn overrun_warning(&self, inputs: &Inputs) -> Option<Diagnostic> {
        let (_, fault) = inputs.overrun.as_ref()?;
        let warning = ir::Diagnostic::warning(fault.span, &fault.message);
        Some(self.diagnostic(&warning.with_help("the generated array was made longer to fit")))
    }
}

fn arguments(inputs: &Inputs) -> Vec<Argument> {
    let settings = inputs.settings.iter();
    settings.map(|it| Argument { name: it.name.clone(), value: it.to_text() }).collect()
}

/// The first engine that found a difference speaks for a run, or else the interpreter.
fn summary(run: &ComparisonRun) -> (ComparisonOutcome, String) {
    let different = run.engines.iter().find(|it| it.outcome == ComparisonOutcome::Different);
    let EngineResult { engine, outcome, message } = different.unwrap_or(&run.engines[0]);
    match engine {
        Engine::Interpreter => (*outcome, message.clone()),
        _ => (*outcome, format!("as {}, {message}", engine.name())),
    }
}
