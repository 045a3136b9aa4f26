//! Tables of row pointers and buffers that take turns: when they can be modelled, and which bytes of
//! which rows the run-time check must find apart.

use std::collections::BTreeSet;
use std::rc::Rc;

use scoplab_ir::Records;
use scoplab_presburger::{Aff, Constraint, Set, Tuple};

use super::arrays::{Occurrence, Origin, are_apart};
use super::footprint::{Cache, footprint};
use crate::RejectionKind;
use crate::build::{Builder, Clobbered, Failure, Outcome, ReadSite};
use crate::code::Reference;
use crate::inspection::{Rows, row_parameter, scan};
use crate::symbolic::sets::{constrained, empty_like};
use crate::symbolic::{Address, Cases, Object};

/// Fails unless each row has one name in the model: its subscripts in a table that nothing writes,
/// or its number among buffers.
pub fn check_names<'a>(builder: &Builder<'a>, occurrences: &[Occurrence]) -> Outcome<'a, ()> {
    let reads = &builder.record.early_reads;
    let is_alike = |first: &Reference, second: &Reference| {
        first.address.object == second.address.object
            && first.address.fields() == second.address.fields()
    };
    let mut clobbered = Clobbered::new();
    for row in reads.iter().filter(|read| read.is_row) {
        if occurrences.iter().any(|it| it.is_write && is_alike(&it.reference, &row.reference)) {
            clobbered.extend(row.source.map(ReadSite::Place));
            continue;
        }
        let hoisted = reads.iter().filter(|it| !it.is_row && it.reference.ty.is_pointer());
        let hoisted = hoisted.filter(|read| is_alike(&read.reference, &row.reference));
        clobbered.extend(hoisted.filter_map(|read| read.source.map(ReadSite::Row)));
    }
    if !clobbered.is_empty() {
        return Err(Failure::Clobbered(clobbered));
    }
    let records = &builder.function.program.records;
    for access in occurrences {
        let Object::Member(member) = &access.reference.address.object else { continue };
        let meets = |other: &&Occurrence| {
            let address = &other.reference.address;
            address.object == member.object
                && !are_apart(records, &address.fields(), &member.fields)
        };
        if let Some(other) = occurrences.iter().find(meets) {
            let message = "this may reach a pointer that the loops also swap by name";
            return Err(Failure::rejected(
                RejectionKind::BasePointer,
                other.reference.span,
                message,
            ));
        }
    }
    let (mut groups, mut buffers) = (BTreeSet::new(), BTreeSet::new());
    let mut is_shared = false;
    for access in occurrences {
        if let Object::Buffers(own) = &access.reference.address.object
            && groups.insert(own)
        {
            is_shared |= !own.iter().all(|buffer| buffers.insert(buffer));
        }
    }
    let is_behind =
        |access: &&Occurrence| builder.behind_buffers.contains(&access.reference.address.object);
    match occurrences.iter().find(is_behind).or(occurrences.first().filter(|_| is_shared)) {
        Some(access) if !groups.is_empty() => {
            let message =
                "one buffer is reached both through pointers that take turns and in another way";
            Err(Failure::rejected(RejectionKind::BasePointer, access.reference.span, message))
        }
        _ => Ok(()),
    }
}

/// The accesses as memory sees them. One to buffers
/// may reach any of them, and one to a row at a computed subscript reads its table on the way.
pub fn in_memory(records: &Records, occurrences: &[Occurrence]) -> Vec<Occurrence> {
    let mut all = Vec::new();
    for access in occurrences {
        let mut next = Some(access.clone());
        while let Some(access) = next.take() {
            let address = &access.reference.address;
            if let Some((entry, pointer)) = address.entry().filter(|(entry, _)| !entry.is_known()) {
                let reference = Reference::new(entry, pointer.clone(), access.reference.span);
                next = Some(Occurrence { reference, is_write: false, ..access.clone() });
            }
            match &address.object {
                Object::Buffers(buffers) => all.extend(
                    buffers
                        .iter()
                        .map(|&buffer| moved(&access, address.in_row(Object::Pointee(buffer)))),
                ),
                Object::Member(member) => all.push(moved(&access, member.address(records))),
                _ => all.push(access),
            }
        }
    }
    all
}

