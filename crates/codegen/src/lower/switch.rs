//! `switch`, as one block for each arm around a binary search that jumps out of them.
//!
//! An arm follows its block, so falling through needs no jump. The back ends make tables of the
//! dense parts of the search: see [`Dispatch`].

use scoplab_ir::{self as ir, CompareOp};
use scoplab_lean::LeanSort;

use super::{Lowering, is_signed};
use crate::build::Emit;
use crate::low::*;

/// Every pass recurses into blocks. This many serve an interpreter of one-byte instructions.
const MOST_NESTED_ARMS: usize = 260;
const FEWEST_NESTED_ARMS: usize = 2;
const LONGEST_CHAIN: usize = 3;

/// The values from `first` to `last` enter at the arm of this position.
#[derive(Clone, Copy)]
struct Case {
    first: i128,
    last: i128,
    arm: usize,
}

#[derive(Clone, Copy)]
struct Search<'a> {
    value: Value,
    less: Opcode,
    /// In ascending order.
    cases: &'a [Case],
    default: usize,
}

impl Lowering<'_> {
    pub(super) fn switch(&mut self, switch: &ir::Switch) {
        let (value, arms) = (self.expr(&switch.value), &switch.arms);
        let default = arms.iter().position(|arm| arm.is_default).unwrap_or(arms.len());
        let mut cases = Vec::new();
        for (arm, source) in arms.iter().enumerate().filter(|entry| entry.0 != default) {
            cases.extend(source.values.iter().map(|&first| Case { first, last: first, arm }));
        }
        cases.lean_sort_by_key(|case| case.first);
        cases.dedup_by(|next, case| {
            let continues = (next.first, next.arm) == (case.last + 1, case.arm);
            case.last += i128::from(continues);
            continues
        });
        let less = match is_signed(&switch.value.ty) {
            true => Opcode::Compare(CompareOp::Less),
            false => Opcode::CompareUnsigned(CompareOp::Less),
        };
        let search = Search { value, less, cases: &cases, default };
        let room = MOST_NESTED_ARMS.saturating_sub(self.nested_arms).max(FEWEST_NESTED_ARMS);
        if arms.len() <= room {
            return self.arms(search, arms, &mut vec![self.frame.breaks[&switch.label].label]);
        }
        // The arms go in groups. Control that has entered an earlier one falls into the next.
        let position = self.block(&[Type::I32], |this, label| {
            this.search(search, &|this, arm| {
                Exit::Jump(label, vec![this.builder.bits(Type::I32, arm as i64)])
            });
            Vec::new()
        });
        for (group, start) in arms.chunks(room).zip((0..).step_by(room)) {
            let case = |arm| {
                let last = (start + arm) as i128;
                Case { first: if arm == 0 { 0 } else { last }, last, arm }
            };
            let cases: Vec<Case> = (0..group.len()).map(case).collect();
            let search = Search { value: position[0], less, cases: &cases, default: group.len() };
            self.with_destination(|this, end| this.arms(search, group, &mut vec![end.label]));
        }
    }

    /// `entries` holds the blocks around, outermost first; the last of them ends after `arms`.
    fn arms(&mut self, search: Search, arms: &[ir::SwitchArm], entries: &mut Vec<Label>) {
        let Some((last, earlier)) = arms.split_last() else {
            let exit_to =
                |_: &mut Self, arm: usize| Exit::Jump(entries[entries.len() - 1 - arm], Vec::new());
            return self.search(search, &exit_to);
        };
        self.nested_arms += 1;
        self.with_destination(|this, entry| {
            entries.push(entry.label);
            this.arms(search, earlier, entries);
        });
        self.nested_arms -= 1;
        self.statements(&last.body);
    }

    fn search(&mut self, search: Search, exit_to: &dyn Fn(&mut Self, usize) -> Exit) {
        let Search { value, cases, .. } = search;
        let ty = self.builder.ty(value);
        if cases.len() > LONGEST_CHAIN {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let middle = self.builder.bits(ty, upper[0].first as i64);
            let is_lower = self.builder.op(search.less, Type::I32, &[value, middle]);
            self.branch(is_lower, &[], |this, holds| {
                this.search(Search { cases: if holds { lower } else { upper }, ..search }, exit_to);
                Vec::new()
            });
            return;
        }
        for &Case { first, last, arm } in cases {
            let builder = &mut self.builder;
            let matches = if first == last {
                builder.compare_bits(CompareOp::Equal, value, first as i64)
            } else {
                let step = builder.with_bits(Opcode::Subtract, value, first as i64);
                let most = builder.bits(ty, (last - first) as i64);
                builder.op(Opcode::CompareUnsigned(CompareOp::LessEqual), Type::I32, &[step, most])
            };
            self.when(matches, &[], |this| {
                let exit = exit_to(this, arm);
                this.builder.exit(exit);
                Vec::new()
            });
        }
        let exit = exit_to(self, search.default);
        self.builder.exit(exit);
    }
}
