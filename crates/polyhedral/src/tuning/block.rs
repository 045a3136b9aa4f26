//! Register tiles: a few rows by a few vectors of results advance together through the *streaming*
//! loops, so that their chains of updates overlap and each loaded operand serves several.
//!
//! With both sides, cache tiles and a packed operand, this is the product of Goto and van de
//! Geijn. With rows alone it interleaves dot products or recurrences, and with lanes alone it is
//! outer-loop vectorization. Each result keeps the order of its operations.

use scoplab_presburger::Result;
use scoplab_target::Machine;

use super::Tuner;
use super::decision::{Decision, DecisionKind, listed};
use super::extent::Extent;
use super::innermost::GroupKind;
use super::layers::Layers;
use super::nest::Nest;
use super::shape::{Motion, Stream, is_long};
use super::stream::{CROSSED_WALKS, power_of_two_below};
use crate::model::AccessId;
use crate::tree::{Member, RegisterAxis, ScheduleTree};

/// Iterations of the streaming loops for each load and store of the accumulators. The rows'
/// operands for that many iterations stay in the level-1 cache.
const DEPTH: i64 = 256;
const PREFETCHED_ROWS: i64 = scoplab_target::Machine::PREFETCHED_ROWS;
/// The side of a cache tile that is transposed in registers.
const TRANSPOSED_TILE: i64 = 64;

#[derive(Clone, Copy)]
pub(super) struct Side {
    pub induction: usize,
    pub size: i64,
}

#[derive(Clone, Default)]
pub(super) struct Block {
    /// Outermost first; at least one.
    pub streaming: Vec<usize>,
    pub rows: Option<Side>,
    pub lanes: Option<Side>,
    pub packed: Vec<AccessId>,
    /// Each row or lane lags behind the one before it, on which it depends.
    pub is_wavefront: bool,
    /// Outer loops come back to the operands of one strip of lanes, so its loop goes outermost.
    pub is_panel: bool,
    /// Nothing accumulates: the streaming loop walks the rows that the lanes cross.
    pub is_transposition: bool,
}

impl Block {
    pub fn packs(&self, stream: &Stream) -> bool {
        stream.accesses.iter().any(|access| self.packed.contains(access))
    }

    pub fn streams_through(&self, stream: &Stream) -> bool {
        self.streaming.iter().any(|&induction| stream.motion[induction] != Motion::Still)
    }

    /// The side whose iterations lag behind each other.
    fn lagging(&self) -> Option<Side> {
        self.sides().next().filter(|_| self.is_wavefront)
    }

    fn sides(&self) -> impl Iterator<Item = Side> {
        self.rows.into_iter().chain(self.lanes)
    }
}

