//! Splits text into preprocessing tokens (translation phases 1 to 3 of the C standard).

use scoplab_ir::{FileId, Span};

use super::paste::{self, Repairs};
use super::{Token, TokenKind};
use crate::report::Report;

/// Longer ones first. `::` is here only so that C++ can be recognized.
const PUNCTUATORS: &[&str] = &[
    "(", ")", ",", ";", "[", "]", "{", "}", "%:%:", "...", "<<=", ">>=", "->", "++", "--", "<<",
    ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##",
    "::", "<:", ":>", "<%", "%>", "%:", ".", "&", "*", "+", "-", "~", "!", "/", "%", "<", ">", "^",
    "|", "?", ":", "=", "#",
];

const DIGRAPHS: &[(&str, &str)] =
    &[("<:", "["), (":>", "]"), ("<%", "{"), ("%>", "}"), ("%:", "#"), ("%:%:", "##")];

/// The tokens of a file.
pub fn tokenize(text: &str, file: FileId, repairs: &Repairs, report: &mut Report) -> Vec<Token> {
    Lexer::new(&repairs.apply(text), file, repairs.typography, report).run()
}

/// The tokens of text that the compiler made up, all placed at `span`.
pub fn tokenize_at(text: &str, span: Span) -> Vec<Token> {
    let mut tokens = Lexer::new(text, span.file, false, &mut Report::default()).run();
    for token in &mut tokens {
        (token.span, token.starts_line) = (span, false);
    }
    tokens
}

struct Lexer<'a> {
    /// The characters that remain after joining continued lines, with their offsets.
    characters: Vec<(u32, char)>,
    position: usize,
    file: FileId,
    /// Whether typographic characters are read as their C spelling.
    typography: bool,
    /// The typographic characters that have had their warning.
    replaced: Vec<char>,
    report: &'a mut Report,
}

fn is_space(character: char, typography: bool) -> bool {
    matches!(character, ' ' | '\t'..='\r') || typography && paste::is_space(character)
}

fn join_lines(text: &str, typography: bool) -> Vec<(u32, char)> {
    let mut characters = Vec::with_capacity(text.len());
    let mut resume = text.len() - text.trim_start_matches('\u{feff}').len();
    for (offset, character) in text.char_indices() {
        if character == '\\' {
            let rest = text[offset + 1..]
                .trim_start_matches(|next| next != '\n' && is_space(next, typography));
            if rest.starts_with('\n') {
                resume = text.len() - rest.len() + 1;
            }
        }
        if offset >= resume {
            characters.push((offset as u32, character));
        }
    }
    characters
}

impl<'a> Lexer<'a> {
    fn new(text: &str, file: FileId, typography: bool, report: &'a mut Report) -> Self {
        let characters = join_lines(text, typography);
        Lexer { characters, position: 0, file, typography, replaced: Vec::new(), report }
    }

