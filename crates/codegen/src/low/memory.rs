//! Accesses to memory, and what is known of which ones overlap.

use scoplab_ir::{AliasClass, GlobalId, RecordId, VarId};

use super::{Scalar, Type, Value};

/// The bytes at `base + offset`, which need no alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub base: Value,
    pub offset: i32,
    /// The type of the value that is loaded or stored.
    pub ty: Type,
    /// Where a scalar is narrower in memory than `I32`: loads extend and stores truncate.
    pub narrow: Option<Narrow>,
    /// The lanes to touch; a load gives anything in the others. Back ends see one only on a vector.
    pub mask: Option<Value>,
    /// For a masked load: `I32` lanes, each of which moves its lane's address by so many bytes.
    pub indices: Option<(Value, u8)>,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrow {
    I8,
    U8,
    I16,
    U16,
}

impl Narrow {
    pub fn bytes(self) -> u32 {
        if matches!(self, Self::I8 | Self::U8) { 1 } else { 2 }
    }

    pub fn lane(self) -> Scalar {
        Scalar::holding(8 * self.bytes())
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16)
    }
}

/// What the source says about the memory behind an access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    pub object: Object,
    /// The number of an optimized block, and a class that has its meaning in that block.
    pub class: Option<(u32, AliasClass)>,
    /// Where C's rules say that no access of another kind reads what this one writes.
    pub kind: Option<Kind>,
    /// In a struct with an array: its type, and whether this lies in an array member.
    pub member: Option<(RecordId, bool)>,
    pub volatile: bool,
}

/// A scalar type other than `char`, without its signedness or what it points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Short,
    Number(Scalar),
    Pointer,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Object {
    #[default]
    Unknown,
    Global(GlobalId),
    /// A `const` global, which nothing writes.
    ReadOnly,
    /// A local variable, which `escapes` if the program makes a pointer into it.
    Local {
        variable: VarId,
        escapes: bool,
    },
    /// Whatever a parameter pointed to on entry.
    Pointee {
        parameter: VarId,
        restrict: bool,
    },
}

impl Origin {
    /// A piece of the frame through which lanes pass.
    pub const SCRATCH: Origin = Origin {
        object: Object::Local { variable: VarId(u32::MAX), escapes: false },
        class: None,
        kind: None,
        member: None,
        volatile: false,
    };

    /// What holds of both.
    pub fn or(self, other: Origin) -> Origin {
        Origin {
            object: if self.object == other.object { self.object } else { Object::Unknown },
            class: self.class.filter(|_| self.class == other.class),
            kind: self.kind.filter(|_| self.kind == other.kind),
            member: self.member.filter(|_| self.member == other.member),
            volatile: self.volatile || other.volatile,
        }
    }

    /// For a store that is to be delayed: another may change the memory's type.
    pub fn untyped(self) -> Origin {
        Origin { kind: None, member: None, ..self }
    }

    /// Whether two accesses may touch the same byte, given that one of them writes.
    pub fn may_overlap(self, other: Origin) -> bool {
        use Object::*;
        if let (Some((block, class)), Some((other_block, other_class))) = (self.class, other.class)
            && block == other_block
            && class != other_class
        {
            return false;
        }
        if self.kind.zip(other.kind).is_some_and(|(one, another)| one != another) {
            return false;
        }
        if self.member.is_some_and(|(record, is_array)| other.member == Some((record, !is_array))) {
            return false;
        }
        match (self.object, other.object) {
            (ReadOnly, _) | (_, ReadOnly) => false,
            (one, another) if one == another => true,
            (Local { escapes, .. }, Unknown) | (Unknown, Local { escapes, .. }) => escapes,
            (Unknown, _) | (_, Unknown) => true,
            (Local { .. }, _) | (_, Local { .. }) | (Global(_), Global(_)) => false,
            (Pointee { restrict: true, .. }, _) | (_, Pointee { restrict: true, .. }) => false,
            _ => true,
        }
    }
}

impl Access {
    pub fn new(base: Value, offset: i32, ty: Type, origin: Origin) -> Access {
        Access { base, offset, ty, narrow: None, mask: None, indices: None, origin }
    }

    /// The type of one lane in memory.
    pub fn lane(&self) -> Scalar {
        self.narrow.map_or(self.ty.scalar, Narrow::lane)
    }

    /// The size of one lane in memory.
    pub fn element_bytes(&self) -> u32 {
        self.lane().bytes()
    }

    pub fn bytes(&self) -> u32 {
        self.element_bytes() * u32::from(self.ty.lanes)
    }

    pub fn operands(&self) -> impl Iterator<Item = Value> + use<> {
        [self.base].into_iter().chain(self.mask).chain(self.indices.map(|indices| indices.0))
    }

    /// Neither volatile nor masked, so that it may be moved, merged or dropped.
    pub fn is_plain(&self) -> bool {
        !self.origin.volatile && self.mask.is_none()
    }

    /// Whether both are the same bytes, read in the same way.
    pub fn is_same_location(&self, other: &Access) -> bool {
        (self.base, self.offset, self.ty, self.narrow, self.indices)
            == (other.base, other.offset, other.ty, other.narrow, other.indices)
    }

    /// Whether the two differ in nothing but their offsets.
    pub fn is_sibling_of(&self, other: &Access) -> bool {
        Access { offset: other.offset, ..*self } == *other
    }

    /// As `may_overlap`, for a store that is to be delayed.
    pub fn may_meet(&self, other: &Access) -> bool {
        Access { origin: self.origin.untyped(), ..*self }.may_overlap(other)
    }

    /// Whether two accesses may touch the same byte while their bases keep their values.
    pub fn may_overlap(&self, other: &Access) -> bool {
        if self.base != other.base || self.indices.or(other.indices).is_some() {
            return self.origin.may_overlap(other.origin);
        }
        let distance = i64::from(other.offset) - i64::from(self.offset);
        distance < i64::from(self.bytes()) && -distance < i64::from(other.bytes())
    }
}
