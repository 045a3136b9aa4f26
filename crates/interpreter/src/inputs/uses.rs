//! What a call of a function can reach.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Call, Callee, Expr, ExprKind, FunctionId, GlobalId, Place, PlaceKind, Program, Statement,
    StatementKind,
};

#[derive(Default)]
struct Uses {
    functions: BTreeSet<FunctionId>,
    globals: BTreeSet<GlobalId>,
    unvisited: Vec<FunctionId>,
}

impl Uses {
    fn of(program: &Program, function: FunctionId) -> Uses {
        let mut uses = Uses::default();
        uses.add(function);
        while let Some(next) = uses.unvisited.pop() {
            if let Some(body) = &program.functions[next].body {
                uses.block(&body.statements);
            }
        }
        uses
    }

    fn add(&mut self, function: FunctionId) {
        if self.functions.insert(function) {
            self.unvisited.push(function);
        }
    }
}

/// The function and all that it names, directly or not.
pub fn reachable(program: &Program, function: FunctionId) -> BTreeSet<FunctionId> {
    Uses::of(program, function).functions
}

pub fn globals(program: &Program, function: FunctionId) -> BTreeSet<GlobalId> {
    Uses::of(program, function).globals
}

impl Visitor for Uses {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Call(Call { callee: Callee::Direct(callee), .. }) = statement.kind {
            self.add(callee);
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::FunctionAddress(function) = expr.kind {
            self.add(function);
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        if let PlaceKind::Global(global) = place.kind {
            self.globals.insert(global);
        }
        walk_place(self, place);
    }
}
