//! Latency and throughput, by operation and type.

use crate::{Cpu, Element, Machine};

/// Instructions that are alike in cost, and in which machines have them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Also a difference.
    Add,
    /// Also a negation or an absolute value of a floating-point number.
    Bitwise,
    Multiply,
    MultiplyHigh,
    /// The upper half, rounded, of a product of 16-bit fractions.
    MultiplyRounded,
    /// Of the lower halves of 64-bit lanes.
    MultiplyWide {
        is_signed: bool,
    },
    MultiplyAddPairs,
    /// Of unsigned and signed bytes, in fours.
    MultiplyAddBytes,
    FusedMultiplyAdd,
    /// Also a square root.
    Divide,
    /// A minimum or maximum.
    Limit {
        is_signed: bool,
    },
    Magnitude,
    Compare,
    Select,
    Shift {
        keeps_sign: bool,
        by_lane: bool,
    },
    /// A sum or difference that saturates, or an average.
    Saturating,
    SumOfDistances,
    CountOnes,
    LeadingZeros,
    /// To lanes of half the width, saturating.
    Pack {
        is_signed: bool,
    },
    Convert(Element),
    Round,
    /// Within each 16 bytes, in one of a few fixed ways.
    Shuffle,
    /// The same in any way.
    ShuffleBytes,
    /// Across a whole vector.
    Permute,
    /// Across two.
    PermuteTwo,
    /// Moves the lanes of a mask together, or apart.
    Compress,
    /// Between a lane and a scalar.
    Transfer,
    Load,
    Store,
    MaskedLoad,
    MaskedStore,
    Gather,
    Branch,
    /// Of a function of the math library.
    Call,
}

/// A group of execution ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Integer,
    /// Also for floating-point scalars. The next two are among its ports.
    Vector,
    Multiplier,
    Shuffler,
    Divider,
    Load,
    Store,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    /// In cycles.
    pub latency: f32,
    pub unit: Unit,
    /// The cycles for which it takes one of the unit's ports.
    pub slots: f32,
}

fn cost(latency: u8, unit: Unit, slots: u8) -> Cost {
    Cost { latency: latency.into(), unit, slots: slots.into() }
}

impl Machine {
    pub fn scalar_cost(self, operation: Operation, element: Element) -> Cost {
        use Operation::*;
        let (is_float, is_long) = (element.is_float(), element.bytes() == 8);
        match operation {
            Load | MaskedLoad | Gather => cost(5, Unit::Load, 1),
            Store | MaskedStore => cost(1, Unit::Store, 1),
            Call => cost(40, Unit::Vector, 50),
            Branch => cost(1, Unit::Integer, 2),
            Convert(to) if is_float != to.is_float() => cost(6, Unit::Vector, 2),
            Select if is_float => cost(4, Unit::Vector, 3),
            _ if is_float => {
                self.vector_cost(operation, element, 16).unwrap_or(self.scalar_cost(Call, element))
            }
            Divide if is_long => cost(18, Unit::Divider, 10),
            Divide => cost(12, Unit::Divider, 6),
            Multiply | MultiplyHigh => cost(3, Unit::Integer, 3),
            Limit { .. } | Select => cost(2, Unit::Integer, 2),
            _ => cost(1, Unit::Integer, 1),
        }
    }

