//! The bridge between a [`Program`](scoplab_ir::Program) and the polyhedral model.
//!
//! [`detect`] finds the static control parts (SCoPs) and models each as a [`Scop`]. A [`Pass`]
//! removes dependences that come only from the way the source uses its variables. [`rebuild`] puts
//! generated loops back, under a run-time check of all that the model assumed.

mod arithmetic;
mod assemble;
mod assumption;
mod build;
mod code;
mod describe;
mod detect;
mod function;
mod glossary;
mod hull;
mod inspection;
mod invariant;
mod lower;
mod options;
mod origins;
mod passes;
mod quote;
mod rebuild;
mod reduction;
mod rejection;
mod scaling;
mod scop;
mod screen;
mod storage;
mod symbolic;
mod text;
mod tidy;
mod verdict;
mod versions;

pub use arithmetic::Arithmetic;
pub use assumption::{Assumption, AssumptionKind};
pub use detect::{Detection, SourceLoop, detect};
pub use glossary::Definition;
pub use lower::join;
pub use options::{Granularity, Joins, Options, Selection};
pub use passes::Pass;
pub use quote::excerpt;
pub use rebuild::{DeadCheck, Home, Offload, Replacement, offload, rebuild, rebuild_noting};
pub use rejection::{Rejection, RejectionKind};
pub use scop::{ModelLoop, Scop};
pub use verdict::{Parallelism, Verdict};
