//! All checks of the repository, overlapped so that downloads and compilers share the time.

use anyhow::Result;

use crate::process::{Run, all, cargo, npm, together};
use crate::setup::system;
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
    // The oracle of the integer-set tests, which say so and skip without it.
    if let Err(error) = system::library("isl", "libisl-dev") {
        eprintln!("warning: {error:#}");
    }
    let workspace = ["--workspace", "--locked", "--quiet"];
    all([
        cargo().args(["fmt", "--all", "--check"]).run(),
        cargo().arg("clippy").args(workspace).args(["--all-targets", "--", "-Dwarnings"]).run(),
        cargo().arg("test").args(workspace).arg("--no-fail-fast").run(),
    ])
}

fn build_cli() -> Result<()> {
    cargo().args(["build", "--bin", "scoplab"]).run()
}

fn prepare_web() -> Result<()> {
    together(&[&build::everything, &|| system::chromium().and(system::firefox()).map(drop)])?;
    all(["lint", "typecheck"].map(|script| npm()?.args(["run", "--silent", script]).run()))
}

fn browser_tests() -> Result<()> {
    npm()?
        .args(["run", "--silent", "test"])
        .env("CHROMIUM", system::chromium()?)
        .env("FIREFOX", system::firefox()?)
        .env("SCOPLAB_CLI", paths::cli("debug"))
        .run()
}
