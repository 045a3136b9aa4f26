//! Interpreting the optimized program, alone or beside the original.

use scoplab_interpreter::{self as interpreter, Capture, CheckOptions, FaultKind, Limits, System};
use scoplab_ir::{FileId, Span};

use crate::report::*;
use crate::{FloatingPoint, RunOptions, Session};

/// The status by which a shell tells that a program was ended by `SIGABRT`.
const ABORTED: i32 = 134;

impl Session {
    /// Interprets `main`, and keeps what it prints.
    pub fn run(&self, options: &RunOptions) -> Execution {
        let mut capture = Capture::default();
        let execution = self.run_on(options, &mut capture);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Execution { stdout: text(&capture.stdout), stderr: text(&capture.stderr), ..execution }
    }

    /// Interprets `main`. What it prints goes to the system, and is not in the report.
    pub fn run_on(&self, options: &RunOptions, system: &mut dyn System) -> Execution {
        let mut execution = Execution { diagnostics: self.diagnostics(), ..Execution::default() };
        if has_errors(&execution.diagnostics) {
            return execution;
        }
        match interpreter::run(&self.optimized().program, options, system) {
            Ok(status) => execution.exit_status = Some(status),
            Err(fault) => {
                execution.exit_status = (fault.kind == FaultKind::Abort).then_some(ABORTED);
                execution.diagnostics.push(self.diagnostic(&fault.diagnostic));
            }
        }
        execution
    }

    /// Runs the original and the optimized program on generated inputs, and compares all memory.
    /// The diagnostics hold an error if they differ, or if nothing could be compared.
    pub fn check(&self, parameters: &[(String, f64)], limits: Limits) -> Comparison {
        let mut diagnostics = self.diagnostics();
        if has_errors(&diagnostics) {
            return Comparison { diagnostics, functions: Vec::new() };
        }
        let reordered_sums = self.options().fp == FloatingPoint::Fast;
        let options = CheckOptions { parameters: parameters.to_vec(), reordered_sums, limits };
        let comparisons = interpreter::check(self.program(), &self.optimized().program, &options)
            .and_then(|found| match found.is_empty() {
                true => Err("there is no function to check".into()),
                false => Ok(found),
            })
            .unwrap_or_else(|message| {
                let start = Span { file: FileId(0), start: 0, end: 0 };
                diagnostics.push(self.diagnostic(&scoplab_ir::Diagnostic::error(start, message)));
                Vec::new()
            });
        let some_ran = comparisons.iter().any(|it| it.verdict != interpreter::Verdict::Skipped);
        diagnostics.extend(comparisons.iter().filter_map(|it| self.complaint(it, some_ran)));
        Comparison { diagnostics, functions: comparisons.into_iter().map(report).collect() }
    }

    fn complaint(
        &self,
        comparison: &interpreter::Comparison,
        some_ran: bool,
    ) -> Option<Diagnostic> {
        let interpreter::Comparison { function, verdict, message, fault, .. } = comparison;
        let (severity, problem) = match verdict {
            interpreter::Verdict::Identical => return None,
            interpreter::Verdict::Different => (Severity::Error, "gives different results"),
            // Generated inputs may break what a function expects of its callers; `main` has none.
            _ if some_ran && function != "main" => (Severity::Warning, "was not checked"),
            _ => (Severity::Error, "cannot be checked"),
        };
        let definition = self.program().functions[self.program().function_named(function)?].span;
        Some(Diagnostic {
            severity,
            message: format!("`{function}` {problem}: {message}"),
            range: self.range(fault.as_ref().map_or(definition, |fault| fault.span)),
            related: Vec::new(),
            help: None,
        })
    }
}

fn report(comparison: interpreter::Comparison) -> FunctionComparison {
    let parameters =
        comparison.parameters.into_iter().map(|(name, value)| Argument { name, value });
    FunctionComparison {
        function: comparison.function,
        parameters: parameters.collect(),
        outcome: match comparison.verdict {
            interpreter::Verdict::Identical => ComparisonOutcome::Identical,
            interpreter::Verdict::Different => ComparisonOutcome::Different,
            interpreter::Verdict::Skipped => ComparisonOutcome::Skipped,
        },
        message: comparison.message,
    }
}
