//! Labels and the statements that jump.
//!
//! Until [`goto`](super::goto) has structured a function, a named label is an empty block that
//! carries it, and a `goto` is a `Break` to that label from anywhere.

use std::collections::BTreeMap;

use scoplab_ir::{Block, Label, Span, StatementKind};

use super::goto;
use super::switch::Cases;
use crate::ast::{self, Identifier};
use crate::limits::MAX_LABELS;
use crate::lower::Lowerer;
use crate::report::{Reported, Result, quoted};
use crate::text::Name;

#[derive(Default)]
pub struct Jumps {
    /// The loops and switches around the current statement, and whether each is a loop.
    enclosing: Vec<(Label, bool)>,
    named: BTreeMap<Name, NamedLabel>,
    /// Every label that a `goto` may aim at.
    pub(super) targets: Vec<Label>,
    pub(super) switches: Vec<Cases>,
}

struct NamedLabel {
    label: Label,
    first_mention: Span,
    is_placed: bool,
}

impl Jumps {
    pub(super) fn enter(&mut self, label: Label, is_loop: bool) {
        self.enclosing.push((label, is_loop));
    }

    pub(super) fn leave(&mut self) {
        self.enclosing.pop();
    }
}

impl Lowerer<'_> {
    pub(super) fn new_target(&mut self, span: Span) -> Result<Label> {
        if self.function.jumps.targets.len() >= MAX_LABELS {
            return Err(self
                .report
                .error(span, format!("this function has more than {MAX_LABELS} labels")));
        }
        let label = self.function.body.new_label();
        self.function.jumps.targets.push(label);
        Ok(label)
    }

    fn named_label(&mut self, name: &Identifier) -> Result<&mut NamedLabel> {
        if !self.function.jumps.named.contains_key(&name.text) {
            let label = self.new_target(name.span)?;
            let named = NamedLabel { label, first_mention: name.span, is_placed: false };
            self.function.jumps.named.insert(name.text.clone(), named);
        }
        self.function.jumps.named.get_mut(&name.text).ok_or(Reported)
    }

    pub(super) fn label(&mut self, label: &ast::Label) -> Result<()> {
        let ast::Label::Named(name) = label else { return self.nested_case(label) };
        let named = self.named_label(name)?;
        let label = named.label;
        if std::mem::replace(&mut named.is_placed, true) {
            return Err(self
                .report
                .error(name.span, format!("the label {} is repeated", quoted(&name.text))));
        }
        self.block.push(goto::marker(label, name.span));
        Ok(())
    }

    /// Of several labels, the nearest names the statement and the others stand for nothing.
    pub(super) fn note_labels(&mut self, statement: &ast::Statement) {
        let names = statement.labels.iter().filter_map(|label| match label {
            ast::Label::Named(name) => Some(name),
            _ => None,
        });
        let mut names = names.peekable();
        while let Some(name) = names.next() {
            let span = if names.peek().is_some() { name.span } else { statement.span };
            self.function.body.named_labels.push((name.text.to_string(), span));
        }
    }

    pub(super) fn goto(&mut self, name: &Identifier, span: Span) -> Result<()> {
        let label = self.named_label(name)?.label;
        self.emit(StatementKind::Break(label), span);
        Ok(())
    }

    pub(super) fn break_statement(&mut self, span: Span) -> Result<()> {
        let Some(&(label, _)) = self.function.jumps.enclosing.last() else {
            return Err(self.report.error(span, "this `break` is in no loop or `switch`"));
        };
        self.emit(StatementKind::Break(label), span);
        Ok(())
    }

    pub(super) fn continue_statement(&mut self, span: Span) -> Result<()> {
        let Some(&(label, _)) = self.function.jumps.enclosing.iter().rfind(|(_, is_loop)| *is_loop)
        else {
            return Err(self.report.error(span, "this `continue` is in no loop"));
        };
        self.emit(StatementKind::Continue(label), span);
        Ok(())
    }

    /// Turns the `goto`s of a whole function into structured jumps.
    pub(in crate::lower) fn structure_gotos(
        &mut self,
        statements: Block,
        span: Span,
    ) -> Result<Block> {
        let Jumps { named, targets, .. } = std::mem::take(&mut self.function.jumps);
        for (name, label) in named.iter().filter(|(_, label)| !label.is_placed) {
            self.function.failed = true;
            if !self.gaps.may_declare(name) {
                self.report
                    .error(label.first_mention, format!("there is no label {}", quoted(name)));
            }
        }
        if self.function.failed {
            return Err(Reported);
        }
        goto::structure(statements, targets, &mut self.function.body, span)
            .map_err(|error| self.report.add(*error))
    }
}
