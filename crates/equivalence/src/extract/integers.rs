//! C's integer arithmetic on piecewise polynomials, exactly, within the current region.

use scoplab_ir::{BinaryOp, CompareOp, IntType};
use scoplab_presburger::{Aff, Constraint, Int, Name, Set};

use super::{Extractor, Outcome, as_constant, constant};
use crate::model::Index;
use crate::polynomial::Polynomial;
use crate::sets::{
    Cases, content, depth_of, empty, everywhere, is_within, is_zero_on, join, lower, meet,
    non_negative, overlap, satisfying, universe, where_nonzero, whole_quotient,
};
use crate::symbols::{Definition, TIMES, extent};
use crate::{Proviso, Result};

/// Starts the name of a parameter that stands for a variable while its step is looked for.
pub const TRIAL: char = '?';

pub fn map(index: &Index, change: impl Fn(&Polynomial) -> Polynomial) -> Index {
    index.iter().map(|(set, polynomial)| (set.clone(), change(polynomial))).collect()
}

fn index_of(pieces: Cases<Aff>) -> Index {
    pieces.into_iter().map(|(set, aff)| (set, aff.into())).collect()
}

fn symbolic(index: &Index) -> Option<&Polynomial> {
    if let [(_, only)] = &index[..] { Some(only).filter(|it| it.is_symbolic()) } else { None }
}

pub fn depth(index: &Index) -> usize {
    let depth = |(set, value): &(Set, Polynomial)| lower(set).dimension_count().max(value.depth());
    index.iter().map(depth).max().unwrap_or(0)
}

