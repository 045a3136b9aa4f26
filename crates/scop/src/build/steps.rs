//! Steps that are known only at run time. The loop's dimension counts its iterations, and their number
//! is a parameter. Where that fails, the step is to blame.

use scoplab_ir::visit::Visitor;
use scoplab_ir::{
    BinaryOp, CompareOp, Expr, ExprKind, Loop, Place, Span, Statement, StatementKind,
};
use scoplab_presburger::{Aff, Comparison, Constraint};

use super::inductions::{InductionVariable, names};
use super::{At, Builder, Outcome};
use crate::function::syntax::{NO_SPAN, Places, form_of, uncast};
use crate::symbolic::{Number, Object, Polynomial, is_invariant};
use crate::{AssumptionKind, Rejection, RejectionKind};

impl<'a> Builder<'a> {
    /// A loop's test `step * x + rest <= 0`, or its like, as `x - iterations`, which is then negative.
    pub(super) fn without_step(
        &mut self,
        number: &Number,
        comparison: Comparison,
        span: Span,
        at: &At,
    ) -> Outcome<'a, Option<Aff>> {
        let (sign, slack) = match comparison {
            Comparison::LessEqual => (1, 0),
            Comparison::Less => (1, 1),
            Comparison::GreaterEqual => (-1, 0),
            Comparison::Greater => (-1, 1),
            Comparison::Equal | Comparison::NotEqual => return Ok(None),
        };
        let Some(value) = number.as_single().filter(|_| at.in_loop_test) else { return Ok(None) };
        let value = value.map(|aff| aff * sign).plus(&Aff::constant(slack).into());
        let moving: Vec<_> = value.monomials().filter(|(_, aff)| !is_invariant(aff)).collect();
        let [(factors @ [_, ..], count)] = moving[..] else { return Ok(None) };
        let room = Polynomial::monomial(factors.to_vec(), count.clone()).minus(&value);
        // A loop ends only if its step leads towards the bound.
        let direction =
            i64::from(count.dimension_coefficient(at.domain.tuple().len() - 1).signum());
        let step = Polynomial::monomial(factors.to_vec(), Aff::constant(direction));
        let Some(step) = self.affine_polynomial(&step, &at.domain).filter(|_| direction != 0)
        else {
            return Ok(None);
        };
        let wrong_way = at.domain.constrain(&Constraint::less_equal(&step, &Aff::default()));
        if !self.assume(AssumptionKind::Step, &wrong_way, &at.domain, false, span)? {
            return Ok(None);
        }
        let definition = self.at_entry().lower(NO_SPAN, |lowering| {
            let (room, step, long) =
                (lowering.polynomial(&room), lowering.aff(&step), |it| lowering.long(it));
            let over_step = |value| Expr::binary(BinaryOp::Divide, value, step.clone());
            let has_room = Expr::compare(CompareOp::GreaterEqual, room.clone(), long(0));
            let rounded_down = Expr::select(
                has_room,
                lowering.sum(over_step(room.clone()), long(1)),
                over_step(lowering.sum(room, long(1))),
            );
            Expr::select(
                Expr::compare(CompareOp::Greater, step.clone(), long(0)),
                rounded_down,
                long(0),
            )
        });
        let iterations = self.use_invariant("iterations", form_of(&definition), &at.domain);
        Ok(Some(count * direction - self.invariants.parameter(iterations)))
    }

    /// In place of a rejection that blames the test of a variable whose step is not a constant.
    pub(super) fn blame_step(
        &self,
        source: &Loop,
        inductions: &[InductionVariable],
        rejection: &Rejection,
    ) -> Option<Rejection> {
        let is_counted = inductions
            .iter()
            .any(|it| it.constant_step().is_some() && self.is_tested(source, &it.variable));
        let blame = |statement: &Statement| {
            let StatementKind::Assign(place, value) = &statement.kind else { return None };
            let variable = Object::Variable(place.as_variable()?);
            let induction = inductions.iter().find(|induction| induction.variable == variable);
            let step = step_of(place, value).filter(|step| step.as_int().is_none())?;
            let is_cause = match induction {
                Some(induction) => {
                    induction.constant_step().is_none() && is_read_at(source, &variable, rejection)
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

fn is_read_at(source: &Loop, variable: &Object, rejection: &Rejection) -> bool {
    let mut found = false;
    let mut search = Places(|place: &Place| {
        found |= names(place, variable) && rejection.span.contains(place.span)
    });
    search.expr(&source.condition);
    search.block(&source.body);
    found
}
