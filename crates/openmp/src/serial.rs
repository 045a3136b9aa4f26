//! OpenMP's functions for a program that has one thread, whatever it is linked with.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_ir::visit::{VisitorMut, walk_expr_mut, walk_statement_mut};
use scoplab_ir::{
    Body, Call, Callee, Expr, ExprKind, FunctionId, IntType, Linkage, Program, Span, Statement,
    StatementKind, Type, Variable,
};
use scoplab_lean::LeanCollect;

/// What a function returns; a setter returns nothing and has no effect.
fn answer(name: &str) -> Option<i128> {
    match name.strip_prefix("omp_")? {
        "get_num_threads" | "get_max_threads" | "get_num_procs" | "get_thread_limit" => Some(1),
        "get_thread_num" | "in_parallel" | "get_dynamic" | "get_nested" | "get_level" => Some(0),
        "set_num_threads" | "set_dynamic" | "set_nested" => Some(0),
        _ => None,
    }
}

pub fn on_one_thread(program: &mut Program) {
    let declared = program.functions.iter().filter(|(_, function)| {
        function.body.is_none() && matches!(function.signature.result, Type::Int(_) | Type::Void)
    });
    let answers = declared.filter_map(|(id, function)| Some((id, answer(&function.name)?)));
    let mut folder = Folder { answers: answers.lean_collect(), addressed: BTreeSet::new() };
    if folder.answers.is_empty() {
        return;
    }
    for body in program.functions.values_mut().filter_map(|function| function.body.as_mut()) {
        folder.block(&mut body.statements);
    }
    for global in program.globals.values() {
        let Some(initializer) = &global.initializer else { continue };
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |_, _, leaf| {
            if let scoplab_ir::Initializer::Function(id) = leaf {
                folder.addressed.insert(*id);
            }
        });
    }
    for (&id, &answer) in folder.answers.iter().filter(|entry| folder.addressed.contains(entry.0)) {
        let function = &mut program.functions[id];
        let (mut body, span, result) = (Body::default(), function.span, &function.signature.result);
        for ty in &function.signature.parameters {
            body.parameters.push(body.variables.push(Variable::temporary(
                "ignored",
                ty.clone(),
                span,
            )));
        }
        let value = (*result != Type::Void).then(|| constant(answer, result, span));
        body.statements.push(Statement::new(StatementKind::Return(value), span));
        function.name.insert_str(0, "serial_");
        (function.body, function.linkage) = (Some(body), Linkage::Internal);
    }
}

fn constant(value: i128, ty: &Type, span: Span) -> Expr {
    Expr::int(value, IntType::I32, span).cast(ty.clone())
}

/// Replaces the calls with their answers.
struct Folder {
    answers: BTreeMap<FunctionId, i128>,
    addressed: BTreeSet<FunctionId>,
}

impl VisitorMut for Folder {
    fn statement(&mut self, statement: &mut Statement) {
        walk_statement_mut(self, statement);
        if let StatementKind::Call(Call { result, callee: Callee::Direct(id), .. }) =
            &statement.kind
            && let Some(&answer) = self.answers.get(id)
        {
            statement.kind = match result {
                Some(place) => StatementKind::Assign(
                    place.clone(),
                    constant(answer, &place.ty, statement.span),
                ),
                None => StatementKind::Block(None, Vec::new()),
            };
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let ExprKind::FunctionAddress(id) = expr.kind {
            self.addressed.insert(id);
        }
        walk_expr_mut(self, expr);
    }
}
