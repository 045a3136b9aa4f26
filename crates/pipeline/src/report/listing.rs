//! Printed programs, and the calculator's answers.

use serde::Serialize;

use super::{Diagnostic, Range};

/// Has no lines where the diagnostics hold an error.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Listing {
    pub diagnostics: Vec<Diagnostic>,
    pub lines: Vec<ListingLine>,
    /// In assembly, the first line of each loop that holds no other, the likeliest to be hot first.
    pub inner_loops: Vec<u32>,
}

impl Listing {
    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ListingLine {
    pub text: String,
    /// The source that it comes from.
    pub range: Option<Range>,
    /// The number of loops around it in assembly, for folding.
    pub loop_depth: u32,
    /// What an instruction does, in one line.
    pub explanation: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Calculation {
    /// The variables that were defined beforehand from a SCoP.
    pub predefined: Vec<String>,
    pub answers: Vec<Answer>,
    /// They name the file `<calc>`.
    pub diagnostics: Vec<Diagnostic>,
}

/// What one statement of the calculator printed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Answer {
    pub range: Range,
    pub text: String,
    /// Whether `text` is a set or a map, which `plot` can draw.
    pub plottable: bool,
}
