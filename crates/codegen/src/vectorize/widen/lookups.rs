//! Small tables in registers, from which a shuffle takes the entry of each lane.

use scoplab_ir::CompareOp;
use scoplab_target::Operation;

use super::Widener;
use super::transpose::PIECE_BYTES;
use super::values::scratch_location;
use crate::Machine;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::vectorize::kernel::Lookup;

/// The shuffles for each vector that are faster than a load for each of its lanes.
const LANES_FOR_A_SHUFFLE: u32 = 2;

/// How a machine picks from a table.
#[derive(Clone, Copy)]
pub(in crate::vectorize) struct Shuffles {
    opcode: Opcode,
    /// Of the subscripts and the results.
    ty: Type,
    /// Of a register's share of the table, and of all shares.
    share: u32,
    bytes: u32,
}

impl Shuffles {
    pub fn of(lookup: &Lookup, machine: Machine) -> Option<Shuffles> {
        let (lane, width) = (lookup.table.lane(), machine.vector_bytes());
        let (ty, bytes) = (
            Type { scalar: lane, lanes: machine.lanes(lane) as u8 },
            lookup.entries as u32 * lane.bytes(),
        );
        let permutes = |operation| {
            machine.has(operation, lane) && (lane.bytes() < 8 || machine.has_mask_registers())
        };
        let (opcode, share) = match () {
            _ if lane == Scalar::I8 && bytes <= PIECE_BYTES => (Opcode::ShuffleBytes, PIECE_BYTES),
            _ if bytes > width && permutes(Operation::PermuteTwo) => (Opcode::PermuteTwo, width),
            _ if permutes(Operation::Permute) => (Opcode::Permute, width),
            _ if lane.is_narrow() && bytes <= 256 => (Opcode::ShuffleBytes, PIECE_BYTES),
            _ => return None,
        };
        let is_cheap = bytes.div_ceil(share) * LANES_FOR_A_SHUFFLE <= ty.lanes.into();
        (is_cheap && machine.has(opcode.operation(lane), lane)).then_some(Shuffles {
            opcode,
            ty,
            share,
            bytes: bytes.next_multiple_of(share),
        })
    }
}

impl Widener<'_, '_> {
    pub(super) fn load_looked_up(&mut self, value: Value) -> Option<Vec<Value>> {
        let (lookup, shuffles) = self.plan.lookup(value)?;
        let (own, ty) = (self.part_type(shuffles.ty.scalar), shuffles.ty);
        (self.narrows() && (self.mask.is_none() || lookup.room.is_some())).then_some(())?;
        let subscripts = self.at(lookup.subscript, ty.scalar.integer());
        let table = Access { base: self.copier.get(lookup.table.base), ..lookup.table };
        let builder = self.builder();
        let mut entries = Vec::new();
        for subscript in subscripts {
            let entry = builder.with_bits(Opcode::Add, subscript, -lookup.first);
            entries.push(builder.concatenate(&vec![entry; usize::from(ty.lanes / own.lanes)]));
        }
        let shuffled = |builder: &mut Builder| {
            let shares = builder.shares(table, lookup, shuffles);
            Vec::from_iter(entries.iter().map(|&it| builder.picked_entries(&shares, it, shuffles)))
        };
        let parts =
            match lookup.room {
                Some(_) => shuffled(builder),
                // The table may be shorter than the subscript's range, but some lane reads its page.
                None => {
                    let (page, start) = (
                        i64::from(Machine::PAGE_BYTES),
                        builder.with_bits(Opcode::Add, table.base, table.offset.into()),
                    );
                    let place = builder.with_bits(Opcode::And, start, page - 1);
                    let last = page - i64::from(shuffles.bytes);
                    let crosses = builder.compare_bits(CompareOp::Greater, place, last);
                    builder.branch(crosses, &vec![ty; entries.len()], |builder, crosses| {
                        match crosses {
                            true => entries
                                .iter()
                                .map(|&it| builder.loaded_entries(table, it, own.lanes))
                                .collect(),
                            false => shuffled(builder),
                        }
                    })
                }
            };
        Some(parts.into_iter().map(|part| builder.split(part, own.lanes)[0]).collect())
    }
}

impl Builder {
    /// The table in vectors of the machine's width.
    fn shares(&mut self, table: Access, lookup: &Lookup, shuffles: Shuffles) -> Vec<Value> {
        let (lane, room) = (shuffles.ty.scalar, lookup.room.unwrap_or(i64::MAX));
        let ty = shuffles.ty.with_lanes((shuffles.share / lane.bytes()) as u8);
        let share = |start: u32| {
            let location = Access { offset: table.offset + start as i32, ..table };
            let share = self.loaded_within(location, ty, room - i64::from(start));
            self.concatenate(&vec![share; usize::from(shuffles.ty.lanes / ty.lanes)])
        };
        (0..shuffles.bytes).step_by(shuffles.share as usize).map(share).collect()
    }

