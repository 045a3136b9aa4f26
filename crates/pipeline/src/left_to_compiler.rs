//! A rewritten file goes through a C compiler, which vectorizes innermost loops too, and does best
//! on them as they were written. A SCoP is left to it where vector types would not beat that.

use scoplab_ir::print::{self, VectorLoop};
use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{BinaryOp, Body, Expr, ExprKind, Span, Statement, StatementKind};
use scoplab_polyhedral::model::{Access, Model};
use scoplab_presburger::{Aff, Optimum, Set};
use scoplab_scop::Scop;

use crate::emitted::Emitted;
use crate::plan::{Plan, Rewrite, Unchanged};
use crate::report::ScheduleOrigin;
use crate::views::transformations;
use crate::{Feature, Session};

const SHORT_LOOP: i64 = 32;

pub(crate) fn leave_lanes_to_compiler(session: &Session, plans: &mut [Plan]) {
    let options = session.options();
    if options.force || !options.enables(Feature::Prune) {
        return;
    }
    let rewrites = plans.iter().flatten().map(|rewrite| (&rewrite.order.scop, &rewrite.loops));
    let program = scoplab_scop::rebuild(session.program(), &Vec::from_iter(rewrites));
    let reason = |Rewrite { order, .. }: &Rewrite| {
        let body = program.functions[order.scop.function].body.as_ref();
        let body = body.filter(|_| order.origin == ScheduleOrigin::Optimizer)?;
        let mut census = Census::new(body, order.scop.span);
        census.block(&body.statements);
        let names = transformations(&Emitted::as_scheduled(order));
        let kinds = || census.innermost.iter().map(|it| it.1);
        let streams = kinds().all(|kind| kind == Some(VectorLoop::Streams));
        let is_among = |allowed: &[&str]| names.iter().all(|name| allowed.contains(&name.as_str()));
        let is_checked_often = order.scop.is_nested() && !order.scop.assumptions.is_empty();
        // More loops than the source has stand for conditions that have left them.
        if is_among(&["vectorize"])
            && (kinds().any(|it| it.is_none())
                || (is_checked_often && order.scop.max_depth == 1)
                || streams && !has_conditions(session, &order.scop))
            && (census.loops <= order.scop.loops.len() || !has_cases(session, &order.scop))
        {
            return Some("it needs only lanes, which the compiler gives it");
        }
        let deepest = census.innermost.iter().map(|it| it.0).max()?;
        let hot = || census.innermost.iter().filter(|it| it.0 == deepest).map(|it| it.1);
        if !is_among(&["vectorize"]) && walks_narrow_rows(&order.scop.model) {
            return Some("the compiler gives its narrow integers narrower lanes");
        }
        if !is_among(&["vectorize"])
            && is_among(&["distribute", "skew", "collapse", "tile", "vectorize"])
            && names.iter().any(|name| name != "tile" && name != "vectorize")
            && hot().all(|kind| kind.is_none())
        {
            return Some("its new order gains only with lanes, which vector types cannot express");
        }
        (hot().all(|it| matches!(it, None | Some(VectorLoop::ByLane)))
            && has_short_loops(&order.scop))
        .then_some("the compiler does better by unrolling its short loops")
    };
    for plan in plans {
        if let Some(reason) = plan.as_ref().ok().and_then(reason) {
            *plan = Err(Unchanged::Because(reason.into()));
        }
    }
}

/// Whether the deepest statements compute on integers, some of them narrow, that lie along their
/// innermost loop, and store nothing that this loop reads at another place.
fn walks_narrow_rows(model: &Model) -> bool {
    let depth = model.statements.iter().map(|it| it.depth()).max().unwrap_or(0);
    let deepest = model.statements.iter().filter(|it| depth > 0 && it.depth() == depth);
    let accesses = Vec::from_iter(deepest.flat_map(|it| &it.accesses));
    let is_along = |access: &&Access| {
        let rows = access.subscripts.as_ref().map(|it| &it[..it.len().saturating_sub(1)]);
        rows.is_some_and(|rows| !rows.iter().any(|it| it.involves_dimension(depth - 1)))
    };
    let is_in_place = |access: &&Access| {
        let mut writes = accesses.iter().filter(|it| it.is_write() && it.array == access.array);
        writes.all(|write| write.subscripts == access.subscripts)
    };
    accesses.iter().any(|it| model[it.array].element.bytes < 4)
        && accesses
            .iter()
            .all(|it| !model[it.array].element.is_float && is_along(it) && is_in_place(it))
}

