//! Instructions for operations on scalars.

use scoplab_ir::{CompareOp, MathFunction};
use wasm_encoder::Instruction as I;

use super::Import;
use super::function::Emitter;
use crate::low::{Op, Opcode, Scalar, Value};

/// Picks from the forms for `I32`, `I64`, `F32` and `F64`.
pub fn by_type(ty: Scalar, [int, long, float, double]: [I<'static>; 4]) -> I<'static> {
    match ty {
        Scalar::I8 | Scalar::I16 | Scalar::I32 => int,
        Scalar::I64 => long,
        Scalar::F32 => float,
        Scalar::F64 => double,
    }
}

/// Picks from the forms for four and for eight bytes.
pub fn by_width(ty: Scalar, narrow: I<'static>, wide: I<'static>) -> I<'static> {
    if ty.bytes() == 4 { narrow } else { wide }
}

pub fn integer(ty: Scalar, bits: i64) -> I<'static> {
    by_width(ty, I::I32Const(bits as i32), I::I64Const(bits))
}

/// `None` where the function has to be imported.
pub fn math(function: MathFunction, ty: Scalar) -> Option<I<'static>> {
    use MathFunction::*;
    Some(match function {
        Sqrt => by_width(ty, I::F32Sqrt, I::F64Sqrt),
        Fabs => by_width(ty, I::F32Abs, I::F64Abs),
        Floor => by_width(ty, I::F32Floor, I::F64Floor),
        Ceil => by_width(ty, I::F32Ceil, I::F64Ceil),
        Trunc => by_width(ty, I::F32Trunc, I::F64Trunc),
        Rint | NearbyInt => by_width(ty, I::F32Nearest, I::F64Nearest),
        CopySign => by_width(ty, I::F32Copysign, I::F64Copysign),
        _ => return None,
    })
}

fn compare(op: CompareOp, ty: Scalar) -> I<'static> {
    let forms = match op {
        CompareOp::Equal => [I::I32Eq, I::I64Eq, I::F32Eq, I::F64Eq],
        CompareOp::NotEqual => [I::I32Ne, I::I64Ne, I::F32Ne, I::F64Ne],
        CompareOp::Less => [I::I32LtS, I::I64LtS, I::F32Lt, I::F64Lt],
        CompareOp::LessEqual => [I::I32LeS, I::I64LeS, I::F32Le, I::F64Le],
        CompareOp::Greater => [I::I32GtS, I::I64GtS, I::F32Gt, I::F64Gt],
        CompareOp::GreaterEqual => [I::I32GeS, I::I64GeS, I::F32Ge, I::F64Ge],
    };
    by_type(ty, forms)
}

fn convert(from: Scalar, to: Scalar) -> I<'static> {
    let forms = match from {
        Scalar::I8 | Scalar::I16 | Scalar::I32 => {
            [I::Nop, I::I64ExtendI32S, I::F32ConvertI32S, I::F64ConvertI32S]
        }
        Scalar::I64 => [I::I32WrapI64, I::Nop, I::F32ConvertI64S, I::F64ConvertI64S],
        Scalar::F32 => [I::I32TruncSatF32S, I::I64TruncSatF32S, I::Nop, I::F64PromoteF32],
        Scalar::F64 => [I::I32TruncSatF64S, I::I64TruncSatF64S, I::F32DemoteF64, I::Nop],
    };
    by_type(to, forms)
}

impl Emitter<'_, '_> {
    pub(super) fn scalar_op(&mut self, op: &Op, result: Scalar) {
        use {CompareOp::*, Opcode::*};
        let ty = self.body.ty(op.operands[0]).scalar;
        match op.opcode {
            Select => self.push_all(&[op.operands[1], op.operands[2], op.operands[0]]),
            ByteSwap => return self.swap_bytes(op.operands[0], ty),
            Min | Max => {
                self.push_all(&[&op.operands[..], &op.operands[..]].concat());
                self.emit(compare(if op.opcode == Min { Less } else { Greater }, ty));
            }
            _ => self.push_all(&op.operands),
        }
        let instruction = match op.opcode {
            Add => by_type(ty, [I::I32Add, I::I64Add, I::F32Add, I::F64Add]),
            Subtract => by_type(ty, [I::I32Sub, I::I64Sub, I::F32Sub, I::F64Sub]),
            Multiply => by_type(ty, [I::I32Mul, I::I64Mul, I::F32Mul, I::F64Mul]),
            Divide => by_type(ty, [I::I32DivS, I::I64DivS, I::F32Div, I::F64Div]),
            DivideUnsigned => by_width(ty, I::I32DivU, I::I64DivU),
            Remainder => by_width(ty, I::I32RemS, I::I64RemS),
            RemainderUnsigned => by_width(ty, I::I32RemU, I::I64RemU),
            And => by_width(ty, I::I32And, I::I64And),
            Or => by_width(ty, I::I32Or, I::I64Or),
            Xor => by_width(ty, I::I32Xor, I::I64Xor),
            ShiftLeft => by_width(ty, I::I32Shl, I::I64Shl),
            ShiftRight => by_width(ty, I::I32ShrS, I::I64ShrS),
            ShiftRightUnsigned => by_width(ty, I::I32ShrU, I::I64ShrU),
            TrailingZeros => by_width(ty, I::I32Ctz, I::I64Ctz),
            LeadingZeros => by_width(ty, I::I32Clz, I::I64Clz),
            CountOnes => by_width(ty, I::I32Popcnt, I::I64Popcnt),
            RotateLeft => by_width(ty, I::I32Rotl, I::I64Rotl),
            Select | Min | Max => I::Select,
            Negate => by_width(ty, I::F32Neg, I::F64Neg),
            Compare(op) | CompareUnsigned(op @ (Equal | NotEqual)) => compare(op, ty),
            CompareUnsigned(Less) => by_width(ty, I::I32LtU, I::I64LtU),
            CompareUnsigned(LessEqual) => by_width(ty, I::I32LeU, I::I64LeU),
            CompareUnsigned(Greater) => by_width(ty, I::I32GtU, I::I64GtU),
            CompareUnsigned(GreaterEqual) => by_width(ty, I::I32GeU, I::I64GeU),
            Convert => convert(ty, result),
            ZeroExtend => I::I64ExtendI32U,
            Bitcast if result.is_float() => {
                by_width(ty, I::F32ReinterpretI32, I::F64ReinterpretI64)
            }
            Bitcast => by_width(ty, I::I32ReinterpretF32, I::I64ReinterpretF64),
            Math(function) => math(function, ty)
                .unwrap_or_else(|| I::Call(self.linker.imports[&Import::Math(function, ty)])),
            opcode => unreachable!("wasm has no scalar {opcode:?}"),
        };
        self.emit(instruction);
    }

    /// Each rotation by an odd number of bytes brings two of them to their places.
    fn swap_bytes(&mut self, value: Value, ty: Scalar) {
        let half = i64::from(ty.bytes() / 2);
        for byte in 0..half {
            self.push(value);
            self.emit_all([
                integer(ty, 16 * byte + 8),
                by_width(ty, I::I32Rotl, I::I64Rotl),
                integer(ty, (0xFF | 0xFF << (8 * half)) << (8 * byte)),
                by_width(ty, I::I32And, I::I64And),
            ]);
        }
        self.emit_all((1..half).map(|_| by_width(ty, I::I32Or, I::I64Or)));
    }
}
