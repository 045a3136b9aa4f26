//! How a snippet uses each name that its own statements do not declare.

use std::collections::{HashMap, HashSet};

use scoplab_ir::{BinaryOp, Span};

use super::integers::{Integers, Operands};
use super::polynomial::Polynomial;
use super::range::{Range, Ranges};
use crate::ast::{
    BaseType, Declaration, Declarator, Derivation, Expr, ExprKind, Initializer, Loop, Operator,
    Statement, StatementKind,
};
use crate::text::Name;

pub struct Usage {
    pub name: Name,
    pub first_use: Span,
    /// Its first use gives it a value.
    pub starts_assigned: bool,
    pub is_assigned: bool,
    /// It counts a loop's iterations, or is in a subscript.
    pub is_index: bool,
    pub accesses: Vec<Access>,
    /// The arguments of its first call.
    pub arguments: Option<Vec<Operands>>,
}

pub struct Access {
    pub subscripts: Vec<Range>,
    pub is_conditional: bool,
    pub span: Span,
}

#[derive(Default)]
pub struct Survey {
    /// In the order of first use.
    pub usages: Vec<Usage>,
    pub integers: Integers,
    pub returns_value: bool,
    positions: HashMap<Name, usize>,
    /// The names that enclosing statements declare.
    locals: Vec<Name>,
    ranges: Ranges,
    /// Variables whose new value may depend on their old one.
    accumulated: HashSet<Name>,
    conditions: usize,
}

/// The variable that an expression changes in terms of itself, and whether that makes it larger.
fn progress(expr: &Expr) -> Option<(&Name, bool)> {
    let rises =
        |op: &BinaryOp| matches!(op, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::ShiftLeft);
    match &expr.kind {
        ExprKind::Step { op, target, .. } | ExprKind::Assign(Some(op), target, _) => {
            Some((target.as_name()?, rises(op)))
        }
        ExprKind::Assign(None, target, value) => {
            let name =
                target.as_name().filter(|&name| value.any(&|it| it.as_name() == Some(name)))?;
            Some((
                name,
                !matches!(&value.kind, ExprKind::Binary(Operator::Arithmetic(op), ..) if !rises(op)),
            ))
        }
        _ => None,
    }
}

fn comma_separated(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary(Operator::Comma, left, right) => {
            [comma_separated(left), vec![right]].concat()
        }
        _ => vec![expr],
    }
}

impl Survey {
    /// Walks twice, since a value is known only if no later statement accumulates into it.
    pub fn of(statements: &[Statement]) -> Survey {
        let mut first = Survey::default();
        statements.iter().for_each(|statement| first.outermost(statement));
        let mut survey = Survey { accumulated: first.accumulated, ..Survey::default() };
        statements.iter().for_each(|statement| survey.outermost(statement));
        survey.integers.solve();
        survey
    }

    pub fn usage(&self, name: &str) -> Option<&Usage> {
        self.positions.get(name).map(|&position| &self.usages[position])
    }

    /// What the snippet declares at its top level is surveyed like what it leaves undeclared.
    fn outermost(&mut self, statement: &Statement) {
        self.statement(statement);
        self.locals.clear();
    }

    fn mention(&mut self, name: &Name, span: Span, assigns: bool) -> Option<&mut Usage> {
        if self.locals.contains(name) {
            return None;
        }
        let position = *self.positions.entry(name.clone()).or_insert(self.usages.len());
        if position == self.usages.len() {
            self.usages.push(Usage {
                name: name.clone(),
                first_use: span,
                starts_assigned: assigns,
                is_assigned: false,
                is_index: false,
                accesses: Vec::new(),
                arguments: None,
            });
        }
        Some(&mut self.usages[position])
    }

    fn statement(&mut self, statement: &Statement) {
        let outer = self.locals.len();
        match &statement.kind {
            StatementKind::Declaration(declaration) => return self.declaration(declaration),
            StatementKind::Expr(expr) => self.expr(expr),
            StatementKind::Compound(statements) => {
                statements.iter().for_each(|it| self.statement(it))
            }
            StatementKind::If(condition, then, otherwise) => {
                self.expr(condition);
                self.conditions += 1;
                [then].into_iter().chain(otherwise).for_each(|branch| self.statement(branch));
                self.conditions -= 1;
            }
            StatementKind::Loop(source) => self.source_loop(source),
            StatementKind::Switch(value, body) => {
                self.expr(value);
                self.integers.require(value);
                self.conditions += 1;
                self.statement(body);
                self.conditions -= 1;
            }
            StatementKind::Return(Some(value)) => {
                self.returns_value = true;
                self.expr(value);
            }
            _ => {}
        }
        self.locals.truncate(outer);
    }

    fn declaration(&mut self, declaration: &Declaration) {
        let Declaration::Names(specifiers, names) = declaration else { return };
        if let BaseType::Enum(_, Some(enumerators)) = &specifiers.base {
            self.locals.extend(enumerators.iter().map(|enumerator| enumerator.name.text.clone()));
        }
        for declared in names {
            self.dimensions(&declared.declarator);
            let Some(name) = &declared.declarator.name else { continue };
            self.locals.push(name.text.clone());
            self.integers.declare(&name.text, &specifiers.base);
            match &declared.initializer {
                Some(Initializer::Expr(value)) => {
                    self.expr(value);
                    self.assign(&name.text, value);
                }
                other => other.iter().for_each(|list| self.initializer(list)),
            }
        }
    }

    fn dimensions(&mut self, declarator: &Declarator) {
        for derivation in declarator.derivations.iter().rev() {
            if let Derivation::Array { length: Some(length), .. } = derivation {
                self.index(length);
            }
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Expr(value) => self.expr(value),
            Initializer::List(items, _) => {
                items.iter().for_each(|(_, item)| self.initializer(item))
            }
        }
    }

