//! All checks of the repository, overlapped so that downloads and compilers share the time.

use std::path::PathBuf;

use anyhow::Result;

use crate::process::{Run, all, cargo, npm, together};
use crate::setup::{python_with_isl, site_generators, system};
use crate::{build, paths};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    /// rustfmt, clippy and the Rust tests
    Rust,
    /// Biome, tsc, and the tests of the page and the npm package
    Web,
}

pub fn run(part: Option<Part>) -> Result<()> {
    // Browser tests wait with time limits, so they run when nothing else does.
    match part {
        Some(Part::Rust) => rust(),
        Some(Part::Web) => together(&[&build_cli, &prepare_web]).and_then(|()| browser_tests()),
        None => together(&[&rust, &prepare_web]).and_then(|()| browser_tests()),
    }
}

fn rust() -> Result<()> {
    system::c_compiler()?;
    let oracle = [("SCOPLAB_PYTHON", python_with_isl()?)];
    let workspace = ["--workspace", "--locked", "--quiet"];
    let polly = system::polly_22().inspect_err(|why| eprintln!("not testing against Polly: {why}"));
    let tests = ["--no-fail-fast", "--"].into_iter().chain(polly.map(|_| "--include-ignored"));
    all([
        cargo().args(["fmt", "--all", "--check"]).run(),
        cargo().arg("clippy").args(workspace).args(["--all-targets", "--", "-Dwarnings"]).run(),
        cargo().arg("test").args(workspace).args(tests).envs(oracle).run(),
    ])
}

fn build_cli() -> Result<()> {
    cargo().args(["build", "--bin", "scoplab"]).run()
}

fn prepare_web() -> Result<()> {
    together(&[&build::everything, &|| test_programs().map(drop)])?;
    all(["lint", "typecheck"].map(|script| npm()?.args(["run", "--silent", script]).run()))
}

/// The variables that tell the browser tests where their programs are.
fn test_programs() -> Result<[(&'static str, PathBuf); 4]> {
    let [mdbook, mkdocs] = site_generators()?;
    let (chromium, firefox) = (system::chromium()?, system::firefox()?);
    Ok([("CHROMIUM", chromium), ("FIREFOX", firefox), ("MDBOOK", mdbook), ("MKDOCS", mkdocs)])
}

fn browser_tests() -> Result<()> {
    npm()?
        .args(["run", "--silent", "test"])
        .envs(test_programs()?)
        .env("SCOPLAB_CLI", paths::cli("debug"))
        .run()
}
