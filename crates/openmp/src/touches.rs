//! The variables that some statements name.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_place, walk_statement};
use scoplab_ir::{
    Body, Expr, ExprKind, GlobalId, Place, PlaceKind, Program, Span, Statement, StatementKind,
    Type, VarId,
};
use scoplab_lean::LeanCollect;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Object {
    Local(VarId),
    Global(GlobalId),
}

impl Object {
    /// The one that a place is, or is a part of; `None` behind a pointer.
    pub fn of(place: &Place) -> Option<Object> {
        match place.root().kind {
            PlaceKind::Variable(id) => Some(Object::Local(id)),
            PlaceKind::Global(id) => Some(Object::Global(id)),
            _ => None,
        }
    }

    pub fn as_variable(self) -> Option<VarId> {
        if let Object::Local(id) = self { Some(id) } else { None }
    }

    /// Its name, its type, and where it is declared.
    pub fn declaration<'a>(
        self,
        program: &'a Program,
        body: &'a Body,
    ) -> (&'a str, &'a Type, Span) {
        match self {
            Object::Local(id) => {
                (&body.variables[id].name, &body.variables[id].ty, body.variables[id].span)
            }
            Object::Global(id) => {
                (&program.globals[id].name, &program.globals[id].ty, program.globals[id].span)
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Touches {
    pub all: BTreeSet<Object>,
    pub declared: BTreeSet<Object>,
    /// In whole or in part, by name.
    pub written: BTreeSet<Object>,
    pub addressed: BTreeSet<Object>,
}

impl Touches {
    pub fn of(statements: &[Statement]) -> Touches {
        let mut touches = Touches::default();
        statements.iter().for_each(|statement| touches.statement(statement));
        touches
    }

    /// What the names mean in a clause above the statements, which lie at `span`. By C's scopes,
    /// a name stands for one object from outside wherever no inner declaration hides it.
    pub fn named(
        &self,
        names: &[String],
        program: &Program,
        body: &Body,
        span: Span,
    ) -> BTreeSet<Object> {
        let is_named = |object: &Object| {
            let (name, _, declared) = object.declaration(program, body);
            let is_static_inside =
                object.as_variable().is_none() && declared != span && span.contains(declared);
            let is_temporary = object.as_variable().is_some_and(|id| body.variables[id].temporary);
            names.iter().any(|listed| listed == name) && !is_static_inside && !is_temporary
        };
        self.all.difference(&self.declared).copied().filter(is_named).lean_collect()
    }

    pub fn may_change(&self, object: &Object) -> bool {
        self.written.contains(object) || self.addressed.contains(object)
    }
}

impl Visitor for Touches {
    fn statement(&mut self, statement: &Statement) {
        if let StatementKind::Declare(variable) = statement.kind {
            self.declared.insert(Object::Local(variable));
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Address(place) = &expr.kind {
            self.addressed.extend(Object::of(place));
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        self.all.extend(Object::of(place));
        walk_place(self, place);
    }

    fn written(&mut self, place: &Place) {
        self.written.extend(Object::of(place));
        self.place(place);
    }
}
