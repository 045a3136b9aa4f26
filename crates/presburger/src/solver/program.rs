//! Integer programs with a lexicographic objective, as schedulers pose them.

use super::lexicographic::DualSimplex;
use super::{System, Tableau};
use crate::row::Row;
use crate::{Int, Optimum, Result};

/// Cuts need not end on an unbounded program, and their numbers grow.
const MOST_CUTS: usize = 60;

/// An integer program over non-negative variables. Clone it to try a constraint and go back.
///
/// ```
/// use scoplab_presburger::IntegerProgram;
///
/// let mut program = IntegerProgram::new(2);
/// program.add_equality([(0, 3), (1, 5)], -19);
/// assert_eq!(program.lexmin()?, Some(vec![3.into(), 2.into()]));
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IntegerProgram {
    simplex: DualSimplex,
    constraints: System,
    /// How many equalities and inequalities the simplex has taken in.
    seen: (usize, usize),
}

impl IntegerProgram {
    pub fn new(variables: usize) -> IntegerProgram {
        let simplex = DualSimplex::new(variables);
        IntegerProgram { simplex, constraints: System::default(), seen: (0, 0) }
    }

    pub fn variable_count(&self) -> usize {
        self.simplex.unknowns
    }

    /// `sum coefficient * variable + constant >= 0`; a variable may occur several times.
    pub fn add_inequality<T: Into<Int>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, T)>,
        constant: impl Into<Int>,
    ) {
        let mut row = self.row(terms, constant.into());
        row.tighten();
        if (0..row.len()).any(|column| row.sign(column) < 0) {
            self.constraints.inequalities.push(row);
        }
    }

    pub fn add_equality<T: Into<Int>>(
        &mut self,
        terms: impl IntoIterator<Item = (usize, T)>,
        constant: impl Into<Int>,
    ) {
        let row = self.row(terms, constant.into());
        self.constraints.equalities.push(row);
    }

    fn row<T: Into<Int>>(&self, terms: impl IntoIterator<Item = (usize, T)>, constant: Int) -> Row {
        let mut row = Row::constant(constant);
        for (variable, coefficient) in terms {
            assert!(variable < self.variable_count(), "there is no variable {variable}");
            row.add_at(variable + 1, &coefficient.into());
        }
        row
    }

    /// The lexicographically least integer solution. Solving again after more constraints goes on
    /// from here.
    pub fn lexmin(&mut self) -> Result<Option<Vec<Int>>> {
        while let Some(row) = self.constraints.equalities.get(self.seen.0) {
            self.simplex.add_equality(row)?;
            self.seen.0 += 1;
        }
        while let Some(row) = self.constraints.inequalities.get(self.seen.1) {
            self.simplex.add_inequality(row);
            self.seen.1 += 1;
        }
        let uncut = self.simplex.lines.len();
        while self.simplex.lines.len() < uncut + MOST_CUTS {
            if !self.solve_rationally()? {
                return Ok(None);
            }
            let unknowns = &self.simplex.lines[..self.variable_count()];
            let Some(line) = unknowns.iter().position(|line| !line.has_integer_value()) else {
                let values =
                    unknowns.iter().map(|line| line.row.get(0).floor_div(&line.denominator));
                return Ok(Some(values.collect()));
            };
            let mut cut = self.simplex.cut(line);
            cut.row.set(0, -(-unknowns[line].row.get(0)).modulo(&cut.denominator));
            self.simplex.lines.push(cut);
        }
        self.minimize_in_turn()
    }

    fn solve_rationally(&mut self) -> Result<bool> {
        while let Some(line) = self.simplex.lines.iter().position(|line| line.row.sign(0) < 0) {
            let Some(column) = self.simplex.entering(line) else { return Ok(false) };
            self.simplex.pivot(line, column)?;
        }
        Ok(true)
    }

    fn minimize_in_turn(&self) -> Result<Option<Vec<Int>>> {
        let mut tableau = Tableau::new(self.variable_count() + 1, &self.constraints)?;
        let variables = || (1..=self.variable_count()).map(Row::unit);
        variables().try_for_each(|variable| tableau.add_inequality(&variable).map(drop))?;
        let mut values = Vec::new();
        for variable in variables() {
            let Optimum::Value(value) = tableau.integer_minimum(&variable)? else {
                return Ok(None);
            };
            tableau.add_equality(&variable.shifted(-&value))?;
            values.push(value);
        }
        Ok(Some(values))
    }
}
