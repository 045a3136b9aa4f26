//! What each subcommand does.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use scoplab_pipeline::report::{
    Diagnostic, GpuLanguage, Listing, Severity, WorkloadRequest, has_errors,
};
use scoplab_pipeline::{Calculator, Limits, RunOptions, Session, TextTarget};

use crate::arguments::{Command, Program, Target};
use crate::engines::Installed;
use crate::{calculator, comparison, diagnostics, input, link, output, summary};

pub fn perform(command: Command) -> Result<ExitCode> {
    match command {
        Command::Analyze { polly: true, program, .. } => {
            Job::open(program)?.emit_text(TextTarget::Polly, None)
        }
        Command::Analyze { json, cost, program, .. } if cost.cost => {
            let (request, job) = (cost.request(), Job::open(program)?);
            crate::cost::analyze(&job.session, &request, json, |found| job.report(found))
        }
        Command::Tune { flags, program } => {
            let job = Job::open(program)?;
            crate::tune::run(&job.session, &job.program, flags, |found| job.report(found))
        }
        Command::Analyze { json, program, .. } => Job::open(program)?.analyze(json),
        Command::Run { limits, program, arguments } => {
            Job::open(program)?.run(&RunOptions { arguments, limits: limits.limits() })
        }
        Command::Check { json, gpu, parameters, limits, program } => {
            Job::open(program)?.check(&parameters, limits.limits(), json, gpu)
        }
        Command::Emit { target, output, after, function, parameters, program } => {
            let request = WorkloadRequest { function, sizes: parameters.into_iter().collect() };
            if !matches!(target, Target::Driver) && request != WorkloadRequest::default() {
                let message = "--function and --param are for --target driver\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
            }
            if !matches!(target, Target::Low) && after.is_some() {
                let message = "--after is for --target low\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, message).exit();
            }
            Job::open(program)?.emit(target, output.as_deref(), after.as_deref(), &request)
        }
        Command::Rewrite { output, diff, remarks, file, flags } => crate::rewrite::run(
            Program { files: vec![file], flags },
            output.as_deref(),
            diff,
            remarks,
        ),
        Command::Cc { command } => crate::launcher::run(&command),
        Command::Equiv(arguments) => crate::equivalence::run(arguments),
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

pub struct Job {
    pub program: Program,
    pub session: Session,
}

impl Job {
    fn open(program: Program) -> Result<Job> {
        Ok(Job { session: input::open(&program)?, program })
    }

    /// Prints diagnostics, and gives the exit status that they call for.
    pub fn report(&self, found: &[Diagnostic]) -> ExitCode {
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

    fn check(
        &self,
        parameters: &[(String, f64)],
        limits: Limits,
        json: bool,
        gpu: bool,
    ) -> Result<ExitCode> {
        let is_from_link = self.program.files.iter().any(|path| input::link_in(path).is_some());
        let found = match gpu {
            true => self.session.check_gpu(parameters, limits),
            false => {
                self.session.check_on(Some(&mut Installed::new(is_from_link)), parameters, limits)
            }
        };
        let texts = found.functions.iter().map(|it| comparison::Text(it).to_string());
        match json {
            true => output::print(serde_json::to_string_pretty(&found)? + "\n")?,
            false => output::print(texts.collect::<String>())?,
        }
        Ok(self.report(&found.diagnostics))
    }

    fn emit_driver(&self, request: &WorkloadRequest, path: Option<&Path>) -> Result<ExitCode> {
        let driver = self.session.kernel_driver(request);
        let (workload, status) = (&driver.workload, self.report(&driver.workload.diagnostics));
        let Some(text) = &driver.text else { return Ok(status) };
        if let Some(name) = request.function.as_ref().filter(|&name| *name != workload.function) {
            bail!("a driver cannot call `{name}`; there are: {}", workload.functions.join(", "));
        }
        let is_known = |name: &String| workload.sizes.iter().any(|size| size.name == *name);
        if let Some(name) = request.sizes.keys().find(|name| !is_known(name)) {
            bail!("`{}` takes no integer `{name}`", workload.function);
        }
        output::write(path, text.as_bytes()).map(|()| status)
    }

    fn emit(
        &self,
        target: Target,
        path: Option<&Path>,
        after: Option<&str>,
        request: &WorkloadRequest,
    ) -> Result<ExitCode> {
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
            Target::Cuda => self.write(self.session.emit_gpu(GpuLanguage::Cuda, false), path),
            Target::Wgsl => self.write(self.session.emit_gpu(GpuLanguage::Wgsl, false), path),
            Target::Wasm => {
                let (diagnostics, module) = self.session.emit_wasm();
                let status = self.report(&diagnostics);
                module.map_or(Ok(()), |module| output::write(path, &module)).map(|()| status)
            }
            Target::Low => {
                let pass = after.or(scoplab_pipeline::pass_names().pop());
                let (diagnostics, text) = self.session.emit_low(pass.filter(|&it| it != "all"));
                let status = self.report(&diagnostics);
                text.map_or(Ok(()), |text| output::write(path, text.as_bytes())).map(|()| status)
            }
            Target::Driver => self.emit_driver(request, path),
            Target::Jscop => self.emit_text(TextTarget::Jscop, path),
            Target::PollyJscop => self.emit_text(TextTarget::PollyJscop, path),
            Target::Script => self.emit_text(TextTarget::Script, path),
            Target::Dot => self.emit_text(TextTarget::Dot, path),
        }
    }

    fn emit_text(&self, target: TextTarget, path: Option<&Path>) -> Result<ExitCode> {
        self.write(self.session.emit(target), path)
    }

    fn write(&self, listing: Listing, path: Option<&Path>) -> Result<ExitCode> {
        let status = self.report(&listing.diagnostics);
        if !has_errors(&listing.diagnostics) {
            output::write(path, listing.text().as_bytes())?;
        }
        Ok(status)
    }
}
