//! Steps that keep the order but change how a loop is run.

use scoplab_polyhedral::generate::generate;
use scoplab_polyhedral::model::{AccessId, ArrayId};
use scoplab_polyhedral::tree::{Execution, GridAxis};
use scoplab_presburger::{Aff, Comparison, Map, Optimum};

use crate::Stage;
use crate::fault::{Attempt, invalid};
use crate::nest::{Node, Path};
use crate::parse::MOST_COPIES;

pub(super) fn lanes(count: i64) -> Attempt<u32> {
    match u32::try_from(count) {
        Ok(lanes @ 2..) if lanes.is_power_of_two() => Ok(lanes),
        _ => invalid("the number of lanes must be 2, 4, 8, 16, 32 or 64"),
    }
}

impl Stage {
    fn run_as(&mut self, path: &Path, execution: Execution) -> Attempt<()> {
        let member = self.nest.member_mut(path);
        let earlier = match (member.execution, execution) {
            (Execution::Vector { .. }, Execution::Threads | Execution::Unrolled { .. }) => {
                "vectorized"
            }
            (Execution::Threads, Execution::Vector { .. } | Execution::Unrolled { .. }) => {
                "parallel"
            }
            (Execution::Unrolled { .. }, Execution::Vector { .. } | Execution::Threads) => {
                "unrolled"
            }
            _ => {
                member.execution = execution;
                return Ok(());
            }
        };
        invalid(format!(
            "loop {} is {earlier} already; strip-mine it to get two loops",
            member.name
        ))
    }

    pub(super) fn unroll(&mut self, path: &Path, factor: Option<i64>) -> Attempt<()> {
        let factor = match factor {
            Some(factor) => factor,
            None => match self.trip_count(path)? {
                Some(count) if count <= MOST_COPIES => count,
                Some(count) => {
                    return invalid(format!(
                        "the loop has {count} iterations, and at most {MOST_COPIES} are unrolled"
                    ));
                }
                None => return invalid("only a loop with a constant trip count unrolls fully"),
            },
        };
        if factor < 2 {
            return Ok(());
        }
        self.run_as(path, Execution::Unrolled { times: factor as u32 })
    }

    /// The most iterations that the loop makes, if a constant bounds them.
    pub(crate) fn trip_count(&self, path: &Path) -> Attempt<Option<i64>> {
        let iterations = self.iterations(path)?;
        let length = iterations.tuple().len();
        let mut pairs = Map::from_domain_and_range(&iterations, &iterations)?;
        for outer in 0..length - 1 {
            pairs = pairs.order_dimensions(outer, Comparison::Equal, length + outer);
        }
        let step = iterations.stride(length - 1)?.stride.max(1.into());
        Ok(match pairs.maximum(&(Aff::dimension(2 * length - 1) - Aff::dimension(length - 1)))? {
            Optimum::Value(span) => (span.floor_div(&step) + 1).to_i64(),
            Optimum::Empty => Some(0),
            Optimum::Unbounded => None,
        })
    }

    /// Without a count, the narrowest element fills a vector of the target.
    pub(super) fn vectorize(&mut self, path: &Path, count: Option<i64>) -> Attempt<()> {
        let statements = self.nest.node(path).statements();
        let accesses = statements.iter().flat_map(|&id| &self.model[id].accesses);
        let narrowest = accesses.map(|access| self.model[access.array].element.bytes).min();
        let filling =
            (self.options.tuning.machine.vector_bytes() / narrowest.unwrap_or(8).max(1)).max(2);
        let lanes = lanes(count.unwrap_or(filling.next_power_of_two().into()))?;
        self.run_as(path, Execution::Vector { lanes })
    }

    pub(super) fn parallelize(&mut self, path: &Path) -> Attempt<()> {
        self.run_as(path, Execution::Threads)
    }

    pub(super) fn map_to_grid(&mut self, loops: &[(Path, GridAxis)]) -> Attempt<()> {
        self.nest.require_perfect(&loops.iter().map(|(path, _)| path).collect::<Vec<_>>())?;
        let is_near = |other: &Path| {
            loops.iter().any(|(path, _)| path.starts_with(other) || other.starts_with(path))
        };
        let is_mapped =
            |other: &Path| is_near(other) && self.nest.member(other).grid_axis.is_some();
        if let Some(other) = self.nest.loops().into_iter().find(is_mapped) {
            let name = self.nest.name_of(&self.model, &other);
            return invalid(format!("loop {name} is mapped already; map a nest in one step"));
        }
        loops.iter().try_for_each(|(path, axis)| {
            self.nest.member_mut(path).grid_axis = Some(*axis);
            self.parallelize(path)
        })
    }

    /// The copy goes around the parts of the body that make the reads.
    pub(super) fn pack(&mut self, reads: &[AccessId], path: &Path) -> Attempt<()> {
        let array = self.model[reads[0]].array;
        let (name, before) = (self.model[array].name.clone(), self.buffers_of(array)?);
        let body = self.nest.body_mut(path);
        let has_read =
            |node: &Node| reads.iter().any(|read| node.statements().contains(&read.statement));
        let first = body.iter().position(has_read).unwrap_or(0);
        let end = body.iter().rposition(has_read).map_or(body.len(), |last| last + 1);
        let readers = body.drain(first..end).collect();
        body.insert(first, Node::Pack(reads.to_vec(), readers));
        if self.buffers_of(array)? <= before {
            return invalid(format!(
                "{name} cannot be packed here: an iteration must read a part of constant size, \
                 such as a tile, and not write it"
            ));
        }
        Ok(())
    }

    /// The buffers with dimensions that generated loops have for an array.
    fn buffers_of(&self, array: ArrayId) -> Attempt<usize> {
        let buffers = generate(&self.model, &self.nest.to_tree()?)?.buffers;
        Ok(buffers.iter().filter(|b| b.array == array && !b.extents.is_empty()).count())
    }
}