    fn assign(&mut self, name: &Name, value: &Expr) {
        self.integers.flow(name, value);
        let range = self.ranges.of(value);
        self.ranges.values.insert(name.clone(), range);
    }

    fn source_loop(&mut self, source: &Loop) {
        source.initialization.iter().for_each(|it| self.statement(it));
        let mut steps: Vec<_> = source.step.iter().flat_map(comma_separated).collect();
        if let (None, StatementKind::Compound(body)) = (&source.step, &source.body.kind)
            && let Some(StatementKind::Expr(last)) = body.last().map(|last| &last.kind)
            && matches!(last.kind, ExprKind::Step { .. })
        {
            steps.push(last);
        }
        let outer = self.ranges.inductions.len();
        for step in steps {
            self.induction(step, source.condition.as_ref());
        }
        self.ranges.values.retain(|name, _| !self.accumulated.contains(name));
        source.condition.iter().for_each(|condition| self.expr(condition));
        self.statement(&source.body);
        source.step.iter().for_each(|step| self.expr(step));
        self.ranges.inductions.truncate(outer);
    }

    fn induction(&mut self, step: &Expr, condition: Option<&Expr>) {
        let Some((name, rises)) = progress(step) else { return };
        let start = self.ranges.values.remove(name).unwrap_or_default();
        let limit = condition.and_then(|condition| self.ranges.limits(name, condition, rises));
        let range = match rises {
            true => Range { low: start.low.or(Some(Polynomial::default())), high: limit },
            false => Range { low: limit.or(Some(Polynomial::default())), high: start.high },
        };
        self.ranges.inductions.push((name.clone(), range));
        self.integers.count(name, step, condition);
        if let Some(usage) = self.mention(name, step.span, false) {
            usage.is_index = true;
        }
    }

    fn index(&mut self, index: &Expr) {
        self.expr(index);
        self.integers.require(index);
        for name in Operands::of(index).scalars {
            if let Some(usage) = self.mention(&name, index.span, false) {
                usage.is_index = true;
            }
        }
    }

    fn access(&mut self, whole: &Expr) {
        let (mut array, mut indices) = (whole, Vec::new());
        while let ExprKind::Index(base, index) = &array.kind {
            indices.insert(0, &**index);
            array = base;
        }
        self.expr(array);
        let subscripts =
            indices.iter().map(|index| self.ranges.closed(self.ranges.of(index))).collect();
        let access = Access { subscripts, is_conditional: self.conditions > 0, span: whole.span };
        if let Some(usage) = array.as_name().and_then(|name| self.mention(name, array.span, false))
        {
            usage.accesses.push(access);
        }
        indices.into_iter().for_each(|index| self.index(index));
    }

    fn modification(&mut self, whole: &Expr, target: &Expr) {
        let plain = match &whole.kind {
            ExprKind::Assign(None, _, value) if progress(whole).is_none() => Some(value),
            _ => None,
        };
        if let Some(name) = target.as_name() {
            if let Some(usage) = self.mention(name, target.span, plain.is_some()) {
                usage.is_assigned = true;
            }
            if plain.is_none() {
                self.accumulated.insert(name.clone());
                self.ranges.values.remove(name);
            }
        }
        whole.kind.operands().into_iter().for_each(|operand| self.expr(operand));
        if let (Some(name), Some(value)) = (target.as_name(), plain) {
            self.assign(name, value);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.integers.note(expr);
        match &expr.kind {
            ExprKind::Name(name) => _ = self.mention(name, expr.span, false),
            ExprKind::Index(..) => return self.access(expr),
            ExprKind::Assign(_, target, _) | ExprKind::Step { target, .. } => {
                return self.modification(expr, target);
            }
            ExprKind::Address(target) if target.as_name().is_some() => {
                return self.modification(expr, target);
            }
            ExprKind::Call(callee, arguments) => {
                if let Some(usage) =
                    callee.as_name().and_then(|name| self.mention(name, callee.span, false))
                {
                    usage
                        .arguments
                        .get_or_insert_with(|| arguments.iter().map(Operands::of).collect());
                }
            }
            ExprKind::Dereference(pointer) => self.dereference(pointer, expr.span),
            ExprKind::Cast(ty, _) => self.dimensions(&ty.declarator),
            ExprKind::CompoundLiteral(_, initializer) => self.initializer(initializer),
            ExprKind::Statements(statements) => {
                let outer = self.locals.len();
                statements.iter().for_each(|statement| self.statement(statement));
                self.locals.truncate(outer);
            }
            _ => {}
        }
        let is_branch = matches!(
            expr.kind,
            ExprKind::Conditional(..) | ExprKind::Binary(Operator::Logical(_), ..)
        );
        self.conditions += usize::from(is_branch);
        expr.kind.operands().into_iter().for_each(|operand| self.expr(operand));
        self.conditions -= usize::from(is_branch);
    }

    /// `*p`, `*p++` and `*(p + i)` make `p` an array of unknown length.
    fn dereference(&mut self, mut pointer: &Expr, span: Span) {
        while let ExprKind::Step { target: inner, .. }
        | ExprKind::Binary(Operator::Arithmetic(_), inner, _) = &pointer.kind
        {
            if let ExprKind::Binary(_, _, offset) = &pointer.kind {
                self.integers.require(offset);
            }
            pointer = inner;
        }
        let Some(name) = pointer.as_name() else { return };
        self.integers.pointers.insert(name.clone());
        if let Some(usage) = self.mention(name, pointer.span, false) {
            usage.accesses.push(Access {
                subscripts: vec![Range::default()],
                is_conditional: true,
                span,
            });
        }
    }
}
