//! Conditional induction variables that step through an array, as in `if (keep) out[k++] = x`. The
//! elements of the lanes that step lie together in memory, and are compressed or expanded.

use scoplab_ir::CompareOp;
use scoplab_target::Operation;

use super::Widener;
use super::plan::Layout;
use crate::build::Emit;
use crate::low::*;
use crate::vectorize::kernel::Role;

impl Widener<'_, '_> {
    /// The condition under which a parameter grows, and by how much, if it otherwise stays as it is.
    fn conditional_step(&self, position: usize) -> Option<(Value, i64)> {
        let (plan, body) = (self.plan, self.plan.old);
        let terms: [Value; 2] = body.operands_of(self.next_value(position), Opcode::Add)?;
        let own = terms.iter().position(|&it| it == plan.repeated.parameters[position])?;
        let term = terms[1 - own];
        let (condition, step) = match body.op(term).map(|op| (op.opcode, &op.operands[..])) {
            Some((Opcode::Convert | Opcode::ZeroExtend, &[condition])) => (condition, 1),
            Some((Opcode::Select, &[condition, step, rest])) if body.bits(rest) == Some(0) => {
                body.bits(step).map_or((term, 1), |step| (condition, step))
            }
            _ => (term, 1),
        };
        let is_in_lanes = !plan.is_serial(condition) && !plan.is_uniform(condition);
        let is_integer = plan.roles[position] == Role::Carried && !body.ty(term).is_float();
        (is_integer && is_in_lanes && body.is_boolean(condition)).then_some((condition, step))
    }

    /// The value of such a parameter after all lanes.
    pub(super) fn stepped(&mut self, position: usize) -> Option<Value> {
        let has_count = self.machine().has_avx();
        let (condition, step) = self.conditional_step(position).filter(|_| has_count)?;
        let (mask, mut value) = (self.condition(condition), self.state[position][0]);
        for part in mask.parts {
            let (count, builder) = (self.count_of(part), self.builder());
            let steps = builder.with_bits(Opcode::Multiply, count, step);
            let steps = builder.convert(steps, builder.ty(value).scalar);
            value = builder.binary(Opcode::Add, value, steps);
        }
        Some(value)
    }

    fn count_of(&mut self, mask: Value) -> Value {
        let bits = self.builder().mask_bits(mask);
        self.builder().op(Opcode::CountOnes, Type::I64, &[bits])
    }

    /// The lanes in which the elements of an access are moved together or apart.
    fn moved_lane(&self, access: &Access) -> Scalar {
        let (own, machine) = (self.part_type(access.lane()), self.machine());
        let can_move = machine.vector_cost(Operation::Compress, own.scalar, own.bytes()).is_some();
        if can_move { own.scalar } else { access.ty.scalar }
    }

    /// For each part: its mask, and the masked access to as many elements as it has lanes that step.
    fn runs(&mut self, access: &Access) -> Option<Vec<(Value, Access)>> {
        let (plan, machine) = (self.plan, self.machine());
        let (ty, address) =
            (self.part_type(self.moved_lane(access)), plan.old.polynomial(access.base));
        let in_memory = ty.with_scalar(access.lane());
        machine.vector_cost(Operation::Compress, ty.scalar, ty.bytes())?;
        machine.vector_cost(Operation::MaskedStore, in_memory.scalar, in_memory.bytes())?;
        (0..plan.roles.len()).find(|&position| {
            let (factor, rest) = address.divided_by(plan.repeated.parameters[position]);
            self.conditional_step(position).is_some_and(|(condition, step)| {
                access.mask == Some(condition)
                    && factor.scaled(step).as_constant() == Some(access.element_bytes().into())
                    && rest.atoms().all(|it| plan.is_uniform(it))
            })
        })?;
        let parts = self.fitted(&self.mask.clone()?, ty.scalar);
        let mut location = self.location(access, Layout::Scattered, 0);
        let run = |mask: Value| {
            let (count, builder) = (self.count_of(mask), self.builder());
            let lanes = in_memory.condition();
            let limit = builder.convert(count, lanes.element().scalar);
            let limit = builder.op(Opcode::Splat, lanes, &[limit]);
            let positions = builder.vector(lanes.scalar, 0..lanes.lanes.into());
            let first = builder.compare(CompareOp::Greater, limit, positions);
            let own = Access { ty: in_memory, narrow: None, mask: Some(first), ..location };
            let bytes = builder.with_bits(Opcode::Multiply, count, access.element_bytes().into());
            location.base = builder.binary(Opcode::Add, location.base, bytes);
            (mask, own)
        };
        Some(parts.into_iter().map(run).collect())
    }

    pub(super) fn store_compressed(&mut self, access: &Access, value: Value) -> Option<()> {
        let (runs, lane) = (self.runs(access)?, self.moved_lane(access));
        for ((mask, location), part) in runs.into_iter().zip(self.at(value, lane)) {
            let builder = self.builder();
            let together = builder.op(Opcode::Compress, builder.ty(part), &[part, mask]);
            let narrowed = builder.resized(&[together], access.lane(), None);
            builder.store(location, narrowed[0]);
        }
        Some(())
    }

    pub(super) fn load_expanded(&mut self, access: &Access) -> Option<Vec<Value>> {
        let (runs, lane, builder) = (self.runs(access)?, self.moved_lane(access), self.builder());
        let range = access.narrow.filter(|it| !it.is_signed()).map(|it| Range::unsigned(it.lane()));
        let part = |(mask, location): (Value, Access)| {
            let loaded = builder.load(location);
            let together = builder.resized(&[loaded], lane, range)[0];
            builder.op(Opcode::Expand, builder.ty(together), &[together, mask])
        };
        Some(runs.into_iter().map(part).collect())
    }
}
