//! The program's objects, each with its own bytes.
//!
//! A pointer is an object's *tag* in the upper half and an offset in the lower. The tag is a slot
//! in the table and a generation, so a pointer to a dead object stays invalid when the slot is used
//! again, and arithmetic can't lead from one object into its neighbour.

mod describe;
mod shadow;

use std::collections::VecDeque;
use std::ops::Range;

use scoplab_ir::{FunctionId, GlobalId, Id, Span, VarId};
use shadow::Shadow;

const GENERATION_BITS: u32 = 8;
/// The sign bit of a pointer stays clear.
const MOST_SLOTS: usize = 1 << (31 - GENERATION_BITS);
/// A dead object's slot waits for this many others, so that its story can still be told.
const QUARANTINE: usize = 1024;
/// Half of a tag's range, so that an address just before an object is still nearest to it.
const MOST_OBJECT_BYTES: u64 = (1 << 31) - 1;
/// What an object costs besides its bytes; the same on every machine, so that limits are too.
const OVERHEAD: u64 = 96;
/// Bytes without a value hold this, so that generated code that relies on them shows.
const JUNK: u8 = 0xa5;
/// Functions lie in the range of tag 0, as does the null pointer.
const FIRST_FUNCTION: u64 = 0x40_0000;

/// Globals are created first, in order.
pub fn global_address(global: GlobalId) -> u64 {
    u64::from(global.0 + 1) << (32 + GENERATION_BITS)
}

pub fn function_address(function: FunctionId) -> u64 {
    FIRST_FUNCTION + u64::from(function.0)
}

pub fn function_at(address: u64, functions: usize) -> Option<FunctionId> {
    let index = address.checked_sub(FIRST_FUNCTION).filter(|&index| index < functions as u64)?;
    Some(FunctionId::from_index(index as usize))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Null,
    Global(GlobalId),
    Local(FunctionId, VarId),
    /// The result of a call.
    Stack(Span),
    Heap(Span),
    /// A generated [`Block`](crate::inputs::Block), by its position.
    Input(usize),
    CommandLine,
}

pub struct Object {
    tag: u32,
    pub writable: bool,
    /// Empty once it is dead, so that every access is out of bounds.
    pub bytes: Vec<u8>,
    /// `None` when every byte has a value.
    shadow: Option<Box<Shadow>>,
    pub origin: Origin,
    /// Counts the objects in the order of their creation.
    pub serial: u64,
    /// Where its life ended.
    pub ended: Option<Span>,
}

impl Object {
    pub fn address(&self) -> u64 {
        u64::from(self.tag) << 32
    }

    #[inline]
    pub fn has_values(&self, range: Range<usize>) -> bool {
        self.shadow.as_ref().is_none_or(|shadow| shadow.has_values(range))
    }

    #[inline]
    fn give_values(&mut self, range: Range<usize>) {
        if let Some(shadow) = &mut self.shadow {
            shadow.set(range);
            if shadow.is_all_set() {
                self.shadow = None;
            }
        }
    }
}

/// An access that was refused; [`Memory::describe`] works out why.
#[derive(Clone, Copy, Debug)]
pub struct BadAccess {
    pub address: u64,
    pub length: u64,
    pub write: bool,
}

/// Asking for this many bytes would pass the limit.
#[derive(Clone, Copy, Debug)]
pub struct OutOfMemory(pub u64);

pub struct Memory {
    objects: Vec<Object>,
    dead_slots: VecDeque<usize>,
    created: u64,
    available: u64,
}

#[inline(always)]
fn split(address: u64) -> (usize, u32, usize) {
    let tag = (address >> 32) as u32;
    ((tag >> GENERATION_BITS) as usize, tag, address as u32 as usize)
}

impl Memory {
    pub fn new(limit: u64) -> Memory {
        let null = Object {
            tag: 0,
            writable: false,
            bytes: Vec::new(),
            shadow: None,
            origin: Origin::Null,
            serial: 0,
            ended: None,
        };
        Memory { objects: vec![null], dead_slots: VecDeque::new(), created: 0, available: limit }
    }

    /// Counts bytes against the limit.
    pub fn reserve(&mut self, bytes: u64) -> Result<(), OutOfMemory> {
        self.available = self.available.checked_sub(bytes).ok_or(OutOfMemory(bytes))?;
        Ok(())
    }

    /// A new object whose bytes are zero.
    pub fn create_zeroed(&mut self, size: u64, origin: Origin) -> Result<&mut Object, OutOfMemory> {
        let recycled = self.dead_slots.len() > QUARANTINE;
        let cost = size.saturating_add(OVERHEAD);
        let has_slot = recycled || self.objects.len() < MOST_SLOTS;
        if size > MOST_OBJECT_BYTES || cost > self.available || !has_slot {
            return Err(OutOfMemory(size));
        }
        self.available -= cost;
        self.created += 1;
        let (bytes, serial) = (vec![0; size as usize], self.created);
        let mut object =
            Object { tag: 0, writable: true, bytes, shadow: None, origin, serial, ended: None };
        let slot = self.dead_slots.pop_front_if(|_| recycled).unwrap_or(self.objects.len());
        object.tag = (slot as u32) << GENERATION_BITS;
        if let Some(old) = self.objects.get_mut(slot) {
            object.tag |= (old.tag + 1) % (1 << GENERATION_BITS);
            *old = object;
        } else {
            self.objects.push(object);
        }
        Ok(&mut self.objects[slot])
    }

    /// The address of a new object whose bytes have no value.
    pub fn create(&mut self, size: u64, origin: Origin) -> Result<u64, OutOfMemory> {
        let object = self.create_zeroed(size, origin)?;
        object.bytes.fill(JUNK);
        let mut shadow = Shadow::all_set(size as usize);
        shadow.unset(0..size as usize);
        object.shadow = Some(Box::new(shadow));
        Ok(object.address())
    }

