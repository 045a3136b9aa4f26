//! The builder, through which every pass writes its output.
//!
//! It folds each operation, gives equal ones one value, places each outside the loops in which it
//! is invariant, and forwards and hoists loads. A pass therefore emits naive code.

mod address;
mod control;
mod divide;
mod emulate;
mod evaluate;
mod extremes;
mod fold;
mod lanes;
mod limits;
mod memory;
mod population;
mod precision;
mod totals;

pub(crate) use control::{Emit, MOST_SPECULATED};
pub(crate) use emulate::identity;
pub(crate) use evaluate::{evaluate, float_bits, float_value};
pub(crate) use fold::{mirrored, negated};
pub(crate) use memory::Writes;

use rustc_hash::FxHashMap;
use scoplab_ir::{CompareOp, IdVec, Span};

use crate::Target;
use crate::low::*;

pub(crate) struct Builder {
    pub body: Body,
    pub target: Target,
    /// What new nodes are attributed to.
    pub span: Span,
    /// The regions under construction, outermost first; a position here is a *level*.
    open: Vec<OpenRegion>,
    homes: IdVec<Value, Home>,
    numbered: FxHashMap<ValueData, Value>,
    /// The split of each address into a base in normal form and a constant.
    addresses: FxHashMap<Value, (Value, i64)>,
    known_locations: Vec<memory::KnownLocation>,
    /// For each block by its label, what the jumps so far give it.
    jumps: Vec<Vec<Vec<Value>>>,
    region_count: u32,
    pub vector_stores: usize,
}

#[derive(Default)]
struct OpenRegion {
    nodes: Vec<Node>,
    /// Set once control has left, after which nothing more is added.
    exit: Option<Exit>,
    serial: u32,
    loop_depth: u32,
    /// For a loop's body: what it may write.
    writes: Option<Writes>,
    /// Something so far may have left the region, or may never end.
    may_have_left: bool,
    /// A condition, and whether it holds here.
    fact: Option<(Value, bool)>,
}

/// The region that defines a value.
#[derive(Clone, Copy, Default)]
struct Home {
    level: usize,
    serial: u32,
}

impl Builder {
    pub fn new(target: Target, span: Span, slots: IdVec<SlotId, Slot>) -> Builder {
        Builder {
            body: Body { slots, ..Body::default() },
            target,
            span,
            open: vec![OpenRegion::default()],
            homes: IdVec::default(),
            numbered: FxHashMap::default(),
            addresses: FxHashMap::default(),
            known_locations: Vec::new(),
            jumps: Vec::new(),
            region_count: 0,
            vector_stores: 0,
        }
    }

    pub fn finish(mut self) -> Body {
        let OpenRegion { nodes, exit, .. } = self.open.swap_remove(0);
        Body { region: Region { nodes, exit: exit.unwrap_or_default() }, ..self.body }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    pub fn parameter(&mut self, ty: Type) -> Value {
        let value = self.define(ValueData { ty, definition: Definition::Bound }, 0);
        self.body.parameters.push(value);
        value
    }

    /// A new value that the current region defines.
    pub fn bind(&mut self, ty: Type) -> Value {
        self.define(ValueData { ty, definition: Definition::Bound }, self.level())
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        let data = ValueData { ty, definition: Definition::Constant(constant) };
        self.numbered.get(&data).copied().unwrap_or_else(|| self.number(data, 0))
    }

    /// The number with these bits, in every lane.
    pub fn bits(&mut self, ty: Type, bits: i64) -> Value {
        let unused = 64 - ty.scalar.bits();
        let scalar = self.constant(ty.element(), Constant::Bits(bits << unused >> unused));
        if ty.is_vector() { self.op(Opcode::Splat, ty, &[scalar]) } else { scalar }
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.bits(Type::I64, value)
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.bits(ty, evaluate::float_bits(ty.scalar, value))
    }

    /// A new piece of the frame, and its address.
    pub fn slot(&mut self, size: u64, alignment: u32) -> (SlotId, Value) {
        let slot = self.body.slots.push(Slot { size, alignment, scope_end: None });
        (slot, self.constant(Type::I64, Constant::Slot(slot)))
    }

    pub fn op(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Value {
        self.apply(Op { opcode, operands: operands.into(), exact: false }, ty)
    }

    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.op(opcode, self.ty(left), &[left, right])
    }

    /// An operation whose right operand is a constant.
    pub fn with_bits(&mut self, opcode: Opcode, left: Value, bits: i64) -> Value {
        let ty = if opcode.is_shift() { self.ty(left).element() } else { self.ty(left) };
        let right = self.bits(ty, bits);
        self.binary(opcode, left, right)
    }

    pub fn compare(&mut self, op: CompareOp, left: Value, right: Value) -> Value {
        self.op(Opcode::Compare(op), self.ty(left).condition(), &[left, right])
    }

    pub fn compare_bits(&mut self, op: CompareOp, left: Value, bits: i64) -> Value {
        let right = self.bits(self.ty(left), bits);
        self.compare(op, left, right)
    }

    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.op(Opcode::Select, self.ty(then), &[condition, then, otherwise])
    }

    pub fn convert(&mut self, value: Value, to: Scalar) -> Value {
        self.op(Opcode::Convert, self.ty(value).with_scalar(to), &[value])
    }

