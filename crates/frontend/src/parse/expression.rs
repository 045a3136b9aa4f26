//! Expressions, by precedence climbing.

use scoplab_ir::{BinaryOp, CompareOp, Diagnostic, LogicalOp, Span, UnaryOp};

use super::Parser;
use crate::ast::{Expr, ExprKind, Operator, TokenIndex, TypeName, TypeOrExpr};
use crate::limits::MAX_EXPRESSION_DEPTH;
use crate::report::{Reported, Result};
use crate::text::{TokenKind, literal};

/// An operator and its precedence; higher binds tighter.
fn binary_operator(text: &str) -> Option<(Operator, u8)> {
    use Operator::{Arithmetic, Compare, Logical};
    Some(match text {
        "||" => (Logical(LogicalOp::Or), 1),
        "&&" => (Logical(LogicalOp::And), 2),
        "|" => (Arithmetic(BinaryOp::BitOr), 3),
        "^" => (Arithmetic(BinaryOp::BitXor), 4),
        "&" => (Arithmetic(BinaryOp::BitAnd), 5),
        "==" => (Compare(CompareOp::Equal), 6),
        "!=" => (Compare(CompareOp::NotEqual), 6),
        "<" => (Compare(CompareOp::Less), 7),
        "<=" => (Compare(CompareOp::LessEqual), 7),
        ">" => (Compare(CompareOp::Greater), 7),
        ">=" => (Compare(CompareOp::GreaterEqual), 7),
        "<<" => (Arithmetic(BinaryOp::ShiftLeft), 8),
        ">>" => (Arithmetic(BinaryOp::ShiftRight), 8),
        "+" => (Arithmetic(BinaryOp::Add), 9),
        "-" => (Arithmetic(BinaryOp::Subtract), 9),
        "*" => (Arithmetic(BinaryOp::Multiply), 10),
        "/" => (Arithmetic(BinaryOp::Divide), 10),
        "%" => (Arithmetic(BinaryOp::Remainder), 10),
        _ => return None,
    })
}

/// For `=` and its compound forms, the operation that is applied first.
fn assignment_operator(text: &str) -> Option<Option<BinaryOp>> {
    let operation = text.strip_suffix('=')?;
    match binary_operator(operation) {
        Some((Operator::Arithmetic(op), _)) => Some(Some(op)),
        _ => operation.is_empty().then_some(None),
    }
}

