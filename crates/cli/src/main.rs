//! The `scoplab` command.

mod arguments;
mod calculator;
mod commands;
mod comparison;
mod cost;
mod diagnostics;
mod engines;
mod equivalence;
mod flags;
mod input;
mod launcher;
mod link;
mod output;
mod rewrite;
mod summary;
mod tune;

use std::io;
use std::process::ExitCode;
use std::thread;

use clap::Parser;

/// The stages recurse as deep as the source nests, which the front end limits.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let command = arguments::Command::parse();
    let worker =
        thread::Builder::new().stack_size(STACK_BYTES).spawn(|| commands::perform(command));
    let outcome = worker
        .map_err(anyhow::Error::from)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    outcome.unwrap_or_else(|error| {
        // A reader such as `head` may go away early, which is no fault.
        if error.downcast_ref().is_some_and(|it: &io::Error| it.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        diagnostics::print_error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
