//! The grammar of expressions. The idioms that have instructions of their own, such as averages and
//! saturating sums, are productions whose operands are any expressions.

use super::arithmetic::Value;
use super::generator::{Feature, Generator};
use crate::kernel::Scalar::{self, *};
use crate::tree::Node;

const COMPARISONS: [&str; 8] = ["<", "<", ">", ">", "<=", ">=", "==", "!="];

impl Generator {
    pub fn constant(&mut self) -> Value {
        let common = [0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 31, 64, 100, 127, 128, 255, -1, -2, -128];
        let rare = [256, 257, 1000, 32767, 32768, -32768, 65535, 65536, 0x7fff_ffff, 0x1_0000_0001];
        let by_lane = self.lane.filter(|_| self.random.u8(..4) == 0).unwrap_or(0);
        let number = if self.chance(0.9) { self.pick(&common) } else { self.pick(&rare) };
        Value::literal(number + i128::from(by_lane))
    }

    pub fn constant_like(&mut self, ty: Scalar) -> Value {
        if !ty.is_float() {
            return self.constant();
        }
        let number =
            self.pick(&["0.0", "-0.0", "0.5", "1.0", "-1.0", "2.0", "0.3", "-2.75", "90.0"]);
        Value::named(&format!("({number}{})", ty.suffix()), ty)
    }

    fn parameter(&mut self) -> Value {
        Value::named(self.pick(&["k", "k", "t", "s"]), I32).within(0, 255)
    }

    fn leaf(&mut self) -> Value {
        match self.random.u8(..20) {
            0 => self.header.induction(),
            1 => self.parameter(),
            2..9 if !self.variables.is_empty() => self.pick(&self.variables.clone()).value,
            _ => self.load(),
        }
    }

    pub fn value(&mut self) -> Value {
        let depth = self.pick(&[0, 1, 1, 1, 2, 2, 3]);
        self.expression(depth)
    }

    pub fn expression(&mut self, depth: u32) -> Value {
        if depth == 0 {
            return self.leaf();
        }
        let first = self.expression(depth - 1);
        let second = |it: &mut Generator| match it.random.u8(..4) {
            0 => it.constant_like(first.ty),
            1 => it.expression(depth - 1),
            _ => it.leaf(),
        };
        match self.random.u8(..20) {
            0 | 1 => {
                let ty = self.some_type();
                first.cast(ty)
            }
            2 => {
                let other = second(self);
                Value::select(self.condition(), first, other)
            }
            3 | 4 => {
                let other = second(self);
                Value::either(self.pick(&["MIN($, $)", "MAX($, $)"]), Vec::new(), first, other)
            }
            5..11 => {
                let other = second(self);
                first.apply(self.operator(), other)
            }
            _ => match second(self) {
                other if first.ty.common(other.ty).is_float() => self.real_operation(first, other),
                other if self.uses(Feature::RareOperations, 0.7) => {
                    self.rare_operation(first, other)
                }
                other => self.integer_operation(first, other),
            },
        }
    }

