//! A loop through all the elements of a matrix, as in `for (k = 0; k < n * m; k++) A[k] = B[k]` or in a
//! `memcpy`, becomes a loop over rows and one over columns. Otherwise the array would lose its rows, and
//! the stencil that shares a time loop with the copy its subscripts.

use std::ops::Range;
use std::rc::Rc;

use scoplab_ir::Label;
use scoplab_polyhedral::model::LoopId;
use scoplab_presburger::{Aff, Constraint, Set, Tuple};

use super::axes;
use crate::AssumptionKind;
use crate::assumption::Test;
use crate::build::{Builder, Outcome, Unit};
use crate::code::{Operand, Reference};
use crate::scop::ModelLoop;
use crate::symbolic::{
    Address, Index, Number, Object, Polynomial, Size, is_invariant, split_content,
};

/// Shorter rows are better walked through in one loop.
const SHORTEST_ROW: i64 = 8;

/// The statements of one loop from 0, and its iterations.
struct Walk {
    units: Range<usize>,
    dimension: usize,
    /// The constraints of the domain that leave the loop's dimension alone.
    outside: Vec<Constraint>,
    count: Size,
}

pub fn split_into_rows<'a>(builder: &mut Builder<'a>, units: &mut [Unit<'a>]) -> Outcome<'a, ()> {
    let mut first = 0;
    while first < units.len() && builder.function.options.delinearize {
        let loops = &units[first].loops;
        let length = units[first..].iter().take_while(|it| it.loops == *loops).count();
        let is_whole = units.iter().filter(|it| it.loops.starts_with(loops)).count() == length;
        let range = first..first + length;
        // On its own, such a loop gets a SCoP of its own.
        if is_whole && loops.len() > 1 && is_elementwise(builder, &units[range.clone()]) {
            let mut walk = Walk::of(builder, units, range)?;
            while let Some(outer) = walk {
                walk = outer.split(builder, units);
            }
        }
        first += length;
    }
    Ok(())
}

fn references<'u>(units: &'u [Unit]) -> impl Iterator<Item = (bool, &'u Reference)> {
    units
        .iter()
        .flat_map(|unit| unit.code.references())
        .map(|(used, reference)| (used.is_write, reference))
}

fn moves(address: &Address, dimension: usize) -> bool {
    address.numbers().any(|number| number.involves_dimension(dimension))
}

/// Whether each iteration has elements of its own, so that both new loops are as parallel as the old.
fn is_elementwise(builder: &Builder, units: &[Unit]) -> bool {
    let dimension = units[0].loops.len() - 1;
    let is_plain = |reference: &Reference| {
        let (address, element) = (
            &reference.address,
            Size::bytes(reference.ty.size(&builder.function.program.records).0),
        );
        let terms = axes::terms(address);
        let mut moving =
            terms.values().flatten().filter(|term| term.value.involves_dimension(dimension));
        let is_next = |term: &axes::Term| {
            term.axis.stride == element
                && term.axis.segment == address.selectors().len()
                && !(&term.value - Aff::dimension(dimension)).involves_dimension(dimension)
        };
        reference.guard.is_none()
            && address.is_known()
            && terms.as_single().is_some()
            && moving.all(is_next)
    };
    let is_own = |write: &Reference| {
        let in_row = |it: &Reference| it.address.in_row(Object::Result).path;
        let mut same =
            references(units).filter(|(_, other)| other.address.object == write.address.object);
        moves(&write.address, dimension) && same.all(|(_, other)| in_row(other) == in_row(write))
    };
    let is_simple = |operand: &Operand| match operand {
        Operand::Number(number) => {
            number.as_single().is_some() && !number.involves_dimension(dimension)
        }
        Operand::Pointer(address) => !moves(address, dimension),
        _ => true,
    };
    units.iter().all(|unit| {
        Rc::ptr_eq(&unit.domain, &units[0].domain) && unit.code.operands.values().all(is_simple)
    }) && references(units)
        .all(|(is_write, reference)| is_plain(reference) && (!is_write || is_own(reference)))
}

/// The lengths of the rows and planes that the region's accesses give to the array of one, longest first.
fn row_lengths(builder: &Builder, units: &[Unit], own: &Reference) -> Vec<Size> {
    let is_alike = |it: &Reference| {
        it.address.object == own.address.object && it.address.selectors() == own.address.selectors()
    };
    let alike: Vec<_> = references(units).filter(|(_, it)| is_alike(it)).collect();
    let addresses: Vec<&Address> = alike.iter().map(|(_, it)| &it.address).collect();
    let element = Size::bytes(own.ty.size(&builder.function.program.records).0);
    let dimensions = axes::dimensions(&addresses, &element, true).into_iter();
    let lengths = dimensions
        .filter(|it| it.axis.segment == own.address.selectors().len())
        .filter_map(|it| it.axis.stride.divided_by(&element));
    let is_written = alike.iter().any(|(is_write, _)| *is_write);
    lengths
        .filter(|it| is_written && (!it.factors.is_empty() || it.constant >= SHORTEST_ROW))
        .collect()
}

