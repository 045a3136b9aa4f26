//! The results of interpreting a program.

use serde::Serialize;

use super::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Execution {
    pub stdout: String,
    pub stderr: String,
    /// `null` where the program did not compile or was stopped.
    pub exit_status: Option<i32>,
    /// Faults in the source, or the undefined behaviour or limit that stopped the run.
    pub diagnostics: Vec<Diagnostic>,
}

/// The original and the optimized program, run on generated inputs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Comparison {
    pub diagnostics: Vec<Diagnostic>,
    pub functions: Vec<FunctionComparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ComparisonOutcome {
    Identical,
    Different,
    /// The original could not be run on generated inputs.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionComparison {
    pub function: String,
    /// The numbers that it was given.
    pub parameters: Vec<Argument>,
    pub outcome: ComparisonOutcome,
    /// What was compared, or the first cell that differs.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Argument {
    pub name: String,
    pub value: String,
}
