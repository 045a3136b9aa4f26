//! Turns the byte offsets of an array's accesses into affine subscripts, the same way in both
//! versions, so that `A[i * n + j]` and `A[i][j]` meet.
//!
//! Offsets are divided by the length of a row, which is one of their strides. Different subscripts
//! are different elements as long as each remainder lies within its row.

use std::collections::BTreeMap;

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int, Result, Set};

use crate::extract::{Hints, Outcome, Stop};
use crate::model::{AccessId, ArrayId, Hazard, Model, Severity, Storage};
use crate::polynomial::Polynomial;
use crate::sets::{
    Cases, everywhere, gist, image, is_within, join, meet, minus, non_negative, overlap, project,
    universe, value_at, whole_quotient,
};
use crate::symbols::{Division, extent, without_flags};
use crate::{Obstacle, Side};

/// The instances of an access in some set, with the subscripts found so far, innermost first.
#[derive(Clone)]
struct Part {
    access: AccessId,
    set: Set,
    inner: Vec<Polynomial>,
    rest: Polynomial,
    width: u64,
}

/// How far a division may go to put a remainder within its row.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// One quotient for each access.
    Plain,
    /// An access may also run on into the next row.
    Carries,
    /// Rows may also be taken to be long enough for the first version, as a leading dimension is.
    Assuming,
}

pub fn by_array(model: &Model) -> BTreeMap<ArrayId, Vec<AccessId>> {
    let mut groups: BTreeMap<ArrayId, Vec<AccessId>> = BTreeMap::new();
    for &access in &model.live {
        groups.entry(model.accesses[access].address.array).or_default().push(access);
    }
    groups
}

pub fn infer(model: &mut Model, hints: &mut Hints) -> Outcome {
    let mut groups = Vec::from_iter(by_array(model));
    let is_written = |all: &[AccessId]| all.iter().any(|&it| model.accesses[it].value.is_some());
    // What is assumed of the others may settle those that are only read.
    groups.lean_sort_by_key(|(_, accesses)| !is_written(accesses));
    for (array, accesses) in groups {
        let is_written = accesses.iter().any(|&it| model.accesses[it].value.is_some());
        let mut shaper = Shaper { model, hints, array, is_written };
        if !shaper.run(&accesses)? {
            hints.irregular.insert(model.arrays[array].key.clone());
            return Err(Stop::Restart);
        } else if is_written {
            check_types(model, array, &accesses)?;
        }
    }
    Ok(())
}

struct Shaper<'a> {
    model: &'a mut Model,
    hints: &'a Hints,
    array: ArrayId,
    is_written: bool,
}

