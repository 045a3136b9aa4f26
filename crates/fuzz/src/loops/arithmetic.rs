//! C's arithmetic on expressions with intervals. Where a signed result could overflow, the operation
//! is written in the unsigned type, so no expression has undefined behaviour.

use crate::kernel::Scalar::{self, *};
use crate::tree::Node;

/// An expression that needs no parentheses. The interval means nothing for floating point.
#[derive(Clone)]
pub struct Value {
    pub node: Node,
    pub ty: Scalar,
    pub low: i128,
    pub high: i128,
}

impl Scalar {
    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub fn limits(self) -> (i128, i128) {
        let count = 1 << (8 * self.bytes());
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// By the usual arithmetic conversions.
    pub fn common(self, other: Scalar) -> Scalar {
        self.max(other).max(I32)
    }

    /// The unsigned type of its arithmetic.
    pub fn unsigned(self) -> Scalar {
        if self.bytes() == 8 { U64 } else { U32 }
    }

    /// Of a function of `math.h`, or of a constant.
    pub fn suffix(self) -> &'static str {
        if self == F32 { "f" } else { "" }
    }
}

/// The least `2^k - 1` that is no smaller.
fn all_ones(bound: i128) -> i128 {
    (bound as u128 + 1).next_power_of_two() as i128 - 1
}

/// The interval of an operation on integers of any size.
fn exact(operator: &str, a: &Value, b: &Value) -> (i128, i128) {
    match operator {
        "+" => (a.low + b.low, a.high + b.high),
        "-" => (a.low - b.high, a.high - b.low),
        "*" => {
            let corners = [a.low, a.high].map(|x| [b.low, b.high].map(|y| x.saturating_mul(y)));
            let widen = |(low, high): (i128, i128), &it: &i128| (low.min(it), high.max(it));
            corners.as_flattened().iter().fold((i128::MAX, i128::MIN), widen)
        }
        "&" if a.low >= 0 && b.low >= 0 => (0, a.high.min(b.high)),
        "&" if a.low >= 0 || b.low >= 0 => (0, if a.low >= 0 { a.high } else { b.high }),
        _ => {
            let ones = all_ones(a.high.max(b.high).max(!a.low).max(!b.low));
            (if a.low.min(b.low) < 0 { !ones } else { 0 }, ones)
        }
    }
}

impl Value {
    /// Any value of the type.
    pub fn new(node: Node, ty: Scalar) -> Value {
        let (low, high) = ty.limits();
        Value { node, ty, low, high }
    }

    pub fn named(name: &str, ty: Scalar) -> Value {
        Value::new(Node::text(name), ty)
    }

    pub fn literal(number: i128) -> Value {
        let ty = if number.abs() <= i32::MAX.into() { I32 } else { I64 };
        let text = if number < 0 { format!("({number})") } else { number.to_string() };
        Value::named(&text, ty).within(number, number)
    }

    /// With this interval if its type holds it. Otherwise it wraps around, and may be anything.
    pub fn within(self, low: i128, high: i128) -> Value {
        let (least, greatest) = self.ty.limits();
        let (low, high) =
            if least <= low && high <= greatest { (low, high) } else { (least, greatest) };
        Value { low, high, ..self }
    }

    pub fn fits(&self, low: i128, high: i128) -> bool {
        !self.ty.is_float() && low <= self.low && self.high <= high
    }

    /// Puts its text into a template.
    pub fn wrapped(self, template: impl Into<String>) -> Value {
        Value { node: Node::expression(template, [self.node]), ..self }
    }

    /// After an implicit conversion, which must not be from floating point to an integer.
    pub fn converted(self, ty: Scalar) -> Value {
        Value::new(self.node, ty).within(self.low, self.high)
    }

    pub fn cast(self, ty: Scalar) -> Value {
        let value = if ty.is_float() { self } else { self.integer() };
        value.wrapped(format!("(({})$)", ty.c_name())).converted(ty)
    }

