//! The stages of scoplab in order, their options, and what they report as plain data.

mod options;
pub mod report;
#[cfg(test)]
mod typescript;

pub use options::*;
