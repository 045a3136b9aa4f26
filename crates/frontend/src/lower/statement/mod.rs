//! Statements.

mod goto;
mod jump;
mod switch;

pub use jump::Jumps;
use scoplab_ir::{self as ir, Block, IntType, Span, Type};

use super::Lowerer;
use super::expression::Value;
use crate::ast::{Expr, Loop, Pragma, Statement, StatementKind};
use crate::report::{Reported, Result};

fn is_openmp((text, _): &Pragma) -> bool {
    text.split_whitespace().next() == Some("omp")
}

fn lowered_pragma((text, span): &Pragma) -> ir::Statement {
    ir::Statement::new(ir::StatementKind::Pragma(text.clone()), *span)
}

/// Takes the declarations out of a block, so that they can go before a jump into its middle.
/// Gives the span of one that cannot move, since its type depends on what comes before it.
fn hoist_declarations(block: &mut Block, body: &ir::Body, hoisted: &mut Block) -> Option<Span> {
    let is_movable =
        |it: &mut ir::Statement| declared_type(it, body).is_some_and(|ty| !has_variable_extent(ty));
    hoisted.extend(block.extract_if(.., is_movable));
    block.iter().find(|it| declared_type(it, body).is_some()).map(|stuck| stuck.span)
}

fn declared_type<'a>(statement: &ir::Statement, body: &'a ir::Body) -> Option<&'a Type> {
    let ir::StatementKind::Declare(id) = statement.kind else { return None };
    Some(&body.variables[id].ty)
}

fn has_variable_extent(ty: &Type) -> bool {
    matches!(ty, Type::Array(_, ir::Extent::Variable(_)))
        || ty.element().is_some_and(has_variable_extent)
}

