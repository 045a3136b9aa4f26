//! The user's OpenMP, which is left to the user's compiler.

use scoplab_ir::visit::{VisitorMut, walk_statement_mut};
use scoplab_ir::{Expr, IntType, Program, Statement, StatementKind, words};

/// Inside these constructs a statement may be replaced by any other with the same effects.
const TRANSPARENT: &[&str] =
    &["critical", "for", "masked", "master", "parallel", "section", "sections", "single", "task"];

/// These stand alone, and apply to no statement.
const ALONE: &[&str] = &["barrier", "flush", "taskwait", "taskyield", "threadprivate"];

/// Whether it is OpenMP's or OpenACC's.
pub fn is_directive(pragma: &str) -> bool {
    matches!(words(pragma).next(), Some("omp" | "acc"))
}

pub fn stands_alone(pragma: &str) -> bool {
    words(pragma).nth(1).is_some_and(|name| ALONE.contains(&name))
}

/// How many loops a directive takes as they are, or `None` if it constrains all that is in them.
pub fn associated_loops(pragma: &str) -> Option<usize> {
    let mut names = words(pragma);
    let is_transparent = names.next() == Some("omp") && TRANSPARENT.contains(&names.next()?);
    if !is_transparent || names.any(|word| ["simd", "ordered", "loop"].contains(&word)) {
        return None;
    }
    let Some((_, rest)) = pragma.split_once("collapse") else { return Some(0) };
    rest.trim_start().strip_prefix('(')?.split(')').next()?.trim().parse().ok()
}

/// Takes the directives out of the program. Where they have a meaning, a construct may assign only
/// a private copy of a variable, so it becomes conditional: what was live before it stays so.
pub fn detach(program: &mut Program, has_meaning: bool) {
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        Detacher { has_meaning }.block(&mut body.statements);
    }
}

struct Detacher {
    has_meaning: bool,
}

fn take_directives(statement: &mut Statement) -> bool {
    match &mut statement.kind {
        StatementKind::Loop(found) => !std::mem::take(&mut found.pragmas).is_empty(),
        StatementKind::Pragma(text) if is_directive(text) => !std::mem::take(text).is_empty(),
        _ => false,
    }
}

impl VisitorMut for Detacher {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Block(None, block) = &mut statement.kind
            && block.iter_mut().map(take_directives).filter(|&taken| taken).count() > 0
            && self.has_meaning
        {
            let always = Expr::int(1, IntType::I32, statement.span);
            statement.kind = StatementKind::If(always, std::mem::take(block), Vec::new());
        }
        take_directives(statement);
        walk_statement_mut(self, statement);
    }
}
