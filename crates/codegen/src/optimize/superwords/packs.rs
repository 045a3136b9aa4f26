//! The trees of like operations behind some stores, and what they cost and save.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{IdVec, MathFunction};

use super::seeds::{Seed, can_wait, joined};
use crate::Target;
use crate::low::*;

const DEEPEST: u32 = 24;
/// More ports take integers than vectors.
const INTEGER_WEIGHT: f32 = 0.6;

/// A vector with one scalar of the source in each lane.
pub(super) enum Pack {
    /// With the position of the last of its loads.
    Load(Access, usize),
    /// A shift has a `count` for all lanes.
    Operation { opcode: Opcode, ty: Type, operands: Vec<usize>, count: Option<Value> },
    /// They are put into their lanes one by one.
    Scalars(Type, Vec<Value>),
}

pub(super) struct Packer<'a> {
    body: &'a Body,
    nodes: &'a [Node],
    seeds: &'a [Seed],
    target: Target,
    /// The position of the node that defines a value.
    homes: FxHashMap<Value, usize>,
    packs: Vec<Pack>,
    known: FxHashMap<Vec<Value>, usize>,
}

impl<'a> Packer<'a> {
    pub fn new(body: &'a Body, nodes: &'a [Node], seeds: &'a [Seed], target: Target) -> Self {
        let homes = nodes
            .iter()
            .zip(0..)
            .flat_map(|(node, at)| node.results().iter().map(move |&it| (it, at)));
        Packer {
            body,
            nodes,
            seeds,
            target,
            homes: homes.collect(),
            packs: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    pub fn into_packs(self) -> Vec<Pack> {
        self.packs
    }

    pub fn root(&mut self, seed: &Seed) -> usize {
        if seed.access.lane().is_narrow() {
            self.packs.push(Pack::Scalars(seed.access.ty, seed.values.clone()));
            return self.packs.len() - 1;
        }
        self.pack(&seed.values, 0)
    }

    fn pack(&mut self, values: &[Value], depth: u32) -> usize {
        if let Some(&known) = self.known.get(values) {
            return known;
        }
        let ty = self.body.ty(values[0]).with_lanes(values.len() as u8);
        let is_open = depth < DEEPEST && values.iter().any(|it| *it != values[0]);
        let homes: Option<Vec<usize>> =
            values.iter().map(|it| self.homes.get(it).copied()).collect();
        let pack = homes
            .filter(|_| is_open)
            .and_then(|homes| self.load(&homes).or_else(|| self.operation(values, ty, depth)));
        self.packs.push(pack.unwrap_or_else(|| Pack::Scalars(ty, values.to_vec())));
        self.known.insert(values.to_vec(), self.packs.len() - 1);
        self.packs.len() - 1
    }

    fn load(&self, homes: &[usize]) -> Option<Pack> {
        let accesses: Option<Vec<&Access>> =
            homes.iter().map(|&it| self.nodes[it].access()).collect();
        let access = joined(&accesses?).filter(|it| !it.lane().is_narrow())?;
        // It would wait for a store that is not a part of the same vector.
        let is_piece = |(position, node): (usize, &Node)| {
            let is_whole = |seed: &Seed| {
                seed.positions.contains(&position) && seed.access.is_same_location(&access)
            };
            matches!(&node.kind, NodeKind::Store(it, _) if it.base == access.base && it.may_overlap(&access))
                && !self.seeds.iter().any(is_whole)
        };
        (can_wait(self.nodes, homes) && !self.nodes.iter().enumerate().any(is_piece))
            .then_some(())?;
        Some(Pack::Load(access, homes.iter().copied().max()?))
    }

    fn operation(&mut self, values: &[Value], ty: Type, depth: u32) -> Option<Pack> {
        use Opcode::{
            Add, And, Convert, Divide, Fence, Math, Max, Min, Multiply, Negate, Or, Subtract, Xor,
        };
        let ops: Vec<&Op> = values.iter().map(|&it| self.body.op(it)).collect::<Option<_>>()?;
        let (first, opcode) = (ops[0], ops[0].opcode);
        let from = self.body.ty(first.operands[0]);
        let is_plain = match opcode {
            Add | Subtract | Multiply | And | Or | Xor | Min | Max | Negate | Fence => true,
            Divide | Math(MathFunction::Sqrt | MathFunction::Fabs) => ty.is_float(),
            Convert => from.bytes() == 4 && ty.scalar.bytes() == 4,
            _ => {
                opcode.is_shift()
                    && ops.iter().all(|it| it.operands.last() == first.operands.last())
                    && self
                        .body
                        .bits(first.operands[1])
                        .is_some_and(|it| (0..ty.scalar.bits().into()).contains(&it))
            }
        };
        let is_alike = |op: &&Op| op.opcode == opcode && self.body.ty(op.operands[0]) == from;
        (is_plain
            && ops.iter().all(is_alike)
            && self.target.has_vector_op(opcode, from.scalar, ty.scalar))
        .then_some(())?;
        let mut rows = Vec::from_iter(ops.iter().map(|it| it.operands.clone()));
        for lane in (1..rows.len()).filter(|_| opcode.is_commutative()) {
            let score = |left, right| {
                self.likeness(rows[lane - 1][0], left) + self.likeness(rows[lane - 1][1], right)
            };
            if score(rows[lane][1], rows[lane][0]) > score(rows[lane][0], rows[lane][1]) {
                rows[lane].swap(0, 1);
            }
        }
        let count = opcode.is_shift().then(|| first.operands[1]);
        let columns = 0..first.operands.len() - count.iter().count();
        let operands = columns
            .map(|at| self.pack(&Vec::from_iter(rows.iter().map(|it| it[at])), depth + 1))
            .collect();
        Some(Pack::Operation { opcode, ty, operands, count })
    }

    /// How well a value suits the lane after another's.
    fn likeness(&self, before: Value, value: Value) -> u32 {
        let access = |value| self.nodes[*self.homes.get(&value)?].access();
        let opcode = |value| self.body.op(value).map(|it| it.opcode);
        match access(before).zip(access(value)) {
            _ if before == value => 2,
            Some((first, second)) => 3 * u32::from(joined(&[first, second]).is_some()),
            None => u32::from(opcode(before) == opcode(value)),
        }
    }

    /// Whether it is more than a way to store unlike scalars at once.
    pub fn is_regular(&self, index: usize) -> bool {
        !matches!(&self.packs[index], Pack::Scalars(_, all) if self.inserts(all) > 1.0)
    }

    fn inserts(&self, all: &[Value]) -> f32 {
        match all.iter().all(|it| *it == all[0]) {
            _ if all.iter().all(|&it| self.body.bits(it).is_some()) => 0.5,
            true => 1.0,
            false => all.len() as f32,
        }
    }

    pub fn reached(&self, roots: &[(&Seed, usize)]) -> Vec<usize> {
        let (mut pending, mut seen) =
            (Vec::from_iter(roots.iter().map(|it| it.1)), FxHashSet::default());
        let mut reached = Vec::new();
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                reached.push(index);
                if let Pack::Operation { operands, .. } = &self.packs[index] {
                    pending.extend(operands);
                }
            }
        }
        reached
    }

