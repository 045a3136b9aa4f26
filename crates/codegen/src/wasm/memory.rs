//! Loads, stores and the stack, which lies in memory and grows downwards.

use rustc_hash::FxHashSet;
use scoplab_ir::IdVec;
use scoplab_library::wasm as abi;
use wasm_encoder::{BlockType, Instruction as I, MemArg, ValType};

use super::function::Emitter;
use super::locals::Locals;
use super::{Import, STACK_POINTER};
use crate::low::*;

/// Of every frame and allocation: a cache line.
const STACK_ALIGNMENT: u64 = 64;

pub struct Frame {
    offsets: IdVec<SlotId, u64>,
    size: u64,
    alignment: u64,
    /// The locals with the caller's stack pointer and with the slots' base, if it uses the stack.
    locals: Option<(u32, u32)>,
}

impl Frame {
    pub fn new(body: &Body, locals: &mut Locals) -> Frame {
        let SlotLayout { offsets, end: size, alignment } = SlotLayout::new(&body.slots, 0);
        let has_intrinsic = |node: &Node| matches!(node.kind, NodeKind::Intrinsic { .. });
        let uses_stack =
            size > 0 || alignment > STACK_ALIGNMENT || body.region.any_node(&has_intrinsic);
        let locals = uses_stack.then(|| (locals.take(ValType::I32), locals.take(ValType::I32)));
        Frame { offsets, size, alignment, locals }
    }
}

fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, memory_index: 0 }
}

/// Stores an argument for the library; the address 0 and the value are on the stack.
pub fn store_argument(position: u32, ty: Scalar) -> [I<'static>; 4] {
    let address = abi::ARGUMENTS + position * abi::ARGUMENT_BYTES;
    let (store, kind) = match ty {
        Scalar::I8 | Scalar::I16 | Scalar::I32 => (I::I32Store(at(address)), abi::Kind::Int),
        Scalar::I64 => (I::I64Store(at(address)), abi::Kind::Long),
        Scalar::F32 => (I::F32Store(at(address)), abi::Kind::Float),
        Scalar::F64 => (I::F64Store(at(address)), abi::Kind::Double),
    };
    [store, I::I32Const(0), I::I32Const(kind as i32), I::I32Store8(at(address + 8))]
}

pub fn splatted_loads(body: &Body, uses: &IdVec<Value, u32>) -> FxHashSet<Value> {
    let (mut loaded, mut splatted) = (FxHashSet::default(), FxHashSet::default());
    body.region.for_each_node(&mut |node| match node.kind {
        NodeKind::Load(value, Access { narrow: None, .. }) if uses[value] == 1 => {
            loaded.insert(value);
        }
        NodeKind::Let(value) if !body.ty(value).scalar.is_narrow() => {
            let scalar = body.operands_of::<1>(value, Opcode::Splat).into_iter().flatten();
            splatted.extend(scalar.filter(|scalar| loaded.contains(scalar)));
        }
        _ => {}
    });
    splatted
}

impl Emitter<'_, '_> {
    pub(super) fn open_frame(&mut self) {
        if let Some((caller, base)) = self.frame.locals {
            self.emit_all([I::GlobalGet(STACK_POINTER), I::LocalSet(caller)]);
            let slack = self.frame.alignment.saturating_sub(STACK_ALIGNMENT);
            let size = (self.frame.size + slack) as i64;
            self.grow_stack(|this| this.emit(I::I64Const(size)));
            if slack > 0 {
                let mask = -(self.frame.alignment as i32);
                self.emit_all([I::I32Const(slack as i32), I::I32Add, I::I32Const(mask), I::I32And]);
            }
            self.emit(I::LocalSet(base));
        }
    }

    pub(super) fn close_frame(&mut self) {
        if let Some((caller, _)) = self.frame.locals {
            self.emit_all([I::LocalGet(caller), I::GlobalSet(STACK_POINTER)]);
        }
    }

    /// Leaves the new stack pointer.
    fn grow_stack(&mut self, push_size: impl Fn(&mut Self)) {
        let overflow = self.linker.imports[&Import::Library(abi::STACK_OVERFLOW)];
        push_size(self);
        self.emit_all([I::GlobalGet(STACK_POINTER), I::I32Const(abi::STACK.start as i32)]);
        self.emit_all([I::I32Sub, I::I64ExtendI32U, I::I64GtU, I::If(BlockType::Empty)]);
        self.emit_all([I::I32Const(0), I::Call(overflow), I::Unreachable, I::End]);
        self.emit(I::GlobalGet(STACK_POINTER));
        push_size(self);
        self.emit_all([I::I32WrapI64, I::I32Sub, I::I32Const(-(STACK_ALIGNMENT as i32))]);
        self.emit_all([I::I32And, I::GlobalSet(STACK_POINTER), I::GlobalGet(STACK_POINTER)]);
    }

