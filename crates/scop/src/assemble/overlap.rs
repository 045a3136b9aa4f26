//! The assumption that different objects share no memory, and what tests it.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use scoplab_ir::{Span, VarId};

use super::arrays::{Occurrence, Origin, by_object};
use super::footprint::{Cache, footprint};
use super::inspectors::{Target, inspectors};
use super::rows::{in_memory, rows};
use crate::assumption::{Apart, Assumed, Footprint, Test};
use crate::build::{Builder, Outcome, Unit};
use crate::inspection::{Extent, Inspection, Part};
use crate::symbolic::Object;
use crate::{AssumptionKind, Rejection, RejectionKind};

#[derive(Default)]
pub struct Overlap {
    pub footprints: Vec<Footprint>,
    pub inspection: Inspection,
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
        Object::Member(member) => reach(builder, &member.object),
        Object::Rows(_) | Object::Buffers(_) => Reach::Pointer { is_restrict: false },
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

/// The accesses to one object.
struct Group<'o> {
    object: &'o Object,
    accesses: Vec<&'o Occurrence>,
    reach: Reach,
    is_written: bool,
}

impl Group<'_> {
    fn has_rows(&self) -> bool {
        matches!(self.object, Object::Rows(table) if !table.changes)
    }

    fn span(&self) -> Span {
        self.accesses[0].reference.span
    }
}

/// Where the accesses to an object lie, unless they touch nothing; or the one that has no bounds.
type Bounds = Result<Option<Extent>, Span>;

pub fn assume_apart<'a>(
    builder: &mut Builder<'a>,
    statements: &[Unit],
    occurrences: &[Occurrence],
) -> Outcome<'a, Overlap> {
    let accesses = in_memory(&builder.function.program.records, occurrences);
    let groups = by_object(&accesses).into_iter().map(|accesses| {
        let (object, is_written) =
            (&accesses[0].reference.address.object, accesses.iter().any(|it| it.is_write));
        Group { object, reach: reach(builder, object), is_written, accesses }
    });
    let groups: Vec<Group> = groups.filter(|group| group.reach != Reach::Private).collect();
    // The rows of one table may overlap with each other.
    let mut pairs: Vec<[usize; 2]> = (0..groups.len())
        .flat_map(|second| (0..=second).map(move |first| [first, second]))
        .collect();
    pairs.retain(|&[first, second]| {
        let (a, b) = (&groups[first], &groups[second]);
        (a.is_written || b.is_written)
            && may_overlap(a.reach, b.reach)
            && (first != second || a.has_rows())
    });

    let (mut overlap, mut cache, mut targets) = (Overlap::default(), Cache::new(), Vec::new());
    let mut found: BTreeMap<usize, Bounds> = BTreeMap::new();
    for &position in pairs.iter().flatten() {
        if let Entry::Vacant(entry) = found.entry(position) {
            entry.insert(overlap.bounds(
                builder,
                &groups[position],
                occurrences,
                &mut cache,
                &mut targets,
            )?);
        }
    }
    let is_plain = |object: &Object| {
        let position = groups.iter().position(|group| group.object == object);
        matches!(
            position.and_then(|it| found.get(&it)),
            None | Some(Ok(None | Some(Extent::Footprint(_))))
        )
    };
    match inspectors(builder, statements, &accesses, &targets, &is_plain)? {
        Some(inspectors) => overlap.inspection.inspectors = inspectors,
        None => {
            for bounds in found.values_mut() {
                if let Ok(Some(Extent::Inspected(position))) = *bounds {
                    *bounds = Err(overlap.inspection.inspected[position].1);
                }
            }
        }
    }

    for [first, second] in pairs {
        let (both, bounds) = ([&groups[first], &groups[second]], [found[&first], found[&second]]);
        let unwritten = both[usize::from(both[0].is_written)];
        let names = both.map(|group| builder.spell(group.object));
        let is_read_early = |access: &&Occurrence| matches!(access.origin, Origin::Early(_));
        overlap.pairs.push(Apart {
            objects: [0, 1].map(|it| (in_model(both[it].object, occurrences), names[it].clone())),
            is_checked: bounds.iter().all(Result::is_ok),
            followed: both
                .map(|group| group.accesses.iter().any(is_read_early).then_some(group.is_written)),
        });
        match bounds {
            [Ok(Some(Extent::Footprint(a))), Ok(Some(Extent::Footprint(b)))] => {
                let kind = match unwritten.accesses.iter().all(is_read_early) {
                    true => AssumptionKind::InvariantLoad,
                    false => AssumptionKind::NoOverlap,
                };
                builder.record.assumptions.push(Assumed {
                    kind,
                    test: Test::Apart(a, b),
                    span: unwritten.span(),
                });
            }
            [Ok(Some(a)), Ok(Some(b))] => {
                let parts = [(a, 0), (b, 1)].map(|(extent, it)| Part {
                    extent,
                    is_written: both[it].is_written,
                    name: names[it].clone(),
                });
                overlap.inspection.require_apart(parts, unwritten.span());
            }
            [Err(span), _] | [_, Err(span)] if overlap.obstacle.is_none() => {
                let unknown = both[usize::from(bounds[0].is_ok())];
                let [a, b] = names;
                let message = match unknown.has_rows() {
                    true => "the rows of this table may overlap with other memory, and no check can tell which of them the loops reach".into(),
                    false => format!("`{a}` and `{b}` may overlap, and no check can tell, since this access has no known bounds"),
                };
                overlap.obstacle = Some(Rejection::new(RejectionKind::Overlap, span, message));
            }
            _ => {}
        }
    }
    let changes = |access: &&Occurrence| matches!(&access.reference.address.object, Object::Rows(table) if table.changes);
    if let Some(row) = occurrences.iter().find(changes) {
        let message = "this row is reached through a pointer that changes, so rows may overlap";
        overlap.obstacle =
            Some(Rejection::new(RejectionKind::BasePointer, row.reference.span, message));
    }
    Ok(overlap)
}

