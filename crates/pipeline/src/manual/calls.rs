//! The functions whose code a SCoP may have inlined.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Call, Callee, FunctionId, Program, Span, Statement, StatementKind};
use scoplab_scop::Scop;

struct Calls {
    within: Option<Span>,
    found: Vec<FunctionId>,
}

impl Visitor for Calls {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Call(Call { callee: Callee::Direct(callee), .. }) = &statement.kind
            && self.within.is_none_or(|span| span.contains(statement.span))
        {
            self.found.push(*callee);
        }
        walk_statement(self, statement);
    }
}

/// Those that its source calls, directly or through others.
pub(super) fn callees(program: &Program, scop: &Scop) -> BTreeSet<FunctionId> {
    let called_by = |function: FunctionId, within| {
        let mut calls = Calls { within, found: Vec::new() };
        program.functions[function].body.iter().for_each(|body| calls.block(&body.statements));
        calls.found
    };
    let (mut callees, mut waiting) = (BTreeSet::new(), called_by(scop.function, Some(scop.span)));
    while let Some(function) = waiting.pop() {
        if callees.insert(function) {
            waiting.extend(called_by(function, None));
        }
    }
    callees
}
