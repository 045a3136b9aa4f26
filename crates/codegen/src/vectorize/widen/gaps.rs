//! Lanes whose locations lie a few elements apart, as in interleaved channels or a halved image.
//!
//! Whole vectors cover the locations, and permutations move the elements to and from their lanes.
//! The last vector ends at the last location, so nothing is touched that the source does not reach.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use scoplab_target::Operation;

use super::Widener;
use super::plan::Layout;
use super::transpose::PIECE_BYTES;
use crate::build::{Builder, Emit};
use crate::low::*;

/// With wider gaps, single elements are as cheap.
const WIDEST_SPACING: i64 = 4;

/// One of the vectors that cover the locations of a part.
struct Window {
    access: Access,
    /// For each lane of the part, its place in this vector if it has one.
    places: Vec<Option<i64>>,
}

/// For each place of a vector, the lane that it belongs to.
fn lanes_at(places: &[Option<i64>]) -> Vec<Option<i64>> {
    let lane_at = |place| places.iter().position(|&it| it == Some(place)).map(|lane| lane as i64);
    (0..places.len() as i64).map(lane_at).collect()
}

impl Builder {
    /// Fills each lane from the place that is given for it, and the other lanes with anything.
    pub(super) fn permuted(&mut self, vector: Value, places: &[Option<i64>]) -> Value {
        let ty = self.ty(vector);
        let pieces = i64::from(ty.scalar.bytes() / 4);
        let positions = places
            .iter()
            .flat_map(|place| (0..pieces).map(move |piece| place.unwrap_or(0) * pieces + piece));
        let order = self.vector(Scalar::I32, positions);
        self.op(Opcode::Permute, ty, &[vector, order])
    }

    pub(super) fn permutes_two(&self, ty: Type) -> bool {
        ty.bytes() >= 32 && self.target.machine.has(Operation::PermuteTwo, Scalar::I32)
    }

    /// Fills each piece of `size` bytes from the vector and the piece that `source` gives. The
    /// machine [permutes two](Self::permutes_two), or for less than four bytes [those](Self::permutes_bytes).
    pub(super) fn picked(
        &mut self,
        vectors: &[Value],
        size: i64,
        source: impl Fn(i64) -> (usize, i64),
    ) -> Value {
        let (ty, unit) = (self.ty(vectors[0]), if size < 4 { Scalar::I8 } else { Scalar::I32 });
        let (words, count) = (size / i64::from(unit.bytes()), i64::from(ty.viewed_as(unit).lanes));
        if let [only] = *vectors {
            let position = |word: i64| source(word / words).1 * words + word % words;
            let order = self.vector(unit, (0..count).map(position));
            return self.op(Opcode::Permute, ty, &[only, order]);
        }
        (1..vectors.len()).fold(vectors[0], |so_far, next| {
            let position = |word: i64| match source(word / words) {
                (own, piece) if own == next => count + piece * words + word % words,
                (0, piece) if next == 1 => piece * words + word % words,
                _ => word,
            };
            let order = self.vector(unit, (0..count).map(position));
            self.op(Opcode::PermuteTwo, ty, &[so_far, vectors[next], order])
        })
    }

    /// Loads the windows. Those whose places differ share a vector, since a selection costs less
    /// than a permutation.
    fn overlaid(&mut self, windows: Vec<Window>) -> Vec<(Value, Vec<Option<i64>>)> {
        let mut vectors: Vec<(Value, Vec<Option<i64>>)> = Vec::new();
        for Window { access, places } in windows {
            let loaded = self.load(access);
            let is_free = |taken: &[Option<i64>]| {
                places.iter().all(|place| place.is_none() || !taken.contains(place))
            };
            let Some((shared, taken)) = vectors.iter_mut().find(|entry| is_free(&entry.1)) else {
                vectors.push((loaded, places));
                continue;
            };
            let mask = self.filled(access.ty, &lanes_at(&places));
            *shared = self.select(mask, loaded, *shared);
            taken.iter_mut().zip(places).for_each(|(known, place)| *known = known.or(place));
        }
        vectors
    }

    /// The mask of the lanes that have a place.
    pub(super) fn filled(&mut self, ty: Type, places: &[Option<i64>]) -> Value {
        self.vector(ty.scalar.integer(), places.iter().map(|place| -i64::from(place.is_some())))
    }
}

impl Widener<'_, '_> {
    pub(super) fn load_with_gaps(&mut self, access: &Access) -> Option<Vec<Value>> {
        access.narrow.is_none().then_some(())?;
        if let Some(parts) = self.load_every_second(access).or_else(|| self.load_field(access)) {
            return Some(parts);
        }
        let channels = self.loaded_with(access, self.plan.stride(access.base)?);
        let (parts, builder) = (self.windows(access, channels)?, self.builder());
        let part = |windows: Vec<Window>| {
            if builder.permutes_two(windows[0].access.ty) {
                let loaded = Vec::from_iter(windows.iter().map(|it| builder.load(it.access)));
                let source = |lane: i64| {
                    let mut places = windows.iter().map(|it| it.places[lane as usize]).enumerate();
                    places.find_map(|(window, place)| Some((window, place?))).unwrap_or_default()
                };
                return Some(builder.picked(&loaded, access.element_bytes().into(), source));
            }
            builder.overlaid(windows).into_iter().fold(None, |so_far, (loaded, places)| {
                let moved = builder.permuted(loaded, &places);
                let mask = builder.filled(builder.ty(loaded), &places);
                Some(so_far.map_or(moved, |so_far| builder.select(mask, moved, so_far)))
            })
        };
        parts.into_iter().map(part).collect()
    }

