//! A way to run a perfect nest, as plain data, and the tree that it stands for.
//!
//! In a register tile, a few rows by a few vectors of results advance together through the
//! *streaming* loops, so that their chains of updates overlap and each loaded operand serves
//! several. With both sides, cache tiles and a packed operand, this is the product of Goto and van
//! de Geijn. Lanes alone are outer-loop vectorization. Each result keeps the order of its operations.

use scoplab_presburger::Result;

use super::Tuner;
use super::decision::{Decision, DecisionKind, listed};
use super::innermost::GroupKind;
use super::layers::Layers;
use super::nest::Nest;
use crate::model::AccessId;
use crate::tree::{Member, RegisterAxis, ScheduleTree};

/// Some iterations of a loop of the nest.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Side {
    pub axis: usize,
    pub size: i64,
}

#[derive(Clone, PartialEq)]
pub(super) enum Level {
    /// In this order, as far as the dependences allow.
    Loops(Vec<usize>),
    Tile(Side),
    Pack(Vec<AccessId>),
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Candidate {
    /// From the outside in.
    pub outer: Vec<Level>,
    /// Unrolled and jammed.
    pub rows: Option<Side>,
    /// Reads that each strip of rows packs.
    pub packed_rows: Vec<AccessId>,
    /// Outermost first. Without any, there is no register tile.
    pub streaming: Vec<usize>,
    /// The innermost loop, which is scalar with a size of 1.
    pub lanes: Option<Side>,
    /// Each row or lane lags behind the one before it, on which it depends.
    pub is_skewed: bool,
}

impl Candidate {
    pub fn sides(&self) -> impl Iterator<Item = Side> {
        self.rows.into_iter().chain(self.lanes)
    }

    pub fn lagging(&self) -> Option<Side> {
        self.sides().next().filter(|_| self.is_skewed)
    }

    fn tiles(&self) -> impl Iterator<Item = Side> {
        self.outer
            .iter()
            .filter_map(|it| if let Level::Tile(side) = it { Some(*side) } else { None })
    }
}

impl Tuner<'_> {
    /// `None` if the layers refuse a loop.
    pub(super) fn build(
        &self,
        nest: &Nest,
        candidate: &Candidate,
        mut layers: Layers,
        decisions: &mut Vec<Decision>,
    ) -> Result<Option<ScheduleTree>> {
        let (loops, is_plain) = (&nest.loops, candidate.streaming.is_empty());
        let mut levels = &candidate.outer[..];
        if let [Level::Tile(time), Level::Tile(space), rest @ ..] = levels
            && is_plain
            && let Some(decision) =
                self.diamonds(&loops[time.axis], &loops[space.axis], space.size, &mut layers)?
        {
            decisions.push(decision);
            levels = rest;
        }
        for level in levels {
            let is_legal = match level {
                Level::Loops(axes) => {
                    layers.push_in_any_order(axes.iter().map(|&it| &loops[it]))?
                }
                &Level::Tile(Side { axis, size }) => layers.push_tile(&loops[axis], size, None)?,
                Level::Pack(reads) => layers.pack(reads.clone()),
            };
            if !is_legal {
                return Ok(None);
            }
        }
        let mut is_legal = true;
        let lanes = candidate.lanes.filter(|_| !is_plain);
        for (side, role) in [(candidate.rows, RegisterAxis::Unrolled), (lanes, RegisterAxis::Lanes)]
        {
            if let Some(Side { axis, size }) = side {
                is_legal = is_legal && layers.push_tile(&loops[axis], size, Some(role))?;
            }
            if role == RegisterAxis::Unrolled && !candidate.packed_rows.is_empty() {
                layers.pack(candidate.packed_rows.clone());
            }
        }
        for &axis in &candidate.streaming {
            let member = match candidate.lagging() {
                Some(side) => Member::wavefront(&loops[side.axis], &loops[axis]),
                None => loops[axis].clone(),
            };
            is_legal =
                is_legal && layers.push(&Member { execution: nest.unrolling(axis), ..member })?;
        }
        if !is_legal || !candidate.rows.map_or(Ok(true), |rows| layers.push(&loops[rows.axis]))? {
            return Ok(None);
        }
        match candidate.lanes {
            None => Ok(Some(layers.around(nest.body.clone()))),
            Some(side) if candidate.is_skewed => self.close_diagonal(nest, side, layers, decisions),
            Some(Side { axis, size }) => {
                let lanes = |kind| match kind {
                    // Several partial sums hide the latency of the update.
                    GroupKind::Reduction if is_plain && size > 1 => self.lanes(nest, axis, 4),
                    _ if is_plain || kind == GroupKind::Parallel => size,
                    _ => 1,
                };
                self.close(nest, axis, layers, lanes, decisions)
            }
        }
    }

