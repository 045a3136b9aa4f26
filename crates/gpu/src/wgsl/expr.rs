//! Expressions. WGSL keeps truth values apart from numbers, and its `select` evaluates both sides,
//! so a choice that guards an access becomes an `if` before the statement.

use scoplab_ir::{
    BinaryOp, BitFunction, Diagnostic, Expr, ExprKind, FloatType, IntType, LogicalOp, MathFunction,
    Place, PlaceKind, Type, UnaryOp,
};

use super::{Printer, helpers, packed_bits, type_name};
use crate::ir::any_expr;
use crate::text::{Code, comparison, floored, operator};

fn reads_array(expr: &Expr) -> bool {
    any_expr(expr, &|it| matches!(&it.kind, ExprKind::Load(place) if place.as_variable().is_none()))
}

fn is_constant(expr: &Expr) -> bool {
    !any_expr(expr, &|it| matches!(it.kind, ExprKind::Load(_)))
}

/// Whether statements must come before the one that it is in.
pub fn needs_statements(expr: &Expr) -> bool {
    any_expr(
        expr,
        &|it| matches!(&it.kind, ExprKind::Select(_, then, otherwise) if reads_array(then) || reads_array(otherwise)),
    )
}

pub fn integer(value: i128, ty: &Type) -> Code {
    match ty.as_int() {
        Some(IntType::U32) => Code::atom(format!("{value}u")),
        _ if value == i32::MIN.into() => Code::atom("i32(-2147483648)"),
        _ => Code::atom(value.to_string()),
    }
}

/// An element of a buffer of narrow integers.
pub struct Packed {
    pub word: String,
    pub shift: Code,
    pub bits: u32,
}

