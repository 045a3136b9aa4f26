//! `static` functions with small loops. New loops would keep them from being inlined, and so from
//! learning their callers' constants and sharing their callers' lanes.

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Call, Callee, FunctionId, Linkage, Span, Statement, StatementKind};
use scoplab_polyhedral::cost::longest_fixed_loop;
use scoplab_presburger::Name;
use scoplab_scop::Scop;

use crate::Session;
use crate::plan::{Order, Plan, Rewrite, Unchanged};
use crate::report::ScheduleOrigin;

/// The back end unrolls a loop of no more iterations, or makes a vector or two of it.
const SHORT_LOOP: i64 = 16;

/// Those of fixed sizes, since the price of the caller's loops was that with them inlined.
pub(super) fn keep_those_called_in(session: &Session, plans: &mut [Plan], caller: &Scop) {
    let sites = sites(session);
    keep(session, plans, |order| {
        let scop = &order.scop;
        let is_own = |it: &Site| it.callee == scop.function && caller.span.contains(it.span);
        sizes(scop).is_empty() && sites.iter().any(is_own)
    });
}

/// Those that only loops call, if their sizes are small constants or the vectorizer can do as much.
pub(super) fn keep_short_ones(session: &Session, plans: &mut [Plan]) {
    let sites = sites(session);
    keep(session, plans, |order| {
        let scop = &order.scop;
        let Some(body) = &session.program().functions[scop.function].body else { return false };
        let own = Vec::from_iter(sites.iter().filter(|it| it.callee == scop.function));
        let is_small = |size: &Name| {
            let position =
                body.parameters.iter().position(|&it| *body.variables[it].name == **size);
            let constant = |site: &Site| *site.constants.get(position?)?;
            own.iter().all(|site| constant(site).is_some_and(|it| it <= SHORT_LOOP.into()))
        };
        !own.is_empty()
            && own.iter().all(|it| it.is_in_loop)
            && (order.only_adds_lanes()
                || sizes(scop).iter().all(is_small)
                    && longest_fixed_loop(&scop.model).is_ok_and(|it| it <= SHORT_LOOP))
    });
}

fn keep(session: &Session, plans: &mut [Plan], suits: impl Fn(&Order) -> bool) {
    for plan in plans {
        if let Ok(Rewrite { order, .. }) = plan
            && order.origin == ScheduleOrigin::Optimizer
            && session.program().functions[order.scop.function].linkage == Linkage::Internal
            && suits(order)
        {
            let reason = "it is expected to run faster as a part of the loop that calls it";
            *plan = Err(Unchanged::Because(reason.into()));
        }
    }
}

/// The parameters that bound its loops.
fn sizes(scop: &Scop) -> Vec<Name> {
    let parts = scop.model.statements.iter().flat_map(|it| it.domain.disjuncts()).flatten();
    parts.flat_map(|it| it.constraints()).flat_map(|it| it.expression.parameters()).collect()
}

struct Site {
    callee: FunctionId,
    span: Span,
    is_in_loop: bool,
    /// For each argument.
    constants: Vec<Option<i128>>,
}

fn sites(session: &Session) -> Vec<Site> {
    let mut found = Sites { loop_depth: 0, all: Vec::new() };
    let bodies = session.program().functions.values().flat_map(|it| &it.body);
    bodies.for_each(|body| found.block(&body.statements));
    found.all
}

struct Sites {
    loop_depth: u32,
    all: Vec<Site>,
}

impl Visitor for Sites {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Call(Call { callee: Callee::Direct(callee), arguments, .. }) =
            &statement.kind
        {
            let constants = arguments.iter().map(|it| it.as_int()).collect();
            self.all.push(Site {
                callee: *callee,
                span: statement.span,
                is_in_loop: self.loop_depth > 0,
                constants,
            });
        }
        let is_loop = u32::from(matches!(statement.kind, StatementKind::Loop(_)));
        self.loop_depth += is_loop;
        walk_statement(self, statement);
        self.loop_depth -= is_loop;
    }
}
