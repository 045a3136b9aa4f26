//! Accesses under a condition to elements that lie a few apart, as to one field of some records.
//! The mask is spread over the vectors that cover them, so no other byte is touched.

use super::Widener;
use super::plan::Layout;
use crate::build::Emit;
use crate::low::*;

/// With wider gaps, single elements are as cheap.
const WIDEST_SPACING: i64 = 8;

impl Widener<'_, '_> {
    /// The elements from one lane's to the next one's, and for each part its masked vectors.
    fn masked_windows(&mut self, access: &Access) -> Option<(i64, Vec<Vec<Access>>)> {
        let (ty, size) = (self.part_type(access.lane()), i64::from(access.bytes()));
        let (stride, lanes) = (self.plan.stride(access.base)?, i64::from(ty.lanes));
        let (spacing, builder) = (stride / size, &self.copier.builder);
        let can_permute = if ty.scalar.is_narrow() {
            builder.permutes_bytes(ty)
        } else {
            builder.permutes_two(ty)
        };
        (can_permute
            && stride % size == 0
            && (2..=WIDEST_SPACING.min(lanes / 2)).contains(&spacing))
        .then_some(())?;
        let mask = self.mask.clone()?;
        let masks = self.fitted(&mask, ty.scalar);
        let part = |(mask, part): (Value, u32)| {
            let first = self.location(access, Layout::Scattered, part * u32::from(ty.lanes));
            let builder = self.builder();
            let window = |window: i64| {
                let element = |place: i64| window * lanes + place;
                let spread = builder.picked(&[mask], size, |place| (0, element(place) / spacing));
                let own = (0..lanes).map(|place| -i64::from(element(place) % spacing == 0));
                let own = builder.vector(ty.scalar.integer(), own);
                let offset = first.offset + (element(0) * size) as i32;
                let mask = Some(builder.binary(Opcode::And, spread, own));
                Access { ty, offset, narrow: None, mask, ..first }
            };
            (0..spacing).map(window).collect()
        };
        Some((spacing, masks.into_iter().zip(0..).map(part).collect()))
    }

    pub(super) fn load_masked_with_gaps(&mut self, access: &Access) -> Option<Vec<Value>> {
        let ((spacing, parts), builder) = (self.masked_windows(access)?, self.builder());
        let part = |windows: Vec<Access>| {
            let lanes = i64::from(windows[0].ty.lanes);
            let loaded = Vec::from_iter(windows.into_iter().map(|it| builder.load(it)));
            let source = |lane: i64| ((lane * spacing / lanes) as usize, lane * spacing % lanes);
            builder.picked(&loaded, access.bytes().into(), source)
        };
        Some(parts.into_iter().map(part).collect())
    }

    pub(super) fn store_masked_with_gaps(&mut self, access: &Access, value: Value) -> Option<()> {
        let (spacing, parts) = self.masked_windows(access)?;
        for (windows, value) in parts.into_iter().zip(self.at(value, access.lane())) {
            for (window, position) in windows.into_iter().zip(0..) {
                let (builder, first) = (self.builder(), position * i64::from(window.ty.lanes));
                let source = |place: i64| (0, (first + place) / spacing);
                let spread = builder.picked(&[value], access.bytes().into(), source);
                builder.store(window, spread);
            }
        }
        Some(())
    }
}
