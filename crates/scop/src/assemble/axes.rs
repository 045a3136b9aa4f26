//! The dimensions of an array: those of its type, and those recovered from subscripts such as
//! `i * n + j` (after Grosser et al., "Optimistic delinearization of parametrically sized arrays").

use std::cmp::Reverse;
use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int};

use crate::storage::Axis;
use crate::symbolic::{Address, Cases, Index, Polynomial, Size, is_invariant, split_content};

/// A smaller constant is a stride through one row rather than the length of a row.
const MIN_RECOVERED_EXTENT: i64 = 8;

/// A part of an address: `value` steps along `axis`, which includes the invariant factors.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub axis: Axis,
    pub value: Aff,
}

#[derive(Clone, Debug)]
pub struct Dimension {
    pub axis: Axis,
    pub is_recovered: bool,
}

/// The known indices of an address.
pub fn terms(address: &Address) -> Cases<Vec<Term>> {
    let mut all = Cases::single(Vec::new());
    for (Axis { segment, stride }, index) in address.axes() {
        let Index::Known(number) = index else { continue };
        all = all.zip(number, |terms: &Vec<Term>, value: &Polynomial| {
            let own = value.monomials().filter(|(_, value)| **value != Aff::default()).map(
                |(factors, value)| Term {
                    axis: Axis { segment, stride: stride.times(&1.into(), factors) },
                    value: value.clone(),
                },
            );
            terms.iter().cloned().chain(own).collect()
        });
    }
    all
}

/// The strides with invariant factors along which some term moves, outermost first.
pub fn moving_strides(terms: impl Iterator<Item = Term>) -> Vec<Size> {
    let moving = terms.filter(|term| !is_invariant(&term.value)).map(|term| term.axis.stride);
    let mut strides: Vec<Size> = moving.filter(|stride| !stride.factors.is_empty()).collect();
    strides.lean_sort_by_key(|stride| Reverse(stride.factors.len()));
    strides
}

impl Term {
    /// A product of invariants, as `(h - 1) * w` for the last row, as a number of such rows.
    pub fn in_rows(self, rows: &[Size]) -> Term {
        let counted = |row: &Size| {
            let count = self.axis.stride.divided_by(row)?.to_polynomial();
            let value = count.as_affine()? * self.value.as_constant()?;
            Some(Term { axis: Axis { stride: row.clone(), ..self.axis }, value })
        };
        rows.iter().find_map(counted).unwrap_or(self)
    }
}

/// The number of summands that move an address.
pub fn summands(terms: &[Term]) -> usize {
    terms.iter().map(|term| term.value.dimension_terms().count()).sum()
}

/// The summands of an expression, each as a coefficient and what it multiplies.
fn atoms(value: &Aff) -> Vec<(Int, Aff)> {
    let dimensions =
        value.dimension_terms().map(|(at, factor)| (factor.clone(), Aff::dimension(at)));
    let parameters =
        value.parameter_terms().map(|(name, factor)| (factor.clone(), Aff::parameter(name)));
    let floors = value
        .floor_terms()
        .map(|(floor, factor)| (factor.clone(), floor.numerator.floor_div(&floor.denominator)));
    dimensions.chain(parameters).chain(floors).collect()
}

/// Outermost first; within a segment, each stride divides those before it.
pub fn dimensions(addresses: &[&Address], element: &Size, delinearize: bool) -> Vec<Dimension> {
    let all: Vec<Term> =
        addresses.iter().flat_map(|address| terms(address).0).flat_map(|case| case.1).collect();
    let segments = addresses[0].selectors().len();
    let mut chain = Vec::new();
    let mut declared = Vec::new();
    for (axis, index) in addresses.iter().flat_map(|address| address.axes()) {
        let is_zero = matches!(index, Index::Known(number) if number.is_zero());
        if axis.stride.constant.is_positive() && !(is_zero && axis.segment < segments) {
            declared.push(axis);
        }
    }
    if !declared.is_empty() {
        // The last dimension is contiguous, also in an array of structs.
        insert(&mut chain, Axis { segment: segments, stride: element.clone() }, false);
    }
    declared.into_iter().for_each(|axis| insert(&mut chain, axis, false));
    if !delinearize {
        return chain;
    }
    let mut contents: BTreeMap<(usize, Size), (Int, bool)> = BTreeMap::new();
    for Term { axis, value } in all.iter().filter(|term| !term.axis.stride.factors.is_empty()) {
        let (content, varies) = contents.entry((axis.segment, axis.stride.clone())).or_default();
        (*content, *varies) =
            (content.gcd(&split_content(value).0), *varies || !is_invariant(value));
    }
    for ((segment, stride), (content, varies)) in contents {
        let is_new = !chain.iter().any(|known: &Dimension| {
            known.axis.segment == segment && known.axis.stride.factors == stride.factors
        });
        if varies && is_new {
            insert(&mut chain, Axis { segment, stride: stride.times(&content, &[]) }, true);
        }
    }
    for Term { axis, value } in &all {
        let factors = || value.dimension_terms().map(|(_, factor)| factor.abs());
        let Some(least) = factors().min() else { continue };
        for factor in factors().filter(|factor| *factor >= MIN_RECOVERED_EXTENT && *factor > least)
        {
            insert(
                &mut chain,
                Axis { segment: axis.segment, stride: axis.stride.times(&factor, &[]) },
                true,
            );
        }
    }
    chain
}

