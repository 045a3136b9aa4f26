//! Reads numbers from the front of a text, as `strtol` and `strtod` do.

use scoplab_ir::FloatType;

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Whether the number is negative, and the position after white space and sign.
fn sign(text: &[u8]) -> (bool, usize) {
    let start = text.iter().take_while(|&&byte| is_space(byte)).count();
    match text.get(start) {
        Some(&sign @ (b'+' | b'-')) => (sign == b'-', start + 1),
        _ => (false, start),
    }
}

fn digit_at(text: &[u8], position: usize, base: u32) -> Option<u32> {
    char::from(*text.get(position)?).to_digit(base)
}

fn starts_with(text: &[u8], position: usize, word: &str) -> bool {
    let found = text.get(position..position + word.len());
    found.is_some_and(|found| found.eq_ignore_ascii_case(word.as_bytes()))
}

pub struct Integer {
    /// Beyond 64 bits it is only known to be large.
    value: i128,
    /// The bytes that were read; 0 if there is no number.
    pub length: usize,
}

impl Integer {
    /// The base is 0, which goes by the prefix, or from 2 to 36.
    pub fn parse(text: &[u8], mut base: u32) -> Integer {
        let (negative, mut start) = sign(text);
        let prefixed = starts_with(text, start, "0x") && digit_at(text, start + 2, 16).is_some();
        if prefixed && (base == 0 || base == 16) {
            (base, start) = (16, start + 2);
        } else if base == 0 {
            base = if starts_with(text, start, "0") { 8 } else { 10 };
        }
        let (mut magnitude, mut end) = (0i128, start);
        while let Some(digit) = digit_at(text, end, base) {
            magnitude = (magnitude * i128::from(base) + i128::from(digit)).min(1 << 65);
            end += 1;
        }
        let value = if negative { -magnitude } else { magnitude };
        Integer { value, length: if end == start { 0 } else { end } }
    }

    /// The bits as a `long` or an `unsigned long`; `Err` has the limit that the number is beyond.
    pub fn bits(&self, signed: bool) -> Result<u64, u64> {
        if signed {
            let limit = if self.value < 0 { i64::MIN } else { i64::MAX };
            i64::try_from(self.value).map(|value| value as u64).map_err(|_| limit as u64)
        } else {
            u64::try_from(self.value.abs()).map(|_| self.value as u64).map_err(|_| u64::MAX)
        }
    }
}

pub struct Real {
    pub bits: u64,
    /// The bytes that were read; 0 if there is no number.
    pub length: usize,
    pub out_of_range: bool,
}

impl Real {
    pub fn parse(text: &[u8], ty: FloatType) -> Real {
        let (negative, start) = sign(text);
        let words = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
        let word = words.into_iter().find(|(word, _)| starts_with(text, start, word));
        let hexadecimal = starts_with(text, start, "0x").then(|| numeral(text, start + 2, 16));
        let (magnitude, length, nonzero) = if let Some((word, value)) = word {
            (value, start + word.len(), false)
        } else if let Some(Some(numeral)) = hexadecimal {
            (numeral.hexadecimal_value(), numeral.end, numeral.is_nonzero())
        } else if let Some(numeral) = numeral(text, start, 10) {
            let written = String::from_utf8_lossy(&text[start..numeral.end]);
            let value = match ty {
                FloatType::F32 => written.parse::<f32>().map(f64::from),
                FloatType::F64 => written.parse(),
            };
            (value.unwrap_or(0.0), numeral.end, numeral.is_nonzero())
        } else {
            return Real { bits: 0, length: 0, out_of_range: false };
        };
        let value = if negative { -magnitude } else { magnitude };
        let (bits, normal) = match ty {
            FloatType::F32 => ((value as f32).to_bits().into(), (value as f32).is_normal()),
            FloatType::F64 => (value.to_bits(), value.is_normal()),
        };
        Real { bits, length, out_of_range: nonzero && !normal }
    }
}

/// Digits with a point and an exponent.
struct Numeral {
    digits: Vec<u32>,
    after_point: usize,
    exponent: i64,
    end: usize,
}

fn numeral(text: &[u8], start: usize, base: u32) -> Option<Numeral> {
    let run = |from: usize| (from..).map_while(move |position| digit_at(text, position, base));
    let mut digits: Vec<u32> = run(start).collect();
    let (before_point, mut end) = (digits.len(), start + digits.len());
    if starts_with(text, end, ".") {
        digits.extend(run(end + 1));
        end = start + digits.len() + 1;
    }
    let mut exponent = 0;
    let marked = starts_with(text, end, if base == 16 { "p" } else { "e" });
    if marked && !text.get(end + 1).copied().is_some_and(is_space) {
        let power = Integer::parse(&text[end + 1..], 10);
        exponent = power.value.clamp(-100_000, 100_000) as i64;
        end += if power.length > 0 { power.length + 1 } else { 0 };
    }
    let after_point = digits.len() - before_point;
    (!digits.is_empty()).then_some(Numeral { digits, after_point, exponent, end })
}

impl Numeral {
    fn is_nonzero(&self) -> bool {
        self.digits.iter().any(|&digit| digit != 0)
    }

    fn hexadecimal_value(&self) -> f64 {
        let (mut significand, mut exponent) = (0u64, self.exponent - 4 * self.after_point as i64);
        for &digit in &self.digits {
            if significand >> 60 == 0 {
                significand = significand << 4 | u64::from(digit);
            } else {
                // The lowest bit remembers that something was dropped, which settles ties.
                significand |= u64::from(digit != 0);
                exponent += 4;
            }
        }
        libm::scalbn(significand as f64, exponent.clamp(-5000, 5000) as i32)
    }
}
