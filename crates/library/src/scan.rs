//! The formats of `scanf`.

use scoplab_ir::FloatType;

use crate::Stop;
use crate::call::{Call, MINUS_ONE, Outcome};
use crate::format::{Length, parse_count};
use crate::number::{Integer, Real, is_space};

/// Reads from the front of `input` by the format in argument `index`, and gives `scanf`'s result.
pub fn scan(call: &mut Call, index: usize, input: &mut &[u8]) -> Outcome {
    let format = call.string(index)?;
    let (mut format, total) = (format.as_slice(), input.len());
    let (mut next, mut assigned) = (index + 1, 0);
    while let Some(&byte) = format.split_off_first() {
        if is_space(byte) {
            skip_space(input);
            continue;
        }
        let matched = if byte != b'%' {
            take_byte(input, byte)
        } else if take_byte(&mut format, b'%') {
            skip_space(input);
            take_byte(input, b'%')
        } else {
            let skipped = take_byte(&mut format, b'*');
            let (width, length) = (parse_count(&mut format), Length::parse(&mut format));
            let counts = take_byte(&mut format, b'n');
            let value = if counts {
                Some(low_bytes((total - input.len()) as u64, length.integer_bytes()))
            } else {
                convert(&mut format, width, length, input)?
            };
            if let Some(bytes) = value.as_ref().filter(|_| !skipped) {
                call.host.write(call.word(next)?, bytes)?;
                next += 1;
                assigned += u64::from(!counts);
            }
            value.is_some()
        };
        if !matched {
            return Ok(if assigned == 0 && input.is_empty() { MINUS_ONE } else { assigned });
        }
    }
    Ok(assigned)
}

fn skip_space(input: &mut &[u8]) {
    *input = &input[input.iter().take_while(|&&byte| is_space(byte)).count()..];
}

fn take_byte(text: &mut &[u8], byte: u8) -> bool {
    text.first() == Some(&byte) && text.split_off_first().is_some()
}

fn low_bytes(value: u64, count: usize) -> Vec<u8> {
    value.to_le_bytes()[..count].to_vec()
}

/// The bytes to store for the conversion whose letter is next in `format`, if the input matches.
fn convert(
    format: &mut &[u8],
    width: usize,
    length: Length,
    input: &mut &[u8],
) -> Result<Option<Vec<u8>>, Stop> {
    let letter = format.split_off_first().copied().unwrap_or(0);
    if !matches!(letter, b'c' | b'[') {
        skip_space(input);
    }
    let field = if width == 0 { *input } else { &input[..width.min(input.len())] };
    let word = |accepts: &dyn Fn(u8) -> bool| {
        let count = field.iter().take_while(|&&byte| accepts(byte)).count();
        (count, [&field[..count], &[0]].concat())
    };
    let integer = |base, signed| {
        let number = Integer::parse(field, base);
        let (Ok(bits) | Err(bits)) = number.bits(signed);
        (number.length, low_bytes(bits, length.integer_bytes()))
    };
    let (used, bytes) = match letter {
        b'd' => integer(10, true),
        b'i' => integer(0, true),
        b'u' => integer(10, false),
        b'o' => integer(8, false),
        b'x' | b'X' => integer(16, false),
        b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A' if length != Length::LongDouble => {
            let ty = if length == Length::Long { FloatType::F64 } else { FloatType::F32 };
            let number = Real::parse(field, ty);
            (number.length, low_bytes(number.bits, ty.bytes() as usize))
        }
        b'c' => {
            let count = width.max(1).min(field.len());
            (count, field[..count].to_vec())
        }
        b's' => word(&|byte| !is_space(byte)),
        b'[' => {
            let set = parse_set(format)?;
            word(&|byte| set[usize::from(byte)])
        }
        _ => {
            let letter = letter.escape_ascii();
            return Err(Stop::Unsupported(format!("this `%{letter}` of `scanf` is not supported")));
        }
    };
    *input = &input[used..];
    Ok((used > 0).then_some(bytes))
}

/// The bytes that `%[…]` accepts; `format` starts after the bracket.
fn parse_set(format: &mut &[u8]) -> Result<[bool; 256], Stop> {
    let negated = take_byte(format, b'^');
    let Some(last) = format.iter().skip(1).position(|&byte| byte == b']') else {
        return Err(Stop::Undefined("a `%[` of `scanf` has no `]`".into()));
    };
    let mut members = &format[..=last];
    *format = &format[last + 2..];
    let mut set = [negated; 256];
    loop {
        let (low, high, rest) = match members {
            [low, b'-', high, rest @ ..] if low <= high => (low, high, rest),
            [only, rest @ ..] => (only, only, rest),
            [] => return Ok(set),
        };
        set[usize::from(*low)..=usize::from(*high)].fill(!negated);
        members = rest;
    }
}
