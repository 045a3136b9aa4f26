//! AVX-512's mask registers.
//!
//! In the low IR a mask is a vector. Here its users ask for it as bits, which are put together from
//! the comparisons behind it, and the vector is pruned if nothing else reads it. The bits above a
//! mask's lanes hold anything.

use scoplab_ir::CompareOp;

use super::{Selector, Temp, integer_suffix};
use crate::build::negated;
use crate::low::{Loop, Op, Opcode, Type, Value};
use crate::x86::code::*;
use crate::x86::register::MASK;

/// How many operations on masks are followed back to comparisons.
const DEEPEST: u32 = 8;

/// How instructions on so many bits end.
fn mask_suffix(lanes: u8) -> &'static str {
    ["b", "w", "d", "q"][lanes.max(8).ilog2() as usize - 3]
}

impl<'a> Selector<'a> {
    /// Puts the last instruction under a mask.
    pub(super) fn mask_last(&mut self, mask: Temp, masking: Masking) {
        let last = self.last();
        last.operands.push(mask.read());
        (last.masking, last.commutes) = (Some(masking), false);
    }

    pub(super) fn compare_into_mask(&mut self, op: &Op, is_opposite: bool) -> Temp {
        let is_float = self.body.ty(op.operands[0]).is_float();
        if is_opposite && !is_float {
            let opposite = Op { opcode: op.opcode.with_order(negated), ..op.clone() };
            return self.compare_into_mask(&opposite, false);
        } else if let Some(tested) = self.test_bits(op) {
            return tested;
        }
        let (mut mnemonic, left, right) = self.named_comparison(op);
        // The opposite of an ordering holds of a NaN.
        if is_opposite {
            let rest = mnemonic.split_off("cmp".len());
            mnemonic += &rest.strip_prefix('n').map_or_else(|| format!("n{rest}"), String::from);
        }
        self.define(&self.vex(&mnemonic), MASK, [left.read(), right])
    }

    /// `(a & b) != 0` or `== 0`, in one instruction.
    fn test_bits(&mut self, op: &Op) -> Option<Temp> {
        let stem = match op.opcode {
            Opcode::Compare(CompareOp::NotEqual) => "vptestm",
            Opcode::Compare(CompareOp::Equal) => "vptestnm",
            _ => return None,
        };
        let (both, ty) = (op.operands[0], self.body.ty(op.operands[0]));
        let [left, right] = self.nearby_operands(both, Opcode::And)?;
        let is_plain = ty.is_vector() && self.uses[both] == 1 && !self.is_mask(left);
        (is_plain && !self.is_mask(right) && self.body.lane_bits(op.operands[1]) == Some(0))
            .then_some(())?;
        let (left, right) = self.sources(left, right, true);
        Some(self.define(&format!("{stem}{}", integer_suffix(ty)), MASK, [left.read(), right]))
    }

    /// The sign bits of a vector's lanes.
    pub(super) fn signs(&mut self, vector: Temp) -> Temp {
        self.define(&format!("vpmov{}2m", integer_suffix(vector.ty)), MASK, [vector.read()])
    }

    /// The bits of a condition for values of some type, which may be scalars.
    pub(super) fn bits_of_condition(&mut self, condition: Value, ty: Type) -> Temp {
        if ty.is_vector() {
            return self.opmask(condition);
        } else if let Some(&known) = self.recent_masks.get(&condition) {
            return known;
        }
        let mask = match self.comparison_for(condition, ty) {
            Some(op) => self.compare_into_mask(op, false),
            None => {
                let mask = self.scalar_mask(condition);
                self.define("kmovw", MASK, [mask.as_type(Type::I32).read()])
            }
        };
        self.recent_masks.insert(condition, mask);
        mask
    }

    pub(super) fn opmask(&mut self, mask: Value) -> Temp {
        if let Some(&known) = self.masks.get(&mask).or(self.recent_masks.get(&mask)) {
            return known;
        }
        let bits = self.constant_mask(mask).or_else(|| self.combined_mask(mask));
        let bits = bits.unwrap_or_else(|| {
            let vector = self.temp(mask);
            self.signs(vector)
        });
        self.recent_masks.insert(mask, bits);
        bits
    }

    fn constant_lanes(&self, vector: Value) -> Option<Vec<i64>> {
        let op =
            self.body.op(vector).filter(|op| matches!(op.opcode, Opcode::Build | Opcode::Splat));
        let lanes = op?.operands.iter().cycle().take(self.body.ty(vector).lanes.into());
        lanes.map(|&it| self.body.bits(it)).collect()
    }

    fn constant_mask(&mut self, mask: Value) -> Option<Temp> {
        let lanes = self.constant_lanes(mask)?;
        let bits = lanes.iter().rev().fold(0, |bits, &lane| bits << 1 | i64::from(lane != 0));
        let entry = self.pool.intern(Type::I64, vec![bits]);
        Some(self.known(MASK, Known::ContentOf(entry)))
    }

    /// Whether a vector is a mask that comparisons have made.
    pub(super) fn is_mask(&self, value: Value) -> bool {
        self.is_mask_within(value, DEEPEST)
    }

    fn is_mask_within(&self, value: Value, depth: u32) -> bool {
        use Opcode::*;
        let Some(op) = self.body.op(value).filter(|_| !self.body.ty(value).is_float()) else {
            return self.carried_masks.contains(&value);
        };
        let is_mask = |&operand: &Value| {
            self.body.lane_bits(operand) == Some(-1)
                || depth > 0 && self.is_mask_within(operand, depth - 1)
        };
        match op.opcode {
            Compare(_) | CompareUnsigned(_) => true,
            And | Or | Xor | Select | Convert | Concat | Half(_) | Pack { is_signed: true } => {
                op.operands.iter().all(is_mask)
            }
            _ => false,
        }
    }

