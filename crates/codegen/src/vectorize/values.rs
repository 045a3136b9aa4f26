//! The values of a widened body: whole, or one lane at a time.

use scoplab_ir::CompareOp;

use super::Widener;
use super::plan::Variance;
use crate::build::{Builder, Emit};
use crate::low::*;

/// A value in all lanes, as vectors that each fill a register if there are lanes enough.
#[derive(Clone)]
pub(super) struct Wide {
    pub parts: Vec<Value>,
    /// It stands for the `I32` 1 or 0 by lanes of any width that hold -1 or 0.
    pub is_mask: bool,
}

impl Wide {
    pub fn data(parts: Vec<Value>) -> Wide {
        Wide { parts, is_mask: false }
    }

    pub fn mask(parts: Vec<Value>) -> Wide {
        Wide { parts, is_mask: true }
    }
}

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
}

impl Widener<'_, '_> {
    pub(super) fn part_type(&self, scalar: Scalar) -> Type {
        Type { scalar, lanes: self.lanes.min(self.machine().vector_bytes() / scalar.bytes()) as u8 }
    }

    pub(super) fn part_count(&self, scalar: Scalar) -> usize {
        (self.lanes / u32::from(self.part_type(scalar).lanes)) as usize
    }

    pub(super) fn splat(&mut self, value: Value) -> Vec<Value> {
        let scalar = self.builder().ty(value).scalar;
        let ty = self.part_type(scalar);
        vec![self.builder().op(Opcode::Splat, ty, &[value]); self.part_count(scalar)]
    }

    /// The vectors of one scalar for each lane.
    pub(super) fn gather(&mut self, scalars: &[Value]) -> Vec<Value> {
        let scalar = self.builder().ty(scalars[0]).scalar;
        let (ty, builder) = (self.part_type(scalar), &mut self.copier.builder);
        let is_constant = scalars.iter().all(|&value| builder.body.bits(value).is_some());
        let piece = ty.with_lanes(if is_constant {
            ty.lanes
        } else {
            ty.lanes.min((16 / scalar.bytes()) as u8)
        });
        let part = |scalars: &[Value]| {
            let pieces: Vec<Value> = scalars
                .chunks(piece.lanes.into())
                .map(|it| builder.op(Opcode::Build, piece, it))
                .collect();
            builder.concatenate(&pieces)
        };
        scalars.chunks(ty.lanes.into()).map(part).collect()
    }

    /// `0, stride, 2 * stride` and so on.
    fn ramp(&mut self, ty: Type, stride: i64) -> Vec<Value> {
        let steps: Vec<Value> = (0..self.lanes)
            .map(|lane| self.builder().bits(ty, stride.wrapping_mul(lane.into())))
            .collect();
        self.gather(&steps)
    }

    /// The mask of the first `count` lanes.
    pub(super) fn first_lanes(&mut self, count: Value) -> Wide {
        let element = self.plan.element;
        let count = self.builder().convert(count, element);
        let ty = self.builder().ty(count);
        let (limit, positions) = (self.splat(count), self.ramp(ty, 1));
        Wide::mask(self.lanewise(
            Opcode::Compare(CompareOp::Greater),
            element,
            &[&limit, &positions],
        ))
    }

    /// An operation on operands that are cut into parts alike.
    pub(super) fn lanewise(
        &mut self,
        opcode: Opcode,
        result: Scalar,
        operands: &[&[Value]],
    ) -> Vec<Value> {
        let builder = self.builder();
        let part = |position: usize| {
            let parts: Operands = operands.iter().map(|parts| parts[position]).collect();
            builder.op(opcode, builder.ty(parts[0]).with_scalar(result), &parts)
        };
        (0..operands[0].len()).map(part).collect()
    }

    fn converted(&mut self, opcode: Opcode, parts: &[Value], to: Scalar) -> Vec<Value> {
        let lanes = self.part_type(to).lanes;
        let pieces: Vec<Value> =
            parts.iter().flat_map(|&part| self.builder().split(part, lanes)).collect();
        let pieces = self.lanewise(opcode, to, &[&pieces]);
        self.builder().regroup(&pieces, lanes)
    }

    pub(super) fn scalar_of(&self, wide: &Wide) -> Scalar {
        self.copier.builder.ty(wide.parts[0]).scalar
    }

    /// A mask for values of some type.
    pub(super) fn fitted(&mut self, mask: &Wide, scalar: Scalar) -> Vec<Value> {
        self.converted(Opcode::Convert, &mask.parts, scalar.integer())
    }

    pub(super) fn combined(&mut self, opcode: Opcode, first: &Wide, second: &Wide) -> Wide {
        let scalar = self.scalar_of(first);
        let second = self.fitted(second, scalar);
        Wide::mask(self.lanewise(opcode, scalar, &[&first.parts, &second]))
    }

