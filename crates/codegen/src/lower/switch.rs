//! `switch`, as two binary searches: from the value to its arm's position, and on to the arm.
//!
//! The nesting stays logarithmic, and falling through needs no jump.

use scoplab_ir::{self as ir, CompareOp};

use super::{Lowering, is_signed};
use crate::build::Emit;
use crate::low::*;

impl Lowering<'_> {
    pub(super) fn switch(&mut self, switch: &ir::Switch) {
        let value = self.expr(&switch.value);
        let arms = switch.arms.iter().zip(0..);
        let mut cases: Vec<(i128, i64)> = arms
            .flat_map(|(arm, position)| arm.values.iter().map(move |&case| (case, position)))
            .collect();
        cases.sort_unstable();
        let default =
            switch.arms.iter().position(|arm| arm.is_default).unwrap_or(switch.arms.len());
        let default = self.builder.bits(Type::I32, default as i64);
        let less = match is_signed(&switch.value.ty) {
            true => Opcode::Compare(CompareOp::Less),
            false => Opcode::CompareUnsigned(CompareOp::Less),
        };
        let entry = self.entry(value, less, &cases, default);
        self.arms_if_reached(entry, 0, &switch.arms);
    }

    /// The position of the arm at which control enters.
    fn entry(
        &mut self,
        value: Value,
        less: Opcode,
        cases: &[(i128, i64)],
        default: Value,
    ) -> Value {
        let (lower, upper) = cases.split_at(cases.len() / 2);
        let Some(&(middle, _)) = upper.first() else { return default };
        let (ty, (first, position)) = (self.builder.ty(value), cases[0]);
        if cases
            .iter()
            .zip(0..)
            .all(|(&case, step)| case == (first + i128::from(step), position + step))
        {
            let (count, builder) = (self.builder.bits(ty, cases.len() as i64), &mut self.builder);
            let step = builder.with_bits(Opcode::Subtract, value, first as i64);
            let matches =
                builder.op(Opcode::CompareUnsigned(CompareOp::Less), Type::I32, &[step, count]);
            let step = builder.convert(step, Scalar::I32);
            let position = builder.with_bits(Opcode::Add, step, position);
            return builder.select(matches, position, default);
        }
        let case = self.builder.bits(ty, middle as i64);
        let is_lower = self.builder.op(less, Type::I32, &[value, case]);
        self.branch(is_lower, &[Type::I32], |this, holds| {
            vec![this.entry(value, less, if holds { lower } else { upper }, default)]
        })[0]
    }

    /// Runs `arms`, which start at position `first`, if control enters at them or before.
    fn arms_if_reached(&mut self, entry: Value, first: usize, mut arms: &[ir::SwitchArm]) {
        let end = first + arms.len();
        let is_reached = self.builder.compare_bits(CompareOp::Less, entry, end as i64);
        self.when(is_reached, &[], |this| {
            while arms.len() > 1 {
                let (earlier, later) = arms.split_at(arms.len() / 2);
                this.arms_if_reached(entry, end - arms.len(), earlier);
                arms = later;
            }
            arms.iter().for_each(|arm| this.statements(&arm.body));
            Vec::new()
        });
    }
}
