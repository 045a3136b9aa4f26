//! The interpreter, with its checks, beside `gcc -O0`.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::Options;
use super::kernel::{self, Kernel};
use super::results::Results;
use super::table::{Table, geometric_mean, milliseconds, ratio};
use crate::paths;
use crate::process::{Run, command};
use crate::setup::system;

/// Of the kernels' sizes, so that the slowest is interpreted in about a second.
const SCALE: f64 = 0.12;

pub fn run(kernels: &[Kernel], scoplab: &Path, options: &Options) -> Result<()> {
    let gcc = system::c_compiler()?;
    let folder = paths::target().join("bench/interpreter");
    fs::create_dir_all(&folder)?;
    let executable = folder.join("program");
    let table =
        Table::start("Interpreter: milliseconds", &["kernel", "gcc -O0", "ours", "slowdown"]);
    let mut ratios = Vec::new();
    for kernel in kernels {
        fs::write(folder.join("workload.h"), kernel.workload(SCALE * options.scale, &[])?)?;
        let sources = [
            "-O0".into(),
            "-I".into(),
            folder.clone(),
            kernel::folder().join("driver.c"),
            kernel.path.clone(),
        ];
        command(&gcc).args(&sources).args(["-lm", "-o"]).arg(&executable).read()?;
        let theirs = Results::parse(&command(&executable).read()?)?;
        let ours = Results::parse(&command(scoplab).arg("run").args(&sources).read()?)?;
        ensure!(
            ours.agree_with(&theirs),
            "the interpreter's results for {} are wrong",
            kernel.name
        );
        let slowdown = ours.seconds / theirs.seconds;
        table.row(&[
            &kernel.name,
            &milliseconds(theirs.seconds),
            &milliseconds(ours.seconds),
            &ratio(Some(slowdown)),
        ]);
        ratios.push(slowdown);
    }
    table.row(&["geomean", "", "", &ratio(geometric_mean(ratios))]);
    println!();
    Ok(())
}
