//! Operations that move lanes.

use super::resize::unpack_mnemonic;
use super::{Selector, Temp, float_suffix, integer_suffix, packed};
use crate::low::{Op, Opcode, Scalar, Type, Value};
use crate::x86::code::*;

/// Of an instruction that moves pieces as wide as these lanes.
pub(super) fn piece_suffix(ty: Type) -> &'static str {
    match ty.scalar.bytes() {
        4 => "ps",
        8 => "pd",
        _ => integer_suffix(ty),
    }
}

impl<'a> Selector<'a> {
    pub(super) fn shuffle(&mut self, op: &'a Op, ty: Type) -> Temp {
        let first = op.operands[0];
        let constants: Option<Vec<i64>> =
            op.operands.iter().map(|&value| self.body.bits(value)).collect();
        if let Some(bits) = constants {
            return self.lanes(ty, bits.into_iter().cycle().take(ty.lanes.into()).collect());
        }
        let source = self.temp(first);
        match op.opcode {
            Opcode::Splat => self.splat(first, ty),
            Opcode::Build => self.build(&op.operands, ty),
            Opcode::Extract(lane) => self.extract(source, lane),
            Opcode::Half(0) => source.as_type(ty),
            Opcode::Half(_) => self.upper_half(source, ty),
            Opcode::Concat if let Some(joined) = self.joined_halves(op) => joined,
            Opcode::Concat => self.concat(source.as_type(ty), op.operands[1]),
            Opcode::Interleave(half) => self.sse_binary(&unpack_mnemonic(ty, half), op),
            Opcode::Permute => {
                let (order, source) = self.sources(op.operands[1], first, false);
                self.define(&format!("vperm{}", piece_suffix(order.ty)), ty, [order.read(), source])
            }
            Opcode::PermuteTwo if let Some(first) = self.first_of_run(op.operands[2]) => {
                let upper = self.temp(op.operands[1]);
                self.define("valignd", ty, [upper.read(), source.read(), Operand::Immediate(first)])
            }
            Opcode::PermuteTwo => {
                let (order, second) = (self.temp(op.operands[2]), op.operands[1]);
                let second = self.folded(second).unwrap_or_else(|| self.temp(second).anywhere());
                let mnemonic = format!("vpermt2{}", piece_suffix(order.ty));
                self.update(&mnemonic, source, [order.read(), second])
            }
            Opcode::Unzip(starts) => self.unzip(source, op.operands[1], starts.map(i64::from)),
            Opcode::Slide => {
                let rest = self.temp(op.operands[1]);
                self.slide(source, rest)
            }
            _ => self.reverse(source),
        }
    }

    /// The first of `I32` positions that follow each other, from one in the first vector.
    fn first_of_run(&self, order: Value) -> Option<i64> {
        let lanes = &self.body.op(order).filter(|op| op.opcode == Opcode::Build)?.operands;
        let first = self.body.bits(lanes[0]).filter(|it| (0..lanes.len() as i64).contains(it))?;
        let follows = lanes.iter().zip(first..).all(|(&it, next)| self.body.bits(it) == Some(next));
        (follows && self.body.ty(order).scalar == Scalar::I32).then_some(first)
    }

    pub(super) fn upper_half(&mut self, source: Temp, half: Type) -> Temp {
        let upper = match half.bytes() {
            4 => self.permute(source, [1, 1, 1, 1]),
            8 => self.permute(source, [2, 3, 2, 3]),
            16 => self.chunk(source, 1),
            _ => self.define("vextractf64x4", half, [source.read(), Operand::Immediate(1)]),
        };
        upper.as_type(half)
    }

