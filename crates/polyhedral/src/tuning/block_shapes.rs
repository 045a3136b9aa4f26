//! The register tiles that suit a nest: which loops form their sides, and how long those can be.

use super::Tuner;
use super::block::{Block, Side};
use super::extent::Extent;
use super::innermost::GroupKind;
use super::nest::{Nest, arrays_of};
use super::shape::{Motion, Shape, Stream, is_long};
use super::stream::power_of_two_below;

/// Independent chains that keep the arithmetic units busy, and rows that have a register for
/// their address.
const CHAINS: i64 = scoplab_target::Machine::CHAINS;

impl Tuner<'_> {
    /// The candidates; the dependences may still forbid some.
    pub(super) fn blocks(&self, nest: &Nest) -> Vec<Block> {
        let runs = |&induction: &usize| nest.extent(induction).may_exceed(1);
        let accumulates =
            |&induction: &usize| nest.leads.iter().all(|s| s.accumulates_along(induction));
        let recurs = |&induction: &usize| {
            let is_serial =
                |shape: &Shape| nest.kind(induction, shape.statement) == Some(GroupKind::Serial);
            is_long(nest.extent(induction)) && nest.leads.iter().any(is_serial)
        };
        let reducing: Vec<usize> = nest.inductions().filter(runs).filter(accumulates).collect();
        let choices = match reducing.is_empty() {
            true => nest.inductions().filter(recurs).map(|induction| vec![induction]).collect(),
            false => vec![reducing.clone()],
        };
        // In a wavefront, the rows' branches would spoil each other's prediction.
        let branches = nest.streams().any(|stream| stream.element.is_some() && !stream.is_certain);
        let mut blocks = Vec::new();
        if reducing.is_empty() && self.options.vectorize && self.options.tile_size.is_none() {
            blocks.extend(self.transposition(nest));
        }
        for streaming in choices {
            let is_deep = streaming.iter().any(|&k| is_long(nest.extent(k)));
            let plain = Block { streaming, ..Block::default() };
            for induction in
                nest.inductions().rev().filter(runs).filter(|c| !plain.streaming.contains(c))
            {
                let is_parallel = nest.is_parallel(induction);
                if is_parallel && self.options.vectorize && nest.extent(induction).estimate() >= 4 {
                    blocks.extend(self.with_lanes(nest, &plain, induction));
                }
                if !is_parallel && reducing.is_empty() && self.options.vectorize {
                    blocks.extend(self.diagonal(nest, plain.streaming[0], induction));
                }
                if is_deep && (is_parallel || reducing.is_empty() && !branches) {
                    let rows = self.rows_alone(nest, &plain, induction);
                    blocks.extend(rows.map(|rows| Block {
                        rows: Some(rows),
                        is_wavefront: !is_parallel,
                        ..plain.clone()
                    }));
                }
            }
        }
        blocks
    }

    /// Lanes along the rows that are written, around a loop along the rows that are read.
    fn transposition(&self, nest: &Nest) -> Option<Block> {
        let along = |stream: &Stream| {
            nest.inductions().find(|&c| stream.motion[c] == Motion::Unit && is_long(nest.extent(c)))
        };
        let induction = nest.streams().filter(|stream| stream.is_written).find_map(along)?;
        let crossed = nest.streams().filter(|s| s.motion[induction].is_far()).find_map(along)?;
        // An iteration then writes a whole cache line.
        let vectors = (64 / i64::from(self.options.machine.vector_bytes())).min(2);
        (nest.is_transposing() && nest.is_parallel(induction)).then(|| Block {
            streaming: vec![crossed],
            lanes: Some(Side { induction, size: self.lanes(nest, induction, vectors) }),
            is_transposition: true,
            ..Block::default()
        })
    }

    fn rows_alone(&self, nest: &Nest, block: &Block, induction: usize) -> Option<Side> {
        let matrices = arrays_of(nest.streams().filter(|stream| stream.rank > 1)).len() as i64;
        let registers = 3 * i64::from(self.options.machine.vector_registers()) / 4;
        let most =
            (CHAINS / matrices.clamp(1, 2)).min(registers / held_elements(nest, block, induction));
        Some(Side {
            induction,
            size: rows_within(nest.extent(induction), power_of_two_below(most))?,
        })
    }

    /// With `induction` in lanes: the best first.
    fn with_lanes(&self, nest: &Nest, plain: &Block, induction: usize) -> Vec<Block> {
        let operands: Vec<&Stream> = nest
            .streams()
            .filter(|s| s.motion[induction] != Motion::Still && plain.streams_through(s))
            .collect();
        let is_gathered = operands.iter().any(|stream| stream.motion[induction] > Motion::Unit);
        let is_heavy = nest.leads.iter().any(|shape| shape.work.slow_operations > 0);
        let room = i64::from(self.options.machine.vector_registers())
            / 2
            / held_elements(nest, plain, induction);
        let vectors = power_of_two_below(room).min(if is_gathered || is_heavy { 2 } else { 4 });
        let lanes = Some(Side { induction, size: self.lanes(nest, induction, vectors) });
        let alone = Block { lanes, ..plain.clone() };

        let shared = |row: usize| -> Vec<&Stream> {
            operands.iter().copied().filter(|stream| stream.motion[row] == Motion::Still).collect()
        };
        let rows =
            nest.inductions().filter(|row| *row != induction && !plain.streaming.contains(row));
        let rows = rows.filter(|&row| !shared(row).is_empty() && nest.extent(row).may_exceed(1));
        let Some(row) = rows.max_by_key(|&row| (shared(row).len(), is_long(nest.extent(row))))
        else {
            return vec![alone];
        };
        let is_panel =
            is_long(nest.extent(row)) && shared(row).iter().any(|stream| stream.rank > 1);
        let panel = is_panel.then(|| Block { is_panel, ..alone.clone() });
        self.product(nest, plain, [row, induction], &shared(row))
            .into_iter()
            .chain(panel)
            .chain([alone])
            .collect()
    }

    /// Both sides. All rows use the `shared` operands, which differ from lane to lane.
    fn product(
        &self,
        nest: &Nest,
        plain: &Block,
        [row, induction]: [usize; 2],
        shared: &[&Stream],
    ) -> Option<Block> {
        let registers = i64::from(self.options.machine.vector_registers());
        let held = held_elements(nest, plain, induction);
        let is_wide = registers >= 32
            && held == 1
            && nest.extent(induction).estimate() >= 32 * self.width(nest);
        let lanes = self.lanes(nest, induction, if is_wide { 4 } else { 2 });
        let vectors = (lanes / self.width(nest)).max(1);
        // Two-operand instructions need more scratch registers.
        let scratch = if self.options.machine.vector_bytes() <= 16 { 4 } else { 2 };
        let spare = registers - scratch - vectors * shared.len() as i64;
        let addressed =
            nest.streams().filter(|s| !s.is_written && s.motion[row].is_far()).count() as i64;
        let size = rows_within(
            nest.extent(row),
            (spare / (vectors * held)).min(CHAINS / addressed.max(1)),
        )?;

        let is_dense = plain.streaming.iter().all(|&k| nest.extent(k) != Extent::Window);
        // Overlapping windows would grow in a copy, and short rows are as good as one.
        let is_in_order = |stream: &Stream| {
            let slides = plain.streaming.iter().any(|&k| stream.motion[k] == Motion::Unit);
            stream.motion[induction] == Motion::Unit
                && (slides || !nest.extent(induction).may_exceed(64))
        };
        let pays = is_dense && is_long(nest.extent(row));
        let packed =
            shared.iter().filter(|s| pays && s.is_certain && !s.is_written && !is_in_order(s));
        let packed: Vec<&&Stream> = packed.collect();
        let twins = nest.leads.iter().flat_map(|shape| &shape.streams);
        let packed = twins.filter(|stream| packed.iter().any(|known| known.is_twin_of(stream)));
        Some(Block {
            rows: Some(Side { induction: row, size }),
            lanes: Some(Side { induction, size: lanes }),
            packed: packed.flat_map(|stream| stream.accesses.clone()).collect(),
            ..plain.clone()
        })
    }
}

/// The elements for each iteration of `induction` that stay in registers through the streaming
/// loops; at least one.
fn held_elements(nest: &Nest, block: &Block, induction: usize) -> i64 {
    let held = nest.streams().filter(|s| {
        s.is_written && s.motion[induction] != Motion::Still && !block.streams_through(s)
    });
    held.count().max(1) as i64
}

/// At most `most` rows, and at least two. A short loop is cut into equal strips.
fn rows_within(extent: Extent, most: i64) -> Option<i64> {
    let divides = |size: &i64| {
        extent.bound().is_none_or(|iterations| iterations % size == 0 || iterations > 12 * size)
    };
    let best = (2..=most).rev().find(divides).filter(|size| 2 * size > most.min(extent.estimate()));
    best.or(Some(most.min(extent.estimate()))).filter(|&size| size >= 2)
}
