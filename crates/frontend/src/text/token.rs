//! Preprocessing tokens.

use std::rc::Rc;

use scoplab_ir::{Span, Visibility};

pub type Name = Rc<str>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Word,
    Number,
    Character,
    String,
    Punctuator,
    /// A stray character or an unclosed literal: an error only if it reaches the parser.
    Invalid,
    /// A whole `#pragma` line, made by the preprocessor.
    Pragma,
    End,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    pub span: Span,
    pub starts_line: bool,
    pub follows_space: bool,
    /// It named a macro during that macro's own expansion, and is never expanded again.
    pub painted: bool,
    pub settings: Settings,
}

/// What the pragmas before a token ask of the code there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Floating-point operations are rounded as written.
    pub strict: bool,
    pub visibility: Option<Visibility>,
}

impl Token {
    pub fn new(kind: TokenKind, text: &str, span: Span) -> Token {
        let (text, settings) = (text.into(), Settings::default());
        Token {
            kind,
            text,
            span,
            starts_line: false,
            follows_space: false,
            painted: false,
            settings,
        }
    }

    /// Whether this is the given punctuator or word.
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text && matches!(self.kind, TokenKind::Punctuator | TokenKind::Word)
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }
}

/// The tokens as text, with one space wherever the source had any.
pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.follows_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}