    fn unzip(&mut self, lower: Temp, upper: Value, [first, second]: [i64; 2]) -> Temp {
        let (mnemonic, control) = match lower.ty.scalar.bytes() {
            4 => ("shufps", 0x88 + 0x05 * first + 0x50 * second),
            _ => ("shufpd", 0b0101 * first + 0b1010 * second),
        };
        let upper = self.source(upper);
        let picked = self.sse(mnemonic, lower, [upper, Operand::Immediate(control)]);
        match picked.ty.bytes() {
            32 => self.define("vpermpd", picked.ty, [picked.read(), Operand::Immediate(0xD8)]),
            _ => picked,
        }
    }

    fn slide(&mut self, mut before: Temp, rest: Temp) -> Temp {
        let (ty, number) = (rest.ty, Operand::Immediate);
        let size = i64::from(ty.scalar.bytes());
        if !self.has_avx() && ty.scalar.is_narrow() {
            let last = self.sse("psrldq", before, [number(16 - size)]);
            let others = self.sse("pslldq", rest, [number(size)]);
            return self.sse("por", others, [last.read()]);
        }
        if !self.has_avx() && ty.lanes == 2 {
            return self.sse("shufpd", before, [rest.read(), number(1)]);
        }
        if !self.has_avx() {
            let seam = self.sse("shufps", before, [rest.read(), number(0b00_00_11_11)]);
            return self.sse("shufps", seam, [rest.read(), number(0b10_01_10_00)]);
        }
        if self.has_avx512() && !ty.scalar.is_narrow() {
            let mnemonic = format!("align{}", integer_suffix(ty));
            return self.sse(&mnemonic, rest, [before.read(), number(i64::from(ty.lanes) - 1)]);
        }
        // The last instruction works within each 16 bytes.
        if ty.bytes() > 16 && self.has_avx512() {
            before = self.sse("alignq", rest, [before.read(), number((ty.bytes() / 8 - 2).into())]);
        } else if ty.bytes() > 16 {
            before = self.sse("perm2f128", before, [rest.read(), number(0x21)]);
        }
        self.sse("palignr", rest, [before.read(), number(16 - size)])
    }

    /// Rearranges the four-byte pieces of each 16 bytes.
    pub(super) fn permute(&mut self, source: Temp, order: [u8; 4]) -> Temp {
        let control = order.iter().rev().fold(0, |control, &piece| control << 2 | i64::from(piece));
        let mnemonic = if source.ty.is_float() && self.has_avx() { "permilps" } else { "pshufd" };
        self.sse_define(mnemonic, source.ty, [source.read(), Operand::Immediate(control)])
    }

    /// Sixteen bytes of a vector.
    pub(super) fn chunk(&mut self, source: Temp, position: u8) -> Temp {
        let ty = packed(source.ty.with_lanes(1));
        if position == 0 {
            return source.as_type(ty);
        }
        let mnemonic = if self.has_avx512() { "vextractf32x4" } else { "vextractf128" };
        self.define(mnemonic, ty, [source.read(), Operand::Immediate(position.into())])
    }

    fn extract(&mut self, source: Temp, lane: u8) -> Temp {
        let (ty, offset) = (source.ty.element(), lane * source.ty.scalar.bytes() as u8);
        let mut lanes = self.chunk(source, offset / 16);
        if source.ty.scalar.is_narrow() {
            return self.extract_narrow(lanes, offset % 16);
        }
        let piece = offset % 16 / 4;
        if piece != 0 {
            lanes = self.permute(lanes, [piece, 3, 3, 3]);
        }
        if ty.is_float() { lanes.as_type(ty) } else { self.change_class(lanes, ty) }
    }

    fn extract_narrow(&mut self, lanes: Temp, offset: u8) -> Temp {
        let (is_byte, number) = (lanes.ty.scalar == Scalar::I8, Operand::Immediate);
        if is_byte && self.has_avx() {
            return self.sse_define("pextrb", Type::I32, [lanes.read(), number(offset.into())]);
        }
        let word =
            self.sse_define("pextrw", Type::I32, [lanes.read(), number((offset / 2).into())]);
        match (is_byte, offset % 2) {
            (false, _) => word,
            (true, 0) => self.update("and", word, [number(0xFF)]),
            (true, _) => self.update("shr", word, [number(8)]),
        }
    }

