//! Variables, the addresses of places, and copies of whole objects.

use scoplab_ir::{self as ir, ExprKind, Id, PlaceKind, VarId};

use super::roots::Root;
use super::{Lowering, for_each_scalar, kind_of, machine_type};
use crate::Machine;
use crate::low::*;

/// Larger objects are copied by a call.
const LARGEST_COPIED_IN_LINE: u64 = 128;
/// Larger variables are allocated when declared, so that frame offsets stay small.
const LARGEST_SLOT: u64 = 1 << 24;
/// So are all that would make the frame larger than this.
const LARGEST_FRAME: u64 = 1 << 29;
const CACHE_LINE: u64 = 64;

/// Where an object lies.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub address: Value,
    pub origin: Origin,
}

impl Location {
    pub fn at(address: Value) -> Location {
        Location { address, origin: Origin::default() }
    }

    pub fn access(self, ty: &ir::Type, offset: u64) -> Access {
        let (ty, narrow) = machine_type(ty);
        Access { narrow, ..Access::new(self.address, offset as i32, ty, self.origin) }
    }
}

impl Lowering<'_> {
    pub(super) fn declare(&mut self, id: VarId) -> Location {
        let ir::Variable { ty, alignment, .. } = &self.frame.body.variables[id];
        let alignment = alignment.unwrap_or(1).max(ty.alignment(&self.program.records));
        let escapes = self.frame.survey.escaping.contains(&id);
        let fits = |&size: &u64| {
            size + alignment <= LARGEST_SLOT
                && (ty.is_scalar() || self.bytes_in_scope < LARGEST_FRAME)
        };
        let size = ty.fixed_size(&self.program.records).filter(fits);
        let mut location =
            self.new_location(size.unwrap_or(0), size.map_or(1, |_| alignment), escapes);
        if size.is_none() {
            self.saved_stacks.extend(self.builder.intrinsic(Intrinsic::SaveStack, &[]));
            let bytes = self.size_of(ty);
            let slack = alignment.saturating_sub(CACHE_LINE) as i64;
            let bytes = self.builder.with_bits(Opcode::Add, bytes, slack);
            location.address =
                self.builder.intrinsic(Intrinsic::Allocate, &[bytes]).unwrap_or(bytes);
            if slack > 0 {
                let last = self.builder.with_bits(Opcode::Add, location.address, slack);
                location.address = self.builder.with_bits(Opcode::And, last, -(alignment as i64));
            }
        }
        self.frame.variables.insert(id, location);
        location
    }

    /// A nameless variable, padded to whole registers.
    pub(super) fn temporary(&mut self, ty: &ir::Type) -> Location {
        let records = &self.program.records;
        self.new_location(ty.size(records).0.next_multiple_of(8), ty.alignment(records), false)
    }

    /// Lets later variables use the bytes of all but the first `kept` slots in scope.
    pub(super) fn end_scope(&mut self, kept: usize) {
        let slots = &mut self.builder.body.slots;
        let next = SlotId::from_index(slots.len());
        for slot in self.in_scope.drain(kept..) {
            slots[slot].scope_end = Some(next);
            self.bytes_in_scope -= slots[slot].size + u64::from(slots[slot].alignment);
        }
    }

    /// Inlining repeats variables, so a slot's number stands for its variable.
    pub(super) fn new_location(&mut self, size: u64, alignment: u64, escapes: bool) -> Location {
        let alignment = alignment.max(match size {
            0..16 => 8,
            16..256 => 16,
            _ => CACHE_LINE,
        });
        let (slot, address) = self.builder.slot(size, alignment as u32);
        self.in_scope.push(slot);
        self.bytes_in_scope += size + alignment;
        self.declared.push((slot, escapes));
        let object = Object::Local { variable: VarId(slot.0), escapes };
        Location { address, origin: Origin { object, ..Origin::default() } }
    }

    pub(super) fn variable(&mut self, id: VarId) -> Location {
        self.frame.variables.get(&id).copied().unwrap_or_else(|| self.declare(id))
    }

    pub(super) fn place(&mut self, place: &ir::Place) -> Location {
        let address = self.address(place);
        let root = self.frame.survey.roots.of_place(place);
        let class = match self.optimized_block {
            Some(block) => place.alias_class.map(|class| (block, class)),
            None => self.restrict_class(root),
        };
        let kind = kind_of(&place.ty).filter(|_| self.keeps_types_apart);
        let member = self.member_of(place).filter(|_| self.keeps_types_apart);
        Location {
            address,
            origin: Origin {
                object: self.object_at(root),
                class,
                kind,
                member,
                volatile: place.volatile,
            },
        }
    }

    fn member_of(&self, place: &ir::Place) -> Option<(ir::RecordId, bool)> {
        let is_array = |ty: &ir::Type| matches!(ty, ir::Type::Array(..));
        match &place.kind {
            PlaceKind::Field(record, _)
                if let ir::Type::Record(id) = record.ty
                    && self.program.records[id].fields.iter().any(|it| is_array(&it.ty)) =>
            {
                Some((id, is_array(&place.ty)))
            }
            PlaceKind::Field(whole, _) | PlaceKind::Element(whole, _) => self.member_of(whole),
            _ => None,
        }
    }

    pub(super) fn address(&mut self, place: &ir::Place) -> Value {
        match &place.kind {
            PlaceKind::Variable(id) => self.variable(*id).address,
            PlaceKind::Global(id) => {
                let symbol = self.builder.constant(Type::I64, Constant::Global(*id));
                let has_threads = self.builder.target.machine != Machine::Wasm;
                match self.program.globals[*id].attributes.thread_local && has_threads {
                    true => self.builder.op(Opcode::ThreadLocal, Type::I64, &[symbol]),
                    false => symbol,
                }
            }
            PlaceKind::Element(array, index) => {
                let first = self.address(array);
                self.advanced(first, index, &place.ty)
            }
            PlaceKind::Pointee(pointer, index) => {
                let first = self.expr(pointer);
                self.advanced(first, index, &place.ty)
            }
            PlaceKind::Field(record, position) => {
                let start = self.address(record);
                let ir::Type::Record(id) = record.ty else { return start };
                let offset = self.program.records[id].fields[*position].offset;
                self.builder.with_bits(Opcode::Add, start, offset as i64)
            }
        }
    }

    pub(super) fn advanced(
        &mut self,
        pointer: Value,
        index: &ir::Expr,
        element: &ir::Type,
    ) -> Value {
        let count = self.expr(index);
        let (count, size) =
            (self.converted(count, &index.ty, &ir::Type::LONG), self.size_of(element));
        let bytes = self.builder.binary(Opcode::Multiply, count, size);
        self.builder.binary(Opcode::Add, pointer, bytes)
    }

    pub(super) fn size_of(&mut self, ty: &ir::Type) -> Value {
        let (constant, extents) = ty.size(&self.program.records);
        let mut size = self.builder.long(constant as i64);
        for extent in extents {
            let read = self.frame.body.read(extent, self.builder.span);
            let count = self.expr(&read.cast(ir::Type::LONG));
            size = self.builder.binary(Opcode::Multiply, count, size);
        }
        size
    }

    fn object_at(&self, root: Root) -> Object {
        let known = match root {
            Root::Parameter(id) => self.frame.pointees.get(&id).copied(),
            Root::Local(id) => self.frame.variables.get(&id).map(|location| location.origin.object),
            Root::Global(id) if self.program.globals[id].read_only => Some(Object::ReadOnly),
            Root::Global(id) => Some(Object::Global(id)),
            Root::Nothing | Root::Unknown => None,
        };
        known.unwrap_or_default()
    }

    pub(super) fn pointee_of(&self, pointer: &ir::Expr) -> Object {
        self.object_at(self.frame.survey.roots.of_pointer(pointer))
    }

    /// Evaluates `value`, then `target`, and assigns.
    pub(super) fn assign_expr(
        &mut self,
        value: &ir::Expr,
        target: impl FnOnce(&mut Self) -> Location,
    ) {
        match &value.kind {
            ExprKind::Load(source) if !value.ty.is_scalar() => {
                let (from, to) = (self.place(source), target(self));
                self.copy(to, from, &value.ty);
            }
            _ => {
                let (computed, to) = (self.expr(value), target(self));
                self.builder.store(to.access(&value.ty, 0), computed);
            }
        }
    }

    pub(super) fn copy(&mut self, to: Location, from: Location, ty: &ir::Type) {
        let Some(parts) = self.parts_of(ty) else {
            let size = self.size_of(ty);
            self.builder.intrinsic(Intrinsic::Copy, &[to.address, from.address, size]);
            return;
        };
        for (offset, part) in parts {
            let value = self.builder.load(from.access(&part, offset));
            self.builder.store(to.access(&part, offset), value);
        }
    }

    pub(super) fn zero(&mut self, place: &ir::Place) {
        let location = self.place(place);
        let Some(parts) = self.parts_of(&place.ty) else {
            let size = self.size_of(&place.ty);
            self.builder.intrinsic(Intrinsic::Zero, &[location.address, size]);
            return;
        };
        for (offset, part) in parts {
            let access = location.access(&part, offset);
            let zero = self.builder.bits(access.ty, 0);
            self.builder.store(access, zero);
        }
    }

    /// Scalars that cover a small object once: its own where they can, with integers between.
    pub(super) fn parts_of(&self, ty: &ir::Type) -> Option<Vec<(u64, ir::Type)>> {
        use ir::IntType::{U8, U16, U32, U64};
        let records = &self.program.records;
        let size = ty.fixed_size(records).filter(|&size| size <= LARGEST_COPIED_IN_LINE)?;
        let mut scalars = Vec::new();
        for_each_scalar(records, ty, false, &mut |offset, scalar| {
            scalars.push((offset, scalar.clone()))
        });
        if scalars.len() > 16 {
            scalars.clear();
        }
        let (mut parts, mut offset) = (Vec::new(), 0);
        while offset < size {
            let starts = scalars.iter().map(|scalar| scalar.0);
            let gap = starts.filter(|&start| start > offset).min().unwrap_or(size) - offset;
            let filler = [U64, U32, U16].into_iter().find(|int| int.bytes() <= gap).unwrap_or(U8);
            let own = scalars.iter().find(|scalar| scalar.0 == offset);
            let part = own.map_or(ir::Type::Int(filler), |scalar| scalar.1.clone());
            let end = offset + part.size(records).0;
            parts.push((offset, part));
            offset = end;
        }
        Some(parts)
    }
}
