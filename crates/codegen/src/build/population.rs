//! The count of bits as programs write it without a builtin: in twos, fours and bytes, and a product.

use super::Builder;
use crate::Cpu;
use crate::low::*;

impl Builder {
    /// For a product that is shifted down to its top byte.
    pub(super) fn fold_population(&mut self, product: Value) -> Option<Value> {
        // SSE2 counts in just this way.
        (self.target.machine.cpu() != Some(Cpu::Sse2)).then_some(())?;
        let (body, ty) = (&self.body, self.ty(product));
        let with = |value, opcode, byte: i64| {
            let [inner, constant] = body.operands_of(value, opcode)?;
            let unused = 64 - ty.scalar.bits();
            (body.bits(constant)? == (byte * 0x0101_0101_0101_0101) << unused >> unused)
                .then_some(inner)
        };
        // The masks clear what an arithmetic shift brings in.
        let is_shifted = |value, source, count| {
            let mut shifts = [Opcode::ShiftRight, Opcode::ShiftRightUnsigned].into_iter();
            let found = shifts.find_map(|it| body.operands_of(value, it));
            found.is_some_and(|[own, by]| own == source && body.bits(by) == Some(count))
        };
        let added = |sum, unmasked: &dyn Fn(Value) -> Option<Value>, count| {
            let [left, right] = body.operands_of(sum, Opcode::Add)?.map(unmasked);
            [(left?, right?), (right?, left?)]
                .into_iter()
                .find(|it| is_shifted(it.1, it.0, count))
                .map(|it| it.0)
        };
        let bytes = with(with(product, Opcode::Multiply, 1)?, Opcode::And, 0x0f)?;
        let twos = added(added(bytes, &Some, 4)?, &|it| with(it, Opcode::And, 0x33), 2)?;
        let [source, halves] = body.operands_of(twos, Opcode::Subtract)?;
        is_shifted(with(halves, Opcode::And, 0x55)?, source, 1)
            .then(|| self.op(Opcode::CountOnes, ty, &[source]))
    }
}