    /// A scalar in the first lane of a vector register.
    fn first_lane(&mut self, value: Value) -> Temp {
        let temp = self.temp(value);
        if temp.ty.is_float() {
            return temp.packed();
        }
        let source = self.folded(value).unwrap_or(temp.read());
        self.sse_define(&format!("mov{}", integer_suffix(temp.ty)), packed(temp.ty), [source])
    }

    fn splat(&mut self, value: Value, ty: Type) -> Temp {
        if !self.has_avx() {
            let order = if ty.scalar.bytes() <= 4 { [0; 4] } else { [0, 1, 0, 1] };
            let mut lane = self.first_lane(value);
            for narrow in [Scalar::I8, Scalar::I16].into_iter().filter(|&it| it >= ty.scalar) {
                lane = self.sse(&unpack_mnemonic(ty.with_scalar(narrow), 0), lane, [lane.read()]);
            }
            return self.permute(lane, order).as_type(ty);
        }
        let mnemonic = match ty.scalar {
            Scalar::F64 if ty.lanes == 2 => "vmovddup".to_owned(),
            Scalar::F32 | Scalar::F64 => format!("vbroadcast{}", float_suffix(ty.element())),
            _ => format!("vpbroadcast{}", integer_suffix(ty)),
        };
        let source = match self.folded(value) {
            _ if ty.scalar.is_narrow() => self.first_lane(value).read(),
            Some(memory) => memory,
            None if ty.is_float() || self.has_avx512() => self.temp(value).anywhere(),
            None => self.first_lane(value).read(),
        };
        self.define(&mnemonic, ty, [source])
    }

    fn build(&mut self, scalars: &[Value], ty: Type) -> Temp {
        if let [only] = *scalars {
            return self.first_lane(only);
        }
        if ty.scalar.is_narrow() {
            return self.build_narrow(scalars, ty);
        }
        if self.has_avx() && ty.scalar != Scalar::F64 && ty.bytes() <= 16 {
            let first = self.first_lane(scalars[0]);
            let lanes = scalars.iter().zip(0..).skip(1).fold(first, |lanes, (&scalar, lane)| {
                let (mnemonic, place) = match ty.is_float() {
                    true => ("insertps".to_owned(), lane << 4),
                    false => (format!("pinsr{}", integer_suffix(ty)), lane),
                };
                let source = self.source(scalar);
                self.sse(&mnemonic, lanes, [source, Operand::Immediate(place)])
            });
            return lanes.as_type(ty);
        }
        let (lower, upper) = scalars.split_at(scalars.len() / 2);
        let half = ty.with_lanes(ty.lanes / 2);
        let lower = self.build(lower, half).as_type(ty);
        if let (&[scalar], 16) = (upper, ty.bytes())
            && let Some(memory) = self.folded(scalar)
        {
            return self.sse("movhps", lower, [memory]);
        }
        let upper = self.build(upper, half);
        self.join(lower, upper.read())
    }

    /// Of at most 16 bytes. SSE2 inserts words only, so bytes are paired first.
    fn build_narrow(&mut self, scalars: &[Value], ty: Type) -> Temp {
        let is_paired = ty.scalar == Scalar::I8 && !self.has_avx();
        let mnemonic = format!("pinsr{}", if is_paired { "w" } else { integer_suffix(ty) });
        let mut lanes = self.bits(packed(ty), 0);
        for (together, place) in scalars.chunks(1 + usize::from(is_paired)).zip(0..) {
            let mut source = self.temp(together[0]);
            if let [_, upper] = *together {
                let (lower, upper) =
                    (self.update("and", source, [Operand::Immediate(0xFF)]), self.temp(upper));
                let upper = self.update("shl", upper, [Operand::Immediate(8)]);
                source = self.update("or", lower, [upper.read()]);
            }
            let loaded = self.narrow_load(together[0], ty.scalar).filter(|_| !is_paired);
            lanes = self.sse(
                &mnemonic,
                lanes,
                [loaded.unwrap_or(source.read()), Operand::Immediate(place)],
            );
        }
        lanes.as_type(ty)
    }

