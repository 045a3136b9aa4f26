//! From addresses back to places and pointers: by the object's own subscripts and fields where the
//! address follows them, and otherwise by pointer arithmetic.

use scoplab_ir::{AliasClass, CompareOp, Expr, ExprKind, IntType, Place, PlaceKind, Type};

use super::{Lowering, Root};
use crate::symbolic::{Address, Index, Object, Size, Step};

/// The run-time check makes sure that nothing writes a table of row pointers.
const TABLES: AliasClass = AliasClass(u32::MAX);

impl Lowering<'_> {
    /// Where the last row of an address starts, and the steps from there.
    fn start<'p>(&self, address: &'p Address) -> (Root, &'p [Step]) {
        let (outer, inner) = address.path.split_at(address.row_start());
        let root = match (&address.object, outer, address.entry()) {
            (.., Some((entry, pointer))) => {
                let place = Place { alias_class: Some(TABLES), ..self.place(&entry, pointer) };
                Root::Pointer(Expr::load(place))
            }
            (Object::Buffers(buffers), [turn @ .., Step::Row(pointer)], _) => {
                let turn = match turn {
                    [Step::Index { index, .. }] => self.index(index),
                    _ => self.long(0),
                };
                let table = self.scope.pointers(&address.object, self.span);
                if let Some(entry) = table.and_then(|table| table.element(turn.clone())) {
                    return (Root::Pointer(Expr::load(entry).cast(pointer.clone())), inner);
                }
                let buffer =
                    |at: usize| self.base(&Object::Pointee(buffers[at])).cast(pointer.clone());
                let choose = |others, at: usize| {
                    let test = Expr::compare(CompareOp::Equal, turn.clone(), self.long(at as i128));
                    Expr::select(test, buffer(at), others)
                };
                Root::Pointer(match turn.as_int() {
                    Some(at) => buffer(at as usize % buffers.len()),
                    None => (1..buffers.len()).fold(buffer(0), choose),
                })
            }
            (Object::Member(member), ..) => {
                Root::Place(self.place(&member.address(self.records), member.ty(self.records)))
            }
            (object, ..) => self.scope.root(object, self.span),
        };
        (root, inner)
    }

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
        let (root, path) = address.is_natural.then(|| self.start(address))?;
        let mut steps = path.iter();
        let mut place = match (root, path) {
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
                _ => return None,
            };
        }
        Some(place)
    }

    pub fn base(&self, object: &Object) -> Expr {
        self.scope.root(object, self.span).into_pointer()
    }

    /// `((T *)base)[elements]`, with the steps that are no whole elements added in bytes.
    fn raw_place(&self, address: &Address, ty: &Type) -> Place {
        let element = Size::bytes(ty.size(self.records).0);
        let (mut bytes, mut elements) = (self.long(0), self.long(0));
        let (root, path) = self.start(address);
        for step in path {
            let (index, stride) = match *step {
                Step::Index { ref stride, ref index } => (self.index(index), stride.clone()),
                Step::Field { record, position } => {
                    (self.long(1), Size::bytes(self.records[record].fields[position].offset))
                }
                Step::Row(_) => unreachable!("these steps lie inside one row"),
            };
            match stride.divided_by(&element) {
                Some(count) => {
                    elements = self.sum(elements, self.scaled(index, &count, &Type::LONG))
                }
                None => bytes = self.sum(bytes, self.scaled(index, &stride, &Type::LONG)),
            }
        }
        let mut base = root.into_pointer();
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

impl Root {
    fn into_pointer(self) -> Expr {
        match self {
            Root::Place(place) => Expr::address(place),
            Root::Pointer(pointer) => pointer,
        }
    }
}

fn address_of(place: Place) -> Expr {
    match place.kind {
        PlaceKind::Pointee(pointer, index) if index.as_int() == Some(0) => *pointer,
        _ => Expr::address(place),
    }
}