    /// All but the decisions on the innermost loop, which building makes.
    pub(super) fn explain(
        &self,
        nest: &Nest,
        it: &Candidate,
        tree: &ScheduleTree,
    ) -> Vec<Decision> {
        let mut decisions = Vec::new();
        let mut decide = |kind: DecisionKind, action: String, reason: &str| {
            decisions.push(kind.on(&nest.scope.statements, action, reason));
        };
        let by = |side: Side| format!("{} by {}", nest.name(side.axis), side.size);
        let is_diamond =
            tree.members().iter().any(|member| member.name.ends_with("_mirrored_tile"));
        let tiles = listed(it.tiles().skip(if is_diamond { 2 } else { 0 }).map(by));
        if !tiles.is_empty() {
            let reason = match self.options.tile_size {
                Some(_) => "this size was asked for",
                None if nest.is_transposing() => {
                    "one array is walked along rows and another along columns"
                }
                None if self.options.force => "tiling was forced, and these sizes are the cheapest",
                None => "the data of a tile then come from memory in order, and stay in the cache",
            };
            decide(DecisionKind::Tile, format!("tile {tiles}"), reason);
        }
        let shared = it
            .outer
            .iter()
            .filter_map(|it| if let Level::Pack(reads) = it { Some(reads) } else { None });
        let shared = shared
            .map(|it| (it, "every strip of rows reads the tile again, and reads a copy in order"));
        let own = (
            &it.packed_rows,
            "the copy has its constant factor, which no register tile then multiplies by",
        );
        for (reads, reason) in shared.chain([own]).filter(|it| !it.0.is_empty()) {
            let arrays = listed(reads.iter().map(|&read| &self.model[self.model[read].array].name));
            decide(DecisionKind::Pack, format!("pack {arrays}"), reason);
        }
        let along = listed(it.streaming.iter().map(|&axis| nest.name(axis)));
        if !along.is_empty() {
            let registers = self.options.machine.vector_registers();
            let reason = format!(
                "that many results advance together along {along}, and fit in {registers} registers"
            );
            let action = format!("tile {} for registers", listed(it.sides().map(by)));
            decide(DecisionKind::Tile, action, &reason);
        } else if let Some(Side { axis, .. }) = it.lanes
            && nest.loops.len() > 1
            && !nest.is_source_innermost(self.model, axis)
        {
            let reason = "its accesses have the shortest strides, or its iterations wait least for each other";
            decide(
                DecisionKind::Interchange,
                format!("move {} innermost", nest.name(axis)),
                reason,
            );
        }
        if let Some(side) = it.lagging() {
            let reason =
                "each row needs results of the row before, so it follows one iteration behind";
            decide(DecisionKind::Skew, format!("skew {along} by {}", nest.name(side.axis)), reason);
        }
        if let Some(rows) = it.rows {
            let reason = "the rows' chains of operations overlap, and they share what they load";
            decide(DecisionKind::UnrollAndJam, format!("unroll and jam {}", by(rows)), reason);
        }
        decisions
    }
}
