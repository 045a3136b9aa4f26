//! The lines that start with `#`.

use scoplab_ir::{Diagnostic, FileId, Span};

use super::macros::Macro;
use super::{OpenFile, Preprocessor, headers};
use crate::limits::MAX_INCLUDE_DEPTH;
use crate::outline::{ConditionalGroup, Definition};
use crate::report::{Result, quoted};
use crate::text::{Name, Token, TokenKind, spell};

/// An `#if` that is not closed yet.
pub struct Conditional {
    group: ConditionalGroup,
    branch: Branch,
    has_else: bool,
    pub(super) doubt: Option<Diagnostic>,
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

    /// Notes a token of skipped text.
    pub(super) fn skip(&mut self, token: &Token) {
        let skipping = self.conditionals.iter_mut().find(|open| open.branch != Branch::Taken);
        if let Some(Conditional { group, .. }) = skipping {
            group.skips_text = true;
            group.skips_a_part = !(token.is(";") || token.is("{") || token.is("}"));
        }
    }

    /// Whether a line that has just been read is the `#ifndef X` above a first `#define X`.
    fn starts_with_guard(&self, line: &[Token]) -> bool {
        let next = self.tokens[self.position..].iter().take(3).map(|token| &*token.text);
        let tested = line.iter().rfind(|token| token.is_word()).map_or("", |name| &name.text);
        self.position == line.len() && next.eq(["#", "define", tested])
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
            "if" | "ifdef" | "ifndef" => self.open_conditional(line, span)?,
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                self.next_branch(name, rest, span)?;
            }
            "define" | "undef" if self.current().is_skipping() => {
                if let Some(name) = rest.first() {
                    if let Some(doubt) = self.current_doubt() {
                        self.doubt_macro(&name.text, Some(doubt));
                    }
                    self.trace_definition(&name.text);
                }
            }
            "pragma" if self.current().is_skipping() => self.trace_pragma(rest),
            _ if self.current().is_skipping() => {}
            "define" => self.define(rest, span),
            "undef" => match rest.first() {
                Some(name) if name.is_word() => {
                    self.macros.remove(&name.text);
                    self.note_change(name);
                }
                _ => _ = self.report.error(span, "expected a macro's name after `#undef`"),
            },
            "include" => self.include(rest, span)?,
            "pragma" => return self.pragma(rest.to_vec(), span),
            "error" if self.current_doubt().is_some() => {}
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

    fn open_conditional(&mut self, line: &[Token], span: Span) -> Result<()> {
        let is_header =
            self.open.len() > 1 || self.files.sources.files[span.file].name.ends_with(".h");
        let group = ConditionalGroup {
            span,
            tokens: self.position..self.position,
            time: self.output.trace.as_ref().map_or(0, |trace| trace.definitions.len()),
            tests: Vec::new(),
            consulted: Vec::new(),
            is_include_guard: is_header && self.current().starts_with_guard(line),
            skips_text: false,
            skips_a_part: false,
        };
        let mut opened = Conditional { group, branch: Branch::Done, has_else: false, doubt: None };
        if !self.current().is_skipping() {
            self.test(&mut opened, &line[1], &line[2..], span)?;
        }
        self.current().conditionals.push(opened);
        Ok(())
    }

    fn test(
        &mut self,
        conditional: &mut Conditional,
        directive: &Token,
        rest: &[Token],
        span: Span,
    ) -> Result<()> {
        let (text, holds) = match (&*directive.text, rest.first()) {
            ("else", _) => {
                conditional.branch = Branch::Taken;
                return Ok(());
            }
            ("if" | "elif", _) => (spell(rest), self.condition(rest, span)?),
            (directive, Some(name)) if name.is_word() => {
                self.consult(name);
                let negates = directive.ends_with("ndef");
                let text = format!("{}defined {}", if negates { "!" } else { "" }, name.text);
                (text, self.is_defined(&name.text) != negates)
            }
            (directive, _) => {
                self.report.error(span, format!("expected a macro's name after `#{directive}`"));
                (String::new(), false)
            }
        };
        let Conditional { group, branch, doubt, .. } = conditional;
        *branch = if holds { Branch::Taken } else { Branch::Searching };
        group.tests.push((text, holds));
        group.consulted.append(&mut self.consulted);
        let is_exempt = group.is_include_guard || self.files.sources.files[span.file].built_in;
        *doubt = doubt.take().or(self.doubts.of_condition.take().filter(|_| !is_exempt));
        Ok(())
    }

