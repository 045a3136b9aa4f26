//! Syntax errors: naming their cause, and finding where to go on.

use scoplab_ir::Diagnostic;

use super::Parser;
use crate::report::{Reported, Result, quoted};
use crate::text::{Token, TokenKind};

const CPP_WORDS: &[&str] = &[
    "::",
    "namespace",
    "template",
    "typename",
    "class",
    "constexpr",
    "new",
    "delete",
    "operator",
    "static_cast",
    "reinterpret_cast",
    "auto",
];

/// Why a token cannot be part of any C program.
fn fault_of(token: &Token) -> Option<String> {
    let first = token.text.chars().next().filter(|_| token.kind == TokenKind::Invalid)?;
    Some(match token.text.chars().find(|character| matches!(character, '"' | '\'')) {
        Some(quote) => format!("this literal has no closing {quote} on its line"),
        None if first.is_ascii_graphic() => format!("stray `{first}` in the program"),
        None if first == char::REPLACEMENT_CHARACTER => {
            "these bytes are not UTF-8: save the file as UTF-8".into()
        }
        None => format!("stray character `{}` (U+{:04X})", first.escape_debug(), u32::from(first)),
    })
}

impl Parser<'_> {
    /// A sign of C++ on the line of the current token.
    pub(super) fn cpp_nearby(&self) -> Option<Diagnostic> {
        let before = self.tokens[..=self.position].iter().rev().take(20);
        let start = self.position + 1 - before.take_while(|token| !token.starts_line).count();
        let rest = self.tokens[start..].iter().take(40).take_while(|token| !token.starts_line);
        let line = &self.tokens[start.saturating_sub(1)..start + rest.count()];
        let is_sign = |pair: &&[Token]| {
            let is_word =
                CPP_WORDS.contains(&&*pair[0].text) && self.meaning(&pair[0].text).is_none();
            is_word
                || pair[0].is("vector") && pair[1].is("<")
                || pair[0].is("extern") && pair[1].kind == TokenKind::String
        };
        let sign = &line.windows(2).find(is_sign)?[0];
        let message = format!("this use of `{}` is C++, and only C is accepted", sign.text);
        Some(Diagnostic::error(sign.span, message))
    }

    pub(super) fn fail(&mut self, diagnostic: Diagnostic) -> Reported {
        if self.last_error.replace(self.position) != Some(self.position) {
            self.report.add(diagnostic);
        }
        Reported
    }

    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let token = self.peek(0);
        let found = match token.kind {
            TokenKind::End => "the end of the input".to_string(),
            _ => quoted(&token.text),
        };
        let diagnostic = match (fault_of(token), self.cpp_nearby()) {
            (Some(fault), _) => Diagnostic::error(token.span, fault),
            (None, Some(cpp)) => cpp,
            _ if token.kind == TokenKind::Number && token.starts_line => {
                Diagnostic::error(token.span, format!("expected {what}, found the number {found}"))
                    .with_help("if the text was pasted with line numbers, remove them")
            }
            _ => Diagnostic::error(token.span, format!("expected {what}, found {found}")),
        };
        self.fail(diagnostic)
    }

    /// Reports that a limit is passed, and skips the rest of the input.
    pub(super) fn give_up(&mut self, message: String) -> Reported {
        self.report.error(self.span(), message);
        self.position = self.tokens.len() - 1;
        self.last_error = Some(self.position);
        self.unit.gaps.is_cut_short = true;
        Reported
    }

    /// A `;` that is missing at the end of a line is reported there, and taken as read.
    pub(super) fn semicolon(&mut self) -> Result<()> {
        let next = self.peek(0);
        let ends_here = next.starts_line && next.is_word() || next.is("}") || self.at_end();
        if self.eat(";") {
            return Ok(());
        }
        if !ends_here || self.cpp_nearby().is_some() {
            return Err(self.expected("`;`"));
        }
        self.fail(Diagnostic::error(self.previous_span(), "expected `;` after this"));
        Ok(())
    }

    /// Skips to the end of the statement or declaration that began at `start`.
    pub(super) fn recover(&mut self, start: usize) {
        let failure = self.position;
        let (mut braces, mut parentheses) = (0usize, 0usize);
        let is_for = self.tokens[start].is("for");
        self.position = start;
        while !self.at_end() {
            let token = self.peek(0).clone();
            let past_failure = self.position >= failure;
            if token.is("}") && braces == 0 && past_failure && self.position > start {
                break;
            }
            self.position += 1;
            braces = (braces + usize::from(token.is("{"))).saturating_sub(token.is("}").into());
            parentheses += usize::from(token.is("("));
            parentheses = parentheses.saturating_sub(token.is(")").into());
            let in_header = is_for && parentheses > 0 && !self.peek(0).starts_line;
            let closes_block = token.is("}") && !self.at(";") && !self.at(",");
            let unclosed_literal = token.kind == TokenKind::Invalid && token.text.ends_with(';');
            let ends = token.is(";") && !in_header || closes_block || unclosed_literal;
            if token.is_word() {
                self.unit.gaps.skipped_names.insert(token.text);
            }
            if ends && past_failure && braces == 0 && !self.at("else") {
                break;
            }
        }
        if self.at_end() {
            self.last_error = Some(self.position);
        }
    }
}
