//! The bytecode. Operations name registers of the current frame, which hold the
//! [words](crate::scalar) of variables, constants and intermediate results.

use scoplab_ir::{
    BinaryOp, BitFunction, CompareOp, FloatType, FunctionId, IdVec, IntType, MathFunction, Span,
    VarId,
};

use crate::scalar::Scalar;
use crate::watch::LoopSite;

/// Sixteen bits can't leave a window of 2^16 words, so no use of a register needs a bounds check.
pub type Reg = u16;
pub const WINDOW: usize = 1 << Reg::BITS;

/// A position in [`Code::ops`].
pub type Target = u32;

#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// For each operation, what a fault in it points at.
    pub spans: Vec<Span>,
    pub calls: Vec<CallSite>,
    pub switches: Vec<SwitchTable>,
    /// The variables that traced accesses go through.
    pub names: Vec<String>,
    /// The generated loops, if they are watched.
    pub loops: Vec<LoopSite>,
    pub functions: IdVec<FunctionId, Routine>,
}

pub enum Routine {
    Compiled(Compiled),
    Library(scoplab_library::Function),
    Missing,
}

pub struct Compiled {
    pub entry: Target,
    /// A function that returns a record takes the address for it first.
    pub parameters: Vec<(Reg, Scalar)>,
    /// In a variadic function, the two ends of the further arguments, its first local object.
    pub further_arguments: Option<[Reg; 2]>,
    pub constants: Vec<(Reg, u64)>,
    pub registers: usize,
}

pub struct CallSite {
    pub callee: CallTarget,
    pub arguments: Vec<(Reg, Scalar)>,
    pub result: Option<(Reg, Scalar)>,
}

#[derive(Clone, Copy)]
pub enum CallTarget {
    Direct(FunctionId),
    Indirect(Reg),
}

pub struct SwitchTable {
    /// Sorted by word.
    pub cases: Vec<(u64, Target)>,
    pub default: Target,
}

/// The address `base + index * size`, where the size is that of the value.
#[derive(Clone, Copy)]
pub struct Location {
    pub base: Reg,
    pub index: Reg,
}

/// The result comes first, then the operands; a store's value comes last.
#[derive(Clone, Copy)]
pub enum Op {
    Move(Reg, Reg),
    // The commonest cases of `Integer`.
    AddInt(Reg, Reg, Reg),
    SubtractInt(Reg, Reg, Reg),
    MultiplyInt(Reg, Reg, Reg),
    AddLong(Reg, Reg, Reg),
    SubtractLong(Reg, Reg, Reg),
    Integer(BinaryOp, IntType, Reg, Reg, Reg),
    AddDouble(Reg, Reg, Reg),
    SubtractDouble(Reg, Reg, Reg),
    MultiplyDouble(Reg, Reg, Reg),
    DivideDouble(Reg, Reg, Reg),
    AddFloat(Reg, Reg, Reg),
    SubtractFloat(Reg, Reg, Reg),
    MultiplyFloat(Reg, Reg, Reg),
    DivideFloat(Reg, Reg, Reg),
    Math(MathFunction, FloatType, Reg, [Reg; 3]),
    Bits(BitFunction, IntType, Reg, Reg),
    Wrap(IntType, Reg, Reg),
    Convert(Scalar, Scalar, Reg, Reg),
    /// `base + a * b * c`, wrapping.
    Offset(Reg, Reg, [Reg; 3]),
    /// A load whose flag is set may read bytes that have no value.
    Load8(Reg, Location, bool),
    LoadInt(Reg, Location, bool),
    /// Any narrower integer; a `float` is loaded as `unsigned`.
    Load(IntType, Reg, Location, bool),
    Store8(Location, Reg),
    Store4(Location, Reg),
    Store2(Location, Reg),
    Store1(Location, Reg),
    Jump(Target),
    JumpEqual(Reg, Reg, Target),
    JumpNotEqual(Reg, Reg, Target),
    JumpLess(Reg, Reg, Target),
    JumpLessEqual(Reg, Reg, Target),
    /// Jumps if the comparison of two `unsigned long`s by `<` gives the flag.
    JumpBelow(bool, Reg, Reg, Target),
    /// Jumps if the comparison gives the flag.
    JumpReal(CompareOp, FloatType, bool, Reg, Reg, Target),
    /// Faults if the register, which says whether the variable has a value, is 0.
    RequireValue(Reg, VarId),
    Return(Option<Reg>),
    Machine(MachineOp),
}

/// What needs more of the machine than its registers and the bytes of its objects.
#[derive(Clone, Copy)]
pub enum MachineOp {
    /// A position in [`Code::calls`].
    Call(u32),
    /// A position in [`Code::switches`].
    Switch(Reg, u32),
    /// Creates a local object of so many bytes, for a variable or for a call's result.
    Allocate(Reg, Reg, Option<VarId>),
    /// Faults unless the register holds a possible length of an array.
    RequireExtent(Reg),
    /// Faults unless a subscript lies in a row of this length.
    RequireRow(Reg, Reg),
    /// Ends all but the first so many local objects of the frame.
    Release(u32),
    /// To, from, and the number of bytes.
    Copy(Reg, Reg, Reg),
    Zero(Reg, Reg),
    /// Takes an argument of this type off the `va_list` at the second register.
    NextArgument(Reg, Reg, Scalar),
    /// Counts a run-time check that failed.
    Fallback,
    /// A position in [`Code::loops`], and the bounds with which that loop starts.
    EnterLoop(u32, Reg, Reg),
    /// In a loop that is marked for lanes or threads: an iteration starts, or the loop ends.
    Iterate(Reg),
    LeaveLoop,
    /// In a trace: an outer loop of so many lanes starts an iteration, or ends.
    Lockstep(Option<u32>),
    /// Reports the access that comes next; `name` is a position in [`Code::names`].
    Trace {
        location: Location,
        bytes: u8,
        write: bool,
        name: u32,
    },
}

impl Op {
    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Op::Jump(target)
            | Op::JumpEqual(.., target)
            | Op::JumpNotEqual(.., target)
            | Op::JumpLess(.., target)
            | Op::JumpLessEqual(.., target)
            | Op::JumpBelow(.., target)
            | Op::JumpReal(.., target) => Some(target),
            _ => None,
        }
    }
}
