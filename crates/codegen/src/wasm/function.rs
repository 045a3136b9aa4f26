//! One function: its values, regions and calls.

use rustc_hash::FxHashSet;
use scoplab_ir::IdVec;
use scoplab_library::wasm as abi;
use wasm_encoder::{BlockType, Encode, Instruction as I, ValType};

use super::locals::Locals;
use super::memory::{Frame, splatted_loads, store_argument};
use super::scalar::{by_width, integer};
use super::{Import, Linker, passed_type, value_type};
use crate::low::*;

pub(super) struct Emitter<'a, 'module> {
    pub linker: &'a mut Linker<'module>,
    pub body: &'a Body,
    pub locals: Locals,
    pub frame: Frame,
    code: Vec<u8>,
    homes: IdVec<Value, Option<Home>>,
    /// The uses of each value that are still to be emitted.
    uses: IdVec<Value, u32>,
    /// The loaded scalars whose only use is a `Splat`. They are loaded into every lane at once.
    pub splatted: FxHashSet<Value>,
    /// The open wasm blocks, loops and ifs; a labelled block has the locals of its results.
    open: Vec<Option<(Label, Vec<u32>)>>,
    loop_depth: u32,
}

#[derive(Clone, Copy)]
struct Home {
    local: u32,
    /// A use at this depth of loops happens once for each definition, so the last one frees the
    /// local. `None` keeps it to the end of its region.
    loop_depth: Option<u32>,
}

pub(super) fn compile(
    linker: &mut Linker,
    signature: &Signature,
    body: &Body,
) -> wasm_encoder::Function {
    let ty = linker.type_of(signature);
    let mut locals = Locals::new(linker.types[ty as usize].0.clone());
    let uses = body.use_counts();
    let mut emitter = Emitter {
        linker,
        body,
        frame: Frame::new(body, &mut locals),
        locals,
        code: Vec::new(),
        homes: body.values.ids().map(|_| None).collect(),
        splatted: splatted_loads(body, &uses),
        uses,
        open: Vec::new(),
        loop_depth: 0,
    };
    for (local, &parameter) in (0..).zip(&body.parameters) {
        emitter.homes[parameter] = Some(Home { local, loop_depth: None });
    }
    emitter.open_frame();
    emitter.region(&body.region, |_, _| {});
    emitter.emit_all([I::Unreachable, I::End]);
    let mut function = wasm_encoder::Function::new_with_locals_types(emitter.locals.declared());
    function.raw(emitter.code);
    function
}

/// The body of a function without one: it hands its arguments to the import of its name.
pub(super) fn forward(linker: &mut Linker, function: &Function) -> wasm_encoder::Function {
    let (signature, mut code) = (&function.signature, Vec::new());
    let fixed = signature.parameters.len() as u32;
    if signature.variadic {
        code.push(I::LocalGet(fixed));
    } else {
        for (position, passing) in (0..).zip(&signature.parameters) {
            code.extend([I::I32Const(0), I::LocalGet(position)]);
            code.extend(store_argument(position, passed_type(passing).scalar));
        }
        code.push(I::I32Const(fixed as i32));
    }
    code.push(I::Call(linker.imports[&Import::Library(&function.name)]));
    code.extend(match signature.results.first().map(|ty| ty.scalar) {
        None => vec![I::Drop],
        Some(Scalar::I8 | Scalar::I16 | Scalar::I32) => vec![I::I32WrapI64],
        Some(Scalar::I64) => vec![],
        Some(Scalar::F32) => vec![I::I32WrapI64, I::F32ReinterpretI32],
        Some(Scalar::F64) => vec![I::F64ReinterpretI64],
    });
    let mut function = wasm_encoder::Function::new([]);
    code.iter().chain([&I::End]).for_each(|instruction| _ = function.instruction(instruction));
    function
}

impl Emitter<'_, '_> {
    pub fn emit(&mut self, instruction: I) {
        instruction.encode(&mut self.code);
    }

