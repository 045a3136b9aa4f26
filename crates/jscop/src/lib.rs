//! JSCoP, the JSON format in which LLVM Polly exchanges SCoPs: arrays, a context, and statements
//! with a domain, a schedule and accesses in isl's notation.
//!
//! There are two dialects. Ours keeps the names and the iterators of the source. Polly's has names
//! of its own, counts every loop from zero and flattens arrays with constant extents.

mod accesses;
mod correspondence;
mod document;
mod export;
mod import;

use scoplab_polyhedral::model::{AccessId, Model};
use scoplab_polyhedral::openmp::SourceLoop;

pub use document::{Document, Fault, Text, parse, to_json};
pub use export::{export, export_for_polly};
pub use import::{Imported, import, with_schedule};

/// A SCoP as written, with what its model does not tell.
pub struct Subject<'a> {
    pub model: &'a Model,
    /// Unique in the program.
    pub name: String,
    /// `shift.c:2-4`.
    pub location: String,
    /// For each array, as C.
    pub element_types: Vec<String>,
    pub loops: &'a [SourceLoop],
    /// The reads that belong to an operator such as `+=`, which clang makes after the others.
    pub compound_reads: Vec<AccessId>,
}