/// The buffers that an object is one of, or else itself.
fn in_model(object: &Object, occurrences: &[Occurrence]) -> Object {
    let holds = |other: &&Object| matches!((object, other), (Object::Pointee(id), Object::Buffers(all)) if all.contains(id));
    occurrences
        .iter()
        .map(|access| &access.reference.address.object)
        .find(holds)
        .unwrap_or(object)
        .clone()
}

impl Overlap {
    /// Adds the accesses that only an inspector can bound to `targets`.
    fn bounds<'a, 'o>(
        &mut self,
        builder: &mut Builder<'a>,
        group: &Group<'o>,
        occurrences: &[Occurrence],
        cache: &mut Cache,
        targets: &mut Vec<Target<'o>>,
    ) -> Outcome<'a, Bounds> {
        let (mut bounded, mut unbounded) = (None, group.accesses.clone());
        if group.has_rows() {
            if let Some(rows) = rows(builder, &group.accesses, occurrences)? {
                self.inspection.rows.push(rows);
                return Ok(Ok(Some(Extent::Rows(self.inspection.rows.len() - 1))));
            }
        } else {
            let own;
            (own, unbounded) = footprint(builder, &group.accesses, cache)?;
            bounded = own.is_some().then_some(self.footprints.len());
            self.footprints.extend(own);
        }
        let Some(first) = unbounded.first() else { return Ok(Ok(bounded.map(Extent::Footprint))) };
        // One range around all the rows says nothing of how they lie to each other.
        if matches!(group.object, Object::Rows(table) if table.changes || group.is_written) {
            return Ok(Err(first.reference.span));
        }
        let extent = self.inspection.inspected.len();
        self.inspection.inspected.push((bounded, first.reference.span));
        targets.extend(unbounded.into_iter().map(|access| Target { access, extent }));
        Ok(Ok(Some(Extent::Inspected(extent))))
    }
}