    pub(super) fn inverted(&mut self, mask: &Wide) -> Wide {
        Wide::mask(
            mask.parts
                .iter()
                .map(|&part| self.builder().with_bits(Opcode::Xor, part, -1))
                .collect(),
        )
    }

    pub(super) fn blend(&mut self, mask: &Wide, then: &[Value], otherwise: &[Value]) -> Vec<Value> {
        let scalar = self.builder().ty(then[0]).scalar;
        let mask = self.fitted(mask, scalar);
        self.lanewise(Opcode::Select, scalar, &[&mask, then, otherwise])
    }

    fn whole(&mut self, old: Value) -> Wide {
        if let Some(wide) = self
            .wide
            .get(&old)
            .filter(|wide| wide.parts.iter().all(|&it| self.copier.builder.is_visible(it)))
        {
            return wide.clone();
        }
        if self.plan.is_uniform(old) {
            let value = self.copier.get(old);
            return Wide::data(self.splat(value));
        }
        let wide = self.widen(old);
        self.wide.insert(old, wide.clone());
        wide
    }

    pub(super) fn data(&mut self, old: Value) -> Vec<Value> {
        let wide = self.whole(old);
        if !wide.is_mask {
            return wide.parts;
        }
        let parts = self.fitted(&wide, Scalar::I32);
        parts.into_iter().map(|part| self.builder().with_bits(Opcode::And, part, 1)).collect()
    }

    /// The lanes in which an `I32` is not 0.
    pub(super) fn condition(&mut self, old: Value) -> Wide {
        if let Some(bits) = self.plan.old.bits(old) {
            let ty = Type::I32.with_scalar(self.plan.element);
            let lane = self.builder().bits(ty, -i64::from(bits != 0));
            return Wide::mask(self.splat(lane));
        }
        let wide = self.whole(old);
        if wide.is_mask {
            return wide;
        }
        Wide::mask(
            wide.parts
                .iter()
                .map(|&part| self.builder().compare_bits(CompareOp::NotEqual, part, 0))
                .collect(),
        )
    }

    pub(super) fn extract(&mut self, parts: &[Value], lane: u32) -> Value {
        let ty = self.builder().ty(parts[0]);
        let lanes = u32::from(ty.lanes);
        let per_piece = lanes.min(16 / ty.scalar.bytes());
        let piece = self.builder().split(parts[(lane / lanes) as usize], per_piece as u8)
            [(lane % lanes / per_piece) as usize];
        self.builder().op(Opcode::Extract((lane % per_piece) as u8), ty.element(), &[piece])
    }

    pub(super) fn lane(&mut self, old: Value, lane: u32) -> Value {
        let known = self.scalars.get(&old).and_then(|lanes| lanes[lane as usize]);
        if let Some(value) = known.filter(|&value| self.copier.builder.is_visible(value)) {
            return value;
        }
        let (plan, counter) = (self.plan, self.counter);
        let value = match (plan.variance(old), plan.old.op(old)) {
            (Variance::Uniform, _) => return self.copier.get(old),
            _ if old == plan.counter.value => {
                return self.builder().with_bits(
                    Opcode::Add,
                    counter,
                    plan.counter.step * i64::from(lane),
                );
            }
            (Variance::Deferred(_), Some(op)) => {
                let operands =
                    op.operands.iter().map(|&operand| self.lane(operand, lane)).collect();
                self.builder().apply(Op { operands, ..*op }, plan.old.ty(old))
            }
            _ => {
                let parts = self.data(old);
                self.extract(&parts, lane)
            }
        };
        self.scalars.entry(old).or_insert_with(|| vec![None; self.lanes as usize])[lane as usize] =
            Some(value);
        value
    }

    pub(super) fn set(&mut self, old: Value, wide: Wide) {
        self.scalars.remove(&old);
        self.wide.insert(old, wide);
    }

    /// Meets the definition of a value anew.
    pub(super) fn define(&mut self, old: Value) {
        self.scalars.remove(&old);
        self.wide.remove(&old);
        if self.plan.variance(old) == Variance::Varying {
            self.whole(old);
        }
    }

    fn widen(&mut self, old: Value) -> Wide {
        let (body, ty) = (self.plan.old, self.plan.old.ty(old));
        if let Some(stride) = self.plan.stride(old) {
            let first = self.lane(old, 0);
            let (first, ramp) = (self.splat(first), self.ramp(ty, stride));
            return Wide::data(self.lanewise(Opcode::Add, ty.scalar, &[&first, &ramp]));
        }
        let op = body.op(old).expect("only operations are left for later");
        self.on_masks(op)
            .or_else(|| self.on_vectors(op, ty.scalar))
            .unwrap_or_else(|| self.lane_by_lane(op, ty))
    }

