//! The report of `check` as text.

use std::fmt::{self, Display, Formatter};

use scoplab_pipeline::report::{
    Argument, ComparisonOutcome, ComparisonRun, EngineResult, FunctionComparison,
};

/// A line with the outcome, and indented below it each run and what was left out.
pub struct Text<'a>(pub &'a FunctionComparison);

pub fn listed(parameters: &[Argument]) -> String {
    let given: Vec<_> = parameters.iter().map(|it| format!("{} = {}", it.name, it.value)).collect();
    given.join(", ")
}

fn has_run(result: &&EngineResult) -> bool {
    result.outcome != ComparisonOutcome::Skipped
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let FunctionComparison { function, parameters, outcome, message, runs, unreached } = self.0;
        let word = match outcome {
            ComparisonOutcome::Identical => "identical",
            ComparisonOutcome::Different => "different",
            ComparisonOutcome::Skipped => "skipped",
        };
        writeln!(out, "{function}({}): {word}: {message}", listed(parameters))?;
        if *outcome == ComparisonOutcome::Skipped {
            return Ok(());
        }
        for ComparisonRun { parameters, mixed_signs, engines } in runs {
            let names: Vec<_> = engines.iter().filter(has_run).map(|it| it.engine.name()).collect();
            let signs = if *mixed_signs { " on both signs" } else { "" };
            writeln!(out, "  ran ({}){signs}: {}", listed(parameters), names.join(", "))?;
            for result in engines.iter().filter(|it| it.outcome == ComparisonOutcome::Different) {
                writeln!(out, "    {}: {}", result.engine.name(), result.message)?;
            }
        }
        let mut left_out = Vec::new();
        for result in runs.iter().flat_map(|run| &run.engines).filter(|it| !has_run(it)) {
            if !left_out.contains(&result) {
                writeln!(out, "  not compared as {}: {}", result.engine.name(), result.message)?;
                left_out.push(result);
            }
        }
        for label in unreached {
            writeln!(out, "  not reached: {}, on line {}", label.message, label.range.line)?;
        }
        Ok(())
    }
}
