//! Which values of a loop differ between lanes, and whether the loop can be widened at all.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::ReductionOp;

use crate::Machine;
use crate::low::*;
use crate::rewrite::Copier;

const MOST_LANES: u32 = 128;
/// The longest chain of operations that is built only when something needs it.
const DEEPEST_DEFERRED: u32 = 48;
/// The bytes that the lanes' copies of one private array may take of the stack.
const LARGEST_PRIVATE: u64 = 1 << 14;
const JUMPS: &str = "it holds a `switch`, `break`, `continue` or `goto`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Variance {
    /// The same in every lane.
    Uniform,
    /// An operation, at the end of a chain this long, that is likely to be part of an address and
    /// so wanted for single lanes only.
    Deferred(u32),
    Varying,
}

/// How the cells of the lanes lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Shared,
    Ascending,
    Descending,
    Scattered,
    /// In an array of which each lane has its own; the copies are interleaved.
    Private(SlotId),
}

pub(super) struct Plan<'a> {
    pub old: &'a Body,
    pub repeated: &'a Loop,
    pub counter: Counter,
    pub lanes: u32,
    /// The narrowest type that lanes load or store.
    pub element: Scalar,
    /// The address of the lanes' copies of each private array.
    pub copies: FxHashMap<SlotId, Value>,
    /// The lanes of the widest copy so far.
    pub widest: Cell<u32>,
    machine: Machine,
    variances: FxHashMap<Value, Variance>,
    /// The results of branches that yield only 0 or 1.
    conditions: FxHashSet<Value>,
    /// Each access, with whether it is under a condition that differs between lanes.
    accesses: Vec<(&'a Node, bool)>,
    has_changed: bool,
}

