//! Jump threading in general: where a branch tests the result of the branch or block before it, each
//! way out of that one goes straight to the side that it leads to. This leaves jumps that no mask can
//! stand for, so it comes last.

use rustc_hash::FxHashMap;
use scoplab_ir::Span;

use crate::build::evaluate;
use crate::low::*;
use crate::rewrite::substitute_in;

/// In nodes. Each test that is bypassed nests the code before it deeper.
const LARGEST: usize = 300;

pub(super) fn bypass_tests(body: &mut Body) {
    let mut outermost = std::mem::take(&mut body.region);
    let mut labels = 0;
    outermost.for_each_node(&mut |node| {
        if let NodeKind::Block(block) = &node.kind {
            labels = labels.max(block.label.0 + 1);
        }
    });
    outermost.for_each_region_mut(&mut |region| {
        let mut position = 0;
        while position < region.nodes.len() {
            if let Some(test) = Test::after(body, region, position) {
                bypass(body, region, position, test, &mut labels);
            }
            position += 1;
        }
    });
    body.region = outermost;
}

/// Of the result at a position: as it is, or by a comparison with a constant.
struct Test {
    position: usize,
    comparison: Option<Op>,
}

impl Test {
    fn after(body: &Body, region: &Region, at: usize) -> Option<Test> {
        let (first, mut rest) = region.nodes[at..].split_first().filter(|it| merges(it.0))?;
        let mut compared = None;
        if let NodeKind::Let(value) = rest.first()?.kind {
            (compared, rest) = (Some(value), &rest[1..]);
        }
        let NodeKind::If(branch) = &rest.first()?.kind else { return None };
        let (subject, comparison) = match compared {
            None => (branch.condition, None),
            Some(value) => {
                let op = body.op(value).filter(|_| value == branch.condition)?;
                matches!(op.opcode, Opcode::Compare(_) | Opcode::CompareUnsigned(_))
                    .then(|| body.bits(op.operands[1]))??;
                (op.operands[0], Some(op.clone()))
            }
        };
        let position = first.results().iter().position(|&it| it == subject)?;
        let is_scalar = |it: &Value| !body.ty(*it).is_vector();
        (first.results().iter().chain(&branch.results).all(is_scalar)
            && first.regions().map(Region::size).sum::<usize>() <= LARGEST
            && may_be_constant(body, first, position)
            && Dispatch::of(body, rest, &region.exit).is_none())
        .then_some(Test { position, comparison })
    }

    fn outcome(&self, body: &Body, subject: Value) -> Option<bool> {
        let bits = body.bits(subject)?;
        let Some(op) = &self.comparison else { return Some(bits != 0) };
        let operands = [bits, body.bits(op.operands[1])?];
        Some(evaluate(op.opcode, body.ty(subject).scalar, Scalar::I32, &operands)? != 0)
    }
}

fn merges(node: &Node) -> bool {
    matches!(node.kind, NodeKind::If(_) | NodeKind::Block(_))
}

/// The last node of a region, if paths meet there to give this value.
fn merge_of(region: &Region, value: Value) -> Option<(&Node, usize)> {
    let last = region.nodes.last().filter(|it| merges(it))?;
    Some((last, last.results().iter().position(|&it| it == value)?))
}

fn may_be_constant(body: &Body, node: &Node, position: usize) -> bool {
    let is_such = |region: &Region| {
        let value = region.exit.values()[position];
        body.bits(value).is_some()
            || merge_of(region, value).is_some_and(|it| may_be_constant(body, it.0, it.1))
    };
    let mut found = node.regions().any(|it| it.exit.is_yield() && is_such(it));
    if let NodeKind::Block(block) = &node.kind {
        block.body.for_each_region(&mut |it| found |= it.jumps_to(block.label) && is_such(it));
    }
    found
}

