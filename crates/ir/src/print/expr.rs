//! Expressions and places, without the casts that C's own conversions make redundant.

use super::names::Helper;
use super::types::extents;
use super::{Printer, attributes, literal};
use crate::{
    BinaryOp, CompareOp, Expr, ExprKind, Extent, FloatType, FunctionId, IntType, LogicalOp, Place,
    PlaceKind, Type, UnaryOp,
};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    Conditional,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Comparison,
    Shift,
    Additive,
    Multiplicative,
    Unary,
    Postfix,
}

/// The text of an expression, with the precedence of its outermost operator.
pub(super) struct Code {
    pub text: String,
    pub precedence: Precedence,
}

impl Code {
    pub fn postfix(text: String) -> Code {
        Code { text, precedence: Precedence::Postfix }
    }

    pub fn prefix(operator: &str, operand: Code) -> Code {
        let merges = operator == "-" && operand.text.starts_with('-');
        let needed = if merges { Precedence::Postfix } else { Precedence::Unary };
        Code { text: format!("{operator}{}", operand.at(needed)), precedence: Precedence::Unary }
    }

    pub fn infix(left: Code, (operator, precedence): (&str, Precedence), right: Code) -> Code {
        use Precedence::*;
        // Readers, and gcc's warnings, expect parentheses in mixtures with these operators.
        let needed = match precedence {
            Or => BitOr,
            BitOr | BitXor | BitAnd | Shift | Multiplicative => Unary,
            And => Comparison,
            Comparison => Shift,
            _ => Multiplicative,
        };
        let chains = left.precedence == precedence && precedence != Comparison;
        let left = if chains { left.text } else { left.at(needed) };
        Code { text: format!("{left} {operator} {}", right.at(needed)), precedence }
    }

    /// The text, in parentheses if it binds less tightly than `needed`.
    pub fn at(self, needed: Precedence) -> String {
        if self.precedence < needed { format!("({})", self.text) } else { self.text }
    }
}

pub(super) fn binary_operator(op: BinaryOp) -> Option<(&'static str, Precedence)> {
    Some(match op {
        BinaryOp::Add => ("+", Precedence::Additive),
        BinaryOp::Subtract => ("-", Precedence::Additive),
        BinaryOp::Multiply => ("*", Precedence::Multiplicative),
        BinaryOp::Divide => ("/", Precedence::Multiplicative),
        BinaryOp::Remainder => ("%", Precedence::Multiplicative),
        BinaryOp::BitAnd => ("&", Precedence::BitAnd),
        BinaryOp::BitOr => ("|", Precedence::BitOr),
        BinaryOp::BitXor => ("^", Precedence::BitXor),
        BinaryOp::ShiftLeft => ("<<", Precedence::Shift),
        BinaryOp::ShiftRight => (">>", Precedence::Shift),
        BinaryOp::Min | BinaryOp::Max | BinaryOp::FloorDivide | BinaryOp::FloorModulo => {
            return None;
        }
    })
}

pub(super) fn compare_operator(op: CompareOp) -> (&'static str, Precedence) {
    let operator = match op {
        CompareOp::Equal => "==",
        CompareOp::NotEqual => "!=",
        CompareOp::Less => "<",
        CompareOp::LessEqual => "<=",
        CompareOp::Greater => ">",
        CompareOp::GreaterEqual => ">=",
    };
    (operator, Precedence::Comparison)
}

/// The type that C's usual arithmetic conversions give.
fn common_type(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        (Type::Int(a), Type::Int(b)) => Some(Type::Int(IntType::I32.max(*a).max(*b))),
        (Type::Int(_) | Type::Float(_), Type::Int(_) | Type::Float(_)) => {
            a.as_float().max(b.as_float()).map(Type::Float)
        }
        _ => None,
    }
}

fn is_arithmetic(ty: &Type) -> bool {
    matches!(ty, Type::Int(_) | Type::Float(_))
}

/// Whether an assignment converts from one type to the other without a cast.
fn converts_implicitly(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Pointer(from), Type::Pointer(to)) => match (&**from, &**to) {
            (Type::Void, other) | (other, Type::Void) => !matches!(other, Type::Function(_)),
            (from, to) => from.is_compatible(to),
        },
        _ => is_arithmetic(from) && is_arithmetic(to),
    }
}

