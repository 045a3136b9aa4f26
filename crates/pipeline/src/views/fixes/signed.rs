//! Giving unsigned induction variables and bounds a signed type.

use std::collections::BTreeSet;

use scoplab_ir::{Body, FunctionId, Span, VarId, Variable, is_in_word, words};
use scoplab_lean::LeanCollect;

use super::Candidate;
use super::wrapping::may_wrap_on_purpose;
use crate::Session;

/// The words of a declaration that stay, and those that spell an integer type.
const KEPT: &[&str] = &["const", "register", "volatile"];
const INTEGER: &[&str] = &["unsigned", "char", "short", "int", "long", "size_t"];

impl Session {
    /// The unsigned variables that loop headers mention. A prototype elsewhere may hold the
    /// parameters to their types, so the second candidate leaves them alone.
    pub(super) fn signed_indices(&self, function: FunctionId, body: &Body) -> Vec<Candidate> {
        let loops = self.detection().loops.iter().filter(|it| it.function == function);
        let mentioned: BTreeSet<&str> =
            loops.flat_map(|it| words(self.sources().text(it.header))).lean_collect();
        let wrapping = may_wrap_on_purpose(self.program(), body);
        let is_index = |id: &VarId| {
            let variable = &body.variables[*id];
            variable.ty.as_int().is_some_and(|it| !it.is_signed() && it.max_value() > 1)
                && mentioned.contains(&*variable.name)
                && !wrapping.contains(id)
        };
        let all: BTreeSet<VarId> = body.variables.ids().filter(is_index).lean_collect();
        let locals = all.iter().copied().filter(|id| !body.parameters.contains(id)).lean_collect();
        let mut choices = vec![all, locals];
        choices.dedup();
        choices.iter().filter_map(|chosen| self.retyping(function, body, chosen)).collect()
    }

    /// Splits a declaration wherever neighbours in it end up with different types.
    fn retyping(
        &self,
        function: FunctionId,
        body: &Body,
        chosen: &BTreeSet<VarId>,
    ) -> Option<Candidate> {
        let (mut names, mut edits) = (Vec::new(), Vec::new());
        // The specifiers of the current declaration as written, and as the edits leave them.
        let mut declaration: Option<(&str, String)> = None;
        for (id, variable) in body.variables.iter() {
            let Some((before, _)) = self.around(variable) else { continue };
            let before = before.trim_end_matches(|c: char| c == '*' || c.is_whitespace());
            let end = before.len() as u32;
            let (written, so_far, start, lead) = match declaration.take() {
                Some((written, so_far))
                    if before.ends_with(',') && !body.parameters.contains(&id) =>
                {
                    (written, so_far, end - 1, "; ")
                }
                _ => {
                    let Some(written) = integer_specifiers(before) else { continue };
                    (written, written.to_string(), end - written.len() as u32, "")
                }
            };
            let wanted = match chosen.contains(&id) {
                true => signed(written, variable),
                false => written.to_string(),
            };
            if wanted != so_far {
                let space = if end == variable.span.start { " " } else { "" };
                edits
                    .push((Span { start, end, ..variable.span }, format!("{lead}{wanted}{space}")));
            }
            names.extend(chosen.contains(&id).then(|| variable.name.clone()));
            declaration = Some((written, wanted));
        }
        Candidate::new("Give {} a signed type", function, names, edits)
    }
}

/// The specifiers with the signed type that holds the variable's values in place of its own.
fn signed(specifiers: &str, variable: &Variable) -> String {
    let is_narrow = variable.ty.as_int().is_some_and(|int| int.bytes() < 4);
    let kept = words(specifiers).filter(|word| KEPT.contains(word));
    Vec::from_iter(kept.chain([if is_narrow { "int" } else { "long" }])).join(" ")
}

/// The specifiers that a text ends with, if they are those of an integer.
fn integer_specifiers(text: &str) -> Option<&str> {
    let is_type =
        |word: &str| INTEGER.contains(&word) || word.starts_with("uint") && word.ends_with("_t");
    let mut rest = text;
    loop {
        let before_word = rest.trim_end().trim_end_matches(is_in_word);
        let word = rest[before_word.len()..].trim_end();
        if !is_type(word) && !KEPT.contains(&word) {
            return Some(&text[rest.len()..]).filter(|it| words(it).any(is_type));
        }
        rest = before_word;
    }
}