    /// In a group, sums and differences may alternate, as in butterflies and complex products.
    fn operator(&mut self) -> &'static str {
        let alternating = ["+", "-"][self.lane.unwrap_or(0) as usize % 2];
        self.pick(&["+", "-", "*", "*", alternating, alternating])
    }

    fn integer_operation(&mut self, a: Value, b: Value) -> Value {
        let count = self.pick(&[1, 1, 2, 3, 4, 6, 7, 8, 8, 15, 16, 31]);
        let (shift, narrower) = (Value::literal(count), a.ty.min(b.ty));
        match self.random.u8(..16) {
            0 | 1 => a.apply(self.pick(&["&", "|", "^"]), b),
            2 => a.shift_right(shift),
            3 => a.shift_left(shift),
            4 => a.apply("+", Value::literal(1 << (count - 1))).shift_right(shift),
            5 | 6 => {
                let sum = a.apply("+", b);
                let sum = if self.chance(0.6) { sum.apply("+", Value::literal(1)) } else { sum };
                if self.chance(0.7) {
                    sum.shift_right(Value::literal(1))
                } else {
                    sum.divide("/", 2)
                }
            }
            7 => a.apply("-", b).absolute(),
            8 => {
                let other = if self.random.bool() {
                    b.clone().apply("-", a.clone())
                } else {
                    Value::literal(0)
                };
                Value::select(a.compare(">", &b), a.apply("-", b), other)
            }
            9 | 10 => {
                let result = a.apply(self.pick(&["+", "-"]), b);
                self.saturate(result, narrower)
            }
            11 => {
                let (product, count) = (a.apply("*", b), self.pick(&[7, 8, 15, 15, 16, 16]));
                let half = Value::literal(1 << (count - 1));
                let product = if self.random.bool() { product.apply("+", half) } else { product };
                product.shift_right(Value::literal(count))
            }
            12 => a.apply("*", b).apply("+", self.load().apply("*", self.load())),
            13 => {
                let divisor = self.pick(&[2, 3, 4, 5, 7, 10, 16, 100, 255, 256, 641, 65535]);
                a.divide(self.pick(&["/", "/", "%"]), divisor)
            }
            14 => {
                let [x, y] = [self.constant().low, self.constant().low];
                self.clamp(a, x.min(y), x.max(y))
            }
            _ => match self.random.u8(..4) {
                0 => a.absolute(),
                1 => {
                    let (low, high) = (!a.high, !a.low);
                    a.promoted().wrapped("(~$)").within(low, high)
                }
                2 => Value::literal(0).apply("-", a),
                _ => Value::new(a.compare(self.pick(&COMPARISONS), &b), I32).within(0, 1),
            },
        }
    }

    fn rare_operation(&mut self, a: Value, b: Value) -> Value {
        let count = b.clone().apply("&", Value::literal(self.pick(&[3, 7, 15, 31])));
        let bits = |node, high| Value::new(node, I32).within(0, high);
        match self.random.u8(..9) {
            0 => a.shift_right(count),
            1 => a.shift_left(count),
            2 | 3 => {
                let (ty, is_positive) = (a.ty.common(b.ty), b.compare(">", &Value::literal(0)));
                let (a, operator) = (a.converted(ty), self.pick(&["/", "%"]));
                let result = Value::new(a.compare(operator, &b), ty);
                Value::select(is_positive, result.within(a.low.min(0), a.high.max(0)), a)
            }
            4 => bits(Node::expression("__builtin_popcount($)", [a.node]), 32),
            5 => bits(Node::expression("__builtin_popcountll($)", [a.node]), 64),
            6 => {
                let template = self.pick(&["__builtin_clz($ | 1)", "__builtin_ctz($ | 1 << 30)"]);
                bits(Node::expression(template, [a.node]), 31)
            }
            7 => {
                let (name, ty) = self.pick(&[("16", U16), ("32", U32), ("64", U64)]);
                Value::new(Node::expression(format!("__builtin_bswap{name}($)"), [a.node]), ty)
            }
            _ => {
                let (ty, width) = self.pick(&[(U8, 8), (U16, 16), (U32, 32)]);
                let (word, count) = (a.cast(ty), self.random.i128(1..width));
                let upper = word.clone().shift_left(Value::literal(count));
                upper.apply("|", word.shift_right(Value::literal(width - count))).cast(ty)
            }
        }
    }

    /// Only functions whose results are exact, and so the same in every library.
    fn real_operation(&mut self, a: Value, b: Value) -> Value {
        let ty = a.ty.common(b.ty);
        let (a, f) = (if a.ty == ty { a } else { a.cast(ty) }, ty.suffix());
        let node = match self.random.u8(..12) {
            0 => return a.absolute(),
            1 => return a.wrapped("(-$)"),
            2..6 => return a.apply("*", b).apply(self.operator(), self.leaf()),
            6 => a.compare("/", &b),
            7 => Node::expression(format!("sqrt{f}($)"), [a.node]),
            8 => {
                let name = self.pick(&["floor", "ceil", "trunc", "rint", "round"]);
                Node::expression(format!("{name}{f}($)"), [a.node])
            }
            // C leaves open which zero these give, and adding 0 makes both positive.
            9 => {
                let name = self.pick(&["fmin", "fmax"]);
                Node::text(format!("({name}{f}({}, {}) + 0)", a.node, b.node))
            }
            // The sign of a NaN is open too.
            10 => {
                Node::expression(format!("copysign{f}($, {0} == {0} ? {0} : 1)", b.node), [a.node])
            }
            _ => Node::expression(format!("limit{f}($, -1, 40)"), [a.node]),
        };
        Value::new(node, ty)
    }

    /// To the range of a type, or nearly.
    pub fn saturate(&mut self, value: Value, ty: Scalar) -> Value {
        let (low, high) = if ty.bytes() == 8 { I32 } else { ty }.limits();
        let [raised, lowered] = [(); 2].map(|()| i128::from(self.chance(0.06)));
        self.clamp(value, low + raised, high - lowered)
    }

    pub fn clamp(&mut self, value: Value, low: i128, high: i128) -> Value {
        // A negative bound would be converted to a large one.
        let floor = if value.ty.common(I32).is_signed() { i128::MIN } else { 0 };
        let (low, high) = (low.max(floor), high.max(floor));
        let (least, greatest) = (Value::literal(low), Value::literal(high));
        let ty = value.ty.common(least.ty).common(greatest.ty);
        let interval = [value.low, value.high].map(|it| it.clamp(low, high));
        let (least, greatest) = (least.node, greatest.node);
        let template = match self.random.u8(..4) {
            0 | 1 if value.low >= low => format!("MIN($, {greatest})"),
            0 | 1 if value.high <= high => format!("MAX($, {least})"),
            0 | 2 if ty == I32 => format!("clamp($, {least}, {greatest})"),
            1 => format!("MIN(MAX($, {least}), {greatest})"),
            _ => format!("($ < {least} ? {least} : MIN({}, {greatest}))", value.node),
        };
        // A bound that the template leaves out does not count for the type.
        let clamped = Value::new(Node::expression(template, [value.node]), ty);
        let clamped = if ty == value.ty.common(I32) { clamped } else { clamped.cast(ty) };
        clamped.within(interval[0], interval[1])
    }

    /// What may be assigned to a place, so that the place's interval still holds.
    pub fn fitted(&mut self, value: Value, place: &Value) -> Value {
        if place.ty.is_float() {
            return value;
        }
        let value = value.integer();
        let is_whole_type = (place.low, place.high) == place.ty.limits();
        match self.random.u8(..4) {
            _ if value.fits(place.low, place.high) => value,
            0 if is_whole_type => self.saturate(value, place.ty),
            _ if is_whole_type => value,
            0 | 1 => self.clamp(value, place.low, place.high),
            _ => value.cast(I16),
        }
    }

    pub fn condition(&mut self) -> Node {
        match self.random.u8(..16) {
            0 => {
                let template = self.pick(&["($ && $)", "($ || $)", "($ & $)", "($ && !$)"]);
                Node::expression(template, [self.comparison(), self.comparison()])
            }
            1 => Node::text(self.pick(&["(k & 1)", "(t == 1)", "(k > 8)", "(s != 1)"])),
            2 => Node::text(self.pick(&[
                "(i & 1)",
                "(i < k)",
                "(i == 0)",
                "(i % 3 == 0)",
                "(i != k)",
            ])),
            _ => self.comparison(),
        }
    }

    fn comparison(&mut self) -> Node {
        let depth = self.pick(&[0, 0, 0, 1]);
        let left = self.expression(depth);
        let right = if self.chance(0.6) { self.constant_like(left.ty) } else { self.leaf() };
        left.compare(self.pick(&COMPARISONS), &right)
    }

    /// One that most data make false for many iterations.
    pub fn rare_condition(&mut self) -> Node {
        let loaded = self.load();
        match self.random.u8(..6) {
            0 => self.condition(),
            1 => loaded.compare("!=", &self.load()),
            2 => loaded.compare("==", &self.parameter()),
            3 => loaded.compare(">", &Value::literal(self.pick(&[1, 70, 250]))),
            _ => loaded.compare("==", &self.constant()),
        }
    }
}
