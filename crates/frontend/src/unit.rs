//! From a file to its syntax tree.

use std::collections::BTreeSet;

use scoplab_ir::{Diagnostic, FileId, Span};

use crate::Options;
use crate::ast::Unit;
use crate::parse::parse_unit;
use crate::preprocess::{Files, Preamble, headers, preprocess};
use crate::report::{Report, quoted};
use crate::snippet;
use crate::text::{Token, paste};

pub struct Parsed {
    pub unit: Unit,
    /// The Markdown fences that the preprocessor let through.
    pub fences: Vec<Span>,
}

/// A name that is used but never declared, and whether it is called.
struct Undeclared {
    token: Token,
    is_called: bool,
}

/// Reads a file. If it uses the library without including it, reads it again as if it did.
pub fn read(file: FileId, options: &Options, files: &mut Files, report: &mut Report) -> Parsed {
    let mut preamble = Preamble { defines: options.defines.clone(), headers: Vec::new() };
    let mut first_report = Report::default();
    let (parsed, undeclared) = attempt(file, &preamble, files, &mut first_report);
    let is_snippet = snippet::is_snippet(&parsed.unit);
    for Undeclared { token, is_called } in undeclared {
        let name = token.text.strip_prefix("__builtin_").unwrap_or(&token.text);
        let declaration = headers::declaring(name).filter(|it| it.is_called == is_called);
        if let Some(header) =
            declaration.map(|it| it.header).filter(|it| !preamble.headers.contains(it))
        {
            preamble.headers.push(header);
            if !is_snippet && name == &*token.text {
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
    attempt(file, &preamble, files, report).0
}

fn attempt(
    file: FileId,
    preamble: &Preamble,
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
    let unit = parse_unit(output.tokens, start, output.missing_include, report);
    words.retain(|word| !unit.declared.contains(&word.token.text) && !unit.gaps.missing_include);
    (Parsed { unit, fences }, words)
}
