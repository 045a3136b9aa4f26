//! Collects diagnostics.

use scoplab_ir::{Diagnostic, Severity, Span};
use scoplab_lean::LeanSort;

use crate::limits::MAX_DIAGNOSTICS;

/// Says that the user has been told what went wrong, so that callers only need to recover.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Result<T> = std::result::Result<T, Reported>;

/// How many of each severity are kept. The surplus over what is shown allows for duplicates.
const CAPACITY: usize = 20 * MAX_DIAGNOSTICS;

#[derive(Clone, Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl Report {
    pub fn add(&mut self, diagnostic: Diagnostic) -> Reported {
        let list = if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings };
        if list.len() < CAPACITY {
            list.push(diagnostic);
        }
        Reported
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.add(Diagnostic::error(span, message))
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.add(Diagnostic::warning(span, message));
    }

    /// Refuses a construct of C by name.
    pub fn unsupported(&mut self, span: Span, construct: &str) -> Reported {
        self.error(span, format!("{construct} is not supported"))
    }

    pub fn may_have_error_in(&self, span: Span) -> bool {
        self.errors.len() == CAPACITY || self.errors.iter().any(|error| span.contains(error.span))
    }

    pub fn absorb(&mut self, other: Report) {
        for diagnostic in other.errors.into_iter().chain(other.warnings) {
            self.add(diagnostic);
        }
    }

    /// In source order, with at most one of each severity at a place.
    pub fn finish(self) -> Vec<Diagnostic> {
        let place = |diagnostic: &Diagnostic| (diagnostic.span.file, diagnostic.span.start);
        let mut all = Vec::new();
        for mut list in [self.errors, self.warnings] {
            list.lean_sort_by_key(place);
            list.dedup_by_key(|diagnostic| place(diagnostic));
            all.append(&mut list);
        }
        let left_out = all.get(MAX_DIAGNOSTICS).map(|first| first.span);
        all.truncate(MAX_DIAGNOSTICS);
        all.lean_sort_by_key(place);
        let message = format!("only the first {MAX_DIAGNOSTICS} problems are shown");
        all.extend(left_out.map(|span| Diagnostic::new(Severity::Note, span, message)));
        all
    }
}

/// User text in backquotes for a message, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
