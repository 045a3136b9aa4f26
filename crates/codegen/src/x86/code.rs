//! Machine code: one list of steps for each function, in SSA over virtual registers.
//!
//! Every edge but a loop's own goes forward, and a loop is a contiguous run of steps. Allocation
//! fills in the locations and adds moves, but keeps the virtual registers for the checker.

use rustc_hash::FxHashMap;
use scoplab_ir::{IdVec, Span, define_id};
use smallvec::SmallVec;

use super::register::{Class, Register, RegisterSet};
use crate::low::{LoopNotes, SlotId, Type};

define_id!(
    /// A virtual register.
    Virtual
);
define_id!(
    /// Names a step that edges lead to.
    Label
);

#[derive(Default)]
pub(super) struct Code {
    pub steps: Vec<Step>,
    pub virtuals: IdVec<Virtual, VirtualData>,
    /// The parameters of each label, with their locations.
    pub labels: IdVec<Label, Vec<Placed>>,
    /// The room that calls need for their arguments.
    pub outgoing_bytes: u32,
    pub outgoing_alignment: u32,
    /// Whether it moves the stack pointer, so that `rbp` must hold the frame.
    pub has_dynamic_stack: bool,
    /// In the order of their jumps.
    pub tables: Vec<JumpTable>,
}

pub(super) struct JumpTable {
    pub name: String,
    /// Positions among the edges that follow its jump.
    pub entries: Vec<usize>,
}

pub(super) struct VirtualData {
    pub ty: Type,
    /// No step defines a constant: it is made anew wherever it is missing.
    pub constant: Option<Known>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Known {
    Integer(i64),
    /// A vector register of zeros.
    Zero,
    AddressOf(Base),
    ContentOf(Base),
}

impl Code {
    pub fn class(&self, value: Virtual) -> Class {
        Class::of(self.virtuals[value].ty)
    }

