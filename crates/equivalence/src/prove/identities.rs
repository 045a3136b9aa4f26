//! Values of different forms that are the same, bit for bit, when a constant is known.

use scoplab_presburger::{Result, Set};

use super::Prover;
use crate::dataflow::Instance;
use crate::model::{Constant, Kind, NodeId, Op, Scalar, Storage};

/// How many copies a constant is looked for through.
const LONGEST_COPY: u32 = 4;

impl Prover<'_> {
    /// Whether some identity applies, by which the two were then compared.
    pub(super) fn compare_by_identity(&mut self, set: &Set, pair: [&Instance; 2]) -> Result<bool> {
        Ok(self.compare_entries(set, pair)?
            || self.compare_converted(set, pair)?
            || self.compare_scaled(set, pair)?)
    }

    /// Whether all its values come from constants and tables.
    fn is_constant(&mut self, node: NodeId, copies: u32) -> Result<bool> {
        let Some(sources) = self.flow.sources(node)? else {
            return Ok(match self.flow.model.nodes[node].kind {
                Kind::Initial(array) => self.flow.model.arrays[array].storage != Storage::Shared,
                ref kind => matches!(kind, Kind::Real(_) | Kind::Integer(_)),
            });
        };
        for source in sources.iter() {
            if copies == 0 || !self.is_constant(source.node, copies - 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `1 * x` is `x`, `-1 * x` is `-x` and `2 * x` is `x + x`, as when a filter's weights are written out.
    fn compare_scaled(&mut self, set: &Set, pair: [&Instance; 2]) -> Result<bool> {
        for (side, position) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (own, other) = (pair[side], pair[1 - side]);
            let Some((Op::Multiply, &[x, y])) = self.flow.model.op(own.node) else { continue };
            let [factor, rest] = if position == 0 { [x, y] } else { [y, x] };
            if !self.is_constant(factor, LONGEST_COPY)? {
                continue;
            }
            let model = &mut self.flow.model;
            let (ty, place) = (model.nodes[own.node].ty, model.nodes[other.node].place);
            let (value, other) =
                match model.op(other.node).filter(|_| model.nodes[other.node].ty == ty) {
                    Some((Op::Add, &[x, y])) if x == y => (2, other.operand(model, x)),
                    Some((Op::Negate, &[x])) => (-1, other.operand(model, x)),
                    _ => (1, other.clone()),
                };
            let constant = if ty.is_float() {
                Constant::Real(f64::from(value).to_bits(), ty)
            } else {
                Constant::Integer(value.into(), ty)
            };
            let constant = Instance { node: model.add_constant(constant, place), at: Vec::new() };
            for mut pair in
                [[own.operand(model, factor), constant], [own.operand(model, rest), other]]
            {
                pair.rotate_left(side);
                self.compare(set, &pair[0], &pair[1])?;
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether one of the two is an element of a constant table, whose values are then compared.
    pub(super) fn compare_entries(&mut self, set: &Set, pair: [&Instance; 2]) -> Result<bool> {
        for side in 0..2 {
            let Some(entries) = self.flow.entries(pair[side].node) else { continue };
            for entry in entries.iter() {
                if let Some((part, next)) = pair[side].part(set, entry)? {
                    let mut pair = pair;
                    pair[side] = &next;
                    self.compare(&part, pair[0], pair[1])?;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Whether one is `(double)i` and the other a whole number, as in an iteration that is peeled.
    fn compare_converted(&mut self, set: &Set, pair: [&Instance; 2]) -> Result<bool> {
        for side in 0..2 {
            let model = &mut self.flow.model;
            let (own, other) = (&model.nodes[pair[side].node], &model.nodes[pair[1 - side].node]);
            let (Kind::Op(Op::Cast, operand), &Kind::Real(bits)) = (&own.kind, &other.kind) else {
                continue;
            };
            let (value, operand, place) = (f64::from_bits(bits), operand[0], other.place);
            if own.ty == other.ty
                && !model.nodes[operand].ty.is_float()
                && (value as i32 as f64).to_bits() == bits
            {
                let node =
                    model.add_constant(Constant::Integer(value as i128, Scalar::LONG), place);
                let mut pair =
                    [pair[side].operand(model, operand), Instance { node, at: Vec::new() }];
                pair.rotate_left(side);
                self.compare(set, &pair[0], &pair[1])?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
