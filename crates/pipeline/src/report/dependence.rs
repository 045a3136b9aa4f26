//! Dependences, and witnesses of broken ones.

use serde::Serialize;

use super::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum DependenceKind {
    /// Read after write.
    Raw,
    War,
    Waw,
    /// Between two updates of one reduction.
    Reduction,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Dependence {
    pub kind: DependenceKind,
    pub array: String,
    /// The statement that runs first.
    pub source: String,
    pub target: String,
    pub source_range: Range,
    pub target_range: Range,
    pub relation: String,
    /// One entry for each loop around both statements, outermost first.
    pub distances: Vec<Distance>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Distance {
    pub iterator: String,
    /// `null` where it varies.
    pub distance: Option<i32>,
    /// One of `<`, `=`, `>`, `<=`, `>=` and `*`; `<` is a positive distance.
    pub direction: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NamedValue {
    pub name: String,
    pub value: i32,
}

/// Two statement instances that a transformation would run in the wrong order.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Witness {
    /// The smallest sizes that show it.
    pub parameters: Vec<NamedValue>,
    pub kind: DependenceKind,
    /// Such as `A[1][1]`.
    pub cell: String,
    /// The instance that has to run first.
    pub source: Instance,
    pub target: Instance,
    /// All of the above as a sentence.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Instance {
    pub statement: String,
    pub iterators: Vec<NamedValue>,
    /// The access.
    pub range: Range,
}
