//! Lanes across rows, with an inner loop that walks along them.
//!
//! The inner loop does as many iterations at a time as elements fit 16 bytes. Each row is then read
//! or written 16 bytes at once, and a transposition in registers turns rows into rounds.

use rustc_hash::FxHashSet;

use super::Widener;
use super::plan::Layout;
use super::values::Wide;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::stride;
use crate::rewrite::trip_count;

pub(super) const PIECE_BYTES: u32 = 16;
/// Rows at least this far apart do not meet within a few pieces.
const SHORTEST_ROW: u64 = 64;

/// An access of the inner loop that walks along its row.
pub(super) struct Walk<'a> {
    pub position: usize,
    pub access: &'a Access,
    pub is_backward: bool,
}

/// The iterations that take some walks through 16 bytes of each row.
pub(super) struct Group<'w> {
    walks: &'w [Walk<'w>],
    pub iterations: usize,
    /// For each walk: the pieces of the rows, and the parts of each iteration.
    progress: Vec<(Vec<Access>, Vec<Vec<Value>>)>,
}

impl<'w> Group<'w> {
    /// There is at least one walk, and all have elements of one size.
    pub fn new(walks: &'w [Walk<'w>]) -> Self {
        let iterations = (PIECE_BYTES / walks[0].access.element_bytes()) as usize;
        Group { walks, iterations, progress: vec![Default::default(); walks.len()] }
    }
}

