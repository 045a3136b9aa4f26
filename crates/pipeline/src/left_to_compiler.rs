//! A rewritten file goes through a C compiler, which vectorizes innermost loops too, and does best
//! on them as they were written. A SCoP that gains nothing but such lanes is therefore left to it,
//! unless all its loops are printed on vector types.

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Body, Span, Statement, StatementKind, print};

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
        let mut census =
            Census { body, scop: order.scop.span, is_inside: false, all: 0, scalar: 0 };
        census.block(&body.statements);
        // More loops than the source has stand for conditions that have left them.
        order.origin == ScheduleOrigin::Optimizer
            && names.iter().all(|name| name == "vectorize")
            && census.scalar > 0
            && census.all <= order.scop.loops.len()
    };
    for plan in plans.iter_mut().filter(|plan| plan.as_ref().is_ok_and(gains_little)) {
        *plan = Err(Unchanged::Because("it needs only lanes, which the compiler gives it".into()));
    }
}

/// Counts the generated loops of a SCoP, and the innermost ones that get no vector types.
struct Census<'a> {
    body: &'a Body,
    scop: Span,
    is_inside: bool,
    all: usize,
    scalar: usize,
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
                self.all += 1;
                if !print::has_vector_types(counted, self.body) {
                    let before = self.all;
                    self.block(&counted.body);
                    self.scalar += usize::from(self.all == before);
                }
            }
            _ => walk_statement(self, statement),
        }
    }
}
