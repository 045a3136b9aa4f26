//! The names of statements: the label in the source, or else `S` and a number.

use scoplab_ir::{Body, Span};

use crate::build::Unit;
use crate::invariant::{Names, is_numbered_statement};

pub struct Labels<'a> {
    all: &'a [(String, Span)],
    /// Those that stand before one statement of the model, or before a branch or block of some.
    naming: Vec<&'a (String, Span)>,
}

impl<'a> Labels<'a> {
    pub fn new(body: &'a Body, loop_headers: &[Span]) -> Self {
        let all = &body.named_labels[..];
        // The statements of one macro share a span, so their labels cannot be told apart.
        let names_statement = |(_, span): &&(String, Span)| {
            !loop_headers.iter().any(|&header| span.contains(header))
                && all.iter().filter(|(_, other)| other == span).count() == 1
        };
        Labels { all, naming: all.iter().filter(names_statement).collect() }
    }

    /// The innermost label around some code.
    pub fn of(&self, code: Span) -> Option<&'a str> {
        self.naming.iter().rfind(|(_, span)| span.contains(code)).map(|(name, _)| name.as_str())
    }

    /// Every label of the function, since no other statement may seem to be the labelled one.
    pub fn reserved(&self) -> Vec<String> {
        self.all.iter().map(|(name, _)| name.clone()).collect()
    }

    /// A statement without a label is numbered by its position, where that name is free.
    pub fn names(&self, statements: &[Unit]) -> Vec<String> {
        let (mut taken, mut names) = (self.reserved(), Vec::<String>::new());
        for (position, statement) in statements.iter().enumerate() {
            let name = match self.of(statement.span) {
                Some(label) if is_spelled_in_isl(label) && !names.iter().any(|it| it == label) => {
                    label.to_owned()
                }
                Some(label) => Names::default().unused(label, &taken),
                None => {
                    let numbers = std::iter::once(position).chain(statements.len()..);
                    let mut candidates = numbers.map(|number| format!("S{number}"));
                    candidates.find(|name| !taken.contains(name)).unwrap_or_default()
                }
            };
            taken.push(name.clone());
            names.push(name);
        }
        names
    }
}

fn is_spelled_in_isl(label: &str) -> bool {
    is_numbered_statement(label) || Names::default().unused(label, &[]) == label
}
