//! The values of a widened body: whole, in lanes of some width, or one lane at a time.

use scoplab_ir::CompareOp;

use super::Widener;
use super::plan::{Layout, Variance};
use crate::build::Emit;
use crate::low::*;
use crate::rewrite::Inside;

/// From so many lanes, integers leave them more cheaply through memory than one by one.
const LEAST_SPILLED: u32 = 8;

/// A value in all lanes, as vectors that each fill a register if there are lanes enough. The lanes
/// of an integer may be narrower than its type; its range then tells how to extend them.
#[derive(Clone)]
pub(super) struct Wide {
    pub parts: Vec<Value>,
    /// It stands for the `I32` 1 or 0 by lanes of any width that hold -1 or 0.
    pub is_mask: bool,
    /// The low bits that are right, which are at least those that are demanded; or `ALL_BITS`.
    pub valid: u32,
}

pub(super) const ALL_BITS: u32 = 64;

impl Wide {
    pub fn data(parts: Vec<Value>) -> Wide {
        Wide { parts, is_mask: false, valid: ALL_BITS }
    }

    pub fn mask(parts: Vec<Value>) -> Wide {
        Wide { parts, is_mask: true, valid: ALL_BITS }
    }
}

impl Widener<'_, '_> {
    pub(super) fn part_type(&self, scalar: Scalar) -> Type {
        Type { scalar, lanes: self.lanes.min(self.machine().lanes(scalar)) as u8 }
    }

    pub(super) fn part_count(&self, scalar: Scalar) -> usize {
        (self.lanes / u32::from(self.part_type(scalar).lanes)) as usize
    }

    /// Whether there are lanes enough for narrow ones to make a vector.
    pub(super) fn narrows(&self) -> bool {
        self.lanes >= 4
    }

    pub(super) fn splat(&mut self, value: Value) -> Vec<Value> {
        let scalar = self.builder().ty(value).scalar;
        self.splat_as(value, scalar)
    }

    pub(super) fn splat_as(&mut self, value: Value, scalar: Scalar) -> Vec<Value> {
        let (ty, count, builder) =
            (self.part_type(scalar), self.part_count(scalar), &mut self.copier.builder);
        let value = builder.convert(value, ty.element().scalar);
        let part = match builder.body.bits(value) {
            Some(bits) => builder.bits(ty, bits),
            None => builder.op(Opcode::Splat, ty, &[value]),
        };
        vec![part; count]
    }

    /// The vectors of one scalar for each lane. Each piece is built as soon as its scalars are.
    pub(super) fn gather(
        &mut self,
        scalar: Scalar,
        mut lane: impl FnMut(&mut Self, u32) -> Value,
    ) -> Vec<Value> {
        let ty = self.part_type(scalar);
        let piece = ty.with_lanes(ty.lanes.min(8).min((16 / scalar.bytes()) as u8));
        let mut pieces = Vec::new();
        for first in (0..self.lanes).step_by(piece.lanes.into()) {
            let scalars =
                Vec::from_iter((first..first + u32::from(piece.lanes)).map(|it| lane(self, it)));
            pieces.push(self.builder().op(Opcode::Build, piece, &scalars));
        }
        self.builder().regroup(&pieces, ty.lanes)
    }

    /// `0, stride, 2 * stride` and so on.
    pub(super) fn ramp(&mut self, scalar: Scalar, stride: i64) -> Vec<Value> {
        let lanes = i64::from(self.part_type(scalar).lanes);
        let steps = |part: i64| {
            (part * lanes..(part + 1) * lanes).map(move |lane| stride.wrapping_mul(lane))
        };
        (0..self.part_count(scalar) as i64)
            .map(|part| self.builder().vector(scalar, steps(part)))
            .collect()
    }

