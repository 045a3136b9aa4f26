//! Schedule trees, and the optimizer's reasons for them.

use serde::Serialize;

use super::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum ScheduleOrigin {
    /// The SCoP is left as written.
    Original,
    Optimizer,
    Script,
    Pragmas,
    Jscop,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Scheduling {
    pub origin: ScheduleOrigin,
    /// What happened, in a sentence. It tells of an exhausted budget or an internal failure.
    pub summary: String,
    pub before: ScheduleNode,
    pub after: ScheduleNode,
    /// The statements of `after`. Passes may have changed, added and removed some.
    pub statements: Vec<ScheduledStatement>,
    /// The new order as one map.
    pub map: String,
    pub decisions: Vec<Decision>,
    /// What the optimizer compared: for the whole SCoP, and then for each nest that matters.
    pub estimates: Vec<Estimate>,
}

/// A legal way to run some statements, with the cost model's price.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Estimate {
    pub statements: Vec<String>,
    /// Such as "tile i by 32; vectorize j".
    pub candidate: String,
    /// For an instance, at typical sizes.
    pub cycles: f64,
    pub chosen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScheduledStatement {
    pub name: String,
    pub range: Range,
    pub text: String,
    /// Its position among the statements as written, if it is one of them.
    pub written: Option<u32>,
    /// How it differs from the statement as written, such as "a part of S0".
    pub remark: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    /// Nested loops around the only child.
    Band,
    /// Children that run one after the other.
    Sequence,
    /// A note about the only child, such as a packed copy.
    Mark,
    /// Statement instances.
    Leaf,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScheduleNode {
    pub kind: NodeKind,
    /// For a mark, its text; for a band, its role, such as "tiles", if it has one.
    pub label: String,
    /// The statements under this node.
    pub statements: Vec<String>,
    /// A band's loops, outermost first.
    pub loops: Vec<BandLoop>,
    /// Whether a band's loops may be interchanged, and so tiled.
    pub permutable: bool,
    pub children: Vec<ScheduleNode>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct BandLoop {
    /// The name by which a script refers to it.
    pub name: String,
    /// Its value for each statement: `S0[i, j] -> i + j`.
    pub expressions: Vec<String>,
    /// Whether it is known to carry no dependence.
    pub parallel: bool,
    /// Such as "4 lanes", "threads" and "unrolled by 4".
    pub marks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Decision {
    /// Such as "skew j by i".
    pub action: String,
    pub reason: String,
    pub statements: Vec<String>,
    /// The source that it concerns.
    pub ranges: Vec<Range>,
}
