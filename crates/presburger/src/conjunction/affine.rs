//! Between rows and [`Aff`]s. The visible columns are the parameters, then the dimensions.

use super::{Conjunction, Division};
use crate::aff::Term;
use crate::row::Row;
use crate::space::Space;
use crate::{Aff, Constraint, Name, Result, budget};

impl Conjunction {
    /// Adds the divisions that the expression needs. All its parameters must be listed.
    pub fn row_of(&mut self, aff: &Aff, parameters: &[Name]) -> Row {
        let mut row = Row::constant(aff.constant_term().clone());
        for (term, coefficient) in aff.terms() {
            match term {
                Term::Dimension(position) => {
                    let column = 1 + parameters.len() + position;
                    assert!(column < self.visible, "there is no dimension {position}");
                    row.set(column, coefficient.clone());
                }
                Term::Parameter(name) => {
                    let position = parameters.iter().position(|known| known == name);
                    row.set(1 + position.expect("the parameter is listed"), coefficient.clone());
                }
                Term::Floor(floor) => {
                    let numerator = self.row_of(&floor.numerator, parameters);
                    let denominator = floor.denominator.clone();
                    row.add_multiple(coefficient, &self.floor(Division { numerator, denominator }));
                }
            }
        }
        row
    }

    /// The space declares all their parameters.
    pub fn from_constraints(space: &Space, constraints: &[Constraint]) -> Conjunction {
        let mut result = Conjunction::universe(space.width());
        result.system.inequalities.reserve(constraints.len());
        constraints.iter().for_each(|each| result.add_constraint(each, &space.parameters));
        result.normalized()
    }

    /// Does not normalize.
    pub fn add_constraint(&mut self, constraint: &Constraint, parameters: &[Name]) {
        let row = self.row_of(&constraint.expression, parameters);
        self.system.push(row, constraint.is_equality);
    }

    /// An existential counts as the dimension that its column would be.
    pub fn aff_of(&self, row: &Row, parameters: &[Name]) -> Aff {
        let is_plain = |&column: &usize| self.division(column).is_none();
        let term = |column: usize| match parameters.get(column - 1) {
            Some(name) => Term::Parameter(name.clone()),
            None => Term::Dimension(column - 1 - parameters.len()),
        };
        let terms = row.variables().filter(is_plain).map(|column| (term(column), row.get(column)));
        let mut aff = Aff::from_terms(terms.collect(), row.get(0));
        for (column, division) in self.divisions().filter(|(column, _)| row.involves(*column)) {
            let floor =
                self.aff_of(&division.numerator, parameters).floor_div(&division.denominator);
            aff = aff.plus_multiple(&row.get(column), &floor);
        }
        aff
    }

    /// The terms of all divisions as expressions, in which each repeats those inside it.
    pub fn expanded_size(&self) -> u64 {
        let mut sizes = vec![1_u64; self.locals.len()];
        for (column, division) in self.divisions() {
            let size_of = |k: usize| k.checked_sub(self.visible).map_or(1, |local| sizes[local]);
            let size = division.numerator.variables().map(size_of).fold(1, u64::saturating_add);
            sizes[column - self.visible] = size;
        }
        sizes.into_iter().fold(0, u64::saturating_add)
    }

    /// Pays for turning rows into expressions, which cannot stop half-way.
    pub fn spend_on_expansion(&self) -> Result<()> {
        budget::spend(self.expanded_size().saturating_mul(4 * self.system.len() as u64 + 4))
    }

    pub fn constraints(&self, parameters: &[Name]) -> Vec<Constraint> {
        let constraint = |(row, is_equality)| Constraint {
            expression: self.aff_of(row, parameters),
            is_equality,
        };
        self.system.constraints().map(constraint).collect()
    }
}
