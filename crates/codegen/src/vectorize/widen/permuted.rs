//! Interleaved channels of `char` or `short`, on machines that permute the bytes of whole vectors.

use scoplab_target::Operation;

use super::Widener;
use super::plan::Layout;
use crate::build::{Builder, Emit};
use crate::low::*;

/// Each vector beyond the first costs a permutation for every channel.
const MOST_WINDOWS: i64 = 3;

impl Builder {
    pub(super) fn permutes_bytes(&self, ty: Type) -> bool {
        ty.bytes() >= 32 && self.target.machine.has(Operation::PermuteTwo, Scalar::I8)
    }
}

impl Widener<'_, '_> {
    /// The lanes come out as wide as their users want them. Nothing is read beyond the first and
    /// the last element.
    pub(super) fn load_permuted(&mut self, value: Value, access: &Access) -> Option<Vec<Value>> {
        let (narrow, stride) = (access.narrow?, self.plan.stride(access.base)?);
        let lane = self.plan.widths.wanted(self.plan.old, value).max(access.lane());
        let ty = self.part_type(lane);
        let [size, width, bytes] = [access.bytes(), lane.bytes(), ty.bytes()].map(i64::from);
        // A shuffle within each 16 bytes serves elements that are as far apart as their lanes.
        (self.copier.builder.permutes_bytes(ty) && stride > size && stride != width)
            .then_some(())?;
        let (channels, lanes) = (self.loaded_with(access, stride), i64::from(ty.lanes));
        let (low, high) = (channels.start() * size, (channels.end() + 1) * size);
        let windows = (high - low + (lanes - 1) * stride + bytes - 1) / bytes;
        let end = high + stride * i64::from(self.lanes - 1);
        let is_fourfold = stride == 4 * width;
        ((windows <= MOST_WINDOWS || is_fourfold) && end - low >= bytes).then_some(())?;
        let (location, count) =
            (self.location(access, Layout::Scattered, 0), self.part_count(lane));
        let (builder, raised) = (self.builder(), width - size);
        let part = |part: i64| {
            let lowest = low + part * lanes * stride;
            let start = |window: i64| (lowest + window * bytes).min(end - bytes);
            let load = |window| {
                let offset = location.offset + start(window) as i32;
                builder.load(Access {
                    ty: ty.viewed_as(Scalar::I8),
                    narrow: None,
                    offset,
                    ..location
                })
            };
            let vectors = Vec::from_iter((0..windows).map(load));
            // The element goes to the top of its lane, and a shift extends it.
            let source = |byte: i64, channel: i64| {
                let within = channel * size + (byte % width - raised).max(0);
                let address = (part * lanes + byte / width) * stride + within;
                let window = (address - lowest) / bytes;
                (window as usize, address - start(window))
            };
            let picked = if is_fourfold {
                // Two channels share the permutation of each half of the memory.
                let (own, half) = (-channels.start() % 2, bytes / 2);
                let halves = [0, 1].map(|side: usize| {
                    builder.picked(&vectors[2 * side..][..2], 1, |byte| {
                        let channel = (byte / half - own).min(*channels.end());
                        let (window, place) = source(side as i64 * half + byte % half, channel);
                        (window % 2, place)
                    })
                });
                builder.picked(&halves, half, |side| (side as usize, own))
            } else {
                builder.picked(&vectors, 1, |byte| source(byte, 0))
            };
            let shift =
                if narrow.is_signed() { Opcode::ShiftRight } else { Opcode::ShiftRightUnsigned };
            let lanes = builder.bitcast(picked, lane);
            if raised > 0 { builder.with_bits(shift, lanes, 8 * raised) } else { lanes }
        };
        Some((0..count as i64).map(part).collect())
    }
}