fn moved(access: &Occurrence, address: Address) -> Occurrence {
    Occurrence { reference: Reference { address, ..access.reference.clone() }, ..access.clone() }
}

/// The rows that some accesses touch, and the bytes in each. `None` if formulas do not give them,
/// or if the check would read a pointer that the source may not.
pub fn rows<'a>(
    builder: &mut Builder<'a>,
    accesses: &[&Occurrence],
    occurrences: &[Occurrence],
) -> Outcome<'a, Option<Rows>> {
    let first = &accesses[0].reference.address;
    let Some((entry, pointer)) = first.entry() else { return Ok(None) };
    let names: Vec<String> = (0..entry.indices().count()).map(row_parameter).collect();
    let as_rows = |set: &Set| {
        set.params()
            .with_parameters(&names)
            .parameters_to_dimensions(0, &names)
            .with_tuple(Tuple::anonymous(names.len()))
    };
    let mut touched = Set::empty(Tuple::anonymous(names.len()));
    let (mut in_rows, mut doubtful) = (Vec::new(), Vec::new());
    for access in accesses {
        let address = &access.reference.address;
        let Some((own, _)) =
            address.entry().filter(|(own, ty)| own.has_form_of(&entry) && *ty == pointer)
        else {
            return Ok(None);
        };
        let Some(domain) = by_row(builder, &own, &access.domain)? else { return Ok(None) };
        let own_rows = as_rows(&domain);
        touched = touched.union(&own_rows)?.coalesce()?;
        doubtful.extend(access.reference.conditional.then_some(own_rows));
        let inner = moved(access, address.in_row(address.object.clone()));
        in_rows.push(Occurrence { domain: Rc::new(domain), ..inner });
    }
    if !doubtful.is_empty() {
        let mut read = empty_like(&touched);
        let is_sure = |it: &&Occurrence| {
            it.origin == Origin::Row
                && !it.reference.conditional
                && it.reference.address.has_form_of(&entry)
        };
        for sure in occurrences.iter().filter(is_sure) {
            if let Some(domain) = by_row(builder, &sure.reference.address, &sure.domain)? {
                read = read.union(&as_rows(&domain))?.coalesce()?;
            }
        }
        for rows in doubtful {
            if builder.is_possible(&rows.subtract(&read)?)? {
                return Ok(None);
            }
        }
    }
    let in_rows: Vec<&Occurrence> = in_rows.iter().collect();
    let (footprint, unbounded) = footprint(builder, &in_rows, &mut Cache::new())?;
    let Some(footprint) = footprint.filter(|_| unbounded.is_empty()) else { return Ok(None) };
    Ok(Some(Rows { entry, pointer: pointer.clone(), scan: scan(&touched)?, footprint }))
}

/// The instances, where a parameter has the value of each subscript of an entry of a table.
fn by_row<'a>(
    builder: &mut Builder<'a>,
    entry: &Address,
    domain: &Rc<Set>,
) -> Outcome<'a, Option<Set>> {
    let mut cases = Cases::single(Vec::new());
    for (position, number) in entry.numbers().enumerate() {
        let Some(subscript) = builder.affine(number, domain) else { return Ok(None) };
        let row = Aff::parameter(&row_parameter(position));
        cases = cases.zip(&subscript, |earlier: &Vec<_>, value| {
            [&earlier[..], &[Constraint::equal(&row, value)]].concat()
        });
    }
    let mut instances = empty_like(domain);
    for (guard, equalities) in &cases.0 {
        instances = instances.union(&constrained(&constrained(domain, guard), equalities))?;
    }
    Ok(entry.is_known().then_some(instances))
}
