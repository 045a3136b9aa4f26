//! The choices for the outside of a nest: cache tiles, a packed copy, and the loops among them.

use scoplab_presburger::Result;
use scoplab_target::Machine;

use super::Tuner;
use super::candidate::{Candidate, Level, Side};
use super::nest::Nest;
use crate::cost::extent::Extent;
use crate::cost::shape::{Motion, Stream, is_long, power_of_two_below};
use crate::model::AccessId;

/// Iterations of the streaming loops for each load and store of the accumulators. The rows'
/// operands for that many stay in the level-1 cache.
const DEPTH: i64 = 256;
/// Shorter rows spend too much of their time in remainders and prefetch misses.
pub(super) const ROW_BYTES: i64 = 2048;

impl Tuner<'_> {
    pub(super) fn tile_choices(&self, nest: &Nest, inner: &Candidate) -> Result<Vec<Candidate>> {
        let mut free = Vec::new();
        for axis in nest.by_stride(nest.axes()).into_iter().filter(|_| self.options.tile) {
            if is_long(nest.extent(axis)) && nest.scope.live.is_forward(&nest.loops[axis])? {
                free.push(axis);
            }
        }
        Ok(self.tile_choices_for(nest, inner, &free))
    }

    /// `free` are the long loops that may be tiled outside all others.
    pub(super) fn tile_choices_for(
        &self,
        nest: &Nest,
        inner: &Candidate,
        free: &[usize],
    ) -> Vec<Candidate> {
        let is_inner = |axis: &usize| {
            inner.streaming.contains(axis) || inner.sides().any(|side| side.axis == *axis)
        };
        let rest = nest.by_stride(nest.axes().filter(|axis| !is_inner(axis)));
        let tile = |axis: usize, size: i64| {
            nest.extent(axis).may_exceed(size).then_some(Level::Tile(Side { axis, size }))
        };
        let loops = |axes: &[usize]| Some(Level::Loops(axes.to_vec()));
        let (asked, row) = (self.options.tile_size, ROW_BYTES / nest.bytes());
        // Each is the levels outside, and the streaming loops that stay inside.
        let mut all: Vec<(Vec<Option<Level>>, &[usize])> =
            vec![(vec![loops(&rest)], &inner.streaming)];
        match (inner.lanes, inner.lagging()) {
            // No loop is parallel, but the tiles of two of them can run in a wavefront.
            (_, Some(side)) if self.options.threads => {
                let sides = match rest.last() {
                    Some(&axis) => [(axis, 8), (side.axis, 8 * side.size)],
                    None => [(side.axis, 8 * side.size), (inner.streaming[0], 4 * DEPTH)],
                };
                let tiles = sides.into_iter().filter(|it| free.contains(&it.0));
                all[0].0.splice(..0, tiles.map(|(axis, size)| tile(axis, size)));
            }
            (Some(Side { axis, .. }), _) if inner.streaming.is_empty() && free.len() > 1 => {
                let shapes = match asked {
                    Some(size) => vec![(size, size)],
                    None => vec![(32, row), (32, 32), (64, 4 * row), (16, row), (8, row), (4, row)],
                };
                let is_useful = |it: &(i64, i64)| {
                    it.1 > 32 || asked.is_some() || self.options.force || nest.is_transposing()
                };
                for (side, length) in shapes.into_iter().filter(is_useful) {
                    let sides = free.iter().filter(|it| **it != axis).map(|&it| tile(it, side));
                    // Rows that are short already stay whole.
                    let is_cut = length <= side || nest.extent(axis).estimate() > length;
                    let last = tile(axis, length).filter(|_| is_cut && free.contains(&axis));
                    all.push((sides.chain([last, loops(&rest)]).collect(), &[]));
                }
                if asked.is_some() || self.options.force {
                    all.remove(0);
                }
            }
            (Some(Side { axis, size }), None) if !inner.streaming.is_empty() => {
                let packed = self.packable(nest, inner);
                let reuses = |&axis: &usize| {
                    !packed.is_empty() && packed.iter().all(|it| it.motion[axis] == Motion::Still)
                };
                let (inside, outside): (Vec<usize>, Vec<usize>) =
                    rest.iter().partition(|it| reuses(it));
                let operands = packed.len().max(1) as i64 * nest.bytes();
                let shapes = match inner.rows {
                    Some(_) => {
                        let fitting = i64::from(Machine::LEVEL_2_BYTES) / 2 / (DEPTH * operands);
                        all.retain(|_| asked.is_none() && !self.options.threads);
                        vec![(asked.unwrap_or(DEPTH), asked.or(Some(power_of_two_below(fitting))))]
                    }
                    None => {
                        let panel =
                            tile(axis, size).filter(|_| !rest.is_empty() && free.contains(&axis));
                        all.extend(
                            panel.map(|panel| {
                                (vec![Some(panel), loops(&rest)], &inner.streaming[..])
                            }),
                        );
                        // The model sees no pages, of which a strip of columns takes one for each row.
                        let is_square =
                            nest.is_transposing() && nest.loops[inner.streaming[0]].coincident;
                        all.retain(|_| !is_square);
                        let prefetched =
                            (Machine::PREFETCHED_ROWS, self.options.threads.then_some(row));
                        let square = (is_square || nest.extent(axis).bound().is_some())
                            .then_some((64, Some(64)));
                        let changes_rows =
                            |it: &Stream| inner.streaming.iter().any(|&k| it.motion[k].is_far());
                        (!is_square && nest.streams().any(changes_rows))
                            .then_some(prefetched)
                            .into_iter()
                            .chain(square)
                            .collect()
                    }
                };
                for (depth, width) in shapes {
                    let (hoisted, depth) = depth_tile(nest, &inner.streaming, depth);
                    let (hoisted, streaming) = inner.streaming.split_at(hoisted);
                    let width = width.and_then(|width| tile(axis, (width / size).max(1) * size));
                    let levels =
                        vec![loops(&outside), width, loops(hoisted), depth, None, loops(&inside)];
                    all.push((levels, streaming));
                }
                if let Some(mut copying) = all.last().cloned().filter(|_| !packed.is_empty()) {
                    let streams = nest.leads.iter().flat_map(|shape| &shape.streams);
                    let twins =
                        streams.filter(|it| packed.iter().any(|known| known.is_twin_of(it)));
                    copying.0[4] =
                        Some(Level::Pack(twins.flat_map(|it| it.accesses.clone()).collect()));
                    all.push(copying);
                }
            }
            _ => {}
        }
        let mut candidates = Vec::new();
        for (levels, streaming) in all {
            let outer = levels.into_iter().flatten().filter(|it| *it != Level::Loops(Vec::new()));
            let is_copying = outer.clone().any(|it| matches!(it, Level::Pack(_)));
            let packed_rows = if is_copying { self.scaled_rows(nest, inner) } else { Vec::new() };
            let candidate = Candidate {
                outer: outer.collect(),
                streaming: streaming.to_vec(),
                packed_rows,
                ..*inner
            };
            if !candidates.contains(&candidate) {
                candidates.push(candidate);
            }
        }
        candidates
    }

    /// The reads with a constant factor that all lanes share.
    fn scaled_rows(&self, nest: &Nest, inner: &Candidate) -> Vec<AccessId> {
        let (Some(rows), Some(lanes)) = (inner.rows, inner.lanes) else { return Vec::new() };
        let own =
            nest.operands(&inner.streaming, rows.axis).filter(|it| !it.moves_along(&[lanes.axis]));
        let reads =
            own.filter(|it| it.is_certain && it.accesses.len() == 1).map(|it| it.accesses[0]);
        reads.filter(|&read| self.model[read].is_scaled).collect()
    }

    /// The operands that differ from lane to lane and that all rows share. Overlapping windows
    /// would grow in a copy, and short rows are as good as one.
    fn packable<'n>(&self, nest: &'n Nest, inner: &'n Candidate) -> Vec<&'n Stream> {
        let (Some(rows), Some(lanes)) = (inner.rows, inner.lanes) else { return Vec::new() };
        let is_dense = inner.streaming.iter().all(|&k| nest.extent(k) != Extent::Window);
        let is_in_order = |stream: &Stream| {
            let slides = inner.streaming.iter().any(|&k| stream.motion[k] == Motion::Unit);
            stream.motion[lanes.axis] == Motion::Unit
                && (slides || !nest.extent(lanes.axis).may_exceed(64))
        };
        let shared = nest
            .operands(&inner.streaming, lanes.axis)
            .filter(|s| s.motion[rows.axis] == Motion::Still);
        shared.filter(|s| is_dense && s.is_certain && !s.is_written && !is_in_order(s)).collect()
    }
}

/// For about `room` iterations inside the strips: how many of the streaming loops go outside whole,
/// and the tile of the next.
fn depth_tile(nest: &Nest, streaming: &[usize], mut room: i64) -> (usize, Option<Level>) {
    for (position, &axis) in streaming.iter().enumerate().rev() {
        let extent = nest.extent(axis);
        if !is_long(extent) || !extent.may_exceed(room + room / 2) {
            room = (room / extent.estimate()).max(1);
        } else if room > 1 || position + 1 == streaming.len() {
            return (position, Some(Level::Tile(Side { axis, size: power_of_two_below(room) })));
        } else {
            return (position + 1, None);
        }
    }
    (0, None)
}