fn is_small_constant(expr: &Expr) -> bool {
    expr.as_int().is_some_and(|value| value.abs() <= IntType::I32.max_value())
}

/// The type of the text that [`Printer::converted`] gives.
fn unconverted_type(expr: &Expr) -> &Type {
    match &expr.kind {
        ExprKind::Cast(operand) if converts_implicitly(&operand.ty, &expr.ty) => &operand.ty,
        _ if is_small_constant(expr) && is_arithmetic(&expr.ty) => &Type::INT,
        _ => &expr.ty,
    }
}

/// Whether the user wrote `pointer[0]` rather than `*pointer`: a bracket lies between the two.
fn is_subscripted(pointer: &Expr, index: &Expr) -> bool {
    index.as_int() != Some(0) || index.span.start > pointer.span.end
}

impl Printer<'_> {
    /// For a context that converts as an assignment does.
    pub(super) fn converted(&self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Cast(operand) if converts_implicitly(&operand.ty, &expr.ty) => {
                self.widened(operand)
            }
            ExprKind::Int(0) => literal::integer(0, IntType::I32),
            _ if expr.ty.as_int().is_some() && expr.as_int().is_some() => self.value(expr),
            _ => self.exact(expr),
        }
    }

    /// For a context where only an integer's value matters, such as a subscript.
    pub(super) fn value(&self, expr: &Expr) -> Code {
        match (&expr.kind, expr.ty.as_int()) {
            (ExprKind::Int(value), Some(_)) if is_small_constant(expr) => {
                literal::integer(*value, IntType::I32)
            }
            (ExprKind::Cast(operand), Some(to)) => match operand.ty.as_int() {
                Some(from)
                    if to.min_value() <= from.min_value() && from.max_value() <= to.max_value() =>
                {
                    self.number(operand)
                }
                _ => self.exact(expr),
            },
            _ => self.exact(expr),
        }
    }

    /// Text that has the expression's own type, up to integer promotion.
    pub(super) fn exact(&self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Int(value) => match expr.ty.as_int() {
                Some(ty) => literal::integer(*value, ty),
                None => self.cast(&expr.ty, Code::postfix(value.to_string())),
            },
            ExprKind::Float(value) => {
                self.float(*value, expr.ty.as_float().unwrap_or(FloatType::F64))
            }
            ExprKind::Load(place) => self.read(place),
            ExprKind::Address(place) => self.address(place),
            ExprKind::FunctionAddress(id) => self.function_address(*id, &expr.ty),
            ExprKind::Unary(UnaryOp::Not, operand) => Code::prefix("!", self.value(operand)),
            ExprKind::Unary(UnaryOp::Negate, operand) => Code::prefix("-", self.promoted(operand)),
            ExprKind::Unary(UnaryOp::BitNot, operand) => Code::prefix("~", self.promoted(operand)),
            ExprKind::Unary(UnaryOp::Function(function), operand) => {
                let name = function.c_name(expr.ty.as_int().unwrap_or(IntType::U64));
                let call = Code::postfix(format!("__builtin_{name}({})", self.value(operand).text));
                self.cast(&expr.ty, call)
            }
            ExprKind::Unary(UnaryOp::Bits, operand) => {
                let members = match operand.ty.as_float() {
                    Some(FloatType::F32) => "float value; unsigned bits;",
                    _ => "double value; unsigned long bits;",
                };
                Code::postfix(format!(
                    "(union {{ {members} }}){{{}}}.bits",
                    self.value(operand).text
                ))
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Compare(op, left, right) => {
                // Compilers warn where a comparison converts a signed operand unasked.
                let is_signed = |side: &Expr| {
                    side.as_int().is_none()
                        && unconverted_type(side).as_int().is_some_and(IntType::is_signed)
                };
                let is_unsigned = left.ty.as_int().is_some_and(|ty| !ty.is_signed());
                let warns =
                    self.file.is_some() && is_unsigned && (is_signed(left) || is_signed(right));
                let (left, right) = match warns {
                    true => (self.exact(left), self.exact(right)),
                    false => self.balanced(left, right),
                };
                Code::infix(left, compare_operator(*op), right)
            }
            ExprKind::Logical(op, left, right) => {
                let operator = match op {
                    LogicalOp::And => ("&&", Precedence::And),
                    LogicalOp::Or => ("||", Precedence::Or),
                };
                Code::infix(self.value(left), operator, self.value(right))
            }
            ExprKind::Select(condition, then, otherwise) => {
                let condition = self.value(condition).at(Precedence::Or);
                let (then, otherwise) = self.balanced(then, otherwise);
                let text =
                    format!("{condition} ? {} : {}", then.at(Precedence::Or), otherwise.text);
                Code { text, precedence: Precedence::Conditional }
            }
            ExprKind::Cast(operand) => self.cast(&expr.ty, self.widened(operand)),
            ExprKind::PointerAdd(pointer, offset) => {
                let (operator, offset) = self.signed_offset(offset);
                Code::infix(self.exact(pointer), (operator, Precedence::Additive), offset)
            }
            ExprKind::PointerDifference(left, right) => {
                Code::infix(self.exact(left), ("-", Precedence::Additive), self.exact(right))
            }
            ExprKind::Math(function, arguments) => {
                let name = function.c_name(expr.ty.as_float().unwrap_or(FloatType::F64));
                self.apply(&name, arguments.iter())
            }
        }
    }

    /// The operand of a conversion. A plain `char` has no sign on Arm.
    fn widened(&self, operand: &Expr) -> Code {
        let is_char = self.file.is_some() && operand.ty == Type::Int(IntType::I8);
        match &operand.kind {
            ExprKind::Cast(inner) if is_char => Code::prefix("(signed char)", self.exact(inner)),
            ExprKind::Load(_) | ExprKind::Select(..) if is_char => {
                Code::prefix("(signed char)", self.exact(operand))
            }
            _ => self.exact(operand),
        }
    }

    /// A [`Self::value`] whose sign matters.
    fn number(&self, expr: &Expr) -> Code {
        if expr.ty == Type::Int(IntType::I8) { self.widened(expr) } else { self.value(expr) }
    }

    /// A function as a pointer of type `ty`.
    pub(super) fn function_address(&self, id: FunctionId, ty: &Type) -> Code {
        let (name, own) =
            (Code::postfix(self.function_name(id)), &self.program.functions[id].signature);
        let has_type = matches!(ty.element(), Some(Type::Function(wanted)) if **wanted == *own);
        let is_exact = self.file.is_none() || has_type && !self.is_from_header(id);
        if is_exact { name } else { self.cast(ty, name) }
    }

    fn cast(&self, ty: &Type, operand: Code) -> Code {
        // Only the first extent behind a pointer may be left out.
        let unspellable = extents(ty).skip(1).any(|extent| extent == Extent::Unknown);
        let name = if unspellable { "void *".to_string() } else { self.declaration(ty, "") };
        Code::prefix(&format!("({name})"), operand)
    }

    fn apply<'e>(&self, name: &str, arguments: impl Iterator<Item = &'e Expr>) -> Code {
        let arguments: Vec<String> = arguments.map(|value| self.converted(value).text).collect();
        Code::postfix(format!("{name}({})", arguments.join(", ")))
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Code {
        if let Some(operator) = binary_operator(op) {
            let (left, right) = self.operands(op, left, right);
            return Code::infix(left, operator, right);
        }
        let helper = Helper::of(op, left.ty.as_int().unwrap_or(IntType::I64));
        let name = helper.map(|helper| self.helper_name(helper)).unwrap_or_default();
        self.apply(&name, [left, right].into_iter())
    }

    pub(super) fn operands(&self, op: BinaryOp, left: &Expr, right: &Expr) -> (Code, Code) {
        match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => (self.promoted(left), self.value(right)),
            _ => self.balanced(left, right),
        }
    }

    /// What is added to a pointer, as `+` or `-` and an operand.
    pub(super) fn signed_offset(&self, offset: &Expr) -> (&'static str, Code) {
        let is_signed = offset.ty.as_int().is_some_and(IntType::is_signed);
        match &offset.kind {
            ExprKind::Int(value @ ..0) if is_small_constant(offset) => {
                ("-", literal::integer(-value, IntType::I32))
            }
            ExprKind::Unary(UnaryOp::Negate, operand) if is_signed => ("-", self.number(operand)),
            _ => ("+", self.number(offset)),
        }
    }

    /// For a context that applies the integer promotions.
    pub(super) fn promoted(&self, expr: &Expr) -> Code {
        let narrow = unconverted_type(expr).as_int().is_some_and(|ty| ty < IntType::I32);
        if narrow && expr.ty == Type::INT { self.converted(expr) } else { self.exact(expr) }
    }

    /// Two operands of one type, for an operator that applies the usual arithmetic conversions.
    fn balanced(&self, left: &Expr, right: &Expr) -> (Code, Code) {
        let ty = &left.ty;
        let gives_type = |a: &Type, b: &Type| common_type(a, b).as_ref() == Some(ty);
        let (left_type, right_type) = (unconverted_type(left), unconverted_type(right));
        let is_null = ty.is_pointer() && right.as_int() == Some(0);
        if gives_type(left_type, right_type) {
            (self.converted(left), self.converted(right))
        } else if is_null || gives_type(ty, right_type) {
            (self.exact(left), self.converted(right))
        } else {
            (self.exact(left), self.exact(right))
        }
    }

    fn read(&self, place: &Place) -> Code {
        match place.as_variable() {
            Some(variable) if self.erased.contains(&variable) => {
                self.cast(&place.ty, self.place(place))
            }
            _ => self.access(place),
        }
    }

    /// A place that is read or written. Types carry no qualifiers, so `volatile` goes here.
    pub(super) fn access(&self, place: &Place) -> Code {
        if !place.volatile && self.file.is_some() && self.is_loose(place) {
            return Code::postfix(format!("{}({})", attributes::LOOSE, self.place(place).text));
        }
        if !place.volatile || self.file.is_none() {
            return self.place(place);
        }
        let cast = format!("*({})", self.declaration(&place.ty, "volatile *"));
        Code::prefix(&cast, self.address(place))
    }

    pub(super) fn address(&self, place: &Place) -> Code {
        match &place.kind {
            PlaceKind::Element(array, index) if index.as_int() == Some(0) => self.row(array),
            PlaceKind::Pointee(pointer, index) if index.as_int() == Some(0) => self.exact(pointer),
            _ => Code::prefix("&", self.place(place)),
        }
    }

    pub(super) fn place(&self, place: &Place) -> Code {
        match &place.kind {
            PlaceKind::Variable(variable) => Code::postfix(self.variable_name(*variable)),
            PlaceKind::Global(global) => Code::postfix(
                self.string_literal(*global).unwrap_or_else(|| self.global_name(*global)),
            ),
            PlaceKind::Element(array, index) => self.subscript(self.row(array), index),
            PlaceKind::Pointee(pointer, index) if self.is_array_access(pointer, index) => {
                self.subscript(self.exact(pointer), index)
            }
            PlaceKind::Pointee(pointer, _) => Code::prefix("*", self.exact(pointer)),
            PlaceKind::Field(record, position) => {
                let (base, operator) = match &record.kind {
                    PlaceKind::Pointee(pointer, index) if !self.is_array_access(pointer, index) => {
                        (self.exact(pointer), "->")
                    }
                    _ => (self.place(record), "."),
                };
                let field = match record.ty {
                    Type::Record(id) => self.field_name(id, *position),
                    _ => position.to_string(),
                };
                Code::postfix(format!("{}{operator}{field}", base.at(Precedence::Postfix)))
            }
        }
    }

    fn is_array_access(&self, pointer: &Expr, index: &Expr) -> bool {
        let variable = pointer.as_variable().and_then(|id| self.body.variables.get(id));
        is_subscripted(pointer, index) || variable.is_some_and(|v| v.declared_length.is_some())
    }

    /// An array that is subscripted further: `A[0][j]` reads better than `(*A)[j]`.
    fn row(&self, array: &Place) -> Code {
        match &array.kind {
            // A pointer to an array of unknown length takes no subscript.
            PlaceKind::Pointee(pointer, _)
                if matches!(array.ty, Type::Array(_, Extent::Unknown)) =>
            {
                Code::prefix("*", self.exact(pointer))
            }
            PlaceKind::Pointee(pointer, index) => self.subscript(self.exact(pointer), index),
            _ => self.place(array),
        }
    }

    fn subscript(&self, base: Code, index: &Expr) -> Code {
        Code::postfix(format!("{}[{}]", base.at(Precedence::Postfix), self.number(index).text))
    }
}
