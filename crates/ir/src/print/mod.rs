//! Prints a [`Program`], or a part of one, as C99.
//!
//! [`program`] and [`function`] give text that compiles and means the same, so they rename
//! variables that would hide one another. The others are for messages and keep the user's names.

mod attributes;
mod declarations;
mod expr;
mod fragment;
mod initializer;
mod lanes;
mod library;
mod literal;
mod loops;
mod names;
mod statement;
mod threads;
mod types;
mod uses;

use std::collections::BTreeSet;

use crate::{Body, Expr, FunctionId, Place, Program, Span, Statement, Type, VarId};
pub use fragment::{Fragment, Surroundings, fragment};
pub use lanes::{VectorLoop, vector_loop};
pub use library::is_library_name;
use names::{FileNames, Locals};

/// Printed C, and where each line came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub text: String,
    /// One entry for each line of `text`.
    pub spans: Vec<Option<Span>>,
}

/// A whole translation unit.
pub fn program(program: &Program) -> Listing {
    declarations::translation_unit(program)
}

/// One function, as it stands in the text of [`program`].
pub fn function(program: &Program, function: FunctionId) -> Listing {
    declarations::definition(program, &FileNames::unique(program), function)
}

/// Statements of `body`.
pub fn statements(program: &Program, body: &Body, statements: &[Statement]) -> Listing {
    let mut printer = Printer::for_messages(program, body);
    printer.block(statements);
    printer.listing
}

/// A statement of `body` on one line, without the last semicolon: `C[i][j] += t`.
pub fn statement(program: &Program, body: &Body, statement: &Statement) -> String {
    let listing = statements(program, body, std::slice::from_ref(statement));
    let lines: Vec<&str> = listing.text.lines().map(str::trim).collect();
    lines.join(" ").trim_end_matches(';').to_string()
}

pub fn expr(program: &Program, body: &Body, expr: &Expr) -> String {
    Printer::for_messages(program, body).converted(expr).text
}

pub fn place(program: &Program, body: &Body, place: &Place) -> String {
    Printer::for_messages(program, body).place(place).text
}

/// `ty` declaring `name`, such as `double A[n][m]`; the type alone where `name` is empty.
pub fn declaration(program: &Program, body: &Body, ty: &Type, name: &str) -> String {
    Printer::for_messages(program, body).declaration(ty, name)
}

/// `text` on one line, and with nothing that opens or closes a comment.
pub fn comment_text(text: &str) -> String {
    text.replace(char::is_control, " ").replace("*/", "* /").replace("/*", "/ *")
}

struct Printer<'a> {
    program: &'a Program,
    body: &'a Body,
    /// `None` keeps the user's names.
    file: Option<&'a FileNames>,
    locals: Locals,
    /// Variables that a call or a store through a pointer may change.
    addressed: BTreeSet<VarId>,
    /// Parameters declared `void *` because C cannot spell their type in the parameter list.
    erased: BTreeSet<VarId>,
    jumps: Vec<statement::JumpTarget>,
    inside_simd: bool,
    /// Set inside a loop on vector types.
    lockstep: Option<lanes::Lockstep>,
    depth: usize,
    listing: Listing,
}

impl<'a> Printer<'a> {
    fn for_messages(program: &'a Program, body: &'a Body) -> Self {
        Printer {
            program,
            body,
            file: None,
            locals: Locals::default(),
            addressed: BTreeSet::new(),
            erased: BTreeSet::new(),
            jumps: Vec::new(),
            inside_simd: false,
            lockstep: None,
            depth: 0,
            listing: Listing::default(),
        }
    }

    fn for_compiler(program: &'a Program, body: &'a Body, file: &'a FileNames) -> Self {
        Printer { file: Some(file), ..Printer::for_messages(program, body) }
    }

    fn line(&mut self, span: Span, text: impl AsRef<str>) {
        self.listing.push(Some(span), &format!("{}{}", "  ".repeat(self.depth), text.as_ref()));
    }

    fn comment(&mut self, span: Span, text: &str) {
        self.line(span, format!("/* {} */", comment_text(text)));
    }

    /// Prints the inside of a pair of braces.
    fn indented(&mut self, inside: impl FnOnce(&mut Self)) {
        let scope = self.locals.open_scope();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.locals.close_scope(scope);
    }
}

impl Listing {
    fn push(&mut self, span: Option<Span>, text: &str) {
        for line in text.split('\n') {
            self.text.push_str(line);
            self.text.push('\n');
            self.spans.push(span);
        }
    }

    /// Adds `other` after an empty line.
    fn add_section(&mut self, other: Listing) {
        if !self.spans.is_empty() && !other.spans.is_empty() {
            self.push(None, "");
        }
        self.text.push_str(&other.text);
        self.spans.extend(other.spans);
    }
}
