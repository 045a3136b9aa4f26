//! Statement instances for given sizes, as a picture needs them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{DependenceKind, NamedValue};

/// Values of parameters, by name. Those left out get defaults.
pub type Sizes = BTreeMap<String, i32>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
pub struct SpaceRequest {
    pub scop: Option<u32>,
    pub parameters: Option<Sizes>,
    /// The most points to give; 5,000 by default.
    pub max_points: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct IterationSpace {
    /// The values used.
    pub parameters: Vec<NamedValue>,
    /// Each of those as the source spells it.
    pub parameter_labels: Vec<String>,
    pub statements: Vec<SpaceStatement>,
    pub arrays: Vec<SpaceArray>,
    /// The names of the coordinates in `SpacePoint.original`.
    pub original_axes: Vec<String>,
    pub transformed_axes: Vec<String>,
    /// For each axis, what it shows, such as `t + i`. Loops that run one after the other each have
    /// a part of it, with a label of its own; that is empty for statements outside such a loop.
    pub original_labels: Vec<Vec<String>>,
    pub transformed_labels: Vec<Vec<String>>,
    /// In the original order of execution, and then those that only the new order has.
    pub points: Vec<SpacePoint>,
    pub arrows: Vec<Arrow>,
    /// What differs from the real thing: tiles scaled down, loops cut short.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SpaceStatement {
    pub name: String,
    pub iterators: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SpaceArray {
    /// As the source spells it, with `[]` for each subscript that comes before a field.
    pub name: String,
    /// The least and the greatest subscript touched, for each dimension.
    pub bounds: Vec<(i32, i32)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SpacePoint {
    /// A position in `statements`.
    pub statement: u32,
    /// Its iterators, padded with zeros to the depth of the deepest statement.
    pub original: Vec<i32>,
    /// Its place under the new schedule, without tile loops; padded likewise.
    pub transformed: Vec<i32>,
    /// For each axis, a position among its labels.
    pub original_parts: Vec<u32>,
    pub transformed_parts: Vec<u32>,
    /// Set on an instance that passes removed or added.
    pub only: Option<Side>,
    /// Its position in the new order of execution.
    pub rank: u32,
    /// Equal for the points of one tile.
    pub tile: Option<u32>,
    /// Equal for points that the new schedule may run at the same time.
    pub wavefront: Option<u32>,
    pub cells: Vec<Cell>,
    /// What it touches under the new order, if that is something else.
    pub new_cells: Option<Vec<Cell>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Original,
    Transformed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cell {
    /// A position in `arrays`.
    pub array: u32,
    pub subscripts: Vec<i32>,
    pub write: bool,
}

/// A dependence between two positions in `points`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Arrow {
    pub source: u32,
    pub target: u32,
    pub kind: DependenceKind,
    /// Whether the new order runs the target first, or at the same time as the source.
    pub violated: bool,
    /// As in a `Dependence`.
    pub private: bool,
    /// Set where passes or steps removed or added it.
    pub only: Option<Side>,
}

impl Arrow {
    pub(crate) fn new(source: u32, target: u32, kind: DependenceKind) -> Arrow {
        Arrow { source, target, kind, violated: false, private: false, only: None }
    }
}
