//! Predicted cycles for an iteration, beside `llvm-mca`'s and the measured ones.
//!
//! Each warm kernel is compiled with and without the vectorizer, and called at the sizes that fit the
//! first cache and at half of those. A copy counts its blocks. If one innermost loop runs nearly all
//! the instructions that the larger sizes add, the cycles that they add over its added iterations are
//! its measured cycles. What a call costs once drops out.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{analyze, error, items, percent};
use crate::bench::Options;
use crate::bench::kernel::{self, Kernel};
use crate::bench::table::{Table, number};
use crate::paths;
use crate::process::{Run, command};

/// A cache that is nearly full already misses.
const CACHE_BYTES: f64 = 24e3;
/// Of the instructions that a call runs.
const LEAST_SHARE: f64 = 0.93;
/// Bytes between the places of arrays in their pages. A load waits for a recent store to the same
/// place in another page, which no listing shows, so the best placement counts.
const STAGGERS: [u32; 3] = [0, 320, 4096 - 320];
const TOLERANCE: f64 = 0.15;

/// The greater scale of the sizes, the added iterations, our prediction and `llvm-mca`'s, and whether
/// the loop has inner branches or calls.
type Found = (f64, f64, [f64; 2], bool);

struct Loop {
    name: String,
    program: PathBuf,
    scale: f64,
    iterations: f64,
    predicted: [f64; 2],
    is_branchy: bool,
}

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let mut loops = Vec::new();
    for kernel in kernels.iter().filter(|kernel| kernel.is_warm()) {
        loops.extend(loops_of(kernel, scoplab, options)?);
    }
    if options.no_run {
        return Ok(());
    }
    let mut calls = vec![[f64::INFINITY; 2]; loops.len()];
    for stagger in (0..2 * options.rounds).flat_map(|_| STAGGERS) {
        for (own, [large, small]) in loops.iter().zip(&mut calls) {
            *large = large.min(numbers(&own.program, own.scale, stagger)?[1]);
            *small = small.min(numbers(&own.program, own.scale / 2.0, stagger)?[1]);
        }
    }
    let added = |(own, [large, small]): (&Loop, [f64; 2])| (large - small) / own.iterations;
    let measured = Vec::from_iter(loops.iter().zip(calls).map(added));
    let table = Table::start(
        "Cycles for an iteration",
        &["loop", "measured", "ours", "error", "llvm-mca", "error"],
    );
    for (own, &actual) in loops.iter().zip(&measured) {
        let [ours, theirs] = own.predicted.map(|it| [number(it), percent(error(it, actual))]);
        table.row(&[&[own.name.clone(), number(actual)][..], &ours, &theirs].concat());
    }
    println!();
    for (title, with_branches) in [("All", true), ("Without inner branches and calls", false)] {
        for (position, name) in ["scoplab", "llvm-mca"].into_iter().enumerate() {
            let chosen = loops.iter().zip(&measured).filter(|it| with_branches || !it.0.is_branchy);
            let mut errors =
                Vec::from_iter(chosen.map(|(own, &it)| error(own.predicted[position], it).abs()));
            errors.sort_by(f64::total_cmp);
            let within = errors.partition_point(|&it| it <= TOLERANCE);
            let median = errors.get(errors.len() / 2).map_or(0.0, |it| 100.0 * it);
            println!(
                "{title}, {name}: {within} of {} within 15%, with a median error of {median:.1}%",
                errors.len()
            );
        }
    }
    println!();
    Ok(())
}

fn numbers(program: &Path, scale: f64, stagger: u32) -> Result<Vec<f64>> {
    command(program)
        .args([scale.to_string(), stagger.to_string()])
        .read()?
        .split(' ')
        .map(|it| Ok(it.parse()?))
        .collect()
}

fn loops_of(kernel: &Kernel, scoplab: &Path, options: &Options) -> Result<Vec<Loop>> {
    const FORMS: [(&str, &str); 2] = [("vector", ""), ("scalar", "--disable vectorize")];
    let folder = paths::target().join("bench/cycles").join(&kernel.name);
    let record = folder.join("loops.json");
    if !options.reuse || !record.exists() {
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("workload.h"), resizable(&kernel.workload(1.0, &[])?))?;
        let source = kernel::folder().join("cycles.c");
        command("gcc").args(["-c", "-I."]).arg(source).current_dir(&folder).read()?;
        let (mut found, mut known) = (Vec::new(), String::new());
        for (form, flags) in FORMS {
            let flags = format!("{} {flags}", options.flags);
            let assembly = command(scoplab)
                .arg("emit")
                .args(flags.split_whitespace())
                .arg(&kernel.path)
                .read()?;
            let report = || analyze(scoplab, &kernel.path, &flags);
            found.push(if assembly == known {
                None
            } else {
                build(&assembly, &folder.join(form), &report)?
            });
            known = assembly;
        }
        fs::write(&record, serde_json::to_string(&found)?)?;
    }
    let found: Vec<Option<Found>> = serde_json::from_str(&fs::read_to_string(record)?)?;
    let with_form = |(found, (form, _)): (Option<Found>, (&str, _))| {
        let (scale, iterations, predicted, is_branchy) = found?;
        let (name, program) = (format!("{}, {form}", kernel.name), folder.join(form));
        Some(Loop { name, program, scale, iterations, predicted, is_branchy })
    };
    Ok(found.into_iter().zip(FORMS).filter_map(with_form).collect())
}

