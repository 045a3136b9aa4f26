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
    pub statements: Vec<SpaceStatement>,
    pub arrays: Vec<SpaceArray>,
    /// The names of the coordinates in `SpacePoint.original`.
    pub original_axes: Vec<String>,
    pub transformed_axes: Vec<String>,
    /// In the original order of execution.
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
    /// Its position in the new order of execution.
    pub rank: u32,
    /// Equal for the points of one tile.
    pub tile: Option<u32>,
    /// Equal for points that the new schedule may run at the same time.
    pub wavefront: Option<u32>,
    pub cells: Vec<Cell>,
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
    /// Whether the new order runs the target first.
    pub violated: bool,
}
