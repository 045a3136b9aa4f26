//! Source files, and positions in them.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use scoplab_lean::LeanCollect;

use crate::{IdVec, define_id};

define_id!(
    /// A file of a [`SourceMap`].
    FileId
);

/// A byte range of a file's text. A token that comes from a macro's body has the span of the
/// outermost invocation, and one that comes from an argument keeps its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The smallest span that covers both, or `self` if they lie in different files.
    pub fn to(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }
}

/// A place in a file as people count it: from 1, with columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: String,
    /// One of our own headers rather than the user's text.
    pub built_in: bool,
    text: String,
    line_starts: Vec<u32>,
    /// The bytes that continue a character, so that a column in a long line needs no counting.
    continuations: Vec<u32>,
    words: OnceLock<BTreeSet<String>>,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let bytes = 0..text.len() as u32;
        let continuations = bytes.filter(|&at| !text.is_char_boundary(at as usize)).collect();
        let (name, words) = (name.into(), OnceLock::new());
        Self { name, built_in: false, text, line_starts, continuations, words }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.get_or_init(|| words(&self.text).map(String::from).lean_collect()).contains(word)
    }

    /// The line, from 1, that holds a byte.
    pub fn line_of(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_of(offset);
        let characters = |end: u32| end - self.continuations.partition_point(|&at| at < end) as u32;
        let end = self.text.floor_char_boundary(offset as usize) as u32;
        Position {
            line,
            column: characters(end) - characters(self.line_starts[line as usize - 1]) + 1,
        }
    }

    /// The text of a line, from 1, without its line break.
    pub fn line_text(&self, line: u32) -> &str {
        let start = line.checked_sub(1).and_then(|index| self.line_starts.get(index as usize));
        start.and_then(|&start| self.text[start as usize..].lines().next()).unwrap_or("")
    }
}

pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The identifiers and keywords of a text.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|character| !is_in_word(character));
    runs.filter(|run| run.starts_with(|first: char| !first.is_numeric()))
}

/// Every file that a program was read from, headers included.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub files: IdVec<FileId, SourceFile>,
}

impl SourceMap {
    pub fn start(&self, span: Span) -> Position {
        self.files[span.file].position(span.start)
    }

    /// The position just after the span's last character.
    pub fn end(&self, span: Span) -> Position {
        self.files[span.file].position(span.end)
    }

    pub fn text(&self, span: Span) -> &str {
        self.files[span.file].text.get(span.start as usize..span.end as usize).unwrap_or("")
    }
}
