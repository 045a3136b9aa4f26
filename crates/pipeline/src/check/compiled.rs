//! Holds compiled code against the interpreted original.
//!
//! A difference is first put down to the compiler. It is not where C lets the engines differ: in
//! the last bit of a math function, by a fused multiply-add, in addresses, or in the size of the
//! stack. Other builds on the same engine then tell the two causes apart.

use scoplab_codegen::{Effort, FloatMode, Machine, low};
use scoplab_interpreter::inputs::Inputs;
use scoplab_interpreter::{Run, Sides, Snapshot, Verdict};
use scoplab_ir::{FunctionId, Program};

use super::isolate::{Traits, isolate};
use super::native::{self, NativeCall, NativeResult};
use crate::report::{ComparisonOutcome, Engine, EngineResult};
use crate::{Cpu, Executable, FloatingPoint, Session};

/// Runs compiled code, which the pipeline cannot do by itself.
pub trait Engines {
    /// Why no code can run on this engine.
    fn refusal(&mut self, engine: Engine, cpu: Cpu) -> Option<String>;

    /// Whether a run that does not end is stopped.
    fn can_interrupt(&self) -> bool;

    /// Gives [`Executable::run`] an instance. The interpreter took `steps` for the original.
    fn run_wasm(&mut self, executable: &Executable, steps: u64) -> Result<Snapshot, Failure>;

    fn run_natively(&mut self, call: &NativeCall, steps: u64) -> Result<NativeResult, Failure>;
}

#[derive(Debug)]
pub enum Failure {
    /// The engine cannot run this.
    Unable(String),
    /// The code crashed or did not end.
    Stopped(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Build {
    Optimized,
    /// The same without fused multiply-adds.
    Unfused,
    Original,
}

pub(super) struct Runner<'a> {
    session: &'a Session,
    function: FunctionId,
    traits: Traits,
    /// Runs share their code, unless they give an `extern T a[]` different lengths.
    built: Vec<(Engine, Build, Program, low::Module)>,
}

impl<'a> Runner<'a> {
    pub fn new(session: &'a Session, function: FunctionId) -> Self {
        let traits = Traits::of(session.program(), function);
        Runner { session, function, traits, built: Vec::new() }
    }

    pub fn compare(
        &mut self,
        engines: &mut dyn Engines,
        engine: Engine,
        run: &Run,
    ) -> EngineResult {
        let (outcome, message) = match self.judge(engines, engine, run) {
            Ok(summary) => (ComparisonOutcome::Identical, summary),
            Err(Failure::Stopped(difference)) => (ComparisonOutcome::Different, difference),
            Err(Failure::Unable(reason)) => (ComparisonOutcome::Skipped, reason),
        };
        EngineResult { engine, outcome, message }
    }

