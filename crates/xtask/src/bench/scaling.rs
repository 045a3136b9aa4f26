//! How the time and the memory of a compilation grow with the program.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Options;
use super::compile::best_seconds;
use super::table::{Table, milliseconds, number, ratio};
use crate::paths;
use crate::process::{Run, command};
use crate::setup::system;

const SIZES: [usize; 2] = [20, 200];
const NEST: &str = "for (int i = 1; i < n; i++) for (int j = 1; j < n; j++)";

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 4] = [
    ("functions", |count| {
        repeat(count, |k| format!("void f{k}(int n) {{ {NEST} A{k}[j][i] += A{k}[j][i - 1]; }}"))
    }),
    ("independent nests", |count| {
        function(repeat(count, |k| format!("{NEST} A{k}[j][i] += A{k}[j][i - 1];")))
    }),
    ("a chain of nests", |count| {
        function(repeat(count, |k| {
            format!("{NEST} A{}[i][j] = A{k}[i - 1][j] + A{k}[i][j];", k + 1)
        }))
    }),
    ("a cycle in one nest", |count| {
        let statement =
            |k| format!("A{}[i][j] = A{k}[i - 1][j] + A{k}[i][j - 1];", (k + 1) % count);
        function(format!("{NEST} {{\n{}}}", repeat(count, statement)))
    }),
];

fn repeat(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|k| line(k) + "\n").collect()
}

fn function(body: String) -> String {
    format!("void f(int n) {{\n{body}}}\n")
}

pub fn run(scoplab: &Path, options: &Options) -> Result<()> {
    let gnu_time = system::gnu_time()?;
    let folder = paths::target().join("bench");
    fs::create_dir_all(&folder)?;
    let (source, peak) = (folder.join("scaling.c"), folder.join("scaling.kilobytes"));
    let [small, large] = SIZES;
    let headings = format!(
        "statements as,ms for {small},ms for {large},growth,MB for {small},MB for {large},growth"
    );
    let table = Table::start("Growth from C to assembly", &headings.split(',').collect::<Vec<_>>());
    for (name, body) in SHAPES {
        let measure = |count| -> Result<(f64, f64)> {
            let arrays = repeat(count + 1, |k| format!("double A{k}[1000][1000];"));
            fs::write(&source, arrays + &body(count))?;
            let mut compiler = command(scoplab);
            let seconds = best_seconds(compiler.arg("emit").arg(&source), options)?
                .context("scoplab ran out of time")?;
            command(&gnu_time)
                .args(["-f%M", "-o"])
                .args([&peak, scoplab])
                .args(compiler.get_args())
                .read()?;
            Ok((seconds, fs::read_to_string(&peak)?.trim().parse::<f64>()? / 1024.0))
        };
        let (small, large) = (measure(small)?, measure(large)?);
        let times = [milliseconds(small.0), milliseconds(large.0), ratio(Some(large.0 / small.0))];
        let memory = [number(small.1), number(large.1), ratio(Some(large.1 / small.1))];
        table.row(&[&[name.to_string()][..], &times, &memory].concat());
    }
    println!();
    Ok(())
}
