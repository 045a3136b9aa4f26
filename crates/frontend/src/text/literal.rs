//! The values and types of numbers, character constants and string literals.

use std::iter::Peekable;
use std::str::Chars;

use scoplab_ir::{FloatType, IntType};

use crate::ast::Integer;
use crate::report::quoted;

/// The error is a message for the user.
type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128, Integer),
    Float(f64, FloatType),
}

pub fn number(text: &str) -> Result<Number> {
    let lower = text.to_ascii_lowercase();
    let hexadecimal = lower.strip_prefix("0x");
    let is_float = lower.contains(['.', if hexadecimal.is_some() { 'p' } else { 'e' }]);
    let invalid = || format!("{} is not a valid number", quoted(text));
    if !is_float {
        return integer(&lower)?.ok_or_else(invalid);
    }
    let digits = hexadecimal.unwrap_or(&lower);
    if digits.ends_with('l') {
        return Err("`long double` is not supported: drop the suffix `L`".into());
    }
    let (digits, ty) = match digits.strip_suffix('f') {
        Some(digits) => (digits, FloatType::F32),
        None => (digits, FloatType::F64),
    };
    let value = match (hexadecimal, ty) {
        (Some(_), _) => hexadecimal_float(digits, ty),
        (None, FloatType::F32) => digits.parse::<f32>().ok().map(f64::from),
        (None, FloatType::F64) => digits.parse().ok(),
    };
    Ok(Number::Float(value.ok_or_else(invalid)?, ty))
}

/// Gives the first type of the standard's list that holds the value, or `None` if malformed.
fn integer(text: &str) -> Result<Option<Number>> {
    let body = text.trim_end_matches(['u', 'l']);
    let suffix = &text[body.len()..];
    let (digits, radix) = match (body.strip_prefix("0x"), body.strip_prefix("0b")) {
        (Some(digits), _) => (digits, 16),
        (_, Some(digits)) => (digits, 2),
        _ => (body, if body.starts_with('0') { 8 } else { 10 }),
    };
    if digits.is_empty()
        || !digits.chars().all(|digit| digit.is_digit(radix))
        || !["", "u", "l", "ul", "lu", "ll", "ull", "llu"].contains(&suffix)
    {
        return Ok(None);
    }
    let value = u64::from_str_radix(digits, radix)
        .map_err(|_| format!("{} does not fit in 64 bits", quoted(text)))?;
    let (value, unsigned) = (i128::from(value), suffix.contains('u'));
    let ty = [IntType::I32, IntType::U32, IntType::I64]
        .into_iter()
        .filter(|ty| ty.bits() == 64 || !suffix.contains('l'))
        .filter(|ty| if ty.is_signed() { !unsigned } else { unsigned || radix != 10 })
        .find(|ty| value <= ty.max_value())
        .unwrap_or(IntType::U64);
    Ok(Some(Number::Int(value, Integer { ty, twin: suffix.contains("ll") })))
}

/// Rounds once, to nearest even, at the precision that the result's exponent leaves.
fn hexadecimal_float(text: &str, ty: FloatType) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if mantissa >> 100 == 0 {
            mantissa = mantissa << 4 | digit;
        } else {
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least) = if ty == FloatType::F32 { (24, -149) } else { (53, -1074) };
    let length = i64::from(128 - mantissa.leading_zeros());
    let excess = (length - precision).max(least - exponent).clamp(0, 120);
    if excess > 0 {
        let odd = mantissa >> excess & 1;
        mantissa = (mantissa + (1 << (excess - 1)) - 1 + odd) >> excess;
    }
    let value = libm::scalbn(mantissa as f64, (exponent + excess).clamp(-5000, 5000) as i32);
    let value = if ty == FloatType::F32 { f64::from(value as f32) } else { value };
    (whole.len() + fraction.len() > 0).then_some(value)
}

/// An element of a literal: a character, or a number given by an octal or hexadecimal escape.
enum Element {
    Character(char),
    Code(u32),
}

fn digits(rest: &mut Peekable<Chars>, radix: u32, most: usize) -> Option<u32> {
    let digits = std::iter::from_fn(|| rest.next_if(|next| next.is_digit(radix))).take(most);
    u32::from_str_radix(&digits.collect::<String>(), radix).ok()
}

fn escape(rest: &mut Peekable<Chars>) -> Option<Element> {
    if rest.peek()?.is_digit(8) {
        return digits(rest, 8, 3).map(Element::Code);
    }
    Some(Element::Character(match rest.next()? {
        'x' => return digits(rest, 16, usize::MAX).map(Element::Code),
        'u' => char::from_u32(digits(rest, 16, 4)?)?,
        'U' => char::from_u32(digits(rest, 16, 8)?)?,
        'a' => '\x07',
        'b' => '\x08',
        'e' => '\x1b',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        other => other,
    }))
}

/// The encoding prefix and the contents of a literal that has both its quotes.
fn elements(text: &str, quote: char) -> Result<(&str, Vec<Element>)> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        let fix = "save the file as UTF-8, or write escapes such as `\\xe9` and `\\ufffd`";
        return Err(format!("this literal holds bytes that are not UTF-8, read as U+FFFD: {fix}"));
    }
    let (prefix, contents) = text.split_once(quote).unwrap_or_default();
    let mut rest = contents.strip_suffix(quote).unwrap_or(contents).chars().peekable();
    let mut elements = Vec::new();
    while let Some(next) = rest.next() {
        elements.push(match next {
            '\\' => escape(&mut rest).ok_or("this literal has an invalid escape sequence")?,
            _ => Element::Character(next),
        });
    }
    Ok((prefix, elements))
}

fn encode(elements: &[Element]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for element in elements {
        match *element {
            Element::Character(character) => {
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            Element::Code(code) => {
                bytes.push(code.try_into().map_err(|_| "this escape does not fit in a `char`")?);
            }
        }
    }
    Ok(bytes)
}

/// The bytes of a string literal, without the final zero.
pub fn string(text: &str) -> Result<Vec<u8>> {
    match elements(text, '"')? {
        ("" | "u8", elements) => encode(&elements),
        _ => Err("a wide string literal is not supported".into()),
    }
}

pub fn character(text: &str) -> Result<Number> {
    let (prefix, elements) = elements(text, '\'')?;
    let (code, ty) = match (prefix, &elements[..]) {
        (_, []) => return Err("this character constant is empty".into()),
        ("", _) => match &encode(&elements)?[..] {
            [byte] => (i32::from(*byte as i8) as u32, IntType::I32),
            bytes => (bytes.iter().fold(0, |all, &byte| all << 8 | u32::from(byte)), IntType::I32),
        },
        ("L", [Element::Character(character)]) => (u32::from(*character), IntType::I32),
        ("L", [Element::Code(code)]) => (*code, IntType::I32),
        _ => return Err("this kind of character constant is not supported".into()),
    };
    Ok(Number::Int(ty.convert(code.into()), ty.into()))
}
