//! The low IR: SSA over nested regions, with machine types and explicit addresses.
//!
//! There is no control-flow graph. A [`Region`] is a list of nodes and one way out, and a value is
//! visible from its definition to the end of the region that holds it. It gets further only as a
//! result of the [`If`], [`Block`] or [`Loop`] around it.

mod dispatch;
mod frame;
mod memory;
mod node;
mod op;
mod polynomial;
mod print;
mod range;
mod remark;
mod types;
mod verify;

pub(crate) use dispatch::Dispatch;
pub use frame::*;
pub use memory::*;
pub use node::*;
pub use op::*;
pub(crate) use polynomial::Polynomial;
pub use print::Text;
pub use range::Range;
pub use remark::*;
pub use types::*;

use rustc_hash::FxHashMap;
use scoplab_ir::{FunctionId, GlobalId, IdVec, Linkage, Span, define_id};

define_id!(
    /// An SSA value of a function.
    Value
);
define_id!(
    /// A piece of a function's stack frame.
    SlotId
);

/// The functions of a program under their own ids, followed by those that lowering adds. Globals
/// are not copied: back ends read them from the program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: IdVec<FunctionId, Function>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub signature: Signature,
    pub body: Option<Body>,
    pub span: Span,
}

/// On wasm a record argument is the address of its bytes, which the callee copies, and a record
/// result is written through a first parameter; there is at most one result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Passing>,
    pub results: Vec<Type>,
    pub variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value(Type),
    /// On x86-64 only: this many bytes on the stack. Both sides hold their address.
    Bytes {
        size: u32,
        alignment: u32,
    },
}

impl Passing {
    /// Of the value that stands for the argument.
    fn ty(self) -> Type {
        if let Passing::Value(ty) = self { ty } else { Type::I64 }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub parameters: Vec<Value>,
    /// May hold values that no node mentions any more.
    pub values: IdVec<Value, ValueData>,
    pub slots: IdVec<SlotId, Slot>,
    /// Never ends in [`Exit::Yield`].
    pub region: Region,
    pub remarks: Vec<Remark>,
    /// Of the scalar integers for which the builder knew one.
    pub(crate) ranges: FxHashMap<Value, Range>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueData {
    pub ty: Type,
    pub definition: Definition,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// A scalar that is visible everywhere, and that no node computes.
    Constant(Constant),
    /// Computed by one [`NodeKind::Let`].
    Op(Op),
    /// A parameter, a loop's own value, or the result of any other node.
    Bound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer, or the bits of a floating-point number; 32 bits are sign-extended.
    Bits(i64),
    Global(GlobalId),
    Function(FunctionId),
    Slot(SlotId),
}

impl Module {
    /// A function, and all that it calls by name.
    pub fn reached_from(&self, function: FunctionId) -> Vec<FunctionId> {
        let (mut reached, mut next) = (vec![function], 0);
        while let Some(&caller) = reached.get(next) {
            next += 1;
            let Some(body) = &self.functions[caller].body else { continue };
            body.region.for_each_node(&mut |node| {
                if let NodeKind::Call(call) = &node.kind
                    && let Callee::Direct(id) = call.callee
                    && !reached.contains(&id)
                {
                    reached.push(id);
                }
            });
        }
        reached
    }
}

impl Body {
    /// A new value for a parameter or a node to define.
    pub fn bind(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, definition: Definition::Bound })
    }

    pub fn remark(&mut self, notes: &LoopNotes, span: Span, deed: Deed) {
        if !notes.is_for_small_size {
            self.remarks.push(Remark { origin: notes.origin, span, is_fallback: notes.cold, deed });
        }
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn op(&self, value: Value) -> Option<&Op> {
        if let Definition::Op(op) = &self.values[value].definition { Some(op) } else { None }
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        match self.values[value].definition {
            Definition::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The bits of a constant number.
    pub fn bits(&self, value: Value) -> Option<i64> {
        if let Some(Constant::Bits(bits)) = self.constant(value) { Some(bits) } else { None }
    }

    /// The operands of a value, if it is computed by `opcode` from `N` of them.
    pub fn operands_of<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let op = self.op(value).filter(|op| op.opcode == opcode)?;
        op.operands.as_slice().try_into().ok()
    }

    /// Calls `visit` on each value that a node reads itself; its regions are not entered.
    pub fn for_each_operand(&self, node: &Node, mut visit: impl FnMut(Value)) {
        match &node.kind {
            NodeKind::Let(value) => {
                self.op(*value).into_iter().flat_map(|op| &op.operands).copied().for_each(visit);
            }
            NodeKind::Load(_, access) => access.operands().for_each(visit),
            NodeKind::Store(access, value) => access.operands().chain([*value]).for_each(visit),
            NodeKind::Call(call) => {
                if let Callee::Indirect(pointer) = call.callee {
                    visit(pointer);
                }
                call.arguments.iter().copied().for_each(visit);
            }
            NodeKind::Intrinsic { operands, .. } => operands.iter().copied().for_each(visit),
            NodeKind::If(branch) => visit(branch.condition),
            NodeKind::Block(_) => {}
            NodeKind::Loop(repeated) => {
                repeated.initial.iter().copied().for_each(&mut visit);
                match repeated.control {
                    Control::While(condition) => visit(condition),
                    Control::Count(induction) => {
                        [induction.start, induction.end].into_iter().for_each(visit)
                    }
                }
            }
        }
    }

    /// How often each value is read, by its index.
    pub fn use_counts(&self) -> IdVec<Value, u32> {
        let mut counts: IdVec<Value, u32> = self.values.ids().map(|_| 0).collect();
        self.for_each_use(&self.region, &mut |value| counts[value] += 1);
        counts
    }

    /// Calls `visit` on each value that a region reads, at any depth and once for each use.
    pub fn for_each_use(&self, region: &Region, visit: &mut impl FnMut(Value)) {
        region.for_each_region(&mut |region| {
            region.nodes.iter().for_each(|node| self.for_each_operand(node, &mut *visit));
            region.exit.values().iter().copied().for_each(&mut *visit);
        });
    }

    pub fn reads(&self, region: &Region, value: Value) -> bool {
        let mut is_read = false;
        self.for_each_use(region, &mut |used| is_read |= used == value);
        is_read
    }
}
