//! The parameters of a widened loop: a partial result in each lane, or the last lane's value.

use scoplab_ir::{CompareOp, ReductionOp};

use super::Widener;
use crate::build::{Builder, Emit};
use crate::low::*;

/// What a partial result starts from, if it is to be combined with `first` in the end.
pub(crate) fn partial_start(builder: &mut Builder, op: ReductionOp, first: Value) -> Value {
    let ty = builder.ty(first);
    match op {
        ReductionOp::Add if ty.is_float() => builder.float(ty, -0.0),
        ReductionOp::Multiply if ty.is_float() => builder.float(ty, 1.0),
        ReductionOp::Add | ReductionOp::BitXor => builder.bits(ty, 0),
        ReductionOp::Multiply => builder.bits(ty, 1),
        ReductionOp::BitAnd | ReductionOp::BitOr | ReductionOp::Min | ReductionOp::Max => first,
    }
}

fn opcode(op: ReductionOp) -> Opcode {
    match op {
        ReductionOp::Add => Opcode::Add,
        ReductionOp::Multiply => Opcode::Multiply,
        ReductionOp::BitAnd => Opcode::And,
        ReductionOp::BitOr => Opcode::Or,
        ReductionOp::BitXor => Opcode::Xor,
        ReductionOp::Min => Opcode::Min,
        ReductionOp::Max => Opcode::Max,
    }
}

/// Joins two partial results, which may be vectors.
pub(crate) fn combine(builder: &mut Builder, op: ReductionOp, left: Value, right: Value) -> Value {
    let ty = builder.ty(left);
    let has = |opcode| {
        !ty.is_vector() || builder.target.machine.has_vector_op(opcode, ty.scalar, ty.scalar)
    };
    if has(opcode(op)) {
        return builder.binary(opcode(op), left, right);
    }
    if op != ReductionOp::Multiply && has(Opcode::Compare(CompareOp::Less)) {
        let is_left = builder.compare(
            if op == ReductionOp::Min { CompareOp::Less } else { CompareOp::Greater },
            left,
            right,
        );
        return builder.select(is_left, left, right);
    }
    let lane = |lane| {
        let [left, right] =
            [left, right].map(|vector| builder.op(Opcode::Extract(lane), ty.element(), &[vector]));
        builder.binary(opcode(op), left, right)
    };
    let lanes: Vec<Value> = (0..ty.lanes).map(lane).collect();
    builder.op(Opcode::Build, ty, &lanes)
}

impl Widener<'_, '_> {
    /// The widened loop's first parameters, from the scalar ones.
    pub(super) fn partial_results(&mut self, values: &[Value]) -> Vec<Value> {
        let spread = |(position, &value): (usize, &Value)| {
            let start = self
                .plan
                .reduction(position)
                .map_or(value, |op| partial_start(self.builder(), op, value));
            self.splat(start)
        };
        values.iter().enumerate().flat_map(spread).collect()
    }

    /// One group of rounds; gives the next partial results.
    pub(super) fn round(&mut self, partial: &[Value]) -> Vec<Value> {
        let repeated = self.plan.repeated;
        self.set_flat(&repeated.parameters, partial);
        self.nodes(&repeated.body.nodes);
        let next = |(&parameter, &yielded): (&Value, &Value)| {
            let (kept, next) = (self.data(parameter), self.data(yielded));
            self.mask.clone().map_or(next.clone(), |mask| self.blend(&mask, &next, &kept))
        };
        repeated.parameters.iter().zip(repeated.body.exit.values()).flat_map(next).collect()
    }

    /// The scalar results, given the scalar parameters from before.
    pub(super) fn final_results(&mut self, before: &[Value], mut partial: &[Value]) -> Vec<Value> {
        let finish = |(position, &first): (usize, &Value)| {
            let scalar = self.builder().ty(first).scalar;
            let parts;
            (parts, partial) = partial.split_at(self.part_count(scalar));
            match self.plan.reduction(position) {
                Some(op) => {
                    let total = total(self.builder(), op, parts);
                    combine(self.builder(), op, first, total)
                }
                None => self.extract(parts, self.lanes - 1),
            }
        };
        before.iter().enumerate().map(finish).collect()
    }
}

/// All the lanes of some vectors, combined by halves.
fn total(builder: &mut Builder, op: ReductionOp, parts: &[Value]) -> Value {
    let ty = builder.ty(parts[0]);
    let halves = match (parts, ty.lanes) {
        (&[only], 1) => return only,
        (&[only], 2) => {
            [0, 1].map(|lane| builder.op(Opcode::Extract(lane), ty.element(), &[only])).to_vec()
        }
        (&[only], lanes) => builder.split(only, lanes / 2),
        _ => parts.to_vec(),
    };
    let joined: Vec<Value> =
        halves.chunks(2).map(|pair| combine(builder, op, pair[0], pair[1])).collect();
    total(builder, op, &joined)
}
