//! Puts optimized loop nests into the text of the user's own file.
//!
//! Text is only ever added. Each nest stays where it is, as the fallback behind its new loops, so
//! the rest of the file keeps its meaning if the new loops are right wherever they run:
//!
//! - [`sites`] says which statements can have text put around them, before SCoPs are looked for.
//! - [`premises`] finds the macros and conditionals that the optimizer's view of a nest rests on.
//! - [`nest`] checks that the new loops can be said in C at that place.
//! - [`splice`] writes them there, behind tests of the premises.

mod assigned;
mod nest;
mod openmp;
mod premises;
mod sites;
mod splice;

use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_frontend::Compilation;
use scoplab_frontend::outline::Outline;
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{FileId, FunctionId, Program, SourceMap, Span, Statement, StatementKind, words};
use sites::Sites;
pub use splice::{Insertion, Preprocess, apply};

/// The file that is rewritten.
const FILE: FileId = FileId(0);

/// What the flags of the compiler that will get a preprocessed file make of C.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// `#pragma omp` has a meaning.
    pub has_openmp: bool,
    pub has_unsigned_char: bool,
    /// An object may be accessed through any type.
    pub has_loose_aliasing: bool,
    /// Another definition of an exported function may take its place at run time.
    pub has_interposition: bool,
}

pub struct Rewriter {
    outline: Outline,
    /// `None` for a source file, which must be right under any flags.
    dialect: Option<Dialect>,
    sites: Sites,
    /// All that the program's files have, so that no new name meets a macro or hides a variable.
    words: Rc<BTreeSet<String>>,
}

/// A SCoP that the optimizer has changed.
pub struct Nest {
    pub span: Span,
    /// Or what completes "Left as written: …".
    code: Result<nest::Code, String>,
}

impl Nest {
    pub fn obstacle(&self) -> Option<&str> {
        self.code.as_ref().err().map(String::as_str)
    }
}

impl Rewriter {
    /// Also makes the program one of which the optimizer concludes nothing that the user's
    /// compiler need not hold to.
    pub fn new(compilation: &mut Compilation, outline: Outline, dialect: Option<Dialect>) -> Self {
        let Compilation { program, sources, .. } = compilation;
        openmp::detach(program, dialect.is_none_or(|dialect| dialect.has_openmp));
        if dialect.is_some_and(|dialect| dialect.has_loose_aliasing) {
            program.loose_types.push(scoplab_ir::Type::Void);
        }
        let sites = Sites::of(program, sources, &outline, dialect);
        let mut all = BTreeSet::new();
        let in_files = sources.files.values().filter(|_| dialect.is_none());
        let tokens = outline.tokens.iter().filter(|it| it.is_word()).map(|it| &*it.text);
        for word in in_files.flat_map(|file| words(file.text())).chain(tokens) {
            if !all.contains(word) {
                all.insert(word.to_string());
            }
        }
        Rewriter { outline, dialect, sites, words: Rc::new(all) }
    }

    /// For a statement of the program inside `depth` others: whether a nest that holds it may
    /// start before it, or why it cannot be a part of any.
    pub fn joins(&self, statement: &Statement, depth: usize) -> Result<bool, &'static str> {
        self.sites.joins(statement.span, depth)
    }

    /// Those of `optimized`, which was rebuilt from `written`.
    pub fn nests(&self, written: &Program, optimized: &Program, sources: &SourceMap) -> Vec<Nest> {
        let mut nests = Vec::new();
        for (id, function) in optimized.functions.iter() {
            let mut search = Search::default();
            function.body.iter().for_each(|body| search.block(&body.statements));
            if search.found.is_empty() {
                continue;
            }
            let context = Context { rewriter: self, written, optimized, sources, function: id };
            let closure = context.closure();
            nests.extend(search.found.iter().map(|(statement, depth)| Nest {
                span: statement.span,
                code: context.code(statement, *depth, &closure),
            }));
        }
        nests
    }
}

/// One function that has nests.
struct Context<'a> {
    rewriter: &'a Rewriter,
    written: &'a Program,
    optimized: &'a Program,
    sources: &'a SourceMap,
    function: FunctionId,
}

/// Finds the block around each [`Versioned`](scoplab_ir::Versioned), and in how many others it is.
#[derive(Default)]
struct Search {
    depth: usize,
    found: Vec<(Statement, usize)>,
}

impl Visitor for Search {
    fn statement(&mut self, statement: &Statement) {
        let is_versioned = |inner: &Statement| matches!(inner.kind, StatementKind::Versioned(_));
        let is_nest =
            matches!(&statement.kind, StatementKind::Block(_, it) if it.iter().any(is_versioned));
        self.found.extend(is_nest.then(|| (statement.clone(), self.depth)));
        self.depth += usize::from(is_nest);
        walk_statement(self, statement);
        self.depth -= usize::from(is_nest);
    }
}
