//! Addressing modes, loads and stores, and loads folded into other instructions.

use rustc_hash::FxHashSet;

use super::{Selector, Temp, float_suffix, integer_suffix, operand_bytes};
use crate::low::{Access, Body, Constant, Narrow, NodeKind, Opcode, Scalar, Type, Value};
use crate::x86::code::*;
use crate::x86::register::Class;

pub(super) fn memory(address: Address, bytes: u32) -> Operand {
    Operand::Memory { address, bytes, broadcast: None }
}

/// The instruction that loads or stores so many bytes of a vector register.
pub(in crate::x86) fn vector_move(bytes: u32) -> &'static str {
    match bytes {
        4 => "movss",
        8 => "movsd",
        _ => "movups",
    }
}

/// The loaded signed integers that are wanted as `long`s too, as subscripts are.
pub(super) fn sign_extended_loads(body: &Body) -> FxHashSet<Value> {
    let (mut loads, mut extended) = (FxHashSet::default(), FxHashSet::default());
    body.region.for_each_node(&mut |node| match &node.kind {
        NodeKind::Load(value, access)
            if access.ty == Type::I32 && access.narrow.is_none_or(Narrow::is_signed) =>
        {
            loads.insert(*value);
        }
        NodeKind::Let(value) if body.ty(*value) == Type::I64 => {
            let source = body.operands_of(*value, Opcode::Convert);
            extended.extend(source.map(|[it]| it).filter(|it| loads.contains(it)));
        }
        _ => {}
    });
    extended
}

impl<'a> Selector<'a> {
    pub(super) fn address(&mut self, access: &Access) -> Address {
        let displacement = access.offset.into();
        let sum = self.nearby_operands(access.base, Opcode::Add);
        if let Some([left, right]) = sum.filter(|sum| self.body.bits(sum[1]).is_none()) {
            return self.sum_address(left, right, displacement);
        }
        match self.body.constant(access.base) {
            Some(Constant::Global(id)) if self.symbols.globals[id].is_direct() => {
                Address::of(Base::Symbol(self.symbols.globals[id].name.clone()), displacement)
            }
            _ => self.based_on(access.base, displacement),
        }
    }

    fn based_on(&mut self, base: Value, displacement: i64) -> Address {
        match self.body.constant(base) {
            Some(Constant::Slot(slot)) => Address::of(Base::Slot(slot), displacement),
            _ => Address::from(self.temp(base).id, displacement),
        }
    }

    /// A value as an index that the processor scales.
    pub(super) fn scaled(&self, value: Value) -> Option<(Value, u8)> {
        let [index, count] = self.nearby_operands(value, Opcode::ShiftLeft)?;
        self.body
            .bits(count)
            .filter(|count| (1..=3).contains(count))
            .map(|count| (index, 1 << count))
    }

    pub(super) fn sum_address(&mut self, left: Value, right: Value, displacement: i64) -> Address {
        let is_slot = matches!(self.body.constant(right), Some(Constant::Slot(_)));
        let swaps = self.scaled(right).is_none() && (is_slot || self.scaled(left).is_some());
        let (base, index) = if swaps { (right, left) } else { (left, right) };
        let (index, scale) = self.scaled(index).unwrap_or((index, 1));
        let index = Some((Placed::new(self.temp(index).id), scale));
        Address { index, ..self.based_on(base, displacement) }
    }

    pub(super) fn load_address(&mut self, address: Address, ty: Type) -> Temp {
        self.define("lea", ty, [memory(address, 0)])
    }

