//! The speed of generated code. All contestants are built first; then, kernel by kernel, they
//! run in turns, each run is checked against gcc's results, and the best time counts.

mod arena;
mod report;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use super::Options;
use super::contestant::Contestant;
use super::kernel::Kernel;
use crate::process::together;
use arena::{Arena, Failure};
use report::Report;

/// A contestant that has run for this long gets no further round: long runs vary little.
const ENOUGH_SECONDS: f64 = 1.5;

/// Each contestant's best time in seconds.
type Times = BTreeMap<Contestant, Result<f64, Failure>>;

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let chosen = |contestant: &Contestant| match options.only.as_slice() {
        [] => *contestant != Contestant::OursC,
        only => only.contains(contestant),
    };
    let contestants: Vec<_> = Contestant::value_variants().iter().copied().filter(chosen).collect();
    let mut programs = BTreeMap::new();
    for &contestant in contestants.iter().chain(&[Contestant::Gcc]) {
        programs.insert(contestant, contestant.program(scoplab)?);
    }
    let arenas = kernels.iter().map(|kernel| Arena::new(kernel, &programs, options));
    let mut arenas = arenas.collect::<Result<Vec<_>>>()?;

    eprintln!("building {} kernels", arenas.len());
    let waiting = Mutex::new(arenas.iter_mut());
    let next = || waiting.lock().expect("a builder panicked").next();
    let builder = || std::iter::from_fn(next).try_for_each(Arena::build);
    together(&[&builder, &builder])?;
    if options.no_run {
        return Ok(());
    }

    let mut report = Report::start(&contestants);
    let mut our_failures = 0;
    for arena in &arenas {
        let times = race(arena, &contestants, options)?;
        our_failures += times.iter().filter(|(who, time)| who.is_ours() && time.is_err()).count();
        report.add(arena.kernel, times);
    }
    report.finish(options.reuse);
    ensure!(our_failures == 0, "{our_failures} of scoplab's programs failed");
    Ok(())
}

fn race(arena: &Arena, contestants: &[Contestant], options: &Options) -> Result<Times> {
    let mut times = Times::new();
    let mut running = Vec::new();
    for &contestant in contestants.iter().filter(|it| it.source(arena.kernel).is_some()) {
        match arena.recorded_time(contestant).filter(|_| options.reuse && !contestant.is_ours()) {
            Some(time) => drop(times.insert(contestant, Ok(time))),
            None => running.push((contestant, 0.0)),
        }
    }
    for round in 0..options.rounds {
        for (contestant, spent) in running.iter_mut().filter(|(_, spent)| *spent < ENOUGH_SECONDS) {
            let best = times.entry(*contestant).or_insert(Ok(f64::INFINITY));
            let Ok(so_far) = *best else { continue };
            let time = arena.time(*contestant, round)?;
            *spent += time.unwrap_or_default();
            *best = time.map(|time| time.min(so_far));
        }
    }
    for (&contestant, time) in &times {
        if let Ok(time) = time {
            arena.record_time(contestant, *time)?;
        }
    }
    Ok(times)
}
