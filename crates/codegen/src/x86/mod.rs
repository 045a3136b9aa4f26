//! The x86-64 back end.

mod listing;

pub use listing::{Line, Listing, Syntax};

use scoplab_ir::{Program, SourceMap};

use crate::Cpu;
use crate::low::Module;

/// Prints a module that was compiled from `program` for `cpu`.
pub fn emit(_: &Program, _: &SourceMap, _: &Module, _: Cpu, _: Syntax) -> Listing {
    Listing::default()
}
