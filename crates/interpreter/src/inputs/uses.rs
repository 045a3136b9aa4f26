//! What a call of a function can reach, and which functions are worth calling.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Call, Callee, Expr, ExprKind, FunctionId, GlobalId, IdVec, Initializer, Place, PlaceKind,
    Program, Statement, StatementKind,
};
use scoplab_lean::LeanSort;

use crate::machine::main_of;

/// The functions and globals that a function names, directly or not, and that function.
#[derive(Default)]
pub struct Uses {
    pub functions: BTreeSet<FunctionId>,
    pub globals: BTreeSet<GlobalId>,
    unvisited_functions: Vec<FunctionId>,
    unvisited_globals: Vec<GlobalId>,
}

impl Uses {
    pub fn of(program: &Program, function: FunctionId) -> Uses {
        let mut uses = Uses::default();
        uses.add(function);
        loop {
            if let Some(next) = uses.unvisited_functions.pop() {
                program.functions[next].body.iter().for_each(|body| uses.block(&body.statements));
            } else if let Some(next) = uses.unvisited_globals.pop() {
                program.globals[next].initializer.iter().for_each(|it| uses.initializer(it));
            } else {
                return uses;
            }
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Address(global, _) => self.add_global(*global),
            Initializer::Function(function) => self.add(*function),
            Initializer::Aggregate(parts) => parts.iter().for_each(|it| self.initializer(&it.1)),
            _ => {}
        }
    }

    fn add_global(&mut self, global: GlobalId) {
        if self.globals.insert(global) {
            self.unvisited_globals.push(global);
        }
    }

    fn add(&mut self, function: FunctionId) {
        if self.functions.insert(function) {
            self.unvisited_functions.push(function);
        }
    }
}

/// The function and all that it names, directly or not.
pub fn reachable(program: &Program, function: FunctionId) -> BTreeSet<FunctionId> {
    Uses::of(program, function).functions
}

/// The statements of some kind in a function's own body.
pub fn count(program: &Program, function: FunctionId, test: fn(&StatementKind) -> bool) -> usize {
    struct Counter(fn(&StatementKind) -> bool, usize);
    impl Visitor for Counter {
        fn statement(&mut self, statement: &Statement) {
            self.1 += usize::from(self.0(&statement.kind));
            walk_statement(self, statement);
        }
    }
    let mut counter = Counter(test, 0);
    program.functions[function].body.iter().for_each(|body| counter.block(&body.statements));
    counter.1
}

/// Whether a call of the function may reach code that the optimizer made.
pub fn runs_generated_loops(optimized: &Program, function: FunctionId) -> bool {
    let is_generated = |kind: &StatementKind| matches!(kind, StatementKind::Versioned(_));
    reachable(optimized, function).into_iter().any(|id| count(optimized, id, is_generated) > 0)
}

/// `main` and the functions that run loops: `main` first, then those that run the most generated
/// loops, then the most loops as written.
pub fn entry_points(optimized: &Program) -> Vec<FunctionId> {
    let own = |id| {
        let generated = count(optimized, id, |kind| matches!(kind, StatementKind::Counted(_)));
        (generated, count(optimized, id, |kind| matches!(kind, StatementKind::Loop(_))))
    };
    let own: IdVec<FunctionId, (usize, usize)> = optimized.functions.ids().map(own).collect();
    let main = main_of(optimized);
    let rank = |id| {
        let callees = reachable(optimized, id).into_iter().map(|callee| own[callee]);
        (Some(id) == main, callees.fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1)), id)
    };
    let mut ranked: Vec<_> = optimized.functions.ids().map(rank).collect();
    ranked.retain(|&(is_main, loops, _)| is_main || loops != (0, 0));
    ranked.lean_sort();
    ranked.into_iter().rev().map(|(.., id)| id).collect()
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
            self.add_global(global);
        }
        walk_place(self, place);
    }
}
