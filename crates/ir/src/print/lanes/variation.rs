//! Which values differ between the lanes of a loop, and which accesses are consecutive.

use std::collections::BTreeSet;

use super::super::uses::Uses;
use crate::{
    BinaryOp, Body, CountedLoop, Expr, ExprKind, IntType, Place, PlaceKind, Statement,
    StatementKind, Type, UnaryOp, VarId,
};

/// Whether a vector type can hold it.
pub(super) fn is_element(ty: &Type) -> bool {
    ty.as_float().is_some() || ty.as_int().is_some_and(|int| int != IntType::Bool)
}

pub(super) struct Variation {
    pub induction: VarId,
    /// The variables that have a value for each lane.
    pub vectors: BTreeSet<VarId>,
}

impl Variation {
    /// `None` where a lane needs something of its own that no vector can hold.
    pub fn of(counted: &CountedLoop, body: &Body) -> Option<Variation> {
        let reduced = || counted.marks.reductions.iter().map(|reduction| reduction.0);
        let mut variation = Variation { induction: counted.induction, vectors: BTreeSet::new() };
        variation.vectors.extend(reduced());
        let mut known = usize::MAX;
        while known != variation.vectors.len() {
            known = variation.vectors.len();
            variation.spread(&counted.body);
        }
        let uses = Uses::of_block(&counted.body);
        let is_own = |variable: &VarId| {
            uses.declared.contains(variable) || reduced().any(|it| it == *variable)
        };
        let is_scalar = |variable: &VarId| body.variables[*variable].ty.is_scalar();
        // Lanes share the arrays from outside, as they share any memory.
        variation.vectors.retain(|variable| is_own(variable) || is_scalar(variable));
        let fits = |variable: &VarId| is_own(variable) && is_element(&body.variables[*variable].ty);
        let is_plain = uses.declared.iter().all(is_scalar)
            && uses.addressed.is_disjoint(&uses.declared)
            && uses.assigned.iter().filter(|it| is_scalar(it)).all(is_own);
        (is_plain && variation.vectors.iter().all(fits)).then_some(variation)
    }

    fn spread(&mut self, block: &[Statement]) {
        for statement in block {
            if self.diverges(statement) {
                let uses = Uses::of_block(std::slice::from_ref(statement));
                self.vectors.extend(uses.assigned.difference(&uses.declared));
                continue;
            }
            match &statement.kind {
                StatementKind::Assign(place, value) if self.varies(value) => {
                    self.vectors.extend(place.as_variable())
                }
                StatementKind::If(_, then, otherwise) => {
                    self.spread(then);
                    self.spread(otherwise);
                }
                StatementKind::Counted(counted) => self.spread(&counted.body),
                StatementKind::Block(_, block) => self.spread(block),
                _ => {}
            }
        }
    }

    /// Whether the lanes must run it one after the other.
    pub fn diverges(&self, statement: &Statement) -> bool {
        match &statement.kind {
            StatementKind::Declare(_) | StatementKind::Block(None, _) => false,
            StatementKind::Assign(place, _) => {
                place.as_variable().is_none() && !self.is_consecutive(place)
            }
            StatementKind::If(condition, ..) => self.varies(condition),
            StatementKind::Counted(counted) => {
                self.varies(&counted.start) || self.varies(&counted.end)
            }
            _ => true,
        }
    }

    pub fn varies(&self, expr: &Expr) -> bool {
        self.varies_with(&Uses::of_expr(expr))
    }

    fn varies_with(&self, uses: &Uses) -> bool {
        uses.variables.contains(&self.induction) || !uses.variables.is_disjoint(&self.vectors)
    }

    /// Whether the lanes' elements lie next to each other, in either direction.
    pub fn is_consecutive(&self, place: &Place) -> bool {
        matches!(self.step(place), Some(1 | -1))
    }

    /// In elements, from one lane to the next.
    pub fn step(&self, place: &Place) -> Option<i128> {
        let (base, index) = match &place.kind {
            PlaceKind::Element(array, index) => (Uses::of_place(array), index),
            PlaceKind::Pointee(pointer, index) => (Uses::of_expr(pointer), index),
            _ => return None,
        };
        let is_row = is_element(&place.ty) && !place.volatile && !self.varies_with(&base);
        self.stride(index).filter(|_| is_row)
    }

    /// What an integer gains from one lane to the next, if that is a constant.
    fn stride(&self, expr: &Expr) -> Option<i128> {
        if !self.varies(expr) {
            return Some(0);
        }
        // Only these do not wrap.
        let ty = expr.ty.as_int().filter(|ty| ty.is_signed() && *ty >= IntType::I32)?;
        match &expr.kind {
            ExprKind::Load(_) => (expr.as_variable() == Some(self.induction)).then_some(1),
            ExprKind::Cast(operand) if operand.ty.as_int()? <= ty => self.stride(operand),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.stride(operand)?.checked_neg(),
            ExprKind::Binary(op, left, right) => match (op, left.as_int(), right.as_int()) {
                (BinaryOp::Add, ..) => self.stride(left)?.checked_add(self.stride(right)?),
                (BinaryOp::Subtract, ..) => self.stride(left)?.checked_sub(self.stride(right)?),
                (BinaryOp::Multiply, Some(factor), _) => self.stride(right)?.checked_mul(factor),
                (BinaryOp::Multiply, _, Some(factor)) => self.stride(left)?.checked_mul(factor),
                _ => None,
            },
            _ => None,
        }
    }
}
