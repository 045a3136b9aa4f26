//! Bounds on the integer expressions of a snippet, from the loops around them.

use std::collections::HashMap;

use scoplab_ir::{BinaryOp, CompareOp, LogicalOp, UnaryOp};

use super::polynomial::Polynomial;
use crate::ast::{Expr, ExprKind, Operator};
use crate::text::Name;
use crate::text::literal::Number;

/// Both ends belong to it; `None` is unknown.
#[derive(Clone, Default, PartialEq)]
pub struct Range {
    pub low: Option<Polynomial>,
    pub high: Option<Polynomial>,
}

impl Range {
    fn exactly(value: Polynomial) -> Range {
        Range { low: Some(value.clone()), high: Some(value) }
    }

    fn up_to(high: Option<Polynomial>) -> Range {
        Range { low: Some(Polynomial::default()), high }
    }

    fn exact(&self) -> Option<&Polynomial> {
        self.low.as_ref().filter(|_| self.low == self.high)
    }

    fn as_constant(&self) -> Option<f64> {
        self.exact()?.as_constant()
    }

    fn combine(
        &self,
        other: &Range,
        join: impl Fn(&Polynomial, &Polynomial) -> Option<Polynomial>,
    ) -> Range {
        let end = |a: &Option<_>, b: &Option<_>| join(a.as_ref()?, b.as_ref()?);
        Range { low: end(&self.low, &other.low), high: end(&self.high, &other.high) }
    }

    fn scaled(&self, by: f64) -> Range {
        let [low, high] = [&self.low, &self.high].map(|end| end.as_ref().map(|it| it.scaled(by)));
        if by < 0.0 { Range { low: high, high: low } } else { Range { low, high } }
    }

    fn divided(&self, by: f64) -> Range {
        let Range { low, high } = self.scaled(1.0 / by);
        Range { low: low.map(|low| low.shifted(1.0 / by - 1.0)), high }
    }
}

/// What is known at a point of the snippet.
#[derive(Default)]
pub struct Ranges {
    /// The induction variables of the loops around it, from the outside in.
    pub inductions: Vec<(Name, Range)>,
    /// What other variables were last given.
    pub values: HashMap<Name, Range>,
}

impl Ranges {
    fn is_induction(&self, name: &Name) -> bool {
        self.inductions.iter().any(|(induction, _)| induction == name)
    }

    /// In terms of induction variables and of names of which nothing is known.
    pub fn of(&self, expr: &Expr) -> Range {
        match &expr.kind {
            ExprKind::Number(Number::Int(value, _)) => {
                Range::exactly(Polynomial::constant(*value as f64))
            }
            ExprKind::Name(name) => {
                match self.values.get(name).filter(|_| !self.is_induction(name)) {
                    Some(value) => value.clone(),
                    None => Range::exactly(Polynomial::name(name)),
                }
            }
            ExprKind::Plus(inner)
            | ExprKind::Cast(_, inner)
            | ExprKind::Step { target: inner, postfix: true, .. } => self.of(inner),
            ExprKind::Unary(UnaryOp::Negate, inner) => self.of(inner).scaled(-1.0),
            ExprKind::Binary(Operator::Arithmetic(op), left, right) => {
                arithmetic(*op, self.of(left), self.of(right))
            }
            ExprKind::Binary(Operator::Compare(_) | Operator::Logical(_), ..) => {
                Range::up_to(Some(Polynomial::constant(1.0)))
            }
            ExprKind::Conditional(condition, Some(then), otherwise) => {
                self.choice(condition, then, otherwise)
            }
            _ => Range::default(),
        }
    }

