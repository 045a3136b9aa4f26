//! The lines that start with `#`.

use scoplab_ir::{Diagnostic, FileId, Span};

use super::macros::Macro;
use super::{OpenFile, Preprocessor};
use crate::limits::MAX_INCLUDE_DEPTH;
use crate::report::{Result, quoted};
use crate::text::{Token, TokenKind, spell};

/// An `#if` that is not closed yet.
pub struct Conditional {
    span: Span,
    branch: Branch,
    has_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    /// No condition has held so far.
    Searching,
    Taken,
    /// An earlier branch was taken, or the whole `#if` is in skipped text.
    Done,
}

impl OpenFile {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditionals.last().is_some_and(|innermost| innermost.branch != Branch::Taken)
    }
}

impl Preprocessor<'_, '_> {
    fn current(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("a directive is read from an open file")
    }

    /// Carries out a line, and returns the token that a `#pragma` becomes.
    pub(super) fn directive(&mut self, line: &[Token]) -> Result<Option<Token>> {
        let [hash, name, rest @ ..] = line else { return Ok(None) };
        let span = hash.span.to(rest.last().unwrap_or(name).span);
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let skipped = self.current().is_skipping();
                let branch = if skipped { Branch::Done } else { self.test(name, rest, span)? };
                self.current().conditionals.push(Conditional { span, branch, has_else: false });
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                self.next_branch(name, rest, span)?;
            }
            _ if self.current().is_skipping() => {}
            "define" => self.define(rest, span),
            "undef" => match rest.first() {
                Some(name) if name.is_word() => _ = self.macros.remove(&name.text),
                _ => _ = self.report.error(span, "expected a macro's name after `#undef`"),
            },
            "include" => self.include(rest, span)?,
            "pragma" => return self.pragma(rest.to_vec(), span),
            "error" => _ = self.report.error(span, format!("#error {}", quoted(&spell(rest)))),
            "warning" => self.report.warning(span, format!("#warning {}", quoted(&spell(rest)))),
            "line" => self.renumber(rest, span)?,
            _ if name.kind == TokenKind::Number => self.renumber(&line[1..], span)?,
            "ident" => {}
            other => {
                let message = format!("unknown directive {}", quoted(&format!("#{other}")));
                self.report.error(span, message);
            }
        }
        Ok(None)
    }

    fn test(&mut self, directive: &Token, rest: &[Token], span: Span) -> Result<Branch> {
        let holds = match (&*directive.text, rest.first()) {
            ("else", _) => true,
            ("if" | "elif", _) => self.condition(rest, span)?,
            (directive, Some(name)) if name.is_word() => {
                self.is_defined(&name.text) != directive.ends_with("ndef")
            }
            (directive, _) => {
                self.report.error(span, format!("expected a macro's name after `#{directive}`"));
                false
            }
        };
        Ok(if holds { Branch::Taken } else { Branch::Searching })
    }

    fn next_branch(&mut self, directive: &Token, rest: &[Token], span: Span) -> Result<()> {
        let Some(mut conditional) = self.current().conditionals.pop() else {
            self.report.error(span, format!("`#{}` without `#if`", directive.text));
            return Ok(());
        };
        if directive.is("endif") {
            return Ok(());
        }
        if conditional.has_else {
            self.report.error(span, format!("`#{}` after `#else`", directive.text));
        }
        conditional.has_else |= directive.is("else");
        conditional.branch = match conditional.branch {
            Branch::Searching => self.test(directive, rest, span)?,
            Branch::Taken | Branch::Done => Branch::Done,
        };
        self.current().conditionals.push(conditional);
        Ok(())
    }

    pub(super) fn define(&mut self, line: &[Token], span: Span) {
        let Ok((name, definition)) = Macro::parse(line, span, self.report) else { return };
        if let Some(old) = self.macros.get(&name.text)
            && !old.means_the_same(&definition)
            && !self.files.sources.files[old.span.file].built_in
        {
            if self.files.sources.files[span.file].built_in {
                return;
            }
            let message = format!("the macro {} is redefined", quoted(&name.text));
            let warning = Diagnostic::warning(name.span, message);
            self.report.add(warning.with_related(old.span, "the earlier definition"));
        }
        self.macros.insert(name.text.clone(), definition.into());
    }

    /// The path that an `#include` names, and the file to look beside for one in quotes.
    pub(super) fn include_path(&self, tokens: &[Token]) -> Option<(String, Option<FileId>)> {
        let (first, rest) = tokens.split_first()?;
        if first.is("<") {
            return Some((spell(&rest[..rest.iter().position(|token| token.is(">"))?]), None));
        }
        let path = first.text.strip_prefix('"')?.strip_suffix('"')?;
        Some((path.to_string(), self.open.last().map(|open| open.file)))
    }

    fn include(&mut self, rest: &[Token], span: Span) -> Result<()> {
        let mut path = self.include_path(rest);
        if path.is_none() {
            let expanded = self.expand_isolated(rest.to_vec(), span)?;
            path = self.include_path(&expanded);
        }
        let Some((path, includer)) = path else {
            self.report.error(span, "expected \"file\" or <file> after `#include`");
            self.output.missing_include = true;
            return Ok(());
        };
        let from_user = !self.files.sources.files[span.file].built_in;
        if from_user && let Some(file) = self.files.find(&path, includer) {
            return self.enter(file, span);
        }
        let Some(file) = self.files.header(&path) else {
            match self.files.find_given(&path, includer.is_some(), span) {
                Ok(file) => return self.enter(file, span),
                Err(missing) => self.report.add(missing),
            };
            self.output.missing_include = true;
            return Ok(());
        };
        self.enter(file, span)
    }

    pub(super) fn enter_header(&mut self, name: &str, span: Span) -> Result<()> {
        self.files.header(name).map_or(Ok(()), |file| self.enter(file, span))
    }

    pub(super) fn enter(&mut self, file: FileId, span: Span) -> Result<()> {
        if self.included_once.contains(&file) {
            return Ok(());
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            let message = format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep");
            return Err(self.report.error(span, message));
        }
        let tokens = self.files.tokens(file)?;
        self.charge(&tokens, span)?;
        let (conditionals, presumed_name) = (Vec::new(), None);
        let open =
            OpenFile { file, tokens, position: 0, conditionals, line_shift: 0, presumed_name };
        self.open.push(open);
        Ok(())
    }

    pub(super) fn leave(&mut self) {
        if let Some(unclosed) = self.open.pop().and_then(|mut open| open.conditionals.pop()) {
            self.report.error(unclosed.span, "this `#if` has no `#endif`");
        }
    }

    /// `#line` changes `__LINE__` and `__FILE__`. Messages keep pointing at the real text.
    fn renumber(&mut self, rest: &[Token], span: Span) -> Result<()> {
        let tokens = self.expand_isolated(rest.to_vec(), span)?;
        let Some(number) = tokens.first().and_then(|first| first.text.parse::<u32>().ok()) else {
            self.report.error(span, "expected a line number after `#line`");
            return Ok(());
        };
        let next_line = self.files.sources.end(span).line + 1;
        self.current().line_shift = i64::from(number) - i64::from(next_line);
        if let Some(name) = tokens.get(1).filter(|name| name.kind == TokenKind::String) {
            self.current().presumed_name = Some(name.text.clone());
        }
        Ok(())
    }
}
