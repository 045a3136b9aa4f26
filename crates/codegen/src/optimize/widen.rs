//! Keeps in 64 bits the `int`s that a loop carries and uses as subscripts, so that they are not
//! extended in every iteration.
//!
//! Such a value gets a wide twin, and so do the sums, selections and results that it comes from.
//! The narrow value becomes the twin's truncation, whose extension the builder folds away.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::Span;

use crate::low::*;
use crate::{Machine, Target};

/// The body must then be simplified.
pub(super) fn widen_subscripts(body: &mut Body, target: Target, span: Span) {
    // Wasm would pay for the truncations instead.
    if target.machine == Machine::Wasm {
        return;
    }
    let mut survey = Survey { body, sources: FxHashMap::default(), blocks: FxHashMap::default() };
    survey.region(&body.region, &[]);
    let (sources, mut parameters, mut pending) = (survey.sources, FxHashSet::default(), Vec::new());
    body.region.for_each_node(&mut |node| match &node.kind {
        NodeKind::Loop(repeated) => parameters.extend(repeated.parameters.iter().copied()),
        NodeKind::Let(value) if body.ty(*value) == Type::I64 => {
            let extended = body.operands_of(*value, Opcode::Convert).map(|[narrow]| narrow);
            pending.extend(extended.filter(|it| parameters.contains(it)));
        }
        _ => {}
    });
    let mut twins = FxHashMap::default();
    while let Some(value) = pending.pop() {
        if let Some(sources) = sources.get(&value).filter(|_| body.ty(value) == Type::I32) {
            twins.entry(value).or_insert_with(|| {
                pending.extend(sources);
                body.bind(Type::I64)
            });
        }
    }
    if !twins.is_empty() {
        let mut region = std::mem::take(&mut body.region);
        Widening { body, twins, blocks: FxHashMap::default(), span }.region(&mut region, &[], &[]);
        body.region = region;
    }
}

struct Survey<'a> {
    body: &'a Body,
    /// For each value that can have a twin, what should then have one too.
    sources: FxHashMap<Value, Vec<Value>>,
    blocks: FxHashMap<Label, &'a [Value]>,
}

impl<'a> Survey<'a> {
    fn link(&mut self, values: &[Value], sources: &[Value]) {
        for (&value, &source) in values.iter().zip(sources) {
            self.sources.entry(value).or_default().push(source);
        }
    }

    /// A `Yield` feeds `receivers`.
    fn region(&mut self, region: &'a Region, receivers: &[Value]) {
        for node in &region.nodes {
            match &node.kind {
                NodeKind::Let(value) if let Some(op) = self.body.op(*value) => {
                    let first = match op.opcode {
                        Opcode::Add if op.exact => 0,
                        Opcode::Select => 1,
                        _ => continue,
                    };
                    self.link(&[*value; 2], &op.operands[first..]);
                }
                NodeKind::Block(block) => _ = self.blocks.insert(block.label, &block.results),
                NodeKind::Loop(repeated) => {
                    let parameters = &repeated.parameters;
                    // A parameter and its result have one type.
                    self.link(parameters, &repeated.results);
                    self.link(&repeated.results, parameters);
                    self.link(parameters, &repeated.initial);
                }
                _ => {}
            }
            node.regions().for_each(|inner| self.region(inner, node.results()));
        }
        match &region.exit {
            Exit::Yield(values) => self.link(receivers, values),
            Exit::Jump(label, values) => self.link(self.blocks[label], values),
            _ => {}
        }
    }
}

struct Widening<'a> {
    body: &'a mut Body,
    twins: FxHashMap<Value, Value>,
    /// The narrow results of each block.
    blocks: FxHashMap<Label, Vec<Value>>,
    span: Span,
}

impl Widening<'_> {
    fn define(&mut self, value: Value, op: Op, nodes: &mut Vec<Node>) {
        self.body.values[value].definition = Definition::Op(op);
        nodes.push(Node { kind: NodeKind::Let(value), span: self.span });
    }

    fn wide(&mut self, value: Value, nodes: &mut Vec<Node>) -> Value {
        self.twins.get(&value).copied().unwrap_or_else(|| {
            let wide = self.body.bind(Type::I64);
            self.define(wide, conversion(value, false), nodes);
            wide
        })
    }

    /// Widens the values that go to receivers with twins.
    fn pass(&mut self, values: &mut [Value], receivers: &[Value], nodes: &mut Vec<Node>) {
        for (value, receiver) in values.iter_mut().zip(receivers) {
            if self.twins.contains_key(receiver) {
                *value = self.wide(*value, nodes);
            }
        }
    }

    fn truncate_twins(&mut self, values: &[Value], nodes: &mut Vec<Node>) {
        for value in values {
            if let Some(&twin) = self.twins.get(value) {
                self.define(*value, conversion(twin, true), nodes);
            }
        }
    }

    fn replace(&self, values: &mut [Value]) {
        values.iter_mut().for_each(|value| *value = *self.twins.get(value).unwrap_or(value));
    }

    /// A `Yield` feeds `receivers`.
    fn region(&mut self, region: &mut Region, receivers: &[Value], parameters: &[Value]) {
        let old = std::mem::take(&mut region.nodes);
        let nodes = &mut region.nodes;
        self.truncate_twins(parameters, nodes);
        for mut node in old {
            let (results, mut parameters) = (node.results().to_vec(), Vec::new());
            self.span = node.span;
            match &mut node.kind {
                NodeKind::Let(value) => {
                    if let Some((&twin, op)) = self.twins.get(value).zip(self.body.op(*value)) {
                        let mut op = op.clone();
                        let first = usize::from(op.opcode == Opcode::Select);
                        self.pass(&mut op.operands[first..], &[*value; 2], nodes);
                        (self.body.values[twin].definition, *value) = (Definition::Op(op), twin);
                    }
                }
                NodeKind::If(branch) => self.replace(&mut branch.results),
                NodeKind::Block(block) => {
                    self.blocks.insert(block.label, results.clone());
                    self.replace(&mut block.results);
                }
                NodeKind::Loop(repeated) => {
                    parameters = repeated.parameters.clone();
                    self.pass(&mut repeated.initial, &parameters, nodes);
                    self.replace(&mut repeated.parameters);
                    self.replace(&mut repeated.results);
                }
                _ => {}
            }
            node.regions_mut().for_each(|inner| self.region(inner, &results, &parameters));
            nodes.push(node);
            self.truncate_twins(&results, nodes);
        }
        match &mut region.exit {
            Exit::Yield(values) => self.pass(values, receivers, nodes),
            Exit::Jump(label, values) => self.pass(values, &self.blocks[label].clone(), nodes),
            _ => {}
        }
    }
}

fn conversion(value: Value, exact: bool) -> Op {
    Op { opcode: Opcode::Convert, operands: Operands::from_slice(&[value]), exact }
}