    fn ascii_for(&self, character: char) -> Option<&'static str> {
        paste::ascii_for(character).filter(|_| self.typography)
    }

    /// The straight quote that a character is or stands for.
    fn quote(&self, character: char) -> Option<char> {
        let straight = self.ascii_for(character).and_then(|ascii| ascii.chars().next());
        Some(straight.unwrap_or(character)).filter(|straight| matches!(straight, '"' | '\''))
    }

    fn continues_word(&self, character: char) -> bool {
        let is_letter = character.is_alphabetic() || character == '·' && !self.typography;
        is_letter || character.is_ascii_digit() || character == '_'
    }

    fn run(mut self) -> Vec<Token> {
        let mut tokens = Vec::new();
        loop {
            let before = self.position;
            let starts_line = self.skip_space() || tokens.is_empty();
            let start = self.position;
            let Some(first) = self.peek(0) else { return tokens };
            let (kind, text) = self.token(first);
            let token = Token::new(kind, &text, self.span_from(start));
            tokens.push(Token { starts_line, follows_space: start > before, ..token });
        }
    }

    fn peek(&self, ahead: usize) -> Option<char> {
        self.characters.get(self.position + ahead).map(|&(_, character)| character)
    }

    fn span_from(&self, start: usize) -> Span {
        let (offset, last) = self.characters[self.position - 1];
        let end = offset + last.len_utf8() as u32;
        Span { file: self.file, start: self.characters[start].0, end }
    }

    /// Skips spaces and comments, and tells whether a line ended.
    fn skip_space(&mut self) -> bool {
        let mut line_ended = false;
        while let Some(character) = self.peek(0) {
            match (character, self.peek(1)) {
                ('/', Some('/')) => {
                    while self.peek(0).is_some_and(|next| next != '\n') {
                        self.position += 1;
                    }
                }
                ('/', Some('*')) => self.skip_block_comment(),
                _ if is_space(character, self.typography) => {
                    line_ended |= character == '\n';
                    self.position += 1;
                }
                _ => break,
            }
        }
        line_ended
    }

    fn skip_block_comment(&mut self) {
        self.position += 2;
        let opening = self.span_from(self.position - 2);
        while let Some(character) = self.peek(0) {
            self.position += 1;
            if character == '*' && self.peek(0) == Some('/') {
                self.position += 1;
                return;
            }
        }
        self.report.error(opening, "this comment is never closed with `*/`");
    }

    fn token(&mut self, first: char) -> (TokenKind, String) {
        let digit_follows = self.peek(1).is_some_and(|next| next.is_ascii_digit());
        if first.is_ascii_digit() || first == '.' && digit_follows {
            return (TokenKind::Number, self.number());
        }
        let mut word = String::new();
        while self.peek(0).is_some_and(|next| self.continues_word(next)) {
            self.take_into(&mut word);
        }
        let is_prefix = matches!(word.as_str(), "" | "L" | "u" | "U" | "u8");
        match self.peek(0).and_then(|next| self.quote(next)) {
            Some(quote) if is_prefix => self.literal(word, quote),
            _ if word.is_empty() => self.punctuator(),
            _ => (TokenKind::Word, word),
        }
    }

    /// Appends the next character, in its ASCII form if it is a typographic one.
    fn take_into(&mut self, text: &mut String) {
        let character = self.characters[self.position].1;
        self.position += 1;
        let Some(ascii) = self.ascii_for(character) else { return text.push(character) };
        text.push_str(ascii);
        if !self.replaced.contains(&character) {
            self.replaced.push(character);
            let message = format!("the typographic character `{character}` is read as `{ascii}`");
            self.report.warning(self.span_from(self.position - 1), message);
        }
    }

    fn number(&mut self) -> String {
        let mut text = String::new();
        while let Some(next) = self.peek(0) {
            let is_sign = matches!(next, '+' | '-') || self.ascii_for(next) == Some("-");
            let in_exponent = is_sign && text.ends_with(['e', 'E', 'p', 'P']);
            if !(self.continues_word(next) || next == '.' || in_exponent) {
                break;
            }
            self.take_into(&mut text);
        }
        text
    }

    fn literal(&mut self, mut text: String, quote: char) -> (TokenKind, String) {
        let typographic = self.peek(0) != Some(quote);
        self.take_into(&mut text);
        let mut escaped = false;
        while let Some(next) = self.peek(0).filter(|&next| next != '\n') {
            if !escaped && (next == quote || typographic && self.quote(next) == Some(quote)) {
                self.take_into(&mut text);
                let kind = if quote == '"' { TokenKind::String } else { TokenKind::Character };
                return (kind, text);
            }
            escaped = !escaped && next == '\\';
            text.push(next);
            self.position += 1;
        }
        (TokenKind::Invalid, text)
    }

    fn punctuator(&mut self) -> (TokenKind, String) {
        let mut upcoming = String::new();
        for character in (0..4).map_while(|ahead| self.peek(ahead)) {
            match self.ascii_for(character) {
                Some(ascii) => upcoming.push_str(ascii),
                None => upcoming.push(character),
            }
        }
        let found = PUNCTUATORS.iter().find(|&candidate| upcoming.starts_with(candidate));
        let mut text = String::new();
        while text.len() < found.map_or(1, |punctuator| punctuator.len()) {
            self.take_into(&mut text);
        }
        match DIGRAPHS.iter().find(|(digraph, _)| *digraph == text) {
            Some((_, meaning)) => (TokenKind::Punctuator, meaning.to_string()),
            None if found.is_some() => (TokenKind::Punctuator, text),
            None => (TokenKind::Invalid, text),
        }
    }
}
