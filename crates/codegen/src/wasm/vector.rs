//! Instructions for operations on vectors. A short one lies at the bottom of a `v128`.

use scoplab_ir::{CompareOp, MathFunction};
use wasm_encoder::Instruction as I;

use super::function::Emitter;
use super::narrow;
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
    let wide = || by_type(ty, [I::I32x4Splat, I::I64x2Splat, I::F32x4Splat, I::F64x2Splat]);
    narrow::lane_wise(Opcode::Splat, ty).unwrap_or_else(wide)
}

impl Emitter<'_, '_> {
    pub(super) fn vector_op(&mut self, op: &Op, result: Type) {
        use Opcode::*;
        let (first, operands) = (op.operands[0], &op.operands[..]);
        let Type { scalar: ty, lanes } = self.body.ty(first);
        // The lanes that a register has room for.
        let room = (16 / ty.bytes()) as u8;
        let (operands, instruction) = match (op.opcode, result.scalar) {
            (Build, lane) => return self.build(operands, lane),
            (Splat, lane) if lane.is_narrow() => (vec![first], splat(lane)),
            (MaskBits | Any, _) if op.opcode == MaskBits || lanes < room => {
                let bits = [I::I8x16Bitmask, I::I16x8Bitmask, I::I32x4Bitmask, I::I64x2Bitmask];
                self.push(first);
                self.emit(bits[ty.bytes().ilog2() as usize].clone());
                self.emit_all([I::I32Const((1 << lanes) - 1), I::I32And]);
                return match op.opcode {
                    Any => self.emit_all([I::I32Const(0), I::I32Ne]),
                    _ => self.emit(I::I64ExtendI32U),
                };
            }
            (Total, _) => {
                for lane in 0..lanes {
                    self.push(first);
                    self.emit(lane_wise(Extract(lane), ty, ty));
                }
                return self.emit_all((1..lanes).map(|_| by_width(ty, I::I32Add, I::I64Add)));
            }
            (SumOfDistances, _) => {
                for (left, right) in [(first, operands[1]), (operands[1], first)] {
                    self.push_all(&[left, right]);
                    self.emit(I::I8x16SubSatU);
                }
                let pairs = [I::I16x8ExtAddPairwiseI8x16U, I::I32x4ExtAddPairwiseI16x8U];
                self.emit(I::V128Or);
                return self.emit_all(pairs);
            }
            (Pack { .. }, _) => {
                (vec![first, operands[operands.len() - 1]], lane_wise(op.opcode, ty, ty))
            }
            (Splat, _) if self.splatted.contains(&first) => return self.push(first),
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
        let constants: Option<Vec<i64>> = scalars.iter().map(|&it| self.body.bits(it)).collect();
        if let Some(constants) = constants {
            let lane = |bits: i64| i128::from(bits as u64 & (u64::MAX >> (64 - ty.bits())));
            let all = constants.into_iter().rfold(0, |all, bits| all << ty.bits() | lane(bits));
            return self.emit(I::V128Const(all));
        }
        for (lane, &scalar) in (0..).zip(scalars) {
            let replace = [
                I::I32x4ReplaceLane,
                I::I64x2ReplaceLane,
                I::F32x4ReplaceLane,
                I::F64x2ReplaceLane,
            ];
            self.push(scalar);
            self.emit(match ty {
                _ if lane == 0 => splat(ty),
                Scalar::I8 => I::I8x16ReplaceLane(lane),
                Scalar::I16 => I::I16x8ReplaceLane(lane),
                _ => by_type(ty, replace.map(|it| it(lane))),
            });
        }
    }
}

fn lane_wise(opcode: Opcode, ty: Scalar, to: Scalar) -> I<'static> {
    use {MathFunction::*, Opcode::*, Scalar::*};
    if let Some(instruction) = narrow::lane_wise(opcode, ty) {
        return instruction;
    }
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
        MinUnsigned => I::I32x4MinU,
        MaxUnsigned => I::I32x4MaxU,
        Magnitude => by_width(ty, I::I32x4Abs, I::I64x2Abs),
        Pack { is_signed: true } => I::I16x8NarrowI32x4S,
        Pack { is_signed: false } => I::I16x8NarrowI32x4U,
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
