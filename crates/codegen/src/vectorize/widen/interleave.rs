//! Vectors that are merged lane by lane: for stores that together fill every channel of some
//! pixels, and for loads that take each element twice, as when an image is enlarged.

use super::Widener;
use super::plan::Layout;
use super::transpose::{PIECE_BYTES, transpose};
use crate::build::{Builder, Emit};
use crate::low::*;

/// Weaving costs as many shuffles as the square of the channels, unless they are a power of two.
const MOST_CHANNELS: i64 = 16;
const MOST_ODD_CHANNELS: usize = 7;

impl<'a> Widener<'_, 'a> {
    /// The last store of a pixel does the work of all. So no load of whole vectors waits for a
    /// store of a part of them, either.
    pub(super) fn store_channels(&mut self, access: &Access) -> Option<()> {
        let lane = self.memory_lane(access);
        let ty = self.part_type(lane);
        let mut channels = self.channels(access)?;
        if !std::ptr::eq(channels.last()?.0, access) {
            return Some(());
        }
        channels.sort_by_key(|channel| channel.0.offset);
        let size = access.bytes() as i32;
        let count = (self.plan.stride(access.base)? / i64::from(size)) as usize;
        let stored = |position: usize| {
            channels.iter().find(|it| it.0.offset == channels[0].0.offset + position as i32 * size)
        };
        let stored = Vec::from_iter((0..count).map(|it| stored(it).map(|channel| channel.1)));
        let can_weave = count.is_power_of_two()
            || (count <= MOST_ODD_CHANNELS
                && self.copier.builder.has(Opcode::ShuffleBytes, Scalar::I8));
        // The other channels are masked off, since others may be writing them.
        let can_skip = self.machine().has_mask_registers() && ty.bytes() >= 16 && count <= 4;
        let has_gaps = channels.len() < count;
        // Its last vector ends with its last element, so that no later load waits for it.
        if let [(only, value)] = channels[..]
            && self.store_with_gaps(only, value).is_some()
        {
            return Some(());
        }
        if (has_gaps && !can_skip) || !can_weave || lane != access.lane() || ty.bytes() < 8 {
            channels.into_iter().for_each(|(channel, value)| self.store_apart(channel, value));
            return Some(());
        }
        let values =
            Vec::from_iter(stored.iter().map(|it| self.at(it.unwrap_or(channels[0].1), lane)));
        for part in 0..values[0].len() {
            let first =
                self.location(channels[0].0, Layout::Scattered, part as u32 * u32::from(ty.lanes));
            let (builder, mut offset) = (self.builder(), first.offset);
            let mut pieces = builder.merged_lanes(values.iter().map(|parts| parts[part]).collect());
            if ty.bytes() > builder.ty(pieces[0]).bytes() {
                pieces = pieces.chunks(2).map(|pair| builder.concatenate(pair)).collect();
            }
            for piece in pieces {
                let ty = builder.ty(piece);
                let place = ((offset - first.offset) / size) as usize;
                let lanes = (place..place + usize::from(ty.lanes))
                    .map(|it| -i64::from(stored[it % count].is_some()));
                let mask = has_gaps.then(|| builder.vector(ty.scalar.integer(), lanes));
                builder.store(Access { ty, offset, narrow: None, mask, ..first }, piece);
                offset += ty.bytes() as i32;
            }
        }
        Some(())
    }

    /// The stores, in their order, to different channels of this one's pixel, if they can all wait
    /// for the last.
    fn channels(&self, access: &Access) -> Option<Vec<(&'a Access, Value)>> {
        let size = access.bytes() as i32;
        let stride = self.plan.stride(access.base)?;
        let count = (2..=MOST_CHANNELS).find(|count| count * i64::from(size) == stride)? as usize;
        let channel = |node: &'a Node| match &node.kind {
            NodeKind::Store(other, value) if other.is_sibling_of(access) => Some((other, *value)),
            _ => None,
        };
        let nodes = self.plan.nodes_beside(access);
        let channels: Vec<(&Access, Value)> = nodes.iter().filter_map(channel).collect();
        let mut waiting: Vec<&Access> = Vec::new();
        for node in nodes {
            let touches = |node: &Node| {
                // The lanes of a kernel may meet each other.
                let meets = |it: &Access, other: &Access| match self.plan.kernel {
                    Some(_)
                        if !(matches!(node.kind, NodeKind::Store(..))
                            && other.is_sibling_of(it)) =>
                    {
                        it.origin.untyped().may_overlap(other.origin)
                    }
                    _ => it.may_meet(other),
                };
                node.access().is_some_and(|other| waiting.iter().any(|it| meets(it, other)))
            };
            if waiting.len() < channels.len()
                && (touches(node) || node.regions().any(|it| it.any_node(&touches)))
            {
                return None;
            }
            waiting.extend(channel(node).map(|found| found.0));
        }
        let least = channels.iter().map(|channel| channel.0.offset).min()?;
        let storing = |channel| {
            channels.iter().filter(|it| it.0.offset == least + channel as i32 * size).count().min(1)
        };
        ((0..count).map(storing).sum::<usize>() == channels.len()).then_some(channels)
    }

    /// If the even lanes read adjacent locations, and so do the odd ones.
    pub(super) fn load_doubled(&mut self, access: &Access) -> Option<Vec<Value>> {
        let lanes = (PIECE_BYTES / access.bytes()).min(self.lanes / 2);
        if lanes * access.bytes() < if access.narrow.is_some() { 4 } else { PIECE_BYTES }
            || self.plan.stride_over(2, access.base)? != access.bytes().into()
        {
            return None;
        }
        let (ty, mut pieces) = (Type { scalar: access.lane(), lanes: lanes as u8 }, Vec::new());
        for first in (0..self.lanes).step_by(2 * lanes as usize) {
            let load = |lane| {
                let location = self.location(access, Layout::Scattered, lane);
                self.builder().load(Access { ty, narrow: None, ..location })
            };
            let halves = [first, first + 1].map(load);
            pieces.extend(self.builder().merged_lanes(halves.into()));
        }
        let lanes = self.part_type(ty.scalar).lanes;
        Some(self.builder().regroup(&pieces, lanes))
    }
}

