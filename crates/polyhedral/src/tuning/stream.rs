//! A nest with one loop innermost, in cache tiles if it comes back to more data than a cache holds.

use scoplab_lean::LeanCollect;
use scoplab_presburger::Result;
use scoplab_target::Machine;

use super::Tuner;
use super::decision::{Decision, DecisionKind, listed};
use super::innermost::GroupKind;
use super::layers::Layers;
use super::nest::{Nest, arrays_of};
use super::shape::{Motion, Stream, is_long};
use crate::model::Model;
use crate::scheduler::shifted_forwards;
use crate::tree::{Member, ScheduleTree};

/// The side of a tile that is walked along rows and along columns.
const SQUARE_TILE: i64 = 32;
/// Shorter rows spend too much of their time in remainders and prefetch misses.
const ROW_BYTES: i64 = 2048;
/// A tile of a one-dimensional sweep stays in the level-1 cache.
const LINE_TILE_BYTES: i64 = 16 << 10;
/// Twice the points by which a stencil may reach sideways in one time step.
const STEEPEST_CONE: i64 = 16;

pub(super) const CROSSED_WALKS: &str = "one array is walked along rows and another along columns";

/// A size for some of the loops, and why.
struct Tiling {
    sizes: Vec<(usize, i64)>,
    reason: String,
}

