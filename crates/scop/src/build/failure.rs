//! The ways in which building a model stops.

use scoplab_ir::{Expr, Span};
use scoplab_presburger::Error;

use super::Clobbered;
use crate::function::Analyzed;
use crate::{Rejection, RejectionKind};

/// The variable in which the front end keeps the label that a `goto` is on its way to.
const GOTO_DESTINATION: &str = "destination";

pub type Outcome<'a, T> = Result<T, Failure<'a>>;

pub enum Failure<'a> {
    /// The expression has no closed form.
    NotAffine(&'a Expr, Why),
    /// Control flow without a closed form, which an opaque statement can still hold.
    Irregular(Rejection),
    Rejected(Rejection),
    Clobbered(Clobbered),
    /// An operation on sets ran out of steps.
    Exhausted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    Changes,
    Loaded,
    Unsafe,
    Uninitialized,
    Product,
    Operation,
    Wraps,
    Cases,
}

impl Why {
    /// Whether an expression around it may still be invariant as a whole.
    pub fn allows_hoisting(self) -> bool {
        matches!(self, Why::Operation | Why::Wraps | Why::Cases)
    }

    fn text(self) -> &'static str {
        match self {
            Why::Changes => "changes in a way that no affine formula gives",
            Why::Loaded => "is read from memory and may differ between iterations",
            Why::Unsafe => "cannot be evaluated before the loop",
            Why::Uninitialized => "is never given a value",
            Why::Product => "multiplies an induction variable by something that is not a constant",
            Why::Operation => "is not a sum of integer induction variables times constants",
            Why::Wraps => "may wrap around",
            Why::Cases => "has too many cases",
        }
    }
}

impl From<Error> for Failure<'_> {
    fn from(_: Error) -> Self {
        Failure::Exhausted
    }
}

impl<'a> Failure<'a> {
    pub fn rejected(kind: RejectionKind, span: Span, message: impl Into<String>) -> Self {
        Failure::Rejected(Rejection::new(kind, span, message))
    }

    /// Says what needed the closed form that is missing: `subject` is "the bound is not affine".
    pub fn explained(
        self,
        function: &Analyzed,
        kind: RejectionKind,
        subject: &str,
        wrap: fn(Rejection) -> Failure<'a>,
    ) -> Self {
        let Failure::NotAffine(culprit, why) = self else { return self };
        let variable = culprit.as_variable().map(|id| &function.body.variables[id]);
        if variable.is_some_and(|variable| variable.temporary && variable.name == GOTO_DESTINATION)
        {
            let message = "a `goto` jumps into this construct";
            return wrap(Rejection::new(RejectionKind::Unstructured, culprit.span, message));
        }
        let kind = if why == Why::Uninitialized { RejectionKind::Uninitialized } else { kind };
        let text = function.spell(culprit);
        wrap(Rejection::new(kind, culprit.span, format!("{subject}: `{text}` {}", why.text())))
    }

    /// `span` is blamed for a failure that has no place of its own.
    pub fn into_rejection(self, function: &Analyzed, span: Span) -> Rejection {
        match self.explained(
            function,
            RejectionKind::Subscript,
            "this is not affine",
            Failure::Rejected,
        ) {
            Failure::Irregular(rejection) | Failure::Rejected(rejection) => rejection,
            _ => {
                let message =
                    "the model of this code is too large to work out within the step budget";
                Rejection::new(RejectionKind::TooComplex, span, message)
            }
        }
    }
}
