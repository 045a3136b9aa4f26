//! Vectors in straight code: stores to adjacent elements become one, and so do the like operations
//! and the loads behind them (Larsen and Amarasinghe, "Exploiting superword level parallelism").
//!
//! This also spares a later load of the whole vector the long wait for its pieces.

mod packs;
mod seeds;

use rustc_hash::FxHashMap;
use scoplab_ir::IdVec;

use super::writer::Writer;
use crate::Target;
use crate::low::*;
use packs::{Pack, Packer};
use seeds::{Seed, seeds};

/// The share of the scalar instructions below which vectors win.
const CLEAR_GAIN: f32 = 0.8;

/// Leaves dead code behind.
pub(super) fn pack_stores(body: &mut Body, target: Target) {
    let (uses, mut outermost) = (body.use_counts(), std::mem::take(&mut body.region));
    outermost.for_each_region_mut(&mut |region| {
        let seeds = seeds(&region.nodes, body, target.machine);
        if !seeds.is_empty() {
            pack_region(body, region, seeds, &uses, target);
        }
    });
    body.region = outermost;
}

fn pack_region(
    body: &mut Body,
    region: &mut Region,
    seeds: Vec<Seed>,
    uses: &IdVec<Value, u32>,
    target: Target,
) {
    let mut packer = Packer::new(body, &region.nodes, &seeds, target);
    let mut roots = Vec::from_iter(seeds.iter().map(|seed| (seed, packer.root(seed))));
    let pays =
        |roots: &[(&Seed, usize)]| packer.cost(roots) < CLEAR_GAIN * packer.savings(roots, uses);
    roots.retain(|root| packer.is_regular(root.1));
    // The trees of a butterfly share their operands, and may pay only together.
    if !pays(&roots) {
        roots.retain(|root| pays(std::slice::from_ref(root)));
    }
    let needed = packer.reached(&roots);
    let packs = packer.into_packs();
    let mut emitter = Emitter {
        writer: Writer { body, nodes: Vec::new() },
        packs: &packs,
        vectors: FxHashMap::default(),
    };
    for (position, node) in std::mem::take(&mut region.nodes).into_iter().enumerate() {
        let span = node.span;
        match roots.iter().find(|root| root.0.positions.contains(&position)) {
            Some(&(seed, root)) if seed.last() == position => {
                let vector = emitter.vector(root, span);
                emitter.writer.store(seed.access, vector, span);
            }
            Some(_) => {}
            None => emitter.writer.nodes.push(node),
        }
        for &index in needed
            .iter()
            .filter(|&&it| matches!(packs[it], Pack::Load(_, last) if last == position))
        {
            emitter.vector(index, span);
        }
    }
    region.nodes = emitter.writer.nodes;
}

struct Emitter<'a> {
    writer: Writer<'a>,
    packs: &'a [Pack],
    vectors: FxHashMap<usize, Value>,
}

impl Emitter<'_> {
    fn vector(&mut self, index: usize, span: scoplab_ir::Span) -> Value {
        if let Some(&known) = self.vectors.get(&index) {
            return known;
        }
        let vector = match &self.packs[index] {
            Pack::Load(access, _) => self.writer.load(*access, span),
            Pack::Scalars(ty, all) if all.iter().all(|it| *it == all[0]) => {
                self.writer.op(Opcode::Splat, *ty, &all[..1], span)
            }
            Pack::Scalars(ty, all) => self.writer.op(Opcode::Build, *ty, all, span),
            Pack::Operation { opcode, ty, operands, count, .. } => {
                let mut operands = Vec::from_iter(operands.iter().map(|&it| self.vector(it, span)));
                operands.extend(count);
                self.writer.op(*opcode, *ty, &operands, span)
            }
        };
        self.vectors.insert(index, vector);
        vector
    }
}
