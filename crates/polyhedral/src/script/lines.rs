//! Cuts a script into steps: one a line, but a step goes on while a brace is open.

use std::ops::Range;

/// A step as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// With blanks in the place of comments, so that offsets into it are offsets into the range.
    pub text: String,
    /// In bytes of the script.
    pub range: Range<usize>,
}

/// Comments start with `#` or `//`, and a step may end in `;`.
pub fn lines(script: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let (mut start, mut text, mut open_braces) = (0, String::new(), 0);
    for line in script.split_inclusive(['\n', '\r']) {
        let comment = [line.find('#'), line.find("//")].into_iter().flatten().min();
        let code = &line[..comment.unwrap_or(line.len())];
        open_braces += code.matches('{').count();
        open_braces = open_braces.saturating_sub(code.matches('}').count());
        text.push_str(code);
        text.push_str(&" ".repeat(line.len() - code.len()));
        if open_braces == 0 {
            lines.extend(trimmed(&text, start));
            start += text.len();
            text.clear();
        }
    }
    lines.extend(trimmed(&text, start));
    lines
}

fn trimmed(text: &str, start: usize) -> Option<Line> {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let step = rest.trim_end_matches(|c: char| c.is_whitespace() || c == ';');
    let start = start + text.len() - rest.len();
    (!step.is_empty()).then(|| Line { text: step.to_owned(), range: start..start + step.len() })
}