impl Shaper<'_> {
    /// Whether all subscripts are affine.
    fn run(&mut self, accesses: &[AccessId]) -> Result<bool> {
        let all = || accesses.iter().map(|&id| &self.model.accesses[id]);
        let is_scalar = all().all(|it| it.address == crate::model::Address::start(self.array))
            && all().all(|it| it.ty == self.model.accesses[accesses[0]].ty);
        if is_scalar || self.model.arrays[self.array].is_whole {
            accesses.iter().for_each(|&id| self.model.accesses[id].subscripts = everywhere(vec![]));
            return Ok(true);
        }
        let unit = all().fold(Int::ZERO, |unit, it| {
            unit.gcd(&it.address.offset.content()).gcd(&it.ty.bytes().into())
        });
        let bytes = unit.to_i64().expect("it divides a scalar's size") as u64;
        let part = |(&access, it): (&AccessId, &crate::model::Access)| Part {
            access,
            set: universe(0),
            inner: Vec::new(),
            rest: it.address.offset.over(&unit),
            width: it.ty.bytes() / bytes,
        };
        let mut parts: Vec<Part> = accesses.iter().zip(all()).map(part).collect();
        self.model.arrays[self.array].unit = bytes;
        loop {
            let candidates = candidates(&parts);
            if candidates.is_empty() {
                while let Some(divided) = self.divide_by_constant(&parts)? {
                    parts = divided;
                }
                return self.finish(parts);
            }
            let attempts = [Effort::Plain, Effort::Carries, Effort::Assuming].into_iter();
            let mut attempts =
                attempts.flat_map(|effort| candidates.iter().map(move |row| (effort, row)));
            match attempts.find_map(|(effort, row)| self.divide(&parts, row, effort).transpose()) {
                Some(divided) => parts = divided?,
                None => {
                    let flat = |part: &Part| Part {
                        rest: self.model.symbols.with_constants(&part.rest),
                        ..part.clone()
                    };
                    let flat: Vec<Part> = parts.iter().map(flat).collect();
                    if flat.iter().zip(&parts).all(|(a, b)| a.rest == b.rest) {
                        return Ok(false);
                    }
                    parts = flat;
                }
            }
        }
    }

    fn instances(&self, part: &Part, context: &Set) -> Result<Set> {
        let domain = &self.model.regions[self.model.accesses[part.access].region].domain;
        meet(&meet(domain, &part.set)?, context)
    }

    fn divide(
        &mut self,
        parts: &[Part],
        row: &Polynomial,
        effort: Effort,
    ) -> Result<Option<Vec<Part>>> {
        let Some(storage) = self.storage_with(row, parts) else { return Ok(None) };
        let (symbols, mut context) = (&self.model.symbols, self.model.context.clone());
        let fixed =
            symbols.with_constants(row).as_constant().filter(|it| it.is_positive()).cloned();
        let (mut divided, mut hazards) = (Vec::new(), Vec::new());
        if parts
            .iter()
            .any(|part| part.rest.divide(row).1.strides().iter().any(|it| it.degree() > 0))
        {
            return Ok(None);
        }
        // The first version's accesses that go from row to row tell what to assume.
        let mut parts = Vec::from_iter(parts);
        let side = |part: &Part| self.model.accesses[part.access].place.side;
        parts.lean_sort_by_cached_key(|part| {
            (side(part), part.rest.divide(row).0.strides().is_empty())
        });
        for part in parts {
            let (access, instances) =
                (&self.model.accesses[part.access], self.instances(part, &context)?);
            let mut pieces = symbols.divide(&instances, &part.rest, row, part.width)?;
            let is_covered = is_within(&instances, &extent(&pieces)?)?;
            let (quotient, remainder) = part.rest.divide(row);
            let has_row = !quotient.strides().is_empty();
            let Some(affine) = symbols.affine(&remainder)? else { return Ok(None) };
            if is_covered && (pieces.len() == 1 || effort != Effort::Plain) {
            } else if !self.is_written && effort == Effort::Assuming {
                // Equal subscripts are still the same element, and nothing more is asked of them.
                pieces = everywhere(Division { quotient, remainder });
            } else if let (Some(length), false, [(_, offset)]) = (&fixed, has_row, &affine[..])
                && part.width == 1
            {
                pieces = everywhere(exact_division(&instances, &quotient, offset, length)?);
            } else if effort != Effort::Assuming {
                return Ok(None);
            } else if access.place.side == Side::First {
                pieces.truncate(1);
                let outside = minus(&instances, &extent(&pieces)?)?;
                let Some(assumed) = self.assume_not(&context, &outside, &instances)? else {
                    return Ok(None);
                };
                context = assumed;
            } else if let (Some(length), [(_, offset)], 1) = (&fixed, &affine[..], part.width) {
                pieces = everywhere(exact_division(&instances, &quotient, offset, length)?);
            } else if self.model.arrays[self.array].storage == Storage::Shared {
                let set = minus(&instances, &extent(&pieces)?)?;
                let message = format!("this leaves its row of `{}`", self.model.name(self.array));
                hazards.push(Hazard {
                    set,
                    severity: Severity::Unmodelled,
                    place: access.place,
                    message,
                });
            } else {
                return Ok(None);
            }
            let is_single = pieces.len() == 1 && access.place.side == Side::First;
            for (set, Division { quotient, remainder }) in pieces {
                let set = if is_single { part.set.clone() } else { meet(&part.set, &set)? };
                let inner = [part.inner.clone(), vec![remainder]].concat();
                divided.push(Part { access: part.access, set, inner, rest: quotient, width: 1 });
            }
        }
        self.model.context = context;
        self.model.hazards.extend(hazards);
        self.model.arrays[self.array].storage = storage;
        self.model.arrays[self.array].rows.push(row.clone());
        Ok(Some(divided))
    }

    /// `packed[2048 * b + 8 * k + j]` is affine as it is, but the solvers find equalities much sooner
    /// between its three subscripts.
    fn divide_by_constant(&mut self, parts: &[Part]) -> Result<Option<Vec<Part>>> {
        let Some(offsets) = parts
            .iter()
            .map(|it| it.rest.as_affine().filter(|_| it.width == 1))
            .collect::<Option<Vec<_>>>()
        else {
            return Ok(None);
        };
        let mut lengths: Vec<Int> =
            offsets.iter().flat_map(|it| it.dimension_terms()).map(|term| term.1.abs()).collect();
        lengths.lean_sort();
        lengths.dedup();
        'lengths: for length in lengths.into_iter().filter(|it| *it > 1) {
            let mut divided = Vec::new();
            for (part, offset) in parts.iter().zip(&offsets) {
                let whole = whole_quotient(&(*offset - offset.constant_term()), &length);
                let (instances, mut remainder) =
                    (self.instances(part, &self.model.context)?, *offset - &whole * &length);
                let carry = match instances.sample()? {
                    Some(point) => value_at(&remainder, &point)?.floor_div(&length),
                    None => Int::ZERO,
                };
                remainder = remainder - &carry * &length;
                if !is_within(
                    &instances,
                    &meet(
                        &non_negative(remainder.clone()),
                        &non_negative(-&remainder + &length - 1),
                    )?,
                )? {
                    continue 'lengths;
                }
                let inner = [part.inner.clone(), vec![remainder.into()]].concat();
                divided.push(Part { inner, rest: (whole + carry).into(), ..part.clone() });
            }
            self.model.arrays[self.array].rows.push(Polynomial::constant(length));
            return Ok(Some(divided));
        }
        Ok(None)
    }

    /// A length that changes from one iteration to the next serves for a buffer that is filled anew
    /// in each. The array is then taken to be created there.
    fn storage_with(&self, row: &Polynomial, parts: &[Part]) -> Option<Storage> {
        let mut storage = self.model.arrays[self.array].storage.clone();
        for symbol in row.symbols() {
            let Some(inner) = self.model.symbols.definitions.get(&symbol).and_then(|it| it.block)
            else {
                continue;
            };
            let Storage::Private { block, .. } = storage else { return None };
            let nest = |part: &Part| {
                self.model.nest(self.model.regions[self.model.accesses[part.access].region].block)
            };
            if !parts.iter().all(|part| nest(part).contains(&inner)) {
                return None;
            } else if self.model.blocks[inner].depth > self.model.blocks[block].depth {
                storage = Storage::Private { block: inner, is_zeroed: false };
            }
        }
        Some(storage)
    }

    /// The context without the sizes at which the set has instances, if that leaves enough.
    fn assume_not(&self, context: &Set, set: &Set, instances: &Set) -> Result<Option<Set>> {
        let exact = without_flags(&project(set, 0)).coalesce()?;
        // `n <= lda`, and not `n <= lda or m = 0`.
        let wider = join(&exact, &gist(&exact, &meet(context, &self.hints.sizes_from(4))?)?)?;
        for excluded in [wider, exact] {
            let rest = minus(context, &excluded)?.coalesce()?;
            if overlap(instances, &meet(&rest, &self.hints.sizes_from(3))?)?.is_some() {
                return Ok(Some(rest));
            }
        }
        Ok(None)
    }

    fn finish(&mut self, parts: Vec<Part>) -> Result<bool> {
        for part in parts {
            let access = &self.model.accesses[part.access];
            let instances = &self.model.regions[access.region].domain;
            let mut cases: Cases<Vec<Aff>> = vec![(part.set.clone(), Vec::new())];
            for subscript in
                access.address.rows.iter().chain([&part.rest]).chain(part.inner.iter().rev())
            {
                let Some(pieces) = self.model.symbols.affine(subscript)? else { return Ok(false) };
                let mut longer = Vec::new();
                for ((own, earlier), (set, aff)) in
                    cases.iter().flat_map(|a| pieces.iter().map(move |b| (a, b)))
                {
                    let set = meet(own, set)?;
                    if pieces.len() == 1 || overlap(instances, &set)?.is_some() {
                        longer.push((set, [earlier.clone(), vec![aff.clone()]].concat()));
                    }
                }
                cases = longer;
            }
            self.model.accesses[part.access].subscripts.extend(cases);
        }
        Ok(true)
    }
}

