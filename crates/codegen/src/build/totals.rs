//! Adds up vectors before their lanes, so that a sum over stages, branches and rows has one horizontal sum.

use super::Builder;
use crate::low::*;

impl Builder {
    /// A value as a scalar, if there is one, plus the sum of a vector's lanes.
    fn as_total(&self, value: Value) -> Option<(Option<Value>, Value)> {
        let total = |value| self.body.operands_of::<1>(value, Opcode::Total).map(|[it]| it);
        match self.body.operands_of(value, Opcode::Add) {
            Some([left, right]) => [(left, right), (right, left)]
                .into_iter()
                .find_map(|it| Some((Some(it.0), total(it.1)?))),
            None => Some((None, total(value)?)),
        }
    }

    pub(super) fn join_totals(&mut self, op: &Op) -> Option<Value> {
        let (Opcode::Add, &[left, right]) = (op.opcode, &op.operands[..]) else { return None };
        let ((rest, first), [second]) =
            (self.as_total(left)?, self.body.operands_of(right, Opcode::Total)?);
        let lanes = self.ty(first).lanes.max(self.ty(second).lanes);
        let [first, second] = [first, second].map(|mut vector| {
            while self.ty(vector).lanes < lanes {
                let ty = self.ty(vector);
                let zero = self.bits(ty, 0);
                vector = self.op(Opcode::Concat, ty.with_lanes(2 * ty.lanes), &[vector, zero]);
            }
            vector
        });
        let sum = self.binary(Opcode::Add, first, second);
        let total = self.op(Opcode::Total, self.ty(left), &[sum]);
        Some(rest.map_or(total, |rest| self.binary(Opcode::Add, rest, total)))
    }

    /// Makes both sides of a branch yield the vectors of their horizontal sums too, after all else.
    /// Gives the positions of the results that lack those sums now.
    pub(super) fn take_totals(&mut self, branch: &mut If) -> Vec<usize> {
        let mut taken = Vec::new();
        for position in 0..branch.then.exit.values().len() {
            let values = [&branch.then, &branch.otherwise].map(|side| side.exit.values()[position]);
            let parts = values.map(|it| self.as_total(it));
            // One from before the branch has been computed anyway.
            let is_own = |side: &Region| {
                side.nodes
                    .iter()
                    .flat_map(Node::results)
                    .filter_map(|&it| self.body.operands_of(it, Opcode::Total))
                    .any(|[it]| parts.iter().flatten().any(|part| part.1 == it))
            };
            let is_new = is_own(&branch.then) || is_own(&branch.otherwise);
            let mut types = parts.iter().flatten().map(|it| self.ty(it.1));
            let Some(ty) = types.next().filter(|&ty| is_new && types.all(|it| it == ty)) else {
                continue;
            };
            let zeros = [ty.element(), ty].map(|ty| self.bits(ty, 0));
            for ((side, part), value) in
                [&mut branch.then, &mut branch.otherwise].into_iter().zip(parts).zip(values)
            {
                let (rest, vector) = part.unwrap_or((Some(value), zeros[1]));
                side.exit.values_mut()[position] = rest.unwrap_or(zeros[0]);
                side.exit = Exit::Yield([side.exit.values(), &[vector]].concat());
            }
            taken.push(position);
        }
        taken
    }
}
