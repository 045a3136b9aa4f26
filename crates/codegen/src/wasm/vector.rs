//! Instructions for operations on vectors. One of eight bytes is the low half of a `v128`.

use scoplab_ir::{CompareOp, MathFunction};
use wasm_encoder::Instruction as I;

use super::function::Emitter;
use super::scalar::{by_type, by_width};
use crate::low::{Op, Opcode, Scalar, Type};

/// Lane `k` of the result is lane `source(k)` of the two operands, counted through both.
fn shuffle(element: Scalar, source: impl Fn(u8) -> u8) -> I<'static> {
    let size = element.bytes() as u8;
    let byte = |byte: usize| source(byte as u8 / size) * size + byte as u8 % size;
    I::I8x16Shuffle(std::array::from_fn(|position| byte(position) % 32))
}

fn compare(op: CompareOp, ty: Scalar) -> I<'static> {
    let forms = match op {
        CompareOp::Equal => [I::I32x4Eq, I::I64x2Eq, I::F32x4Eq, I::F64x2Eq],
        CompareOp::NotEqual => [I::I32x4Ne, I::I64x2Ne, I::F32x4Ne, I::F64x2Ne],
        CompareOp::Less => [I::I32x4LtS, I::I64x2LtS, I::F32x4Lt, I::F64x2Lt],
        CompareOp::LessEqual => [I::I32x4LeS, I::I64x2LeS, I::F32x4Le, I::F64x2Le],
        CompareOp::Greater => [I::I32x4GtS, I::I64x2GtS, I::F32x4Gt, I::F64x2Gt],
        CompareOp::GreaterEqual => [I::I32x4GeS, I::I64x2GeS, I::F32x4Ge, I::F64x2Ge],
    };
    by_type(ty, forms)
}

fn splat(ty: Scalar) -> I<'static> {
    by_type(ty, [I::I32x4Splat, I::I64x2Splat, I::F32x4Splat, I::F64x2Splat])
}

impl Emitter<'_, '_> {
    pub(super) fn vector_op(&mut self, op: &Op, result: Type) {
        use Opcode::*;
        let (first, operands) = (op.operands[0], &op.operands[..]);
        let Type { scalar: ty, lanes } = self.body.ty(first);
        // The lanes that a register has room for.
        let room = (16 / ty.bytes()) as u8;
        let (operands, instruction) = match (op.opcode, result.scalar) {
            (Build, _) => return self.build(operands, ty),
            (Splat, _) if self.splatted.contains(&first) => return self.push(first),
            (Any, _) if lanes < room => {
                self.push(first);
                return self.emit_all([I::I64x2ExtractLane(0), I::I64Const(0), I::I64Ne]);
            }
            (opcode, _) if opcode.is_shift() && ty == Scalar::I64 => {
                self.push(first);
                self.push_narrowed(operands[1]);
                return self.emit(lane_wise(opcode, ty, ty));
            }
            (Select, _) => (vec![operands[1], operands[2], first], I::V128Bitselect),
            // `pmin(b, a)` is `a < b ? a : b`, also for NaNs and zeros.
            (Min | Max, _) => (vec![operands[1], first], lane_wise(op.opcode, ty, ty)),
            (Convert, Scalar::I32) if ty == Scalar::I64 => {
                (vec![first; 2], shuffle(Scalar::I32, |lane| 2 * lane))
            }
            (Half(half), _) => (vec![first; 2], shuffle(ty, |lane| half * lanes / 2 + lane)),
            (Reverse, _) => (vec![first; 2], shuffle(ty, |lane| lanes - 1 - lane % lanes)),
            (Concat, _) => {
                (operands.to_vec(), shuffle(ty, |lane| lane / lanes * room + lane % lanes))
            }
            (Interleave(half), _) => {
                let source = |lane| lane % 2 * room + half * room / 2 + lane / 2;
                (operands.to_vec(), shuffle(ty, source))
            }
            (Unzip(starts), _) => (
                operands.to_vec(),
                shuffle(ty, |lane| 2 * lane + starts[usize::from(2 * lane / room)]),
            ),
            (Slide, _) => (operands.to_vec(), shuffle(ty, |lane| room - 1 + lane)),
            (opcode, to) => (operands.to_vec(), lane_wise(opcode, ty, to)),
        };
        self.push_all(&operands);
        self.emit(instruction);
    }