    /// Adds zero bytes to the end of an object in which every byte has a value.
    pub fn grow(&mut self, address: u64, size: u64) -> Result<(), OutOfMemory> {
        let slot = split(address).0;
        let length = self.objects[slot].bytes.len() as u64;
        if size > MOST_OBJECT_BYTES {
            return Err(OutOfMemory(size));
        }
        self.reserve(size.saturating_sub(length))?;
        let object = &mut self.objects[slot];
        object.bytes.resize(size.max(length) as usize, 0);
        object.shadow = None;
        Ok(())
    }

    pub fn end(&mut self, address: u64, at: Span) {
        let slot = split(address).0;
        let object = &mut self.objects[slot];
        self.available += std::mem::take(&mut object.bytes).len() as u64 + OVERHEAD;
        (object.shadow, object.ended) = (None, Some(at));
        self.dead_slots.push_back(slot);
    }

    pub fn last_serial(&self) -> u64 {
        self.created
    }

    pub fn live_objects(&self) -> impl Iterator<Item = &Object> {
        self.objects.iter().filter(|object| object.ended.is_none())
    }

    /// The object, dead or alive, that an address was derived from, and the offset in it.
    pub fn nearest(&self, address: u64) -> Option<(&Object, i64)> {
        let object = self.object(address.wrapping_add(1 << 31))?;
        Some((object, address.wrapping_sub(object.address()) as i64))
    }

    #[inline(always)]
    pub fn object(&self, address: u64) -> Option<&Object> {
        let (slot, tag, _) = split(address);
        self.objects.get(slot).filter(|object| object.tag == tag)
    }

    #[inline(always)]
    pub fn object_mut(&mut self, address: u64) -> Option<&mut Object> {
        let (slot, tag, _) = split(address);
        self.objects.get_mut(slot).filter(|object| object.tag == tag)
    }

    #[inline(always)]
    pub fn load<const N: usize>(&self, address: u64, lenient: bool) -> Option<[u8; N]> {
        let (object, offset) = (self.object(address)?, split(address).2);
        let bytes = object.bytes.get(offset..)?.first_chunk()?;
        (object.has_values(offset..offset + N) || lenient).then_some(*bytes)
    }

    #[inline(always)]
    pub fn store<const N: usize>(&mut self, address: u64, bytes: [u8; N]) -> Option<()> {
        let object = self.object_mut(address).filter(|object| object.writable)?;
        let offset = split(address).2;
        *object.bytes.get_mut(offset..)?.first_chunk_mut()? = bytes;
        object.give_values(offset..offset + N);
        Some(())
    }

    /// The slot and the bytes of an access. An empty one is always allowed.
    fn locate(&self, access: BadAccess) -> Result<(usize, Range<usize>), BadAccess> {
        let (slot, _, offset) = split(access.address);
        let end = access.length.saturating_add(offset as u64);
        let allows = |object: &Object| {
            end <= object.bytes.len() as u64 && (object.writable || !access.write)
        };
        match self.object(access.address) {
            _ if access.length == 0 => Ok((0, 0..0)),
            Some(object) if allows(object) => Ok((slot, offset..end as usize)),
            _ => Err(access),
        }
    }

    pub fn read(&self, address: u64, length: u64, lenient: bool) -> Result<&[u8], BadAccess> {
        let access = BadAccess { address, length, write: false };
        let (slot, range) = self.locate(access)?;
        let object = &self.objects[slot];
        (lenient || object.has_values(range.clone())).then(|| &object.bytes[range]).ok_or(access)
    }

    /// The bytes before the first `end`, or the first `limit` bytes.
    pub fn read_until(&self, address: u64, end: u8, limit: u64) -> Result<&[u8], BadAccess> {
        let rest = self.object(address).and_then(|object| object.bytes.get(split(address).2..));
        let rest = rest.unwrap_or_default();
        let found = rest.iter().position(|&byte| byte == end).unwrap_or(rest.len()) as u64;
        let bytes = self.read(address, limit.min(found + 1), false)?;
        Ok(&bytes[..found.min(limit) as usize])
    }

    /// Bytes that the caller is about to give values.
    pub fn writable(&mut self, address: u64, length: u64) -> Result<&mut [u8], BadAccess> {
        let (slot, range) = self.locate(BadAccess { address, length, write: true })?;
        let object = &mut self.objects[slot];
        object.give_values(range.clone());
        Ok(&mut object.bytes[range])
    }

    /// Bytes without a value stay so in the copy.
    pub fn copy(&mut self, to: u64, from: u64, length: u64) -> Result<(), BadAccess> {
        let (source, read) = self.locate(BadAccess { address: from, length, write: false })?;
        let (target, written) = self.locate(BadAccess { address: to, length, write: true })?;
        let gaps = self.objects[source].shadow.as_ref().map(|shadow| shadow.gaps(read.clone()));
        match self.objects.get_disjoint_mut([source, target]) {
            Ok([from, to]) => to.bytes[written.clone()].copy_from_slice(&from.bytes[read.clone()]),
            Err(_) => self.objects[target].bytes.copy_within(read.clone(), written.start),
        }
        let object = &mut self.objects[target];
        object.give_values(written.clone());
        for gap in gaps.unwrap_or_default() {
            let start = written.start + (gap.start - read.start);
            let shadow =
                object.shadow.get_or_insert_with(|| Box::new(Shadow::all_set(object.bytes.len())));
            shadow.unset(start..start + gap.len());
        }
        Ok(())
    }
}
