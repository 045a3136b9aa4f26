//! The layout of a stack frame, and the code that builds it and takes it down.
//!
//! From the bottom up: outgoing arguments, spills, variables, saved registers, the return address.
//! Offsets count from `rsp`, or from a copy of it in `rbp` if the function moves `rsp`.
//!
//! An unwinder finds the caller from the *canonical frame address*, which is where the incoming
//! arguments start. Directives say how to compute it after each instruction that changes that.

use std::collections::BTreeMap;

use scoplab_ir::IdVec;
use scoplab_lean::LeanSort;

use crate::low::{Slot, SlotId, SlotLayout};
use crate::x86::code::*;
use crate::x86::register::{Class, Register, RegisterSet};

const STACK_ALIGNMENT: u64 = 16;
const IN_R11: &str = ".cfi_def_cfa %r11, 0";

/// An instruction, and the directives for the unwinder that follow it.
pub(super) type FrameStep = (Instruction, String);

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
        pieces.lean_sort_by_key(|bytes| **bytes);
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

    /// Whether it leaves the stack and the caller's registers alone.
    pub fn is_empty(&self) -> bool {
        self.size == 0 && self.saved.count() == 0
    }

    pub fn prologue(&self) -> Vec<FrameStep> {
        let (rsp, r11) = (|| register(Register::RSP), || register(Register::R11));
        let mut code = Vec::new();
        let mut add = |mnemonic: &str, operands: &[Operand], unwinding| {
            code.push((Instruction::new(mnemonic, operands.to_vec()), unwinding))
        };
        for (saved, offset) in self.saved.iter().zip((16..).step_by(8)) {
            let place = format!("{}; .cfi_offset %{}, -{offset}", below(offset), saved.name(8));
            add("push", &[register(saved)], place);
        }
        let size = [rsp(), Operand::Immediate(self.size)];
        if let Some((alignment, kept)) = self.realignment {
            add("lea", &[r11(), at(Register::RSP, self.above(), 0)], IN_R11.into());
            add("sub", &size, String::new());
            add("and", &[rsp(), Operand::Immediate(-(alignment as i64))], String::new());
            add("mov", &[at(Register::RSP, kept, 8), r11()], kept_at(Register::RSP, kept));
        } else if self.size > 0 {
            add("sub", &size, below(self.size + self.above()));
        }
        if self.base != Register::RSP {
            let unwinding = match self.realignment {
                Some((_, kept)) => kept_at(self.base, kept),
                None => ".cfi_def_cfa_register %rbp".into(),
            };
            add("mov", &[register(self.base), rsp()], unwinding);
        }
        code
    }

    /// A register's slot stays valid after its `pop`, because signals spare 128 bytes below `rsp`.
    pub fn epilogue(&self) -> Vec<FrameStep> {
        let on_rsp = |mnemonic, source| {
            let unwinding = format!(".cfi_def_cfa %rsp, {}", self.above());
            (Instruction::new(mnemonic, [register(Register::RSP), source]), unwinding)
        };
        let mut code = match self.realignment {
            Some(_) => vec![
                (self.incoming(Register::R11), IN_R11.into()),
                on_rsp("lea", at(Register::R11, -self.above(), 0)),
            ],
            None if self.base != Register::RSP => vec![on_rsp("lea", self.at(self.size, 0))],
            None if self.size > 0 => vec![on_rsp("add", Operand::Immediate(self.size))],
            None => Vec::new(),
        };
        for (saved, popped) in self.saved.iter().rev().zip(1..) {
            code.push((
                Instruction::new("pop", [register(saved)]),
                below(self.above() - 8 * popped),
            ));
        }
        code.push((Instruction::new("ret", []), String::new()));
        code
    }
}

/// `rsp` lies this far below the canonical frame address.
fn below(offset: i64) -> String {
    format!(".cfi_def_cfa_offset {offset}")
}

/// The canonical frame address lies in memory. No directive says so, hence these bytes:
/// `DW_CFA_def_cfa_expression`, a length, `DW_OP_breg`, the offset in LEB128, and `DW_OP_deref`.
fn kept_at(base: Register, offset: i64) -> String {
    let (length, number) =
        ((offset | 1).ilog2() / 7 + 2, if base == Register::RSP { 7 } else { 6 });
    let mut text = format!(".cfi_escape 15, {}, {}", length + 2, 0x70 + number);
    for group in 0..length - 1 {
        text += &format!(", {}", offset >> (7 * group) & 0x7F | 0x80);
    }
    text + ", 0, 6"
}

/// Memory relative to a register that no virtual one stands for.
pub(super) fn at(base: Register, displacement: i64, bytes: u32) -> Operand {
    let address = Address {
        base: Some(Placed::at(Virtual(0), base)),
        ..Address::from(Virtual(0), displacement)
    };
    Operand::Memory { address, bytes, broadcast: None }
}
