//! Removes what has no effect, with the results and loop parameters that nothing needs.

use rustc_hash::FxHashMap;
use scoplab_ir::IdVec;

use super::substitute::substitute;
use crate::low::*;

pub(crate) fn remove_dead(body: &mut Body) {
    forward_constant_parameters(body);
    let mut needs =
        Needs { body, edges: Vec::new(), pending: Vec::new(), blocks: FxHashMap::default() };
    needs.region(&body.region, &[], &[]);
    let live = needs.solve();
    sweep(&mut body.region, &[], &live, &mut FxHashMap::default());
}

pub(crate) fn empty_unused_slots(body: &mut Body) {
    let mut is_used: IdVec<SlotId, bool> = body.slots.ids().map(|_| false).collect();
    for (value, &count) in body.use_counts().iter() {
        if let Some(Constant::Slot(slot)) = body.constant(value) {
            is_used[slot] |= count > 0;
        }
    }
    for (slot, _) in is_used.iter().filter(|entry| !entry.1) {
        body.slots[slot] = Slot { size: 0, alignment: 1, scope_end: None };
    }
}

/// A loop parameter that keeps its first value is that value.
fn forward_constant_parameters(body: &mut Body) {
    let mut replacements = FxHashMap::default();
    body.region.for_each_node(&mut |node| {
        let NodeKind::Loop(repeated) = &node.kind else { return };
        let Exit::Yield(yielded) = &repeated.body.exit else { return };
        for (position, &next) in yielded.iter().enumerate() {
            let (parameter, first) = (repeated.parameters[position], repeated.initial[position]);
            if next == parameter || next == first {
                replacements.extend([(parameter, first), (repeated.results[position], first)]);
            }
        }
    });
    substitute(body, &replacements);
}

/// A counted loop always ends, but another may not.
fn has_effect(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Let(_) | NodeKind::If(_) | NodeKind::Block(_) => false,
        NodeKind::Load(_, access) => access.origin.volatile,
        NodeKind::Loop(repeated) => repeated.induction().is_none(),
        NodeKind::Store(..) | NodeKind::Call(_) | NodeKind::Intrinsic { .. } => true,
    }
}

struct Needs<'a> {
    body: &'a Body,
    /// If the first is needed, so is the second.
    edges: Vec<(Value, Value)>,
    pending: Vec<Value>,
    blocks: FxHashMap<Label, &'a [Value]>,
}

impl<'a> Needs<'a> {
    fn link(&mut self, from: &[Value], to: &[Value]) {
        self.edges.extend(from.iter().copied().zip(to.iter().copied()));
    }

    /// A `Yield` feeds both lists. Gives whether the region has an effect, as a jump is taken to.
    fn region(&mut self, region: &'a Region, results: &[Value], parameters: &[Value]) -> bool {
        let mut any_effect = !region.exit.is_yield();
        for node in &region.nodes {
            any_effect |= self.node(node);
        }
        match &region.exit {
            Exit::Yield(values) => {
                [results, parameters].iter().for_each(|to| self.link(to, values))
            }
            Exit::Jump(label, values) => self.link(self.blocks[label], values),
            exit => self.pending.extend(exit.values()),
        }
        any_effect
    }

    fn node(&mut self, node: &'a Node) -> bool {
        let (mut operands, mut parameters) = (Operands::new(), &[][..]);
        self.body.for_each_operand(node, |value| operands.push(value));
        match &node.kind {
            NodeKind::Block(block) => _ = self.blocks.insert(block.label, &block.results),
            NodeKind::Loop(repeated) => {
                parameters = &repeated.parameters;
                self.link(parameters, &repeated.initial);
                self.link(&repeated.results, &repeated.initial);
                operands.drain(..parameters.len());
            }
            _ => {}
        }
        let mut any_effect = has_effect(node);
        for region in node.regions() {
            any_effect |= self.region(region, node.results(), parameters);
        }
        if any_effect {
            self.pending.extend(operands);
        } else {
            for &result in node.results() {
                self.edges.extend(operands.iter().map(|&operand| (result, operand)));
            }
        }
        any_effect
    }

    fn solve(mut self) -> IdVec<Value, bool> {
        let mut live: IdVec<Value, bool> = self.body.values.ids().map(|_| false).collect();
        let mut first_edge: IdVec<Value, Option<usize>> =
            self.body.values.ids().map(|_| None).collect();
        let edges = self.edges.iter().enumerate();
        let next_edge: Vec<Option<usize>> =
            edges.map(|(index, edge)| first_edge[edge.0].replace(index)).collect();
        while let Some(value) = self.pending.pop() {
            if !std::mem::replace(&mut live[value], true) {
                let edges = std::iter::successors(first_edge[value], |&index| next_edge[index]);
                self.pending.extend(edges.map(|index| self.edges[index].1));
            }
        }
        live
    }
}

fn keep(values: &mut Vec<Value>, kept: &[bool]) {
    let mut kept = kept.iter();
    values.retain(|_| kept.next() == Some(&true));
}

/// `kept` tells which yielded values stay. Gives whether the region has an effect.
fn sweep(
    region: &mut Region,
    kept: &[bool],
    live: &IdVec<Value, bool>,
    blocks: &mut FxHashMap<Label, Vec<bool>>,
) -> bool {
    let mut any_effect = !region.exit.is_yield();
    region.nodes.retain_mut(|node| {
        let mut effect = has_effect(node);
        if node.regions().next().is_some() {
            let kept = drop_results(node, live, blocks);
            node.regions_mut().for_each(|inner| effect |= sweep(inner, &kept, live, blocks));
        }
        any_effect |= effect;
        effect || node.results().iter().any(|&value| live[value])
    });
    match &mut region.exit {
        Exit::Yield(values) => keep(values, kept),
        Exit::Jump(label, values) => keep(values, &blocks[label]),
        Exit::Return(_) | Exit::Unreachable => {}
    }
    any_effect
}

fn drop_results(
    node: &mut Node,
    live: &IdVec<Value, bool>,
    blocks: &mut FxHashMap<Label, Vec<bool>>,
) -> Vec<bool> {
    let mut kept: Vec<bool> = node.results().iter().map(|&value| live[value]).collect();
    match &mut node.kind {
        NodeKind::If(branch) => keep(&mut branch.results, &kept),
        NodeKind::Block(block) => {
            keep(&mut block.results, &kept);
            blocks.insert(block.label, kept.clone());
        }
        NodeKind::Loop(repeated) => {
            kept.iter_mut()
                .zip(&repeated.parameters)
                .for_each(|(kept, &value)| *kept |= live[value]);
            for values in [&mut repeated.parameters, &mut repeated.initial, &mut repeated.results] {
                keep(values, &kept);
            }
            repeated.notes.reductions.retain_mut(|(position, _)| {
                let is_kept = kept[*position];
                *position = kept[..*position].iter().filter(|&&kept| kept).count();
                is_kept
            });
        }
        _ => {}
    }
    kept
}
