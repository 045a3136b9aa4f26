//! The report of `analyze`: SCoPs, their models, and a verdict on every loop.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Dependence, Diagnostic, Label, Range, Scheduling};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Analysis {
    pub version: u32,
    pub diagnostics: Vec<Diagnostic>,
    /// The declarations that were inferred for a bare snippet.
    pub inferences: Vec<Inference>,
    /// Whether there is a `main` to run.
    pub has_main: bool,
    pub scops: Vec<Scop>,
    /// Every loop of the source, in order.
    pub loops: Vec<LoopVerdict>,
    /// Each construct that keeps a loop out of a SCoP, once.
    pub rejections: Vec<Rejection>,
    #[cfg_attr(test, ts(type = "Record<string, number>"))]
    pub timings_ms: BTreeMap<String, f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Inference {
    pub name: String,
    /// As C: `double A[N]`.
    pub declaration: String,
    /// What the name was taken for, and why.
    pub reason: String,
    /// Its first use.
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scop {
    pub function: String,
    pub first_line: u32,
    pub last_line: u32,
    pub range: Range,
    pub max_depth: u32,
    pub parameters: Vec<String>,
    /// What is known about the parameters.
    pub context: String,
    pub arrays: Vec<ScopArray>,
    /// The names in the sets and maps that the source does not have.
    pub glossary: Vec<Definition>,
    pub statements: Vec<Statement>,
    /// What the run-time check tests.
    pub assumptions: Vec<Assumption>,
    /// Empty before scheduling.
    pub dependences: Vec<Dependence>,
    /// `null` before scheduling.
    pub scheduling: Option<Scheduling>,
    /// What was done, such as `skew`, `tile` and `vectorize`.
    pub transformations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScopArray {
    pub name: String,
    pub element_type: String,
    /// One size a dimension, `*` where unknown; none for a scalar.
    pub sizes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Definition {
    pub name: String,
    /// Completes "the name is …".
    pub meaning: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Statement {
    pub name: String,
    pub line: u32,
    pub range: Range,
    /// Its source, on one line.
    pub text: String,
    pub iterators: Vec<String>,
    pub domain: String,
    /// The order as written.
    pub schedule: String,
    pub accesses: Vec<Access>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum AccessKind {
    Read,
    MustWrite,
    MayWrite,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Access {
    pub kind: AccessKind,
    pub array: String,
    pub relation: String,
    pub scalar: bool,
    /// The operator, such as `+` or `min`, if the access is part of a loop's reduction.
    pub reduction: Option<String>,
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Assumption {
    /// Such as "no overlap" or "in bounds".
    pub kind: String,
    /// As C.
    pub condition: String,
    /// The same for people: in words, or as a formula between backticks.
    pub claim: String,
    /// The source that caused it.
    pub range: Range,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Parallel,
    Reduction,
    Sequential,
    /// In a SCoP whose dependences could not be worked out.
    Unknown,
    /// In no SCoP.
    Rejected,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopVerdict {
    pub line: u32,
    /// The loop's header.
    pub range: Range,
    pub function: String,
    pub scop: Option<u32>,
    /// Whether the loop as written carries no dependence; `null` where unknown.
    pub parallel: Option<bool>,
    pub verdict: Verdict,
    /// The verdict as a sentence, with the array and the distance for a sequential loop.
    pub message: String,
    /// The two accesses of a carried dependence, or the constructs that got the loop rejected.
    pub causes: Vec<Label>,
    /// What the optimizer did with it, or why it did nothing; `null` before scheduling.
    pub outcome: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rejection {
    pub line: u32,
    pub range: Range,
    pub kind: String,
    pub message: String,
    pub help: String,
}

/// The model of one SCoP after each pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PassHistory {
    pub scop: u32,
    /// The model as built, as text.
    pub initial: String,
    pub passes: Vec<PassRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PassRun {
    pub name: String,
    /// The model after the pass, as text to compare with the one before.
    pub model: String,
    pub counts: Vec<Count>,
    pub time_ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Count {
    pub name: String,
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum RegionKind {
    Function,
    Scop,
    Loop,
    Branch,
    Statements,
}

/// A single-entry single-exit part of a function. Children run in order, but for a branch's arms.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Region {
    pub kind: RegionKind,
    pub label: String,
    pub range: Range,
    /// The SCoP that this is, or lies in.
    pub scop: Option<u32>,
    /// The rejections that point at this region itself.
    pub reasons: Vec<String>,
    pub children: Vec<Region>,
}
