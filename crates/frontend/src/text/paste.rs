//! Undoes what PDFs, word processors, listings and chats do to code. Offsets never change, so
//! spans still refer to the text as the user has it.
//!
//! A file is first read as written. Only what that shows not to be C is repaired.

use std::ops::Range;

use scoplab_ir::Span;

use super::Token;

/// What is undone in one file.
#[derive(Clone, Default)]
pub struct Repairs {
    /// Bytes that are read as spaces.
    blanked: Vec<Range<usize>>,
    /// Typographic characters are read as their C spelling.
    pub typography: bool,
}

/// White space, visible or not.
pub fn is_space(character: char) -> bool {
    character.is_whitespace()
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{1a}')
}

/// The C that a typographic character stands for.
pub fn ascii_for(character: char) -> Option<&'static str> {
    Some(match character {
        '−' | '–' | '‐' | '‑' => "-",
        '×' | '∗' | '·' | '⋅' => "*",
        '≤' | '⩽' => "<=",
        '≥' | '⩾' => ">=",
        '≠' => "!=",
        '“' | '”' | '„' | '″' => "\"",
        '‘' | '’' | '′' => "'",
        '∼' | '˜' => "~",
        '；' => ";",
        '，' => ",",
        '（' => "(",
        '）' => ")",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        _ => return None,
    })
}

/// The number that starts a line, and the length of that prefix with its separator.
fn line_number(line: &str) -> Option<(u32, usize)> {
    let digits = line.trim_start_matches(is_space);
    let rest = digits.trim_start_matches(|character: char| character.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    let separated = rest.strip_prefix([':', '.', ')']);
    let code = separated.or(rest.trim_start_matches(' ').strip_prefix(['|', '│'])).unwrap_or(rest);
    Some((number, line.len() - code.len()))
}

/// The start of each Markdown fence among the tokens.
pub fn fences(tokens: &[Token]) -> Vec<Span> {
    let is_fence =
        |three: &&[Token]| three[0].starts_line && three.iter().all(|token| &*token.text == "`");
    tokens.windows(3).filter(is_fence).map(|three| three[0].span).collect()
}

/// Each method that adds a repair tells whether there was anything to repair.
impl Repairs {
    pub fn apply(&self, text: &str) -> String {
        let mut bytes = text.as_bytes().to_vec();
        for range in &self.blanked {
            bytes[range.clone()]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
        String::from_utf8(bytes).expect("whole characters are blanked")
    }

    /// Drops the fences at these offsets and, where they pair up, the prose around them.
    pub fn drop_fences(&mut self, text: &str, fences: &[usize]) -> bool {
        let mut lines: Vec<Range<usize>> = (fences.iter())
            .map(|&start| start..text[start..].find('\n').map_or(text.len(), |end| start + end))
            .collect();
        if !lines.is_empty() && lines.len().is_multiple_of(2) {
            lines.insert(0, 0..0);
            lines.push(text.len()..text.len());
            lines = lines.chunks(2).map(|ends| ends[0].start..ends[1].end).collect();
        }
        self.blanked.append(&mut lines);
        !fences.is_empty()
    }

    /// Drops the numbers of a listing, if every line has one, they ascend, and `is_error` holds of
    /// the offset of the first.
    pub fn drop_line_numbers(&mut self, text: &str, is_error: impl Fn(usize) -> bool) -> bool {
        let text = self.apply(text);
        let (mut numbers, mut previous, mut start) = (Vec::new(), None, 0);
        for line in text.split_inclusive('\n') {
            match line_number(line) {
                Some((number, prefix)) if Some(number) > previous => {
                    previous = Some(number);
                    numbers.push(start..start + prefix);
                }
                None if line.trim_matches(is_space).is_empty() => {}
                _ => return false,
            }
            start += line.len();
        }
        let first = text.len() - text.trim_start_matches(is_space).len();
        let is_listing = !numbers.is_empty() && is_error(first);
        self.blanked.extend(numbers.into_iter().filter(|_| is_listing));
        is_listing
    }

    pub fn undo_typography(&mut self, text: &str) -> bool {
        let is_typographic =
            |it: char| ascii_for(it).is_some() || is_space(it) && !it.is_ascii_whitespace();
        let is_new = !self.typography && text.contains(is_typographic);
        self.typography |= is_new;
        is_new
    }
}
