//! Directives outside any `parallel` of the program, which other code may reach with a real team.
//!
//! The first thread of that team does all the divided work, between two barriers. With no team,
//! that is the caller, and the barriers do nothing.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, VisitorMut, walk_expr, walk_statement, walk_statement_mut};
use scoplab_ir::{
    Body, Call, Callee, CompareOp, Diagnostic, Expr, ExprKind, Function, FunctionId, IntType,
    Linkage, Place, Program, Signature, Span, Statement, StatementKind, Type, Variable,
};

use crate::construct::{directives, pragma};
use crate::directive::{Directive, Role};

pub(crate) fn bind_to_callers(program: &mut Program) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for id in reachable_from_outside(program) {
        let Some(mut body) = program.functions[id].body.take() else { continue };
        let mut statements = std::mem::take(&mut body.statements);
        Binder { program, body: &mut body, errors: &mut errors }.block(&mut statements);
        program.functions[id].body = Some(Body { statements, ..body });
    }
    errors
}

/// The functions that other code may call, and those that they call outside their own regions.
fn reachable_from_outside(program: &Program) -> BTreeSet<FunctionId> {
    let calls = |id: FunctionId| {
        let mut calls = Calls::default();
        program.functions[id].body.iter().for_each(|body| calls.block(&body.statements));
        calls
    };
    let all: Vec<Calls> = program.functions.ids().map(calls).collect();
    let main = program.function_named("main").filter(|&id| program.functions[id].body.is_some());
    let is_foreign = |id: &FunctionId| {
        let function = &program.functions[*id];
        function.body.is_none()
            && function.linkage != Linkage::Library
            && !function.name.starts_with("omp_")
    };
    if main.is_some() && !all.iter().flat_map(|it| it.mentioned.iter()).any(is_foreign) {
        return BTreeSet::new();
    }
    let exported = program
        .functions
        .iter()
        .filter(|(id, it)| it.linkage == Linkage::External && Some(*id) != main);
    let mut waiting: Vec<FunctionId> = exported.map(|entry| entry.0).collect();
    waiting.extend(all.iter().flat_map(|calls| &calls.addressed));
    let mut reached = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            waiting.extend(&all[id.0 as usize].outside_regions);
        }
    }
    reached
}

#[derive(Default)]
struct Calls {
    mentioned: BTreeSet<FunctionId>,
    addressed: BTreeSet<FunctionId>,
    outside_regions: BTreeSet<FunctionId>,
    regions: usize,
}

impl Visitor for Calls {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Call(Call { callee: Callee::Direct(id), .. }) = statement.kind {
            self.mentioned.insert(id);
            self.outside_regions.extend((self.regions == 0).then_some(id));
        }
        let is_region = usize::from(directives(statement).iter().any(|it| it.is_parallel));
        self.regions += is_region;
        walk_statement(self, statement);
        self.regions -= is_region;
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::FunctionAddress(id) = expr.kind {
            self.mentioned.insert(id);
            self.addressed.insert(id);
        }
        walk_expr(self, expr);
    }
}

struct Binder<'a> {
    program: &'a mut Program,
    body: &'a mut Body,
    errors: &'a mut Vec<Diagnostic>,
}

impl VisitorMut for Binder<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        let (mut found, span) = (directives(statement), statement.span);
        let is_construct = !found.is_empty();
        found.extend(pragma(statement));
        // What lies below has its own team, or runs while the other threads wait.
        let last = found.iter().position(|it| it.is_parallel || it.divides_work());
        found.truncate(last.map_or(found.len(), |last| last + 1));
        found.retain(|directive| !directive.is_parallel);
        let is_missing = |it: &&Directive| {
            it.role == Role::Ordering || it.role == Role::Critical && it.has_argument
        };
        self.errors.extend(found.iter().filter(is_missing).map(|directive| {
            let error = directive.error(
                "is not supported in a function that other code may call from a team of threads",
            );
            error.with_help("make the function `static`, or use `omp critical` without a name")
        }));
        let is_alone = last.is_some() && found.last().is_none_or(|it| it.role != Role::Master);
        let roles: Vec<Role> = found.iter().map(|directive| directive.role).collect();
        match &mut statement.kind {
            _ if is_alone => {}
            // Its pragmas are dealt with.
            StatementKind::Block(_, block) if is_construct => {
                block.iter_mut().filter(|it| pragma(it).is_none()).for_each(|it| self.statement(it))
            }
            _ => walk_statement_mut(self, statement),
        }
        for role in roles.into_iter().rev() {
            let inner =
                std::mem::replace(&mut statement.kind, StatementKind::Block(None, Vec::new()));
            statement.kind =
                StatementKind::Block(None, self.around(role, Statement::new(inner, span)));
        }
    }

    fn expr(&mut self, _: &mut Expr) {}
}

impl Binder<'_> {
    fn around(&mut self, role: Role, inner: Statement) -> Vec<Statement> {
        let span = inner.span;
        let mut runtime = |name| self.call(name, Linkage::External, None, span);
        match role {
            Role::Barrier => vec![runtime("GOMP_barrier"), inner],
            Role::Critical => {
                vec![runtime("GOMP_critical_start"), inner, runtime("GOMP_critical_end")]
            }
            Role::Master => self.on_first_thread(inner),
            Role::Loop | Role::Once => {
                let barrier = [runtime("GOMP_barrier")];
                [&barrier[..], &self.on_first_thread(inner), &barrier].concat()
            }
            _ => vec![inner],
        }
    }

    fn on_first_thread(&mut self, inner: Statement) -> Vec<Statement> {
        let span = inner.span;
        let thread = self.body.variables.push(Variable::temporary("thread", Type::INT, span));
        let ask = self.call(
            "omp_get_thread_num",
            Linkage::Library,
            Some(self.body.place(thread, span)),
            span,
        );
        let is_first = Expr::compare(
            CompareOp::Equal,
            self.body.read(thread, span),
            Expr::int(0, IntType::I32, span),
        );
        let branch = StatementKind::If(is_first, vec![inner], Vec::new());
        vec![
            Statement::new(StatementKind::Declare(thread), span),
            ask,
            Statement::new(branch, span),
        ]
    }

    /// Of a function without parameters.
    fn call(
        &mut self,
        name: &str,
        linkage: Linkage,
        result: Option<Place>,
        span: Span,
    ) -> Statement {
        let callee = self.program.function_named(name).unwrap_or_else(|| {
            let result = result.as_ref().map_or(Type::Void, |place| place.ty.clone());
            let signature = Signature { parameters: Vec::new(), result, variadic: false };
            self.program.functions.push(Function {
                name: name.into(),
                signature,
                linkage,
                attributes: Default::default(),
                body: None,
                span,
            })
        });
        let call = Call { result, callee: Callee::Direct(callee), arguments: Vec::new() };
        Statement::new(StatementKind::Call(call), span)
    }
}