/// Adds an axis, if it is new and fits into the chain.
fn insert(chain: &mut Vec<Dimension>, axis: Axis, is_recovered: bool) {
    let is_outer = |known: &Axis| {
        known.segment < axis.segment
            || known.segment == axis.segment && known.stride.divided_by(&axis.stride).is_some()
    };
    let is_inner = |known: &Axis| {
        known.segment > axis.segment
            || known.segment == axis.segment && axis.stride.divided_by(&known.stride).is_some()
    };
    if chain.iter().all(|known| is_outer(&known.axis) != is_inner(&known.axis)) {
        let position = chain.iter().take_while(|known| is_outer(&known.axis)).count();
        chain.insert(position, Dimension { axis, is_recovered });
    }
}

/// The subscripts that give the same address; each summand goes to the outermost dimension that
/// can take it. `None` if one is left that is no multiple of any stride, or not an affine one.
pub fn subscripts(terms: &[Term], dimensions: &[Dimension]) -> Option<Vec<Polynomial>> {
    let mut subscripts = vec![Polynomial::default(); dimensions.len()];
    for Term { axis, value } in terms {
        let mut place = |stride: Size, value: Aff| {
            let quotient = |(position, own): (usize, &Dimension)| {
                Some((
                    position,
                    stride
                        .divided_by(&own.axis.stride)
                        .filter(|_| own.axis.segment == axis.segment)?,
                ))
            };
            let (position, count) = dimensions.iter().enumerate().find_map(quotient)?;
            let part = Polynomial::monomial(count.factors.clone(), value * &count.constant);
            (count.factors.is_empty() || part.is_invariant())
                .then(|| subscripts[position] = subscripts[position].plus(&part))
        };
        for (factor, atom) in atoms(value) {
            place(axis.stride.times(&factor.abs(), &[]), atom * i64::from(factor.signum()))?;
        }
        let constant = value.constant_term();
        if !constant.is_zero() {
            place(axis.stride.clone(), Aff::constant(constant)).or_else(|| {
                place(axis.stride.times(&constant.abs(), &[]), Aff::constant(constant.signum()))
            })?;
        }
    }
    Some(subscripts)
}

/// Whether [`subscripts`] leaves each summand in the declared dimension where the source has it.
pub fn stays_in_rows(address: &Address, dimensions: &[Dimension]) -> bool {
    let rows = dimensions.windows(2).filter(|pair| pair[0].axis.segment == pair[1].axis.segment);
    let mut rows = rows.map(|pair| &pair[0]).filter(|row| !row.is_recovered);
    let terms: Vec<Term> = terms(address).0.into_iter().flat_map(|case| case.1).collect();
    rows.all(|Dimension { axis: row, .. }| {
        let reaches = |stride: &Size| stride.divided_by(&row.stride).is_some();
        let moves = |Term { axis, value }: &Term| {
            axis.segment == row.segment
                && !reaches(&axis.stride)
                && atoms(value).iter().any(|atom| reaches(&axis.stride.times(&atom.0.abs(), &[])))
        };
        let is_named = address.axes().iter().any(|(axis, _)| axis == row);
        address.is_natural && is_named && !terms.iter().any(moves)
    })
}

/// The length of a dimension, where the one before it tells.
pub fn extent(dimensions: &[Dimension], position: usize) -> Option<Polynomial> {
    let (outer, own) = (&dimensions[position.checked_sub(1)?].axis, &dimensions[position].axis);
    Some(outer.stride.divided_by(&own.stride)?.to_polynomial())
}
