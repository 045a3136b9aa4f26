//! Copies code through a builder, which simplifies it, and offers each loop to a pass.

use rustc_hash::FxHashMap;
use scoplab_ir::{IdVec, Span};

use super::LoopPass;
use crate::Target;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;

pub(crate) struct Copier<'a> {
    pub old: &'a Body,
    pub builder: Builder,
    /// The new value for each old one, as of the latest copy of its definition.
    copies: IdVec<Value, Option<Value>>,
    labels: FxHashMap<Label, Label>,
    /// New bases for accesses, by their old base.
    pub bases: FxHashMap<Value, Value>,
    /// New values in the place of loads, by their old value.
    pub known_loads: FxHashMap<Value, Value>,
    pass: LoopPass<'a>,
}

impl Emit for Copier<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

impl<'a> Copier<'a> {
    pub fn new(old: &'a Body, target: Target, span: Span, pass: LoopPass<'a>) -> Self {
        let builder = Builder::new(target, span, old.slots.clone());
        let copies = old.values.ids().map(|_| None).collect();
        Copier {
            old,
            builder,
            copies,
            labels: FxHashMap::default(),
            bases: FxHashMap::default(),
            known_loads: FxHashMap::default(),
            pass,
        }
    }

    /// Another copier that knows the same copies, and has a builder only while one is lent to it.
    pub fn fork(&self) -> Copier<'a> {
        let builder = Builder::new(self.builder.target, self.builder.span, IdVec::default());
        Copier {
            builder,
            copies: self.copies.clone(),
            labels: FxHashMap::default(),
            bases: FxHashMap::default(),
            known_loads: FxHashMap::default(),
            pass: &|_, _| None,
            old: self.old,
        }
    }

    /// Lets another copier write through this one's builder.
    pub fn lend<'b, T>(
        &mut self,
        other: &mut Copier<'b>,
        work: impl FnOnce(&mut Copier<'b>) -> T,
    ) -> T {
        std::mem::swap(&mut self.builder, &mut other.builder);
        let result = work(other);
        std::mem::swap(&mut self.builder, &mut other.builder);
        result
    }

    /// Copies without offering loops to the pass.
    pub fn plainly<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.with_pass(&|_, _| None, work)
    }

    pub fn with_pass<T>(&mut self, pass: LoopPass<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        let pass = std::mem::replace(&mut self.pass, pass);
        let result = work(self);
        self.pass = pass;
        result
    }

    pub fn copy_body(old: &'a Body, target: Target, span: Span, pass: LoopPass<'a>) -> Body {
        let mut copier = Copier::new(old, target, span, pass);
        copier.builder.body.remarks = old.remarks.clone();
        for &parameter in &old.parameters {
            let new = copier.builder.parameter(old.ty(parameter));
            copier.set(parameter, new);
        }
        copier.region(&old.region);
        copier.builder.finish()
    }

    pub fn set(&mut self, old: Value, new: Value) {
        self.copies[old] = Some(new);
    }

    pub fn set_all(&mut self, old: &[Value], new: &[Value]) {
        std::iter::zip(old, new).for_each(|(&old, &new)| self.set(old, new));
    }

    pub fn get(&mut self, old: Value) -> Value {
        self.copies[old].unwrap_or_else(|| {
            let constant = self.old.constant(old).expect("a value is defined before it is used");
            self.builder.constant(self.old.ty(old), constant)
        })
    }

    pub fn get_all(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&value| self.get(value)).collect()
    }

    /// Gives what the region yields.
    pub fn region(&mut self, region: &'a Region) -> Vec<Value> {
        self.nodes(&region.nodes);
        self.exit(&region.exit)
    }

    pub fn nodes(&mut self, nodes: &'a [Node]) {
        for node in nodes {
            if !self.builder.has_exited() {
                self.node(node);
            }
        }
    }

    pub fn exit(&mut self, exit: &Exit) -> Vec<Value> {
        if self.builder.has_exited() {
            return Vec::new();
        }
        let values = self.get_all(exit.values());
        self.builder.exit(match exit {
            Exit::Yield(_) => return values,
            Exit::Jump(label, _) => Exit::Jump(self.labels[label], values),
            Exit::Return(_) => Exit::Return(values),
            Exit::Unreachable => Exit::Unreachable,
        });
        Vec::new()
    }

    pub fn access(&mut self, access: &Access) -> Access {
        let base = self.bases.get(&access.base).copied().unwrap_or_else(|| self.get(access.base));
        let indices = access.indices.map(|(indices, scale)| (self.get(indices), scale));
        Access { base, mask: access.mask.map(|mask| self.get(mask)), indices, ..*access }
    }

    pub fn node(&mut self, node: &'a Node) {
        self.builder.span = node.span;
        let results = match &node.kind {
            NodeKind::Let(value) => {
                let new = self.operation(*value);
                return self.set(*value, new);
            }
            NodeKind::Load(value, _) if let Some(&known) = self.known_loads.get(value) => {
                return self.set(*value, known);
            }
            NodeKind::Load(value, access) => {
                let access = self.access(access);
                let new = self.builder.load(access);
                return self.set(*value, new);
            }
            NodeKind::Store(access, value) => {
                let (access, value) = (self.access(access), self.get(*value));
                return self.builder.store(access, value);
            }
            NodeKind::Call(call) => {
                let callee = match call.callee {
                    Callee::Indirect(pointer) => Callee::Indirect(self.get(pointer)),
                    direct => direct,
                };
                let arguments = self.get_all(&call.arguments);
                self.builder.call(callee, call.signature.clone(), arguments, call.passing.clone())
            }
            NodeKind::Intrinsic { intrinsic, operands, .. } => {
                let operands = self.get_all(operands);
                Vec::from_iter(self.builder.intrinsic(*intrinsic, &operands))
            }
            NodeKind::If(branch) => {
                let (condition, types) =
                    (self.get(branch.condition), self.old.types(&branch.results));
                self.branch(condition, &types, |this, holds| {
                    this.region(if holds { &branch.then } else { &branch.otherwise })
                })
            }
            NodeKind::Block(block) => self.block(&self.old.types(&block.results), |this, label| {
                this.labels.insert(block.label, label);
                this.region(&block.body)
            }),
            NodeKind::Loop(repeated) => {
                (self.pass)(self, repeated).unwrap_or_else(|| self.plain_loop(repeated))
            }
        };
        self.set_all(node.results(), &results);
    }

    /// The operation that defines an old value, on the copies of its operands.
    pub fn operation(&mut self, value: Value) -> Value {
        let Some(op) = self.old.op(value) else { return self.get(value) };
        let operands = op.operands.iter().map(|&old| self.get(old)).collect();
        self.builder.apply(Op { operands, ..*op }, self.old.ty(value))
    }

    /// The new bounds and the step of an induction variable.
    pub fn range(&mut self, induction: &InductionVariable) -> (Value, Value, i64) {
        (self.get(induction.start), self.get(induction.end), induction.step)
    }

    /// One copy of a counted loop's body; gives what it yields.
    pub fn iteration(
        &mut self,
        repeated: &'a Loop,
        induction: Value,
        parameters: &[Value],
    ) -> Vec<Value> {
        if let Control::Count(old) = repeated.control {
            self.set(old.value, induction);
        }
        self.set_all(&repeated.parameters, parameters);
        self.region(&repeated.body)
    }

    pub fn plain_loop(&mut self, repeated: &'a Loop) -> Vec<Value> {
        let initial = self.get_all(&repeated.initial);
        self.loop_from(repeated, initial, repeated.notes.clone())
    }

    /// A loop as it stands, from these first values.
    pub fn loop_from(
        &mut self,
        repeated: &'a Loop,
        initial: Vec<Value>,
        notes: LoopNotes,
    ) -> Vec<Value> {
        let test = match repeated.control {
            Control::While(test) => test,
            Control::Count(induction) => {
                let range = self.range(&induction);
                let iteration = |this: &mut Self, induction, values: &[Value]| {
                    this.bound_parameters(repeated, &initial, values);
                    this.iteration(repeated, induction, values)
                };
                return self.counted(range, &initial, Writes::of(repeated), notes, iteration);
            }
        };
        if self.old.bits(test) == Some(0) {
            self.set_all(&repeated.parameters, &initial);
            return self.region(&repeated.body);
        }
        let span = self.builder.span;
        let open = self.builder.begin_loop(&initial, Writes::of(repeated));
        self.bound_parameters(repeated, &initial, &open.parameters);
        self.set_all(&repeated.parameters, &open.parameters);
        let yielded = self.region(&repeated.body);
        let test = if self.builder.has_exited() {
            self.builder.bits(Type::I32, 0)
        } else {
            self.get(test)
        };
        self.builder.span = span;
        self.builder.end_loop(open, yielded, Control::While(test), notes)
    }

    /// A parameter holds its first value or one that was yielded. Each copy so learns a step more.
    fn bound_parameters(&mut self, repeated: &Loop, initial: &[Value], parameters: &[Value]) {
        let Exit::Yield(yielded) = &repeated.body.exit else { return };
        for ((&first, &next), &parameter) in initial.iter().zip(yielded).zip(parameters) {
            if parameter != first {
                let range = self.builder.body.range(first).union(self.old.range(next));
                self.builder.body.set_range(parameter, range);
            }
        }
    }

    /// Builds, ahead of a loop, what a value of its body comes to with the given `induction`. That
    /// needs it to depend on nothing else that the loop computes but by operations that cannot trap.
    pub fn value_at(&mut self, value: Value, inside: &Inside, induction: Value) -> Option<Value> {
        self.value_at_point(value, inside, inside.induction.map(|old| (old, induction)).as_slice())
    }

    /// The same for a nest, with a new value for each old induction variable.
    pub fn value_at_point(
        &mut self,
        value: Value,
        inside: &Inside,
        point: &[(Value, Value)],
    ) -> Option<Value> {
        self.value_within(value, inside, point, &mut 200)
    }

    fn value_within(
        &mut self,
        value: Value,
        inside: &Inside,
        point: &[(Value, Value)],
        steps: &mut u32,
    ) -> Option<Value> {
        if let Some(&(_, induction)) = point.iter().find(|entry| entry.0 == value) {
            return Some(induction);
        }
        if !inside.contains(value) {
            return Some(self.get(value));
        }
        *steps = steps.checked_sub(1)?;
        let ty = self.old.ty(value);
        let op = self.old.op(value).filter(|op| !self.old.may_trap(op, ty))?;
        let operands = op.operands.iter().map(|&old| self.value_within(old, inside, point, steps));
        let operands = operands.collect::<Option<_>>()?;
        Some(self.builder.apply(Op { operands, ..*op }, ty))
    }
}

/// The values that a loop defines.
pub(crate) struct Inside {
    values: rustc_hash::FxHashSet<Value>,
    induction: Option<Value>,
}

impl Inside {
    pub fn of(repeated: &Loop) -> Inside {
        let mut values: rustc_hash::FxHashSet<Value> = repeated.own_values().collect();
        repeated.body.for_each_node(&mut |node| {
            values.extend(node.results());
            if let NodeKind::Loop(inner) = &node.kind {
                values.extend(inner.own_values());
            }
        });
        Inside { values, induction: repeated.induction().map(|induction| induction.value) }
    }

    pub fn into_values(self) -> rustc_hash::FxHashSet<Value> {
        self.values
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains(&value)
    }
}
