//! The choices for the inside of a nest: an innermost loop, or a register tile whose sides are as
//! long as the registers allow. The dependences may still forbid some.

use scoplab_presburger::{Aff, Result};
use scoplab_target::{Element, Machine, Operation};

use super::Tuner;
use super::candidate::{Candidate, Side};
use super::innermost::GroupKind;
use super::nest::{Nest, arrays_of};
use crate::cost::extent::Extent;
use crate::cost::shape::{Motion, Shape, Stream, is_long, power_of_two_below};
use crate::model::AccessKind;

impl Tuner<'_> {
    pub(super) fn register_choices(&self, nest: &Nest) -> Result<Vec<Candidate>> {
        let runs = |axis: &usize| nest.extent(*axis).may_exceed(1);
        let has_lanes = |axis| self.options.vectorize && nest.extent(axis).estimate() >= 4;
        let mut innermost: Vec<usize> = nest.axes().rev().collect();
        innermost.retain(|&axis| nest.innermost[axis].is_some());
        if innermost.iter().any(runs) {
            innermost.retain(runs);
        }
        let is_small = nest.leads.iter().map(|shape| shape.work.operations).sum::<u32>() <= 6;
        let vectors = if is_small && self.options.machine.vector_bytes() <= 32 { 2 } else { 1 };
        let mut all = Vec::new();
        for axis in innermost {
            let mut groups = nest.innermost[axis].iter().flatten();
            let is_vector = has_lanes(axis) && groups.any(|group| group.kind.has_lanes());
            let sizes = [Some(1), is_vector.then(|| self.lanes(nest, axis, vectors))];
            let plain =
                |size| Candidate { lanes: Some(Side { axis, size }), ..Candidate::default() };
            all.extend(sizes.into_iter().flatten().map(plain));
        }
        if self.options.tile {
            let accumulates = |axis: &usize| nest.leads.iter().all(|s| s.accumulates_along(*axis));
            let recurs = |&axis: &usize| {
                let is_serial = |s: &Shape| nest.kind(axis, s.statement) == Some(GroupKind::Serial);
                is_long(nest.extent(axis)) && nest.leads.iter().any(is_serial)
            };
            let reducing: Vec<usize> = nest.axes().filter(runs).filter(accumulates).collect();
            let choices = match reducing.is_empty() {
                true => nest.axes().filter(recurs).map(|axis| vec![axis]).collect(),
                false => vec![reducing.clone()],
            };
            // In a wavefront, the rows' branches would spoil each other's prediction.
            let branches = nest.streams().any(|it| it.element.is_some() && !it.is_certain);
            all.extend(self.transposition(nest).filter(|_| reducing.is_empty()));
            for streaming in choices {
                let is_deep = streaming.iter().any(|&k| is_long(nest.extent(k)));
                let plain = Candidate { streaming, ..Candidate::default() };
                for axis in nest.axes().rev().filter(|it| runs(it) && !plain.streaming.contains(it))
                {
                    let is_parallel = nest.is_parallel(axis);
                    if is_parallel
                        && reducing.is_empty()
                        && !nest.is_independent(axis, &plain.streaming)?
                    {
                        continue;
                    }
                    if is_parallel && has_lanes(axis) {
                        all.extend(self.around(nest, &plain, axis));
                    } else if !is_parallel && reducing.is_empty() && self.options.vectorize {
                        all.extend(self.diagonal(nest, plain.streaming[0], axis));
                    }
                    if is_deep && (is_parallel || reducing.is_empty() && !branches) {
                        let (rows, is_skewed) = (self.rows_alone(nest, &plain, axis), !is_parallel);
                        all.extend(rows.map(|_| Candidate { rows, is_skewed, ..plain.clone() }));
                    }
                }
            }
        }
        // The last of these has the least work for the core.
        let finished = |inner| self.tile_choices_for(nest, &inner, &[]).pop();
        Ok(all.into_iter().filter_map(finished).collect())
    }

    /// The lanes of one machine vector.
    pub(super) fn width(&self, nest: &Nest) -> i64 {
        (i64::from(self.options.machine.vector_bytes()) / nest.bytes()).max(1)
    }

    /// As many lanes as some machine vectors have, or as the loop can fill.
    pub(super) fn lanes(&self, nest: &Nest, axis: usize, vectors: i64) -> i64 {
        let most = self.width(nest) * vectors;
        nest.extent(axis).bound().map_or(most, |bound| most.min(power_of_two_below(bound)))
    }

    /// Lanes along the rows that are written, around a loop along the rows that are read.
    fn transposition(&self, nest: &Nest) -> Option<Candidate> {
        let along = |stream: &Stream| {
            nest.axes().find(|&c| stream.motion[c] == Motion::Unit && is_long(nest.extent(c)))
        };
        let axis = nest.streams().filter(|stream| stream.is_written).find_map(along)?;
        let crossed = nest.streams().filter(|s| s.motion[axis].is_far()).find_map(along)?;
        // An iteration then writes a whole cache line.
        let vectors = (64 / i64::from(self.options.machine.vector_bytes())).min(2);
        let lanes = Some(Side { axis, size: self.lanes(nest, axis, vectors) });
        let is_allowed = self.options.vectorize && self.options.tile_size.is_none();
        (is_allowed && nest.is_transposing() && nest.is_parallel(axis)).then(|| Candidate {
            streaming: vec![crossed],
            lanes,
            ..Candidate::default()
        })
    }

    fn rows_alone(&self, nest: &Nest, plain: &Candidate, axis: usize) -> Option<Side> {
        let matrices = arrays_of(nest.streams().filter(|stream| stream.rank > 1)).len() as i64;
        let registers = 3 * i64::from(self.options.machine.vector_registers()) / 4;
        let most =
            (Machine::CHAINS / matrices.clamp(1, 2)).min(registers / held(nest, plain, axis));
        Some(Side { axis, size: rows_within(nest.extent(axis), power_of_two_below(most))? })
    }

    /// Lanes around the streaming loops: alone, and with the rows that share most operands.
    fn around(&self, nest: &Nest, plain: &Candidate, axis: usize) -> Vec<Candidate> {
        let operands = Vec::from_iter(nest.operands(&plain.streaming, axis));
        let is_heavy = operands.iter().any(|stream| stream.motion[axis] > Motion::Unit)
            || nest.leads.iter().any(|shape| shape.work.slow_operations > 0);
        let registers = i64::from(self.options.machine.vector_registers());
        let (held, width) = (held(nest, plain, axis), self.width(nest));
        // Rows whose length is a power of two share a set of the cache, which has few ways.
        let is_piecemeal = |stream: &Stream| {
            stream.motion[axis].is_far()
                && self.model[stream.array].element.bytes < 4
                && stream.is_written
                && stream.moves_along(&plain.streaming)
        };
        let most =
            if nest.streams().any(is_piecemeal) { Machine::PREFETCHED_ROWS } else { i64::MAX };
        let with = |rows, vectors| {
            let lanes = Some(Side { axis, size: self.lanes(nest, axis, vectors).min(most) });
            Candidate { rows, lanes, ..plain.clone() }
        };
        let vectors = power_of_two_below(registers / 2 / held).min(if is_heavy { 2 } else { 4 });
        let mut all = vec![with(None, vectors)];

        let shared =
            |row: usize| operands.iter().filter(|s| s.motion[row] == Motion::Still).count();
        let rows = nest.axes().filter(|row| *row != axis && !plain.streaming.contains(row));
        let rows = rows.filter(|&row| shared(row) > 0 && nest.extent(row).may_exceed(1));
        if let Some(row) = rows.max_by_key(|&row| (shared(row), is_long(nest.extent(row)))) {
            let is_wide =
                registers >= 32 && held == 1 && nest.extent(axis).estimate() >= 32 * width;
            let vectors = (self.lanes(nest, axis, if is_wide { 4 } else { 2 }) / width).max(1);
            // Two-operand instructions need more scratch registers.
            let scratch = if self.options.machine.vector_bytes() <= 16 { 4 } else { 2 };
            let spare = registers - scratch - vectors * shared(row) as i64;
            let addressed = nest.streams().filter(|s| !s.is_written && s.motion[row].is_far());
            let most =
                (spare / (vectors * held)).min(Machine::CHAINS / addressed.count().max(1) as i64);
            let side = rows_within(nest.extent(row), most).map(|size| Side { axis: row, size });
            all.extend(side.map(|_| with(side, vectors)));
        }
        all
    }

    /// A lane for each of some iterations of `across`, all of which walk `along` their rows. That
    /// pays only where the back end can pass results from lane to lane in registers.
    fn diagonal(&self, nest: &Nest, along: usize, across: usize) -> Option<Candidate> {
        let is_filled = |stream: &Stream| {
            let twins =
                nest.leads.iter().flat_map(|it| &it.streams).filter(|s| s.is_twin_of(stream));
            twins
                .flat_map(|it| &it.accesses)
                .any(|&id| self.model[id].kind == AccessKind::MustWrite)
        };
        let lag = |stream: &Stream| lag(nest, stream, along, across);
        let tables = arrays_of(nest.streams().filter(|stream| lag(stream) > Some(0)));
        let suits = |stream: &Stream| {
            let motions = [stream.motion[along], stream.motion[across]];
            let bytes = i64::from(self.model[stream.array].element.bytes);
            match (tables.contains(&stream.array), stream.is_written) {
                (true, true) => {
                    matches!(motions, [Motion::Unit, Motion::Far(_)])
                        && bytes == nest.bytes()
                        && is_filled(stream)
                }
                (true, false) => lag(stream).is_some_and(|lag| lag > 0 || stream.is_certain),
                _ if stream.is_certain => true,
                // Only adjacent elements take a mask.
                _ => {
                    self.options.machine.has(Operation::MaskedLoad, Element::I32)
                        && motions.contains(&Motion::Still)
                        && motions.iter().all(|&motion| motion <= Motion::Unit)
                }
            }
        };
        // A second vector works while the first waits for its last iteration, if registers allow.
        let is_roomy = 16 * tables.len() as u32 <= self.options.machine.vector_registers();
        let size = (self.width(nest) << u8::from(is_roomy)).min(2 * Machine::PREFETCHED_ROWS);
        let fits = nest.extent(along).may_exceed(64) && nest.extent(across).may_exceed(2 * size);
        // Without that, a diagonal only hides the latency of floating-point operations.
        let gains = self.options.hands_on || nest.leads.iter().any(|shape| shape.is_float);
        let (streaming, lanes) = (vec![along], Some(Side { axis: across, size }));
        (fits && gains && !tables.is_empty() && nest.streams().all(suits)).then(|| Candidate {
            streaming,
            lanes,
            is_skewed: true,
            ..Candidate::default()
        })
    }
}