/// Puts a block for each side that has nodes around the first node, and one for their end around those.
fn bypass(body: &mut Body, region: &mut Region, at: usize, test: Test, labels: &mut u32) {
    let second = at + 1 + usize::from(test.comparison.is_some());
    let Node { kind: NodeKind::If(branch), span } = region.nodes.remove(second) else { return };
    let If { condition, then, otherwise, results } = *branch;
    let mut first = region.nodes.remove(at);
    let merged = first.results().to_vec();
    let [end, then_label, otherwise_label] = [0, 1, 2].map(|it| Label(*labels + it));
    *labels += 3;
    let mut sides = [(false, otherwise_label, otherwise), (true, then_label, then)];
    let [on_false, on_true] = sides.each_mut().map(|(holds, label, side)| {
        if let Exit::Yield(values) = &side.exit {
            side.exit = Exit::Jump(end, [&merged[..], values].concat());
        }
        if test.comparison.is_some() {
            let (ty, definition) =
                (Type::I32, Definition::Constant(Constant::Bits((*holds).into())));
            let outcome = body.values.push(ValueData { ty, definition });
            substitute_in(body, side, &FxHashMap::from_iter([(condition, outcome)]));
        }
        if side.nodes.is_empty() { side.exit.clone() } else { Exit::Jump(*label, merged.clone()) }
    });
    sides.reverse();
    // Control falls into the first side, and out of the last.
    let rank = |side: &Region| (side.nodes.is_empty(), !side.jumps_to(end));
    if rank(&sides[0].2) > rank(&sides[1].2) {
        sides.reverse();
    }
    let (ways, falls_to) = ([on_false, on_true], sides[0].0);
    Ways { body, test, merged: &merged, ways, falls_to, span }.divert(&mut first, &merged);
    let mut whole = Region { nodes: vec![first], exit: Exit::Unreachable };
    let block = |label, body, results| Node {
        kind: NodeKind::Block(Box::new(Block { label, body, results })),
        span,
    };
    for (_, label, mut side) in sides.into_iter().filter(|it| !it.2.nodes.is_empty()) {
        let own = Vec::from_iter(merged.iter().map(|&old| {
            let new = body.bind(body.ty(old));
            body.set_range(new, body.range(old));
            new
        }));
        substitute_in(body, &mut side, &merged.iter().copied().zip(own.clone()).collect());
        side.nodes.insert(0, block(label, whole, own));
        whole = side;
    }
    region.nodes.insert(at, block(end, whole, [merged, results].concat()));
}

struct Ways<'a> {
    body: &'a mut Body,
    test: Test,
    merged: &'a [Value],
    /// For a test that fails and one that holds, in terms of `merged`.
    ways: [Exit; 2],
    /// The outcome whose code comes next.
    falls_to: bool,
    span: Span,
}

impl Ways<'_> {
    /// Makes all paths through a node leave. `values` are those for `merged` after it.
    fn divert(&mut self, node: &mut Node, values: &[Value]) {
        let results = node.results().to_vec();
        let mut arrive = |region: &mut Region| {
            let mut own = values.to_vec();
            rename(&mut own, &results, region.exit.values());
            self.leave(region, &own);
        };
        node.regions_mut().filter(|it| it.exit.is_yield()).for_each(&mut arrive);
        match &mut node.kind {
            NodeKind::If(branch) => branch.results.clear(),
            NodeKind::Block(block) => {
                let label = block.label;
                block.results.clear();
                block.body.for_each_region_mut(&mut |region| {
                    if region.jumps_to(label) {
                        arrive(region);
                    }
                });
            }
            _ => {}
        }
    }

    fn leave(&mut self, region: &mut Region, values: &[Value]) {
        let mut subject = values[self.test.position];
        if let Some(holds) = self.test.outcome(self.body, subject) {
            return region.exit = self.way(holds, values);
        }
        if let (true, Some(last)) = (merge_of(region, subject).is_some(), region.nodes.last_mut()) {
            self.divert(last, values);
            return region.exit = Exit::Unreachable;
        }
        if let Some(mut op) = self.test.comparison.clone() {
            op.operands[0] = subject;
            let definition = Definition::Op(op);
            subject = self.body.values.push(ValueData { ty: Type::I32, definition });
            region.nodes.push(Node { kind: NodeKind::Let(subject), span: self.span });
        }
        let [then, otherwise] = [true, false].map(|holds| Region {
            nodes: Vec::new(),
            exit: if holds == self.falls_to {
                Exit::Yield(Vec::new())
            } else {
                self.way(holds, values)
            },
        });
        let branch = If { condition: subject, then, otherwise, results: Vec::new() };
        region.nodes.push(Node { kind: NodeKind::If(Box::new(branch)), span: self.span });
        region.exit = self.way(self.falls_to, values);
    }

    fn way(&self, holds: bool, values: &[Value]) -> Exit {
        let mut exit = self.ways[usize::from(holds)].clone();
        rename(exit.values_mut(), self.merged, values);
        exit
    }
}

fn rename(values: &mut [Value], from: &[Value], to: &[Value]) {
    for value in values {
        *value = from.iter().position(|it| it == value).map_or(*value, |it| to[it]);
    }
}
