//! The shape of a loop in lanes: which values differ between them, and how their elements lie.

use std::cell::{Cell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_target::Operation;

use super::kernel::{Kernel, Lookup, Pack, Role, Sink, is_exit};
use super::widen::Shuffles;
use super::widths::Widths;
use crate::Target;
use crate::low::*;
use crate::rewrite::stride;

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

/// How the locations of the lanes lie.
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
    pub induction: InductionVariable,
    pub target: Target,
    /// `None` for a marked loop, which is widened as it stands.
    pub kernel: Option<&'a Kernel>,
    /// Those of a marked loop.
    pub lanes: u32,
    /// The first lane has the last iteration of an iteration, so that falling addresses need no
    /// shuffles.
    pub is_mirrored: bool,
    pub roles: Vec<Role>,
    /// Those of the kernel, if they are to be used.
    pub packs: &'a [Pack],
    pub widths: Widths,
    /// The narrowest type that lanes load or store, and the same if it has at least 32 bits.
    pub narrowest: Scalar,
    pub element: Scalar,
    /// The widest in which they compute.
    pub widest_lane: Scalar,
    /// The address of the lanes' copies of each private array.
    pub copies: RefCell<FxHashMap<SlotId, Value>>,
    /// The lanes of the widest copy so far.
    pub widest: Cell<u32>,
    variances: FxHashMap<Value, Variance>,
    /// Each access, with whether it is under a condition that differs between lanes.
    pub accesses: Vec<(&'a Node, bool)>,
    has_changed: bool,
}

impl<'a> Plan<'a> {
    /// The caller deals with the conditions around the `unmasked` accesses.
    pub fn of_marked(
        old: &'a Body,
        repeated: &'a Loop,
        target: Target,
        unmasked: &[&Node],
    ) -> Result<Plan<'a>, Refusal> {
        let role = |position| {
            let reduction = repeated.notes.reductions.iter().find(|entry| entry.0 == position);
            reduction.map_or(Role::Carried, |entry| Role::Partial(entry.1.into()))
        };
        let roles = (0..repeated.parameters.len()).map(role).collect();
        let mut plan = Plan::new(old, repeated, target, roles, None, &[])?;
        for (node, is_conditional) in &mut plan.accesses {
            *is_conditional &= !unmasked.iter().any(|other| std::ptr::eq(*other, *node));
        }
        let mut parameters = repeated.parameters.iter().zip(&plan.roles);
        if parameters.any(|(&it, role)| *role == Role::Carried && old.reads(&repeated.body, it)) {
            return Err(Refusal::because("an iteration needs a value from the one before"));
        }
        for access in plan.accesses.iter().filter_map(|entry| entry.0.access()) {
            let Layout::Private(slot) = plan.layout(access) else { continue };
            if old.slots[slot].size * u64::from(plan.lanes) > LARGEST_PRIVATE {
                return Err(Refusal::because(
                    "its private array is too large to copy for each lane",
                ));
            }
            if !plan.is_uniform(access.base) {
                return Err(Refusal::because(
                    "the lanes use different elements of a private array",
                ));
            }
        }
        Ok(plan)
    }

    pub fn of_kernel(
        kernel: &'a Kernel,
        target: Target,
        has_packs: bool,
    ) -> Result<Plan<'a>, Refusal> {
        let packs = if has_packs { &kernel.packs[..] } else { &[] };
        let plan = Plan::new(
            &kernel.body,
            &kernel.repeated,
            target,
            kernel.roles.clone(),
            Some(kernel),
            packs,
        )?;
        for node in plan.speculated() {
            let is_safe = match &node.kind {
                NodeKind::Let(value) => {
                    plan.old.op(*value).is_none_or(|op| !plan.old.may_trap(op, plan.old.ty(*value)))
                }
                NodeKind::Load(value, access) => {
                    kernel.safe_loads.contains(value)
                        || (access.mask.is_none()
                            && plan.stride(access.base).is_some_and(|it| it.abs() <= 32))
                }
                _ => is_exit(node),
            };
            let mut reads_parameter = false;
            plan.old.for_each_operand(node, |it| {
                reads_parameter |= kernel.repeated.parameters.contains(&it)
            });
            if reads_parameter {
                return Err(Refusal::at(
                    node.span,
                    "whether it goes on depends on the iterations before",
                ));
            }
            if !is_safe {
                return Err(Refusal::at(
                    node.span,
                    "it may end early, and this is not safe to do ahead of time",
                ));
            }
        }
        Ok(plan)
    }

    fn new(
        old: &'a Body,
        repeated: &'a Loop,
        target: Target,
        roles: Vec<Role>,
        kernel: Option<&'a Kernel>,
        packs: &'a [Pack],
    ) -> Result<Plan<'a>, Refusal> {
        let lanes = repeated.notes.wanted_lanes.unwrap_or(1).min(MOST_LANES);
        let induction = repeated
            .induction()
            .filter(|it| {
                it.step.checked_mul(MOST_LANES.into()).is_some() && lanes.is_power_of_two()
            })
            .ok_or(Refusal::because("its step is too large"))?;
        let mut plan = Plan {
            old,
            repeated,
            induction,
            target,
            kernel,
            lanes,
            is_mirrored: false,
            roles,
            packs,
            widths: Widths::default(),
            narrowest: Scalar::I64,
            element: Scalar::I64,
            widest_lane: Scalar::I8,
            copies: RefCell::default(),
            widest: Cell::new(0),
            variances: repeated.parameters.iter().map(|&it| (it, Variance::Varying)).collect(),
            accesses: Vec::new(),
            has_changed: true,
        };
        plan.variances.insert(induction.value, Variance::Deferred(0));
        while std::mem::take(&mut plan.has_changed) {
            plan.accesses.clear();
            plan.region(&repeated.body, false)?;
        }
        for pack in packs {
            let values = pack.operations.iter().chain(pack.leaves.iter().map(|leaf| &leaf.0));
            plan.variances.extend(values.map(|&it| (it, Variance::Varying)));
        }
        let filters = kernel.iter().flat_map(|it| &it.selections).filter_map(|it| it.filter);
        plan.widths = Widths::of(&plan, &Vec::from_iter(filters));
        plan.measure_lanes();
        plan.is_mirrored = plan.gains_by_mirroring();
        Ok(plan)
    }

    fn gains_by_mirroring(&self) -> bool {
        let layouts = || {
            self.accesses.iter().filter_map(|entry| Some((entry.0, self.layout(entry.0.access()?))))
        };
        let count = |layout| layouts().filter(|it| it.1 == layout).count();
        // Elsewhere the order of the lanes decides which store wins.
        let is_orderless = |(node, layout): (&Node, Layout)| {
            matches!(layout, Layout::Ascending | Layout::Descending)
                || (layout == Layout::Shared && matches!(node.kind, NodeKind::Load(..)))
        };
        self.kernel.is_some_and(|kernel| !kernel.may_stop())
            && self.roles.iter().all(|role| matches!(role, Role::Reduction(..) | Role::Induction))
            && count(Layout::Descending) > count(Layout::Ascending)
            && layouts().all(is_orderless)
    }

    fn measure_lanes(&mut self) {
        let accesses = self.accesses.iter().filter_map(|entry| entry.0.access());
        let mut lanes: Vec<Scalar> = accesses
            .filter(|it| self.layout(it) != Layout::Shared)
            .map(|it| it.lane().integer())
            .collect();
        let in_memory = lanes.iter().copied().min();
        self.repeated.body.for_each_node(&mut |node| {
            if let NodeKind::Let(value) = node.kind
                && self.variance(value) == Variance::Varying
                && self.widths.is_read(value)
                && !self.old.is_boolean(value)
            {
                let lane = self.widths.idioms.get(&value).map(|it| it.operand_lane());
                let ty = self.old.ty(value);
                lanes.push(if ty.is_float() {
                    ty.scalar.integer()
                } else {
                    lane.unwrap_or_else(|| self.widths.least(self.old, value))
                });
            }
        });
        self.widest_lane = lanes.into_iter().max().unwrap_or(Scalar::I32);
        self.narrowest = in_memory.unwrap_or(self.widest_lane.max(Scalar::I32));
        self.widest_lane = self.widest_lane.max(self.narrowest);
        self.element = self.narrowest.max(Scalar::I32);
    }

    /// The nodes of a search up to its last way out, which lanes run that the source may not reach.
    pub fn speculated(&self) -> &'a [Node] {
        let nodes = &self.repeated.body.nodes;
        let last =
            nodes.iter().rposition(is_exit).filter(|_| self.kernel.is_some_and(|it| it.is_search));
        &nodes[..last.map_or(0, |last| last + 1)]
    }

    /// With fewer, the vectors would be too short for some operation.
    pub fn least_lanes(&self) -> u32 {
        let slides = |(&parameter, role): (&Value, &Role)| {
            *role == Role::Carried && !self.is_serial(parameter) && self.widths.is_read(parameter)
        };
        let needs_four = self.narrowest.is_narrow()
            || self.repeated.parameters.iter().zip(&self.roles).any(slides);
        // A vector must hold whole elements if their channels change places.
        self.packs
            .iter()
            .filter(|pack| pack.exchanged_bytes() > 0)
            .map(|pack| pack.channels)
            .fold(if needs_four { 4 } else { 2 }, u32::max)
    }

    /// Whether the elements of some access lie a constant way apart.
    pub fn has_strides(&self) -> bool {
        let mut accesses = self.accesses.iter().filter_map(|entry| entry.0.access());
        accesses.any(|it| self.layout(it) == Layout::Scattered && self.stride(it.base).is_some())
    }

    /// For `(rate * induction + c) >> count` in a loop whose iterations start at multiples of their
    /// lanes: the dividend in the first iteration, what it grows by, and the count.
    pub fn block_number(&self, value: Value) -> Option<(i64, i64, i64)> {
        let (body, induction) = (self.old, self.induction);
        let op = body.op(value).filter(|op| {
            op.opcode == Opcode::ShiftRight
                || (op.opcode == Opcode::ShiftRightUnsigned && body.range(op.operands[0]).low >= 0)
        })?;
        self.kernel.filter(|kernel| kernel.first_iterations() == 0 && !self.is_mirrored)?;
        let (rate, rest) = body.polynomial(op.operands[0]).divided_by(induction.value);
        let rate = rate
            .as_constant()
            .filter(|it| (1..64).contains(it) && body.range(op.operands[0]).signed_bits() < 64)?;
        let first =
            body.bits(induction.start)?.checked_mul(rate)?.checked_add(rest.as_constant()?)?;
        Some((
            first,
            rate * induction.step,
            body.bits(op.operands[1]).filter(|it| (1..30).contains(it))?,
        ))
    }

    pub fn has_blocks(&self) -> bool {
        self.repeated
            .body
            .any_node(&|node| node.results().iter().any(|&it| self.block_number(it).is_some()))
    }

    pub fn is_packed_sum(&self, position: usize) -> bool {
        self.packs
            .iter()
            .any(|pack| matches!(&pack.sink, Sink::Sums(own) if own.contains(&position)))
    }

    pub fn is_packed_store(&self, node: &Node) -> bool {
        let is_own = |&position: &usize| std::ptr::eq(&self.repeated.body.nodes[position], node);
        self.packs
            .iter()
            .any(|pack| matches!(&pack.sink, Sink::Stores(own, _) if own.iter().any(is_own)))
    }

    /// For a load from a table that this machine keeps in registers.
    pub fn lookup(&self, loaded: Value) -> Option<(&'a Lookup, Shuffles)> {
        let lookup =
            self.kernel?.lookups.get(&loaded).filter(|it| !self.is_uniform(it.subscript))?;
        Some((lookup, Shuffles::of(lookup, self.target.machine)?))
    }

    pub fn is_serial(&self, value: Value) -> bool {
        self.kernel.is_some_and(|kernel| kernel.serial.contains(&value))
    }

    pub fn variance(&self, value: Value) -> Variance {
        self.variances.get(&value).copied().unwrap_or(Variance::Uniform)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.variance(value) == Variance::Uniform
    }

    /// What a value grows by from one lane to the next, if that is a constant.
    pub fn stride(&self, value: Value) -> Option<i64> {
        self.stride_over(1, value)
    }

    /// The same from any lane to the one so many after it.
    pub fn stride_over(&self, lanes: i64, value: Value) -> Option<i64> {
        let induction = InductionVariable {
            step: self.induction.step * if self.is_mirrored { -lanes } else { lanes },
            ..self.induction
        };
        stride(self.old, value, induction, &|value| self.is_uniform(value), &mut 200)
    }

    /// Whether a value follows from the induction variable and shared values alone.
    pub fn is_affine(&self, value: Value) -> bool {
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            if self.is_uniform(value) || value == self.induction.value || !seen.insert(value) {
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
        self.old.is_boolean(value)
    }

    /// A kernel's dependences have shown that lanes can share such an array.
    fn private_slot(&self, access: &Access) -> Option<SlotId> {
        self.repeated.notes.private_slot(access).filter(|_| self.kernel.is_none())
    }

    pub fn layout(&self, access: &Access) -> Layout {
        if let Some(slot) = self.private_slot(access) {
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

    /// Whether one instruction masks each of the accesses under conditions, at this width.
    pub fn masks_cheaply(&self, lanes: u32) -> bool {
        self.accesses
            .iter()
            .all(|&(node, is_conditional)| !is_conditional || self.can_mask(node, lanes))
    }

    /// Whether the whole body can run under a mask, at little cost.
    pub fn can_mask_all(&self, lanes: u32) -> bool {
        self.target.machine.has(Operation::MaskedLoad, self.element)
            && !self.is_mirrored
            && self.accesses.iter().all(|&(node, _)| self.can_mask(node, lanes))
            && self.roles.iter().all(|role| {
                matches!(role, Role::Partial(_) | Role::Reduction(..) | Role::Induction)
            })
            && self
                .kernel
                .is_none_or(|kernel| !kernel.may_stop() && !kernel.repeated.body.has_loop())
    }

    /// Whether it moves along whole vectors to its end, and may start at any iteration.
    pub fn only_streams(&self) -> bool {
        let is_whole = |access| matches!(self.layout(access), Layout::Ascending | Layout::Shared);
        self.kernel
            .is_some_and(|it| !it.may_stop() && it.serial.is_empty() && it.selections.is_empty())
            && !self.is_mirrored
            && self.accesses.iter().filter_map(|entry| entry.0.access()).all(is_whole)
    }

    fn can_mask(&self, node: &Node, lanes: u32) -> bool {
        let Some(access) = node.access() else { return true };
        match self.layout(access) {
            Layout::Shared => matches!(node.kind, NodeKind::Load(..)),
            _ => self.has_masked_form(access, lanes),
        }
    }

    pub fn has_masked_form(&self, access: &Access, lanes: u32) -> bool {
        let (machine, bytes) = (self.target.machine, lanes * access.element_bytes());
        !matches!(self.layout(access), Layout::Shared | Layout::Scattered)
            && machine
                .vector_cost(
                    Operation::MaskedLoad,
                    access.lane(),
                    bytes.min(machine.vector_bytes()),
                )
                .is_some()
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
                if access.origin.volatile || access.ty.is_vector() {
                    return refused("it accesses volatile memory, or a whole struct at once");
                }
                self.accesses.push((node, is_conditional || access.mask.is_some()));
                let is_shared = self.is_uniform(access.base)
                    && access.mask.is_none()
                    && self.private_slot(access).is_none();
                node.results().iter().for_each(|&value| self.vary_unless(is_shared, value));
            }
            NodeKind::If(_) if self.kernel.is_some() => {}
            NodeKind::If(branch) => {
                let is_uniform = self.is_uniform(branch.condition);
                for side in node.regions() {
                    self.region(side, is_conditional || !is_uniform)?;
                    for (&result, &yielded) in branch.results.iter().zip(side.exit.values()) {
                        self.vary_unless(is_uniform && self.is_uniform(yielded), result);
                    }
                }
            }
            NodeKind::Loop(inner) => {
                self.inner_loop(inner, is_conditional)?;
                if self.kernel.is_none() && !self.has_shared_bounds(inner) {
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
            let defers = self.is_serial(value)
                || (is_integer && depth <= DEEPEST_DEFERRED && !self.old.may_trap(op, ty));
            let depth = if self.is_serial(value) { 0 } else { depth };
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
            Control::Count(induction) => {
                self.is_uniform(induction.start) && self.is_uniform(induction.end)
            }
        }
    }
}
