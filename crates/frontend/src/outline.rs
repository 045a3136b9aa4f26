//! How a file's text became its program, for whoever edits that text.
//!
//! A position counts the tokens that the parser has read before it.

use std::ops::Range;
use std::rc::Rc;

use scoplab_ir::{Diagnostic, GlobalId, RecordId, Span, VarId};

use crate::ast::Identifier;
use crate::omission::Omitted;
pub use crate::preprocess::Macro;
pub use crate::text::{Name, Token, TokenKind};

#[derive(Default)]
pub struct Outline {
    pub tokens: Vec<Token>,
    pub pieces: Vec<Piece>,
    pub trace: Trace,
    pub scopes: ScopeTrace,
    pub is_snippet: bool,
}

/// A declaration or a definition at file scope.
#[derive(Clone)]
pub struct Piece {
    pub tokens: Range<usize>,
    pub span: Span,
    /// The names and tags that it declares there.
    pub names: Vec<Name>,
    /// Its place among the unit's items, unless it is opaque.
    pub(crate) item: Option<usize>,
    /// What the program lacks without it: its kind and name, and whether it is exported.
    pub(crate) defines: Option<(Omitted, Identifier, bool)>,
    pub(crate) refusal: Option<Diagnostic>,
    /// A compiler has accepted it, so an error in it is a limit of ours.
    pub(crate) is_trusted: bool,
    pub(crate) loops: Vec<Span>,
}

/// What the preprocessor did, in its order.
#[derive(Default)]
pub struct Trace {
    pub definitions: Vec<Definition>,
    pub expansions: Vec<Expansion>,
    /// Those of the user's files, by their `#endif`.
    pub conditionals: Vec<ConditionalGroup>,
    /// The position and text of each, in skipped text too.
    pub pragmas: Vec<(usize, String)>,
    /// Each `#line`, and what it adds to the numbers of the lines after it.
    pub renumberings: Vec<(Span, i64)>,
}

/// A `#define` or an `#undef`.
pub struct Definition {
    pub position: usize,
    pub name: Name,
    /// What the name means from here on, which a directive in skipped text does not change.
    pub meaning: Option<Rc<Macro>>,
}

pub struct Expansion {
    pub position: usize,
    pub name: Name,
    /// `None` for `__LINE__`.
    pub definition: Option<Rc<Macro>>,
    /// With the arguments.
    pub span: Span,
}

/// From an `#if` to its `#endif`.
#[derive(Clone)]
pub struct ConditionalGroup {
    pub span: Span,
    pub tokens: Range<usize>,
    /// How many definitions came before it.
    pub time: usize,
    /// Each condition that was evaluated, as for `#if`, and whether it held.
    pub tests: Vec<(String, bool)>,
    /// The names whose definitions those depend on.
    pub consulted: Vec<Name>,
    /// It is an `#ifndef X` and `#define X` that start a header.
    pub is_include_guard: bool,
    /// Some text in it, besides directives, was skipped.
    pub skips_text: bool,
    /// That text ends inside a declaration or a statement.
    pub skips_a_part: bool,
}

/// What names mean at each statement. Time counts the statements that have begun.
#[derive(Default)]
pub struct ScopeTrace {
    /// Each is one statement of the program: the outermost one with its span.
    pub statements: Vec<Site>,
    pub bindings: Vec<Binding>,
}

/// A statement other than a declaration, without its labels.
pub struct Site {
    pub span: Span,
    pub tokens: Range<usize>,
}

pub struct Binding {
    pub name: Name,
    pub is_tag: bool,
    pub entity: Entity,
    /// Of its scope; 0 for the file.
    pub depth: usize,
    /// The statements for which it is in scope.
    pub time: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entity {
    Variable(VarId),
    Global(GlobalId),
    /// As a tag, or as a typedef without qualifiers.
    Record(RecordId),
    Other,
}
