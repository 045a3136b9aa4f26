//! Predicted misses of fully associative caches, beside the simulator's.

use std::path::Path;

use anyhow::Result;

use super::{analyze, error, items, percent};
use crate::bench::Options;
use crate::bench::kernel::Kernel;
use crate::bench::table::Table;

const TOLERANCE: f64 = 0.1;
/// Small, since the simulator can only run small sizes.
const CACHES: &str = "--cache 32K,512K";

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let headings = ["kernel", "as written, L1", "L2", "optimized, L1", "L2"];
    let table = Table::start("Misses: the prediction's error against the simulator", &headings);
    let (mut count, mut within) = (0, [0; 4]);
    for kernel in kernels.iter().filter(|kernel| !kernel.is_warm()) {
        let flags = format!("--simulate {CACHES} {}", options.flags);
        // Generated sizes need not suit each other, and the simulation then stops.
        let skip = |why: &_| eprintln!("skipped {}: {why}", kernel.name);
        let Ok(report) = analyze(scoplab, &kernel.path, &flags).inspect_err(skip) else { continue };
        let cost = &report["cost"];
        let Some(simulated) = items(&cost["simulations"]).find(|it| it["function"] == "kernel")
        else {
            continue;
        };
        let mut row = vec![kernel.name.clone()];
        for (column, within) in within.iter_mut().enumerate() {
            let (side, level) = (["original", "optimized"][column / 2], column % 2);
            let scops = items(&cost["scops"]).filter(|it| it["function"] == "kernel");
            let sides =
                scops.map(|it| if it[side].is_null() { &it["original"] } else { &it[side] });
            let predicted: Option<f64> =
                sides.map(|it| it["misses"][level]["value"].as_f64()).sum();
            let error =
                predicted.zip(simulated[side][level]["value"].as_f64()).map(|(a, b)| error(a, b));
            *within += usize::from(error.is_some_and(|it| it.abs() <= TOLERANCE));
            row.push(error.map_or("unknown".into(), percent));
        }
        count += 1;
        table.row(&row);
    }
    let totals = within.map(|within| format!("{within} of {count}"));
    table.row(&[&["within 10%".into()], &totals[..]].concat());
    println!();
    Ok(())
}
