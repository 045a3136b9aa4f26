//! Why an operation has no result.

use std::fmt;

use crate::Name;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The steps granted by [`budget::limit`](crate::budget::limit) are used up.
    Exhausted,
    /// The operands have different tuples.
    SpaceMismatch { left: String, right: String },
    /// There is no optimum, or there are infinitely many points.
    Unbounded,
    /// A map has several outputs for one input.
    NotSingleValued,
    /// A point gives no value to this parameter.
    UnfixedParameter(Name),
    /// The text is wrong at this byte offset.
    Syntax { offset: usize, message: String },
}

impl Error {
    pub(crate) fn mismatch(left: impl fmt::Display, right: impl fmt::Display) -> Error {
        Error::SpaceMismatch { left: left.to_string(), right: right.to_string() }
    }

    pub(crate) fn syntax(offset: usize, message: impl Into<String>) -> Error {
        Error::Syntax { offset, message: message.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Exhausted => write!(f, "the computation takes too many steps"),
            Error::SpaceMismatch { left, right } => {
                write!(f, "the spaces `{left}` and `{right}` do not match")
            }
            Error::Unbounded => write!(f, "the set is unbounded"),
            Error::NotSingleValued => write!(f, "the map has several outputs for one input"),
            Error::UnfixedParameter(name) => write!(f, "the parameter `{name}` has no value"),
            Error::Syntax { offset, message } => write!(f, "column {}: {message}", offset + 1),
        }
    }
}

impl std::error::Error for Error {}
