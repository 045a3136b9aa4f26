//! Definite assignment: whether a variable has a value on every path to a statement.

use scoplab_ir::{Call, Program, Span, Statement, StatementKind, VarId};

use crate::sites::callees;

pub struct Assignment<'a> {
    pub program: &'a Program,
    pub variable: VarId,
}

fn children(statement: &Statement) -> Vec<&[Statement]> {
    match &statement.kind {
        StatementKind::If(_, then, otherwise) => vec![then, otherwise],
        StatementKind::Loop(found) => vec![&found.body],
        StatementKind::Switch(switch) => switch.arms.iter().map(|arm| &arm.body[..]).collect(),
        StatementKind::Block(_, block) => vec![block],
        _ => Vec::new(),
    }
}

impl Assignment<'_> {
    /// `None` if the nest at `span` does not start in the block.
    pub fn precedes(&self, block: &[Statement], span: Span) -> Option<bool> {
        block.iter().enumerate().find_map(|(position, statement)| {
            let inside = match statement.span.start == span.start && span.contains(statement.span) {
                true => false,
                false => children(statement).iter().find_map(|it| self.precedes(it, span))?,
            };
            Some(inside || self.is_in(&block[..position]))
        })
    }

    /// Whether no path leads through the statements and past all assignments.
    fn is_in(&self, block: &[Statement]) -> bool {
        block.iter().any(|statement| match &statement.kind {
            StatementKind::Assign(place, _)
            | StatementKind::Call(Call { result: Some(place), .. }) => {
                place.as_variable() == Some(self.variable)
            }
            StatementKind::Call(_) => callees(std::slice::from_ref(statement))
                .iter()
                .any(|&id| ["abort", "exit"].contains(&&*self.program.functions[id].name)),
            StatementKind::If(condition, then, otherwise) => {
                self.is_in(then) && (condition.as_int() == Some(1) || self.is_in(otherwise))
            }
            StatementKind::Block(None, inner) => self.is_in(inner),
            StatementKind::Return(_) | StatementKind::Break(_) | StatementKind::Continue(_) => true,
            _ => false,
        })
    }
}
