//! What each step does to the loops. Whether the result is legal is checked afterwards.

mod auto;
mod cut;
mod execution;
mod flatten;
mod privatize;
mod restructure;
mod tile;

use scoplab_presburger::Aff;

pub use flatten::flattened;

use super::Stage;
use super::fault::{Attempt, Fault, invalid};
use super::from_map::nest_of_map;
use super::nest::{Nest, Node, Path};
use super::step::{Step, Value};
use scoplab_polyhedral::model::StatementId;

impl Stage {
    pub(crate) fn edit(&mut self, step: &Step) -> Attempt<()> {
        let edited = self.edited.clone();
        self.edited.extend(self.concerned(step));
        match step {
            Step::Permute(order) => {
                self.settled.extend(self.concerned(step));
                self.nest.permute(order)
            }
            Step::Reverse(selection) => {
                for id in &selection.statements {
                    let member = self.nest.member_mut(&selection.path);
                    member.schedule.insert(*id, -member.of(*id));
                }
                Ok(())
            }
            Step::Add(selection, value) => {
                for &id in &selection.statements {
                    let addend = value.evaluate(|path| self.nest.member(path).of(id));
                    let member = self.nest.member_mut(&selection.path);
                    member.schedule.insert(id, member.of(id) + addend);
                }
                Ok(())
            }
            Step::Tile(loops, strips) => self.nest.tile(loops, *strips),
            Step::Jam(path, size, axis) => self.nest.jam(path, *size, *axis),
            Step::Registers(path, axis) => self.nest.mark_registers(&self.model, path, *axis),
            Step::Fuse(loops) => self.nest.fuse(loops),
            Step::Distribute(path, cuts) => self.nest.distribute(path, cuts),
            Step::Reorder(nodes) => {
                self.nest.reorder(nodes);
                Ok(())
            }
            Step::Split(path, at) => self.split(path, at),
            Step::Peel(path, end, count) => self.peel(path, *end, *count),
            Step::Unroll(path, factor) => self.unroll(path, *factor),
            Step::Vectorize(path, lanes) => self.vectorize(path, *lanes),
            Step::ReadAhead(path) => {
                self.nest.member_mut(path).reads_ahead = true;
                Ok(())
            }
            Step::Parallelize(path) => self.parallelize(path),
            Step::Map(loops) => self.map_to_grid(loops),
            Step::Pack(reads, path) => self.pack(reads, path),
            Step::Expand(variable) => self.expand(variable),
            Step::Privatize(variable, loops) => self.privatize(variable, loops),
            Step::Schedule(map) => {
                self.nest = nest_of_map(&self.model, map)?;
                Ok(())
            }
            Step::Flatten => {
                self.nest.body = flatten::flattened_body(&self.model, &self.nest.body)?;
                Ok(())
            }
            Step::Auto => self.optimize_the_rest(&edited),
        }
    }

    /// The statements whose loops `auto` has to keep after the step.
    fn concerned(&self, step: &Step) -> Vec<StatementId> {
        let paths = match step {
            Step::Schedule(_) | Step::Flatten | Step::Auto => {
                return self.model.statement_ids().collect();
            }
            Step::Pack(reads, _) => return reads.iter().map(|read| read.statement).collect(),
            other => other.nodes(),
        };
        paths.into_iter().flat_map(|path| self.nest.node(path).statements()).collect()
    }
}

impl Step {
    /// The nodes that it names.
    pub(crate) fn nodes(&self) -> Vec<&Path> {
        match self {
            Step::Permute(paths) | Step::Fuse(paths) | Step::Reorder(paths) => {
                paths.iter().collect()
            }
            Step::Tile(loops, _) => loops.iter().map(|(path, _)| path).collect(),
            Step::Map(loops) => loops.iter().map(|(path, _)| path).collect(),
            Step::Reverse(selection) | Step::Add(selection, _) => {
                vec![&selection.path]
            }
            Step::Distribute(path, _)
            | Step::Split(path, _)
            | Step::Peel(path, ..)
            | Step::Unroll(path, _)
            | Step::Jam(path, ..)
            | Step::Registers(path, _)
            | Step::Vectorize(path, _)
            | Step::ReadAhead(path)
            | Step::Parallelize(path) => vec![path],
            Step::Pack(_, path) => Vec::from_iter(Some(path).filter(|path| !path.is_empty())),
            Step::Expand(_)
            | Step::Privatize(..)
            | Step::Schedule(_)
            | Step::Flatten
            | Step::Auto => Vec::new(),
        }
    }
}

impl Value {
    fn evaluate(&self, of_loop: impl Fn(&Path) -> Aff) -> Aff {
        self.expression.pullback(&self.loops.iter().map(of_loop).collect::<Vec<_>>())
    }
}

impl Nest {
    /// Fails unless there is nothing but loops from the outermost to the innermost of some that
    /// lie inside each other.
    pub(crate) fn require_perfect(&self, loops: &[&Path]) -> Attempt<()> {
        let (Some(&outer), Some(&inner)) = (loops.iter().min(), loops.iter().max()) else {
            return Ok(());
        };
        for length in outer.len()..inner.len() {
            match self.body_of(&inner[..length]) {
                [Node::Loop(..)] => {}
                [_] => return invalid("a packed copy lies between the loops; pack afterwards"),
                _ => {
                    let (outer, inner) = (outer.clone(), inner.clone());
                    return Err(Fault::Imperfect {
                        crowded: inner[..length].to_vec(),
                        outer,
                        inner,
                    });
                }
            }
        }
        Ok(())
    }
}
