//! C's types on LP64, without qualifiers: `volatile` is kept on places, `restrict` on variables.

use std::rc::Rc;

use crate::{IdVec, Span, VarId, define_id};

define_id!(
    /// A struct or union of a program.
    RecordId
);

/// `char` is `I8`; `long` and `long long` are both `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IntType {
    /// One byte that holds 0 or 1.
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
}

impl IntType {
    /// As C spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::I8 => "char",
            Self::U8 => "unsigned char",
            Self::I16 => "short",
            Self::U16 => "unsigned short",
            Self::I32 => "int",
            Self::U32 => "unsigned",
            Self::I64 => "long",
            Self::U64 => "unsigned long",
        }
    }

    pub fn bytes(self) -> u64 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 => 4,
            Self::I64 | Self::U64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn min_value(self) -> i128 {
        if self.is_signed() { -(1 << (self.bits() - 1)) } else { 0 }
    }

    pub fn max_value(self) -> i128 {
        if self == Self::Bool { 1 } else { self.min_value() + (1 << self.bits()) - 1 }
    }

    /// C's conversion of an integer to this type.
    pub fn convert(self, value: i128) -> i128 {
        if self == Self::Bool {
            return i128::from(value != 0);
        }
        (value.wrapping_sub(self.min_value()) & ((1 << self.bits()) - 1)) + self.min_value()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatType {
    F32,
    F64,
}

impl FloatType {
    pub fn bytes(self) -> u64 {
        match self {
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// The number of elements of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    Fixed(u64),
    /// The value of an integer variable that keeps it for as long as the type is in scope: the
    /// user's own where that is never assigned again, and otherwise a copy.
    Variable(VarId),
    /// A flexible array member, or `extern T a[]`.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Int(IntType),
    Float(FloatType),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Extent),
    Record(RecordId),
    /// Only behind a pointer.
    Function(Rc<Signature>),
}

impl Type {
    pub const INT: Type = Type::Int(IntType::I32);
    pub const LONG: Type = Type::Int(IntType::I64);
    pub const UNSIGNED_LONG: Type = Type::Int(IntType::U64);
    pub const FLOAT: Type = Type::Float(FloatType::F32);
    pub const DOUBLE: Type = Type::Float(FloatType::F64);

    pub fn pointer_to(self) -> Type {
        Type::Pointer(Rc::new(self))
    }

    pub fn array_of(self, extent: Extent) -> Type {
        Type::Array(Rc::new(self), extent)
    }

    pub fn as_int(&self) -> Option<IntType> {
        if let Type::Int(int) = self { Some(*int) } else { None }
    }

    pub fn as_float(&self) -> Option<FloatType> {
        if let Type::Float(float) = self { Some(*float) } else { None }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    /// An integer, a floating-point number or a pointer.
    pub fn is_scalar(&self) -> bool {
        matches!(self, Type::Int(_) | Type::Float(_) | Type::Pointer(_))
    }

    /// Whether C takes the two for one type: extents differ only where both are constants.
    pub fn is_compatible(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Array(_, Extent::Fixed(m)), Type::Array(_, Extent::Fixed(n))) if m != n => false,
            (Type::Pointer(a), Type::Pointer(b)) | (Type::Array(a, _), Type::Array(b, _)) => {
                a.is_compatible(b)
            }
            _ => self == other,
        }
    }

    /// What a pointer points at, or what an array holds.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Pointer(element) | Type::Array(element, _) => Some(element),
            _ => None,
        }
    }

    /// The size in bytes as a constant times the values of variable extents. `void` and
    /// functions count as one byte, as in GNU C, and an unknown extent as zero.
    pub fn size(&self, records: &Records) -> (u64, Vec<VarId>) {
        let bytes = match self {
            Type::Void | Type::Function(_) => 1,
            Type::Int(int) => int.bytes(),
            Type::Float(float) => float.bytes(),
            Type::Pointer(_) => 8,
            Type::Record(id) => records[*id].size,
            Type::Array(element, extent) => {
                let (bytes, mut factors) = element.size(records);
                return match *extent {
                    Extent::Fixed(count) => (bytes.saturating_mul(count), factors),
                    Extent::Unknown => (0, Vec::new()),
                    Extent::Variable(count) => {
                        factors.push(count);
                        (bytes, factors)
                    }
                };
            }
        };
        (bytes, Vec::new())
    }

    /// The size in bytes, unless an extent is variable.
    pub fn fixed_size(&self, records: &Records) -> Option<u64> {
        let (bytes, factors) = self.size(records);
        factors.is_empty().then_some(bytes)
    }

    pub fn alignment(&self, records: &Records) -> u64 {
        match self {
            Type::Array(element, _) => element.alignment(records),
            Type::Record(id) => records[*id].alignment,
            _ => self.size(records).0,
        }
    }
}

/// The type of a function. Variable extents in it are `Unknown`: they mean nothing to a caller.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub result: Type,
    /// Also for a function without a prototype, which has no parameters here.
    pub variadic: bool,
}

pub type Records = IdVec<RecordId, Record>;

/// A struct or a union, laid out as System V does.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The tag or typedef name, if it has one.
    pub name: Option<String>,
    pub is_union: bool,
    /// One that is only declared has no fields, but in GNU C a complete one may have none too.
    pub is_complete: bool,
    pub fields: Vec<Field>,
    pub size: u64,
    pub alignment: u64,
    /// How C spells it, if a built-in header declares it: `FILE`, `struct timeval`.
    pub library_name: Option<String>,
    pub span: Span,
}

impl Record {
    /// Whether a `va_list` is an array of one of these.
    pub fn is_in_va_list(&self) -> bool {
        self.library_name.as_deref() == Some("struct __va_list_tag")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub offset: u64,
    /// Where it is not the type's; it may be less.
    pub alignment: Option<u64>,
    /// Stands for a bit-field of width zero, which only moves the next field. The type is an array
    /// of none of the bit-field's type.
    pub ends_unit: bool,
    /// The names of the bit-fields whose bytes it holds.
    pub bit_fields: Vec<String>,
}