    /// The access behind a value, if its only user may as well read memory itself.
    pub(super) fn foldable_load(&self, value: Value) -> Option<&'a Access> {
        let access = self.fresh_loads.get(&value).copied();
        access.filter(|access| self.uses[value] == 1 && access.narrow.is_none())
    }

    /// A scalar as memory, for its only user, which wants just the bits of a narrow lane.
    pub(super) fn narrow_load(&mut self, value: Value, lane: Scalar) -> Option<Operand> {
        let access = self.fresh_loads.get(&value).copied().filter(|_| self.uses[value] == 1)?;
        (access.lane() >= lane).then(|| memory(self.address(access), lane.bytes()))
    }

    /// As `foldable_load`, for a whole operand, and with the lanes if one element fills them all.
    pub(super) fn foldable_source(&self, value: Value) -> Option<(&'a Access, Option<u8>)> {
        let ty = self.body.ty(value);
        // SSE wants its vector operands aligned.
        if ty.is_vector() && !(self.has_avx() && ty.bytes() == operand_bytes(ty)) {
            return None;
        }
        let splat = self.body.operands_of(value, Opcode::Splat);
        match splat.filter(|_| self.has_avx512() && self.uses[value] == 1 && !ty.scalar.is_narrow())
        {
            Some([scalar]) => Some((self.foldable_load(scalar)?, Some(ty.lanes))),
            None => Some((self.foldable_load(value)?, None)),
        }
    }

    /// A value as a register or memory.
    pub(super) fn source(&mut self, value: Value) -> Operand {
        match self.foldable_source(value) {
            Some((access, broadcast)) => {
                Operand::Memory { address: self.address(access), bytes: access.bytes(), broadcast }
            }
            None => self.temp(value).anywhere(),
        }
    }

    /// Exactly the bytes of a value as memory, if it can be folded.
    pub(super) fn folded(&mut self, value: Value) -> Option<Operand> {
        self.foldable_load(value).map(|access| memory(self.address(access), access.bytes()))
    }

    pub(super) fn load_from(&mut self, address: Address, ty: Type) -> Temp {
        let source = [memory(address, ty.bytes())];
        match Class::of(ty) {
            Class::General => self.define("mov", ty, source),
            _ => self.sse_define(&Self::typed_move(ty), ty, source),
        }
    }

    pub(super) fn store_to(&mut self, address: Address, temp: Temp) {
        let mnemonic = match Class::of(temp.ty) {
            Class::General => "mov".to_owned(),
            _ => self.vex(&Self::typed_move(temp.ty)),
        };
        self.perform(Effect::Other, &mnemonic, [memory(address, temp.ty.bytes()), temp.read()]);
    }

    fn typed_move(ty: Type) -> String {
        match ty.bytes() {
            ..16 => vector_move(ty.bytes()).to_owned(),
            _ if ty.scalar.is_narrow() => "movups".to_owned(),
            _ => format!("movu{}", float_suffix(ty)),
        }
    }

    pub(super) fn load(&mut self, value: Value, access: &'a Access) {
        let (address, ty) = (self.address(access), access.ty);
        let result = match (access.narrow, access.mask) {
            (_, Some(mask)) if let Some(indices) = access.indices => {
                self.gather(access, indices, mask)
            }
            (Some(narrow), _) => {
                let mnemonic = if narrow.is_signed() { "movsx" } else { "movzx" };
                self.zero_extended.extend((!narrow.is_signed()).then_some(value));
                let ty = if self.sign_extended.contains(&value) { Type::I64 } else { ty };
                self.define(mnemonic, ty, [memory(address, narrow.bytes())])
            }
            (None, Some(mask)) => {
                self.load_masks.insert(value, mask);
                self.masked_load(address, ty, mask)
            }
            (None, None) if self.sign_extended.contains(&value) => {
                self.define("movsxd", Type::I64, [memory(address, 4)])
            }
            (None, None) => self.load_from(address, ty),
        };
        if access.origin.volatile {
            self.last().effect = Effect::Other;
        } else if access.is_plain() {
            self.fresh_loads.insert(value, access);
        }
        self.bind(value, result);
    }

    pub(super) fn store(&mut self, access: &Access, value: Value) {
        let (address, bytes) = (self.address(access), access.bytes());
        let stored = access.narrow.map_or(value, |narrow| self.before_extension(value, narrow));
        let temp = self.temp(stored);
        match (access.narrow, access.mask, self.body.bits(stored)) {
            _ if let Some((mnemonic, operand)) = self.update_in_place(access, value) => {
                let operand = self
                    .immediate(operand)
                    .map_or_else(|| self.temp(operand).read(), Operand::Immediate);
                self.perform(Effect::Other, mnemonic, [memory(address, bytes), operand]);
            }
            _ if let Some((vector, lane)) = self.stored_lane(access, stored) => {
                let mnemonic = match access.lane() {
                    Scalar::F32 => "vextractps".to_owned(),
                    _ => format!("vpextr{}", integer_suffix(vector.ty)),
                };
                let operands = [memory(address, bytes), vector.read(), Operand::Immediate(lane)];
                self.perform(Effect::Other, &mnemonic, operands);
            }
            (_, Some(mask), _) => self.masked_store(address, temp, mask),
            (.., Some(bits)) if i32::try_from(bits).is_ok() => {
                let unused = 64 - 8 * bytes;
                self.perform(
                    Effect::Other,
                    "mov",
                    [memory(address, bytes), Operand::Immediate(bits << unused >> unused)],
                );
            }
            (Some(_), ..) => self.perform(
                Effect::Other,
                "mov",
                [memory(address, bytes), temp.sized(bytes, Role::Read)],
            ),
            (None, ..) => self.store_to(address, temp),
        }
        self.fresh_loads.clear();
    }

    /// The vector and the lane that a store can take its value from directly.
    fn stored_lane(&mut self, access: &Access, value: Value) -> Option<(Temp, i64)> {
        let op = self.nearby(value).filter(|_| self.has_avx())?;
        let (Opcode::Extract(lane), ty) = (op.opcode, self.body.ty(op.operands[0])) else {
            return None;
        };
        (ty.scalar == access.lane()
            && ty.bytes() <= 16
            && (ty.scalar < Scalar::F32 || ty.scalar == Scalar::F32 && lane > 0))
            .then(|| (self.temp(op.operands[0]), lane.into()))
    }

    /// The instruction and the other operand, if a store only changes an integer location by that.
    fn update_in_place(&self, access: &Access, value: Value) -> Option<(&'static str, Value)> {
        let op = self
            .nearby(value)
            .filter(|_| self.uses[value] == 1 && Class::of(access.ty) == Class::General)?;
        let mnemonic = match op.opcode {
            Opcode::Add => "add",
            Opcode::Subtract => "sub",
            Opcode::And => "and",
            Opcode::Or => "or",
            Opcode::Xor => "xor",
            _ => return None,
        };
        let is_location = |side: &usize| {
            self.foldable_load(op.operands[*side]).is_some_and(|it| it.is_same_location(access))
        };
        let side = (0..=usize::from(op.opcode.is_commutative())).find(is_location)?;
        Some((mnemonic, op.operands[1 - side]))
    }

    /// A value with the same low bits, which is all that a narrow store needs.
    fn before_extension(&self, value: Value, narrow: Narrow) -> Value {
        let bits = i64::from(narrow.bytes() * 8);
        let undo = |value, opcode, constant| {
            let [inner, right] = self.nearby_operands(value, opcode)?;
            (self.body.lane_bits(right) == Some(constant)).then_some(inner)
        };
        let signed = undo(value, Opcode::ShiftRight, 32 - bits)
            .and_then(|it| undo(it, Opcode::ShiftLeft, 32 - bits));
        signed.or(undo(value, Opcode::And, (1 << bits) - 1)).unwrap_or(value)
    }
}
