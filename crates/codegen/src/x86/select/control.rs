//! Regions, branches and loops, laid out in the order of the text.

use scoplab_ir::CompareOp;

use super::Selector;
use crate::low::{Control, Dispatch, Exit, If, Loop, Node, NodeKind, Opcode, Region, Value};
use crate::x86::code::*;
use crate::x86::register::MASK;

impl<'a> Selector<'a> {
    /// A `Yield` jumps to `next`; without one it falls through.
    pub(super) fn region(&mut self, region: &'a Region, next: Option<Label>) {
        let leaves = next.is_some() || !region.exit.is_yield();
        if let Some(Node { kind: NodeKind::Block(block), .. }) = region.nodes.last()
            && block.results.is_empty()
            && leaves
        {
            self.sequels.insert(block.label, (self.destination(&region.exit, next), &region.exit));
        }
        for (position, node) in region.nodes.iter().enumerate() {
            if self.is_reachable {
                self.span = node.span;
                match Dispatch::of(self.body, &region.nodes[position..], &region.exit) {
                    Some(dispatch) if leaves => return self.dispatch(&dispatch, next),
                    _ => self.node(node),
                }
            }
        }
        self.exit(&region.exit, next);
    }

    pub(super) fn exit(&mut self, exit: &Exit, next: Option<Label>) {
        match (exit, self.destination(exit, next)) {
            _ if !self.is_reachable => {}
            (_, Some(target)) => self.jump(target, exit.values(), None),
            (Exit::Return(values), _) => {
                let results: Vec<_> = values.iter().map(|&value| self.temp(value)).collect();
                self.leave(&results);
            }
            (Exit::Unreachable, _) => self.trap(),
            _ => {}
        }
    }

    pub(super) fn destination(&self, exit: &Exit, next: Option<Label>) -> Option<Label> {
        match exit {
            Exit::Yield(_) => next,
            Exit::Jump(label, _) => Some(self.blocks[label].0),
            Exit::Return(_) | Exit::Unreachable => None,
        }
    }

    fn node(&mut self, node: &'a Node) {
        match &node.kind {
            NodeKind::Let(value) => {
                if let Some(op) = self.body.op(*value) {
                    let result = self.operation(*value, op);
                    self.bind(*value, result);
                }
            }
            NodeKind::Load(value, access) => self.load(*value, access),
            NodeKind::Store(access, value) => self.store(access, *value),
            NodeKind::Call(call) => self.call(call),
            NodeKind::Intrinsic { intrinsic, operands, result } => {
                self.intrinsic(*intrinsic, operands, *result)
            }
            NodeKind::If(branch) => self.branch(branch),
            NodeKind::Block(block) => {
                let end = self.label(&block.results);
                self.blocks.insert(block.label, (end, self.loop_depth));
                self.region(&block.body, Some(end));
                self.place(end);
            }
            NodeKind::Loop(repeated) => {
                let outer = std::mem::take(&mut self.exits);
                self.repeat(repeated);
                let (exits, end) = (std::mem::replace(&mut self.exits, outer), self.label(&[]));
                if self.is_reachable && !exits.is_empty() {
                    self.jump(end, &[], None);
                }
                for (label, region) in exits {
                    self.place(label);
                    self.region(region, None);
                }
                self.place(end);
            }
        }
    }

    fn declare(&mut self, values: &[Value]) -> Vec<Placed> {
        let declare = |&value: &Value| {
            let is_mask = self.carried_masks.contains(&value);
            let temp = self.fresh(if is_mask { MASK } else { self.body.ty(value) });
            self.bind(value, temp);
            Placed::new(temp.id)
        };
        values.iter().map(declare).collect()
    }

    pub(super) fn label(&mut self, parameters: &[Value]) -> Label {
        let parameters = self.declare(parameters);
        self.is_target.push(false);
        self.code.labels.push(parameters)
    }

    pub(super) fn place(&mut self, label: Label) {
        if self.is_target[label] {
            self.forget();
            self.push(StepKind::Label(label));
        }
    }

    /// Memory may hold anything from here on, and control may have come another way.
    pub(super) fn forget(&mut self) {
        self.fresh_loads.clear();
        self.recent_masks.clear();
    }

    pub(super) fn edge(
        &mut self,
        target: Label,
        arguments: &[Value],
        condition: Option<Condition>,
    ) -> Edge {
        self.is_target[target] = true;
        let argument = |(position, &value): (usize, &Value)| {
            let parameter = self.code.labels[target][position].value;
            let is_mask = self.code.virtuals[parameter].ty == MASK;
            if is_mask { self.opmask(value) } else { self.temp(value) }.id
        };
        let arguments = arguments.iter().enumerate().map(argument).collect();
        Edge { target, arguments, condition, moves: Vec::new(), moves_first: true, is_case: false }
    }

    pub(super) fn jump(
        &mut self,
        target: Label,
        arguments: &[Value],
        condition: Option<Condition>,
    ) {
        let edge = self.edge(target, arguments, condition);
        self.push(StepKind::Jump(edge));
    }

