//! The elements that each access touches.
//!
//! Different subscripts name different elements only while each stays within its row. That is
//! assumed where it is likely. Otherwise a subscript that leaves its row is carried into the next
//! one, or the two dimensions become one.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_ir::Span;
use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Constraint, Int, Map, Name, Set, Tuple};

use super::axes::{self, Dimension};
use crate::AssumptionKind;
use crate::build::{Builder, Outcome};
use crate::code::{Elements, Reference};
use crate::storage::Axis;
use crate::symbolic::sets::constrained;
use crate::symbolic::{Address, Bounds, Cases, Index, Polynomial, is_invariant};

/// An access, and the instances of its statement.
pub struct Site<'r> {
    pub reference: &'r Reference,
    pub domain: Rc<Set>,
}

#[derive(Clone, PartialEq)]
enum Subscript {
    Exact(Aff),
    Within(Bounds),
}

pub struct Shaper<'b, 'a> {
    pub builder: &'b mut Builder<'a>,
    pub dimensions: Vec<Dimension>,
    /// The elements of an array that is only read need not be told apart.
    pub is_written: bool,
    /// An access that made a dimension go.
    pub crossing: Option<Span>,
    in_row: BTreeSet<(*const Set, usize, Aff)>,
}

impl<'b, 'a> Shaper<'b, 'a> {
    pub fn new(builder: &'b mut Builder<'a>, dimensions: Vec<Dimension>, is_written: bool) -> Self {
        Shaper { builder, dimensions, is_written, crossing: None, in_row: BTreeSet::new() }
    }

