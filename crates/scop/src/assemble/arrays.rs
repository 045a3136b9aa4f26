//! Sorts the accesses of a region into arrays.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use scoplab_ir::{Extent, Place, RecordId, Records, Span, Type, VarId, print};
use scoplab_polyhedral::model::{Array, ArrayId, Element};
use scoplab_presburger::{Aff, Map, MultiAff, Set, Tuple};

use super::axes::{self, Dimension};
use super::elements::{Shaper, Site};
use super::fields::assume_inside_fields;
use crate::build::{Builder, Clobbered, Failure, Outcome, ReadSite, Unit};
use crate::code::{Elements, Reference};
use crate::function::Live;
use crate::storage::{Layout, Storage};
use crate::symbolic::{Index, Object, Size, Step, is_invariant};
use crate::{Rejection, RejectionKind};

/// An access of a statement, or a read before the SCoP.
#[derive(Clone)]
pub struct Occurrence {
    pub reference: Reference,
    /// The instances that may make it.
    pub domain: Rc<Set>,
    pub is_write: bool,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Statement(usize, VarId),
    Early(Option<*const Place>),
    /// The read of a pointer to a row, on the way to an element.
    Row,
}

pub fn occurrences(builder: &Builder, statements: &[Unit]) -> Vec<Occurrence> {
    let mut all = Vec::new();
    for (position, statement) in statements.iter().enumerate() {
        all.extend(statement.code.references().into_iter().map(|(used, reference)| Occurrence {
            reference: reference.clone(),
            domain: reference.guard.clone().map_or_else(|| statement.domain.clone(), Rc::new),
            is_write: used.is_write,
            origin: Origin::Statement(position, used.operand),
        }));
    }
    // A computed subscript is code of a statement, whose access to the row stands for the read.
    for read in builder.record.early_reads.iter().filter(|it| it.reference.address.is_known()) {
        let (reference, domain) = (read.reference.clone(), read.domain.clone());
        all.push(Occurrence {
            reference,
            domain,
            is_write: false,
            origin: if read.is_row { Origin::Row } else { Origin::Early(read.source) },
        });
    }
    all
}

pub fn by_object(occurrences: &[Occurrence]) -> Vec<Vec<&Occurrence>> {
    let mut positions: BTreeMap<&Object, usize> = BTreeMap::new();
    let mut groups: Vec<Vec<&Occurrence>> = Vec::new();
    for occurrence in occurrences {
        let position =
            *positions.entry(&occurrence.reference.address.object).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(occurrence);
    }
    groups
}

pub struct Arrays {
    pub arrays: Vec<(Array, Storage)>,
    pub has_lost_rows: bool,
    /// Set where that leaves subscripts without a formula.
    pub obstacle: Option<Rejection>,
}

