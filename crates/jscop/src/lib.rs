//! JSCoP, the JSON format in which LLVM Polly exchanges SCoPs: arrays, a context, and statements
//! with a domain, a schedule and accesses in isl's notation.
//!
//! There are two dialects. Ours keeps the statements, names and iterators of the source. Polly's
//! describes LLVM's IR, and is the subject of the module `polly`.

mod accesses;
mod document;
mod export;
mod import;
mod polly;

use std::ops::Range;

use scoplab_polyhedral::model::{ArrayId, Model};
use scoplab_presburger::{Name, budget};
use scoplab_script::openmp::SourceLoop;

pub use document::{Document, Fault, Text, parse, to_json};
pub use export::export;
pub use import::{Imported, Remark, import, is_export_of, is_from_polly, is_outdated};
pub use polly::{export_for_polly, with_schedule};

/// The steps that an import may take on a small SCoP.
const BUDGET: u64 = 200_000_000;

/// A SCoP as written, with what its model does not tell.
pub struct Subject<'a> {
    pub model: &'a Model,
    /// Unique in the program.
    pub name: String,
    /// `shift.c:2-4`.
    pub location: String,
    /// Its C.
    pub text: &'a str,
    /// For each array, as C.
    pub element_types: Vec<String>,
    pub loops: Vec<SourceLoop>,
    pub statements: Vec<SourceStatement>,
    /// The parameters and arrays whose names and values are those of the C, to any compiler.
    pub literal_parameters: Vec<Name>,
    pub literal_arrays: Vec<ArrayId>,
}

pub struct SourceStatement {
    /// Where each access stands in [`Subject::text`]; `None` if one stands elsewhere.
    pub accesses: Option<Vec<Range<usize>>>,
    /// It has no branch.
    pub is_straight: bool,
    /// It reads a variable that the SCoP never writes, which Polly lists as an access.
    pub reads_outer_variable: bool,
}

impl Subject<'_> {
    fn within_budget<T>(&self, work: impl FnOnce() -> T) -> T {
        budget::limit(budget::scaled(BUDGET, self.model.statements.len()), work)
    }
}
