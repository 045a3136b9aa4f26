//! Closed forms of integer expressions.
//!
//! Sums and products are right modulo the range of their type whether or not they wrap, so each
//! expression is asked only for as many low bits as its user needs. Only a comparison, a division
//! or a widening needs the exact value, and only there is wrap-around ruled out or modelled.

use std::rc::Rc;

use scoplab_ir::{BinaryOp, Expr, ExprKind, IntType, Span, Type, UnaryOp};
use scoplab_presburger::{Aff, Constraint, Int, Set, budget};

use super::failure::Why;
use super::flow::{Value, never_wraps};
use super::{At, Builder, Failure, Mode, Outcome};
use crate::AssumptionKind;
use crate::symbolic::sets::{constrained, empty_like};
use crate::symbolic::{Cases, Number, Polynomial, is_invariant};

/// More bits than any type has.
pub(super) const EXACT: u32 = 128;

/// A larger factor belongs to a hash function, not to a count.
const MAX_CAUTIOUS_FACTOR: i64 = 1 << 16;
/// `(i + n + 1) % n` needs three.
const MOST_PERIODS: i64 = 3;

impl<'a> Builder<'a> {
    /// The closed form of a value that is stored in a variable of type `ty`.
    pub(super) fn value(&mut self, expr: &'a Expr, ty: &Type, at: &At) -> Outcome<'a, Value> {
        let Some(int) = ty.as_int() else {
            let address = self.pointer(expr, at)?;
            return match address.is_known() {
                true => Ok(Value::Pointer(self.recast(address, &expr.ty, ty, at)?)),
                false => Err(Failure::NotAffine(expr, Why::Loaded)),
            };
        };
        let narrows = matches!(&expr.kind, ExprKind::Cast(from) if from.ty.as_int().is_some_and(|from| !holds(int, from)));
        let exact = int == IntType::Bool || expr.as_int().is_some() || never_wraps(int) && !narrows;
        let number = self.integer(expr, if exact { EXACT } else { int.bits() }, at)?;
        Ok(Value::Integer { number, exact })
    }

    /// A number that agrees with the expression in its lowest `bits` bits.
    pub(super) fn integer(&mut self, expr: &'a Expr, bits: u32, at: &At) -> Outcome<'a, Number> {
        budget::spend(20)?;
        let Some(ty) = expr.ty.as_int() else {
            return Err(Failure::NotAffine(expr, Why::Operation));
        };
        let structural = |this: &mut Self| {
            let number = this.by_structure(expr, ty, bits, at)?.pruned(&at.domain)?;
            if number.0.len() > this.most_cases {
                Err(Failure::NotAffine(expr, Why::Cases))
            } else {
                Ok(number)
            }
        };
        self.or_hoisted(expr, at, structural, |_, parameter| Ok(Number::affine(parameter)))
    }

    fn by_structure(
        &mut self,
        expr: &'a Expr,
        ty: IntType,
        bits: u32,
        at: &At,
    ) -> Outcome<'a, Number> {
        let needs_exact = bits > ty.bits();
        let inner = if !needs_exact {
            bits
        } else if never_wraps(ty) {
            EXACT
        } else {
            ty.bits()
        };
        let (number, exact) = match &expr.kind {
            ExprKind::Int(value) if needs_exact || ty.is_signed() => {
                (Number::constant(*value), true)
            }
            ExprKind::Int(value) => (Number::constant(signed_residue(*value, ty.bits())), false),
            ExprKind::Load(place) => match self.load(expr, place, at)? {
                Value::Integer { number, exact } => (number, exact),
                Value::Pointer(_) => return Err(Failure::NotAffine(expr, Why::Operation)),
            },
            ExprKind::Cast(operand) => match operand.ty.as_int() {
                Some(_) if ty == IntType::Bool => (self.truth_value(operand, at)?, true),
                Some(from) if holds(ty, from) => return self.integer(operand, bits, at),
                _ => (self.integer(operand, bits.min(ty.bits()), at)?, false),
            },
            ExprKind::Unary(UnaryOp::Not, _) | ExprKind::Compare(..) | ExprKind::Logical(..) => {
                (self.truth_value(expr, at)?, true)
            }
            ExprKind::Unary(UnaryOp::Function(_), _) => {
                return Err(Failure::NotAffine(expr, Why::Operation));
            }
            ExprKind::Unary(op, operand) => {
                let base = Number::constant(if *op == UnaryOp::BitNot { -1 } else { 0 });
                (base.minus(&self.integer(operand, inner, at)?), inner == EXACT)
            }
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, inner, at)?,
            ExprKind::Select(condition, then, otherwise) => {
                let arm = |this: &mut Self, arm, at: &At| {
                    Ok(Value::Integer { number: this.integer(arm, bits, at)?, exact: true })
                };
                let value = self.select(expr, condition, [then, otherwise], at, arm)?;
                return Ok(value.numbers()[0].clone());
            }
            ExprKind::PointerDifference(left, right) => {
                (self.elements_between(expr, left, right, at)?, true)
            }
            _ => return Err(Failure::NotAffine(expr, Why::Operation)),
        };
        if exact || !needs_exact {
            return Ok(number);
        }
        self.fit(number, ty, expr.span, at)?.ok_or(Failure::NotAffine(expr, Why::Wraps))
    }

