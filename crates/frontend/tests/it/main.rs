mod errors;
mod files;
mod limits;
mod mutations;
mod opaque;
mod pasting;
mod platform;
mod programs;
mod snippets;

use std::fs;
use std::path::Path;

use scoplab_frontend::{Compilation, Purpose, compile_text};
use scoplab_ir::{Severity, verify};

/// The C files of a folder of the repository, with their paths.
fn c_files(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder));
    let paths = entries.unwrap().map(|entry| entry.unwrap().path().display().to_string());
    let read = |path: String| (path.clone(), fs::read_to_string(path).unwrap());
    let mut files: Vec<_> = paths.filter(|path| path.ends_with(".c")).map(read).collect();
    files.sort();
    assert!(!files.is_empty(), "{folder} has no C files");
    files
}

/// Compiles any text, and checks what must hold whether or not it has errors.
fn compile_checked(text: &str) -> Compilation {
    let compilation = std::panic::catch_unwind(|| compile_text(text));
    let compilation = compilation.unwrap_or_else(|_| panic!("a panic on:\n{text}"));
    if let Err(fault) = verify(&compilation.program) {
        panic!("{} in:\n{text}", fault.message);
    }
    for span in compilation.diagnostics.iter().map(|diagnostic| diagnostic.span) {
        let file = compilation.sources.files[span.file].text();
        assert!(file.get(span.start as usize..span.end as usize).is_some(), "{span:?} in:\n{text}");
    }
    compilation
}

/// Each diagnostic of a severity, for a command that compiles all, as `line:column message`.
fn messages(compilation: &Compilation, severity: Severity) -> Vec<String> {
    let diagnostics = compilation.diagnostics_for(Purpose::Build(None));
    let selected = diagnostics.iter().filter(|it| it.severity == severity);
    let describe = |diagnostic: &scoplab_ir::Diagnostic| {
        let position = compilation.sources.start(diagnostic.span);
        format!("{}:{} {}", position.line, position.column, diagnostic.message)
    };
    selected.map(describe).collect()
}

fn errors(text: &str) -> Vec<String> {
    messages(&compile_checked(text), Severity::Error)
}

/// The program of a text that has no errors, as C.
fn printed(text: &str) -> String {
    let compilation = compile_checked(text);
    assert_eq!(messages(&compilation, Severity::Error), [""; 0], "in:\n{text}");
    scoplab_ir::print::program(&compilation.program).text
}
