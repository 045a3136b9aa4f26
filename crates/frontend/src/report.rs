//! Collects diagnostics.

use scoplab_ir::{Diagnostic, Severity, Span};
use scoplab_lean::LeanSort;

use crate::limits::MAX_DIAGNOSTICS;
use crate::omission::Omission;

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
    /// Valid C that is not understood. What no declaration is left out for is an error.
    refusals: Vec<Diagnostic>,
    pub omissions: Vec<Omission>,
}

/// How much had been reported at some time.
#[derive(Clone, Copy)]
pub struct Mark {
    errors: usize,
    warnings: usize,
    refusals: usize,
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
        self.refuse(Diagnostic::error(span, format!("{construct} is not supported")))
    }

    pub fn refuse(&mut self, cause: Diagnostic) -> Reported {
        if self.refusals.len() < CAPACITY {
            self.refusals.push(cause);
        }
        Reported
    }

    pub fn refuse_omissions(&mut self) {
        self.refusals.extend(self.omissions.drain(..).map(|omission| omission.cause));
    }

    /// Whether nothing reported so far can explain a failure.
    pub fn is_silent(&self) -> bool {
        self.errors.is_empty() && self.refusals.is_empty()
    }

    pub fn mark(&self) -> Mark {
        let Report { errors, warnings, refusals, .. } = self;
        Mark { errors: errors.len(), warnings: warnings.len(), refusals: refusals.len() }
    }

    pub fn refusal_since(&self, mark: Mark) -> Option<&Diagnostic> {
        self.refusals.get(mark.refusals)
    }

    pub fn error_since(&self, mark: Mark) -> Option<&Diagnostic> {
        self.errors.get(mark.errors)
    }

    pub fn forget_since(&mut self, mark: Mark) {
        self.errors.truncate(mark.errors);
        self.warnings.truncate(mark.warnings);
        self.refusals.truncate(mark.refusals);
    }

    pub fn may_have_error_in(&self, span: Span) -> bool {
        let mut all = self.errors.iter().chain(&self.refusals);
        self.errors.len() == CAPACITY || all.any(|error| span.contains(error.span))
    }

    pub fn absorb(&mut self, other: Report) {
        for diagnostic in other.errors.into_iter().chain(other.warnings) {
            self.add(diagnostic);
        }
        self.refusals.extend(other.refusals);
        self.omissions.extend(other.omissions);
    }

    /// In source order, with at most one of each severity at a place.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.errors.splice(..0, self.refusals);
        self.warnings.splice(..0, self.omissions.iter().map(Omission::warning));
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