impl Lowerer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        for label in &statement.labels {
            self.function.failed |= self.label(label).is_err();
        }
        self.unlabelled(statement);
    }

    fn unlabelled(&mut self, statement: &Statement) {
        self.note_labels(statement);
        let start = self.block.len();
        let outer = std::mem::take(&mut self.function.unnamed_objects);
        let is_construct = !matches!(statement.kind, StatementKind::Declaration(_));
        let (directives, others): (Vec<_>, Vec<_>) =
            statement.pragmas.iter().partition(|it| is_construct && is_openmp(it));
        self.block.extend(others.into_iter().map(lowered_pragma));
        let first = self.block.len();
        let is_traced = is_construct && self.scopes.trace_statement(statement);
        self.function.failed |= self.dispatch(statement).is_err();
        if !directives.is_empty() && !matches!(statement.kind, StatementKind::Loop(_)) {
            self.wrap_construct(directives, first, statement.span);
        }
        if is_traced {
            self.wrap_statement(first, statement.span);
        }
        let objects = std::mem::replace(&mut self.function.unnamed_objects, outer);
        self.block.splice(start..start, objects);
    }

    /// Makes one statement with this span of those from `first` on.
    #[inline(never)]
    fn wrap_statement(&mut self, first: usize, span: Span) {
        match &mut self.block[first..] {
            [only] if !matches!(only.kind, ir::StatementKind::Declare(_)) => only.span = span,
            _ => {
                let inside = self.block.split_off(first);
                self.emit(ir::StatementKind::Block(None, inside), span);
            }
        }
    }

    /// One block for OpenMP's directives and the statements from `first` on, which they apply to.
    #[inline(never)]
    fn wrap_construct(&mut self, directives: Vec<&Pragma>, first: usize, span: Span) {
        let inside = ir::StatementKind::Block(None, self.block.split_off(first));
        let pragmas = directives.into_iter().map(lowered_pragma);
        let construct = pragmas.chain([ir::Statement::new(inside, span)]).collect();
        self.emit(ir::StatementKind::Block(None, construct), span);
    }

    fn dispatch(&mut self, statement: &Statement) -> Result<()> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Empty => Ok(()),
            StatementKind::Expr(expr) => self.full_expression(expr),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Compound(_) => {
                let block = self.body(statement, false);
                self.emit(ir::StatementKind::Block(None, block), span);
                Ok(())
            }
            StatementKind::If(condition, then, otherwise) => {
                self.if_statement(condition, then, otherwise.as_deref(), span)
            }
            StatementKind::Loop(source) => self.loop_statement(source, statement),
            StatementKind::Switch(value, body) => self.switch(value, body, span),
            StatementKind::Goto(name) => self.goto(name, span),
            StatementKind::Break => self.break_statement(span),
            StatementKind::Continue => self.continue_statement(span),
            StatementKind::Return(value) => self.return_statement(value.as_deref(), span),
        }
    }

    /// A statement in a scope of its own, without a nested block for its braces.
    fn body(&mut self, statement: &Statement, with_prefix: bool) -> Block {
        let has_prefix =
            with_prefix && !(statement.labels.is_empty() && statement.pragmas.is_empty());
        let outer = std::mem::take(&mut self.block);
        self.scopes.enter();
        match &statement.kind {
            StatementKind::Compound(statements) if !has_prefix => self.statements(statements),
            _ => self.statement(statement),
        }
        self.scopes.leave();
        std::mem::replace(&mut self.block, outer)
    }

    fn if_statement(
        &mut self,
        condition: &Expr,
        then: &Statement,
        otherwise: Option<&Statement>,
        span: Span,
    ) -> Result<()> {
        let condition = self.condition(condition);
        let then = self.body(then, true);
        let otherwise = otherwise.map_or_else(Block::new, |otherwise| self.body(otherwise, true));
        self.emit(ir::StatementKind::If(condition?, then, otherwise), span);
        Ok(())
    }

    fn loop_statement(&mut self, source: &Loop, statement: &Statement) -> Result<()> {
        let start = self.block.len();
        self.scopes.enter();
        if let Some(initialization) = &source.initialization {
            self.statement(initialization);
        }
        let result = self.rounds(source, statement);
        self.scopes.leave();
        if statement.pragmas.iter().any(is_openmp)
            || source
                .initialization
                .as_ref()
                .is_some_and(|it| matches!(it.kind, StatementKind::Declaration(_)))
        {
            let scope = self.block.split_off(start);
            self.emit(ir::StatementKind::Block(None, scope), statement.span);
        }
        result
    }

    fn rounds(&mut self, source: &Loop, statement: &Statement) -> Result<()> {
        let label = self.function.body.new_label();
        self.function.jumps.enter(label, true);
        let body = self.body(&source.body, true);
        self.function.jumps.leave();
        self.finish_loop(source, label, body, statement)
    }

    #[inline(never)]
    fn finish_loop(
        &mut self,
        source: &Loop,
        label: ir::Label,
        body: Block,
        statement: &Statement,
    ) -> Result<()> {
        let Loop { form, header, .. } = *source;
        let (prelude, condition) = self.capture(|lowerer| match &source.condition {
            Some(condition) => lowerer.condition(condition),
            None => Ok(ir::Expr::int(1, IntType::I32, header)),
        });
        let (step, stepped) = self.capture(|lowerer| {
            source.step.as_ref().map_or(Ok(()), |step| lowerer.full_expression(step))
        });
        let (condition, ()) = (condition?, stepped?);
        let pragmas: Vec<_> =
            statement.pragmas.iter().filter(|it| is_openmp(it)).cloned().collect();
        let lowered = ir::Loop { label, form, prelude, condition, body, step, header, pragmas };
        self.emit(ir::StatementKind::Loop(Box::new(lowered)), statement.span);
        Ok(())
    }

    fn return_statement(&mut self, value: Option<&Expr>, span: Span) -> Result<()> {
        let (_, ty) = self.function.header.clone().ok_or(Reported)?;
        let value = match value {
            None if ty.is_void() => None,
            None if self.function.may_return_nothing => Some(ir::Expr::int(0, IntType::I32, span)),
            None => return Err(self.report.error(span, "this function must return a value")),
            Some(value) => match self.value(value)? {
                value if !ty.is_void() => Some(self.assignable(value, &ty)?.expr),
                value if value.ty.is_void() => None,
                _ => return Err(self.report.error(span, "a `void` function returns no value")),
            },
        };
        self.emit(ir::StatementKind::Return(value), span);
        Ok(())
    }

    /// GNU C's `({ … })`. Its variables live on to the end of the enclosing block.
    pub(super) fn statement_expression(
        &mut self,
        statements: &[Statement],
        span: Span,
    ) -> Result<Value> {
        if self.function.header.is_none() {
            return Err(self.report.error(span, "statements belong inside a function"));
        }
        let (leading, last) = match statements {
            [leading @ .., Statement { kind: StatementKind::Expr(last), labels, .. }] => {
                (leading, Some((last, labels)))
            }
            _ => (statements, None),
        };
        self.scoped(|lowerer| {
            lowerer.statements(leading);
            let Some((last, labels)) = last else { return Ok(Value::void(span)) };
            labels.iter().try_for_each(|label| lowerer.label(label))?;
            let mut value = lowerer.value(last)?;
            if !value.ty.is_void() {
                value.expr = lowerer.settle(value.expr);
            }
            Ok(value)
        })
    }
}
