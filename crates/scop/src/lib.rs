//! The bridge between a [`Program`] and the polyhedral model.
#![allow(unused)]

mod options;
mod rejection;

pub use options::{Granularity, Options, Selection};
pub use rejection::{Rejection, RejectionKind};
use scoplab_ir::{FunctionId, Program, Span};
use scoplab_polyhedral::ast::Loops;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::model::{AccessId, ArrayId, LoopId, Model, StatementId};

#[derive(Clone, Debug, Default)]
pub struct Detection {
    /// In source order. A SCoP may lie inside an opaque statement of an earlier one, or inside an
    /// earlier one that has an obstacle.
    pub scops: Vec<Scop>,
    /// Every loop that the user wrote, in source order.
    pub loops: Vec<SourceLoop>,
    /// Each construct that keeps a loop out of a SCoP, once.
    pub rejections: Vec<Rejection>,
}

#[derive(Clone, Debug)]
pub struct SourceLoop {
    pub function: FunctionId,
    pub header: Span,
    pub span: Span,
    /// The innermost SCoP that models it, as a position in [`Detection::scops`].
    pub modelled: Option<(usize, LoopId)>,
    /// Otherwise why not, as positions in [`Detection::rejections`].
    pub causes: Vec<usize>,
}

pub fn detect(program: &Program, options: &Options, selection: Selection) -> Detection {
    Detection::default()
}

#[derive(Clone, Debug)]
pub struct Scop {
    pub function: FunctionId,
    pub span: Span,
    pub max_depth: usize,
    pub model: Model,
    /// One for each [`LoopId`].
    pub loops: Vec<ModelLoop>,
    pub assumptions: Vec<Assumption>,
    /// Why it can be analyzed but not transformed, even by force.
    pub obstacle: Option<Rejection>,
}

#[derive(Clone, Debug)]
pub struct ModelLoop {
    /// For a loop of an inlined function, the call.
    pub header: Span,
    pub iterator: String,
    pub pragmas: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
pub struct Assumption {
    pub kind: AssumptionKind,
    /// As C.
    pub condition: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssumptionKind {
    NoOverlap,
}

impl AssumptionKind {
    pub fn name(self) -> &'static str {
        "no overlap"
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parallelism {
    Parallel,
    Reduction,
    Sequential,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub parallelism: Parallelism,
    pub message: String,
    /// The accesses concerned, each with a few words.
    pub causes: Vec<(Span, String)>,
}

impl Scop {
    pub fn statement_span(&self, statement: StatementId) -> Span {
        self.span
    }

    pub fn statement_text(&self, statement: StatementId) -> &str {
        ""
    }

    pub fn access_span(&self, access: AccessId) -> Span {
        self.span
    }

    /// As C.
    pub fn element_type(&self, array: ArrayId) -> &str {
        ""
    }

    /// On the loop as written, so ask before running passes.
    pub fn verdict(
        &self,
        dependences: &Dependences,
        source_loop: LoopId,
    ) -> scoplab_presburger::Result<Verdict> {
        Err(scoplab_presburger::Error::Exhausted)
    }

    /// Why there is nothing to gain (Polly's PruneUnprofitable).
    pub fn unprofitable(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Simplify,
    ForwardOpTree,
    DeLicm,
    DeadCode,
    Expand,
}

impl Pass {
    /// The order in which to run them.
    pub const SEQUENCE: &[Pass] = &[];

    pub fn name(self) -> &'static str {
        ""
    }

    /// Changes the SCoP and counts what it did.
    pub fn run(self, scop: &mut Scop) -> Vec<(&'static str, u32)> {
        Vec::new()
    }
}

/// The program with each of these SCoPs replaced by its loops, under its run-time check.
pub fn rebuild(program: &Program, replacements: &[(&Scop, &Loops)]) -> Program {
    program.clone()
}