impl Builder {
    /// The first lane of each vector, then the second of each, and so on, in some pieces.
    pub(super) fn merged_lanes(&mut self, vectors: Vec<Value>) -> Vec<Value> {
        let ty = self.ty(vectors[0]);
        let is_whole = self.permutes_two(ty) && matches!(vectors.len(), 1..=4 | 6);
        if is_whole && (!ty.scalar.is_narrow() || self.permutes_bytes(ty)) {
            return self.merged_pieces(vectors, ty.scalar.bytes().into());
        }
        if let ([first, second, third], false, 32..) =
            (&vectors[..], ty.scalar.is_narrow(), ty.bytes())
        {
            return self.merged_in_threes([*first, *second, *third]);
        }
        let (lanes, mut wanted) =
            ((PIECE_BYTES / ty.scalar.bytes()) as u8, vectors.len() * usize::from(ty.lanes));
        let fill =
            |&vector: &Value| self.concatenate(&vec![vector; usize::from(lanes / ty.lanes).max(1)]);
        let vectors: Vec<Value> = vectors.iter().map(fill).collect();
        let woven = if vectors.len().is_power_of_two() {
            transpose(self, vectors)
        } else {
            self.woven_bytes(&vectors)
        };
        if is_whole {
            return self.merged_pieces(woven, PIECE_BYTES.into());
        }
        let pieces: Vec<Vec<Value>> = woven.into_iter().map(|it| self.split(it, lanes)).collect();
        let mut merged = Vec::new();
        for piece in (0..pieces[0].len()).flat_map(|piece| pieces.iter().map(move |it| it[piece])) {
            // Short vectors leave the last pieces empty, or half so.
            let taken = wanted.min(lanes.into());
            merged.extend((taken > 0).then(|| self.split(piece, taken as u8)[0]));
            wanted -= taken;
        }
        merged
    }

    /// The first piece of `size` bytes of each vector, then the second of each, and so on.
    fn merged_pieces(&mut self, vectors: Vec<Value>, size: i64) -> Vec<Value> {
        if vectors.len() > 2 && vectors.len().is_multiple_of(2) {
            let [even, odd] = [0, 1].map(|first| {
                self.merged_pieces(vectors[first..].iter().step_by(2).copied().collect(), size)
            });
            let pairs = even.into_iter().zip(odd);
            return pairs
                .flat_map(|(even, odd)| self.merged_pieces(vec![even, odd], size))
                .collect();
        }
        let (count, pieces) = (vectors.len() as i64, i64::from(self.ty(vectors[0]).bytes()) / size);
        let result = |position: i64| {
            self.picked(&vectors, size, |piece| {
                let place = position * pieces + piece;
                ((place % count) as usize, place / count)
            })
        };
        (0..count).map(result).collect()
    }

    /// Three has no factor in common with the lanes, so the elements of one vector all go to
    /// different places, and one permutation serves all three results.
    fn merged_in_threes(&mut self, vectors: [Value; 3]) -> Vec<Value> {
        let ty = self.ty(vectors[0]);
        let lanes = i64::from(ty.lanes);
        let placed = [0, 1, 2].map(|channel| {
            let source = |place| (0..lanes).find(|lane| (3 * lane + channel) % lanes == place);
            self.permuted(vectors[channel as usize], &(0..lanes).map(source).collect::<Vec<_>>())
        });
        let result = |position: i64| {
            (1..3).fold(placed[0], |so_far, channel| {
                let own = |place| ((position * lanes + place) % 3 == channel).then_some(place);
                let mask = self.filled(ty, &(0..lanes).map(own).collect::<Vec<_>>());
                self.select(mask, placed[channel as usize], so_far)
            })
        };
        (0..3).map(result).collect()
    }
}