    /// The result, and whether it is exact.
    fn binary(
        &mut self,
        expr: &'a Expr,
        op: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
        bits: u32,
        at: &At,
    ) -> Outcome<'a, (Number, bool)> {
        let unsupported = Failure::NotAffine(expr, Why::Operation);
        let width = expr.ty.as_int().map_or(0, IntType::bits);
        let number = match op {
            BinaryOp::Add => self.integer(left, bits, at)?.plus(&self.integer(right, bits, at)?),
            BinaryOp::Subtract => {
                self.integer(left, bits, at)?.minus(&self.integer(right, bits, at)?)
            }
            BinaryOp::Multiply => {
                let factors = [self.integer(left, bits, at)?, self.integer(right, bits, at)?];
                if at.cautious
                    && factors
                        .iter()
                        .filter_map(Number::as_constant)
                        .any(|c| c.abs() > MAX_CAUTIOUS_FACTOR)
                {
                    return Err(unsupported);
                }
                factors[0].times(&factors[1]).ok_or(Failure::NotAffine(expr, Why::Product))?
            }
            BinaryOp::BitAnd => return self.masked(expr, left, right, bits, at),
            BinaryOp::BitOr | BinaryOp::BitXor => {
                let (value, mask) =
                    if left.as_int().is_some() { (right, left) } else { (left, right) };
                let is_one_bit = |mask: &i128| mask.count_ones() == 1 && *mask < 1 << 16;
                let mask = mask.as_int().filter(is_one_bit).ok_or(unsupported)?;
                let lost = Int::from(if op == BinaryOp::BitOr { mask } else { 2 * mask });
                let value = self.affine_integer(value, bits.max(16), at)?;
                value.map(|aff| {
                    (aff + Int::from(mask) - aff.floor_div(mask).modulo(2) * &lost).into()
                })
            }
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                let count = self.integer(right, EXACT, at)?.as_constant().and_then(Int::to_i64);
                let limit = if at.cautious { 16 } else { width.min(40) };
                let count =
                    count.filter(|count| (0..limit.into()).contains(count)).ok_or(unsupported)?;
                let power = Int::power_of_two(count as u32);
                if op == BinaryOp::ShiftRight {
                    return Ok((
                        self.affine_integer(left, EXACT, at)?
                            .map(|aff| aff.floor_div(&power).into()),
                        true,
                    ));
                }
                self.integer(left, bits, at)?.map(|value| value.map(|aff| aff * &power))
            }
            BinaryOp::Divide | BinaryOp::Remainder => {
                let divisor = self.integer(right, EXACT, at)?;
                if op == BinaryOp::Remainder && divisor.as_constant().is_none() {
                    let wrapped = self.wrapped_around(left, &divisor, at)?;
                    return Ok((wrapped.ok_or(unsupported)?, true));
                }
                let divisor = divisor.as_constant().cloned();
                let divisor = divisor.filter(|divisor| !divisor.is_zero()).ok_or(unsupported)?;
                let dividend = self.affine_integer(left, EXACT, at)?;
                let is_signed = expr.ty.as_int().is_none_or(IntType::is_signed);
                let divided = |aff: &Aff| Outcome::Ok(truncated(aff, &divisor, op, is_signed));
                return Ok((dividend.refine(divided)?, true));
            }
            _ => return Err(unsupported),
        };
        Ok((number, bits == EXACT))
    }

    /// `(i + 1) % n` on a ring: a dividend that stays within a few periods loses a multiple of `n`.
    fn wrapped_around(
        &mut self,
        dividend: &'a Expr,
        period: &Number,
        at: &At,
    ) -> Outcome<'a, Option<Number>> {
        let period = self.affine(period, &at.domain).filter(|_| period.is_invariant());
        let Some(period) = period.as_ref().and_then(Cases::as_single).filter(|_| !at.cautious)
        else {
            return Ok(None);
        };
        let dividend = self.affine_integer(dividend, EXACT, at)?;
        let Some(value) = dividend.as_single().filter(|value| !is_invariant(value)) else {
            return Ok(None);
        };
        let (mut cases, mut rest) = (Vec::new(), Set::clone(&at.domain));
        for periods in 0..MOST_PERIODS {
            // C's remainder of a small negative number is that number.
            let least = if periods == 0 { -period + 1 } else { period * periods };
            let guard = vec![
                Constraint::less_equal(&least, value),
                Constraint::less(value, &(period * (periods + 1))),
            ];
            rest = rest.subtract(&constrained(&at.domain, &guard))?;
            cases.push((guard, (value - period * periods).into()));
            if !self.is_possible(&rest)? {
                return Ok(Some(Cases(cases)));
            }
        }
        Ok(None)
    }

    /// `x & (2^k - 1)` is a remainder, and `x & -2^k` is what that leaves.
    fn masked(
        &mut self,
        expr: &'a Expr,
        left: &'a Expr,
        right: &'a Expr,
        bits: u32,
        at: &At,
    ) -> Outcome<'a, (Number, bool)> {
        let (value, mask) = if left.as_int().is_some() { (right, left) } else { (left, right) };
        let width = expr.ty.as_int().map_or(0, IntType::bits);
        let mask = self.integer(mask, width, at)?.as_constant().and_then(Int::to_i128);
        let mask = mask
            .map(|mask| signed_residue(mask, width))
            .ok_or(Failure::NotAffine(expr, Why::Operation))?;
        let modulus = if mask >= 0 { mask + 1 } else { -mask };
        if modulus.count_ones() != 1 || modulus > 1 << 32 {
            return Err(Failure::NotAffine(expr, Why::Operation));
        }
        let low_bits = modulus.trailing_zeros();
        if mask >= 0 {
            return Ok((
                self.affine_integer(value, low_bits, at)?.map(|aff| aff.modulo(modulus).into()),
                true,
            ));
        }
        let value = self.affine_integer(value, bits.max(low_bits), at)?;
        Ok((value.map(|aff| (aff - aff.modulo(modulus)).into()), bits == EXACT))
    }

    fn truth_value(&mut self, expr: &'a Expr, at: &At) -> Outcome<'a, Number> {
        let holds = self.condition(expr, at)?;
        let mut cases = Number::constant(1).within(&holds)?;
        cases.extend(Number::constant(0).within(&holds.complement()?)?);
        Ok(Cases(cases))
    }

    pub(super) fn select(
        &mut self,
        expr: &'a Expr,
        condition: &'a Expr,
        arms: [&'a Expr; 2],
        at: &At,
        evaluate: impl Fn(&mut Self, &'a Expr, &At) -> Outcome<'a, Value>,
    ) -> Outcome<'a, Value> {
        let holds = self.condition(condition, at)?;
        let mut parts = Vec::new();
        for (arm, part) in arms.into_iter().zip([holds.clone(), holds.complement()?]) {
            let value = evaluate(self, arm, &at.within(&part)?)?;
            parts.push((part, value));
        }
        self.choice(&parts, &expr.ty, at)?.ok_or(Failure::NotAffine(expr, Why::Cases))
    }

    fn affine_integer(&mut self, expr: &'a Expr, bits: u32, at: &At) -> Outcome<'a, Cases<Aff>> {
        let number = self.integer(expr, bits, at)?;
        self.affine(&number, &at.domain).ok_or(Failure::NotAffine(expr, Why::Product))
    }

    /// Products of invariants become parameters; a product with an iterator has no affine form.
    pub fn affine(&mut self, number: &Number, domain: &Rc<Set>) -> Option<Cases<Aff>> {
        number
            .refine(|value| self.affine_polynomial(value, domain).map(Cases::single).ok_or(()))
            .ok()
    }

    /// The exact value of type `ty` that a number is congruent to.
    pub(super) fn fit(
        &mut self,
        number: Number,
        ty: IntType,
        span: Span,
        at: &At,
    ) -> Outcome<'a, Option<Number>> {
        if let Some(constant) = number.as_constant().and_then(Int::to_i128) {
            return Ok(Some(Number::constant(ty.convert(constant))));
        }
        if self.mode == (Mode::Rehearsal { wraps: false }) {
            return Ok(Some(number));
        }
        let Some(cases) = self.affine(&number, &at.domain) else {
            let fits = !at.cautious
                && ty.bits() >= 32
                && self.assume_within(&number, ty, &at.domain, span)?;
            return Ok(fits.then_some(number));
        };
        let (least, greatest) = (ty.min_value(), ty.max_value());
        let range = greatest - least + 1;
        let outside = self.outside(&cases, least, greatest, &at.domain)?;
        if outside.is_plainly_empty() {
            return Ok(Some(number));
        }
        if at.cautious {
            return Ok(None);
        }
        // Narrow types wrap in ordinary programs, but a loop would not end if its induction
        // variable did.
        let is_unlikely = self.mode == Mode::Real && (ty.bits() >= 32 || at.in_loop_test);
        if is_unlikely && self.assume(AssumptionKind::NoWrap, &outside, &at.domain, true, span)? {
            return Ok(Some(number));
        }
        self.wraps += 1;
        let wraps_once = self.mode != Mode::Real
            || self
                .outside(&cases, least - range, greatest + range, &at.domain)?
                .is_plainly_empty();
        if wraps_once && (ty.bits() >= 32 || at.in_loop_test) {
            let wrapped = cases.refine(|aff| Outcome::Ok(wrapped_once(aff, least, greatest)))?;
            return self.possible_cases(wrapped, &at.domain).map(Some);
        }
        let reduced =
            cases.map(|aff| ((aff - Int::from(least)).modulo(range) + Int::from(least)).into());
        Ok((ty.bits() <= 32).then_some(reduced))
    }

    /// The instances in which a value can lie outside a range.
    fn outside(
        &self,
        value: &Cases<Aff>,
        least: i128,
        greatest: i128,
        domain: &Set,
    ) -> Outcome<'a, Set> {
        let mut outside = empty_like(domain);
        for (guard, aff) in &value.0 {
            for side in [
                Constraint::less(aff, &Aff::constant(least)),
                Constraint::less(&Aff::constant(greatest), aff),
            ] {
                let part = constrained(domain, guard).constrain(&side);
                if self.is_possible(&part)? {
                    outside = outside.union(&part)?;
                }
            }
        }
        Ok(outside)
    }

    fn possible_cases(&self, number: Number, domain: &Set) -> Outcome<'a, Number> {
        let mut kept = Vec::new();
        for (guard, value) in &number.0 {
            if let Some(guard) = self.without_large_constants(guard, domain)?
                && self.is_possible(&constrained(domain, &guard))?
            {
                kept.push((guard, value.clone()));
            }
        }
        Ok(if kept.is_empty() { number } else { Cases(kept) })
    }
}

