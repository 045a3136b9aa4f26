//! Plain data for the CLI, the page and the npm package, which only display it.
//!
//! Sets and maps are text in isl's notation. A SCoP is named by its position in
//! [`Analysis::scops`].

mod analysis;
mod cost;
mod dependence;
mod equivalence;
mod execution;
mod gpu;
mod listing;
mod rewriting;
mod schedule;
mod source;
mod space;
mod transform;
mod workload;

pub use analysis::*;
pub use cost::*;
pub use dependence::*;
pub use equivalence::*;
pub use execution::*;
pub use gpu::*;
pub use listing::*;
pub use rewriting::*;
pub use schedule::*;
pub use source::*;
pub use space::*;
pub use transform::*;
pub use workload::*;