impl<'a> Widener<'_, 'a> {
    /// Runs most iterations of an inner loop; gives the induction variable and the parameters for
    /// the others.
    pub(super) fn transposed_loop(
        &mut self,
        inner: &'a Loop,
        range @ (start, _, step): (Value, Value, i64),
        initial: &[Value],
        notes: &LoopNotes,
    ) -> Option<(Value, Vec<Value>)> {
        // Whole pieces of rows cannot be masked.
        let walks = self.walks(inner).filter(|_| self.mask.is_none())?;
        let group = PIECE_BYTES / walks.first()?.access.element_bytes();
        let (builder, stride) = (self.builder(), step.checked_mul(group.into())?);
        let count = trip_count(builder, range);
        let iterations = builder.with_bits(Opcode::And, count, -i64::from(group));
        let covered = builder.with_bits(Opcode::Multiply, iterations, step);
        let end = builder.binary(Opcode::Add, start, covered);
        let notes = LoopNotes { unrolled: Some(group), wanted_unroll: None, ..notes.clone() };
        let iterations = |this: &mut Self, first, values: &[Value]| {
            this.group_of_iterations(inner, &walks, first, values)
        };
        Some((
            end,
            self.guarded_counted(
                (start, end, stride),
                initial,
                &Writes::of(inner),
                &notes,
                iterations,
            ),
        ))
    }

    fn walks(&self, inner: &'a Loop) -> Option<Vec<Walk<'a>>> {
        let (induction, body) = (inner.induction()?, self.plan.old);
        let mut moving: FxHashSet<Value> = inner.own_values().collect();
        let mut walks: Vec<Walk> = Vec::new();
        for (position, node) in inner.body.nodes.iter().enumerate() {
            let op = node.results().first().and_then(|&value| body.op(value));
            if op.is_none_or(|op| op.operands.iter().any(|operand| moving.contains(operand))) {
                moving.extend(node.results());
            }
            let Some(access) = node.access() else { continue };
            let size = access.element_bytes();
            let along =
                stride(body, access.base, induction, &|value| !moving.contains(&value), &mut 200);
            if self.plan.layout(access) == Layout::Scattered
                && access.mask.is_none()
                && along.is_some_and(|along| along.unsigned_abs() == size.into())
                && access.narrow.is_none()
                && self.lanes * size >= PIECE_BYTES
                && walks.first().is_none_or(|first| first.access.element_bytes() == size)
            {
                walks.push(Walk { position, access, is_backward: along < Some(0) });
            }
        }
        walks.retain(|walk| self.can_move(walk, &inner.body));
        (!inner.body.has_loop()).then_some(walks)
    }

    /// Whether a load may come some iterations early, or a store late: no load may read what a
    /// store of the loop wrote. Lanes that walk along rows of their own do not meet.
    fn can_move(&self, walk: &Walk, body: &Region) -> bool {
        let is_store = |node: &Node| matches!(node.kind, NodeKind::Store(..));
        let own = &body.nodes[walk.position];
        let has_long_rows =
            self.plan.stride(walk.access.base).is_none_or(|row| row.unsigned_abs() >= SHORTEST_ROW);
        let may_conflict = |node: &Node| {
            (is_store(own) || is_store(node))
                && node.access().is_some_and(|other| other.origin.may_overlap(walk.access.origin))
        };
        let is_harmless = |(position, node): (usize, &Node)| {
            let Some(other) = node.access().filter(|_| may_conflict(node)) else {
                return !node.regions().any(|region| region.any_node(&may_conflict));
            };
            let ((load, read), (store, written)) = match is_store(own) {
                true => ((position, other), (walk.position, walk.access)),
                false => ((walk.position, walk.access), (position, other)),
            };
            let ahead = (i64::from(read.offset) - i64::from(written.offset))
                * if walk.is_backward { -1 } else { 1 };
            let reads_first = is_store(own) != is_store(node)
                && (read.base, read.ty, read.narrow) == (written.base, written.ty, written.narrow)
                && (i64::from(load > store)..=PIECE_BYTES.into()).contains(&ahead);
            has_long_rows && (position == walk.position || reads_first)
        };
        self.plan.is_affine(walk.access.base) && body.nodes.iter().enumerate().all(is_harmless)
    }

    fn group_of_iterations(
        &mut self,
        inner: &'a Loop,
        walks: &[Walk],
        first: Value,
        values: &[Value],
    ) -> Vec<Value> {
        let Some(induction) = inner.induction() else { return values.to_vec() };
        let (mut group, mut values) = (Group::new(walks), values.to_vec());
        for iteration in 0..group.iterations {
            let value =
                self.builder().with_bits(Opcode::Add, first, induction.step * iteration as i64);
            self.copier.set(induction.value, value);
            self.set_flat(&inner.parameters, &values);
            for (position, node) in inner.body.nodes.iter().enumerate() {
                self.node_of_group(&mut group, iteration, position, node);
            }
            values = self.flat(inner.body.exit.values(), &inner.parameters);
        }
        values
    }

    /// A walk loads in the first iteration of a group, and stores in the last.
    pub(super) fn node_of_group(
        &mut self,
        group: &mut Group,
        iteration: usize,
        position: usize,
        node: &'a Node,
    ) {
        let Some(index) = group.walks.iter().position(|walk| walk.position == position) else {
            return self.node(node);
        };
        let (walk, (rows, iterations)) = (&group.walks[index], &mut group.progress[index]);
        self.builder().span = node.span;
        if iteration == 0 {
            *rows = self.row_pieces(walk);
        }
        if let NodeKind::Store(_, stored) = node.kind {
            iterations.push(self.data(stored));
            if iteration == group.iterations - 1 {
                self.store_rows(walk, rows, iterations);
            }
        } else {
            if iteration == 0 {
                *iterations = self.load_rows(walk, rows);
            }
            self.set(node.results()[0], Wide::data(iterations[iteration].clone()));
        }
    }

    /// What each lane touches in the group of iterations that starts now.
    fn row_pieces(&mut self, walk: &Walk) -> Vec<Access> {
        let size = walk.access.element_bytes();
        let ty = walk.access.ty.with_lanes((PIECE_BYTES / size) as u8);
        let offset =
            walk.access.offset - if walk.is_backward { (PIECE_BYTES - size) as i32 } else { 0 };
        (0..self.lanes)
            .map(|lane| Access {
                ty,
                offset,
                ..self.location(walk.access, Layout::Scattered, lane)
            })
            .collect()
    }

    /// Gives the parts of each iteration.
    fn load_rows(&mut self, walk: &Walk, rows: &[Access]) -> Vec<Vec<Value>> {
        let pieces: Vec<Value> = rows.iter().map(|&row| self.builder().load(row)).collect();
        let mut iterations = self.columns(&pieces);
        if walk.is_backward {
            iterations.reverse();
        }
        iterations
    }

    /// From one piece for each lane, to the parts of each of their elements.
    pub(super) fn columns(&mut self, pieces: &[Value]) -> Vec<Vec<Value>> {
        let ty = self.builder().ty(pieces[0]);
        let (group, lanes) = (usize::from(ty.lanes), self.part_type(ty.scalar).lanes);
        let (builder, mut columns) = (self.builder(), vec![Vec::new(); group]);
        for pieces in pieces.chunks(lanes.into()) {
            let stack = |first: usize| {
                builder.concatenate(&Vec::from_iter(pieces[first..].iter().step_by(group).copied()))
            };
            let stacked = (0..group).map(stack).collect();
            columns
                .iter_mut()
                .zip(transpose(builder, stacked))
                .for_each(|(parts, part)| parts.push(part));
        }
        columns
    }

    fn store_rows(&mut self, walk: &Walk, rows: &[Access], iterations: &mut [Vec<Value>]) {
        if walk.is_backward {
            iterations.reverse();
        }
        let (group, lanes) = (rows[0].ty.lanes, self.part_type(rows[0].ty.scalar).lanes);
        let builder = self.builder();
        for (part, rows) in rows.chunks(lanes.into()).enumerate() {
            let stacked = transpose(builder, iterations.iter().map(|parts| parts[part]).collect());
            for (first, stack) in stacked.into_iter().enumerate() {
                let pieces = builder.split(stack, group);
                rows[first..]
                    .iter()
                    .step_by(group.into())
                    .zip(pieces)
                    .for_each(|(&row, piece)| builder.store(row, piece));
            }
        }
    }
}

/// Transposes the square that lies in each 16 bytes of two or four vectors.
pub(super) fn transpose(builder: &mut Builder, mut vectors: Vec<Value>) -> Vec<Value> {
    let half = vectors.len() / 2;
    for _ in 0..vectors.len().ilog2() {
        let pair = |position: usize| {
            builder.binary(
                Opcode::Interleave(position as u8 % 2),
                vectors[position / 2],
                vectors[position / 2 + half],
            )
        };
        vectors = (0..vectors.len()).map(pair).collect();
    }
    vectors
}
