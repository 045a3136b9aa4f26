//! The digits of `%f`, `%e`, `%g` and `%a`, for finite numbers without their sign.

/// Every `double` has fewer digits than this after the point; beyond them come zeros.
const MOST_DIGITS: usize = 1100;

/// `style` is one of `feg`, or `a` without the leading `0x`. `alternate` is the flag `#`.
pub fn digits(value: f64, style: u8, precision: Option<usize>, alternate: bool) -> String {
    let decimals = precision.unwrap_or(6);
    let (mut mantissa, exponent) = match style {
        b'f' => (fixed(value, decimals), String::new()),
        b'e' => {
            let (mantissa, exponent) = scientific(value, decimals);
            (mantissa, format!("e{exponent:+03}"))
        }
        b'g' => general(value, decimals.max(1), alternate),
        _ => hexadecimal(value, precision),
    };
    if alternate && !mantissa.contains('.') {
        mantissa.push('.');
    }
    mantissa + &exponent
}

fn fixed(value: f64, decimals: usize) -> String {
    let exact = decimals.min(MOST_DIGITS);
    format!("{value:.exact$}") + &"0".repeat(decimals - exact)
}

fn scientific(value: f64, decimals: usize) -> (String, i64) {
    let exact = decimals.min(MOST_DIGITS);
    let text = format!("{value:.exact$e}");
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (mantissa.to_owned() + &"0".repeat(decimals - exact), exponent.parse().unwrap_or(0))
}

fn general(value: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let (mantissa, exponent) = scientific(value, significant - 1);
    let (mut mantissa, suffix) = if (-4..significant as i64).contains(&exponent) {
        (fixed(value, (significant as i64 - 1 - exponent) as usize), String::new())
    } else {
        (mantissa, format!("e{exponent:+03}"))
    };
    // glibc forgets `#` where only the rounding made it switch to an exponent: 999999.5 is 1.e+06.
    let switched = exponent == significant as i64 && scientific(value, MOST_DIGITS).1 < exponent;
    if (!keep_zeros || switched) && mantissa.contains('.') {
        mantissa.truncate(mantissa.trim_end_matches('0').trim_end_matches('.').len());
    }
    (mantissa, suffix)
}

fn hexadecimal(value: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
    let exponent = if value == 0.0 { 0 } else { biased.max(1) as i64 - 1023 };
    let needed = FRACTION_DIGITS.saturating_sub(fraction.trailing_zeros() as usize / 4);
    let wanted = precision.unwrap_or(needed);
    let kept = wanted.min(FRACTION_DIGITS);
    let mut significand = u64::from(biased != 0) << 52 | fraction;
    let dropped = 4 * (FRACTION_DIGITS - kept);
    if dropped > 0 {
        let odd = significand >> dropped & 1;
        significand = (significand + (1 << (dropped - 1)) - 1 + odd) >> dropped;
    }
    let mut text = format!("{significand:0width$x}", width = kept + 1) + &"0".repeat(wanted - kept);
    if wanted > 0 {
        text.insert(1, '.');
    }
    (text, format!("p{exponent:+}"))
}
