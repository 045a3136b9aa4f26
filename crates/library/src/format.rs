//! The formats of `printf`.

use crate::call::Call;
use crate::{Stop, Value, float_format};

/// The most that one call prints, in bytes.
const MOST_BYTES: usize = 64 << 20;

/// What stands between a `%` and its conversion letter.
#[derive(Default)]
struct Directive {
    left: bool,
    plus: bool,
    space: bool,
    alternate: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    length: Length,
    letter: u8,
}

/// The length modifier of a conversion.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Length {
    Char,
    Short,
    #[default]
    Int,
    Long,
    LongDouble,
}

impl Length {
    /// Takes the modifier off the front of `text`.
    pub fn parse(text: &mut &[u8]) -> Length {
        let (length, letters) = match text {
            [b'h', b'h', ..] => (Length::Char, 2),
            [b'h', ..] => (Length::Short, 1),
            [b'l', b'l', ..] => (Length::Long, 2),
            [b'l' | b'j' | b'z' | b't' | b'q', ..] => (Length::Long, 1),
            [b'L', ..] => (Length::LongDouble, 1),
            _ => (Length::Int, 0),
        };
        *text = &text[letters..];
        length
    }

    pub fn integer_bytes(self) -> usize {
        match self {
            Length::Char => 1,
            Length::Short => 2,
            Length::Int => 4,
            Length::Long | Length::LongDouble => 8,
        }
    }
}

/// Takes decimal digits off the front of `text`; none are 0.
pub fn parse_count(text: &mut &[u8]) -> usize {
    let mut count = 0usize;
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        count = count.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
        *text = rest;
    }
    count
}

/// The text for the format in argument `index` and the arguments after it.
pub fn format(call: &mut Call, index: usize) -> Result<Vec<u8>, Stop> {
    let format = call.string(index)?;
    let mut printer = Printer { call, first: index + 1, next: index + 1, output: Vec::new() };
    let mut rest = format.as_slice();
    while let Some(percent) = rest.iter().position(|&byte| byte == b'%') {
        printer.output.extend_from_slice(&rest[..percent]);
        let start = &rest[percent..];
        rest = &start[1..];
        let converted = printer.parse(&mut rest).and_then(|directive| printer.convert(&directive));
        converted.map_err(|stop| naming(&start[..start.len() - rest.len()], stop))?;
    }
    printer.output.extend_from_slice(rest);
    Ok(printer.output)
}

/// Puts the directive in front of a complaint about it.
fn naming(directive: &[u8], stop: Stop) -> Stop {
    let named = |complaint| format!("`{}` {complaint}", directive.escape_ascii());
    match stop {
        Stop::Undefined(complaint) => Stop::Undefined(named(complaint)),
        Stop::Unsupported(complaint) => Stop::Unsupported(named(complaint)),
        other => other,
    }
}

struct Printer<'a, 'host> {
    call: &'a mut Call<'host>,
    /// The positions of the first argument after the format, and of the next one to print.
    first: usize,
    next: usize,
    output: Vec<u8>,
}

impl Printer<'_, '_> {
    fn parse(&mut self, text: &mut &[u8]) -> Result<Directive, Stop> {
        let position = self.parse_position(text);
        let mut directive = Directive::default();
        while let [flag, rest @ ..] = *text {
            match flag {
                b'-' => directive.left = true,
                b'+' => directive.plus = true,
                b' ' => directive.space = true,
                b'#' => directive.alternate = true,
                b'0' => directive.zeros = true,
                // The C locale does not group digits.
                b'\'' => {}
                _ => break,
            }
            *text = rest;
        }
        let width = self.parse_amount(text)?;
        directive.left |= width < 0;
        directive.width = width.unsigned_abs() as usize;
        if let [b'.', rest @ ..] = *text {
            *text = rest;
            directive.precision = usize::try_from(self.parse_amount(text)?).ok();
        }
        directive.length = Length::parse(text);
        let Some((&letter, rest)) = text.split_first() else {
            return Err(Stop::Undefined("ends the format without a conversion".into()));
        };
        (directive.letter, *text) = (letter, rest);
        self.next = position.unwrap_or(self.next);
        let digits = if letter == b's' { 0 } else { directive.precision.unwrap_or(0) };
        if directive.width.max(digits) > MOST_BYTES.saturating_sub(self.output.len()) {
            let limit = MOST_BYTES >> 20;
            return Err(Stop::Limit(format!("one call may print at most {limit} MiB")));
        }
        Ok(directive)
    }

    /// POSIX's `2$`, which picks an argument by its number.
    fn parse_position(&self, text: &mut &[u8]) -> Option<usize> {
        let mut rest = *text;
        let number = parse_count(&mut rest).checked_sub(1)?;
        *text = rest.strip_prefix(b"$")?;
        Some(self.first.saturating_add(number))
    }

    /// A width or a precision: digits, or `*` for an argument.
    fn parse_amount(&mut self, text: &mut &[u8]) -> Result<i32, Stop> {
        let Some(rest) = text.strip_prefix(b"*") else {
            return Ok(i32::try_from(parse_count(text)).unwrap_or(i32::MAX));
        };
        *text = rest;
        self.next = self.parse_position(text).unwrap_or(self.next);
        Ok(self.integer(Length::Int)? as i32)
    }

