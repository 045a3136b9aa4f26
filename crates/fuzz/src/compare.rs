//! Runs kernels on the engines, and compares each with the interpreter on the source as written.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use scoplab_pipeline::{Host, Input, Options, Session, TextFile};

use crate::coverage::{Coverage, seed_in, with_marks};
use crate::engine::{Engine, Subject, interpret};
use crate::kernel::{self, Kernel};

#[derive(Clone, Debug)]
pub struct Failure {
    /// `None` if the optimizer itself failed.
    pub engine: Option<Engine>,
    pub message: String,
    /// The seed of the first kernel whose result differs, if that is what happened.
    pub culprit: Option<u64>,
}

impl Failure {
    /// The same for failures that probably have one cause.
    pub fn signature(&self) -> (Option<Engine>, String) {
        (self.engine, self.message.chars().filter(|it| !it.is_ascii_digit()).take(28).collect())
    }
}

thread_local! {
    /// Inside an attempt, where its panic is described.
    static PANIC: RefCell<Option<String>> = RefCell::default();
}

/// Silences the panics that are reported as failures.
fn record_panics() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| match PANIC.take() {
        Some(_) => PANIC.set(Some(
            info.to_string().replace('\n', " ").replace("panicked at crates/", "panic: "),
        )),
        None => usual(info),
    }));
}

fn attempt<T>(
    engine: Option<Engine>,
    work: impl FnOnce() -> anyhow::Result<T>,
) -> Result<T, Failure> {
    static HOOK: Once = Once::new();
    HOOK.call_once(record_panics);
    PANIC.set(Some(String::new()));
    let (outcome, panic) = (panic::catch_unwind(AssertUnwindSafe(work)), PANIC.take());
    let message = match outcome {
        Ok(Ok(result)) => return Ok(result),
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => panic.unwrap_or_default(),
    };
    Err(Failure { engine, message, culprit: None })
}

/// What a kernel prints, unless it is invalid or its behaviour is undefined.
pub fn reference(kernel: &Kernel) -> anyhow::Result<String> {
    let compilation =
        scoplab_frontend::compile_text(&kernel::program(std::slice::from_ref(kernel)));
    match compilation.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => anyhow::bail!("invalid: {}", error.message),
        None => interpret(&compilation.program),
    }
}

/// `expected` is the [`reference`] of each kernel in turn.
pub fn compare(
    kernels: &[Kernel],
    expected: &str,
    options: &Options,
    engines: &[Engine],
) -> Result<Coverage, Failure> {
    let source = kernel::program(kernels);
    let input = Input { files: vec![TextFile::new("input.c", &source)], options: options.clone() };
    let session = Session::new(input, Host::default());
    attempt(None, || {
        let diagnostics = session.diagnostics();
        match diagnostics.iter().find_map(|it| it.message.split_once("internal error")) {
            Some((_, rest)) => anyhow::bail!("{}", rest.split_once(": ").map_or(rest, |it| it.1)),
            None => Ok(()),
        }
    })?;
    let (optimized, sources) = (session.optimized_program(), session.sources());
    let subject = Subject { source: &source, sources, optimized, threads: options.threads };
    let mut coverage = Coverage::default();
    for &engine in engines {
        let output = attempt(Some(engine), || match engine {
            Engine::Interpreter => Ok(coverage.note_marks(&interpret(&with_marks(optimized))?)),
            _ => subject.run(engine, &mut |module| coverage.note_vectors(module)),
        })?;
        if output != expected {
            let differing =
                expected.lines().zip(output.lines()).find(|(wanted, got)| wanted != got);
            let culprit = differing.and_then(|(wanted, _)| seed_in(wanted));
            return Err(Failure {
                engine: Some(engine),
                message: "the results differ".into(),
                culprit,
            });
        }
    }
    Ok(coverage)
}
