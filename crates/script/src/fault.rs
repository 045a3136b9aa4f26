//! Why a step cannot be taken.

use std::ops::Range;

use scoplab_polyhedral::legality::Violation;
use scoplab_presburger::Error;

use super::nest::Path;

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// The step makes no sense here. The range is in bytes of its text.
    Invalid(String, Option<Range<usize>>),
    /// The step needs each loop from `outer` on to be the whole body of the one before, but that
    /// of `crowded` holds several things.
    Imperfect {
        outer: Path,
        crowded: Path,
        inner: Path,
    },
    Illegal(Box<Violation>),
}

pub(crate) type Attempt<T> = Result<T, Fault>;

pub(crate) fn invalid<T>(message: impl Into<String>) -> Attempt<T> {
    Err(Fault::Invalid(message.into(), None))
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        let message = match error {
            Error::Exhausted => "the analysis ran out of steps before it could check this".into(),
            other => other.to_string(),
        };
        Fault::Invalid(message, None)
    }
}
