//! The loads and stores of a widened body.

use super::Widener;
use super::masked::LEAST_LANES_TO_LOOP;
use super::plan::Layout;
use super::values::Wide;
use crate::build::Emit;
use crate::low::*;

impl<'a> Widener<'_, 'a> {
    /// Does some work in the running lanes that also meet the condition of an access.
    fn under_mask_of(&mut self, access: &Access, work: impl FnOnce(&mut Self)) {
        let outer = self.mask.clone();
        if let Some(own) = access.mask {
            let own = self.condition_for(own, self.memory_lane(access));
            self.mask = Some(
                outer.as_ref().map_or(own.clone(), |outer| self.combined(Opcode::And, &own, outer)),
            );
        }
        work(self);
        self.mask = outer;
    }

    /// The lanes in which the elements of an access are put together.
    pub(super) fn memory_lane(&self, access: &Access) -> Scalar {
        if self.narrows() { access.lane() } else { access.ty.scalar }
    }

    pub(super) fn load(&mut self, value: Value, access: &Access) {
        self.load_for_packs(value);
        if !self.plan.packs.is_empty() && !self.plan.widths.is_read(value) {
            return;
        }
        self.under_mask_of(access, |this| {
            let parts = this.loaded(value, access);
            this.set(value, Wide::data(parts));
            let is_plain = this.mask.is_none()
                && this.plan.kernel.is_some()
                && this.plan.stride(access.base).is_some();
            this.fresh_loads.extend(is_plain.then_some((value, *access)));
        });
    }

    fn loaded(&mut self, value: Value, access: &Access) -> Vec<Value> {
        if let Some(forwarded) = self.forwarded.remove(&value) {
            return self.load_forwarded(access, forwarded);
        }
        let (layout, lane) = (self.plan.layout(access), self.memory_lane(access));
        let (is_native, mask) = (self.plan.has_masked_form(access, self.lanes), self.mask.clone());
        if layout == Layout::Shared {
            let mut location = self.location(access, layout, 0);
            if let Some(mask) = &mask {
                let (runs, stand_in) = (self.builder().any(&mask.parts), self.stand_in(&location));
                location = self.location_if(runs, location, stand_in);
            }
            let scalar = self.builder().load(location);
            return self.splat_as(scalar, lane);
        }
        if let Some(locations) = self.whole_parts(access, layout) {
            let load = |location: Access| match location.mask.filter(|_| !is_native) {
                Some(mask) => {
                    self.builder().load_within_page(Access { mask: None, ..location }, mask)
                }
                None => self.builder().load(location),
            };
            let parts: Vec<Value> = locations.into_iter().map(load).collect();
            return self.in_order(parts, layout);
        }
        let sorted = match mask {
            _ if let Some(entries) = self.load_looked_up(value) => Some(entries),
            Some(_) => self
                .load_expanded(access)
                .or_else(|| self.load_masked_with_gaps(access))
                .or_else(|| self.load_gathered(access)),
            None => self
                .load_with_gaps(access)
                .or_else(|| self.load_permuted(value, access))
                .or_else(|| self.load_shuffled(value, access))
                .or_else(|| self.load_doubled(access))
                .or_else(|| self.load_with_neighbors(access)),
        };
        sorted.unwrap_or_else(|| {
            let stand_in = mask.is_some().then(|| self.stand_in(access));
            self.gather(lane, |this, lane| {
                let location = this.location(access, layout, lane);
                let location = mask.as_ref().zip(stand_in).map_or(location, |(mask, stand_in)| {
                    this.where_active(mask, lane, location, stand_in)
                });
                this.builder().load(location)
            })
        })
    }

    pub(super) fn store(&mut self, access: &'a Access, value: Value) {
        match access.mask {
            Some(condition) if self.plan.is_uniform(condition) => {
                let condition = self.copier.get(condition);
                self.store_if(condition, access, value);
            }
            _ => self.under_mask_of(access, |this| match this.mask.clone() {
                // A masked store takes as long as a missed branch, also if no lane or every lane runs.
                Some(mask)
                    if access.mask.is_some()
                        && !this.machine().has_mask_registers()
                        && this.plan.has_masked_form(access, this.lanes) =>
                {
                    this.whole(value);
                    let all_run = this.builder().all(&mask.parts);
                    this.branch(all_run, &[], |this, all_run| {
                        if all_run {
                            let mask = this.mask.take();
                            this.store_lanes(access, value);
                            this.mask = mask;
                        } else {
                            let runs = this.builder().any(&mask.parts);
                            this.store_if(runs, access, value);
                        }
                        Vec::new()
                    });
                }
                _ => this.store_lanes(access, value),
            }),
        }
        self.fresh_loads.clear();
    }

    fn store_if(&mut self, condition: Value, access: &'a Access, value: Value) {
        self.when(condition, &[], |this| {
            this.store_lanes(access, value);
            Vec::new()
        });
    }

    fn store_lanes(&mut self, access: &'a Access, value: Value) {
        let (layout, is_native) =
            (self.plan.layout(access), self.plan.has_masked_form(access, self.lanes));
        let is_whole = self.mask.is_none()
            || is_native
            || self.part_type(access.lane()).lanes >= LEAST_LANES_TO_LOOP;
        if let Some(locations) = is_whole.then(|| self.whole_parts(access, layout)).flatten() {
            let parts = self.at(value, access.lane());
            for (location, part) in locations.into_iter().zip(self.in_order(parts, layout)) {
                match location.mask.filter(|_| !is_native) {
                    Some(mask) => self.builder().store_set_lanes(
                        Access { mask: None, ..location },
                        part,
                        mask,
                    ),
                    None => self.builder().store(location, part),
                }
            }
            return;
        }
        let together = match self.mask {
            Some(_) => self
                .store_compressed(access, value)
                .or_else(|| self.store_masked_with_gaps(access, value)),
            None => self.store_channels(access),
        };
        together.unwrap_or_else(|| self.store_apart(access, value));
    }

    pub(super) fn store_apart(&mut self, access: &Access, value: Value) {
        let (layout, mask) = (self.plan.layout(access), self.mask.clone());
        if mask.is_none() && self.store_with_gaps(access, value).is_some() {
            return;
        }
        // One lane's store may change what a later lane loaded.
        self.fresh_loads.retain(|_, loaded| !access.origin.untyped().may_overlap(loaded.origin));
        let stand_in = mask.is_some().then(|| self.stand_in(access));
        let first = if layout == Layout::Shared && mask.is_none() { self.lanes - 1 } else { 0 };
        for lane in first..self.lanes {
            let (location, scalar) = (self.location(access, layout, lane), self.lane(value, lane));
            let location = mask.as_ref().zip(stand_in).map_or(location, |(mask, stand_in)| {
                self.where_active(mask, lane, location, stand_in)
            });
            self.builder().store(location, scalar);
        }
    }

    /// From the order of the lanes to that of memory, or back.
    fn in_order(&mut self, parts: Vec<Value>, layout: Layout) -> Vec<Value> {
        let reverse =
            |part| if layout == Layout::Descending { self.builder().reversed(part) } else { part };
        parts.into_iter().map(reverse).collect()
    }

    /// What one lane accesses.
    pub(super) fn location(&mut self, access: &Access, layout: Layout, lane: u32) -> Access {
        let base = self.periodic(access.base, lane).unwrap_or_else(|| self.lane(access.base, lane));
        let size = i64::from(access.element_bytes());
        let Layout::Private(slot) = layout else { return Access { base, mask: None, ..*access } };
        let (plan, lanes, builder) = (self.plan, i64::from(self.lanes), &mut self.copier.builder);
        let (all, alignment) =
            (plan.old.slots[slot].size * u64::from(plan.lanes), plan.target.machine.vector_bytes());
        let copies =
            *plan.copies.borrow_mut().entry(slot).or_insert_with(|| builder.slot(all, alignment).1);
        let original = builder.constant(Type::I64, Constant::Slot(slot));
        let offset = builder.body.difference(base, original).scaled(lanes);
        let offset = builder.evaluate_polynomial(&offset);
        let first = builder.binary(Opcode::Add, copies, offset);
        let base = builder.with_bits(
            Opcode::Add,
            first,
            i64::from(access.offset) * lanes + i64::from(lane) * size,
        );
        Access { base, offset: 0, ..*access }
    }

    /// One access for each part, if the lanes' locations are adjacent.
    fn whole_parts(&mut self, access: &Access, layout: Layout) -> Option<Vec<Access>> {
        let ty = self.part_type(access.lane());
        let can_reverse = layout != Layout::Descending
            || self.copier.builder.has(Opcode::ShuffleBytes, Scalar::I8);
        let is_possible = access.narrow.is_none() || (self.narrows() && can_reverse);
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
                    narrow: None,
                    mask: mask(part),
                    ..self.location(access, layout, part as u32 * lanes + lowest)
                })
                .collect(),
        )
    }
}