    /// `None` if vectors of so many bytes lack the operation. `element` is that of its operands.
    pub fn vector_cost(self, operation: Operation, element: Element, bytes: u32) -> Option<Cost> {
        use {Element::*, Operation::*};
        let (wasm, avx, avx512) =
            (self == Machine::Wasm, self.has_avx(), self.has_mask_registers());
        let (is_float, is_long, is_recent) = (element.is_float(), element == I64, wasm || avx);
        let zen = self.cpu() == Some(Cpu::Zen4);
        // No vector instruction of Zen 5 takes a single cycle.
        let (soonest, farthest) = if zen { (2, 5) } else { (1, 3) };
        let (simple, product) = (cost(soonest, Unit::Vector, 1), cost(4, Unit::Multiplier, 1));
        let [shuffle, across] = [soonest, farthest].map(|it| cost(it, Unit::Shuffler, 1));
        let (lanes, icl) = ((bytes / element.bytes()) as u8, self.cpu() >= Some(Cpu::Avx512Icl));
        let takes_mask = bytes >= 16 && (avx512 || (avx && !element.is_narrow()));
        let (exists, cost) = match operation {
            Multiply if zen && matches!(element, I32 | I64) => (true, product),
            Divide if zen => {
                (is_float, cost(12, Unit::Divider, if element == F32 { 4 } else { 6 }))
            }
            Gather if zen => {
                (bytes >= 16 && !element.is_narrow(), cost(30, Unit::Load, lanes.saturating_mul(3)))
            }
            Shuffle if zen => (true, simple),
            // A mask register is further away than a vector.
            Compare if avx512 => (true, cost(farthest, Unit::Vector, 1 + u8::from(zen))),
            // Between Zen 4 and Zen 5.
            Add | Limit { .. } if is_float && zen => (true, Cost { latency: 2.5, ..simple }),
            Add | Compare | Limit { .. } if is_float => {
                (true, cost(3 + u8::from(avx512), Unit::Vector, 1))
            }
            Add | Bitwise => (true, simple),
            Multiply => match element {
                I8 => (false, product),
                I32 => (true, cost(7, Unit::Multiplier, if is_recent { 2 } else { 6 })),
                I64 => (wasm || avx512, cost(15, Unit::Multiplier, 4)),
                _ => (true, product),
            },
            MultiplyHigh if element == I16 => (!wasm, product),
            MultiplyHigh => (element == I32 && avx, cost(8, Unit::Vector, 6)),
            MultiplyRounded => (avx, product),
            MultiplyWide { is_signed } => (!wasm && (avx || !is_signed), product),
            MultiplyAddPairs => (true, product),
            MultiplyAddBytes => (icl, product),
            FusedMultiplyAdd => (avx, product),
            Divide => {
                let slots = if element == F32 { 4 } else { 5 } * bytes.div_ceil(32) as u8;
                (is_float, cost(12, Unit::Divider, slots))
            }
            Limit { is_signed } => {
                let is_old = element == if is_signed { I16 } else { I8 };
                (avx512 || is_old || (is_recent && !is_long), simple)
            }
            Magnitude => (avx512 || wasm || (avx && !is_long), simple),
            Compare => (!is_long || is_recent, simple),
            Select => (true, cost(2, Unit::Vector, 3 - u8::from(avx) - u8::from(avx512))),
            Shift { keeps_sign, by_lane } => {
                let has_counts = !by_lane || avx512 || (avx && element != I16);
                let has_sign = !(keeps_sign && is_long) || wasm || avx512;
                (element != I8 && has_counts && has_sign, cost(soonest, Unit::Multiplier, 1))
            }
            Saturating => (element.is_narrow(), simple),
            SumOfDistances => (true, cost(3, Unit::Vector, if wasm { 5 } else { 1 })),
            CountOnes => (icl, across),
            LeadingZeros => (icl && !element.is_narrow(), product),
            Pack { is_signed } => {
                let slots = if bytes > 16 { 2 } else { 1 };
                (is_signed || element == I16 || is_recent, cost(2 * slots, Unit::Shuffler, slots))
            }
            Convert(to) if is_float == to.is_float() => (true, across),
            Convert(to) => (avx512 || !(is_long || to == I64), cost(4, Unit::Vector, 1)),
            Round => (is_recent, cost(4, Unit::Vector, 2)),
            Shuffle => (true, shuffle),
            ShuffleBytes => (is_recent, shuffle),
            Permute if element.is_narrow() => (icl || (avx512 && element == I16), across),
            PermuteTwo if element.is_narrow() => {
                (icl || (avx512 && element == I16), cost(5, Unit::Shuffler, 2))
            }
            Permute => (avx, across),
            // It overwrites an operand, which is mostly copied first.
            PermuteTwo => (avx512, Cost { slots: if zen { 1.5 } else { 1.0 }, ..across }),
            Compress if element.is_narrow() => (icl && bytes >= 16, cost(6, Unit::Shuffler, 2)),
            Compress => (avx && bytes >= 32, cost(6, Unit::Shuffler, 2)),
            Transfer => (true, cost(4, Unit::Shuffler, 1)),
            Load => (true, cost(7, Unit::Load, 1)),
            Store => (true, cost(1, Unit::Store, 1)),
            MaskedLoad => (takes_mask, cost(8, Unit::Load, if avx512 { 1 } else { 2 })),
            MaskedStore => (takes_mask, cost(1, Unit::Store, if avx512 { 1 } else { 2 + lanes })),
            Gather => (avx && bytes >= 16 && !element.is_narrow(), cost(22, Unit::Load, 2 * lanes)),
            Branch | Call => (false, simple),
        };
        // One of three vector ports closes for 64 bytes, and such a store takes two cycles.
        let slots = match cost.unit {
            // It has four vector ports, of which two shuffle.
            Unit::Vector | Unit::Shuffler if zen => 0.75,
            _ if zen => 1.0,
            _ if bytes < 64 => 1.0,
            Unit::Store => 2.0,
            Unit::Shuffler | Unit::Divider => 1.0,
            _ => 1.25,
        };
        exists.then_some(Cost { slots: cost.slots * slots, ..cost })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_x86_level_has_all_that_the_one_before_has() {
        use {Element::*, Operation::*};
        let mut operations = vec![Multiply, MultiplyHigh, Magnitude, Compare, MaskedLoad, Gather];
        operations.extend([Permute, PermuteTwo, Compress, CountOnes]);
        for flag in [false, true] {
            operations.extend([Limit { is_signed: flag }, Pack { is_signed: flag }]);
            operations.extend([false, true].map(|by_lane| Shift { keeps_sign: flag, by_lane }));
        }
        for operation in operations {
            for element in [I8, I16, I32, I64] {
                let has = [Cpu::Sse2, Cpu::Avx2, Cpu::Avx512, Cpu::Avx512Icl, Cpu::Zen4]
                    .map(|cpu| Machine::X86(cpu).has(operation, element));
                assert!(has.is_sorted(), "{operation:?} of {element:?}: {has:?}");
            }
        }
    }

    #[test]
    fn no_machine_divides_integer_lanes() {
        assert!(!Machine::X86(Cpu::Avx512).has(Operation::Divide, Element::I32));
        assert!(Machine::Wasm.has(Operation::Divide, Element::F32));
    }
}
