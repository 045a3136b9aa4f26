//! From a file to its syntax tree.

use std::collections::BTreeSet;

use scoplab_ir::{Diagnostic, FileId, Span};

use crate::ast::Unit;
use crate::outline::Trace;
use crate::parse::{Context, parse_unit};
use crate::preprocess::{Files, Preamble, headers, preprocess};
use crate::report::{Report, quoted};
use crate::text::{Token, TokenKind, paste};
use crate::{Options, fortran, snippet};

pub struct Parsed {
    pub unit: Unit,
    /// The Markdown fences that the preprocessor let through.
    pub fences: Vec<Span>,
    pub fortran: Option<Diagnostic>,
    /// With the tokens that the parser read.
    pub trace: Option<(Trace, Vec<Token>)>,
}

#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub is_traced: bool,
    /// A compiler has accepted the text, so an error is a limit of ours.
    pub is_trusted: bool,
}

/// A name that is used but never declared, and whether it is called.
struct Undeclared {
    token: Token,
    is_called: bool,
}

/// Reads a file. If it uses the library without including it, reads it again as if it did.
pub fn read(
    file: FileId,
    options: &Options,
    manner: Manner,
    files: &mut Files,
    report: &mut Report,
) -> Parsed {
    let mut preamble = Preamble {
        defines: options.defines.clone(),
        headers: Vec::new(),
        is_traced: manner.is_traced,
    };
    if files.sources.files[file].is_preprocessed() {
        preamble.headers.push(headers::PREPROCESSED);
        return attempt(file, &preamble, manner, files, report).0;
    }
    let mut first_report = Report::default();
    let (parsed, undeclared) = attempt(file, &preamble, manner, files, &mut first_report);
    let is_snippet = snippet::is_snippet(&parsed.unit);
    for Undeclared { token, is_called } in undeclared {
        let name = token.text.strip_prefix("__builtin_").unwrap_or(&token.text);
        let declaration = headers::declaring(name).filter(|it| it.is_called == is_called);
        if let Some(header) =
            declaration.map(|it| it.header).filter(|it| !preamble.headers.contains(it))
        {
            preamble.headers.push(header);
            // An unread header of the system may well include it.
            if !is_snippet && name == &*token.text && parsed.unit.gaps.unread.is_empty() {
                let message = format!("{} needs `#include <{header}>`", quoted(name));
                report.add(
                    Diagnostic::warning(token.span, message).with_help("it is taken as included"),
                );
            }
        } else if is_snippet && is_called {
            preamble.defines.extend(snippet::helper_macro(name));
        }
    }
    if preamble.headers.is_empty() && preamble.defines.len() == options.defines.len() {
        report.absorb(first_report);
        return parsed;
    }
    attempt(file, &preamble, manner, files, report).0
}

fn attempt(
    file: FileId,
    preamble: &Preamble,
    manner: Manner,
    files: &mut Files,
    report: &mut Report,
) -> (Parsed, Vec<Undeclared>) {
    let output = preprocess(file, preamble, files, report);
    crate::empty_body::check(&output.tokens, &files.sources, report);
    let mut seen = BTreeSet::new();
    let mut words = Vec::new();
    for (position, token) in output.tokens.iter().enumerate().filter(|(_, token)| token.is_word()) {
        let before = position.checked_sub(1).map(|before| &output.tokens[before]);
        let is_member =
            before.is_some_and(|it| [".", "->", "struct", "goto"].iter().any(|text| it.is(text)));
        if !is_member && seen.insert(&token.text) {
            let is_called = output.tokens.get(position + 1).is_some_and(|next| next.is("("));
            words.push(Undeclared { token: token.clone(), is_called });
        }
    }
    let start = Span { file, start: 0, end: 0 };
    let fences = paste::fences(&output.tokens);
    let fortran = fortran::recognize(&output.tokens);
    let read = output.tokens.iter().filter(|token| token.kind != TokenKind::Pragma);
    let trace = output.trace.map(|trace| (trace, read.cloned().collect()));
    let context = Context {
        gaps: output.gaps,
        doubts: &output.doubts,
        is_system: &|span| files.sources.is_system(span),
        is_trusted: manner.is_trusted,
    };
    let unit = parse_unit(output.tokens, start, context, report);
    // Any other header may have its own meaning for a name of the library.
    let may_imply =
        !unit.gaps.is_cut_short && unit.gaps.unread.iter().all(|it| headers::is_of_the_system(it));
    words.retain(|word| may_imply && !unit.declared.contains(&word.token.text));
    (Parsed { unit, fences, fortran, trace }, words)
}
