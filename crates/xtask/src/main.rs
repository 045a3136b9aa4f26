//! The commands of a checkout. Each installs what it is missing.

mod bench;
mod build;
mod paths;
mod process;
mod relocations;
mod setup;
mod split;
mod test;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::process::{Run, cargo, npm};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Commands for a checkout of scoplab")]
enum Task {
    /// Build the playground, serve it and print its address
    Serve {
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Run the linters, the type checks, the Rust tests and the browser tests
    Test {
        /// Run one part only
        part: Option<test::Part>,
    },
    /// Write the static site to web/dist and the npm package's files to pkg
    Build,
    /// Write only the WebAssembly module to pkg/wasm, for `npm run dev`
    Wasm {
        /// Optimize less, and rebuild faster
        #[arg(long)]
        quick: bool,
    },
    /// Measure scoplab beside gcc, clang, Polly, OpenBLAS and isl
    Bench(bench::Options),
    /// Compare all engines on random programs
    #[command(disable_help_flag = true)]
    Fuzz {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn perform(task: Task) -> Result<()> {
    match task {
        Task::Serve { port } => {
            build::everything()?;
            npm()?.args(["run", "--silent", "serve", "--", "--port", &port.to_string()]).run()
        }
        Task::Test { part } => test::run(part),
        Task::Build => build::everything(),
        Task::Wasm { quick } => build::wasm(quick),
        Task::Bench(options) => bench::run(&options),
        Task::Fuzz { arguments } => {
            setup::system::c_compiler()?;
            cargo().args(["run", "--release", "-p", "scoplab-fuzz", "--"]).args(arguments).run()
        }
    }
}

fn main() -> ExitCode {
    match perform(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
