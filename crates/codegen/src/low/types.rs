//! Machine types. Pointers are `I64`; integers narrower than `int` are held extended to `I32`.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    I32,
    I64,
    F32,
    F64,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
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

    /// The integer of the same width.
    pub fn integer(self) -> Scalar {
        if self.bytes() == 4 { Self::I32 } else { Self::I64 }
    }
}

/// A scalar, or a vector of a power of two of them that fits a machine register. A vector of eight
/// bytes lies in the low half of a register, whose other half holds anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: u8,
}

impl Type {
    pub const I32: Type = Type { scalar: Scalar::I32, lanes: 1 };
    pub const I64: Type = Type { scalar: Scalar::I64, lanes: 1 };
    pub const F32: Type = Type { scalar: Scalar::F32, lanes: 1 };
    pub const F64: Type = Type { scalar: Scalar::F64, lanes: 1 };

    pub fn bytes(self) -> u32 {
        self.scalar.bytes() * u32::from(self.lanes)
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_float(self) -> bool {
        self.scalar.is_float()
    }

    pub fn with_lanes(self, lanes: u8) -> Type {
        Type { lanes, ..self }
    }

    pub fn with_scalar(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn element(self) -> Type {
        self.with_lanes(1)
    }

    /// What comparing two values of this type gives: the `I32` 0 or 1, or for vectors a *mask*,
    /// whose integer lanes are as wide as the compared ones and hold 0 or -1.
    pub fn condition(self) -> Type {
        if self.is_vector() { self.with_scalar(self.scalar.integer()) } else { Type::I32 }
    }
}
