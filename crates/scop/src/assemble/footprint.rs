//! Bounds, in terms of the parameters, on the bytes of an object that some accesses touch.

use std::collections::BTreeMap;
use std::rc::Rc;

use scoplab_ir::{IntType, Type};
use scoplab_polyhedral::ast;
use scoplab_presburger::{Aff, Set};

use super::arrays::Occurrence;
use super::axes;
use crate::AssumptionKind;
use crate::assumption::{Footprint, Test};
use crate::build::{Builder, Outcome};
use crate::hull::{Hull, Ranges};
use crate::inspection::is_row_parameter;
use crate::storage::Layout;
use crate::symbolic::sets::constrained;
use crate::symbolic::{Address, Cases, Index, Size};

/// The ranges found so far on each domain.
pub type Cache = BTreeMap<*const Set, Ranges>;

/// The footprint of the accesses that have bounds, unless they touch nothing, and the others.
pub fn footprint<'a, 'o>(
    builder: &mut Builder<'a>,
    accesses: &[&'o Occurrence],
    ranges: &mut Cache,
) -> Outcome<'a, (Option<Footprint>, Vec<&'o Occurrence>)> {
    let records = &builder.function.program.records;
    let first = &accesses[0].reference;
    let is_uniform = accesses.iter().all(|access| {
        access.reference.ty == first.ty && access.reference.address.fields().is_empty()
    });
    let element = if is_uniform { first.ty.clone() } else { Type::Int(IntType::I8) };
    let unit = Size::bytes(element.size(records).0);
    let view = |access: &Occurrence| {
        access.reference.address.axes().into_iter().map(|(axis, _)| axis).collect::<Vec<_>>()
    };
    let has_one_view =
        is_uniform && accesses.iter().all(|access| view(access) == view(accesses[0]));
    let all_terms = accesses.iter().flat_map(|access| axes::terms(&access.reference.address).0);
    let rows = axes::moving_strides(all_terms.flat_map(|(_, terms)| terms));
    let (mut hull, mut unbounded) = (Hull::default(), Vec::new());
    for &access in accesses {
        let address = &access.reference.address;
        let fields =
            address.fields().into_iter().map(|(record, at)| records[record].fields[at].offset);
        let (offset, bytes) =
            (Aff::constant(fields.sum::<u64>()), access.reference.ty.size(records).0 as i64);
        let own = if is_uniform {
            (unit.clone(), offset.clone(), offset)
        } else {
            (unit.clone(), offset.clone(), offset + (bytes - 1))
        };
        let whole = builder
            .type_of(&address.object)
            .and_then(|ty| ty.fixed_size(records))
            .filter(|size| *size > 0);
        let (bounded, cases) = match (computed_bounds(address), whole) {
            (Some(bounded), _) => ([bounded, vec![own]].concat(), axes::terms(address)),
            (None, Some(size)) => {
                let last = Aff::constant(size - 1).floor_div(&unit.constant);
                (vec![(unit.clone(), Aff::default(), last)], Cases::single(Vec::new()))
            }
            (None, None) => {
                unbounded.push(access);
                continue;
            }
        };
        for (guard, terms) in cases.0 {
            let value = |axes::Term { axis, value }| match axis.stride.divided_by(&unit) {
                Some(count) if !has_one_view && count.factors.is_empty() => {
                    (unit.clone(), value * count.constant)
                }
                _ => (axis.stride, value),
            };
            let values = terms.into_iter().map(|term| value(term.in_rows(&rows))).collect();
            let mut own_ranges = Ranges::default();
            let ranges = if guard.is_empty() {
                ranges.entry(Rc::as_ptr(&access.domain)).or_default()
            } else {
                &mut own_ranges
            };
            if !hull.cover(values, bounded.clone(), &constrained(&access.domain, &guard), ranges)? {
                unbounded.push(access);
                break;
            }
        }
    }
    if hull.is_empty() {
        return Ok((None, unbounded));
    }
    builder.assume_factors_not_negative(&hull, AssumptionKind::Shape, first.span)?;
    // The rows of a declared type exist; a recovered size is only a number.
    let is_declared = |size: &Size| view(accesses[0]).iter().any(|axis| axis.stride == *size);
    for term in
        hull.terms.iter().filter(|term| !term.size.factors.is_empty() && !is_declared(&term.size))
    {
        for bound in [term.lower(), term.upper(0)] {
            // A test before the rows are visited cannot name one; their bytes exist.
            if !names_row(&bound)
                && bound.as_constant().is_none_or(|rows| {
                    rows != 0 && (rows.abs() > 1 << 10 || term.size.factors.len() > 1)
                })
            {
                builder.add_assumption(
                    AssumptionKind::NoOverflow,
                    Test::Small(bound, term.size.clone()),
                    first.span,
                );
            }
        }
    }
    let layout = if has_one_view { Layout::of(&first.address) } else { Layout::default() };
    Ok((Some(Footprint { object: first.address.object.clone(), layout, hull, element }), unbounded))
}

fn names_row(bound: &ast::Expr) -> bool {
    match bound {
        ast::Expr::Affine(aff) => aff.parameters().iter().any(|name| is_row_parameter(name)),
        ast::Expr::Min(parts) | ast::Expr::Max(parts) => parts.iter().any(names_row),
        ast::Expr::Select(..) => false,
    }
}

/// Strides and bounds for the computed indices: from their form, or from the row that holds them.
fn computed_bounds(address: &Address) -> Option<Vec<(Size, Aff, Aff)>> {
    let (steps, mut bounds) = (address.axes(), Vec::new());
    for (position, (axis, index)) in steps.iter().enumerate() {
        match index {
            Index::Known(_) => {}
            Index::Computed(_, Some((least, greatest))) => {
                bounds.push((axis.stride.clone(), Aff::constant(*least), Aff::constant(*greatest)));
            }
            Index::Computed(_, None) => {
                let row = &steps[position.checked_sub(1)?].0;
                if !address.is_natural || row.segment != axis.segment {
                    return None;
                }
                bounds.push((row.stride.clone(), Aff::default(), Aff::constant(1)));
                bounds.push((axis.stride.clone(), Aff::default(), Aff::constant(-1)));
            }
        }
    }
    Some(bounds)
}
