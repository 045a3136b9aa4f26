//! Tokens, one at a time, so that the text may go on after the closing brace.

use crate::{Error, Result, budget};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(&'a str),
    Name(&'a str),
    /// Punctuation or a word that is an operator, in one of its spellings.
    Symbol(&'static str),
    End,
}

/// Longer spellings come first.
const PUNCTUATION: [(&str, &str); 45] = [
    (",", ","),
    ("[", "["),
    ("]", "]"),
    ("<<=", "<<="),
    ("<<", "<<"),
    ("<=", "<="),
    ("<", "<"),
    (">>=", ">>="),
    (">>", ">>"),
    (">=", ">="),
    (">", ">"),
    ("->", "->"),
    ("-", "-"),
    ("+", "+"),
    ("==", "="),
    ("=>", "implies"),
    ("=", "="),
    ("(", "("),
    (")", ")"),
    ("{", "{"),
    ("}", "}"),
    (":", ":"),
    (";", ";"),
    ("*", "*"),
    ("//", "//"),
    ("/\\", "and"),
    ("/", "/"),
    ("%", "mod"),
    ("!=", "!="),
    ("!", "not"),
    ("&&", "and"),
    ("&", "and"),
    ("||", "or"),
    ("|", "or"),
    ("\\/", "or"),
    ("?", "?"),
    ("^", "^"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∧", "and"),
    ("∨", "or"),
    ("¬", "not"),
    ("∃", "exists"),
    ("→", "->"),
];

const OPERATOR_WORDS: [&str; 8] = ["and", "or", "mod", "not", "implies", "exists", "true", "false"];

/// isl reads these as functions and constants, so no printed name may be one.
const OTHER_KEYWORDS: [&str; 10] =
    ["floor", "ceil", "floord", "ceild", "min", "max", "rat", "infty", "infinity", "nan"];

pub(super) fn is_keyword(name: &str) -> bool {
    OPERATOR_WORDS.iter().chain(&OTHER_KEYWORDS).any(|word| word.eq_ignore_ascii_case(name))
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    pub token: Token<'a>,
    /// Of the token.
    pub offset: usize,
    end: usize,
}

impl<'a> Lexer<'a> {
    pub fn at(text: &'a str, offset: usize) -> Result<Lexer<'a>> {
        let mut lexer = Lexer { text, token: Token::End, offset, end: offset };
        lexer.advance()?;
        Ok(lexer)
    }

    pub fn advance(&mut self) -> Result<()> {
        budget::spend(4)?;
        let mut rest = self.text[self.end..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
        }
        self.offset = self.text.len() - rest.len();
        let length_of = |is_part: fn(u8) -> bool| rest.bytes().take_while(|&b| is_part(b)).count();
        let length;
        (self.token, length) = match rest.bytes().next() {
            None => (Token::End, 0),
            Some(b'0'..=b'9') => {
                let length = length_of(|byte| byte.is_ascii_digit());
                (Token::Number(&rest[..length]), length)
            }
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => {
                let stem = length_of(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                let word = &rest[..rest.len() - rest[stem..].trim_start_matches('\'').len()];
                let operator = OPERATOR_WORDS.iter().find(|known| known.eq_ignore_ascii_case(word));
                (operator.map_or(Token::Name(word), |known| Token::Symbol(known)), word.len())
            }
            Some(first) => {
                let fits =
                    |spelling: &str| spelling.as_bytes()[0] == first && rest.starts_with(spelling);
                let Some((spelling, symbol)) = PUNCTUATION.iter().find(|(s, _)| fits(s)) else {
                    let found = rest.chars().next().unwrap_or_default();
                    return Err(Error::syntax(
                        self.offset,
                        format!("unexpected character `{found}`"),
                    ));
                };
                (Token::Symbol(symbol), spelling.len())
            }
        };
        self.end = self.offset + length;
        Ok(())
    }

    /// The token after this one.
    pub fn peek(&self) -> Result<Token<'a>> {
        Ok(Lexer::at(self.text, self.end)?.token)
    }

    #[inline]
    pub fn is(&self, symbol: &'static str) -> bool {
        self.token == Token::Symbol(symbol)
    }

    #[inline]
    pub fn eat(&mut self, symbol: &'static str) -> Result<bool> {
        let is_there = self.is(symbol);
        if is_there {
            self.advance()?;
        }
        Ok(is_there)
    }

    pub fn expect(&mut self, symbol: &'static str) -> Result<()> {
        if self.eat(symbol)? { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    pub fn expect_name(&mut self) -> Result<&'a str> {
        let Token::Name(name) = self.token else { return Err(self.unexpected("a name")) };
        self.advance()?;
        Ok(name)
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.token == Token::End { Ok(()) } else { Err(self.unexpected("the end")) }
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = match self.token {
            Token::End => "the end".to_owned(),
            _ => format!("`{}`", &self.text[self.offset..self.end]),
        };
        Error::syntax(self.offset, format!("expected {expected}, found {found}"))
    }
}
