//! GNU C's built-in functions on the bits of an integer.

use crate::IntType;

/// From an `unsigned` or an `unsigned long` to the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitFunction {
    CountOnes,
    /// Undefined for 0, as is the next.
    LeadingZeros,
    TrailingZeros,
    ByteSwap,
}

impl BitFunction {
    /// Without `__builtin_`.
    pub fn c_name(self, ty: IntType) -> &'static str {
        let names = match self {
            Self::CountOnes => ["popcount", "popcountl"],
            Self::LeadingZeros => ["clz", "clzl"],
            Self::TrailingZeros => ["ctz", "ctzl"],
            Self::ByteSwap => ["bswap32", "bswap64"],
        };
        names[usize::from(ty == IntType::U64)]
    }

    pub fn from_c_name(name: &str) -> Option<(BitFunction, IntType)> {
        let all = [Self::CountOnes, Self::LeadingZeros, Self::TrailingZeros, Self::ByteSwap];
        let mut typed = all.into_iter().flat_map(|it| [(it, IntType::U32), (it, IntType::U64)]);
        typed.find(|(function, ty)| function.c_name(*ty) == name)
    }

    /// `None` where it is undefined.
    pub fn apply(self, ty: IntType, value: u64) -> Option<u64> {
        Some(match self {
            Self::CountOnes => value.count_ones().into(),
            Self::LeadingZeros => (ty.bits() - 1 - value.checked_ilog2()?).into(),
            Self::TrailingZeros => (value != 0).then_some(value.trailing_zeros())?.into(),
            Self::ByteSwap => value.swap_bytes() >> (64 - ty.bits()),
        })
    }
}
