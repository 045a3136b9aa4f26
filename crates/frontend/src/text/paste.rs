//! Undoes what PDFs, word processors, listings and chats do to code. Offsets never change, so
//! spans still refer to the text as the user has it.

use std::borrow::Cow;

use super::Token;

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

/// The straight quote that a character is or stands for.
pub fn quote(character: char) -> Option<char> {
    let straight = ascii_for(character).and_then(|ascii| ascii.chars().next());
    Some(straight.unwrap_or(character)).filter(|straight| matches!(straight, '"' | '\''))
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

/// Overwrites line numbers with spaces, if every line has one and they ascend.
pub fn blank_line_numbers(text: &str) -> Cow<'_, str> {
    let mut blanked = String::new();
    let mut previous = None;
    for line in text.split_inclusive('\n') {
        let content = line.trim_matches(is_space);
        let prefix = match line_number(line) {
            Some((number, prefix)) if Some(number) > previous => {
                previous = Some(number);
                prefix
            }
            None if content.is_empty() || content.starts_with("```") => 0,
            _ => return Cow::Borrowed(text),
        };
        blanked.push_str(&" ".repeat(prefix));
        blanked.push_str(&line[prefix..]);
    }
    Cow::Owned(blanked)
}

/// Drops Markdown fences and, where they pair up, the prose around them.
pub fn strip_markdown(tokens: Vec<Token>) -> Vec<Token> {
    let lines = || tokens.chunk_by(|_, next| !next.starts_line);
    let is_fence =
        |line: &[Token]| line.len() >= 3 && line[..3].iter().all(|token| &*token.text == "`");
    let fences = lines().filter(|line| is_fence(line)).count();
    if fences == 0 {
        return tokens;
    }
    let mut code = Vec::new();
    let mut inside = false;
    for line in lines() {
        if is_fence(line) {
            inside = !inside;
        } else if inside || fences % 2 == 1 {
            code.extend_from_slice(line);
        }
    }
    code
}
