//! A polynomial on the integer points of a polyhedron that has no floors of its variables.
//!
//! The variables are dimensions. Parameters and the first few dimensions are *outer*: results are
//! functions of them, and floors of them may appear anywhere.

use super::Polynomial;
use super::polynomial::with_canonical_floors;
use crate::aff::Term;
use crate::{Aff, Constraint, Floor, Int, Optimum, Result, Set, Tuple, budget};

#[derive(Clone)]
pub(crate) struct Polytope {
    /// The number of outer dimensions.
    pub outer: usize,
    /// The dimensions that are still variables, in order.
    pub variables: Vec<usize>,
    pub constraints: Vec<Constraint>,
    pub weight: Polynomial,
}

impl Polytope {
    /// Each floor of a variable becomes one more variable, which has one value at each point.
    pub fn new(
        outer: usize,
        dimensions: usize,
        constraints: &[Constraint],
        weight: &Polynomial,
    ) -> Result<Polytope> {
        let mut floors = Vec::new();
        let mut lift =
            |aff: &Aff| lifted(&with_canonical_floors(aff), outer, dimensions, &mut floors);
        let lift_constraint =
            |it: &Constraint| Constraint { expression: lift(&it.expression), ..*it };
        let mut constraints: Vec<Constraint> = constraints.iter().map(lift_constraint).collect();
        let weight = weight.substituted(lift)?;
        for (position, Floor { numerator, denominator }) in (dimensions..).zip(&floors) {
            let remainder = numerator - Aff::dimension(position) * denominator;
            constraints.push(Constraint::less(&remainder, &Aff::constant(denominator)));
            constraints.push(Constraint::non_negative(remainder));
        }
        let variables = (outer..dimensions + floors.len()).collect();
        Ok(Polytope { outer, variables, constraints, weight })
    }

