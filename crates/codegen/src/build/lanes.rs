//! Algebraic simplification of one operation on vectors.

use scoplab_ir::CompareOp;

use super::{Builder, negated};
use crate::low::{Definition, Op, Opcode, Operands, Range, Type, Value, ValueData};

impl Builder {
    pub(super) fn fold_vector(&mut self, op: &mut Op, ty: Type) -> Option<Value> {
        use Opcode::*;
        let first = op.operands[0];
        let inner = self.body.op(first).map(|inner| (inner.opcode, inner.operands.clone()));
        let (inner, operands) = inner.unzip();
        match (op.opcode, inner) {
            (Extract(_), _) if self.ty(first).scalar.is_narrow() => None,
            (Build, _) if op.operands.iter().all(|&it| it == first) => {
                Some(self.op(Splat, ty, &[first]))
            }
            (Concat, Some(Splat)) if op.operands[1] == first => {
                Some(self.op(Splat, ty, &operands?))
            }
            (Bitcast, Some(Bitcast)) => Some(self.op(Bitcast, ty, &operands?)),
            (Extract(_), Some(Splat)) | (Reverse, Some(Reverse)) => Some(operands?[0]),
            (Extract(lane), Some(Build)) => Some(operands?[usize::from(lane)]),
            (Extract(lane), Some(Concat)) => {
                let half = self.ty(first).lanes / 2;
                Some(self.op(Extract(lane % half), ty, &[operands?[usize::from(lane / half)]]))
            }
            (Total, _) if self.body.lane_bits(first) == Some(0) => Some(self.bits(ty, 0)),
            (Any, Some(Reverse)) => Some(self.op(Any, ty, &operands?)),
            (Half(half), Some(Concat)) => Some(operands?[usize::from(half)]),
            (Half(_) | Reverse, Some(Splat)) => Some(self.op(Splat, ty, &operands?)),
            (
                Extract(_) | Half(_) | Reverse | Splat | Build | Concat | Interleave(_) | Permute
                | PermuteTwo | Compress | Expand | Slide | Unzip(_) | Any | MaskBits | ShuffleBytes
                | Total,
                _,
            ) => None,
            _ => {
                if op.opcode.is_commutative() && inner == Some(Splat) {
                    op.operands.swap(0, 1);
                }
                self.fold_neutral(op, ty)
                    .or_else(|| self.join_distances(op))
                    .or_else(|| self.fold_masks(op, ty))
                    .or_else(|| self.fold_unsigned_limit(op, ty))
                    .or_else(|| self.fold_weak_comparison(op, ty))
                    .or_else(|| self.sink_reversal(op, ty))
            }
        }
    }

    /// Two rows of eight bytes share one sum of distances. Only the total of its lanes is defined.
    fn join_distances(&mut self, op: &Op) -> Option<Value> {
        let (Opcode::Add, &[left, right]) = (op.opcode, &op.operands[..]) else { return None };
        let rows = |value| {
            let [sum, rest] = self.body.operands_of(value, Opcode::Concat)?;
            let rows: [Value; 2] = self.body.operands_of(sum, Opcode::SumOfDistances)?;
            (self.body.lane_bits(rest) == Some(0) && self.ty(sum).bytes() == 8).then_some(rows)
        };
        let (rest, last) = self
            .body
            .operands_of(left, Opcode::Add)
            .map_or((None, left), |[rest, last]| (Some(rest), last));
        let (first, second) = (rows(last)?, rows(right)?);
        let both = self.ty(first[0]).with_lanes(16);
        let joined = [0, 1].map(|side| self.op(Opcode::Concat, both, &[first[side], second[side]]));
        let sum = self.op(Opcode::SumOfDistances, self.ty(left), &joined);
        Some(rest.map_or(sum, |rest| self.binary(Opcode::Add, rest, sum)))
    }

    fn fold_neutral(&mut self, op: &Op, ty: Type) -> Option<Value> {
        use Opcode::*;
        let &[left, right] = &op.operands[..] else { return None };
        if let Some([zero, negated]) = self.body.operands_of(right, Subtract)
            && op.opcode == Add
            && !ty.is_float()
            && self.body.lane_bits(zero) == Some(0)
        {
            return Some(self.binary(Subtract, left, negated));
        }
        match (op.opcode, self.body.lane_bits(right).filter(|_| !ty.is_float())?) {
            (Add | Subtract | Or | Xor | ShiftLeft | ShiftRight | ShiftRightUnsigned, 0)
            | (And, -1) => Some(left),
            (Xor, bits) => {
                let [inner, same] = self.body.operands_of(left, Xor)?;
                (self.body.lane_bits(same) == Some(bits)).then_some(inner)
            }
            _ => None,
        }
    }

