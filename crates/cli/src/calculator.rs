//! `scoplab calc`: statements on standard input, answers on standard output.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use scoplab_pipeline::Calculator;

use crate::{diagnostics, input, output};

/// A person at a terminal gets each answer as soon as the statement is complete.
pub fn run(mut calculator: Calculator) -> Result<ExitCode> {
    let stdin = Path::new("-");
    let mut status = ExitCode::SUCCESS;
    loop {
        let mut more = String::new();
        let is_last = if io::stdin().is_terminal() {
            io::stdin().read_line(&mut more)? == 0
        } else {
            more = input::read_whole(stdin)?;
            true
        };
        let calculation = calculator.feed(&more, is_last);
        let lines = calculation.answers.iter().filter(|answer| !answer.text.is_empty());
        output::print(lines.flat_map(|answer| [answer.text.as_str(), "\n"]).collect::<String>())?;
        for diagnostic in &calculation.diagnostics {
            diagnostics::print(diagnostic, &|_| Some((input::name_of(stdin), calculator.text())));
            status = ExitCode::FAILURE;
        }
        if is_last {
            return Ok(status);
        }
    }
}
