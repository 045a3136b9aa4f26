//! The test of whether a loop has enough work to pay for starting threads.

use std::collections::BTreeSet;

use super::uses::Uses;
use crate::visit::{Visitor, walk_statement};
use crate::{
    BinaryOp, CompareOp, CountedLoop, Expr, ExprKind, IntType, LogicalOp, Statement, StatementKind,
    Type, VarId,
};

/// In iterations of the innermost loop.
const LEAST_WORK: f64 = 10_000.0;
/// Stands for the trip count of a loop whose bounds vary.
const GUESSED_TRIP_COUNT: f64 = 32.0;

/// `None` where it always has.
pub(super) fn has_enough_work(counted: &CountedLoop) -> Option<Expr> {
    let uses = Uses::of_block(&counted.body);
    let mut nest = Nest { varying: &uses.declared | &uses.assigned, ..Nest::default() };
    nest.enter(counted);
    let Work { constant, ranges, .. } = nest.deepest;
    let span = counted.end.span;
    let least = Expr::new(ExprKind::Float((LEAST_WORK / constant).ceil()), Type::DOUBLE, span);
    let ranges = ranges.into_iter().map(|range| range.cast(Type::DOUBLE));
    let work = ranges.reduce(|product, range| Expr::binary(BinaryOp::Multiply, product, range));
    let is_much = work
        .filter(|_| constant < LEAST_WORK)
        .map(|work| Expr::compare(CompareOp::GreaterEqual, work, least));
    let step = Expr::int(counted.step.into(), IntType::I64, span);
    let several = Some(range(counted)).filter(|range| counted.step > 1 && range.as_int().is_none());
    let several = several.map(|range| Expr::compare(CompareOp::Greater, range, step));
    let is_much = is_much.filter(|_| (counted.step as f64) < LEAST_WORK);
    several
        .into_iter()
        .chain(is_much)
        .reduce(|both, test| Expr::logical(LogicalOp::And, both, test))
}

fn range(counted: &CountedLoop) -> Expr {
    match (counted.start.as_int(), counted.end.as_int()) {
        (Some(start), Some(end)) => Expr::int(end - start, IntType::I64, counted.end.span),
        (Some(0), _) => counted.end.clone(),
        _ => Expr::binary(BinaryOp::Subtract, counted.end.clone(), counted.start.clone()),
    }
}

/// The iterations of some nested loops, as a product.
#[derive(Clone)]
struct Work {
    constant: f64,
    ranges: Vec<Expr>,
    depth: usize,
}

impl Default for Work {
    fn default() -> Work {
        Work { constant: 1.0, ranges: Vec::new(), depth: 0 }
    }
}

#[derive(Default)]
struct Nest {
    /// What has no value before the loop.
    varying: BTreeSet<VarId>,
    /// The variables of loops over tiles, whose ranges count the iterations inside a tile too.
    tiles: BTreeSet<VarId>,
    current: Work,
    deepest: Work,
}

impl Nest {
    fn enter(&mut self, counted: &CountedLoop) {
        let (outer, range) = (self.current.clone(), range(counted));
        let uses = Uses::of_expr(&range);
        match range.as_int() {
            Some(count) => self.current.constant *= count.max(1) as f64,
            None if !uses.variables.is_disjoint(&self.tiles) && counted.step == 1 => {}
            None if uses.variables.is_disjoint(&self.varying) && !uses.reads_memory => {
                self.current.ranges.push(range)
            }
            None => self.current.constant *= GUESSED_TRIP_COUNT,
        }
        self.current.depth += 1;
        if self.current.depth > self.deepest.depth {
            self.deepest = self.current.clone();
        }
        self.varying.insert(counted.induction);
        self.tiles.extend((counted.step > 1).then_some(counted.induction));
        self.block(&counted.body);
        self.current = outer;
    }
}

impl Visitor for Nest {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Counted(counted) => self.enter(counted),
            StatementKind::Loop(_) => self.deepest.constant *= GUESSED_TRIP_COUNT,
            _ => walk_statement(self, statement),
        }
    }
}
