//! The operators that give or take counts, bounds and numbers.

use scoplab_presburger::{Polynomial, PwPolynomial, Rational, Result, Set, Side, Tuple, UnionSet};

use crate::Value::{self, Bound, Count, Maps, Number, Sets};
use crate::operators::Outcome;

pub fn unary(function: &str, argument: &Value) -> Outcome {
    Ok(Some(match (function, argument) {
        ("card", Sets(sets)) => Count(sets.count()?),
        ("card", Maps(maps)) => Count(maps.count()?),
        ("sum", Count(count)) => Count(count.sum()?),
        ("ub" | "lb", Count(count)) => {
            let bound = count.bound(if function == "ub" { Side::Upper } else { Side::Lower })?;
            Value::Qualified { is_exact: bound.is_tight(), value: Box::new(Bound(bound)) }
        }
        ("-", Count(count)) => Count(count.scale(&Rational::new(-1, 1))?),
        ("-", Number(number)) => Number(-number),
        ("coalesce", Count(count)) => Count(count.coalesce()?),
        ("coalesce", Bound(_)) => argument.clone(),
        ("dom" | "domain", Count(count)) => Sets(count.domain()),
        ("dom" | "domain", Bound(bound)) => Sets(bound.domain()),
        _ => return Ok(None),
    }))
}

pub fn binary(operator: &str, left: &Value, right: &Value) -> Outcome {
    Ok(Some(match (operator, left, right) {
        ("+", Number(a), Number(b)) => Number(a + b),
        ("-", Number(a), Number(b)) => Number(a - b),
        ("*", Number(a), Number(b)) => Number(a * b),
        ("=" | "==", Number(a), Number(b)) => (a == b).into(),
        ("/", Count(count), Number(divisor)) if !divisor.is_zero() => {
            Count(count.scale(&Rational::new(1, divisor))?)
        }
        (_, Number(number), Count(count)) => {
            return binary(operator, &constant(number.clone().into(), count)?, right);
        }
        (_, Count(count), Number(number)) => {
            return binary(operator, left, &constant(number.clone().into(), count)?);
        }
        ("+", Count(a), Count(b)) => Count(a.add(b)?),
        ("-", Count(a), Count(b)) => Count(a.sub(b)?),
        ("*", Count(a), Count(b)) => Count(a.mul(b)?),
        ("=" | "==", Count(a), Count(b)) => a.is_equal(b)?.into(),
        ("*", Count(count), Sets(sets)) | ("*", Sets(sets), Count(count)) => {
            Count(count.intersect_domain(sets)?)
        }
        ("*", Bound(bound), Sets(sets)) | ("*", Sets(sets), Bound(bound)) => {
            Bound(bound.intersect_domain(sets)?)
        }
        ("%", Count(count), Sets(sets)) => Count(count.gist(sets)?),
        ("@", Count(count), Sets(points)) => Count(count.at(points)?),
        ("@", Bound(bound), Sets(points)) => match bound.at(points)? {
            Some(values) => Count(values),
            None => Bound(bound.intersect_domain(points)?),
        },
        ("." | "before", Maps(maps), Count(count)) | ("()" | "after", Count(count), Maps(maps)) => {
            Count(count.sum_over(maps)?)
        }
        (".", Sets(sets), Count(count)) | ("()", Count(count), Sets(sets)) => {
            let from_nothing = |set: &Set| Ok(set.split(Tuple::none(), set.tuple().clone()));
            Count(count.sum_over(&sets.try_map(from_nothing)?)?)
        }
        _ => return Ok(None),
    }))
}

pub fn power(base: &PwPolynomial, exponent: i32) -> Result<Value> {
    (1..exponent).try_fold(base.clone(), |all, _| all.mul(base)).map(Count)
}

/// A number, on every tuple of a count.
fn constant(value: Rational, like: &PwPolynomial) -> Result<Value> {
    let tuples = like.domain().try_map(|set| Ok(Set::universe(set.tuple().clone())))?;
    let tuples: UnionSet =
        if tuples.is_plainly_empty() { Set::universe(Tuple::none()).into() } else { tuples };
    let on = |set: &Set| PwPolynomial::on(set.clone(), Polynomial::constant(value.clone()));
    tuples.iter().try_fold(PwPolynomial::zero(), |all, set| all.add(&on(set))).map(Count)
}