    /// The mask of the first `count` lanes.
    pub(super) fn first_lanes(&mut self, count: Value) -> Wide {
        let element = self.plan.element;
        let (limit, positions) = (self.splat_as(count, element), self.ramp(element, 1));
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

    /// The same for an operation that the machine may lack.
    pub(super) fn emulated(&mut self, opcode: Opcode, operands: &[&[Value]]) -> Option<Vec<Value>> {
        let part = |position: usize| {
            let parts: Operands = operands.iter().map(|parts| parts[position]).collect();
            self.builder().emulated(opcode, &parts)
        };
        (0..operands[0].len()).map(part).collect()
    }

    /// An operation whose right operand is a constant.
    pub(super) fn with_bits(&mut self, opcode: Opcode, parts: &[Value], bits: i64) -> Vec<Value> {
        parts.iter().map(|&part| self.builder().with_bits(opcode, part, bits)).collect()
    }

    pub(super) fn scalar_of(&self, parts: &[Value]) -> Scalar {
        self.copier.builder.ty(parts[0]).scalar
    }

    /// A mask for values of some type.
    pub(super) fn fitted(&mut self, mask: &Wide, scalar: Scalar) -> Vec<Value> {
        self.builder().resized(&mask.parts, scalar.integer(), Some(Range::MASK))
    }

    pub(super) fn combined(&mut self, opcode: Opcode, first: &Wide, second: &Wide) -> Wide {
        let scalar = self.scalar_of(&first.parts).min(self.scalar_of(&second.parts));
        let (first, second) = (self.fitted(first, scalar), self.fitted(second, scalar));
        Wide::mask(self.lanewise(opcode, scalar, &[&first, &second]))
    }

    pub(super) fn inverted(&mut self, mask: &Wide) -> Wide {
        Wide::mask(self.with_bits(Opcode::Xor, &mask.parts, -1))
    }

    pub(super) fn blend(&mut self, mask: &Wide, then: &[Value], otherwise: &[Value]) -> Vec<Value> {
        let scalar = self.scalar_of(then);
        let mask = self.fitted(mask, scalar);
        self.lanewise(Opcode::Select, scalar, &[&mask, then, otherwise])
    }

    /// Whether a value can be made in lanes of any width, from a scalar.
    fn is_flexible(&self, old: Value) -> bool {
        self.plan.is_uniform(old)
            || self.repeating.contains_key(&old)
            || (matches!(self.plan.variance(old), Variance::Deferred(_))
                && self.plan.stride(old).is_some())
    }

    pub(super) fn whole(&mut self, old: Value) -> Wide {
        if self.is_flexible(old) {
            return Wide::data(self.at(old, self.plan.old.ty(old).scalar));
        }
        let is_visible =
            |wide: &&Wide| wide.parts.iter().all(|&it| self.copier.builder.is_visible(it));
        if let Some(wide) = self.wide.get(&old).filter(is_visible) {
            return wide.clone();
        }
        let wide = self.widen(old);
        self.wide.insert(old, wide.clone());
        wide
    }

    /// The lanes that a value has, unless any are as good, and the bits of it that are right.
    pub(super) fn held(&mut self, old: Value) -> (Option<Scalar>, u32) {
        if self.is_flexible(old) {
            return (None, ALL_BITS);
        }
        let wide = self.whole(old);
        (Some(self.scalar_of(&wide.parts)), wide.valid)
    }

    /// A value in lanes of its own type.
    pub(super) fn data(&mut self, old: Value) -> Vec<Value> {
        self.at(old, self.plan.old.ty(old).scalar)
    }

    /// The low bits of a value, or its extension.
    pub(super) fn at(&mut self, old: Value, lane: Scalar) -> Vec<Value> {
        let (range, own) = (self.plan.old.range(old), self.plan.old.ty(old).scalar);
        if self.plan.is_uniform(old) {
            let value = self.copier.get(old);
            return self.splat_as(value, lane);
        }
        if self.repeating.contains_key(&old) {
            let element = Type { scalar: lane, lanes: 1 }.element().scalar;
            return self.gather(lane, |this, lane| {
                let value = this.lane(old, lane);
                this.builder().convert(value, element)
            });
        }
        if let Some(stride) = self.plan.stride(old).filter(|_| self.is_flexible(old)) {
            let (first, within) = (self.lane(old, 0), lane.min(own));
            let (first, ramp) = (self.splat_as(first, within), self.ramp(within, stride));
            let parts = self.lanewise(Opcode::Add, within, &[&first, &ramp]);
            return self.builder().resized(&parts, lane, Some(range));
        }
        let wide = self.whole(old);
        if wide.is_mask {
            let parts = self.fitted(&wide, lane);
            return self.with_bits(Opcode::And, &parts, 1);
        }
        let is_known = wide.valid == ALL_BITS || lane > self.scalar_of(&wide.parts);
        self.builder().resized(&wide.parts, lane, is_known.then_some(range))
    }

    /// The lanes in which an `I32` is not 0.
    pub(super) fn condition(&mut self, old: Value) -> Wide {
        let lane = if self.narrows() { self.plan.narrowest } else { self.plan.element };
        self.condition_for(old, lane)
    }

    /// The same, in these lanes if it has none of its own.
    pub(super) fn condition_for(&mut self, old: Value, lane: Scalar) -> Wide {
        if self.plan.is_uniform(old) {
            let (value, builder) = (self.copier.get(old), self.builder());
            let (holds, zero) =
                (builder.compare_bits(CompareOp::NotEqual, value, 0), builder.bits(Type::I32, 0));
            let all = builder.binary(Opcode::Subtract, zero, holds);
            return Wide::mask(self.splat_as(all, lane.integer()));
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

    /// The `I32` 1 if a lane of a mask is set, and otherwise 0.
    pub(super) fn is_set(&mut self, mask: &Wide, lane: u32) -> Value {
        let builder = self.builder();
        let lanes = u32::from(builder.ty(mask.parts[0]).lanes);
        let bits = builder.mask_bits(mask.parts[(lane / lanes) as usize]);
        let bit = builder.with_bits(Opcode::And, bits, 1 << (lane % lanes));
        builder.compare_bits(CompareOp::NotEqual, bit, 0)
    }

    /// The value of `old` whose low bits came out of a lane.
    pub(super) fn restored(&mut self, old: Value, bits: Value, lane: Scalar) -> Value {
        let (is_signed, ty) =
            (!self.plan.old.range(old).is_unsigned_in(lane), self.plan.old.ty(old));
        let value = self.builder().extended(bits, lane, is_signed);
        match self.builder().ty(value) == ty {
            true => value,
            false => self.builder().op(
                if is_signed { Opcode::Convert } else { Opcode::ZeroExtend },
                ty,
                &[value],
            ),
        }
    }

    pub(super) fn lane(&mut self, old: Value, lane: u32) -> Value {
        if let Some(&(values, first)) = self.repeating.get(&old) {
            return self.copier.get(values[(first + lane) as usize % values.len()]);
        }
        let known = self.scalars.get(&old).and_then(|lanes| lanes[lane as usize]);
        if let Some(value) = known.filter(|&value| self.copier.builder.is_visible(value)) {
            return value;
        }
        let (plan, induction) = (self.plan, self.induction);
        let value = match (plan.variance(old), plan.old.op(old)) {
            (Variance::Uniform, _) => return self.copier.get(old),
            _ if old == plan.induction.value => {
                return self.induction_in(induction, lane);
            }
            (Variance::Deferred(_), _)
                if lane > 0
                    && let Some(ahead) = self.blocks_ahead(old, lane) =>
            {
                let first = self.lane(old, 0);
                let operands =
                    Operands::from_slice(&[first, self.builder().bits(plan.old.ty(old), ahead)]);
                self.builder()
                    .apply(Op { opcode: Opcode::Add, operands, exact: true }, plan.old.ty(old))
            }
            (Variance::Deferred(_), Some(op)) => {
                let operands =
                    op.operands.iter().map(|&operand| self.lane(operand, lane)).collect();
                self.builder().apply(Op { operands, ..*op }, plan.old.ty(old))
            }
            _ if plan.is_serial(old) => self.serial_lane(old, lane),
            _ if let Some(&access) = self.fresh_loads.get(&old) => {
                let location = self.location(&access, Layout::Scattered, lane);
                self.builder().load(location)
            }
            _ => self.lane_of_vector(old, lane),
        };
        self.scalars.entry(old).or_insert_with(|| vec![None; self.lanes as usize])[lane as usize] =
            Some(value);
        value
    }

    /// How far `i / 32` or the like is ahead of that of the first lane, if it is so in every
    /// iteration.
    fn blocks_ahead(&self, old: Value, lane: u32) -> Option<i64> {
        let (first, step, count) = self.plan.block_number(old)?;
        let (iteration, size) = (step * i64::from(self.lanes), 1 << count);
        match (iteration % size, size % iteration) {
            (0, _) => Some((first.rem_euclid(size) + step * i64::from(lane)) >> count),
            (_, 0) => (first.rem_euclid(iteration) < step).then_some(0),
            _ => None,
        }
    }

    /// The induction variable of a lane in the iteration that starts at `first`.
    fn induction_in(&mut self, first: Value, lane: u32) -> Value {
        let iteration = if self.plan.is_mirrored { self.lanes - 1 - lane } else { lane };
        let distance = self.plan.induction.step * i64::from(iteration);
        self.builder().with_bits(Opcode::Add, first, distance)
    }

    /// A lane that is the same in every iteration has the value of the first, which leaves the
    /// loop.
    pub(super) fn periodic(&mut self, old: Value, lane: u32) -> Option<Value> {
        let (plan, first) = (self.plan, self.first);
        (plan.kernel.is_some()
            && !plan.is_uniform(old)
            && plan.stride_over(self.lanes.into(), old) == Some(0))
        .then_some(())?;
        let induction = self.induction_in(first, lane);
        self.copier.value_at(old, &Inside::of(plan.repeated), induction)
    }

    fn lane_of_vector(&mut self, old: Value, lane: u32) -> Value {
        let wide = self.whole(old);
        let scalar = self.scalar_of(&wide.parts);
        if wide.is_mask {
            return self.is_set(&wide, lane);
        }
        if scalar.is_float() || self.lanes < LEAST_SPILLED || self.plan.kernel.is_none() {
            let bits = self.extract(&wide.parts, lane);
            return self.restored(old, bits, scalar);
        }
        let known =
            self.spilled.get(&old).copied().filter(|it| self.copier.builder.is_visible(it.1));
        let (base, marker) =
            known.unwrap_or_else(|| (self.spill(&wide.parts), self.builder().bind(Type::I32)));
        self.spilled.insert(old, (base, marker));
        let bits = self.builder().load(scratch_location(base, scalar, lane));
        self.restored(old, bits, scalar)
    }

    /// Stores vectors one after the other in a new piece of the frame, and gives its address.
    pub(super) fn spill(&mut self, parts: &[Value]) -> Value {
        let builder = self.builder();
        let ty = builder.ty(parts[0]);
        let base = builder.slot(u64::from(ty.bytes()) * parts.len() as u64, ty.bytes().max(8)).1;
        for (&part, position) in parts.iter().zip(0..) {
            builder
                .store(Access::new(base, position * ty.bytes() as i32, ty, Origin::SCRATCH), part);
        }
        base
    }

    pub(super) fn set(&mut self, old: Value, wide: Wide) {
        self.forget(old);
        self.wide.insert(old, wide);
    }

    pub(super) fn forget(&mut self, old: Value) {
        self.scalars.remove(&old);
        self.spilled.remove(&old);
        self.wide.remove(&old);
    }

    /// Meets the definition of a value anew.
    pub(super) fn define(&mut self, old: Value) {
        self.forget(old);
        if self.plan.variance(old) == Variance::Varying && self.plan.widths.is_read(old) {
            self.whole(old);
        }
    }
}

/// One of the lanes that lie at an address in the frame, as a scalar.
pub(super) fn scratch_location(base: Value, lane: Scalar, position: u32) -> Access {
    let narrow = match lane {
        Scalar::I8 => Some(Narrow::U8),
        Scalar::I16 => Some(Narrow::U16),
        _ => None,
    };
    let ty = Type { scalar: lane, lanes: 1 }.element();
    Access { narrow, ..Access::new(base, (position * lane.bytes()) as i32, ty, Origin::SCRATCH) }
}