/// With variables for its sizes, and a function that scales them.
fn resizable(workload: &str) -> String {
    let names =
        workload.lines().filter_map(|it| it.strip_prefix("static const int ")?.split(' ').next());
    let scaling: String = names.map(|name| format!("{name} *= scale_of_sizes; ")).collect();
    let workload = workload.replace("static const int ", "static int ");
    format!("{workload}static void resize(double scale_of_sizes) {{ {scaling}}}\n")
}

fn build(
    assembly: &str,
    program: &Path,
    report: &dyn Fn() -> Result<Value>,
) -> Result<Option<Found>> {
    let (counting, blocks) = with_counters(assembly);
    let counter = program.with_extension("counting");
    let link = |text: &str, output: &Path| {
        let (driver, source) = (program.with_file_name("cycles.o"), output.with_extension("s"));
        fs::write(&source, text)?;
        command("gcc").arg(driver).arg(source).args(["-lm", "-o"]).arg(output).read()
    };
    link(&counting, &counter)?;
    // Other sizes may not suit a kernel.
    let count = |scale: f64| numbers(&counter, scale, 0).ok();
    let shrink = |scale: f64, _| Some(scale * (0.97 * CACHE_BYTES / count(scale)?[0]).min(1.0));
    let Some(scale) = (0..2).try_fold(1.0, shrink) else { return Ok(None) };
    let Some((large, small)) =
        count(scale).zip(count(scale / 2.0)).filter(|it| it.0[0] <= CACHE_BYTES)
    else {
        return Ok(None);
    };
    let lines = Vec::from_iter(assembly.lines());
    let executed = |block: usize| large[1 + block] - small[1 + block];
    let all: f64 = blocks.iter().flatten().map(|&block| executed(block)).sum();
    let mut labels = lines.iter().enumerate().filter(|(_, line)| line.contains("# loop: "));
    let hot = labels.find_map(|(start, heading)| {
        let label = heading.split(':').next()?;
        let end = lines.iter().rposition(|line| line.split_whitespace().nth(1) == Some(label))?;
        let body = lines.get(start + 1..=end)?;
        let own: f64 = blocks[start..=end].iter().flatten().map(|&block| executed(block)).sum();
        let is_hot =
            own > LEAST_SHARE * all.abs() && !body.iter().any(|line| line.contains("# loop: "));
        Some((label, &lines[start..=end], executed(*blocks[start..].iter().flatten().next()?)))
            .filter(|_| is_hot)
    });
    let Some((label, body, iterations)) = hot else { return Ok(None) };
    link(assembly, program)?;
    let report = report()?;
    let Some(ours) = items(&report["cost"]["inner_loops"]).find(|it| it["label"] == label) else {
        return Ok(None);
    };
    let listing = program.with_extension("loop");
    fs::write(&listing, body.join("\n") + "\n")?;
    let mca = ["llvm-mca-22", "llvm-mca"].into_iter().find_map(|it| which::which(it).ok());
    let mut mca = command(mca.context("install llvm-mca")?);
    let text = mca.args(["-mcpu=native", "-iterations=200"]).arg(listing).read()?;
    let total = text
        .lines()
        .find_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
    let predicted = [ours["cycles"].as_f64(), total.map(|it| it / 200.0)];
    let is_branchy = items(&ours["assumptions"]).next().is_some();
    Ok(predicted[0].zip(predicted[1]).map(|both| (scale, iterations, both.into(), is_branchy)))
}

/// The assembly with a counter at the start of each block, and the block of each of its instructions.
fn with_counters(assembly: &str) -> (String, Vec<Option<usize>>) {
    let (mut text, mut blocks, mut count, mut starts_block) = (String::new(), Vec::new(), 0, true);
    for line in assembly.lines() {
        let is_instruction =
            line.starts_with(' ') && line.trim_start().starts_with(char::is_alphabetic);
        if is_instruction && starts_block {
            // It must leave the flags alone.
            let counter = format!("block_counts+{}(%rip)", 8 * count);
            _ = writeln!(
                text,
                "movq %rax, saved_rax(%rip); movq {counter}, %rax; leaq 1(%rax), %rax"
            );
            _ = writeln!(text, "movq %rax, {counter}; movq saved_rax(%rip), %rax");
            count += 1;
        }
        blocks.push(is_instruction.then(|| count - 1));
        starts_block = match is_instruction {
            true => line.trim_start().starts_with('j'),
            false => starts_block || !line.starts_with(' '),
        };
        _ = writeln!(text, "{line}");
    }
    _ = writeln!(text, ".data\n.globl block_count, block_counts\nsaved_rax: .quad 0");
    _ = writeln!(text, "block_count: .quad {count}\nblock_counts: .zero {}", 8 * count);
    (text, blocks)
}
