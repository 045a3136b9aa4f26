//! What comparing and shrinking need of a kind of kernel.

use std::ops::Range;

use anyhow::Result;
use scoplab_pipeline::Options;

/// A kernel with what is measured of it, and what it prints.
pub struct Reference<K> {
    pub kernel: K,
    pub output: String,
}

/// The kernels of one generator.
pub trait Family: Clone + Send + 'static {
    /// The seeds that share a file and its options.
    const BATCH: u64;

    fn options(batch: u64) -> Options;

    /// The kernels of some seeds of one batch, each as [`Self::measure`] gives it.
    fn generate(seeds: Range<u64>, options: &Options) -> Vec<Result<Reference<Self>>>;

    /// Runs it as written. Fails if it is invalid or its behaviour is undefined.
    fn measure(&self) -> Result<Reference<Self>>;

    /// A whole program, which prints for each kernel a line with its seed and a checksum.
    fn program(kernels: &[Self]) -> String;

    /// The script of that program, if any of its kernels has steps.
    fn script(kernels: &[Self]) -> Option<String>;

    fn seed(&self) -> u64;

    fn call_count(&self) -> usize;

    /// The kernels that differ from it by one simplification, roughly the boldest first.
    fn simplifications(&self) -> Vec<Self>;
}
