//! Spans and diagnostics as the user's editor counts them.

use scoplab_frontend::{OPTIONS_FILE, Purpose};
use scoplab_ir::{self as ir, FileId, IdVec, SourceMap, Span};

use crate::report::{Diagnostic, Label, Range, Severity, has_errors};
use crate::{Session, TextFile};

/// Turns byte offsets into UTF-16 offsets.
pub(crate) struct Locator {
    /// For each character of several bytes: where it ends, and how many more bytes than code
    /// units the file has up to there.
    surplus: IdVec<FileId, Vec<(u32, u32)>>,
}

impl Locator {
    pub fn new(sources: &SourceMap) -> Locator {
        let of_text = |text: &str| {
            let mut surplus = 0;
            let wide = text.char_indices().filter(|(_, character)| !character.is_ascii());
            let entry = |(start, character): (usize, char)| {
                surplus += (character.len_utf8() - character.len_utf16()) as u32;
                ((start + character.len_utf8()) as u32, surplus)
            };
            wide.map(entry).collect()
        };
        Locator { surplus: sources.files.iter().map(|(_, file)| of_text(file.text())).collect() }
    }

    pub fn range(&self, sources: &SourceMap, span: Span) -> Range {
        let surplus = &self.surplus[span.file];
        let in_units = |offset: u32| {
            let before = &surplus[..surplus.partition_point(|&(end, _)| end <= offset)];
            offset - before.last().map_or(0, |&(_, surplus)| surplus)
        };
        let (start, end) = (sources.start(span), sources.end(span));
        Range {
            file: sources.files[span.file].name.clone(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            from: in_units(span.start),
            to: in_units(span.end),
        }
    }
}

impl Range {
    /// Some bytes of a text that is not C: the script, the JSCoP or the calculator's input.
    pub fn in_text(file: &str, text: &str, bytes: std::ops::Range<usize>) -> Range {
        let sources = SourceMap { files: [ir::SourceFile::new(file, text)].into_iter().collect() };
        let span = Span { file: FileId(0), start: bytes.start as u32, end: bytes.end as u32 };
        Locator::new(&sources).range(&sources, span)
    }
}

impl Session {
    /// Line markers are followed where the files that they name can be opened.
    pub(crate) fn range(&self, span: Span) -> Range {
        let (range, file) =
            (self.locator().range(self.sources(), span), &self.sources().files[span.file]);
        match file.origin(span.start).zip(file.origin(span.end)) {
            Some((start, end)) if self.host.read_file.is_some() => {
                let end_line =
                    if end.file == start.file { end.line.max(start.line) } else { start.line };
                Range { file: start.file.into(), line: start.line, end_line, ..range }
            }
            _ => range,
        }
    }

    pub(crate) fn label(&self, span: Span, message: &str) -> Label {
        Label { range: self.range(span), message: message.into() }
    }

    pub(crate) fn diagnostic(&self, diagnostic: &ir::Diagnostic) -> Diagnostic {
        Diagnostic {
            severity: match diagnostic.severity {
                ir::Severity::Error => Severity::Error,
                ir::Severity::Warning => Severity::Warning,
                ir::Severity::Note => Severity::Note,
            },
            message: diagnostic.message.clone(),
            range: self.range(diagnostic.span),
            related: diagnostic
                .related
                .iter()
                .map(|(span, text)| self.label(*span, text))
                .collect(),
            help: diagnostic.help.clone(),
        }
    }

    /// What the front end found.
    pub(crate) fn source_diagnostics(&self) -> Vec<Diagnostic> {
        self.compilation.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic)).collect()
    }

    /// What the optimizer found: refused steps, races, and faults of its own.
    pub fn optimizer_diagnostics(&self) -> &[Diagnostic] {
        if self.compilation.has_errors() { &[] } else { &self.optimized().diagnostics }
    }

    /// What the front end and the optimizer found, for a view that compiles the whole program.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.with_optimizers(self.diagnostics_to_build())
    }

    /// The same for a view that goes on without what is left out.
    pub(crate) fn tolerant_diagnostics(&self) -> Vec<Diagnostic> {
        self.with_optimizers(self.source_diagnostics())
    }

    pub(crate) fn with_optimizers(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        if !has_errors(&diagnostics) {
            diagnostics.extend_from_slice(self.optimizer_diagnostics());
        }
        diagnostics
    }

    /// What the front end found. It is an error if a selected function is left out.
    pub(crate) fn diagnostics_to_build(&self) -> Vec<Diagnostic> {
        let selects = self.options().selection();
        self.diagnostics_for(Purpose::Build(selects.as_ref().map(|selects| selects as _)))
    }

    pub(crate) fn diagnostics_for(&self, purpose: Purpose) -> Vec<Diagnostic> {
        self.compilation.diagnostics_for(purpose).iter().map(|it| self.diagnostic(it)).collect()
    }

    /// The user's files that were read, headers included.
    pub fn files_read(&self) -> Vec<TextFile> {
        let users =
            self.sources().files.values().filter(|it| !it.built_in && it.name != OPTIONS_FILE);
        users.map(|file| TextFile::new(&file.name, file.text())).collect()
    }

    /// The text of a file that a [`Range`] names.
    pub fn text_of(&self, file: &str) -> Option<&str> {
        match file {
            "<script>" => self.options().script.as_deref(),
            "<jscop>" => self.options().jscop.as_deref(),
            _ => {
                let found = self.sources().files.values().find(|it| it.name == file)?;
                (!found.is_preprocessed() || self.host.read_file.is_none()).then(|| found.text())
            }
        }
    }
}

#[test]
fn ranges_count_characters_and_code_units() {
    let text = "/* é 😀 */\n😀x = 1;";
    let start = text.find('x').unwrap();
    let range = Range::in_text("a.c", text, start..start + 1);
    assert_eq!((range.line, range.column, range.end_column), (2, 2, 3));
    assert_eq!((range.from, range.to), (13, 14));
}
