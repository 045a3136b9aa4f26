//! Reads C source text into a [`Program`].

mod input;

pub use input::{IncludeResolver, NoIncludes, Options, Source, decode};
use scoplab_ir::{Diagnostic, Program, SourceFile, SourceMap, Span};

/// The largest source file, in bytes.
pub const MAX_FILE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Compilation {
    /// Whatever was understood. A function with errors has no body.
    pub program: Program,
    /// File `k` is the `k`-th source given; included files follow.
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// The declarations made up for a bare snippet; empty for a whole program.
    pub inferences: Vec<Inference>,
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
    files: &[Source],
    _options: &Options,
    _includes: &dyn IncludeResolver,
) -> Compilation {
    let files = files.iter().map(|file| SourceFile::new(&file.name, &file.text)).collect();
    let start = Span { file: scoplab_ir::FileId(0), start: 0, end: 0 };
    let diagnostics = vec![Diagnostic::error(start, "the C parser is not written yet")];
    let (program, sources) = (Program::default(), SourceMap { files });
    Compilation { program, sources, diagnostics, inferences: Vec::new() }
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
