//! Lexicographic minima as functions of parameters (Feautrier, "Parametric integer programming").
//!
//! The dual simplex method runs with constants that are affine in the parameters. A *context*
//! says what is known of those. When the sign of a constant depends on them, the context is split
//! in two; when a cut needs the remainder of a parametric constant, the context gains a division.
//! Unknowns may be negative: the simplex works on `M + x`, where the symbol `M` is larger than
//! anything else and a multiple of every denominator.

use super::{Columns, Conjunction, Division, Images};
use crate::row::Row;
use crate::solver::Tableau;
use crate::solver::lexicographic::{DualSimplex, Line};
use crate::{Int, Result, budget};

/// Cuts alone may never find out that an unbounded problem has no integer solution.
const CUTS_BETWEEN_CHECKS: usize = 8;

/// The minimum on a part of the parameter space.
pub(crate) struct Solution {
    /// Has integer points and no existentials. Not normalized.
    pub context: Conjunction,
    /// Of the visible unknowns, in the columns of the context; None if they are unbounded.
    pub values: Option<Vec<Row>>,
}

#[derive(Clone)]
struct Branch {
    /// After the columns of the unknowns come `M` and the variables of the context.
    simplex: DualSimplex,
    /// The lines that are known to be non-negative in the context.
    is_settled: Vec<bool>,
    context: Conjunction,
    /// Of the context.
    tableau: Tableau,
    cuts: usize,
}

enum Next {
    Raise(usize),
    Split(usize),
    Feasible,
}

impl Conjunction {
    /// The least values of the columns from `parameters` on, in disjoint contexts over the others.
    pub fn lexmin_solutions(&self, parameters: usize) -> Result<Vec<Solution>> {
        if let Some(only) = self.solution_by_equalities(parameters) {
            return Ok(if only.context.is_empty()? { Vec::new() } else { vec![only] });
        }
        let mut solutions = Vec::new();
        let mut open = Vec::from_iter(Branch::new(self, parameters)?);
        while let Some(mut branch) = open.pop() {
            if branch.solve(self, &mut open)? {
                solutions.push(branch.into_solution(self.visible - parameters));
            }
        }
        Ok(solutions)
    }

    /// If there are no locals, and each unknown has an equality of its own.
    fn solution_by_equalities(&self, parameters: usize) -> Option<Solution> {
        let is_known = |row: &Row| row.len() <= parameters;
        if !self.locals.is_empty() || !self.system.inequalities.iter().all(is_known) {
            return None;
        }
        let mut context = Conjunction::universe(parameters);
        let mut values = vec![None; self.visible - parameters];
        for equality in &self.system.equalities {
            let Some(unknown) = equality.last_column().checked_sub(parameters) else {
                context.system.equalities.push(equality.clone());
                continue;
            };
            let (mut value, factor) = (equality.clone(), equality.get(parameters + unknown));
            value.set(parameters + unknown, Int::ZERO);
            value.scale(&-&factor);
            if !factor.is_unit() || !is_known(&value) || values[unknown].replace(value).is_some() {
                return None;
            }
        }
        let values = Some(values.into_iter().collect::<Option<_>>()?);
        context.system.inequalities.clone_from(&self.system.inequalities);
        Some(Solution { context, values })
    }

    /// With the visible variables from a column on negated, which turns maxima into minima.
    pub fn mirrored(&self, first: usize) -> Conjunction {
        let mut mirrored = self.clone();
        for row in mirrored.all_rows() {
            (first..self.visible.min(row.len())).for_each(|k| row.set(k, -row.get(k)));
        }
        mirrored
    }
}

impl Branch {
    fn new(problem: &Conjunction, parameters: usize) -> Result<Option<Branch>> {
        let is_known = problem.functions_of(parameters);
        let unknowns = is_known.iter().filter(|known| !**known).count();
        let mut counts = [0, unknowns + 1];
        let mut place = |is_known: bool| {
            counts[usize::from(is_known)] += 1;
            counts[usize::from(is_known)]
        };
        let targets: Columns =
            [0].into_iter().chain(is_known[1..].iter().map(|&k| place(k))).collect();
        let in_context: Columns = targets.iter().map(|k| k.saturating_sub(unknowns + 1)).collect();

        let mut context = Conjunction::universe(parameters);
        let mut bounds = Vec::new();
        for (column, division) in problem.divisions() {
            if is_known[column] {
                let numerator = division.numerator.remapped(&in_context);
                context.locals.push(Some(Division { numerator, ..division.clone() }));
            } else {
                bounds.extend(division.bounds(column));
            }
        }
        let mut simplex = DualSimplex::new(unknowns);
        for (row, is_equality) in
            problem.system.constraints().chain(bounds.iter().map(|b| (b, false)))
        {
            if row.variables().all(|column| is_known[column]) {
                context.system.push(row.remapped(&in_context), is_equality);
                continue;
            }
            let mut row = row.remapped(&targets);
            row.set(unknowns + 1, (1..=unknowns).fold(Int::ZERO, |sum, k| sum - row.get(k)));
            if is_equality {
                simplex.add_equality(&row)?;
            } else {
                simplex.add_inequality(&row);
            }
        }
        let tableau = context.tableau()?;
        let is_settled = vec![false; simplex.lines.len()];
        let is_possible = tableau.has_integer_point()?;
        Ok(is_possible.then_some(Branch { simplex, is_settled, context, tableau, cuts: 0 }))
    }

