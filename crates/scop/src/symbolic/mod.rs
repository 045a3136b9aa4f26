//! Closed forms of integers and addresses, in terms of loop iterators and parameters.
//!
//! Dimension `d` of an [`Aff`](scoplab_presburger::Aff) is the iterator of the `d`-th enclosing
//! loop of the SCoP.

mod address;
mod cases;
mod polynomial;
pub mod sets;

pub use address::{Address, Bounds, Index, Object, Size, Step, Table};
pub use cases::{Cases, Number};
pub use polynomial::{Polynomial, is_invariant, split_content};
