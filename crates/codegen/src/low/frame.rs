//! The slots of a stack frame, and their offsets. Variables of disjoint scopes share their bytes.
//!
//! Passes take different slots never to overlap. That stays sound, because a load moves only to
//! where its variable is alive, a store leaves its scope only for the end of a loop around it, and
//! the lanes of a vector loop get new slots for what its body declares.

use scoplab_ir::IdVec;

use super::{Access, Body, SlotId};

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub size: u64,
    pub alignment: u32,
    /// The first slot that is made after its scope has ended; `None` if it lasts for the whole call.
    pub scope_end: Option<SlotId>,
}

impl Body {
    /// Aligns variables to the vectors that may cover them. A load cannot be forwarded from a store
    /// across two cache lines.
    pub(crate) fn align_slots(&mut self) {
        let mut widest = 1;
        self.region
            .for_each_node(&mut |node| widest = widest.max(node.access().map_or(0, Access::bytes)));
        for slot in self.slots.values_mut().filter(|it| it.size > 0) {
            slot.alignment = slot.alignment.max((1 << slot.size.min(widest.into()).ilog2()) as u32);
        }
    }
}

pub struct SlotLayout {
    pub offsets: IdVec<SlotId, u64>,
    /// The first byte after all slots.
    pub end: u64,
    /// What the frame's base needs.
    pub alignment: u64,
}

impl SlotLayout {
    /// Places the slots from the byte `start` on.
    pub fn new(slots: &IdVec<SlotId, Slot>, start: u64) -> SlotLayout {
        let offsets = slots.ids().map(|_| 0).collect();
        let mut layout = SlotLayout { offsets, end: start, alignment: 1 };
        for (id, slot) in slots.iter().filter(|(_, slot)| slot.scope_end.is_none()) {
            layout.place(id, slot, layout.end);
        }
        // Scopes nest, so the live slots form a stack: each with its scope's end and its own.
        let (bottom, mut live) = (layout.end, Vec::<(SlotId, u64)>::new());
        for (id, slot) in slots.iter() {
            let Some(scope_end) = slot.scope_end else { continue };
            while live.pop_if(|top| top.0 <= id).is_some() {}
            let end = layout.place(id, slot, live.last().map_or(bottom, |top| top.1));
            live.push((scope_end, end));
        }
        layout
    }

    /// Gives the first byte after the slot.
    fn place(&mut self, id: SlotId, slot: &Slot, lowest: u64) -> u64 {
        self.offsets[id] = lowest.next_multiple_of(slot.alignment.into());
        self.alignment = self.alignment.max(slot.alignment.into());
        let end = self.offsets[id] + slot.size;
        self.end = self.end.max(end);
        end
    }
}
