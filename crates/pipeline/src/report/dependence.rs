//! Dependences, and witnesses of broken ones.

use serde::Serialize;

use super::Range;

/// What every distance means, for the views that show one.
pub const DISTANCE_CONVENTION: &str =
    "A distance counts iterations: the difference of the iterator's values, divided by its step.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum DependenceKind {
    /// Read after write.
    Raw,
    War,
    Waw,
    /// Between two updates of a result that nothing else in the loop looks at.
    Reduction,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Dependence {
    pub kind: DependenceKind,
    /// As `relation`s and the SCoP's `arrays` name it.
    pub array: String,
    /// The same as the source spells it, such as `p[].x`.
    pub variable: String,
    /// The statement that runs first.
    pub source: String,
    pub target: String,
    /// The access that comes first, as C.
    pub source_text: String,
    pub target_text: String,
    pub source_range: Range,
    pub target_range: Range,
    pub relation: String,
    /// One entry for each loop around both statements, outermost first.
    pub distances: Vec<Distance>,
    /// Such as `(1, -1)`. An entry that varies is `+`, `0+`, `-`, `0-` or `*`.
    pub distance_vector: String,
    /// Such as `(<, >)`.
    pub direction_vector: String,
    /// The loop that carries it, from 1 for the outermost; `null` if it is loop-independent.
    pub level: Option<u32>,
    /// The same in words.
    pub carrier: String,
    /// It is gone once each iteration of that loop has its own copy, and the loop's verdict assumes so.
    pub private: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Distance {
    pub iterator: String,
    /// In iterations, whatever the step and its sign; `null` where it varies.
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
