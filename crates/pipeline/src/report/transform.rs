//! The user's own transformation steps.

use serde::Serialize;

use super::{Diagnostic, Range, ScheduleNode, Witness};

/// The script of `Options.script`, step by step. Steps after a refused one are left out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Transformation {
    pub diagnostics: Vec<Diagnostic>,
    /// The SCoP that the script works on.
    pub scop: Option<u32>,
    /// The loops before the first step.
    pub initial: Option<LoopNest>,
    pub steps: Vec<StepResult>,
    /// The forms of all steps, for completion.
    pub forms: Vec<StepForm>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopNest {
    pub tree: ScheduleNode,
    /// Its loops, in the style of C.
    pub code: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Applied,
    /// It breaks a dependence.
    Illegal,
    /// It breaks a dependence, and `Options.allow_illegal` had it applied.
    Forced,
    /// It makes no sense here.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StepResult {
    pub text: String,
    /// In `<script>`.
    pub range: Range,
    pub status: StepStatus,
    /// Why it was refused; empty where it was applied.
    pub message: String,
    pub witness: Option<Witness>,
    /// Steps, each of which makes this one legal when inserted before it.
    pub remedies: Vec<String>,
    /// The loops after it, unless it was refused.
    pub after: Option<LoopNest>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StepForm {
    pub name: String,
    /// Such as `interchange LOOP LOOP`.
    pub usage: String,
    pub description: String,
}

/// A step that could follow the script.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StepOffer {
    /// A line to append to the script.
    pub step: String,
    pub legal: bool,
    /// The witness of an illegal step as a sentence.
    pub reason: Option<String>,
}
