//! The report of `rewrite`.

use serde::Serialize;

use super::{Diagnostic, Range};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Rewriting {
    pub diagnostics: Vec<Diagnostic>,
    /// The file with new loops before its improved nests; `null` after an error.
    pub text: Option<String>,
    /// One for each loop, in the order of the file.
    pub remarks: Vec<LoopRemark>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopRemark {
    /// The loop's header.
    pub range: Range,
    pub rewritten: bool,
    /// What its nest got, or why it is left as written.
    pub message: String,
}
