//! Reads C source text into a [`Program`].

mod arithmetic;
mod ast;
mod empty_body;
mod errno;
mod fortran;
mod gaps;
mod input;
pub mod limits;
mod lower;
mod omission;
mod optimize;
pub mod outline;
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
pub use omission::{Omission, Omitted, Purpose};
use outline::Outline;
use preprocess::Files;
use repair::Evidence;
use report::Report;
use scoplab_ir::{Diagnostic, Program, SourceMap, Span};
use unit::Manner;

#[derive(Clone, Debug)]
pub struct Compilation {
    /// Whatever was understood. A function with errors has no body.
    pub program: Program,
    /// File `k` is the `k`-th source given; included files follow.
    pub sources: SourceMap,
    /// Each omission is a warning here; see [`Compilation::diagnostics_for`].
    pub diagnostics: Vec<Diagnostic>,
    pub omissions: Vec<Omission>,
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
    /// The induction variable of a loop.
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
        let files = Files::new(options, includes, &repairs);
        let (compilation, evidence, _) = attempt(sources, options, Manner::default(), files);
        if attempts == repair::MAX_ATTEMPTS
            || !repair::add_next(&compilation, &evidence, &mut repairs)
        {
            return compilation;
        }
        attempts += 1;
    }
}

/// Compiles one file as it stands, with no repairs, and tells how its text became the program.
/// If it `is_trusted`, a declaration with an error is only left out.
pub fn compile_with_outline(
    source: Source,
    options: &Options,
    includes: &dyn IncludeResolver,
    is_trusted: bool,
) -> (Compilation, Outline) {
    let (repairs, manner) = (HashMap::new(), Manner { is_traced: true, is_trusted });
    let (compilation, _, outline) =
        attempt(&[source], options, manner, Files::new(options, includes, &repairs));
    (compilation, outline)
}

fn attempt(
    sources: &[Source],
    options: &Options,
    manner: Manner,
    mut files: Files,
) -> (Compilation, Evidence, Outline) {
    let (mut outline, mut fortran) = (Outline::default(), None);
    let mut evidence = Evidence::default();
    let mut report = Report::default();
    let ids: Vec<_> = sources.iter().map(|source| files.add(&source.name, &source.text)).collect();
    let (mut units, mut inferences) = (Vec::new(), Vec::new());
    let mut outer_pragmas = Vec::new();
    for file in ids {
        let mut parsed = unit::read(file, options, manner, &mut files, &mut report);
        fortran = fortran.or(parsed.fortran);
        if let Some((trace, tokens)) = parsed.trace {
            let (pieces, is_snippet) =
                (parsed.unit.pieces.clone(), snippet::is_snippet(&parsed.unit));
            outline = Outline { tokens, pieces, trace, is_snippet, ..outline };
        }
        evidence.fences.extend(parsed.fences);
        evidence.has_snippet |= snippet::is_snippet(&parsed.unit);
        outer_pragmas.extend(parsed.unit.items.iter().flat_map(ast::Item::lone_pragmas).cloned());
        let name =
            if units.is_empty() { "kernel".into() } else { format!("kernel{}", units.len() + 1) };
        inferences.extend(snippet::complete(&mut parsed.unit, &name, &mut report));
        units.push(parsed.unit);
    }
    report.absorb(files.report);
    let (program, scopes) = errno::with_observed_calls(&mut report, |math, report| {
        let mut linker = Linker::new(&units, &files.sources);
        (linker.math, linker.scope_trace) = (math, manner.is_traced.then(Default::default));
        units.iter().for_each(|unit| lower::lower(unit, &mut linker, report));
        let (math, scopes) = (std::mem::take(&mut linker.math), linker.scope_trace.take());
        (math, (linker.finish(report), scopes))
    });
    outline.scopes = scopes.unwrap_or_default();
    let omissions = report.omissions.clone();
    let mut diagnostics = report.finish();
    if let Some(error) = fortran.filter(|_| diagnostics.iter().any(Diagnostic::is_error)) {
        diagnostics = vec![error];
    }
    let sources = files.sources;
    let compilation =
        Compilation { program, sources, diagnostics, omissions, inferences, outer_pragmas };
    (compilation, evidence, outline)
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
    let diagnostics = compilation.diagnostics_for(Purpose::Build(None));
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        let position = compilation.sources.start(error.span);
        panic!("{}:{}: {}", position.line, position.column, error.message);
    }
    compilation.program
}
