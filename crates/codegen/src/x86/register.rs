//! The registers, and their parts in the System V calling convention.

use crate::Cpu;
use crate::low::{Passing, Type};

/// The 16 general registers in the order of their encoding, then the 32 vector registers and
/// the 8 mask registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Register(pub u8);

pub(super) const REGISTER_COUNT: usize = 56;

/// Stands for the type of what a mask register holds.
pub(super) const MASK: Type = Type { lanes: 0, ..Type::I64 };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    General,
    Vector,
    Mask,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Vector, Class::Mask];

    pub fn of(ty: Type) -> Class {
        match ty {
            MASK => Class::Mask,
            _ if ty.is_float() || ty.is_vector() => Class::Vector,
            _ => Class::General,
        }
    }
}

impl Register {
    pub const RAX: Register = Register(0);
    pub const RCX: Register = Register(1);
    pub const RDX: Register = Register(2);
    pub const RSP: Register = Register(4);
    pub const RBP: Register = Register(5);
    pub const R11: Register = Register(11);
    pub const K1: Register = Register(49);

    pub fn vector(number: u8) -> Register {
        Register(16 + number)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn class(self) -> Class {
        match self.0 {
            ..16 => Class::General,
            16..48 => Class::Vector,
            _ => Class::Mask,
        }
    }

    /// The name of its lowest `bytes`.
    pub fn name(self, bytes: u32) -> String {
        const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
        match (self.0, bytes) {
            (48.., _) => format!("k{}", self.0 - 48),
            (16.., 64) => format!("zmm{}", self.0 - 16),
            (16.., 32) => format!("ymm{}", self.0 - 16),
            (16.., _) => format!("xmm{}", self.0 - 16),
            (8.., 1) => format!("r{}b", self.0),
            (8.., 2) => format!("r{}w", self.0),
            (8.., 4) => format!("r{}d", self.0),
            (8.., _) => format!("r{}", self.0),
            (_, 1) => format!("{}l", STEMS[self.index()].trim_end_matches('x')),
            (_, 2) => STEMS[self.index()].to_owned(),
            (_, 4) => format!("e{}", STEMS[self.index()]),
            _ => format!("r{}", STEMS[self.index()]),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct RegisterSet(u64);

impl RegisterSet {
    /// `rbx`, `rbp` and `r12` to `r15`.
    pub const CALLEE_SAVED: RegisterSet = RegisterSet(0xF028);
    pub const CALLER_SAVED: RegisterSet = RegisterSet(0xFE_FFFF_FFFF_0FC7);

    pub fn allocatable(class: Class, cpu: Cpu) -> RegisterSet {
        RegisterSet(match (class, cpu) {
            (Class::General, _) => 0xFFEF,
            (Class::Vector, Cpu::Avx512 | Cpu::Avx512Icl | Cpu::Zen4) => 0xFFFF_FFFF_0000,
            (Class::Vector, _) => 0xFFFF_0000,
            // `k0` cannot mask an instruction.
            (Class::Mask, _) => 0xFE << 48,
        })
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn with(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 | other.0)
    }

    pub fn within(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & other.0)
    }

    pub fn without(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & !other.0)
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> Option<Register> {
        (self.0 != 0).then(|| Register(self.0.trailing_zeros() as u8))
    }

    pub fn iter(self) -> impl DoubleEndedIterator<Item = Register> {
        (0..REGISTER_COUNT as u8).map(Register).filter(move |&register| self.contains(register))
    }
}

impl FromIterator<Register> for RegisterSet {
    fn from_iter<Registers: IntoIterator<Item = Register>>(registers: Registers) -> Self {
        RegisterSet(registers.into_iter().fold(0, |set, register| set | 1 << register.0))
    }
}

#[derive(Clone, Copy)]
pub(super) enum ArgumentPlace {
    Register(Register),
    /// So many bytes into the arguments on the stack.
    Stack(u32),
}

/// Where each argument goes, and how many bytes of the stack they take.
pub(super) fn argument_places(arguments: &[Passing]) -> (Vec<ArgumentPlace>, u32) {
    let mut general = [7, 6, 2, 1, 8, 9].into_iter().map(Register);
    let (mut vector, mut stack) = ((0..8).map(Register::vector), 0u32);
    let place = |passing: &Passing| {
        let (register, bytes) = match *passing {
            Passing::Value(ty) if ty.is_float() => (vector.next(), 8),
            Passing::Value(_) => (general.next(), 8),
            Passing::Bytes { size, alignment } => {
                stack = stack.next_multiple_of(alignment);
                (None, size.next_multiple_of(8))
            }
        };
        register.map(ArgumentPlace::Register).unwrap_or_else(|| {
            stack += bytes;
            ArgumentPlace::Stack(stack - bytes)
        })
    };
    (arguments.iter().map(place).collect(), stack)
}

/// The registers of at most two results.
pub(super) fn result_registers(results: &[Type]) -> Vec<Register> {
    let register = |(position, ty): (usize, &Type)| {
        let earlier = results[..position].iter().filter(|other| other.is_float() == ty.is_float());
        let registers = match ty.is_float() {
            true => [Register::vector(0), Register::vector(1)],
            false => [Register::RAX, Register::RDX],
        };
        registers[earlier.count()]
    };
    results.iter().enumerate().map(register).collect()
}
