//! What is left out of a program because it is not understood, and when that stops a command.
//!
//! A declaration with a refused construct is opaque, and so is each that uses an opaque name. The
//! rest of the file compiles. Only a command that needs an omitted definition fails.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Call, Callee, Diagnostic, Expr, ExprKind, Function, FunctionId, Initializer, Linkage, Program,
    Span, Statement, StatementKind,
};

use crate::Compilation;
use crate::report::quoted;

#[derive(Clone, Debug)]
pub struct Omission {
    pub kind: Omitted,
    pub name: String,
    /// Of its name, if it has one.
    pub span: Span,
    /// Other files can name it.
    pub is_exported: bool,
    /// The error that it is for a command that needs it.
    pub cause: Diagnostic,
    /// The first word of each of its loops.
    pub loops: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omitted {
    /// Named in angle brackets, and so taken to define nothing that the program must export.
    LibraryHeader,
    OwnHeader,
    Function,
    Variable,
    /// A constructor, assembly or an unknown macro, which may act though nothing names it.
    Effect,
}

/// What a command does with a program.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Calls `main`.
    Run,
    /// Compiles the whole program, or is content with the functions that this selects.
    Build(Option<&'a dyn Fn(&str) -> bool>),
}

impl Omission {
    pub(crate) fn warning(&self) -> Diagnostic {
        let cause = &self.cause.message;
        let message = match self.kind {
            Omitted::LibraryHeader | Omitted::OwnHeader => {
                format!("{cause}, so whatever needs it is left out")
            }
            _ if self.name.is_empty() => format!("this is left out: {cause}"),
            _ => format!("{} is left out: {cause}", quoted(&self.name)),
        };
        let mut warning = Diagnostic::warning(self.span, message);
        warning.help = self.cause.help.clone();
        match self.cause.span == self.span {
            true => warning,
            false => warning.with_related(self.cause.span, "because of this"),
        }
    }
}

impl Compilation {
    /// The diagnostics, in which an omission that defeats the purpose is an error.
    pub fn diagnostics_for(&self, purpose: Purpose) -> Vec<Diagnostic> {
        let mut diagnostics = self.diagnostics.clone();
        if self.omissions.is_empty() {
            return diagnostics;
        }
        let called = match purpose {
            Purpose::Run => reached_from_main(&self.program),
            Purpose::Build(_) => {
                self.program.functions.ids().fold(in_initializers(&self.program), |mut all, id| {
                    all.extend(mentioned_by(&self.program.functions[id]));
                    all
                })
            }
        };
        let is_called = |name: &str| {
            let mut functions = called.iter().map(|&id| &self.program.functions[id]);
            functions.any(|function| function.name == name && function.body.is_none())
        };
        let is_needed = |it: &&Omission| match (it.kind, purpose) {
            (Omitted::LibraryHeader, _) => false,
            (Omitted::Function, Purpose::Run) => it.name == "main" || is_called(&it.name),
            (Omitted::Function, Purpose::Build(selects)) if it.is_exported => {
                selects.is_none_or(|selects| selects(&it.name))
            }
            (Omitted::Function, _) => is_called(&it.name),
            (_, Purpose::Build(Some(_))) | (Omitted::Variable, Purpose::Run) => false,
            (Omitted::Variable, _) => it.is_exported,
            (Omitted::OwnHeader | Omitted::Effect, _) => true,
        };
        let mut needed = Vec::from_iter(self.omissions.iter().filter(is_needed));
        // The rest most likely follows from a header that is missing.
        if needed.iter().any(|it| it.kind == Omitted::OwnHeader) {
            needed.retain(|it| it.kind == Omitted::OwnHeader);
        }
        for Omission { span, cause, .. } in needed {
            match diagnostics.iter().position(|it| it.span == *span) {
                Some(warning) => diagnostics[warning] = cause.clone(),
                None if diagnostics.iter().any(Diagnostic::is_error) => {}
                None => diagnostics.insert(0, cause.clone()),
            }
        }
        diagnostics
    }

    /// Also leaves out each function that is not selected and could not be linked, because it
    /// needs a `static` one that is left out.
    pub fn narrow_to(&mut self, selects: &dyn Fn(&str) -> bool) {
        let mut next = 0;
        while let Some(missing) = self.omissions.get(next).cloned() {
            next += 1;
            if missing.kind != Omitted::Function || missing.is_exported {
                continue;
            }
            for id in self.program.functions.ids() {
                let functions = &self.program.functions;
                let (function, is_missing) = (&functions[id], |&other: &FunctionId| {
                    functions[other].name == missing.name && functions[other].body.is_none()
                });
                if selects(&function.name) || !mentioned_by(function).iter().any(is_missing) {
                    continue;
                }
                let message = format!("it needs {}, which is left out", quoted(&missing.name));
                let start = Span { end: function.span.start, ..function.span };
                let omission = Omission {
                    kind: Omitted::Function,
                    name: function.name.clone(),
                    span: start,
                    is_exported: function.linkage == Linkage::External,
                    cause: Diagnostic::error(start, message),
                    loops: Vec::new(),
                };
                self.diagnostics.push(omission.warning());
                self.omissions.push(omission);
                self.program.functions[id].body = None;
            }
        }
    }
}

/// The functions that it calls, or whose address it takes.
fn mentioned_by(function: &Function) -> Vec<FunctionId> {
    struct Mentions(Vec<FunctionId>);
    impl Visitor for Mentions {
        fn statement(&mut self, statement: &Statement) {
            if let StatementKind::Call(Call { callee: Callee::Direct(id), .. }) = statement.kind {
                self.0.push(id);
            }
            walk_statement(self, statement);
        }

        fn expr(&mut self, expr: &Expr) {
            if let ExprKind::FunctionAddress(id) = expr.kind {
                self.0.push(id);
            }
            walk_expr(self, expr);
        }
    }
    let mut mentions = Mentions(Vec::new());
    function.body.iter().for_each(|body| mentions.block(&body.statements));
    mentions.0
}

fn in_initializers(program: &Program) -> BTreeSet<FunctionId> {
    let mut found = BTreeSet::new();
    for global in program.globals.values() {
        let Some(initializer) = &global.initializer else { continue };
        initializer.for_each_leaf(&global.ty, 0, &program.records, &mut |_, _, leaf| {
            if let Initializer::Function(id) = leaf {
                found.insert(*id);
            }
        });
    }
    found
}

fn reached_from_main(program: &Program) -> BTreeSet<FunctionId> {
    let mut waiting = Vec::from_iter(in_initializers(program));
    waiting.extend(program.function_named("main"));
    let mut reached = BTreeSet::new();
    while let Some(id) = waiting.pop() {
        if reached.insert(id) {
            waiting.extend(mentioned_by(&program.functions[id]));
        }
    }
    reached
}
