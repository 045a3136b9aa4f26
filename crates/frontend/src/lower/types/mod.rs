//! C's types as the source has them: with qualifiers, and with `long long` apart from `long`.

mod attributes;
mod layout;
mod resolve;
mod tagged;

use std::cell::Cell;
use std::rc::Rc;

pub use layout::{BitRange, Layout, Member};
use scoplab_ir::{Extent, FloatType, IntType, RecordId, Signature, Span, Type};

use super::Lowerer;
use crate::ast::{Integer, Qualifiers};
use crate::report::{Reported, Result, quoted};

#[derive(Clone)]
pub struct CType {
    pub kind: Kind,
    /// Those of an array are its elements'.
    pub qualifiers: Qualifiers,
    /// What a typedef has made of it.
    pub alignment: Option<u64>,
    /// An array whose length is a `const` variable: fixed here, and variable to C.
    pub has_folded_length: bool,
}

#[derive(Clone)]
pub enum Kind {
    Void,
    Int(Integer),
    Float(FloatType),
    Pointer(Rc<CType>),
    Array(Rc<CType>, Extent),
    Record(Rc<Tag>),
    Function(Rc<FunctionType>),
}

/// The identity of a struct or a union.
pub struct Tag {
    /// The position of its [`Layout`] in the unit.
    pub index: usize,
    /// May change when the definition turns out to be, or not to be, that of another unit.
    pub id: Cell<RecordId>,
}

pub struct FunctionType {
    pub result: CType,
    /// `None` for `()` outside a definition.
    pub parameters: Option<Vec<CType>>,
    pub variadic: bool,
}

impl FunctionType {
    pub fn to_ir(&self) -> Signature {
        let parameters =
            self.parameters.iter().flatten().map(|ty| ty.without_variables()).collect();
        let variadic = self.variadic || self.parameters.is_none();
        Signature { parameters, result: self.result.without_variables(), variadic }
    }

    fn is_compatible(&self, other: &FunctionType) -> bool {
        let same_parameters = match (&self.parameters, &other.parameters) {
            (Some(ours), Some(theirs)) => {
                self.variadic == other.variadic
                    && ours.len() == theirs.len()
                    && ours.iter().zip(theirs).all(|(a, b)| a.is_compatible(b))
            }
            _ => true,
        };
        same_parameters && self.result.is_compatible(&other.result)
    }
}

impl From<Kind> for CType {
    fn from(kind: Kind) -> CType {
        CType::plain(kind)
    }
}

impl CType {
    pub const VOID: CType = CType::plain(Kind::Void);
    pub const CHAR: CType = CType::int(IntType::I8);
    pub const INT: CType = CType::int(IntType::I32);
    pub const LONG: CType = CType::int(IntType::I64);

    pub const DOUBLE: CType = CType::float(FloatType::F64);

    const fn plain(kind: Kind) -> CType {
        CType { kind, qualifiers: Qualifiers::NONE, alignment: None, has_folded_length: false }
    }

    pub const fn int(ty: IntType) -> CType {
        CType::plain(Kind::Int(Integer { ty, twin: false }))
    }

    pub const fn float(ty: FloatType) -> CType {
        CType::plain(Kind::Float(ty))
    }

    pub fn pointer_to(self) -> CType {
        Kind::Pointer(Rc::new(self)).into()
    }

    pub fn array_of(self, extent: Extent) -> CType {
        CType { qualifiers: self.qualifiers, ..Kind::Array(Rc::new(self), extent).into() }
    }

    pub fn qualified(self, added: Qualifiers) -> CType {
        match &self.kind {
            Kind::Array(element, extent) => {
                let array = CType::clone(element).qualified(added).array_of(*extent);
                CType { kind: array.kind, qualifiers: array.qualifiers, ..self }
            }
            _ => CType { qualifiers: self.qualifiers.union(added), ..self },
        }
    }

    pub fn unqualified(&self) -> CType {
        self.kind.clone().into()
    }

    pub fn as_int(&self) -> Option<IntType> {
        if let Kind::Int(integer) = self.kind { Some(integer.ty) } else { None }
    }

    pub fn pointee(&self) -> Option<&CType> {
        if let Kind::Pointer(target) = &self.kind { Some(target) } else { None }
    }

    pub fn is_void(&self) -> bool {
        matches!(self.kind, Kind::Void)
    }

    pub fn is_arithmetic(&self) -> bool {
        matches!(self.kind, Kind::Int(_) | Kind::Float(_))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.pointee().is_some()
    }

