//! Like statements that share their vectors. The elements of all the channels of an iteration lie
//! as in memory, and are computed in as many slices as there are channels.

use super::Widener;
use super::plan::Layout;
use super::values::Wide;
use crate::build::Emit;
use crate::low::*;
use crate::vectorize::kernel::{Leaf, Pack, Sink};

impl<'a> Widener<'_, 'a> {
    /// Loads the whole elements that packs want at this load.
    pub(super) fn load_for_packs(&mut self, load: Value) {
        for pack in self.plan.packs {
            for (value, leaf) in &pack.leaves {
                let Leaf::Loaded { first, after, adjacent, .. } = leaf else { continue };
                if *after != load {
                    continue;
                }
                if !adjacent {
                    let parts = self.load_elements(first, pack.channels);
                    self.woven.insert(*value, parts);
                    continue;
                }
                let (ty, location) =
                    (self.part_type(first.lane()), self.location(first, Layout::Scattered, 0));
                let (count, builder) =
                    (self.part_count(ty.scalar) as i32 * pack.channels as i32, self.builder());
                let part = |part: i32| {
                    builder.load(Access {
                        ty,
                        narrow: None,
                        offset: location.offset + part * ty.bytes() as i32,
                        ..location
                    })
                };
                let parts = (0..count).map(part).collect();
                self.woven.insert(*value, parts);
            }
        }
    }

    /// Elements that lie apart, as the pixels of an image that is resampled, each in one piece.
    fn load_elements(&mut self, first: &Access, channels: u32) -> Vec<Value> {
        let lane = first.lane();
        let ty = match channels * lane.bytes() {
            4 => Type::I32,
            8 => Type::F64,
            _ => Type { scalar: lane, lanes: channels as u8 },
        };
        let element = Access { ty, narrow: None, ..*first };
        let load = |this: &mut Self, lane: u32| {
            let location = this.location(&element, Layout::Scattered, lane);
            this.builder().load(location)
        };
        let pieces = match ty.is_vector() {
            true => (0..self.lanes).map(|lane| load(self, lane)).collect(),
            false => self.load_with_gaps(&element).unwrap_or_else(|| self.gather(ty.scalar, load)),
        };
        let (lanes, builder) = (self.part_type(lane).lanes, self.builder());
        let pieces = Vec::from_iter(pieces.into_iter().map(|it| builder.bitcast(it, lane)));
        builder.regroup(&pieces, lanes)
    }

    /// The root of a pack in lanes of some width, for all the channels of all iterations.
    fn packed(&mut self, pack: &'a Pack, lane: Scalar) -> Vec<Value> {
        let body = self.plan.old;
        for (value, leaf) in &pack.leaves {
            let Leaf::Apart(channels) = leaf else { continue };
            let (whole, bits) =
                (body.ty(*value).scalar, body.range(*value).bits().max(64 / self.lanes));
            let lane = if whole.is_float() {
                whole
            } else {
                Scalar::holding(bits).max(self.plan.widths.wanted(body, *value)).min(whole)
            };
            let channels = Vec::from_iter(channels.iter().map(|&it| self.at(it, lane)));
            let (lanes, builder, mut parts) =
                (self.part_type(lane).lanes, &mut self.copier.builder, Vec::new());
            for part in 0..channels[0].len() {
                let pieces = builder.merged_lanes(channels.iter().map(|it| it[part]).collect());
                let smallest = pieces.iter().map(|&it| builder.ty(it).lanes).fold(lanes, u8::min);
                let pieces =
                    Vec::from_iter(pieces.into_iter().flat_map(|it| builder.split(it, smallest)));
                parts.extend(builder.regroup(&pieces, lanes));
            }
            self.woven.insert(*value, parts);
        }
        let mut parts = Vec::new();
        for slice in 0..pack.channels {
            for (value, leaf) in &pack.leaves {
                match leaf {
                    Leaf::Fixed(values) => {
                        _ = self.repeating.insert(*value, (values, slice * self.lanes))
                    }
                    _ => {
                        let all = &self.woven[value];
                        let count = all.len() / pack.channels as usize;
                        let mut parts = all[slice as usize * count..][..count].to_vec();
                        if let Leaf::Loaded { channels, .. } = leaf {
                            parts.iter_mut().for_each(|part| {
                                *part = self.builder().with_channels(*part, channels)
                            });
                        }
                        self.set(*value, Wide::data(parts));
                    }
                }
            }
            pack.operations.iter().for_each(|&value| self.define(value));
            parts.extend(self.at(pack.root, lane));
        }
        parts
    }

    /// Whether a pack has taken the store at this node. The last of its stores does the work of all.
    pub(super) fn store_in_pack(&mut self, node: &Node) -> bool {
        let nodes = &self.plan.repeated.body.nodes;
        for pack in self.plan.packs {
            let Sink::Stores(positions, first) = &pack.sink else { continue };
            let Some(own) = positions.iter().position(|&it| std::ptr::eq(&nodes[it], node)) else {
                continue;
            };
            if own + 1 == positions.len() {
                let (parts, location) =
                    (self.packed(pack, first.lane()), self.location(first, Layout::Scattered, 0));
                for (part, position) in parts.into_iter().zip(0..) {
                    let ty = self.builder().ty(part);
                    self.builder().store(
                        Access {
                            ty,
                            narrow: None,
                            offset: location.offset + position * ty.bytes() as i32,
                            ..location
                        },
                        part,
                    );
                }
                self.fresh_loads.clear();
            }
            return true;
        }
        false
    }

    fn packed_sums(&self) -> Option<(&'a Pack, &'a [usize])> {
        self.plan.packs.iter().find_map(|pack| {
            if let Sink::Sums(positions) = &pack.sink { Some((pack, &positions[..])) } else { None }
        })
    }

    /// The first of the sums holds the vectors of all, with one sum in each lane.
    pub(super) fn pack_sums(&mut self, state: &mut [Vec<Value>]) {
        let Some((pack, positions)) = self.packed_sums() else { return };
        let scalars =
            Vec::from_iter(positions.iter().flat_map(|&it| std::mem::take(&mut state[it])));
        let scalar = self.scalar_of(&scalars);
        let (lanes, builder) =
            (pack.channels.min(self.machine().lanes(scalar)) as u8, self.builder());
        let piece = Type { scalar, lanes: lanes.min((16 / scalar.bytes()) as u8) };
        let pieces = Vec::from_iter(
            scalars.chunks(piece.lanes.into()).map(|it| builder.op(Opcode::Build, piece, it)),
        );
        state[positions[0]] = builder.regroup(&pieces, lanes);
    }

    pub(super) fn add_to_packed_sums(&mut self, state: &mut [Vec<Value>]) {
        let Some((pack, positions)) = self.packed_sums() else { return };
        let sums = &mut state[positions[0]];
        let ty = self.builder().ty(sums[0]);
        let terms = self.packed(pack, ty.scalar);
        for (term, turn) in
            self.builder().regroup(&terms, ty.lanes).into_iter().zip((0..sums.len()).cycle())
        {
            sums[turn] = self.builder().binary(Opcode::Add, sums[turn], term);
        }
    }

    pub(super) fn unpack_sums(&mut self) {
        let Some((_, positions)) = self.packed_sums() else { return };
        let sums = self.state[positions[0]].clone();
        for (&position, lane) in positions.iter().zip(0..) {
            self.state[position] = vec![self.extract(&sums, lane)];
        }
    }
}
