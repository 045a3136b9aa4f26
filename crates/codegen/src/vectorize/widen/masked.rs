//! Accesses that only some lanes make, where no one instruction does so.

use scoplab_ir::CompareOp;
use scoplab_target::Operation;

use super::Widener;
use super::plan::Layout;
use super::values::{Wide, scratch_location};
use crate::Machine;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;

/// From so many lanes in a vector, a loop over those that run beats a store for each.
pub(super) const LEAST_LANES_TO_LOOP: u8 = 8;
/// The share of the lanes that is taken to run.
const USUAL_SHARE: f32 = 0.3;

impl Builder {
    /// Copies the lanes that have a bit, of which there is one at least, between two vectors in memory.
    fn copy_lanes(&mut self, bits: Value, to: Access, from: Access, is_rare: bool) {
        let notes = LoopNotes {
            description: "the lanes that run".into(),
            likely_iterations: Some(USUAL_SHARE * f32::from(to.ty.lanes)),
            cold: is_rare,
            ..LoopNotes::default()
        };
        let open = self.begin_loop(&[bits], Writes::Only(vec![to.origin]));
        let bits = open.parameters[0];
        let lane = self.op(Opcode::TrailingZeros, Type::I64, &[bits]);
        let distance = self.with_bits(Opcode::Multiply, lane, to.ty.scalar.bytes().into());
        let [to, from] = [to, from].map(|vector| {
            let base = self.binary(Opcode::Add, vector.base, distance);
            Access {
                offset: vector.offset,
                origin: vector.origin,
                ..scratch_location(base, vector.ty.scalar, 0)
            }
        });
        let element = self.load(from);
        self.store(to, element);
        let lower = self.with_bits(Opcode::Subtract, bits, 1);
        let rest = self.binary(Opcode::And, bits, lower);
        let again = self.compare_bits(CompareOp::NotEqual, rest, 0);
        self.end_loop(open, vec![rest], Control::While(again), notes);
    }

    pub(super) fn scratch_vector(&mut self, ty: Type) -> Access {
        Access::new(self.slot(ty.bytes().into(), ty.bytes().max(8)).1, 0, ty, Origin::SCRATCH)
    }

    /// A whole vector can be loaded if it lies within one page, and some lane reads that page.
    pub(super) fn load_within_page(&mut self, location: Access, mask: Value) -> Value {
        let (scratch, page) = (self.scratch_vector(location.ty), i64::from(Machine::PAGE_BYTES));
        let bits = self.mask_bits(mask);
        let (runs, own) = (
            self.compare_bits(CompareOp::NotEqual, bits, 0),
            self.with_bits(Opcode::Add, location.base, location.offset.into()),
        );
        let location = Access { base: self.select(runs, own, scratch.base), offset: 0, ..location };
        let place = self.with_bits(Opcode::And, location.base, page - 1);
        let crosses =
            self.compare_bits(CompareOp::Greater, place, page - i64::from(location.bytes()));
        self.branch(crosses, &[location.ty], |builder, crosses| {
            if crosses {
                builder.copy_lanes(bits, scratch, location, true);
            }
            vec![builder.load(if crosses { scratch } else { location })]
        })[0]
    }

    pub(super) fn store_set_lanes(&mut self, location: Access, value: Value, mask: Value) {
        let (bits, is_full) = (self.mask_bits(mask), self.all(&[mask]));
        self.branch(is_full, &[], |builder, is_full| {
            if is_full {
                builder.store(location, value);
                return Vec::new();
            }
            let runs = builder.compare_bits(CompareOp::NotEqual, bits, 0);
            builder.when(runs, &[], |builder| {
                let scratch = builder.scratch_vector(location.ty);
                builder.store(scratch, value);
                builder.copy_lanes(bits, location, scratch, false);
                Vec::new()
            })
        });
    }
}

impl Widener<'_, '_> {
    /// A place for the lanes that do not run to load from or store to, which needs no branch.
    pub(super) fn stand_in(&mut self, access: &Access) -> Access {
        Access { base: self.builder().slot(8, 8).1, offset: 0, ..*access }
    }

    /// `location` if the lane runs, and `stand_in` if not.
    pub(super) fn where_active(
        &mut self,
        mask: &Wide,
        lane: u32,
        location: Access,
        stand_in: Access,
    ) -> Access {
        let runs = self.is_set(mask, lane);
        self.location_if(runs, location, stand_in)
    }

    pub(super) fn location_if(
        &mut self,
        runs: Value,
        location: Access,
        stand_in: Access,
    ) -> Access {
        let builder = self.builder();
        let gap = i64::from(stand_in.offset) - i64::from(location.offset);
        let other = builder.with_bits(Opcode::Add, stand_in.base, gap);
        Access { base: builder.select(runs, location.base, other), ..location }
    }

    /// One instruction for each vector, if the lanes read a table at 32-bit subscripts. Without a
    /// mask, single loads are as fast on most machines.
    pub(super) fn load_gathered(&mut self, access: &Access) -> Option<Vec<Value>> {
        let (plan, ty, machine) = (self.plan, self.part_type(access.lane()), self.machine());
        machine.vector_cost(Operation::Gather, ty.scalar, ty.bytes())?;
        (plan.layout(access) == Layout::Scattered && plan.stride(access.base).is_none())
            .then_some(())?;
        let mask = self.mask.clone()?;
        let mut terms: [Value; 2] = plan.old.operands_of(access.base, Opcode::Add)?;
        terms.sort_by_key(|&it| !plan.is_uniform(it));
        let [subscript, count] = plan.old.operands_of(terms[1], Opcode::ShiftLeft)?;
        let scale = 1 << plan.old.bits(count).filter(|it| (1..=3).contains(it))?;
        (plan.is_uniform(terms[0]) && plan.old.range(subscript).is_signed_in(Scalar::I32))
            .then_some(())?;
        let (base, indices, masks) = (
            self.copier.get(terms[0]),
            self.at(subscript, Scalar::I32),
            self.fitted(&mask, ty.scalar),
        );
        let builder = self.builder();
        let indices = builder.regroup(&indices, ty.lanes);
        let load = |(indices, mask)| {
            builder.load(Access {
                base,
                ty,
                mask: Some(mask),
                indices: Some((indices, scale)),
                ..*access
            })
        };
        Some(indices.into_iter().zip(masks).map(load).collect())
    }
}
