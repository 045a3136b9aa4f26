//! Statements that go into the middle of a function of the user's own file.
//!
//! They can count on no header and add nothing at file scope, so helpers are macros and the
//! library's functions are the compiler's built-ins.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::names::FileNames;
use super::uses::Uses;
use super::{Listing, Printer, lanes};
use crate::{Body, Program, RecordId, Span, Statement, is_in_word};

/// What the user's file has, where the statements go.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// No new variable gets one of these names.
    pub words: Rc<BTreeSet<String>>,
    /// How C spells each record there.
    pub records: BTreeMap<RecordId, String>,
}

pub struct Fragment {
    /// The `#define`s that the code needs.
    pub macros: Listing,
    pub code: Listing,
}

/// Variables and globals that `statements` do not declare keep their names.
pub fn fragment(
    program: &Program,
    body: &Body,
    statements: &[Statement],
    surroundings: &Surroundings,
) -> Fragment {
    let names = FileNames::of_user(program, surroundings);
    let mut printer = Printer::for_compiler(program, body, &names);
    printer.addressed = Uses::of_block(&body.statements).addressed;
    printer.locals.avoid(surroundings.words.clone());
    if let Some(span) = statements.iter().map(|it| it.span).reduce(Span::to) {
        printer.locals.label_suffix = format!("_{}_{}", span.start, span.end);
    }
    printer.whole_block(statements);

    let uses = Uses::of_block(statements);
    let mut macros = lanes::macros(&printer.listing.text, uses.vector_bytes);
    for &helper in &uses.helpers {
        let (name, (_, ty, value)) = (printer.helper_name(helper), helper.parts());
        let operand = |name| format!("({})({name})", ty.name());
        let value = value.replace('a', &operand('x')).replace('b', &operand('y'));
        macros.push(None, &format!("#define {name}(x, y) ({value})"));
    }
    let mut code = printer.listing;
    let math = uses.math.iter().map(|(function, ty)| function.c_name(*ty));
    for name in math.chain(uses.zeroes.then(|| "memset".into())) {
        code.text = with_builtin(&code.text, &name);
    }
    Fragment { macros, code }
}

fn with_builtin(text: &str, function: &str) -> String {
    let call = format!("{function}(");
    let mut result = String::new();
    for piece in text.split_inclusive(&call) {
        match piece.strip_suffix(&call).filter(|before| !before.ends_with(is_in_word)) {
            Some(before) => result.extend([before, "__builtin_", &call]),
            None => result.push_str(piece),
        }
    }
    result
}