impl Extractor<'_> {
    /// Whether some iteration of the region lies in the set.
    pub(super) fn meets(&self, set: &Set) -> Result<bool> {
        Ok(set.is_plainly_universe() || overlap(self.domain(), set)?.is_some())
    }

    /// Without the cases that never arise, and with one case for each value.
    pub(super) fn pruned<T: PartialEq>(&self, cases: Cases<T>) -> Result<Cases<T>> {
        let mut kept: Cases<T> = Vec::new();
        let is_single = cases.len() == 1;
        for (set, value) in cases {
            if is_single || self.meets(&set)? {
                match kept.iter_mut().find(|known| known.1 == value) {
                    Some(known) => known.0 = join(&known.0, &set)?.coalesce()?,
                    None => kept.push((set, value)),
                }
            }
        }
        if let [(set, _)] = &mut kept[..] {
            *set = universe(0);
        }
        Ok(kept)
    }

    /// Also gives a piece to another whose expression has the same values on it.
    pub(super) fn simplified(&self, index: Index) -> Result<Index> {
        let mut index = self.pruned(index)?;
        for own in (0..index.len()).rev() {
            let part = meet(self.domain(), &index[own].0)?;
            for other in (0..index.len()).filter(|&other| other != own) {
                let difference = index[own].1.minus(&index[other].1);
                if let Some(difference) = difference.as_affine()
                    && is_zero_on(&part, difference)?
                {
                    index[other].0 = join(&index[other].0, &index[own].0)?.coalesce()?;
                    index.remove(own);
                    break;
                }
            }
        }
        if let [(set, _)] = &mut index[..] {
            *set = universe(0);
        }
        Ok(index)
    }

    pub(super) fn zip<A, B, C: PartialEq>(
        &self,
        first: &Cases<A>,
        second: &Cases<B>,
        combine: impl Fn(&A, &B) -> C,
    ) -> Result<Cases<C>> {
        let mut all = Vec::new();
        for (own, a) in first {
            for (other, b) in second {
                all.push((meet(own, other)?, combine(a, b)));
            }
        }
        if first.len() > 1 && second.len() > 1 { self.pruned(all) } else { Ok(all) }
    }

    pub(super) fn add(&self, first: &Index, second: &Index) -> Result<Index> {
        self.zip(first, second, Polynomial::plus)
    }

    pub(super) fn subtract(&self, first: &Index, second: &Index) -> Result<Index> {
        self.zip(first, second, Polynomial::minus)
    }

    /// The iterations of the region in which the two differ, or may.
    pub(super) fn where_different(&self, first: &Index, second: &Index) -> Result<Set> {
        let mut all = empty(0);
        for (set, difference) in self.subtract(first, second)? {
            let part = meet(self.domain(), &set)?;
            match self.model.symbols.affine(&difference)? {
                Some(pieces) => {
                    for (piece, aff) in pieces {
                        all = join(&all, &where_nonzero(&meet(&part, &piece)?, &aff)?)?;
                    }
                }
                None => all = join(&all, &part)?,
            }
        }
        Ok(all)
    }

    /// The index as a symbolic polynomial, with a symbol of its own if need be.
    pub(super) fn as_symbolic(&mut self, index: &Index) -> Result<Option<Polynomial>> {
        if let Some(plain) = symbolic(index) {
            return Ok(Some(plain.clone()));
        }
        let Some(pieces) = self.model.symbols.affine_index(index)? else { return Ok(None) };
        let factor = pieces.iter().fold(Int::ZERO, |all, piece| all.gcd(&content(&piece.1)));
        let factor = factor.max(Int::ONE);
        let reduced = |(set, aff): &(Set, Aff)| (lower(set), whole_quotient(aff, &factor));
        let value: Cases<Aff> = pieces.iter().map(reduced).collect();
        let (own, nest) = (index_of(value.clone()), self.model.nest(self.block()));
        let block = Some(depth(&own)).filter(|&depth| depth > 0).map(|depth| nest[depth]);
        for (name, known) in &self.model.symbols.definitions {
            if known.block == block
                && known.as_constant().is_none()
                && is_within(self.domain(), &extent(&known.value)?)?
                && self.agree(&index_of(known.value.clone()), &own)?
            {
                return Ok(Some(Polynomial::symbol(name).scaled(factor)));
            }
        }
        let name = self.model.symbols.define(Definition { value, block });
        Ok(Some(Polynomial::symbol(&name).scaled(factor)))
    }

    pub(super) fn agree(&self, first: &Index, second: &Index) -> Result<bool> {
        self.where_different(first, second)?.is_empty()
    }

    /// A row of constant length stays a symbol, which keeps the subscripts apart.
    pub(super) fn fixed_row(&mut self, length: u64) -> Polynomial {
        let symbols = &mut self.model.symbols;
        let is_it = |(_, it): &(&Name, &Definition)| it.as_constant() == Some(&Int::from(length));
        let known = symbols.definitions.iter().find(is_it).map(|(name, _)| name.clone());
        let value = everywhere(Aff::constant(length));
        Polynomial::symbol(
            &known.unwrap_or_else(|| symbols.define(Definition { value, block: None })),
        )
    }

    /// The factor that changes least often becomes symbolic.
    pub(super) fn multiply(&mut self, first: &Index, second: &Index) -> Result<Option<Index>> {
        let rank =
            |index: &Index| (as_constant(index).is_none(), symbolic(index).is_none(), depth(index));
        let (steady, other) =
            if rank(first) <= rank(second) { (first, second) } else { (second, first) };
        let Some(factor) = self.as_symbolic(steady)? else { return Ok(None) };
        let varies = other.iter().any(|(_, value)| value.as_constant().is_none());
        let is_length = varies && (depth(other) == 0 || other.len() > 1 && steady.len() > 1);
        if as_constant(steady).is_none()
            && is_length
            && let Some(length) = self.as_symbolic(other)?
        {
            return Ok(Some(everywhere(length.times(&factor))));
        }
        Ok(Some(map(other, |polynomial| polynomial.times(&factor))))
    }

    fn map_affine(&self, index: &Index, change: impl Fn(&Aff) -> Aff) -> Result<Option<Index>> {
        let Some(pieces) = self.model.symbols.affine_index(index)? else { return Ok(None) };
        Ok(Some(pieces.iter().map(|(set, aff)| (set.clone(), change(aff).into())).collect()))
    }

    pub(super) fn floor_divide(&self, index: &Index, divisor: i128) -> Result<Option<Index>> {
        let divisor = Int::from(divisor);
        if index.iter().all(|(_, value)| value.content().modulo(&divisor).is_zero()) {
            return Ok(Some(map(index, |value| value.over(&divisor))));
        }
        self.map_affine(index, |aff| aff.floor_div(&divisor))
    }

    /// C's quotient and remainder.
    fn divide(&mut self, dividend: &Index, divisor: &Index) -> Outcome<Option<[Index; 2]>> {
        let Some(divisor) = as_constant(divisor) else {
            return self.divide_by_symbol(dividend, divisor);
        };
        let negated = map(dividend, |value| value.scaled(-1));
        let (Some(down), Some(up)) = (match divisor {
            0 => return Ok(None),
            _ => (
                self.floor_divide(dividend, divisor.abs())?,
                self.floor_divide(&negated, divisor.abs())?,
            ),
        }) else {
            return Ok(None);
        };
        let up = map(&up, |value| value.scaled(-1));
        let is_exact = down.iter().map(|piece| &piece.1).eq(up.iter().map(|piece| &piece.1));
        let quotient = match self.holds(CompareOp::GreaterEqual, dividend, &constant(0))? {
            _ if is_exact => down,
            Some(positive) => self.choose(&positive, &down, &up)?,
            None => return Ok(None),
        };
        let remainder = self.subtract(dividend, &map(&quotient, |it| it.scaled(divisor.abs())))?;
        Ok(Some([map(&quotient, |value| value.scaled(divisor.signum())), remainder]))
    }

    /// For `(i + 1) % n`, and for `k / m` in a loop over all elements of a matrix.
    fn divide_by_symbol(
        &mut self,
        dividend: &Index,
        divisor: &Index,
    ) -> Outcome<Option<[Index; 2]>> {
        let Some(divisor) = symbolic(divisor) else { return Ok(None) };
        let (mut quotient, mut remainder) = (Vec::new(), Vec::new());
        for (set, value) in dividend {
            let part = meet(self.domain(), set)?;
            let pieces = self.model.symbols.divide(&part, value, divisor, 1)?;
            if !is_within(&part, &extent(&pieces)?)? {
                self.split_flat_loop(value, divisor)?;
                return Ok(None);
            }
            for (piece, division) in pieces {
                let piece = meet(set, &piece)?;
                if !self.is_never_negative(&meet(self.domain(), &piece)?, &division.quotient)? {
                    return Ok(None);
                }
                quotient.push((piece.clone(), division.quotient));
                remainder.push((piece, division.remainder));
            }
        }
        Ok(Some([self.pruned(quotient)?, self.pruned(remainder)?]))
    }

    fn is_never_negative(&self, set: &Set, value: &Polynomial) -> Result<bool> {
        for (monomial, aff) in value.parts() {
            let are_sizes = monomial.iter().all(|symbol| self.hints.sizes.contains(symbol));
            if !are_sizes || !is_within(set, &non_negative(aff.clone()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn choose(&self, set: &Set, then: &Index, otherwise: &Index) -> Result<Index> {
        let mut all = Vec::new();
        for (own, index) in [(set.clone(), then), (set.complement()?, otherwise)] {
            for (piece, value) in index {
                all.push((meet(&own, piece)?, value.clone()));
            }
        }
        self.simplified(all)
    }

    /// Before any wrap-around; `None` if the result is no piecewise polynomial.
    pub(super) fn apply(
        &mut self,
        op: BinaryOp,
        ty: IntType,
        left: &Index,
        right: &Index,
    ) -> Outcome<Option<Index>> {
        let constants = (as_constant(left), as_constant(right));
        let count = constants.1.filter(|count| (0..ty.bits().into()).contains(count));
        let positive = constants.1.filter(|&divisor| divisor > 0);
        Ok(match (op, constants) {
            (BinaryOp::Add, _) => Some(self.add(left, right)?),
            (BinaryOp::Subtract, _) => Some(self.subtract(left, right)?),
            (BinaryOp::Multiply, _) => self.multiply(left, right)?,
            (BinaryOp::Divide, _) => self.divide(left, right)?.map(|[quotient, _]| quotient),
            (BinaryOp::Remainder, _) => self.divide(left, right)?.map(|[_, remainder]| remainder),
            (BinaryOp::ShiftLeft, _) => {
                count.map(|count| map(left, |it| it.scaled(1i128 << count)))
            }
            (BinaryOp::ShiftRight | BinaryOp::FloorDivide, _) => {
                let shift = count.map(|count| 1 << count);
                let divisor = if op == BinaryOp::ShiftRight { shift } else { positive };
                divisor.map(|divisor| self.floor_divide(left, divisor)).transpose()?.flatten()
            }
            (BinaryOp::FloorModulo, _) => positive
                .map(|it| self.map_affine(left, |aff| aff.modulo(it)))
                .transpose()?
                .flatten(),
            (BinaryOp::Min | BinaryOp::Max, _) => {
                let order = if op == BinaryOp::Min { CompareOp::Less } else { CompareOp::Greater };
                self.holds(order, left, right)?
                    .map(|set| self.choose(&set, left, right))
                    .transpose()?
            }
            (BinaryOp::BitAnd, (Some(a), Some(b))) => Some(constant(a & b)),
            (BinaryOp::BitOr, (Some(a), Some(b))) => Some(constant(a | b)),
            (BinaryOp::BitXor, (Some(a), Some(b))) => Some(constant(a ^ b)),
            (_, (Some(mask), _)) => self.masked(op, ty, right, mask)?,
            (_, (_, Some(mask))) => self.masked(op, ty, left, mask)?,
            _ => None,
        })
    }

    /// For a mask of the lowest bits, or of all others.
    fn masked(
        &self,
        op: BinaryOp,
        ty: IntType,
        value: &Index,
        mask: i128,
    ) -> Result<Option<Index>> {
        let is_low = |mask: i128| mask >= 0 && (mask + 1) & mask == 0;
        let cleared = if ty.is_signed() { !mask } else { ty.max_value() - mask };
        match op {
            BinaryOp::BitAnd if is_low(cleared) => {
                self.map_affine(value, |aff| aff - aff.modulo(cleared + 1))
            }
            _ if !is_low(mask) => Ok(None),
            BinaryOp::BitAnd => self.map_affine(value, |aff| aff.modulo(mask + 1)),
            BinaryOp::BitOr => {
                self.map_affine(value, |aff| aff - aff.modulo(mask + 1) + Int::from(mask))
            }
            _ => self.map_affine(value, |aff| aff - aff.modulo(mask + 1) * 2 + Int::from(mask)),
        }
    }

    /// Where the comparison holds, within the region.
    pub(super) fn holds(&self, op: CompareOp, left: &Index, right: &Index) -> Result<Option<Set>> {
        let difference = self.subtract(left, right)?;
        let Some(pieces) = self.model.symbols.affine_index(&difference)? else { return Ok(None) };
        let (mut some, mut all) = (empty(0), universe(0));
        for (set, aff) in &pieces {
            let holds = match op {
                CompareOp::Equal => satisfying(Constraint::zero(aff.clone())),
                CompareOp::NotEqual => where_nonzero(&universe(0), aff)?,
                CompareOp::Less => non_negative(-aff - 1),
                CompareOp::LessEqual => non_negative(-aff),
                CompareOp::Greater => non_negative(aff - 1),
                CompareOp::GreaterEqual => non_negative(aff.clone()),
            };
            (some, all) = (join(&some, &meet(set, &holds)?)?, meet(&all, &holds)?);
        }
        // `i < min(a, b)` is convex: it is `i < a && i < b`.
        if pieces.len() == 1 || is_within(&meet(self.domain(), &some)?, &all)? {
            return Ok(Some(all));
        }
        Ok(Some(some.coalesce()?))
    }

    /// The value that converting to a type gives; `None` if that is not known.
    pub(super) fn wrapped(&mut self, index: &Index, ty: IntType) -> Result<Option<Index>> {
        if let Some(value) = as_constant(index) {
            return Ok(Some(constant(ty.convert(value))));
        }
        let (low, high) = (Int::from(ty.min_value()), Int::from(ty.max_value()));
        let period = Int::power_of_two(ty.bits());
        let mut all = Vec::new();
        for (set, value) in index {
            let Some(pieces) = self.model.symbols.affine(value)? else { return Ok(None) };
            for (piece, aff) in pieces {
                let (piece, names) = (meet(set, &piece)?, aff.parameters());
                let is_open = self.unbounded_from.is_some_and(|from| depth_of(&aff) > from);
                if is_open || names.iter().any(|name| name.starts_with(TRIAL)) {
                    self.has_skipped_wrap = true;
                    all.push((piece, value.clone()));
                    continue;
                } else if names
                    .iter()
                    .any(|it| it.contains(TIMES) && !self.hints.sizes.contains(it))
                {
                    return Ok(None);
                }
                self.provisos.insert(Proviso::BoundedSizes);
                let part = meet(&meet(self.domain(), &piece)?, &self.limits)?;
                let within = |low: &Int, high: &Int| {
                    meet(&non_negative(&aff - low), &non_negative(-&aff + high))
                };
                if is_within(&part, &within(&low, &high)?)? {
                    all.push((piece, value.clone()));
                } else if is_within(&part, &within(&(&low - &period), &(&high + &period))?)? {
                    for shift in [Int::ZERO, period.clone(), -&period] {
                        let range = within(&(&low - &shift), &(&high - &shift))?;
                        if overlap(&part, &range)?.is_some() {
                            let range = crate::sets::gist(&range, &part)?;
                            let shifted = value.plus(&Polynomial::constant(shift));
                            all.push((meet(&piece, &range)?, shifted));
                        }
                    }
                } else {
                    all.push((piece, ((&aff - &low).modulo(&period) + &low).into()));
                }
            }
        }
        let is_unchanged = all.iter().map(|it| &it.1).eq(index.iter().map(|it| &it.1));
        Ok(Some(if is_unchanged { index.clone() } else { self.pruned(all)? }))
    }
}
