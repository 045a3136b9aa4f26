//! Accesses and statements as the user wrote them.

use scoplab_ir::visit::Visitor;
use scoplab_ir::{Place, SourceMap, Span, Statement, StatementKind, words};
use scoplab_polyhedral::model::{AccessId, StatementId};

use crate::Scop;
use crate::code::Operand;
use crate::function::syntax::Places;

/// The characters of source that a message quotes.
const LONGEST: usize = 60;

/// Some source on one line, without its comments, and cut short if it is long.
pub fn excerpt(sources: &SourceMap, span: Span) -> String {
    let text = on_one_line(sources.text(span));
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

fn on_one_line(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some(first) = rest.chars().next() {
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |at| 2 + at + end.len());
        let (length, is_space) = match first {
            '/' if rest.starts_with("//") => (through("\n"), true),
            '/' if rest.starts_with("/*") => (through("*/"), true),
            '"' | '\'' => {
                let mut is_escaped = false;
                let closes = |character| {
                    let was_escaped = is_escaped;
                    is_escaped = character == '\\' && !was_escaped;
                    character == first && !was_escaped
                };
                (rest[1..].find(closes).map_or(1, |at| at + 2), false)
            }
            _ => (first.len_utf8(), first.is_whitespace()),
        };
        match is_space {
            true => text.extend((!text.ends_with(' ')).then_some(' ')),
            false => text += &rest[..length],
        }
        rest = &rest[length..];
    }
    text.trim().into()
}

/// Whether code shows nothing that the user's files do not.
fn is_in_users_words(sources: &SourceMap, code: &str) -> bool {
    let is_written = |word| sources.files.values().any(|it| !it.built_in && it.has_word(word));
    let types = ["char", "short", "int", "long", "unsigned", "float", "double"];
    !types.iter().any(|name| code.contains(&format!("({name}"))) && words(code).all(is_written)
}

impl Scop {
    /// The access as it stands in the source. What comes from a macro or a call is spelled out.
    pub fn quote_access(&self, sources: &SourceMap, access: AccessId) -> String {
        let (span, array) = (self.access_span(access), self.model[access].array);
        let is_call = sources.text(span).ends_with(')');
        if self.model[array].extents.is_empty() && !sources.text(span).ends_with("[0]") {
            return self.array_text(array).into();
        }
        let spelled_out = is_call.then(|| self.in_source_terms(&self.access_text(access)));
        spelled_out
            .filter(|code| is_in_users_words(sources, code))
            .unwrap_or_else(|| excerpt(sources, span))
    }

    /// The statement as it stands in the source, on one line. What comes from a macro or a call is
    /// spelled out, as is the store of a value that the model has followed as a formula.
    pub fn quote_statement(&self, sources: &SourceMap, statement: StatementId) -> String {
        let parts = &self.code(statement).statements;
        if parts.iter().all(is_generated)
            && let Some(code) = self.spell_out(sources, statement)
        {
            return code;
        }
        let mut quoted: Vec<(Span, String)> = Vec::new();
        for part in parts {
            let text = match self.stored_formula(statement, part) {
                Some(variable) => format!("{variable} = …"),
                None => on_one_line(sources.text(part.span)).trim_end_matches(';').into(),
            };
            if !quoted.iter().any(|(span, _)| span.contains(part.span)) {
                quoted.retain(|(span, _)| !part.span.contains(*span));
                quoted.push((part.span, text));
            }
        }
        quoted.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("; ")
    }

    /// What the statement does now, if the user's words can say it.
    pub fn spell_out(&self, sources: &SourceMap, statement: StatementId) -> Option<String> {
        let code = self.in_source_terms(&self.statement_text(statement));
        is_in_users_words(sources, &code).then_some(code)
    }

    /// The variable, if a part of a statement only stores its closed form.
    fn stored_formula(&self, statement: StatementId, part: &Statement) -> Option<&str> {
        let (code, StatementKind::Assign(place, value)) = (self.code(statement), &part.kind) else {
            return None;
        };
        let is_formula =
            matches!(code.operands[value.as_variable()?], Operand::Number(_) | Operand::Pointer(_));
        let target = code.reference(place.as_variable()?)?;
        (is_formula && is_generated(part) && target.address.path.is_empty())
            .then(|| self.array_text(target.array))
    }
}

/// All that a macro, a call or the model's builder makes has one span.
fn is_generated(statement: &Statement) -> bool {
    let mut found = false;
    Places(|place: &Place| found |= place.span == statement.span).statement(statement);
    found
}
