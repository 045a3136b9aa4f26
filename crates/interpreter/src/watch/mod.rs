//! Watches the generated loops of a run: how far each gets, and whether the iterations that are
//! marked to run at the same time can do so.

mod conflict;
mod coverage;

pub use conflict::{Conflict, Conflicts, Touch};
pub use coverage::{Coverage, Goal};
use scoplab_ir::{FunctionId, Span};

use crate::memory::Origin;

/// A generated loop.
#[derive(Clone, Debug)]
pub struct LoopSite {
    pub function: FunctionId,
    pub span: Span,
    /// Of its induction variable.
    pub name: String,
    pub step: u64,
    pub lanes: Option<u32>,
    pub threads: bool,
    pub nowait: bool,
    /// The pointers to the slices of buffers that each thread has for itself. Here one thread runs
    /// all the iterations, so they meet in its slice.
    pub slices: Vec<String>,
    pub has_constant_bounds: bool,
    /// The loops around it whose induction variables its bounds mention, by position.
    pub bounded_by: Vec<usize>,
    /// The longest step of this loop and of those around it.
    pub longest_step: u64,
}

impl LoopSite {
    pub fn is_concurrent(&self) -> bool {
        self.threads || self.lanes.is_some()
    }
}

/// Looks out for the last write to one byte.
#[derive(Clone, Copy, Debug)]
pub struct Spy {
    pub origin: Origin,
    pub offset: u64,
    pub last_write: Option<Span>,
}

#[derive(Default)]
pub struct Watch {
    pub spy: Option<Spy>,
    /// The position of the last return that was run.
    pub last_return: usize,
    pub coverage: Coverage,
    pub conflicts: Conflicts,
}
