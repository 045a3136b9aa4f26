//! A rewritten file goes through a C compiler, which vectorizes innermost loops too, and does best
//! on them as they were written. A SCoP is left to it where vector types would not beat that.

use scoplab_ir::print::{self, VectorLoop};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Body, Span, Statement, StatementKind};
use scoplab_scop::Scop;

use crate::emitted::Emitted;
use crate::plan::{Plan, Rewrite, Unchanged};
use crate::report::ScheduleOrigin;
use crate::views::transformations;
use crate::{Feature, Session};

pub(crate) fn leave_lanes_to_compiler(session: &Session, plans: &mut [Plan]) {
    let options = session.options();
    if options.force || !options.enables(Feature::Prune) {
        return;
    }
    let rewrites = plans.iter().flatten().map(|rewrite| (&rewrite.order.scop, &rewrite.loops));
    let program = scoplab_scop::rebuild(session.program(), &Vec::from_iter(rewrites));
    let gains_little = |Rewrite { order, .. }: &Rewrite| {
        let names =
            transformations(&Emitted { order, tree: order.tree.clone(), remarks: Vec::new() });
        let Some(body) = &program.functions[order.scop.function].body else { return false };
        let mut census = Census {
            body,
            scop: order.scop.span,
            is_inside: false,
            loops: 0,
            innermost: Vec::new(),
        };
        census.block(&body.statements);
        let streams = census.innermost.iter().all(|kind| *kind == Some(VectorLoop::Streams));
        // More loops than the source has stand for conditions that have left them.
        order.origin == ScheduleOrigin::Optimizer
            && names.iter().all(|name| name == "vectorize")
            && (census.innermost.contains(&None)
                || streams && !has_conditions(session, &order.scop))
            && census.loops <= order.scop.loops.len()
    };
    for plan in plans.iter_mut().filter(|plan| plan.as_ref().is_ok_and(gains_little)) {
        *plan = Err(Unchanged::Because("it needs only lanes, which the compiler gives it".into()));
    }
}

/// Whether the source has an `if` in the SCoP, which splitting its loops may have removed.
fn has_conditions(session: &Session, scop: &Scop) -> bool {
    struct Search(Span, bool);
    impl Visitor for Search {
        fn statement(&mut self, statement: &Statement) {
            let is_condition = matches!(statement.kind, StatementKind::If(..));
            self.1 |= is_condition && self.0.contains(statement.span);
            walk_statement(self, statement);
        }
    }
    let mut search = Search(scop.span, false);
    let body = &session.program().functions[scop.function].body;
    body.iter().for_each(|body| search.block(&body.statements));
    search.1
}

/// Counts the generated loops of a SCoP.
struct Census<'a> {
    body: &'a Body,
    scop: Span,
    is_inside: bool,
    loops: usize,
    /// The loops on vector types, and `None` for each innermost loop outside those.
    innermost: Vec<Option<VectorLoop>>,
}

impl Visitor for Census<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Versioned(versioned) if statement.span == self.scop => {
                self.is_inside = true;
                self.block(&versioned.optimized);
                self.is_inside = false;
            }
            StatementKind::Counted(counted) if self.is_inside => {
                self.loops += 1;
                let (kind, before) = (print::vector_loop(counted, self.body), self.loops);
                if kind.is_none() {
                    self.block(&counted.body);
                }
                if self.loops == before {
                    self.innermost.push(kind);
                }
            }
            _ => walk_statement(self, statement),
        }
    }
}
