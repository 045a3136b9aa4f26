//! What the model builder needs to know about one function as a whole.

mod facts;
mod liveness;
pub mod memory_calls;
mod prepare;
mod spelling;
pub mod syntax;

pub use facts::Facts;
pub use liveness::{Live, Liveness};
pub use prepare::{Inliner, is_skipped};
use scoplab_ir::{Body, FunctionId, Program};

use crate::Options;

pub struct Analyzed<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub id: FunctionId,
    /// The prepared body, which has a statement in the place of each one of the source.
    pub body: &'a Body,
    pub facts: Facts<'a>,
    pub liveness: Liveness,
}

impl<'a> Analyzed<'a> {
    pub fn new(program: &'a Program, options: &'a Options, id: FunctionId, body: &'a Body) -> Self {
        let (facts, liveness) = (Facts::of(program, body), Liveness::of(body));
        Analyzed { program, options, id, body, facts, liveness }
    }
}
