//! Gives a stencil's loads in whole cache lines (after Eichenberger, Wu and O'Brien).
//!
//! A vector of 64 bytes that is not aligned lies in two lines, and takes several times as long to
//! load. So each row is loaded once, in aligned vectors that are handed on to the next iteration, and
//! shuffles cut the vectors out of those. Each line that is loaded holds a byte that the source reads.

use scoplab_ir::CompareOp;
use scoplab_lean::LeanSort;
use scoplab_target::Operation;

use crate::Machine;
use crate::build::{Builder, Emit, Writes};
use crate::low::*;
use crate::rewrite::{Copier, Inside, stride};

const LINE: i32 = Machine::CACHE_LINE_BYTES as i32;
/// What a shuffle moves.
const PIECE: i32 = 4;
const PIECES: Type = Type { scalar: Scalar::I32, lanes: (LINE / PIECE) as u8 };
/// The vectors that a row may keep of earlier iterations, and the registers that all rows may take.
const MOST_HISTORY: i32 = 2;
const MOST_REGISTERS: i32 = 28;
/// The cycles of a load that is likely to cross lines.
const CROSSING: f32 = 2.0;

/// Loads at one base that leave no gap, from one iteration to the next too.
struct Row<'a> {
    /// With their values, by ascending offset.
    loads: Vec<(Value, &'a Access)>,
    /// The vectors of an iteration.
    vectors: i32,
}

impl Row<'_> {
    fn first(&self) -> &Access {
        self.loads[0].1
    }

    /// The offset of the first vector that an iteration is the first to need.
    fn front(&self) -> i32 {
        self.loads[self.loads.len() - 1].1.offset - LINE * (self.vectors - 1)
    }

    /// The vectors before that which the iteration needs too.
    fn history(&self) -> i32 {
        (self.front() - self.first().offset + LINE - 1) / LINE
    }

    /// Whether a store to the row itself only reaches what its loads have left behind.
    fn is_ahead_of(&self, store: &Access, iteration: &Region) -> bool {
        let end = store.offset + store.bytes() as i32;
        let later = iteration.nodes.iter().filter_map(Node::access);
        let mut later = later.skip_while(|it| !std::ptr::eq(*it, store));
        let is_own = |access| self.loads.iter().any(|load| std::ptr::eq(load.1, access));
        store.base == self.first().base
            && store.is_plain()
            && end <= self.first().offset + LINE * self.vectors
            && later.all(|it| !is_own(it) || it.offset >= end)
    }

    fn shuffles(&self) -> usize {
        let is_cut = |load: &&(Value, &Access)| (load.1.offset - self.front()) % LINE != 0;
        self.loads.iter().filter(is_cut).count() + self.vectors as usize
    }
}

pub(super) fn has_whole_lines(body: &Body) -> bool {
    body.region
        .any_node(&|node| matches!(&node.kind, NodeKind::Load(_, it) if it.bytes() == LINE as u32))
}

