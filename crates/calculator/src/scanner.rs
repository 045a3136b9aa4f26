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

    /// At the end of the text, more may yet be typed.
    fn may_start_element(self) -> bool {
        match self.is_name() {
            true => matches!(self.next().token, "[" | ""),
            false => matches!(self.token, "[" | ":" | "}" | ""),
        }
    }

    /// The next token that is `wanted`, from this one on.
    pub fn find(self, wanted: &str) -> Option<Scanner<'a>> {
        let tokens = std::iter::successors(Some(self), |at| Some(at.next()));
        tokens.take_while(|at| !at.token.is_empty()).find(|at| at.token == wanted)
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

/// The offset after the next semicolon outside braces. Where a brace is never closed, that is the
/// first semicolon that no further element of the union follows.
pub fn end_of_statement(text: &str, start: usize) -> Option<usize> {
    let mut scanner = Scanner::at(text, start);
    let mut is_in_braces = false;
    // The semicolons in the open brace: the first before another statement, and the last.
    let (mut first, mut last) = (None, None);
    loop {
        match scanner.token {
            "" => return first,
            ";" if !is_in_braces => return Some(scanner.offset + 1),
            ";" => {
                last = Some(scanner.offset + 1);
                first = first.or(last.filter(|_| !scanner.next().may_start_element()));
            }
            "{" | ":=" if last.is_some() => return first.or(last),
            "{" | "}" => (is_in_braces, first, last) = (scanner.token == "{", None, None),
            _ => {}
        }
        scanner = scanner.next();
    }
}
