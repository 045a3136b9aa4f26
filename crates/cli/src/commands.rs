//! What each subcommand does.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use scoplab_pipeline::report::{ComparisonOutcome, Diagnostic, Severity, has_errors};
use scoplab_pipeline::{Calculator, Limits, RunOptions, Session, TextTarget};

use crate::arguments::{Command, Program, Target};
use crate::{calculator, diagnostics, input, link, output, summary};

pub fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Analyze { polly: true, program, .. } => {
            Job::open(program)?.emit_text(TextTarget::Polly, None)
        }
        Command::Analyze { json, program, .. } => Job::open(program)?.analyze(json),
        Command::Run { limits, program, arguments } => {
            Job::open(program)?.run(&RunOptions { arguments, limits: limits.limits() })
        }
        Command::Check { parameters, limits, program } => {
            Job::open(program)?.check(&parameters, limits.limits())
        }
        Command::Emit { target, output, program } => {
            Job::open(program)?.emit(target, output.as_deref())
        }
        Command::Calc { files, .. } if files.is_empty() => calculator::run(Calculator::new(None)),
        Command::Calc { files, scop, flags } => {
            Job::open(Program { files, flags })?.calculate(scop)
        }
        Command::Link { base, program } => {
            let session = input::open_to_share(&program)?;
            let link = link::encode(&session, &program.flags.include_directories, &base)?;
            output::print(link + "\n").map(|()| ExitCode::SUCCESS)
        }
    }
}

struct Job {
    program: Program,
    session: Session,
}

impl Job {
    fn open(program: Program) -> Result<Job> {
        Ok(Job { session: input::open(&program)?, program })
    }

    /// Prints diagnostics, and gives the exit status that they call for.
    fn report(&self, found: &[Diagnostic]) -> ExitCode {
        let files = |file: &str| {
            let path = match file {
                "<script>" => self.program.flags.script.as_deref(),
                "<jscop>" => self.program.flags.jscop.as_deref(),
                _ => None,
            };
            Some((path.map_or(file.into(), input::name_of), self.session.text_of(file)?))
        };
        found.iter().for_each(|diagnostic| diagnostics::print(diagnostic, &files));
        if has_errors(found) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    fn analyze(&self, json: bool) -> Result<ExitCode> {
        let analysis = self.session.analyze();
        match json {
            true => output::print(serde_json::to_string_pretty(&analysis)? + "\n")?,
            false => output::print(summary::Summary(&analysis).to_string())?,
        }
        Ok(self.report(&analysis.diagnostics))
    }

    fn calculate(&self, scop: usize) -> Result<ExitCode> {
        let faults = self.session.verdicts().diagnostics;
        if has_errors(&faults) {
            return Ok(self.report(&faults));
        }
        let calculator = Calculator::new(Some((&self.session, scop)));
        ensure!(calculator.has_scop(), "the program has no SCoP {scop}");
        calculator::run(calculator)
    }

    fn run(&self, options: &RunOptions) -> Result<ExitCode> {
        let mut terminal = output::Terminal::new();
        let mut execution = self.session.run_on(options, &mut terminal);
        terminal.finish()?;
        // Standard error is the program's, so mere warnings about its C stay out of it.
        let of_optimizer = self.session.optimizer_diagnostics();
        execution
            .diagnostics
            .retain(|it| it.severity == Severity::Error || of_optimizer.contains(it));
        let failure = self.report(&execution.diagnostics);
        Ok(execution.exit_status.map_or(failure, |status| ExitCode::from(status as u8)))
    }

    fn check(&self, parameters: &[(String, f64)], limits: Limits) -> Result<ExitCode> {
        let comparison = self.session.check(parameters, limits);
        for function in &comparison.functions {
            let given = function.parameters.iter().map(|it| format!("{} = {}", it.name, it.value));
            let outcome = match function.outcome {
                ComparisonOutcome::Identical => "identical",
                ComparisonOutcome::Different => "different",
                ComparisonOutcome::Skipped => "skipped",
            };
            let (name, given) = (&function.function, given.collect::<Vec<_>>().join(", "));
            output::print(format!("{name}({given}): {outcome}: {}\n", function.message))?;
        }
        Ok(self.report(&comparison.diagnostics))
    }

    fn emit(&self, target: Target, path: Option<&Path>) -> Result<ExitCode> {
        if let Some(written) =
            path.and_then(|path| fs::canonicalize(path).ok()).filter(|it| it.is_file())
        {
            let is_written = |file| fs::canonicalize(file).is_ok_and(|file| file == written);
            ensure!(
                !self.program.files.iter().any(is_written),
                "{} is an input",
                written.display()
            );
        }
        match target {
            Target::X86 => self.emit_text(TextTarget::X86, path),
            Target::C => self.emit_text(TextTarget::C, path),
            Target::Wasm => {
                let (diagnostics, module) = self.session.emit_wasm();
                let status = self.report(&diagnostics);
                module.map_or(Ok(()), |module| output::write(path, &module)).map(|()| status)
            }
            Target::Driver => {
                let diagnostics = self.session.diagnostics();
                if !has_errors(&diagnostics) {
                    output::write(path, self.session.driver(&Default::default()).as_bytes())?;
                }
                Ok(self.report(&diagnostics))
            }
            Target::Jscop => self.emit_text(TextTarget::Jscop, path),
            Target::PollyJscop => self.emit_text(TextTarget::PollyJscop, path),
            Target::Script => self.emit_text(TextTarget::Script, path),
            Target::Dot => self.emit_text(TextTarget::Dot, path),
        }
    }

    fn emit_text(&self, target: TextTarget, path: Option<&Path>) -> Result<ExitCode> {
        let listing = self.session.emit(target);
        let status = self.report(&listing.diagnostics);
        if !has_errors(&listing.diagnostics) {
            output::write(path, listing.text().as_bytes())?;
        }
        Ok(status)
    }
}