    /// In instructions.
    pub fn cost(&self, roots: &[(&Seed, usize)]) -> f32 {
        let cost = |index: usize| match &self.packs[index] {
            Pack::Scalars(_, all) => self.inserts(all),
            _ => 1.0,
        };
        roots.len() as f32 + self.reached(roots).into_iter().map(cost).sum::<f32>()
    }

    /// The scalar instructions that nothing would need any more.
    pub fn savings(&self, roots: &[(&Seed, usize)], uses: &IdVec<Value, u32>) -> f32 {
        let mut lost: FxHashMap<Value, i64> = FxHashMap::default();
        for index in self.reached(roots) {
            if let Pack::Scalars(_, all) = &self.packs[index] {
                all.iter().for_each(|&it| *lost.entry(it).or_default() -= 1);
            }
        }
        let mut pending = Vec::from_iter(roots.iter().flat_map(|it| &it.0.values).copied());
        let mut saved = pending.len() as f32;
        while let Some(value) = pending.pop() {
            let count = lost.entry(value).or_default();
            *count += 1;
            if *count == i64::from(uses[value]) && self.homes.contains_key(&value) {
                let op = self.body.op(value);
                saved += if op.is_some() && !self.body.ty(value).is_float() {
                    INTEGER_WEIGHT
                } else {
                    1.0
                };
                pending.extend(op.iter().flat_map(|it| &it.operands));
            }
        }
        saved
    }
}
