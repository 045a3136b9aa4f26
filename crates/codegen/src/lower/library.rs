//! Library functions whose calls are replaced by their work: `memcpy` and its kin on a few bytes,
//! as programs use them to reinterpret bits, the start of `strcmp`, and the tests of `<ctype.h>`.

use scoplab_ir::{self as ir, CompareOp, ExprKind, FunctionId, IntType};

use super::call::Argument;
use super::place::Location;
use super::roots::Root;
use super::{Lowering, register_type};
use crate::build::Emit;
use crate::low::*;

const MOST_ELEMENTS: u64 = 16;
/// Where the pointers say nothing of the elements.
const MOST_BYTES: u64 = 64;

/// Scalars and their offsets.
type Parts = Vec<(u64, ir::Type)>;

/// The widest integers that cover so many bytes.
fn words(size: u64) -> Option<Parts> {
    use IntType::{U8, U16, U32, U64};
    let (mut parts, mut offset) = (Vec::new(), 0);
    while size <= MOST_BYTES
        && let Some(int) = [U64, U32, U16, U8].into_iter().find(|it| offset + it.bytes() <= size)
    {
        parts.push((offset, ir::Type::Int(int)));
        offset += int.bytes();
    }
    (offset == size).then_some(parts)
}

fn without_casts(pointer: &ir::Expr) -> &ir::Expr {
    match &pointer.kind {
        ExprKind::Cast(inner) if inner.ty.is_pointer() => without_casts(inner),
        _ => pointer,
    }
}

