//! Runs loops on hashes: a write stores a hash of its instance and of all that it read, so two runs
//! end alike only if every value has the same history.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use scoplab_polyhedral::ast::{BufferId, Condition, Expr, Location, Loops, Node, Storage};
use scoplab_polyhedral::generate::generate;
use scoplab_polyhedral::model::{AccessKind, Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Constraint};

use super::Trace;
use super::trace::{point, value};

type Cell = (Storage, Vec<i64>);

/// Generates loops for a tree and runs them beside the source for some values of `n`. The tree's
/// model may have more arrays than the source's.
pub fn assert_same_results(source: &Model, model: &Model, tree: &ScheduleTree, sizes: &[i64]) {
    let loops = generate(model, tree).unwrap();
    for &n in sizes {
        let mut expected = Machine::new(source, &loops, n);
        for (statement, iterators) in Trace::new(source, &source.schedule, n).in_order() {
            let cells = source[*statement].accesses.iter().map(|access| {
                let subscripts = access.subscripts.iter().flatten();
                (
                    Storage::Array(access.array),
                    subscripts.map(|s| value(s, &point(iterators, n))).collect(),
                )
            });
            expected.instance(*statement, iterators, cells.collect());
        }
        let mut found = Machine::new(model, &loops, n);
        found.run(&loops.body);
        assert!(found.results() == expected.results(), "with n = {n}:\n{}", loops.to_text(model));
    }
}

fn hash(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}

struct Machine<'a> {
    model: &'a Model,
    loops: &'a Loops,
    n: i64,
    counters: Vec<i64>,
    memory: BTreeMap<Cell, u64>,
    extents: BTreeMap<BufferId, Vec<i64>>,
    instances: Vec<(StatementId, Vec<i64>)>,
}

impl<'a> Machine<'a> {
    fn new(model: &'a Model, loops: &'a Loops, n: i64) -> Machine<'a> {
        let (memory, extents, instances) = Default::default();
        Machine { model, loops, n, counters: vec![0; 64], memory, extents, instances }
    }

    fn results(mut self) -> impl PartialEq {
        let is_seen = |storage| matches!(storage, Storage::Array(id) if self.model[id].live_out);
        self.memory.retain(|cell, value| is_seen(cell.0) && *value != hash(cell));
        self.instances.sort();
        (self.memory, self.instances)
    }

    fn read(&self, cell: &Cell) -> u64 {
        self.memory.get(cell).copied().unwrap_or_else(|| hash(cell))
    }

    fn instance(&mut self, statement: StatementId, iterators: &[i64], cells: Vec<Cell>) {
        self.instances.push((statement, iterators.to_vec()));
        let mut result = hash((statement, iterators));
        for (access, cell) in self.model[statement].accesses.iter().zip(cells) {
            match access.kind {
                AccessKind::Read => result = hash((result, self.read(&cell))),
                AccessKind::MayWrite if result.is_multiple_of(2) => {}
                AccessKind::MayWrite | AccessKind::MustWrite => {
                    drop(self.memory.insert(cell, result))
                }
            }
        }
    }

    fn affine(&self, expression: &Aff) -> i64 {
        let used = expression.last_dimension().map_or(0, |last| last + 1);
        value(expression, &point(&self.counters[..used], self.n))
    }

    fn expression(&self, expression: &Expr) -> i64 {
        match expression {
            Expr::Affine(affine) => self.affine(affine),
            Expr::Min(all) => all.iter().map(|one| self.expression(one)).min().unwrap(),
            Expr::Max(all) => all.iter().map(|one| self.expression(one)).max().unwrap(),
            Expr::Select(test, then, otherwise) => {
                self.expression(if self.holds(test) { then } else { otherwise })
            }
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        let holds = |constraint: &Constraint| match self.affine(&constraint.expression) {
            0 => true,
            other => other > 0 && !constraint.is_equality,
        };
        condition.alternatives.iter().any(|all| all.iter().all(holds))
    }

    fn cell(&self, location: &Location) -> Cell {
        let subscripts: Vec<i64> = location.subscripts.iter().map(|s| self.affine(s)).collect();
        if let Storage::Buffer(buffer) = location.storage {
            let mut bounds = subscripts.iter().zip(&self.extents[&buffer]);
            let is_inside = bounds.all(|(index, &extent)| (0..extent).contains(index));
            assert!(
                is_inside,
                "{subscripts:?} outside {buffer:?}:\n{}",
                self.loops.to_text(self.model)
            );
        }
        (location.storage, subscripts)
    }

    fn run(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::For(counted) => {
                    let range = self.expression(&counted.start)..self.expression(&counted.end);
                    for counter in range.step_by(counted.step as usize) {
                        self.counters[counted.dimension] = counter;
                        self.run(&counted.body);
                    }
                }
                Node::If(test, then, otherwise) => {
                    self.run(if self.holds(test) { then } else { otherwise })
                }
                Node::Instance(instance) => {
                    let iterators: Vec<i64> =
                        instance.iterators.iter().map(|i| self.affine(i)).collect();
                    let cells =
                        instance.locations.iter().flatten().map(|at| self.cell(at)).collect();
                    self.instance(instance.statement, &iterators, cells);
                }
                Node::Copy { from, to } => {
                    drop(self.memory.insert(self.cell(to), self.read(&self.cell(from))))
                }
                Node::Local(buffers, body) => {
                    for &buffer in buffers {
                        let extents = self.loops.buffers[buffer.0].extents.iter();
                        self.extents.insert(buffer, extents.map(|e| self.expression(e)).collect());
                    }
                    self.run(body);
                    self.extents.retain(|buffer, _| !buffers.contains(buffer));
                    self.memory
                        .retain(|cell, _| !buffers.iter().any(|&b| cell.0 == Storage::Buffer(b)));
                }
            }
        }
    }
}
