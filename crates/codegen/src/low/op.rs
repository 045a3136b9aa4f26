//! Operations without effects.

use scoplab_ir::{CompareOp, MathFunction, ReductionOp};
use smallvec::SmallVec;

use super::Value;

pub type Operands = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Op {
    pub opcode: Opcode,
    pub operands: Operands,
    /// An integer sum, difference, product, left shift or truncation whose signed result is the true
    /// one wherever it is used. Back ends need not look.
    pub exact: bool,
}

/// Unless it says otherwise, an operation works lane by lane on operands of its result's type.
/// Integers wrap. Vector forms appear only where [`Machine::has`](crate::Machine::has) allows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    Add,
    Subtract,
    Multiply,
    /// Of floating-point numbers or signed integers.
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    /// The upper half of the signed product; on x86-64 only, as is the next.
    MultiplyHigh,
    MultiplyHighUnsigned,
    And,
    Or,
    Xor,
    /// A shift's count has the element type, and may be a scalar where the value is a vector.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// `a < b ? a : b`, on signed integers or floating-point numbers.
    Min,
    /// `a > b ? a : b`, likewise.
    Max,
    /// On vectors only, as are those down to `Pack`.
    MinUnsigned,
    MaxUnsigned,
    /// The absolute value of an integer.
    Magnitude,
    AddSaturated {
        is_signed: bool,
    },
    SubtractSaturated {
        is_signed: bool,
    },
    /// `(a + b + 1) >> 1` of unsigned lanes, without overflow.
    Average,
    /// `(a * b + 0x4000) >> 15` of signed `I16` lanes.
    MultiplyRounded,
    /// The whole product of the lower halves of `I64` lanes.
    MultiplyWide {
        is_signed: bool,
    },
    /// `I32` lanes, each the sum of the products of two neighboring signed `I16` lanes.
    MultiplyAddPairs,
    /// `I32` lanes, each the sum of four products of an unsigned and a signed `I8` lane.
    MultiplyAddBytes,
    /// `I32` lanes that add up to the absolute differences of at least eight unsigned `I8` lanes.
    SumOfDistances,
    /// The signed lanes of two vectors of at least 16 bytes, or of one of at most 16, saturated to
    /// half their width.
    Pack {
        is_signed: bool,
    },
    /// The zero bits below the lowest one of a scalar integer that is not 0.
    TrailingZeros,
    /// Those above the highest one, of any integer that is not 0.
    LeadingZeros,
    /// The bits that are set in an integer.
    CountOnes,
    /// The bytes of a scalar integer in the opposite order.
    ByteSwap,
    /// By a count modulo the width, which is a constant for a vector. Formed after vectorization.
    RotateLeft,
    /// Of a floating-point number.
    Negate,
    /// Gives [`Type::condition`](super::Type::condition). Only `NotEqual` holds of a NaN.
    Compare(CompareOp),
    /// On integers, in lanes only with AVX-512, and never `Equal` or `NotEqual`.
    CompareUnsigned(CompareOp),
    /// `condition ? a : b`. The condition is any `I32` for scalars, and a mask for vectors.
    Select,
    /// C's conversion between two element types, with integers taken as signed. It never traps.
    /// Narrow lanes come only from `Pack`, and only AVX widens integer lanes more than twofold.
    Convert,
    /// To a wider integer.
    ZeroExtend,
    /// Between types of one size.
    Bitcast,
    Math(MathFunction),
    /// Its floating-point operand, across which nothing is contracted. No back end sees it.
    Fence,
    /// Its operand, 1, but 0 in a nest's versions for small sizes. It ends with the pass that makes those.
    IsGeneral,
    /// The running thread's address of a thread-local [`Constant::Global`](super::Constant), which
    /// nothing else may use. On x86-64 only.
    ThreadLocal,
    /// A vector with one scalar in every lane.
    Splat,
    /// A vector of scalars, one for each lane.
    Build,
    /// The scalar in this lane; a narrow one is extended with zeros.
    Extract(u8),
    /// The lower (0) or upper (1) half of a vector of at least four lanes and eight bytes.
    Half(u8),
    /// The lanes of one vector followed by those of another.
    Concat,
    /// The lanes, which are not narrow, in the opposite order.
    Reverse,
    /// In each 16 bytes, the lanes of the lower (0) or upper (1) halves of two vectors in turn:
    /// `a0 b0 a1 b1`, or `a2 b2 a3 b3`. The vectors have at least 16 bytes.
    Interleave(u8),
    /// The last lane of one vector, and then all but the last of another. They have at least 16 bytes.
    Slide,
    /// Every second lane of one vector and then of another, each from the given lane, 0 or 1. They
    /// have 16 or 32 bytes.
    Unzip([u8; 2]),
    /// The pieces of a vector of at least 32 bytes, in the order that a vector of positions gives,
    /// modulo their count. A piece is as wide as a position.
    Permute,
    /// The same from two vectors, whose pieces are numbered in a row.
    PermuteTwo,
    /// The lanes that a mask picks, from the first lane on; then anything.
    Compress,
    /// The first lanes of a vector, in those that a mask picks; anything in the others.
    Expand,
    /// The `I32` 1 if some lane of a mask is set, and otherwise 0.
    Any,
    /// An `I64` with one bit for each lane of a mask, whose lanes are not `I16`.
    MaskBits,
    /// In each 16 bytes of an `I8` vector, the bytes at the positions that a vector gives, and 0 for
    /// a negative one. From 16 on, x86-64 takes a position modulo 16, and wasm gives 0.
    ShuffleBytes,
    /// The sum of the `I32` or `I64` lanes.
    Total,
}

impl Opcode {
    pub fn is_commutative(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Multiply | And | Or | Xor | MultiplyHigh | MultiplyHighUnsigned)
            || matches!(self, MinUnsigned | MaxUnsigned | AddSaturated { .. } | Average)
            || matches!(self, MultiplyRounded | MultiplyAddPairs | SumOfDistances)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Compare(_) | Self::CompareUnsigned(_))
    }

    /// A comparison with another relation.
    pub fn with_order(self, change: fn(CompareOp) -> CompareOp) -> Opcode {
        match self {
            Opcode::Compare(order) => Opcode::Compare(change(order)),
            Opcode::CompareUnsigned(order) => Opcode::CompareUnsigned(change(order)),
            other => other,
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned)
    }

    pub fn is_division(self) -> bool {
        use Opcode::*;
        matches!(self, Divide | DivideUnsigned | Remainder | RemainderUnsigned)
    }
}

impl From<ReductionOp> for Opcode {
    fn from(op: ReductionOp) -> Opcode {
        match op {
            ReductionOp::Add => Opcode::Add,
            ReductionOp::Multiply => Opcode::Multiply,
            ReductionOp::BitAnd => Opcode::And,
            ReductionOp::BitOr => Opcode::Or,
            ReductionOp::BitXor => Opcode::Xor,
            ReductionOp::Min => Opcode::Min,
            ReductionOp::Max => Opcode::Max,
        }
    }
}
