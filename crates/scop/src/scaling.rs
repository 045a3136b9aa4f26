//! Reads that a statement only uses times an invariant factor, as `A[i][k]` in
//! `alpha * A[i][k] * B[k][j]`. A packed copy can hold that product instead.

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Expr, ExprKind, VarId};

use crate::code::{Code, Operand};
use crate::function::syntax::Expressions;

impl Code {
    /// The product, if it is a factor of another, so that no sum could have been fused with it.
    pub fn scaled(&self, read: VarId) -> Option<Expr> {
        let is_invariant = |expr: &Expr| {
            let operand = expr.as_variable().map(|it| &self.operands[it]);
            matches!(expr.kind, ExprKind::Float(_)) || matches!(operand, Some(Operand::Outer(_)))
        };
        let mut found = None;
        Expressions(|outer: &Expr| {
            for product in factors(outer).into_iter().flatten() {
                if let Some([a, b]) = factors(product)
                    && (is_invariant(a) && b.as_variable() == Some(read)
                        || is_invariant(b) && a.as_variable() == Some(read))
                {
                    found = Some(product.clone());
                }
            }
        })
        .block(&self.statements);
        found
    }
}

/// Of a floating-point product.
pub fn factors(expr: &Expr) -> Option<[&Expr; 2]> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::Multiply, a, b) if expr.ty.as_float().is_some() => Some([a, b]),
        _ => None,
    }
}
