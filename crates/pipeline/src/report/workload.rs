//! Runs that are measured: on the wasm engine, and in the cache simulator.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Diagnostic;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct WorkloadRequest {
    /// The function to call. If there is none of this name, the first of `Workload.functions` is.
    pub function: Option<String>,
    /// Values for its integer parameters; the others are chosen, and unknown names are passed over.
    pub sizes: BTreeMap<String, f64>,
}

/// A call of `main`, or of another function on generated inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Workload {
    /// With an error among them, nothing can be run.
    pub diagnostics: Vec<Diagnostic>,
    /// Those that could be called, the likeliest first.
    pub functions: Vec<String>,
    pub function: String,
    pub sizes: Vec<WorkloadSize>,
    pub input_bytes: f64,
    /// Whether the optimizer changed any loop that the call may run.
    pub transformed: bool,
    /// Whether a schedule that breaks a dependence was forced on one of them.
    pub forced: bool,
}

/// A C file that times a call of the x86-64 assembly.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Driver {
    pub workload: Workload,
    /// `null` after an error, and for `main`, which needs none.
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct WorkloadSize {
    pub name: String,
    pub value: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Caches {
    pub line_bytes: u32,
    /// From the smallest.
    pub levels: Vec<CacheLevel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct CacheLevel {
    pub bytes: u32,
    pub ways: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CacheSimulation {
    pub workload: Workload,
    /// Both are `null` after an error.
    pub original: Option<CacheTraffic>,
    pub optimized: Option<CacheTraffic>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CacheTraffic {
    pub arrays: Vec<ArrayTraffic>,
    /// Entry 0 counts the accesses to the line that was touched last, and entry `k` those with
    /// from 2^(k-1) to below 2^k other lines touched since their line was.
    pub reuses: Vec<u32>,
    /// The accesses to a line that was never touched before.
    pub first_uses: u32,
    /// `false` where only the start of the run was simulated.
    pub complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ArrayTraffic {
    pub name: String,
    pub reads: u32,
    pub writes: u32,
    /// For each level.
    pub misses: Vec<u32>,
    /// For equal stretches of the run, the accesses to each of some equal parts of the array.
    pub order: Vec<Vec<u32>>,
}

/// One run on the wasm engine.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TimedRun {
    pub milliseconds: f64,
    pub stdout: String,
    pub stderr: String,
    /// `null` unless `main` returned or `exit` was called.
    pub exit_status: Option<i32>,
    /// What stopped it early.
    pub fault: Option<String>,
}
