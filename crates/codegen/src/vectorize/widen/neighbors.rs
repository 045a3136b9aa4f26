//! Gathers of neighboring locations, as in interpolation, palettes and records behind an index.
//!
//! Each lane loads one word that holds several locations, and the loads of those locations share
//! it.

use super::Widener;
use super::plan::Layout;
use super::transpose::PIECE_BYTES;
use crate::build::Emit;
use crate::low::*;

impl Widener<'_, '_> {
    pub(super) fn load_with_neighbors(&mut self, access: &Access) -> Option<Vec<Value>> {
        // A neighbor that is read after a way out need not exist.
        let is_sure = self.plan.kernel.is_none_or(|kernel| !kernel.is_search);
        (is_sure && self.plan.layout(access) == Layout::Scattered).then_some(())?;
        let size = access.element_bytes();
        let (own, count) = self.word_around(access, if size < 4 { 4 } else { PIECE_BYTES })?;
        let word = |this: &mut Self, lane: u32, ty: Type, narrow: Option<Narrow>| {
            let location = this.location(access, Layout::Scattered, lane);
            let offset = location.offset - (own * size) as i32;
            this.builder().load(Access { ty, narrow, offset, ..location })
        };
        let ty = self.part_type(access.ty.scalar);
        match count * size {
            bytes @ (2 | 4) => {
                let narrow = (bytes == 2).then_some(Narrow::U16);
                let words = self.gather(Scalar::I32, |this, it| word(this, it, Type::I32, narrow));
                let (builder, bits) = (self.builder(), 8 * i64::from(size));
                let field = |words: Value| match access.narrow.is_some_and(Narrow::is_signed) {
                    true => {
                        let above = 32 - bits * i64::from(own + 1);
                        let raised = builder.with_bits(Opcode::ShiftLeft, words, above);
                        builder.with_bits(Opcode::ShiftRight, raised, 32 - bits)
                    }
                    false => {
                        let below = bits * i64::from(own);
                        let lowered = builder.with_bits(Opcode::ShiftRightUnsigned, words, below);
                        builder.with_bits(Opcode::And, lowered, (1 << bits) - 1)
                    }
                };
                Some(words.into_iter().map(field).collect())
            }
            _ if ty.bytes() < 16 => None,
            8 => {
                let words = self.gather(Scalar::F64, |this, it| word(this, it, Type::F64, None));
                let builder = self.builder();
                let words = builder.regroup(&words, ty.lanes / 2);
                let field = |pair: &[Value]| {
                    let pair = [0, 1].map(|half| builder.bitcast(pair[half], ty.scalar));
                    let (lanes, own) = (i64::from(ty.lanes), i64::from(own));
                    match ty.bytes() {
                        64 => builder.picked(&pair, 4, |lane| {
                            ((2 * lane / lanes) as usize, 2 * lane % lanes + own)
                        }),
                        _ => builder.op(Opcode::Unzip([own as u8; 2]), ty, &pair),
                    }
                };
                Some(words.chunks(2).map(field).collect())
            }
            _ => {
                let piece = ty.with_lanes(count as u8);
                let pieces = Vec::from_iter((0..self.lanes).map(|it| word(self, it, piece, None)));
                Some(self.columns(&pieces).swap_remove(own as usize))
            }
        }
    }

    /// Cuts the run of locations that are loaded beside an access into words of a power of two of
    /// them. Gives its place in its word and the word's locations, if it has a neighbor there.
    fn word_around(&self, access: &Access, most_bytes: u32) -> Option<(u32, u32)> {
        let run = self.loaded_with(access, most_bytes.into());
        let (mut own, mut left) = (-run.start() as u32, (run.end() - run.start() + 1) as u32);
        while own >= 1 << left.ilog2() {
            (own, left) = (own - (1 << left.ilog2()), left - (1 << left.ilog2()));
        }
        (left > 1).then(|| (own, 1 << left.ilog2()))
    }
}
