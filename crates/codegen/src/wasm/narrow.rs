//! Instructions for lanes of 8 and 16 bits.

use scoplab_ir::CompareOp::*;
use wasm_encoder::Instruction as I;

use crate::low::Opcode::{self, *};
use crate::low::Scalar;

/// `None` for wider lanes, and where the width does not matter.
pub(super) fn lane_wise(opcode: Opcode, ty: Scalar) -> Option<I<'static>> {
    let (byte, short) = match opcode {
        _ if !ty.is_narrow() => return None,
        Add => (I::I8x16Add, I::I16x8Add),
        Subtract => (I::I8x16Sub, I::I16x8Sub),
        ShiftLeft => (I::I8x16Shl, I::I16x8Shl),
        ShiftRight => (I::I8x16ShrS, I::I16x8ShrS),
        ShiftRightUnsigned => (I::I8x16ShrU, I::I16x8ShrU),
        Min => (I::I8x16MinS, I::I16x8MinS),
        Max => (I::I8x16MaxS, I::I16x8MaxS),
        MinUnsigned => (I::I8x16MinU, I::I16x8MinU),
        MaxUnsigned => (I::I8x16MaxU, I::I16x8MaxU),
        Magnitude => (I::I8x16Abs, I::I16x8Abs),
        AddSaturated { is_signed: true } => (I::I8x16AddSatS, I::I16x8AddSatS),
        AddSaturated { is_signed: false } => (I::I8x16AddSatU, I::I16x8AddSatU),
        SubtractSaturated { is_signed: true } => (I::I8x16SubSatS, I::I16x8SubSatS),
        SubtractSaturated { is_signed: false } => (I::I8x16SubSatU, I::I16x8SubSatU),
        Average => (I::I8x16AvgrU, I::I16x8AvgrU),
        Compare(Equal) => (I::I8x16Eq, I::I16x8Eq),
        Compare(NotEqual) => (I::I8x16Ne, I::I16x8Ne),
        Compare(Less) => (I::I8x16LtS, I::I16x8LtS),
        Compare(LessEqual) => (I::I8x16LeS, I::I16x8LeS),
        Compare(Greater) => (I::I8x16GtS, I::I16x8GtS),
        Compare(GreaterEqual) => (I::I8x16GeS, I::I16x8GeS),
        Convert => (I::I16x8ExtendLowI8x16S, I::I32x4ExtendLowI16x8S),
        ZeroExtend => (I::I16x8ExtendLowI8x16U, I::I32x4ExtendLowI16x8U),
        Splat => (I::I8x16Splat, I::I16x8Splat),
        Extract(lane) => (I::I8x16ExtractLaneU(lane), I::I16x8ExtractLaneU(lane)),
        Multiply => return Some(I::I16x8Mul),
        MultiplyAddPairs => return Some(I::I32x4DotI16x8S),
        Pack { is_signed: true } => return Some(I::I8x16NarrowI16x8S),
        Pack { is_signed: false } => return Some(I::I8x16NarrowI16x8U),
        ShuffleBytes => return Some(I::I8x16Swizzle),
        _ => return None,
    };
    Some(if ty == Scalar::I8 { byte } else { short })
}
