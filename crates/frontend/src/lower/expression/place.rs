//! Expressions that designate objects and functions, and what reading them gives.

use scoplab_ir::{self as ir, ExprKind, Extent, IntType, Place, PlaceKind, Span};

use super::{Function, Lvalue, Operand, Value, fold};
use crate::ast::{Expr, Identifier};
use crate::lower::Lowerer;
use crate::lower::scope::{Meaning, Symbol};
use crate::lower::types::{CType, Kind, Member};
use crate::report::{Result, quoted};
use crate::text::Name;

impl Lvalue {
    /// `self[index]`, for an array of `element`s.
    pub fn element(self, element: &CType, index: ir::Expr, span: Span) -> Lvalue {
        let kind = PlaceKind::Element(Box::new(self.place), Box::new(index));
        Lvalue::new(Place::new(kind, element.to_ir(), span), element.clone())
    }

    fn pointee(pointer: ir::Expr, target: &CType, index: ir::Expr, span: Span) -> Lvalue {
        let kind = PlaceKind::Pointee(Box::new(pointer), Box::new(index));
        Lvalue::new(Place::new(kind, target.to_ir(), span), target.clone())
    }
}

impl Lowerer<'_> {
    pub(super) fn name(&mut self, name: &Name, span: Span) -> Result<Operand> {
        if let Some((function, _)) = self.function.header.as_ref().filter(|_| &**name == "__func__")
        {
            return self.string(function.clone().as_bytes(), span);
        }
        let mut symbol = self.lookup(name, span)?;
        if symbol.meaning == Meaning::Library {
            symbol.meaning = self.use_library(name, &symbol);
        }
        let Symbol { meaning, ty, constant, .. } = symbol;
        let constant = constant.map(|constant| ir::Expr { span, ..constant });
        let place = match (meaning, &constant) {
            (Meaning::Variable(id), _) => Place::new(PlaceKind::Variable(id), ty.to_ir(), span),
            (Meaning::Global(id), _) => self.global_place(id, &ty, span),
            (Meaning::Function(id), _) => return Ok(Operand::Function(Function::Named(id), ty)),
            (_, Some(expr)) => return Ok(Operand::Value(Value { expr: expr.clone(), ty })),
            _ => return Err(self.report.error(span, format!("{} is a type", quoted(name)))),
        };
        Ok(Operand::Place(Lvalue { constant: constant.map(Box::new), ..Lvalue::new(place, ty) }))
    }

    pub(super) fn string(&mut self, text: &[u8], span: Span) -> Result<Operand> {
        let ty = CType::CHAR.array_of(Extent::Fixed(text.len() as u64 + 1));
        let id = self.linker.string_literal(text, ty.to_ir(), span);
        Ok(Operand::Place(Lvalue::new(self.global_place(id, &ty, span), ty)))
    }

    pub(super) fn dereference(&mut self, pointer: &Expr, span: Span) -> Result<Operand> {
        let pointer = self.value(pointer)?;
        let Some(target) = pointer.ty.pointee() else {
            return Err(self.wrong_type(&pointer, "a pointer"));
        };
        let (pointer, index) = match (pointer.expr, &target.kind) {
            (ir::Expr { kind: ExprKind::FunctionAddress(id), .. }, Kind::Function(_)) => {
                return Ok(Operand::Function(Function::Named(id), target.clone()));
            }
            (pointer, Kind::Function(_)) => {
                return Ok(Operand::Function(Function::Pointee(pointer), target.clone()));
            }
            (ir::Expr { kind: ExprKind::Address(place), .. }, _) if place.ty == target.to_ir() => {
                return Ok(Operand::Place(Lvalue::new(Place { span, ..*place }, target.clone())));
            }
            (ir::Expr { kind: ExprKind::PointerAdd(base, offset), .. }, _) => (*base, *offset),
            (pointer, _) => (pointer, ir::Expr::int(0, IntType::I32, span)),
        };
        Ok(Operand::Place(Lvalue::pointee(pointer, target, index, span)))
    }

    pub(super) fn subscript(&mut self, array: &Expr, index: &Expr, span: Span) -> Result<Operand> {
        let (left, right) = (self.operand(array), self.operand(index));
        self.element_of((left?, array.span), (right?, index.span), span)
    }

    #[inline(never)]
    fn element_of(
        &mut self,
        a: (Operand, Span),
        b: (Operand, Span),
        span: Span,
    ) -> Result<Operand> {
        let is_reversed = matches!(b.0.ty().kind, Kind::Array(..) | Kind::Pointer(_));
        let ((array, array_span), (index, index_span)) = if is_reversed { (b, a) } else { (a, b) };
        let index = self.decay(index, index_span)?.promoted();
        let index = self.require_integer(index)?;
        if let Kind::Array(element, _) = array.ty().kind.clone()
            && let Operand::Place(array) = array
        {
            return Ok(Operand::Place(array.element(&element, index, span)));
        }
        let pointer = self.decay(array, array_span)?;
        let Some(target) = pointer.ty.pointee() else {
            return Err(self.wrong_type(&pointer, "an array or a pointer"));
        };
        self.require_complete(target, span)?;
        Ok(Operand::Place(Lvalue::pointee(pointer.expr, target, index, span)))
    }

    pub(super) fn member_of(
        &mut self,
        record: &Expr,
        name: &Identifier,
        span: Span,
    ) -> Result<Operand> {
        let operand = self.operand(record)?;
        let path = self.member_path(operand.ty(), name)?;
        let mut lvalue = match operand {
            Operand::Place(lvalue) => lvalue,
            Operand::Value(Value { expr: ir::Expr { kind: ExprKind::Load(place), .. }, ty }) => {
                Lvalue::new(*place, ty)
            }
            _ => unreachable!("the value of a record is read from a place"),
        };
        for (_, member) in &path {
            lvalue = self.field(lvalue, member, span);
        }
        Ok(Operand::Place(lvalue))
    }

    pub(in crate::lower) fn field(&self, record: Lvalue, member: &Member, span: Span) -> Lvalue {
        let stored = match record.place.ty {
            ir::Type::Record(id) => self.linker.program.records[id].fields[member.field].ty.clone(),
            _ => unreachable!("only records have members"),
        };
        let place =
            Place::new(PlaceKind::Field(Box::new(record.place), member.field), stored, span);
        let ty = member.ty.clone().qualified(record.ty.qualifiers);
        Lvalue { bits: member.bits, ..Lvalue::new(place, ty) }
    }

    pub(super) fn address_of(&mut self, operand: &Expr, span: Span) -> Result<Value> {
        match self.operand(operand)? {
            Operand::Place(Lvalue { place, ty, bits: None, .. }) => {
                Ok(Value { expr: ir::Expr::address(place), ty: ty.pointer_to() })
            }
            Operand::Place(_) => Err(self.report.error(span, "a bit-field has no address")),
            Operand::Value(_) => Err(self.report.error(span, "this value has no address")),
            function => self.decay(function, span),
        }
    }

    /// Reads a place, and turns an array or a function into a pointer.
    pub(super) fn decay(&mut self, operand: Operand, span: Span) -> Result<Value> {
        match operand {
            Operand::Value(value) => Ok(value),
            Operand::Place(lvalue) => self.load(lvalue),
            Operand::Function(Function::Pointee(expr), ty) => {
                Ok(Value { expr, ty: ty.pointer_to() })
            }
            Operand::Function(Function::Named(id), ty) => {
                let (id, ty) = (self.addressable(id), ty.pointer_to());
                Ok(Value {
                    expr: ir::Expr::new(ExprKind::FunctionAddress(id), ty.to_ir(), span),
                    ty,
                })
            }
        }
    }

    pub(super) fn load(&mut self, lvalue: Lvalue) -> Result<Value> {
        let (ty, span) = (lvalue.ty.unqualified(), lvalue.place.span);
        if let Some(constant) = lvalue.constant {
            return Ok(Value { expr: *constant, ty });
        }
        if let Some(bits) = lvalue.bits {
            return Ok(self.load_bits(lvalue, bits));
        }
        match &ty.kind {
            Kind::Void => Ok(Value::void(span)),
            Kind::Array(element, _) => {
                let first = lvalue.element(element, ir::Expr::int(0, IntType::I32, span), span);
                Ok(Value { expr: ir::Expr::address(first.place), ty: first.ty.pointer_to() })
            }
            _ => {
                self.require_complete(&ty, span)?;
                Ok(Value { expr: ir::Expr::load(lvalue.place), ty })
            }
        }
    }

    /// The same place, in a form that may be written out several times.
    pub(super) fn repeatable_place(&mut self, place: Place) -> Place {
        if fold::has_repeatable_address(&place) { place } else { self.pinned(place) }
    }

    /// The same place, with its address worked out now.
    pub(super) fn pinned(&mut self, place: Place) -> Place {
        let address = ir::Expr::address(place.clone());
        if fold::is_invariant(&address) {
            return place;
        }
        let Place { ty, span, volatile, .. } = place;
        let pointer = self.settle(address);
        let kind = PlaceKind::Pointee(pointer.into(), ir::Expr::int(0, IntType::I32, span).into());
        Place { volatile, ..Place::new(kind, ty, span) }
    }

    pub(super) fn repeatable(&mut self, expr: ir::Expr) -> ir::Expr {
        if fold::is_repeatable(&expr) { expr } else { self.settle(expr) }
    }
}
