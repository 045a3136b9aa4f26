//! Upper and lower bounds of piecewise quasi-polynomials over their domains.

use super::bernstein::{self, Candidate};
use super::piecewise::{Pieces, outer_space, ranges, shadow};
use super::polytope::Polytope;
use super::{Polynomial, PwPolynomial, Quantity, Rational};
use crate::aff::Term;
use crate::{Aff, BasicMap, Constraint, Error, Point, Result, Set, Tuple, UnionSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Lower,
    Upper,
}

impl Side {
    pub(crate) fn sign(self) -> Rational {
        Rational::new(if self == Side::Upper { 1 } else { -1 }, 1)
    }
}

/// `None` is infinite.
type Greatest = Option<Vec<Candidate>>;

/// The greatest or the least of some quasi-polynomials, on each of some disjoint sets.
///
/// ```
/// use scoplab_presburger::{PwPolynomial, Side};
///
/// let squares: PwPolynomial = "[n] -> { [i] -> i^2 : 0 <= i <= n }".parse()?;
/// let bound = squares.bound(Side::Upper)?;
/// assert_eq!(bound.to_string(), "[n] -> { max(n^2) : n >= 0 }");
/// assert!(bound.is_tight());
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwBound {
    pub(crate) side: Side,
    /// Of a lower bound, the opposites.
    pub(crate) pieces: Pieces<Greatest>,
}

impl PwPolynomial {
    /// A bound over the sets of its pieces; over the second part only of one that is a pair. It is
    /// the optimum of a quasi-affine function.
    pub fn bound(&self, side: Side) -> Result<PwBound> {
        let mut bound = PwBound { side, pieces: Pieces::new(self.0.parameters.clone()) };
        for (set, value) in self.pieces() {
            let map = ranges(set).with_parameters(self.0.parameters.iter()).coalesce()?;
            for basic in map.disjuncts()? {
                let found = match value {
                    Quantity::Finite(value) => greatest(&basic, &value.scaled(&side.sign())),
                    Quantity::Infinite if side == Side::Lower => return Err(Error::Unbounded),
                    Quantity::Infinite => Err(Error::Unbounded),
                };
                bound.add_pieces(match found {
                    Err(Error::Unbounded) => vec![(shadow(&basic), None)],
                    found => found?.into_iter().map(|(set, all)| (set, Some(all))).collect(),
                })?;
            }
        }
        for (set, _) in &mut bound.pieces.list {
            *set = set.coalesce()?;
        }
        Ok(bound)
    }
}

fn greatest(basic: &BasicMap, value: &Polynomial) -> Result<Vec<(Set, Vec<Candidate>)>> {
    let (outer, constraints) = (basic.domain_tuple().len(), basic.constraints());
    let mut polytope = Polytope::new(outer, basic.dimension_count(), &constraints, value)?;
    let variables = Vec::from_iter(polytope.variables.iter().map(|&k| Term::Dimension(k)));
    let mut terms = polytope.weight.collected(&variables).into_iter();
    let fixed = terms.find(|(exponents, _)| exponents.iter().all(|&it| it == 0));
    let fixed = fixed.map(|(_, value)| value).unwrap_or_default();
    let Some((numerator, denominator)) = (&polytope.weight - &fixed).as_affine() else {
        polytope.solve_equalities()?;
        let Some(context) = polytope.narrow(outer_space(&basic.to_relation())) else {
            return Ok(Vec::new());
        };
        let (all, shadow) = (bernstein::candidates(&polytope, &context)?, shadow(basic));
        return all.into_iter().map(|(set, own)| Ok((set.intersect(&shadow)?, own))).collect();
    };
    let width = outer + variables.len();
    polytope.constraints.push(Constraint::equal(&Aff::dimension(width), &numerator));
    polytope.variables.push(width);
    let outputs = Tuple::anonymous(variables.len() + 1);
    let values = polytope.to_set().split(basic.domain_tuple().clone(), outputs);
    let piece = |(set, most): &(Set, Aff)| {
        let value = &Polynomial::from(most).scaled(&Rational::new(1, &denominator)) + &fixed;
        (set.clone(), vec![Candidate { value, is_attained: true }])
    };
    Ok(values.dimension_max(variables.len())?.coalesce()?.pieces().iter().map(piece).collect())
}

impl PwBound {
    pub(crate) fn add_pieces(&mut self, pieces: Vec<(Set, Greatest)>) -> Result<()> {
        self.pieces.overlay(pieces, |set, a, b| {
            let both = a.as_ref().zip(b.as_ref());
            both.map(|(a, b)| bernstein::pruned(set, [&a[..], b].concat())).transpose()
        })
    }

    /// Adds the greatest or the least of some values on a set, or infinity.
    pub(crate) fn add_values(&mut self, set: Set, values: &[Quantity]) -> Result<()> {
        let candidate = |value: &Quantity| {
            let value = value.finite().ok()?.scaled(&self.side.sign());
            Some(Candidate { value, is_attained: true })
        };
        self.add_pieces(vec![(set, values.iter().map(candidate).collect())])
    }

    /// Whether it is known to be reached for all values of the parameters.
    pub fn is_tight(&self) -> bool {
        let is_tight = |all: &Vec<Candidate>| all.iter().all(|it| it.is_attained);
        self.pieces.list.iter().all(|(_, all)| all.as_ref().is_some_and(is_tight))
    }

    pub fn domain(&self) -> UnionSet {
        self.pieces.list.iter().map(|(set, _)| set.clone()).collect()
    }

    pub fn intersect_domain(&self, sets: &UnionSet) -> Result<PwBound> {
        let mut pieces = self.pieces.restricted(sets, Set::intersect)?;
        for (set, all) in &mut pieces.list {
            *all = all.take().map(|all| bernstein::pruned(set, all)).transpose()?;
        }
        Ok(PwBound { side: self.side, pieces })
    }

    /// Its value at each point, if the points are few.
    pub fn at(&self, points: &UnionSet) -> Result<Option<PwPolynomial>> {
        self.pieces.tabulated(points, |all, point: &Point| match (all, self.side) {
            (None, Side::Upper) => Ok(Quantity::Infinite),
            (None, Side::Lower) => Err(Error::Unbounded),
            (Some(all), side) => {
                let values = all.iter().map(|it| it.value.evaluate(point));
                let most = values.collect::<Result<Vec<_>>>()?.into_iter().max();
                let most = &most.expect("a bound has a candidate") * &side.sign();
                Ok(Quantity::Finite(Polynomial::constant(most)))
            }
        })
    }
}
