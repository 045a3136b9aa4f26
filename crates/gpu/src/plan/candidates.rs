//! The shapes that a kernel could have, as plain data, and the shared memory that each implies.

use scoplab_lean::LeanSort;
use scoplab_polyhedral::model::{ArrayId, Model};
use scoplab_presburger::Aff;
use scoplab_target::Gpu;

use super::nest::{Nest, Pattern, Use, Window};

/// The reads of each element from which a copy in shared memory may pay.
const LEAST_REUSE: f64 = 4.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// x first. A kernel of one thread has none.
    pub axes: Vec<Axis>,
    /// Where tiles go through shared memory: the iterations of a long loop between two copies.
    pub chunk: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// A position among the loops of the grid.
    pub grid_loop: usize,
    pub threads: i64,
    /// The iterations of one thread in a tile: a side of its register tile.
    pub points: i64,
    /// The most that are launched. Each then takes every so-many-th tile.
    pub workgroups: i64,
}

impl Axis {
    pub fn tile_size(self) -> i64 {
        self.threads * self.points
    }
}

/// A box of an array, which a workgroup copies to shared memory.
#[derive(Debug)]
pub struct Tile {
    pub array: ArrayId,
    pub segment: usize,
    /// Positions among the uses of the nest.
    pub uses: Vec<usize>,
    /// Its first element, where each coordinate is the first of its tile or chunk.
    pub origin: Vec<Aff>,
    pub lengths: Vec<i64>,
    /// Elements after each row, so that the threads of a warp meet in no bank.
    pub padding: i64,
    /// The reads of each element.
    pub reuse: f64,
}

impl Tile {
    pub fn elements(&self) -> i64 {
        self.lengths.iter().fold(1, |count, length| count.saturating_mul(*length))
    }

    /// The dimensions that it has in shared memory, each with its subscript's position.
    pub fn shape(&self) -> Vec<(usize, i64)> {
        let mut shape: Vec<_> = self.lengths.iter().copied().enumerate().collect();
        shape.retain(|&(_, length)| length > 1);
        shape.last_mut().into_iter().for_each(|(_, length)| *length += self.padding);
        shape
    }

    fn bytes(&self, model: &Model) -> i64 {
        let element = i64::from(model[self.array].element.bytes);
        self.shape().iter().fold(element, |bytes, (_, length)| bytes.saturating_mul(*length))
    }
}

impl Candidate {
    pub fn threads(&self) -> i64 {
        self.axes.iter().map(|axis| axis.threads).product()
    }

    pub fn points(&self) -> i64 {
        self.axes.iter().map(|axis| axis.points).product()
    }

    /// Whether a second kernel adds up what its workgroups have reduced.
    pub fn has_second_stage(&self, nest: &Nest) -> bool {
        self.axes.iter().any(|it| it.grid_loop >= nest.loops.parallel && it.workgroups > 1)
    }

    pub fn pattern(&self, nest: &Nest, used: &Use) -> Pattern {
        self.axes.first().map_or(Pattern::Broadcast, |x| used.pattern(nest.coordinate(x.grid_loop)))
    }

    /// The values that each coordinate takes between two copies to shared memory.
    pub fn box_sizes(&self, nest: &Nest, segment: usize) -> Vec<i64> {
        let mut sizes = vec![1; nest.coordinate(self.axes.len())];
        self.axes.iter().for_each(|axis| sizes[nest.coordinate(axis.grid_loop)] = axis.tile_size());
        sizes.extend(nest.segments[segment].long_loop.as_ref().and(self.chunk));
        sizes
    }

    /// The written arrays whose elements each thread keeps in registers from start to end.
    pub fn accumulators(&self, nest: &Nest) -> Vec<ArrayId> {
        let stays = |&array: &ArrayId| {
            nest.writes(array)
                && nest.own_element(array).is_some()
                && nest.uses_of(array).all(|it| !it.is_conditional)
        };
        nest.arrays().map(|it| it.array).filter(|it| self.chunk.is_some() && stays(it)).collect()
    }

    pub fn tiles(&self, model: &Model, gpu: &Gpu, nest: &Nest) -> Vec<Tile> {
        let mut groups: Vec<(Vec<usize>, Vec<Window>)> = Vec::new();
        for (position, used) in nest.uses.iter().enumerate().filter(|_| self.chunk.is_some()) {
            let Some(windows) = &used.windows else { continue };
            if used.is_conditional || nest.writes(used.array) {
                continue;
            }
            let is_alike = |(others, theirs): &&mut (Vec<usize>, Vec<Window>)| {
                let other = &nest.uses[others[0]];
                (other.array, other.segment) == (used.array, used.segment)
                    && theirs.iter().zip(windows).all(|(a, b)| a.outer == b.outer)
            };
            let Some((uses, hull)) = groups.iter_mut().find(is_alike) else {
                groups.push((vec![position], windows.clone()));
                continue;
            };
            uses.push(position);
            for (hull, own) in hull.iter_mut().zip(windows) {
                (hull.least, hull.most) = (hull.least.min(own.least), hull.most.max(own.most));
            }
        }
        let (mut room, mut tiles) = (gpu.shared_bytes, Vec::new());
        for tile in groups.into_iter().filter_map(|(uses, windows)| self.tile(nest, uses, &windows))
        {
            if tile.bytes(model) <= room {
                // Each starts at a multiple of 16 bytes.
                room -= (tile.bytes(model) + 15) / 16 * 16;
                tiles.push(tile);
            }
        }
        tiles
    }

