//! What code is generated for, and what the low IR's operations are to the machine.

use scoplab_ir::MathFunction;
use scoplab_target::Operation;
pub use scoplab_target::{Cpu, Machine};

use crate::low::{Opcode, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatMode {
    /// Every operation is rounded as written.
    #[default]
    Strict,
    /// A product and a sum may be rounded once.
    Contract,
    /// As `Contract`; floating-point reductions may also be reordered.
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub machine: Machine,
    pub float_mode: FloatMode,
}

impl Target {
    /// Whether a product and a sum may become one instruction.
    pub(crate) fn contracts(self) -> bool {
        self.float_mode != FloatMode::Strict
            && self.machine.has(Operation::FusedMultiplyAdd, Scalar::F64)
    }

    /// Whether there is a vector form of an operation from one element type to another. For a
    /// shift, that is with one count for all lanes.
    pub(crate) fn has_vector_op(self, opcode: Opcode, from: Scalar, to: Scalar) -> bool {
        let is_unsigned = matches!(opcode, Opcode::CompareUnsigned(_));
        !opcode.is_scalar_only()
            && (!is_unsigned || self.machine.has_mask_registers())
            && self.machine.has(opcode.operation(to), from)
    }

    /// Whether each lane of a shift may have its own count.
    pub(crate) fn has_lane_shift(self, opcode: Opcode, element: Scalar) -> bool {
        let keeps_sign = opcode == Opcode::ShiftRight;
        self.machine.has(Operation::Shift { keeps_sign, by_lane: true }, element)
    }
}

impl Opcode {
    fn is_scalar_only(self) -> bool {
        use Opcode::*;
        matches!(self, ThreadLocal | ByteSwap | RotateLeft | TrailingZeros)
    }

    /// `to` is the element type of the result.
    pub(crate) fn operation(self, to: Scalar) -> Operation {
        use MathFunction::{Ceil, Fabs, Floor, Fma, NearbyInt, Rint, Sqrt, Trunc};
        use Opcode::*;
        match self {
            Add | Subtract => Operation::Add,
            And | Or | Xor | Negate | Math(Fabs) | Bitcast | Fence | IsGeneral => {
                Operation::Bitwise
            }
            TrailingZeros | ByteSwap | RotateLeft => Operation::Bitwise,
            CountOnes => Operation::CountOnes,
            LeadingZeros => Operation::LeadingZeros,
            Multiply => Operation::Multiply,
            MultiplyHigh | MultiplyHighUnsigned => Operation::MultiplyHigh,
            MultiplyRounded => Operation::MultiplyRounded,
            MultiplyWide { is_signed } => Operation::MultiplyWide { is_signed },
            MultiplyAddPairs => Operation::MultiplyAddPairs,
            MultiplyAddBytes => Operation::MultiplyAddBytes,
            Divide | DivideUnsigned | Remainder | RemainderUnsigned | Math(Sqrt) => {
                Operation::Divide
            }
            ShiftLeft | ShiftRight | ShiftRightUnsigned => {
                Operation::Shift { keeps_sign: self == ShiftRight, by_lane: false }
            }
            Min | Max => Operation::Limit { is_signed: true },
            MinUnsigned | MaxUnsigned => Operation::Limit { is_signed: false },
            Magnitude => Operation::Magnitude,
            AddSaturated { .. } | SubtractSaturated { .. } | Average => Operation::Saturating,
            SumOfDistances => Operation::SumOfDistances,
            Pack { is_signed } => Operation::Pack { is_signed },
            Compare(_) | CompareUnsigned(_) => Operation::Compare,
            Select => Operation::Select,
            Convert | ZeroExtend => Operation::Convert(to),
            Math(Floor | Ceil | Trunc | Rint | NearbyInt) => Operation::Round,
            Math(Fma) => Operation::FusedMultiplyAdd,
            Math(_) | ThreadLocal => Operation::Call,
            Half(_) | Concat | Reverse | Interleave(_) | Slide | Unzip(_) => Operation::Shuffle,
            ShuffleBytes => Operation::ShuffleBytes,
            Permute => Operation::Permute,
            PermuteTwo => Operation::PermuteTwo,
            Compress | Expand => Operation::Compress,
            Splat | Build | Extract(_) | Any | MaskBits | Total => Operation::Transfer,
        }
    }
}