impl Walk {
    fn of<'a>(
        builder: &Builder<'a>,
        all: &[Unit],
        units: Range<usize>,
    ) -> Outcome<'a, Option<Walk>> {
        let (unit, dimension) = (&all[units.start], all[units.start].loops.len() - 1);
        let [domain] = &unit.domain.disjuncts()?[..] else { return Ok(None) };
        let (bounds, outside): (Vec<_>, Vec<_>) = domain
            .constraints()
            .into_iter()
            .partition(|it| it.expression.involves_dimension(dimension));
        let iterator = Aff::dimension(dimension);
        let is_from_zero = bounds.len() == 2
            && bounds.contains(&Constraint::non_negative(iterator.clone()))
            && builder.record.loops[unit.loops[dimension].0].1.step == 1;
        let count = bounds
            .iter()
            .filter(|it| !it.is_equality)
            .map(|it| &it.expression + &iterator + 1)
            .find(is_invariant);
        let Some(count) = count.filter(|_| is_from_zero) else { return Ok(None) };
        let (content, factor) = split_content(&count);
        let product =
            builder.invariants.products.iter().find(|(name, _)| Aff::parameter(name) == factor);
        let count = match (count.as_constant(), product) {
            (Some(constant), _) => Size::bytes(constant),
            (_, Some((_, factors))) => Size::bytes(content).times(&1.into(), factors),
            _ => Size::bytes(content).times(&1.into(), &[factor]),
        };
        Ok(Some(Walk { units, dimension, outside, count }))
    }

    /// Returns the walk through one row, if there are several.
    fn split(self, builder: &mut Builder, units: &mut [Unit]) -> Option<Walk> {
        let Walk { dimension, count, mut outside, .. } = self;
        let moving =
            references(&units[self.units.clone()]).filter(|(_, it)| moves(&it.address, dimension));
        let lengths: Vec<(Object, Vec<Size>)> = moving
            .map(|(_, it)| (it.address.object.clone(), row_lengths(builder, units, it)))
            .collect();
        let mut candidates = lengths.iter().flat_map(|(_, lengths)| lengths);
        let (rows, length) = candidates.find_map(|length| {
            Some((count.divided_by(length).filter(|it| *it != Size::bytes(1))?, length.clone()))
        })?;
        let (domain, span) = (units[self.units.start].domain.clone(), units[self.units.start].span);
        let [rows, columns] =
            [&rows, &length].map(|size| builder.affine_polynomial(&size.to_polynomial(), &domain));
        let (rows, columns) = (rows?, columns?);
        // Two negative sizes would have a positive product.
        if columns.as_constant().is_none() {
            builder.add_assumption(
                AssumptionKind::Shape,
                Test::Never(vec![vec![Constraint::less(&columns, &Aff::default())]]),
                span,
            );
        }
        let mut own_lengths = Vec::new();
        for (object, own) in lengths.into_iter().filter(|(_, own)| !own.contains(&length)) {
            let is_alike = |it: &Size| {
                it.constant == length.constant && it.factors.len() == length.factors.len()
            };
            if let Some(own) = own.into_iter().find(is_alike)
                && let Some(equal) = builder.affine_polynomial(&own.to_polynomial(), &domain)
            {
                builder.assume_equal(&columns, &equal, span);
                own_lengths.push((object, own));
            }
        }

        let [row, column] = [dimension, dimension + 1].map(Aff::dimension);
        outside.extend([Constraint::non_negative(row.clone()), Constraint::less(&row, &rows)]);
        let inside =
            [Constraint::non_negative(column.clone()), Constraint::less(&column, &columns)];
        let domain = Rc::new(Set::from_constraints(
            Tuple::anonymous(dimension + 2),
            outside.iter().cloned().chain(inside),
        ));
        let (outer, inner) =
            (units[self.units.start].loops[dimension], LoopId(builder.record.loops.len()));
        let modelled = &mut builder.record.loops[outer.0].1;
        let added = ModelLoop {
            iterator: modelled.iterator.clone(),
            first: Some(Aff::default()),
            ..ModelLoop::at(modelled.header)
        };
        (modelled.variable, modelled.iterator) = (None, format!("{}_row", modelled.iterator));
        builder.record.loops.push((Label(u32::MAX), added));
        for unit in &mut units[self.units.clone()] {
            unit.domain = domain.clone();
            unit.loops.push(inner);
            for operand in unit.code.operands.values_mut() {
                let Operand::Memory(reference) = operand else { continue };
                let own =
                    own_lengths.iter().find(|(object, _)| *object == reference.address.object);
                let Size { constant, factors } = own.map_or(&length, |(_, own)| own);
                let rows_before =
                    Number::single(Polynomial::monomial(factors.clone(), &row * constant));
                for index in reference.address.indices_mut() {
                    if let Index::Known(number) = index
                        && number.involves_dimension(dimension)
                    {
                        *number = number
                            .substitute(|aff| aff.substitute_dimension(dimension, &column))
                            .plus(&rows_before);
                    }
                }
            }
        }
        Some(Walk { units: self.units, dimension: dimension + 1, outside, count: length })
    }
}
