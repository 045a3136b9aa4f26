//! Finds the step that is to blame when a loop has no affine domain.

use scoplab_ir::visit::Visitor;
use scoplab_ir::{BinaryOp, Expr, ExprKind, Loop, Place, Statement, StatementKind};

use super::Builder;
use super::counters::{Counter, names};
use crate::function::syntax::{Places, form_of};
use crate::symbolic::Object;
use crate::{Rejection, RejectionKind};

impl Builder<'_> {
    /// In place of a rejection that blames the test of a variable whose step is not a constant.
    pub(super) fn blame_step(
        &self,
        source: &Loop,
        counters: &[Counter],
        rejection: &Rejection,
    ) -> Option<Rejection> {
        let is_counted = counters
            .iter()
            .any(|it| it.constant_step().is_some() && self.is_tested(source, &it.variable));
        let blame = |statement: &Statement| {
            let StatementKind::Assign(place, value) = &statement.kind else { return None };
            let variable = Object::Variable(place.as_variable()?);
            let counter = counters.iter().find(|counter| counter.variable == variable);
            let step = step_of(place, value).filter(|step| step.as_int().is_none())?;
            let is_cause = match counter {
                Some(counter) => {
                    counter.constant_step().is_none() && is_read_at(source, &variable, rejection)
                }
                None => {
                    self.tracked_type(&variable).is_some()
                        && self.is_tested(source, &variable)
                        && source.condition.span.contains(rejection.span)
                }
            };
            let name = self.function.spell(&Expr::load(place.clone()));
            let message = format!(
                "the step is not a constant: `{name}` changes by `{}`, which is known only at run time",
                self.function.spell(step)
            );
            is_cause.then(|| Rejection::new(RejectionKind::Step, statement.span, message))
        };
        source.step.iter().chain(&source.body).filter(|_| !is_counted).find_map(blame)
    }
}

/// `e` in `x = x + e` and `x = x - e`.
fn step_of<'e>(place: &Place, value: &'e Expr) -> Option<&'e Expr> {
    let is_old = |expr| form_of(uncast(expr)) == form_of(&Expr::load(place.clone()));
    match &uncast(value).kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, left, right)
        | ExprKind::PointerAdd(left, right)
            if is_old(left) =>
        {
            Some(right)
        }
        ExprKind::Binary(BinaryOp::Add, left, right) if is_old(right) => Some(left),
        _ => None,
    }
}

fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(operand) = &expr.kind { uncast(operand) } else { expr }
}

fn is_read_at(source: &Loop, variable: &Object, rejection: &Rejection) -> bool {
    let mut found = false;
    let mut search = Places(|place: &Place| {
        found |= names(place, variable) && rejection.span.contains(place.span)
    });
    search.expr(&source.condition);
    search.block(&source.body);
    found
}
