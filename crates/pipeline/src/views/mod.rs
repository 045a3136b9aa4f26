//! The methods of [`Session`](crate::Session) that make reports.

mod analysis;
mod cache;
mod calculator;
mod dependences;
mod dot;
mod driver;
mod emit;
mod equivalence;
mod executable;
mod execution;
mod fixes;
mod inner_loops;
mod lanes;
mod lineage;
mod locate;
mod low;
mod model_text;
mod outcome;
mod passes;
mod regions;
mod schedule;
mod space;
mod verdicts;
mod workload;

pub use calculator::Calculator;
pub(crate) use emit::located_lines;
pub use executable::{Contest, Executable, first_difference};
pub(crate) use inner_loops::hottest_first;
pub(crate) use locate::Locator;
pub(crate) use schedule::{schedule_node, transformations};
pub use space::plot;
pub(crate) use workload::Call;
