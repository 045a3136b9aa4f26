//! Generated loops, in no programming language.
//!
//! In every [`Aff`] here, a parameter is one of the model's, and dimension `d` is the induction
//! variable of the enclosing [`For`] whose `dimension` is `d`.

mod from_sets;
mod rewrite;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use scoplab_presburger::{Aff, Constraint};

use crate::model::{AccessId, ArrayId, ReductionOperator, StatementId};
use crate::tree::Execution;

#[derive(Clone, Debug, Default)]
pub struct Loops {
    pub buffers: Vec<Buffer>,
    pub body: Vec<Node>,
    /// A loop of the deepest level runs through a long range for the sake of a few points in it.
    pub idles: bool,
    /// The members that loop over the strips of a register tile, each with the member inside a
    /// strip. Members are numbered as [`ScheduleTree::members`](crate::tree::ScheduleTree::members)
    /// lists them.
    pub strips: BTreeMap<usize, usize>,
    /// Why some loop of a member does not run in lanes, though the tree says so.
    pub refusals: BTreeMap<usize, &'static str>,
    /// Nobody asked for just these numbers of lanes, so the back end may take better ones.
    pub lanes_are_advice: bool,
    /// The size of the registers that the lanes were chosen for.
    pub vector_bytes: u32,
    /// All buffers on the heap lie in one block. With several, glibc gives the memory back to the
    /// system after each run.
    pub shares_allocation: bool,
    /// The arrays that are read through a packed copy.
    pub packed: BTreeSet<ArrayId>,
}

/// A position in [`Loops::buffers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub usize);

/// Storage that generated code adds: an accumulator, a packed copy or a temporary array.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// A suggestion; it need not be unique.
    pub name: String,
    /// The array whose element type it has.
    pub array: ArrayId,
    /// Outermost first; none for a scalar. Each is at least 1, and involves no induction variable.
    pub extents: Vec<Expr>,
    /// The reads that take their elements from it, if it is a packed copy.
    pub reads: Vec<AccessId>,
    /// A copy into it takes the factor of this [scaled](crate::model::Access::is_scaled) read.
    pub scaled_as: Option<AccessId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    For(For),
    If(Condition, Vec<Node>, Vec<Node>),
    Instance(Instance),
    Copy {
        from: Location,
        to: Location,
    },
    /// Creates buffers without contents, for the nodes inside. Unrolling may repeat a `Local`,
    /// but never inside itself.
    Local(Vec<BufferId>, Vec<Node>),
}

/// `for (induction = start; induction < end; induction += step)`.
#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub dimension: usize,
    /// The member of the tree that it runs through; `None` for a loop that copies.
    pub member: Option<usize>,
    /// A suggestion for the induction variable; it need not be unique.
    pub name: String,
    /// For listings: "tiles of 32 along i".
    pub description: String,
    pub start: Expr,
    pub end: Expr,
    /// Positive.
    pub step: i64,
    /// Set on a loop over tiles.
    pub tile_size: Option<i64>,
    pub execution: Execution,
    /// The scalar buffers for which each lane or thread keeps a partial result.
    pub reductions: Vec<(BufferId, ReductionOperator)>,
    pub body: Vec<Node>,
}

/// Runs one instance of a statement.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    pub statement: StatementId,
    /// The value of each dimension of its domain.
    pub iterators: Vec<Aff>,
    /// Where each of its accesses goes; `None` for one without `subscripts`, which stays as written.
    pub locations: Vec<Option<Location>>,
    /// The positions of the reads whose locations have their factor already.
    pub prescaled: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub storage: Storage,
    pub subscripts: Vec<Aff>,
}

/// Different storages never overlap, unless both are only read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Storage {
    Array(ArrayId),
    Buffer(BufferId),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Affine(Aff),
    /// Of two or more, as is `Max`.
    Min(Vec<Expr>),
    Max(Vec<Expr>),
    Select(Condition, Box<Expr>, Box<Expr>),
}

/// Holds where all the constraints of some alternative do.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub alternatives: Vec<Vec<Constraint>>,
}

impl Expr {
    pub fn as_affine(&self) -> Option<&Aff> {
        if let Expr::Affine(aff) = self { Some(aff) } else { None }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.as_affine()?.as_constant()?.to_i64()
    }
}

impl Condition {
    pub fn all(constraints: Vec<Constraint>) -> Condition {
        Condition { alternatives: vec![constraints] }
    }

    pub fn is_plainly_true(&self) -> bool {
        self.alternatives.iter().any(Vec::is_empty)
    }

    pub fn is_plainly_false(&self) -> bool {
        self.alternatives.is_empty()
    }
}
