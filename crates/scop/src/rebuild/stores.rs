//! Stores to the arrays that the source may spare, made only where the source makes them.

use scoplab_ir::visit::{VisitorMut, walk_statement_mut};
use scoplab_ir::{
    BinaryOp, Block, CompareOp, Expr, ExprKind, FloatType, IntType, Place, Statement,
    StatementKind, Type, UnaryOp, VarId,
};

use crate::code::{Code, Reference};

/// For the value of an accumulator: where it differs, the source has stored too. Floating-point
/// numbers are compared by their bits, since `-0.0 == 0.0` and a NaN differs from itself.
pub(super) fn if_changed(place: Place, value: Expr) -> Statement {
    let bits = |value: Expr| {
        let ty = match value.ty.as_float() {
            Some(FloatType::F32) => IntType::U32,
            Some(FloatType::F64) => IntType::U64,
            None => return value,
        };
        let span = value.span;
        Expr::new(ExprKind::Unary(UnaryOp::Bits, Box::new(value)), Type::Int(ty), span)
    };
    let old = Expr::load(place.clone());
    only_if(Expr::compare(CompareOp::NotEqual, bits(value.clone()), bits(old)), place, value)
}

fn only_if(condition: Expr, place: Place, value: Expr) -> Statement {
    let store = Statement::assign(place, value);
    let span = store.span;
    Statement::new(StatementKind::If(condition, vec![store], Vec::new()), span)
}

/// Turns `x = c ? a : x` back into `if (c) x = a;` for some optional writes of a statement.
pub(super) struct Branches<'a> {
    pub code: &'a Code,
    pub writes: Vec<VarId>,
}

impl VisitorMut for Branches<'_> {
    fn statement(&mut self, statement: &mut Statement) {
        if let StatementKind::Assign(place, value) = &statement.kind
            && let Some(operand) = place.as_variable().filter(|it| self.writes.contains(it))
            && let Some(written) = self.code.reference(operand)
        {
            let mut stores = self.stores(place, written, value);
            stores.iter_mut().for_each(|store| store.span = statement.span);
            statement.kind = match stores.pop() {
                Some(store) => store.kind,
                None => StatementKind::Block(None, stores),
            };
        } else {
            walk_statement_mut(self, statement);
        }
    }
}

impl Branches<'_> {
    /// At most one statement.
    fn stores(&self, place: &Place, written: &Reference, value: &Expr) -> Block {
        let is_old = |expr: &Expr| {
            self.code.loaded(expr).is_some_and(|read| {
                let is_unlocated = read.subscripts().is_none() && written.subscripts().is_none();
                let is_same = read.address.is_known() && read.address == written.address;
                read.is_same_element(written) || is_unlocated && (read.optional || is_same)
            })
        };
        vec![match &value.kind {
            _ if is_old(value) => return Vec::new(),
            ExprKind::Select(condition, then, otherwise) => {
                let [then, otherwise] =
                    [then, otherwise].map(|arm| self.stores(place, written, arm));
                Statement::new(
                    StatementKind::If(Expr::clone(condition), then, otherwise),
                    value.span,
                )
            }
            ExprKind::Binary(op @ (BinaryOp::Min | BinaryOp::Max), left, right)
                if is_old(left) || is_old(right) =>
            {
                let (old, new) = if is_old(left) { (left, right) } else { (right, left) };
                let beats = if *op == BinaryOp::Min { CompareOp::Less } else { CompareOp::Greater };
                let condition = Expr::compare(beats, Expr::clone(new), Expr::clone(old));
                only_if(condition, place.clone(), Expr::clone(new))
            }
            _ => Statement::assign(place.clone(), value.clone()),
        }]
    }
}
