//! The top level of a file, piece by piece: what each declares, and whether it is opaque.

use std::ops::Range;

use scoplab_ir::{Diagnostic, Span};

use super::{Context, Parser};
use crate::ast::{
    Declarator, Derivation, Identifier, Item, Specifiers, Statement, StatementKind, Storage,
};
use crate::omission::Omitted;
use crate::outline::Piece;
use crate::report::Mark;
use crate::text::{Name, Token};

/// What has been read of the current piece.
#[derive(Default)]
pub(super) struct Heading {
    names: Vec<Name>,
    defines: Option<(Omitted, Identifier, bool)>,
    /// The position of a function's `{`, if nothing before it was wrong.
    sound_until: Option<usize>,
    start: Option<Mark>,
}

impl Parser<'_> {
    pub(super) fn items(&mut self, context: &Context) {
        // After a brace too many, statements are the rest of a function and not a snippet.
        let mut unbalanced = false;
        while !self.at_end() {
            if self.at("}") {
                self.fail(Diagnostic::error(self.span(), "this `}` closes nothing"));
                self.advance();
                unbalanced = true;
            } else if !self.eat(";") {
                self.piece(context);
            }
        }
        let last = self.trailing_pragmas();
        self.unit.items.extend(last.map(Item::Statement));
        for item in self.unit.items.iter_mut().filter(|_| unbalanced) {
            if let Item::Statement(statement) = item {
                *statement = Statement::new(StatementKind::Empty, statement.span);
            }
        }
    }

    fn piece(&mut self, context: &Context) {
        let (start, first, mark) = (self.position, self.span(), self.report.mark());
        self.heading = Heading { start: Some(mark), ..Heading::default() };
        let mut item = self.item().inspect_err(|_| self.recover(start)).ok();
        let (tokens, span) = (start..self.position, self.since(first));
        let Heading { mut names, mut defines, sound_until, .. } = std::mem::take(&mut self.heading);
        let is_system = (context.is_system)(first) && (context.is_system)(self.previous_span());
        let is_trusted = (context.is_trusted || is_system) && !self.unit.gaps.is_cut_short;
        let doubt_in = |range: Range<usize>| {
            let meets = |it: &Range<usize>| it.start.max(range.start) < it.end.min(range.end);
            let mut doubts = context.doubts.iter().filter(|_| !is_system);
            doubts.find(|(doubted, _)| meets(doubted)).map(|(_, cause)| cause.clone())
        };

        // `MACRO(x);` reads as a statement, but a snippet has no place for an unknown header.
        let is_statement = matches!(item, Some(Item::Statement(_)));
        let is_macro = is_statement && !super::is_keyword(&self.tokens[start].text);
        let error = self.report.error_since(mark).cloned();
        let refusal = doubt_in(tokens.clone())
            .or_else(|| self.report.refusal_since(mark).cloned())
            .or_else(|| error.clone().filter(|_| is_trusted))
            .or_else(|| (error.is_some() || is_macro).then(|| self.unknown_word(&tokens))?);
        if refusal.is_some() {
            self.report.forget_since(mark);
            if item.is_none() || is_macro {
                names.extend(self.undeclared_words(&tokens).map(|word| word.text.clone()));
            }
            if defines.is_none() && (item.is_none() || is_macro) && !is_system {
                defines =
                    Some((Omitted::Effect, Identifier { text: "".into(), span: first }, false));
            }
            match &mut item {
                Some(Item::Function(definition))
                    if sound_until.is_some_and(|body| doubt_in(start..body).is_none()) =>
                {
                    definition.body.clear()
                }
                Some(Item::Statement(_)) if !is_macro => {}
                _ => item = None,
            }
        }
        let words = &self.tokens[tokens.clone()];
        let mut attributes = words.iter().map(|token| token.text.trim_matches('_'));
        if let Some((kind, ..)) = &mut defines
            && words.iter().any(|token| token.text.starts_with("__attribute"))
            && attributes.any(|word| ["constructor", "destructor", "section"].contains(&word))
        {
            *kind = Omitted::Effect;
        }
        let (loops, defines) = (loop_keywords(words), defines.filter(|_| !is_system));
        let index = item.is_some().then_some(self.unit.items.len());
        self.unit.items.extend(item);
        let piece = Piece { tokens, span, names, item: index, defines, refusal, is_trusted, loops };
        self.unit.pieces.push(piece);
    }

    /// Those that may be names of an unread header: not members, tags or labels.
    fn undeclared_words(&self, tokens: &Range<usize>) -> impl Iterator<Item = &Token> {
        tokens.clone().filter_map(|position| {
            let token = &self.tokens[position];
            let before = &self.tokens[position.saturating_sub(1)];
            let is_name = token.is_word()
                && !super::is_keyword(&token.text)
                && ![".", "->", "struct", "union", "goto"].iter().any(|text| before.is(text));
            (is_name && !self.unit.declared.contains(&token.text)).then_some(token)
        })
    }

    fn unknown_word(&self, tokens: &Range<usize>) -> Option<Diagnostic> {
        let word = self.undeclared_words(tokens).next()?;
        let gaps = &self.unit.gaps;
        gaps.excuse(&word.text, word.span).filter(|_| !gaps.unread.is_empty())
    }

    pub(super) fn note_declared(&mut self, name: &Identifier) {
        if self.scopes.len() == 1 {
            self.heading.names.push(name.text.clone());
        }
    }

    /// Is called after each declarator that has a name.
    pub(super) fn note_declarator(&mut self, specifiers: &Specifiers, declarator: &Declarator) {
        let Some(name) = declarator.name.as_ref().filter(|_| self.scopes.len() == 1) else {
            return;
        };
        let is_function = matches!(declarator.derivations.last(), Some(Derivation::Function(_)));
        let kind = match specifiers.storage {
            Storage::Typedef => return,
            _ if is_function && self.at("{") => Omitted::Function,
            _ if is_function && self.acts_by_attribute() => Omitted::Effect,
            _ if is_function => return,
            Storage::Extern if !self.at("=") => return,
            _ => Omitted::Variable,
        };
        let is_exported = specifiers.storage != Storage::Static
            && !(specifiers.inline && specifiers.storage != Storage::Extern);
        self.heading.defines.get_or_insert((kind, name.clone(), is_exported));
        let is_sound =
            |mark| self.report.refusal_since(mark).or(self.report.error_since(mark)).is_none();
        self.heading.sound_until =
            self.heading.start.is_some_and(is_sound).then_some(self.position);
    }

    /// Whether the declaration so far has an attribute by which it defines a function, or has it run.
    fn acts_by_attribute(&self) -> bool {
        let refusal = self.heading.start.and_then(|mark| self.report.refusal_since(mark));
        let words = ["`alias`", "`ifunc`", "`constructor`", "`destructor`"];
        refusal.is_some_and(|it| words.iter().any(|word| it.message.contains(word)))
    }
}

/// A `do` loop counts at its `while`.
fn loop_keywords(tokens: &[Token]) -> Vec<Span> {
    let keywords = tokens.iter().filter(|token| token.is("for") || token.is("while"));
    keywords.map(|token| token.span).collect()
}
