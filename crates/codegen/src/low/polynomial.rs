//! `I64` values as polynomials modulo 2^64, which is how addresses are compared and rearranged.
//! An `I32` stands in them for its sign extension.

use scoplab_lean::LeanSort;
use smallvec::{SmallVec, smallvec};

use super::{Access, Body, Loop, Opcode, Range, Type, Value};

/// The operations that are looked into for one value.
const STEPS: u32 = 96;
const DEEPEST_TALLY: u32 = 6;
/// The terms that a product may have.
const MOST_TERMS: usize = 32;

/// Factors in ascending order.
type Monomial = SmallVec<[Value; 4]>;

/// Terms in ascending order of their monomials, none with the coefficient 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Polynomial(Vec<(Monomial, i64)>);

impl Polynomial {
    pub fn constant(value: i64) -> Polynomial {
        Polynomial::of([(Monomial::new(), value)])
    }

    pub fn atom(value: Value) -> Polynomial {
        Polynomial(vec![(smallvec![value], 1)])
    }

    fn of(terms: impl IntoIterator<Item = (Monomial, i64)>) -> Polynomial {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.lean_sort();
        terms.dedup_by(|later, earlier| {
            let is_alike = later.0 == earlier.0;
            earlier.1 = earlier.1.wrapping_add(if is_alike { later.1 } else { 0 });
            is_alike
        });
        terms.retain(|term| term.1 != 0);
        Polynomial(terms)
    }

    /// `self + factor * other`.
    pub fn plus(self, factor: i64, other: &Polynomial) -> Polynomial {
        let scaled = other.0.iter().map(|term| (term.0.clone(), term.1.wrapping_mul(factor)));
        Polynomial::of(self.0.into_iter().chain(scaled))
    }

    pub fn scaled(&self, factor: i64) -> Polynomial {
        Polynomial::default().plus(factor, self)
    }

    pub fn times(&self, other: &Polynomial) -> Polynomial {
        Polynomial::of(self.0.iter().flat_map(|left| {
            other.0.iter().map(|right| {
                let mut factors: Monomial = left.0.iter().chain(&right.0).copied().collect();
                factors.lean_sort();
                (factors, left.1.wrapping_mul(right.1))
            })
        }))
    }

    pub fn as_constant(&self) -> Option<i64> {
        match &self.0[..] {
            [] => Some(0),
            [(factors, value)] if factors.is_empty() => Some(*value),
            _ => None,
        }
    }

    pub fn take_constant(&mut self) -> i64 {
        if self.0.first().is_some_and(|term| term.0.is_empty()) { self.0.remove(0).1 } else { 0 }
    }

    pub fn atoms(&self) -> impl Iterator<Item = Value> {
        self.0.iter().flat_map(|term| term.0.iter().copied())
    }

    /// If `bits_of` knows all its atoms.
    pub fn evaluated(&self, bits_of: impl Fn(Value) -> Option<i64>) -> Option<i64> {
        self.0.iter().try_fold(0, |sum: i64, (factors, coefficient)| {
            sum.checked_add(
                factors.iter().try_fold(*coefficient, |all, &it| all.checked_mul(bits_of(it)?))?,
            )
        })
    }

    /// The same over other atoms.
    pub fn mapped(&self, mut atom: impl FnMut(Value) -> Polynomial) -> Polynomial {
        self.0.iter().fold(Polynomial::default(), |sum, (factors, coefficient)| {
            let product =
                factors.iter().fold(Polynomial::constant(1), |all, &it| all.times(&atom(it)));
            sum.plus(*coefficient, &product)
        })
    }

    /// The quotient and the remainder of the division by an atom.
    pub fn divided_by(&self, atom: Value) -> (Polynomial, Polynomial) {
        let (mut quotient, mut remainder) = (Vec::new(), Vec::new());
        for (mut factors, coefficient) in self.0.iter().cloned() {
            match factors.iter().position(|&factor| factor == atom) {
                Some(position) => {
                    factors.remove(position);
                    quotient.push((factors, coefficient));
                }
                None => remainder.push((factors, coefficient)),
            }
        }
        (Polynomial::of(quotient), Polynomial(remainder))
    }
}

impl Body {
    /// An `I64`, or the sign extension of an `I32`.
    pub(crate) fn polynomial(&self, value: Value) -> Polynomial {
        self.expand(value, &mut { STEPS })
    }

