//! Expressions, which have no side effects, and the places that they read.
//!
//! An expression may still be undefined (signed overflow, a division by zero, a read outside an
//! object), so it may not be evaluated where the program would not evaluate it.

use crate::{BitFunction, FunctionId, GlobalId, IntType, MathFunction, Span, Type, VarId};

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    /// A floating-point [`ExprKind::Binary`] that is neither contracted nor reordered, whatever
    /// the options allow.
    pub strict: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// An integer within the range of its type. Of a pointer type, 0 is the null pointer.
    Int(i128),
    /// Of type `float`, a value that `float` holds exactly.
    Float(f64),
    /// The value of a place of scalar type. A record may be read only as the whole value of an
    /// assignment, an argument or a `return`.
    Load(Box<Place>),
    /// A pointer to a place. An array decays to the address of its element 0.
    Address(Box<Place>),
    FunctionAddress(FunctionId),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have the result's type, which is `int` or wider; only a shift's count may
    /// have another integer type. Unsigned arithmetic wraps, and signed overflow is undefined.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Compares two scalars of one type, and gives the `int` 0 or 1.
    Compare(CompareOp, Box<Expr>, Box<Expr>),
    /// `&&` or `||` on conditions, left first; gives the `int` 0 or 1. A condition is any integer.
    Logical(LogicalOp, Box<Expr>, Box<Expr>),
    /// `condition ? a : b` on scalars; only the chosen side is evaluated.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// C's conversion from one scalar type to another.
    Cast(Box<Expr>),
    /// A pointer plus an integer of any type, which counts elements.
    PointerAdd(Box<Expr>, Box<Expr>),
    /// The distance of two pointers in elements, as a `long`.
    PointerDifference(Box<Expr>, Box<Expr>),
    Math(MathFunction, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    BitNot,
    /// `!` on a condition; gives an `int`.
    Not,
    /// The bits of a floating-point number, as the unsigned integer of its width; made by the
    /// optimizer.
    Bits,
    Function(BitFunction),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Truncates on integers.
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    /// Arithmetic on signed types.
    ShiftRight,
    /// On integers only; made by the optimizer, as are the three below.
    Min,
    Max,
    /// A signed integer divided by a positive constant, rounded down.
    FloorDivide,
    /// The non-negative remainder that goes with `FloorDivide`.
    FloorModulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CompareOp {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

impl CompareOp {
    /// Only `NotEqual` holds of a NaN.
    #[inline(always)]
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            CompareOp::Equal => left == right,
            CompareOp::NotEqual => left != right,
            CompareOp::Less => left < right,
            CompareOp::LessEqual => left <= right,
            CompareOp::Greater => left > right,
            CompareOp::GreaterEqual => left >= right,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LogicalOp {
    And,
    Or,
}

/// Something that can be assigned or have its address taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
    pub span: Span,
    pub volatile: bool,
    /// Set by the optimizer on the outermost place of an access in
    /// [`Versioned::optimized`](crate::Versioned::optimized).
    pub alias_class: Option<AliasClass>,
    /// Set while modelling, on the target and the last operand of an `x = c ? a : x` that stands
    /// for `if (c) x = a;`.
    pub optional: bool,
}

/// During one run of one optimized block, two accesses of different classes never touch the same
/// byte unless both are reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AliasClass(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum PlaceKind {
    Variable(VarId),
    Global(GlobalId),
    /// `array[index]` on a place of array type, with an index of any integer type. The access
    /// must stay inside the object, but it may leave its row.
    Element(Box<Place>, Box<Expr>),
    /// `pointer[index]`; `*pointer` has the index 0.
    Pointee(Box<Expr>, Box<Expr>),
    /// The field at this position of a place of record type.
    Field(Box<Place>, usize),
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span, strict: false }
    }

    /// The constant that converting `value` to `ty` gives.
    pub fn int(value: i128, ty: IntType, span: Span) -> Expr {
        Expr::new(ExprKind::Int(ty.convert(value)), Type::Int(ty), span)
    }

    pub fn load(place: Place) -> Expr {
        let (ty, span) = (place.ty.clone(), place.span);
        Expr::new(ExprKind::Load(Box::new(place)), ty, span)
    }

    pub fn address(place: Place) -> Expr {
        let (ty, span) = (place.ty.clone().pointer_to(), place.span);
        Expr::new(ExprKind::Address(Box::new(place)), ty, span)
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        let (ty, span) = (left.ty.clone(), left.span.to(right.span));
        Expr::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, span)
    }

    pub fn compare(op: CompareOp, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        Expr::new(ExprKind::Compare(op, Box::new(left), Box::new(right)), Type::INT, span)
    }

    pub fn logical(op: LogicalOp, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        Expr::new(ExprKind::Logical(op, Box::new(left), Box::new(right)), Type::INT, span)
    }

    pub fn select(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        let (ty, span) = (then.ty.clone(), condition.span.to(otherwise.span));
        let kind = ExprKind::Select(Box::new(condition), Box::new(then), Box::new(otherwise));
        Expr::new(kind, ty, span)
    }

    /// Converts to `ty`, with no node where the type is the same or an integer constant folds.
    pub fn cast(self, ty: Type) -> Expr {
        let span = self.span;
        match (self.as_int(), ty.as_int()) {
            _ if self.ty == ty => self,
            (Some(value), Some(int)) => Expr::int(value, int, span),
            _ => Expr::new(ExprKind::Cast(Box::new(self)), ty, span),
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        if let ExprKind::Int(value) = self.kind { Some(value) } else { None }
    }

    /// The variable that this reads, if it does only that.
    pub fn as_variable(&self) -> Option<VarId> {
        if let ExprKind::Load(place) = &self.kind { place.as_variable() } else { None }
    }
}

impl Place {
    pub fn new(kind: PlaceKind, ty: Type, span: Span) -> Place {
        Place { kind, ty, span, volatile: false, alias_class: None, optional: false }
    }

    /// `self[index]`, if this is an array.
    pub fn element(self, index: Expr) -> Option<Place> {
        let Type::Array(element, _) = &self.ty else { return None };
        let (ty, span, volatile) = (Type::clone(element), self.span.to(index.span), self.volatile);
        let kind = PlaceKind::Element(Box::new(self), Box::new(index));
        Some(Place { volatile, ..Place::new(kind, ty, span) })
    }

    /// `pointer[index]`, if that is a pointer.
    pub fn pointee(pointer: Expr, index: Expr) -> Option<Place> {
        let Type::Pointer(element) = &pointer.ty else { return None };
        let (ty, span) = (Type::clone(element), pointer.span.to(index.span));
        Some(Place::new(PlaceKind::Pointee(Box::new(pointer), Box::new(index)), ty, span))
    }

    pub fn as_variable(&self) -> Option<VarId> {
        if let PlaceKind::Variable(id) = self.kind { Some(id) } else { None }
    }

    /// The variable, global or pointee that this is an element or a field of.
    pub fn root(&self) -> &Place {
        match &self.kind {
            PlaceKind::Element(base, _) | PlaceKind::Field(base, _) => base.root(),
            _ => self,
        }
    }
}
