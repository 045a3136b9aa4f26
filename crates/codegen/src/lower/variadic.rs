//! The macros of `stdarg.h`.
//!
//! On x86-64 a list is that of the System V ABI: two offsets into an area where the argument
//! registers are saved, and a pointer to the arguments on the stack. On wasm it is that of
//! [`scoplab_library::variadic`].

use scoplab_ir::{self as ir, CompareOp, VariadicOp};
use scoplab_library::{variadic, wasm};

use super::Lowering;
use super::abi::{FLOAT_REGISTERS, INTEGER_REGISTERS, Way, classify};
use super::place::Location;
use crate::Machine;
use crate::build::Emit;
use crate::low::*;

/// The offsets of the two pointers in a list.
const OVERFLOW_AREA: u64 = 8;
const SAVE_AREA: u64 = 16;

/// The argument registers of one class.
struct Bank {
    /// The member of a list that holds the offset of the next one in the save area.
    member: u64,
    start: usize,
    count: usize,
    ty: Type,
}

const BANKS: [Bank; 2] = [
    Bank { member: 0, start: 0, count: INTEGER_REGISTERS, ty: Type::I64 },
    Bank {
        member: 4,
        start: 8 * INTEGER_REGISTERS,
        count: FLOAT_REGISTERS,
        ty: Type { scalar: Scalar::F64, lanes: 2 },
    },
];

impl Bank {
    fn offset(&self, register: usize) -> i64 {
        (self.start + register * self.ty.bytes() as usize) as i64
    }

    fn takes(&self, ty: Type) -> bool {
        ty.is_float() == self.ty.is_float()
    }
}

fn member(object: Value, offset: u64, ty: Type) -> Access {
    Access::new(object, offset as i32, ty, Origin::default())
}

