//! The ways to run a program.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use scoplab_codegen::{Cpu, FloatMode, Machine, Target, low, wasm, x86};
use scoplab_interpreter::{Capture, Limits};
use scoplab_ir::{Program, SourceMap};
use scoplab_pipeline::{Host, Input};
use wait_timeout::ChildExt;

use crate::program::GUARD;

const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Engine {
    /// gcc, on the source
    Gcc,
    /// The interpreter, on the optimized program
    Interpreter,
    /// gcc, on the emitted C
    C,
    /// gcc, on the source after `rewrite`
    Rewrite,
    /// The prover of `scoplab equiv`, on the source and the emitted C
    Prover,
    Sse2,
    Avx2,
    Avx512,
    #[value(name = "avx512icl")]
    Avx512Icl,
    Zen4,
    /// Node, on the wasm module
    Wasm,
    /// The interpreter, on the simulation of a small GPU
    Gpu,
    /// g++, on the emitted CUDA with a stand-in for its runtime
    Cuda,
}

impl Engine {
    pub fn is_available(self) -> bool {
        match self {
            Engine::Interpreter | Engine::Gcc | Engine::Rewrite | Engine::C | Engine::Gpu => true,
            Engine::Cuda => Command::new("g++").arg("--version").output().is_ok(),
            Engine::Prover => true,
            Engine::Wasm => Command::new("node").arg("--version").output().is_ok(),
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Engine::Sse2 => true,
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Engine::Avx2 => is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma"),
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Engine::Avx512 => {
                is_x86_feature_detected!("avx512vl") && is_x86_feature_detected!("avx512bw")
            }
            // Every processor that has this one has the other subsets.
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            Engine::Avx512Icl | Engine::Zen4 => is_x86_feature_detected!("avx512bitalg"),
            #[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
            _ => false,
        }
    }
}

/// A program before and after optimization.
pub struct Subject<'a> {
    pub source: &'a str,
    pub input: &'a Input,
    pub sources: &'a SourceMap,
    pub optimized: &'a Program,
    pub threads: bool,
    pub contracts: bool,
}

impl Subject<'_> {
    pub fn lower(&self, machine: Machine) -> low::Module {
        let float_mode = if self.contracts { FloatMode::Contract } else { FloatMode::Strict };
        scoplab_codegen::compile(self.optimized, &Target { machine, float_mode })
    }

    /// What the program prints. `inspect` sees the low IR, if the engine has any.
    pub fn run(&self, engine: Engine, inspect: &mut dyn FnMut(&low::Module)) -> Result<String> {
        let cpu = match engine {
            Engine::Interpreter => return interpret(self.optimized),
            Engine::Gcc => return native("source.c", self.source, false),
            Engine::C => {
                return native(
                    "emitted.c",
                    &scoplab_ir::print::program(self.optimized).text,
                    self.threads,
                );
            }
            Engine::Rewrite => return self.rewritten(),
            Engine::Wasm => return self.in_node(),
            Engine::Gpu | Engine::Cuda => unreachable!("they run the mapped program"),
            Engine::Prover => bail!("the prover runs no whole program"),
            Engine::Sse2 => Cpu::Sse2,
            Engine::Avx2 => Cpu::Avx2,
            Engine::Avx512 => Cpu::Avx512,
            Engine::Avx512Icl => Cpu::Avx512Icl,
            Engine::Zen4 => Cpu::Zen4,
        };
        let module = self.lower(Machine::X86(cpu));
        inspect(&module);
        let listing = x86::emit(self.optimized, self.sources, &module, cpu, x86::Syntax::Att);
        native("emitted.s", &listing.to_string(), self.threads)
    }

    /// Without OpenMP, since the kernels' own pragmas stay and may race, and without scripts,
    /// which name the loops of whole SCoPs.
    fn rewritten(&self) -> Result<String> {
        let mut input = self.input.clone();
        (input.options.threads, input.options.script) = (false, None);
        let report = scoplab_pipeline::rewrite(input, Host::default()).report;
        if let Some(fault) =
            report.diagnostics.iter().find(|it| it.message.contains("internal error"))
        {
            bail!("{}", fault.message);
        }
        native("rewritten.c", &report.text.context("the file is refused")?, false)
    }

    fn in_node(&self) -> Result<String> {
        let binary = wasm::emit(self.optimized, &self.lower(Machine::Wasm));
        let folder = tempfile::tempdir()?;
        fs::write(
            folder.path().join("module.wasm"),
            binary.map_err(|error| anyhow!(error.message))?.bytes,
        )?;
        fs::write(folder.path().join("run.mjs"), include_str!("run-wasm.mjs"))?;
        output(Command::new("node").args(["run.mjs", "module.wasm"]), folder.path())
    }
}

pub fn limits() -> Limits {
    Limits { steps: 400_000_000, ..Limits::default() }
}

pub fn interpret(program: &Program) -> Result<String> {
    let options = scoplab_interpreter::Options { limits: limits(), ..Default::default() };
    let mut capture = Capture::default();
    scoplab_interpreter::run(program, &options, &mut capture)
        .map_err(|fault| anyhow!(fault.diagnostic.message))?;
    Ok(String::from_utf8_lossy(&capture.stdout).into_owned())
}

pub fn native(name: &str, text: &str, threads: bool) -> Result<String> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join(name), text)?;
    fs::write(folder.path().join("guard.c"), GUARD)?;
    let mut gcc = Command::new("gcc");
    gcc.args(["-O0", "-w", "-pipe", "-ffp-contract=off", name, "guard.c", "-o", "program", "-lm"]);
    if name.ends_with(".cc") {
        fs::write(
            folder.path().join("cuda_runtime.h"),
            include_str!("../../../tests/gpu/stand-in/cuda_runtime.h"),
        )?;
        gcc.args(["-I.", "-lstdc++"]);
    }
    output(gcc.args(threads.then_some("-fopenmp")), folder.path()).context("gcc failed")?;
    let mut program = Command::new(folder.path().join("program"));
    output(program.env("OMP_NUM_THREADS", "3").env("OMP_WAIT_POLICY", "passive"), folder.path())
}

/// What a command prints, if it succeeds in time.
fn output(command: &mut Command, folder: &Path) -> Result<String> {
    let (stdout, stderr) = (folder.join("stdout"), folder.join("stderr"));
    command.current_dir(folder).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    let mut child =
        command.spawn().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let Some(status) = child.wait_timeout(PATIENCE)? else {
        child.kill().and_then(|()| child.wait())?;
        bail!("it did not end");
    };
    if !status.success() {
        let complaint = fs::read_to_string(stderr)?;
        let first = complaint.lines().find(|line| line.contains("rror")).unwrap_or(&complaint);
        bail!("{status}: {first}");
    }
    Ok(fs::read_to_string(stdout)?)
}