/// By a constant. Floors come in only if the terms that it divides are not the whole quotient.
fn exact_division(
    instances: &Set,
    quotient: &Polynomial,
    offset: &Aff,
    length: &Int,
) -> Result<Division> {
    let (mut more, floor) = (whole_quotient(offset, length), offset.floor_div(length));
    if !crate::sets::is_zero_on(instances, &(&floor - &more))? {
        more = floor;
    }
    Ok(Division {
        remainder: (offset - &more * length).into(),
        quotient: quotient.plus(&more.into()),
    })
}

/// The lengths that the innermost row may have, likeliest first.
fn candidates(parts: &[Part]) -> Vec<Polynomial> {
    let strides = parts.iter().flat_map(|part| part.rest.strides());
    let strides: Vec<Polynomial> =
        strides.filter(|it| it.degree() > 0).map(|it| it.with_positive_lead()).collect();
    let least = strides.iter().map(Polynomial::degree).min();
    let mut strides: Vec<&Polynomial> =
        strides.iter().filter(|it| Some(it.degree()) == least).collect();
    strides.lean_sort_by_key(|stride| (stride.leading_term() != **stride, stride.content()));
    let primitive = |stride: &Polynomial| stride.over(&stride.content());
    let forms: [&dyn Fn(&Polynomial) -> Polynomial; 3] =
        [&primitive, &Polynomial::clone, &|it| primitive(&it.leading_term())];
    let mut all = Vec::new();
    for candidate in forms.iter().flat_map(|form| strides.iter().map(move |stride| form(stride))) {
        if !all.contains(&candidate) && all.len() < 8 {
            all.push(candidate);
        }
    }
    all
}