impl Tuner<'_> {
    pub(super) fn block(
        &self,
        nest: &Nest,
        block: &Block,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let is_side = |induction: usize| block.sides().any(|side| side.induction == induction);
        let rest = nest
            .by_stride(nest.inductions().filter(|c| !is_side(*c) && !block.streaming.contains(c)));
        let reuses_copy = |&induction: &usize| {
            let mut packed = nest.streams().filter(|stream| block.packs(stream));
            !block.packed.is_empty()
                && packed.all(|stream| stream.motion[induction] == Motion::Still)
        };
        let (inside, outside): (Vec<usize>, Vec<usize>) = rest.into_iter().partition(reuses_copy);
        let (hoisted, depth_tile) = self.depth_tile(nest, block);
        let (hoisted, streaming) = block.streaming.split_at(hoisted);
        let width_tile = self.width_tile(nest, block, depth_tile.is_some());

        let mut layers = Layers::new(nest.scope);
        let tile = |layers: &mut Layers, side: Option<Side>| match side {
            Some(Side { induction, size }) => {
                layers.push_tile(&nest.loops[induction], nest.loops[induction].tiles(size))
            }
            None => Ok(true),
        };
        let mut is_legal = tile(&mut layers, width_tile.filter(|_| block.is_panel))?;
        if let Some(rows) = block.lagging().filter(|_| self.options.threads) {
            // No loop is parallel, but the tiles of two of them can run in a wavefront.
            let strips = Side { size: 8 * rows.size, ..rows };
            let sides = match outside.last() {
                Some(&induction) => [Side { induction, size: 8 }, strips],
                None => [strips, Side { induction: streaming[0], size: 4 * DEPTH }],
            };
            for side in sides {
                tile(&mut layers, Some(side))?;
            }
        }
        is_legal &= layers.push_in_any_order(&nest.members(&outside))?.is_some();
        is_legal &= tile(&mut layers, width_tile.filter(|_| !block.is_panel))?;
        is_legal &= layers.push_in_any_order(&nest.members(hoisted))?.is_some();
        is_legal &= tile(&mut layers, depth_tile)?;
        if !block.packed.is_empty() {
            layers.pack(block.packed.clone());
        }
        is_legal &= layers.push_in_any_order(&nest.members(&inside))?.is_some();
        for (side, axis) in
            [(block.rows, RegisterAxis::Unrolled), (block.lanes, RegisterAxis::Lanes)]
        {
            if let Some(Side { induction, size }) = side {
                is_legal &= layers
                    .push_tile(&nest.loops[induction], nest.loops[induction].strips(size, axis))?;
            }
        }
        for &induction in streaming {
            let member = match block.lagging() {
                Some(rows) => {
                    Member::wavefront(&nest.loops[rows.induction], &nest.loops[induction])
                }
                None => nest.loops[induction].clone(),
            };
            is_legal &= layers.push_as(&member, nest.unrolling(induction))?;
        }
        if !is_legal {
            return Ok(None);
        }
        self.explain(nest, block, [width_tile, depth_tile], decisions);
        if let Some(rows) = block.rows
            && !layers.push(&nest.loops[rows.induction])?
        {
            return Ok(None);
        }
        match block.lanes {
            Some(side) if block.is_wavefront => self.close_diagonal(nest, side, layers, decisions),
            Some(Side { induction, size }) => {
                let lanes = |kind| if kind == GroupKind::Parallel { size } else { 1 };
                self.close(nest, induction, layers, lanes, decisions)
            }
            None => Ok(Some(layers.around(nest.body.clone()))),
        }
    }

    /// How many of the streaming loops go outside the strips whole, and the tile of the next.
    fn depth_tile(&self, nest: &Nest, block: &Block) -> (usize, Option<Side>) {
        let Some(lanes) = block.lanes.filter(|_| !block.is_panel && !block.is_wavefront) else {
            return (0, None);
        };
        let changes_rows = |stream: &Stream| {
            stream.motion[lanes.induction] == Motion::Unit
                && block.streaming.iter().any(|&k| stream.motion[k].is_far())
        };
        let mut room = match block.rows {
            Some(_) => self.options.tile_size.unwrap_or(DEPTH),
            None if block.is_transposition => TRANSPOSED_TILE,
            None if nest.extent(lanes.induction).may_exceed(lanes.size)
                && nest.streams().any(changes_rows)
                && !nest.streams().any(|stream| stream.motion[lanes.induction].is_far()) =>
            {
                PREFETCHED_ROWS
            }
            None => return (0, None),
        };
        for (position, &induction) in block.streaming.iter().enumerate().rev() {
            let extent = nest.extent(induction);
            if extent == Extent::Window || !is_long(extent) || !extent.may_exceed(room + room / 2) {
                room = (room / extent.estimate()).max(1);
            } else if room > 1 || position + 1 == block.streaming.len() {
                return (position, Some(Side { induction, size: power_of_two_below(room) }));
            } else {
                return (position + 1, None);
            }
        }
        (0, None)
    }

    /// The tile along the lanes: the operands that all rows share fill half of the cache.
    fn width_tile(&self, nest: &Nest, block: &Block, has_depth_tile: bool) -> Option<Side> {
        let Side { induction, size: lanes } = block.lanes?;
        let operands = nest.streams().filter(|stream| block.packs(stream)).count().max(1) as i64;
        let size = match self.options.tile_size {
            _ if block.is_panel => lanes,
            _ if block.is_transposition => TRANSPOSED_TILE,
            Some(size) if block.rows.is_some() => size,
            _ if block.rows.is_some() => power_of_two_below(
                i64::from(Machine::LEVEL_2_BYTES) / 2 / (DEPTH * operands * nest.bytes()),
            ),
            _ if self.options.threads && has_depth_tile => 2048 / nest.bytes(),
            _ => return None,
        };
        let size = (size / lanes).max(1) * lanes;
        nest.extent(induction).may_exceed(size).then_some(Side { induction, size })
    }

    fn explain(
        &self,
        nest: &Nest,
        block: &Block,
        tiles: [Option<Side>; 2],
        decisions: &mut Vec<Decision>,
    ) {
        let mut decide = |kind: DecisionKind, action: String, reason: String| {
            decisions.push(kind.on(&nest.scope.statements, action, reason));
        };
        let sizes = |sides: Vec<Side>| {
            listed(
                sides.iter().map(|side| format!("{} by {}", nest.name(side.induction), side.size)),
            )
        };
        let along = listed(block.streaming.iter().map(|&induction| nest.name(induction)));
        if tiles.iter().any(Option::is_some) {
            let reason = match block.rows {
                _ if self.options.tile_size.is_some() => "this size was asked for".to_owned(),
                Some(_) => format!(
                    "the operands that all rows share then fill at most half of a {} KiB cache",
                    i64::from(Machine::LEVEL_2_BYTES) >> 10
                ),
                None if block.is_transposition => CROSSED_WALKS.to_owned(),
                None if block.is_panel => {
                    "the outer loops come back to a panel of that many columns".to_owned()
                }
                None => "the hardware prefetches only a few rows at once".to_owned(),
            };
            decide(
                DecisionKind::Tile,
                format!("tile {}", sizes(tiles.into_iter().flatten().collect())),
                reason,
            );
        }
        if !block.packed.is_empty() {
            let arrays = listed(
                block.packed.iter().map(|&read| self.model[self.model[read].array].name.as_str()),
            );
            decide(
                DecisionKind::Pack,
                format!("pack {arrays}"),
                "every strip of rows reads the tile again, and reads a copy in order".to_owned(),
            );
        }
        let reason = format!(
            "that many results advance together along {along}, and fit in {} registers",
            self.options.machine.vector_registers()
        );
        decide(
            DecisionKind::Tile,
            format!("tile {} for registers", sizes(block.sides().collect())),
            reason,
        );
        if let Some(rows) = block.lagging() {
            decide(
                DecisionKind::Skew,
                format!("skew {along} by {}", nest.name(rows.induction)),
                "each row needs results of the row before, so it follows a step behind".to_owned(),
            );
        }
        if let Some(rows) = block.rows {
            let name = nest.name(rows.induction);
            let reason =
                "the rows' chains of operations overlap, and they share what they load".to_owned();
            decide(
                DecisionKind::UnrollAndJam,
                format!("unroll and jam {name} by {}", rows.size),
                reason,
            );
        }
    }
}