    /// The elements of all the accesses to one array; dimensions that do not hold are dropped.
    pub fn elements(&mut self, sites: &[Site]) -> Outcome<'a, Vec<Elements>> {
        let mark = self.builder.mark();
        // What is assumed for the accesses that name a row may cover those that do not.
        let mut order: Vec<usize> = (0..sites.len()).collect();
        order.lean_sort_by_cached_key(|&at| {
            Reverse(
                axes::terms(&sites[at].reference.address)
                    .values()
                    .map(|terms| axes::summands(terms))
                    .max(),
            )
        });
        'shapes: loop {
            let mut all = vec![Elements::Exact(Vec::new()); sites.len()];
            for &at in &order {
                match self.subscripts(&sites[at])? {
                    Ok(subscripts) => all[at] = self.to_elements(subscripts, &sites[at].domain)?,
                    Err(outer) => {
                        self.dimensions.remove(outer);
                        self.crossing = Some(sites[at].reference.span);
                        self.in_row.clear();
                        self.builder.roll_back(mark);
                        continue 'shapes;
                    }
                }
            }
            return Ok(all);
        }
    }

    /// Fails with the dimension whose rows a subscript leaves.
    fn subscripts(&mut self, site: &Site) -> Outcome<'a, Result<Cases<Vec<Subscript>>, usize>> {
        let address = &site.reference.address;
        let anything = Cases::single(vec![Subscript::Within(None); self.dimensions.len()]);
        let known = axes::terms(address).pruned(&site.domain)?.refine(|terms| {
            let subscripts = axes::subscripts(terms, &self.dimensions).ok_or(())?;
            let affine = |value: &Polynomial| {
                self.builder.affine_polynomial(value, &site.domain).map(Subscript::Exact)
            };
            subscripts.iter().map(affine).collect::<Option<Vec<_>>>().map(Cases::single).ok_or(())
        });
        let (Ok(mut cases), Some(computed)) = (known, self.computed_dimensions(address)) else {
            return Ok(Ok(anything));
        };
        for (_, subscripts) in &mut cases.0 {
            for &(position, range) in &computed {
                let is_alone = subscripts[position] == Subscript::Exact(Aff::default());
                subscripts[position] = Subscript::Within(range.filter(|_| is_alone));
            }
        }
        for position in (1..self.dimensions.len()).rev() {
            let (outer, own) = (&self.dimensions[position - 1], &self.dimensions[position]);
            let extent = axes::extent(&self.dimensions, position)
                .filter(|_| outer.axis.segment == own.axis.segment);
            let Some(extent) = extent.filter(|extent| {
                self.is_written || outer.is_recovered && extent.as_constant().is_some()
            }) else {
                continue;
            };
            let Some(extent) = self.builder.affine_polynomial(&extent, &site.domain) else {
                return Ok(Err(position - 1));
            };
            let mut carried = Vec::new();
            for (guard, subscripts) in &cases.0 {
                let Subscript::Exact(column) = &subscripts[position] else {
                    carried.push((guard.clone(), subscripts.clone()));
                    continue;
                };
                let in_first_row = subscripts[..position]
                    .iter()
                    .all(|row| *row == Subscript::Exact(Aff::default()));
                if in_first_row
                    && self.is_written
                    && self.may_run_on(site, position, column, &extent)?
                {
                    return Ok(Err(position - 1));
                }
                let Some(carries) = self.carries(site, guard, position, column, &extent)? else {
                    return Ok(Err(position - 1));
                };
                for (extra, carry) in carries.0 {
                    let mut subscripts = subscripts.clone();
                    subscripts[position] = Subscript::Exact(column - &extent * &carry);
                    subscripts[position - 1] = match &subscripts[position - 1] {
                        Subscript::Exact(row) => Subscript::Exact(row + &carry),
                        Subscript::Within(range) => {
                            Subscript::Within(range.filter(|_| carry.is_zero()))
                        }
                    };
                    carried.push(([&guard[..], &extra].concat(), subscripts));
                }
            }
            cases = Cases(carried).pruned(&site.domain)?;
        }
        Ok(Ok(cases))
    }

    /// The dimensions that computed indices move along, each with the range of its subscript.
    fn computed_dimensions(&self, address: &Address) -> Option<Vec<(usize, Bounds)>> {
        let steps = address.axes();
        let mut computed = Vec::new();
        for (step, (axis, index)) in steps.iter().enumerate() {
            let Index::Computed(_, range) = index else { continue };
            let row = step
                .checked_sub(1)
                .map(|outer| &steps[outer].0)
                .filter(|outer| outer.segment == axis.segment);
            let find =
                |axis: &Axis| self.dimensions.iter().position(|dimension| dimension.axis == *axis);
            let last = find(axis).filter(|_| address.is_natural)?;
            let first = match row {
                Some(row) => find(row)? + 1,
                None => self
                    .dimensions
                    .iter()
                    .position(|dimension| dimension.axis.segment == axis.segment)?,
            };
            computed
                .extend((first..=last).map(|position| (position, range.filter(|_| first == last))));
        }
        Some(computed)
    }

    /// Whether an access that names no row is likely to be a walk over all of them, as in
    /// `for (k = 0; k < n * m; k++) A[k] = 0`.
    fn may_run_on(
        &self,
        site: &Site,
        position: usize,
        column: &Aff,
        extent: &Aff,
    ) -> Outcome<'a, bool> {
        let is_product = |name: &Name| self.builder.invariants.products.contains_key(name);
        let has_own_rows = !self.dimensions[position - 1].is_recovered
            && site.reference.address.is_natural
            && !site.domain.parameters().iter().any(is_product);
        Ok(!has_own_rows
            && !is_invariant(column)
            && self.builder.is_possible(
                &site.domain.constrain(&Constraint::less_equal(&(extent * 2 + 1), column)),
            )?)
    }

    /// The rows by which a subscript lies beside its own.
    fn carries(
        &mut self,
        site: &Site,
        guard: &[Constraint],
        position: usize,
        column: &Aff,
        extent: &Aff,
    ) -> Outcome<'a, Option<Cases<Int>>> {
        let is_recovered = self.dimensions[position - 1].is_recovered;
        let nearest = match extent.as_constant() {
            Some(length) if is_recovered => {
                (column.constant_term() * 2 + length).floor_div(&(length * 2))
            }
            _ => Int::from(0),
        };
        let key = (Rc::as_ptr(&site.domain), position, column.clone());
        if !self.is_written || guard.is_empty() && self.in_row.contains(&key) {
            return Ok(Some(Cases::single(nearest)));
        }
        let domain = constrained(&site.domain, guard);
        let kind = if is_recovered { AssumptionKind::Shape } else { AssumptionKind::InBounds };
        // Rows of a fixed length may well be short.
        let is_typical = is_recovered || extent.as_constant().is_none();
        let mut stays = |first: &Int, rows: i64| {
            let offset = column - extent * first;
            let mark = self.builder.mark();
            for side in [
                Constraint::less(&offset, &Aff::default()),
                Constraint::less_equal(&(extent * rows), &offset),
            ] {
                if !self.builder.assume(
                    kind,
                    &domain.constrain(&side),
                    &domain,
                    is_typical,
                    site.reference.span,
                )? {
                    self.builder.roll_back(mark);
                    return Outcome::Ok(false);
                }
            }
            Ok(true)
        };
        if stays(&nearest, 1)? {
            self.in_row.extend(guard.is_empty().then_some(key));
            return Ok(Some(Cases::single(nearest)));
        }
        for shift in [-1, 1, -2, 2] {
            if stays(&(&nearest + shift), 1)? {
                return Ok(Some(Cases::single(nearest + shift)));
            }
        }
        if extent.as_constant().is_some() || !stays(&Int::from(-1), 3)? {
            return Ok(None);
        }
        let in_row = |carry: i64| {
            let offset = column - extent * carry;
            (
                vec![Constraint::non_negative(offset.clone()), Constraint::less(&offset, extent)],
                Int::from(carry),
            )
        };
        Ok(Some(Cases([-1, 1, 0].map(in_row).into())))
    }

    fn to_elements(&self, cases: Cases<Vec<Subscript>>, domain: &Set) -> Outcome<'a, Elements> {
        let exact =
            |subscripts: &Vec<Subscript>| {
                subscripts
                    .iter()
                    .map(|subscript| {
                        if let Subscript::Exact(aff) = subscript { Some(aff.clone()) } else { None }
                    })
                    .collect::<Option<Vec<_>>>()
            };
        if let Some(subscripts) = cases.as_single().and_then(exact) {
            return Ok(Elements::Exact(subscripts));
        }
        let (instance, element) = (domain.tuple(), Tuple::anonymous(self.dimensions.len()));
        let mut relation = Map::empty(instance.clone(), element.clone());
        for (guard, subscripts) in &cases.0 {
            let mut constraints = guard.clone();
            for (position, subscript) in subscripts.iter().enumerate() {
                let value = Aff::dimension(instance.len() + position);
                match subscript {
                    Subscript::Exact(aff) => constraints.push(Constraint::equal(&value, aff)),
                    Subscript::Within(Some((least, greatest))) => {
                        constraints.push(Constraint::less_equal(&Aff::constant(*least), &value));
                        constraints.push(Constraint::less_equal(&value, &Aff::constant(*greatest)));
                    }
                    Subscript::Within(None) => {}
                }
            }
            relation = relation.union(&Map::from_constraints(
                instance.clone(),
                element.clone(),
                constraints,
            ))?;
        }
        Ok(if cases.values().all(|case| exact(case).is_some()) {
            Elements::Piecewise(relation)
        } else {
            Elements::Approximate(relation)
        })
    }
}
