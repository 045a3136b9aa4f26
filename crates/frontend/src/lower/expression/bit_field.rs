//! Bit-fields, read and written byte by byte.

use scoplab_ir::{BinaryOp, Expr, IntType, Place, PlaceKind, Statement, Type};

use super::{Lvalue, Value, fold};
use crate::lower::Lowerer;
use crate::lower::types::{BitRange, CType};

/// The part of a bit-field that lies in one byte.
pub struct Piece {
    pub byte: u64,
    /// Where it starts in the byte and in the value.
    pub byte_shift: u32,
    pub value_shift: u32,
    /// Its width, as that many ones.
    pub mask: i128,
}

impl BitRange {
    pub fn pieces(self) -> impl Iterator<Item = Piece> {
        let end = self.start + u64::from(self.width);
        (self.start / 8..end.div_ceil(8)).map(move |byte| {
            let (first, last) = (self.start.max(byte * 8), end.min(byte * 8 + 8));
            let (byte_shift, value_shift) = ((first % 8) as u32, (first - self.start) as u32);
            Piece { byte, byte_shift, value_shift, mask: (1 << (last - first)) - 1 }
        })
    }

    fn word(self) -> IntType {
        if self.width <= 32 { IntType::U32 } else { IntType::U64 }
    }
}

/// `value op constant`, or just the value where that changes nothing.
fn apply(value: Expr, op: BinaryOp, constant: i128) -> Expr {
    if constant == 0 && op != BinaryOp::BitAnd {
        return value;
    }
    let constant = fold::cast(Expr::int(constant, IntType::I64, value.span), value.ty.clone());
    fold::binary(op, value, constant)
}

fn byte(bytes: &Place, piece: &Piece) -> Place {
    let index = Expr::int(piece.byte.into(), IntType::I32, bytes.span);
    let kind = PlaceKind::Element(Box::new(bytes.clone()), Box::new(index));
    Place { kind, ty: Type::Int(IntType::U8), ..bytes.clone() }
}

/// The value of a bit-field of type `ty` whose bits are the low ones of an unsigned word.
fn extend(word: Expr, bits: BitRange, ty: &CType) -> Value {
    let spare = i128::from(bits.word().bits() - bits.width);
    let mut raised = apply(word, BinaryOp::ShiftLeft, spare);
    if ty.as_int().is_some_and(IntType::is_signed) {
        raised = raised.cast(if bits.word() == IntType::U32 { Type::INT } else { Type::LONG });
    }
    // A bit-field is promoted by its width, not by its declared type.
    let ty = match bits.width {
        ..32 => CType::INT,
        32 => CType::int(raised.ty.as_int().unwrap_or(IntType::U32)),
        _ => ty.unqualified(),
    };
    Value { expr: apply(raised, BinaryOp::ShiftRight, spare).cast(ty.to_ir()), ty }
}

impl Lowerer<'_> {
    pub(super) fn load_bits(&mut self, field: Lvalue, bits: BitRange) -> Value {
        let bytes = self.repeatable_place(field.place);
        let parts = bits.pieces().map(|piece| {
            let stored = Expr::load(byte(&bytes, &piece)).cast(Type::Int(bits.word()));
            let low = apply(stored, BinaryOp::ShiftRight, piece.byte_shift.into());
            apply(low, BinaryOp::ShiftLeft, piece.value_shift.into())
        });
        let word = parts.reduce(|low, high| Expr::binary(BinaryOp::BitOr, low, high));
        extend(word.expect("a named bit-field has bits"), bits, &field.ty)
    }

    /// Gives the value that the field then holds.
    pub(super) fn store_bits(&mut self, field: Lvalue, bits: BitRange, value: Expr) -> Value {
        let word = self.settle(value.cast(Type::Int(bits.word())));
        let span = field.place.span.to(word.span);
        let bytes = if bits.pieces().count() > 1 {
            self.pinned(field.place)
        } else {
            self.repeatable_place(field.place)
        };
        for piece in bits.pieces() {
            let place = byte(&bytes, &piece);
            let old = Expr::load(place.clone()).cast(word.ty.clone());
            let kept = apply(old, BinaryOp::BitAnd, 0xff & !(piece.mask << piece.byte_shift));
            let part = apply(word.clone(), BinaryOp::ShiftRight, piece.value_shift.into());
            let part = apply(part, BinaryOp::BitAnd, piece.mask);
            let part = apply(part, BinaryOp::ShiftLeft, piece.byte_shift.into());
            let new = Expr::binary(BinaryOp::BitOr, kept, part).cast(place.ty.clone());
            self.block.push(Statement { span, ..Statement::assign(place, new) });
        }
        extend(word, bits, &field.ty)
    }
}
