//! The assumption that different objects share no memory, and the bounds that test it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use scoplab_ir::{IntType, Span, Type, VarId};
use scoplab_presburger::{Aff, Set};

use super::arrays::{Occurrence, Origin, by_object};
use super::axes;
use crate::assumption::{Apart, Assumed, Footprint, Test};
use crate::build::{Builder, Outcome};
use crate::hull::{Hull, Ranges};
use crate::storage::Layout;
use crate::symbolic::sets::constrained;
use crate::symbolic::{Address, Cases, Index, Object, Size};
use crate::{AssumptionKind, Rejection, RejectionKind};

#[derive(Default)]
pub struct Overlap {
    pub footprints: Vec<Footprint>,
    pub pairs: Vec<Apart>,
    /// The first pair that cannot be tested.
    pub obstacle: Option<Rejection>,
}

/// How a name can reach memory.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// No pointer leads to it, or only a `restrict` parameter that is never copied.
    Private,
    /// A variable of this call, or memory that this call allocated.
    Own,
    Global,
    /// A pointer that the caller passed.
    Parameter {
        is_restrict: bool,
    },
    /// A pointer that may be derived from any other.
    Pointer {
        is_restrict: bool,
    },
}

fn reach(builder: &Builder, object: &Object) -> Reach {
    let of_pointer = |id: VarId| {
        let (facts, is_restrict) =
            (&builder.function.facts[id], builder.function.body.variables[id].restrict);
        match facts.is_fixed_parameter() {
            true if is_restrict && facts.is_never_copied() => Reach::Private,
            true => Reach::Parameter { is_restrict },
            false if facts.is_allocation => Reach::Own,
            false => Reach::Pointer {
                is_restrict: is_restrict && facts.writes == 1 && !facts.is_parameter,
            },
        }
    };
    match object {
        Object::Variable(id)
            if builder.function.facts[*id].is_exposed && !builder.locals.contains_key(id) =>
        {
            Reach::Own
        }
        Object::Variable(_) | Object::Result => Reach::Private,
        Object::Global(id) if builder.function.program.globals[*id].read_only => Reach::Private,
        Object::Global(_) => Reach::Global,
        Object::Reference(id) => of_pointer(*id),
        Object::Pointee(id) => {
            let variable = builder.invariants.all[*id].definition.as_variable();
            variable.map_or(Reach::Pointer { is_restrict: false }, of_pointer)
        }
        Object::Rows(_) => Reach::Pointer { is_restrict: false },
    }
}

fn may_overlap(first: Reach, second: Reach) -> bool {
    use Reach::*;
    let rules_out = |a, b| {
        matches!(
            (a, b),
            (Private, _)
                | (Own, Own | Global | Parameter { .. })
                | (Global, Global)
                | (Parameter { is_restrict: true }, Global | Parameter { .. })
                | (Pointer { is_restrict: true }, Pointer { is_restrict: true })
        )
    };
    !rules_out(first, second) && !rules_out(second, first)
}

pub fn objects_may_overlap(builder: &Builder, first: &Object, second: &Object) -> bool {
    first != second && may_overlap(reach(builder, first), reach(builder, second))
}

