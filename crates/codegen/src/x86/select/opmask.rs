//! AVX-512's mask registers.
//!
//! In the low IR a mask is a vector. Here its users ask for it as bits, which are put together from
//! the comparisons behind it, and the vector is pruned if nothing else reads it. The bits above a
//! mask's lanes hold anything.

use super::memory::memory;
use super::{Selector, Temp, float_suffix, integer_suffix};
use crate::build::negated;
use crate::low::{Op, Opcode, Scalar, Type, Value};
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
        let (mut mnemonic, left, right) = match op.opcode {
            Opcode::Compare(test) if is_opposite && !self.body.ty(op.operands[0]).is_float() => {
                let opposite = Op { opcode: Opcode::Compare(negated(test)), ..op.clone() };
                return self.compare_into_mask(&opposite, false);
            }
            Opcode::CompareUnsigned(test) if is_opposite => {
                let opposite = Op { opcode: Opcode::CompareUnsigned(negated(test)), ..op.clone() };
                return self.compare_into_mask(&opposite, false);
            }
            _ => self.named_comparison(op),
        };
        // The opposite of an ordering holds of a NaN.
        if is_opposite {
            let rest = mnemonic.split_off("cmp".len());
            mnemonic += &rest.strip_prefix('n').map_or_else(|| format!("n{rest}"), String::from);
        }
        self.define(&self.vex(&mnemonic), MASK, [left.read(), right])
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
            return false;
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
    fn repeatable_comparison(&self, mask: Value) -> Option<(&'a Op, bool)> {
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

    fn masked_move(ty: Type) -> String {
        match ty.scalar {
            Scalar::I8 | Scalar::I16 => format!("vmovdqu{}", ty.scalar.bits()),
            _ => format!("vmovu{}", float_suffix(ty)),
        }
    }

    pub(super) fn load_under(&mut self, mask: Value, address: Address, ty: Type) -> Temp {
        let mask = self.opmask(mask);
        let result = self.define(&Self::masked_move(ty), ty, [memory(address, ty.bytes())]);
        self.mask_last(mask, Masking::Zero);
        result
    }

    pub(super) fn store_under(&mut self, mask: Value, address: Address, value: Temp) {
        let (mask, target) = (self.opmask(mask), memory(address, value.ty.bytes()));
        self.perform(Effect::Other, &Self::masked_move(value.ty), [target, value.read()]);
        self.mask_last(mask, Masking::Merge);
    }

    /// The lanes of a value that a mask picks, and zeros.
    pub(super) fn zeroed_outside(&mut self, mask: Value, value: Value) -> Temp {
        if self.load_masks.get(&value) == Some(&mask) {
            return self.temp(value);
        }
        let (mask, value) = (self.opmask(mask), self.temp(value));
        let result = self.define(&Self::masked_move(value.ty), value.ty, [value.read()]);
        self.mask_last(mask, Masking::Zero);
        result
    }

    pub(super) fn blend_under(&mut self, op: &Op) -> Temp {
        let [condition, then, otherwise] = [0, 1, 2].map(|it| op.operands[it]);
        let ty = self.body.ty(then);
        if ty.is_vector() && self.body.lane_bits(otherwise) == Some(0) {
            return self.zeroed_outside(condition, then);
        }
        let own = self.nearby(then).filter(|_| ty.is_vector() && self.uses[then] == 1);
        if let Some(merged) = own.and_then(|own| self.merged(condition, own, otherwise)) {
            return merged;
        }
        let mask = self.bits_of_condition(condition, ty);
        let (then, otherwise) = (self.temp(then).packed(), self.temp(otherwise).packed());
        let mnemonic = match ty.scalar.is_narrow() {
            true => format!("vpblendm{}", integer_suffix(ty)),
            false => format!("vblendm{}", float_suffix(then.ty)),
        };
        let result = self.define(&mnemonic, then.ty, [otherwise.read(), then.anywhere()]);
        self.mask_last(mask, Masking::Merge);
        result.as_type(ty)
    }

    /// An operation in the lanes of a mask, which leaves the others of `otherwise` as they are.
    fn merged(&mut self, mask: Value, op: &Op, otherwise: Value) -> Option<Temp> {
        use Opcode::*;
        let ty = self.body.ty(otherwise);
        matches!(op.opcode, Add | Subtract | Multiply | Min | Max | MinUnsigned | MaxUnsigned)
            .then_some(())?;
        let mask = self.opmask(mask);
        let result = match ty.is_float() {
            true => self.float_operation(op, ty),
            false => self.integer_vector_operation(op, ty),
        };
        self.last().tied = Some(self.temp(otherwise).id);
        self.mask_last(mask, Masking::Merge);
        Some(result)
    }

    /// An integer operation whose one operand is neutral outside a mask, as in a reduction under a
    /// condition.
    pub(super) fn operation_under_mask(&mut self, op: &Op, ty: Type) -> Option<Temp> {
        let &[left, right] = &op.operands[..] else { return None };
        let most = i64::MAX >> (64 - ty.scalar.bits());
        let neutral = match op.opcode {
            Opcode::And => {
                let sides = [(left, right), (right, left)];
                let (mask, value) = sides.into_iter().find(|it| self.is_mask(it.0))?;
                return Some(self.zeroed_outside(mask, value));
            }
            Opcode::Add | Opcode::Subtract => 0,
            Opcode::Min => most,
            Opcode::Max => !most,
            _ => return None,
        };
        let inner = self.nearby(right).filter(|_| self.uses[right] == 1)?;
        let (mask, term) = match (inner.opcode, &inner.operands[..]) {
            (Opcode::And, &[mask, term] | &[term, mask]) if neutral == 0 && self.is_mask(mask) => {
                (mask, term)
            }
            (Opcode::Select, &[mask, term, rest]) if self.body.lane_bits(rest) == Some(neutral) => {
                (mask, term)
            }
            _ => return None,
        };
        self.merged(mask, &Op { operands: [left, term][..].into(), ..*op }, left)
    }
}
