//! The deepest permutable band of some statements, a row at a time.
//!
//! Each row is valid for all the dependences that are left at the band, and linearly independent of
//! the earlier ones for the statements that need the most loops. Among those rows, a loop without
//! dependences comes first, then the least skew, then bounded distances (Pluto's cost function,
//! with all bounds that grow with a parameter counted alike).

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Aff, Comparison, Int, IntegerProgram, Map, Optimum, Result};

use super::Scheduler;
use super::formulation::{DISTANCE, Formulation, Rows, SKEW};
use super::gaps::leaves_gap;
use super::part::Part;
use crate::model::StatementId;
use crate::tree::Member;

type Row = BTreeMap<StatementId, Aff>;

/// The case splits that one row may try in order to be independent.
const BRANCHES: usize = 64;

/// The programs for one kind of rows.
struct RowSearch {
    formulation: Formulation,
    valid: IntegerProgram,
    near: IntegerProgram,
}

impl Scheduler<'_> {
    pub(super) fn deepest_band(&mut self, part: &Part) -> Result<Vec<Member>> {
        self.band_of(part, &[Rows::Forward, Rows::Any])
    }

    /// Takes rows of each kind for as long as there are any.
    pub(super) fn band_of(&mut self, part: &Part, kinds: &[Rows]) -> Result<Vec<Member>> {
        let mut rest = part.clone();
        let mut members = Vec::new();
        for &rows in kinds {
            if rest.depth() == 0 {
                break;
            }
            let formulation = Formulation::new(self.model, part, rows);
            let valid = formulation.valid(part, &mut self.duals)?;
            let near = formulation.near(&valid, part, &mut self.duals)?;
            let search = RowSearch { formulation, valid, near };
            while rest.depth() > 0
                && let Some(row) = search.next_row(&rest)?
            {
                if coalesces_loops(&rest, &row)? || leaves_gap(self.model, &rest, &row)? {
                    return Ok(members);
                }
                let member = rest.member(self.model, row)?;
                rest.fix(&member);
                members.push(member);
            }
        }
        Ok(members)
    }

    pub(super) fn carrying_member(&mut self, part: &Part) -> Result<Option<Member>> {
        let formulation = Formulation::new(self.model, part, Rows::Any);
        match formulation.carrying_row(part, &mut self.duals)? {
            Some(row) if !leaves_gap(self.model, part, &row)? => {
                part.member(self.model, row).map(Some)
            }
            _ => Ok(None),
        }
    }
}

impl RowSearch {
    fn next_row(&self, part: &Part) -> Result<Option<Row>> {
        let Some(any) = self.solve(part, &self.valid, &[])? else { return Ok(None) };
        let skew = any[SKEW].clone();
        let parallel = [(SKEW, skew.clone()), (DISTANCE, Int::from(0))];
        let best = match self.solve(part, &self.near, &parallel)? {
            Some(solution) => solution,
            None => self.solve(part, &self.near, &[(SKEW, skew)])?.unwrap_or(any),
        };
        Ok(Some(self.formulation.row(&best)))
    }

    /// The best independent row in which some variables have upper bounds.
    fn solve(
        &self,
        part: &Part,
        program: &IntegerProgram,
        bounds: &[(usize, Int)],
    ) -> Result<Option<Vec<Int>>> {
        let mut program = program.clone();
        for (variable, bound) in bounds {
            program.add_inequality([(*variable, -1)], bound);
        }
        let depth = part.depth();
        let deepest = part.scopes.iter().filter(|(_, scope)| scope.freedom.dimension() == depth);
        let moves = deepest.map(|(&id, scope)| {
            let moves = scope.freedom.basis().iter().map(|v| self.formulation.along(id, v));
            moves.map(mostly_positive).collect::<Vec<_>>()
        });
        let mut undecided = Vec::new();
        for moves in moves.lean_collect::<BTreeSet<_>>() {
            // If no move can be negative, one is not zero exactly if their sum is positive.
            if moves.iter().flatten().all(|(_, coefficient)| coefficient.is_positive()) {
                program.add_inequality(moves.into_iter().flatten(), -1);
            } else {
                undecided.push(moves);
            }
        }
        branch(program, &undecided, &mut BRANCHES.clone())
    }
}

/// The expression or its negation, whichever starts with a positive term.
fn mostly_positive(linear: Vec<(usize, Int)>) -> Vec<(usize, Int)> {
    let sign = linear.first().map_or(1, |(_, coefficient)| i64::from(coefficient.signum()));
    linear.into_iter().map(|(variable, coefficient)| (variable, coefficient * sign)).collect()
}

/// The first solution, depth first, in which each list has an expression that is not zero.
fn branch(
    mut program: IntegerProgram,
    lists: &[Vec<Vec<(usize, Int)>>],
    branches: &mut usize,
) -> Result<Option<Vec<Int>>> {
    let Some(solution) = program.lexmin()? else { return Ok(None) };
    let is_zero = |linear: &Vec<(usize, Int)>| {
        linear.iter().fold(Int::from(0), |sum, (k, by)| sum + &solution[*k] * by).is_zero()
    };
    let Some(list) = lists.iter().find(|list| list.iter().all(is_zero)) else {
        return Ok(Some(solution));
    };
    for linear in list {
        for sign in [1, -1] {
            if *branches == 0 {
                return Ok(None);
            }
            *branches -= 1;
            let mut case = program.clone();
            case.add_inequality(linear.iter().map(|(k, by)| (*k, by * sign)), -1);
            if let Some(solution) = branch(case, lists, branches)? {
                return Ok(Some(solution));
            }
        }
        program.add_equality(linear.iter().cloned(), 0);
    }
    Ok(None)
}

/// Whether a skew is valid only because the skewed loop is short: `4i + j` for `0 <= j < 5` just
/// lays the iterations of `j` end to end, and its tiles would reuse nothing.
fn coalesces_loops(part: &Part, row: &Row) -> Result<bool> {
    let Some(statement) = part.deepest() else { return Ok(false) };
    let row = &row[&statement];
    let Some(inner) = part.new_dimension(statement, row) else { return Ok(false) };
    let others = row.dimension_terms().filter(|&(dimension, _)| dimension != inner);
    let Some(factor) = others.map(|(_, factor)| factor.abs()).max() else { return Ok(false) };
    let instances = &part.scopes[&statement].instances;
    let depth = instances.tuple().len();
    let mut pairs = Map::from_domain_and_range(instances, instances)?;
    for outer in 0..inner {
        pairs = pairs.order_dimensions(outer, Comparison::Equal, depth + outer);
    }
    let extent = pairs.maximum(&(Aff::dimension(depth + inner) - Aff::dimension(inner)))?;
    Ok(matches!(extent, Optimum::Value(extent) if extent <= factor + 1))
}
