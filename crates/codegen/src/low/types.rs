//! Machine types. Pointers are `I64`; scalars narrower than `int` are held extended to `I32`.

pub use scoplab_target::Element as Scalar;

/// A scalar, or a vector of a power of two of them that fits a machine register. A vector of four
/// or eight bytes lies at the bottom of a register, whose rest holds anything.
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

    /// The type of a scalar that goes into a lane, or comes out of one.
    pub fn element(self) -> Type {
        Type { scalar: self.scalar.max(Scalar::I32), lanes: 1 }
    }

    /// The same bytes in other lanes.
    pub fn viewed_as(self, scalar: Scalar) -> Type {
        Type { scalar, lanes: (self.bytes() / scalar.bytes()) as u8 }
    }

    /// What comparing two values of this type gives: the `I32` 0 or 1, or for vectors a *mask*,
    /// whose integer lanes are as wide as the compared ones and hold 0 or -1.
    pub fn condition(self) -> Type {
        if self.is_vector() { self.with_scalar(self.scalar.integer()) } else { Type::I32 }
    }
}
