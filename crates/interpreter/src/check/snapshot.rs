//! What a finished run has left, on any engine.

use std::collections::BTreeMap;

use scoplab_lean::{LeanCollect, LeanSort};
use scoplab_library::Capture;

use crate::inputs::{Ending, Trial};
use crate::memory::{Memory, Object, Origin};

/// An object in the memory of compiled code.
pub struct Contents {
    pub origin: Origin,
    pub address: u64,
    pub bytes: Vec<u8>,
}

enum Objects {
    Interpreted(Memory),
    /// Only globals and inputs: nothing tells which allocated block is which.
    Compiled(Vec<Contents>),
}

pub struct Snapshot {
    pub(super) ending: Ending,
    pub(super) output: Capture,
    objects: Objects,
}

/// What an object is in both runs: its origin, and its rank among the living ones of that origin.
pub(super) type Identity = (Origin, usize);

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub bytes: &'a [u8],
    object: Option<&'a Object>,
}

impl View<'_> {
    pub fn has_value(&self, offset: usize) -> bool {
        self.object.is_none_or(|object| object.has_values(offset..offset + 1))
    }
}

impl From<Trial> for Snapshot {
    fn from(Trial { ending, output, memory, .. }: Trial) -> Snapshot {
        Snapshot { ending, output, objects: Objects::Interpreted(memory) }
    }
}

impl Snapshot {
    pub fn of_compiled(ending: Ending, output: Capture, objects: Vec<Contents>) -> Snapshot {
        Snapshot { ending, output, objects: Objects::Compiled(objects) }
    }

    pub(super) fn is_compiled(&self) -> bool {
        matches!(self.objects, Objects::Compiled(_))
    }

    /// Those that a program can have written.
    pub(super) fn objects(&self) -> BTreeMap<Identity, View<'_>> {
        let memory = match &self.objects {
            Objects::Interpreted(memory) => memory,
            Objects::Compiled(objects) => {
                let view = |bytes| View { bytes, object: None };
                return objects.iter().map(|it| ((it.origin, 0), view(&it.bytes))).lean_collect();
            }
        };
        let mut objects: Vec<&Object> = memory.live_objects().filter(|it| it.writable).collect();
        objects.retain(|it| {
            matches!(it.origin, Origin::Global(_) | Origin::Input(_) | Origin::Heap(_))
        });
        objects.lean_sort_by_key(|object| (object.origin, object.serial));
        let groups = objects.chunk_by(|a, b| a.origin == b.origin);
        let ranked = groups.flat_map(|group| group.iter().copied().enumerate());
        ranked
            .map(|(rank, it)| ((it.origin, rank), View { bytes: &it.bytes, object: Some(it) }))
            .lean_collect()
    }

    /// The object that a pointer leads into, and the offset.
    pub(super) fn target(&self, pointer: u64) -> Option<(Origin, i64)> {
        match &self.objects {
            Objects::Interpreted(memory) => {
                memory.nearest(pointer).map(|(object, offset)| (object.origin, offset))
            }
            Objects::Compiled(objects) => objects.iter().find_map(|it| {
                let offset = pointer.checked_sub(it.address)?;
                (offset < it.bytes.len() as u64).then_some((it.origin, offset as i64))
            }),
        }
    }

    /// Whether a pointer may lead to that target. One into an object that is not known may.
    pub(super) fn leads_to(&self, pointer: u64, (origin, offset): (Origin, i64)) -> bool {
        match &self.objects {
            Objects::Interpreted(_) => self.target(pointer) == Some((origin, offset)),
            Objects::Compiled(objects) => match objects.iter().find(|it| it.origin == origin) {
                Some(object) => pointer == object.address.wrapping_add_signed(offset),
                None => pointer != 0 && (origin, offset) != (Origin::Null, 0),
            },
        }
    }
}