    /// The same bytes in other lanes.
    pub fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        self.op(Opcode::Bitcast, self.ty(value).viewed_as(to), &[value])
    }

    /// A vector of constants.
    pub fn vector(&mut self, scalar: Scalar, lanes: impl IntoIterator<Item = i64>) -> Value {
        let one = Type { scalar, lanes: 1 };
        let lanes: Vec<Value> = lanes.into_iter().map(|bits| self.bits(one, bits)).collect();
        self.op(Opcode::Build, one.with_lanes(lanes.len() as u8), &lanes)
    }

    /// Keeps what follows in the current region from being hoisted, as a way out of it would.
    pub fn may_leave(&mut self) {
        self.current().may_have_left = true;
    }

    pub fn apply(&mut self, mut op: Op, ty: Type) -> Value {
        if let Some(simpler) = self.fold(&mut op, ty) {
            return simpler;
        }
        let data = ValueData { ty, definition: Definition::Op(op) };
        if let Some(&value) = self.numbered.get(&data).filter(|&&value| self.is_visible(value)) {
            return value;
        }
        let Definition::Op(op) = &data.definition else { unreachable!("it was just made of one") };
        let (level, range) = (self.placement(op, ty), self.body.range_of(op, ty));
        let value = self.number(data, level);
        range.into_iter().for_each(|range| self.body.set_range(value, range));
        self.push_at(level, NodeKind::Let(value));
        value
    }

    /// A sum that is computed here even if it is known already, so that the step of a loop comes
    /// after every use of the old value and the two can share a register.
    pub fn advance(&mut self, value: Value, increment: Value) -> Value {
        let op = Op {
            opcode: Opcode::Add,
            operands: Operands::from_slice(&[value, increment]),
            exact: false,
        };
        let sum =
            self.define(ValueData { ty: Type::I64, definition: Definition::Op(op) }, self.level());
        self.push(NodeKind::Let(sum));
        sum
    }

    /// Whether control has left the current region.
    pub fn has_exited(&self) -> bool {
        self.open[self.level()].exit.is_some()
    }

    pub fn exit(&mut self, exit: Exit) {
        if self.has_exited() {
            return;
        }
        if let Exit::Jump(label, values) = &exit {
            self.jumps[label.0 as usize].push(values.clone());
        }
        self.current().exit = Some(exit);
    }

    pub fn is_visible(&self, value: Value) -> bool {
        let home = self.homes[value];
        self.open.get(home.level).is_some_and(|region| region.serial == home.serial)
    }

    /// The number of loops around the definition of a visible value.
    pub fn loop_depth(&self, value: Value) -> u32 {
        self.open[self.homes[value].level].loop_depth
    }

    /// Whether a condition holds, if the branches around settle it.
    pub fn truth(&self, condition: Value) -> Option<bool> {
        let mut facts = self.open.iter().filter_map(|region| region.fact);
        let constant = self.body.bits(condition).map(|bits| bits != 0);
        constant.or_else(|| facts.find(|fact| fact.0 == condition).map(|fact| fact.1))
    }

    fn level(&self) -> usize {
        self.open.len() - 1
    }

    fn current(&mut self) -> &mut OpenRegion {
        let level = self.level();
        &mut self.open[level]
    }

    fn define(&mut self, data: ValueData, level: usize) -> Value {
        self.homes.push(Home { level, serial: self.open[level].serial });
        self.body.values.push(data)
    }

    fn number(&mut self, data: ValueData, level: usize) -> Value {
        let value = self.define(data.clone(), level);
        self.numbered.insert(data, value);
        value
    }

    fn push(&mut self, kind: NodeKind) {
        self.push_at(self.level(), kind);
    }

    fn push_at(&mut self, level: usize, kind: NodeKind) {
        let region = &mut self.open[level];
        if region.exit.is_none() {
            region.nodes.push(Node { kind, span: self.span });
        }
    }

    /// The level just outside the outermost loop in which an operation is invariant.
    fn placement(&self, op: &Op, ty: Type) -> usize {
        let lowest = op.operands.iter().map(|&value| self.homes[value].level).max().unwrap_or(0);
        if self.body.may_trap(op, ty) {
            return self.certain_level(lowest, |_| true);
        }
        (lowest..self.level())
            .find(|&level| self.open[level + 1].writes.is_some())
            .unwrap_or(self.level())
    }

    /// The outermost level, from `lowest`, that is sure to lead here through `passable` loops.
    fn certain_level(&self, lowest: usize, passable: impl Fn(&Writes) -> bool) -> usize {
        let mut level = self.level();
        while level > lowest
            && !self.open[level].may_have_left
            && self.open[level].exit.is_none()
            && self.open[level].writes.as_ref().is_some_and(&passable)
        {
            level -= 1;
        }
        level
    }
}

impl Body {
    pub(crate) fn may_trap(&self, op: &Op, ty: Type) -> bool {
        op.opcode.is_division()
            && !ty.is_float()
            && matches!(self.bits(op.operands[1]), None | Some(0 | -1))
    }

    /// The bits of a constant number, or of every lane of a vector of one.
    pub(crate) fn lane_bits(&self, value: Value) -> Option<i64> {
        self.bits(self.operands_of(value, Opcode::Splat).map_or(value, |[scalar]| scalar))
    }

    /// Whether operations lead from `source` to `value`. Values are numbered in order of creation.
    pub(crate) fn depends_on(&self, value: Value, source: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], rustc_hash::FxHashSet::default());
        while let Some(value) = pending.pop() {
            if value == source {
                return true;
            }
            if value > source && seen.insert(value) {
                pending.extend(self.op(value).into_iter().flat_map(|op| &op.operands));
            }
        }
        false
    }
}
