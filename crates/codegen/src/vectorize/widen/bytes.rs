//! Interleaved channels of any element type, sorted by shuffling the bytes of 16 at a time.

use super::Widener;
use super::plan::Layout;
use super::transpose::{PIECE_BYTES, transpose};
use crate::build::{Builder, Emit};
use crate::low::*;

const PIECE: i64 = PIECE_BYTES as i64;

impl Builder {
    /// Takes each byte from one of some vectors, within its own 16 bytes. `source` gives the vector
    /// and the position, or `None` for a zero.
    pub(super) fn picked_bytes(
        &mut self,
        vectors: &[Value],
        source: impl Fn(i64) -> Option<(usize, i64)>,
    ) -> Value {
        let bytes = i64::from(self.ty(vectors[0]).bytes());
        let mut all = self.bits(Type { scalar: Scalar::I8, lanes: bytes as u8 }, 0);
        for (number, &vector) in vectors.iter().enumerate() {
            let positions = Vec::from_iter(
                (0..bytes)
                    .map(|byte| source(byte).filter(|it| it.0 == number).map_or(-1, |it| it.1)),
            );
            if positions.iter().any(|&it| it >= 0) {
                let (vector, positions) =
                    (self.bitcast(vector, Scalar::I8), self.vector(Scalar::I8, positions));
                let picked = self.binary(Opcode::ShuffleBytes, vector, positions);
                all = self.binary(Opcode::Or, picked, all);
            }
        }
        all
    }

    /// The first lane of each vector, then the second of each, and so on. Each vector that this
    /// gives holds in each 16 bytes a piece of what the same 16 bytes of the operands come to.
    pub(super) fn woven_bytes(&mut self, vectors: &[Value]) -> Vec<Value> {
        let (scalar, count) = (self.ty(vectors[0]).scalar, vectors.len() as i64);
        let size = i64::from(scalar.bytes());
        let piece = |number: i64| {
            let woven = self.picked_bytes(vectors, |byte| {
                let byte = number * PIECE + byte % PIECE;
                Some(((byte / size % count) as usize, byte / size / count * size + byte % size))
            });
            self.bitcast(woven, scalar)
        };
        (0..count).map(piece).collect()
    }

    /// Gives each channel of each element the one that is named for it.
    pub(super) fn with_channels(&mut self, vector: Value, channels: &[u8]) -> Value {
        let (scalar, count) = (self.ty(vector).scalar, channels.len() as i64);
        if channels.iter().copied().eq(0..count as u8) {
            return vector;
        }
        let size = i64::from(scalar.bytes());
        let source = |lane: i64| lane - lane % count + i64::from(channels[(lane % count) as usize]);
        if count * size > PIECE {
            return self.picked(&[vector], size, |lane| (0, source(lane)));
        }
        let picked = self.picked_bytes(&[vector], |byte| {
            Some((0, source(byte % PIECE / size) * size + byte % size))
        });
        self.bitcast(picked, scalar)
    }

    pub(super) fn reversed(&mut self, vector: Value) -> Value {
        let ty = self.ty(vector);
        if !ty.scalar.is_narrow() {
            return self.op(Opcode::Reverse, ty, &[vector]);
        }
        let (size, word) = (i64::from(ty.scalar.bytes()), i64::from(ty.bytes()).min(8));
        if self.permutes_bytes(ty) {
            return self.picked(&[vector], size, |lane| (0, i64::from(ty.lanes) - 1 - lane));
        }
        let source = |byte: i64| {
            Some((
                0,
                byte % PIECE / word * word
                    + (word / size - 1 - byte % word / size) * size
                    + byte % size,
            ))
        };
        let mut reversed = self.picked_bytes(&[vector], source);
        if ty.bytes() > 8 {
            let words = self.bitcast(reversed, Scalar::I64);
            reversed = self.reversed(words);
        }
        self.bitcast(reversed, ty.scalar)
    }
}