    /// Jumps if the condition's truth is `wanted`.
    fn jump_if(&mut self, condition: Value, wanted: bool, target: Label, arguments: &[Value]) {
        let is_test = |&value: &Value| {
            let opcode = self.body.op(value).map(|op| op.opcode);
            matches!(opcode, Some(Opcode::Compare(_) | Opcode::CompareUnsigned(_)))
        };
        let op = self
            .nearby(condition)
            .filter(|op| op.operands.iter().all(is_test) && self.interval(op).is_none());
        match op.map(|op| (op.opcode, &op.operands[..])) {
            Some((opcode @ (Opcode::And | Opcode::Or), &[first, second])) => {
                let either_decides = (opcode == Opcode::Or) == wanted;
                let skip = self.label(&[]);
                match either_decides {
                    true => self.jump_if(first, wanted, target, arguments),
                    false => self.jump_if(first, !wanted, skip, &[]),
                }
                self.jump_if(second, wanted, target, arguments);
                if !either_decides {
                    self.jump(skip, &[], None);
                    self.place(skip);
                }
            }
            _ => {
                let holds = self.flags(condition);
                self.jump(target, arguments, Some(if wanted { holds } else { holds.negated() }));
            }
        }
    }

    fn branch(&mut self, branch: &'a If) {
        let end = self.label(&branch.results);
        let (mut condition, mut holds) = (branch.condition, true);
        if let Some([inner, zero]) =
            self.nearby_operands(condition, Opcode::Compare(CompareOp::Equal))
            && self.body.bits(zero) == Some(0)
            && self.body.ty(inner) == crate::low::Type::I32
        {
            (condition, holds) = (inner, false);
        }
        // A side that only leaves needs no code of its own.
        let shortcut = |side: &Region| {
            self.destination(&side.exit, Some(end)).filter(|_| side.nodes.is_empty())
        };
        let (then, otherwise) = (&branch.then, &branch.otherwise);
        let is_exit = |side: &Region| shortcut(side).is_none() && self.leaves_loop(side);
        match (shortcut(then), shortcut(otherwise)) {
            _ if is_exit(then) || is_exit(otherwise) => {
                let (exit, rest, leaves) = if is_exit(then) {
                    (then, otherwise, holds)
                } else {
                    (otherwise, then, !holds)
                };
                let label = self.label(&[]);
                self.jump_if(condition, leaves, label, &[]);
                self.exits.push((label, exit));
                self.region(rest, Some(end));
            }
            (Some(target), other) if target != end || other.is_none() => {
                self.jump_if(condition, holds, target, then.exit.values());
                self.region(otherwise, Some(end));
            }
            (_, Some(target)) => {
                self.jump_if(condition, !holds, target, otherwise.exit.values());
                self.region(then, Some(end));
            }
            _ => {
                let second = self.label(&[]);
                self.jump_if(condition, !holds, second, &[]);
                self.region(then, Some(end));
                self.place(second);
                self.region(otherwise, Some(end));
            }
        }
        self.place(end);
    }

    /// Whether straight-line code ends the current loop, and so runs once at most.
    fn leaves_loop(&self, side: &Region) -> bool {
        let leaves = match &side.exit {
            Exit::Yield(_) => false,
            Exit::Jump(label, _) => self.blocks[label].1 < self.loop_depth,
            Exit::Return(_) | Exit::Unreachable => self.loop_depth > 0,
        };
        leaves && side.nodes.iter().all(|node| node.regions().next().is_none())
    }

    fn receive_masks(&mut self, values: &[Value]) {
        for &value in values {
            if self.carried_masks.contains(&value) {
                let bits = self.temp(value).as_type(MASK);
                self.bind_mask(value, bits);
            }
        }
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        let Control::While(test) = repeated.control else {
            unreachable!("induction variables are gone by now")
        };
        let (span, yielded, constant) =
            (self.span, repeated.body.exit.values(), self.body.bits(test));
        if self.has_avx512() && repeated.body.exit.is_yield() && constant.is_none() {
            self.find_carried_masks(repeated);
        }
        self.loop_depth += 1;
        let header = self.label(&repeated.parameters);
        self.loop_depth -= 1;
        let (entry, position) = (self.edge(header, &repeated.initial, None), self.code.steps.len());
        self.forget();
        self.loop_depth += 1;
        self.push(StepKind::Loop(entry.clone(), Box::new(repeated.notes.clone())));
        self.receive_masks(&repeated.parameters);
        self.region(&repeated.body, None);
        self.span = span;
        let repeats = self.is_reachable && constant != Some(0);
        let edge = repeats.then(|| {
            let edge = self.edge(header, yielded, None);
            Edge { condition: constant.is_none().then(|| self.flags(test)), ..edge }
        });
        self.loop_depth -= 1;
        self.forget();
        if let Some(edge) = edge {
            let results = self.declare(&repeated.results);
            self.push(StepKind::Repeat(edge, results));
            return self.receive_masks(&repeated.results);
        }
        self.code.steps[position].kind = StepKind::Jump(entry);
        self.code.steps.insert(position + 1, Step { kind: StepKind::Label(header), span });
        if self.is_reachable {
            for (&result, &value) in repeated.results.iter().zip(yielded) {
                let temp = self.temp(value);
                self.bind(result, temp);
            }
        }
    }
}