impl Parser<'_> {
    /// Makes a node that began at `start`, and notes what it changes.
    fn node(&mut self, kind: ExprKind, start: Span) -> Result<Expr> {
        let writes = &mut self.unit.writes;
        match &kind {
            ExprKind::Assign(_, target, _) | ExprKind::Step { target, .. } => {
                let entry = target.as_name().map(|name| (name.clone(), TokenIndex(self.position)));
                writes.last_assignment.extend(entry);
            }
            ExprKind::Address(operand) => writes.address_taken.extend(operand.as_name().cloned()),
            _ => {}
        }
        let expr = Expr::new(kind, self.since(start));
        self.limit_height(expr)
    }

    fn limit_height(&mut self, expr: Expr) -> Result<Expr> {
        if expr.depth > MAX_EXPRESSION_DEPTH {
            let most = MAX_EXPRESSION_DEPTH;
            return Err(self.give_up(format!("this expression is more than {most} operators deep")));
        }
        self.highest = self.highest.max(expr.depth);
        let last = &self.tokens[self.position.saturating_sub(1)];
        Ok(Expr { strict: last.settings.strict || self.in_strict_function, ..expr })
    }

    /// Counts the expressions inside types, initializers and statements towards a node's height.
    fn with_hidden_operands(&mut self, parse: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let outer = std::mem::take(&mut self.highest);
        let expr = self.nested(parse);
        let inner = std::mem::replace(&mut self.highest, outer);
        self.limit_height(Expr { depth: inner + 1, ..expr? })
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        let start = self.span();
        let mut left = self.assignment()?;
        while self.eat(",") {
            let right = Box::new(self.assignment()?);
            left = self.node(ExprKind::Binary(Operator::Comma, Box::new(left), right), start)?;
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<Expr> {
        let start = self.span();
        let target = self.conditional()?;
        let Some(op) = assignment_operator(&self.peek(0).text) else { return Ok(target) };
        self.advance();
        let value = self.nested(Self::assignment)?;
        self.node(ExprKind::Assign(op, Box::new(target), Box::new(value)), start)
    }

    pub(super) fn conditional(&mut self) -> Result<Expr> {
        let start = self.span();
        let condition = self.binary(1)?;
        if self.eat("?") { self.branches(condition, start) } else { Ok(condition) }
    }

    fn branches(&mut self, condition: Expr, start: Span) -> Result<Expr> {
        let then = (!self.at(":")).then(|| self.nested(Self::expression)).transpose()?;
        self.expect(":")?;
        let otherwise = Box::new(self.nested(Self::conditional)?);
        self.node(ExprKind::Conditional(Box::new(condition), then.map(Box::new), otherwise), start)
    }

    fn binary(&mut self, least: u8) -> Result<Expr> {
        let start = self.span();
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = binary_operator(&self.peek(0).text)
            && precedence >= least
        {
            self.advance();
            let right = Box::new(self.nested(|parser| parser.binary(precedence + 1))?);
            left = self.node(ExprKind::Binary(operator, Box::new(left), right), start)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let start = self.span();
        let build: fn(Box<Expr>) -> ExprKind = match &*self.peek(0).text {
            "-" => |operand| ExprKind::Unary(UnaryOp::Negate, operand),
            "~" => |operand| ExprKind::Unary(UnaryOp::BitNot, operand),
            "!" => |operand| ExprKind::Unary(UnaryOp::Not, operand),
            "+" => ExprKind::Plus,
            "&" => ExprKind::Address,
            "*" => ExprKind::Dereference,
            "++" => |target| ExprKind::Step { op: BinaryOp::Add, postfix: false, target },
            "--" => |target| ExprKind::Step { op: BinaryOp::Subtract, postfix: false, target },
            "&&" if self.is_identifier(1) && self.meaning(&self.peek(1).text).is_none() => {
                return Err(self.report.unsupported(start, "the address of a label"));
            }
            "__real__" | "__imag__" => return Err(self.report.unsupported(start, "`_Complex`")),
            "sizeof" | "_Alignof" | "__alignof__" => return self.with_hidden_operands(Self::size),
            "(" if self.starts_type(1) => return self.with_hidden_operands(Self::cast),
            _ => return self.primary().and_then(|primary| self.postfix(primary, start)),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        self.node(build(Box::new(operand)), start)
    }

    fn size(&mut self) -> Result<Expr> {
        let build = if self.at("sizeof") { ExprKind::SizeOf } else { ExprKind::AlignOf };
        let start = self.advance();
        let operand = if self.at("(") && self.starts_type(1) {
            let open = self.span();
            let ty = self.parenthesized(Self::type_name)?;
            match self.at("{") {
                true => TypeOrExpr::Expr(self.compound_literal(ty, open)?),
                false => TypeOrExpr::Type(ty),
            }
        } else {
            TypeOrExpr::Expr(self.unary()?)
        };
        self.node(build(Box::new(operand)), start)
    }

    fn cast(&mut self) -> Result<Expr> {
        let start = self.span();
        let ty = self.parenthesized(Self::type_name)?;
        if self.at("{") {
            return self.compound_literal(ty, start);
        }
        let operand = self.unary()?;
        self.node(ExprKind::Cast(Box::new(ty), Box::new(operand)), start)
    }

    fn compound_literal(&mut self, ty: TypeName, start: Span) -> Result<Expr> {
        let kind = ExprKind::CompoundLiteral(Box::new(ty), Box::new(self.initializer()?));
        let literal = self.node(kind, start)?;
        self.postfix(literal, start)
    }

    fn postfix(&mut self, mut expr: Expr, start: Span) -> Result<Expr> {
        loop {
            let kind = if self.eat("[") {
                let index = self.nested(Self::expression)?;
                self.subscript(expr, index)?
            } else if self.eat("(") {
                ExprKind::Call(Box::new(expr), self.list(")", Self::assignment)?)
            } else if self.eat(".") {
                ExprKind::Member(Box::new(expr), self.identifier()?)
            } else if self.eat("->") {
                let span = expr.span;
                let record = Expr::new(ExprKind::Dereference(Box::new(expr)), span);
                ExprKind::Member(Box::new(record), self.identifier()?)
            } else if self.eat("++") {
                ExprKind::Step { op: BinaryOp::Add, postfix: true, target: Box::new(expr) }
            } else if self.eat("--") {
                ExprKind::Step { op: BinaryOp::Subtract, postfix: true, target: Box::new(expr) }
            } else {
                return Ok(expr);
            };
            expr = self.node(kind, start)?;
        }
    }

    fn subscript(&mut self, array: Expr, index: Expr) -> Result<ExprKind> {
        if let ExprKind::Binary(Operator::Comma, first, _) = &index.kind
            && first.is_pure()
        {
            let message = "in C, `A[i, j]` means `A[j]`: the comma discards what is before it";
            let warning = Diagnostic::warning(index.span, message);
            self.report.add(warning.with_help("write `A[i][j]`"));
        }
        self.expect("]")?;
        Ok(ExprKind::Index(Box::new(array), Box::new(index)))
    }

    fn primary(&mut self) -> Result<Expr> {
        let start = self.span();
        match self.peek(0).kind {
            _ if self.at("(") && self.peek(1).is("{") => {
                self.with_hidden_operands(Self::statements)
            }
            _ if self.at("(") => {
                let inner = self.parenthesized(Self::expression)?;
                Ok(Expr { span: self.since(start), ..inner })
            }
            _ if self.at("_Generic") => self.with_hidden_operands(Self::generic),
            _ => self.leaf().and_then(|kind| self.node(kind, start)),
        }
    }

    fn leaf(&mut self) -> Result<ExprKind> {
        let token = self.peek(0).clone();
        let number = match token.kind {
            TokenKind::Number => literal::number(&token.text),
            TokenKind::Character => literal::character(&token.text),
            TokenKind::String => return self.string().map(ExprKind::String),
            _ if self.is_identifier(0) && !self.starts_type(0) => {
                return Ok(ExprKind::Name(self.identifier()?.text));
            }
            _ => return Err(self.expected("an expression")),
        };
        self.advance();
        number.map(ExprKind::Number).map_err(|message| self.bad_literal(token.span, message))
    }

    fn bad_literal(&mut self, span: Span, message: String) -> Reported {
        let error = Diagnostic::error(span, message);
        match error.message.contains("is not supported") {
            true => self.report.refuse(error),
            false => self.report.add(error),
        }
    }

    /// Adjacent string literals, joined.
    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        if self.peek(0).kind != TokenKind::String {
            return Err(self.expected("a string literal"));
        }
        let mut bytes = Vec::new();
        while self.peek(0).kind == TokenKind::String {
            let (part, span) = (literal::string(&self.peek(0).text), self.advance());
            bytes.extend(part.map_err(|message| self.bad_literal(span, message))?);
        }
        Ok(bytes)
    }

    fn statements(&mut self) -> Result<Expr> {
        let start = self.span();
        let statements = self.parenthesized(|parser| parser.scoped(Self::compound))?;
        self.node(ExprKind::Statements(statements), start)
    }

    fn generic(&mut self) -> Result<Expr> {
        let start = self.advance();
        self.expect("(")?;
        let selector = self.assignment()?;
        self.expect(",")?;
        let choices = self.list(")", |parser| {
            let ty = (!parser.eat("default")).then(|| parser.type_name()).transpose()?;
            parser.expect(":")?;
            Ok((ty, parser.assignment()?))
        })?;
        self.node(ExprKind::Generic(Box::new(selector), choices), start)
    }
}
