//! The programs of one kernel, in a folder under `target/bench`. The names of cached files hold a
//! digest of all that they were made from.

use std::collections::BTreeMap;
use std::fmt;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::bench::Options;
use crate::bench::contestant::Contestant;
use crate::bench::kernel::{self, Kernel};
use crate::bench::results::Results;
use crate::paths;
use crate::process::{Run, command};

const UNOPTIMIZED: &str = "unoptimized.json";

#[derive(Clone, Copy)]
pub enum Failure {
    NotBuilt,
    Crashed,
    OutOfTime,
    WrongResult,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Failure::NotBuilt => "no build",
            Failure::Crashed => "crashed",
            Failure::OutOfTime => "too slow",
            Failure::WrongResult => "WRONG",
        })
    }
}

pub struct Arena<'a> {
    pub kernel: &'a Kernel,
    compilers: &'a BTreeMap<Contestant, PathBuf>,
    options: &'a Options,
    /// Holds what each compiler printed.
    folder: PathBuf,
    /// Holds what also depends on the sizes: the driver, the programs, results and times.
    sized_folder: PathBuf,
    failures: BTreeMap<Contestant, Failure>,
}

impl<'a> Arena<'a> {
    pub fn new(
        kernel: &'a Kernel,
        compilers: &'a BTreeMap<Contestant, PathBuf>,
        options: &'a Options,
    ) -> Result<Self> {
        let folder = paths::target().join("bench").join(&kernel.name);
        let workload = kernel.workload(options.scale, &options.sizes)?;
        let driver = fs::read(kernel::folder().join("driver.c"))?;
        let sized_folder = folder.join(digest((&kernel.text, &workload, driver)));
        fs::create_dir_all(&sized_folder)?;
        fs::write(sized_folder.join("workload.h"), workload)?;
        Ok(Arena { kernel, compilers, options, folder, sized_folder, failures: BTreeMap::new() })
    }

    fn limit(&self) -> Duration {
        Duration::from_secs(self.options.limit)
    }

    fn file(&self, contestant: Contestant, suffix: &str) -> PathBuf {
        self.sized_folder.join(contestant.name() + suffix)
    }

    pub fn build(&mut self) -> Result<()> {
        let driver = self.sized_folder.join("driver.o");
        if !driver.exists() {
            let mut gcc = command("gcc");
            // A warm kernel's arrays are small: compiling its driver takes longer than running it.
            gcc.arg(if self.kernel.is_warm() { "-O0" } else { "-O2" });
            gcc.args(["-c", "-I"]).arg(&self.sized_folder).arg("-o").arg(&driver);
            gcc.arg(kernel::folder().join("driver.c")).read()?;
        }
        for &contestant in self.compilers.keys() {
            let failure = self.build_one(contestant).unwrap_or_else(|error| {
                eprintln!("{} by {}: {error:#}", self.kernel.name, contestant.name());
                Some(Failure::NotBuilt)
            });
            self.failures.extend(failure.map(|failure| (contestant, failure)));
        }
        Ok(())
    }

    fn build_one(&self, contestant: Contestant) -> Result<Option<Failure>> {
        let Some(source) = contestant.source(self.kernel) else { return Ok(None) };
        let program = &self.compilers[&contestant];
        let mut compiler = contestant.compiler(program, &self.options.flags);
        let mut name = contestant.name();
        if !contestant.is_ours() {
            let version = fs::metadata(program)?.modified()?;
            name += &format!("-{}", digest((fs::read(&source)?, format!("{compiler:?}"), version)));
        }
        let output = self.folder.join(format!("{name}.{}", contestant.output_extension()));
        let gave_up = self.folder.join(format!("{name}.over-{}s", self.options.limit));
        let is_cached = !contestant.is_ours() && output.exists();
        if !contestant.is_ours() && !is_cached && gave_up.exists() {
            return Ok(Some(Failure::OutOfTime));
        }
        if !is_cached {
            let Some(text) = compiler.arg(source).args(["-o", "-"]).read_within(self.limit())?
            else {
                fs::write(gave_up, "")?;
                return Ok(Some(Failure::OutOfTime));
            };
            fs::write(&output, text)?;
        }
        let executable = self.file(contestant, "");
        if !is_cached || !executable.exists() {
            // clang's assembly has directives that only its own assembler knows.
            let mut linker =
                command(if contestant.is_ours() { "gcc".as_ref() } else { program.as_path() });
            linker.arg(self.sized_folder.join("driver.o")).arg(output).arg("-o").arg(executable);
            linker.args(contestant.link_flags()).arg("-lm").read()?;
        }
        Ok(None)
    }

    /// Runs a contestant once, and checks what it computed.
    pub fn time(&self, contestant: Contestant, round: u32) -> Result<Result<f64, Failure>> {
        let results = match self.execute(contestant, round)? {
            Ok(results) => results,
            Err(failure) => return Ok(Err(failure)),
        };
        let is_right =
            results.agree_with(&self.reference()?) || results.agree_with(&self.unoptimized()?);
        Ok(if is_right { Ok(results.seconds) } else { Err(Failure::WrongResult) })
    }

    fn execute(&self, contestant: Contestant, round: u32) -> Result<Result<Results, Failure>> {
        if let Some(&failure) = self.failures.get(&contestant) {
            return Ok(Err(failure));
        }
        let mut program = command(self.file(contestant, ""));
        // The round picks one core, where a thread would spin through the other's time slice.
        if contestant != Contestant::OursThreads && !self.options.flags.contains("--threads") {
            program.arg(round.to_string());
        }
        match program.env("OPENBLAS_NUM_THREADS", "1").read_within(self.limit()) {
            Ok(Some(text)) => {
                fs::write(self.file(contestant, ".json"), &text)?;
                Ok(Ok(Results::parse(&text)?))
            }
            Ok(None) => Ok(Err(Failure::OutOfTime)),
            Err(_) => Ok(Err(Failure::Crashed)),
        }
    }

    fn reference(&self) -> Result<Results> {
        let unoptimized = fs::read_to_string(self.sized_folder.join(UNOPTIMIZED));
        match unoptimized.or_else(|_| fs::read_to_string(self.file(Contestant::Gcc, ".json"))) {
            Ok(text) => Results::parse(&text),
            Err(_) => (self.execute(Contestant::Gcc, 0)?.ok())
                .with_context(|| format!("gcc gave no results for {}", self.kernel.name)),
        }
    }

    /// The results without optimization, which are slow to get. They settle a disagreement with
    /// gcc, whose vectorizer has faults too, and are the reference from then on.
    fn unoptimized(&self) -> Result<Results> {
        let (record, executable) =
            (self.sized_folder.join(UNOPTIMIZED), self.sized_folder.join("unoptimized"));
        if !record.exists() {
            let source = Contestant::Gcc.source(self.kernel).context("the kernel has no source")?;
            let mut gcc = command("gcc");
            gcc.arg(self.sized_folder.join("driver.o")).arg(source).arg("-o").arg(&executable);
            gcc.arg("-lm").read()?;
            fs::write(&record, command(executable).read()?)?;
        }
        Results::parse(&fs::read_to_string(record)?)
    }

    pub fn recorded_time(&self, contestant: Contestant) -> Option<f64> {
        fs::read_to_string(self.file(contestant, ".seconds")).ok()?.parse().ok()
    }

    pub fn record_time(&self, contestant: Contestant, seconds: f64) -> Result<()> {
        Ok(fs::write(self.file(contestant, ".seconds"), seconds.to_string())?)
    }
}

fn digest(contents: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
}
