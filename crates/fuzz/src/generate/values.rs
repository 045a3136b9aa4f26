//! Expressions. Those on floating-point numbers use only exactly rounded operations.

use super::{Generator, Variable};
use crate::kernel::Scalar;
use crate::tree::Node;

/// A value of type `from` as an operand for arithmetic in `to`.
pub fn converted(value: Node, from: Scalar, to: Scalar) -> Node {
    match (from.is_float(), to.is_float()) {
        (true, false) => Node::expression("(int)fmin(fmax($ * 9, -99), 99)", [value]),
        (false, false) if to.overflows() && from > to.min(Scalar::I32) => {
            Node::expression("(short)$", [value])
        }
        (false, false) if to > Scalar::I32 && from < to => {
            Node::expression(format!("({})$", to.c_name()), [value])
        }
        _ => value,
    }
}

impl Generator {
    /// Never a floating-point zero: gcc 12 folds `0.0 - j` to `-0.0` where `j` is the integer 0.
    pub(super) fn constant(&mut self, ty: Scalar) -> Node {
        Node::text(match ty {
            Scalar::F64 if self.has_whole_numbers => {
                self.pick(&["0.5", "2.0", "-1.0", "3.0"]).into()
            }
            Scalar::F32 if self.has_whole_numbers => {
                self.pick(&["0.5f", "2", "-1.0f", "3.0f"]).into()
            }
            Scalar::F64 => self.pick(&["0.5", "0.25", "0.3", "-0.7", "1.1", "0.1", "2.0"]).into(),
            Scalar::F32 => {
                self.pick(&["0.5f", "0.25f", "0.3f", "-0.7f", "1.1f", "0.1", "2"]).into()
            }
            Scalar::U32 | Scalar::U64 if self.chance(0.2) => format!("{}u", self.random.u32(..)),
            _ => self.pick(&["0", "1", "2", "3", "5", "7", "(-1)", "(-4)"]).into(),
        })
    }

    pub(super) fn some_variable(&mut self) -> Option<Variable> {
        let from_locals = !self.locals.is_empty() && self.chance(0.7);
        let variables = if from_locals { self.locals.clone() } else { self.scalars.clone() };
        (!variables.is_empty()).then(|| self.pick(&variables))
    }

    fn leaf(&mut self, ty: Scalar) -> Node {
        let eagerness = if self.locals.is_empty() { 0.15 } else { 0.4 };
        if let Some(variable) = self.some_variable().filter(|_| self.chance(eagerness)) {
            return converted(Node::text(variable.name), variable.ty, ty);
        }
        match (self.random.u8(..12), self.some_induction()) {
            (0, _) => self.constant(ty),
            (1, Some(induction)) => Node::text(format!("({}){}", ty.c_name(), induction.name)),
            _ => {
                let array = self.some_array();
                converted(self.access(&array, 0.35), array.element, ty)
            }
        }
    }

    /// An expression of at most this depth, to be stored in a `ty`.
    pub(super) fn value(&mut self, ty: Scalar, depth: u32) -> Node {
        if depth == 0 || self.chance(0.15) {
            return self.leaf(ty);
        }
        let template = match self.chance(0.15) || self.wild(0.25) {
            true => self.rare_operation(ty),
            false if ty.is_float() => {
                self.pick(&["($ + $)", "($ - $)", "($ * $)", "($ * @ + $)", "(($ + $) * @)"]).into()
            }
            false if ty.overflows() => {
                self.pick(&["($ + $)", "($ - $)", "($ % 99 * @)", "($ ^ $)"]).into()
            }
            false if ty < Scalar::I32 => {
                self.pick(&["($ + $)", "($ - $)", "($ * @)", "($ ^ $)"]).into()
            }
            false => self.pick(&["($ + $)", "($ - $)", "(1u * $ * $)", "($ ^ $)"]).into(),
        };
        let template = template.replace('@', &self.constant(ty).to_string());
        let mut operands: Vec<_> =
            template.matches('$').map(|_| self.value(ty, depth - 1)).collect();
        if template.contains('?') {
            operands[0] = self.condition();
        }
        Node::expression(template, operands)
    }

    fn rare_operation(&mut self, ty: Scalar) -> String {
        const ANY: &[&str] = &[
            "($ ? $ : $)",
            "($ ? $ : @)",
            "MIN($, $)",
            "MAX($, $)",
            "(- $)",
            "helper_mix_#($, $)",
        ];
        const FLOAT: &[&str] = &[
            "fabs($)",
            "sqrt(fabs($))",
            "sqrtf(fabsf($))",
            "($ / (2 + fabs($)))",
            "($ / 3)",
            "floor($)",
            "ceilf($)",
            "trunc(4 * $)",
            "rint(4 * $)",
            "round(4 * $)",
            "fmin($, 0.3)",
            "fmaxf($, -0.4f)",
            "(float)$",
            "(1.0 * ($ < $))",
        ];
        const INTEGER: &[&str] = &[
            "($ & $)",
            "($ | $)",
            "(~$)",
            "($ >> 1)",
            "($ >> ($ & 7))",
            "(($ & 255) << ($ & 7))",
            "($ / 3)",
            "($ / 4)",
            "($ % 8)",
            "($ % 7)",
            "($ / (($ & 7) + 1))",
            "($ < $)",
            "($ == $)",
            "(!$)",
            "(char)$",
            "(uint8_t)$",
            "(short)$",
            "(uint16_t)$",
            "abs((short)$)",
        ];
        let pool = match self.random.u8(..3) {
            0 => ANY,
            _ if ty.is_float() => FLOAT,
            _ => INTEGER,
        };
        let template = self.pick(pool);
        if template.starts_with("helper") {
            return self.mixing_helper(ty, template);
        }
        template.into()
    }

    /// The helper has the theme's type, so for another the call is left out.
    fn mixing_helper(&mut self, ty: Scalar, call: &str) -> String {
        if ty != self.theme {
            return "($ - $)".into();
        }
        let body =
            self.pick(&["return a - b / 2;", "if (a < b) return b;\n  a -= b;\n  return a / 2;"]);
        self.define_helper(
            "helper_mix_",
            format!("static T helper_mix_#(T a, T b) {{\n  {body}\n}}\n"),
        );
        call.into()
    }

    /// `T` in the text stands for the theme's type.
    pub(super) fn define_helper(&mut self, name: &'static str, text: String) {
        if self.helpers.iter().all(|(known, _)| *known != name) {
            self.helpers.push((name, text.replace('T', self.theme.c_name())));
        }
    }

    pub(super) fn condition(&mut self) -> Node {
        if self.chance(0.6) {
            return self.affine_condition();
        }
        let (ty, relation) = (self.theme, self.pick(&["<", ">", "<=", ">=", "!="]));
        let right = if self.random.bool() { self.leaf(ty) } else { self.constant(ty) };
        Node::expression(format!("($ {relation} $)"), [self.leaf(ty), right])
    }
}
