//! Messages on standard error, with the source underlined, and in colour on a terminal.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use scoplab_pipeline::report::{Diagnostic, Range, Severity};

/// The name to show and the text of a file that a range names.
pub type Files<'a> = dyn Fn(&str) -> Option<(String, &'a str)> + 'a;

/// A longer stretch is underlined on its first line only.
const MOST_LINES: u32 = 4;

pub fn print_error(message: &str) {
    render(Group::with_title(Level::ERROR.primary_title(message)));
}

pub fn print<'a>(diagnostic: &'a Diagnostic, files: &Files<'a>) {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    let primary = (AnnotationKind::Primary, &diagnostic.range, None);
    let related = diagnostic.related.iter();
    let related = related.map(|it| (AnnotationKind::Context, &it.range, Some(it.message.as_str())));
    let marks: Vec<_> = std::iter::once(primary).chain(related).collect();
    for marks in marks.chunk_by(|a, b| a.1.file == b.1.file) {
        let first = marks[0].1;
        group = match files(&first.file).filter(|(_, text)| !text.is_empty()) {
            Some((name, text)) => {
                let annotations = marks
                    .iter()
                    .map(|(kind, range, label)| kind.span(bytes(text, range)).label(*label));
                group.element(Snippet::source(text).path(name).annotations(annotations))
            }
            None => {
                let origin = Origin::path(first.file.as_str()).line(first.line as usize);
                group.element(origin.char_column(first.column as usize))
            }
        };
    }
    render(group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(help))));
}

fn bytes(text: &str, range: &Range) -> std::ops::Range<usize> {
    let offset = |line: u32, column: u32| {
        let start: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let characters = text[start..].chars().take_while(|&character| character != '\n');
        start + characters.take(column as usize - 1).map(char::len_utf8).sum::<usize>()
    };
    let end = match range.end_line < range.line + MOST_LINES {
        true => offset(range.end_line, range.end_column),
        false => offset(range.line, u32::MAX),
    };
    offset(range.line, range.column)..end
}

fn render(group: Group) {
    // With standard error gone, there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group]));
}