pub(super) fn realign<'a>(copier: &mut Copier<'a>, repeated: &'a Loop) -> Option<Vec<Value>> {
    let (body, induction, notes) = (copier.old, repeated.induction()?, &repeated.notes);
    let is_straight = |node: &Node| node.regions().next().is_none() && !node.is_opaque();
    (notes.lanes.is_some() && !notes.remainder && repeated.body.exit.is_yield()).then_some(())?;
    repeated.body.nodes.iter().all(is_straight).then_some(())?;
    // Setting the rows up takes as long as a few iterations.
    let length = body.range(induction.end).high.saturating_sub(body.range(induction.start).low);
    (length / induction.step > 4).then_some(())?;
    let inside = Inside::of(repeated);
    let step_of =
        |it: &Access| stride(body, it.base, induction, &|it| !inside.contains(it), &mut 200);
    let stores = Vec::from_iter(repeated.body.nodes.iter().filter_map(|node| match &node.kind {
        NodeKind::Store(access, _) => Some(access),
        _ => None,
    }));
    let may_meet = |row: &Row, store: &Access| {
        repeated.origin_across_iterations(store).untyped().may_overlap(row.first().origin)
    };
    let mut rows = rows(repeated, &step_of);
    rows.retain(|row| {
        let keeps_distance = |store: &&Access| {
            store.base != row.first().base && step_of(store) == Some((LINE * row.vectors).into())
        };
        let is_harmless =
            |store: &&Access| keeps_distance(store) || row.is_ahead_of(store, &repeated.body);
        stores.iter().all(|store| !may_meet(row, store) || is_harmless(store))
    });
    let registers = |rows: &[Row]| rows.iter().map(|it| it.history() + it.vectors + 2).sum::<i32>();
    if registers(&rows) > MOST_REGISTERS {
        rows.retain(|row| row.history() > 0);
    }
    (registers(&rows) <= MOST_REGISTERS && gains(body, repeated, &rows)).then_some(())?;

    let (range, initial) = (copier.range(&induction), copier.get_all(&repeated.initial));
    let mut at_start = |access: &Access| {
        Some(Access { base: copier.value_at(access.base, &inside, range.0)?, ..*access })
    };
    let starts: Vec<Access> =
        rows.iter().map(|row| at_start(row.first())).collect::<Option<_>>()?;
    let mut pairs = Vec::new();
    for (row, start) in rows.iter().zip(&starts) {
        for store in stores.iter().filter(|it| may_meet(row, it) && it.base != row.first().base) {
            pairs.push((row, start, at_start(store)?));
        }
    }
    let builder = &mut copier.builder;
    let all = Vec::from_iter(rows.iter().zip(starts.iter().copied()));
    let (shifted, single): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.0.history() > 0);
    let mut applies = are_aligned(builder, &all, PIECE);
    // Rows whose length is a multiple of a line need no shuffles.
    let suffices = are_aligned(builder, &single, LINE);
    if shifted.is_empty() {
        let needed = builder.compare_bits(CompareOp::Equal, suffices, 0);
        applies = builder.binary(Opcode::And, applies, needed);
    }
    for (row, start, store) in pairs {
        // No store may reach what is in registers.
        let reach = i64::from(LINE * (2 * row.vectors + row.history() + 2));
        let gap = builder.body.difference(store.base, start.base);
        let gap = builder.evaluate_polynomial(&gap);
        let above =
            builder.with_bits(Opcode::Add, gap, i64::from(store.offset - start.offset) + reach);
        let operands = [above, builder.long(2 * reach)];
        let is_far = builder.op(Opcode::CompareUnsigned(CompareOp::Greater), Type::I32, &operands);
        applies = builder.binary(Opcode::And, applies, is_far);
    }
    let types = body.types(&repeated.results);
    Some(copier.branch(applies, &types, |copier, applies| {
        if applies && shifted.is_empty() {
            return in_lines(copier, repeated, &all, range, &initial);
        } else if applies {
            return copier.branch(suffices, &types, |copier, suffices| {
                in_lines(copier, repeated, if suffices { &shifted } else { &all }, range, &initial)
            });
        }
        let is_rare = !shifted.is_empty();
        let notes = LoopNotes { cold: notes.cold || is_rare, ..notes.clone() };
        copier.counted(range, &initial, Writes::of(repeated), notes, |copier, value, values| {
            copier.iteration(repeated, value, values)
        })
    }))
}

fn are_aligned(builder: &mut Builder, rows: &[(&Row, Access)], bytes: i32) -> Value {
    let bits = rows.iter().fold(builder.long(0), |bits, (_, start)| {
        let address = address(builder, start, start.offset);
        builder.binary(Opcode::Or, bits, address)
    });
    let odd = builder.with_bits(Opcode::And, bits, (bytes - 1).into());
    builder.compare_bits(CompareOp::Equal, odd, 0)
}

fn address(builder: &mut Builder, access: &Access, offset: i32) -> Value {
    builder.with_bits(Opcode::Add, access.base, offset.into())
}

fn rows<'a>(repeated: &'a Loop, step_of: &dyn Fn(&Access) -> Option<i64>) -> Vec<Row<'a>> {
    let mut loads =
        Vec::from_iter(repeated.body.nodes.iter().filter_map(|node| match &node.kind {
            NodeKind::Load(value, it)
                if it.is_plain() && it.bytes() == LINE as u32 && it.offset % PIECE == 0 =>
            {
                (!it.ty.scalar.is_narrow()).then_some((*value, it))
            }
            _ => None,
        }));
    loads.lean_sort_by_key(|load| (load.1.base, load.1.offset));
    let touch = |one: &(Value, &Access), next: &(Value, &Access)| {
        one.1.is_sibling_of(next.1) && next.1.offset - one.1.offset <= LINE
    };
    let row = |loads: &[(Value, &'a Access)]| {
        let step =
            i32::try_from(step_of(loads[0].1)?).ok().filter(|it| *it > 0 && it % LINE == 0)?;
        let row = Row { loads: loads.to_vec(), vectors: step / LINE };
        (row.front() >= row.first().offset && row.history() <= MOST_HISTORY).then_some(row)
    };
    loads.chunk_by(touch).filter_map(row).collect()
}

