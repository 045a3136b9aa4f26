//! The least, the greatest or the median of three integers, however their selections are nested.

use scoplab_lean::LeanSort;

use super::Builder;
use crate::low::*;

const DEEPEST: u32 = 5;

/// Follows comparisons, selections and limits, with a rank in the place of each other value.
struct Trial<'a> {
    body: &'a Body,
    leaves: Vec<Value>,
    ranks: [i64; 3],
}

impl Trial<'_> {
    fn number(&mut self, value: Value, depth: u32) -> Option<i64> {
        let known = self.leaves.iter().position(|&it| it == value);
        let op = self.body.op(value).filter(|_| known.is_none() && depth > 0);
        match op.map(|op| (op.opcode, &op.operands[..])) {
            Some((Opcode::Select, &[test, then, otherwise])) => {
                self.choice([test, then, otherwise], depth - 1)
            }
            Some((opcode @ (Opcode::Min | Opcode::Max), &[left, right])) => {
                let (left, right) = (self.number(left, depth - 1)?, self.number(right, depth - 1)?);
                Some(if opcode == Opcode::Min { left.min(right) } else { left.max(right) })
            }
            _ => {
                self.leaves.extend(known.is_none().then_some(value));
                self.ranks.get(known.unwrap_or(self.leaves.len() - 1)).copied()
            }
        }
    }

    fn holds(&mut self, test: Value, ty: Type, depth: u32) -> Option<bool> {
        let op = self.body.op(test).filter(|_| depth > 0)?;
        let &[left, right] = &op.operands[..] else { return None };
        match op.opcode {
            Opcode::And => {
                Some(self.holds(left, ty, depth - 1)? & self.holds(right, ty, depth - 1)?)
            }
            Opcode::Or => {
                Some(self.holds(left, ty, depth - 1)? | self.holds(right, ty, depth - 1)?)
            }
            // What is compared stays whole.
            Opcode::Compare(test) if self.body.ty(left) == ty => {
                Some(test.holds(self.number(left, 0)?, self.number(right, 0)?))
            }
            _ => None,
        }
    }

    fn choice(&mut self, [test, then, otherwise]: [Value; 3], depth: u32) -> Option<i64> {
        let holds = self.holds(test, self.body.ty(then), DEEPEST)?;
        let (then, otherwise) = (self.number(then, depth)?, self.number(otherwise, depth)?);
        Some(if holds { then } else { otherwise })
    }
}

impl Builder {
    /// Comparisons see only the order of the three, so trying each order is a proof.
    pub(super) fn fold_extreme(&mut self, choice: [Value; 3]) -> Option<Value> {
        (!self.ty(choice[1]).is_float()).then_some(())?;
        let (mut trial, mut places) =
            (Trial { body: &self.body, leaves: Vec::new(), ranks: [0; 3] }, [true; 3]);
        for order in 0..27 {
            let mut ranks = [order % 3, order / 3 % 3, order / 9];
            trial.ranks = ranks;
            let result = trial.choice(choice, DEEPEST).filter(|_| trial.leaves.len() == 3)?;
            ranks.lean_sort_by_key(|&it| it);
            places = [0, 1, 2].map(|it| places[it] && ranks[it] == result);
            places.contains(&true).then_some(())?;
        }
        let [first, second, third] = trial.leaves[..] else { return None };
        let mut limit = |opcode, left, right| self.binary(opcode, left, right);
        let [low, high] = [Opcode::Min, Opcode::Max].map(|it| limit(it, first, second));
        Some(match places {
            [true, ..] => limit(Opcode::Min, low, third),
            [.., true] => limit(Opcode::Max, high, third),
            _ => {
                let below = limit(Opcode::Min, high, third);
                limit(Opcode::Max, low, below)
            }
        })
    }
}