    /// Pushes the base of the frame, and gives the slot's offset from it.
    pub(super) fn push_slot(&mut self, slot: SlotId) -> u32 {
        self.emit(match self.frame.locals {
            Some((_, base)) => I::LocalGet(base),
            None => I::GlobalGet(STACK_POINTER),
        });
        // A frame that is larger than the stack never opens.
        self.frame.offsets[slot] as u32
    }

    pub(super) fn push_narrowed(&mut self, value: Value) {
        self.push(value);
        self.emit(I::I32WrapI64);
    }

    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, operands: &[Value]) {
        match intrinsic {
            Intrinsic::Copy => {
                operands.iter().for_each(|&operand| self.push_narrowed(operand));
                self.emit(I::MemoryCopy { src_mem: 0, dst_mem: 0 });
            }
            Intrinsic::Zero => {
                self.push_narrowed(operands[0]);
                self.emit(I::I32Const(0));
                self.push_narrowed(operands[1]);
                self.emit(I::MemoryFill(0));
            }
            Intrinsic::SaveStack => self.emit_all([I::GlobalGet(STACK_POINTER), I::I64ExtendI32U]),
            Intrinsic::Allocate => {
                self.grow_stack(|this| this.push(operands[0]));
                self.emit(I::I64ExtendI32U);
            }
            Intrinsic::SineAndCosine => unreachable!("no pass makes it for wasm"),
            Intrinsic::RestoreStack => {
                self.push_narrowed(operands[0]);
                self.emit(I::GlobalSet(STACK_POINTER));
            }
        }
    }

    /// An instruction's own offset does not wrap, so it is used only where the base can't be
    /// negative: no object lies below the stack.
    fn push_address(&mut self, access: &Access) -> MemArg {
        let offset = match self.body.constant(access.base) {
            Some(Constant::Slot(slot)) => (self.push_slot(slot) as i32).wrapping_add(access.offset),
            _ => {
                self.push_narrowed(access.base);
                access.offset
            }
        };
        if (0..=abi::STACK.start as i32).contains(&offset) {
            return at(offset as u32);
        }
        self.emit_all([I::I32Const(offset), I::I32Add]);
        at(0)
    }

    pub(super) fn load(&mut self, access: &Access, splat: bool) {
        let load = match (access.narrow, access.ty.scalar) {
            _ if splat && access.bytes() == 4 => I::V128Load32Splat,
            _ if splat => I::V128Load64Splat,
            _ if access.ty.is_vector() && access.bytes() == 8 => I::V128Load64Zero,
            _ if access.ty.is_vector() && access.bytes() == 4 => I::V128Load32Zero,
            _ if access.ty.is_vector() => I::V128Load,
            (Some(Narrow::I8), _) => I::I32Load8S,
            (Some(Narrow::U8), _) => I::I32Load8U,
            (Some(Narrow::I16), _) => I::I32Load16S,
            (Some(Narrow::U16), _) => I::I32Load16U,
            (None, Scalar::I8 | Scalar::I16 | Scalar::I32) => I::I32Load,
            (None, Scalar::I64) => I::I64Load,
            (None, Scalar::F32) => I::F32Load,
            (None, Scalar::F64) => I::F64Load,
        };
        let address = self.push_address(access);
        self.emit(load(address));
    }

    pub(super) fn store(&mut self, access: &Access, value: Value) {
        let memarg = self.push_address(access);
        self.push(value);
        self.emit(match (access.bytes(), access.ty.scalar) {
            (8, _) if access.ty.is_vector() => I::V128Store64Lane { memarg, lane: 0 },
            (4, _) if access.ty.is_vector() => I::V128Store32Lane { memarg, lane: 0 },
            _ if access.ty.is_vector() => I::V128Store(memarg),
            (1, _) => I::I32Store8(memarg),
            (2, _) => I::I32Store16(memarg),
            (_, Scalar::I8 | Scalar::I16 | Scalar::I32) => I::I32Store(memarg),
            (_, Scalar::I64) => I::I64Store(memarg),
            (_, Scalar::F32) => I::F32Store(memarg),
            (_, Scalar::F64) => I::F64Store(memarg),
        });
    }
}
