//! The words and symbols between the literals, which the set library reads itself.

use std::ops::Range;

/// Longer ones come first; any other character is a symbol by itself.
const SYMBOLS: [&str; 11] = [":=", "->*", "->-", "->", "<<=", ">>=", "<<", ">>", "<=", ">=", "=="];

pub struct Fault {
    pub range: Range<usize>,
    pub message: String,
}

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    text: &'a str,
    /// Empty at the end.
    pub token: &'a str,
    pub offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn at(text: &'a str, offset: usize) -> Scanner<'a> {
        let mut rest = text[offset..].trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
        }
        let is_word_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_'".contains(byte);
        let length = match rest.bytes().take_while(is_word_part).count() {
            0 => match SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                Some(symbol) => symbol.len(),
                None => rest.chars().next().map_or(0, char::len_utf8),
            },
            length => length,
        };
        Scanner { text, token: &rest[..length], offset: text.len() - rest.len() }
    }

    /// At the token that lies some bytes further on.
    pub fn skipping(self, length: usize) -> Scanner<'a> {
        Scanner::at(self.text, self.offset + length)
    }

    pub fn next(self) -> Scanner<'a> {
        self.skipping(self.token.len())
    }

    /// The text from the token on.
    pub fn rest(self) -> &'a str {
        &self.text[self.offset..]
    }

    pub fn is_name(self) -> bool {
        self.token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn fault(self, message: impl ToString) -> Fault {
        Fault { range: self.offset..self.offset + self.token.len(), message: message.to_string() }
    }

    pub fn unexpected(self, expected: &str) -> Fault {
        match self.token {
            "" => self.fault(format!("expected {expected}, found the end")),
            found => self.fault(format!("expected {expected}, found `{found}`")),
        }
    }
}

/// The offset after the next semicolon outside braces.
pub fn end_of_statement(text: &str, start: usize) -> Option<usize> {
    let mut scanner = Scanner::at(text, start);
    let mut is_in_braces = false;
    loop {
        match scanner.token {
            "" => return None,
            ";" if !is_in_braces => return Some(scanner.offset + 1),
            "{" | "}" => is_in_braces = scanner.token == "{",
            _ => {}
        }
        scanner = scanner.next();
    }
}
