//! Contracts products and sums into fused multiply-adds.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{IdVec, MathFunction};

use super::waits::{Waits, first_waits, note_wait};
use crate::Target;
use crate::low::*;
use crate::rewrite::substitute;

/// With fewer independent sums a loop waits for each addition, and a fused one takes longer.
const CHAINS_THAT_HIDE_LATENCY: usize = 4;
/// A product with more uses is computed once rather than in each of them.
const MOST_USES: u32 = 4;

pub(super) fn fuse_products(body: &mut Body, target: Target) {
    if !target.contracts() {
        return;
    }
    let uses = body.use_counts();
    let mut region = std::mem::take(&mut body.region);
    Fusion { body, uses }.region(&mut region, Waits::default());
    body.region = region;
    let fenced = |value| Some((value, body.operands_of::<1>(value, Opcode::Fence)?[0]));
    let fences: FxHashMap<Value, Value> = body.values.ids().filter_map(fenced).collect();
    substitute(body, &fences);
}

struct Fusion<'a> {
    body: &'a mut Body,
    uses: IdVec<Value, u32>,
}

impl Fusion<'_> {
    /// `waits` is empty unless a loop is bound by its recurrences.
    fn region(&mut self, region: &mut Region, mut waits: Waits) {
        let mut products = FxHashSet::default();
        for mut node in std::mem::take(&mut region.nodes) {
            if let NodeKind::Let(value) = node.kind
                && let Some(op) = self.body.op(value).filter(|_| self.body.ty(value).is_float())
            {
                note_wait(&mut waits, value, op);
                if op.opcode == Opcode::Multiply && self.uses[value] <= MOST_USES {
                    products.insert(value);
                } else if let Some(negation) = self.fuse(value, &products, &waits) {
                    region.nodes.push(Node { kind: NodeKind::Let(negation), span: node.span });
                }
            }
            let inner = match &node.kind {
                NodeKind::Loop(repeated) => self.first_waits(repeated),
                NodeKind::If(_) | NodeKind::Block(_) => waits.clone(),
                _ => Waits::default(),
            };
            node.regions_mut().for_each(|region| self.region(region, inner.clone()));
            region.nodes.push(node);
        }
    }

    fn first_waits(&self, repeated: &Loop) -> Waits {
        let chains = first_waits(self.body, repeated, 1, Type::is_float);
        if chains.len() < CHAINS_THAT_HIDE_LATENCY { chains } else { Waits::default() }
    }

    /// Redefines a sum or difference if it can, and gives the negation that this then needs.
    fn fuse(&mut self, value: Value, products: &FxHashSet<Value>, waits: &Waits) -> Option<Value> {
        let op =
            self.body.op(value).filter(|op| matches!(op.opcode, Opcode::Add | Opcode::Subtract))?;
        // A late addend would wait for the whole of a fused operation.
        let pays = |side: &usize| {
            let (product, addend) = (op.operands[*side], op.operands[1 - side]);
            products.contains(&product) && waits.get(&product) >= waits.get(&addend)
        };
        let side = [1, 0].into_iter().filter(pays).max_by_key(|&side| {
            (waits.get(&op.operands[side]), self.uses[op.operands[side]] == 1, side)
        })?;
        let [left, right] = self.body.operands_of(op.operands[side], Opcode::Multiply)?;
        let mut operands = Operands::from_slice(&[left, right, op.operands[1 - side]]);
        let negation = (op.opcode == Opcode::Subtract).then(|| {
            let negated = &mut operands[if side == 1 { 0 } else { 2 }];
            let op = Op {
                opcode: Opcode::Negate,
                operands: Operands::from_slice(&[*negated]),
                exact: false,
            };
            *negated = self
                .body
                .values
                .push(ValueData { ty: self.body.ty(value), definition: Definition::Op(op) });
            *negated
        });
        let fused = Op { opcode: Opcode::Math(MathFunction::Fma), operands, exact: false };
        self.body.values[value].definition = Definition::Op(fused);
        negation
    }
}
