//! The work of the core: operations, accesses, chains of dependences, and entering loops.

use scoplab_presburger::{Floor, Int};
use scoplab_target::nest::*;
use scoplab_target::{Element, Operation};

use super::layout::{Layout, Run};
use super::shape::{Motion, Shape, Stream, floors_along};
use crate::model::Model;
use crate::tree::{Execution, RegisterAxis};

/// How the innermost loops around a statement run.
struct Kernel<'a> {
    layout: &'a Layout<'a>,
    run: &'a Run<'a>,
    /// The leaves of its innermost loop.
    body: &'a [Run<'a>],
    /// For each stream, whether a leaf before it in its vector loop leaves its element in a register.
    is_known: Vec<bool>,
    /// The lanes of a machine vector.
    width: f64,
    lanes: Option<usize>,
    rows: Option<usize>,
    /// The axes inside the lanes and rows, or else the innermost.
    streaming: Vec<usize>,
    /// Of all those together.
    iterations: f64,
    is_chained: bool,
}

impl Layout<'_> {
    /// The cycles of the leaves of one innermost loop.
    pub(super) fn compute(&self, body: &[Run], all: &[Run]) -> f64 {
        body.iter().map(|run| self.of_leaf(run, body, all)).sum()
    }

    fn of_leaf(&self, run: &Run, body: &[Run], all: &[Run]) -> f64 {
        let (loops, shape) = (&run.leaf.loops, &run.leaf.shape);
        let span = |at: usize| loops[at].axis.map_or(1.0, |axis| run.spans[at][axis]);
        let is_point = |at: &usize| loops[*at].tile_size.is_none() && span(*at) > 1.0;
        let size = |at: usize| match (loops[at].execution, loops[at].tile_size) {
            (Execution::Vector { lanes }, _) => f64::from(lanes),
            (_, size) => size.unwrap_or(1) as f64,
        };
        let shares = |other: &Run, at: usize| {
            other.leaf.loops.get(at).is_some_and(|it| it.id == loops[at].id)
        };
        let places = || 0..loops.len();
        let vector = places().rfind(|&at| matches!(loops[at].execution, Execution::Vector { .. }));
        // The back end finds the lanes of a free reduction inside jammed rows by itself.
        let has_rows = loops.iter().any(|it| it.register_axis == Some(RegisterAxis::Unrolled));
        let is_summed =
            |at: &usize| loops[*at].axis.is_some_and(|axis| self.pricer.reduces_along(shape, axis));
        let summed = vector
            .or(places()
                .rfind(|at| is_point(at) && is_summed(at) && has_rows && *at + 2 == loops.len()))
            .filter(is_summed);
        let vector = vector.or(summed);
        let strip = |role| places().find(|&at| loops[at].register_axis == Some(role));
        let [rows, lanes] = [RegisterAxis::Unrolled, RegisterAxis::Lanes].map(strip);
        let axis = |at: Option<usize>| loops[at?].axis;
        let is_side = |at: &usize| [axis(rows), axis(vector)].contains(&loops[*at].axis);
        // A vector that covers its whole loop stays in registers through the loop around it.
        let is_whole = |&at: &usize| {
            axis(Some(at)).and_then(|it| run.extents[it].bound()) == Some(size(at) as i64)
        };
        let around = vector.filter(is_whole).and_then(|at| (0..at).rfind(is_point));
        let first = rows
            .or(lanes)
            .or(around)
            .or(vector)
            .or(places().rfind(is_point))
            .unwrap_or(loops.len());
        let inside = Vec::from_iter((first..loops.len()).filter(|at| is_point(at) && !is_side(at)));
        // Sums of narrow products are taken two at a time.
        let is_narrow =
            |it: &Stream| it.is_written || self.pricer.model[it.array].element.bytes < 4;
        let pairs = if summed.is_some() && shape.streams.iter().all(is_narrow) { 2.0 } else { 1.0 };
        let width = pairs * f64::from(self.pricer.machine.vector_bytes()) / shape.bytes as f64;
        let before = all.iter().take_while(|it| !std::ptr::eq(*it, run));
        let earlier = Vec::from_iter(before.filter(|it| vector.is_some_and(|at| shares(it, at))));
        let subscripts = |it: &Stream| (it.array, &self.pricer.model[it.accesses[0]].subscripts);
        let is_known = |stream: &Stream| {
            let mut known = earlier.iter().flat_map(|it| &it.leaf.shape.streams);
            stream.is_certain && known.any(|it| subscripts(it) == subscripts(stream))
        };
        let kernel = Kernel {
            width,
            layout: self,
            run,
            body,
            is_known: shape.streams.iter().map(is_known).collect(),
            lanes: axis(vector),
            rows: axis(rows),
            streaming: inside.iter().filter_map(|&at| loops[at].axis).collect(),
            iterations: inside.iter().map(|&at| span(at)).product(),
            is_chained: inside.last().is_some_and(|&at| !loops[at].is_coincident),
        };

        // The share of a loop's iterations that strips of some size leave over.
        let left_over = |at: Option<usize>, size: f64| {
            let Some(extent) = axis(at).map(|axis| run.extents[axis]) else { return 0.0 };
            let all = extent.estimate() as f64;
            if extent.bound().is_some() || all < size {
                all % size / all
            } else {
                (size - 1.0) / 2.0 / all
            }
        };
        let [tile, height] = [vector, rows].map(|at| at.map_or(1.0, size));
        let tile = if summed.is_some() { tile.max(width) } else { tile };
        let is_triangular = self.pricer.extents.is_triangular(shape.statement);
        let across =
            axis(rows).filter(|_| is_triangular).map(|it| run.extents[it].estimate() as f64);
        let diagonal = across.map_or(0.0, |all| (3.0 * height / all).min(1.0));
        let (mut each, mut rest) = (0.0, 1.0);
        for count in [tile, tile.min(width), 1.0] {
            let left = left_over(lanes.or(vector), count).min(rest);
            let edge = left_over(rows, height);
            let (tiles, own) = ((rest - left) * (1.0 - diagonal), (rest - left) * diagonal);
            let ways = [
                (tiles * (1.0 - edge), height, false),
                (tiles * edge, 1.0, vector.is_none()),
                (own, 1.0, true),
            ];
            for (share, rows, is_edge) in ways.into_iter().filter(|way| way.0 > 0.0) {
                each += share * kernel.cycles(count, rows, is_edge);
            }
            rest = left;
        }

        let is_skewed = shape.iterators.iter().any(|it| it.dimension_terms().count() > 1);
        let is_cut = loops.iter().any(|it| it.tile_size.is_some() && it.register_axis.is_none());
        let entering = |at: usize| {
            let known = axis(Some(at)).and_then(|axis| run.extents[axis].bound());
            let cycles = match known {
                _ if span(at) <= 1.0
                    || rows.or(lanes).is_some() && is_point(&at) && is_side(&at) =>
                {
                    0.0
                }
                // It is unrolled, or a vector or two leave no loop.
                Some(..=7) => 0.0,
                Some(8 | 16) if Some(at) == vector && loops[at].is_coincident => 0.0,
                _ if Some(at) == vector => VECTOR_LOOP,
                _ if rows.or(lanes).is_none() && at > first && vector.is_some() => LOOP / tile,
                _ => LOOP,
            };
            let own = if is_skewed && is_cut && loops[at].tile_size.is_none() {
                SKEWED_LOOP
            } else {
                0.0
            };
            (cycles / all.iter().filter(|it| shares(it, at)).count() as f64 + own) * run.entries(at)
        };
        let copying = |stream: &Stream| {
            let along = kernel
                .lanes
                .filter(|&it| stream.moves_along(&[it]))
                .or(kernel.streaming.last().copied());
            let is_in_order = along.is_some_and(|axis| stream.motion[axis] == Motion::Unit);
            let each = if is_in_order { 3.0 * VECTOR_ACCESS / width } else { 3.0 * ACCESS };
            run.packed_at(stream)
                .map(|depth| run.entries(depth) * run.elements(stream, depth) * each)
        };
        let overheads = places().map(entering).chain(shape.streams.iter().filter_map(copying));
        each * run.instances * if rows.or(lanes).is_some() { TILED } else { 1.0 }
            + overheads.sum::<f64>()
    }
}

