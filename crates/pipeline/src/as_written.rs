//! The cost function knows neither narrow lanes and short rows, nor the conditions and recurrences
//! that the back end vectorizes, nor run-time checks. A SCoP in which these matter is therefore
//! priced as code, in its new order and as written.

use scoplab_codegen::Machine;
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_polyhedral::model::{AccessKind, Array, Model, Statement};
use scoplab_presburger::Aff;

use crate::plan::{Plan, Unchanged};
use crate::report::ScheduleOrigin;
use crate::{Feature, Session};

/// The share of the cycles below which the source wins; the price does not see the caches.
const CLEAR_GAIN: f32 = 0.85;
const FEW_ELEMENTS: i64 = 8;
/// Each comparison compiles a function twice.
const MOST_COMPARISONS: usize = 24;
/// Of the functions of all comparisons together, since one function may have many SCoPs.
const MOST_STATEMENTS: usize = 4000;

pub(crate) fn keep_faster_as_written(session: &Session, plans: &mut [Plan], machine: Machine) {
    let options = session.options();
    if options.force
        || options.threads
        || !options.enables(Feature::Prune)
        || !options.enables(Feature::Vectorize)
    {
        return;
    }
    let is_doubtful = |index: &usize| {
        let order = plans[*index].as_ref().map(|rewrite| &rewrite.order);
        order.is_ok_and(|order| {
            let is_checked_often = order.scop.max_depth == 1
                && order.scop.is_nested()
                && !order.scop.assumptions.is_empty();
            order.origin == ScheduleOrigin::Optimizer
                && (is_checked_often || is_beyond_the_tuner(&order.scop.model))
        })
    };
    // The price of the last function that was compared, with the plans as they now are.
    let mut known = None;
    let mut statements_left = MOST_STATEMENTS;
    for index in Vec::from_iter((0..plans.len()).filter(is_doubtful).take(MOST_COMPARISONS)) {
        let function = session.detection().scops[index].function;
        let body = session.program().functions[function].body.iter();
        let mut size = Size(0);
        body.for_each(|body| size.block(&body.statements));
        let Some(left) = statements_left.checked_sub(size.0) else { continue };
        statements_left = left;
        let cycles = |without: Option<usize>| {
            let kept = plans
                .iter()
                .enumerate()
                .filter(|plan| Some(plan.0) != without)
                .flat_map(|plan| plan.1);
            let rewrites =
                Vec::from_iter(kept.map(|rewrite| (&rewrite.order.scop, &rewrite.loops)));
            let program = scoplab_scop::rebuild(session.program(), &rewrites);
            scoplab_ir::verify(&program).ok()?;
            scoplab_codegen::estimate(&program, function, &options.target(machine))
        };
        let new = match known {
            Some((priced, price)) if priced == function => price,
            _ => cycles(None),
        };
        let faster = new.and_then(|new| cycles(Some(index)).filter(|&old| old < CLEAR_GAIN * new));
        known = Some((function, faster.or(new)));
        if faster.is_some() {
            plans[index] = Err(Unchanged::Because(
                "its loops are expected to run faster in their own order".into(),
            ));
        }
    }
}

struct Size(usize);

impl Visitor for Size {
    fn statement(&mut self, statement: &scoplab_ir::Statement) {
        self.0 += 1;
        walk_statement(self, statement);
    }
}

fn is_beyond_the_tuner(model: &Model) -> bool {
    let is_short = |extent: &Aff| extent.as_constant().is_some_and(|it| *it <= FEW_ELEMENTS);
    let is_small =
        |array: &Array| array.element.bytes < 4 || array.extents.iter().flatten().any(is_short);
    let is_conditional = |statement: &Statement| {
        statement.work.scalar_only
            || statement.domain.disjunct_count() > 1
            || (0..statement.depth())
                .any(|it| statement.domain.stride(it).is_ok_and(|it| it.stride > 1))
            || statement.accesses.iter().any(|access| access.kind == AccessKind::MayWrite)
    };
    model.arrays.iter().any(is_small) || model.statements.iter().any(is_conditional)
}
