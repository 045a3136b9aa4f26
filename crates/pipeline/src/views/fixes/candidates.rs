//! Edits that might help: `restrict`, signed indices, and temporaries declared inside their loop.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{
    Body, FunctionId, Linkage, PlaceKind, Span, Statement, StatementKind, Type, Variable, print,
};
use scoplab_scop::SourceLoop;

use super::Candidate;
use crate::Session;
use crate::report::{LoopVerdict, Verdict};

impl Session {
    pub(super) fn candidates(&self, verdicts: &[LoopVerdict]) -> impl Iterator<Item = Candidate> {
        let loops = &self.detection().loops;
        let functions: BTreeSet<FunctionId> = loops.iter().map(|it| it.function).collect();
        let of_functions = functions.into_iter().flat_map(move |function| {
            let body = self.program().functions[function].body.as_ref();
            body.into_iter()
                .flat_map(move |body| [self.restrict(body), self.signed_indices(function, body)])
        });
        let serial = loops.iter().zip(verdicts).filter(|(_, it)| it.verdict != Verdict::Parallel);
        of_functions
            .chain(serial.map(|(source_loop, _)| self.local_temporaries(source_loop)))
            .flatten()
    }

    /// The text before and after a variable's name in its declaration, if the user wrote one.
    fn around(&self, variable: &Variable) -> Option<(&str, &str)> {
        let text = self.sources().files[variable.span.file].text();
        let is_written = !variable.temporary && self.sources().text(variable.span) == variable.name;
        is_written
            .then(|| (&text[..variable.span.start as usize], &text[variable.span.end as usize..]))
    }

    fn restrict(&self, body: &Body) -> Option<Candidate> {
        let parameters = body.parameters.iter().map(|&id| &body.variables[id]);
        let pointers = parameters.filter(|it| it.ty.is_pointer() && !it.restrict);
        let edit = |variable: &Variable| {
            let (_, after) = self.around(variable)?;
            let at = match after.trim_start().strip_prefix('[') {
                Some(rest) => variable.span.end + (after.len() - rest.len()) as u32,
                None => variable.span.start,
            };
            Some((
                variable.name.clone(),
                Span { start: at, end: at, ..variable.span },
                "restrict ".into(),
            ))
        };
        candidate("Declare {} restrict, promising no overlap", pointers.filter_map(edit).collect())
    }

    /// Unsigned variables that a loop's header mentions get the signed type that holds their values.
    fn signed_indices(&self, function: FunctionId, body: &Body) -> Option<Candidate> {
        let loops = self.detection().loops.iter().filter(|it| it.function == function);
        let mentioned: BTreeSet<&str> =
            loops.flat_map(|it| words(self.sources().text(it.header))).collect();
        let edit = |(_, variable): (_, &Variable)| {
            let int = variable.ty.as_int().filter(|it| !it.is_signed())?;
            let (before, _) =
                self.around(variable).filter(|_| mentioned.contains(&*variable.name))?;
            let start = start_of_integer_type(before)? as u32;
            let span = Span { start, end: variable.span.start, ..variable.span };
            Some((
                variable.name.clone(),
                span,
                if int.bytes() < 4 { "int " } else { "long " }.into(),
            ))
        };
        candidate("Give {} a signed type", body.variables.iter().filter_map(edit).collect())
    }

    /// Globals that are declared, then assigned by a statement of this loop's body before any other
    /// mention, and not mentioned after the loop.
    fn local_temporaries(&self, source_loop: &SourceLoop) -> Option<Candidate> {
        let (program, sources) = (self.program(), self.sources());
        let body = program.functions[source_loop.function].body.as_ref()?;
        let mut search = BodySearch { header: source_loop.header, found: Vec::new() };
        search.block(&body.statements);
        let text = sources.files[source_loop.span.file].text();
        let edit = |statement: &Statement| {
            let StatementKind::Assign(place, _) = &statement.kind else { return None };
            let PlaceKind::Global(id) = place.kind else { return None };
            let global = &program.globals[id];
            let mentions = |text: Option<&str>| {
                words(text.unwrap_or("")).filter(|&it| it == global.name).count()
            };
            let is_temporary = matches!(global.ty, Type::Int(_) | Type::Float(_))
                && (global.linkage == Linkage::Internal || self.input().files.len() == 1)
                && mentions(text.get(..place.span.start as usize)) <= 1
                && mentions(Some(sources.text(statement.span))) == 1
                && mentions(text.get(source_loop.span.end as usize..)) == 0;
            let ty = print::declaration(program, body, &global.ty, "");
            is_temporary.then(|| {
                (global.name.clone(), Span { end: place.span.start, ..place.span }, ty + " ")
            })
        };
        candidate(
            "Declare {} inside the loop, if no caller reads the last value",
            search.found.iter().filter_map(edit).collect(),
        )
    }
}

/// The title's `{}` stands for the variables, each of which comes with an edit.
fn candidate(title: &str, mut edits: Vec<(String, Span, String)>) -> Option<Candidate> {
    edits.sort_by_key(|(_, span, _)| *span);
    edits.dedup_by_key(|(_, span, _)| *span);
    let names: Vec<String> = edits.iter().map(|(name, ..)| format!("`{name}`")).collect();
    let edits: Vec<_> = edits.into_iter().map(|(_, span, text)| (span, text)).collect();
    (!edits.is_empty()).then(|| Candidate { title: title.replace("{}", &names.join(", ")), edits })
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character| !is_in_word(character))
}

/// Where the words of an integer type begin, if the text ends with some.
fn start_of_integer_type(text: &str) -> Option<usize> {
    let is_type = |word: &str| {
        ["unsigned", "char", "short", "int", "long", "size_t"].contains(&word)
            || word.starts_with("uint") && word.ends_with("_t")
    };
    let (mut rest, mut start) = (text, None);
    loop {
        let before_word = rest.trim_end().trim_end_matches(is_in_word);
        if !is_type(rest[before_word.len()..].trim_end()) {
            return start;
        }
        (rest, start) = (before_word, Some(before_word.len()));
    }
}

/// Finds the statements that stand directly in the body of one loop.
struct BodySearch {
    header: Span,
    found: Vec<Statement>,
}

impl Visitor for BodySearch {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(source_loop) if source_loop.header == self.header => {
                self.found = match source_loop.body.as_slice() {
                    [Statement { kind: StatementKind::Block(_, inner), .. }] => inner.clone(),
                    body => body.to_vec(),
                };
            }
            _ => walk_statement(self, statement),
        }
    }
}
