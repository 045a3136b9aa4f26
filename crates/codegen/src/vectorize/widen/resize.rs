//! Cuts and joins vectors, and changes the width of their integer lanes.

use crate::build::Builder;
use crate::low::*;

impl Builder {
    /// One vector of the lanes of a power of two of them.
    pub(super) fn concatenate(&mut self, pieces: &[Value]) -> Value {
        if let [only] = *pieces {
            return only;
        }
        let (lower, upper) = pieces.split_at(pieces.len() / 2);
        let (lower, upper) = (self.concatenate(lower), self.concatenate(upper));
        let ty = self.ty(lower);
        self.op(Opcode::Concat, ty.with_lanes(ty.lanes * 2), &[lower, upper])
    }

    /// A vector in pieces of so many lanes.
    pub(super) fn split(&mut self, vector: Value, lanes: u8) -> Vec<Value> {
        let ty = self.ty(vector);
        if ty.lanes <= lanes {
            return vec![vector];
        }
        let halves =
            [0, 1].map(|half| self.op(Opcode::Half(half), ty.with_lanes(ty.lanes / 2), &[vector]));
        halves.map(|half| self.split(half, lanes)).concat()
    }

    pub(super) fn regroup(&mut self, parts: &[Value], lanes: u8) -> Vec<Value> {
        match usize::from(lanes / self.ty(parts[0]).lanes) {
            0 => parts.iter().flat_map(|&part| self.split(part, lanes)).collect(),
            count => parts.chunks(count).map(|pieces| self.concatenate(pieces)).collect(),
        }
    }

    /// The lanes that a register holds of the values of some parts, in another type.
    fn lanes_as(&self, parts: &[Value], to: Scalar) -> u8 {
        (u32::from(self.ty(parts[0]).lanes) * parts.len() as u32).min(self.target.machine.lanes(to))
            as u8
    }

    /// A conversion that the machine has, on parts that each fill a register if they can.
    pub(super) fn converted(&mut self, opcode: Opcode, parts: &[Value], to: Scalar) -> Vec<Value> {
        let lanes = self.lanes_as(parts, to);
        let pieces: Vec<Value> = parts.iter().flat_map(|&part| self.split(part, lanes)).collect();
        let pieces = Vec::from_iter(
            pieces.into_iter().map(|it| self.op(opcode, self.ty(it).with_scalar(to), &[it])),
        );
        self.regroup(&pieces, lanes)
    }

    /// Keeps the low bits of each lane. The lanes' values lie in `range`, if one is given.
    pub(super) fn resized(
        &mut self,
        parts: &[Value],
        to: Scalar,
        range: Option<Range>,
    ) -> Vec<Value> {
        let from = self.ty(parts[0]).scalar;
        if from == to {
            return parts.to_vec();
        }
        if from < to {
            let opcode = if range.is_some_and(|it| it.is_unsigned_in(from)) {
                Opcode::ZeroExtend
            } else {
                Opcode::Convert
            };
            let next =
                if self.target.machine.has_avx() { to } else { Scalar::holding(2 * from.bits()) };
            let wider = self.converted(opcode, parts, next);
            return self.resized(&wider, to, range);
        }
        let fits = range.is_some_and(|it| it.is_signed_in(to) || it.is_unsigned_in(to));
        let half = Scalar::holding(from.bits() / 2);
        let is_mask = range == Some(Range::MASK);
        let gains = if from == Scalar::I64 {
            !is_mask
        } else {
            !fits && self.permutes_bytes(self.ty(parts[0]))
        };
        if gains && parts.len() > 1 && self.permutes_two(self.ty(parts[0])) {
            let lanes = i64::from(self.ty(parts[0]).lanes);
            let lower_halves = |pair: &[Value]| {
                let pair = [0, 1].map(|it| self.bitcast(pair[it], half));
                self.picked(&pair, half.bytes().into(), |lane| {
                    ((lane / lanes) as usize, lane % lanes * 2)
                })
            };
            let narrower = Vec::from_iter(parts.chunks(2).map(lower_halves));
            return self.resized(&narrower, to, range);
        }
        if from == Scalar::I64 {
            let narrower = self.converted(Opcode::Convert, parts, Scalar::I32);
            return self.resized(&narrower, to, range);
        }
        // Packing saturates, so each lane is first brought into range.
        let packs_unsigned =
            self.has(Opcode::Pack { is_signed: false }, Scalar::holding(2 * to.bits()));
        let is_signed = range.is_some_and(|it| it.is_signed_in(to)) || !packs_unsigned;
        let fits = range
            .is_some_and(|it| if is_signed { it.is_signed_in(to) } else { it.is_unsigned_in(to) });
        let is_long = self.ty(parts[0]).bytes() > 16;
        if (!fits || is_long) && parts.len() == 1 && self.target.machine.has_mask_registers() {
            return self.converted(Opcode::Convert, parts, to);
        }
        let in_range = |&part: &Value| match (fits, is_signed) {
            (true, _) => part,
            (false, false) => self.with_bits(Opcode::And, part, Range::unsigned(to).high),
            (false, true) => {
                let raised = self.with_bits(Opcode::ShiftLeft, part, 16);
                self.with_bits(Opcode::ShiftRight, raised, 16)
            }
        };
        let parts: Vec<Value> = parts.iter().map(in_range).collect();
        self.saturated(&parts, to, is_signed)
    }