    /// The column of `M`.
    fn big(&self) -> usize {
        self.simplex.unknowns + 1
    }

    /// The numerator of a line's value without `M`, in the columns of the context.
    fn constant(&self, line: usize) -> Row {
        let row = &self.simplex.lines[line].row;
        [0].into_iter().chain(self.big() + 1..row.len()).map(|column| row.get(column)).collect()
    }

    /// A row of the context in the columns of the simplex.
    fn lifted(&self, row: &Row) -> Row {
        let targets: Columns =
            [0].into_iter().chain(self.big() + 1..self.big() + row.len()).collect();
        row.remapped(&targets)
    }

    fn assume(&mut self, mut row: Row) -> Result<()> {
        row.tighten();
        self.tableau.add_inequality(&row)?;
        self.context.system.inequalities.push(row);
        Ok(())
    }

    /// Returns whether this branch has a solution; the other side of each split goes to `open`.
    fn solve(&mut self, problem: &Conjunction, open: &mut Vec<Branch>) -> Result<bool> {
        loop {
            match self.next()? {
                Next::Raise(line) if self.raise(line)? => {}
                Next::Raise(_) => return Ok(false),
                Next::Split(line) => {
                    if self.simplex.can_rise(line) {
                        let mut negative = self.clone();
                        negative.assume(self.constant(line).complement())?;
                        negative.raise(line)?;
                        open.push(negative);
                    }
                    self.assume(self.constant(line))?;
                    self.is_settled[line] = true;
                }
                Next::Feasible => {
                    let mut unknowns = 0..self.simplex.unknowns;
                    let Some(line) = unknowns.find(|&line| !self.is_integral(line)) else {
                        return Ok(true);
                    };
                    if !self.cut(line)? || self.is_hopeless(problem)? {
                        return Ok(false);
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Result<Next> {
        budget::spend(self.simplex.lines.len() as u64)?;
        let big = self.big();
        for (line, Line { row, .. }) in self.simplex.lines.iter().enumerate() {
            if !self.is_settled[line] && (row.involves(big) || row.len() <= big) {
                if row.sign(if row.involves(big) { big } else { 0 }) < 0 {
                    return Ok(Next::Raise(line));
                }
                self.is_settled[line] = true;
            }
        }
        let mut split = None;
        for line in 0..self.simplex.lines.len() {
            if self.is_settled[line] {
                continue;
            }
            let mut constant = self.constant(line);
            constant.tighten();
            if self.tableau.implies(&constant)? || !self.tableau.admits(&constant.complement())? {
                self.is_settled[line] = true;
            } else if !self.tableau.admits(&constant)? {
                return Ok(Next::Raise(line));
            } else if !self.simplex.can_rise(line) {
                // One side has no solution, so this split costs nothing.
                return Ok(Next::Split(line));
            } else {
                split = split.or(Some(line));
            }
        }
        Ok(split.map_or(Next::Feasible, Next::Split))
    }

    /// Pivots on a line that is not positive. Returns false if nothing raises it.
    fn raise(&mut self, line: usize) -> Result<bool> {
        let Some(column) = self.simplex.entering(line) else { return Ok(false) };
        for (is_settled, line) in self.is_settled.iter_mut().zip(&self.simplex.lines) {
            *is_settled &= line.row.sign(column) >= 0;
        }
        self.simplex.pivot(line, column)?;
        Ok(true)
    }

    fn is_integral(&self, line: usize) -> bool {
        let denominator = &self.simplex.lines[line].denominator;
        denominator.is_one() || self.constant(line).content(0, denominator) == *denominator
    }

    /// Returns false if the line cannot be an integer.
    fn cut(&mut self, line: usize) -> Result<bool> {
        self.cuts += 1;
        let mut cut = self.simplex.cut(line);
        let mut lack = self.constant(line).negated();
        let width = self.context.width();
        let division = Division { numerator: lack.clone(), denominator: cut.denominator.clone() };
        lack.add_multiple(&-&cut.denominator, &self.context.floor(division));
        self.context.bound_divisions(&mut self.tableau, width)?;
        if self.tableau.admits(&lack.shifted(-1))? {
            if !cut.row.is_zero() {
                cut.row.add_multiple(&Int::from(-1), &self.lifted(&lack));
                self.simplex.lines.push(cut);
                self.is_settled.push(false);
                return self.raise(self.simplex.lines.len() - 1);
            }
            self.assume(lack.negated())?;
            if !self.tableau.has_integer_point()? {
                return Ok(false);
            }
        }
        // Nothing is lacking in this context, and adding that makes it plain.
        let lack = self.lifted(&lack);
        self.simplex.lines[line].row.add_multiple(&Int::ONE, &lack);
        self.simplex.lines[line].reduce();
        Ok(true)
    }

    fn is_hopeless(&self, problem: &Conjunction) -> Result<bool> {
        if !self.cuts.is_multiple_of(CUTS_BETWEEN_CHECKS) {
            return Ok(false);
        }
        let mut both = problem.clone();
        both.absorb(&self.context, Images::identity(self.context.visible));
        both.normalized().is_empty()
    }

    fn into_solution(self, outputs: usize) -> Solution {
        let value = |line: usize| {
            let Line { row, denominator } = &self.simplex.lines[line];
            let mut value = self.constant(line);
            value.floor_divide(denominator);
            (row.get(self.big()) == *denominator).then_some(value)
        };
        Solution { values: (0..outputs).map(value).collect(), context: self.context }
    }
}
