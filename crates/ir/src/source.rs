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
    /// Empty unless the text starts with one, as a preprocessor's output does.
    markers: Vec<LineMarker>,
}

/// `# 12 "file.c" 3`
#[derive(Clone, Debug)]
struct LineMarker {
    own_line: u32,
    next_line: u32,
    file: String,
    is_system: bool,
}

impl LineMarker {
    fn parse((text, own_line): (&str, u32)) -> Option<LineMarker> {
        let (number, rest) = text.strip_prefix("# ")?.split_once(" \"")?;
        let (file, flags) = rest.rsplit_once('"')?;
        let (next_line, file) = (number.parse().ok()?, file.into());
        Some(LineMarker { own_line, next_line, file, is_system: flags.contains('3') })
    }
}

/// Where a line of a preprocessor's output came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin<'a> {
    /// With the escapes of a string literal.
    pub file: &'a str,
    pub line: u32,
    /// It is a system header, or the expansion of one's macro.
    pub is_system: bool,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let bytes = 0..text.len() as u32;
        let continuations = bytes.filter(|&at| !text.is_char_boundary(at as usize)).collect();
        let (name, words) = (name.into(), OnceLock::new());
        let mut markers = Vec::from_iter(text.lines().zip(1..2).filter_map(LineMarker::parse));
        if !markers.is_empty() {
            markers.extend(text.lines().zip(1..).skip(1).filter_map(LineMarker::parse));
        }
        Self { name, built_in: false, text, line_starts, continuations, words, markers }
    }

    pub fn is_preprocessed(&self) -> bool {
        !self.markers.is_empty()
    }

    /// `None` unless the file [is preprocessed](Self::is_preprocessed).
    pub fn origin(&self, offset: u32) -> Option<Origin<'_>> {
        let line = self.line_of(offset);
        let marker =
            self.markers[..self.markers.partition_point(|it| it.own_line < line)].last()?;
        let line = marker.next_line.saturating_add(line - marker.own_line - 1).max(1);
        Some(Origin { file: &marker.file, line, is_system: marker.is_system })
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

    /// Whether it lies in a built-in header, or came from a system header.
    pub fn is_system(&self, span: Span) -> bool {
        let file = &self.files[span.file];
        file.built_in || file.origin(span.start).is_some_and(|origin| origin.is_system)
    }

    pub fn text(&self, span: Span) -> &str {
        self.files[span.file].text.get(span.start as usize..span.end as usize).unwrap_or("")
    }
}
