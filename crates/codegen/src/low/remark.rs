//! What the passes did with the loops that the optimizer generated, for the report.

use scoplab_ir::{LoopOrigin, Span};

#[derive(Clone, Copy, Debug)]
pub struct Remark {
    pub origin: LoopOrigin,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    /// The lanes of its widest copy.
    Vectorized(u32),
    Threaded,
    /// The copies of the body in one iteration.
    Unrolled(u32),
    UnrolledFully,
    NotVectorized(Refusal),
}

/// Why a loop stays scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub reason: &'static str,
    /// The code that is to blame, if some is.
    pub span: Option<Span>,
}

impl Refusal {
    pub(crate) fn because(reason: &'static str) -> Refusal {
        Refusal { reason, span: None }
    }

    pub(crate) fn at(span: Span, reason: &'static str) -> Refusal {
        Refusal { reason, span: Some(span) }
    }
}
