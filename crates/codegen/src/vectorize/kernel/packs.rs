//! Like statements of one iteration, which can share their vectors (superword-level parallelism,
//! after Larsen and Amarasinghe): hand-unrolled bodies, complex numbers, butterflies, x, y and z.
//!
//! The statements that fill the channels of one element are matched operation by operation. Each
//! match becomes one operation on lanes that lie as the channels do in memory, so nothing has to be
//! sorted into channels and back.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_target::Operation;

use super::{Kernel, Role};
use crate::Machine;
use crate::build::float_bits;
use crate::low::*;

const MOST_CHANNELS: usize = 16;
const MOST_OPERATIONS: usize = 200;
const DEEPEST: u32 = 40;
/// Narrow channels are exchanged within so many bytes, and others within a register.
const PIECE_BYTES: u32 = 16;

/// An operand that is not computed in the shared lanes.
#[derive(Clone)]
pub(in crate::vectorize) enum Leaf {
    /// One invariant for each channel.
    Fixed(Vec<Value>),
    /// Whole elements from memory, from which each channel takes the one that is given for it. They
    /// are loaded where the load of `after` stands. They are `adjacent`, or else of a size that
    /// one load moves.
    Loaded { first: Access, channels: Vec<u8>, after: Value, adjacent: bool },
    /// One value for each channel, which have lanes of their own and are woven together.
    Apart(Vec<Value>),
}

pub(in crate::vectorize) enum Sink {
    /// The positions of the stores in the loop, and the access of the first channel.
    Stores(Vec<usize>, Access),
    /// The positions of floating-point sums among the parameters, which add their terms in order.
    Sums(Vec<usize>),
}

pub(in crate::vectorize) struct Pack {
    pub channels: u32,
    pub sink: Sink,
    /// Operations of the kernel's body that no node computes, each after its operands.
    pub operations: Vec<Value>,
    pub leaves: Vec<(Value, Leaf)>,
    pub root: Value,
}

impl Pack {
    /// The size of the largest element whose channels change places, or 0.
    pub fn exchanged_bytes(&self) -> u32 {
        let size = |leaf: &(Value, Leaf)| match &leaf.1 {
            Leaf::Loaded { first, channels, .. }
                if channels.windows(2).any(|it| it[0] + 1 != it[1]) =>
            {
                self.channels * first.bytes()
            }
            _ => 0,
        };
        self.leaves.iter().map(size).max().unwrap_or(0)
    }
}

struct Packer<'k> {
    body: &'k mut Body,
    repeated: &'k Loop,
    inside: &'k FxHashSet<Value>,
    serial: &'k FxHashSet<Value>,
    machine: Machine,
    /// The unmasked loads, with their positions and any constant strides.
    loads: FxHashMap<Value, (usize, Access, Option<i64>)>,
    known: FxHashMap<Vec<Value>, Value>,
    operations: Vec<Value>,
    leaves: Vec<(Value, Leaf)>,
}

impl Kernel {
    pub(super) fn find_packs(&mut self, inside: &FxHashSet<Value>, machine: Machine) {
        if self.may_stop() || self.repeated.body.has_loop() {
            return;
        }
        let (mut loads, mut groups) = (FxHashMap::default(), BTreeMap::new());
        for site in self.sites(inside).into_iter().filter(|site| site.access.mask.is_none()) {
            let stride = site.line.and_then(|line| line.0.as_constant());
            let is_spaced = stride.is_none_or(|it| it.abs() > site.access.bytes().into());
            let Some(position) = site.position.filter(|_| is_spaced) else { continue };
            match self.repeated.body.nodes[position].kind {
                NodeKind::Load(value, access) => {
                    _ = loads.insert(value, (position, access, stride))
                }
                NodeKind::Store(access, value) if let Some(stride) = stride => groups
                    .entry((access.base, stride))
                    .or_insert_with(Vec::new)
                    .push((position, access, value)),
                _ => {}
            }
        }
        let sums = self.ordered_sums();
        let (body, repeated, serial) = (&mut self.body, &self.repeated, &self.serial);
        let mut packer = Packer {
            body,
            repeated,
            inside,
            serial,
            machine,
            loads,
            known: FxHashMap::default(),
            operations: Vec::new(),
            leaves: Vec::new(),
        };
        self.packs.extend(
            groups.into_iter().filter_map(|((_, stride), stores)| packer.stores(stores, stride)),
        );
        self.packs.extend(packer.sums(sums));
    }

