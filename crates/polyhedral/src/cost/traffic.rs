//! The cycles of the transfers into each cache, from footprints.
//!
//! A loop of which one iteration fits a cache misses once on each line that it touches. Lines that
//! come in long runs are prefetched; the first few of each run are waited for.

use std::collections::BTreeMap;

use scoplab_presburger::Aff;
use scoplab_target::Machine;
use scoplab_target::nest::{CACHES, Cache, RAMP, WRITE_BACK};

use super::layout::{Layout, Run};
use super::shape::Stream;
use crate::model::ArrayId;

const LINE: f64 = Machine::CACHE_LINE_BYTES as f64;

/// The streams of a leaf that move through an array together.
struct Walk {
    array: ArrayId,
    is_written: bool,
    /// For each number of outer loops, those that it touches inside them.
    lines: Vec<f64>,
    /// The bytes that it takes in order. Whole rows follow each other.
    run_length: f64,
    /// The loops that reuse the storage of a temporary.
    home: usize,
}

impl Layout<'_> {
    /// For each cache and leaf.
    pub(super) fn traffic(&self, runs: &[Run]) -> [Vec<f64>; 3] {
        let walks = Vec::from_iter(runs.iter().map(|run| self.walks(run)));
        CACHES.each_ref().map(|cache| {
            let mut cycles = vec![0.0; runs.len()];
            // Data that fit are taken to be there from the last call.
            if !fits(&walks, 0, cache) {
                add_misses(runs, &walks, 0, cache, &mut cycles);
            }
            cycles
        })
    }

    fn walks(&self, run: &Run) -> Vec<Walk> {
        let streams = &run.leaf.shape.streams;
        let mut walks = Vec::new();
        for (position, stream) in streams.iter().enumerate().filter(|it| it.1.element.is_some()) {
            let is_alike = |other: &&Stream| {
                other.array == stream.array
                    && other.strides == stream.strides
                    && floors(other) == floors(stream)
            };
            if streams[..position].iter().any(|other| is_alike(&other)) {
                continue;
            }
            let mut rows = Vec::from_iter(
                streams
                    .iter()
                    .filter(is_alike)
                    .filter_map(|it| Some(it.element.as_ref()?.split_last()?.1)),
            );
            rows.dedup();
            let halo = rows.len().saturating_sub(1) as f64;
            let bytes = f64::from(self.pricer.model[stream.array].element.bytes);
            let lines = |(count, length): (f64, f64)| count * (length + LINE - bytes) / LINE;
            let whole = footprint(
                &stream.source_strides,
                &|it| run.source[it].estimate() as f64,
                bytes,
                0.0,
            );
            let inside =
                |depth: usize| footprint(&stream.strides, &|it| run.spans[depth][it], bytes, halo);
            let home = self.homes.get(&stream.array).copied();
            let copy = run.packed_at(stream).or(home);
            let lines = (0..run.spans.len()).map(|depth| match copy {
                Some(at) if depth >= at || home.is_some() => {
                    run.elements(stream, depth.max(at)) * bytes / LINE
                }
                _ => lines(inside(depth)).min(lines(whole)),
            });
            let in_order = (0..run.spans.len())
                .map(inside)
                .find(|it| it.0 <= 2.0 * Machine::PREFETCHED_ROWS as f64 + halo);
            walks.push(Walk {
                array: stream.array,
                is_written: streams.iter().filter(is_alike).any(|it| it.is_written),
                lines: lines.collect(),
                run_length: in_order
                    .filter(|it| copy.is_none() && it.1 < whole.1)
                    .map_or(f64::INFINITY, |it| it.1),
                home: home.unwrap_or(0),
            });
        }
        walks
    }
}

/// The subscripts that tell buffers which take turns apart.
fn floors(stream: &Stream) -> Vec<&Aff> {
    stream.element.iter().flatten().rev().skip(1).filter(|index| index.has_floors()).collect()
}

/// The number of stretches that a walk touches, and their bytes. Its strides ascend.
fn footprint(
    strides: &[(usize, f64)],
    span: &dyn Fn(usize) -> f64,
    bytes: f64,
    halo: f64,
) -> (f64, f64) {
    let (mut count, mut length, mut reach, mut edge) = (1.0, bytes, bytes, 1.0);
    for &(axis, stride) in strides.iter().filter(|it| span(it.0) > 1.0) {
        let added = stride * (span(axis) - 1.0);
        if count == 1.0 && stride <= length.max(LINE) {
            length += added;
        } else if stride < reach {
            count *= (1.0 + added / reach).min(span(axis));
        } else {
            (edge, count) = (count, count * span(axis));
        }
        reach += added;
    }
    (count + halo * edge, length)
}

/// For each array, the most that one leaf makes of it, and the sum over all leaves.
fn by_array(
    walks: &[Vec<Walk>],
    value: &dyn Fn(usize, &Walk) -> f64,
) -> BTreeMap<ArrayId, (f64, f64)> {
    let mut arrays: BTreeMap<ArrayId, (f64, f64)> = BTreeMap::new();
    for (leaf, own) in walks.iter().enumerate() {
        for walk in own {
            let all: f64 =
                own.iter().filter(|it| it.array == walk.array).map(|it| value(leaf, it)).sum();
            let (most, sum) = arrays.entry(walk.array).or_default();
            (*most, *sum) = (most.max(all), *sum + value(leaf, walk));
        }
    }
    arrays
}

fn fits(walks: &[Vec<Walk>], depth: usize, cache: &Cache) -> bool {
    let lines = by_array(walks, &|_, walk| walk.lines[depth.min(walk.lines.len() - 1)]);
    lines.values().map(|it| it.0).sum::<f64>() * LINE <= cache.bytes
}

/// For leaves that share `depth` loops, inside which they do not fit.
fn add_misses(runs: &[Run], walks: &[Vec<Walk>], depth: usize, cache: &Cache, cycles: &mut [f64]) {
    let next = |run: &Run| run.leaf.loops.get(depth).map(|it| it.id);
    let mut start = 0;
    for runs in runs.chunk_by(|a, b| next(a) == next(b)) {
        let (walks, cycles) = (&walks[start..][..runs.len()], &mut cycles[start..][..runs.len()]);
        start += runs.len();
        if next(&runs[0]).is_some() && !fits(walks, depth + 1, cache) {
            add_misses(runs, walks, depth + 1, cache, cycles);
            continue;
        }
        let price = |leaf: usize, walk: &Walk| {
            let transfer = cache.line * if walk.is_written { WRITE_BACK } else { 1.0 };
            let waiting = cache.wait * (RAMP * LINE / walk.run_length).min(1.0);
            let entries = runs[leaf].entries(if depth < walk.home { 0 } else { depth });
            entries * walk.lines[depth] * (transfer + waiting)
        };
        let arrays = by_array(walks, &price);
        for (leaf, walk) in
            walks.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |it| (at, it)))
        {
            let (most, sum) = arrays[&walk.array];
            cycles[leaf] += price(leaf, walk) * most / sum.max(f64::MIN_POSITIVE);
        }
    }
}