impl Kernel<'_> {
    /// For an instance among so many lanes and rows. Along a diagonal, and at the edge of a
    /// tile of rows alone, nothing stays in registers.
    fn cycles(&self, tile: f64, rows: f64, is_edge: bool) -> f64 {
        let (shape, lanes) = (&self.run.leaf.shape, tile.min(self.width));
        let access = |(stream, &is_known): (&Stream, &bool)| {
            let home = self.layout.homes.get(&stream.array);
            let is_private = home.is_some_and(|&home| self.run.elements(stream, home) <= 1.0);
            let is_shared = self.rows.is_some_and(|axis| stream.motion[axis] == Motion::Still);
            let is_held = !is_edge && !stream.moves_along(&self.streaming);
            let uses =
                if is_shared { rows } else { 1.0 } * if is_held { self.iterations } else { 1.0 };
            let trips = f64::from(u8::from(stream.is_read) + u8::from(stream.is_written));
            if is_private || (is_held && is_known) {
                0.0
            } else {
                self.access(stream, tile, lanes) * trips / uses
            }
        };
        let (work, model) = (shape.work, self.layout.pricer.model);
        let prescaled =
            self.run.leaf.packed.iter().filter(|it| model[it.0].is_scaled).count() as u32;
        // Dividers are narrower than vectors.
        let throughput = f64::from(work.operations.saturating_sub(prescaled)) * OPERATION / lanes
            + f64::from(work.slow_operations) * SLOW_OPERATION / lanes.min(4.0)
            + f64::from(work.calls) * CALL
            + shape.streams.iter().zip(&self.is_known).map(access).sum::<f64>()
            + if is_edge { LOOP / 2.0 } else { 0.0 };
        // The chains of short loops overlap.
        let size = f64::from(work.operations + 1) + shape.streams.len() as f64;
        let exposed =
            self.iterations / (self.iterations + LOOKAHEAD * lanes / (size * rows * tile));
        // So do the sums of one single loop.
        let is_sum = |run: &&Run| run.leaf.loops.len() == 1 && accumulates(&run.leaf.shape);
        let sums = if is_sum(&self.run) { self.body.iter().filter(is_sum).count() } else { 1 };
        let chains = rows * tile * sums as f64;
        throughput.max(if self.is_chained { latency(shape) * exposed / chains } else { 0.0 })
    }

    fn access(&self, stream: &Stream, tile: f64, lanes: f64) -> f64 {
        let (shape, model) = (&self.run.leaf.shape, self.layout.pricer.model);
        let along = |axis: Option<usize>| axis.map_or(Motion::Still, |axis| stream.motion[axis]);
        let last = self.streaming.last().copied();
        let walks_row = last.is_some() && along(last) <= Motion::Near;
        let scattered = |axis: Option<usize>| {
            let own = self.run.leaf.loops.iter().rposition(|it| it.axis == axis && axis.is_some());
            match own.zip(axis).map_or(1.0, |(at, axis)| self.run.spans[at][axis]) {
                ..=16.0 => 2.0 * ACCESS,
                ..=32.0 => FAR_ACCESS / 2.0,
                _ => FAR_ACCESS,
            }
        };
        let Some(axis) = self.lanes else {
            let is_near = walks_row || last.is_none();
            return if is_near {
                ACCESS
            } else {
                scattered(last.filter(|_| self.rows.is_none() || along(self.rows).is_far()))
            };
        };
        let is_innermost = shape.iterators.last().is_some_and(|it| it.involves_dimension(axis));
        let step = if is_innermost { self.layout.pricer.extents.step(shape.statement) } else { 1 };
        // Other statements that skip iterations may share a loop, and would then need masks.
        let halves = step == 2 && shape.writes().all(|write| write.is_halved(model, axis));
        let is_skewed = |it: &scoplab_presburger::Aff| {
            it.involves_dimension(axis) && last.is_some_and(|k| it.involves_dimension(k))
        };
        let vectors = match stream.motion[axis] {
            Motion::Still if last.is_none() => return 0.0,
            Motion::Still => return ACCESS / tile,
            _ if self.run.packed_at(stream).is_some() => 1.0,
            Motion::Unit if halves => 2.0,
            Motion::Unit if step != 1 => return LANE_ACCESS,
            Motion::Unit if last.is_some() && !walks_row => 1.2,
            Motion::Unit => 1.0,
            Motion::Near if halves && stream.is_halved(model, axis) => 1.0,
            Motion::Near if let Some(vectors) = self.covering_vectors(stream, axis, lanes) => {
                vectors
            }
            // Along a diagonal, the recurrence leaves time for the shuffles.
            _ if walks_row && shape.iterators.iter().any(is_skewed) => return ACCESS,
            _ if walks_row && along(last) != Motion::Still => {
                return TRANSPOSED_BYTE * shape.bytes as f64;
            }
            Motion::Near => return LANE_ACCESS,
            Motion::Far(_) => return LANE_ACCESS - ACCESS + scattered(Some(axis)),
        };
        vectors * VECTOR_ACCESS / lanes
    }

    /// What a stream costs in accesses to whole vectors, where shuffles can sort its lanes.
    fn covering_vectors(&self, stream: &Stream, axis: usize, lanes: f64) -> Option<f64> {
        let (model, machine) = (self.layout.pricer.model, self.layout.pricer.machine);
        let element = stream.element.as_ref().filter(|_| stream.is_certain)?;
        let step = stream.step(model, axis)?;
        if stream.is_written {
            let writes = self.body.iter().flat_map(|run| run.leaf.shape.writes());
            let channels = writes.filter(|other| other.array == stream.array).count();
            let fits = step != 3 || machine.has(Operation::ShuffleBytes, Element::I8);
            return ((2..=4).contains(&step) && channels as i64 >= step && fits).then_some(3.0);
        }
        let is_floored = floors_along(element, axis).next().is_some();
        match step {
            2 if !is_floored => Some(2.0),
            3 | 4 if !is_floored && lanes >= 8.0 => Some(3.0),
            _ => stream.is_halved(model, axis).then_some(3.0),
        }
    }
}

impl Stream {
    /// Whether it moves to the next element in every second iteration.
    fn is_halved(&self, model: &Model, axis: usize) -> bool {
        let mut floors = floors_along(self.element.as_deref().unwrap_or_default(), axis);
        let is_half = |(floor, factor): (&Floor, &Int)| {
            floor.denominator == 2
                && factor.is_one()
                && floor.numerator.dimension_coefficient(axis).is_one()
        };
        self.step(model, axis) == Some(0)
            && floors.next().is_some_and(is_half)
            && floors.next().is_none()
    }
}

fn accumulates(shape: &Shape) -> bool {
    shape.writes().any(|write| write.is_read && write.motion.contains(&Motion::Still))
}

/// From one instance of a recurrence to the next.
fn latency(shape: &Shape) -> f64 {
    let step = if shape.is_float { FLOAT_LATENCY } else { 1.0 };
    if accumulates(shape) {
        return step;
    }
    let work = shape.work;
    step * f64::from(work.operations.div_ceil(2)) + SLOW_LATENCY * f64::from(work.slow_operations)
}
