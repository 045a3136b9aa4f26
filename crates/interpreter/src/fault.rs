//! Why a run ended early.

use scoplab_ir::{Diagnostic, FileId, Span};

/// Where a fault of the whole program is reported.
pub const PROGRAM_START: Span = Span { file: FileId(0), start: 0, end: 0 };

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Undefined behaviour.
    Undefined,
    /// The program called `abort`, or an assertion failed.
    Abort,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// Something that the program needs is not there, such as the body of a function.
    Unsupported,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, span: Span, message: impl Into<String>) -> Fault {
        Fault { kind, diagnostic: Diagnostic::error(span, message) }
    }
}
