//! Bounds on a sum of terms `size * value` over iteration domains, in terms of the parameters.
//!
//! Each value is bounded on its own by Fourier-Motzkin elimination, so the bounds hold wherever a
//! domain has an instance, and may be wider than the truth.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::ast::Expr;
use scoplab_presburger::{Aff, Constraint, Result, Set, Stride, Tuple};

use crate::symbolic::{Size, is_invariant};

/// The sum lies between the sums of `size * lower` and of `size * upper`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hull {
    pub terms: Vec<Term>,
    is_started: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub size: Size,
    /// The least of these, each of which is the greatest of its list.
    lower: Vec<Vec<Aff>>,
    /// The greatest of these, each of which is the least of its list.
    upper: Vec<Vec<Aff>>,
}

/// The lower and the upper bounds on each disjunct of a domain.
type Range = Vec<(Vec<Aff>, Vec<Aff>)>;

/// The ranges found so far on one domain.
#[derive(Default)]
pub struct Ranges(BTreeMap<Aff, Option<Range>>);

impl Ranges {
    fn of(&mut self, value: &Aff, domain: &Set) -> Result<Option<Range>> {
        if is_invariant(value) {
            return Ok(Some(vec![(vec![value.clone()], vec![value.clone()])]));
        }
        let offset = value.constant_term();
        let varying = value - offset;
        if !self.0.contains_key(&varying) {
            self.0.insert(varying.clone(), range(&varying, domain)?);
        }
        let shift = |bounds: &Vec<Aff>| bounds.iter().map(|bound| bound + offset).collect();
        Ok(self.0[&varying]
            .as_ref()
            .map(|parts| parts.iter().map(|(a, b)| (shift(a), shift(b))).collect()))
    }
}

fn range(value: &Aff, domain: &Set) -> Result<Option<Range>> {
    let depth = domain.tuple().len();
    let graph = with_last_steps(domain)?
        .append_dimensions(&Tuple::anonymous(1))
        .constrain(&Constraint::equal(&Aff::dimension(depth), value));
    let mut parts = Vec::new();
    for part in graph.disjuncts()? {
        if part.is_empty()? {
            continue;
        }
        let shadow = part.eliminate_approximately(0..depth)?.remove_redundancies()?;
        let is_hidden = |c: &Constraint| {
            c.expression.floor_terms().any(|(floor, _)| !is_invariant(&floor.numerator))
        };
        let shadow = if shadow.constraints().iter().any(is_hidden) {
            shadow.drop_floors_approximately()?
        } else {
            shadow
        };
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for Constraint { expression, is_equality } in shadow.constraints() {
            let factor = expression.dimension_coefficient(depth);
            let rest = expression.substitute_dimension(depth, &Aff::default())
                * -i64::from(factor.signum());
            if !factor.is_zero() && (is_equality || factor.is_positive()) {
                lower.push(rest.ceil_div(factor.abs()));
            }
            if !factor.is_zero() && (is_equality || factor.is_negative()) {
                upper.push(rest.floor_div(factor.abs()));
            }
        }
        if lower.is_empty() || upper.is_empty() {
            return Ok(None);
        }
        parts.push((lower, upper));
    }
    Ok(Some(parts))
}

/// The same set. Where an induction variable moves in strides, its bounds also name the last value
/// that it reaches, which elimination would not find. Arrays that lie end to end would fail a wider
/// check.
fn with_last_steps(domain: &Set) -> Result<Set> {
    let [convex] = &domain.disjuncts()?[..] else { return Ok(domain.clone()) };
    let (constraints, mut narrowed) = (convex.constraints(), domain.clone());
    if !constraints.iter().any(|it| it.is_equality && it.expression.has_floors()) {
        return Ok(narrowed);
    }
    for dimension in 0..domain.tuple().len() {
        let Stride { stride, offset } = domain.stride(dimension)?;
        if stride <= 1 || !is_invariant(&offset) {
            continue;
        }
        for sign in [1, -1] {
            let steps = (Aff::dimension(dimension) - &offset) * sign;
            let limits = constraints.iter().map(|bound| &bound.expression + &steps);
            for limit in limits.filter(is_invariant) {
                let last = limit.floor_div(&stride) * stride.clone();
                narrowed = narrowed.constrain(&Constraint::less_equal(&steps, &last));
            }
        }
    }
    Ok(narrowed)
}

