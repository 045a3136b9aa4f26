//! From allocated steps to instructions on real registers and frame offsets.

use super::frame::{Frame, at};
use crate::Cpu;
use crate::x86::code::*;
use crate::x86::register::{Class, Register};
use crate::x86::select::vector_move;

pub(super) struct Resolver<'a> {
    pub code: &'a Code,
    pub frame: Frame,
    pub cpu: Cpu,
}

impl Resolver<'_> {
    pub fn instruction(&self, instruction: &Instruction) -> Instruction {
        let operands = instruction.operands.iter().map(|operand| match operand {
            Operand::Value { placed, bytes, .. } => self.location(placed.location, *bytes),
            Operand::Memory { address, bytes, broadcast } => Operand::Memory {
                address: self.address(address.clone()),
                bytes: *bytes,
                broadcast: *broadcast,
            },
            other => other.clone(),
        });
        Instruction {
            masking: instruction.masking,
            ..Instruction::new(instruction.mnemonic.clone(), operands)
        }
    }

    fn address(&self, address: Address) -> Address {
        let (base, offset) = match address.fixed {
            Some(Base::Slot(slot)) => (self.frame.base, self.frame.slots[slot]),
            Some(Base::Outgoing) => (Register::RSP, 0),
            Some(Base::AfterOutgoing) => (Register::RSP, self.frame.after_outgoing),
            _ => return address,
        };
        let base = Some(Placed::at(Virtual(0), base));
        Address { fixed: None, base, displacement: address.displacement + offset, ..address }
    }

    fn fixed(&self, base: &Base, bytes: u32) -> Operand {
        Operand::Memory {
            address: self.address(Address::of(base.clone(), 0)),
            bytes,
            broadcast: None,
        }
    }

    fn known(&self, location: Location) -> Option<&Known> {
        let Location::Constant(value) = location else { return None };
        self.code.virtuals[value].constant.as_ref()
    }

    fn location(&self, location: Location, bytes: u32) -> Operand {
        match (location, self.known(location)) {
            (Location::Register(register), _) => Operand::Register(register, bytes),
            (_, Some(Known::ContentOf(base))) => self.fixed(base, bytes),
            _ => self.frame.at(self.frame.spills[&location], bytes),
        }
    }

    pub fn copy(&self, &Move { from, to, ty }: &Move) -> Instruction {
        let vex =
            |mnemonic: &str| format!("{}{mnemonic}", if self.cpu == Cpu::Sse2 { "" } else { "v" });
        let target = |bytes| self.location(to, bytes);
        match (self.known(from), from, to) {
            (Some(&Known::Integer(value)), ..) => {
                let mnemonic = if (i32::MIN.into()..=u32::MAX.into()).contains(&value) {
                    "mov"
                } else {
                    "movabs"
                };
                let bytes = if u32::try_from(value).is_ok() { 4 } else { 8 };
                let value = if bytes == 4 { (value as i32).into() } else { value };
                Instruction::new(mnemonic, [target(bytes), Operand::Immediate(value)])
            }
            (Some(Known::Zero), ..) => Instruction::new(
                vex("xorps"),
                vec![target(16); if self.cpu == Cpu::Sse2 { 2 } else { 3 }],
            ),
            (Some(Known::AddressOf(Base::Incoming)), _, Location::Register(register)) => {
                self.frame.incoming(register)
            }
            (Some(Known::AddressOf(base)), ..) => {
                Instruction::new("lea", [target(8), self.fixed(base, 0)])
            }
            _ if Class::of(ty) == Class::Mask => {
                Instruction::new("kmovq", [target(8), self.location(from, 8)])
            }
            _ if Class::of(ty) == Class::General => {
                Instruction::new("mov", [target(8), self.location(from, 8)])
            }
            (_, Location::Register(_), Location::Register(_)) => {
                Instruction::new(vex("movaps"), [to, from].map(|it| self.location(it, ty.bytes())))
            }
            _ => Instruction::new(
                vex(vector_move(ty.bytes())),
                [to, from].map(|it| self.location(it, ty.bytes())),
            ),
        }
    }
}

/// One `lea` for a copy and an addition to it. Nothing reads the flags of an addition.
pub(super) fn three_operand_sum(copy: &Move, sum: &Instruction) -> Option<Instruction> {
    let (Location::Register(source), Location::Register(target)) = (copy.from, copy.to) else {
        return None;
    };
    let [Operand::Register(written, bytes), addend] = &sum.operands[..] else { return None };
    let mut memory = at(source, 0, 0);
    let Operand::Memory { address, .. } = &mut memory else { return None };
    match *addend {
        _ if sum.mnemonic != "add" || *written != target => return None,
        Operand::Immediate(value) => address.displacement = value,
        Operand::Register(index, _) if index != target => {
            address.index = Some((Placed::at(Virtual(0), index), 1))
        }
        _ => return None,
    }
    Some(Instruction::new("lea", [Operand::Register(target, *bytes), memory]))
}
