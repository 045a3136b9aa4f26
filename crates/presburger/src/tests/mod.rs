//! Every operation against the enumeration of points.

use std::cell::Cell;

thread_local! {
    /// Lowered to make small numbers take the paths for big ones.
    pub(crate) static WORD_BITS: Cell<u32> = const { Cell::new(62) };
}