    /// Where integers compare only by `==` and `>`, the inversion is an operation of its own, which
    /// a selection or a conjunction can absorb.
    fn fold_weak_comparison(&mut self, op: &Op, ty: Type) -> Option<Value> {
        use CompareOp::*;
        let (Opcode::Compare(test @ (NotEqual | LessEqual | GreaterEqual)), &[left, right]) =
            (op.opcode, &op.operands[..])
        else {
            return None;
        };
        if self.ty(left).is_float() || self.target.machine.has_all_comparisons() {
            return None;
        }
        let (strict, step) = if test == LessEqual { (Less, 1) } else { (Greater, -1) };
        let next = self.body.lane_bits(right).and_then(|bits| bits.checked_add(step));
        let fits = |&bits: &i64| {
            Range { low: bits - step, high: bits - step }.is_signed_in(ty.scalar)
                && Range { low: bits, high: bits }.is_signed_in(ty.scalar)
        };
        if let Some(next) = next.filter(|next| test != NotEqual && fits(next)) {
            let next = self.bits(self.ty(left), next);
            return Some(self.op(Opcode::Compare(strict), ty, &[left, next]));
        }
        let opposite = self.op(Opcode::Compare(negated(test)), ty, &[left, right]);
        Some(self.with_bits(Opcode::Xor, opposite, -1))
    }

    /// Choices between masks, where one is empty or full.
    fn fold_masks(&mut self, op: &Op, ty: Type) -> Option<Value> {
        let (Opcode::Select, &[mask, then, otherwise]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        if let Some([opposite, ones]) = self.body.operands_of(mask, Opcode::Xor)
            && self.body.lane_bits(ones) == Some(-1)
        {
            return Some(self.select(opposite, otherwise, then));
        }
        match (self.body.lane_bits(then), self.body.lane_bits(otherwise)) {
            _ if ty.is_float() => None,
            (Some(-1), _) => Some(self.binary(Opcode::Or, mask, otherwise)),
            (_, Some(0)) => Some(self.binary(Opcode::And, mask, then)),
            (Some(0), _) => {
                Some(self.known_opposite(mask)?).map(|it| self.select(it, otherwise, then))
            }
            _ => None,
        }
    }

    /// Scalars have no unsigned minimum or maximum, so it arrives as a choice.
    fn fold_unsigned_limit(&mut self, op: &Op, ty: Type) -> Option<Value> {
        let (Opcode::Select, &[mask, then, otherwise]) = (op.opcode, &op.operands[..]) else {
            return None;
        };
        let test = self.body.op(mask)?;
        let Opcode::CompareUnsigned(order) = test.opcode else { return None };
        let is_straight =
            [[then, otherwise], [otherwise, then]].iter().position(|it| *it == *test.operands)?
                == 0;
        let is_least = matches!(order, CompareOp::Less | CompareOp::LessEqual) == is_straight;
        let limit = if is_least { Opcode::MinUnsigned } else { Opcode::MaxUnsigned };
        self.has(limit, ty.scalar).then(|| self.binary(limit, then, otherwise))
    }

    /// The opposite of a comparison of integers, if it has been made too.
    fn known_opposite(&self, mask: Value) -> Option<Value> {
        let op = self.body.op(mask).filter(|op| op.opcode.is_comparison())?;
        (!self.ty(op.operands[0]).is_float()).then_some(())?;
        let definition = Definition::Op(Op { opcode: op.opcode.with_order(negated), ..op.clone() });
        let known = self.numbered.get(&ValueData { ty: self.ty(mask), definition });
        known.copied().filter(|&it| self.is_visible(it))
    }

    /// Reverses the result rather than the operands, so that a reversed store undoes it.
    fn sink_reversal(&mut self, op: &Op, ty: Type) -> Option<Value> {
        if ty.scalar.is_narrow() || ty.lanes != self.ty(op.operands[0]).lanes {
            return None;
        }
        let is_even = |value| {
            !self.ty(value).is_vector()
                || self.body.operands_of::<1>(value, Opcode::Splat).is_some()
        };
        let unreversed = |&value: &Value| match self.body.operands_of(value, Opcode::Reverse) {
            Some([source]) => Some(source),
            None => is_even(value).then_some(value),
        };
        let operands: Operands = op.operands.iter().map(unreversed).collect::<Option<_>>()?;
        let result = (operands != op.operands).then(|| self.op(op.opcode, ty, &operands))?;
        Some(self.op(Opcode::Reverse, ty, &[result]))
    }
}