impl Printer<'_> {
    fn helper(&mut self, name: &str, arguments: impl IntoIterator<Item = Code>) -> Code {
        let name = format!("scoplab_{name}");
        self.helpers.extend(helpers::named(&name));
        Code::call(&name, arguments)
    }

    /// The value, but not as a constant.
    fn at_run_time(&mut self, expr: &Expr) -> Code {
        let value = self.value(expr);
        if is_constant(expr) { self.helper(&type_name(&expr.ty), [value]) } else { value }
    }

    /// Of a variable or a whole word.
    pub(super) fn place(&mut self, place: &Place) -> String {
        match &place.kind {
            PlaceKind::Variable(variable) => self.out.names[variable].clone(),
            PlaceKind::Element(array, index) => {
                format!("{}[{}]", self.place(array), self.subscript(index))
            }
            PlaceKind::Pointee(pointer, index) => {
                format!("{}[{}]", self.value(pointer).text, self.subscript(index))
            }
            PlaceKind::Global(_) | PlaceKind::Field(..) => unreachable!("no kernel has one"),
        }
    }

    /// A constant outside its array is an error, even where it is never reached.
    fn subscript(&mut self, index: &Expr) -> String {
        if index.as_int() >= Some(0) { self.value(index) } else { self.at_run_time(index) }.text
    }

    pub(super) fn packed(&mut self, place: &Place) -> Option<Packed> {
        let (PlaceKind::Pointee(pointer, index), Some(bits)) =
            (&place.kind, packed_bits(&place.ty))
        else {
            return None;
        };
        let (index, per_word) =
            (Code::call("u32", [self.at_run_time(index)]), Code::atom(format!("{}u", 32 / bits)));
        let word = format!(
            "{}[{}]",
            self.value(pointer).text,
            Code::infix(index.clone(), "/", per_word.clone()).text
        );
        let shift =
            Code::infix(Code::infix(index, "%", per_word), "*", Code::atom(format!("{bits}u")));
        Some(Packed { word, shift, bits })
    }

    fn load(&mut self, place: &Place) -> Code {
        let Some(Packed { mut word, shift, bits }) = self.packed(place) else {
            return Code::atom(self.place(place));
        };
        if matches!(&place.kind, PlaceKind::Pointee(pointer, _) if pointer.as_variable().is_some_and(|it| self.kernel.buffers[&it]))
        {
            word = format!("atomicLoad(&{word})");
        }
        low_bits(Code::atom(word), &place.ty, shift, bits)
    }

    pub(super) fn test(&mut self, expr: &Expr) -> Code {
        match &expr.kind {
            ExprKind::Compare(op, left, right) => {
                Code::infix(self.value(left), comparison(*op), self.value(right))
            }
            ExprKind::Unary(UnaryOp::Not, operand) => Code::prefix("!", self.test(operand)),
            ExprKind::Logical(op, left, right) if needs_statements(right) => {
                let (first, name) = (self.test(left).text, self.out.fresh("holds"));
                self.out.line(expr.span, format!("var {name} = {first};"));
                let not = if *op == LogicalOp::And { "" } else { "!" };
                let scope = self.out.open(expr.span, format!("if {not}{name} {{"));
                let second = self.test(right).text;
                self.out.line(expr.span, format!("{name} = {second};"));
                self.out.close(expr.span, scope, "}");
                Code::atom(name)
            }
            ExprKind::Logical(op, left, right) => Code::infix(
                self.test(left),
                if *op == LogicalOp::And { "&&" } else { "||" },
                self.test(right),
            ),
            _ => Code::infix(self.value(expr), "!=", Code::atom("0")),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Code {
        let ty = type_name(&expr.ty);
        match &expr.kind {
            ExprKind::Int(value) => integer(*value, &expr.ty),
            ExprKind::Float(value) if value.is_finite() => {
                Code::atom(format!("{:?}f", *value as f32))
            }
            ExprKind::Float(value) => {
                let bits = Code::atom(format!("{:#x}u", (*value as f32).to_bits()));
                Code::call("bitcast<f32>", [self.helper("u32", [bits])])
            }
            ExprKind::Load(place) => self.load(place),
            ExprKind::Cast(operand) if expr.ty == Type::Int(IntType::Bool) => {
                Code::call("i32", [self.test(operand)])
            }
            ExprKind::Cast(operand) => {
                let mut value = self.at_run_time(operand);
                if type_name(&operand.ty) != ty {
                    value = Code::call(&ty, [value]);
                }
                match packed_bits(&expr.ty) {
                    Some(bits) => low_bits(value, &expr.ty, Code::atom("0u"), bits),
                    None => value,
                }
            }
            ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Unary(UnaryOp::Not, _) => {
                Code::call("i32", [self.test(expr)])
            }
            ExprKind::Unary(op, operand) => {
                let value = self.at_run_time(operand);
                match op {
                    UnaryOp::Negate if ty == "u32" => Code::infix(Code::atom("0u"), "-", value),
                    UnaryOp::Negate => Code::prefix("-", value),
                    UnaryOp::BitNot | UnaryOp::Not => Code::prefix("~", value),
                    UnaryOp::Bits => Code::call("bitcast<u32>", [value]),
                    UnaryOp::Function(BitFunction::CountOnes) => {
                        Code::call("countOneBits", [value])
                    }
                    UnaryOp::Function(BitFunction::LeadingZeros) => {
                        Code::call("countLeadingZeros", [value])
                    }
                    UnaryOp::Function(BitFunction::TrailingZeros) => {
                        Code::call("countTrailingZeros", [value])
                    }
                    UnaryOp::Function(BitFunction::ByteSwap) => self.helper("byte_swap", [value]),
                }
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Select(condition, then, otherwise)
                if reads_array(then) || reads_array(otherwise) =>
            {
                let (condition, name) = (self.test(condition).text, self.out.fresh("chosen"));
                self.out.line(expr.span, format!("var {name}: {ty};"));
                let scope = self.out.open(expr.span, format!("if {condition} {{"));
                for arm in [then, otherwise] {
                    if std::ptr::eq(arm, otherwise) {
                        self.out.otherwise(expr.span, scope);
                    }
                    let value = self.value(arm).text;
                    self.out.line(arm.span, format!("{name} = {value};"));
                }
                self.out.close(expr.span, scope, "}");
                Code::atom(name)
            }
            ExprKind::Select(condition, then, otherwise) => Code::call(
                "select",
                [self.value(otherwise), self.value(then), self.test(condition)],
            ),
            ExprKind::Math(function, arguments) => self.math(*function, arguments, expr),
            _ => unreachable!("no kernel computes with pointers"),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Code {
        use BinaryOp::*;
        let shifts = matches!(op, ShiftLeft | ShiftRight);
        let first =
            if is_constant(right) || shifts { self.at_run_time(left) } else { self.value(left) };
        let is_harmless = match (op, &right.kind) {
            (ShiftLeft | ShiftRight, ExprKind::Int(count)) => (0..32).contains(count),
            (Divide | Remainder, ExprKind::Int(0) | ExprKind::Float(0.0)) => false,
            (_, kind) => matches!(kind, ExprKind::Int(_) | ExprKind::Float(_)),
        };
        let mut second = if is_harmless { self.value(right) } else { self.at_run_time(right) };
        if shifts && right.ty != Type::Int(IntType::U32) {
            second = Code::call("u32", [second]);
        }
        match (op, operator(op)) {
            (_, Some(operator)) => Code::infix(first, operator, second),
            (Min, _) => Code::call("min", [first, second]),
            (Max, _) => Code::call("max", [first, second]),
            _ => {
                let code = floored(op, first, second, right.as_int(), "u");
                self.helpers.extend(code.text.split('(').next().and_then(helpers::named));
                code
            }
        }
    }

    fn math(&mut self, function: MathFunction, arguments: &[Expr], expr: &Expr) -> Code {
        use MathFunction::*;
        let mut values = vec![self.at_run_time(&arguments[0])];
        values.extend(arguments[1..].iter().map(|it| self.value(it)).collect::<Vec<_>>());
        let name = match function {
            Round | CopySign | Pow | Tanh | Cbrt | Fdim | Hypot | Log10 => {
                return self.helper(function.name(), values);
            }
            Fmod => return Code::infix(values.remove(0), "%", values.remove(0)),
            Fabs => "abs",
            Fmin => "min",
            Fmax => "max",
            Rint | NearbyInt => "round",
            Remainder | NextAfter | Expm1 | Log1p | Erf | Erfc | Tgamma | Lgamma => {
                let message = format!("WGSL has no `{}`", function.c_name(FloatType::F32));
                self.error.get_or_insert(Diagnostic::error(expr.span, message));
                function.name()
            }
            _ => function.name(),
        };
        Code::call(name, values)
    }
}

/// Some bits of a word as a narrow integer, which is an `i32`.
fn low_bits(word: Code, ty: &Type, shift: Code, bits: u32) -> Code {
    let view = if ty.as_int().is_some_and(IntType::is_signed) { "i32" } else { "u32" };
    let arguments = [Code::call(view, [word]), shift, Code::atom(format!("{bits}u"))];
    Code::call("i32", [Code::call("extractBits", arguments)])
}
