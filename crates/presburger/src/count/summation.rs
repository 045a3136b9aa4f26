//! The sum of a polynomial over the integer points of a polytope, one group of variables at a time.

use super::chambers::Chambers;
use super::polytope::Polytope;
use super::{Polynomial, Rational, cones};
use crate::aff::Term;
use crate::{Aff, Constraint, Int, Result, Set};

/// Adds the sums within `context`, on disjoint sets of outer values. The polytope has no
/// equalities. Fails with `Unbounded`.
pub(super) fn sum(
    mut polytope: Polytope,
    context: Set,
    sums: &mut Vec<(Set, Polynomial)>,
) -> Result<()> {
    let Some(mut context) = polytope.narrow(context) else { return Ok(()) };
    while let Some((variable, first, last)) = interval(&polytope) {
        polytope.weight = faulhaber(&polytope.weight, variable, &first, &last)?;
        polytope.variables.retain(|&other| other != variable);
        polytope.constraints.retain(|it| it.expression.dimension_coefficient(variable).is_zero());
        polytope.constraints.push(Constraint::less_equal(&first, &last));
        let Some(narrower) = polytope.narrow(context) else { return Ok(()) };
        context = narrower;
    }
    if polytope.variables.is_empty() {
        sums.push((context, polytope.weight.without_squared_halves()?));
        return Ok(());
    }
    let factor = split_off_factor(&mut polytope);
    for (chamber, weight) in cones::sums(&factor, Chambers::of(&factor, &context)?)? {
        sum(Polytope { weight, ..polytope.clone() }, chamber, sums)?;
    }
    Ok(())
}

/// A variable with one bound on each side, and its first and last values, if those take no floor
/// of another variable.
fn interval(polytope: &Polytope) -> Option<(usize, Aff, Aff)> {
    polytope.variables.iter().rev().find_map(|&variable| {
        let mut sides = [None, None];
        for Constraint { expression, .. } in &polytope.constraints {
            let factor = expression.dimension_coefficient(variable);
            let is_whole =
                || polytope.variables_of(expression).all(|it| it.1.is_multiple_of(&factor));
            if !factor.is_zero() {
                let side = &mut sides[usize::from(factor.is_negative())];
                if !is_whole() || side.replace((expression, factor)).is_some() {
                    return None;
                }
            }
        }
        let [first, last] = sides.map(|side| {
            let (expression, factor) = side?;
            Some((expression - Aff::dimension(variable) * &factor).floor_div(factor.abs()))
        });
        Some((variable, -first?, last?))
    })
}

/// The sum of `x^m` below `n` is `m!` times the sum of `B_k/k! n^(m+1-k)/(m+1-k)!` for `k` to `m`.
fn faulhaber(weight: &Polynomial, variable: usize, first: &Aff, last: &Aff) -> Result<Polynomial> {
    let (start, end) = (Polynomial::from(first), Polynomial::from(&(last + 1)));
    let mut sum = Polynomial::default();
    for (exponents, coefficient) in weight.collected(&[Term::Dimension(variable)]) {
        let degree = exponents[0] as usize;
        let series = Rational::bernoulli_series(degree + 1);
        let below = |limit: &Polynomial| {
            let (mut horner, mut falling) = (Polynomial::default(), Rational::new(1, degree + 1));
            for (k, bernoulli) in series.iter().enumerate() {
                horner.add_multiple(&(bernoulli * &falling), &Polynomial::one());
                horner = horner.times(limit)?;
                falling = &falling * &Int::from(degree + 1 - k).into();
            }
            Ok(horner)
        };
        sum.add_multiple(&Rational::ONE, &(&below(&end)? - &below(&start)?).times(&coefficient)?);
    }
    Ok(sum)
}

/// Takes away some variables that share no constraint with the others, and the weight.
fn split_off_factor(polytope: &mut Polytope) -> Polytope {
    let (mut variables, mut constraints) = (vec![polytope.variables[0]], Vec::new());
    let mut next = 0;
    while let Some(&variable) = variables.get(next) {
        let has_it = |it: &mut Constraint| !it.expression.dimension_coefficient(variable).is_zero();
        let own: Vec<Constraint> = polytope.constraints.extract_if(.., has_it).collect();
        for (other, _) in own.iter().flat_map(|it| polytope.variables_of(&it.expression)) {
            if !variables.contains(&other) {
                variables.push(other);
            }
        }
        constraints.extend(own);
        next += 1;
    }
    let variables = polytope.variables.extract_if(.., |it| variables.contains(it)).collect();
    let weight = std::mem::take(&mut polytope.weight);
    Polytope { outer: polytope.outer, variables, constraints, weight }
}