    fn build(&mut self, scalars: &[crate::low::Value], ty: Scalar) {
        for (lane, &scalar) in (0..).zip(scalars) {
            let replace = [
                I::I32x4ReplaceLane,
                I::I64x2ReplaceLane,
                I::F32x4ReplaceLane,
                I::F64x2ReplaceLane,
            ];
            self.push(scalar);
            self.emit(if lane == 0 { splat(ty) } else { by_type(ty, replace.map(|it| it(lane))) });
        }
    }
}

fn lane_wise(opcode: Opcode, ty: Scalar, to: Scalar) -> I<'static> {
    use {MathFunction::*, Opcode::*, Scalar::*};
    match opcode {
        Add => by_type(ty, [I::I32x4Add, I::I64x2Add, I::F32x4Add, I::F64x2Add]),
        Subtract => by_type(ty, [I::I32x4Sub, I::I64x2Sub, I::F32x4Sub, I::F64x2Sub]),
        Multiply => by_type(ty, [I::I32x4Mul, I::I64x2Mul, I::F32x4Mul, I::F64x2Mul]),
        Divide => by_width(ty, I::F32x4Div, I::F64x2Div),
        And => I::V128And,
        Or => I::V128Or,
        Xor => I::V128Xor,
        ShiftLeft => by_width(ty, I::I32x4Shl, I::I64x2Shl),
        ShiftRight => by_width(ty, I::I32x4ShrS, I::I64x2ShrS),
        ShiftRightUnsigned => by_width(ty, I::I32x4ShrU, I::I64x2ShrU),
        Min if ty == I32 => I::I32x4MinS,
        Max if ty == I32 => I::I32x4MaxS,
        Min => by_width(ty, I::F32x4PMin, I::F64x2PMin),
        Max => by_width(ty, I::F32x4PMax, I::F64x2PMax),
        Negate => by_width(ty, I::F32x4Neg, I::F64x2Neg),
        Compare(op) => compare(op, ty),
        Convert => match (ty, to) {
            (I32, I64) => I::I64x2ExtendLowI32x4S,
            (I32, F32) => I::F32x4ConvertI32x4S,
            (I32, F64) => I::F64x2ConvertLowI32x4S,
            (F32, I32) => I::I32x4TruncSatF32x4S,
            (F32, F64) => I::F64x2PromoteLowF32x4,
            (F64, I32) => I::I32x4TruncSatF64x2SZero,
            (F64, F32) => I::F32x4DemoteF64x2Zero,
            _ => unreachable!("wasm converts no vector from {ty:?} to {to:?}"),
        },
        ZeroExtend => I::I64x2ExtendLowI32x4U,
        Bitcast => I::Nop,
        Math(Sqrt) => by_width(ty, I::F32x4Sqrt, I::F64x2Sqrt),
        Math(Fabs) => by_width(ty, I::F32x4Abs, I::F64x2Abs),
        Math(Floor) => by_width(ty, I::F32x4Floor, I::F64x2Floor),
        Math(Ceil) => by_width(ty, I::F32x4Ceil, I::F64x2Ceil),
        Math(Trunc) => by_width(ty, I::F32x4Trunc, I::F64x2Trunc),
        Math(Rint | NearbyInt) => by_width(ty, I::F32x4Nearest, I::F64x2Nearest),
        Splat => splat(ty),
        Extract(lane) => {
            let forms = [
                I::I32x4ExtractLane,
                I::I64x2ExtractLane,
                I::F32x4ExtractLane,
                I::F64x2ExtractLane,
            ];
            by_type(ty, forms.map(|form| form(lane)))
        }
        Any => I::V128AnyTrue,
        _ => unreachable!("wasm has no vector {opcode:?}"),
    }
}
