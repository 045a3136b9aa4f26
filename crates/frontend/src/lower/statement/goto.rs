//! Turns `goto`s into structured jumps, block by block from the outside in.
//!
//! - A jump forward leaves a labelled block that ends at its label.
//! - A jump backward continues a loop that starts at its label.
//! - A jump into a statement sets the variable `destination` and goes to just before that
//!   statement, whose tests then steer towards the label, where the variable is cleared. This is
//!   the inward movement of Erosa and Hendren, "Taming Control Flow" (1994).

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, VisitorMut, walk_statement, walk_statement_mut};
use scoplab_ir::{
    Block, Body, CompareOp, Diagnostic, Expr, IntType, Label, LogicalOp, Loop, LoopForm, Place,
    Span, Statement, StatementKind, Type, VarId, Variable,
};
use scoplab_lean::LeanCollect;

use super::{declared_type, has_variable_extent, hoist_declarations};
use crate::limits::MAX_NESTING;

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// Stands where a label is.
pub fn marker(label: Label, span: Span) -> Statement {
    Statement::new(StatementKind::Block(Some(label), Block::new()), span)
}

pub fn jump_into_scope(declaration: Span) -> Diagnostic {
    Diagnostic::error(declaration, "a jump skips this declaration of variable length")
        .with_help("put braces around it and its uses")
}

/// `span` is where an error goes that has no better place.
pub fn structure(
    mut block: Block,
    targets: Vec<Label>,
    body: &mut Body,
    span: Span,
) -> Result<Block> {
    if targets.is_empty() {
        return Ok(block);
    }
    let targets = targets.into_iter().lean_collect();
    let mut structurer = Structurer { body, targets, destination: None, span };
    let found = structurer.survey(&block);
    if !found.gotos.is_subset(&found.markers) {
        return Err(Diagnostic::error(
            span,
            "a `goto` leads into an expression that is never evaluated",
        )
        .into());
    }
    structurer.block(&mut block, 0)?;
    if let Some(destination) = structurer.destination {
        let declaration = Statement::new(StatementKind::Declare(destination), span);
        block.splice(..0, [declaration, structurer.set_destination(0, span)]);
    }
    Ok(block)
}

/// The labels that some statements hold, and those that they jump to.
struct Survey<'a> {
    targets: &'a BTreeSet<Label>,
    found: Found,
}

#[derive(Default)]
struct Found {
    markers: BTreeSet<Label>,
    gotos: BTreeSet<Label>,
}

impl Visitor for Survey<'_> {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Break(label) if self.targets.contains(label) => {
                _ = self.found.gotos.insert(*label)
            }
            StatementKind::Block(Some(label), _) if self.targets.contains(label) => {
                self.found.markers.insert(*label);
            }
            _ => walk_statement(self, statement),
        }
    }

    fn expr(&mut self, _: &Expr) {}
}

/// Replaces each `goto` to a label.
struct Redirect<F>(Label, F);

impl<F: Fn(Span) -> StatementKind> VisitorMut for Redirect<F> {
    fn statement(&mut self, statement: &mut Statement) {
        if statement.kind == StatementKind::Break(self.0) {
            statement.kind = self.1(statement.span);
        } else {
            walk_statement_mut(self, statement);
        }
    }

    fn expr(&mut self, _: &mut Expr) {}
}

/// For a loop: its body, its prelude and its step.
fn children(statement: &mut Statement) -> Vec<&mut Block> {
    match &mut statement.kind {
        StatementKind::Block(_, block) => vec![block],
        StatementKind::If(_, then, otherwise) => vec![then, otherwise],
        StatementKind::Loop(inner) => vec![&mut inner.body, &mut inner.prelude, &mut inner.step],
        StatementKind::Switch(switch) => switch.arms.iter_mut().map(|arm| &mut arm.body).collect(),
        _ => Vec::new(),
    }
}

struct Structurer<'a> {
    body: &'a mut Body,
    /// The labels whose jumps are not structured yet.
    targets: BTreeSet<Label>,
    /// One more than the label on the way to which the program is, or 0.
    destination: Option<VarId>,
    span: Span,
}