    /// Itself, or if it is floating point, an `int` near it.
    pub fn integer(self) -> Value {
        if !self.ty.is_float() {
            return self;
        }
        let template = format!("((int)limit{}($, -300, 30000))", self.ty.suffix());
        Value::new(Node::expression(template, [self.node]), I32).within(-300, 30000)
    }

    /// Whether `+`, `-` or `*` on the two could overflow.
    pub fn may_overflow(&self, operator: &str, other: &Value) -> bool {
        let ty = self.ty.common(other.ty);
        let ((low, high), (least, greatest)) = (exact(operator, self, other), ty.limits());
        ty.overflows() && (low < least || high > greatest)
    }

    /// One of `+ - * & | ^`.
    pub fn apply(self, operator: &str, other: Value) -> Value {
        let ty = self.ty.common(other.ty);
        if self.may_overflow(operator, &other) {
            return self.cast(ty.unsigned()).apply(operator, other);
        }
        let (a, b) = (self.converted(ty), other.converted(ty));
        let (low, high) = exact(operator, &a, &b);
        let node = Node::expression(format!("($ {operator} $)"), [a.node, b.node]);
        Value::new(node, ty).within(low, high)
    }

    /// `/` or `%` by a positive `int`.
    pub fn divide(self, operator: &str, divisor: i128) -> Value {
        let (low, high) = match operator {
            "/" => (self.low / divisor, self.high / divisor),
            _ => (self.low.clamp(1 - divisor, 0), self.high.clamp(0, divisor - 1)),
        };
        self.promoted().wrapped(format!("($ {operator} {divisor})")).within(low, high)
    }

    pub fn promoted(self) -> Value {
        let ty = self.ty.common(I32);
        self.converted(ty)
    }

    /// `count` must be in `[0, 31]`.
    pub fn shift_right(self, count: Value) -> Value {
        let low = (self.low >> count.low).min(self.low >> count.high);
        let high = (self.high >> count.low).max(self.high >> count.high);
        let node = Node::expression("($ >> $)", [self.node, count.node]);
        Value::new(node, self.ty.common(I32)).within(low, high)
    }

    /// `count` must be in `[0, 31]`.
    pub fn shift_left(self, count: Value) -> Value {
        let ty = self.ty.common(I32);
        if ty.overflows() && (self.low < 0 || self.high << count.high > ty.limits().1) {
            return self.cast(ty.unsigned()).shift_left(count);
        }
        let node = Node::expression("($ << $)", [self.node, count.node]);
        Value::new(node, ty).within(self.low << count.low, self.high << count.high)
    }

    pub fn absolute(self) -> Value {
        let ty = self.ty.common(I32);
        if ty.is_float() {
            return self.wrapped(format!("fabs{}($)", ty.suffix()));
        }
        if !ty.overflows() || self.low == ty.limits().0 {
            return self.cast(if ty.bytes() == 8 { I32 } else { I16 }).absolute();
        }
        let high = self.high.max(-self.low);
        self.promoted().wrapped(if ty == I64 { "labs($)" } else { "abs($)" }).within(0, high)
    }

    /// A template whose value is that of one of the two. They are its last children.
    pub fn either(template: &str, mut children: Vec<Node>, a: Value, b: Value) -> Value {
        let ty = a.ty.common(b.ty);
        let (a, b) = (a.converted(ty), b.converted(ty));
        children.extend([a.node, b.node]);
        let node = Node::expression(template, children);
        Value::new(node, ty).within(a.low.min(b.low), a.high.max(b.high))
    }

    pub fn select(condition: Node, a: Value, b: Value) -> Value {
        Value::either("($ ? $ : $)", vec![condition], a, b)
    }

    pub fn compare(&self, operator: &str, other: &Value) -> Node {
        Node::expression(format!("($ {operator} $)"), [self.node.clone(), other.node.clone()])
    }
}

#[test]
fn only_what_could_overflow_becomes_unsigned() {
    let product = |ty| Value::named("a", ty).apply("*", Value::named("b", ty));
    assert_eq!(product(I16).node.to_string(), "(a * b)");
    assert_eq!(product(U16).node.to_string(), "(((unsigned)a) * b)");
    assert_eq!((product(U8).low, product(U8).high), (0, 255 * 255));
}
