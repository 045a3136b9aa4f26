//! A loop that moves a diagonal of lanes through tables, as in dynamic programs.
//!
//! Each lane fills a row, a step behind the lane before it. What the last few iterations stored
//! stays in registers, and slides by a lane to stand for the row above. Only the first lane reads
//! that row from memory. Stores wait until they can write 16 bytes of each row.

use scoplab_ir::CompareOp;

use super::Widener;
use super::plan::{Layout, Plan};
use super::tables::{Front, SHORTEST_ROW, Tables};
use super::transpose::{Group, PIECE_BYTES};
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, trip_count};

/// How a load gets its value in one iteration.
pub(super) struct Forwarded {
    /// What the lanes stored.
    parts: Vec<Value>,
    /// The lanes that this slides by.
    rows: u32,
    /// A location that exists, to be read where a condition skips the load.
    stand_in: Access,
}

/// For each table, the parts that the last iterations stored, the latest first.
type History = Vec<Vec<Vec<Value>>>;

/// The inner loop, if its lanes lie across the rows that `outer` fills. It has no plan of its own.
pub(in crate::vectorize) fn diagonal<'a>(body: &Body, outer: &'a Loop) -> Option<&'a Loop> {
    let inner = Front::of(outer)?.inner;
    let fills_rows = |node: &Node| {
        let NodeKind::Store(access, _) = &node.kind else { return false };
        let is_along = |repeated| {
            body.rate_in(repeated, access).as_constant().map(i64::abs)
                == Some(access.bytes().into())
        };
        is_along(outer) && !is_along(inner)
    };
    inner.body.any_node(&fills_rows).then_some(inner)
}

/// Gives the plan of the inner loop, and the results of the outer.
pub(in crate::vectorize) fn wavefront<'a>(
    copier: &mut Copier<'a>,
    outer: &'a Loop,
) -> Option<(Plan<'a>, Vec<Value>)> {
    let front = Front::of(outer)?;
    let (lanes, range) = (copier.range(&front.lane), copier.range(&front.iteration));
    let count = copier.builder.body.difference(lanes.1, lanes.0).as_constant()?;
    let tables = Tables::of(copier, &front)?;
    let recalled: Vec<&Node> = tables.recalls.iter().map(|recall| recall.load).collect();
    let plan = Plan::of_marked(copier.old, front.inner, copier.builder.target, &recalled).ok()?;
    if count != plan.lanes.into()
        || !plan.masks_cheaply(plan.lanes)
        || plan.lanes * tables.tables[0].access.bytes() < PIECE_BYTES
    {
        return None;
    }
    let (span, writes) = (copier.builder.span, Writes::of(outer));
    let middle = first_in_lanes(&mut copier.builder, &tables, range);
    let notes = LoopNotes { remainder: true, ..outer.notes.clone() };
    copier.counted((range.0, middle, 1), &[], writes, notes, |copier, iteration, _| {
        scalar_iteration(copier, &front, iteration)
    });
    copier.builder.span = span;
    let runs = copier.builder.compare(CompareOp::Less, middle, range.1);
    let results = copier.when(runs, &[], |copier| {
        let mut widener = Widener::new(copier, &plan, plan.lanes, lanes.0);
        widener.sweep(&front, &tables, middle, range.1);
        Vec::new()
    });
    Some((plan, results))
}

/// The iteration from which whole groups run to the end. Those before it, of which there is at
/// least one, run without lanes and store what the first group reads.
fn first_in_lanes(builder: &mut Builder, tables: &Tables, range: (Value, Value, i64)) -> Value {
    let lag = tables.tables.iter().map(|table| table.lag).max().unwrap_or(1);
    let (count, none) = (trip_count(builder, range), builder.long(0));
    let count = builder.with_bits(Opcode::Subtract, count, lag as i64);
    let count = builder.binary(Opcode::Max, count, none);
    let mut count = builder.with_bits(Opcode::And, count, -tables.iterations_in_group());
    for table in &tables.tables {
        let row = builder.evaluate_polynomial(table.row());
        let negated = builder.binary(Opcode::Subtract, none, row);
        let length = builder.binary(Opcode::Max, row, negated);
        let is_long = builder.compare_bits(CompareOp::GreaterEqual, length, SHORTEST_ROW);
        count = builder.select(is_long, count, none);
    }
    builder.binary(Opcode::Subtract, range.1, count)
}

