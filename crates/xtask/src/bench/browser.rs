//! The compiler in Chromium beside the native one, the wait for a schedule while typing, and the
//! picture's frame rate.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::Options;
use super::kernel::Kernel;
use super::table::{Table, geometric_mean, number, ratio};
use crate::process::{Run, command, npm};
use crate::setup::system;
use crate::{build, paths};

#[derive(Deserialize)]
struct Analysis {
    timings_ms: BTreeMap<String, f64>,
}

#[derive(Deserialize)]
struct Results {
    /// For each kernel, the analysis and the waits after a key for the schedule and the cost.
    times: Vec<(f64, [f64; 2])>,
    pictures: Vec<(String, f64)>,
}

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    if !options.reuse {
        build::everything()?;
    }
    let results = paths::target().join("chromium.json");
    let paths: Vec<_> = kernels.iter().map(|kernel| kernel.path.to_string_lossy()).collect();
    npm()?
        .args(["exec", "--", "vitest", "run", "--config", "tests/benchmarks/vitest.config.ts"])
        .env("CHROMIUM", system::chromium()?)
        .env("BENCH_KERNELS", paths.join("\n"))
        .env("BENCH_RESULTS", &results)
        .read()?;
    let results: Results = serde_json::from_slice(&fs::read(results)?)?;

    let headings = ["kernel", "native", "Chromium", "slowdown", "key to schedule", "key to cost"];
    let table = Table::start("Analysis in Chromium: milliseconds", &headings);
    let (mut ratios, mut waits) = (Vec::new(), Vec::new());
    for (kernel, (chromium, wait)) in kernels.iter().zip(results.times) {
        let mut native = f64::INFINITY;
        for _ in 0..options.rounds {
            let report = command(scoplab).args(["analyze", "--json"]).arg(&kernel.path).read()?;
            native =
                native.min(serde_json::from_str::<Analysis>(&report)?.timings_ms.values().sum());
        }
        let slowdown = ratio(Some(chromium / native));
        let [schedule, cost] = wait.map(number);
        table.row(&[&kernel.name, &number(native), &number(chromium), &slowdown, &schedule, &cost]);
        ratios.push(chromium / native);
        waits.push(wait);
    }
    table.row(&["geomean", "", "", &ratio(geometric_mean(ratios))]);
    for (name, rank) in [("median", waits.len() / 2), ("worst", waits.len() - 1)] {
        let [schedule, cost] = [0, 1].map(|view| {
            let mut own = Vec::from_iter(waits.iter().map(|it| it[view]));
            own.sort_by(f64::total_cmp);
            number(own[rank])
        });
        table.row(&[name, "", "", "", &schedule, &cost]);
    }
    println!();
    for (contents, rate) in results.pictures {
        println!("Turning a picture of {contents}: {rate:.0} frames a second\n");
    }
    Ok(())
}
