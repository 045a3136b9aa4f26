//! Numbers as text that says how far they can be trusted.

use scoplab_cost::counts::{Count, Unknown};

use crate::report::{Certainty, Figure};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    One,
    Byte,
    Millisecond,
}

/// Three significant digits of a number from 1 to 1000.
fn digits(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

pub(super) fn rounded(value: f64, unit: Unit) -> String {
    let (mut value, step, names): (_, _, &[&str]) = match unit {
        Unit::One => (value, 1e3, &["", " thousand", " million", " billion", " trillion"]),
        Unit::Byte => (value, 1024.0, &[" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"]),
        Unit::Millisecond => (value * 1e6, 1e3, &[" ns", " µs", " ms", " s"]),
    };
    for (position, name) in names.iter().enumerate() {
        if value < 999.5 {
            return digits(value) + name;
        } else if position + 1 == names.len() {
            break;
        }
        value /= step;
    }
    match unit {
        Unit::One => format!("{:.2e}", value * 1e12),
        Unit::Millisecond if value < 1e9 => grouped(&format!("{value:.0}")) + " s",
        _ => format!("{value:.2e}{}", names[names.len() - 1]),
    }
}

fn grouped(digits: &str) -> String {
    let has_comma = |position: usize| position > 0 && (digits.len() - position).is_multiple_of(3);
    let spelled = |(position, digit)| has_comma(position).then_some(',').into_iter().chain([digit]);
    digits.chars().enumerate().flat_map(spelled).collect()
}

impl Figure {
    pub(super) fn unknown(why: Unknown) -> Figure {
        let (certainty, text) = match why {
            Unknown::OutOfSteps => (Certainty::OutOfBudget, "out of budget"),
            Unknown::Unbounded => (Certainty::Unbounded, "no known bound"),
        };
        Figure { certainty, value: None, text: text.into(), formula: None, condition: None }
    }

    pub(super) fn estimate(value: Result<f64, Unknown>, unit: Unit) -> Figure {
        value.map_or_else(Figure::unknown, |value| Figure {
            certainty: Certainty::Estimate,
            value: Some(value),
            text: format!("≈ {}", rounded(value, unit)),
            formula: None,
            condition: None,
        })
    }

    pub(super) fn exact(value: u64) -> Figure {
        let (text, value) = (grouped(&value.to_string()), Some(value as f64));
        Figure { certainty: Certainty::Exact, value, text, formula: None, condition: None }
    }

    pub(super) fn count(count: &Count, unit: Unit) -> Figure {
        let digits = match &count.value {
            Ok(value) => value.to_string(),
            Err(why) => return Figure::unknown(*why),
        };
        let (certainty, sign) =
            if count.is_exact { (Certainty::Exact, "") } else { (Certainty::AtMost, "≤ ") };
        let formula = count.formula().filter(|formula| *formula != digits);
        Figure {
            certainty,
            value: Some(count.to_f64()),
            text: format!(
                "{sign}{}{}",
                grouped(&digits),
                if unit == Unit::Byte { " B" } else { "" }
            ),
            condition: formula.as_ref().and_then(|_| count.condition()),
            formula,
        }
    }
}

#[test]
fn numbers_are_rounded_to_three_digits() {
    assert_eq!(rounded(1_319_000_000.0, Unit::One), "1.32 billion");
    assert_eq!(rounded(999.7, Unit::One), "1 thousand");
    assert_eq!(rounded(2e18, Unit::One), "2.00e18");
    assert_eq!(rounded(100.0 * 1024.0, Unit::Byte), "100 KiB");
    assert_eq!(rounded(0.0421, Unit::Millisecond), "42.1 µs");
    assert_eq!(grouped("1234567"), "1,234,567");
}