pub fn assume_apart<'a>(
    builder: &mut Builder<'a>,
    occurrences: &[Occurrence],
) -> Outcome<'a, Overlap> {
    let mut objects = by_object(occurrences);
    let object = |accesses: &[&Occurrence]| accesses[0].reference.address.object.clone();
    objects.retain(|accesses| reach(builder, &object(accesses)) != Reach::Private);
    let reaches: Vec<Reach> =
        objects.iter().map(|accesses| reach(builder, &object(accesses))).collect();
    let writes: Vec<_> =
        objects.iter().map(|accesses| accesses.iter().find(|access| access.is_write)).collect();
    let mut overlap = Overlap::default();
    let mut found: BTreeMap<usize, Result<Option<usize>, Span>> = BTreeMap::new();
    let mut ranges = BTreeMap::new();
    for (second, first) in
        (0..objects.len()).flat_map(|second| (0..second).map(move |first| (second, first)))
    {
        if writes[first].or(writes[second]).is_none()
            || !may_overlap(reaches[first], reaches[second])
        {
            continue;
        }
        for position in [first, second] {
            if let Entry::Vacant(entry) = found.entry(position) {
                entry.insert(add_footprint(
                    builder,
                    &objects[position],
                    &mut overlap.footprints,
                    &mut ranges,
                )?);
            }
        }
        let unwritten = &objects[if writes[first].is_some() { second } else { first }];
        let is_early = unwritten.iter().all(|access| matches!(access.origin, Origin::Early(_)));
        let kind = if is_early { AssumptionKind::InvariantLoad } else { AssumptionKind::NoOverlap };
        let both = [first, second].map(|position| object(&objects[position]));
        let both = both.map(|object| (builder.spell(&object), object)).map(|(name, it)| (it, name));
        let is_read_early = |position: usize| {
            objects[position].iter().any(|access| matches!(access.origin, Origin::Early(_)))
        };
        overlap.pairs.push(Apart {
            objects: both.clone(),
            is_checked: found[&first].is_ok() && found[&second].is_ok(),
            followed: [first, second].map(|it| is_read_early(it).then_some(writes[it].is_some())),
        });
        match (found[&first], found[&second]) {
            (Ok(Some(a)), Ok(Some(b))) => {
                builder.record.assumptions.push(Assumed {
                    kind,
                    test: Test::Apart(a, b),
                    span: unwritten[0].reference.span,
                });
            }
            (Err(span), _) | (_, Err(span)) if overlap.obstacle.is_none() => {
                let [(_, a), (_, b)] = both;
                let message = format!(
                    "`{a}` and `{b}` may overlap, and no check can tell, since this access has no known bounds"
                );
                overlap.obstacle = Some(Rejection::new(RejectionKind::Overlap, span, message));
            }
            _ => {}
        }
    }
    if let Some(row) =
        occurrences.iter().find(|access| matches!(access.reference.address.object, Object::Rows(_)))
    {
        let message = "this row is reached through a pointer that changes, so rows may overlap";
        overlap.obstacle =
            Some(Rejection::new(RejectionKind::BasePointer, row.reference.span, message));
    }
    Ok(overlap)
}

/// Its position, unless nothing is touched; or the access that has no bounds.
fn add_footprint<'a>(
    builder: &mut Builder<'a>,
    accesses: &[&Occurrence],
    footprints: &mut Vec<Footprint>,
    ranges: &mut BTreeMap<*const Set, Ranges>,
) -> Outcome<'a, Result<Option<usize>, Span>> {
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
    let mut hull = Hull::default();
    for access in accesses {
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
            (None, None) => return Ok(Err(access.reference.span)),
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
                return Ok(Err(access.reference.span));
            }
        }
    }
    if hull.is_empty() {
        return Ok(Ok(None));
    }
    builder.assume_factors_not_negative(&hull, AssumptionKind::Shape, first.span)?;
    // The rows of a declared type exist; a recovered size is only a number.
    let is_declared = |size: &Size| view(accesses[0]).iter().any(|axis| axis.stride == *size);
    for term in
        hull.terms.iter().filter(|term| !term.size.factors.is_empty() && !is_declared(&term.size))
    {
        for bound in [term.lower(), term.upper(0)] {
            if bound.as_constant().is_none_or(|rows| {
                rows != 0 && (rows.abs() > 1 << 10 || term.size.factors.len() > 1)
            }) {
                builder.add_assumption(
                    AssumptionKind::NoOverflow,
                    Test::Small(bound, term.size.clone()),
                    first.span,
                );
            }
        }
    }
    let layout = if has_one_view { Layout::of(&first.address) } else { Layout::default() };
    footprints.push(Footprint { object: first.address.object.clone(), layout, hull, element });
    Ok(Ok(Some(footprints.len() - 1)))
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