/// Whether every value of `narrow` is one of `wide`.
fn holds(wide: IntType, narrow: IntType) -> bool {
    wide.min_value() <= narrow.min_value() && narrow.max_value() <= wide.max_value()
}

fn signed_residue(value: i128, bits: u32) -> i128 {
    (value << (128 - bits)) >> (128 - bits)
}

/// C's `/` or `%`, which round towards zero.
fn truncated(dividend: &Aff, divisor: &Int, op: BinaryOp, is_signed: bool) -> Number {
    let result = |magnitude: Aff| match op {
        BinaryOp::Divide => magnitude.floor_div(divisor.abs()) * i64::from(divisor.signum()),
        _ => magnitude.modulo(divisor.abs()),
    };
    if !is_signed {
        return Number::affine(result(dividend.clone()));
    }
    Cases(vec![
        (vec![Constraint::non_negative(dividend.clone())], result(dividend.clone()).into()),
        (vec![Constraint::less(dividend, &Aff::default())], (-result(-dividend)).into()),
    ])
}

fn wrapped_once(value: &Aff, least: i128, greatest: i128) -> Cases<Polynomial> {
    let range = Int::from(greatest - least + 1);
    let (least, greatest) = (Aff::constant(least), Aff::constant(greatest));
    Cases(vec![
        (vec![Constraint::less(value, &least)], (value + &range).into()),
        (vec![Constraint::less(&greatest, value)], (value - &range).into()),
        (
            vec![Constraint::less_equal(&least, value), Constraint::less_equal(value, &greatest)],
            value.clone().into(),
        ),
    ])
}
