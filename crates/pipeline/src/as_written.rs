//! The cost function knows neither narrow lanes and short rows, nor the conditions and recurrences
//! that the back end vectorizes, nor run-time checks. A SCoP in which these matter is therefore
//! priced as code, in its new order and as written.

use scoplab_codegen::{Machine, Sizes};
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Callee, Function, FunctionId, Linkage, Span, StatementKind};
use scoplab_polyhedral::cost::window_parameters;
use scoplab_polyhedral::model::{AccessKind, Array, Model, Statement};
use scoplab_polyhedral::scheduler::{Transformation, transformations};
use scoplab_presburger::Aff;
use scoplab_scop::Scop;

use crate::plan::{Order, Plan, Unchanged};
use crate::report::ScheduleOrigin;
use crate::{Feature, Session};

/// The share of the cycles below which the source wins; the price does not see the caches.
const CLEAR_GAIN: f32 = 0.85;
/// The same where the new loops do no better in the caches.
const NO_LOSS: f32 = 1.03;
const FEW_ELEMENTS: i64 = 8;
/// Each comparison compiles a SCoP twice, with the straight code of its function.
const MOST_COMPARISONS: usize = 24;
/// Of all comparisons together.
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
            order.origin == ScheduleOrigin::Optimizer
                && (only_adds_work(order) || is_beyond_the_tuner(&order.scop.model))
        })
    };
    let scops = &session.detection().scops;
    let mut statements_left = MOST_STATEMENTS;
    for index in Vec::from_iter((0..plans.len()).filter(is_doubtful).take(MOST_COMPARISONS)) {
        let (own, rewritten) =
            (&scops[index], || plans.iter().zip(scops).filter(|it| it.0.is_ok()));
        // It then only runs where the other's check fails.
        if rewritten().any(|(_, outer)| outer.holds(own)) {
            continue;
        }
        let (isolated, mut size) = (own.isolated_in(session.program()), Size(0));
        isolated.functions[own.function].body.iter().for_each(|body| size.block(&body.statements));
        let Some(left) = statements_left.checked_sub(size.0) else { continue };
        statements_left = left;
        let Ok(order) = plans[index].as_ref().map(|rewrite| &rewrite.order) else { continue };
        let sizes = made_up_sizes(&order.scop.model, &isolated.functions[own.function]);
        let cycles = |outer: Option<&Plan>| {
            let inner = rewritten().filter(|(_, inner)| own.holds(inner)).map(|it| it.0);
            let kept = inner.chain(outer).flatten();
            let rewrites =
                Vec::from_iter(kept.map(|rewrite| (&rewrite.order.scop, &rewrite.loops)));
            let program = scoplab_scop::rebuild(&isolated, &rewrites);
            scoplab_ir::verify(&program).ok()?;
            scoplab_codegen::estimate(&program, own.function, &options.target(machine), &sizes)
        };
        let (new, limit) =
            (cycles(Some(&plans[index])), if only_adds_work(order) { NO_LOSS } else { CLEAR_GAIN });
        if new.is_some_and(|new| cycles(None).is_some_and(|old| old < limit * new)) {
            plans[index] = Err(Unchanged::Because(
                "its loops are expected to run faster in their own order".into(),
            ));
            keep_helpers(session, plans, own);
        }
    }
}

/// Whether the new loops bring a frequent check or further passes over memory, and no reuse in return.
fn only_adds_work(order: &Order) -> bool {
    use Transformation::*;
    let (scop, changes) = (&order.scop, transformations(&order.scop.model, &order.tree));
    let is_checked_often = scop.max_depth == 1 && scop.is_nested() && !scop.assumptions.is_empty();
    let keeps_order = order.tree.members().iter().all(|it| it.tile_size.is_none())
        && !changes.contains(&Interchange)
        && !changes.contains(&Fuse);
    is_checked_often || (keeps_order && changes.contains(&Distribute))
}

/// The price was that of a SCoP with its helpers inlined, which their own new loops would prevent.
/// Only `static` ones of fixed sizes give those up.
fn keep_helpers(session: &Session, plans: &mut [Plan], caller: &Scop) {
    let (program, mut calls) =
        (session.program(), Calls { within: caller.span, callees: Vec::new() });
    program.functions[caller.function].body.iter().for_each(|body| calls.block(&body.statements));
    for (plan, scop) in plans.iter_mut().zip(&session.detection().scops) {
        if plan.as_ref().is_ok_and(|it| it.order.origin == ScheduleOrigin::Optimizer)
            && calls.callees.contains(&scop.function)
            && program.functions[scop.function].linkage == Linkage::Internal
            && scop.model.parameters.is_empty()
        {
            let reason = "it is expected to run faster as a part of the loop that calls it";
            *plan = Err(Unchanged::Because(reason.into()));
        }
    }
}

struct Calls {
    within: Span,
    callees: Vec<FunctionId>,
}

impl Visitor for Calls {
    fn statement(&mut self, statement: &scoplab_ir::Statement) {
        if let StatementKind::Call(call) = &statement.kind
            && let Callee::Direct(id) = call.callee
            && self.within.contains(statement.span)
        {
            self.callees.push(id);
        }
        walk_statement(self, statement);
    }
}

fn made_up_sizes(model: &Model, function: &Function) -> Sizes {
    let is_line = |array: &Array| {
        array.extents.iter().skip(1).flatten().all(|extent| extent.as_constant().is_some())
    };
    let has_one_axis = model.parameters.len() == 1 && model.arrays.iter().all(is_line);
    let names = window_parameters(model).unwrap_or_default();
    let parameters = function
        .body
        .iter()
        .flat_map(|body| body.parameters.iter().map(|&it| &body.variables[it].name));
    let windows = parameters.enumerate().filter(|(_, own)| names.iter().any(|it| **it == ***own));
    // Both leave some remainder to each width of vector.
    Sizes {
        usual: if has_one_axis { 1016 } else { 120 },
        windows: windows.map(|it| it.0).collect(),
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
