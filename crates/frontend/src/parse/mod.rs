//! A recursive-descent parser for C that always returns a tree.
//!
//! After an error it skips to the end of the statement or declaration, and notes the names that it
//! skipped. It tracks scopes only to tell the names of types from others.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod piece;
mod recovery;
mod specifier;
mod statement;

use std::collections::{BTreeMap, HashMap, HashSet};

pub use attribute::has_attribute;
use scoplab_ir::Span;

use crate::ast::{Expr, Identifier, Pragma, Unit};
use crate::gaps::Gaps;
use crate::limits::MAX_NESTING;
use crate::preprocess::Doubt;
use crate::report::{Report, Result};
use crate::text::{Name, Token, TokenKind};

const STATEMENT_AND_OPERATOR_KEYWORDS: &[&str] = &[
    "if",
    "else",
    "for",
    "while",
    "do",
    "switch",
    "case",
    "default",
    "break",
    "continue",
    "goto",
    "return",
    "sizeof",
    "_Alignof",
    "__alignof__",
    "_Generic",
    "_Static_assert",
    "asm",
    "__asm",
    "__asm__",
];

fn is_keyword(word: &str) -> bool {
    STATEMENT_AND_OPERATOR_KEYWORDS.contains(&word) || specifier::keyword(word).is_some()
}

/// What is known about a unit's tokens besides their text.
pub struct Context<'a> {
    pub gaps: Gaps,
    pub doubts: &'a [Doubt],
    /// Whether some text is a system header's.
    pub is_system: &'a dyn Fn(Span) -> bool,
    /// A compiler has accepted the whole unit.
    pub is_trusted: bool,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Context { gaps: Gaps::default(), doubts: &[], is_system: &|_| false, is_trusted: false }
    }
}

/// `start` is where an error goes if there are no tokens.
pub fn parse_unit(tokens: Vec<Token>, start: Span, context: Context, report: &mut Report) -> Unit {
    let mut parser = Parser::new(tokens, start, report);
    parser.unit.gaps = context.gaps.clone();
    parser.items(&context);
    parser.unit.file_scope = parser.scopes.drain(..).flat_map(HashMap::into_keys).collect();
    parser.unit
}

/// Reads the tokens as one expression.
pub fn parse_expression(tokens: Vec<Token>, line: Span, report: &mut Report) -> Result<Expr> {
    let mut parser = Parser::new(tokens, line, report);
    let expr = parser.expression()?;
    if parser.at_end() { Ok(expr) } else { Err(parser.expected("an operator")) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Type,
    Value,
}

struct Parser<'a> {
    /// Ends with a [`TokenKind::End`].
    tokens: Vec<Token>,
    position: usize,
    /// By the position of the token that follows. Those inside a statement are never picked up.
    pragmas: BTreeMap<usize, Vec<Pragma>>,
    scopes: Vec<HashMap<Name, Meaning>>,
    /// The functions that an attribute asks to round as written, and whether this is inside one.
    strict_functions: HashSet<Name>,
    in_strict_function: bool,
    nesting: usize,
    /// The height of the highest expression so far in the innermost bracket.
    highest: u32,
    /// Where the last syntax error was, since a second one there would only follow from it.
    last_error: Option<usize>,
    heading: piece::Heading,
    unit: Unit,
    report: &'a mut Report,
}

impl<'a> Parser<'a> {
    fn new(input: Vec<Token>, fallback: Span, report: &'a mut Report) -> Self {
        let end = Token::new(TokenKind::End, "", input.last().map_or(fallback, |last| last.span));
        let mut tokens = Vec::with_capacity(input.len() + 1);
        let mut pragmas = BTreeMap::<_, Vec<_>>::new();
        for token in input {
            if token.kind == TokenKind::Pragma {
                pragmas.entry(tokens.len()).or_default().push((token.text.to_string(), token.span));
            } else {
                tokens.push(token);
            }
        }
        tokens.push(end);
        Parser {
            tokens,
            position: 0,
            pragmas,
            scopes: vec![HashMap::new()],
            strict_functions: HashSet::new(),
            in_strict_function: false,
            nesting: 0,
            highest: 0,
            last_error: None,
            heading: piece::Heading::default(),
            unit: Unit::default(),
            report,
        }
    }

    fn peek(&self, ahead: usize) -> &Token {
        &self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn at(&self, text: &str) -> bool {
        self.peek(0).is(text)
    }

    fn at_end(&self) -> bool {
        self.peek(0).kind == TokenKind::End
    }

    fn span(&self) -> Span {
        self.peek(0).span
    }

    fn previous_span(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    /// From `start` through the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.previous_span())
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at_end());
        span
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.position += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn is_identifier(&self, ahead: usize) -> bool {
        self.peek(ahead).is_word() && !is_keyword(&self.peek(ahead).text)
    }

    fn optional_identifier(&mut self) -> Option<Identifier> {
        let text = self.is_identifier(0).then(|| self.peek(0).text.clone())?;
        Some(Identifier { text, span: self.advance() })
    }

    fn identifier(&mut self) -> Result<Identifier> {
        self.optional_identifier().ok_or_else(|| self.expected("a name"))
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name).copied())
    }

    fn declare(&mut self, name: &Identifier, meaning: Meaning) {
        self.unit.declared.insert(name.text.clone());
        self.note_declared(name);
        if let Some(scope) = self.scopes.last_mut() {
            scope.insert(name.text.clone(), meaning);
        }
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.push(HashMap::new());
        let result = parse(self);
        self.scopes.pop();
        result
    }

    /// Every recursion of the parser passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= MAX_NESTING {
            let limit = format!("statements or brackets are nested more than {MAX_NESTING} deep");
            return Err(self.give_up(limit));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let inner = self.nested(parse)?;
        self.expect(")")?;
        Ok(inner)
    }

    /// Reads items between commas, through `close`. Only braces allow a last comma.
    fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !(self.at(close) && (items.is_empty() || close == "}")) {
            items.push(self.nested(&mut item)?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }
}
