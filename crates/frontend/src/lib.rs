//! Reads C source text into a [`Program`].

mod arithmetic;
mod ast;
mod empty_body;
mod errno;
mod input;
pub mod limits;
mod lower;
mod optimize;
mod parse;
mod preprocess;
mod repair;
mod report;
mod snippet;
mod text;
mod unit;

use std::collections::HashMap;

pub use input::{IncludeResolver, NoIncludes, OPTIONS_FILE, Options, Source, decode};
pub use limits::MAX_FILE_BYTES;
use lower::Linker;
use preprocess::Files;
use repair::Evidence;
use report::Report;
use scoplab_ir::{Diagnostic, Program, SourceMap, Span};

#[derive(Clone, Debug)]
pub struct Compilation {
    /// Whatever was understood. A function with errors has no body.
    pub program: Program,
    /// File `k` is the `k`-th source given; included files follow.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// The declarations made up for a bare snippet; empty for a whole program.
    pub inferences: Vec<Inference>,
    /// The text after each `#pragma` that stands between declarations, outside any function.
    pub outer_pragmas: Vec<(String, Span)>,
}

impl Compilation {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A name that a bare snippet uses without declaring it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inference {
    pub name: String,
    pub role: Role,
    /// As C: `double A[N][N + 1]`.
    pub declaration: String,
    /// The name's first use.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An integer that is only read.
    Parameter,
    /// The counter of a loop.
    Iterator,
    /// A number that is only read, and never as a bound or a subscript.
    Scalar,
    /// A number that is assigned. It is a global, so that its last value can be seen.
    Result,
    Array,
    /// A function that is called but not defined.
    Function,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Parameter => "parameter",
            Role::Iterator => "iterator",
            Role::Scalar => "scalar",
            Role::Result => "result",
            Role::Array => "array",
            Role::Function => "function",
        }
    }
}

/// Compiles each file as a translation unit, and links them.
pub fn compile(
    sources: &[Source],
    options: &Options,
    includes: &dyn IncludeResolver,
) -> Compilation {
    let (mut repairs, mut attempts) = (HashMap::new(), 1);
    loop {
        let (compilation, evidence) =
            attempt(sources, options, Files::new(options, includes, &repairs));
        if attempts == repair::MAX_ATTEMPTS
            || !repair::add_next(&compilation, &evidence, &mut repairs)
        {
            return compilation;
        }
        attempts += 1;
    }
}

fn attempt(sources: &[Source], options: &Options, mut files: Files) -> (Compilation, Evidence) {
    let mut evidence = Evidence::default();
    let mut report = Report::default();
    let ids: Vec<_> = sources.iter().map(|source| files.add(&source.name, &source.text)).collect();
    let (mut units, mut inferences) = (Vec::new(), Vec::new());
    let mut outer_pragmas = Vec::new();
    for file in ids {
        let mut parsed = unit::read(file, options, &mut files, &mut report);
        evidence.fences.extend(parsed.fences);
        evidence.has_snippet |= snippet::is_snippet(&parsed.unit);
        outer_pragmas.extend(parsed.unit.items.iter().flat_map(ast::Item::lone_pragmas).cloned());
        let name =
            if units.is_empty() { "kernel".into() } else { format!("kernel{}", units.len() + 1) };
        inferences.extend(snippet::complete(&mut parsed.unit, &name, &mut report));
        units.push(parsed.unit);
    }
    report.absorb(files.report);
    let program = errno::with_observed_calls(&mut report, |math, report| {
        let mut linker = Linker::new(&units, &files.sources);
        linker.math = math;
        units.iter().for_each(|unit| lower::lower(unit, &mut linker, report));
        (std::mem::take(&mut linker.math), linker.finish(report))
    });
    let diagnostics = report.finish();
    (
        Compilation { program, sources: files.sources, diagnostics, inferences, outer_pragmas },
        evidence,
    )
}

/// Compiles one file named `input.c`, with no options.
pub fn compile_text(text: &str) -> Compilation {
    compile(&[Source::new("input.c", text)], &Options::default(), &NoIncludes)
}

/// For tests: the program of a text that has no errors.
///
/// # Panics
/// With the first error, if it has one.
pub fn program_of(text: &str) -> Program {
    let compilation = compile_text(text);
    if let Some(error) = compilation.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        let position = compilation.sources.start(error.span);
        panic!("{}:{}: {}", position.line, position.column, error.message);
    }
    compilation.program
}