    fn next_branch(&mut self, directive: &Token, rest: &[Token], span: Span) -> Result<()> {
        let Some(mut conditional) = self.current().conditionals.pop() else {
            self.report.error(span, format!("`#{}` without `#if`", directive.text));
            return Ok(());
        };
        if directive.is("endif") {
            self.close_conditional(conditional, span);
            return Ok(());
        }
        if conditional.has_else {
            self.report.error(span, format!("`#{}` after `#else`", directive.text));
        }
        conditional.has_else |= directive.is("else");
        match conditional.branch {
            Branch::Searching => self.test(&mut conditional, directive, rest, span)?,
            Branch::Taken | Branch::Done => conditional.branch = Branch::Done,
        }
        self.current().conditionals.push(conditional);
        Ok(())
    }

    fn close_conditional(&mut self, Conditional { mut group, doubt, .. }: Conditional, end: Span) {
        (group.span, group.tokens.end) = (group.span.to(end), self.position);
        if let Some(doubt) = doubt {
            if group.skips_a_part || group.skips_text && self.is_inside_declaration() {
                self.doubt_next(doubt.clone());
            }
            self.output.doubts.push((group.tokens.clone(), doubt));
        }
        let is_users = !self.files.sources.files[end.file].built_in;
        if let Some(trace) = self.output.trace.as_mut().filter(|_| is_users) {
            trace.conditionals.extend(Some(group).filter(|group| !group.tests.is_empty()));
        }
    }

    pub(super) fn trace_definition(&mut self, name: &Name) {
        if let Some(trace) = &mut self.output.trace {
            let (name, meaning) = (name.clone(), self.macros.get(name).cloned());
            trace.definitions.push(Definition { position: self.position, name, meaning });
        }
    }

    fn note_change(&mut self, name: &Token) {
        let is_users = !self.files.sources.files[name.span.file].built_in;
        self.doubt_macro(&name.text, self.current_doubt().filter(|_| is_users));
        self.trace_definition(&name.text);
    }

    pub(super) fn define(&mut self, line: &[Token], span: Span) {
        let mark = self.report.mark();
        let Ok((name, definition)) = Macro::parse(line, span, self.report) else {
            if let Some(refusal) = self.report.refusal_since(mark).cloned() {
                self.report.forget_since(mark);
                self.doubt_macro(&line[0].text, Some(refusal));
            }
            return;
        };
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
        self.note_change(name);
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
            self.output.gaps.is_cut_short = true;
            return Ok(());
        };
        let from_user = !self.files.sources.files[span.file].built_in;
        if from_user && let Some(file) = self.files.find(&path, includer) {
            return self.enter(file, span);
        }
        let Some(file) = self.files.header(&path) else {
            let missing = headers::explain_missing(&path, span, self.files.has_file_system());
            match self.files.find_given(&path, includer.is_some(), span) {
                Ok(Some(file)) => return self.enter(file, span),
                Ok(None) if !headers::is_cpp(&path) => {
                    self.miss_header(path, includer.is_some(), missing);
                    return Ok(());
                }
                Ok(None) => self.report.add(missing),
                Err(ambiguous) => self.report.add(ambiguous),
            };
            self.output.gaps.is_cut_short = true;
            return Ok(());
        };
        self.output.gaps.has_partial_header |= from_user && headers::is_partial(&path);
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
            self.report.error(unclosed.group.span, "this `#if` has no `#endif`");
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
        let shift = i64::from(number) - i64::from(next_line);
        self.current().line_shift = shift;
        self.output.trace.iter_mut().for_each(|trace| trace.renumberings.push((span, shift)));
        if let Some(name) = tokens.get(1).filter(|name| name.kind == TokenKind::String) {
            self.current().presumed_name = Some(name.text.clone());
        }
        Ok(())
    }
}
