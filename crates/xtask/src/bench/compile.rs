//! The time from C to assembly, beside clang with Polly.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::Options;
use super::contestant::Contestant;
use super::kernel::Kernel;
use super::table::{Table, geometric_mean, milliseconds, ratio};
use crate::process::Run;

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let clang = Contestant::Polly.program(scoplab)?;
    let table =
        Table::start("C to assembly: milliseconds", &["kernel", "polly", "ours", "speed-up"]);
    let mut ratios = Vec::new();
    for kernel in kernels {
        let time = |contestant: Contestant, program| {
            let mut compiler = contestant.compiler(program, &options.flags);
            best_seconds(compiler.arg(&kernel.path).args(["-o", "-"]), options)
        };
        let (theirs, ours) = (time(Contestant::Polly, &clang)?, time(Contestant::Ours, scoplab)?);
        table.row(&[
            &kernel.name,
            &milliseconds(theirs),
            &milliseconds(ours),
            &ratio(Some(theirs / ours)),
        ]);
        ratios.push(theirs / ours);
    }
    table.row(&["geomean", "", "", &ratio(geometric_mean(ratios))]);
    println!();
    Ok(())
}

/// From the start of the process to its end.
pub fn best_seconds(command: &mut Command, options: &Options) -> Result<f64> {
    (0..options.rounds).try_fold(f64::INFINITY, |best, _| {
        let start = Instant::now();
        let output = command.read_within(Duration::from_secs(options.limit))?;
        output.with_context(|| format!("{command:?} took more than {} s", options.limit))?;
        Ok(best.min(start.elapsed().as_secs_f64()))
    })
}
