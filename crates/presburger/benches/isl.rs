//! This library beside islpy's isl: one operation alone, and with its reading and printing.

#[path = "../tests/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use scoplab_presburger::{Result, budget};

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
fn seconds<T>(work: impl Fn() -> Result<T>) -> Option<f64> {
    (0..RUNS).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        black_box(budget::limit(STEPS, &work)).ok()?;
        Some(least.min(start.elapsed().as_secs_f64()))
    })
}

/// Seconds from text to text, and for the operation alone.
type Times = (f64, f64);

fn report(title: &str, cases: &[Case]) {
    let theirs = ask_isl("time", cases.iter().map(|case| (RUNS.to_string(), case)));
    let mut by_operation: BTreeMap<&str, Vec<(Times, Times)>> = BTreeMap::new();
    let mut given_up = (0, 0);
    for (case, theirs) in cases.iter().zip(theirs) {
        let theirs = theirs
            .split_once(' ')
            .and_then(|(all, alone)| all.parse().ok().zip(alone.parse().ok()));
        let ours = seconds(|| case.perform()).zip(case.prepare().ok().and_then(seconds));
        match theirs.zip(ours) {
            Some(both) => by_operation.entry(&case.operation).or_default().push(both),
            None => {
                given_up.0 += usize::from(theirs.is_none());
                given_up.1 += usize::from(ours.is_none());
            }
        }
    }
    println!("Integer sets, {title}: mean microseconds, and how many times as fast as isl\n");
    println!(
        "| operation | cases | isl | ours | in sum | geometric mean | the same, text to text |"
    );
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    by_operation.iter().for_each(|(operation, times)| row(operation, times));
    row("all", &by_operation.into_values().flatten().collect::<Vec<_>>());
    println!(
        "\nLeft out for running past a step limit: {} in isl, {} in ours.\n",
        given_up.0, given_up.1
    );
}

fn row(name: &str, times: &[(Times, Times)]) {
    let count = times.len();
    let mean = |of: fn(&(Times, Times)) -> f64| times.iter().map(of).sum::<f64>() / count as f64;
    let (theirs, ours) = (mean(|(theirs, _)| theirs.1) * 1e6, mean(|(_, ours)| ours.1) * 1e6);
    let alone = mean(|(theirs, ours)| (theirs.1 / ours.1).ln()).exp();
    let whole = mean(|(theirs, ours)| (theirs.0 / ours.0).ln()).exp();
    let in_sum = theirs / ours;
    println!(
        "| {name} | {count} | {theirs:.0} | {ours:.0} | {in_sum:.1} | {alone:.1} | {whole:.1} |"
    );
}
