//! Statements.

use scoplab_ir::{Diagnostic, LoopForm};

use super::Parser;
use crate::ast::{Expr, Label, Loop, Pragma, Statement, StatementKind};
use crate::report::Result;

/// `#pragma omp fuse` stands above a block of loops. Its first loop carries it from here on.
fn lend_to_first_loop(pragmas: &mut Vec<Pragma>, kind: &mut StatementKind) {
    let fuses = |(text, _): &Pragma| text.starts_with("omp fuse");
    if let StatementKind::Compound(statements) = kind
        && let Some(first @ Statement { kind: StatementKind::Loop(_), .. }) = statements.first_mut()
        && pragmas.iter().any(fuses)
    {
        first.pragmas.splice(..0, pragmas.extract_if(.., |(text, _)| text.starts_with("omp ")));
    }
}

impl Parser<'_> {
    /// `{ … }`, in the current scope. One that is never closed ends with the input.
    pub(super) fn compound(&mut self) -> Result<Vec<Statement>> {
        let open = self.span();
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.at("}") && !self.at_end() {
            let start = self.position;
            // The braces of a body are not a level of their own, but those of a bare block are.
            let is_bare_block = self.at("{") || self.peek(1).is(":") || self.at("case");
            match if is_bare_block { self.nested(Self::statement) } else { self.statement() } {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(start),
            }
        }
        statements.extend(self.trailing_pragmas());
        if !self.eat("}") {
            self.fail(Diagnostic::error(open, "this `{` is never closed"));
        }
        Ok(statements)
    }

    /// An empty statement for the pragmas here, which no statement follows.
    pub(super) fn trailing_pragmas(&mut self) -> Option<Statement> {
        let pragmas = self.pragmas.remove(&self.position)?;
        let empty = Statement::new(StatementKind::Empty, pragmas.first()?.1);
        Some(Statement { pragmas, ..empty })
    }

    /// A statement or a declaration, with its labels.
    pub(super) fn statement(&mut self) -> Result<Statement> {
        let (mut pragmas, mut labels) = (Vec::new(), Vec::new());
        loop {
            pragmas.extend(self.pragmas.remove(&self.position).unwrap_or_default());
            let Some(label) = self.label()? else { break };
            labels.push(label);
        }
        let (start, first) = (self.span(), self.position);
        let only_labels = !labels.is_empty() && self.at("}");
        let mut kind = if only_labels { StatementKind::Empty } else { self.unlabelled()? };
        lend_to_first_loop(&mut pragmas, &mut kind);
        Ok(Statement {
            kind,
            pragmas,
            labels,
            span: self.since(start),
            tokens: first..self.position,
        })
    }

    fn label(&mut self) -> Result<Option<Label>> {
        let label = if self.eat("case") {
            let first = self.conditional()?;
            Label::Case(first, self.eat("...").then(|| self.conditional()).transpose()?)
        } else if self.at("default") {
            Label::Default(self.advance())
        } else if self.is_identifier(0) && self.peek(1).is(":") {
            Label::Named(self.identifier()?)
        } else {
            return Ok(None);
        };
        self.expect(":")?;
        Ok(Some(label))
    }

    pub(super) fn at_assembly(&self) -> bool {
        self.at("asm") || self.at("__asm") || self.at("__asm__")
    }

    fn unlabelled(&mut self) -> Result<StatementKind> {
        match &*self.peek(0).text {
            "{" => self.scoped(Self::compound).map(StatementKind::Compound),
            "if" => self.if_statement(),
            "for" | "while" => self.scoped(Self::leading_test_loop),
            "do" => self.do_loop(),
            "switch" => Ok(StatementKind::Switch(self.keyword_and_test()?, self.body()?)),
            "goto" | "break" | "continue" | "return" => self.jump(),
            "__label__" => Err(self.report.unsupported(self.span(), "`__label__`")),
            _ if self.at_assembly() => Err(self.report.unsupported(self.span(), "inline assembly")),
            _ => self.simple_statement(),
        }
    }

    /// What may also start a `for` loop: nothing, a declaration or an expression, and `;`.
    fn simple_statement(&mut self) -> Result<StatementKind> {
        self.hints_before_semicolon()?;
        if self.eat(";") {
            return Ok(StatementKind::Empty);
        }
        if self.at_declaration() {
            return Ok(StatementKind::Declaration(Box::new(self.declaration()?)));
        }
        let expr = self.expression()?;
        self.semicolon()?;
        Ok(StatementKind::Expr(Box::new(expr)))
    }

    /// `__attribute__((fallthrough));`
    fn hints_before_semicolon(&mut self) -> Result<()> {
        if self.at("__attribute__") && self.peek(1 + self.parenthesized_length(1)).is(";") {
            self.hints()?;
        }
        Ok(())
    }

    fn body(&mut self) -> Result<Box<Statement>> {
        let body = self.nested(Self::statement)?;
        if matches!(body.kind, StatementKind::Declaration(_)) {
            self.report.error(body.span, "a declaration needs braces around it here");
        }
        Ok(Box::new(body))
    }

    fn keyword_and_test(&mut self) -> Result<Box<Expr>> {
        self.advance();
        self.parenthesized(Self::expression).map(Box::new)
    }

    fn if_statement(&mut self) -> Result<StatementKind> {
        let (condition, then) = (self.keyword_and_test()?, self.body()?);
        Ok(StatementKind::If(condition, then, self.eat("else").then(|| self.body()).transpose()?))
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expr>> {
        let expr = (!self.at(end)).then(|| self.expression()).transpose()?;
        self.expect(end)?;
        Ok(expr)
    }

    fn leading_test_loop(&mut self) -> Result<StatementKind> {
        let start = self.span();
        let (form, initialization, condition, step) = if self.eat("for") {
            self.expect("(")?;
            let first = self.span();
            let kind = self.nested(Self::simple_statement)?;
            let initialization = Statement::new(kind, self.since(first));
            let (condition, step) = (self.expression_before(";")?, self.expression_before(")")?);
            (LoopForm::For, Some(initialization), condition, step)
        } else {
            (LoopForm::While, None, Some(*self.keyword_and_test()?), None)
        };
        let (header, body) = (self.since(start), *self.body()?);
        let source_loop = Loop { form, initialization, condition, step, body, header };
        Ok(StatementKind::Loop(Box::new(source_loop)))
    }

    fn do_loop(&mut self) -> Result<StatementKind> {
        let (header, body) = (self.advance(), *self.body()?);
        if !self.at("while") {
            return Err(self.expected("`while`"));
        }
        let (form, condition) = (LoopForm::Do, Some(*self.keyword_and_test()?));
        self.semicolon()?;
        let source_loop = Loop { form, initialization: None, condition, step: None, body, header };
        Ok(StatementKind::Loop(Box::new(source_loop)))
    }

    fn jump(&mut self) -> Result<StatementKind> {
        let keyword = self.peek(0).text.clone();
        let span = self.advance();
        let kind = match &*keyword {
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "goto" if self.at("*") => {
                return Err(self.report.unsupported(span, "a computed `goto`"));
            }
            "goto" => StatementKind::Goto(self.identifier()?),
            _ if self.at(";") => StatementKind::Return(None),
            _ => StatementKind::Return(Some(Box::new(self.expression()?))),
        };
        self.semicolon()?;
        Ok(kind)
    }
}
