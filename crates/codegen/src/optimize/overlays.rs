//! A union or `memcpy` may show a variable in pieces of several sizes. Such pieces become shifts and
//! masks of the word that holds them, so that the variable can be promoted.

use rustc_hash::FxHashMap;
use scoplab_ir::Span;

use super::writer::Writer;
use crate::low::*;
use crate::rewrite::substitute;

/// A slot's address, and the offset of an aligned word of eight bytes.
type Word = (Value, i32);

fn word_of(access: &Access) -> Word {
    (access.base, access.offset & !7)
}

fn lies_within(access: &Access, bytes: i32) -> bool {
    (access.offset & (bytes - 1)) + access.bytes() as i32 <= bytes
}

/// For each word whose pieces overlap, the bytes of the integers that can hold them: 4 or 8.
fn overlaid_words(body: &Body) -> FxHashMap<Word, i32> {
    let mut words: FxHashMap<Word, Vec<Access>> = FxHashMap::default();
    let mut other_uses = body.use_counts();
    body.region.for_each_node(&mut |node| {
        let Some(access) = node.access() else { return };
        if matches!(body.constant(access.base), Some(Constant::Slot(_)))
            && access.is_plain()
            && !access.ty.is_vector()
            && lies_within(access, 8)
        {
            other_uses[access.base] -= 1;
            let pieces = words.entry(word_of(access)).or_default();
            if !pieces.iter().any(|it| it.is_same_location(access)) {
                pieces.push(*access);
            }
        }
    });
    let shape = |it: &Access| (it.offset, it.bytes(), it.narrow);
    let clashes =
        |one: &Access, other: &Access| shape(one) != shape(other) && one.may_overlap(other);
    let holder = |(word, pieces): (Word, Vec<Access>)| {
        let is_overlaid = pieces.iter().any(|one| pieces.iter().any(|other| clashes(one, other)));
        let bytes = if pieces.iter().all(|it| lies_within(it, 4)) { 4 } else { 8 };
        (is_overlaid && other_uses[word.0] == 0).then_some((word, bytes))
    };
    words.into_iter().filter_map(holder).collect()
}

pub(super) fn widen_pieces(body: &mut Body) {
    let words = overlaid_words(body);
    if words.is_empty() {
        return;
    }
    let (mut region, mut replaced) = (std::mem::take(&mut body.region), FxHashMap::default());
    region.for_each_region_mut(&mut |region| {
        let mut writer = Writer { body, nodes: Vec::new() };
        for node in std::mem::take(&mut region.nodes) {
            let piece = node.access().and_then(|it| Piece::of(it, *words.get(&word_of(it))?));
            match (&node.kind, piece) {
                (&NodeKind::Load(value, _), Some(piece)) => {
                    replaced.insert(value, piece.extract(&mut writer, node.span));
                }
                (&NodeKind::Store(_, value), Some(piece)) => {
                    piece.insert(&mut writer, value, node.span)
                }
                _ => writer.nodes.push(node),
            }
        }
        region.nodes = writer.nodes;
    });
    body.region = region;
    substitute(body, &replaced);
}

struct Piece {
    own: Access,
    whole: Access,
    /// Its lowest bit in the whole, and its number of bits.
    position: i64,
    width: i64,
}

impl Piece {
    /// `None` if it is the whole.
    fn of(access: &Access, bytes: i32) -> Option<Piece> {
        let (offset, ty) = (access.offset & -bytes, if bytes == 4 { Type::I32 } else { Type::I64 });
        (access.bytes() < bytes as u32).then(|| Piece {
            own: *access,
            whole: Access::new(access.base, offset, ty, access.origin.untyped()),
            position: 8 * i64::from(access.offset - offset),
            width: 8 * i64::from(access.bytes()),
        })
    }

    fn mask(&self) -> i64 {
        (1 << self.width) - 1
    }

    fn extract(&self, writer: &mut Writer, span: Span) -> Value {
        let whole = writer.load(self.whole, span);
        let lowered = writer.with_bits(Opcode::ShiftRightUnsigned, whole, self.position, span);
        let low = writer.to(Opcode::Convert, Type::I32, lowered, span);
        match self.own.narrow {
            None => writer.to(Opcode::Bitcast, self.own.ty, low, span),
            Some(narrow) if narrow.is_signed() => {
                let raised = writer.with_bits(Opcode::ShiftLeft, low, 32 - self.width, span);
                writer.with_bits(Opcode::ShiftRight, raised, 32 - self.width, span)
            }
            Some(_) => writer.with_bits(Opcode::And, low, self.mask(), span),
        }
    }

    fn insert(&self, writer: &mut Writer, value: Value, span: Span) {
        let bits = writer.to(Opcode::Bitcast, Type::I32, value, span);
        let bits = writer.with_bits(Opcode::And, bits, self.mask(), span);
        let bits = writer.to(Opcode::ZeroExtend, self.whole.ty, bits, span);
        let raised = writer.with_bits(Opcode::ShiftLeft, bits, self.position, span);
        let whole = writer.load(self.whole, span);
        let others = writer.with_bits(Opcode::And, whole, !(self.mask() << self.position), span);
        let joined = writer.op(Opcode::Or, self.whole.ty, &[others, raised], span);
        writer.store(self.whole, joined, span);
    }
}
