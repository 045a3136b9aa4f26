//! Differential testing: random loop kernels must give the same bits on every engine.
//!
//! A seed decides a kernel and the calls of it. Kernels share a C file and its random options in
//! batches, since starting gcc costs more than compiling one.

mod compare;
mod coverage;
mod engine;
mod generate;
mod kernel;
mod layout;
mod measure;
mod options;
mod program;
mod script;
mod shrink;
mod tree;

use std::ops::Range;

use compare::compare;
pub use engine::Engine;
use measure::{Reference, measure};
pub use program::GUARD;
use scoplab_pipeline::{FloatingPoint, Options};
pub use shrink::Case;

/// The seeds of one batch.
pub const BATCH: u64 = 16;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Kernels on which all engines agree, and two subsets of them, each inside the one before.
    pub agreed: usize,
    pub rewritten: usize,
    pub vectorized: usize,
    /// Those that agree and have a script, and those that agree and have fused multiply-adds.
    pub scripted: usize,
    pub contracted: usize,
    /// Kernels in which the interpreter finds undefined behaviour.
    pub dropped: usize,
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let share = |count: usize| 100 * count / self.agreed.max(1);
        let (rewritten, vectorized) = (share(self.rewritten), share(self.vectorized));
        write!(
            out,
            "{} kernels agree: {rewritten}% ran new loops, {vectorized}% vectorized ones",
            self.agreed
        )?;
        write!(out, "; {} had a script, {} were contracted", self.scripted, self.contracted)?;
        write!(out, "; {} dropped for undefined behaviour", self.dropped)
    }
}

fn prepare(seed: u64, options: &Options) -> anyhow::Result<Reference> {
    let mut reference = measure(&generate::kernel(seed, options.fp == FloatingPoint::Contract))?;
    script::add_steps(&mut reference.kernel, options);
    Ok(reference)
}

/// The program of one seed, unless its behaviour is undefined.
pub fn program(seed: u64) -> anyhow::Result<String> {
    let options = options::random(seed / BATCH);
    Ok(shrink::describe(&prepare(seed, &options)?.kernel, &options, ""))
}

/// Compares the engines on the kernels of some seeds of one batch, and gives those that fail.
///
/// # Panics
/// If the generator writes invalid C.
pub fn run_batch(seeds: Range<u64>, engines: &[Engine], tally: &mut Tally) -> Vec<Case> {
    let options = options::random(seeds.start / BATCH);
    let (mut kernels, mut outputs) = (Vec::new(), Vec::new());
    for seed in seeds {
        match prepare(seed, &options) {
            Ok(Reference { kernel, output }) => {
                kernels.push(kernel);
                outputs.push(output);
            }
            Err(fault) => {
                assert!(!fault.to_string().starts_with("invalid"), "seed {seed} is {fault}");
                tally.dropped += 1;
            }
        }
    }
    let mut cases = Vec::new();
    while !kernels.is_empty() {
        let failure = match compare(&kernels, &outputs.concat(), &options, engines) {
            Err(failure) => failure,
            Ok(coverage) => {
                tally.agreed += kernels.len();
                tally.rewritten += coverage.rewritten.len();
                tally.vectorized += coverage.rewritten.intersection(&coverage.vectorized).count();
                tally.scripted += kernels.iter().filter(|kernel| !kernel.script.is_empty()).count();
                tally.contracted += coverage.contracted.len();
                break;
            }
        };
        let alone = |position: usize| {
            let engines = failure.engine.as_slice();
            compare(&kernels[position..=position], &outputs[position], &options, engines)
                .err()
                .map(|it| (position, it))
        };
        let suspect = kernels.iter().position(|kernel| Some(kernel.seed) == failure.culprit);
        let found = suspect.into_iter().chain(0..kernels.len()).find_map(alone);
        let (position, failure) = found.unwrap_or_else(|| {
            let message = format!("only in its batch: {}", failure.message);
            (suspect.unwrap_or(0), compare::Failure { message, ..failure.clone() })
        });
        outputs.remove(position);
        cases.push(Case { kernel: kernels.remove(position), options: options.clone(), failure });
    }
    cases
}
