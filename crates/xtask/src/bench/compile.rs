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
        let theirs = time(Contestant::Polly, &clang)?.unwrap_or(options.limit as f64);
        let ours = time(Contestant::Ours, scoplab)?.context("scoplab ran out of time")?;
        table.row(&[
            &kernel.name,
            &milliseconds(theirs),
            &milliseconds(ours),
            &ratio(Some(theirs / ours)),
        ]);
        ratios.push(theirs / ours);
    }
    table.row(&["geomean", "", "", &ratio(geometric_mean(ratios))]);
    println!("\nA compilation by Polly that is stopped counts as {} s.\n", options.limit);
    Ok(())
}

/// From the start of the process to its end; `None` if that is beyond the limit.
pub fn best_seconds(command: &mut Command, options: &Options) -> Result<Option<f64>> {
    /// Long runs vary little, so they are not repeated.
    const LONG_SECONDS: f64 = 1.5;
    let mut best = f64::INFINITY;
    for _ in 0..options.rounds {
        let start = Instant::now();
        if command.read_within(Duration::from_secs(options.limit))?.is_none() {
            return Ok(None);
        }
        best = best.min(start.elapsed().as_secs_f64());
        if best > LONG_SECONDS {
            break;
        }
    }
    Ok(Some(best))
}
