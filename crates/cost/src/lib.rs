//! What loops cost, without running them.
//!
//! From a model, a schedule tree and values for the parameters come exact [`counts`] and an
//! estimate of the [`traffic`] through the caches. From the text of a loop's assembly come its
//! [`cycles`]. No time here grows with the sizes.

pub mod counts;
pub mod cycles;
mod formula;
pub mod layout;
mod region;
pub mod sizes;
pub mod traffic;
pub mod working_sets;
