//! Runs a [`Program`], and stops it with a located message at any undefined behaviour.
//!
//! The program is compiled to a register bytecode, and every pointer names the object that it
//! points into. [`run`] runs `main`; [`check`] compares two programs on generated inputs.

pub mod cache;
mod check;
mod code;
mod compile;
mod fault;
pub mod inputs;
mod machine;
mod memory;
pub mod replay;
mod scalar;
mod watch;

pub use check::{CheckOptions, Comparison, Contents, Run, Sides, Snapshot, Values, Verdict, check};
pub use fault::{Fault, FaultKind};
use machine::Machine;
pub use memory::Origin;
use scoplab_ir::Program;
pub use scoplab_library::{Capture, Stream, System};
pub use watch::Conflict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// A step is about one operator or access; a machine does some 500 million in a second.
    pub steps: u64,
    pub call_depth: u32,
    /// For all objects and call frames together.
    pub memory_bytes: u64,
    pub output_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            steps: 10_000_000_000,
            call_depth: 1_000_000,
            memory_bytes: if usize::BITS < 64 { 1 << 30 } else { 2 << 30 },
            output_bytes: 256 << 20,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// What `main` gets after the program's name.
    pub arguments: Vec<String>,
    pub limits: Limits,
}

/// Runs `main`, and gives the exit status, from 0 to 255.
pub fn run(program: &Program, options: &Options, system: &mut dyn System) -> Result<i32, Fault> {
    let code = compile::compile(program, compile::Mode::Checked)?;
    Machine::new(program, &code, options.limits, system)?.run_main(&options.arguments)
}

/// Runs `main`. Gives its output, and the first two accesses whose order a marked loop does not keep.
pub fn run_watched(
    program: &Program,
    limits: Limits,
) -> Result<(Capture, Option<Conflict>), Fault> {
    let code = compile::compile(program, compile::Mode::Watched)?;
    let trial = inputs::Trial::of_main(program, &code, limits, None)?;
    Ok((trial.output, trial.watch.conflicts.first))
}

/// Whether the interpreter provides a function of the C library by this name.
pub fn is_library_function(name: &str) -> bool {
    scoplab_library::Function::named(name).is_some()
}

/// For tests: what a program prints on standard output.
///
/// # Panics
/// If it is stopped by a fault.
pub fn output_of(program: &Program) -> String {
    let mut capture = Capture::default();
    if let Err(Fault { diagnostic, .. }) = run(program, &Options::default(), &mut capture) {
        panic!("at byte {}: {}", diagnostic.span.start, diagnostic.message);
    }
    String::from_utf8_lossy(&capture.stdout).into_owned()
}

/// Runs `main` without its output, and tells `observe` of each access to memory that lies in a
/// global: that global, the offset, and whether it writes.
pub fn trace_globals(
    program: &Program,
    limits: Limits,
    observe: &mut dyn FnMut(scoplab_ir::GlobalId, u32, bool),
) -> Result<i32, Fault> {
    let (code, mut output) =
        (compile::compile(program, compile::Mode::Traced)?, Capture::default());
    let mut observer = |event: machine::Event| {
        if let machine::Event::Access { object, offset, write, .. } = event
            && let memory::Origin::Global(id) = object.origin
        {
            observe(id, offset, write);
        }
        true
    };
    let mut machine = Machine::new(program, &code, limits, &mut output)?;
    machine.observer = Some(&mut observer);
    machine.run_main(&[])
}
