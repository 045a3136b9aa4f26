//! From expressions of the source to the code of a unit.

use scoplab_ir::{Expr, ExprKind, LogicalOp, Place, UnaryOp, VarId};
use scoplab_presburger::Set;

use super::flow::State;
use super::{At, Builder, Failure, Outcome};
use crate::RejectionKind;
use crate::code::{Operand, Reference};
use crate::function::syntax::{extent_variables, reads_array};
use crate::symbolic::{Address, Object};

impl<'a> Builder<'a> {
    pub(super) fn translate(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Expr> {
        let mut inner = |operand: &'a Expr| self.translate(operand, at).map(Box::new);
        let kind = match &expr.kind {
            ExprKind::Load(place) => return self.translate_load(place, at),
            ExprKind::Address(_) | ExprKind::PointerAdd(..) => {
                return self.translate_pointer(expr, at);
            }
            ExprKind::Unary(op, operand) => ExprKind::Unary(*op, inner(operand)?),
            ExprKind::Cast(operand) => ExprKind::Cast(inner(operand)?),
            ExprKind::Binary(op, left, right) => ExprKind::Binary(*op, inner(left)?, inner(right)?),
            ExprKind::Compare(op, left, right) => {
                ExprKind::Compare(*op, inner(left)?, inner(right)?)
            }
            ExprKind::PointerDifference(left, right) => {
                ExprKind::PointerDifference(inner(left)?, inner(right)?)
            }
            ExprKind::Math(function, arguments) => {
                let arguments = arguments.iter().map(|argument| Ok(*inner(argument)?));
                ExprKind::Math(*function, arguments.collect::<Outcome<_>>()?)
            }
            ExprKind::Logical(op, left, right) => {
                let test = inner(left)?;
                let [holds, fails] = self.arms(left, reads_array(right), at)?;
                let at = if *op == LogicalOp::And { holds } else { fails };
                ExprKind::Logical(*op, test, Box::new(self.translate(right, &at)?))
            }
            ExprKind::Select(condition, then, otherwise) => {
                let test = inner(condition)?;
                let [holds, fails] =
                    self.arms(condition, reads_array(then) || reads_array(otherwise), at)?;
                ExprKind::Select(
                    test,
                    Box::new(self.translate(then, &holds)?),
                    Box::new(self.translate(otherwise, &fails)?),
                )
            }
            constant => constant.clone(),
        };
        self.check_type(expr)?;
        Ok(Expr { kind, ty: expr.ty.clone(), ..*expr })
    }

    /// Where a condition holds and where it fails; as exactly as is possible, if that is wanted.
    pub(super) fn arms<'f>(
        &mut self,
        condition: &'a Expr,
        is_wanted: bool,
        at: &At<'f>,
    ) -> Outcome<'a, [At<'f>; 2]> {
        let cautious = At { cautious: true, computes: false, ..at.clone() };
        if is_wanted
            && !reads_array(condition)
            && let Some(holds) = self.attempt(|this| this.condition(condition, &cautious))?
        {
            return Ok([at.within(&holds)?, at.within(&holds.complement()?)?]);
        }
        let unknown = At { conditional: true, ..at.clone() };
        let mut arms = [unknown.clone(), unknown];
        // In `j > 0 && A[j - 1] < x`, the affine part still keeps some instances away.
        match &condition.kind {
            ExprKind::Logical(op, left, right) if is_wanted => {
                let side = usize::from(*op == LogicalOp::Or);
                for part in [left, right] {
                    arms[side] = self.arms(part, true, &arms[side])?[side].clone();
                }
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                arms = self.arms(operand, is_wanted, &arms[0])?;
                arms.reverse();
            }
            _ => {}
        }
        Ok(arms)
    }

    fn translate_load(&mut self, place: &'a Place, at: &At) -> Outcome<'a, Expr> {
        let address = self.access(place, at)?;
        let read = Expr::load(match at.environment.get(&address.object) {
            Some(State::Known(value)) => {
                self.code.place(value.clone().into_operand(), place.ty.clone(), place.span)
            }
            _ => self.reference(address, place, at),
        });
        self.check_type(&read)?;
        Ok(read)
    }

    fn translate_pointer(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Expr> {
        self.check_type(expr)?;
        let exact = At { computes: false, ..at.clone() };
        match (self.attempt(|this| this.pointer(expr, &exact))?, &expr.kind) {
            (Some(address), _) => Ok(Expr::load(self.code.place(
                Operand::Pointer(address),
                expr.ty.clone(),
                expr.span,
            ))),
            (None, ExprKind::PointerAdd(pointer, offset)) => {
                let (pointer, offset) = (self.translate(pointer, at)?, self.translate(offset, at)?);
                Ok(Expr::new(
                    ExprKind::PointerAdd(Box::new(pointer), Box::new(offset)),
                    expr.ty.clone(),
                    expr.span,
                ))
            }
            (None, _) => Err(Failure::rejected(
                RejectionKind::BasePointer,
                expr.span,
                "this address depends on data",
            )),
        }
    }

    /// Generated code has none of the variables that are declared inside the region.
    fn check_type(&self, expr: &Expr) -> Outcome<'a, ()> {
        let extents = extent_variables(&expr.ty);
        let is_unstable = |id: &VarId| {
            self.locals.contains_key(id) || self.written.contains(&Object::Variable(*id))
        };
        if extents.iter().any(is_unstable) {
            let message = "this points at rows whose length is set inside the loop";
            return Err(Failure::rejected(RejectionKind::BasePointer, expr.span, message));
        }
        Ok(())
    }

    /// An access of the unit to the place at this address.
    pub(super) fn reference(&mut self, address: Address, place: &Place, at: &At) -> Place {
        let guard = at.guarded.then(|| Set::clone(&at.domain));
        let reference = Reference::new(address, place.ty.clone(), place.span);
        let (conditional, optional) = (at.conditional, place.optional);
        self.code.memory(Reference { guard, conditional, optional, ..reference })
    }
}