    /// Signed lanes of at most 32 bits, each clamped to a narrower type.
    pub(super) fn saturated(&mut self, parts: &[Value], to: Scalar, is_signed: bool) -> Vec<Value> {
        let ty = self.ty(parts[0]);
        if ty.scalar == to {
            return parts.to_vec();
        }
        let half = Scalar::holding(ty.scalar.bits() / 2);
        let parts = if parts.len() == 1 && ty.bytes() > 16 {
            self.split(parts[0], ty.lanes / 2)
        } else {
            parts.to_vec()
        };
        let pack = |pair: &[Value]| {
            let lanes = self.ty(pair[0]).lanes * pair.len() as u8;
            self.op(
                Opcode::Pack { is_signed: is_signed || half > to },
                Type { scalar: half, lanes },
                pair,
            )
        };
        let packed: Vec<Value> = parts.chunks(2).map(pack).collect();
        self.saturated(&packed, to, is_signed)
    }

    /// One bit for each lane of a mask.
    pub(super) fn mask_bits(&mut self, mut mask: Value) -> Value {
        if self.ty(mask).scalar == Scalar::I16 {
            mask = self.saturated(&[mask], Scalar::I8, true)[0];
        }
        self.op(Opcode::MaskBits, Type::I64, &[mask])
    }

    /// The `I32` 1 if some lane of some part of a mask is set.
    pub(super) fn any(&mut self, parts: &[Value]) -> Value {
        let union = parts.iter().copied().reduce(|all, part| self.binary(Opcode::Or, all, part));
        self.op(Opcode::Any, Type::I32, union.as_slice())
    }

    /// The `I32` 1 if every lane of every part of a mask is set.
    pub(super) fn all(&mut self, parts: &[Value]) -> Value {
        let common = parts[1..].iter().fold(parts[0], |all, &it| self.binary(Opcode::And, all, it));
        let (bits, lanes) = (self.mask_bits(common), self.ty(common).lanes);
        self.compare_bits(scoplab_ir::CompareOp::Equal, bits, (u64::MAX >> (64 - lanes)) as i64)
    }

    /// All the lanes of some vectors, combined by halves. Narrow lanes give their value.
    pub(super) fn across(&mut self, opcode: Opcode, parts: &[Value], is_signed: bool) -> Value {
        let ty = self.ty(parts[0]);
        let halves = match *parts {
            [only] if !ty.is_vector() => return only,
            [only] if opcode == Opcode::Add && matches!(ty.scalar, Scalar::I32 | Scalar::I64) => {
                return self.op(Opcode::Total, ty.element(), &[only]);
            }
            [only] if ty.lanes == 2 || ty.bytes() == 4 => {
                let lane = |lane| {
                    let bits = self.op(Opcode::Extract(lane), ty.element(), &[only]);
                    self.extended(bits, ty.scalar, is_signed)
                };
                (0..ty.lanes).map(lane).collect()
            }
            [only] => self.split(only, ty.lanes / 2),
            _ => parts.to_vec(),
        };
        let joined: Vec<Value> = halves
            .chunks(2)
            .map(|pair| pair.get(1).map_or(pair[0], |&it| self.combine(opcode, pair[0], it)))
            .collect();
        self.across(opcode, &joined, is_signed)
    }

    /// The value of a lane whose bits came out with zeros above them.
    pub(super) fn extended(&mut self, bits: Value, lane: Scalar, is_signed: bool) -> Value {
        match lane {
            Scalar::I8 if is_signed => self.wrapped(bits, Narrow::I8),
            Scalar::I16 if is_signed => self.wrapped(bits, Narrow::I16),
            _ => bits,
        }
    }
}