/// Adds a bound unless one that differs by a constant is wider; `sign` is 1 for upper bounds.
fn widen(bounds: &mut Vec<Vec<Aff>>, new: Vec<Aff>, sign: i32) {
    let covers = |wide: &[Aff], narrow: &[Aff]| {
        let is_beyond =
            |a: &Aff, b: &Aff| (a - b).as_constant().is_some_and(|d| d.signum() != -sign);
        wide.iter().all(|a| narrow.iter().any(|b| is_beyond(a, b)))
    };
    if !bounds.iter().any(|known| covers(known, &new)) {
        bounds.retain(|known| !covers(&new, known));
        bounds.push(new);
    }
}

fn nested(lists: &[Vec<Aff>], outer: fn(Vec<Expr>) -> Expr, inner: fn(Vec<Expr>) -> Expr) -> Expr {
    let join = |mut parts: Vec<Expr>, op: fn(Vec<Expr>) -> Expr| {
        if parts.len() == 1 { parts.remove(0) } else { op(parts) }
    };
    join(
        lists
            .iter()
            .map(|list| join(list.iter().cloned().map(Expr::Affine).collect(), inner))
            .collect(),
        outer,
    )
}

impl Term {
    pub fn lower(&self) -> Expr {
        nested(&self.lower, Expr::Min, Expr::Max)
    }

    /// The upper bound plus a constant.
    pub fn upper(&self, offset: i64) -> Expr {
        let shifted: Vec<Vec<Aff>> =
            self.upper.iter().map(|list| list.iter().map(|aff| aff + offset).collect()).collect();
        nested(&shifted, Expr::Max, Expr::Min)
    }
}

impl Hull {
    pub fn is_empty(&self) -> bool {
        !self.is_started
    }

    /// Widens it to a sum over a domain, of values and of terms that are given by their bounds.
    /// Fails if a value has no bound.
    pub fn cover(
        &mut self,
        values: Vec<(Size, Aff)>,
        bounded: Vec<(Size, Aff, Aff)>,
        domain: &Set,
        ranges: &mut Ranges,
    ) -> Result<bool> {
        let mut sums: BTreeMap<Size, [Aff; 3]> =
            self.terms.iter().map(|term| (term.size.clone(), Default::default())).lean_collect();
        let values =
            values.into_iter().map(|(size, value)| (size, [value, Aff::default(), Aff::default()]));
        for (size, parts) in
            values.chain(bounded.into_iter().map(|(size, a, b)| (size, [Aff::default(), a, b])))
        {
            sums.entry(size)
                .or_default()
                .iter_mut()
                .zip(parts)
                .for_each(|(sum, part)| *sum = &*sum + part);
        }
        let mut found = Vec::new();
        for (size, [value, below, above]) in sums {
            let Some(range) = ranges.of(&value, domain)? else { return Ok(false) };
            if range.is_empty() {
                return Ok(true);
            }
            found.push((size, range, below, above));
        }
        for (size, range, below, above) in found {
            let position =
                self.terms.iter().position(|term| term.size == size).unwrap_or_else(|| {
                    let zero =
                        if self.is_started { vec![vec![Aff::default()]] } else { Vec::new() };
                    self.terms.push(Term { size, lower: zero.clone(), upper: zero });
                    self.terms.len() - 1
                });
            for (lower, upper) in range {
                widen(
                    &mut self.terms[position].lower,
                    lower.iter().map(|aff| aff + &below).collect(),
                    -1,
                );
                widen(
                    &mut self.terms[position].upper,
                    upper.iter().map(|aff| aff + &above).collect(),
                    1,
                );
            }
        }
        self.is_started = true;
        Ok(true)
    }
}
