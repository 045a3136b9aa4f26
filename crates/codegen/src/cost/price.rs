//! The cycles that an iteration of a loop takes: those of its busiest unit, or of its longest
//! recurrence. Scalar and vector code are priced alike, from the instructions that they hold.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_target::{Cost, Operation, Tally};

use crate::Machine;
use crate::low::*;
use crate::rewrite::{MOST_ITERATIONS_IN_FULL, excess_vectors, iterations_between};

/// How often a branch on data is mispredicted.
pub(super) const MISPREDICTED: f32 = 0.15;
/// The share of the masks that are taken to have every lane set.
pub(super) const ALL_LANES_RUN: f32 = 0.2;
/// The iterations of an inner loop whose bounds say nothing.
const USUAL_INNER_ITERATIONS: f32 = 32.0;
/// The share of a short inner loop that does not overlap with the code around it.
const UNOVERLAPPED: f32 = 0.75;
/// What going round costs the front end, in cycles.
const TAKEN_BRANCH: f32 = 0.5;
/// Much of the arithmetic on addresses is folded into accesses, or strength-reduced.
pub(super) const ADDRESS_WEIGHT: f32 = 0.25;

pub(crate) struct Pricer<'a> {
    pub body: &'a Body,
    pub machine: Machine,
    /// The cycles of an iteration of an inner loop, if it is to get lanes.
    pub inner: &'a dyn Fn(&Node, &Loop) -> Option<f32>,
}

#[derive(Default)]
struct Walk {
    tally: Tally,
    /// What depends on scalars from memory.
    data: FxHashSet<Value>,
    labels: FxHashSet<Label>,
}

