//! Upper bounds of a polynomial on a polytope, by its Bernstein coefficients (Clauss, Fernández,
//! Garbervetsky and Verdoolaege, "Symbolic polynomial maximization over convex sets and its
//! application to memory requirement estimation").
//!
//! A point is a convex combination of the vertices. As a homogeneous polynomial in the weights of
//! that combination, the polynomial is a convex combination of its Bernstein coefficients.

use super::chambers::{Chambers, Vertex};
use super::polytope::Polytope;
use super::{Polynomial, Rational};
use crate::aff::Term;
use crate::{Aff, Int, Optimum, Result, Set};

/// One of the polynomials whose greatest is a bound.
#[derive(Clone, PartialEq)]
pub(crate) struct Candidate {
    pub value: Polynomial,
    /// It is the value at some integer point.
    pub is_attained: bool,
}

/// The candidates in each chamber. The polytope has no equalities. Fails with `Unbounded`.
pub(super) fn candidates(polytope: &Polytope, context: &Set) -> Result<Vec<(Set, Vec<Candidate>)>> {
    let Chambers { vertices, chambers } = Chambers::of(polytope, context)?;
    let position = |Vertex { numerators, inverse, .. }: &Vertex| {
        let scale = Rational::new(1, inverse.determinant.abs());
        numerators.iter().map(|it| Polynomial::from(it).scaled(&scale)).collect()
    };
    let of_chamber = |(chamber, active): (Set, Vec<usize>)| {
        let mut corners: Vec<Vec<Polynomial>> = Vec::new();
        for corner in active.iter().map(|&index| position(&vertices[index])) {
            if !corners.contains(&corner) {
                corners.push(corner);
            }
        }
        let kept = pruned(&chamber, coefficients(polytope, &corners)?)?;
        Ok((chamber, kept))
    };
    chambers.into_iter().map(of_chamber).collect()
}

fn coefficients(polytope: &Polytope, corners: &[Vec<Polynomial>]) -> Result<Vec<Candidate>> {
    let variables = Vec::from_iter(polytope.variables.iter().map(|&k| Term::Dimension(k)));
    let first = polytope.variables.last().map_or(polytope.outer, |last| last + 1);
    let weights = Vec::from_iter((first..first + corners.len()).map(Term::Dimension));
    let combination = |value: &dyn Fn(&[Polynomial]) -> Polynomial| {
        corners.iter().zip(&weights).try_fold(Polynomial::default(), |sum, (corner, weight)| {
            Ok(&sum + &value(corner).times(&Polynomial::from(&Aff::of(weight.clone())))?)
        })
    };
    let one = combination(&|_| Polynomial::one())?;
    let point = (0..variables.len()).map(|k| combination(&|corner| corner[k].clone()));
    let point = point.collect::<Result<Vec<_>>>()?;
    let terms = polytope.weight.collected(&variables);
    let degree = terms.iter().map(|(exponents, _)| exponents.iter().sum()).max().unwrap_or(0_u32);
    let mut homogeneous = Polynomial::default();
    for (exponents, coefficient) in terms {
        let mut product = one.power(degree - exponents.iter().sum::<u32>())?;
        for (value, exponent) in point.iter().zip(exponents) {
            product = product.times(&value.power(exponent)?)?;
        }
        homogeneous.add_multiple(&Rational::ONE, &product.times(&coefficient)?);
    }
    let is_integral = |corner: &[Polynomial]| {
        corner.iter().all(|it| it.as_affine().is_some_and(|(_, denominator)| denominator.is_one()))
    };
    let found = homogeneous.collected(&weights);
    // The coefficients of the basis are the multinomial ones, and list the terms that are zero too.
    let candidate = |(exponents, multinomial): (Vec<u32>, Polynomial)| {
        let own = found.iter().find(|(known, _)| *known == exponents);
        let multinomial = multinomial.as_constant().expect("only weights are left");
        let scale = Rational::new(1, multinomial.numerator());
        let corner = exponents.iter().position(|&exponent| exponent == degree);
        Candidate {
            value: own.map(|(_, value)| value.scaled(&scale)).unwrap_or_default(),
            is_attained: corner.is_some_and(|corner| is_integral(&corners[corner])),
        }
    };
    Ok(one.power(degree)?.collected(&weights).into_iter().map(candidate).collect())
}

/// Without those that are never above another on the set.
pub(super) fn pruned(set: &Set, mut candidates: Vec<Candidate>) -> Result<Vec<Candidate>> {
    scoplab_lean::LeanSort::lean_sort_by_key(&mut candidates[..], |it| !it.is_attained);
    let mut kept: Vec<Candidate> = Vec::new();
    'candidates: for candidate in candidates {
        for known in &kept {
            if is_plainly_non_negative(&(&known.value - &candidate.value), set)? {
                continue 'candidates;
            }
        }
        for index in (0..kept.len()).rev() {
            if is_plainly_non_negative(&(&candidate.value - &kept[index].value), set)? {
                kept.remove(index);
            }
        }
        kept.push(candidate);
    }
    Ok(kept)
}

/// Exact for an affine value. Another is expanded around a bound of its last factor, and passes if
/// all the coefficients do.
fn is_plainly_non_negative(value: &Polynomial, set: &Set) -> Result<bool> {
    let least = |aff: &Aff| -> Result<Option<Int>> {
        Ok(if let Optimum::Value(least) = set.minimum(aff)? { Some(least) } else { None })
    };
    if let Some(constant) = value.as_constant() {
        return Ok(constant >= Rational::ZERO);
    } else if let Some((numerator, _)) = value.as_affine() {
        return Ok(least(&numerator)?.is_some_and(|least| !least.is_negative()));
    }
    let last = value.factors().max().expect("the value is not constant");
    let mut slacks = Vec::new();
    for side in [1, -1].map(|sign| Aff::of(last.clone()) * sign) {
        slacks.extend(least(&side)?.map(|least| side - least));
    }
    if let [basic] = &set.disjuncts()?[..] {
        let all = basic.constraints().into_iter().map(|it| it.expression);
        slacks.extend(all.filter(|it| it.terms().len() > 1 && !it.has_floors()));
    }
    for slack in slacks {
        let Some((_, factor)) = slack.terms().last().filter(|(term, _)| term == last) else {
            continue;
        };
        // The factor now stands for the slack.
        let own = Aff::of(last.clone());
        let old =
            Polynomial::from(&(&own * factor - &slack + &own)).scaled(&Rational::new(1, factor));
        let shifted = value.replaced(|term| (term == last).then(|| old.clone()))?;
        let coefficients = shifted.collected(std::slice::from_ref(last));
        if crate::relation::try_all(coefficients, |(_, it)| is_plainly_non_negative(&it, set))? {
            return Ok(true);
        }
    }
    Ok(false)
}
