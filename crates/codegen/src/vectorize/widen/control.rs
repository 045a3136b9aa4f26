//! The branches and inner loops of a widened body.

use super::Widener;
use super::values::Wide;
use crate::build::{Emit, Writes};
use crate::low::*;

impl<'a> Widener<'_, 'a> {
    pub(super) fn nodes(&mut self, nodes: &'a [Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    pub(super) fn node(&mut self, node: &'a Node) {
        self.builder().span = node.span;
        match &node.kind {
            NodeKind::Let(value) | NodeKind::Load(value, _) if self.plan.is_uniform(*value) => {
                self.copier.node(node)
            }
            NodeKind::Let(value) => self.define(*value),
            NodeKind::Load(value, access) => self.load(*value, access),
            NodeKind::Store(..) if self.store_in_pack(node) => {}
            NodeKind::Store(access, value) => self.store(access, *value),
            NodeKind::If(branch) if self.plan.kernel.is_some() => self.way_out(node, branch),
            NodeKind::If(branch) if self.plan.is_uniform(branch.condition) => {
                let (condition, types) =
                    (self.copier.get(branch.condition), self.flat_types(&branch.results));
                let results = self.branch(condition, &types, |this, holds| {
                    this.region(
                        if holds { &branch.then } else { &branch.otherwise },
                        &branch.results,
                    )
                });
                self.set_flat(&branch.results, &results);
            }
            NodeKind::If(branch) => self.both_sides(branch),
            NodeKind::Loop(inner) => {
                self.fresh_loads.clear();
                let initial = self.flat(&inner.initial, &inner.parameters);
                let results = self.inner_loop(inner, initial);
                // They come in the form of the parameters, whose ranges may be known better.
                self.set_flat_as(&inner.results, &inner.parameters, &results);
                self.fresh_loads.clear();
            }
            _ => unreachable!("the plan admits nothing else"),
        }
    }

    /// Skips nodes that have no effect where a condition holds in no lane.
    pub(super) fn unless_none(&mut self, condition: Value, nodes: &'a [Node]) {
        let mask = self.condition(condition);
        let runs = self.builder().any(&mask.parts);
        self.when(runs, &[], |this| {
            this.nodes(nodes);
            Vec::new()
        });
        self.fresh_loads.clear();
    }

    /// Gives what the region yields, in the form that `receivers` have.
    fn region(&mut self, region: &'a Region, receivers: &[Value]) -> Vec<Value> {
        self.nodes(&region.nodes);
        self.flat(region.exit.values(), receivers)
    }

    /// One list of values: a scalar for each uniform receiver, and all the parts for any other.
    pub(super) fn flat(&mut self, values: &[Value], receivers: &[Value]) -> Vec<Value> {
        let spread = |(&value, &receiver): (&Value, &Value)| match self.plan.is_uniform(receiver) {
            true => vec![self.copier.get(value)],
            false if self.plan.is_condition(receiver) => {
                let mask = self.condition_for(value, self.plan.element);
                self.fitted(&mask, self.plan.element)
            }
            false => self.data(value),
        };
        values.iter().zip(receivers).flat_map(spread).collect()
    }

    /// The type of the lanes that stand for a receiver.
    fn lane_type(&self, receiver: Value) -> Scalar {
        if self.plan.is_condition(receiver) {
            self.plan.element
        } else {
            self.plan.old.ty(receiver).scalar
        }
    }

    fn flat_types(&self, receivers: &[Value]) -> Vec<Type> {
        let spread =
            |&receiver: &Value| match (self.plan.is_uniform(receiver), self.lane_type(receiver)) {
                (true, _) => vec![self.plan.old.ty(receiver)],
                (false, scalar) => vec![self.part_type(scalar); self.part_count(scalar)],
            };
        receivers.iter().flat_map(spread).collect()
    }

    pub(super) fn set_flat(&mut self, receivers: &[Value], values: &[Value]) {
        self.set_flat_as(receivers, receivers, values);
    }

    fn set_flat_as(&mut self, receivers: &[Value], models: &[Value], values: &[Value]) {
        let mut values = values.iter().copied();
        for (&receiver, &model) in receivers.iter().zip(models) {
            if self.plan.is_uniform(model) {
                values.next().into_iter().for_each(|value| self.copier.set(receiver, value));
            } else {
                let parts = values.by_ref().take(self.part_count(self.lane_type(model))).collect();
                let is_mask = self.plan.is_condition(model);
                self.set(receiver, Wide { is_mask, ..Wide::data(parts) });
            }
        }
    }

    fn both_sides(&mut self, branch: &'a If) {
        let (holds, span) = (self.condition(branch.condition), self.builder().span);
        let fails = self.inverted(&holds);
        let then = self.under(&holds, &branch.then, &branch.results);
        let otherwise = self.under(&fails, &branch.otherwise, &branch.results);
        self.builder().span = span;
        let mut start = 0;
        for &result in &branch.results {
            let parts = start..start + self.part_count(self.lane_type(result));
            start = parts.end;
            let blended = self.blend(&holds, &then[parts.clone()], &otherwise[parts]);
            self.set_flat(&[result], &blended);
        }
    }

    /// Runs a region in some lanes. What all lanes share is only safe if at least one runs.
    fn under(&mut self, lanes: &Wide, region: &'a Region, receivers: &[Value]) -> Vec<Value> {
        let (outer, plan) = (self.mask.clone(), self.plan);
        let mask =
            outer.as_ref().map_or(lanes.clone(), |outer| self.combined(Opcode::And, lanes, outer));
        let needs_a_lane = region.any_node(&|node| match &node.kind {
            NodeKind::Let(value) => {
                plan.old.op(*value).is_some_and(|op| plan.old.may_trap(op, plan.old.ty(*value)))
            }
            NodeKind::Load(_, access) => plan.layout(access) == super::plan::Layout::Shared,
            // A masked store takes as long as a missed branch, also where it stores nothing.
            NodeKind::Store(..) => !self.machine().has_mask_registers(),
            NodeKind::Loop(_) => true,
            _ => false,
        });
        let (types, builder) = (self.flat_types(receivers), &mut self.copier.builder);
        let mut runs = builder.bits(Type::I32, 1);
        if needs_a_lane {
            runs = builder.any(&mask.parts);
        }
        let skipped = builder.placeholders(&types);
        self.mask = Some(mask);
        let results = self.when(runs, &skipped, |this| this.region(region, receivers));
        self.mask = outer;
        results
    }

    fn inner_loop(&mut self, inner: &'a Loop, initial: Vec<Value>) -> Vec<Value> {
        let notes = LoopNotes {
            wanted_lanes: None,
            reductions: Vec::new(),
            lanes: Some(self.lanes),
            ..inner.notes.clone()
        };
        let (writes, span) = (Writes::of(inner), self.builder().span);
        let iteration = |this: &mut Self, parameters: &[Value]| {
            this.set_flat(&inner.parameters, parameters);
            this.region(&inner.body, &inner.parameters)
        };
        match inner.control {
            Control::While(test) => {
                let open = self.builder().begin_loop(&initial, writes);
                let yielded = iteration(self, &open.parameters);
                let test = match self.plan.is_uniform(test) {
                    true => self.copier.get(test),
                    false => {
                        let again = self.condition(test);
                        self.builder().any(&again.parts)
                    }
                };
                self.builder().span = span;
                self.builder().end_loop(open, yielded, Control::While(test), notes)
            }
            Control::Count(induction) => {
                let iteration = |this: &mut Self, value, parameters: &[Value]| {
                    this.copier.set(induction.value, value);
                    iteration(this, parameters)
                };
                let range = self.copier.range(&induction);
                let Some((rest, values)) = self.transposed_loop(inner, range, &initial, &notes)
                else {
                    return self.counted(range, &initial, writes, notes, iteration);
                };
                self.builder().span = span;
                let notes = LoopNotes { remainder: true, wanted_unroll: None, ..notes };
                self.guarded_counted((rest, range.1, range.2), &values, &writes, &notes, iteration)
            }
        }
    }
}
