//! The instances in which a condition holds.

use std::rc::Rc;

use scoplab_ir::{CompareOp, Expr, ExprKind, LogicalOp, UnaryOp};
use scoplab_presburger::{Aff, Comparison, Constraint, Set};

use super::failure::Why;
use super::integers::EXACT;
use super::{At, Builder, Failure, Outcome};
use crate::symbolic::sets::{constrained, empty_like, simplified, universe_like};
use crate::symbolic::{Cases, Number};

impl At<'_> {
    pub(super) fn within(&self, part: &Set) -> scoplab_presburger::Result<Self> {
        Ok(At { domain: Rc::new(self.domain.intersect(part)?), guarded: true, ..self.clone() })
    }
}

impl<'a> Builder<'a> {
    /// The set is right within the domain, and need not be a part of it.
    pub(super) fn condition(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Set> {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => {
                Ok(self.condition(operand, at)?.complement()?)
            }
            ExprKind::Logical(LogicalOp::And, left, right) => {
                let left = self.condition(left, at)?;
                Ok(left.intersect(&self.condition(right, &at.within(&left)?)?)?)
            }
            ExprKind::Logical(LogicalOp::Or, left, right) => {
                let left = self.condition(left, at)?;
                Ok(left.union(&self.condition(right, &at.within(&left.complement()?)?)?)?)
            }
            ExprKind::Compare(op, left, right) => {
                let compare = |this: &mut Self| {
                    let difference = match left.ty.is_pointer() {
                        true => this.pointer_order(expr, left, right, at)?,
                        false if left.ty.as_int().is_none() => {
                            return Err(Failure::NotAffine(expr, Why::Operation));
                        }
                        false => {
                            this.integer(left, EXACT, at)?.minus(&this.integer(right, EXACT, at)?)
                        }
                    };
                    this.compare_with_zero(&difference, comparison(*op), expr, at)
                };
                let is_set = |_: &mut Self, flag: Aff| {
                    Ok(universe_like(&at.domain).constrain(&Constraint::non_negative(flag - 1)))
                };
                self.or_hoisted(expr, at, compare, is_set)
            }
            _ => {
                let value = self.integer(expr, EXACT, at)?;
                self.compare_with_zero(&value, Comparison::NotEqual, expr, at)
            }
        }
    }

    /// The instances in which a number compares so with zero.
    pub(super) fn compare_with_zero(
        &mut self,
        number: &Number,
        comparison: Comparison,
        expr: &'a Expr,
        at: &At,
    ) -> Outcome<'a, Set> {
        let (cases, comparison) = match self.affine(number, &at.domain) {
            Some(cases) => (cases, comparison),
            None => {
                let count = self.without_step(number, comparison, expr.span, at)?;
                (
                    Cases::single(count.ok_or(Failure::NotAffine(expr, Why::Product))?),
                    Comparison::Less,
                )
            }
        };
        let mut holds = empty_like(&at.domain);
        for (guard, aff) in &cases.0 {
            let zero = Aff::default();
            let sides = match comparison {
                Comparison::Less => vec![Constraint::less(aff, &zero)],
                Comparison::LessEqual => vec![Constraint::less_equal(aff, &zero)],
                Comparison::Equal => vec![Constraint::equal(aff, &zero)],
                Comparison::NotEqual => {
                    vec![Constraint::less(aff, &zero), Constraint::less(&zero, aff)]
                }
                Comparison::GreaterEqual => vec![Constraint::less_equal(&zero, aff)],
                Comparison::Greater => vec![Constraint::less(&zero, aff)],
            };
            for side in sides {
                let Some(side) =
                    self.without_large_constants(&[side], &constrained(&at.domain, guard))?
                else {
                    continue;
                };
                let constraints = [&guard[..], &side].concat();
                if cases.0.len() == 1 || !constrained(&at.domain, &constraints).is_empty()? {
                    holds = holds
                        .union(&Set::from_constraints(at.domain.tuple().clone(), constraints))?;
                }
            }
        }
        Ok(if cases.0.len() > 1 { simplified(&holds)? } else { holds })
    }
}

fn comparison(op: CompareOp) -> Comparison {
    match op {
        CompareOp::Equal => Comparison::Equal,
        CompareOp::NotEqual => Comparison::NotEqual,
        CompareOp::Less => Comparison::Less,
        CompareOp::LessEqual => Comparison::LessEqual,
        CompareOp::Greater => Comparison::Greater,
        CompareOp::GreaterEqual => Comparison::GreaterEqual,
    }
}
