//! From addresses back to places and pointers: by the object's own subscripts and fields where the
//! address follows them, and otherwise by pointer arithmetic.

use scoplab_ir::{Expr, ExprKind, IntType, Place, PlaceKind, Type};

use super::{Lowering, Root};
use crate::symbolic::{Address, Index, Object, Size, Step};

impl Lowering<'_> {
    fn index(&self, index: &Index) -> Expr {
        match index {
            Index::Known(number) => self.number(number),
            Index::Computed(value, _) => Expr::clone(value),
        }
    }

    /// The place of type `ty` at an address whose computed indices are expressions of the program.
    pub fn place(&self, address: &Address, ty: &Type) -> Place {
        let typed = self.typed_place(address).filter(|place| place.ty == *ty);
        Place { span: self.span, ..typed.unwrap_or_else(|| self.raw_place(address, ty)) }
    }

    /// The address of an element of type `ty`.
    pub fn address(&self, address: &Address, ty: &Type) -> Expr {
        address_of(self.place(address, ty))
    }

    /// The address as a pointer of type `ty`.
    pub fn pointer(&self, address: &Address, ty: &Type) -> Expr {
        let place = self.typed_place(address);
        address_of(place.unwrap_or_else(|| self.raw_place(address, &Type::Int(IntType::I8))))
            .cast(ty.clone())
    }

    fn typed_place(&self, address: &Address) -> Option<Place> {
        let mut steps = address.is_natural.then_some(&address.path)?.iter();
        let mut place = match (self.scope.root(&address.object, self.span), &address.path[..]) {
            (Root::Place(place), _) => place,
            (Root::Pointer(pointer), [Step::Index { index, .. }, ..]) => {
                steps.next();
                Place::pointee(pointer, self.index(index)).filter(|place| place.ty != Type::Void)?
            }
            _ => return None,
        };
        for step in steps {
            place = match *step {
                Step::Index { ref index, .. } => place.element(self.index(index))?,
                Step::Field { record, position } if place.ty == Type::Record(record) => {
                    let ty = self.records[record].fields[position].ty.clone();
                    Place::new(PlaceKind::Field(Box::new(place), position), ty, self.span)
                }
                Step::Field { .. } => return None,
            };
        }
        Some(place)
    }

    pub fn base(&self, object: &Object) -> Expr {
        match self.scope.root(object, self.span) {
            Root::Place(place) => Expr::address(place),
            Root::Pointer(pointer) => pointer,
        }
    }

    /// `((T *)base)[elements]`, with the steps that are no whole elements added in bytes.
    fn raw_place(&self, address: &Address, ty: &Type) -> Place {
        let element = Size::bytes(ty.size(self.records).0);
        let (mut bytes, mut elements) = (self.long(0), self.long(0));
        for step in &address.path {
            let (index, stride) = match *step {
                Step::Index { ref stride, ref index } => (self.index(index), stride.clone()),
                Step::Field { record, position } => {
                    (self.long(1), Size::bytes(self.records[record].fields[position].offset))
                }
            };
            match stride.divided_by(&element) {
                Some(count) => {
                    elements = self.sum(elements, self.scaled(index, &count, &Type::LONG))
                }
                None => bytes = self.sum(bytes, self.scaled(index, &stride, &Type::LONG)),
            }
        }
        let mut base = self.base(&address.object);
        if bytes.as_int() != Some(0) {
            let characters = Type::Int(IntType::I8).pointer_to();
            let kind =
                ExprKind::PointerAdd(Box::new(base.cast(characters.clone())), Box::new(bytes));
            base = Expr::new(kind, characters, self.span);
        }
        let kind =
            PlaceKind::Pointee(Box::new(base.cast(ty.clone().pointer_to())), Box::new(elements));
        Place::new(kind, ty.clone(), self.span)
    }
}

fn address_of(place: Place) -> Expr {
    match place.kind {
        PlaceKind::Pointee(pointer, index) if index.as_int() == Some(0) => *pointer,
        _ => Expr::address(place),
    }
}
