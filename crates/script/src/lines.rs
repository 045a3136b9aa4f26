//! Cuts a script into steps: one a line, but a map may go on over several.

use std::ops::Range;

use super::step::FORMS;

/// A step as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// With blanks in the place of comments, so that offsets into it are offsets into the range.
    pub text: String,
    /// In bytes of the script.
    pub range: Range<usize>,
    /// The word `force` before the step, with the blanks after it.
    pub force: Option<Range<usize>>,
}

impl Line {
    /// With its `force`.
    pub fn whole_range(&self) -> Range<usize> {
        self.force.as_ref().unwrap_or(&self.range).start..self.range.end
    }

    /// The rest, if this is the first word.
    pub(super) fn after(&self, word: &str) -> Option<Line> {
        let rest = self.text.strip_prefix(word)?;
        let text = rest.trim_start();
        let range = self.range.end - text.len()..self.range.end;
        let is_word = text.len() < rest.len() || rest.is_empty();
        is_word.then(|| Line { text: text.into(), range, force: None })
    }
}

/// Comments start with `#` or `//`, and a step may end in `;`.
pub fn lines(script: &str) -> Vec<Line> {
    let mut lines = Vec::new();
    let (mut start, mut text) = (0, String::new());
    let (mut open_braces, mut awaits_map) = (0, false);
    for line in script.split_inclusive(['\n', '\r']) {
        let comment = [line.find('#'), line.find("//")].into_iter().flatten().min();
        let code = &line[..comment.unwrap_or(line.len())];
        // A map that lacks its `}` must not swallow the steps after it.
        if open_braces == 0 && !awaits_map || starts_step(code) {
            lines.extend(trimmed(&text, start));
            start += text.len();
            text.clear();
            open_braces = 0;
            awaits_map = code.split_whitespace().take(2).any(|word| word == "schedule");
        }
        awaits_map &= !code.contains('{');
        open_braces += code.matches('{').count();
        open_braces = open_braces.saturating_sub(code.matches('}').count());
        text.push_str(code);
        text.push_str(&" ".repeat(line.len() - code.len()));
    }
    lines.extend(trimmed(&text, start));
    lines
}

/// A statement may have the name of a step, but in a map its iterators follow.
fn starts_step(code: &str) -> bool {
    let mut words = code.split_whitespace();
    match words.next() {
        Some("schedule") => true,
        first => {
            FORMS.iter().any(|form| Some(form.name) == first)
                && words.next().is_none_or(|next| next.starts_with(char::is_alphanumeric))
        }
    }
}

fn trimmed(text: &str, start: usize) -> Option<Line> {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let step = rest.trim_end_matches(|c: char| c.is_whitespace() || c == ';');
    let start = start + text.len() - rest.len();
    let line = Line { text: step.to_owned(), range: start..start + step.len(), force: None };
    match line.after("force").filter(|forced| !forced.text.is_empty()) {
        Some(forced) => Some(Line { force: Some(start..forced.range.start), ..forced }),
        None => (!step.is_empty()).then_some(line),
    }
}
