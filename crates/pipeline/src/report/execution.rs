//! The results of interpreting a program, and of checking it.

use serde::Serialize;

use super::{Diagnostic, Label};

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
    pub version: u32,
    pub diagnostics: Vec<Diagnostic>,
    pub functions: Vec<FunctionComparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ComparisonOutcome {
    Identical,
    Different,
    /// Nothing was compared, and the message says why.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionComparison {
    pub function: String,
    /// The numbers of the first run that differs, or else of the longest.
    pub parameters: Vec<Argument>,
    pub outcome: ComparisonOutcome,
    /// What that run compared, or the first thing that differs.
    pub message: String,
    pub runs: Vec<ComparisonRun>,
    /// The tiles, vectors and remainders of its generated loops that no run got to.
    pub unreached: Vec<Label>,
}

/// One input, on each engine.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ComparisonRun {
    pub parameters: Vec<Argument>,
    /// Whether arrays held negative numbers too.
    pub mixed_signs: bool,
    pub engines: Vec<EngineResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Interpreter,
    Wasm,
    #[serde(rename = "x86-64")]
    X86,
}

impl Engine {
    pub fn name(self) -> &'static str {
        match self {
            Engine::Interpreter => "interpreter",
            Engine::Wasm => "wasm",
            Engine::X86 => "x86-64",
        }
    }
}

/// The optimized program on one engine, against the original.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EngineResult {
    pub engine: Engine,
    pub outcome: ComparisonOutcome,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Argument {
    pub name: String,
    pub value: String,
}
