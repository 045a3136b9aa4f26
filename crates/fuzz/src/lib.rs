//! Differential testing: random loop kernels must give the same bits on every engine.
//!
//! A seed decides a kernel and the calls of it. Kernels share a C file and its random options in
//! batches, since starting gcc costs more than compiling one.

mod compare;
mod coverage;
mod engine;
mod family;
mod forms;
mod generate;
mod gpu;
mod kernel;
mod layout;
mod loops;
mod measure;
mod nests;
mod options;
mod program;
mod prover;
mod script;
mod shrink;
mod sizes;
mod tree;

use std::collections::BTreeSet;
use std::ops::Range;

use compare::compare;
pub use engine::Engine;
pub use family::Family;
use family::Reference;
pub use forms::Form;
pub use kernel::Kernel as Nest;
pub use loops::Loop;
pub use program::GUARD;
pub use shrink::Case;
pub use sizes::SmallRows;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Kernels on which all engines agree, and two subsets of them.
    pub agreed: usize,
    pub rewritten: usize,
    pub vectorized: usize,
    /// Those that agree and have a script, and those that agree and have fused multiply-adds.
    pub scripted: usize,
    pub contracted: usize,
    /// Those that agree and ran on the simulated GPU.
    pub on_gpu: usize,
    /// Those that agree and have versions for small sizes.
    pub specialized: usize,
    /// Functions whose emitted C is proved equivalent to their source.
    pub proved: usize,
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
        write!(out, "; {} had versions for small sizes", self.specialized)?;
        write!(out, "; {} ran on the GPU", self.on_gpu)?;
        write!(out, "; {} functions proved", self.proved)?;
        write!(out, "; {} dropped for undefined behaviour", self.dropped)
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.agreed += other.agreed;
        self.rewritten += other.rewritten;
        self.vectorized += other.vectorized;
        self.scripted += other.scripted;
        self.contracted += other.contracted;
        self.specialized += other.specialized;
        self.on_gpu += other.on_gpu;
        self.proved += other.proved;
        self.dropped += other.dropped;
    }
}

/// The program of one seed, unless its behaviour is undefined.
pub fn program<K: Family>(seed: u64) -> anyhow::Result<String> {
    let options = K::options(seed / K::BATCH);
    let reference = K::generate(seed..seed + 1, &options).remove(0)?;
    Ok(shrink::describe(&reference.kernel, &options, ""))
}

/// Compares the engines on the kernels of some seeds of one batch, and gives those that fail.
///
/// # Panics
/// If the generator writes invalid C.
pub fn run_batch<K: Family>(
    seeds: Range<u64>,
    engines: &[Engine],
    tally: &mut Tally,
) -> Vec<Case<K>> {
    let options = K::options(seeds.start / K::BATCH);
    let (mut kernels, mut outputs) = (Vec::new(), Vec::new());
    for (seed, reference) in seeds.clone().zip(K::generate(seeds, &options)) {
        match reference {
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
                // A helper's name may hold a number that is no seed.
                let count = |seeds: &BTreeSet<u64>| {
                    kernels.iter().filter(|it| seeds.contains(&it.seed())).count()
                };
                tally.agreed += kernels.len();
                tally.rewritten += coverage.rewritten.len();
                tally.vectorized += count(&coverage.vectorized);
                tally.proved += coverage.proved;
                tally.scripted += kernels.chunks(1).filter_map(K::script).count();
                tally.contracted += count(&coverage.contracted);
                tally.specialized += count(&coverage.specialized);
                tally.on_gpu += coverage.on_gpu.len();
                break;
            }
        };
        let alone = |position: usize| {
            let engines = failure.engine.as_slice();
            compare(&kernels[position..=position], &outputs[position], &options, engines)
                .err()
                .map(|it| (position, it))
        };
        let suspect = kernels.iter().position(|kernel| Some(kernel.seed()) == failure.culprit);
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