impl Structurer<'_> {
    fn survey(&self, statements: &[Statement]) -> Found {
        let mut survey = Survey { targets: &self.targets, found: Found::default() };
        statements.iter().for_each(|statement| survey.statement(statement));
        survey.found
    }

    fn marked(&self, statement: &Statement) -> Option<Label> {
        let StatementKind::Block(label, _) = statement.kind else { return None };
        label.filter(|label| self.targets.contains(label))
    }

    fn jumps_to(&self, statement: &Statement, label: Label) -> bool {
        self.survey(std::slice::from_ref(statement)).gotos.contains(&label)
    }

    /// No jump leads into the block from outside.
    fn block(&mut self, block: &mut Block, depth: usize) -> Result<()> {
        if depth > 2 * MAX_NESTING {
            return Err(Diagnostic::error(
                self.span,
                "the jumps of this function are nested too deep",
            )
            .into());
        }
        if !self.survey(block).markers.is_empty() {
            self.route_inward(block)?;
            self.close_backward(block);
            self.route_inward(block)?;
            self.close_forward(block)?;
        }
        block.iter_mut().flat_map(children).try_for_each(|child| self.block(child, depth + 1))
    }

    fn destination(&mut self, span: Span) -> Place {
        let variable = || Variable::temporary("destination", Type::INT, span);
        let id = *self.destination.get_or_insert_with(|| self.body.variables.push(variable()));
        self.body.place(id, span)
    }

    fn set_destination(&mut self, code: u32, span: Span) -> Statement {
        Statement::assign(self.destination(span), Expr::int(code.into(), IntType::I32, span))
    }

    fn test_destination(&mut self, op: CompareOp, code: u32, span: Span) -> Expr {
        Expr::compare(
            op,
            Expr::load(self.destination(span)),
            Expr::int(code.into(), IntType::I32, span),
        )
    }

    /// Leaves no jump that enters a statement of the block, or crosses between its parts.
    fn route_inward(&mut self, block: &mut Block) -> Result<()> {
        let mut position = 0;
        while position < block.len() {
            for part in 0..children(&mut block[position]).len() {
                let inside = self.survey(children(&mut block[position])[part]);
                if inside.markers.is_empty() {
                    continue;
                }
                let mut inner = std::mem::take(children(&mut block[position])[part]);
                for &label in inside.markers.intersection(&self.survey(block).gotos) {
                    let entry = self.route(block, label, &mut inner);
                    self.steer(&mut block[position], part, label)?;
                    block.insert(position, entry);
                    position += 1;
                }
                *children(&mut block[position])[part] = inner;
            }
            position += 1;
        }
        Ok(())
    }

    /// Sends the jumps from `outer` to a label in `inner` through a new label, which it gives.
    fn route(&mut self, outer: &mut Block, label: Label, inner: &mut Block) -> Statement {
        let (span, code, entry) = (self.span_of(label, inner), label.0 + 1, self.body.new_label());
        self.targets.insert(entry);
        let set = self.set_destination(code, span);
        let detour = |span| {
            let jump = Statement::new(StatementKind::Break(entry), span);
            StatementKind::Block(None, vec![Statement { span, ..set.clone() }, jump])
        };
        Redirect(label, detour).block(outer);
        let jump = Statement::new(StatementKind::Break(label), span);
        let arrive = vec![self.set_destination(0, span), jump];
        let is_wanted = self.test_destination(CompareOp::Equal, code, span);
        inner.insert(0, Statement::new(StatementKind::If(is_wanted, arrive, Block::new()), span));
        marker(entry, span)
    }

    fn span_of(&self, label: Label, block: &Block) -> Span {
        let holds =
            |it: &&Statement| self.survey(std::slice::from_ref(it)).markers.contains(&label);
        block.iter().find(holds).map_or(self.span, |statement| statement.span)
    }

    /// Makes a statement enter one of its parts when the program is on the way to `label`.
    fn steer(&mut self, statement: &mut Statement, part: usize, label: Label) -> Result<()> {
        let (span, code) = (statement.span, label.0 + 1);
        let is_wanted = self.test_destination(CompareOp::Equal, code, span);
        let is_not_wanted = self.test_destination(CompareOp::NotEqual, code, span);
        match &mut statement.kind {
            StatementKind::If(condition, ..) if part == 0 => {
                *condition = Expr::logical(LogicalOp::Or, is_wanted, condition.clone());
            }
            StatementKind::If(condition, ..) => {
                *condition = Expr::logical(LogicalOp::And, is_not_wanted, condition.clone());
            }
            StatementKind::Loop(_) if part > 0 => {
                return Err(
                    Diagnostic::error(span, "a `goto` leads into the header of this loop").into()
                );
            }
            StatementKind::Loop(inner) if matches!(inner.form, LoopForm::For | LoopForm::While) => {
                let mut effects = std::mem::take(&mut inner.prelude);
                if let Some(stuck) = hoist_declarations(&mut effects, self.body, &mut inner.prelude)
                {
                    return Err(jump_into_scope(stuck).into());
                }
                if !effects.is_empty() {
                    let guarded = StatementKind::If(is_not_wanted, effects, Block::new());
                    inner.prelude.push(Statement::new(guarded, inner.header));
                }
                inner.condition = Expr::logical(LogicalOp::Or, is_wanted, inner.condition.clone());
            }
            StatementKind::Switch(switch) => {
                if switch.arms[part].values.is_empty() {
                    let used: BTreeSet<_> =
                        switch.arms.iter().flat_map(|arm| &arm.values).copied().lean_collect();
                    let unused = (0..).find(|value| !used.contains(value)).unwrap_or_default();
                    // An arm that no value selects must not gain one that the program may compute.
                    if !switch.arms[part].is_default {
                        return Err(Diagnostic::error(
                            span,
                            "a label before the first `case` is not supported",
                        )
                        .into());
                    }
                    switch.arms[part].values.push(unused);
                }
                let selector = Expr::int(switch.arms[part].values[0], IntType::I64, span);
                let selector = selector.cast(switch.value.ty.clone());
                switch.value = Expr::select(is_wanted, selector, switch.value.clone());
            }
            _ => {}
        }
        Ok(())
    }

    /// From the last label to the first, so that overlapping loops come out nested.
    fn close_backward(&mut self, block: &mut Block) {
        let labels: Vec<_> = block.iter().filter_map(|statement| self.marked(statement)).collect();
        for target in labels.into_iter().rev() {
            let Some(at) = block.iter().position(|it| self.marked(it) == Some(target)) else {
                continue;
            };
            let Some(last) =
                block.iter().rposition(|it| self.jumps_to(it, target)).filter(|&last| last > at)
            else {
                continue;
            };
            let (header, span) = (block[at].span, block[at].span.to(block[last].span));
            // The scope of an array of variable length cannot be cut short.
            let is_stuck =
                |it: &Statement| declared_type(it, self.body).is_some_and(has_variable_extent);
            let end = if block[at..last].iter().any(is_stuck) { block.len() } else { last + 1 };
            let mut body: Block = block.drain(at + 1..end).collect();
            let mut replacement = Block::new();
            hoist_declarations(&mut body, self.body, &mut replacement);
            let label = self.body.new_label();
            Redirect(target, |_| StatementKind::Continue(label)).block(&mut body);
            body.push(Statement::new(StatementKind::Break(label), span));
            let (prelude, step, pragmas) = Default::default();
            let (form, condition) = (LoopForm::Dispatch, Expr::int(1, IntType::I32, header));
            let dispatch = Loop { label, form, prelude, condition, body, step, header, pragmas };
            replacement.push(Statement::new(StatementKind::Loop(Box::new(dispatch)), span));
            block.splice(at + 1..at + 1, replacement);
        }
    }

    fn close_forward(&mut self, block: &mut Block) -> Result<()> {
        for statement in std::mem::take(block) {
            let Some(label) = self.marked(&statement) else {
                block.push(statement);
                continue;
            };
            if let Some(first) = block.iter().position(|earlier| self.jumps_to(earlier, label)) {
                let mut skipped = block.split_off(first);
                let span = skipped[0].span.to(statement.span);
                if let Some(stuck) = hoist_declarations(&mut skipped, self.body, block) {
                    return Err(jump_into_scope(stuck).into());
                }
                block.push(Statement::new(StatementKind::Block(Some(label), skipped), span));
            }
            self.targets.remove(&label);
        }
        Ok(())
    }
}