impl Tuner<'_> {
    pub(super) fn stream(
        &self,
        nest: &Nest,
        innermost: usize,
        in_lanes: bool,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let statements = &nest.scope.statements;
        let outer = nest.by_stride(nest.inductions().filter(|&induction| induction != innermost));
        let mut layers = Layers::new(nest.scope);
        if let Some(Tiling { sizes, reason }) = self.tiling(nest, &outer, innermost, in_lanes)? {
            let diamonds = self.diamonds(nest, &sizes, &mut layers, decisions)?;
            for &(induction, size) in &sizes[diamonds..] {
                layers.push_tile(&nest.loops[induction], nest.loops[induction].tiles(size))?;
            }
            let text =
                |&(induction, size): &(usize, i64)| format!("{} by {size}", nest.name(induction));
            let action = format!("tile {}", listed(sizes[diamonds..].iter().map(text)));
            let decision = DecisionKind::Tile.on(statements, action, reason);
            decisions.extend((sizes.len() > diamonds).then_some(decision));
        }
        if layers.push_in_any_order(&nest.members(&outer))?.is_none() {
            return Ok(None);
        }
        if !outer.is_empty() && !nest.is_source_innermost(self.model, innermost) {
            let action = format!("move {} innermost", nest.name(innermost));
            let reason = "its accesses have the shortest strides, or its iterations wait least for each other";
            decisions.push(DecisionKind::Interchange.on(statements, action, reason));
        }
        let is_small = nest.leads.iter().map(|shape| shape.work.operations).sum::<u32>() <= 6;
        let lanes = |kind| match kind {
            _ if !in_lanes || nest.extent(innermost).estimate() < 4 => 1,
            // Several partial sums hide the latency of the update.
            GroupKind::Reduction => self.lanes(nest, innermost, 4),
            _ if is_small && self.options.machine.vector_bytes() <= 32 => {
                self.lanes(nest, innermost, 2)
            }
            _ => self.lanes(nest, innermost, 1),
        };
        self.close(nest, innermost, layers, lanes, decisions)
    }

    /// For threads, tiles the time loop and the skewed loop inside it along both sides of the cone
    /// of dependences. All tiles of a row can then start at once (Bandishti, Pananilath and
    /// Bondhugula, "Tiling stencil computations to maximize parallelism"). Returns how many of
    /// the sizes it has dealt with.
    fn diamonds(
        &self,
        nest: &Nest,
        sizes: &[(usize, i64)],
        layers: &mut Layers,
        decisions: &mut Vec<Decision>,
    ) -> Result<usize> {
        let (true, &[(time, _), (space, size), ..]) = (self.options.threads, sizes) else {
            return Ok(0);
        };
        let (time, rising, live) = (&nest.loops[time], &nest.loops[space], &nest.scope.live);
        if live.is_coincident(time)? || live.is_coincident(rising)? {
            return Ok(0);
        }
        for slope in 1..=STEEPEST_CONE {
            let rows = rising.schedule.iter().map(|(&id, row)| (id, time.of(id) * slope - row));
            let name = format!("{}_mirrored", rising.name);
            let Some(rows) = shifted_forwards(live, &Member::new(&name, rows.lean_collect()))?
            else {
                continue;
            };
            let falling = Member::new(name, rows);
            // A diamond has half the area of the square around it.
            let size = if self.options.tile_size.is_some() { size } else { 2 * size };
            for side in [&falling, rising] {
                layers.push_tile(side, side.tiles(size))?;
            }
            let action = format!("tile {} and {} in diamonds of {size}", time.name, rising.name);
            let reason = "all the tiles of a row can then run on threads at once";
            decisions.push(DecisionKind::Tile.on(&nest.scope.statements, action, reason));
            return Ok(2);
        }
        Ok(0)
    }

    fn tiling(
        &self,
        nest: &Nest,
        outer: &[usize],
        innermost: usize,
        in_lanes: bool,
    ) -> Result<Option<Tiling>> {
        let mut free = Vec::new();
        for &induction in outer.iter().chain([&innermost]) {
            if is_long(nest.extent(induction))
                && nest.scope.live.is_forward(&nest.loops[induction])?
            {
                free.push(induction);
            }
        }
        if free.len() < 2 || !self.options.tile {
            return Ok(None);
        }
        let square = |size: i64, reason: &str| Tiling {
            sizes: free.iter().map(|&induction| (induction, size)).collect(),
            reason: reason.to_owned(),
        };
        let mut tiling = match self.options.tile_size {
            Some(size) => square(size.max(1), "this size was asked for"),
            None if nest.is_transposing() => square(SQUARE_TILE, CROSSED_WALKS),
            None => match self.for_reuse(nest, &free, innermost).filter(|_| in_lanes) {
                Some(tiling) => tiling,
                None if self.options.force => square(SQUARE_TILE, "tiling was forced"),
                None => return Ok(None),
            },
        };
        tiling.sizes.retain(|&(induction, size)| nest.extent(induction).may_exceed(size));
        Ok((!tiling.sizes.is_empty()).then_some(tiling))
    }

    /// Tiles with long rows, whose data fills half of the cache.
    fn for_reuse(&self, nest: &Nest, free: &[usize], innermost: usize) -> Option<Tiling> {
        let long = nest.inductions().filter(|&induction| is_long(nest.extent(induction))).count();
        let is_reused = |stream: &&Stream| (1..long).contains(&stream.rank);
        let rank = nest.streams().filter(is_reused).map(|stream| stream.rank).max()?;
        // A reused vector matters little beside a matrix that streams past it.
        if rank == 1 && nest.streams().any(|stream| stream.rank > 1) {
            return None;
        }
        let arrays = arrays_of(nest.streams().filter(|stream| stream.rank >= rank));
        let element_bytes = nest.bytes() * arrays.len() as i64;
        let (mut others, mut sizes) = (free.to_vec(), Vec::new());
        others.retain(|&induction| induction != innermost);
        let row = match rank {
            1 => power_of_two_below(LINE_TILE_BYTES / element_bytes),
            2 => ROW_BYTES / nest.bytes(),
            // Volumes have short rows, which are better left whole.
            _ => nest.extent(innermost).estimate(),
        };
        let rows = (i64::from(Machine::LEVEL_2_BYTES) / 2 / (element_bytes * row)).max(1);
        let mut side: i64 = 64;
        while side > 4 && side.saturating_pow(rank as u32 - 1) > rows {
            side /= 2;
        }
        sizes.extend(
            others.iter().map(|&induction| (induction, side.min(if rank == 1 { 64 } else { 32 }))),
        );
        if rank <= 2 && free.contains(&innermost) {
            sizes.push((innermost, row));
        }
        let names = listed(arrays.iter().map(|&array| self.model[array].name.as_str()));
        let reason = format!(
            "the nest comes back to {names}; a tile's part stays in the cache, in rows of about \
             {row} elements that keep the vector loop long"
        );
        Some(Tiling { sizes, reason })
    }
}

impl Nest<'_> {
    /// Whether the largest streams disagree on which loop walks their rows.
    pub(super) fn is_transposing(&self) -> bool {
        let is_matrix =
            |stream: &&Stream| stream.rank >= 2 && stream.motion.contains(&Motion::Unit);
        let crosses = |induction: usize| {
            let along = || self.streams().filter(is_matrix).map(|stream| stream.motion[induction]);
            is_long(self.extent(induction))
                && along().any(|m| m == Motion::Unit)
                && along().any(Motion::is_far)
        };
        self.inductions().filter(|&induction| crosses(induction)).count() >= 2
    }

    /// Whether the loop is the innermost of the source for the leading statements.
    pub(super) fn is_source_innermost(&self, model: &Model, induction: usize) -> bool {
        self.leads.iter().all(|shape| {
            let last = model[shape.statement].depth().checked_sub(1);
            self.loops[induction].of(shape.statement).last_dimension() == last
        })
    }
}

pub(super) fn power_of_two_below(value: i64) -> i64 {
    1 << value.max(1).ilog2()
}