    /// The variables of an expression, with their coefficients.
    pub fn variables_of<'a>(
        &self,
        aff: &'a Aff,
    ) -> impl Iterator<Item = (usize, &'a Int)> + use<'a> {
        let outer = self.outer;
        aff.dimension_terms().filter(move |(position, _)| *position >= outer)
    }

    /// What is left of an expression where all variables are zero.
    pub fn outer_part(&self, aff: &Aff) -> Aff {
        let is_outer =
            |(term, _): &&(Term, Int)| !matches!(term, Term::Dimension(k) if *k >= self.outer);
        let terms = aff.terms().iter().filter(is_outer).cloned().collect();
        Aff::from_terms(terms, aff.constant_term().clone())
    }

    /// In all dimensions up to the last variable; those that are no variables any more are free.
    pub fn to_set(&self) -> Set {
        let width = self.variables.last().map_or(self.outer, |last| last + 1);
        Set::from_constraints(Tuple::anonymous(width), self.constraints.iter().cloned())
    }

    fn substitute(&mut self, variable: usize, value: &Aff) -> Result<()> {
        budget::spend(8 * self.constraints.len() as u64)?;
        for Constraint { expression, .. } in &mut self.constraints {
            let factor = expression.dimension_coefficient(variable);
            if !factor.is_zero() {
                *expression =
                    expression.plus_multiple(&factor, &(value - Aff::dimension(variable)));
            }
        }
        self.weight = self.weight.substituted(|it| it.substitute_dimension(variable, value))?;
        Ok(())
    }

    /// Spends one variable on each equality that has any, by changes that keep the integer points.
    pub fn solve_equalities(&mut self) -> Result<()> {
        loop {
            let equalities = self.constraints.iter().filter(|it| it.is_equality);
            let terms = equalities.flat_map(|it| {
                let terms = self.variables_of(&it.expression);
                terms.map(move |(variable, factor)| (&it.expression, variable, factor))
            });
            // The last variable goes first, which leaves those that the user named.
            let least = terms.min_by_key(|(_, variable, factor)| (factor.abs(), !variable));
            let Some((equality, variable, factor)) = least else { return Ok(()) };
            let (mut equality, size) = (equality * i64::from(factor.signum()), factor.abs());
            self.solve(&mut equality, variable, size)?;
        }
    }

    /// Euclid's algorithm on the coefficients of an equality, of which `size` is that of `variable`.
    fn solve(&mut self, equality: &mut Aff, mut variable: usize, mut size: Int) -> Result<()> {
        loop {
            let others = self.variables_of(equality).filter(|(other, _)| *other != variable);
            let shear = others.fold(Aff::dimension(variable), |all, (other, factor)| {
                all - Aff::dimension(other) * factor.round_div(&size)
            });
            *equality = equality.substitute_dimension(variable, &shear);
            let others = self.variables_of(equality).filter(|(other, _)| *other != variable);
            let Some((next, factor)) = others.min_by_key(|(_, factor)| factor.abs()) else {
                // The equality stays behind, as the condition that this division is exact.
                let value = (-self.outer_part(equality)).floor_div(size);
                self.substitute(variable, &shear.substitute_dimension(variable, &value))?;
                self.variables.retain(|&other| other != variable);
                return Ok(());
            };
            self.substitute(variable, &shear)?;
            let sign = i64::from(factor.signum());
            (variable, size) = (next, factor.abs());
            *equality = &*equality * sign;
        }
    }

    /// Moves the constraints without variables to the context, and drops the weaker of two that
    /// differ by a constant. `None` if one is plainly false.
    pub fn narrow(&mut self, mut context: Set) -> Option<Set> {
        let mut kept: Vec<Constraint> = Vec::new();
        for constraint in std::mem::take(&mut self.constraints) {
            let expression = &constraint.expression;
            budget::charge(1 + kept.len() / 2);
            if let Some(value) = expression.as_constant() {
                if value.is_negative() || constraint.is_equality && value.is_positive() {
                    return None;
                }
            } else if self.variables_of(expression).next().is_none() {
                context = context.constrain(&constraint);
            } else {
                match kept.iter_mut().find(|it| it.expression.terms() == expression.terms()) {
                    None => kept.push(constraint),
                    Some(known) if *known > constraint => *known = constraint,
                    Some(_) => {}
                }
            }
        }
        self.constraints = kept;
        (!context.is_plainly_empty()).then_some(context)
    }

    /// Whether the weight is zero at every point. Nothing is outer.
    ///
    /// A polyhedron that is bounded along the normal of some facet is cut into slices. Any other
    /// holds cubes of every size, on which only the zero polynomial vanishes.
    pub fn vanishes(mut self) -> Result<bool> {
        self.solve_equalities()?;
        let set = self.to_set();
        let Some(point) = set.sample()?.filter(|_| !self.weight.is_zero()) else { return Ok(true) };
        if !self.weight.evaluate(&point)?.is_zero() {
            return Ok(false);
        }
        let mut thinnest: Option<(Int, &Aff)> = None;
        for Constraint { expression, .. } in &self.constraints {
            if expression.as_constant().is_none()
                && let Optimum::Value(most) = set.maximum(expression)?
                && thinnest.as_ref().is_none_or(|(least, _)| most < *least)
            {
                thinnest = Some((most, expression));
            }
        }
        let Some((mut value, expression)) = thinnest else { return Ok(false) };
        while !value.is_negative() {
            let mut slice = self.clone();
            slice.constraints.push(Constraint::zero(expression - &value));
            if !slice.vanishes()? {
                return Ok(false);
            }
            value = value - 1;
        }
        Ok(true)
    }
}

fn lifted(aff: &Aff, outer: usize, dimensions: usize, floors: &mut Vec<Floor>) -> Aff {
    let mut result = aff.clone();
    for (term, factor) in aff.terms() {
        let Term::Floor(floor) = term else { continue };
        if floor.numerator.last_dimension().is_none_or(|last| last < outer) {
            continue;
        }
        let numerator = lifted(&floor.numerator, outer, dimensions, floors);
        let floor = Floor { numerator, denominator: floor.denominator.clone() };
        let place = floors.iter().position(|known| *known == floor).unwrap_or_else(|| {
            floors.push(floor);
            floors.len() - 1
        });
        let change = Aff::dimension(dimensions + place) - Aff::of(term.clone());
        result = result.plus_multiple(factor, &change);
    }
    result
}
