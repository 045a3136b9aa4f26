//! The types of numbers in registers.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Element {
    /// Only in the lanes of a vector, as is the next.
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Element {
    pub fn bytes(self) -> u32 {
        match self {
            Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_narrow(self) -> bool {
        self < Self::I32
    }

    /// The integer of the same width.
    pub fn integer(self) -> Element {
        Self::holding(self.bits())
    }

    /// The narrowest integer of at least so many bits, or else the widest.
    pub fn holding(bits: u32) -> Element {
        match bits {
            ..=8 => Self::I8,
            9..=16 => Self::I16,
            17..=32 => Self::I32,
            _ => Self::I64,
        }
    }
}