    fn tile(&self, nest: &Nest, uses: Vec<usize>, windows: &[Window]) -> Option<Tile> {
        let first = &nest.uses[uses[0]];
        let (array, segment) = (first.array, first.segment);
        let sizes = self.box_sizes(nest, segment);
        let (mut origin, mut lengths) = (Vec::new(), Vec::new());
        for Window { outer, least, most } in windows {
            let (mut least, mut most) = (*least, *most);
            for (coordinate, factor) in outer.dimension_terms() {
                let reach =
                    factor.to_i64().filter(|it| it.abs() < 1 << 20)? * (sizes[coordinate] - 1);
                (least, most) = (least + reach.min(0), most + reach.max(0));
            }
            origin.push(outer + least);
            lengths.push(most - least + 1);
        }
        let repeats = |&at: &usize| {
            let windows = nest.uses[at].windows.iter().flatten();
            windows.map(|window| (window.most - window.least + 1) as f64).product::<f64>()
        };
        let reads = uses.iter().map(repeats).sum::<f64>() * sizes.iter().product::<i64>() as f64;
        let is_strided = self.pattern(nest, first) == Pattern::Strided;
        let padding = lengths.last().map_or(0, |row| i64::from(is_strided && row % 2 == 0));
        let mut tile = Tile { array, segment, uses, origin, lengths, padding, reuse: 0.0 };
        tile.reuse = reads / tile.elements() as f64;
        let long_loop = nest.coordinate(self.axes.len());
        let follows_chunks = sizes.len() == long_loop || first.moves_along(long_loop);
        let coalesces = is_strided && tile.reuse >= 1.0 && tile.lengths.last() > Some(&1);
        let pays = tile.reuse >= LEAST_REUSE || coalesces;
        (pays && follows_chunks && tile.elements() > 1).then_some(tile)
    }
}

/// The first has no tiles in shared memory.
pub fn candidates(model: &Model, gpu: &Gpu, nest: &Nest) -> Vec<Candidate> {
    let mut all = Vec::new();
    for axes in shapes(gpu, nest) {
        let plain = Candidate { axes, chunk: None };
        let variants = match nest.loops.reduces() {
            true => with_second_stage(gpu, nest, &plain).into_iter().collect(),
            false => with_tiles(model, gpu, nest, &plain),
        };
        all.push(plain);
        all.extend(variants);
    }
    all
}

/// Each loop of the grid along x, with as many threads as its iterations can use.
fn shapes(gpu: &Gpu, nest: &Nest) -> Vec<Vec<Axis>> {
    let grid = &nest.loops.grid;
    let axis = |grid_loop: usize, threads: i64| {
        let workgroups = if grid_loop < nest.loops.parallel { gpu.workgroups } else { 1 };
        Axis { grid_loop, threads, points: 1, workgroups }
    };
    let mut by_hand: Vec<_> =
        (0..grid.len()).filter_map(|at| Some((grid[at].grid_axis?, at))).collect();
    if by_hand.len() == grid.len() {
        by_hand.lean_sort();
        return vec![by_hand.into_iter().map(|(chosen, at)| axis(at, chosen.threads)).collect()];
    }
    let useful = |at: usize| {
        let count = nest.extents[at].as_constant().unwrap_or(gpu.threads).clamp(1, gpu.threads);
        (count as u64).next_power_of_two() as i64
    };
    let mut shapes = Vec::new();
    for x in (0..grid.len()).rev() {
        let order: Vec<usize> =
            [x].into_iter().chain((0..grid.len()).rev().filter(|&at| at != x)).collect();
        for width in [gpu.warp, gpu.threads] {
            let mut room = gpu.threads;
            let mut take = |(&at, most): (&usize, i64)| {
                let threads = useful(at).min(most).min(room);
                room /= threads;
                axis(at, threads)
            };
            let shape: Vec<Axis> =
                order.iter().zip([width, gpu.threads, 64]).map(&mut take).collect();
            if !shapes.contains(&shape) && (grid.len() > 1 || width == gpu.threads) {
                shapes.push(shape);
            }
        }
    }
    shapes
}

/// One workgroup then reduces a partial result of each, so there are as many as it has threads.
fn with_second_stage(gpu: &Gpu, nest: &Nest, plain: &Candidate) -> Option<Candidate> {
    let axes = plain
        .axes
        .iter()
        .map(|axis| Axis { workgroups: axis.threads.min(gpu.workgroups), ..*axis });
    (nest.loops.parallel == 0).then(|| Candidate { axes: axes.collect(), chunk: None })
}

fn with_tiles(model: &Model, gpu: &Gpu, nest: &Nest, plain: &Candidate) -> Vec<Candidate> {
    if nest.is_split || plain.axes.is_empty() {
        return Vec::new();
    }
    let chunk = Some((gpu.warp / 4).max(2));
    let mut all = vec![Candidate { chunk, ..plain.clone() }];
    let bytes = all[0].accumulators(nest).into_iter().map(|it| i64::from(model[it].element.bytes));
    let bytes: i64 = bytes.sum();
    let is_free = nest.loops.grid.iter().all(|member| member.grid_axis.is_none());
    let has_long_loop = nest.segments.iter().any(|segment| segment.long_loop.is_some());
    if let [x, y, ..] = plain.axes[..]
        && x.threads == gpu.warp
        && x.threads * y.threads == gpu.threads
        && is_free
        && has_long_loop
    {
        let width = 1 << gpu.threads.ilog2().div_ceil(2);
        for points in [2, 4, 8].into_iter().filter(|it| it * it * bytes <= gpu.accumulator_bytes) {
            let mut axes = plain.axes.clone();
            axes[0] = Axis { threads: width, points, ..x };
            axes[1] = Axis { threads: gpu.threads / width, points, ..y };
            all.push(Candidate { axes, chunk });
        }
    }
    all.retain(|candidate| !candidate.tiles(model, gpu, nest).is_empty());
    all
}