    /// The type in which an argument is passed where no prototype gives it one.
    pub fn promoted_argument(&self) -> CType {
        match self.kind {
            Kind::Float(_) => CType::DOUBLE,
            Kind::Int(integer) if integer.ty < IntType::I32 => CType::INT,
            _ => self.unqualified(),
        }
    }

    /// Whether C calls it an array of variable length.
    pub fn has_variable_length(&self) -> bool {
        match &self.kind {
            Kind::Array(_, Extent::Variable(_)) => true,
            Kind::Array(element, _) => self.has_folded_length || element.has_variable_length(),
            _ => false,
        }
    }

    /// Whether a variable extent is anywhere in it.
    pub fn is_variably_modified(&self) -> bool {
        match &self.kind {
            Kind::Array(_, Extent::Variable(_)) => true,
            Kind::Pointer(inner) | Kind::Array(inner, _) => inner.is_variably_modified(),
            _ => false,
        }
    }

    /// The number of types that it is made of, itself included.
    pub fn parts(&self) -> usize {
        1 + match &self.kind {
            Kind::Pointer(inner) | Kind::Array(inner, _) => inner.parts(),
            Kind::Function(function) => function
                .parameters
                .iter()
                .flatten()
                .chain([&function.result])
                .map(Self::parts)
                .sum(),
            _ => 0,
        }
    }

    /// C's compatibility, apart from the outermost qualifiers.
    pub fn is_compatible(&self, other: &CType) -> bool {
        match (&self.kind, &other.kind) {
            (Kind::Void, Kind::Void) => true,
            (Kind::Int(a), Kind::Int(b)) => a == b,
            (Kind::Float(a), Kind::Float(b)) => a == b,
            (Kind::Array(_, Extent::Fixed(m)), Kind::Array(_, Extent::Fixed(n))) if m != n => false,
            (Kind::Array(a, _), Kind::Array(b, _)) => a.is_compatible(b),
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                a.qualifiers == b.qualifiers && a.is_compatible(b)
            }
            (Kind::Record(a), Kind::Record(b)) => a.index == b.index,
            (Kind::Function(a), Kind::Function(b)) => a.is_compatible(b),
            _ => false,
        }
    }

    pub fn to_ir(&self) -> Type {
        match &self.kind {
            Kind::Void => Type::Void,
            Kind::Int(integer) => Type::Int(integer.ty),
            Kind::Float(float) => Type::Float(*float),
            Kind::Pointer(target) => target.to_ir().pointer_to(),
            Kind::Array(element, extent) => element.to_ir().array_of(*extent),
            Kind::Record(tag) => Type::Record(tag.id.get()),
            Kind::Function(function) => Type::Function(function.to_ir().into()),
        }
    }

    fn without_variables(&self) -> Type {
        self.hide_variables().to_ir()
    }

    /// The type as callers see it, to whom variable extents mean nothing.
    pub fn hide_variables(&self) -> CType {
        let kind = match &self.kind {
            Kind::Pointer(target) => Kind::Pointer(target.hide_variables().into()),
            Kind::Array(element, Extent::Variable(_)) => {
                Kind::Array(element.hide_variables().into(), Extent::Unknown)
            }
            Kind::Array(element, extent) => Kind::Array(element.hide_variables().into(), *extent),
            other => other.clone(),
        };
        CType { kind, ..*self }
    }
}

impl Lowerer<'_> {
    /// A type in backquotes, for a message.
    pub(super) fn spell(&self, ty: &CType) -> String {
        let (program, body) = (&self.linker.program, &self.function.body);
        quoted(&scoplab_ir::print::declaration(program, body, &ty.to_ir(), ""))
    }

    /// Whether its size is known, if only when the program runs.
    pub(super) fn is_complete(&self, ty: &CType) -> bool {
        match &ty.kind {
            Kind::Void | Kind::Function(_) => false,
            Kind::Array(_, Extent::Unknown) if !self.in_prototype => false,
            Kind::Array(element, _) => self.is_complete(element),
            Kind::Record(tag) => self.layouts[tag.index].members.is_some(),
            _ => true,
        }
    }

    pub(super) fn require_complete(&mut self, ty: &CType, span: Span) -> Result<()> {
        if self.is_complete(ty) {
            return Ok(());
        }
        if let Kind::Record(tag) = &ty.kind
            && let Some(name) = self.linker.program.records[tag.id.get()].name.clone()
            && let Some(reported) = self.excuse(&name, span)
        {
            return Err(reported);
        }
        match &ty.kind {
            Kind::Record(tag) if self.layouts[tag.index].invalid || self.gaps.is_cut_short => {
                Err(Reported)
            }
            _ => Err(self.report.error(span, format!("the size of {} is unknown", self.spell(ty)))),
        }
    }
}