    /// One instruction for the halves of two vectors of 32 bytes, unless both are the lower.
    fn joined_halves(&mut self, op: &Op) -> Option<Temp> {
        let half = |value| match self.nearby(value)? {
            Op { opcode: Opcode::Half(half), operands, .. }
                if self.body.ty(value).bytes() == 16 =>
            {
                Some((operands[0], i64::from(*half)))
            }
            _ => None,
        };
        let (lower, upper) = half(op.operands[0])
            .zip(half(op.operands[1]))
            .filter(|halves| halves.0.1 + halves.1.1 > 0)?;
        let (mnemonic, control) = match self.has_avx512() {
            true => ("shuff64x2", lower.1 | upper.1 << 1),
            false => ("perm2f128", lower.1 | (2 + upper.1) << 4),
        };
        let (lower, upper) = (self.temp(lower.0), self.temp(upper.0));
        Some(self.sse(mnemonic, lower, [upper.read(), Operand::Immediate(control)]))
    }

    /// A shuffle of bytes that moves whole four-byte pieces, alike in each 16 bytes, needs no table.
    pub(super) fn shuffled_pieces(&mut self, op: &Op) -> Option<Temp> {
        let positions: Vec<i64> = self
            .body
            .op(op.operands[1])?
            .operands
            .iter()
            .map(|&it| self.body.bits(it))
            .collect::<Option<_>>()?;
        let first =
            |piece: usize| positions.get(4 * piece).copied().filter(|&it| it >= 0 && it % 4 == 0);
        let order = [first(0)?, first(1)?, first(2)?, first(3)?];
        positions
            .iter()
            .enumerate()
            .all(|(byte, &it)| it == order[byte % 16 / 4] + byte as i64 % 4)
            .then_some(())?;
        let source = self.temp(op.operands[0]);
        Some(self.permute(source, order.map(|it| it as u8 / 4)))
    }

    fn concat(&mut self, lower: Temp, upper: Value) -> Temp {
        match self.folded(upper) {
            Some(memory) if lower.ty.bytes() == 16 => self.sse("movhps", lower, [memory]),
            Some(memory) if lower.ty.bytes() > 16 => self.join(lower, memory),
            _ => {
                let upper = self.temp(upper);
                self.join(lower, upper.read())
            }
        }
    }

    /// Fills the upper half of a vector.
    fn join(&mut self, lower: Temp, upper: Operand) -> Temp {
        let (mnemonic, position) = match lower.ty.bytes() {
            8 => ("unpcklps", None),
            16 => ("movlhps", None),
            32 if self.has_avx512() => ("insertf32x4", Some(1)),
            32 => ("insertf128", Some(1)),
            _ => ("insertf64x4", Some(1)),
        };
        self.sse(mnemonic, lower, [upper].into_iter().chain(position.map(Operand::Immediate)))
    }

    fn reverse(&mut self, source: Temp) -> Temp {
        let ty = source.ty;
        match (ty.bytes(), ty.lanes) {
            (8, _) => self.permute(source, [1, 0, 2, 3]),
            (16, 2) => self.permute(source, [2, 3, 0, 1]),
            (16, _) => self.permute(source, [3, 2, 1, 0]),
            (32, 4) => self.define("vpermpd", ty, [source.anywhere(), Operand::Immediate(0x1B)]),
            _ => {
                let order = self.lanes(ty.condition(), (0..ty.lanes.into()).rev().collect());
                self.define(
                    &format!("vperm{}", float_suffix(ty)),
                    ty,
                    [order.read(), source.anywhere()],
                )
            }
        }
    }
}