fn scalar_iteration<'a>(
    copier: &mut Copier<'a>,
    front: &Front<'a>,
    iteration: Value,
) -> Vec<Value> {
    let (inner, range) = (front.inner, copier.range(&front.lane));
    copier.set(front.iteration.value, iteration);
    copier.nodes(front.prefix);
    let notes = LoopNotes { wanted_lanes: None, remainder: true, ..inner.notes.clone() };
    copier.counted(range, &[], Writes::of(inner), notes, |copier, lane, _| {
        copier.iteration(inner, lane, &[])
    })
}

impl<'a> Widener<'_, 'a> {
    fn sweep(&mut self, front: &Front<'a>, tables: &Tables<'a>, start: Value, end: Value) {
        let (mut history, mut stand_ins) = (History::new(), Vec::new());
        for table in &tables.tables {
            let stored = |lag| self.stored_before(front, table.access, start, lag);
            history.push((1..=table.lag).map(stored).collect());
            stand_ins.push(self.earlier_location(front, table.access, start, 1, 0));
        }
        let initial = history.concat().concat();
        let iterations = tables.iterations_in_group();
        let notes = LoopNotes {
            lanes: Some(self.lanes),
            unrolled: Some(iterations as u32),
            wanted_unroll: None,
            ..front.outer.notes.clone()
        };
        let group = |this: &mut Self, first, kept: &[Value]| {
            history.iter_mut().flatten().flatten().zip(kept).for_each(|(part, &kept)| *part = kept);
            let mut group = Group::new(&tables.walks);
            for iteration in 0..group.iterations {
                let induction = this.builder().with_bits(Opcode::Add, first, iteration as i64);
                this.copier.set(front.iteration.value, induction);
                this.recall(tables, &history, &stand_ins);
                this.copier.nodes(front.prefix);
                let nodes = front.inner.body.nodes.iter().enumerate();
                for (position, node) in nodes.filter(|entry| !tables.is_overwritten(entry.0)) {
                    this.node_of_group(&mut group, iteration, position, node);
                }
                for (table, iterations) in tables.tables.iter().zip(&mut history) {
                    iterations.insert(0, this.data(table.stored));
                    iterations.pop();
                }
            }
            history.concat().concat()
        };
        self.counted((start, end, iterations), &initial, Writes::of(front.outer), notes, group);
    }

    fn earlier_location(
        &mut self,
        front: &Front<'a>,
        access: &Access,
        start: Value,
        lag: usize,
        lane: u32,
    ) -> Access {
        let builder = &mut self.copier.builder;
        let iteration = builder.with_bits(Opcode::Subtract, start, lag as i64);
        let lane = builder.with_bits(Opcode::Add, self.induction, lane.into());
        front
            .location(self.copier, access, iteration, lane)
            .expect("a table's address follows from the induction variables")
    }

    fn stored_before(
        &mut self,
        front: &Front<'a>,
        access: &Access,
        start: Value,
        lag: usize,
    ) -> Vec<Value> {
        self.gather(access.ty.scalar, |this, lane| {
            let location = this.earlier_location(front, access, start, lag, lane);
            this.builder().load(location)
        })
    }

    fn recall(&mut self, tables: &Tables, history: &History, stand_ins: &[Access]) {
        for recall in &tables.recalls {
            let parts = history[recall.table][recall.lag - 1].clone();
            let forwarded =
                Forwarded { parts, rows: recall.rows, stand_in: stand_ins[recall.table] };
            self.forwarded.insert(recall.load.results()[0], forwarded);
        }
    }

    pub(super) fn load_forwarded(&mut self, access: &Access, forwarded: Forwarded) -> Vec<Value> {
        let Forwarded { mut parts, rows, stand_in } = forwarded;
        for lane in (0..rows).rev() {
            let mut location = self.location(access, Layout::Scattered, lane);
            if let Some(mask) = self.mask.clone() {
                location = self.where_active(&mask, lane, location, stand_in);
            }
            let edge = self.builder().load(location);
            let before = [&self.splat(edge)[..1], &parts[..parts.len() - 1]].concat();
            parts = self.lanewise(Opcode::Slide, access.ty.scalar, &[&before, &parts]);
        }
        parts
    }
}
