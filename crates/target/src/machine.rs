//! The machines, with their registers and memories.

use crate::{Element, Operation};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cpu {
    Sse2,
    /// With FMA.
    #[default]
    Avx2,
    /// The subsets F, VL, DQ and BW.
    Avx512,
    /// Also CD, VBMI, VBMI2, VNNI, BITALG and VPOPCNTDQ, as Ice Lake has them.
    Avx512Icl,
    /// The same instructions on AMD's Zen 4 and later, where 64 bytes cost no clock and no port.
    Zen4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    X86(Cpu),
    /// AVX-512, held to vectors of 32 bytes. Wider ones lower the clock of many processors.
    HalfAvx512(Cpu),
    /// With 128-bit SIMD, and without threads.
    Wasm,
}

impl Default for Machine {
    fn default() -> Machine {
        Machine::X86(Cpu::default())
    }
}

impl Machine {
    pub const CACHE_LINE_BYTES: u32 = 64;
    /// The level-2 cache of one core; a small one is safe on larger ones.
    pub const LEVEL_2_BYTES: u32 = 512 << 10;
    /// The rows of a matrix that hardware prefetchers follow at once.
    pub const PREFETCHED_ROWS: i64 = 8;
    /// The independent chains of additions that keep the arithmetic units busy.
    pub const CHAINS: i64 = 8;
    /// Memory is protected in aligned pieces of at least this size.
    pub const PAGE_BYTES: u32 = 4096;
    /// The cycles that a mispredicted branch loses.
    pub const MISPREDICTION: f32 = 16.0;
    /// Those that a load waits for recent stores of which it reads only parts.
    pub const FORWARDING_STALL: f32 = 14.0;
    /// The cycles from the store of a vector to a load of just that.
    pub const VECTOR_FORWARDING: f32 = 9.0;
    /// The share of its clock that a processor keeps with vectors of 64 bytes.
    pub const WIDE_CLOCK: f32 = 0.82;
    /// What it stores in a cycle, however wide its vectors.
    pub const STORED_BYTES: f32 = 32.0;
    /// How far a vector's lanes can be handed on in registers along a diagonal of a table: in
    /// iterations, and in lanes.
    pub const MOST_LAG: i64 = 4;
    pub const MOST_ROWS: i64 = 2;

    pub fn vector_bytes(self) -> u32 {
        match self {
            Machine::X86(Cpu::Sse2) | Machine::Wasm => 16,
            Machine::X86(Cpu::Avx2) | Machine::HalfAvx512(_) => 32,
            Machine::X86(Cpu::Avx512 | Cpu::Avx512Icl | Cpu::Zen4) => 64,
        }
    }

    /// The same machine with shorter vectors, if it runs faster with those.
    pub fn at_full_clock(self) -> Option<Machine> {
        let is_slowed = |&cpu: &Cpu| self.vector_bytes() == 64 && cpu != Cpu::Zen4;
        self.cpu().filter(is_slowed).map(Machine::HalfAvx512)
    }

    pub fn cpu(self) -> Option<Cpu> {
        match self {
            Machine::X86(cpu) | Machine::HalfAvx512(cpu) => Some(cpu),
            Machine::Wasm => None,
        }
    }

    pub fn lanes(self, element: Element) -> u32 {
        self.vector_bytes() / element.bytes()
    }

    pub fn vector_registers(self) -> u32 {
        match self {
            // Engines keep some for themselves, and spill early.
            Machine::Wasm => 14,
            _ if self.has_mask_registers() => 32,
            _ => 16,
        }
    }

    pub fn has_avx(self) -> bool {
        self.cpu() >= Some(Cpu::Avx2)
    }

    /// Whether masks also serve narrow lanes, and cost little on a store.
    pub fn has_mask_registers(self) -> bool {
        self.cpu() >= Some(Cpu::Avx512)
    }

    /// Those that can mask an instruction.
    pub fn mask_registers(self) -> Option<u32> {
        self.has_mask_registers().then_some(7)
    }

    /// Whether a plain loop gains from four vectors in an iteration, and not just from two.
    pub fn unrolls_far(self) -> bool {
        matches!(self, Machine::HalfAvx512(_) | Machine::X86(Cpu::Zen4))
    }

    /// Whether vectors of integers also compare by `!=`, `<=` and `>=`.
    pub fn has_all_comparisons(self) -> bool {
        self.has_mask_registers() || self == Machine::Wasm
    }

    /// Whether vectors of these lanes have an operation.
    pub fn has(self, operation: Operation, element: Element) -> bool {
        self.vector_cost(operation, element, self.vector_bytes()).is_some()
    }
}