/// The arrays that statements access; their references are told their array and their elements.
pub fn arrays<'a>(
    builder: &mut Builder<'a>,
    statements: &mut [Unit],
    occurrences: &[Occurrence],
    live_after: &Live,
) -> Outcome<'a, Arrays> {
    let (mut arrays, mut has_lost_rows, mut obstacle) = (Vec::new(), false, None);
    let mut clobbered = Clobbered::new();
    let mut taken = BTreeSet::new();
    for accesses in by_object(occurrences) {
        let is_written = accesses.iter().any(|access| access.is_write);
        for access in
            accesses.iter().filter(|it| is_written && !it.reference.address.fields().is_empty())
        {
            if !assume_inside_fields(builder, access)? {
                let message = "this access runs out of its field, into the rest of the struct";
                let span = access.reference.span;
                return Err(Failure::rejected(RejectionKind::MixedElements, span, message));
            }
        }
        for members in parts_of_object(builder, &accesses)? {
            let first = &members[0].reference;
            let element = Size::bytes(first.ty.size(&builder.function.program.records).0);
            let addresses: Vec<_> =
                members.iter().map(|member| &member.reference.address).collect();
            let dimensions =
                axes::dimensions(&addresses, &element, builder.function.options.delinearize);
            let declared = dimensions.iter().filter(|dimension| !dimension.is_recovered).count();
            let mut shaper =
                Shaper::new(builder, dimensions, members.iter().any(|member| member.is_write));
            let sites: Vec<Site> = members
                .iter()
                .map(|member| Site { reference: &member.reference, domain: member.domain.clone() })
                .collect();
            let elements = shaper.elements(&sites)?;
            let Shaper { dimensions, crossing, .. } = shaper;
            has_lost_rows |= crossing.is_some();
            if let Some(span) = crossing.filter(|_| {
                elements.iter().any(|elements| matches!(elements, Elements::Approximate(_)))
            }) {
                let message = "this access runs across the rows in which the others see the array";
                obstacle = Some(Rejection::new(RejectionKind::Subscript, span, message));
            }
            clobbered.extend(clobbered_reads(builder, &members, &elements)?);
            if !members.iter().any(|member| matches!(member.origin, Origin::Statement(..))) {
                continue;
            }
            for (member, elements) in members.iter().zip(elements) {
                let Origin::Statement(statement, operand) = member.origin else { continue };
                if matches!(elements, Elements::Approximate(_)) {
                    check_approximation(builder, &member.reference, &element)?;
                }
                if let Some(reference) = statements[statement].code.reference_mut(operand) {
                    (reference.array, reference.elements) = (ArrayId(arrays.len()), elements);
                }
            }
            let keeps_rows =
                dimensions.iter().filter(|dimension| !dimension.is_recovered).count() == declared;
            // C leaves a subscript outside its row undefined, and only those of written arrays are checked.
            let keeps_rows = keeps_rows
                && (members.iter().any(|member| member.is_write)
                    || addresses.iter().all(|address| axes::stays_in_rows(address, &dimensions)));
            let natural = addresses.iter().find(|address| address.is_natural && keeps_rows);
            let layout = natural.map_or_else(
                || Layout { selectors: first.address.selectors(), natural: None },
                |address| Layout::of(address),
            );
            let keeps_closed_form = |member: &&Occurrence| {
                !member.is_write
                    || matches!(member.origin, Origin::Statement(at, _) if statements[at].live_after.is_none())
            };
            let is_induction = builder.inductions.contains(&first.address.object)
                && members.iter().all(keeps_closed_form);
            let storage = storage(builder, first, &dimensions, layout, is_induction);
            arrays.push((
                array(
                    builder,
                    &storage,
                    &first.address.object,
                    &dimensions,
                    live_after,
                    &mut taken,
                ),
                storage,
            ));
        }
    }
    if clobbered.is_empty() {
        Ok(Arrays { arrays, has_lost_rows, obstacle })
    } else {
        Err(Failure::Clobbered(clobbered))
    }
}

/// One list for each field and element type. Where the object is written, they must be disjoint.
fn parts_of_object<'a, 'o>(
    builder: &Builder<'a>,
    accesses: &[&'o Occurrence],
) -> Outcome<'a, Vec<Vec<&'o Occurrence>>> {
    let mut parts: Vec<Vec<&Occurrence>> = Vec::new();
    for &access in accesses {
        let (own, selectors) = (&access.reference, access.reference.address.selectors());
        match parts.iter_mut().find(|part| {
            part[0].reference.ty == own.ty && part[0].reference.address.selectors() == selectors
        }) {
            Some(part) => part.push(access),
            None => parts.push(vec![access]),
        }
    }
    if parts.len() == 1 || !accesses.iter().any(|access| access.is_write) {
        return Ok(parts);
    }
    let records = &builder.function.program.records;
    for (position, part) in parts.iter().enumerate() {
        let address = &part[0].reference.address;
        let (fields, selectors) = (address.fields(), address.selectors());
        let is_mixed = parts[..position]
            .iter()
            .any(|other| !are_apart(records, &other[0].reference.address.fields(), &fields));
        let is_askew = |access: &&&Occurrence| {
            access.reference.address.axes().iter().any(|(axis, _)| {
                matches!(selectors.get(axis.segment), Some(Step::Field { record, .. }) if axis.stride.divided_by(&Size::bytes(records[*record].size)).is_none())
            })
        };
        if let Some(culprit) = part.iter().find(is_askew).or(part.first().filter(|_| is_mixed)) {
            return Err(mixed_elements(
                builder,
                &culprit.reference.address.object,
                culprit.reference.span,
            ));
        }
    }
    Ok(parts)
}

/// Whether two lists of fields lead to different bytes of one struct.
pub fn are_apart(
    records: &Records,
    first: &[(RecordId, usize)],
    second: &[(RecordId, usize)],
) -> bool {
    let parting = first.iter().zip(second).find(|(a, b)| a != b);
    parting.is_some_and(|(a, b)| a.0 == b.0 && !records[a.0].is_union)
}

fn mixed_elements<'a>(builder: &Builder<'a>, object: &Object, span: Span) -> Failure<'a> {
    let message = format!(
        "`{}` is accessed through elements of different types or alignments",
        builder.spell(object)
    );
    Failure::rejected(RejectionKind::MixedElements, span, message)
}

