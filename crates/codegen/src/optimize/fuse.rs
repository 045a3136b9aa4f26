//! Contracts products and sums into fused multiply-adds.

use rustc_hash::{FxHashMap, FxHashSet};
use scoplab_ir::{IdVec, MathFunction};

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
    Fusion { body, uses }.region(&mut region, FxHashSet::default());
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
    /// `serial` holds the values that wait for the iteration before, in a loop that is bound by
    /// that.
    fn region(&mut self, region: &mut Region, mut serial: FxHashSet<Value>) {
        let mut products = FxHashSet::default();
        for mut node in std::mem::take(&mut region.nodes) {
            if let NodeKind::Let(value) = node.kind
                && let Some(op) = self.body.op(value).filter(|_| self.body.ty(value).is_float())
            {
                if op.operands.iter().any(|operand| serial.contains(operand)) {
                    serial.insert(value);
                }
                if op.opcode == Opcode::Multiply && self.uses[value] <= MOST_USES {
                    products.insert(value);
                } else if let Some(negation) = self.fuse(value, &products, &serial) {
                    region.nodes.push(Node { kind: NodeKind::Let(negation), span: node.span });
                }
            }
            let inner = match &node.kind {
                NodeKind::Loop(repeated) => self.serial_parameters(repeated),
                NodeKind::If(_) | NodeKind::Block(_) => serial.clone(),
                _ => FxHashSet::default(),
            };
            node.regions_mut().for_each(|region| self.region(region, inner.clone()));
            region.nodes.push(node);
        }
    }

    fn serial_parameters(&self, repeated: &Loop) -> FxHashSet<Value> {
        let floats =
            repeated.parameters.iter().copied().filter(|&value| self.body.ty(value).is_float());
        let chains: FxHashSet<Value> = floats.collect();
        if chains.len() < CHAINS_THAT_HIDE_LATENCY { chains } else { FxHashSet::default() }
    }

    /// Redefines a sum or difference if it can, and gives the negation that this then needs.
    fn fuse(
        &mut self,
        value: Value,
        products: &FxHashSet<Value>,
        serial: &FxHashSet<Value>,
    ) -> Option<Value> {
        let op =
            self.body.op(value).filter(|op| matches!(op.opcode, Opcode::Add | Opcode::Subtract))?;
        let pays = |side: &usize| {
            let (product, addend) = (op.operands[*side], op.operands[1 - side]);
            products.contains(&product) && (serial.contains(&product) || !serial.contains(&addend))
        };
        let side = [1, 0].into_iter().filter(pays).max_by_key(|&side| {
            (serial.contains(&op.operands[side]), self.uses[op.operands[side]] == 1, side)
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
