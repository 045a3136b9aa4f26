//! Runs generated loops on symbolic values: an element holds a hash of how it was computed.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use scoplab_polyhedral::ast::{Condition, Expr, Location, Loops, Node, Storage};
use scoplab_polyhedral::model::{AccessKind, ArrayId, Model, StatementId};
use scoplab_polyhedral::tree::{Execution, ScheduleTree};
use scoplab_presburger::{Aff, Point};

pub type Sizes<'a> = &'a [(&'a str, i64)];
pub type Instance = (StatementId, Vec<i64>);
type ArrayElement = (Storage, Vec<i64>);

#[derive(Default)]
pub struct Run {
    pub instances: Vec<Instance>,
    memory: BTreeMap<ArrayElement, u64>,
    touched: BTreeSet<ArrayElement>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn point(coordinates: &[i64], sizes: Sizes) -> Point {
    let point = Point::new(coordinates.iter().copied());
    sizes.iter().fold(point, |point, &(name, value)| point.with_parameter(name, value))
}

fn values(affs: &[Aff], at: &Point) -> Vec<i64> {
    affs.iter().map(|aff| aff.evaluate(at).unwrap().to_i64().unwrap()).collect()
}

/// The instances in the tree's order, by sorting them.
pub fn enumerate(model: &Model, tree: &ScheduleTree, sizes: Sizes) -> Vec<Instance> {
    let mut timed = Vec::new();
    for placement in tree.placements(model).unwrap() {
        let fix = |set: scoplab_presburger::Set, &(name, value): &(&str, i64)| {
            set.substitute_parameter(name, &Aff::constant(value))
        };
        for found in sizes.iter().fold(placement.instances.clone(), fix).points().unwrap() {
            let iterators: Vec<i64> =
                found.coordinates.iter().map(|c| c.to_i64().unwrap()).collect();
            let time = values(&placement.time, &point(&iterators, sizes));
            timed.push((time, placement.statement, iterators));
        }
    }
    timed.sort();
    timed.into_iter().map(|(_, statement, iterators)| (statement, iterators)).collect()
}

impl Run {
    pub fn of_source(model: &Model, sizes: Sizes) -> Run {
        let mut run = Run::default();
        for (statement, iterators) in enumerate(model, &model.schedule, sizes) {
            let at = point(&iterators, sizes);
            let elements = model[statement].accesses.iter().map(|access| {
                (Storage::Array(access.array), values(access.subscripts.as_ref().unwrap(), &at))
            });
            run.execute(model, (statement, iterators), elements.collect());
        }
        run
    }

    /// Innermost vector loops run in lockstep. Other loops in lanes or on threads run backwards.
    /// Only a dependence can notice either.
    pub fn of_loops(model: &Model, loops: &Loops, sizes: Sizes) -> Run {
        let (run, inductions, extents) = Default::default();
        let mut machine = Machine { model, loops, sizes, run, inductions, extents };
        machine.block(&loops.body);
        machine.run
    }

    /// Panics unless both ran the same instances to the same results, and touched the same
    /// elements.
    pub fn assert_agrees_with(mut self, mut source: Run, model: &Model, context: &str) {
        self.instances.sort();
        source.instances.sort();
        assert!(self.instances == source.instances, "other instances ran\n{context}");
        let is_kept = |element: &ArrayElement| matches!(element.0, Storage::Array(ArrayId(id)) if model.arrays[id].live_out && !model.arrays[id].temporary);
        for run in [&mut self, &mut source] {
            run.memory.retain(|element, value| is_kept(element) && *value != hash(element));
            run.touched.retain(is_kept);
        }
        assert!(self.touched == source.touched, "other elements were touched\n{context}");
        assert!(self.memory == source.memory, "results differ\n{context}");
    }

    fn read(&mut self, element: ArrayElement) -> u64 {
        let value = self.memory.get(&element).copied().unwrap_or_else(|| {
            assert!(
                matches!(element.0, Storage::Array(_)),
                "{element:?} is read before it is written"
            );
            hash(&element)
        });
        self.touched.insert(element);
        value
    }

    fn write(&mut self, element: ArrayElement, value: u64) {
        self.touched.insert(element.clone());
        self.memory.insert(element, value);
    }

    fn execute(&mut self, model: &Model, instance: Instance, elements: Vec<ArrayElement>) {
        let mut value = hash(&instance);
        for (access, element) in model[instance.0].accesses.iter().zip(elements) {
            if access.kind == AccessKind::MayWrite && value.is_multiple_of(2) {
                self.touched.insert(element);
            } else if access.is_write() {
                self.write(element, value);
            } else {
                value = hash((value, self.read(element)));
            }
        }
        self.instances.push(instance);
    }
}

/// Whether there are only statements and guards.
fn is_plain(nodes: &[Node]) -> bool {
    nodes.iter().all(|node| match node {
        Node::If(_, then, otherwise) => is_plain(then) && is_plain(otherwise),
        _ => matches!(node, Node::Instance(_)),
    })
}

struct Machine<'a> {
    model: &'a Model,
    loops: &'a Loops,
    sizes: Sizes<'a>,
    run: Run,
    inductions: Vec<i64>,
    /// Of the buffers that exist.
    extents: BTreeMap<Storage, Vec<i64>>,
}

impl Machine<'_> {
    fn values(&self, affs: &[Aff]) -> Vec<i64> {
        values(affs, &point(&self.inductions, self.sizes))
    }

    fn value(&self, expr: &Expr) -> i64 {
        match expr {
            Expr::Affine(aff) => self.values(std::slice::from_ref(aff))[0],
            Expr::Min(operands) => operands.iter().map(|e| self.value(e)).min().unwrap(),
            Expr::Max(operands) => operands.iter().map(|e| self.value(e)).max().unwrap(),
            Expr::Select(test, then, otherwise) => {
                self.value(if self.holds(test) { then } else { otherwise })
            }
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        condition.alternatives.iter().any(|all| {
            all.iter().all(|constraint| {
                let value = self.values(std::slice::from_ref(&constraint.expression))[0];
                value == 0 || value > 0 && !constraint.is_equality
            })
        })
    }

    fn element(&self, location: &Location) -> ArrayElement {
        let subscripts = self.values(&location.subscripts);
        if let Storage::Buffer(_) = location.storage {
            let extents = &self.extents[&location.storage];
            let is_inside =
                subscripts.iter().zip(extents).all(|(index, extent)| (0..*extent).contains(index));
            assert!(is_inside, "{subscripts:?} lies outside a buffer of {extents:?}");
        }
        (location.storage, subscripts)
    }

    fn block(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    /// Runs each statement for all the iterations before the next; all read before any writes.
    fn lockstep(&mut self, nodes: &[Node], dimension: usize, iterations: &[i64]) {
        for node in nodes {
            let (mut taken, mut passed, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for &iteration in iterations {
                self.inductions[dimension] = iteration;
                match node {
                    Node::If(test, ..) if self.holds(test) => taken.push(iteration),
                    Node::If(..) => passed.push(iteration),
                    _ => writes.extend(self.with_writes_held_back(node)),
                }
            }
            self.run.memory.extend(writes);
            if let Node::If(_, then, otherwise) = node {
                self.lockstep(then, dimension, &taken);
                self.lockstep(otherwise, dimension, &passed);
            }
        }
    }

    fn with_writes_held_back(&mut self, node: &Node) -> Vec<(ArrayElement, u64)> {
        let Node::Instance(instance) = node else { unreachable!("the body is plain") };
        let elements: BTreeSet<ArrayElement> =
            instance.locations.iter().flatten().map(|at| self.element(at)).collect();
        let before: Vec<_> =
            elements.iter().map(|element| self.run.memory.get(element).copied()).collect();
        self.node(node);
        let mut writes = Vec::new();
        for (element, old) in elements.into_iter().zip(before) {
            let new = self.run.memory.remove(&element);
            self.run.memory.extend(old.map(|value| (element.clone(), value)));
            writes.extend(new.filter(|_| new != old).map(|value| (element, value)));
        }
        writes
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::For(counted) => {
                let range = self.value(&counted.start)..self.value(&counted.end);
                let mut iterations: Vec<i64> = range.step_by(counted.step as usize).collect();
                self.inductions.resize(self.inductions.len().max(counted.dimension + 1), 0);
                if matches!(counted.execution, Execution::Vector { .. }) && is_plain(&counted.body)
                {
                    return self.lockstep(&counted.body, counted.dimension, &iterations);
                }
                if matches!(counted.execution, Execution::Vector { .. } | Execution::Threads) {
                    iterations.reverse();
                }
                for iteration in iterations {
                    self.inductions[counted.dimension] = iteration;
                    self.block(&counted.body);
                }
            }
            Node::If(test, then, otherwise) => {
                self.block(if self.holds(test) { then } else { otherwise })
            }
            Node::Instance(instance) => {
                let elements = instance
                    .locations
                    .iter()
                    .map(|at| self.element(at.as_ref().unwrap()))
                    .collect();
                let iterators = self.values(&instance.iterators);
                self.run.execute(self.model, (instance.statement, iterators), elements);
            }
            Node::Copy { from, to } => {
                let value = self.run.read(self.element(from));
                self.run.write(self.element(to), value);
            }
            Node::Local(buffers, body) => {
                for &buffer in buffers {
                    let extents =
                        self.loops.buffers[buffer.0].extents.iter().map(|e| self.value(e));
                    self.extents.insert(Storage::Buffer(buffer), extents.collect());
                }
                self.block(body);
                for storage in buffers.iter().map(|&buffer| Storage::Buffer(buffer)) {
                    self.extents.remove(&storage);
                    let own =
                        self.run.memory.range((storage, Vec::new())..(storage, vec![i64::MAX]));
                    for element in own.map(|(element, _)| element.clone()).collect::<Vec<_>>() {
                        self.run.memory.remove(&element);
                    }
                }
            }
        }
    }
}
