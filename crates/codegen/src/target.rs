//! What code is generated for, and which vector operations each machine has.

use scoplab_ir::MathFunction;

use crate::low::{Opcode, Scalar};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cpu {
    Sse2,
    /// With FMA.
    #[default]
    Avx2,
    /// The subsets F, VL, DQ and BW.
    Avx512,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FloatMode {
    /// Every operation is rounded as written.
    #[default]
    Strict,
    /// A product and a sum may be rounded once.
    Contract,
    /// As `Contract`; the loop optimizer may also mark floating-point reductions.
    Fast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86(Cpu),
    /// With 128-bit SIMD, and without threads.
    Wasm,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub machine: Machine,
    pub float_mode: FloatMode,
}

impl Target {
    /// Whether a product and a sum may become one instruction.
    pub(crate) fn contracts(self) -> bool {
        self.float_mode != FloatMode::Strict && self.machine.has_avx()
    }
}

impl Machine {
    pub fn vector_bytes(self) -> u32 {
        match self {
            Machine::X86(Cpu::Sse2) | Machine::Wasm => 16,
            Machine::X86(Cpu::Avx2) => 32,
            Machine::X86(Cpu::Avx512) => 64,
        }
    }

    pub(crate) fn has_avx(self) -> bool {
        matches!(self, Machine::X86(Cpu::Avx2 | Cpu::Avx512))
    }

    /// Whether loads and stores of at least 16 bytes, of lanes that are not narrow, take a mask.
    pub fn has_masked_access(self) -> bool {
        self.has_avx()
    }

    /// Whether masks also serve narrow lanes, and cost little on a store.
    pub(crate) fn has_mask_registers(self) -> bool {
        self == Machine::X86(Cpu::Avx512)
    }

    /// Whether vectors of narrow integers are loaded and stored at once.
    pub fn has_narrow_vector_access(self) -> bool {
        self != Machine::Wasm
    }

    /// Whether each lane of a shift may have its own count.
    pub fn has_lane_shift(self, opcode: Opcode, element: Scalar) -> bool {
        self.has_avx() && self.has_vector_op(opcode, element, element)
    }

    /// Whether there is a vector form of an operation from one element type to another. The
    /// operations that only move lanes, `Select`, `Any` and `Bitcast` always have one.
    pub fn has_vector_op(self, opcode: Opcode, from: Scalar, to: Scalar) -> bool {
        use MathFunction::*;
        let wasm = self == Machine::Wasm;
        let avx512 = self == Machine::X86(Cpu::Avx512);
        let (float, long) = (from.is_float(), from == Scalar::I64);
        match opcode {
            Opcode::Multiply => !long || wasm || avx512,
            Opcode::Divide => float,
            Opcode::DivideUnsigned | Opcode::Remainder | Opcode::RemainderUnsigned => false,
            Opcode::MultiplyHigh | Opcode::MultiplyHighUnsigned => !long && self.has_avx(),
            Opcode::ShiftRight => !long || wasm || avx512,
            Opcode::Min | Opcode::Max => float || avx512 || (!long && (wasm || self.has_avx())),
            Opcode::Compare(_) => !long || wasm || self.has_avx(),
            Opcode::CompareUnsigned(_) => false,
            Opcode::TrailingZeros | Opcode::LeadingZeros | Opcode::CountOnes => false,
            Opcode::ByteSwap | Opcode::RotateLeft => false,
            Opcode::Convert => avx512 || !((long && to.is_float()) || (float && to == Scalar::I64)),
            Opcode::Math(Sqrt | Fabs) => true,
            Opcode::Math(Floor | Ceil | Trunc | Rint | NearbyInt) => wasm || self.has_avx(),
            Opcode::Math(Fma) => self.has_avx(),
            Opcode::Math(_) => false,
            _ => true,
        }
    }
}
