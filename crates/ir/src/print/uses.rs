//! Collects what a piece of code mentions.

use std::collections::BTreeSet;

use super::names::Helper;
use crate::visit::{Visitor, walk_expr, walk_place, walk_statement};
use crate::{
    Call, Callee, Expr, ExprKind, FloatType, FunctionId, GlobalId, MathFunction, Place, PlaceKind,
    Statement, StatementKind, VarId,
};

#[derive(Default)]
pub(super) struct Uses {
    pub variables: BTreeSet<VarId>,
    pub declared: BTreeSet<VarId>,
    /// Variables of which some part is written by name.
    pub assigned: BTreeSet<VarId>,
    pub addressed: BTreeSet<VarId>,
    pub globals: BTreeSet<GlobalId>,
    pub addressed_globals: BTreeSet<GlobalId>,
    pub functions: BTreeSet<FunctionId>,
    pub math: BTreeSet<(MathFunction, FloatType)>,
    pub helpers: BTreeSet<Helper>,
    /// A value is read from a global or through a pointer.
    pub reads_memory: bool,
    pub zeroes: bool,
    /// Some operation is [`Expr::strict`].
    pub is_strict: bool,
}

impl Uses {
    pub fn of_block(block: &[Statement]) -> Uses {
        let mut uses = Uses::default();
        block.iter().for_each(|statement| uses.statement(statement));
        uses
    }

    pub fn of_expr(expr: &Expr) -> Uses {
        let mut uses = Uses::default();
        uses.expr(expr);
        uses
    }
}

impl Visitor for Uses {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Declare(variable) => _ = self.declared.insert(*variable),
            StatementKind::Zero(_) => self.zeroes = true,
            StatementKind::Call(Call { callee: Callee::Direct(function), .. }) => {
                self.functions.insert(*function);
            }
            _ => {}
        }
        walk_statement(self, statement);
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Load(place) => {
                self.reads_memory |= place.volatile || place.root().as_variable().is_none();
            }
            ExprKind::Address(place) => match place.root().kind {
                PlaceKind::Variable(variable) => _ = self.addressed.insert(variable),
                PlaceKind::Global(global) => _ = self.addressed_globals.insert(global),
                _ => {}
            },
            ExprKind::FunctionAddress(function) => _ = self.functions.insert(*function),
            ExprKind::Math(function, _) => {
                self.math.extend(expr.ty.as_float().map(|ty| (*function, ty)));
            }
            ExprKind::Binary(op, ..) => {
                self.is_strict |= expr.strict;
                self.helpers.extend(expr.ty.as_int().and_then(|ty| Helper::of(*op, ty)));
            }
            _ => {}
        }
        walk_expr(self, expr);
    }

    fn place(&mut self, place: &Place) {
        match place.kind {
            PlaceKind::Variable(variable) => _ = self.variables.insert(variable),
            PlaceKind::Global(global) => _ = self.globals.insert(global),
            _ => walk_place(self, place),
        }
    }

    fn written(&mut self, place: &Place) {
        self.assigned.extend(place.root().as_variable());
        self.place(place);
    }
}