    /// A vector of which only the first `room` bytes exist.
    fn loaded_within(&mut self, first: Access, ty: Type, room: i64) -> Value {
        let size = i64::from(ty.scalar.bytes());
        let after = |bytes: i64| Access { offset: first.offset + bytes as i32, ..first };
        if room >= ty.bytes().into() {
            return self.load(Access { ty, narrow: None, ..first });
        }
        if room < size {
            return self.bits(ty, 0);
        }
        if ty.bytes() > PIECE_BYTES {
            let half = ty.with_lanes(ty.lanes / 2);
            let halves = [0, i64::from(half.bytes())]
                .map(|start| self.loaded_within(after(start), half, room - start));
            return self.concatenate(&halves);
        }
        let lane = |lane: i64| self.load(after(lane.min(room / size - 1) * size));
        let lanes = Vec::from_iter((0..ty.lanes.into()).map(lane));
        self.op(Opcode::Build, ty, &lanes)
    }

    fn picked_entries(&mut self, shares: &[Value], entries: Value, shuffles: Shuffles) -> Value {
        let ty = shuffles.ty;
        match (shuffles.opcode, shares) {
            (Opcode::ShuffleBytes, _) => {
                let places = match ty.scalar {
                    Scalar::I8 => entries,
                    _ => {
                        let both = self.with_bits(Opcode::Multiply, entries, 0x0202);
                        self.with_bits(Opcode::Add, both, 0x0100)
                    }
                };
                let places = self.bitcast(places, Scalar::I8);
                let shares = Vec::from_iter(shares.iter().map(|&it| self.bitcast(it, Scalar::I8)));
                let bytes = self.picked_from_pieces(&shares, places);
                self.bitcast(bytes, ty.scalar)
            }
            (_, &[only]) => self.op(Opcode::Permute, ty, &[only, entries]),
            (Opcode::PermuteTwo, &[first, second]) => {
                self.op(Opcode::PermuteTwo, ty, &[first, second, entries])
            }
            _ => {
                let half = shares.len().next_power_of_two() / 2;
                let [lower, upper] = [&shares[..half], &shares[half..]]
                    .map(|it| self.picked_entries(it, entries, shuffles));
                let bit = self.with_bits(Opcode::And, entries, half as i64 * i64::from(ty.lanes));
                let is_lower = self.compare_bits(CompareOp::Equal, bit, 0);
                self.select(is_lower, lower, upper)
            }
        }
    }

    /// The bytes at places below 256, among pieces of 16.
    fn picked_from_pieces(&mut self, pieces: &[Value], places: Value) -> Value {
        let (is_wasm, mut all) =
            (self.target.machine == Machine::Wasm, self.bits(self.ty(places), 0));
        if pieces.len() > 8 && !is_wasm {
            let others = self.with_bits(Opcode::Xor, places, -128);
            let (lower, upper) = (
                self.picked_from_pieces(&pieces[..8], places),
                self.picked_from_pieces(&pieces[8..], others),
            );
            let is_upper = self.compare_bits(CompareOp::Less, places, 0);
            return self.select(is_upper, upper, lower);
        }
        let mut places = places;
        for (position, &piece) in pieces.iter().enumerate() {
            // On x86-64 all pieces up to the right one answer, so each undoes the one before.
            let piece = match position.checked_sub(1).filter(|_| !is_wasm) {
                Some(before) => self.binary(Opcode::Xor, piece, pieces[before]),
                None => piece,
            };
            let picked = self.binary(Opcode::ShuffleBytes, piece, places);
            all = self.binary(Opcode::Xor, picked, all);
            places = self.with_bits(Opcode::Add, places, -i64::from(PIECE_BYTES));
        }
        all
    }

    /// The entries of the first so many lanes, by one load each.
    fn loaded_entries(&mut self, table: Access, entries: Value, lanes: u8) -> Value {
        let (ty, size) = (self.ty(entries), i64::from(table.element_bytes()));
        let (scratch, origins) = (self.scratch_vector(ty), Writes::Only(vec![Origin::SCRATCH]));
        self.store(scratch, entries);
        let range = (self.long(0), self.long(i64::from(lanes) * size), size);
        let notes = LoopNotes {
            description: "a table across two pages".into(),
            cold: true,
            ..LoopNotes::default()
        };
        self.counted(range, &[], origins, notes, |builder, distance, _| {
            let lane = builder.binary(Opcode::Add, scratch.base, distance);
            let entry = builder.load(scratch_location(lane, ty.scalar, 0));
            let entry = builder.convert(entry, Scalar::I64);
            let distance = builder.with_bits(Opcode::Multiply, entry, size);
            let base = builder.binary(Opcode::Add, table.base, distance);
            let element = builder.load(Access { base, ..table });
            builder.store(scratch_location(lane, table.lane(), 0), element);
            Vec::new()
        });
        self.load(Access { ty: ty.with_scalar(table.lane()), ..scratch })
    }
}
