//! A *sketch* of a program runs only the first and the last iterations of its counted loops. Affine
//! subscripts are extreme there, so it finds how long arrays must be in next to no time.

use std::collections::BTreeSet;

use scoplab_ir::visit::{
    Visitor, VisitorMut, walk_expr, walk_place, walk_statement, walk_statement_mut,
};
use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, IntType, Loop, Place, PlaceKind, Program, Statement,
    StatementKind, Type, VarId,
};

/// The iterations that are left after the leap.
const LAST_ITERATIONS: i128 = 2;

pub fn sketch(program: &Program) -> Program {
    let mut program = program.clone();
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        let mut survey = Survey::default();
        survey.block(&body.statements);
        Shortener { subscripts: survey.subscripts }.block(&mut body.statements);
    }
    program
}

struct Shortener {
    /// The function's variables that addresses are made of.
    subscripts: BTreeSet<VarId>,
}

impl VisitorMut for Shortener {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Loop(source) = &mut statement.kind
            && let Some(leap) = self.leap(source)
        {
            source.step.insert(0, leap);
        }
        walk_statement_mut(self, statement);
    }
}

impl Shortener {
    /// `i += max((bound - i) / step - 2, 0) * step`, unless an address depends on skipped
    /// iterations.
    fn leap(&self, source: &Loop) -> Option<Statement> {
        let [Statement { kind: StatementKind::Assign(induction, next), .. }] = &source.step[..]
        else {
            return None;
        };
        let (variable, span) = (induction.as_variable()?, induction.span);
        let is_induction = |expr: &Expr| uncast(expr).as_variable() == Some(variable);
        let step = match &uncast(next).kind {
            ExprKind::Binary(BinaryOp::Add, from, by) if is_induction(from) => by.as_int()?,
            ExprKind::Binary(BinaryOp::Subtract, from, by) if is_induction(from) => -by.as_int()?,
            _ => return None,
        };
        let bound = match &source.condition.kind {
            ExprKind::Compare(CompareOp::Equal, ..) => return None,
            ExprKind::Compare(_, left, right) if is_induction(left) => right,
            ExprKind::Compare(_, left, right) if is_induction(right) => left,
            _ => return None,
        };
        let mut inside = Survey::default();
        inside.block(&source.body);
        let mut carried = inside.updated.difference(&inside.reset);
        let is_walked = carried.any(|it| *it == variable || self.subscripts.contains(it));
        if step == 0 || is_walked || !source.prelude.is_empty() || bound.ty.as_int().is_none() {
            return None;
        }
        let long = |value| Expr::int(value, IntType::I64, span);
        let now = Expr::load(induction.clone()).cast(Type::LONG);
        let distance =
            Expr::binary(BinaryOp::Subtract, bound.clone().cast(Type::LONG), now.clone());
        let iterations = Expr::binary(BinaryOp::Divide, distance, long(step));
        let skipped = Expr::binary(BinaryOp::Subtract, iterations, long(LAST_ITERATIONS));
        let skipped = Expr::binary(BinaryOp::Max, skipped, long(0));
        let advance = Expr::binary(BinaryOp::Multiply, skipped, long(step));
        let later = Expr::binary(BinaryOp::Add, now, advance).cast(induction.ty.clone());
        Some(Statement::assign(induction.clone(), later))
    }
}

fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(operand) = &expr.kind { uncast(operand) } else { expr }
}

#[derive(Default)]
struct Survey {
    read: BTreeSet<VarId>,
    subscripts: BTreeSet<VarId>,
    /// Assigned from their own value, and assigned afresh.
    updated: BTreeSet<VarId>,
    reset: BTreeSet<VarId>,
}

fn variables_in(expr: &Expr) -> BTreeSet<VarId> {
    let mut survey = Survey::default();
    survey.expr(expr);
    survey.read
}

impl Visitor for Survey {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Assign(place, value) = &statement.kind
            && let Some(variable) = place.as_variable()
        {
            let is_update = variables_in(value).contains(&variable);
            if is_update { &mut self.updated } else { &mut self.reset }.insert(variable);
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        self.read.extend(expr.as_variable());
        self.subscripts.extend(expr.as_variable().filter(|_| expr.ty.is_pointer()));
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        let outer = std::mem::take(&mut self.read);
        walk_place(self, place);
        if matches!(place.kind, PlaceKind::Element(..) | PlaceKind::Pointee(..)) {
            self.subscripts.extend(&self.read);
        }
        self.read.extend(outer);
    }
}