impl<'a> Plan<'a> {
    pub fn new(copier: &mut Copier<'a>, repeated: &'a Loop) -> Result<Plan<'a>, Refusal> {
        Plan::with_unmasked(copier, repeated, &[])
    }

    /// The caller deals with the conditions around the `unmasked` accesses.
    pub fn with_unmasked(
        copier: &mut Copier<'a>,
        repeated: &'a Loop,
        unmasked: &[&Node],
    ) -> Result<Plan<'a>, Refusal> {
        let lanes = repeated.notes.wanted_lanes.unwrap_or(1).min(MOST_LANES);
        let counter = repeated
            .counter()
            .filter(|it| it.step.checked_mul(lanes.into()).is_some() && lanes.is_power_of_two())
            .ok_or(Refusal::because("its step is too large"))?;
        let mut plan = Plan {
            old: copier.old,
            repeated,
            counter,
            lanes,
            element: Scalar::I64,
            copies: FxHashMap::default(),
            widest: Cell::new(0),
            conditions: FxHashSet::default(),
            machine: copier.builder.target.machine,
            variances: repeated
                .parameters
                .iter()
                .map(|&value| (value, Variance::Varying))
                .collect(),
            accesses: Vec::new(),
            has_changed: true,
        };
        plan.variances.insert(counter.value, Variance::Deferred(0));
        while std::mem::take(&mut plan.has_changed) {
            plan.accesses.clear();
            plan.region(&repeated.body, false)?;
        }
        for (node, is_conditional) in &mut plan.accesses {
            *is_conditional &= !unmasked.iter().any(|other| std::ptr::eq(*other, *node));
        }
        if plan.carries_a_value() {
            return Err(Refusal::because("an iteration needs a value from the one before"));
        }
        if let Some(refusal) = plan.unmaskable(lanes) {
            return Err(refusal);
        }
        for access in plan.accesses.clone().into_iter().filter_map(|entry| entry.0.access()) {
            let layout = plan.layout(access);
            if layout != Layout::Shared && access.ty.scalar.bytes() == 4 {
                plan.element = Scalar::I32;
            }
            if let Layout::Private(slot) = layout {
                let size = plan.old.slots[slot].size * u64::from(lanes);
                if size > LARGEST_PRIVATE {
                    return Err(Refusal::because(
                        "its private array is too large to copy for each lane",
                    ));
                }
                if !plan.is_uniform(access.base) {
                    return Err(Refusal::because(
                        "the lanes use different elements of a private array",
                    ));
                }
                plan.copies
                    .entry(slot)
                    .or_insert_with(|| copier.builder.slot(size, plan.machine.vector_bytes()).1);
            }
        }
        Ok(plan)
    }

    pub fn lanes_of_one_vector(&self) -> u32 {
        self.lanes.min(self.machine.vector_bytes() / self.element.bytes())
    }

    pub fn variance(&self, value: Value) -> Variance {
        self.variances.get(&value).copied().unwrap_or(Variance::Uniform)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.variance(value) == Variance::Uniform
    }

    pub fn reduction(&self, position: usize) -> Option<ReductionOp> {
        self.repeated.notes.reductions.iter().find(|entry| entry.0 == position).map(|entry| entry.1)
    }

    /// What a value grows by from one lane to the next, if that is a constant.
    pub fn stride(&self, value: Value) -> Option<i64> {
        self.stride_over(1, value)
    }

    /// The same from any lane to the one so many after it.
    pub fn stride_over(&self, lanes: i64, value: Value) -> Option<i64> {
        let counter = Counter { step: self.counter.step * lanes, ..self.counter };
        stride(self.old, value, counter, &|value| self.is_uniform(value), &mut 200)
    }

    /// Whether a value follows from the counter and shared values alone.
    pub fn is_affine(&self, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if self.is_uniform(value) || value == self.counter.value || !seen.insert(value) {
                continue;
            }
            match self.old.op(value) {
                Some(Op {
                    opcode: Opcode::Add | Opcode::Subtract | Opcode::Multiply | Opcode::ShiftLeft,
                    operands,
                    ..
                }) => pending.extend(operands),
                _ => return false,
            }
        }
        true
    }

    /// Whether a value is 0 or 1, and so can be held as a mask.
    pub fn is_condition(&self, value: Value) -> bool {
        self.old.is_boolean(value) || self.conditions.contains(&value)
    }

    pub fn layout(&self, access: &Access) -> Layout {
        if let Some(slot) = self.repeated.notes.private_slot(access) {
            return Layout::Private(slot);
        }
        match self.stride(access.base) {
            Some(0) => Layout::Shared,
            Some(stride) if stride == access.element_bytes().into() => Layout::Ascending,
            Some(stride) if stride == -i64::from(access.element_bytes()) => Layout::Descending,
            _ => Layout::Scattered,
        }
    }

    /// The nodes that run whenever an access does, its own among them.
    pub fn nodes_beside(&self, access: &Access) -> &'a [Node] {
        let mut nodes: &[Node] = &[];
        self.repeated.body.for_each_region(&mut |region| {
            if region.nodes.iter().filter_map(Node::access).any(|it| std::ptr::eq(it, access)) {
                nodes = &region.nodes;
            }
        });
        nodes
    }

    /// Whether the accesses under conditions can be masked at this width.
    pub fn allows(&self, lanes: u32) -> bool {
        self.unmaskable(lanes).is_none()
    }

    fn unmaskable(&self, lanes: u32) -> Option<Refusal> {
        let conditional = self.accesses.iter().filter(|entry| entry.1).map(|entry| entry.0);
        conditional.filter(|node| !self.can_mask(node, lanes)).find_map(|node| {
            let reason = match (&node.kind, self.layout(node.access()?)) {
                (NodeKind::Store(..), Layout::Shared) => {
                    "its iterations store to one element under a condition"
                }
                // Lane by lane.
                (NodeKind::Store(..), _) => return None,
                (_, Layout::Scattered) => "it reads scattered elements under a condition",
                _ => "it reads under a condition, and this processor cannot mask such a load",
            };
            Some(Refusal::at(node.span, reason))
        })
    }

    /// Whether the whole body can run under a mask.
    pub fn can_mask_all(&self, lanes: u32) -> bool {
        self.machine.has_masked_access()
            && self.accesses.iter().all(|&(node, _)| self.can_mask(node, lanes))
            && (0..self.repeated.parameters.len())
                .all(|position| self.reduction(position).is_some())
    }

    fn can_mask(&self, node: &Node, lanes: u32) -> bool {
        let Some(access) = node.access() else { return true };
        match self.layout(access) {
            Layout::Shared => matches!(node.kind, NodeKind::Load(..)),
            _ => self.has_masked_form(access, lanes),
        }
    }

    pub fn has_masked_form(&self, access: &Access, lanes: u32) -> bool {
        !matches!(self.layout(access), Layout::Shared | Layout::Scattered)
            && self.machine.has_masked_access()
            && (access.narrow.is_none() || self.machine.has_mask_registers())
            && lanes * access.ty.bytes() >= 16
    }

    /// Whether a round reads what the one before left in a variable that is no reduction.
    fn carries_a_value(&self) -> bool {
        let parameters = self.repeated.parameters.iter().enumerate();
        let mut others = parameters.filter(|entry| self.reduction(entry.0).is_none());
        others.any(|(_, &parameter)| self.old.reads(&self.repeated.body, parameter))
    }

    fn vary_unless(&mut self, is_uniform: bool, value: Value) {
        if !is_uniform {
            self.variances.insert(value, Variance::Varying);
        }
    }

    fn region(&mut self, region: &'a Region, is_conditional: bool) -> Result<(), Refusal> {
        region.exit.is_yield().then_some(()).ok_or(Refusal::because(JUMPS))?;
        region.nodes.iter().try_for_each(|node| self.node(node, is_conditional))
    }

    fn node(&mut self, node: &'a Node, is_conditional: bool) -> Result<(), Refusal> {
        let refused = |reason| Err(Refusal::at(node.span, reason));
        match &node.kind {
            NodeKind::Let(value) => self.operation(*value),
            NodeKind::Load(_, access) | NodeKind::Store(access, _) => {
                if !access.is_plain() || access.ty.is_vector() {
                    return refused("it accesses volatile memory, or a whole struct at once");
                }
                self.accesses.push((node, is_conditional));
                let is_shared = self.is_uniform(access.base)
                    && self.repeated.notes.private_slot(access).is_none();
                node.results().iter().for_each(|&value| self.vary_unless(is_shared, value));
            }
            NodeKind::If(branch) => {
                let is_uniform = self.is_uniform(branch.condition);
                for side in node.regions() {
                    self.region(side, is_conditional || !is_uniform)?;
                    for (&result, &yielded) in branch.results.iter().zip(side.exit.values()) {
                        self.vary_unless(is_uniform && self.is_uniform(yielded), result);
                    }
                }
                for (position, &result) in branch.results.iter().enumerate() {
                    if node.regions().all(|side| self.is_condition(side.exit.values()[position])) {
                        self.conditions.insert(result);
                    }
                }
            }
            NodeKind::Loop(inner) => {
                self.inner_loop(inner, is_conditional)?;
                if !self.has_shared_bounds(inner) {
                    return refused("it holds a loop whose trip count differs between lanes");
                }
            }
            NodeKind::Block(_) => return refused(JUMPS),
            NodeKind::Call(_) => return refused("it calls a function"),
            NodeKind::Intrinsic { .. } => {
                return refused("it allocates, copies or clears an array or a struct");
            }
        }
        Ok(())
    }

    fn operation(&mut self, value: Value) {
        let (Some(op), ty) = (self.old.op(value), self.old.ty(value)) else { return };
        let (mut depth, mut is_computed) = (None, false);
        for &operand in &op.operands {
            match self.variance(operand) {
                Variance::Uniform => {}
                Variance::Deferred(inner) => depth = depth.max(Some(inner + 1)),
                Variance::Varying => (depth, is_computed) = (depth.max(Some(1)), true),
            }
        }
        if let Some(depth) = depth {
            let is_integer = if is_computed { ty == Type::I64 } else { !ty.is_float() };
            let defers = is_integer && depth <= DEEPEST_DEFERRED && !self.old.may_trap(op, ty);
            self.variances
                .insert(value, if defers { Variance::Deferred(depth) } else { Variance::Varying });
        }
    }

    fn inner_loop(&mut self, inner: &'a Loop, is_conditional: bool) -> Result<(), Refusal> {
        for (&parameter, &first) in inner.parameters.iter().zip(&inner.initial) {
            self.vary_unless(self.is_uniform(first), parameter);
        }
        self.region(&inner.body, is_conditional)?;
        for ((&parameter, &result), &next) in
            inner.parameters.iter().zip(&inner.results).zip(inner.body.exit.values())
        {
            self.has_changed |= self.is_uniform(parameter) && !self.is_uniform(next);
            self.vary_unless(self.is_uniform(next), parameter);
            self.vary_unless(self.is_uniform(parameter), result);
        }
        Ok(())
    }

    fn has_shared_bounds(&self, inner: &Loop) -> bool {
        match inner.control {
            Control::While(test) => self.is_uniform(test),
            Control::Count(counter) => {
                self.is_uniform(counter.start) && self.is_uniform(counter.end)
            }
        }
    }
}

