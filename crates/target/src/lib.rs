//! What each machine can do, and what it costs: the one description that the tuner, the vectorizer
//! and the back ends ask. It knows nothing of programs.
//!
//! Output must be the same on every host, so nothing is measured. The figures are those of a
//! typical recent core, between AMD's Zen and Intel's Skylake.

mod cost;
mod element;
mod gpu;
mod machine;
pub mod nest;
mod ports;
mod tally;

pub use cost::{Cost, Operation, Unit};
pub use element::Element;
pub use gpu::Gpu;
pub use machine::{Cpu, Machine};
pub use ports::{Core, Form, Pipeline, Ports, Timing};
pub use tally::Tally;
