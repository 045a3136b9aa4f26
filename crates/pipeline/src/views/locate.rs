//! Spans and diagnostics as the user's editor counts them.

use scoplab_frontend::OPTIONS_FILE;
use scoplab_ir::{self as ir, FileId, IdVec, SourceMap, Span};

use crate::report::{Diagnostic, Label, Range, Severity};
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
    pub(crate) fn range(&self, span: Span) -> Range {
        self.locator().range(self.sources(), span)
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

    /// What the front end and the optimizer found.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.source_diagnostics();
        diagnostics.extend_from_slice(self.optimizer_diagnostics());
        diagnostics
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
                self.sources().files.iter().find(|(_, it)| it.name == file).map(|(_, it)| it.text())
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
