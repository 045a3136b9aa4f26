//! Limits on work, counted in steps so that every machine gives the same answer.
//!
//! ```
//! use scoplab_presburger::{Error, Set, budget};
//!
//! let set: Set = "{ [i, j] : 0 <= j < i < 1000 }".parse()?;
//! assert_eq!(budget::limit(1000, || set.points()), Err(Error::Exhausted));
//! # Ok::<(), Error>(())
//! ```

use std::cell::Cell;

use crate::{Error, Result};

thread_local! {
    static USED: Cell<u64> = const { Cell::new(0) };
    static DEADLINE: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Runs `work` with at most `steps` steps (some 10 to 30 ns each); operations then give
/// [`Error::Exhausted`]. An enclosing limit still holds.
pub fn limit<T>(steps: u64, work: impl FnOnce() -> T) -> T {
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            DEADLINE.set(self.0);
        }
    }
    let outer = Restore(DEADLINE.get());
    DEADLINE.set(outer.0.min(used().saturating_add(steps)));
    work()
}

/// A budget for a problem of so many parts, such as statements. Parts that are independent need a
/// small share of `steps` each, so it grows slowly, and it stops growing so that giving up is quick.
pub fn scaled(steps: u64, parts: usize) -> u64 {
    steps.saturating_add((steps / 100).saturating_mul(parts.min(400) as u64))
}

/// Steps taken on this thread so far.
pub fn used() -> u64 {
    USED.get()
}

/// Counts steps of the caller's own search.
#[inline]
pub fn spend(steps: u64) -> Result<()> {
    let used = USED.get().saturating_add(steps);
    USED.set(used);
    if used > DEADLINE.get() { Err(Error::Exhausted) } else { Ok(()) }
}

/// Counts steps of work that cannot stop half-way; the next [`spend`] reports an overdraft.
#[inline]
pub(crate) fn charge(steps: usize) {
    USED.set(USED.get().saturating_add(steps as u64));
}

/// Counts steps only if the limit allows them.
pub(crate) fn try_charge(steps: u64) -> bool {
    USED.get().saturating_add(steps) <= DEADLINE.get() && spend(steps).is_ok()
}

/// A disjunct costs more the more there are before it, so that a limit on steps also limits memory.
pub(crate) fn spend_on_disjunct(earlier: usize) -> Result<()> {
    spend(1 + earlier as u64 / 16)
}
