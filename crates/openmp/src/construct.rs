//! Finds the statement that some directives apply to.
//!
//! The front end gives it a block of its own. That block ends in the loop that carries the pragmas,
//! or it holds the pragmas and then another block.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Block, Body, Loop, Program, Span, Statement, StatementKind, VarId};
use scoplab_lean::LeanCollect;

use crate::directive::{Directive, Role};
use crate::touches::{Object, Touches};

/// From the top; none if the statement is no construct.
pub(crate) fn directives(statement: &Statement) -> Vec<Directive<'_>> {
    let StatementKind::Block(None, block) = &statement.kind else { return Vec::new() };
    match block.split_last() {
        Some((Statement { kind: StatementKind::Loop(source), .. }, _)) => {
            source.pragmas.iter().filter_map(|(text, span)| Directive::parse(text, *span)).collect()
        }
        Some((Statement { kind: StatementKind::Block(None, _), .. }, pragmas)) => {
            pragmas.iter().map(pragma).collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

pub(crate) fn pragma(statement: &Statement) -> Option<Directive<'_>> {
    let StatementKind::Pragma(text) = &statement.kind else { return None };
    Directive::parse(text, statement.span)
}

/// The loop that a block ends in, through any braces.
pub(crate) fn last_loop(block: &[Statement]) -> Option<&Loop> {
    match &block.last()?.kind {
        StatementKind::Loop(source) => Some(source),
        StatementKind::Block(None, inner) => last_loop(inner),
        _ => None,
    }
}

pub(crate) fn last_loop_mut(block: &mut Block) -> Option<&mut Loop> {
    match &mut block.last_mut()?.kind {
        StatementKind::Loop(source) => Some(source),
        StatementKind::Block(None, inner) => last_loop_mut(inner),
        _ => None,
    }
}

/// The loops that a directive applies to, outermost first.
pub(crate) fn loops<'a>(construct: &'a Statement, directive: &Directive) -> Vec<&'a Loop> {
    let outermost = last_loop(std::slice::from_ref(construct));
    let nest = std::iter::successors(outermost, |outer| last_loop(&outer.body));
    nest.take(directive.depth()).collect()
}

/// The variables that a directive's loops count with. Others may be stepped beside them.
pub(crate) fn induction_variables(
    construct: &Statement,
    directive: &Directive,
) -> BTreeSet<Object> {
    let stepped = |source: &Loop| {
        let mut tested = Touches::default();
        tested.expr(&source.condition);
        &Touches::of(&source.step).written & &tested.all
    };
    loops(construct, directive).into_iter().flat_map(stepped).lean_collect()
}

/// For each loop under an `omp for` that starts no team, by its header: the variables from outside
/// that it assigns and that each thread has for itself all the same. They are those of the region
/// around it or, if that lies in a caller, all the locals of its function.
pub fn thread_private_variables(program: &Program, body: &Body) -> BTreeMap<Span, BTreeSet<VarId>> {
    let mut search = Search { program, body, region: None, found: BTreeMap::new() };
    search.block(&body.statements);
    search.found
}

struct Search<'a> {
    program: &'a Program,
    body: &'a Body,
    /// The private objects of the `parallel` region around here.
    region: Option<BTreeSet<Object>>,
    found: BTreeMap<Span, BTreeSet<VarId>>,
}

impl Visitor for Search<'_> {
    fn statement(&mut self, statement: &Statement) {
        let mut outer = None;
        for directive in directives(statement) {
            let touches = Touches::of(std::slice::from_ref(statement));
            if directive.is_parallel {
                let names = directive.listed(&["private", "firstprivate"]);
                let listed = touches.named(&names, self.program, self.body, statement.span);
                outer.get_or_insert(self.region.replace(&listed | &touches.declared));
            } else if let (Role::Loop, Some(source)) =
                (directive.role, loops(statement, &directive).first())
            {
                let inside = Touches::of(&source.body);
                let is_private =
                    |it: &&Object| self.region.as_ref().is_none_or(|own| own.contains(it));
                let assigned = inside.written.difference(&inside.declared).filter(is_private);
                self.found.insert(
                    source.header,
                    assigned.filter_map(|it| it.as_variable()).lean_collect(),
                );
            }
        }
        walk_statement(self, statement);
        if let Some(outer) = outer {
            self.region = outer;
        }
    }
}
