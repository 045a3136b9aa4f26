//! The loads and stores of a widened body.

use scoplab_ir::CompareOp;

use super::Widener;
use super::plan::Layout;
use super::values::Wide;
use crate::build::Emit;
use crate::low::*;

impl Widener<'_, '_> {
    pub(super) fn load(&mut self, value: Value, access: &Access) {
        if let Some(forwarded) = self.forwarded.remove(&value) {
            let parts = self.load_forwarded(access, forwarded);
            return self.set(value, Wide::data(parts));
        }
        let layout = self.plan.layout(access);
        let parts = match self.whole_parts(access, layout) {
            Some(cells) => {
                let parts: Vec<Value> =
                    cells.into_iter().map(|cell| self.builder().load(cell)).collect();
                self.in_order(parts, layout)
            }
            None if let Some(parts) = self.load_with_gaps(access) => parts,
            None if let Some(parts) = self.load_doubled(access) => parts,
            None => {
                let lanes = 0..self.lanes;
                let load = |lane| {
                    let cell = self.cell(access, layout, lane);
                    self.builder().load(cell)
                };
                let scalars: Vec<Value> = lanes.map(load).collect();
                self.gather(&scalars)
            }
        };
        self.set(value, Wide::data(parts));
    }

    pub(super) fn store(&mut self, access: &Access, value: Value) {
        let layout = self.plan.layout(access);
        if let Some(mask) = self.mask.clone()
            && !self.plan.has_masked_form(access, self.lanes)
        {
            return self.store_active_lanes(access, value, &mask);
        }
        if let Some(cells) = self.whole_parts(access, layout) {
            let parts = self.data(value);
            let parts = self.in_order(parts, layout);
            return cells
                .into_iter()
                .zip(parts)
                .for_each(|(cell, part)| self.builder().store(cell, part));
        }
        if self.store_channels(access).is_none() {
            self.store_apart(access, value);
        }
    }

    /// An idle lane stores to a scratch slot, which needs no branch.
    fn store_active_lanes(&mut self, access: &Access, value: Value, mask: &Wide) {
        let (layout, scratch) = (self.plan.layout(access), self.builder().slot(8, 8).1);
        for lane in 0..self.lanes {
            let (cell, scalar) = (self.cell(access, layout, lane), self.lane(value, lane));
            let cell =
                self.where_active(mask, lane, cell, Access { base: scratch, offset: 0, ..cell });
            self.builder().store(cell, scalar);
        }
    }

    /// `cell` if the lane runs, and `stand_in` if not.
    pub(super) fn where_active(
        &mut self,
        mask: &Wide,
        lane: u32,
        cell: Access,
        stand_in: Access,
    ) -> Access {
        let runs = self.extract(&mask.parts, lane);
        let builder = self.builder();
        let runs = builder.compare_bits(CompareOp::NotEqual, runs, 0);
        let gap = i64::from(stand_in.offset) - i64::from(cell.offset);
        let other = builder.with_bits(Opcode::Add, stand_in.base, gap);
        Access { base: builder.select(runs, cell.base, other), ..cell }
    }

    pub(super) fn store_apart(&mut self, access: &Access, value: Value) {
        if self.store_with_gaps(access, value).is_some() {
            return;
        }
        let layout = self.plan.layout(access);
        for lane in if layout == Layout::Shared { self.lanes - 1 } else { 0 }..self.lanes {
            let (cell, scalar) = (self.cell(access, layout, lane), self.lane(value, lane));
            self.builder().store(cell, scalar);
        }
    }

    /// From the order of the lanes to that of memory, or back.
    fn in_order(&mut self, parts: Vec<Value>, layout: Layout) -> Vec<Value> {
        let scalar = self.builder().ty(parts[0]).scalar;
        if layout == Layout::Descending {
            self.lanewise(Opcode::Reverse, scalar, &[&parts])
        } else {
            parts
        }
    }

    /// What one lane accesses.
    pub(super) fn cell(&mut self, access: &Access, layout: Layout, lane: u32) -> Access {
        let (base, size) = (self.lane(access.base, lane), i64::from(access.element_bytes()));
        let Layout::Private(slot) = layout else { return Access { base, ..*access } };
        let (copies, lanes, builder) =
            (self.plan.copies[&slot], i64::from(self.lanes), &mut self.copier.builder);
        let original = builder.constant(Type::I64, Constant::Slot(slot));
        let offset = builder.difference(base, original).scaled(lanes);
        let offset = builder.evaluate_polynomial(&offset);
        let first = builder.binary(Opcode::Add, copies, offset);
        let base = builder.with_bits(
            Opcode::Add,
            first,
            i64::from(access.offset) * lanes + i64::from(lane) * size,
        );
        Access { base, offset: 0, ..*access }
    }

    /// One access for each part, if the lanes' cells are adjacent.
    fn whole_parts(&mut self, access: &Access, layout: Layout) -> Option<Vec<Access>> {
        let ty = self.part_type(access.ty.scalar);
        let is_possible = access.narrow.is_none()
            || (self.machine().has_narrow_vector_access() && ty.bytes() >= 16);
        if !is_possible || matches!(layout, Layout::Shared | Layout::Scattered) {
            return None;
        }
        let masks = self.mask.clone().map(|mask| {
            let parts = self.fitted(&mask, ty.scalar);
            self.in_order(parts, layout)
        });
        let lanes = u32::from(ty.lanes);
        let lowest = if layout == Layout::Descending { lanes - 1 } else { 0 };
        let (count, mask) =
            (self.part_count(ty.scalar), |part: usize| masks.as_ref().map(|masks| masks[part]));
        Some(
            (0..count)
                .map(|part| Access {
                    ty,
                    mask: mask(part),
                    ..self.cell(access, layout, part as u32 * lanes + lowest)
                })
                .collect(),
        )
    }
}
