//! `scoplab cc`: a compiler launcher.
//!
//! The user's command runs first and unchanged, so its diagnostics, dependency files and exit
//! status are those of a plain build. Meanwhile its C files are preprocessed and rewritten. If any
//! has changed, the command runs again on those, in silence, and its output replaces the first.

mod arguments;
mod compiler;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, Result};
use arguments::{Argument, Kind};
use clap::Parser;
use compiler::Compiler;
use scoplab_pipeline::report::{LoopRemark, Severity};
use scoplab_pipeline::{Dialect, Options, TextFile, decode, rewrite_preprocessed};

use crate::flags::Flags;
use crate::rewrite;

#[derive(Parser)]
#[command(name = "SCOPLAB_FLAGS", no_binary_name = true)]
struct Environment {
    #[command(flatten)]
    flags: Flags,
}

pub fn run(command: &[OsString]) -> Result<ExitCode> {
    let (program, words) = command.split_first().context("no compiler is named")?;
    let flags = std::env::var("SCOPLAB_FLAGS").unwrap_or_default();
    let Environment { flags } = Environment::parse_from(flags.split_whitespace());
    let plain = Command::new(program).args(words).spawn();
    let mut plain = plain.with_context(|| format!("cannot run {}", program.display()))?;

    // A fault of ours must not fail a build that the compiler would pass.
    std::panic::set_hook(Box::new(|panic| {
        note(&format!("internal error, so nothing is rewritten: {panic}"))
    }));
    let attempt = std::panic::AssertUnwindSafe(|| Second::prepare(program, words, &flags));
    let second = std::panic::catch_unwind(attempt).unwrap_or(Ok(None));
    let mut status = plain.wait()?;
    match second {
        _ if !status.success() => {}
        Ok(Some(mut second)) => {
            if second.command.as_mut().is_some_and(|it| !it.status().is_ok_and(|it| it.success())) {
                note("the compiler refused the new loops, so nothing is rewritten");
                status = second.restore.status()?;
            } else if rewrite::wants_remarks() {
                rewrite::print_remarks(&second.remarks);
            }
        }
        Ok(None) => {}
        Err(why) => note(&format!("nothing is rewritten: {why}")),
    }
    Ok(exit_code(status))
}

/// A remark that is about no one loop.
fn note(message: &str) {
    if rewrite::wants_remarks() {
        eprintln!("scoplab: remark: {message}");
    }
}

/// As a shell gives it.
fn exit_code(status: ExitStatus) -> ExitCode {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ExitCode::from(128 + signal as u8);
    }
    ExitCode::from(status.code().unwrap_or(1) as u8)
}

/// The second run of the compiler.
struct Second {
    /// `None` if no file has changed.
    command: Option<Command>,
    /// The user's command once more, since a compiler that fails removes its output.
    restore: Command,
    remarks: Vec<LoopRemark>,
    _folder: tempfile::TempDir,
}

impl Second {
    /// `None` for a command that compiles no C.
    fn prepare(
        program: &OsStr,
        words: &[OsString],
        flags: &Flags,
    ) -> Result<Option<Second>, String> {
        if !words.iter().any(|word| {
            Path::new(word).extension() == Some("c".as_ref()) || word == "c" || word == "-xc"
        }) {
            return Ok(None);
        }
        let arguments =
            arguments::parse(words).map_err(|word| format!("`{word}` is not understood"))?;
        let folder = tempfile::tempdir().map_err(|error| error.to_string())?;
        let compiler = Compiler { program, arguments: &arguments, folder: folder.path() };
        let (options, dialect) = compiler.dialect()?;
        let mut options = flags.apply_to(options);
        options.threads &= words
            .iter()
            .any(|word| word.to_string_lossy().starts_with("-fopenmp") && word != "-fopenmp-simd");

        let (mut command, mut remarks, mut has_changed) = (compiler.quiet(), Vec::new(), false);
        let mut language: &[OsString] = &[];
        for (position, Argument { kind, words }) in arguments.iter().enumerate() {
            let rewritten = (*kind == Kind::Source)
                .then(|| compiler.rewritten(&words[0], position, &options, dialect, &mut remarks));
            match (kind, rewritten.flatten()) {
                (_, Some(path)) => {
                    has_changed = true;
                    command.args(["-x", "cpp-output"]).arg(path).args(["-x", "none"]).args(language)
                }
                (Kind::Dependencies, _) => continue,
                _ => command.args(*words),
            };
            language = if *kind == Kind::Language { words } else { language };
        }
        command.args(["-w", "-Wno-error"]);
        let mut restore = compiler.quiet();
        restore.args(words);
        Ok(Some(Second {
            command: has_changed.then_some(command),
            restore,
            remarks,
            _folder: folder,
        }))
    }
}

impl Compiler<'_> {
    /// A preprocessed file with new loops, if there are any. It keeps the stem of the source,
    /// from which the compiler may make the name of its output.
    fn rewritten(
        &self,
        source: &OsStr,
        position: usize,
        options: &Options,
        dialect: Dialect,
        remarks: &mut Vec<LoopRemark>,
    ) -> Option<PathBuf> {
        let bytes = self.preprocess_source(source)?;
        let file = TextFile::new(source.to_string_lossy(), decode(&bytes));
        let preprocess = |text: &str| self.preprocess_text(text, &[]);
        let done = rewrite_preprocessed(file.clone(), options.clone(), dialect, &preprocess);
        if let Some(error) =
            done.report.diagnostics.iter().find(|it| it.severity == Severity::Error)
        {
            let (range, message) = (&error.range, &error.message);
            note(&format!(
                "nothing in {} is rewritten: {}:{}: {message}",
                file.name, range.file, range.line
            ));
        }
        remarks.extend(done.report.remarks);
        done.insertions.first()?;
        let folder = self.folder.join(position.to_string());
        let path = folder.join(Path::new(source).file_name()?).with_extension("i");
        fs::create_dir(folder)
            .and_then(|()| fs::write(&path, rewrite::splice(&bytes, &file.text, &done.insertions)))
            .ok()?;
        Some(path)
    }
}