    fn take(&mut self) -> Result<Value, Stop> {
        let value = self.call.arguments.get(self.next).copied();
        self.next = self.next.saturating_add(1);
        value.ok_or_else(|| Stop::Undefined("has no argument to print".into()))
    }

    /// A `long` where an `int` is wanted prints its low half on x86-64, so it is let through.
    fn integer(&mut self, length: Length) -> Result<u64, Stop> {
        match self.take()? {
            Value::Long(value) => Ok(value),
            Value::Int(value) if length.integer_bytes() <= 4 => Ok(value as u64),
            other if length.integer_bytes() <= 4 => Err(mismatch("an `int`", other)),
            other => Err(mismatch("a `long` or a pointer", other)),
        }
    }

    fn convert(&mut self, directive: &Directive) -> Result<(), Stop> {
        match (directive.letter, directive.length) {
            (b'%', _) => self.output.push(b'%'),
            (b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B', length) => {
                let value = self.integer(length)?;
                self.print_integer(directive, value);
            }
            (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', length) => match self.take()? {
                Value::Double(value) if length != Length::LongDouble => {
                    self.print_float(directive, value);
                }
                other if length != Length::LongDouble => return Err(mismatch("a `double`", other)),
                other => return Err(mismatch("a `long double`", other)),
            },
            (b'c' | b's', Length::Long) => {
                return Err(Stop::Unsupported("prints wide characters, which is refused".into()));
            }
            (b'c', _) => {
                let byte = self.integer(Length::Int)? as u8;
                self.pad(directive, "", &[byte], false);
            }
            (b's', _) => {
                let limit = directive.precision.map_or(u64::MAX, |precision| precision as u64);
                let address = self.integer(Length::Long)?;
                let text = self.call.host.read_until(address, 0, limit)?;
                self.pad(directive, "", &text, false);
            }
            (b'm', _) => {
                let text = self.call.error_text()?;
                self.pad(directive, "", text.as_bytes(), false);
            }
            (b'p', _) => match self.integer(Length::Long)? {
                0 => self.pad(directive, "", b"(nil)", false),
                address => self.pad(directive, "0x", format!("{address:x}").as_bytes(), false),
            },
            (b'n', length) => {
                let address = self.integer(Length::Long)?;
                self.call.store(address, self.output.len() as u64, length.integer_bytes())?;
            }
            _ => return Err(Stop::Undefined("is not a conversion of `printf`".into())),
        }
        Ok(())
    }

    fn print_integer(&mut self, directive: &Directive, bits: u64) {
        let unused = 64 - 8 * directive.length.integer_bytes();
        let (signed, unsigned) = ((bits << unused) as i64 >> unused, bits << unused >> unused);
        let marked = |prefix| if directive.alternate && unsigned != 0 { prefix } else { "" };
        let (prefix, mut digits) = match directive.letter {
            b'd' | b'i' => (directive.sign(signed < 0), signed.unsigned_abs().to_string()),
            b'u' => ("", unsigned.to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'x' => (marked("0x"), format!("{unsigned:x}")),
            b'X' => (marked("0X"), format!("{unsigned:X}")),
            b'b' => (marked("0b"), format!("{unsigned:b}")),
            _ => (marked("0B"), format!("{unsigned:b}")),
        };
        if let Some(precision) = directive.precision {
            let significant = digits.trim_start_matches('0');
            digits = "0".repeat(precision.saturating_sub(significant.len())) + significant;
        }
        if directive.letter == b'o' && directive.alternate && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        let zeros = directive.zeros && directive.precision.is_none();
        self.pad(directive, prefix, digits.as_bytes(), zeros);
    }

    fn print_float(&mut self, directive: &Directive, value: f64) {
        let style = directive.letter.to_ascii_lowercase();
        let mut prefix = directive.sign(value.is_sign_negative()).to_owned();
        let mut digits = if value.is_finite() {
            prefix += if style == b'a' { "0x" } else { "" };
            float_format::digits(value.abs(), style, directive.precision, directive.alternate)
        } else {
            (if value.is_nan() { "nan" } else { "inf" }).to_owned()
        };
        if style != directive.letter {
            prefix.make_ascii_uppercase();
            digits.make_ascii_uppercase();
        }
        self.pad(directive, &prefix, digits.as_bytes(), directive.zeros && value.is_finite());
    }

    /// Fills the width with spaces, or with zeros between the prefix and the body.
    fn pad(&mut self, directive: &Directive, prefix: &str, body: &[u8], zeros: bool) {
        let missing = directive.width.saturating_sub(prefix.len() + body.len());
        let (before, between, after) = match (directive.left, zeros) {
            (true, _) => (0, 0, missing),
            (false, true) => (0, missing, 0),
            (false, false) => (missing, 0, 0),
        };
        self.output.extend(std::iter::repeat_n(b' ', before));
        self.output.extend_from_slice(prefix.as_bytes());
        self.output.extend(std::iter::repeat_n(b'0', between));
        self.output.extend_from_slice(body);
        self.output.extend(std::iter::repeat_n(b' ', after));
    }
}

impl Directive {
    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, _, _) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }
}

fn mismatch(wanted: &str, found: Value) -> Stop {
    Stop::Undefined(format!("wants {wanted}, but its argument is {}", found.kind()))
}
