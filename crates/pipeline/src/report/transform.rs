//! The user's own transformation steps.

use serde::Serialize;

use super::{Diagnostic, Range, ScheduleNode, ScheduleOrigin, ScheduledStatement, Witness};

/// The steps of `Options.script` for one SCoP. Those after a refused one are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Transformation {
    /// Of the whole script.
    pub diagnostics: Vec<Diagnostic>,
    /// The parts of the whole script that have found their SCoP.
    pub sections: Vec<ScriptSection>,
    /// The one asked for; or else the first with a refused step, or the last in the script.
    pub scop: Option<u32>,
    /// The `scop` line that picks it, where the program has others.
    pub heading: Option<String>,
    /// Why it cannot be transformed.
    pub obstacle: Option<String>,
    /// The loops before the first step.
    pub initial: Option<LoopNest>,
    /// What has ordered those loops.
    pub initial_origin: Option<ScheduleOrigin>,
    pub steps: Vec<StepResult>,
    /// The forms of all steps, for completion.
    pub forms: Vec<StepForm>,
}

/// A `scop` line with its steps, or the steps before the first such line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScriptSection {
    pub scop: u32,
    /// In `<script>`.
    pub range: Range,
    pub has_heading: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopNest {
    pub tree: ScheduleNode,
    /// Its loops, in the style of C.
    pub code: String,
    /// Steps may have changed and added some.
    pub statements: Vec<ScheduledStatement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Applied,
    /// It breaks a dependence.
    Illegal,
    /// It breaks a dependence, and was applied all the same.
    Forced,
    /// It makes no sense here.
    Invalid,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StepResult {
    pub text: String,
    /// In `<script>`, with its `force`.
    pub range: Range,
    /// The word `force` before it, and the blanks after that.
    pub force: Option<Range>,
    pub status: StepStatus,
    /// Whether it is illegal, but gives loops that can be run.
    pub can_be_forced: bool,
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
