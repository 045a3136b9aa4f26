//! Stops at a subscript that leaves its row. C leaves that undefined, but programs do it, so only
//! a difference between two versions is held to it.

use std::collections::BTreeSet;

use scoplab_ir::visit::{Visitor, walk_expr, walk_statement};
use scoplab_ir::{
    Body, Expr, ExprKind, Extent, Place, PlaceKind, Statement, StatementKind, Type, VarId,
};

use super::{Compiler, Mode};
use crate::code::MachineOp;

/// The subscripts that must stay in their rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    All,
    /// Those that the optimizer trusts. It has a run-time check for the others.
    FromData,
}

/// The variables whose values may come from memory or from a call.
#[derive(Default)]
pub struct Data {
    variables: BTreeSet<VarId>,
    /// Whether an expression has read any such value since this was last cleared.
    was_read: bool,
}

impl Data {
    pub fn of(body: &Body) -> Data {
        let (mut data, mut known) = (Data::default(), None);
        while known.replace(data.variables.len()) != Some(data.variables.len()) {
            data.block(&body.statements);
        }
        data
    }

    fn is_in(&mut self, expr: &Expr) -> bool {
        self.was_read = false;
        self.expr(expr);
        self.was_read
    }
}

impl Visitor for Data {
    fn statement(&mut self, statement: &Statement) {
        let target = match &statement.kind {
            StatementKind::Assign(place, value) => self.is_in(value).then_some(place),
            StatementKind::Call(call) => call.result.as_ref(),
            _ => return walk_statement(self, statement),
        };
        self.variables.extend(target.and_then(Place::as_variable));
    }

    fn expr(&mut self, expr: &Expr) {
        if let ExprKind::Load(place) = &expr.kind {
            self.was_read |= place.as_variable().is_none_or(|it| self.variables.contains(&it));
        }
        walk_expr(self, expr);
    }
}

impl Compiler<'_> {
    pub(super) fn require_rows(&mut self, place: &Place) {
        let (Mode::Rows(rows), PlaceKind::Element(array, _) | PlaceKind::Field(array, _)) =
            (self.mode, &place.kind)
        else {
            return;
        };
        self.require_rows(array);
        let (PlaceKind::Element(_, index), Type::Array(_, extent)) = (&place.kind, &array.ty)
        else {
            return;
        };
        // The last field of a record is often longer than it is declared.
        let is_row = matches!(array.kind, PlaceKind::Element(..) | PlaceKind::Pointee(..));
        if !is_row || rows == Rows::FromData && !self.data.is_in(index) {
            return;
        }
        let length = match *extent {
            Extent::Fixed(length) => self.constant(length),
            Extent::Variable(length) => self.load(&self.body.place(length, place.span), None),
            Extent::Unknown => return,
        };
        let index = self.value(index);
        self.emit_machine(MachineOp::RequireRow(index, length), place.span);
    }
}
