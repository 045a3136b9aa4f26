//! The ways to run a perfect nest, and the cycles that each is expected to take.
//!
//! The model only has to rank plans that differ by whole factors.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Floor, Int, Result};
use scoplab_target::nest::*;
use scoplab_target::{Element, Operation};

use super::block::Block;
use super::extent::Extent;
use super::innermost::GroupKind;
use super::nest::{Nest, nested};
use super::shape::{Motion, Shape, Stream, floors_along, is_long};
use super::{Outcome, Tuner};
use crate::model::Model;

pub(super) enum Plan {
    /// One loop innermost, and cache tiles where data is reused.
    Stream {
        innermost: usize,
        in_lanes: bool,
    },
    Block(Block),
}

impl Tuner<'_> {
    pub(super) fn cheapest(&self, nest: &Nest) -> Result<Outcome> {
        let mut plans: Vec<(f64, Plan)> = Vec::new();
        let mut candidates: Vec<usize> = nest.inductions().rev().collect();
        candidates.retain(|&induction| nest.innermost[induction].is_some());
        if candidates.iter().any(|&induction| nest.extent(induction).may_exceed(1)) {
            candidates.retain(|&induction| nest.extent(induction).may_exceed(1));
        }
        for innermost in candidates {
            for in_lanes in
                [false, true].into_iter().filter(|&lanes| !lanes || self.options.vectorize)
            {
                let cycles = nest.total(|shape| self.streaming(nest, shape, innermost, in_lanes));
                // Where nothing is gained, the source's order stands.
                let bias = if nest.is_source_innermost(self.model, innermost) { 0.95 } else { 1.0 };
                plans.push((cycles * bias, Plan::Stream { innermost, in_lanes }));
            }
        }
        if self.options.tile {
            for block in self.blocks(nest) {
                plans.push((
                    nest.total(|shape| self.blocked(nest, shape, &block)),
                    Plan::Block(block),
                ));
            }
        }
        plans.lean_sort_by(|a, b| a.0.total_cmp(&b.0));
        for (cycles, plan) in plans {
            let mut decisions = Vec::new();
            let tree = match plan {
                Plan::Stream { innermost, in_lanes } => {
                    self.stream(nest, innermost, in_lanes, &mut decisions)?
                }
                Plan::Block(block) => self.block(nest, &block, &mut decisions)?,
            };
            if let Some(tree) = tree {
                return Ok(Outcome { tree, cycles, decisions });
            }
        }
        let unchanged = nested(&nest.loops, nest.body);
        Ok(Outcome { tree: unchanged, cycles: nest.total(latency), decisions: Vec::new() })
    }

    /// The lanes of one machine vector.
    pub(super) fn width(&self, nest: &Nest) -> i64 {
        (i64::from(self.options.machine.vector_bytes()) / nest.bytes()).max(1)
    }

    /// As many lanes as some machine vectors have, or as the loop can fill.
    pub(super) fn lanes(&self, nest: &Nest, induction: usize, vectors: i64) -> i64 {
        let most = self.width(nest) * vectors;
        nest.extent(induction).bound().map_or(most, |iterations| most.min(1 << iterations.ilog2()))
    }

    /// Cycles for an instance, with one loop innermost.
    pub(super) fn streaming(
        &self,
        nest: &Nest,
        shape: &Shape,
        innermost: usize,
        in_lanes: bool,
    ) -> f64 {
        let kind = nest.kind(innermost, shape.statement).unwrap_or(GroupKind::Serial);
        let iterations = shape.extents[innermost];
        let is_vector = in_lanes && kind.has_lanes() && iterations.estimate() >= 4;
        let lanes = if is_vector { self.lanes(nest, innermost, 1) as f64 } else { 1.0 };
        let step = match nest.is_source_innermost(self.model, innermost) {
            true => self.extents.step(shape.statement),
            false => 1,
        };
        // Other statements that skip iterations may share a loop, and would then need masks.
        let halves =
            step == 2 && shape.writes().all(|write| write.is_halved(self.model, innermost));
        let access = |stream: &Stream| {
            let is_tiled =
                self.options.tile && stream.motion.contains(&Motion::Unit) && nest.is_transposing();
            let each = match stream.motion[innermost] {
                Motion::Still => 0.0,
                Motion::Unit if is_vector && halves => 2.0 * VECTOR_ACCESS / lanes,
                Motion::Unit if is_vector && step != 1 => LANE_ACCESS,
                Motion::Near if is_vector && halves && stream.is_halved(self.model, innermost) => {
                    VECTOR_ACCESS / lanes
                }
                Motion::Unit if is_vector => VECTOR_ACCESS / lanes,
                Motion::Near
                    if is_vector
                        && let Some(vectors) = self.covering_vectors(nest, stream, innermost) =>
                {
                    vectors * VECTOR_ACCESS / lanes
                }
                Motion::Near if is_vector => LANE_ACCESS,
                Motion::Unit | Motion::Near => ACCESS,
                Motion::Far(_) => {
                    let line = match is_long(iterations) {
                        true if is_tiled => TILED_FAR_ACCESS,
                        true => FAR_ACCESS,
                        false => 2.0 * ACCESS,
                    };
                    line + if is_vector { LANE_ACCESS - ACCESS } else { 0.0 }
                }
            };
            each * stream.trips()
        };
        let entry = match iterations {
            Extent::AtMost(..=7) if kind != GroupKind::Reduction || !is_vector => 0.0,
            // A vector or two leave no loop.
            Extent::AtMost(8 | 16) if is_vector && kind != GroupKind::Reduction => 0.0,
            _ if is_vector => 3.0 * LOOP / iterations.estimate() as f64,
            _ => LOOP / iterations.estimate() as f64,
        };
        let throughput =
            arithmetic(shape, lanes) + shape.streams.iter().map(access).sum::<f64>() + entry;
        let is_chained = !is_vector && matches!(kind, GroupKind::Serial | GroupKind::Reduction);
        // The chains of short loops overlap.
        if is_chained && is_long(iterations) { throughput.max(latency(shape)) } else { throughput }
    }

    /// What a stream costs in accesses to whole vectors, where shuffles can sort its lanes.
    fn covering_vectors(&self, nest: &Nest, stream: &Stream, induction: usize) -> Option<f64> {
        let element = stream.element.as_ref().filter(|_| stream.is_certain)?;
        let step = stream.step(self.model, induction)?;
        if stream.is_written {
            let channels =
                nest.streams().filter(|s| s.is_written && s.array == stream.array).count();
            let fits = step != 3 || self.options.machine.has(Operation::ShuffleBytes, Element::I8);
            return ((2..=4).contains(&step) && channels as i64 == step && fits).then_some(3.0);
        }
        let is_floored = floors_along(element, induction).next().is_some();
        match step {
            2 if !is_floored => Some(2.0),
            3 | 4 if !is_floored && self.width(nest) >= 8 => Some(3.0),
            _ => stream.is_halved(self.model, induction).then_some(3.0),
        }
    }

    /// Cycles for an instance in a register tile.
    pub(super) fn blocked(&self, nest: &Nest, shape: &Shape, block: &Block) -> f64 {
        let rows = block.rows.map_or(1, |side| side.size) as f64;
        let tile = block.lanes.map_or(1, |side| side.size) as f64;
        let lanes = tile.min(self.width(nest) as f64);
        let iterations: f64 =
            block.streaming.iter().map(|&k| shape.extents[k].estimate() as f64).product();
        let is_recalled = |stream: &Stream| {
            let diagonal = block.lanes.filter(|_| block.is_wavefront);
            diagonal.and_then(|side| nest.lag(stream, block.streaming[0], side.induction)) > Some(0)
        };
        let access = |stream: &Stream| {
            let along =
                |induction: Option<usize>| induction.map_or(Motion::Still, |c| stream.motion[c]);
            let is_held = !block.streams_through(stream);
            let walks_row = along(block.streaming.last().copied()) <= Motion::Near;
            let each = match along(block.lanes.map(|side| side.induction)) {
                Motion::Still if walks_row || block.lanes.is_some() => ACCESS / tile,
                Motion::Still if along(block.rows.map(|side| side.induction)) <= Motion::Near => {
                    2.0 * ACCESS
                }
                Motion::Still => FAR_ACCESS,
                _ if is_recalled(stream) => VECTOR_ACCESS / lanes,
                // The recurrence leaves time for the shuffles.
                Motion::Far(_) if block.is_wavefront && walks_row => ACCESS,
                _ if block.packs(stream) => VECTOR_ACCESS / lanes,
                Motion::Unit if walks_row || !is_long(nest.extent(block.streaming[0])) => {
                    VECTOR_ACCESS / lanes
                }
                Motion::Unit => 1.2 * VECTOR_ACCESS / lanes,
                _ if walks_row => TRANSPOSED_BYTE * shape.bytes as f64,
                _ => FAR_ACCESS,
            };
            let sharing = if along(block.rows.map(|side| side.induction)) == Motion::Still {
                rows
            } else {
                1.0
            };
            each * stream.trips() / sharing / if is_held { iterations } else { 1.0 }
        };
        let entry = LOOP / (iterations * rows * tile);
        let throughput =
            arithmetic(shape, lanes) + shape.streams.iter().map(access).sum::<f64>() + entry;
        let wait = if block.is_transposition { 0.0 } else { latency(shape) / (rows * tile) };
        // A tile is more code than a loop, and has edges.
        1.05 * throughput.max(wait)
    }
}

