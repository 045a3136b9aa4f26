//! What the loops cost, and the schedules that tuning times.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Diagnostic, Range, Workload, WorkloadSize};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
pub struct CostRequest {
    /// Only this SCoP, and the loops of its function.
    pub scop: Option<u32>,
    /// Values for the SCoPs' parameters; the others are chosen, and unknown names are passed over.
    pub sizes: BTreeMap<String, f64>,
    /// By default Skylake or Ice Lake for their levels of AVX-512, and Zen 3 otherwise.
    pub core: Option<CoreName>,
    /// Of each cache, from the smallest. Without any, those of the core.
    pub cache_bytes: Vec<u32>,
    /// In place of the core's typical figures.
    pub measured: Option<MeasuredMachine>,
    /// Also count the misses in the cache simulator.
    pub simulate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CoreName {
    Zen3,
    Skylake,
    Icelake,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct MeasuredMachine {
    pub gigahertz: f64,
    /// From three caches and from memory.
    pub gigabytes_per_second: [f64; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cost {
    /// With an error among them, there are no SCoPs and no loops.
    pub diagnostics: Vec<Diagnostic>,
    pub machine: CostMachine,
    pub scops: Vec<ScopCost>,
    /// Those of the assembly that `emit` prints, the likeliest to be hot first.
    pub inner_loops: Vec<LoopCycles>,
    /// The same for the program as written, if the optimizer changed it.
    pub original_inner_loops: Vec<LoopCycles>,
    pub simulations: Vec<SimulatedMisses>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CostMachine {
    pub core: CoreName,
    pub name: String,
    pub gigahertz: f64,
    pub line_bytes: u32,
    /// The caches, and then memory.
    pub levels: Vec<MemoryLevel>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MemoryLevel {
    pub name: String,
    /// `null` for memory.
    pub bytes: Option<u32>,
    pub gigabytes_per_second: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    Exact,
    /// Data decide how much of it happens.
    AtMost,
    Estimate,
    OutOfBudget,
    /// The model knows no bound, as for a subscript that is data.
    Unbounded,
}

/// A number, with how far it can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Figure {
    pub certainty: Certainty,
    /// Rounded if it has more than 53 bits.
    pub value: Option<f64>,
    /// With all digits if it is a count, its unit, and `≤` or `≈` unless it is exact.
    pub text: String,
    /// `null` where it is a mere number, or runs out of budget. Of an estimate, the leading terms.
    pub formula: Option<String>,
    /// Where the formula holds.
    pub condition: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScopCost {
    /// Its position in `Analysis.scops`.
    pub scop: u32,
    pub function: String,
    pub range: Range,
    pub sizes: Vec<WorkloadSize>,
    /// What a reader must know of these figures, as sentences.
    pub notes: Vec<String>,
    /// It has no floating-point arithmetic, so that its operations are those on integers.
    pub counts_integers: bool,
    /// The most operations of its type that the core does, in billions a second.
    pub peak: f64,
    pub original: ScheduleCost,
    /// `null` where it is left as written.
    pub optimized: Option<ScheduleCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ScheduleCost {
    pub statements: Vec<StatementCost>,
    pub flops: Figure,
    pub arrays: Vec<ArrayCost>,
    pub loops: Vec<LoopCost>,
    /// For each cache, the bytes that it takes in.
    pub traffic: Vec<Figure>,
    /// The same in lines.
    pub misses: Vec<Figure>,
    pub milliseconds: Figure,
    /// The outermost loops.
    pub nests: Vec<NestCost>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct StatementCost {
    pub name: String,
    pub range: Range,
    pub instances: Figure,
    pub flops_per_instance: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ArrayCost {
    pub name: String,
    /// In bytes.
    pub footprint: Figure,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopCost {
    pub name: String,
    /// The number of loops around it.
    pub depth: u32,
    /// A run of it is one tile.
    pub is_tile: bool,
    pub statements: Vec<String>,
    /// The bytes that one run of it touches.
    pub working_set: Figure,
    /// That run, as the values of the loops around it: `i = 499`.
    pub at: String,
    /// The smallest cache that holds its lines.
    pub fits: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Bottleneck {
    Memory,
    Cache,
    Port,
    FrontEnd,
    Chain,
    /// The scheduler holds too few iterations to hide the latency of one.
    Latency,
    Unknown,
}

/// All its numbers are estimates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NestCost {
    pub statements: Vec<String>,
    pub ranges: Vec<Range>,
    pub operations: f64,
    /// For each cache, in bytes; none if that ran out of budget.
    pub traffic: Vec<f64>,
    pub milliseconds: Option<f64>,
    pub bottleneck: Bottleneck,
    /// Names the bottleneck, and the change that would lift it.
    pub sentence: String,
}

/// An estimate, for data in the first cache.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopCycles {
    pub function: String,
    /// As in the assembly: `.L7`, and `j, 8 lanes`.
    pub label: String,
    pub heading: String,
    /// It is a remainder, or runs only when a run-time check fails.
    pub is_minor: bool,
    pub cycles: f64,
    pub bottleneck: Bottleneck,
    /// Completes "It is bound by …".
    pub bound_by: String,
    /// Each bound on the cycles, the greatest first.
    pub bounds: Vec<CycleBound>,
    /// As sentences.
    pub assumptions: Vec<String>,
    pub instructions: Vec<LoopInstruction>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CycleBound {
    pub name: String,
    pub cycles: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoopInstruction {
    pub text: String,
    pub range: Option<Range>,
    /// It lies on the dependence chain that bounds the loop.
    pub on_chain: bool,
}

/// Of one call of a function, in fully associative caches.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct SimulatedMisses {
    pub function: String,
    pub sizes: Vec<WorkloadSize>,
    /// For each cache.
    pub original: Vec<Figure>,
    pub optimized: Vec<Figure>,
}

/// The schedules of one SCoP that are worth timing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tuning {
    /// With an error among its diagnostics, there are no candidates.
    pub workload: Workload,
    /// The optimizer's own first, and then by their predicted times.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Candidate {
    pub name: String,
    pub script: String,
    /// Of the SCoP alone; `null` if that ran out of budget.
    pub predicted_ms: Option<f64>,
}