impl Lowering<'_> {
    /// Keeps the arguments beyond the parameters where `va_arg` finds them.
    pub(super) fn receive_further(&mut self, signature: &mut Signature) {
        if self.builder.target.machine == Machine::Wasm {
            return self.copy_further(signature.parameters.len());
        }
        let area = self.new_location(BANKS[1].offset(FLOAT_REGISTERS) as u64, 16, true);
        for bank in &BANKS {
            let is_own = |it: &&Passing| matches!(it, Passing::Value(ty) if bank.takes(*ty));
            let used = signature.parameters.iter().filter(is_own).count().min(bank.count);
            // The remaining registers become parameters, whether the caller filled them or not.
            for register in used..bank.count {
                signature.parameters.push(Passing::Value(bank.ty));
                let (value, offset) = (self.builder.parameter(bank.ty), bank.offset(register));
                self.builder
                    .store(Access::new(area.address, offset as i32, bank.ty, area.origin), value);
            }
            self.first_list.push((bank.member, self.builder.bits(Type::I32, bank.offset(used))));
        }
        signature.parameters.push(Passing::Bytes { size: 0, alignment: 8 });
        let overflow = self.builder.parameter(Type::I64);
        self.first_list.extend([(OVERFLOW_AREA, overflow), (SAVE_AREA, area.address)]);
    }

    /// The next variadic call overwrites the place in which wasm passes them.
    fn copy_further(&mut self, fixed: usize) {
        let builder = &mut self.builder;
        let (count, each) = (builder.parameter(Type::I32), i64::from(wasm::ARGUMENT_BYTES));
        let count = builder.convert(count, Scalar::I64);
        let bytes = builder.with_bits(Opcode::Multiply, count, each);
        let copy = builder.intrinsic(Intrinsic::Allocate, &[bytes]).unwrap_or(bytes);
        let passed = builder.long(wasm::ARGUMENTS.into());
        builder.intrinsic(Intrinsic::Copy, &[copy, passed, bytes]);
        let next = builder.with_bits(Opcode::Add, copy, fixed as i64 * each);
        let end = builder.binary(Opcode::Add, copy, bytes);
        self.first_list = vec![(variadic::NEXT, next), (variadic::END, end)];
    }

    pub(super) fn variadic(&mut self, op: VariadicOp, call: &ir::Call) {
        let lists: Vec<Value> = call.arguments.iter().map(|list| self.expr(list)).collect();
        match op {
            VariadicOp::Start => {
                for &(offset, value) in &self.first_list {
                    self.builder.store(member(lists[0], offset, self.builder.ty(value)), value);
                }
            }
            VariadicOp::Next => {
                let Some(place) = &call.result else { return };
                let (argument, to) = (self.next_argument(lists[0], &place.ty), self.place(place));
                self.copy(to, argument, &place.ty);
            }
            VariadicOp::Copy => {
                let Some(ty) = call.arguments[0].ty.element() else { return };
                self.copy(Location::at(lists[0]), Location::at(lists[1]), ty);
            }
            VariadicOp::End => {}
        }
    }

    fn next_argument(&mut self, list: Value, ty: &ir::Type) -> Location {
        let machine = self.builder.target.machine;
        if machine == Machine::Wasm {
            let next = member(list, variadic::NEXT, Type::I64);
            let entry = self.post_increment(next, wasm::ARGUMENT_BYTES.into());
            let is_direct = ty.is_scalar();
            return Location::at(if is_direct {
                entry
            } else {
                self.builder.load(member(entry, 0, Type::I64))
            });
        }
        let pieces = match classify(self.program, machine, ty) {
            Way::Direct if ty.as_float().is_some() => vec![Type::F64],
            Way::Direct => vec![Type::I64],
            Way::Pieces(pieces) => pieces,
            Way::Memory => return self.next_on_stack(list, ty),
        };
        let mut fits = self.builder.bits(Type::I32, 1);
        for bank in &BANKS {
            let needed = pieces.iter().filter(|&&piece| bank.takes(piece)).count();
            if needed > 0 {
                let next = self.builder.load(member(list, bank.member, Type::I32));
                let last = bank.offset(bank.count - needed);
                let has_room = self.builder.compare_bits(CompareOp::LessEqual, next, last);
                fits = self.builder.binary(Opcode::And, fits, has_room);
            }
        }
        let argument = self.temporary(ty);
        self.branch(fits, &[], |this, fits| {
            let from = match fits {
                true => this.next_in_registers(list, ty, &pieces),
                false => this.next_on_stack(list, ty),
            };
            this.copy(argument, from, ty);
            Vec::new()
        });
        argument
    }

    fn next_in_registers(&mut self, list: Value, ty: &ir::Type, pieces: &[Type]) -> Location {
        let area = self.builder.load(member(list, SAVE_AREA, Type::I64));
        let mut saved = Vec::new();
        for &piece in pieces {
            let bank = &BANKS[usize::from(piece.is_float())];
            let offset =
                self.post_increment(member(list, bank.member, Type::I32), bank.ty.bytes().into());
            let offset = self.builder.convert(offset, Scalar::I64);
            let address = self.builder.binary(Opcode::Add, area, offset);
            if ty.is_scalar() {
                return Location::at(address);
            }
            saved.push(self.builder.load(member(address, 0, piece)));
        }
        self.assemble(ty, &saved)
    }

    fn next_on_stack(&mut self, list: Value, ty: &ir::Type) -> Location {
        let (records, next) = (&self.program.records, member(list, OVERFLOW_AREA, Type::I64));
        let (size, alignment) = (ty.size(records).0, ty.alignment(records) as i64);
        if alignment > 8 {
            let address = self.builder.load(next);
            let raised = self.builder.with_bits(Opcode::Add, address, alignment - 1);
            let aligned = self.builder.with_bits(Opcode::And, raised, -alignment);
            self.builder.store(next, aligned);
        }
        Location::at(self.post_increment(next, size.next_multiple_of(8) as i64))
    }

    fn post_increment(&mut self, access: Access, amount: i64) -> Value {
        let old = self.builder.load(access);
        let new = self.builder.with_bits(Opcode::Add, old, amount);
        self.builder.store(access, new);
        old
    }
}