impl Stream {
    /// Whether it moves to the next element in every second iteration.
    fn is_halved(&self, model: &Model, induction: usize) -> bool {
        let mut floors = floors_along(self.element.as_deref().unwrap_or_default(), induction);
        let is_half = |(floor, factor): (&Floor, &Int)| {
            floor.denominator == 2
                && factor.is_one()
                && floor.numerator.dimension_coefficient(induction).is_one()
        };
        self.step(model, induction) == Some(0)
            && floors.next().is_some_and(is_half)
            && floors.next().is_none()
    }

    fn trips(&self) -> f64 {
        f64::from(u8::from(self.is_read) + u8::from(self.is_written))
    }
}

fn arithmetic(shape: &Shape, lanes: f64) -> f64 {
    let work = shape.work;
    // Dividers are narrower than vectors.
    let slow = f64::from(work.slow_operations) * SLOW_OPERATION / lanes.min(4.0);
    f64::from(work.operations) * OPERATION / lanes + slow + f64::from(work.calls) * CALL
}

/// From one instance of a recurrence to the next.
fn latency(shape: &Shape) -> f64 {
    let is_update =
        shape.writes().any(|write| write.is_read && write.motion.contains(&Motion::Still));
    let step = if shape.is_float { FLOAT_LATENCY } else { 1.0 };
    if is_update {
        return step;
    }
    let work = shape.work;
    step * f64::from(work.operations.div_ceil(2)) + SLOW_LATENCY * f64::from(work.slow_operations)
}
