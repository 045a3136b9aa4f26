//! `scoplab equiv`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use scoplab_pipeline::report::{EquivalenceOutcome, EquivalenceRequest, FunctionEquivalence};

use crate::arguments::Program;
use crate::flags::Flags;
use crate::{comparison, diagnostics, input, output};

#[derive(Args)]
pub struct Arguments {
    /// Print the whole report as JSON
    #[arg(long)]
    json: bool,
    /// Compare only this function; with `=OTHER`, to the second version's function of that name
    #[arg(long, value_name = "NAME[=OTHER]")]
    function: Option<String>,
    /// The reference: a C file or a bare snippet of loops, or `-` for standard input
    #[arg(value_name = "A.c")]
    first: PathBuf,
    /// Its rewrite
    #[arg(value_name = "B.c")]
    second: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

fn word(outcome: EquivalenceOutcome) -> &'static str {
    match outcome {
        EquivalenceOutcome::Equivalent => "equivalent",
        EquivalenceOutcome::Different => "different",
        EquivalenceOutcome::Unknown => "unknown",
    }
}

pub fn run(Arguments { json, function, first, second, flags }: Arguments) -> Result<ExitCode> {
    if first.as_os_str() == "-" && second.as_os_str() == "-" {
        let message = "only one version can come from standard input\n";
        clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    let mut program = Program { files: vec![first], flags };
    let first = input::open(&program)?;
    program.files = vec![second];
    let second = input::open(&program)?;
    let mut names = function.iter().flat_map(|names| names.splitn(2, '=')).map(String::from);
    let request = EquivalenceRequest {
        function: names.next(),
        second_function: names.next(),
        proof_steps: None,
    };
    let report = first.equivalence(&second, &request);
    if json {
        output::print(serde_json::to_string_pretty(&report)? + "\n")?;
    } else if let Some(outcome) = report.outcome {
        let functions: String = report.functions.iter().map(|it| Text(it).to_string()).collect();
        output::print(format!("{}\n{functions}", word(outcome)))?;
    }
    for (session, found) in [(&first, &report.diagnostics), (&second, &report.second_diagnostics)] {
        let files = |file: &str| Some((file.into(), session.text_of(file)?));
        found.iter().for_each(|diagnostic| diagnostics::print(diagnostic, &files));
    }
    Ok(ExitCode::from(match report.outcome {
        Some(EquivalenceOutcome::Equivalent) => 0,
        Some(EquivalenceOutcome::Unknown) => 3,
        Some(EquivalenceOutcome::Different) | None => 1,
    }))
}

/// A line with the outcome, and indented below it what goes with that.
struct Text<'a>(&'a FunctionEquivalence);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let FunctionEquivalence {
            function, second_function, outcome, message, counterexample, ..
        } = self.0;
        write!(out, "{function}")?;
        if function != second_function {
            write!(out, " and {second_function}")?;
        }
        if let Some(found) = counterexample {
            write!(out, "({})", comparison::listed(&found.parameters))?;
        }
        let joint = if *outcome == EquivalenceOutcome::Equivalent { "" } else { ":" };
        writeln!(out, ": {}{joint} {message}", word(*outcome))?;
        if self.0.reordered {
            writeln!(out, "  needs reordered sums, which --fp fast allows: rounding may differ")?;
        }
        for assumption in &self.0.assumptions {
            writeln!(out, "  assuming that {assumption}")?;
        }
        for place in &self.0.places {
            writeln!(
                out,
                "  {}:{}:{}: {}",
                place.range.file, place.range.line, place.range.column, place.text
            )?;
        }
        for array in counterexample.iter().flat_map(|it| &it.arrays) {
            let more = if array.length as usize > array.values.len() {
                format!(", ... {} in all", array.length)
            } else {
                String::new()
            };
            writeln!(out, "  input {} = {{{}{more}}}", array.name, array.values.join(", "))?;
        }
        if let Some(agreement) = counterexample.as_ref().and_then(|it| it.agreement.as_ref()) {
            writeln!(out, "  they agree {agreement}")?;
        }
        self.0.tested.iter().try_for_each(|tested| writeln!(out, "  tested instead: {tested}"))
    }
}
