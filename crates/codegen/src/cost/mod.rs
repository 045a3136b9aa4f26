//! What code in the low IR costs, in cycles of the target machine. Caches are not modelled.

mod estimate;
mod price;
mod sizes;

pub(crate) use estimate::estimate;
pub(crate) use price::Pricer;
pub use sizes::Sizes;
