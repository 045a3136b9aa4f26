//! Quasi-affine functions, whole and piecewise.

mod multi_aff;
mod pieces;
mod pw_aff;
mod pw_multi_aff;

pub use multi_aff::MultiAff;
pub use pw_aff::PwAff;
pub use pw_multi_aff::PwMultiAff;