/// Only where an array is read at several places, since separate arrays are often aligned alike.
fn gains(body: &Body, repeated: &Loop, rows: &[Row]) -> bool {
    let has_twin =
        |row: &Row| rows.iter().filter(|it| it.first().origin == row.first().origin).count() > 1;
    let is_stencil = rows.iter().any(|row| row.history() > 0 || has_twin(row));
    let (mut arithmetic, mut shuffles) = (0, rows.iter().map(Row::shuffles).sum::<usize>());
    for node in &repeated.body.nodes {
        let NodeKind::Let(value) = node.kind else { continue };
        match body
            .op(value)
            .filter(|_| body.ty(value).is_vector())
            .map(|op| op.opcode.operation(Scalar::I32))
        {
            Some(Operation::Divide) => return false,
            Some(Operation::Shuffle | Operation::Permute | Operation::PermuteTwo) => shuffles += 1,
            Some(_) => arithmetic += 1,
            None => {}
        }
    }
    let loads: usize = rows.iter().map(|row| row.loads.len()).sum();
    let cycles = ((arithmetic + shuffles) as f32 / 2.0).max(shuffles as f32);
    is_stencil && cycles < CROSSING * loads as f32
}

/// The pieces of two vectors from the one at so many bytes on.
fn cut(builder: &mut Builder, lower: Value, upper: Value, bytes: i32) -> Value {
    let order = builder
        .vector(Scalar::I32, (0..PIECES.lanes.into()).map(|it: i32| (it + bytes / PIECE).into()));
    builder.op(Opcode::PermuteTwo, builder.ty(lower), &[lower, upper, order])
}

/// Each row comes with its first load in the first iteration.
fn in_lines<'a>(
    copier: &mut Copier<'a>,
    repeated: &'a Loop,
    rows: &[(&Row, Access)],
    range: (Value, Value, i64),
    initial: &[Value],
) -> Vec<Value> {
    let (builder, mut state, mut fronts) = (&mut copier.builder, initial.to_vec(), Vec::new());
    for (row, start) in rows {
        // The front vector ends in the line at `ahead`, and starts in the one before or at its start.
        let front = address(builder, start, row.front());
        let negated = builder.with_bits(Opcode::Multiply, front, -1);
        let ahead = builder.with_bits(Opcode::And, negated, (LINE - 1).into());
        let skipped = builder.with_bits(Opcode::DivideUnsigned, ahead, PIECE.into());
        let skipped = builder.convert(skipped, Scalar::I32);
        let skipped = builder.op(Opcode::Splat, PIECES, &[skipped]);
        let upper =
            builder.vector(Scalar::I32, (0..PIECES.lanes).map(|it| (it + PIECES.lanes).into()));
        fronts.push((ahead, builder.binary(Opcode::Subtract, upper, skipped)));
        let base = builder.with_bits(Opcode::And, front, (-LINE).into());
        state.push(builder.load(Access { base, offset: 0, ..*start }));
        for offset in (1..=row.history()).rev().map(|back| row.front() - LINE * back) {
            let loaded = builder.load(Access { offset: offset.max(start.offset), ..*start });
            state.push(match start.offset - offset {
                missing @ 1.. => cut(builder, loaded, loaded, LINE - missing),
                _ => loaded,
            });
        }
    }
    let (writes, notes) = (Writes::of(repeated), repeated.notes.clone());
    let (inside, induction) =
        (Inside::of(repeated), repeated.induction().expect("the loop counts"));
    let mut results = copier.counted(range, &state, writes, notes, |copier, value, state| {
        copier.set(induction.value, value);
        copier.set_all(&repeated.parameters, state);
        let (mut kept, mut next) = (state[initial.len()..].iter().copied(), Vec::new());
        let mut is_done: Vec<Value> = Vec::new();
        for ((row, _), &(ahead, order)) in rows.iter().zip(&fronts) {
            let base =
                copier.value_at(row.first().base, &inside, value).expect("it did at the start");
            let (builder, mut line) =
                (&mut copier.builder, kept.next().expect("each row has a line"));
            let mut vectors = Vec::from_iter(kept.by_ref().take(row.history() as usize));
            let base = builder.binary(Opcode::Add, base, ahead);
            for offset in (0..row.vectors).map(|it| row.front() + LINE * it) {
                let before = std::mem::replace(
                    &mut line,
                    builder.load(Access { base, offset, ..*row.first() }),
                );
                vectors.push(builder.op(
                    Opcode::PermuteTwo,
                    row.first().ty,
                    &[before, line, order],
                ));
            }
            next.push(line);
            next.extend(&vectors[row.vectors as usize..]);
            for &(loaded, access) in &row.loads {
                let place = access.offset - row.front() + LINE * row.history();
                let vector = match (&vectors[(place / LINE) as usize..], place % LINE) {
                    (&[lower, upper, ..], bytes @ 1..) => {
                        cut(&mut copier.builder, lower, upper, bytes)
                    }
                    (rest, _) => rest[0],
                };
                copier.set(loaded, vector);
                is_done.push(loaded);
            }
        }
        let is_left = |node: &&Node| !node.results().iter().any(|it| is_done.contains(it));
        repeated.body.nodes.iter().filter(is_left).for_each(|node| copier.node(node));
        [copier.exit(&repeated.body.exit), next].concat()
    });
    results.truncate(initial.len());
    results
}
