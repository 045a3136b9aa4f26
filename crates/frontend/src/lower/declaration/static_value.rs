//! The first values of objects with static storage, which are known before the program runs.

use std::collections::BTreeMap;

use scoplab_ir::{
    Block, Expr, ExprKind, FunctionId, GlobalId, Initializer, IntType, Place, PlaceKind, Span, Type,
};

use super::initializer::Initial;
use crate::lower::Lowerer;
use crate::lower::types::{CType, Kind};
use crate::report::{Reported, Result};

/// What a constant address counts from.
#[derive(Clone, Copy)]
pub enum Base {
    Null,
    Global(GlobalId),
    Function(FunctionId),
}

impl Lowerer<'_> {
    /// `effects` are those of evaluating the initializer.
    pub(super) fn set_static_value(
        &mut self,
        id: GlobalId,
        ty: &CType,
        initial: Initial,
        effects: &Block,
    ) -> Result<()> {
        let global = &mut self.linker.program.globals[id];
        (global.ty, global.initializer) = (ty.to_ir(), Some(Initializer::Zero));
        if let Some(effect) = effects.first() {
            return Err(self.not_constant(effect.span));
        }
        self.linker.program.globals[id].initializer = Some(self.static_value(ty, initial)?);
        Ok(())
    }

    fn not_constant(&mut self, span: Span) -> Reported {
        self.report.error(span, "a static or global variable must be initialized with a constant")
    }

    fn static_value(&mut self, ty: &CType, initial: Initial) -> Result<Initializer> {
        match (initial, &ty.kind) {
            (Initial::Text(text), _) => Ok(Initializer::Bytes(text)),
            (Initial::Value(value), _) => {
                self.static_scalar(&value.expr).ok_or_else(|| self.not_constant(value.expr.span))
            }
            (Initial::Parts(parts), Kind::Array(element, _)) => {
                let parts =
                    parts.into_iter().map(|(at, part)| Ok((at, self.static_value(element, part)?)));
                parts.collect::<Result<_>>().map(Initializer::Aggregate)
            }
            (Initial::Parts(parts), _) => self.static_record(ty, parts),
        }
    }

    fn static_record(&mut self, ty: &CType, parts: BTreeMap<u64, Initial>) -> Result<Initializer> {
        let mut fields = BTreeMap::new();
        for (position, part) in parts {
            let member = self.members(ty)[position as usize].clone();
            let value = self.static_value(&member.ty, part)?;
            let field = fields.entry(member.field as u64).or_insert(Initializer::Bytes(Vec::new()));
            match (member.bits, value, field) {
                (Some(bits), Initializer::Int(value), Initializer::Bytes(bytes)) => {
                    for piece in bits.pieces() {
                        bytes.resize(bytes.len().max(piece.byte as usize + 1), 0);
                        let part = (value >> piece.value_shift & piece.mask) << piece.byte_shift;
                        bytes[piece.byte as usize] |= part as u8;
                    }
                }
                (_, value, field) => *field = value,
            }
        }
        Ok(Initializer::Aggregate(fields.into_iter().collect()))
    }

    fn static_scalar(&self, expr: &Expr) -> Option<Initializer> {
        match &expr.kind {
            ExprKind::Int(value) if !expr.ty.is_pointer() => Some(Initializer::Int(*value)),
            ExprKind::Float(value) => Some(Initializer::Float(*value)),
            // A compound literal, or a `const` record.
            ExprKind::Load(place) => match place.kind {
                PlaceKind::Global(id) => {
                    let global = &self.linker.program.globals[id];
                    let is_fixed = global.read_only || global.name == "literal";
                    global.initializer.clone().filter(|_| is_fixed)
                }
                _ => None,
            },
            _ if !expr.ty.is_pointer() => None,
            _ => match self.constant_address(expr)? {
                (Base::Null, 0) => Some(Initializer::Zero),
                (Base::Null, offset) => Some(Initializer::Int(IntType::U64.convert(offset.into()))),
                (Base::Global(id), offset) => Some(Initializer::Address(id, offset)),
                (Base::Function(id), offset) => (offset == 0).then_some(Initializer::Function(id)),
            },
        }
    }

    /// A pointer as a base and a number of bytes.
    pub(in crate::lower) fn constant_address(&self, pointer: &Expr) -> Option<(Base, i64)> {
        match &pointer.kind {
            ExprKind::Int(value) => Some((Base::Null, *value as i64)),
            ExprKind::FunctionAddress(id) => Some((Base::Function(*id), 0)),
            ExprKind::Address(place) => self.constant_location(place),
            ExprKind::Cast(operand) if pointer.ty.is_pointer() => self.constant_address(operand),
            ExprKind::PointerAdd(base, count) => {
                self.moved(self.constant_address(base)?, pointer.ty.element()?, count)
            }
            _ => None,
        }
    }

    fn constant_location(&self, place: &Place) -> Option<(Base, i64)> {
        match &place.kind {
            PlaceKind::Variable(_) => None,
            PlaceKind::Global(id) if self.linker.program.globals[*id].attributes.thread_local => {
                None
            }
            PlaceKind::Global(id) => Some((Base::Global(*id), 0)),
            PlaceKind::Element(array, index) => {
                self.moved(self.constant_location(array)?, &place.ty, index)
            }
            PlaceKind::Pointee(pointer, index) => {
                self.moved(self.constant_address(pointer)?, &place.ty, index)
            }
            PlaceKind::Field(record, position) => {
                let (Type::Record(id), (base, offset)) =
                    (&record.ty, self.constant_location(record)?)
                else {
                    return None;
                };
                let field = &self.linker.program.records[*id].fields[*position];
                Some((base, offset.checked_add_unsigned(field.offset)?))
            }
        }
    }

    fn moved(
        &self,
        (base, offset): (Base, i64),
        element: &Type,
        count: &Expr,
    ) -> Option<(Base, i64)> {
        let stride = i128::from(element.fixed_size(&self.linker.program.records)?);
        Some((base, i64::try_from(i128::from(offset) + stride * count.as_int()?).ok()?))
    }
}