    /// Logic on conditions.
    fn on_masks(&mut self, op: &Op) -> Option<Wide> {
        let plan = self.plan;
        if !op.operands.iter().all(|&operand| plan.is_condition(operand)) {
            return None;
        }
        match (op.opcode, &op.operands[..]) {
            (Opcode::And | Opcode::Or | Opcode::Xor, &[left, right]) => {
                let (left, right) =
                    if plan.is_uniform(left) { (right, left) } else { (left, right) };
                let (left, right) = (self.condition(left), self.condition(right));
                Some(self.combined(op.opcode, &left, &right))
            }
            (Opcode::Compare(test @ (CompareOp::Equal | CompareOp::NotEqual)), &[left, zero])
                if plan.old.bits(zero) == Some(0) =>
            {
                let mask = self.condition(left);
                Some(if test == CompareOp::Equal { self.inverted(&mask) } else { mask })
            }
            _ => None,
        }
    }

    fn on_vectors(&mut self, op: &Op, to: Scalar) -> Option<Wide> {
        let (machine, first) = (self.machine(), op.operands[0]);
        let from = self.plan.old.ty(first).scalar;
        if let Opcode::Math(function) = op.opcode
            && crate::has_elementary(self.builder().target, function)
        {
            let operands: Vec<_> = op.operands.iter().map(|&operand| self.data(operand)).collect();
            let parts = (0..operands[0].len()).map(|position| {
                let vectors: Operands = operands.iter().map(|parts| parts[position]).collect();
                self.builder().elementary(function, &vectors)
            });
            return parts.collect::<Option<_>>().map(Wide::data);
        }
        let has = |opcode| machine.has_vector_op(opcode, from, to);
        let is_spread = op.opcode.is_shift() && !self.plan.is_uniform(op.operands[1]);
        let stand_in = match op.opcode {
            Opcode::Min | Opcode::Max if !has(op.opcode) => Opcode::Compare(CompareOp::Less),
            Opcode::CompareUnsigned(test) => Opcode::Compare(test),
            opcode => opcode,
        };
        if !has(stand_in) || (is_spread && !machine.has_lane_shift(op.opcode, from)) {
            return None;
        }
        if op.opcode == Opcode::Select {
            let (mask, then, otherwise) =
                (self.condition(first), self.data(op.operands[1]), self.data(op.operands[2]));
            return Some(Wide::data(self.blend(&mask, &then, &otherwise)));
        }
        let mut operands: Vec<Vec<Value>> =
            op.operands.iter().map(|&operand| self.data(operand)).collect();
        if op.opcode.is_shift() && !is_spread {
            operands[1].fill(self.copier.get(op.operands[1]));
        }
        if let Opcode::CompareUnsigned(_) = op.opcode {
            for part in operands.iter_mut().flatten() {
                *part = self.builder().with_bits(Opcode::Xor, *part, -1 << (from.bits() - 1));
            }
        }
        let operands: Vec<&[Value]> = operands.iter().map(Vec::as_slice).collect();
        Some(match stand_in {
            Opcode::Convert | Opcode::ZeroExtend => {
                Wide::data(self.converted(op.opcode, operands[0], to))
            }
            Opcode::Compare(_) => {
                let mask = Wide::mask(self.lanewise(stand_in, from.integer(), &operands));
                match op.opcode {
                    Opcode::Min => Wide::data(self.blend(&mask, operands[0], operands[1])),
                    Opcode::Max => Wide::data(self.blend(&mask, operands[1], operands[0])),
                    _ => mask,
                }
            }
            opcode => Wide::data(self.lanewise(opcode, to, &operands)),
        })
    }

    fn lane_by_lane(&mut self, op: &Op, ty: Type) -> Wide {
        // Lanes that do not run divide by one.
        let divisors = self.mask.clone().filter(|_| self.plan.old.may_trap(op, ty)).map(|mask| {
            let one = self.builder().bits(ty, 1);
            let (divisors, ones) = (self.data(op.operands[1]), self.splat(one));
            self.blend(&mask, &divisors, &ones)
        });
        let lanes = 0..self.lanes;
        let result = |lane| {
            let mut operands: Operands =
                op.operands.iter().map(|&operand| self.lane(operand, lane)).collect();
            if let Some(divisors) = &divisors {
                operands[1] = self.extract(divisors, lane);
            }
            self.builder().op(op.opcode, ty, &operands)
        };
        let results: Vec<Value> = lanes.map(result).collect();
        Wide::data(self.gather(&results))
    }
}