fn check_approximation<'a>(
    builder: &mut Builder<'a>,
    reference: &Reference,
    element: &Size,
) -> Outcome<'a, ()> {
    if matches!(reference.address.path.last(), Some(Step::Index { stride, .. }) if stride.divided_by(element).is_none())
    {
        return Err(mixed_elements(builder, &reference.address.object, reference.span));
    }
    if builder.function.options.approximate_subscripts
        || reference.address.indices().any(|index| matches!(index, Index::Computed(..)))
    {
        return Ok(());
    }
    let message = "the subscript is not affine, and no shape of the array makes it so";
    Err(Failure::rejected(RejectionKind::Subscript, reference.span, message))
}

/// The loads that were taken for invariant although the region may write their element.
fn clobbered_reads<'a>(
    builder: &Builder<'a>,
    members: &[&Occurrence],
    elements: &[Elements],
) -> Outcome<'a, Clobbered> {
    let touched = |member: &Occurrence, elements: &Elements| {
        let relation: Map = match elements {
            Elements::Exact(subscripts) => MultiAff::new(
                member.domain.tuple().clone(),
                Tuple::anonymous(subscripts.len()),
                subscripts.clone(),
            )
            .to_map(),
            Elements::Piecewise(relation) | Elements::Approximate(relation) => relation.clone(),
        };
        member.domain.apply(&relation)
    };
    let mut clobbered = Clobbered::new();
    for (read, read_elements) in members.iter().zip(elements) {
        let Origin::Early(Some(source)) = read.origin else { continue };
        for (write, write_elements) in
            members.iter().zip(elements).filter(|(member, _)| member.is_write)
        {
            if !clobbered.contains(&ReadSite::Place(source))
                && builder.is_possible(
                    &touched(read, read_elements)?.intersect(&touched(write, write_elements)?)?,
                )?
            {
                clobbered.insert(ReadSite::Place(source));
            }
        }
    }
    Ok(clobbered)
}

fn storage(
    builder: &Builder,
    first: &Reference,
    dimensions: &[Dimension],
    layout: Layout,
    is_induction: bool,
) -> Storage {
    let object = &first.address.object;
    let local = if let Object::Variable(id) = object { builder.locals.get(id) } else { None };
    Storage {
        object: Some(object.clone()),
        copy_of: None,
        element: first.ty.clone(),
        element_name: print::declaration(
            builder.function.program,
            builder.function.body,
            &first.ty,
            "",
        ),
        axes: dimensions.iter().map(|dimension| dimension.axis.clone()).collect(),
        layout,
        declared_in: local.and_then(|local| local.declared_in),
        is_induction,
        is_spared: false,
    }
}

/// `taken` holds the pointers whose own name an array has.
fn array(
    builder: &mut Builder,
    storage: &Storage,
    object: &Object,
    dimensions: &[Dimension],
    live_after: &Live,
    taken: &mut BTreeSet<Object>,
) -> Array {
    let records = &builder.function.program.records;
    let selectors = &storage.layout.selectors;
    let fields = selectors.iter().filter_map(|step| match *step {
        Step::Field { record, position } => Some(&records[record].fields[position].name),
        _ => None,
    });
    let hint =
        fields.clone().fold(builder.name_of(object), |name, field| format!("{name}_{field}"));
    let pointer = object.behind_rows();
    let is_named = matches!(pointer, Object::Pointee(_))
        && fields.count() == 0
        && taken.insert(pointer.clone());
    let extent = |at: usize| {
        let extent = axes::extent(dimensions, at)?;
        let between = &selectors[dimensions[at - 1].axis.segment..dimensions[at].axis.segment];
        let is_in_block = !between.iter().any(|step| matches!(step, Step::Row(_)));
        extent.as_affine().filter(|aff| is_in_block && is_invariant(aff)).cloned()
    };
    let mut extents: Vec<Option<Aff>> = (0..dimensions.len()).map(extent).collect();
    if let (Some(Type::Array(_, Extent::Fixed(count))), Some(natural), Some(outermost)) =
        (builder.type_of(object), &storage.layout.natural, storage.axes.first())
        && natural.first() == Some(outermost)
    {
        extents[0] = Some(Aff::constant(*count));
    }
    let live_out = match *object {
        Object::Variable(id) => {
            let facts = &builder.function.facts[id];
            !builder.locals.contains_key(&id)
                && (facts.is_exposed || facts.is_extent || live_after.contains(id))
        }
        _ => true,
    };
    Array {
        name: if is_named { hint } else { builder.invariants.names.fresh(&hint) },
        element: Element {
            bytes: storage.element.size(records).0 as u32,
            is_float: storage.element.as_float().is_some(),
        },
        extents,
        live_out,
        temporary: false,
        renewed_in: Vec::new(),
    }
}
