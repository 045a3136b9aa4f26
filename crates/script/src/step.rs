//! The steps, with their loops and statements looked up.

use std::collections::BTreeSet;

use scoplab_polyhedral::model::{AccessId, LoopId, StatementId};
use scoplab_polyhedral::tree::GridAxis;
use scoplab_presburger::{Aff, UnionMap};

use super::nest::Path;

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// The loops, which lie inside each other, take each other's places in this order.
    Permute(Vec<Path>),
    Reverse(Selection),
    /// Adds to the loop's value: a skew or a shift.
    Add(Selection, Value),
    /// The loops lie inside each other, and their tile loops come in this order.
    Tile(Vec<(Path, i64)>, Strips),
    /// Loops of one body, in their order.
    Fuse(Vec<Path>),
    /// Cuts the loop after each of the statements, or else everywhere.
    Distribute(Path, Vec<StatementId>),
    /// These nodes of one body take each other's places in this order.
    Reorder(Vec<Path>),
    Split(Path, Value),
    Peel(Path, End, i64),
    /// By the factor, or else fully.
    Unroll(Path, Option<i64>),
    /// Makes strips, and moves the loop over a strip innermost, unrolled or in lanes.
    Jam(Path, i64, Jam),
    /// Runs the full tiles of a tile loop as a side of a register tile.
    Registers(Path, Jam),
    Vectorize(Path, Option<i64>),
    /// Lets lanes read elements that later lanes of the same statement overwrite.
    ReadAhead(Path),
    Parallelize(Path),
    /// Loops that lie inside each other, each with its axis.
    Map(Vec<(Path, GridAxis)>),
    /// By name, since a variable that only one statement uses is no array of the model.
    Expand(String),
    Privatize(String, Vec<LoopId>),
    /// Reads of one array, in the body of a loop or, for the empty path, of the SCoP.
    Pack(Vec<AccessId>, Path),
    Schedule(UnionMap),
    Flatten,
    Auto,
}

/// A loop, for some of its statements.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub path: Path,
    pub statements: BTreeSet<StatementId>,
}

/// An expression in which dimension `k` stands for the `k`-th of some loops.
#[derive(Clone, Debug)]
pub(crate) struct Value {
    pub loops: Vec<Path>,
    pub expression: Aff,
}

/// Which iterations the new outer loop keeps together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strips {
    /// Consecutive ones.
    Tiles,
    /// Those that are a multiple of the size apart.
    Stripes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    First,
    Last,
}

pub(crate) use scoplab_polyhedral::tree::RegisterAxis as Jam;

/// How a step is written, for completion and help.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    pub name: &'static str,
    pub usage: &'static str,
    pub description: &'static str,
}

const fn form(name: &'static str, usage: &'static str, description: &'static str) -> Form {
    Form { name, usage, description }
}

pub const FORMS: &[Form] = &[
    form("interchange", "interchange LOOP LOOP", "Swap two nested loops."),
    form("permute", "permute LOOP...", "Put nested loops in this order, outermost first."),
    form("reverse", "reverse LOOP [for STATEMENT...]", "Run a loop backwards."),
    form(
        "skew",
        "skew LOOP by EXPRESSION [for STATEMENT...]",
        "Add a multiple of other loops to a loop: `skew j by 2*i`.",
    ),
    form(
        "shift",
        "shift LOOP by EXPRESSION [for STATEMENT...]",
        "Delay statements by some iterations: `shift i by 1 for S1`.",
    ),
    form("strip-mine", "strip-mine LOOP by SIZE", "Cut one loop into strips of a size."),
    form("tile", "tile LOOP... [by SIZE...]", "Run nested loops tile by tile; 32 by default."),
    form("stripe", "stripe LOOP... by SIZE...", "Run every SIZE-th iteration, offset by offset."),
    form("fuse", "fuse LOOP...", "Merge loops of one body into the first."),
    form(
        "distribute",
        "distribute LOOP [after STATEMENT...]",
        "Give each part of a loop's body a loop of its own.",
    ),
    form("reorder", "reorder STATEMENT|LOOP...", "Put parts of one body in this order."),
    form("split", "split LOOP at EXPRESSION", "End a loop before a value, and start a copy there."),
    form(
        "peel",
        "peel LOOP first|last [COUNT]",
        "Take the first or last iterations out of a loop.",
    ),
    form("unroll", "unroll LOOP [by FACTOR]", "Repeat the body; fully if there is no factor."),
    form(
        "unroll-and-jam",
        "unroll-and-jam LOOP by FACTOR",
        "Unroll an outer loop and merge the copies of its inner loops.",
    ),
    form(
        "vectorize-and-jam",
        "vectorize-and-jam LOOP by LANES",
        "Run strips of an outer loop in vector lanes, as a side of a register tile.",
    ),
    form(
        "registers",
        "registers LOOP unrolled|lanes",
        "Make the full tiles of a tile loop a side of a register tile.",
    ),
    form(
        "vectorize",
        "vectorize LOOP [by LANES] [lockstep]",
        "Run iterations in the lanes of vectors.",
    ),
    form("parallelize", "parallelize LOOP", "Share the iterations among threads."),
    form(
        "map",
        "map LOOP... [by THREADS...]",
        "Make nested loops a GPU kernel, the last along x, with workgroups of these sizes.",
    ),
    form(
        "expand",
        "expand VARIABLE",
        "Give a variable a copy for each iteration that can have one.",
    ),
    form("privatize", "privatize VARIABLE in LOOP", "Give each iteration of a loop its own copy."),
    form(
        "pack",
        "pack ARRAY|ELEMENT [in LOOP] [for STATEMENT...]",
        "In each iteration, first copy what it reads of an array to a dense buffer.",
    ),
    form("schedule", "schedule MAP", "Replace the order with a map in isl's notation."),
    form("flatten", "flatten", "Keep the order, but merge nests into single loops where it can."),
    form("auto", "auto", "Optimize the rest automatically."),
    form("passes", "passes", "As the first step: start from what the passes on scalars leave."),
    form("force", "force STEP", "Take this one step even though it breaks a dependence."),
    form("scop", "scop FUNCTION|LINE", "Choose the SCoP that the next steps work on."),
];