/// Accesses must meet in whole elements of one type, or not at all.
fn check_types(model: &Model, array: ArrayId, accesses: &[AccessId]) -> Outcome {
    let (unit, first) = (model.arrays[array].unit, &model.accesses[accesses[0]]);
    let all = || accesses.iter().map(|&id| &model.accesses[id]);
    let has_subscripts = all().flat_map(|it| &it.subscripts).any(|it| !it.1.is_empty());
    if !has_subscripts || all().all(|it| it.ty == first.ty && it.ty.bytes() == unit) {
        return Ok(());
    }
    let mut touched: Vec<(crate::model::Scalar, u64, Set)> = Vec::new();
    for access in all() {
        for (set, subscripts) in &access.subscripts {
            let instances =
                meet(&meet(&model.regions[access.region].domain, set)?, &model.context)?;
            for within in 0..access.ty.bytes() / unit {
                let mut subscripts = subscripts.clone();
                subscripts.last_mut().into_iter().for_each(|last| *last = &*last + within as i64);
                let elements = image(&instances, &subscripts)?;
                for (ty, position, others) in &touched {
                    if (*ty, *position) != (access.ty, within) && !elements.is_disjoint(others)? {
                        let message =
                            format!("`{}` is used through different types", model.name(array));
                        return Err(Stop::Obstacle(Obstacle {
                            message,
                            places: vec![access.place],
                        }));
                    }
                }
                touched.push((access.ty, within, elements));
            }
        }
    }
    Ok(())
}
