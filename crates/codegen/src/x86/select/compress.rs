//! Moves the lanes that a mask picks together, or apart.

use super::memory::memory;
use super::shuffle::piece_suffix;
use super::{Selector, Temp};
use crate::low::{Op, Opcode, Type};
use crate::x86::code::*;

impl Selector<'_> {
    pub(super) fn compress_or_expand(&mut self, op: &Op, ty: Type) -> Temp {
        let (vector, mask, expands) = (op.operands[0], op.operands[1], op.opcode == Opcode::Expand);
        let vector = self.temp(vector);
        if self.has_avx512() {
            let (mask, stem) = (self.opmask(mask), if expands { "expand" } else { "compress" });
            let prefix = if ty.scalar.is_narrow() { "vp" } else { "v" };
            // Merging into its source, it waits for no other register.
            let result = self.update(
                &format!("{prefix}{stem}{}", piece_suffix(ty)),
                vector,
                [vector.read()],
            );
            self.mask_last(mask, Masking::Merge);
            return result;
        }
        // A table has a byte for each four-byte piece, and a lane of eight bytes sets two bits.
        let order = |bits: u8| {
            let set = (0..8).filter(move |piece| bits >> piece & 1 == 1).zip(0..);
            let place =
                |(piece, rank): (i64, i64)| if expands { (piece, rank) } else { (rank, piece) };
            set.map(place).fold(0, |order, (to, from)| order | from << (8 * to))
        };
        let table = self.pool.intern(Type::I64, (0..=u8::MAX).map(order).collect());
        let (table, bits) = (self.known(Type::I64, Known::AddressOf(table)), self.fresh(Type::I64));
        let operands = [bits.sized(4, Role::Write), self.temp(mask).read()];
        self.emit(Instruction::new("vmovmskps", operands));
        let entry =
            Address { index: Some((Placed::new(bits.id), 8)), ..Address::from(table.id, 0) };
        let order = self.define("vpmovzxbd", Type::I32.with_lanes(8), [memory(entry, 8)]);
        self.define("vpermps", ty, [order.read(), vector.anywhere()])
    }
}