    fn judge(
        &mut self,
        engines: &mut dyn Engines,
        engine: Engine,
        run: &Run,
    ) -> Result<String, Failure> {
        let (session, is_native) = (self.session, engine == Engine::X86);
        let interpreted = self.admit(engines, engine, run).map_err(Failure::Unable)?;
        let (function, inputs) = (self.function, run.inputs.as_ref());
        let reorders = session.options().fp == FloatingPoint::Fast;
        let coarse = reorders && self.traits.approximates_floats;
        let compare = |before: &Snapshot, after: &Result<Snapshot, Failure>, rounded| match after {
            Ok(after) => {
                let (program, snapshots) = (session.program(), [before, after]);
                Sides { program, function, inputs, snapshots, rounded, coarse }.compare()
            }
            Err(Failure::Stopped(why) | Failure::Unable(why)) => {
                Err(format!("the optimized program stopped: {why}"))
            }
        };
        let optimized = self.run(engines, engine, Build::Optimized, run);
        if let Err(Failure::Unable(reason)) = optimized {
            return Err(Failure::Unable(reason));
        }
        if let Ok(summary) = compare(interpreted, &optimized, reorders) {
            return Ok(summary);
        }

        let original = self.run(engines, engine, Build::Original, run).map_err(|failure| {
            let (Failure::Stopped(why) | Failure::Unable(why)) = failure;
            Failure::Unable(format!("the original stops there too: {why}"))
        })?;
        let reference =
            if is_native && self.traits.iterations_loosely { &original } else { interpreted };
        let fuses = is_native
            && session.options().fp != FloatingPoint::Strict
            && session.options().cpu != Cpu::Sse2;
        let difference = match compare(reference, &optimized, reorders || fuses) {
            Ok(summary) => return Ok(summary),
            Err(difference) => difference,
        };
        if fuses && optimized.is_ok() {
            let unfused = self.run(engines, engine, Build::Unfused, run);
            if compare(reference, &unfused, reorders).is_ok() {
                let reason = "it agrees only without fused multiply-adds, whose rounding grows";
                return Err(Failure::Unable(format!("{reason}: {difference}")));
            }
        }
        match self.traits.sees_addresses && compare(interpreted, &Ok(original), false).is_err() {
            true => Err(Failure::Unable("its results depend on addresses".into())),
            false => Err(Failure::Stopped(difference)),
        }
    }

    /// What to compare with, or why this run stays in the interpreter.
    fn admit<'r>(
        &self,
        engines: &mut dyn Engines,
        engine: Engine,
        run: &'r Run,
    ) -> Result<&'r Snapshot, String> {
        engines.refusal(engine, self.session.options().cpu).map_or(Ok(()), Err)?;
        if let Some(name) = self.traits.machine_query.as_ref().filter(|_| engine == Engine::X86) {
            return Err(format!("the program calls `{name}`, which would see the real machine"));
        }
        if run.verdict == Verdict::Different && !engines.can_interrupt() {
            return Err("code that is known to be wrong might never end".into());
        }
        run.reference.as_ref().ok_or_else(|| "the interpreter did not get to the end".into())
    }

    fn run(
        &mut self,
        engines: &mut dyn Engines,
        engine: Engine,
        build: Build,
        run: &Run,
    ) -> Result<Snapshot, Failure> {
        let (session, function, inputs) = (self.session, self.function, run.inputs.as_ref());
        let (program, module) = self.build(engine, build, inputs);
        if engine == Engine::X86 {
            return native::run(session, program, module, function, inputs, |call| {
                engines.run_natively(call, run.steps)
            });
        }
        let executable = Executable::new(program, module, inputs);
        engines.run_wasm(&executable.map_err(|it| Failure::Unable(it.message))?, run.steps)
    }

    fn build(
        &mut self,
        engine: Engine,
        build: Build,
        inputs: Option<&Inputs>,
    ) -> (&Program, &low::Module) {
        let options = self.session.options();
        let machine = if engine == Engine::X86 { options.machine() } else { Machine::Wasm };
        let whole = match build {
            Build::Original => self.session.program(),
            _ => &self.session.optimized_for(machine).program,
        };
        let mut program = isolate(whole, self.function, inputs);
        if engine == Engine::X86 {
            native::add_entries(&mut program, self.function);
        }
        let is_same = |it: &(Engine, Build, Program, _)| {
            let types = [&it.2, &program].map(|it| it.globals.values().map(|global| &global.ty));
            let [ours, theirs] = types;
            (it.0, it.1) == (engine, build) && ours.eq(theirs)
        };
        let position = self.built.iter().position(is_same).unwrap_or_else(|| {
            let mut target = options.target(machine);
            if build != Build::Optimized {
                target.float_mode = FloatMode::Strict;
            }
            let effort = if build == Build::Original {
                Effort::NONE
            } else {
                crate::stages::effort(self.session, machine)
            };
            let module = scoplab_codegen::compile_with(&program, &target, effort);
            self.built.push((engine, build, program, module));
            self.built.len() - 1
        });
        (&self.built[position].2, &self.built[position].3)
    }
}