    /// The loads beside this one fall into runs of at most so many bytes, which can share their
    /// vectors. Gives the locations of its own run, in elements from its location.
    pub(super) fn loaded_with(&self, access: &Access, bytes: i64) -> RangeInclusive<i64> {
        let size = i64::from(access.element_bytes());
        let distance = |node: &Node| match &node.kind {
            NodeKind::Load(_, other) if other.is_sibling_of(access) => {
                let distance = i64::from(other.offset) - i64::from(access.offset);
                (distance % size == 0).then_some(distance / size)
            }
            _ => None,
        };
        let locations: BTreeSet<i64> =
            self.plan.nodes_beside(access).iter().filter_map(distance).chain([0]).collect();
        let least = locations.first().copied().unwrap_or(0);
        let mut run = least..=least;
        for location in locations {
            match location - run.start() < bytes / size {
                true => run = *run.start()..=location,
                false if location > 0 => break,
                false => run = location..=location,
            }
        }
        run
    }

    /// Neighboring fields of a record come in one piece for each lane, and are then transposed.
    fn load_field(&mut self, access: &Access) -> Option<Vec<Value>> {
        let size = access.element_bytes();
        let is_permuted = self.copier.builder.permutes_two(self.part_type(access.ty.scalar));
        let least = i64::from(PIECE_BYTES + u32::from(is_permuted && size == 8));
        if self.lanes * size < PIECE_BYTES || self.plan.stride(access.base)? < least {
            return None;
        }
        let fields = self.loaded_with(access, PIECE_BYTES.into());
        if fields.start() == fields.end() {
            return None;
        }
        let ty = access.ty.with_lanes((PIECE_BYTES / size) as u8);
        let (first, last) = (*fields.start() as i32, *fields.end() as i32);
        let lanes = 0..self.lanes;
        let piece = |lane: u32| {
            let location = self.location(access, Layout::Scattered, lane);
            let at =
                |field: i32| Access { offset: location.offset + field * size as i32, ..location };
            let covered = first..first + i32::from(ty.lanes);
            let (is_last, builder) = (lane + 1 == self.lanes, self.builder());
            if !is_last || covered.end == last + 1 {
                return builder.load(Access { ty, ..at(first) });
            }
            // The array may end after the last field.
            let elements = Vec::from_iter(covered.map(|field| builder.load(at(field.min(last)))));
            builder.op(Opcode::Build, ty, &elements)
        };
        let pieces: Vec<Value> = lanes.map(piece).collect();
        Some(self.columns(&pieces).swap_remove(first.unsigned_abs() as usize))
    }

    /// Two loads of neighboring locations share their vectors.
    fn load_every_second(&mut self, access: &Access) -> Option<Vec<Value>> {
        let (ty, size) = (self.part_type(access.ty.scalar), access.element_bytes() as i32);
        let is_best = matches!(ty.bytes(), 16 | 32) && !self.copier.builder.permutes_two(ty);
        if !is_best || self.plan.stride(access.base)? != 2 * i64::from(size) {
            return None;
        }
        let pair = self.loaded_with(access, 2 * i64::from(size));
        let starts = [*pair.start() < 0, *pair.end() == 0].map(u8::from);
        let parts = 0..self.part_count(ty.scalar) as u32;
        let part = |part: u32| {
            let first = self.location(access, Layout::Scattered, part * u32::from(ty.lanes));
            let vectors = [0, 1].map(|half| {
                let elements = half * i32::from(ty.lanes) - i32::from(starts[half as usize]);
                self.builder().load(Access { ty, offset: first.offset + elements * size, ..first })
            });
            self.builder().op(Opcode::Unzip(starts), ty, &vectors)
        };
        Some(parts.map(part).collect())
    }

    /// The gaps are masked off, since others may be writing them.
    pub(super) fn store_with_gaps(&mut self, access: &Access, value: Value) -> Option<()> {
        (self.machine().has_mask_registers() && access.narrow.is_none()).then_some(())?;
        let (parts, values, builder) =
            (self.windows(access, 0..=0)?, self.data(value), self.builder());
        for (windows, value) in parts.into_iter().zip(values) {
            for Window { access, places } in windows {
                let lanes = lanes_at(&places);
                let (moved, mask) =
                    (builder.permuted(value, &lanes), builder.filled(access.ty, &lanes));
                builder.store(Access { mask: Some(mask), ..access }, moved);
            }
        }
        Some(())
    }

    /// The windows of each part, if there are fewer of them than half its lanes. They also cover
    /// the `channels` around the locations.
    fn windows(
        &mut self,
        access: &Access,
        channels: RangeInclusive<i64>,
    ) -> Option<Vec<Vec<Window>>> {
        let (ty, size) = (self.part_type(access.ty.scalar), i64::from(access.element_bytes()));
        let (lanes, stride) = (i64::from(ty.lanes), self.plan.stride(access.base)?);
        let spacing = stride / size;
        if ty.bytes() < 32
            || stride % size != 0
            || !(2..=WIDEST_SPACING.min(lanes / 2)).contains(&spacing)
        {
            return None;
        }
        let (least, last_start) = (*channels.start(), (lanes - 1) * (spacing - 1) + channels.end());
        let (parts, mut first_lane) = (0..self.part_count(ty.scalar), 0);
        let part = |_| {
            let first = self.location(access, Layout::Scattered, first_lane);
            first_lane += u32::from(ty.lanes);
            let window = |position: i64| {
                let start = (least + position * lanes).min(last_start);
                let place = |lane: i64| {
                    ((lane * spacing - least) / lanes == position).then_some(lane * spacing - start)
                };
                let access = Access { ty, offset: first.offset + (start * size) as i32, ..first };
                Window { access, places: (0..lanes).map(place).collect() }
            };
            (0..spacing).map(window).collect()
        };
        Some(parts.map(part).collect())
    }
}
