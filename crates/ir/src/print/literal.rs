//! Constants.

use super::Printer;
use super::expr::{Code, Precedence};
use crate::{Extent, FloatType, GlobalId, Initializer, IntType, Type};

fn signed(text: String) -> Code {
    let precedence = if text.starts_with('-') { Precedence::Unary } else { Precedence::Postfix };
    Code { text, precedence }
}

/// A constant that has the type `ty` after promotion.
pub(super) fn integer(value: i128, ty: IntType) -> Code {
    let suffix = match ty {
        IntType::U32 => "u",
        IntType::I64 => "L",
        IntType::U64 => "UL",
        _ => "",
    };
    if ty.is_signed() && ty.bytes() >= 4 && value == ty.min_value() {
        let text = format!("{}{suffix} - 1", value + 1);
        return Code { text, precedence: Precedence::Additive };
    }
    signed(format!("{value}{suffix}"))
}

/// A string literal for these bytes.
pub(super) fn string(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => text.push_str("\\n"),
            b'\t' => text.push_str("\\t"),
            b'"' | b'\\' => text.extend(['\\', char::from(byte)]),
            // Two question marks in a row could start a trigraph.
            b'?' if text.ends_with('?') => text.push_str("\\?"),
            b' '..=b'~' => text.push(char::from(byte)),
            _ => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    text + "\""
}

impl Printer<'_> {
    pub(super) fn float(&self, value: f64, ty: FloatType) -> Code {
        if value.is_finite() {
            return signed(match ty {
                FloatType::F32 => format!("{:?}f", value as f32),
                FloatType::F64 => format!("{value:?}"),
            });
        }
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { "" };
        let suffix = if ty == FloatType::F32 { "f" } else { "" };
        if !self.is_included("INFINITY") {
            let text = format!("{sign}{}.0{suffix} / 0.0{suffix}", u8::from(value.is_infinite()));
            return Code { text, precedence: Precedence::Multiplicative };
        }
        let cast = if ty == FloatType::F64 { "(double)" } else { "" };
        let name = if value.is_nan() { "NAN" } else { "INFINITY" };
        Code { text: format!("{sign}{cast}{name}"), precedence: Precedence::Unary }
    }

    /// The literal that a global stands for, if it is a string of `char`.
    pub(super) fn string_literal(&self, id: GlobalId) -> Option<String> {
        let global = &self.program.globals[id];
        let Type::Array(_, Extent::Fixed(length)) = global.ty else { return None };
        match &global.initializer {
            Some(Initializer::Bytes(bytes)) if global.is_string_literal => {
                let mut bytes = bytes.clone();
                bytes.resize((length as usize).saturating_sub(1), 0);
                Some(string(&bytes))
            }
            _ => None,
        }
    }
}
