//! If-conversion: branches and jumps of any shape become selections, and masks on accesses.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{Id, Linkage, MathFunction};

use super::guards::{Guard, Guards};
use super::memory::PendingStore;
use super::{Assumption, LARGEST, Source};
use crate::build::{Builder, Emit};
use crate::low::*;
use crate::rewrite::Inside;

/// How far the definitions of values from outside are followed, to compare addresses.
const DEEPEST_IMPORT: u32 = 12;

/// The lanes that jump to a label, and what they bring.
pub(super) type Arrival = (Guard, Vec<Value>);

pub(super) struct Flattener<'a> {
    pub source: Source<'a>,
    pub looped: &'a Loop,
    assumed: &'a [Assumption],
    pub builder: Builder,
    pub inside: Inside,
    /// The kernel's value for each of the source's.
    pub copies: FxHashMap<Value, Value>,
    pub inputs: Vec<Value>,
    /// Set by `begin`.
    pub induction: Option<InductionVariable>,
    /// Values of the induction variable at which the kernel must have stopped.
    pub limits: Vec<Value>,
    pub goes_on: Option<Value>,
    pub conditions: Vec<Value>,
    pub peeled: u32,
    pub guards: Guards,
    /// The lanes that get here.
    pub running: Guard,
    /// Those that have not left the loop: all, or else the iteration is given up.
    pub staying: Guard,
    pub is_independent: bool,
    pub is_search: bool,
    pub stops_at_call: bool,
    pub has_whole_sum: bool,
    pub has_fences: bool,
    /// The loads that are sure to meet no store.
    pub fenced: Vec<Access>,
    /// For each open block.
    pub arrivals: FxHashMap<Label, Vec<Arrival>>,
    pub pending: Vec<PendingStore>,
    /// What the stores, the ways out and the inner loops read.
    pub effects: Vec<Value>,
    /// What the results of loads and of inner loops are made from.
    pub sources: FxHashMap<Value, Vec<Value>>,
    pub safe_loads: FxHashSet<Value>,
    /// The masked loads that still hold, each with the lanes that it serves.
    pub masked_loads: Vec<(Access, Guard, Value)>,
    pub unrolled: Vec<(LoopNotes, scoplab_ir::Span)>,
    pub restarts: bool,
    pub could_restart: bool,
    /// The choices that set an induction variable back, and the operand that does not.
    pub resets: FxHashMap<Value, usize>,
    pub inner_depth: u32,
    /// Those of the inner loops whose bounds are invariant.
    pub inner_inductions: Vec<InductionVariable>,
}