/// What a value grows by with each step of a counter, modulo the range of its type.
pub(super) fn stride(
    body: &Body,
    value: Value,
    counter: Counter,
    is_fixed: &impl Fn(Value) -> bool,
    steps: &mut u32,
) -> Option<i64> {
    if value == counter.value {
        return Some(counter.step);
    }
    if is_fixed(value) {
        return Some(0);
    }
    *steps = steps.checked_sub(1)?;
    let op = body.op(value).filter(|_| !body.ty(value).is_float())?;
    let mut of = |position: usize| stride(body, op.operands[position], counter, is_fixed, steps);
    match op.opcode {
        Opcode::Add => of(0)?.checked_add(of(1)?),
        Opcode::Subtract => of(0)?.checked_sub(of(1)?),
        Opcode::Multiply => of(0)?.checked_mul(body.bits(op.operands[1])?),
        Opcode::ShiftLeft => of(0)?
            .checked_mul(1 << body.bits(op.operands[1]).filter(|count| (0..31).contains(count))?),
        Opcode::ShiftRight if body.ty(value) == Type::I64 => {
            let count = body.bits(op.operands[1]).filter(|count| (0..31).contains(count))?;
            let whole = of(0).filter(|whole| whole % (1 << count) == 0)?;
            never_wraps(body, op.operands[0], counter, is_fixed).then_some(whole >> count)
        }
        Opcode::Convert if body.ty(op.operands[0]) == Type::I64 => of(0),
        _ => None,
    }
}

/// Whether a value that has a stride grows by it as a true integer.
fn never_wraps(
    body: &Body,
    value: Value,
    counter: Counter,
    is_fixed: &impl Fn(Value) -> bool,
) -> bool {
    let is_exact = |op: &Op| {
        op.exact && op.operands.iter().all(|&it| never_wraps(body, it, counter, is_fixed))
    };
    value == counter.value || is_fixed(value) || body.op(value).is_some_and(is_exact)
}
