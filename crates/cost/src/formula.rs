//! Polynomials as people write them: `(n^3 - n)/6`, `2*m*(n - 2)^2`.

use scoplab_lean::LeanSort;
use scoplab_presburger::{Aff, Int, Polynomial, Rational, Result, Tuple};

/// How far from zero a factor's root is looked for.
const FARTHEST_ROOT: i64 = 4;

type Factors = Vec<(Aff, u32)>;

fn degree(factors: &Factors) -> u32 {
    factors.iter().map(|it| it.1).sum()
}

fn product(factors: &Factors, tuple: &Tuple) -> Vec<String> {
    let power = |(factor, exponent): &(Aff, u32)| {
        let text = factor.to_text(tuple);
        let text = if factor.constant_term().is_zero() { text } else { format!("({text})") };
        if *exponent > 1 { format!("{text}^{exponent}") } else { text }
    };
    factors.iter().map(power).collect()
}

fn monomial(factors: &Factors, coefficient: &Rational) -> Result<Polynomial> {
    factors.iter().try_fold(Polynomial::constant(coefficient.clone()), |all, (factor, exponent)| {
        all.times(&Polynomial::from(factor).power(*exponent)?)
    })
}

/// The quotient by a variable less a root, if there is no remainder.
fn divided(value: &Polynomial, variable: &Aff, root: i64) -> Result<Option<Polynomial>> {
    let divisor = Polynomial::from(&(variable - root));
    let (mut rest, mut quotient) = (value.clone(), Polynomial::default());
    loop {
        let exponent =
            |factors: &Factors| factors.iter().find(|it| it.0 == *variable).map(|it| it.1);
        let highest = rest.terms().max_by_key(|(_, factors)| exponent(factors));
        let Some((coefficient, mut factors)) = highest else { return Ok(Some(quotient)) };
        let Some((_, exponent)) = factors.iter_mut().find(|it| it.0 == *variable) else {
            return Ok(None);
        };
        *exponent -= 1;
        let term = monomial(&factors, coefficient)?;
        (rest, quotient) = (&rest - &term.times(&divisor)?, &quotient + &term);
    }
}

/// Dimensions have the names that the tuple gives them.
pub fn text(value: &Polynomial, tuple: &Tuple) -> Result<String> {
    let (mut rest, mut factors) = (value.clone(), Factors::new());
    let mut variables = Vec::from_iter(value.terms().flat_map(|(_, all)| all).map(|it| it.0));
    variables.lean_sort();
    variables.dedup();
    let roots = || [0].into_iter().chain((1..=FARTHEST_ROOT).flat_map(|it| [it, -it]));
    for (variable, root) in variables.iter().flat_map(|it| roots().map(move |root| (it, root))) {
        let mut exponent = 0;
        while let Some(quotient) = divided(&rest, variable, root)? {
            (rest, exponent) = (quotient, exponent + 1);
        }
        factors.extend((exponent > 0).then(|| (variable - root, exponent)));
    }
    // `2 - n` is better left alone than written with a factor of -1.
    if rest.as_constant().is_some_and(|it| it < Rational::ZERO) {
        (rest, factors) = (value.clone(), Factors::new());
    }
    let mut terms = Vec::from_iter(rest.terms());
    terms.lean_sort_by_key(|(coefficient, factors)| {
        (!degree(factors), coefficient.numerator().is_negative())
    });
    let denominator = terms.iter().fold(Int::ONE, |all, (it, _)| all.lcm(it.denominator()));
    let common = terms.iter().fold(Int::ZERO, |all, (it, _)| all.gcd(it.numerator()));
    let mut sum = String::new();
    for (coefficient, own) in &terms {
        let whole = *coefficient * &Rational::new(&denominator, &common);
        let mut parts = product(own, tuple);
        if parts.is_empty() || !whole.numerator().abs().is_one() {
            parts.insert(0, whole.numerator().abs().to_string());
        }
        sum += ["", "-", " + ", " - "]
            [2 * usize::from(!sum.is_empty()) + usize::from(whole < Rational::ZERO)];
        sum += &parts.join("*");
    }
    let mut parts = Vec::from_iter((!common.is_one()).then(|| common.to_string()));
    parts.extend(product(&factors, tuple));
    match &sum[..] {
        "" | "1" if !parts.is_empty() => {}
        _ if parts.is_empty() && denominator.is_one() || terms.len() == 1 => parts.push(sum),
        _ => parts.push(format!("({sum})")),
    }
    let text = match &parts[..] {
        [only] if denominator.is_one() && factors.len() == 1 && factors[0].1 == 1 => {
            only.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(only).to_owned()
        }
        _ => parts.join("*"),
    };
    Ok(if denominator.is_one() { text } else { format!("{text}/{denominator}") })
}

/// The terms of the highest degree, with each floor taken for a fraction.
pub fn leading_terms(value: &Polynomial) -> Result<Polynomial> {
    fn unrounded(aff: &Aff) -> Polynomial {
        let plain = aff
            .parameter_terms()
            .fold(Aff::default(), |sum, (name, it)| sum + Aff::parameter(name) * it);
        aff.floor_terms().fold(Polynomial::from(&plain), |sum, (floor, factor)| {
            &sum + &unrounded(&floor.numerator).scaled(&Rational::new(factor, &floor.denominator))
        })
    }
    let mut sum = Polynomial::default();
    for (coefficient, factors) in value.terms() {
        let mut term = Polynomial::constant(coefficient.clone());
        for (factor, exponent) in factors {
            term = term.times(&unrounded(&factor).power(exponent)?)?;
        }
        sum = &sum + &term;
    }
    let highest = sum.terms().map(|(_, factors)| degree(&factors)).max();
    let mut leading = sum.terms().filter(|(_, factors)| Some(degree(factors)) == highest);
    leading
        .try_fold(Polynomial::default(), |all, (it, factors)| Ok(&all + &monomial(&factors, it)?))
}

#[cfg(test)]
mod tests {
    use scoplab_presburger::PwPolynomial;

    use super::*;

    #[test]
    fn formulas_are_factored_and_mean_the_same() {
        let read = |text: &str| format!("[m, n] -> {{ {text} }}").parse::<PwPolynomial>().unwrap();
        for (expanded, expected) in [
            ("1/6 * n^3 - 1/6 * n", "n*(n - 1)*(n + 1)/6"),
            ("2 * m * n^2 - 8 * m * n + 8 * m", "2*m*(n - 2)^2"),
            ("3 * m * n + n^2", "n*(3*m + n)"),
            ("n - 2", "n - 2"),
            ("n^2 - m + 7", "n^2 - m + 7"),
            ("100 - n", "-n + 100"),
            ("2 - n", "-n + 2"),
            ("8 * floor(n/3)", "8*floor(n/3)"),
            ("1", "1"),
            ("12", "12"),
        ] {
            let value = read(expanded);
            let written = text(value.pieces()[0].1.finite().unwrap(), &Tuple::none()).unwrap();
            assert_eq!(written, expected);
            assert!(read(&written).is_equal(&value).unwrap());
        }
        assert_eq!(text(&Polynomial::default(), &Tuple::none()).unwrap(), "0");
    }
}
