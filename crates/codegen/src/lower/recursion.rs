//! A function's calls of itself in tail position, as a loop around its body.

use scoplab_ir::{self as ir, FunctionId, StatementKind, VarId};

use super::Lowering;
use super::call::Argument;
use crate::build::Writes;
use crate::low::*;

/// What is left to do at a point of a function.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    /// Only to return, with this variable's value if there is one.
    Return(Option<VarId>),
    More,
}

/// The calls that may start the function anew in the same frame.
fn tail_calls(id: FunctionId, function: &ir::Function) -> Vec<&ir::Call> {
    let (signature, mut calls) = (&function.signature, Vec::new());
    if let Some(body) = &function.body
        && !signature.variadic
        && signature.parameters.iter().all(ir::Type::is_scalar)
    {
        let rest = if signature.result == ir::Type::Void { Rest::Return(None) } else { Rest::More };
        find(&body.statements, rest, &mut calls);
    }
    calls.retain(|call| {
        call.callee == ir::Callee::Direct(id) && call.arguments.len() == signature.parameters.len()
    });
    calls
}

fn find<'a>(statements: &'a [ir::Statement], mut rest: Rest, calls: &mut Vec<&'a ir::Call>) {
    let returning = |value: Option<VarId>| value.map_or(Rest::More, |id| Rest::Return(Some(id)));
    for statement in statements.iter().rev() {
        let after = std::mem::replace(&mut rest, Rest::More);
        let is_last =
            |place: &ir::Place| after != Rest::More && after == returning(place.as_variable());
        match &statement.kind {
            StatementKind::Return(None) => rest = Rest::Return(None),
            StatementKind::Return(Some(value)) => rest = returning(value.as_variable()),
            StatementKind::Assign(place, value) if is_last(place) => {
                rest = returning(value.as_variable())
            }
            StatementKind::Call(call)
                if call.result.as_ref().map_or(after == Rest::Return(None), is_last) =>
            {
                calls.push(call)
            }
            StatementKind::If(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(|side| find(side, after, calls))
            }
            StatementKind::Block(_, body) => find(body, after, calls),
            _ => {}
        }
    }
}

impl Lowering<'_> {
    /// The body of the function itself, once its parameters are received.
    pub(super) fn restartable_body(&mut self) {
        let (id, statements) = (self.frame.function, &self.frame.body.statements);
        let run = |this: &mut Self| {
            this.statements(statements);
            this.return_statement(None);
        };
        self.frame.tail_calls = tail_calls(id, &self.program.functions[id]);
        // The callee might be handed a pointer into the caller's frame.
        if self.frame.tail_calls.is_empty() || !self.frame.survey.escaping.is_empty() {
            return run(self);
        }
        self.frame.pointees.clear();
        let (span, open) = (self.builder.span, self.builder.begin_loop(&[], Writes::Anything));
        self.with_destination(|this, restart| {
            this.frame.restart = Some(restart);
            run(this);
        });
        self.builder.span = span;
        let always = Control::While(self.builder.bits(Type::I32, 1));
        self.builder.end_loop(open, Vec::new(), always, LoopNotes::default());
    }

    /// Gives whether the call is one that restarts the function, and has done so.
    pub(super) fn restarts(&mut self, call: &ir::Call, arguments: &[Argument]) -> bool {
        let is_tail = self.frame.tail_calls.iter().any(|&tail| std::ptr::eq(tail, call));
        let Some(restart) = self.frame.restart.filter(|_| is_tail) else { return false };
        let body = self.frame.body;
        for (&parameter, argument) in body.parameters.iter().zip(arguments) {
            if let Argument::Scalar(value, _) = *argument {
                let location = self.variable(parameter).access(&body.variables[parameter].ty, 0);
                self.builder.store(location, value);
            }
        }
        self.jump(restart);
        true
    }
}
