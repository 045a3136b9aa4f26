//! The layout of a stack frame, and the code that builds it and takes it down.
//!
//! From the bottom up: outgoing arguments, spills, variables, saved registers, the return address.
//! Offsets count from `rsp`, or from a copy of it in `rbp` if the function moves `rsp`.

use std::collections::BTreeMap;

use scoplab_ir::IdVec;

use crate::low::{Slot, SlotId, SlotLayout};
use crate::x86::code::*;
use crate::x86::register::{Class, Register, RegisterSet};

const STACK_ALIGNMENT: u64 = 16;

pub(super) struct Frame {
    pub base: Register,
    pub slots: IdVec<SlotId, i64>,
    pub spills: BTreeMap<Location, i64>,
    pub after_outgoing: i64,
    saved: RegisterSet,
    size: i64,
    /// Where more alignment is wanted than the caller gives: that, and where the address of the
    /// incoming arguments is kept.
    realignment: Option<(u64, i64)>,
}

fn moves(code: &Code) -> impl Iterator<Item = &Move> {
    code.steps.iter().flat_map(|step| match &step.kind {
        StepKind::Move(copy) => std::slice::from_ref(copy),
        kind => kind.edge().map_or(&[][..], |edge| &edge.moves),
    })
}

fn register(register: Register) -> Operand {
    Operand::Register(register, 8)
}

impl Frame {
    pub fn new(code: &Code, slots: &IdVec<SlotId, Slot>) -> Frame {
        let base = if code.has_dynamic_stack { Register::RBP } else { Register::RSP };
        let (mut written, mut spills) = (RegisterSet::from_iter([base]), BTreeMap::new());
        for copy in moves(code) {
            let (class, ty) = match copy.to {
                Location::Register(register) => {
                    written.insert(register);
                    continue;
                }
                Location::Spill(owner) => (code.class(owner), code.virtuals[owner].ty),
                _ => (Class::of(copy.ty), copy.ty),
            };
            // Instructions on part of a vector register may read 16 bytes.
            let bytes = ty.bytes().max(if class == Class::Vector { 16 } else { 8 });
            let size: &mut i64 = spills.entry(copy.to).or_default();
            *size = (*size).max(bytes.into());
        }
        let defined = code.steps.iter().flat_map(|step| step.kind.definitions(&code.labels));
        let saved = written
            .with(defined.filter_map(|it| it.register()).collect())
            .within(RegisterSet::CALLEE_SAVED);

        let after_outgoing = u64::from(code.outgoing_bytes)
            .next_multiple_of(if code.has_dynamic_stack { 64 } else { 8 });
        let (mut size, mut strictest) =
            (after_outgoing, STACK_ALIGNMENT.max(code.outgoing_alignment.into()));
        let mut reserve = |bytes: u64, alignment: u64| {
            strictest = strictest.max(alignment);
            size = size.next_multiple_of(alignment) + bytes;
            (size - bytes) as i64
        };
        let mut pieces: Vec<&mut i64> = spills.values_mut().collect();
        pieces.sort_by_key(|bytes| **bytes);
        pieces.into_iter().for_each(|piece| *piece = reserve(*piece as u64, *piece as u64));
        let SlotLayout { offsets, end: size, alignment } = SlotLayout::new(slots, size);
        let slots = offsets.values().map(|&offset| offset as i64).collect();
        let strictest = strictest.max(alignment);

        let realignment =
            (strictest > STACK_ALIGNMENT).then(|| (strictest, size.next_multiple_of(8) as i64));
        let calls = code
            .steps
            .iter()
            .any(|step| matches!(&step.kind, StepKind::Pinned(it) if it.kind == PinnedKind::Call));
        let above = 8 * (saved.count() as u64 + 1);
        let size = match realignment {
            Some((_, kept)) => kept + 8,
            None if size == 0 && !calls => 0,
            None => ((size + above).next_multiple_of(STACK_ALIGNMENT) - above) as i64,
        };
        Frame {
            base,
            slots,
            spills,
            after_outgoing: after_outgoing as i64,
            saved,
            size,
            realignment,
        }
    }

    /// The bytes from the saved registers to the incoming arguments.
    fn above(&self) -> i64 {
        8 * (self.saved.count() as i64 + 1)
    }

    pub fn at(&self, displacement: i64, bytes: u32) -> Operand {
        at(self.base, displacement, bytes)
    }

    /// Puts the address of the arguments on the stack into a register.
    pub fn incoming(&self, target: Register) -> Instruction {
        match self.realignment {
            Some((_, kept)) => Instruction::new("mov", [register(target), self.at(kept, 8)]),
            None => {
                Instruction::new("lea", [register(target), self.at(self.size + self.above(), 0)])
            }
        }
    }

    pub fn prologue(&self) -> Vec<Instruction> {
        let (rsp, r11) = (|| register(Register::RSP), || register(Register::R11));
        let mut code: Vec<Instruction> =
            self.saved.iter().map(|saved| Instruction::new("push", [register(saved)])).collect();
        if self.realignment.is_some() {
            code.push(Instruction::new("lea", [r11(), at(Register::RSP, self.above(), 0)]));
        }
        if self.size > 0 {
            code.push(Instruction::new("sub", [rsp(), Operand::Immediate(self.size)]));
        }
        if let Some((alignment, kept)) = self.realignment {
            code.push(Instruction::new("and", [rsp(), Operand::Immediate(-(alignment as i64))]));
            code.push(Instruction::new("mov", [at(Register::RSP, kept, 8), r11()]));
        }
        if self.base != Register::RSP {
            code.push(Instruction::new("mov", [register(self.base), rsp()]));
        }
        code
    }

    pub fn epilogue(&self) -> Vec<Instruction> {
        let rsp = || register(Register::RSP);
        let mut code = match self.realignment {
            Some(_) => vec![
                self.incoming(Register::R11),
                Instruction::new("lea", [rsp(), at(Register::R11, -self.above(), 0)]),
            ],
            None if self.base != Register::RSP => {
                vec![Instruction::new("lea", [rsp(), self.at(self.size, 0)])]
            }
            None if self.size > 0 => {
                vec![Instruction::new("add", [rsp(), Operand::Immediate(self.size)])]
            }
            None => Vec::new(),
        };
        code.extend(
            self.saved.iter().rev().map(|saved| Instruction::new("pop", [register(saved)])),
        );
        code.push(Instruction::new("ret", []));
        code
    }
}

/// Memory relative to a register that no virtual one stands for.
pub(super) fn at(base: Register, displacement: i64, bytes: u32) -> Operand {
    let address = Address { base: Some(Placed::at(Virtual(0), base)), ..Address::from(Virtual(0), displacement) };
    Operand::Memory { address, bytes, broadcast: None }
}