impl Lowering<'_> {
    /// Gives the temporary that holds the result, if the call has been replaced.
    pub(super) fn library_in_line(
        &mut self,
        id: FunctionId,
        call: &ir::Call,
        arguments: &[Argument],
    ) -> Option<Location> {
        let function = &self.program.functions[id];
        let (name, signature) = (function.name.as_str(), &function.signature);
        (function.linkage == ir::Linkage::Library).then_some(())?;
        let scalar = |argument: &Argument| match *argument {
            Argument::Scalar(value, _) => Some(value),
            Argument::Record(_) => None,
        };
        let values: Vec<Value> = arguments.iter().map(scalar).collect::<Option<_>>()?;
        let types: Vec<Type> = values.iter().map(|&it| self.builder.ty(it)).collect();
        let size = values.get(2).and_then(|&it| self.builder.body.bits(it)).map(|it| it as u64);
        let gives = if name.starts_with("mem") && name != "memcmp" { Type::I64 } else { Type::I32 };
        (signature.result.is_scalar() && register_type(&signature.result) == gives).then_some(())?;
        let value = match (name, &types[..]) {
            ("memcpy" | "memmove", [Type::I64, Type::I64, Type::I64]) => {
                self.copy_in_line(call, &values, size?)?
            }
            ("memset", [Type::I64, Type::I32, Type::I64]) => self.fill(call, &values, size?)?,
            ("memcmp", [Type::I64, Type::I64, Type::I64]) => self.differs(call, &values, size?)?,
            ("strcmp", [Type::I64, Type::I64]) => self.compare_texts(id, call, &values)?,
            ("strncmp", [Type::I64, Type::I64, Type::I64]) if size? > 0 => {
                self.compare_texts(id, call, &values)?
            }
            ("tolower", [Type::I32]) => self.change_case(id, call, values[0], b'A')?,
            ("toupper", [Type::I32]) => self.change_case(id, call, values[0], b'a')?,
            (_, [Type::I32]) => self.classify(id, call, values[0])?,
            _ => return None,
        };
        let result = self.temporary(&signature.result);
        // An address that is stored keeps its variable in memory.
        if call.result.is_some() {
            self.builder.store(result.access(&signature.result, 0), value);
        }
        Some(result)
    }

    /// These functions see any memory as bytes, so the origin has no kind.
    fn bytes_at(&self, pointer: &ir::Expr, address: Value) -> Location {
        let root = self.frame.survey.roots.of_pointer(pointer);
        let class = self.restrict_class(root).filter(|_| self.optimized_block.is_none());
        let origin = Origin { object: self.pointee_of(pointer), class, ..Origin::default() };
        Location { address, origin }
    }

    /// The elements that a pointer's type shows in so many bytes.
    fn elements(&self, pointer: &ir::Expr, size: u64) -> Option<Parts> {
        let pointer = without_casts(pointer);
        let mut types = std::iter::successors(pointer.ty.element(), |ty| ty.element());
        let element = types.find(|ty| !matches!(ty, ir::Type::Array(..)))?;
        (element.is_scalar() || matches!(element, ir::Type::Record(_))).then_some(())?;
        let bytes = element.fixed_size(&self.program.records).filter(|&it| it > 1)?;
        let parts = self.parts_of(element)?;
        let count = size / bytes;
        let at = |index| parts.iter().map(move |(offset, ty)| (index * bytes + offset, ty.clone()));
        (size.is_multiple_of(bytes) && count.saturating_mul(parts.len() as u64) <= MOST_ELEMENTS)
            .then(|| (0..count).flat_map(at).collect())
    }

    fn copy_in_line(&mut self, call: &ir::Call, values: &[Value], size: u64) -> Option<Value> {
        // A variable stays in registers only if it is accessed by its own elements.
        let is_local = |it| matches!(self.frame.survey.roots.of_pointer(it), Root::Local(_));
        let first = usize::from(is_local(&call.arguments[1]) && !is_local(&call.arguments[0]));
        let mut sides = [first, 1 - first].into_iter();
        let parts = sides.find_map(|side| self.elements(&call.arguments[side], size));
        let parts = parts.or_else(|| words(size))?;
        let [to, from] = [0, 1].map(|side| self.bytes_at(&call.arguments[side], values[side]));
        let load = |(offset, ty): &(u64, ir::Type)| self.builder.load(from.access(ty, *offset));
        let loaded: Vec<Value> = parts.iter().map(load).collect();
        for ((offset, ty), value) in parts.iter().zip(loaded) {
            self.builder.store(to.access(ty, *offset), value);
        }
        Some(to.address)
    }

    fn fill(&mut self, call: &ir::Call, values: &[Value], size: u64) -> Option<Value> {
        let is_zero = self.builder.body.bits(values[1]) == Some(0);
        let parts = self.elements(&call.arguments[0], size).filter(|_| is_zero);
        let to = self.bytes_at(&call.arguments[0], values[0]);
        for (offset, ty) in parts.or_else(|| words(size))? {
            let (access, builder) = (to.access(&ty, offset), &mut self.builder);
            let value = if is_zero {
                builder.bits(access.ty, 0)
            } else {
                let byte = builder.with_bits(Opcode::And, values[1], 0xFF);
                let byte = builder.convert(byte, access.ty.scalar);
                let ones = (u64::MAX / 0xFF) >> (64 - 8 * access.bytes());
                builder.with_bits(Opcode::Multiply, byte, ones as i64)
            };
            builder.store(access, value);
        }
        Some(to.address)
    }

    /// 0 or 1, for a `memcmp` whose result is only compared with 0.
    fn differs(&mut self, call: &ir::Call, values: &[Value], size: u64) -> Option<Value> {
        let result = call.result.as_ref()?.as_variable()?;
        let parts = words(size).filter(|_| self.frame.survey.is_only_tested(result))?;
        let sides = [0, 1].map(|side| self.bytes_at(&call.arguments[side], values[side]));
        let builder = &mut self.builder;
        let mut any = builder.bits(Type::I32, 0);
        for (offset, ty) in parts {
            let [left, right] = sides.map(|side| builder.load(side.access(&ty, offset)));
            let differs = builder.compare(CompareOp::NotEqual, left, right);
            any = builder.binary(Opcode::Or, any, differs);
        }
        Some(any)
    }

    /// Most texts differ at once, and glibc then gives the difference of the bytes.
    fn compare_texts(
        &mut self,
        id: FunctionId,
        call: &ir::Call,
        values: &[Value],
    ) -> Option<Value> {
        let [left, right] = [0, 1].map(|side| {
            let text = self.bytes_at(&call.arguments[side], values[side]);
            self.builder.load(text.access(&ir::Type::Int(IntType::U8), 0))
        });
        let is_known = self.builder.compare(CompareOp::NotEqual, left, right);
        let difference = self.builder.binary(Opcode::Subtract, left, right);
        self.unless_known((is_known, difference), id, call, values)
    }

    /// Calls a function that gives an `int`, unless the result is known.
    fn unless_known(
        &mut self,
        (is_known, result): (Value, Value),
        id: FunctionId,
        call: &ir::Call,
        values: &[Value],
    ) -> Option<Value> {
        let signature = &self.program.functions[id].signature;
        let results = self.branch(is_known, &[Type::I32], |this, is_known| {
            if is_known {
                return vec![result];
            }
            let arguments =
                values.iter().map(|&it| Argument::Scalar(it, Object::Unknown)).collect();
            let called = this.call_out(Callee::Direct(id), signature, call, arguments);
            vec![this.builder.load(called.access(&signature.result, 0))]
        });
        results.first().copied()
    }

    /// Of the letters from `first` on. Within ASCII, locales differ only on Turkish `I` and `i`.
    fn change_case(
        &mut self,
        id: FunctionId,
        call: &ir::Call,
        code: Value,
        first: u8,
    ) -> Option<Value> {
        let (is_ascii, is_letter) =
            (self.is_within(code, 0, 127), self.is_within(code, first, first + 25));
        let builder = &mut self.builder;
        let is_plain =
            builder.compare_bits(CompareOp::NotEqual, code, (first + (b'i' - b'a')).into());
        let is_known = builder.binary(Opcode::And, is_ascii, is_plain);
        let changed = builder.with_bits(Opcode::Xor, code, (b'a' - b'A').into());
        let result = builder.select(is_letter, changed, code);
        self.unless_known((is_known, result), id, call, &[code])
    }

    fn is_within(&mut self, code: Value, first: u8, last: u8) -> Value {
        let above = self.builder.with_bits(Opcode::Subtract, code, first.into());
        let operands = [above, self.builder.bits(Type::I32, (last - first).into())];
        self.builder.op(Opcode::CompareUnsigned(CompareOp::LessEqual), Type::I32, &operands)
    }

    /// Locales differ only beyond ASCII, and not on digits.
    fn classify(&mut self, id: FunctionId, call: &ir::Call, code: Value) -> Option<Value> {
        let function = &self.program.functions[id];
        let (bit, holds) = scoplab_library::character_class(&function.name)?;
        let is_known = match function.name.ends_with("digit") {
            true => self.builder.bits(Type::I32, 1),
            false => self.is_within(code, 0, 127),
        };
        let members: Vec<u8> = (0..=127).filter(holds).collect();
        let mut any = self.builder.bits(Type::I32, 0);
        for run in members.chunk_by(|one, next| one + 1 == *next) {
            let inside = self.is_within(code, run[0], run[run.len() - 1]);
            any = self.builder.binary(Opcode::Or, any, inside);
        }
        let [bit, zero] = [bit as i64, 0].map(|it| self.builder.bits(Type::I32, it));
        let result = self.builder.select(any, bit, zero);
        self.unless_known((is_known, result), id, call, &[code])
    }
}
