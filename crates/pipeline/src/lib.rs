//! The stages of scoplab in order, their options, and what they report as plain data.
//!
//! A [`Session`] holds one [`Input`]. Its methods are the views; each runs only the stages that it
//! needs, and no stage runs twice.

mod as_written;
mod check;
mod cost;
mod emitted;
mod gpu;
mod host;
mod inspection;
mod left_to_compiler;
mod manual;
mod options;
mod plan;
pub mod report;
mod rewrite;
mod session;
mod settings;
mod stages;
#[cfg(test)]
mod typescript;
mod views;

pub use check::{Engines, Failure, NativeCall, NativeResult};
pub use gpu::GpuContest;
pub use host::Host;
pub use options::*;
pub use rewrite::{Dialect, Insertion, Preprocess, Rewritten, rewrite, rewrite_preprocessed};
pub use scoplab_codegen::pass_names;
pub use scoplab_frontend::{MAX_FILE_BYTES, decode};
pub use scoplab_gpu::Runtime as GpuRuntime;
pub use scoplab_interpreter::{Limits, Options as RunOptions, Snapshot, Stream, System};
pub use session::Session;
pub use views::{Calculator, Contest, Executable, first_difference, plot};
