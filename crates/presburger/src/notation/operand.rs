//! The values of expressions in the text: piecewise, and rational until they are rounded or compared.

use std::slice;

use smallvec::{SmallVec, smallvec};

use super::formula::Formula;
use crate::{Aff, Comparison, Constraint, Int, Result, budget};

#[derive(Clone)]
pub(super) struct Operand {
    /// Disjoint conditions, each with a numerator.
    pieces: SmallVec<[(Formula, Aff); 1]>,
    /// Positive.
    denominator: Int,
}

impl From<Aff> for Operand {
    fn from(value: Aff) -> Operand {
        Operand { pieces: smallvec![(Formula::TRUE, value)], denominator: Int::ONE }
    }
}

impl Operand {
    /// The numerator and the denominator.
    pub fn as_constant(&self) -> Option<(Int, Int)> {
        let [(_, value)] = &self.pieces[..] else { return None };
        Some((value.as_constant()?.clone(), self.denominator.clone()))
    }

    pub fn as_integer(&self) -> Option<Int> {
        let (numerator, denominator) = self.as_constant()?;
        numerator.is_multiple_of(&denominator).then(|| numerator.floor_div(&denominator))
    }

    pub fn as_aff(&self) -> Option<&Aff> {
        let [(_, value)] = &self.pieces[..] else { return None };
        self.denominator.is_one().then_some(value)
    }

    pub fn floor_depth(&self) -> usize {
        fn depth(value: &Aff) -> usize {
            budget::charge(value.terms().len());
            value.floor_terms().map(|(floor, _)| 1 + depth(&floor.numerator)).max().unwrap_or(0)
        }
        self.pieces.iter().map(|(_, value)| depth(value)).max().unwrap_or(0)
    }

    fn map(mut self, change: impl Fn(Aff) -> Aff) -> Operand {
        self.pieces.iter_mut().for_each(|(_, value)| *value = change(std::mem::take(value)));
        self
    }

    /// Times a fraction, whose denominator is not zero.
    pub fn scaled(mut self, numerator: &Int, denominator: &Int) -> Operand {
        self.denominator = self.denominator * denominator.abs();
        let factor = numerator * i64::from(denominator.signum());
        self.map(|value| value * &factor)
    }

    pub fn negated(self) -> Operand {
        self.map(|value| -value)
    }

    pub fn floor(mut self) -> Operand {
        let denominator = std::mem::replace(&mut self.denominator, Int::ONE);
        self.map(|value| value.floor_div(&denominator))
    }

    pub fn ceil(mut self) -> Operand {
        let denominator = std::mem::replace(&mut self.denominator, Int::ONE);
        self.map(|value| value.ceil_div(&denominator))
    }

    /// The divisor is positive.
    pub fn modulo(self, divisor: &Int) -> Operand {
        let divisor = divisor * &self.denominator;
        self.map(|value| value.modulo(&divisor))
    }

    /// Both over one denominator.
    fn matched(self, other: Operand) -> (Operand, Operand) {
        if self.denominator == other.denominator {
            return (self, other);
        }
        let common = self.denominator.lcm(&other.denominator);
        (self.over(&common), other.over(&common))
    }

    /// The same value over a multiple of its denominator.
    fn over(self, denominator: &Int) -> Operand {
        let factor = denominator.floor_div(&self.denominator);
        self.scaled(&factor, &factor)
    }

    /// Calls `visit` for each pair of pieces, and returns the denominator of their values.
    fn overlay(self, other: Operand, mut visit: impl FnMut(Formula, &Aff, &Aff)) -> Result<Int> {
        let (own, other) = self.matched(other);
        for (own_condition, a) in &own.pieces {
            for (condition, b) in &other.pieces {
                let size = own_condition.size() + condition.size() + a.terms().len();
                budget::spend(4 * size as u64)?;
                visit(own_condition.clone().and(condition.clone()), a, b);
            }
        }
        Ok(own.denominator)
    }

    pub fn plus(self, other: Operand) -> Result<Operand> {
        let mut pieces = SmallVec::new();
        let denominator = self.overlay(other, |condition, a, b| pieces.push((condition, a + b)))?;
        Ok(Operand { pieces, denominator })
    }

    /// Of operands that are equal, the first counts, so that the pieces are disjoint.
    pub fn least(operands: Vec<Operand>) -> Result<Operand> {
        let denominator = operands.iter().fold(Int::ONE, |all, each| all.lcm(&each.denominator));
        let mut pieces = SmallVec::new();
        for (index, operand) in operands.iter().enumerate() {
            for (condition, value) in operand.clone().over(&denominator).pieces {
                let own = Operand { denominator: denominator.clone(), ..value.clone().into() };
                let mut rivals = operands.iter().enumerate().filter(|(other, _)| *other != index);
                let condition = rivals.try_fold(condition, |all, (other, rival)| {
                    let order =
                        if other < index { Comparison::Less } else { Comparison::LessEqual };
                    Ok(all.and(own.compare(order, rival)?))
                });
                pieces.push((condition?, value));
            }
        }
        Ok(Operand { pieces, denominator })
    }

    pub fn greatest(operands: Vec<Operand>) -> Result<Operand> {
        Ok(Operand::least(operands.into_iter().map(Operand::negated).collect())?.negated())
    }

    pub fn select(condition: Formula, then: Operand, otherwise: Operand) -> Result<Operand> {
        let (then, otherwise) = then.matched(otherwise);
        let mut pieces = SmallVec::new();
        for (side, guard) in
            [(then.pieces, condition.clone()), (otherwise.pieces, condition.negated())]
        {
            budget::spend((4 * guard.size() * side.len()) as u64)?;
            pieces.extend(side.into_iter().map(|(own, value)| (own.and(guard.clone()), value)));
        }
        Ok(Operand { pieces, denominator: then.denominator })
    }

    pub fn compare(&self, comparison: Comparison, other: &Operand) -> Result<Formula> {
        if let (Some(a), Some(b)) = (self.as_aff(), other.as_aff()) {
            budget::spend((4 + a.terms().len() + b.terms().len()) as u64)?;
            return Ok(compared(a, comparison, b));
        }
        let mut cases = Vec::new();
        self.clone().overlay(other.clone(), |condition, a, b| {
            cases.push(condition.and(compared(a, comparison, b)));
        })?;
        Ok(if cases.len() == 1 { cases.remove(0) } else { Formula::Any(cases) })
    }
}

fn compared(a: &Aff, comparison: Comparison, b: &Aff) -> Formula {
    Formula::Atom(match comparison {
        Comparison::Less => Constraint::less(a, b),
        Comparison::LessEqual => Constraint::less_equal(a, b),
        Comparison::Equal => Constraint::equal(a, b),
        Comparison::GreaterEqual => Constraint::less_equal(b, a),
        Comparison::Greater => Constraint::less(b, a),
        Comparison::NotEqual => {
            return Formula::of_cases(comparison.cases(slice::from_ref(a), slice::from_ref(b)));
        }
    })
}
