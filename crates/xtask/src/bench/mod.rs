//! Benchmarks. Every figure is a ratio beside a peer, measured in the same run.

mod browser;
mod code;
mod compile;
mod contestant;
mod cost;
mod gpu;
mod interpreter;
mod kernel;
mod results;
mod scaling;
mod table;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::paths;
use crate::process::{Run, all, cargo};
use crate::setup::python_with_isl;
use contestant::Contestant;
use kernel::Kernel;

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// The speed of generated code, beside gcc, clang, Polly and OpenBLAS
    Code,
    /// The time from C to assembly, beside clang with Polly
    Compile,
    /// How that time and the memory grow with the program
    Scaling,
    /// The interpreter, beside gcc -O0
    Interpreter,
    /// The compiler in Chromium, beside the native one
    Browser,
    /// Operations on integer sets, beside isl
    Sets,
    /// CUDA, beside cuBLAS, a plain copy and kernels without tiles; skipped without a GPU
    Gpu,
    /// Predicted cache misses, beside the simulator's
    Misses,
    /// Predicted cycles of innermost loops, beside llvm-mca's and the measured ones
    Cycles,
}

#[derive(clap::Args)]
pub struct Options {
    /// The suites to run [default: all]
    suites: Vec<Suite>,
    /// Only these kernels: names, `PREFIX*`, paths of files or folders, or the groups `classic`,
    /// `other`, `ways`, `short`, `real`, `untuned`, `studied` and `unseen`
    #[arg(long, short, value_delimiter = ',')]
    kernels: Vec<String>,
    /// Run only these contestants [default: all but ours-c]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Contestant>,
    /// Take the peers' times, and the built site, from an earlier run
    #[arg(long)]
    reuse: bool,
    /// Only build the contestants
    #[arg(long)]
    no_run: bool,
    /// Multiply every size by this
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Set some sizes instead, each as NAME=VALUE
    #[arg(long, value_delimiter = ',')]
    sizes: Vec<String>,
    /// Time every kernel over many calls, with warm caches
    #[arg(long)]
    warm: bool,
    /// The most runs of a contestant; slow ones get fewer
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The most seconds for one compilation or one run
    #[arg(long, default_value_t = 90)]
    limit: u64,
    /// Use this program rather than a release build of the checkout
    #[arg(long, value_name = "PATH")]
    scoplab: Option<PathBuf>,
    /// Flags for scoplab
    #[arg(long, default_value = "--cpu native --fp contract", allow_hyphen_values = true)]
    flags: String,
}

pub fn run(options: &Options) -> Result<()> {
    let mut kernels = Kernel::select(&options.kernels)?;
    kernels.iter_mut().for_each(|kernel| kernel.is_repeated = options.warm);
    let scoplab = match &options.scoplab {
        Some(path) => std::path::absolute(path)?,
        None => {
            cargo().args(["build", "--release", "--bin", "scoplab"]).run()?;
            paths::cli("release")
        }
    };
    println!("CPU: {}\n", cpu_name());
    let suites = if options.suites.is_empty() { Suite::value_variants() } else { &options.suites };
    all(suites.iter().map(|suite| match suite {
        Suite::Code => code::run(&kernels, &scoplab, options),
        Suite::Compile => compile::run(&kernels, &scoplab, options),
        Suite::Scaling => scaling::run(&scoplab, options),
        Suite::Interpreter => interpreter::run(&kernels, &scoplab, options),
        Suite::Browser => browser::run(&kernels, &scoplab, options),
        Suite::Gpu => gpu::run(&kernels, &scoplab, options),
        Suite::Misses => cost::misses::run(&kernels, &scoplab, options),
        Suite::Cycles => cost::cycles::run(&kernels, &scoplab, options),
        Suite::Sets => cargo()
            .args(["bench", "--quiet", "--package", "scoplab-presburger", "--bench", "isl"])
            .env("SCOPLAB_PYTHON", python_with_isl()?)
            .run(),
    }))
}

fn cpu_name() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name| info.lines().find(|line| line.starts_with(name))?.split_once(": ");
    let name = field("model name").map_or("unknown", |(_, name)| name);
    let avx512 = field("flags").is_some_and(|(_, flags)| flags.contains("avx512f"));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{name}, {cores} cores, {} AVX-512", if avx512 { "with" } else { "without" })
}