    pub fn emit_all<'i>(&mut self, instructions: impl IntoIterator<Item = I<'i>>) {
        instructions.into_iter().for_each(|instruction| self.emit(instruction));
    }

    pub fn push(&mut self, value: Value) {
        let Some(constant) = self.body.constant(value) else {
            let home = self.homes[value].expect("a value is defined before it is used");
            return self.emit(I::LocalGet(home.local));
        };
        let bits = match constant {
            Constant::Bits(bits) => bits,
            Constant::Global(global) => self.linker.addresses[global].into(),
            Constant::Function(function) => abi::function_pointer(function).into(),
            Constant::Slot(slot) => {
                let offset = self.push_slot(slot);
                return self.emit_all([I::I64ExtendI32U, I::I64Const(offset.into()), I::I64Add]);
            }
        };
        self.emit(match self.body.ty(value).scalar {
            Scalar::I8 | Scalar::I16 | Scalar::I32 => I::I32Const(bits as i32),
            Scalar::I64 => I::I64Const(bits),
            Scalar::F32 => I::F32Const(wasm_encoder::Ieee32::new(bits as u32)),
            Scalar::F64 => I::F64Const(wasm_encoder::Ieee64::new(bits as u64)),
        });
    }

    pub fn push_all(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.push(value));
    }

    /// Pops the values that a node has left on the stack, and frees the locals of its operands.
    fn finish(&mut self, node: &Node) {
        let (homes, uses, locals) = (&mut self.homes, &mut self.uses, &mut self.locals);
        self.body.for_each_operand(node, |operand| {
            if let Some(home) = homes[operand].filter(|it| it.loop_depth == Some(self.loop_depth)) {
                uses[operand] -= 1;
                if uses[operand] == 0 {
                    homes[operand] = None;
                    locals.release(home.local);
                }
            }
        });
        let locals = self.bind(node.results(), Some(self.loop_depth));
        self.pop_into(&locals);
    }

    fn bind(&mut self, values: &[Value], loop_depth: Option<u32>) -> Vec<u32> {
        let bind = |&value: &Value| {
            let ty = value_type(self.body.ty(value));
            let local =
                self.locals.take(if self.splatted.contains(&value) { ValType::V128 } else { ty });
            self.homes[value] = Some(Home { local, loop_depth });
            local
        };
        values.iter().map(bind).collect()
    }

    fn pop_into(&mut self, locals: &[u32]) {
        self.emit_all(locals.iter().rev().map(|&local| I::LocalSet(local)));
    }

    /// All values are read before any is written.
    fn assign(&mut self, locals: &[u32], values: &[Value]) {
        self.push_all(values);
        self.pop_into(locals);
    }

    fn region(&mut self, region: &Region, on_yield: impl FnOnce(&mut Self, &[Value])) {
        let can_dispatch = !region.exit.is_yield() || matches!(self.open.last(), Some(Some(_)));
        for (position, node) in region.nodes.iter().enumerate() {
            let dispatch = Dispatch::of(self.body, &region.nodes[position..], &region.exit);
            match dispatch.filter(|it| can_dispatch && self.homes[it.subject].is_some()) {
                Some(dispatch) => {
                    self.dispatch(&dispatch);
                    break;
                }
                None => self.node(node),
            }
        }
        match &region.exit {
            Exit::Yield(values) => on_yield(self, values),
            exit => self.leave(exit),
        }
        for &value in region.nodes.iter().flat_map(Node::results) {
            if let Some(home) = self.homes[value].take() {
                self.locals.release(home.local);
            }
        }
    }

    /// Each exit follows a block of its own. The first is the outermost, and is left to the caller.
    fn dispatch(&mut self, Dispatch { subject, first, entries, default, exits }: &Dispatch) {
        for _ in exits {
            self.emit(I::Block(BlockType::Empty));
            self.open.push(None);
        }
        let (ty, depth) = (self.body.ty(*subject).scalar, |exit| (exits.len() - 1 - exit) as u32);
        let push_index = |this: &mut Self| {
            this.push(*subject);
            this.emit_all([integer(ty, *first), by_width(ty, I::I32Sub, I::I64Sub)]);
        };
        push_index(self);
        if ty == Scalar::I64 {
            self.emit_all([I::I64Const(entries.len() as i64), I::I64GeU, I::BrIf(depth(*default))]);
            push_index(self);
            self.emit(I::I32WrapI64);
        }
        self.emit(I::BrTable(entries.iter().map(|&exit| depth(exit)).collect(), depth(*default)));
        for (position, exit) in exits.iter().enumerate().rev() {
            self.open.pop();
            self.emit(I::End);
            if position > 0 {
                self.leave(exit);
            }
        }
    }

    fn leave(&mut self, exit: &Exit) {
        match exit {
            Exit::Jump(label, values) => {
                let target = self.open.iter().rev().zip(0..).find_map(|(open, depth)| {
                    open.clone().filter(|(open, _)| open == label).map(|(_, to)| (depth, to))
                });
                let (depth, results) = target.expect("a jump leaves a block around it");
                self.assign(&results, values);
                self.emit(I::Br(depth));
            }
            Exit::Return(values) => {
                self.push_all(values);
                self.close_frame();
                self.emit(I::Return);
            }
            Exit::Yield(_) | Exit::Unreachable => self.emit(I::Unreachable),
        }
    }

    fn within(
        &mut self,
        start: I,
        label: Option<(Label, Vec<u32>)>,
        inside: impl FnOnce(&mut Self),
    ) {
        self.emit(start);
        self.open.push(label);
        inside(self);
        self.open.pop();
        self.emit(I::End);
    }

    fn node(&mut self, node: &Node) {
        match &node.kind {
            NodeKind::Let(value) => {
                let (op, ty) = (self.body.op(*value).expect("an operation"), self.body.ty(*value));
                let is_vector = |&operand: &Value| self.body.ty(operand).is_vector();
                if ty.is_vector() || op.operands.iter().any(is_vector) {
                    self.vector_op(op, ty);
                } else {
                    self.scalar_op(op, ty.scalar);
                }
            }
            NodeKind::Load(value, access) => self.load(access, self.splatted.contains(value)),
            NodeKind::Store(access, value) => self.store(access, *value),
            NodeKind::Call(call) => self.call(call),
            NodeKind::Intrinsic { intrinsic, operands, .. } => self.intrinsic(*intrinsic, operands),
            NodeKind::If(branch) => return self.branch(branch),
            NodeKind::Block(block) => {
                let results = self.bind(&block.results, None);
                let label = Some((block.label, results.clone()));
                return self.within(I::Block(BlockType::Empty), label, |this| {
                    this.region(&block.body, |this, values| this.assign(&results, values));
                });
            }
            NodeKind::Loop(repeated) => return self.repeat(repeated),
        }
        self.finish(node);
    }

    fn branch(&mut self, branch: &If) {
        let results = self.bind(&branch.results, None);
        self.push(branch.condition);
        self.within(I::If(BlockType::Empty), None, |this| {
            this.region(&branch.then, |this, values| this.assign(&results, values));
            this.emit(I::Else);
            this.region(&branch.otherwise, |this, values| this.assign(&results, values));
        });
    }

    /// The parameters and the results share their locals.
    fn repeat(&mut self, repeated: &Loop) {
        let Control::While(condition) = repeated.control else {
            unreachable!("the optimizer leaves no counted loops")
        };
        let carried = self.bind(&repeated.results, None);
        for (&parameter, &local) in repeated.parameters.iter().zip(&carried) {
            self.homes[parameter] = Some(Home { local, loop_depth: None });
        }
        self.assign(&carried, &repeated.initial);
        self.loop_depth += 1;
        self.within(I::Loop(BlockType::Empty), None, |this| {
            this.region(&repeated.body, |this, values| {
                this.push(condition);
                this.assign(&carried, values);
                this.emit(I::BrIf(0));
            });
        });
        self.loop_depth -= 1;
    }

    fn call(&mut self, call: &Call) {
        self.push_all(&call.arguments[..call.signature.parameters.len()]);
        if call.signature.variadic {
            for (position, &argument) in (0..).zip(&call.arguments) {
                self.emit(I::I32Const(0));
                self.push(argument);
                self.emit_all(store_argument(position, self.body.ty(argument).scalar));
            }
            self.emit(I::I32Const(call.arguments.len() as i32));
        }
        match call.callee {
            Callee::Direct(function) => self.emit(I::Call(self.linker.function_index(function))),
            Callee::Indirect(pointer) => {
                let type_index = self.linker.type_of(&call.signature);
                self.push_narrowed(pointer);
                self.emit(I::CallIndirect { type_index, table_index: 0 });
            }
        }
    }
}
