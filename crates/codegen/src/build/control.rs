//! Branches, blocks and loops, simplified as they are closed.

use scoplab_ir::CompareOp;

use super::{Builder, Home, OpenRegion, Writes};
use crate::low::*;

/// The most operations that are worth computing in vain to save a branch. They take about three
/// cycles, which is what a branch loses that is mispredicted one time in five.
pub(crate) const MOST_SPECULATED: usize = 10;
/// The same where the condition is fixed for a whole loop, or in no loop, and so seldom surprises.
const MOST_SPECULATED_IF_STEADY: usize = 6;
const DEEPEST_COMMON_ADDRESS: u32 = 6;
/// In nodes before a branch.
const FARTHEST_STORE: usize = 48;

/// A loop whose body is being built.
pub(crate) struct OpenLoop {
    pub parameters: Vec<Value>,
    initial: Vec<Value>,
}

/// Structured control for whatever owns a builder. Each closure gives what its region yields.
pub(crate) trait Emit: Sized {
    fn builder(&mut self) -> &mut Builder;

    /// `arm` builds the side on which the condition holds, and then the other.
    fn branch(
        &mut self,
        condition: Value,
        types: &[Type],

        mut arm: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        if let Some(holds) = self.builder().truth(condition) {
            let yielded = arm(self, holds);
            return self.builder().unless_exited(yielded, types);
        }
        let span = self.builder().span;
        // What one side overwrites is still known on the other.
        let mut other_locations = self.builder().known_locations.clone();
        let [then, otherwise] = [true, false].map(|holds| {
            std::mem::swap(&mut self.builder().known_locations, &mut other_locations);
            self.builder().open(Some((condition, holds)), None);
            let yielded = arm(self, holds);
            self.builder().close(yielded)
        });
        self.builder().known_locations.retain(|location| other_locations.contains(location));
        self.builder().span = span;
        self.builder().join(If { condition, then, otherwise, results: Vec::new() }, types)
    }

