//! Whether two versions of a program do the same.

use serde::{Deserialize, Serialize};

use super::{Argument, Diagnostic, Range};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct EquivalenceRequest {
    /// Compare only this function of the first version.
    pub function: Option<String>,
    /// Its name in the second version, if that is another.
    pub second_function: Option<String>,
    /// The steps of the integer sets that a proof may take.
    pub proof_steps: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Equivalence {
    /// The worst of the functions'; `null` if a version has errors.
    pub outcome: Option<EquivalenceOutcome>,
    pub functions: Vec<FunctionEquivalence>,
    /// About the first version.
    pub diagnostics: Vec<Diagnostic>,
    pub second_diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EquivalenceOutcome {
    Equivalent,
    Unknown,
    Different,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FunctionEquivalence {
    pub function: String,
    pub second_function: String,
    pub outcome: EquivalenceOutcome,
    /// The sizes and aliasing for which the proof holds, what differs, or what stopped the proof.
    pub message: String,
    /// What else the proof takes for granted.
    pub assumptions: Vec<String>,
    /// Whether the proof regrouped floating-point operations, as `--fp fast` allows.
    pub reordered: bool,
    /// The statements that wrote the element that differs, or at which the proof stopped.
    pub places: Vec<VersionPlace>,
    pub counterexample: Option<Counterexample>,
    /// What was run in place of a proof.
    pub tested: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct VersionPlace {
    /// Whether it lies in the second version.
    pub second: bool,
    pub range: Range,
    /// The start of the source there, on one line.
    pub text: String,
}

/// An input on which the interpreter has seen the versions differ.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counterexample {
    pub parameters: Vec<Argument>,
    pub arrays: Vec<InputArray>,
    /// The first thing that differs; `null` if the second version stops at a fault.
    pub element: Option<String>,
    /// Its value in each version.
    pub values: Vec<String>,
    /// The sizes for which the versions are proved to agree all the same.
    pub agreement: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct InputArray {
    pub name: String,
    pub length: u32,
    /// The first ones.
    pub values: Vec<String>,
}
