//! Ranks the innermost loops of assembly by the time that they are likely to take.

use std::cmp::Reverse;

use scoplab_codegen::x86::{Listing, LoopHeading};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Program, Span, Statement, StatementKind};
use scoplab_lean::LeanSort;

/// The first line of each one's body.
///
/// The depth in the assembly says little: tiles add loops, and a register tile has fewer around it
/// than its edges have. So the depth of a loop's statements in the source counts, and after it the
/// lanes and the length of the body.
pub(crate) fn hottest_first(program: &Program, listing: &Listing) -> Vec<u32> {
    let mut source = SourceLoops(Vec::new());
    let bodies = program.functions.values().filter_map(|function| function.body.as_ref());
    bodies.for_each(|body| source.block(&body.statements));
    let rank = |heading: &LoopHeading| {
        let depth = listing.lines[heading.line].loop_depth + 1;
        let after = &listing.lines[heading.line + 1..];
        let body = &after[..after.iter().take_while(|line| line.loop_depth >= depth).count()];
        body.iter().all(|line| line.loop_depth == depth).then(|| {
            let source_depth = body.iter().filter_map(|line| Some(source.depth(line.span?))).max();
            let heat = (!heading.cold, !heading.remainder, source_depth, heading.lanes, body.len());
            (Reverse(heat), heading.line as u32 + 1)
        })
    };
    let mut ranked: Vec<_> = listing.loops.iter().filter_map(rank).collect();
    ranked.lean_sort();
    ranked.into_iter().map(|(_, line)| line).collect()
}

struct SourceLoops(Vec<Span>);

impl SourceLoops {
    fn depth(&self, span: Span) -> usize {
        let holds = |it: &&Span| it.file == span.file && (it.start..it.end).contains(&span.start);
        self.0.iter().filter(holds).count()
    }
}

impl Visitor for SourceLoops {
    fn statement(&mut self, statement: &Statement) {
        if matches!(statement.kind, StatementKind::Loop(_)) {
            self.0.push(statement.span);
        }
        walk_statement(self, statement);
    }
}