    /// Gives what `then` yields where the condition holds, and elsewhere `otherwise`.
    fn when(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        mut then: impl FnMut(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let types = self.builder().body.types(otherwise);
        let arm = |this: &mut Self, holds| if holds { then(this) } else { otherwise.to_vec() };
        self.branch(condition, &types, arm)
    }

    fn block(
        &mut self,
        types: &[Type],
        body: impl FnOnce(&mut Self, Label) -> Vec<Value>,
    ) -> Vec<Value> {
        let builder = self.builder();
        let (label, span) = (Label(builder.jumps.len() as u32), builder.span);
        builder.jumps.push(Vec::new());
        builder.open(None, None);
        let yielded = body(self, label);
        let builder = self.builder();
        let body = builder.close(yielded);
        builder.span = span;
        builder.end_block(label, body, types)
    }

    /// A loop over a range that is not empty; `body` gets the induction variable and the
    /// parameters.
    fn counted(
        &mut self,
        (start, end, step): (Value, Value, i64),
        initial: &[Value],
        writes: Writes,
        notes: LoopNotes,
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let builder = self.builder();
        let is_marked = notes.wanted_lanes.is_some() || notes.wanted_threads;
        if !is_marked && builder.body.greatest_distance(start, end).is_some_and(|most| most <= step)
        {
            let types = builder.body.types(initial);
            let yielded = body(self, start, initial);
            return self.builder().unless_exited(yielded, &types);
        }
        let span = builder.span;
        let open = builder.begin_loop(initial, writes);
        let value = builder.bind(Type::I64);
        let (low, high) = (builder.body.range(start).low, builder.body.range(end).high);
        builder.body.set_range(value, Range { low, high: high.saturating_sub(1).max(low) });
        let yielded = body(self, value, &open.parameters);
        self.builder().span = span;
        let control = Control::Count(InductionVariable { value, start, end, step });
        self.builder().end_loop(open, yielded, control, notes)
    }

    /// As `counted`, over a range that may be empty.
    fn guarded_counted(
        &mut self,
        range: (Value, Value, i64),
        initial: &[Value],
        writes: &Writes,
        notes: &LoopNotes,
        mut body: impl FnMut(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        if self.builder().body.greatest_distance(range.0, range.1).is_some_and(|most| most <= 0) {
            return initial.to_vec();
        }
        let runs = self.builder().compare(CompareOp::Less, range.0, range.1);
        self.when(runs, initial, |this| {
            this.counted(range, initial, writes.clone(), notes.clone(), &mut body)
        })
    }
}

impl Emit for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    pub fn begin_loop(&mut self, initial: &[Value], writes: Writes) -> OpenLoop {
        self.forget(|location| writes.may_overlap(location.origin));
        self.open(None, Some(writes));
        let parameters = initial.iter().map(|&value| self.bind(self.ty(value))).collect();
        OpenLoop { parameters, initial: initial.to_vec() }
    }

    pub fn end_loop(
        &mut self,
        OpenLoop { parameters, initial }: OpenLoop,
        yielded: Vec<Value>,
        mut control: Control,
        notes: LoopNotes,
    ) -> Vec<Value> {
        let body = self.close(yielded);
        if !body.exit.is_yield() && matches!(control, Control::While(_)) {
            control = Control::While(self.bits(Type::I32, 0));
        }
        let ends = body.exit.is_yield()
            && !matches!(control, Control::While(test) if self.truth(test) == Some(true));
        let results: Vec<Value> = initial.iter().map(|&value| self.bind(self.ty(value))).collect();
        let notes = LoopNotes { is_nested: self.is_in_loop(), ..notes };
        let repeated = Loop { parameters, initial, body, control, results: results.clone(), notes };
        self.push_structured(NodeKind::Loop(Box::new(repeated)));
        if !ends {
            self.exit(Exit::Unreachable);
        }
        results
    }

    /// The number of regions around the current one.
    pub fn nesting(&self) -> usize {
        self.level()
    }

    pub fn is_in_loop(&self) -> bool {
        self.open[self.level()].loop_depth > 0
    }

    /// Values of these types for code that is never reached.
    pub fn placeholders(&mut self, types: &[Type]) -> Vec<Value> {
        types.iter().map(|&ty| self.bits(ty, 0)).collect()
    }

    pub fn unless_exited(&mut self, values: Vec<Value>, types: &[Type]) -> Vec<Value> {
        if self.has_exited() { self.placeholders(types) } else { values }
    }

    fn open(&mut self, fact: Option<(Value, bool)>, writes: Option<Writes>) {
        self.region_count += 1;
        let loop_depth = self.current().loop_depth + u32::from(writes.is_some());
        let exit = self.has_exited().then_some(Exit::Unreachable);
        let serial = self.region_count;
        self.open.push(OpenRegion { serial, loop_depth, writes, fact, exit, ..Default::default() });
    }

    fn close(&mut self, yielded: Vec<Value>) -> Region {
        let level = self.level();
        self.known_locations.retain(|location| location.level < level);
        let OpenRegion { nodes, exit, .. } = self.open.swap_remove(level);
        Region { nodes, exit: exit.unwrap_or(Exit::Yield(yielded)) }
    }

    fn push_structured(&mut self, kind: NodeKind) {
        let node = Node { kind, span: self.span };
        self.adopt(vec![node]);
    }

    /// Makes the nodes of a closed region part of the current one.
    fn adopt(&mut self, nodes: Vec<Node>) {
        if self.has_exited() {
            return;
        }
        let home = Home { level: self.level(), serial: self.current().serial };
        for node in nodes {
            for &value in node.results() {
                self.homes[value] = home;
                if self.body.op(value).is_some() {
                    self.numbered.insert(self.body.values[value].clone(), value);
                }
            }
            let stays = |region: &Region| {
                region.always_yields() && !region.any_node(&|inner| inner.is_opaque())
            };
            let region = self.current();
            region.may_have_left =
                region.may_have_left || node.is_opaque() || !node.regions().all(stays);
            region.nodes.push(node);
        }
    }

    /// Goes on as if a closed region had been built in place, and gives what it yields.
    fn splice(&mut self, region: Region, types: &[Type]) -> Vec<Value> {
        self.adopt(region.nodes);
        match region.exit {
            Exit::Yield(values) => values,
            exit => {
                self.current().exit.get_or_insert(exit);
                self.placeholders(types)
            }
        }
    }

    fn end_block(&mut self, label: Label, mut body: Region, types: &[Type]) -> Vec<Value> {
        let mut arrivals = std::mem::take(&mut self.jumps[label.0 as usize]);
        if matches!(body.exit, Exit::Jump(target, _) if target == label) {
            body.exit = Exit::Yield(body.exit.values().to_vec());
            arrivals.pop();
        }
        if arrivals.is_empty() {
            return self.splice(body, types);
        }
        arrivals.extend(body.exit.is_yield().then(|| body.exit.values().to_vec()));
        let results: Vec<Value> = types.iter().map(|&ty| self.bind(ty)).collect();
        let merged = self.merged(&results, &arrivals);
        self.push_structured(NodeKind::Block(Box::new(Block { label, body, results })));
        merged
    }

    /// The results, but for those that get one value on every way in.
    fn merged(&mut self, results: &[Value], arrivals: &[Vec<Value>]) -> Vec<Value> {
        let merge = |(position, &result): (usize, &Value)| {
            let first = arrivals[0][position];
            let ranges = arrivals.iter().map(|values| self.body.range(values[position]));
            let range = ranges.fold(self.body.range(first), Range::union);
            self.body.set_range(result, range);
            let agree = arrivals.iter().all(|values| values[position] == first);
            if agree && self.is_visible(first) { first } else { result }
        };
        results.iter().enumerate().map(merge).collect()
    }

    fn join(&mut self, mut branch: If, types: &[Type]) -> Vec<Value> {
        if !(branch.then.exit.is_yield() && branch.otherwise.exit.is_yield()) {
            // What runs when the other side has not left needs no region of its own.
            let side =
                if branch.then.exit.is_yield() { &mut branch.then } else { &mut branch.otherwise };
            let empty = Region { nodes: Vec::new(), exit: Exit::Yield(Vec::new()) };
            let rest = std::mem::replace(side, empty);
            self.push_structured(NodeKind::If(Box::new(branch)));
            return self.splice(rest, types);
        }
        self.repeat_store(&mut branch);
        let Some(access) = self.take_common_store(&mut branch) else {
            return self.merge_sides(branch, types);
        };
        let mut results = self.merge_sides(branch, &[types, &[access.ty]].concat());
        results.pop().into_iter().for_each(|value| self.store(access, value));
        results
    }

    fn merge_sides(&mut self, mut branch: If, types: &[Type]) -> Vec<Value> {
        if let Some(selected) = self.speculate(&mut branch) {
            return selected;
        }
        let totals = self.take_totals(&mut branch);
        let vectors = self.body.types(&branch.then.exit.values()[types.len()..]);
        branch.results = types.iter().chain(&vectors).map(|&ty| self.bind(ty)).collect();
        let arrivals = [&branch.then, &branch.otherwise].map(|side| side.exit.values().to_vec());
        let mut merged = self.merged(&branch.results, &arrivals);
        self.push_structured(NodeKind::If(Box::new(branch)));
        for (position, vector) in totals.into_iter().zip(merged.split_off(types.len())) {
            let total = self.op(Opcode::Total, types[position], &[vector]);
            merged[position] = self.binary(Opcode::Add, merged[position], total);
        }
        merged
    }

    /// If one side overwrites what was just stored, makes the other store that again, so that
    /// `x = a; if (b < a) x = b;` needs no branch.
    fn repeat_store(&self, branch: &mut If) -> Option<()> {
        let computes = |node: &Node| matches!(node.kind, NodeKind::Let(_) | NodeKind::Load(..));
        let (idle, busy) = match branch.then.nodes.iter().all(computes) {
            true => (&mut branch.then, &branch.otherwise),
            false => (&mut branch.otherwise, &branch.then),
        };
        let (last, others) = busy.nodes.split_last()?;
        let NodeKind::Store(location, _) = last.kind else { return None };
        let in_iteration =
            self.open.iter().rposition(|region| region.writes.is_some()).unwrap_or(0);
        let earlier = self.open[in_iteration..].iter().flat_map(|region| &region.nodes).rev();
        let effect = earlier.take(FARTHEST_STORE).find(|node| !computes(node))?;
        let is_repeated = matches!(effect.kind, NodeKind::Store(access, _) if access == location)
            && location.is_plain()
            && others.iter().chain(&idle.nodes).all(computes);
        is_repeated.then(|| idle.nodes.push(effect.clone()))
    }

    /// If both sides end by storing to one location, makes them yield the value instead.
    fn take_common_store(&mut self, branch: &mut If) -> Option<Access> {
        let last_effect =
            |side: &Region| side.nodes.iter().rposition(|it| !matches!(it.kind, NodeKind::Let(_)));
        let last_store = |side: &Region| match side.nodes[last_effect(side)?].kind {
            NodeKind::Store(access, value) if access.is_plain() => Some((access, value)),
            _ => None,
        };
        let (first, second) = (last_store(&branch.then)?, last_store(&branch.otherwise)?);
        (first.0 == Access { base: first.0.base, ..second.0 }).then_some(())?;
        let base = self.common_value(first.0.base, second.0.base, DEEPEST_COMMON_ADDRESS)?;
        for (side, value) in [(&mut branch.then, first.1), (&mut branch.otherwise, second.1)] {
            side.nodes.remove(last_effect(side)?);
            side.exit = Exit::Yield([side.exit.values(), &[value]].concat());
        }
        Some(Access { base, ..first.0 })
    }

    /// Computes here what two closed regions computed alike.
    fn common_value(&mut self, first: Value, second: Value, depth: u32) -> Option<Value> {
        if first == second {
            return Some(first);
        }
        let (ty, op, other) =
            (self.ty(first), self.body.op(first)?.clone(), self.body.op(second)?.clone());
        if depth == 0
            || (op.opcode, ty) != (other.opcode, self.ty(second))
            || self.body.may_trap(&op, ty)
        {
            return None;
        }
        let pairs = op.operands.iter().zip(&other.operands);
        let operands =
            pairs.map(|(&a, &b)| self.common_value(a, b, depth - 1)).collect::<Option<_>>()?;
        Some(self.apply(Op { operands, exact: op.exact && other.exact, ..op }, ty))
    }

    /// Runs both sides and selects, if they only compute a little.
    fn speculate(&mut self, branch: &mut If) -> Option<Vec<Value>> {
        let nodes = || branch.then.nodes.iter().chain(&branch.otherwise.nodes);
        let pairs = || std::iter::zip(branch.then.exit.values(), branch.otherwise.exit.values());
        let varies = self.is_visible(branch.condition)
            && self.loop_depth(branch.condition) >= self.open[self.level()].loop_depth.max(1);
        let most = if varies { MOST_SPECULATED } else { MOST_SPECULATED_IF_STEADY };
        if self.body.speculation_cost(branch) > most
            || pairs().any(|pair| pair.0 != pair.1 && self.ty(*pair.0).is_vector())
            || !nodes().all(|node| self.body.is_cheap(node))
        {
            return None;
        }
        let pairs: Vec<(Value, Value)> = pairs().map(|(&a, &b)| (a, b)).collect();
        self.adopt(std::mem::take(&mut branch.then.nodes));
        self.adopt(std::mem::take(&mut branch.otherwise.nodes));
        let merged = |(a, b)| if a == b { a } else { self.select(branch.condition, a, b) };
        Some(pairs.into_iter().map(merged).collect())
    }
}

impl Body {
    /// The operations of both sides of a branch, and the selections that would replace it.
    pub(crate) fn speculation_cost(&self, If { then, otherwise, .. }: &If) -> usize {
        let pairs = std::iter::zip(then.exit.values(), otherwise.exit.values());
        then.nodes.len() + otherwise.nodes.len() + pairs.filter(|pair| pair.0 != pair.1).count()
    }

    /// Whether a node is an operation that cannot trap, and takes a few cycles at most.
    pub(crate) fn is_cheap(&self, node: &Node) -> bool {
        let NodeKind::Let(value) = node.kind else { return false };
        self.op(value).is_some_and(|op| match op.opcode {
            Opcode::ThreadLocal => false,
            Opcode::Math(function) => function == scoplab_ir::MathFunction::Fabs,
            opcode => !opcode.is_division(),
        })
    }
}
