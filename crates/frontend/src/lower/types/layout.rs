//! The layout of structs and unions under the System V ABI.
//!
//! The program knows no bit-fields. Each run of them is one field, an array of bytes.

use std::rc::Rc;

use scoplab_ir::{Extent, Field, IntType, Records, Type};

use super::CType;
use crate::text::Name;

#[derive(Default)]
pub struct Layout {
    /// `None` until the definition.
    pub members: Option<Rc<[Member]>>,
    /// The depth of records in this one.
    pub depth: usize,
    /// Its definition had an error.
    pub invalid: bool,
}

#[derive(Clone)]
pub struct Member {
    /// `None` for an anonymous struct or union.
    pub name: Option<Name>,
    pub ty: CType,
    /// The position of the field that holds it.
    pub field: usize,
    pub bits: Option<BitRange>,
}

/// Bits of an array of bytes, counted from the lowest of the first.
#[derive(Clone, Copy)]
pub struct BitRange {
    pub start: u64,
    pub width: u32,
}

pub struct Builder {
    is_union: bool,
    members: Vec<Member>,
    fields: Vec<Field>,
    /// Where the next member may start, and where the last one ends, in bits.
    next: u64,
    end: u64,
    alignment: u64,
    in_run: bool,
}

/// The members, the fields, the size and the alignment.
pub type Built = (Vec<Member>, Vec<Field>, u64, u64);

impl Builder {
    pub fn new(is_union: bool) -> Builder {
        let (members, fields) = (Vec::new(), Vec::new());
        Builder { is_union, members, fields, next: 0, end: 0, alignment: 1, in_run: false }
    }

    pub fn bytes(&self) -> u64 {
        self.end.div_ceil(8)
    }

    fn advance_to(&mut self, bit: u64) {
        self.end = self.end.max(bit);
        if self.is_union {
            self.in_run = false;
        } else {
            self.next = bit;
        }
    }

    pub fn add(&mut self, name: Option<Name>, ty: CType, alignment: u64, records: &Records) {
        let stored = ty.to_ir();
        let offset = self.next.div_ceil(8).next_multiple_of(alignment);
        self.alignment = self.alignment.max(alignment);
        self.in_run = false;
        self.advance_to((offset + stored.size(records).0) * 8);
        let field = self.fields.len();
        let field_name = name.as_deref().map_or_else(|| format!("anonymous{field}"), String::from);
        let alignment = (alignment != stored.alignment(records)).then_some(alignment);
        self.fields.push(Field {
            name: field_name,
            ty: stored,
            offset,
            alignment,
            ends_unit: false,
            bit_fields: Vec::new(),
        });
        self.members.push(Member { name, ty, field, bits: None });
    }

    /// A bit-field never straddles a unit of its type, and one of width 0 ends the unit.
    pub fn add_bits(&mut self, name: Option<Name>, ty: CType, unit: IntType, width: u32) {
        let unit_bits = u64::from(unit.bits());
        let fits = width > 0 && self.next % unit_bits + u64::from(width) <= unit_bits;
        let start = if fits { self.next } else { self.next.next_multiple_of(unit_bits) };
        let end = start + u64::from(width);
        // Skipped bytes stay out of the run, since they do not count when a record is passed.
        if !fits {
            let (name, ty) = (String::new(), Type::Int(unit).array_of(Extent::Fixed(0)));
            self.fields.push(Field {
                name,
                ty,
                offset: start / 8,
                alignment: None,
                ends_unit: true,
                bit_fields: Vec::new(),
            });
            self.in_run = false;
        }
        if width == 0 {
            return self.advance_to(start);
        }
        if !std::mem::replace(&mut self.in_run, true) {
            let (name, offset) = (format!("bits{}", self.fields.len()), start / 8);
            self.fields.push(Field {
                name,
                ty: Type::Void,
                offset,
                alignment: None,
                ends_unit: false,
                bit_fields: Vec::new(),
            });
        }
        let field = self.fields.len() - 1;
        let offset = self.fields[field].offset;
        let bytes = Extent::Fixed(end.div_ceil(8) - offset);
        self.fields[field].ty = Type::Int(IntType::U8).array_of(bytes);
        self.advance_to(end);
        if let Some(text) = name.as_deref() {
            self.fields[field].bit_fields.push(text.into());
            self.alignment = self.alignment.max(unit.bytes());
            let bits = Some(BitRange { start: start - offset * 8, width });
            self.members.push(Member { name, ty, field, bits });
        }
    }

    /// `least` is the alignment that the record itself asks for.
    pub fn finish(mut self, least: u64) -> Built {
        self.alignment = self.alignment.max(least);
        let size = self.bytes().next_multiple_of(self.alignment);
        (self.members, self.fields, size, self.alignment)
    }
}