/// Whether the deepest statements lie in loops that a compiler would unroll in full.
fn has_short_loops(scop: &Scop) -> bool {
    let statements = || scop.model.statements.iter();
    let depth = statements().map(|it| it.loops.len()).max().unwrap_or(0);
    let is_short = |domain: &Set| {
        let last = Aff::dimension(depth - 1);
        matches!((domain.minimum(&last), domain.maximum(&last)),
            (Ok(Optimum::Value(least)), Ok(Optimum::Value(most))) if &most - &least < SHORT_LOOP)
    };
    depth > 1 && statements().filter(|it| it.loops.len() == depth).all(|it| is_short(&it.domain))
}

/// Whether the source has an `if` in the SCoP, which splitting its loops may have removed.
fn has_conditions(session: &Session, scop: &Scop) -> bool {
    any_statement(session, scop, &|statement| matches!(statement.kind, StatementKind::If(..)))
}

/// The same, or a `switch`, or an assignment that selects or wraps around.
fn has_cases(session: &Session, scop: &Scop) -> bool {
    struct Search(bool);
    impl Visitor for Search {
        fn expr(&mut self, expr: &Expr) {
            self.0 |= matches!(
                expr.kind,
                ExprKind::Select(..) | ExprKind::Binary(BinaryOp::Remainder | BinaryOp::BitAnd, ..)
            );
            walk_expr(self, expr);
        }
    }
    any_statement(session, scop, &|statement| match statement.kind {
        StatementKind::If(..) | StatementKind::Switch(_) | StatementKind::Call(_) => true,
        StatementKind::Assign(..) => {
            let mut search = Search(false);
            search.statement(statement);
            search.0
        }
        _ => false,
    })
}

/// Of the source.
fn any_statement(session: &Session, scop: &Scop, test: &dyn Fn(&Statement) -> bool) -> bool {
    struct Search<'a>(Span, &'a dyn Fn(&Statement) -> bool, bool);
    impl Visitor for Search<'_> {
        fn statement(&mut self, statement: &Statement) {
            self.2 |= self.0.contains(statement.span) && self.1(statement);
            walk_statement(self, statement);
        }
    }
    let mut search = Search(scop.span, test, false);
    let body = &session.program().functions[scop.function].body;
    body.iter().for_each(|body| search.block(&body.statements));
    search.2
}

/// Counts the generated loops of a SCoP.
struct Census<'a> {
    body: &'a Body,
    scop: Span,
    is_inside: bool,
    loops: usize,
    depth: usize,
    /// The vector loop around each innermost loop, if it is printed as one, and the latter's depth.
    innermost: Vec<(usize, Option<VectorLoop>)>,
    around: Option<VectorLoop>,
}

impl<'a> Census<'a> {
    fn new(body: &'a Body, scop: Span) -> Self {
        let innermost = Vec::new();
        Census { body, scop, is_inside: false, loops: 0, depth: 0, innermost, around: None }
    }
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
                let (outer, before) = (self.around, self.innermost.len());
                self.loops += usize::from(outer.is_none());
                self.around = outer.or_else(|| print::vector_loop(counted, self.body));
                self.depth += 1;
                self.block(&counted.body);
                if self.innermost.len() == before {
                    self.innermost.push((self.depth, self.around));
                }
                (self.depth, self.around) = (self.depth - 1, outer);
            }
            _ => walk_statement(self, statement),
        }
    }
}
