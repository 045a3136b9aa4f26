//! AVX-512's one instruction for any bitwise function of three vectors.

use super::{Selector, Temp};
use crate::low::{Op, Opcode, Type, Value};
use crate::x86::code::*;

/// The truth tables of the instruction's three operands.
const INPUTS: [u8; 3] = [0xF0, 0xCC, 0xAA];
const DEEPEST: u32 = 3;

#[derive(Clone, Default)]
struct Tree {
    leaves: Vec<Value>,
    /// Apart from inversions, which `andn` absorbs too.
    operations: u32,
}

impl Selector<'_> {
    /// `None` unless it saves an instruction.
    pub(super) fn ternary_logic(&mut self, op: &Op, ty: Type) -> Option<Temp> {
        let mut tree = Tree::default();
        self.has_avx512().then_some(())?;
        let table = self.truth_table(op, DEEPEST, &mut tree).filter(|_| tree.operations > 1)?;
        // The first operand is overwritten, and only the last may lie in memory.
        let mut order = [0, 1, 2].map(|it| it.min(tree.leaves.len() - 1));
        order.sort_by_key(|&it| {
            let leaf = tree.leaves[it];
            let outlives = self.uses[leaf] > 1 || self.selected_outside(leaf);
            (self.foldable_source(leaf).is_some(), outlives)
        });
        let row_of = |row: u8| {
            let bits = (0..3).map(|operand| (row >> (2 - operand) & 1) << (2 - order[operand]));
            table >> bits.fold(0, |all, bit| all | bit) & 1
        };
        let table = (0..8).fold(0, |all, row| all | row_of(row) << row);
        let [first, second, third] = order.map(|it| tree.leaves[it]);
        let (first, second, third) = (self.temp(first), self.temp(second), self.source(third));
        let mnemonic = format!("v{}", self.bitwise("ternlog", ty));
        Some(self.update(
            &mnemonic,
            first,
            [second.read(), third, Operand::Immediate(table.into())],
        ))
    }

    fn selected_outside(&self, value: Value) -> bool {
        self.selected[value].is_none_or(|it| it.1 != self.loop_depth)
    }

    fn truth_table(&self, op: &Op, depth: u32, tree: &mut Tree) -> Option<u8> {
        let (Opcode::And | Opcode::Or | Opcode::Xor, &[left, right]) =
            (op.opcode, &op.operands[..])
        else {
            return None;
        };
        // Those are combined in mask registers.
        (!self.is_mask(left) && !self.is_mask(right)).then_some(())?;
        if op.opcode == Opcode::Xor && self.body.lane_bits(right) == Some(-1) {
            return Some(!self.table_of(left, depth, tree)?);
        }
        tree.operations += 1;
        let before = tree.clone();
        // A deep left operand may leave no room for the right one.
        let (left, right) = (0..=depth).rev().find_map(|left_depth| {
            *tree = before.clone();
            Some((self.table_of(left, left_depth, tree)?, self.table_of(right, depth, tree)?))
        })?;
        Some(match op.opcode {
            Opcode::And => left & right,
            Opcode::Or => left | right,
            _ => left ^ right,
        })
    }

    fn table_of(&self, value: Value, depth: u32, tree: &mut Tree) -> Option<u8> {
        if let Some(op) = self.nearby(value).filter(|_| depth > 0 && self.uses[value] == 1) {
            let mut grown = tree.clone();
            if let Some(table) = self.truth_table(op, depth - 1, &mut grown) {
                *tree = grown;
                return Some(table);
            }
        }
        if !tree.leaves.contains(&value) {
            tree.leaves.push(value);
        }
        INPUTS.get(tree.leaves.iter().position(|&it| it == value)?).copied()
    }
}
