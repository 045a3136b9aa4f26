//! Places in the user's text, and messages about them.

use serde::Serialize;

/// A stretch of a file. Lines and columns count characters from 1, and the end is exclusive.
/// Messages about the script and the imported JSCoP name the files `<script>` and `<jscop>`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Range {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The offset of the start in UTF-16 code units, as JavaScript counts.
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub range: Range,
    pub related: Vec<Label>,
    pub help: Option<String>,
}

/// A few words about a range.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Label {
    pub range: Range,
    pub message: String,
}

/// A change that helps: the changed source has been analyzed to show it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Fix {
    /// What to do: "Declare `A` restrict".
    pub title: String,
    /// What it gains: "the loop on line 3 becomes parallel".
    pub effect: String,
    /// The loop or construct beside which to offer it.
    pub range: Range,
    pub edits: Vec<Edit>,
    /// The value to give the option `fp`, if the fix changes it.
    pub fp: Option<crate::FloatingPoint>,
}

/// Replaces a range with a text.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Edit {
    pub range: Range,
    pub text: String,
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}
