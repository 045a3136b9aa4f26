//! Conversions between vectors: wider lanes, narrower lanes, and other kinds of number.

use super::memory::memory;
use super::{Selector, Temp, float_suffix, integer_suffix};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

impl<'a> Selector<'a> {
    pub(super) fn vector_conversion(&mut self, op: &Op, ty: Type) -> Temp {
        use Scalar::*;
        let (value, truncates) = match op.opcode == Opcode::Convert && !ty.is_float() {
            true => self.rounded(op.operands[0]),
            false => (op.operands[0], ""),
        };
        let source = self.temp(value);
        let name = |ty: Type| match ty.scalar {
            F32 | F64 => float_suffix(ty),
            I64 => "qq",
            _ => "dq",
        };
        let is_signed = op.opcode != Opcode::ZeroExtend;
        let mnemonic = match (source.ty.scalar, ty.scalar) {
            _ if op.opcode == Opcode::Bitcast => return source.as_type(ty),
            (F32 | F64, _) | (_, F32 | F64) => {
                format!("cvt{truncates}{}2{}", name(source.ty), name(ty))
            }
            (from, to) if from > to && self.has_avx512() => {
                format!("pmov{}{}", integer_suffix(source.ty), integer_suffix(ty))
            }
            (I64, _) => {
                let (low, high) =
                    (self.chunk(source, 0), self.chunk(source, (source.ty.bytes() / 32) as u8));
                return self
                    .sse("shufps", low, [high.read(), Operand::Immediate(0x88)])
                    .as_type(ty);
            }
            _ if !self.has_avx() => return self.unpack_lower(source, is_signed).as_type(ty),
            _ => {
                let sign = if is_signed { 's' } else { 'z' };
                format!("pmov{sign}x{}{}", integer_suffix(source.ty), integer_suffix(ty))
            }
        };
        // AT&T syntax has other names for narrowing from memory.
        let may_fold = self.has_avx() && ty.bytes() >= source.ty.bytes().max(16);
        let folded = may_fold.then(|| self.part_of_load(value)).flatten();
        self.sse_define(&mnemonic, ty, [folded.unwrap_or(source.read())])
    }

    /// A vector as memory, if it is loaded, or a part of one that is: that saves the shuffles.
    fn part_of_load(&mut self, value: Value) -> Option<Operand> {
        let (mut whole, mut offset) = (value, 0);
        while let Some(&Op { opcode: Opcode::Half(half), ref operands, .. }) = self.body.op(whole) {
            offset += u32::from(half) * self.body.ty(whole).bytes();
            whole = operands[0];
        }
        let access = self.fresh_loads.get(&whole).copied();
        let mut address = self.address(access.filter(|_| whole != value || self.uses[value] == 1)?);
        address.displacement += i64::from(offset);
        Some(memory(address, self.body.ty(value).bytes()))
    }

    /// Doubles the width of the lower lanes, with SSE2.
    fn unpack_lower(&mut self, source: Temp, is_signed: bool) -> Temp {
        let mut upper = self.bits(source.packed().ty, 0);
        if is_signed {
            upper =
                self.sse(&format!("pcmpgt{}", integer_suffix(source.ty)), upper, [source.read()]);
        }
        self.sse(&unpack_mnemonic(source.ty, 0), source.packed(), [upper.read()])
    }

    fn pack_pieces(&mut self, [first, last]: [Temp; 2], ty: Type, is_signed: bool) -> Temp {
        let sign = if is_signed { 's' } else { 'u' };
        let mnemonic = format!("pack{sign}s{}{}", integer_suffix(first.ty), integer_suffix(ty));
        self.sse(&mnemonic, first, [last.read()]).as_type(ty)
    }

    fn inner_pack(&self, value: Value) -> Option<([Value; 2], bool)> {
        let op = self
            .nearby(value)
            .filter(|_| self.uses[value] == 1 && self.body.ty(value).bytes() > 16)?;
        let Opcode::Pack { is_signed } = op.opcode else { return None };
        Some((op.operands[..].try_into().ok()?, is_signed))
    }

    pub(super) fn pack(&mut self, op: &Op, ty: Type, is_signed: bool) -> Temp {
        let (first, last) = (op.operands[0], op.operands[op.operands.len() - 1]);
        // Four vectors are put in order once, after both steps.
        if let [Some(lower), Some(upper)] = [first, last].map(|it| self.inner_pack(it)) {
            let [lower, upper] = [lower, upper].map(|(pair, is_signed)| {
                let pair = pair.map(|it| self.temp(it));
                self.pack_pieces(pair, self.body.ty(first), is_signed)
            });
            let (packed, words) =
                (self.pack_pieces([lower, upper], ty, is_signed), ty.viewed_as(Scalar::I32));
            let pieces = i64::from(words.lanes / 4);
            let order = (0..4 * pieces).map(|word| word % pieces * 4 + word / pieces).collect();
            let order = self.lanes(words, order);
            return self.define("vpermd", ty, [order.read(), packed.read()]);
        }
        let pair = [first, last].map(|it| self.temp(it));
        let packed = self.pack_pieces(pair, ty, is_signed);
        // The instruction works within each 16 bytes.
        match ty.bytes() {
            32 => self.define("vpermq", ty, [packed.read(), Operand::Immediate(0xD8)]),
            64 => {
                let order = self.lanes(Type::I64.with_lanes(8), vec![0, 2, 4, 6, 1, 3, 5, 7]);
                self.define("vpermq", ty, [order.read(), packed.read()])
            }
            _ => packed,
        }
    }
}

/// The instruction that takes the lower (0) or upper (1) lanes of two vectors in turn.
pub(super) fn unpack_mnemonic(ty: Type, half: u8) -> String {
    let half = if half == 0 { 'l' } else { 'h' };
    match ty.scalar {
        Scalar::I8 => format!("punpck{half}bw"),
        Scalar::I16 => format!("punpck{half}wd"),
        _ => format!("unpck{half}{}", float_suffix(ty)),
    }
}