    /// The floating-point sums that nothing else reads: their positions and terms.
    fn ordered_sums(&self) -> Vec<(usize, Value)> {
        let mut uses: FxHashMap<Value, u32> = FxHashMap::default();
        self.body
            .for_each_use(&self.repeated.body, &mut |value| *uses.entry(value).or_default() += 1);
        let sum = |(position, (&parameter, &next)): (usize, (&Value, &Value))| {
            let terms: [Value; 2] = self
                .body
                .operands_of(next, Opcode::Add)
                .filter(|_| self.body.ty(next).is_float())?;
            let own = terms.iter().position(|&it| it == parameter)?;
            (self.roles[position] == Role::Carried && uses[&parameter] == 1 && uses[&next] == 1)
                .then_some((position, terms[1 - own]))
        };
        self.repeated
            .parameters
            .iter()
            .zip(self.repeated.body.exit.values())
            .enumerate()
            .filter_map(sum)
            .collect()
    }
}

impl Packer<'_> {
    fn stores(&mut self, mut stores: Vec<(usize, Access, Value)>, stride: i64) -> Option<Pack> {
        let positions = Vec::from_iter(stores.iter().map(|it| it.0));
        stores.sort_by_key(|store| store.1.offset);
        let (first, size) = (stores[0].1, stores[0].1.bytes() as i32);
        let fills = |(store, channel): (&(usize, Access, Value), i32)| {
            store.1 == Access { offset: first.offset + channel * size, ..first }
        };
        let is_other = |&position: &usize| !positions.contains(&position);
        let between = (positions[0]..positions[positions.len() - 1]).filter(is_other);
        let is_whole =
            stride == stores.len() as i64 * i64::from(size) && stores.iter().zip(0..).all(fills);
        (is_whole && !self.may_meet(between, &first, false)).then_some(())?;
        self.pack(&Vec::from_iter(stores.iter().map(|it| it.2)), Sink::Stores(positions, first))
    }

    fn sums(&mut self, mut sums: Vec<(usize, Value)>) -> Option<Pack> {
        let ty = self.body.ty(sums.first()?.1);
        (sums.len().is_power_of_two() && sums.iter().all(|it| self.body.ty(it.1) == ty))
            .then_some(())?;
        sums.sort_by_key(|sum| self.first_offset(sum.1, 4));
        let (positions, terms): (Vec<usize>, Vec<Value>) = sums.into_iter().unzip();
        self.pack(&terms, Sink::Sums(positions))
    }

    fn first_offset(&self, value: Value, depth: u32) -> Option<i32> {
        let operands =
            self.body.op(value).filter(|_| depth > 0).into_iter().flat_map(|op| &op.operands);
        self.loads
            .get(&value)
            .map(|load| load.1.offset)
            .or_else(|| operands.filter_map(|&it| self.first_offset(it, depth - 1)).min())
    }

    /// Whether an access at one of some positions, or only a store, may touch the same array.
    fn may_meet(
        &self,
        mut positions: impl Iterator<Item = usize>,
        access: &Access,
        only_stores: bool,
    ) -> bool {
        positions.any(|position| {
            let node = &self.repeated.body.nodes[position];
            let counts = !only_stores || matches!(node.kind, NodeKind::Store(..));
            counts
                && node
                    .access()
                    .is_some_and(|other| other.origin.untyped().may_overlap(access.origin))
        })
    }

    fn pack(&mut self, values: &[Value], sink: Sink) -> Option<Pack> {
        (2..=MOST_CHANNELS).contains(&values.len()).then_some(())?;
        let root = self.matched(values, DEEPEST);
        self.known.clear();
        let (operations, leaves) =
            (std::mem::take(&mut self.operations), std::mem::take(&mut self.leaves));
        let gains = leaves.iter().any(|leaf| !matches!(leaf.1, Leaf::Apart(_)));
        Some(Pack {
            channels: values.len() as u32,
            sink,
            operations,
            leaves,
            root: root.filter(|_| gains)?,
        })
    }

    /// A value that stands for one of each channel.
    fn matched(&mut self, values: &[Value], depth: u32) -> Option<Value> {
        let (first, is_same) = (values[0], values.iter().all(|&it| it == values[0]));
        if let Some(&known) = self.known.get(values) {
            return Some(known);
        }
        let ty = self.body.ty(first);
        (self.operations.len() < MOST_OPERATIONS
            && values.iter().all(|&it| self.body.ty(it) == ty))
        .then_some(())?;
        let value = if values.iter().all(|it| !self.inside.contains(it)) {
            if is_same { first } else { self.leaf(values, Leaf::Fixed(values.to_vec())) }
        } else if let Some(leaf) = self.loaded(values) {
            self.leaf(values, leaf)
        } else if let Some(value) = depth
            .checked_sub(1)
            .filter(|_| !is_same)
            .and_then(|depth| self.operation(values, depth))
        {
            value
        } else {
            let can_weave = values.len().is_power_of_two()
                || self.machine.has(Operation::ShuffleBytes, Scalar::I8);
            can_weave.then(|| self.leaf(values, Leaf::Apart(values.to_vec())))?
        };
        self.known.insert(values.to_vec(), value);
        Some(value)
    }

    fn leaf(&mut self, values: &[Value], leaf: Leaf) -> Value {
        let value = self.body.bind(self.body.ty(values[0]));
        let range = values
            .iter()
            .map(|&it| self.body.range(it))
            .fold(self.body.range(values[0]), Range::union);
        self.body.set_range(value, range);
        self.leaves.push((value, leaf));
        value
    }

    fn loaded(&self, values: &[Value]) -> Option<Leaf> {
        let loads: Vec<(usize, Access, Option<i64>)> =
            values.iter().map(|it| self.loads.get(it).copied()).collect::<Option<_>>()?;
        let (access, size, count) = (loads[0].1, loads[0].1.bytes() as i32, values.len() as i32);
        let adjacent = loads[0].2 == Some((count * size).into());
        (loads.iter().all(|load| load.1.is_sibling_of(&access))
            && (adjacent || matches!(count * size, 4 | 8 | 16)))
        .then_some(())?;
        // Some load must show that the first and the last channel exist.
        let is_loaded =
            |offset| self.loads.values().any(|load| load.1 == Access { offset, ..access });
        let (lowest, highest) =
            (loads.iter().map(|it| it.1.offset).min()?, loads.iter().map(|it| it.1.offset).max()?);
        let mut starts = (0..count).map(|before| lowest - before * size);
        let start = starts.find(|&start| {
            start + (count - 1) * size >= highest
                && is_loaded(start)
                && is_loaded(start + (count - 1) * size)
        })?;
        let channel = |load: &(usize, Access, Option<i64>)| {
            ((load.1.offset - start) % size == 0).then_some(((load.1.offset - start) / size) as u8)
        };
        let channels: Vec<u8> = loads.iter().map(channel).collect::<Option<_>>()?;
        let fills = |bytes: u32| bytes.is_multiple_of((count * size) as u32);
        let can_exchange = match fills(PIECE_BYTES) {
            true => self.machine.has(Operation::ShuffleBytes, Scalar::I8),
            false => fills(self.machine.vector_bytes()) && size >= 4,
        };
        let (first, last) =
            (loads.iter().map(|it| it.0).min()?, loads.iter().map(|it| it.0).max()?);
        let after = self.repeated.body.nodes[last].results()[0];
        ((can_exchange || channels.iter().copied().eq(0..count as u8))
            && !self.may_meet(first..last, &access, true))
        .then_some(Leaf::Loaded {
            first: Access { offset: start, ..access },
            channels,
            after,
            adjacent,
        })
    }

    fn operation(&mut self, values: &[Value], depth: u32) -> Option<Value> {
        use Opcode::*;
        let ty = self.body.ty(values[0]);
        let op_of = |it: &Value| {
            self.body
                .op(*it)
                .filter(|_| self.inside.contains(it) && !self.serial.contains(it))
                .cloned()
        };
        let ops = Vec::from_iter(values.iter().map(op_of));
        let family = |op: &Op| if op.opcode == Subtract { Add } else { op.opcode };
        let members =
            |model: &Op| ops.iter().flatten().filter(|op| family(op) == family(model)).count();
        let model =
            ops.iter().flatten().max_by_key(|op| (members(op), op.opcode == Subtract))?.clone();
        // Folding has taken `+ 0` and `* 1` from some channels.
        let neutral = match family(&model) {
            Add | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned if !ty.is_float() => {
                Some(0)
            }
            Multiply => Some(if ty.is_float() { float_bits(ty.scalar, 1.0) } else { 1 }),
            _ => None,
        };
        let (mut columns, mut signs) = (vec![Vec::new(); model.operands.len()], Vec::new());
        let own = ops.iter().position(|op| op.as_ref() == Some(&model))? as i32;
        for ((&value, op), shift) in values.iter().zip(&ops).zip(-own..) {
            let mut op = match op {
                Some(op) if family(op) == family(&model) => op.clone(),
                _ => {
                    let bits = neutral.filter(|_| !self.inside.contains(&model.operands[1]))?;
                    Op {
                        operands: Operands::from_slice(&[value, self.constant(ty, bits)]),
                        ..model.clone()
                    }
                }
            };
            let fit = |first: usize| {
                self.likeness(op.operands[first], model.operands[0], shift, 2)
                    + self.likeness(op.operands[1 - first], model.operands[1], shift, 2)
            };
            if op.opcode.is_commutative() && fit(1) > fit(0) {
                op.operands.swap(0, 1);
            }
            columns
                .iter_mut()
                .zip(&op.operands)
                .for_each(|(column, &operand)| column.push(operand));
            signs.push(if op.opcode == Subtract { -1 } else { 1 });
        }
        let mut operands: Operands =
            columns.iter().map(|column| self.matched(column, depth)).collect::<Option<_>>()?;
        if signs.iter().all(|&it| it == signs[0]) {
            return Some(self.push(
                if signs[0] < 0 { Subtract } else { family(&model) },
                ty,
                operands,
            ));
        }
        let sign = |&sign: &i64| {
            self.constant(ty, if ty.is_float() { float_bits(ty.scalar, sign as f64) } else { sign })
        };
        let signs = Vec::from_iter(signs.iter().map(sign));
        let signs = self.leaf(&signs, Leaf::Fixed(signs.clone()));
        // The product is exact, so fusing it changes no result.
        if ty.is_float() && self.machine.has(Operation::FusedMultiplyAdd, ty.scalar) {
            let operands = Operands::from_slice(&[operands[1], signs, operands[0]]);
            return Some(self.push(Math(scoplab_ir::MathFunction::Fma), ty, operands));
        }
        operands[1] = self.push(Multiply, ty, Operands::from_slice(&[operands[1], signs]));
        Some(self.push(Add, ty, operands))
    }

    /// How well two values would share their lanes, if the first is for a channel so many later.
    fn likeness(&self, one: Value, other: Value, shift: i32, depth: u32) -> u32 {
        let base = |value| self.loads.get(&value).map(|load| load.1.base);
        match (self.body.op(one), self.body.op(other)) {
            _ if !self.inside.contains(&one) && !self.inside.contains(&other) => {
                2 + u32::from(one == other)
            }
            _ if base(one).is_some() && base(one) == base(other) => {
                let [later, earlier] = [one, other].map(|it| self.loads[&it].1);
                let is_in_step = later.offset - earlier.offset == shift * later.bytes() as i32;
                3 + u32::from(one == other || is_in_step)
            }
            (Some(one), Some(other)) if one.opcode == other.opcode && depth > 0 => {
                let pairs = one.operands.iter().map(|&it| {
                    other
                        .operands
                        .iter()
                        .map(|&other| self.likeness(it, other, shift, depth - 1))
                        .max()
                        .unwrap_or(0)
                });
                1 + pairs.sum::<u32>()
            }
            _ => 0,
        }
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.body
            .values
            .push(ValueData { ty, definition: Definition::Constant(Constant::Bits(bits)) })
    }

    fn push(&mut self, opcode: Opcode, ty: Type, operands: Operands) -> Value {
        let op = Op { opcode, operands, exact: false };
        let range = self.body.range_of(&op, ty);
        let value = self.body.values.push(ValueData { ty, definition: Definition::Op(op) });
        range.into_iter().for_each(|range| self.body.set_range(value, range));
        self.operations.push(value);
        value
    }
}
