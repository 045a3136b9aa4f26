//! This library beside islpy's isl, from text to text: reading, one operation, and printing.

#[path = "../tests/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use scoplab_presburger::budget;

use support::{Case, ask_isl, larger_cases, random_cases, recorded_cases};

const RUNS: usize = 3;
const STEPS: u64 = 100_000_000;

fn main() {
    report("random inputs", &random_cases(50));
    report(
        "random inputs with three or four dimensions, two parameters, unions and strides",
        &larger_cases(50),
    );
    report("operations recorded from the compiler", &recorded_cases());
}

/// The least of some runs; None if the budget runs out.
fn seconds(case: &Case) -> Option<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        black_box(budget::limit(STEPS, || case.perform())).ok()?;
        Some(least.min(start.elapsed().as_secs_f64()))
    })
}

fn report(title: &str, cases: &[Case]) {
    let theirs = ask_isl("time", cases.iter().map(|case| (RUNS.to_string(), case)));
    let mut by_operation: BTreeMap<&str, Vec<(f64, f64)>> = BTreeMap::new();
    let mut given_up = (0, 0);
    // isl's operations alone, and ours with their reading and printing.
    let mut handicapped = Vec::new();
    for (case, theirs) in cases.iter().zip(theirs) {
        let times = theirs
            .split_once(' ')
            .and_then(|(all, alone)| all.parse().ok().zip(alone.parse().ok()));
        match (times, seconds(case)) {
            (Some((theirs, alone)), Some(ours)) => {
                handicapped.push((alone, ours));
                by_operation.entry(&case.operation).or_default().push((theirs, ours))
            }
            (theirs, ours) => {
                given_up.0 += usize::from(theirs.is_none());
                given_up.1 += usize::from(ours.is_none());
            }
        }
    }
    println!("Integer sets, {title}: mean microseconds, and how many times as fast as isl\n");
    println!("| operation | cases | isl | ours | in sum | geometric mean |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    by_operation.iter().for_each(|(operation, times)| row(operation, times));
    row("all", &by_operation.into_values().flatten().collect::<Vec<_>>());
    row("all, with no reading or printing in isl's time only", &handicapped);
    println!(
        "\nLeft out for running past a step limit: {} in isl, {} in ours.\n",
        given_up.0, given_up.1
    );
}

fn row(name: &str, times: &[(f64, f64)]) {
    let count = times.len();
    let mean = |of: fn(&(f64, f64)) -> f64| times.iter().map(of).sum::<f64>() / count as f64;
    let (theirs, ours) = (mean(|time| time.0) * 1e6, mean(|time| time.1) * 1e6);
    let typical = mean(|(theirs, ours)| (theirs / ours).ln()).exp();
    println!(
        "| {name} | {count} | {theirs:.0} | {ours:.0} | {:.1} | {typical:.1} |",
        theirs / ours
    );
}