    pub fn is_constant(&self, value: Virtual) -> bool {
        self.virtuals[value].constant.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Location {
    Unassigned,
    Register(Register),
    /// The piece of the frame that belongs to this virtual register.
    Spill(Virtual),
    Constant(Virtual),
    /// Pieces of the frame that help to order the moves of one edge.
    Scratch(u8),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub value: Virtual,
    pub location: Location,
}

impl Placed {
    pub fn new(value: Virtual) -> Placed {
        Placed { value, location: Location::Unassigned }
    }

    pub fn at(value: Virtual, register: Register) -> Placed {
        Placed { value, location: Location::Register(register) }
    }

    pub fn register(&self) -> Option<Register> {
        if let Location::Register(register) = self.location { Some(register) } else { None }
    }
}

pub(super) struct Step {
    pub kind: StepKind,
    pub span: Span,
}

pub(super) enum StepKind {
    Instruction(Instruction),
    Pinned(Box<Pinned>),
    /// Leaves the flags alone.
    Move(Move),
    Label(Label),
    Jump(Edge),
    /// Enters a loop, whose label comes right after.
    Loop(Edge, Box<LoopNotes>),
    /// Ends a loop. Its moves come first, and its results are then where its parameters are.
    Repeat(Edge, Vec<Placed>),
}

#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub target: Label,
    pub arguments: Vec<Virtual>,
    pub condition: Option<Condition>,
    pub moves: Vec<Move>,
    /// The moves do no harm if the edge is not taken, and so come before the jump.
    pub moves_first: bool,
    /// One of the ways that the indirect jump before it may take. A trap follows the last.
    pub is_case: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub from: Location,
    pub to: Location,
    pub ty: Type,
}

/// A condition code, with its opposite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Condition(pub &'static str, pub &'static str);

impl Condition {
    pub fn negated(self) -> Condition {
        Condition(self.1, self.0)
    }
}

/// Instructions that work on particular registers.
pub(super) struct Pinned {
    pub kind: PinnedKind,
    pub inputs: Vec<Placed>,
    pub outputs: Vec<Placed>,
    /// Includes the outputs.
    pub clobbers: RegisterSet,
    pub code: Vec<Instruction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PinnedKind {
    Plain,
    Call,
    Return,
    Trap,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Instruction {
    /// As Intel spells it.
    pub mnemonic: String,
    /// In Intel's order.
    pub operands: Vec<Operand>,
    /// What the written operand must hold beforehand.
    pub tied: Option<Virtual>,
    /// The first two values that it reads may change places.
    pub commutes: bool,
    pub effect: Effect,
    pub reads_flags: bool,
    /// How its last operand, a mask register, picks the lanes that it writes.
    pub masking: Option<Masking>,
}

/// What an instruction is there for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Effect {
    #[default]
    Result,
    Flags,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Masking {
    Merge,
    Zero,
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    Value { placed: Placed, bytes: u32, role: Role },
    Memory { address: Address, bytes: u32, broadcast: Option<u8> },
    Immediate(i64),
    Register(Register, u32),
    Callee { symbol: String, is_local: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Read,
    /// May be read from memory.
    ReadAnywhere,
    Write,
}

#[derive(Clone, Debug)]
pub(super) struct Address {
    pub fixed: Option<Base>,
    pub base: Option<Placed>,
    pub index: Option<(Placed, u8)>,
    /// 8, unless the index is a vector.
    pub index_bytes: u32,
    pub displacement: i64,
}

/// An address that is known once the frame is laid out, or the program loaded.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Slot(SlotId),
    /// The arguments that a call gets on the stack, and the first byte after them.
    Outgoing,
    AfterOutgoing,
    /// The arguments that the function got on the stack.
    Incoming,
    Symbol(String),
    /// The entry of the global offset table that holds a symbol's address.
    Table(String),
    /// The entries that tell `__tls_get_addr` of a thread-local symbol.
    ThreadTable(String),
    Pool(usize),
}

impl Address {
    pub fn of(fixed: Base, displacement: i64) -> Address {
        Address { fixed: Some(fixed), base: None, index: None, index_bytes: 8, displacement }
    }

    pub fn from(base: Virtual, displacement: i64) -> Address {
        Address {
            fixed: None,
            base: Some(Placed::new(base)),
            index: None,
            index_bytes: 8,
            displacement,
        }
    }
}

macro_rules! operand_values {
    ($name:ident, $iter:ident, $as_ref:ident $(, $mutable:tt)?) => {
        /// The virtual registers among the operands, those in addresses too.
        pub fn $name(&$($mutable)? self) -> impl Iterator<Item = (&$($mutable)? Placed, Role)> {
            self.operands.$iter().flat_map(|operand| match operand {
                Operand::Value { placed, role, .. } => [Some((placed, *role)), None],
                Operand::Memory { address, .. } => [
                    address.base.$as_ref().map(|base| (base, Role::Read)),
                    address.index.$as_ref().map(|(index, _)| (index, Role::Read)),
                ],
                _ => [None, None],
            }).flatten()
        }
    };
}

impl Instruction {
    pub fn new(mnemonic: impl Into<String>, operands: impl IntoIterator<Item = Operand>) -> Self {
        Instruction {
            mnemonic: mnemonic.into(),
            operands: operands.into_iter().collect(),
            ..Default::default()
        }
    }

    operand_values!(values, iter, as_ref);
    operand_values!(values_mut, iter_mut, as_mut, mut);

    pub fn written(&self) -> Option<Placed> {
        self.values().find(|(_, role)| *role == Role::Write).map(|(placed, _)| *placed)
    }
}

impl StepKind {
    pub fn edge(&self) -> Option<&Edge> {
        match self {
            StepKind::Jump(edge) | StepKind::Loop(edge, _) | StepKind::Repeat(edge, _) => {
                Some(edge)
            }
            _ => None,
        }
    }

    /// The virtual registers that it reads, each with whether it must be in a register.
    pub fn uses(&self) -> SmallVec<[(Virtual, bool); 6]> {
        match self {
            StepKind::Instruction(instruction) => {
                let reads = instruction.values().filter(|(_, role)| *role != Role::Write);
                let reads = reads.map(|(placed, role)| (placed.value, role == Role::Read));
                instruction.tied.map(|value| (value, false)).into_iter().chain(reads).collect()
            }
            StepKind::Pinned(pinned) => {
                pinned.inputs.iter().map(|input| (input.value, false)).collect()
            }
            _ => self
                .edge()
                .iter()
                .flat_map(|edge| &edge.arguments)
                .map(|&value| (value, false))
                .collect(),
        }
    }

    pub fn definitions(&self, labels: &IdVec<Label, Vec<Placed>>) -> SmallVec<[Placed; 2]> {
        match self {
            StepKind::Instruction(instruction) => instruction.written().into_iter().collect(),
            StepKind::Pinned(pinned) => pinned.outputs[..].into(),
            StepKind::Label(label) | StepKind::Loop(Edge { target: label, .. }, _) => {
                labels[*label][..].into()
            }
            StepKind::Repeat(_, results) => results[..].into(),
            StepKind::Move(_) | StepKind::Jump(_) => SmallVec::new(),
        }
    }

    pub fn falls_through(&self) -> bool {
        match self {
            StepKind::Pinned(pinned) => matches!(pinned.kind, PinnedKind::Plain | PinnedKind::Call),
            StepKind::Jump(edge) | StepKind::Repeat(edge, _) => {
                edge.condition.is_some() || edge.is_case
            }
            _ => true,
        }
    }
}

/// The constants that lie in memory, as the bits of their lanes.
#[derive(Default)]
pub(super) struct Pool {
    pub entries: Vec<(Type, Vec<i64>)>,
    /// How many the file has so far.
    pub jump_tables: u32,
    positions: FxHashMap<(Type, Vec<i64>), usize>,
}

impl Pool {
    pub fn intern(&mut self, ty: Type, lanes: Vec<i64>) -> Base {
        Base::Pool(*self.positions.entry((ty, lanes)).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            self.entries.len() - 1
        }))
    }
}