/// The iterations of a diagonal since a nearby element was written; below 0 if that is to come.
fn lag(nest: &Nest, stream: &Stream, along: usize, across: usize) -> Option<i64> {
    let mut writes = nest.streams().filter(|s| s.is_written && s.array == stream.array);
    let written = writes.next().filter(|_| writes.next().is_none())?.element.as_ref()?;
    let gap = |(written, read): (&Aff, &Aff)| (written - read).as_constant()?.to_i64();
    let gaps: Vec<i64> =
        written.iter().zip(stream.element.as_ref()?).map(gap).collect::<Option<_>>()?;
    let moved = |rows: i64, columns: i64| {
        written.iter().zip(&gaps).all(|(index, &gap)| {
            index.dimension_coefficient(across) * rows
                + index.dimension_coefficient(along) * columns
                == gap
        })
    };
    let reaches =
        |&lag: &i64| (-Machine::MOST_ROWS..=Machine::MOST_ROWS).any(|it| moved(it, lag - it));
    (-Machine::MOST_LAG..=Machine::MOST_LAG).find(reaches)
}

/// The elements for each iteration of `axis` that stay in registers through the streaming loops;
/// at least one.
fn held(nest: &Nest, plain: &Candidate, axis: usize) -> i64 {
    let moves = |s: &&Stream| s.is_written && s.motion[axis] != Motion::Still;
    nest.streams().filter(moves).filter(|s| !s.moves_along(&plain.streaming)).count().max(1) as i64
}

/// At most `most` rows, and at least two. A short loop is cut into equal strips.
fn rows_within(extent: Extent, most: i64) -> Option<i64> {
    let divides = |size: &i64| extent.bound().is_none_or(|all| all % size == 0 || all > 12 * size);
    let best = (2..=most).rev().find(divides).filter(|size| 2 * size > most.min(extent.estimate()));
    best.or(Some(most.min(extent.estimate()))).filter(|&size| size >= 2)
}
