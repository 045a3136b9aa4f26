//! What OpenMP's directives and functions mean for a [`Program`].
//!
//! Without threads the directives mean nothing, and the functions report one thread. With threads,
//! one thread runs each region, and the optimizer shares those loops that it proves parallel. That
//! is OpenMP's result if the region computes the same for a team of any size, so every other region
//! is refused. The loop directives are checked and applied later, by `script::openmp`.

mod construct;
mod directive;
mod orphans;
mod privatize;
mod serial;
mod team;
mod touches;

pub use construct::thread_private_variables;
pub use directive::is_about_loops;
use scoplab_ir::{Diagnostic, Program, Span};
use scoplab_lean::LeanSort;
pub use serial::on_one_thread;

/// `outer_pragmas` are those outside all functions. Gives the errors.
pub fn on_threads(program: &mut Program, outer_pragmas: &[(String, Span)]) -> Vec<Diagnostic> {
    let mut errors = team::check(program, outer_pragmas);
    privatize::privatize(program);
    errors.extend(orphans::bind_to_callers(program));
    errors.lean_sort_by_key(|error| error.span);
    errors.dedup_by_key(|error| error.span);
    errors
}