    fn choice(&self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Range {
        let (first, second) = (self.of(then), self.of(otherwise));
        let mut range = Range {
            low: first.combine(&second, |a, b| Some(a.below(b))).low,
            high: first.combine(&second, |a, b| Some(a.above(b))).high,
        };
        // A minimum is at most either operand, and a maximum at least either.
        if let Some((small, large, _)) = ordered(condition) {
            let compared = (self.of(small), self.of(large));
            if compared == (first.clone(), second.clone()) {
                range.high = self.simpler(first.high, second.high);
            } else if compared == (second.clone(), first.clone()) {
                range.low = self.simpler(first.low, second.low);
            }
        }
        range
    }

    /// Of two bounds that both hold, the one with fewer induction variables.
    fn simpler(&self, first: Option<Polynomial>, second: Option<Polynomial>) -> Option<Polynomial> {
        let inductions =
            |bound: &Polynomial| bound.names().filter(|it| self.is_induction(it)).count();
        first.into_iter().chain(second).min_by_key(inductions)
    }

    /// What a loop's condition says about its induction variable.
    pub fn limits(&self, induction: &Name, condition: &Expr, rises: bool) -> Option<Polynomial> {
        let (small, large, strict) = match &condition.kind {
            ExprKind::Binary(Operator::Logical(LogicalOp::And), left, right) => {
                return self.simpler(
                    self.limits(induction, left, rises),
                    self.limits(induction, right, rises),
                );
            }
            ExprKind::Binary(Operator::Compare(CompareOp::NotEqual), left, right) => {
                if rises {
                    (&**left, &**right, true)
                } else {
                    (&**right, &**left, true)
                }
            }
            _ => ordered(condition)?,
        };
        let room = arithmetic(BinaryOp::Subtract, self.of(large), self.of(small)).high?;
        let room = room.shifted(-f64::from(u8::from(strict)));
        // The condition is `rest + slope * induction >= 0`.
        let at = |value| {
            let value = Polynomial::constant(value);
            room.substitute(induction, Some(&value), Some(&value))
        };
        let rest = at(0.0)?;
        let slope = at(1.0)?.plus(&rest.scaled(-1.0)).as_constant()?;
        (slope != 0.0 && rises == (slope < 0.0)).then(|| rest.scaled(-1.0 / slope))
    }

    /// The same range without induction variables.
    pub fn closed(&self, mut range: Range) -> Range {
        for (name, Range { low, high }) in self.inductions.iter().rev() {
            range = Range {
                low: range.low.and_then(|it| it.substitute(name, low.as_ref(), high.as_ref())),
                high: range.high.and_then(|it| it.substitute(name, high.as_ref(), low.as_ref())),
            };
        }
        range
    }
}

/// The smaller and the larger side of an inequality, and whether it is strict.
fn ordered(condition: &Expr) -> Option<(&Expr, &Expr, bool)> {
    let ExprKind::Binary(Operator::Compare(op), left, right) = &condition.kind else { return None };
    match op {
        CompareOp::Less | CompareOp::LessEqual => Some((left, right, *op == CompareOp::Less)),
        CompareOp::Greater | CompareOp::GreaterEqual => {
            Some((right, left, *op == CompareOp::Greater))
        }
        CompareOp::Equal | CompareOp::NotEqual => None,
    }
}

fn arithmetic(op: BinaryOp, left: Range, right: Range) -> Range {
    let power = |count: f64| f64::from(1u32 << (count as u32).min(31));
    match (op, left.as_constant(), right.as_constant()) {
        (BinaryOp::Add, ..) => left.combine(&right, |a, b| Some(a.plus(b))),
        (BinaryOp::Subtract, ..) => arithmetic(BinaryOp::Add, left, right.scaled(-1.0)),
        (BinaryOp::Multiply, Some(factor), _) => right.scaled(factor),
        (BinaryOp::Multiply, _, Some(factor)) => left.scaled(factor),
        (BinaryOp::Multiply, ..) => left.combine(&right, Polynomial::times),
        (BinaryOp::ShiftLeft, _, Some(count)) => left.scaled(power(count)),
        (BinaryOp::ShiftRight, _, Some(count)) => left.divided(power(count)),
        (BinaryOp::Divide, _, Some(divisor @ 1.0..)) => left.divided(divisor),
        (BinaryOp::Divide | BinaryOp::ShiftRight, ..) => Range::up_to(left.high),
        (BinaryOp::Remainder, ..) => Range::up_to(right.high.map(|high| high.shifted(-1.0))),
        (BinaryOp::BitAnd, ..) => Range::up_to(right.high.or(left.high)),
        _ => Range::default(),
    }
}
