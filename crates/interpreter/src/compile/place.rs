//! Addresses, loads and stores.

use scoplab_ir::{Expr, ExprKind, FloatType, IntType, Place, PlaceKind, Span, Type, VarId};

use super::{Compiler, Mode, Storage};
use crate::code::{Location, MachineOp, Op, Reg};
use crate::memory::global_address;
use crate::scalar::Scalar;

impl Compiler<'_> {
    /// The variable that a place is, if it lives in a register.
    pub(super) fn in_register(&self, place: &Place) -> Option<VarId> {
        place.as_variable().filter(|&variable| self.storage[variable] != Storage::Memory)
    }

    pub(super) fn address(&mut self, place: &Place) -> Reg {
        match &place.kind {
            PlaceKind::Variable(variable) => self.home(*variable),
            PlaceKind::Global(global) => self.constant(global_address(*global)),
            PlaceKind::Element(array, index) => {
                let base = self.address(array);
                self.advance(base, index, &place.ty)
            }
            PlaceKind::Pointee(pointer, index) => {
                let base = self.value(pointer);
                self.advance(base, index, &place.ty)
            }
            PlaceKind::Field(record, position) => {
                let base = self.address(record);
                let Type::Record(id) = record.ty else { return base };
                match self.program.records[id].fields[*position].offset {
                    0 => base,
                    offset => {
                        let offset = self.constant(offset);
                        self.add_product(base, &[offset], place.span)
                    }
                }
            }
        }
    }

    /// The address `index` elements after `base`.
    pub(super) fn advance(&mut self, base: Reg, index: &Expr, element: &Type) -> Reg {
        if index.as_int() == Some(0) {
            return base;
        }
        let mut factors = self.size_factors(element, index.span);
        factors.push(self.value(index));
        self.add_product(base, &factors, index.span)
    }

    /// The constant factor of a type's size, then its variable extents.
    pub(super) fn size_factors(&mut self, ty: &Type, span: Span) -> Vec<Reg> {
        let (bytes, extents) = ty.size(&self.program.records);
        let mut factors = vec![self.constant(bytes)];
        for extent in extents {
            factors.push(self.load(&self.body.place(extent, span), None));
        }
        factors
    }

    pub(super) fn size(&mut self, ty: &Type, span: Span) -> Reg {
        match self.size_factors(ty, span).as_slice() {
            [bytes] => *bytes,
            factors => {
                let zero = self.constant(0);
                self.add_product(zero, factors, span)
            }
        }
    }

    fn add_product(&mut self, base: Reg, factors: &[Reg], span: Span) -> Reg {
        let mut three = [self.constant(1); 3];
        let (first, rest) = factors.split_at(factors.len().min(3));
        three[..first.len()].copy_from_slice(first);
        if !rest.is_empty() {
            let zero = self.constant(0);
            three[2] = self.add_product(zero, &factors[2..], span);
        }
        let sum = self.temporary();
        self.emit(Op::Offset(sum, base, three), span);
        sum
    }

    /// The operands of an access to a scalar in memory.
    fn location(&mut self, place: &Place, write: bool) -> Location {
        self.require_rows(place);
        let location = match &place.kind {
            PlaceKind::Element(array, index) => {
                Location { base: self.address(array), index: self.value(index) }
            }
            PlaceKind::Pointee(pointer, index) => {
                Location { base: self.value(pointer), index: self.value(index) }
            }
            _ => Location { base: self.address(place), index: self.constant(0) },
        };
        if self.mode == Mode::Traced || self.may_conflict(place) {
            self.trace(place, location, write);
        }
        location
    }

    /// The address of a record. It conflicts as its first byte would.
    fn record(&mut self, place: &Place, write: bool) -> Reg {
        self.require_rows(place);
        let base = self.address(place);
        if self.may_conflict(place) {
            let index = self.constant(0);
            self.trace(place, Location { base, index }, write);
        }
        base
    }

    fn trace(&mut self, place: &Place, location: Location, write: bool) {
        let bytes = Scalar::of(&place.ty).bytes() as u8;
        let name = self.code.names.len() as u32;
        self.code.names.push(self.root_name(place).into());
        self.emit_machine(MachineOp::Trace { location, bytes, write, name }, place.span);
    }

    /// The variable from which a place is reached.
    fn root_name(&self, place: &Place) -> &str {
        let mut pointer = match &place.kind {
            PlaceKind::Variable(variable) => return &self.body.variables[*variable].name,
            PlaceKind::Global(global) => return &self.program.globals[*global].name,
            PlaceKind::Element(base, _) | PlaceKind::Field(base, _) => return self.root_name(base),
            PlaceKind::Pointee(pointer, _) => pointer,
        };
        loop {
            match &pointer.kind {
                ExprKind::Cast(inner) | ExprKind::PointerAdd(inner, _) => pointer = inner,
                ExprKind::Load(holder) | ExprKind::Address(holder) => {
                    return self.root_name(holder);
                }
                _ => return "unnamed",
            }
        }
    }

    /// The register with a scalar's value, which may be `wanted`, or with a record's address.
    pub(super) fn load(&mut self, place: &Place, wanted: Option<Reg>) -> Reg {
        if let Some(variable) = self.in_register(place) {
            if self.storage[variable] == Storage::FlaggedRegister && !self.lenient {
                let flag = self.flag(variable);
                self.emit(Op::RequireValue(flag, variable), place.span);
            }
            return self.home(variable);
        }
        if !place.ty.is_scalar() {
            return self.record(place, false);
        }
        let (location, lenient) = (self.location(place, false), self.lenient);
        let result = wanted.unwrap_or_else(|| self.temporary());
        let op = match Scalar::of(&place.ty) {
            Scalar::Int(IntType::I32) => Op::LoadInt(result, location, lenient),
            Scalar::Float(FloatType::F32) => Op::Load(IntType::U32, result, location, lenient),
            Scalar::Int(int) if int.bytes() < 8 => Op::Load(int, result, location, lenient),
            _ => Op::Load8(result, location, lenient),
        };
        self.emit(op, place.span);
        result
    }

    /// `value` holds a scalar, or the address of a record.
    pub(super) fn store(&mut self, place: &Place, value: Reg) {
        if let Some(variable) = self.in_register(place) {
            let home = self.home(variable);
            if home != value {
                self.emit(Op::Move(home, value), place.span);
            }
            if self.storage[variable] == Storage::FlaggedRegister {
                let flag = self.flag(variable);
                self.set(flag, 1, place.span);
            }
        } else if place.ty.is_scalar() {
            let store = match Scalar::of(&place.ty).bytes() {
                1 => Op::Store1,
                2 => Op::Store2,
                4 => Op::Store4,
                _ => Op::Store8,
            };
            let location = self.location(place, true);
            self.emit(store(location, value), place.span);
        } else {
            let (address, size) = (self.record(place, true), self.size(&place.ty, place.span));
            self.emit_machine(MachineOp::Copy(address, value, size), place.span);
        }
    }
}