    pub(crate) fn difference(&self, left: Value, right: Value) -> Polynomial {
        let right = self.polynomial(right);
        self.polynomial(left).plus(-1, &right)
    }

    /// What an address grows by from one iteration of a loop to the next.
    pub(crate) fn rate_in(&self, repeated: &Loop, access: &Access) -> Polynomial {
        let address = self.polynomial(access.base);
        let counted = repeated.induction().map(|it| address.divided_by(it.value).0.scaled(it.step));
        let carried = repeated.parameters.iter().zip(repeated.body.exit.values());
        carried.fold(counted.unwrap_or_default(), |rate, (&parameter, &next)| {
            rate.plus(1, &address.divided_by(parameter).0.times(&self.difference(next, parameter)))
        })
    }

    pub(crate) fn range_of_sum(&self, sum: &Polynomial) -> Option<Range> {
        sum.0.iter().try_fold(Range::from(0), |all, (factors, coefficient)| {
            all.plus(
                factors
                    .iter()
                    .try_fold(Range::from(*coefficient), |all, &it| all.times(self.range(it)))?,
            )
        })
    }

    /// An upper bound on `end - start`, for bounds of a loop, which do not wrap.
    pub(crate) fn greatest_distance(&self, start: Value, end: Value) -> Option<i64> {
        if let (Some(start), Some(end)) = (self.bits(start), self.bits(end)) {
            return Some(end.saturating_sub(start));
        }
        let distance = self.difference(end, start);
        self.upper_bound(distance, 3)
    }

    fn upper_bound(&self, sum: Polynomial, depth: u32) -> Option<i64> {
        if depth == 0 || sum.as_constant().is_some() {
            return sum.as_constant();
        }
        let atoms: Vec<Value> = sum.atoms().collect();
        atoms.into_iter().find_map(|atom| {
            let (factor, rest) = sum.divided_by(atom);
            let factor = factor.as_constant()?;
            let limit = if factor > 0 { Opcode::Min } else { Opcode::Max };
            let limits: [Value; 2] = self.operands_of(atom, limit)?;
            let bounds = limits.map(|limit| {
                let replaced = rest.clone().plus(factor, &self.polynomial(limit));
                self.upper_bound(replaced, depth - 1)
            });
            bounds.into_iter().flatten().min()
        })
    }

    fn expand(&self, value: Value, steps: &mut u32) -> Polynomial {
        if let Some(bits) = self.bits(value) {
            return Polynomial::constant(bits);
        }
        let expanded = self.expand_operation(value, steps);
        expanded.unwrap_or_else(|| Polynomial::atom(value))
    }

    /// Whether a value is a weighted count of comparisons that hold.
    fn is_tally(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        self.op(value).filter(|_| depth > 0).is_some_and(|op| match op.opcode {
            Add | Subtract | Multiply | ShiftLeft => op
                .operands
                .iter()
                .all(|&it| self.bits(it).is_some() || self.is_tally(it, depth - 1)),
            opcode => opcode.is_comparison(),
        })
    }

    fn expand_operation(&self, value: Value, steps: &mut u32) -> Option<Polynomial> {
        *steps = steps.checked_sub(1)?;
        let op = self.op(value).filter(|op| op.exact || self.ty(value) == Type::I64)?;
        let (opcode, left, right) = (op.opcode, op.operands[0], op.operands.get(1).copied());
        match opcode {
            Opcode::Convert if !self.ty(left).is_float() => Some(self.expand(left, steps)),
            Opcode::ZeroExtend if self.range(left).low >= 0 => Some(self.expand(left, steps)),
            // Lanes add those up far better than addresses do.
            Opcode::Add | Opcode::Subtract
                if op.operands.iter().all(|&it| self.is_tally(it, DEEPEST_TALLY)) =>
            {
                None
            }
            Opcode::Add | Opcode::Subtract => {
                let sign = if opcode == Opcode::Add { 1 } else { -1 };
                Some(self.expand(left, steps).plus(sign, &self.expand(right?, steps)))
            }
            Opcode::ShiftLeft => {
                let count = self.bits(right?).filter(|count| (0..63).contains(count))?;
                Some(self.expand(left, steps).scaled(1 << count))
            }
            Opcode::Multiply => {
                let (left, right) = (self.expand(left, steps), self.expand(right?, steps));
                (left.0.len() * right.0.len() <= MOST_TERMS).then(|| left.times(&right))
            }
            _ => None,
        }
    }
}
