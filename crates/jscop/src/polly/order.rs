//! The order in which clang makes the accesses of a statement, by which Polly numbers them.
//!
//! Operands are read from left to right. An assignment stores when its right side is complete, and
//! `x += e` reads `x` only then. The model has lost this order, so it is read off the text.

use std::ops::Range;

use scoplab_lean::LeanSort;
use scoplab_polyhedral::model::{AccessId, StatementId};

use crate::Subject;

const COMPOUND_OPERATORS: [&str; 10] =
    ["+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// Those to arrays only. `None` where a branch, a macro or a call may hide the order.
pub(super) fn in_clang_order(subject: &Subject, id: StatementId) -> Option<Vec<AccessId>> {
    let (model, text, statement) = (subject.model, subject.text, &subject.statements[id.0]);
    let ranges = statement.accesses.as_ref().filter(|_| statement.is_straight)?;
    let accesses: Vec<AccessId> = model
        .accesses_of(id)
        .filter(|(_, it)| !model[it.array].extents.is_empty())
        .map(|it| it.0)
        .collect();
    let (mut keyed, mut plain_reads) = (Vec::new(), Vec::new());
    for &access in &accesses {
        let range = &ranges[access.position];
        let spelling = text[range.clone()].trim_start_matches(['(', '*', ' ']);
        let rest = spelling.strip_prefix(&model[model[access].array].name)?;
        if rest.starts_with(|next: char| next.is_alphanumeric() || "_(".contains(next)) {
            return None;
        }
        let sharing = accesses.iter().filter(|other| ranges[other.position] == *range).count();
        let is_write = model[access].is_write();
        let time = match (sharing, is_write) {
            (1, false) => *plain_reads.push_mut(range.start),
            (1, true) | (2, _) => end_of_assignment(text, range, sharing == 2)?,
            _ => return None,
        };
        // Of two assignments that end together, the inner one starts later.
        keyed.push(((time, std::cmp::Reverse(range.start), is_write), access));
    }
    // A macro may have put its arguments in another order. The model shows that if there is one store.
    let is_trusted = match accesses.iter().filter(|&&access| model[access].is_write()).count() {
        0 | 1 => plain_reads.is_sorted(),
        _ => {
            let first = accesses.iter().map(|it| ranges[it.position].start).min()?;
            let start = text[..first].rfind([';', '{', '\n']).unwrap_or(0);
            !has_call(&text[start..keyed.iter().map(|(key, _)| key.0).max()?])
        }
    };
    keyed.lean_sort();
    is_trusted.then(|| keyed.into_iter().map(|(_, access)| access).collect())
}

/// Where the assignment to the element at `target` ends.
fn end_of_assignment(text: &str, target: &Range<usize>, is_update: bool) -> Option<usize> {
    let (before, after) = (text[..target.start].trim_end(), text[target.end..].trim_start());
    let is_step = ["++", "--"].iter().any(|step| before.ends_with(step) || after.starts_with(step));
    let is_compound = COMPOUND_OPERATORS.iter().any(|operator| after.starts_with(operator));
    if is_update && is_step && !is_compound {
        return Some(target.end);
    } else if !(if is_update { is_compound } else { after.starts_with('=') }) {
        return None;
    }
    let mut depth = 0;
    for (offset, character) in text[target.end..].char_indices() {
        let position = target.end + offset;
        match character {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            ')' | ']' | ',' | ';' if depth == 0 => return Some(position),
            '\'' | '"' | '#' => return None,
            '/' if text[position + 1..].starts_with(['/', '*']) => return None,
            _ => {}
        }
    }
    Some(text.len())
}

/// Whether a name other than a keyword of C's statements stands before a parenthesis.
fn has_call(text: &str) -> bool {
    text.match_indices('(').any(|(position, _)| {
        let mut words =
            text[..position].trim_end().rsplit(|it: char| !it.is_alphanumeric() && it != '_');
        !matches!(words.next(), Some("" | "for" | "if" | "while"))
    })
}