    /// Chooses the masks that a loop hands on in mask registers, as that of its running lanes.
    pub(super) fn find_carried_masks(&mut self, repeated: &Loop) {
        let ways_in = repeated.initial.iter().zip(repeated.body.exit.values());
        for (position, (&first, &next)) in ways_in.enumerate() {
            let (parameter, ty) = (repeated.parameters[position], self.body.ty(first));
            let is_constant = matches!(self.body.lane_bits(first), Some(0 | -1));
            if ty.is_vector() && !ty.is_float() && (is_constant || self.is_mask(first)) {
                self.carried_masks.insert(parameter);
                match self.is_mask(next) {
                    true => self.carried_masks.insert(repeated.results[position]),
                    false => self.carried_masks.remove(&parameter),
                };
            }
        }
    }

    /// Gives a value that is held as bits its vector too.
    pub(super) fn bind_mask(&mut self, value: Value, bits: Temp) {
        let ty = self.body.ty(value);
        self.masks.insert(value, bits);
        let vector = self.define(&format!("vpmovm2{}", integer_suffix(ty)), ty, [bits.read()]);
        self.bind(value, vector);
    }

    fn combined_mask(&mut self, mask: Value) -> Option<Temp> {
        use Opcode::*;
        let (op, lanes) = (self.nearby(mask)?, self.body.ty(mask).lanes);
        let name = |stem: &str| format!("k{stem}{}", mask_suffix(lanes));
        // Bitwise operations treat the sign bits of any vectors alike.
        let is_worthwhile = match op.opcode {
            And | Or | Xor => op.operands.iter().any(|&it| self.is_mask(it)),
            _ => self.is_mask(mask),
        };
        Some(match (op.opcode, &op.operands[..]) {
            _ if !is_worthwhile => return None,
            (Convert | Half(0) | Pack { .. }, &[source]) => self.opmask(source),
            (Half(_), &[source]) => {
                let operands = [self.opmask(source).read(), Operand::Immediate(lanes.into())];
                self.define(&format!("kshiftr{}", mask_suffix(2 * lanes)), MASK, operands)
            }
            (Concat | Pack { .. }, &[lower, upper]) if lanes >= 16 => {
                let mnemonic = format!("kunpck{}{}", mask_suffix(lanes / 2), mask_suffix(lanes));
                let operands = [upper, lower].map(|it| self.opmask(it).read());
                self.define(&mnemonic, MASK, operands)
            }
            (Xor, &[source, ones]) if self.body.lane_bits(ones) == Some(-1) => {
                // A second comparison does not wait for the first.
                if let Some(test) = self.nearby(source).filter(|it| it.opcode.is_comparison()) {
                    return Some(self.compare_into_mask(test, true));
                }
                let source = self.opmask(source);
                self.define(&name("not"), MASK, [source.read()])
            }
            (And, &[first, second]) if let Some(both) = self.compare_under(first, second) => both,
            (And, _) if let Some(operands) = self.inverted_operand(op) => {
                let operands = operands.map(|it| self.opmask(it).read());
                self.define(&name("andn"), MASK, operands)
            }
            (And | Or | Xor, &[first, second]) => {
                let operands = [first, second].map(|it| self.opmask(it).read());
                self.define(&name(&format!("{:?}", op.opcode).to_lowercase()), MASK, operands)
            }
            (Select, &[condition, then, otherwise]) => {
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|it| self.opmask(it).read());
                let chosen = self.define(&name("and"), MASK, [condition.clone(), then]);
                let rest = self.define(&name("andn"), MASK, [condition, otherwise]);
                self.define(&name("or"), MASK, [chosen.read(), rest.read()])
            }
            _ => return None,
        })
    }

    /// The comparison that only this mask reads, and whether the mask is its opposite.
    pub(super) fn repeatable_comparison(&self, mask: Value) -> Option<(&'a Op, bool)> {
        let inverse = self.nearby_operands(mask, Opcode::Xor);
        let inverse = inverse.filter(|&[_, ones]| self.body.lane_bits(ones) == Some(-1));
        let test = inverse.map_or(mask, |[test, _]| test);
        let op = self.nearby(test).filter(|op| op.opcode.is_comparison())?;
        (self.uses[test] == 1).then_some((op, inverse.is_some()))
    }

    /// A conjunction as one comparison under the other mask.
    fn compare_under(&mut self, first: Value, second: Value) -> Option<Temp> {
        let ((test, is_opposite), other) =
            [(second, first), (first, second)].into_iter().find_map(|(own, other)| {
                Some((self.repeatable_comparison(own).filter(|_| self.uses[own] == 1)?, other))
            })?;
        let other = self.opmask(other);
        let both = self.compare_into_mask(test, is_opposite);
        self.mask_last(other, Masking::Merge);
        Some(both)
    }

    /// One bit for each lane, with zeros above them.
    pub(super) fn opmask_bits(&mut self, mask: Value) -> Temp {
        let (bits, lanes) = (self.opmask(mask), self.body.ty(mask).lanes);
        let ty = if lanes == 64 { Type::I64 } else { Type::I32 };
        let bits = self.define(&format!("kmov{}", mask_suffix(lanes)), ty, [bits.read()]);
        match lanes {
            8.. => bits,
            _ => self.update("and", bits, [Operand::Immediate((1 << lanes) - 1)]),
        }
    }

    /// Clears the zero flag if one of at least eight lanes is set.
    pub(super) fn test_opmask(&mut self, mask: Value) {
        let mnemonic = format!("kortest{}", mask_suffix(self.body.ty(mask).lanes));
        let bits = self.opmask(mask);
        self.perform(Effect::Flags, &mnemonic, [bits.read(), bits.read()]);
    }
}