impl Emit for Flattener<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Flattener<'a> {
    pub fn new(
        source: Source<'a>,
        looped: &'a Loop,
        mut builder: Builder,
        assumed: &'a [Assumption],
    ) -> Self {
        let constant =
            |&(value, range): &Assumption| (value, builder.bits(source.body.ty(value), range.low));
        let copies = assumed.iter().filter(|it| it.1.low == it.1.high).map(constant).collect();
        Flattener {
            source,
            looped,
            assumed,
            builder,
            inside: Inside::of(looped),
            copies,
            inputs: Vec::new(),
            induction: None,
            limits: Vec::new(),
            goes_on: None,
            conditions: Vec::new(),
            peeled: 0,
            guards: Guards::default(),
            running: Guard::ALWAYS,
            staying: Guard::ALWAYS,
            is_independent: looped.notes.wanted_lanes.is_some() && !looped.has_private_accesses(),
            is_search: false,
            stops_at_call: false,
            has_whole_sum: false,
            has_fences: false,
            fenced: Vec::new(),
            arrivals: FxHashMap::default(),
            pending: Vec::new(),
            effects: Vec::new(),
            sources: FxHashMap::default(),
            safe_loads: FxHashSet::default(),
            masked_loads: Vec::new(),
            unrolled: Vec::new(),
            restarts: false,
            could_restart: false,
            resets: FxHashMap::default(),
            inner_depth: 0,
            inner_inductions: Vec::new(),
        }
    }

    pub fn get(&mut self, old: Value) -> Value {
        self.import(old, DEEPEST_IMPORT)
    }

    pub fn get_all(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.get(value)).collect()
    }

    pub fn set_all(&mut self, old: &[Value], new: &[Value]) {
        self.copies.extend(old.iter().copied().zip(new.iter().copied()));
    }

    pub fn new_input(&mut self, old: Value) -> Value {
        let input = self.builder.parameter(self.source.body.ty(old));
        let range = self.assumed_range(old).unwrap_or(self.source.body.range(old));
        self.builder.body.set_range(input, range);
        input
    }

    fn assumed_range(&self, old: Value) -> Option<Range> {
        self.assumed.iter().find(|it| it.0 == old).map(|it| it.1)
    }

    fn import(&mut self, old: Value, depth: u32) -> Value {
        if let Some(&known) = self.copies.get(&old) {
            return known;
        }
        let (body, ty) = (self.source.body, self.source.body.ty(old));
        let is_telling = |op: &&Op| {
            depth > 0
                && self.assumed_range(old).is_none()
                && !body.may_trap(op, ty)
                && op.opcode != Opcode::ThreadLocal
                && op.operands.iter().all(|&it| !body.ty(it).is_vector())
                && (!ty.is_float() || op.opcode == Opcode::Math(MathFunction::Fabs))
        };
        let new = match (body.constant(old), body.op(old).filter(is_telling)) {
            (Some(constant), _) => self.builder.constant(ty, constant),
            (_, Some(op)) => {
                let operands = op.operands.iter().map(|&it| self.import(it, depth - 1)).collect();
                self.builder.apply(Op { operands, ..*op }, ty)
            }
            _ => {
                self.inputs.push(old);
                self.new_input(old)
            }
        };
        self.copies.insert(old, new);
        new
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.builder.loop_depth(value) == 0
    }

    /// Whether all lanes that have not left the loop are among these.
    pub fn is_all(&mut self, guard: Guard) -> bool {
        self.guards.implies(self.staying, guard)
    }

    pub fn guard_of(&mut self, condition: Value) -> Guard {
        self.guards.of(&mut self.builder, condition)
    }

    pub fn condition_of(&mut self, guard: Guard) -> Value {
        self.guards.value(&mut self.builder, guard)
    }

    /// `None` for all lanes.
    pub fn mask_of(&mut self, guard: Guard) -> Option<Value> {
        (!self.is_all(guard)).then(|| self.condition_of(guard))
    }

    /// One iteration of the loop; gives what it yields.
    pub fn iteration(
        &mut self,
        parameters: &[Value],
        initial: &[Value],
    ) -> Result<Vec<Value>, Refusal> {
        let looped = self.looped;
        self.bind_parameters(parameters, initial);
        let yielded = self.region(&looped.body)?;
        if let (Control::While(test), true) = (looped.control, self.running != Guard::NEVER) {
            let test = self.get(test);
            let stays = self.guard_of(test);
            let leaves = self.guards.not(stays);
            match self.bound_by(leaves).and_then(|()| self.limits.pop()) {
                // The iteration that fails the test runs to its end.
                Some(last) => {
                    self.limits.push(self.builder.with_bits(Opcode::Add, last, 1));
                    self.goes_on = Some(test);
                }
                None => self.leave(leaves, true)?,
            }
        }
        if self.running == Guard::NEVER {
            return Err(Refusal::because("it never repeats"));
        }
        self.flush();
        match self.guards.has_overflowed() {
            true => Err(Refusal::because("its branches are too many")),
            false => Ok(yielded),
        }
    }

    /// Gives what the region yields, and leaves `running` with the lanes that do.
    pub fn region(&mut self, region: &'a Region) -> Result<Vec<Value>, Refusal> {
        let leaves = match region.exit {
            Exit::Yield(_) => false,
            Exit::Jump(label, _) => !self.arrivals.contains_key(&label),
            Exit::Return(_) | Exit::Unreachable => true,
        };
        // What is sure to lead out of the loop is left to the source.
        let may_stay = |node: &Node| !leaves || !self.labels_left_by(node).is_empty();
        let count = region.nodes.iter().rposition(may_stay).map_or(0, |last| last + 1);
        for node in &region.nodes[..count] {
            if self.running != Guard::NEVER {
                self.node(node)?;
            }
        }
        if self.builder.body.values.len() > 4 * LARGEST {
            return Err(Refusal::because("its body is too large"));
        }
        match &region.exit {
            _ if self.running == Guard::NEVER => {}
            _ if leaves => self.leave(self.running, true)?,
            Exit::Jump(label, values) => {
                let arrival = (self.running, self.get_all(values));
                self.arrivals.entry(*label).or_default().push(arrival);
            }
            exit => return Ok(self.get_all(exit.values())),
        }
        self.running = Guard::NEVER;
        Ok(Vec::new())
    }

    /// The open blocks that jumps in a node lead to, each with one such jump's values.
    pub fn labels_left_by(&self, node: &'a Node) -> Vec<(Label, &'a [Value])> {
        let mut labels: Vec<(Label, &[Value])> = Vec::new();
        for region in node.regions() {
            region.for_each_region(&mut |region| match &region.exit {
                Exit::Jump(label, values)
                    if self.arrivals.contains_key(label)
                        && labels.iter().all(|it| it.0 != *label) =>
                {
                    labels.push((*label, values));
                }
                _ => {}
            });
        }
        labels
    }

    /// `is_for_good` unless the source loop would go on after what it does here.
    pub fn leave(&mut self, lanes: Guard, is_for_good: bool) -> Result<(), Refusal> {
        if self.inner_depth > 0 {
            return Err(Refusal::at(self.builder.span, "an inner loop may end it"));
        }
        if self.is_all(lanes) {
            return Err(Refusal::because("it never repeats"));
        }
        // Lanes that left before do not matter, since the iteration is given up.
        let gone = self.guards.not(self.staying);
        let mut simplest = lanes;
        for condition in self.guards.conditions(gone) {
            let [holds, fails] = self.guards.sides(self.staying, condition);
            let sides = self.guards.sides(simplest, condition);
            simplest = if holds == Guard::NEVER {
                sides[1]
            } else if fails == Guard::NEVER {
                sides[0]
            } else {
                simplest
            };
        }
        let others = self.guards.not(lanes);
        self.staying = self.guards.and(self.staying, others);
        if simplest == Guard::NEVER {
            return Ok(());
        }
        let condition = self.condition_of(simplest);
        self.builder.may_leave();
        if self.bound_by(simplest).is_none() {
            self.is_search |= is_for_good;
            self.effects.push(condition);
            self.branch(condition, &[], |this, holds| {
                if holds {
                    this.builder.exit(Exit::Return(Vec::new()));
                }
                Vec::new()
            });
        }
        Ok(())
    }

    fn node(&mut self, node: &'a Node) -> Result<(), Refusal> {
        self.builder.span = node.span;
        let refused = |reason| Err(Refusal::at(node.span, reason));
        let results = match &node.kind {
            NodeKind::Let(value) if let Some(&kept) = self.resets.get(value) => {
                vec![self.until_reset(*value, kept).ok_or(Refusal::at(
                    node.span,
                    "an iteration needs a value from the one before",
                ))?]
            }
            NodeKind::Let(value) => vec![self.operation(*value)],
            NodeKind::Load(_, access) | NodeKind::Store(access, _) if access.origin.volatile => {
                return refused("it accesses volatile memory");
            }
            NodeKind::Load(_, access) => {
                if self.has_fences {
                    self.fence(access)?;
                }
                vec![self.load(access)]
            }
            NodeKind::Store(access, value) => {
                return self.store(access, *value).map_err(|reason| Refusal::at(node.span, reason));
            }
            NodeKind::If(branch) => self.both_sides(branch)?,
            NodeKind::Block(block) => {
                self.arrivals.insert(block.label, Vec::new());
                let yielded = self.region(&block.body)?;
                let mut arrivals = self.arrivals.remove(&block.label).unwrap_or_default();
                arrivals.push((self.running, yielded));
                self.join(arrivals, |this, guard| this.condition_of(guard))
            }
            NodeKind::Loop(inner) => self.inner_loop(node, inner)?,
            // Any other call may never return, so that later elements need not exist.
            NodeKind::Call(call) if self.inner_depth == 0 && !self.is_all(self.running) => {
                let may_end = !self.only_sets_errno(call);
                self.stops_at_call |= may_end;
                self.leave(self.running, may_end)?;
                self.running = Guard::NEVER;
                return Ok(());
            }
            NodeKind::Call(_) => return refused("it calls a function"),
            NodeKind::Intrinsic { .. } => {
                return refused("it allocates, copies or clears an array or a struct");
            }
        };
        self.set_all(node.results(), &results);
        Ok(())
    }

    /// Lowering calls `sqrt` only for a negative number, which is rare.
    fn only_sets_errno(&self, call: &Call) -> bool {
        let Callee::Direct(id) = call.callee else { return false };
        let functions = &self.source.program.functions;
        id.index() < functions.len()
            && functions[id].linkage == Linkage::Library
            && matches!(
                MathFunction::from_c_name(&functions[id].name),
                Some((MathFunction::Sqrt, _))
            )
    }

    fn operation(&mut self, value: Value) -> Value {
        let (Some(op), ty) = (self.source.body.op(value), self.source.body.ty(value)) else {
            return self.get(value);
        };
        let mut op = Op { operands: op.operands.iter().map(|&it| self.get(it)).collect(), ..*op };
        if let Some(closed) = self.within_row(&op, ty) {
            return closed;
        }
        if self.builder.body.may_trap(&op, ty)
            && let Some(mask) = self.mask_of(self.running)
        {
            let one = self.builder.bits(ty, 1);
            op.operands[1] = self.builder.select(mask, op.operands[1], one);
        }
        self.builder.apply(op, ty)
    }

    fn both_sides(&mut self, branch: &'a If) -> Result<Vec<Value>, Refusal> {
        let (before, span, condition) =
            (self.running, self.builder.span, self.get(branch.condition));

        let holds = self.guard_of(condition);
        let mut arrivals = Vec::new();
        for (side, lanes) in [(&branch.then, holds), (&branch.otherwise, self.guards.not(holds))] {
            self.running = self.guards.and(before, lanes);
            self.run_all_if_so();
            let yielded =
                if self.running == Guard::NEVER { Vec::new() } else { self.region(side)? };
            arrivals.push((self.running, yielded));
        }
        self.builder.span = span;
        Ok(self.join(arrivals, |_, _| condition))
    }

    fn run_all_if_so(&mut self) {
        if self.guards.excludes(self.running, self.staying) {
            self.running = Guard::NEVER;
        } else if self.is_all(self.running) {
            self.running = Guard::ALWAYS;
        }
    }

    /// Goes on with the lanes of all the paths. `condition` tells those of one from the later ones.
    pub fn join(
        &mut self,
        mut arrivals: Vec<Arrival>,
        condition: impl Fn(&mut Self, Guard) -> Value,
    ) -> Vec<Value> {
        arrivals.retain(|arrival| arrival.0 != Guard::NEVER);
        let (mut lanes, mut values) = arrivals.pop().unwrap_or((Guard::NEVER, Vec::new()));
        for (own_lanes, own_values) in arrivals.into_iter().rev() {
            lanes = self.guards.or(lanes, own_lanes);
            for (value, own) in values.iter_mut().zip(own_values).filter(|pair| *pair.0 != pair.1) {
                let condition = condition(self, own_lanes);
                *value = self.builder.select(condition, own, *value);
            }
        }
        self.running = lanes;
        self.run_all_if_so();
        values
    }
}