impl Widener<'_, '_> {
    /// Lanes whose elements lie at most 16 bytes apart. They come out as wide as their users want
    /// them, which costs the shuffles nothing. Nothing is read beyond the first and the last element.
    pub(super) fn load_shuffled(&mut self, value: Value, access: &Access) -> Option<Vec<Value>> {
        let (size, stride) = (i64::from(access.bytes()), self.plan.stride(access.base)?);
        let is_possible =
            self.narrows() && self.copier.builder.has(Opcode::ShuffleBytes, Scalar::I8);
        (is_possible && size < stride.abs() && stride.abs() <= PIECE && size < 8).then_some(())?;
        let wanted = self.plan.widths.wanted(self.plan.old, value);
        let lane = if access.narrow.is_some() { wanted.max(access.lane()) } else { access.lane() };
        let (channels, last) =
            (self.loaded_with(access, stride.abs()), stride * i64::from(self.lanes - 1));
        let (low, high) = (channels.start() * size, (channels.end() + 1) * size);
        let (first, end) = (low + last.min(0), high + last.max(0));
        (end - first >= PIECE).then_some(())?;
        let (ty, width) = (self.part_type(lane), i64::from(lane.bytes()));
        let (location, in_piece) =
            (self.location(access, Layout::Scattered, 0), (PIECE / width).min(ty.lanes.into()));
        let raised = if access.narrow.is_some_and(Narrow::is_signed) { width - size } else { 0 };
        let (pieces, windows) = (
            i64::from(ty.lanes) / in_piece,
            (high - low + (in_piece - 1) * stride.abs() + PIECE - 1) / PIECE,
        );
        let count = self.part_count(lane) as i64;
        let builder = self.builder();
        let part = |part: i64| {
            let lowest = |piece: i64| {
                let lane = (part * pieces + piece) * in_piece;
                low + (lane * stride).min((lane + in_piece - 1) * stride)
            };
            let start = |piece: i64, window: i64| (lowest(piece) + window * PIECE).min(end - PIECE);
            let window = |window: i64| {
                let is_whole = (1..pieces)
                    .all(|piece| start(piece, window) == start(0, window) + piece * PIECE);
                let (count, lanes) = if is_whole { (1, pieces * PIECE) } else { (pieces, PIECE) };
                let ty = Type { scalar: Scalar::I8, lanes: lanes as u8 };
                let load = |piece| {
                    builder.load(Access {
                        ty,
                        narrow: None,
                        offset: location.offset + start(piece, window) as i32,
                        ..location
                    })
                };
                let loaded: Vec<Value> = (0..count).map(load).collect();
                builder.concatenate(&loaded)
            };
            let vectors: Vec<Value> = (0..windows).map(window).collect();
            // The byte of memory for one of the result, from the first element.
            let address = |byte: i64| {
                let (piece, lane, within) =
                    (byte / PIECE, byte % PIECE / width, byte % width - raised);
                let is_data = (0..size).contains(&within) && lane < in_piece;
                is_data.then_some(((part * pieces + piece) * in_piece + lane) * stride + within)
            };
            let picked = if (2..=8).contains(&windows)
                && windows.count_ones() == 1
                && in_piece * stride == windows * PIECE
                && in_piece * width == PIECE
            {
                // Each window is sorted by channels, and a transposition serves them all.
                let (chunk, own) = (PIECE / windows, -low / size % windows);
                let sorted = |(&vector, window): (&Value, i64)| {
                    let sorted = builder.picked_bytes(&[vector], |byte| {
                        let own_byte = byte - byte % PIECE + window * chunk + byte % chunk;
                        let position = address(own_byte)? + (byte % PIECE / chunk - own) * size
                            - start(byte / PIECE, window);
                        (0..PIECE).contains(&position).then_some((0, position))
                    });
                    builder.bitcast(sorted, Scalar::holding(8 * chunk as u32))
                };
                let sorted = vectors.iter().zip(0..).map(sorted).collect();
                transpose(builder, sorted)[own as usize]
            } else {
                builder.picked_bytes(&vectors, |byte| {
                    let (piece, address) = (byte / PIECE, address(byte)?);
                    let window = (address - lowest(piece)) / PIECE;
                    Some((window as usize, address - start(piece, window)))
                })
            };
            let mut lanes = builder.bitcast(picked, lane);
            lanes = builder.split(lanes, ty.lanes)[0];
            if raised > 0 {
                builder.with_bits(Opcode::ShiftRight, lanes, 8 * raised)
            } else {
                lanes
            }
        };
        Some((0..count).map(part).collect())
    }
}
