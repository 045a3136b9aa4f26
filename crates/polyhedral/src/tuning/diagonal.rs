//! Lanes along a diagonal of a table whose elements depend on their neighbors.
//!
//! That pays only if the back end can pass the results from lane to lane in registers, so the
//! conditions here follow those of its wavefronts.

use scoplab_presburger::{Aff, Result};
use scoplab_target::{Element, Machine, Operation};

use super::Tuner;
use super::block::{Block, Side};
use super::decision::{Decision, DecisionKind};
use super::innermost::GroupKind;
use super::layers::Layers;
use super::nest::{Nest, arrays_of};
use super::shape::{Motion, Stream};
use crate::model::AccessKind;
use crate::tree::{Execution, ScheduleTree};

/// The loop along a row has to be much longer than the diagonal.
const LEAST_ITERATIONS: i64 = 64;
/// Each lane is a stream of its own for the caches and the prefetcher.
const MOST_LANES: i64 = 16;

const REASON: &str = "the elements of one diagonal do not depend on each other";

impl Decision {
    pub fn is_diagonal(&self) -> bool {
        self.reason == REASON
    }
}

impl Tuner<'_> {
    /// A lane for each of some iterations of `across`, all of which walk `along` their rows.
    pub(super) fn diagonal(&self, nest: &Nest, along: usize, across: usize) -> Option<Block> {
        let walks = |stream: &Stream| {
            stream.motion[along] == Motion::Unit && stream.motion[across].is_far()
        };
        let is_filled = |stream: &Stream| {
            let mut twins =
                nest.leads.iter().flat_map(|shape| &shape.streams).filter(|s| s.is_twin_of(stream));
            twins.any(|twin| {
                twin.accesses.iter().any(|&id| self.model[id].kind == AccessKind::MustWrite)
            })
        };
        let lag = |stream: &Stream| nest.lag(stream, along, across);
        let tables = arrays_of(nest.streams().filter(|stream| lag(stream) > Some(0)));
        let suits = |stream: &Stream| {
            let is_table = tables.contains(&stream.array);
            let bytes = i64::from(self.model[stream.array].element.bytes);
            match stream.is_written {
                true if is_table => walks(stream) && bytes == nest.bytes() && is_filled(stream),
                false if is_table => {
                    lag(stream).is_some_and(|iterations| iterations > 0 || stream.is_certain)
                }
                _ if stream.is_certain => true,
                // Only adjacent elements take a mask.
                _ => {
                    let motions = [stream.motion[along], stream.motion[across]];
                    self.options.machine.has(Operation::MaskedLoad, Element::I32)
                        && motions.contains(&Motion::Still)
                        && motions.iter().all(|&motion| motion <= Motion::Unit)
                }
            }
        };
        // A second vector works while the first waits for its last iteration, if registers allow.
        let vectors =
            if 16 * tables.len() as u32 <= self.options.machine.vector_registers() { 2 } else { 1 };
        let size = (self.width(nest) * vectors).min(MOST_LANES);
        let fits = nest.extent(along).may_exceed(LEAST_ITERATIONS)
            && nest.extent(across).may_exceed(2 * size);
        // Without that, a diagonal only hides the latency of floating-point operations.
        let gains = self.options.hands_on || nest.leads.iter().any(|shape| shape.is_float);
        (fits && gains && !tables.is_empty() && nest.streams().all(suits)).then(|| Block {
            streaming: vec![along],
            lanes: Some(Side { induction: across, size }),
            is_wavefront: true,
            ..Block::default()
        })
    }

    /// Closes the nest with the loop across the rows, if all statements can run in its lanes.
    pub(super) fn close_diagonal(
        &self,
        nest: &Nest,
        Side { induction, size }: Side,
        mut layers: Layers,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let (member, statements) = (&nest.loops[induction], &nest.scope.statements);
        if self.kind_of(member, statements, &layers.scope)? != GroupKind::Parallel
            || !layers.push_as(member, Execution::Vector { lanes: size as u32 })?
        {
            return Ok(None);
        }
        let action = format!("vectorize {}", member.name);
        decisions.push(DecisionKind::Vectorize.on(statements, action, REASON));
        Ok(Some(layers.around(nest.body.clone())))
    }
}

impl Nest<'_> {
    /// The iterations of the diagonal since a nearby element was written; below 0 if that is still
    /// to come.
    pub(super) fn lag(&self, stream: &Stream, along: usize, across: usize) -> Option<i64> {
        let mut writes = self.streams().filter(|s| s.is_written && s.array == stream.array);
        let written = writes.next().filter(|_| writes.next().is_none())?.element.as_ref()?;
        let gap = |(written, read): (&Aff, &Aff)| (written - read).as_constant()?.to_i64();
        let gaps: Vec<i64> =
            written.iter().zip(stream.element.as_ref()?).map(gap).collect::<Option<_>>()?;
        let moved = |rows: i64, columns: i64| {
            let factors = |index: &Aff| {
                index.dimension_coefficient(across) * rows
                    + index.dimension_coefficient(along) * columns
            };
            written.iter().zip(&gaps).all(|(index, &gap)| factors(index) == gap)
        };
        let reaches = |&iterations: &i64| {
            (-Machine::MOST_ROWS..=Machine::MOST_ROWS).any(|rows| moved(rows, iterations - rows))
        };
        (-Machine::MOST_LAG..=Machine::MOST_LAG).find(reaches)
    }
}