impl Pricer<'_> {
    fn iterations(&self, repeated: &Loop) -> Option<i64> {
        iterations_between(self.body, repeated.induction().map(|it| (it.start, it.end, it.step))?)
    }

    pub fn iteration(&self, repeated: &Loop) -> f32 {
        let mut walk = Walk::default();
        walk.data.extend(&repeated.parameters);
        self.nodes(&repeated.body.nodes, 1.0, &mut walk);
        self.whole_iteration(repeated, walk.tally)
    }

    /// From what the nodes of the body cost.
    pub(super) fn whole_iteration(&self, repeated: &Loop, mut tally: Tally) -> f32 {
        let spills = excess_vectors(self.body, &repeated.body, self.machine) as f32;
        // A loop that data ends is mostly one recurrence, which a spill lengthens.
        let spills =
            if matches!(repeated.control, Control::While(_)) { 4.0 * spills } else { spills };
        for operation in [Operation::Load, Operation::Store] {
            tally.add(self.machine.scalar_cost(operation, Scalar::I64), 1.5 * spills);
        }
        // A short loop is unrolled, and its chains overlap with those of its next run.
        if self.iterations(repeated).is_some_and(|iterations| iterations <= MOST_ITERATIONS_IN_FULL)
        {
            return tally.cycles();
        }
        tally.add(self.machine.scalar_cost(Operation::Branch, Scalar::I64), 1.0);
        // A tiny scalar loop is unrolled later.
        let turn = if repeated.notes.lanes.is_some() { TAKEN_BRANCH } else { 0.0 };
        (tally.cycles() + turn).max(self.recurrence(repeated))
    }

    /// Of code that runs once.
    pub fn once(&self, nodes: &[Node]) -> f32 {
        let mut walk = Walk::default();
        self.nodes(nodes, 1.0, &mut walk);
        walk.tally.cycles()
    }

    fn nodes(&self, nodes: &[Node], weight: f32, walk: &mut Walk) {
        for node in nodes {
            let mut is_data = matches!(node.kind, NodeKind::Load(..));
            self.body.for_each_operand(node, |it| is_data |= walk.data.contains(&it));
            walk.data.extend(
                node.results().iter().filter(|&&it| {
                    is_data && !self.body.ty(it).is_vector() && !self.is_from_mask(it)
                }),
            );
            match &node.kind {
                NodeKind::If(branch) => self.branch(branch, weight, walk),
                NodeKind::Block(block) => {
                    walk.labels.insert(block.label);
                    self.nodes(&block.body.nodes, weight, walk);
                }
                NodeKind::Loop(inner) => {
                    let iterations = inner
                        .notes
                        .likely_iterations
                        .or(self.iterations(inner).map(|it| it as f32));
                    let each = (self.inner)(node, inner).unwrap_or_else(|| self.iteration(inner));
                    // Lanes that are done wait for the others, and the end is hard to predict.
                    let (idle, end) = match inner.control {
                        Control::While(_) => (
                            if inner.notes.lanes.is_some() { 1.5 } else { 1.0 },
                            Machine::MISPREDICTION / 2.0,
                        ),
                        Control::Count(_) => (1.0, 0.0),
                    };
                    let is_short =
                        self.iterations(inner).is_some_and(|it| it <= MOST_ITERATIONS_IN_FULL);
                    let alone = if is_short { UNOVERLAPPED } else { 1.0 };
                    walk.tally.waiting += weight
                        * (iterations.unwrap_or(USUAL_INNER_ITERATIONS) * each * idle * alone
                            + end);
                }
                _ => {
                    let (cost, times) = self.cost(node);
                    walk.tally.add(cost, weight * times);
                }
            }
        }
    }

    pub(super) fn is_from_mask(&self, value: Value) -> bool {
        self.body.op(value).is_some_and(|op| matches!(op.opcode, Opcode::Any | Opcode::MaskBits))
    }

    /// Whether a condition holds only where every lane of a mask is set.
    pub(super) fn asks_all_lanes(&self, condition: Value) -> bool {
        let sides = self.body.operands_of(condition, Opcode::Compare(scoplab_ir::CompareOp::Equal));
        sides.is_some_and(|[bits, all]| self.is_from_mask(bits) && self.body.bits(all) != Some(0))
    }

    fn branch(&self, branch: &If, weight: f32, walk: &mut Walk) {
        let is_rare = |side: &Region| {
            let leaves = match side.exit {
                Exit::Yield(_) => false,
                Exit::Jump(label, _) => !walk.labels.contains(&label),
                Exit::Return(_) | Exit::Unreachable => true,
            };
            leaves
                || side.nodes.iter().any(|node| match &node.kind {
                    NodeKind::Loop(inner) => inner.notes.cold,
                    _ => node.is_opaque(),
                })
        };
        let shares = match (is_rare(&branch.then), is_rare(&branch.otherwise)) {
            (true, _) => [0.0, 1.0],
            (_, true) => [1.0, 0.0],
            _ if walk.data.contains(&branch.condition) => {
                walk.tally.waiting += weight * MISPREDICTED * Machine::MISPREDICTION;
                [0.5; 2]
            }
            _ if self.asks_all_lanes(branch.condition) => [ALL_LANES_RUN, 1.0 - ALL_LANES_RUN],
            // Some lane mostly takes the side that has work.
            _ if branch.then.nodes.is_empty() || branch.otherwise.nodes.is_empty() => [0.9; 2],
            _ => [0.5; 2],
        };
        walk.tally.add(self.machine.scalar_cost(Operation::Branch, Scalar::I64), weight / 2.0);
        self.nodes(&branch.then.nodes, weight * shares[0], walk);
        self.nodes(&branch.otherwise.nodes, weight * shares[1], walk);
    }

    /// What a node without regions costs, and how many times.
    pub(super) fn cost(&self, node: &Node) -> (Cost, f32) {
        let cost = |operation, ty: Type| {
            let vector =
                ty.is_vector().then(|| self.machine.vector_cost(operation, ty.scalar, ty.bytes()));
            vector.flatten().unwrap_or_else(|| self.machine.scalar_cost(operation, ty.scalar))
        };
        let value = match &node.kind {
            NodeKind::Let(value) => *value,
            NodeKind::Load(_, access) if access.indices.is_some() => {
                return (cost(Operation::Gather, access.ty), 1.0);
            }
            NodeKind::Load(_, access) => {
                return (
                    cost(access.mask.map_or(Operation::Load, |_| Operation::MaskedLoad), access.ty),
                    1.0,
                );
            }
            NodeKind::Store(access, _) => {
                return (
                    cost(
                        access.mask.map_or(Operation::Store, |_| Operation::MaskedStore),
                        access.ty,
                    ),
                    1.0,
                );
            }
            _ => return (cost(Operation::Call, Type::F64), 1.0),
        };
        let (Some(op), ty) = (self.body.op(value), self.body.ty(value)) else {
            return (cost(Operation::Add, Type::I32), 0.0);
        };
        let from = self.body.ty(op.operands[usize::from(op.opcode == Opcode::Select)]);
        let is_loaded = |mut value| {
            while let Some(Op { opcode: Opcode::Half(_), operands, .. }) = self.body.op(value) {
                value = operands[0];
            }
            self.body.op(value).is_none()
        };
        let times = match op.opcode {
            Opcode::Bitcast if ty.is_vector() => 0.0,
            Opcode::Fence | Opcode::Half(0) => 0.0,
            Opcode::Half(_) if is_loaded(value) => 0.3,
            Opcode::Extract(0) if ty.is_float() => 0.0,
            Opcode::Build => op.operands.len() as f32 - 0.5,
            Opcode::Total => from.lanes.ilog2() as f32 + 1.0,
            Opcode::Unzip(_) | Opcode::Slide if ty.bytes() > 16 => 2.0,
            Opcode::Convert | Opcode::ZeroExtend
                if !ty.is_vector() && !ty.is_float() && !from.is_float() =>
            {
                ADDRESS_WEIGHT
            }
            Opcode::Add | Opcode::Subtract | Opcode::ShiftLeft | Opcode::Multiply
                if ty == Type::I64 =>
            {
                ADDRESS_WEIGHT
            }
            _ => 1.0,
        };
        let operands = if matches!(op.opcode, Opcode::Build | Opcode::Splat) { ty } else { from };
        let moves_words = op.opcode == Opcode::ShuffleBytes
            && self
                .body
                .operands_of(op.operands[0], Opcode::Bitcast)
                .is_some_and(|[it]| self.body.ty(it).is_float());
        let operation =
            if moves_words { Operation::Shuffle } else { op.opcode.operation(ty.scalar) };
        (cost(operation, operands), times)
    }

    /// The longest wait of a parameter for its own next value.
    fn recurrence(&self, repeated: &Loop) -> f32 {
        let chain = |(&parameter, next): (&Value, &Value)| {
            let mut waits = FxHashMap::from_iter([(parameter, 0.0)]);
            self.follow(&repeated.body, &mut waits);
            waits.get(next).copied().unwrap_or(0.0)
        };
        repeated
            .parameters
            .iter()
            .zip(repeated.body.exit.values())
            .take(16)
            .map(chain)
            .fold(self.recurrence_in_memory(repeated), f32::max)
    }

    /// The same for a vector that each iteration loads from a local variable, and stores back.
    fn recurrence_in_memory(&self, repeated: &Loop) -> f32 {
        let (mut loads, mut chains) = (Vec::new(), Vec::new());
        let is_fixed = |it: &Access| it.ty.is_vector() && self.body.constant(it.base).is_some();
        repeated.body.for_each_node(&mut |node| match &node.kind {
            NodeKind::Load(value, access) if is_fixed(access) => loads.push((*value, access)),
            NodeKind::Store(access, stored) if is_fixed(access) => {
                let same = loads.iter().find(|it| it.1.is_same_location(access));
                chains.extend(same.map(|it| (it.0, *stored)));
            }
            _ => {}
        });
        let chain = |&(loaded, stored): &(Value, Value)| {
            let mut waits = FxHashMap::from_iter([(loaded, Machine::VECTOR_FORWARDING)]);
            self.follow(&repeated.body, &mut waits);
            waits.get(&stored).copied()
        };
        chains.iter().take(4).filter_map(chain).fold(0.0, f32::max)
    }

    fn follow(&self, region: &Region, waits: &mut FxHashMap<Value, f32>) {
        for node in &region.nodes {
            node.regions().for_each(|inner| self.follow(inner, waits));
            let mut longest: Option<f32> = None;
            let mut wait_for = |value| {
                longest = waits.get(&value).map(|&it| it.max(longest.unwrap_or(0.0))).or(longest)
            };
            let is_plain = node.regions().next().is_none();
            match is_plain {
                true => self.body.for_each_operand(node, wait_for),
                false => {
                    node.regions().flat_map(|it| it.exit.values()).for_each(|&it| wait_for(it))
                }
            }
            if let Some(longest) = longest {
                let (cost, times) = self.cost(node);
                let own = if is_plain && times > 0.0 { cost.latency } else { 0.0 };
                waits.extend(node.results().iter().map(|&it| (it, longest + own)));
            }
        }
    }
}
