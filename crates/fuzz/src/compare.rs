//! Runs kernels on the engines, and compares each with the interpreter on the source as written.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use scoplab_pipeline::report::Severity;
use scoplab_pipeline::{FloatingPoint, Host, Input, Options, Session, TextFile};

use crate::coverage::{Coverage, seed_in, with_marks};
use crate::engine::{Engine, Subject, interpret};
use crate::family::Family;
use crate::gpu;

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

pub fn attempt<T>(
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

fn session_of<K: Family>(kernels: &[K], options: &Options) -> Session {
    let options = Options { script: K::script(kernels), ..options.clone() };
    let input = Input { files: vec![TextFile::new("input.c", K::program(kernels))], options };
    Session::new(input, Host::default())
}

/// The session of some kernels, and the first error in their script.
pub fn open<K: Family>(kernels: &[K], options: &Options) -> (Session, Option<String>) {
    let session = session_of(kernels, options);
    let mut errors = session.diagnostics().into_iter().filter(|it| it.severity == Severity::Error);
    let refusal = errors.find(|it| it.range.file == "<script>").map(|it| it.message);
    (session, refusal)
}

/// `expected` is the [`Reference`](crate::family::Reference) output of each kernel in turn.
pub fn compare<K: Family>(
    kernels: &[K],
    expected: &str,
    options: &Options,
    engines: &[Engine],
) -> Result<Coverage, Failure> {
    let is_gpu = |engine: &Engine| matches!(engine, Engine::Gpu | Engine::Cuda);
    let (on_gpu, engines): (Vec<_>, Vec<_>) = engines.iter().copied().partition(is_gpu);
    let mut coverage = Coverage::default();
    if let Some(&first) = on_gpu.first() {
        let mapped = attempt(Some(first), || {
            gpu::map(&session_of(kernels, options), kernels[0].seed() / K::BATCH)
        })?;
        for engine in on_gpu {
            let output = attempt(Some(engine), || gpu::run(&mapped, engine, &mut coverage))?;
            agree(engine, expected, &output)?;
        }
    }
    if engines.is_empty() {
        return Ok(coverage);
    }
    let source = K::program(kernels);
    let session = attempt(None, || {
        let (session, refusal) = open(kernels, options);
        let diagnostics = session.diagnostics();
        match (diagnostics.iter().find_map(|it| it.message.split_once("internal error")), refusal) {
            (Some((_, rest)), _) => {
                anyhow::bail!("{}", rest.split_once(": ").map_or(rest, |it| it.1))
            }
            (None, Some(refusal)) => anyhow::bail!("the script is refused: {refusal}"),
            (None, None) => Ok(session),
        }
    })?;
    let (optimized, sources) = (session.optimized_program(), session.sources());
    let subject = Subject {
        source: &source,
        input: session.input(),
        sources,
        optimized,
        threads: options.threads,
        contracts: options.fp == FloatingPoint::Contract,
    };
    for engine in engines {
        if engine == Engine::Prover {
            coverage.proved = attempt(Some(engine), || crate::prover::prove(&session))?;
            continue;
        }
        let output = attempt(Some(engine), || match engine {
            Engine::Interpreter => Ok(coverage.note_marks(&interpret(&with_marks(optimized))?)),
            _ => subject.run(engine, &mut |module| coverage.note_operations(module)),
        })?;
        agree(engine, expected, &output)?;
    }
    Ok(coverage)
}

fn agree(engine: Engine, expected: &str, output: &str) -> Result<(), Failure> {
    if output == expected {
        return Ok(());
    }
    let differing = expected.lines().zip(output.lines()).find(|(wanted, got)| wanted != got);
    let culprit = differing.and_then(|(wanted, _)| seed_in(wanted));
    Err(Failure { engine: Some(engine), message: "the results differ".into(), culprit })
}
