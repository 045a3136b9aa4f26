//! The methods of [`Session`](crate::Session) that make reports.

mod analysis;
mod calculator;
mod dependences;
mod emit;
mod execution;
mod fixes;
mod locate;
mod model_text;
mod passes;
mod regions;
mod schedule;
mod space;
mod verdicts;

pub use calculator::Calculator;
pub(crate) use locate::Locator;
pub use space::plot;
