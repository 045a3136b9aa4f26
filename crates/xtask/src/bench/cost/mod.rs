//! The predictions of `analyze --cost`, beside what is simulated and what is measured.

pub mod cycles;
pub mod misses;

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::process::{Run, command};

/// The whole report, with its `cost`.
fn analyze(scoplab: &Path, file: &Path, flags: &str) -> Result<Value> {
    let mut analyze = command(scoplab);
    analyze.args(["analyze", "--cost", "--json"]).args(flags.split_whitespace()).arg(file);
    Ok(serde_json::from_str(&analyze.read()?)?)
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn error(predicted: f64, actual: f64) -> f64 {
    predicted / actual - 1.0
}

fn percent(error: f64) -> String {
    format!("{:+.0}%", 100.0 * error)
}
