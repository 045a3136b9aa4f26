//! The cost function knows neither narrow lanes and short rows, nor the conditions and recurrences
//! that the back end vectorizes, nor run-time checks. A SCoP in which these matter is therefore
//! priced as code, in its new order and as written.

mod helpers;
mod odds;

use scoplab_codegen::{Machine, Sizes};
use scoplab_ir::Function;
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_polyhedral::cost::small_parameters;
use scoplab_polyhedral::model::{Array, Model};
use scoplab_polyhedral::tuning::inner_sizes_at_most;

use crate::plan::{Order, Plan, Rewrite, Unchanged};
use crate::{Feature, Session};
use odds::Odds;

/// Each comparison compiles a SCoP twice, with the straight code of its function.
const MOST_COMPARISONS: usize = 24;
/// Of all comparisons together.
const MOST_STATEMENTS: usize = 4000;

/// Each with the largest size that it stands for.
const SMALL_SIZES: [(i64, i64); 2] = [(7, 11), (15, 23)];

pub(crate) fn keep_faster_as_written(session: &Session, plans: &mut [Plan], machine: Machine) {
    let options = session.options();
    if options.force || !options.enables(Feature::Prune) || !options.enables(Feature::Vectorize) {
        return;
    }
    helpers::keep_short_ones(session, plans);
    let doubtful = plans.iter().enumerate();
    let doubtful =
        doubtful.filter_map(|(index, plan)| Some((index, Odds::of(&plan.as_ref().ok()?.order)?)));
    let scops = &session.detection().scops;
    let mut statements_left = MOST_STATEMENTS;
    for (index, odds) in Vec::from_iter(doubtful.take(MOST_COMPARISONS)) {
        let (own, rewritten) =
            (&scops[index], || plans.iter().zip(scops).filter(|it| it.0.is_ok()));
        // It then only runs where the other's check fails.
        if rewritten().any(|(_, outer)| outer.holds(own)) {
            continue;
        }
        if let Some(reason) = odds.foregone() {
            plans[index] = Err(Unchanged::Because(reason.into()));
            continue;
        }
        let (isolated, mut size) = (own.isolated_in(session.program()), Size(0));
        isolated.functions[own.function].body.iter().for_each(|body| size.block(&body.statements));
        let Some(left) = statements_left.checked_sub(size.0) else { continue };
        statements_left = left;
        let Ok(order) = plans[index].as_ref().map(|rewrite| &rewrite.order) else { continue };
        let sizes = made_up_sizes(&order.scop.model, &isolated.functions[own.function]);
        let form = |outer: Option<&Plan>| {
            let inner = rewritten().filter(|(_, inner)| own.holds(inner)).map(|it| it.0);
            let kept = inner.chain(outer).flatten();
            let rewrites =
                Vec::from_iter(kept.map(|rewrite| (&rewrite.order.scop, &rewrite.loops)));
            let program = scoplab_scop::rebuild(&isolated, &rewrites);
            scoplab_ir::verify(&program).is_ok().then_some(program)
        };
        let Some((old, new)) = form(None).zip(form(Some(&plans[index]))) else { continue };
        let target = options.target(machine);
        let estimate = scoplab_codegen::estimator([&old, &new], own.function, target);
        let cycles = estimate(&sizes);
        if let Some(reason) = odds.for_source(cycles) {
            plans[index] = Err(Unchanged::Because(reason.into()));
            helpers::keep_those_called_in(session, plans, own);
        } else if let Ok(Rewrite { order, .. }) = &mut plans[index]
            && options.enables(Feature::Versions)
            && !order.only_adds_lanes()
        {
            exclude_small_sizes(order, |usual| estimate(&Sizes { usual, small: Vec::new() }));
        }
    }
}

/// Leaves to the source the sizes at which it is cheaper, though it is not at the usual ones.
fn exclude_small_sizes(order: &mut Order, cycles_at: impl Fn(i64) -> Option<[f32; 2]>) {
    let loses = |&(size, _): &(i64, i64)| cycles_at(size).is_some_and(|[old, new]| old < new);
    let Some((_, most)) = SMALL_SIZES.into_iter().take_while(loses).last() else { return };
    order.scop.exclude_sizes(inner_sizes_at_most(&order.scop.model, most).as_slice());
}

fn made_up_sizes(model: &Model, function: &Function) -> Sizes {
    let is_line = |array: &Array| {
        array.extents.iter().skip(1).flatten().all(|extent| extent.as_constant().is_some())
    };
    let has_one_axis = model.parameters.len() == 1 && model.arrays.iter().all(is_line);
    let typical = small_parameters(model).unwrap_or_default();
    let parameters = function
        .body
        .iter()
        .flat_map(|body| body.parameters.iter().map(|&it| &body.variables[it].name));
    let small = parameters.enumerate().flat_map(|(position, own)| {
        typical.iter().filter(move |it| *it.0 == **own).map(move |it| (position, it.1))
    });
    // Both leave some remainder to each width of vector.
    Sizes { usual: if has_one_axis { 1016 } else { 120 }, small: small.collect() }
}

struct Size(usize);

impl Visitor for Size {
    fn statement(&mut self, statement: &scoplab_ir::Statement) {
        self.0 += 1;
        walk_statement(self, statement);
    }
}
