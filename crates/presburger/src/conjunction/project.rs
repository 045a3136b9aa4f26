//! Getting rid of existentials.
//!
//! An integer lies between bounds `a e >= l` and `b e <= u` if and only if `a floor(u / b) >= l`.
//! When `a` or `b` is one, that is Fourier and Motzkin's `a u >= b l`; otherwise it takes a division,
//! which needs one of the bounds to be free of other existentials. Where neither is, parametric
//! integer programming finds the values of the visible variables for which a solution exists.

use std::ops::Range;

use super::{Conjunction, Division, Images};
use crate::memo::{Operation, remembered};
use crate::row::Row;
use crate::{Int, Result, budget};

/// How many more constraints than before an elimination may leave, if it is to be cheap.
const CHEAP_GROWTH: usize = 8;
/// Above this many inequalities, the redundant ones are dropped between eliminations.
const MANY_INEQUALITIES: usize = 16;
/// After so many steps of parametric search, an existential with few values is tried at each.
const SEARCH_STEPS: u64 = 5_000;
const MOST_SLICES: i64 = 16;

/// What eliminating an existential takes. Less is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Method {
    Combination,
    /// The inequality at this index leaves it one value only.
    Definition(usize),
    Divisions,
    Search,
}

struct Plan {
    column: usize,
    method: Method,
    /// The pairs of bounds, less the bounds.
    growth: isize,
}

impl Plan {
    /// Normalizing compares all new rows with each other.
    fn steps(&self) -> u64 {
        (self.growth.unsigned_abs() as u64).saturating_pow(2) / 32
    }
}

impl Conjunction {
    /// Normalizes, and eliminates the existentials for which that is exact and cheap.
    pub fn simplified(mut self) -> Conjunction {
        self.normalize();
        while let Some(plan) = self.best_plan()
            && plan.method != Method::Search
            && plan.growth <= CHEAP_GROWTH as isize
        {
            self.eliminate(&plan);
        }
        self
    }

    /// Conjunctions without existentials whose union is this one.
    pub fn explicit(&self) -> Result<Vec<Conjunction>> {
        remembered(Operation::Explicit, [std::slice::from_ref(self), &[]], &|| {
            self.solve_existentials()
        })
    }

    fn solve_existentials(&self) -> Result<Vec<Conjunction>> {
        let (mut open, mut done) = (vec![self.clone()], Vec::new());
        while let Some(mut rest) = open.pop() {
            budget::spend_on_disjunct(done.len())?;
            rest.eliminate_without_search()?;
            if !rest.has_existentials() {
                done.extend((!rest.is_plainly_empty()).then_some(rest));
                continue;
            }
            let slices = rest.thinnest_slices();
            let steps = if slices.is_empty() { u64::MAX } else { SEARCH_STEPS };
            match budget::limit(steps, || rest.lexmin_solutions(rest.visible)) {
                Ok(found) => done.extend(found.into_iter().map(|each| each.context.normalized())),
                Err(error) if slices.is_empty() => return Err(error),
                Err(_) => open.extend(slices.into_iter().map(|equality| {
                    let mut slice = rest.clone();
                    slice.system.equalities.push(equality);
                    slice.normalized()
                })),
            }
        }
        Ok(done)
    }

    fn eliminate_without_search(&mut self) -> Result<()> {
        while self.has_existentials() {
            self.remove_redundancies()?;
            let Some(plan) = self.best_plan().filter(|plan| plan.method != Method::Search) else {
                break;
            };
            budget::spend(plan.steps())?;
            self.eliminate(&plan);
        }
        Ok(())
    }

    /// Equalities on existentials, of which one holds at each point; none if it takes many.
    fn thinnest_slices(&self) -> Vec<Row> {
        let rows = &self.system.inequalities;
        let slab = |lower: &Row| {
            let upper = rows.iter().find(|upper| upper.is_parallel(-1, lower))?;
            let gap = (lower.get(0) + upper.get(0)).to_i64().filter(|&gap| gap < MOST_SLICES)?;
            // Fixing a lone existential turns the divisions that depend on it into plain ones.
            let existentials = lower.variables().filter(|&k| self.is_existential(k)).count();
            (existentials > 0).then(|| (existentials, gap, lower.clone()))
        };
        let thinnest = rows.iter().filter_map(slab).min_by_key(|(count, gap, _)| (*count, *gap));
        thinnest.map_or(Vec::new(), |(_, gap, row)| (0..=gap).map(|k| row.shifted(-k)).collect())
    }

    /// A superset without existentials. Congruences are kept.
    pub fn relaxed(mut self) -> Result<Conjunction> {
        self.normalize();
        while self.has_existentials() {
            let plan = self.best_plan();
            budget::spend(1 + plan.as_ref().map_or(0, Plan::steps))?;
            // Without a plan, normalizing stopped before it had solved all equalities.
            let Some(plan) = plan else {
                self.normalize();
                continue;
            };
            self.eliminate(&Plan { method: Method::Combination, ..plan });
            if self.system.inequalities.len() > MANY_INEQUALITIES {
                self.remove_redundancies()?;
            }
        }
        Ok(self)
    }

    /// A superset without locals.
    pub fn without_locals(&self) -> Result<Conjunction> {
        let mut rest = self.with_divisions_forgotten();
        // Solved over the rationals, an equality leaves no congruence behind.
        while let Some(index) = rest.system.equalities.iter().position(|e| e.len() > self.visible) {
            let equality = rest.system.equalities.swap_remove(index);
            rest.system.rows_mut().for_each(|row| row.eliminate(equality.last_column(), &equality));
        }
        let relaxed = rest.relaxed()?;
        if relaxed.locals.is_empty() { Ok(relaxed) } else { relaxed.without_locals() }
    }

    /// The same constraints on existentials in place of some visible columns. Not normalized.
    pub fn hiding(&self, columns: Range<usize>) -> Conjunction {
        let mut result = Conjunction::with_existentials(self.visible, columns.len());
        let target = |k| if columns.contains(&k) { self.visible + k - columns.start } else { k };
        result.absorb(self, Images::Columns((0..self.visible).map(target).collect()));
        result
    }

    fn best_plan(&self) -> Option<Plan> {
        let is_free = |&column: &usize| {
            self.is_existential(column)
                && !self.system.equalities.iter().any(|e| e.involves(column))
        };
        let plans = (self.visible..self.width()).rev().filter(is_free).map(|k| self.plan(k));
        plans.min_by_key(|plan| (plan.method, plan.growth))
    }

    fn plan(&self, column: usize) -> Plan {
        let rows = &self.system.inequalities;
        budget::charge(rows.len());
        let side = |sign| rows.iter().enumerate().filter(move |(_, row)| row.sign(column) == sign);
        let is_steep = |(_, row): &(usize, &Row)| !row.get(column).is_unit();
        let mut method = Method::Combination;
        let mut definition = None;
        for (_, lower) in side(1).filter(is_steep) {
            for (index, upper) in side(-1).filter(is_steep) {
                let has_division = self.is_alone(column, upper) || self.is_alone(column, lower);
                let gap = constant_gap(column, lower, upper);
                if has_division && gap.as_ref().is_some_and(|gap| *gap < lower.get(column)) {
                    definition = Some(index);
                }
                if !is_exact_pair(column, lower, upper) {
                    method =
                        method.max(if has_division { Method::Divisions } else { Method::Search });
                }
            }
        }
        let (lower, upper) = (side(1).count() as isize, side(-1).count() as isize);
        match definition {
            Some(index) if method != Method::Combination => {
                Plan { column, method: Method::Definition(index), growth: 0 }
            }
            _ => Plan { column, method, growth: lower * upper - lower - upper },
        }
    }

    /// Whether the row has no other existential.
    fn is_alone(&self, column: usize, row: &Row) -> bool {
        row.variables().all(|other| other == column || !self.is_existential(other))
    }

    /// The extreme value that a bound allows its existential.
    fn limit(&mut self, column: usize, bound: &Row) -> Row {
        let mut numerator = bound.clone();
        numerator.set(column, Int::ZERO);
        let mut limit = self.floor(Division { numerator, denominator: bound.get(column).abs() });
        limit.scale(&Int::from(-bound.sign(column)));
        limit
    }

    /// The row, with the existential at the limit that another bound sets.
    fn at_limit(&mut self, column: usize, row: &Row, bound: &Row) -> Row {
        let mut result = row.clone();
        result.set(column, Int::ZERO);
        result.add_multiple(&row.get(column), &self.limit(column, bound));
        result
    }

    fn eliminate(&mut self, &Plan { column, method, .. }: &Plan) {
        if let Method::Definition(index) = method {
            let mut offset = self.limit(column, &self.system.inequalities[index].clone());
            offset.add_at(column, &Int::from(-1));
            self.system.rows_mut().for_each(|row| row.shear(column, &offset));
            return self.normalize();
        }
        let bounds = self.system.inequalities.extract_if(.., |row| row.involves(column));
        let bounds: Vec<Row> = bounds.collect();
        for lower in bounds.iter().filter(|row| row.sign(column) > 0) {
            for upper in bounds.iter().filter(|row| row.sign(column) < 0) {
                let row = if method == Method::Combination || is_exact_pair(column, lower, upper) {
                    let mut row = lower.clone();
                    row.eliminate(column, upper);
                    row
                } else if self.is_alone(column, upper) {
                    self.at_limit(column, lower, upper)
                } else {
                    self.at_limit(column, upper, lower)
                };
                self.system.inequalities.push(row);
            }
        }
        self.normalize();
    }
}

/// The sum of two bounds, if they are opposite.
fn constant_gap(column: usize, lower: &Row, upper: &Row) -> Option<Int> {
    let is_opposite = lower.get(column) == -upper.get(column) && lower.is_parallel(-1, upper);
    is_opposite.then(|| lower.get(0) + upper.get(0))
}

/// Whether there is an integer between two bounds wherever there is a rational.
fn is_exact_pair(column: usize, lower: &Row, upper: &Row) -> bool {
    lower.get(column).is_unit()
        || upper.get(column).is_unit()
        || constant_gap(column, lower, upper).is_some_and(|gap| gap + 1 >= lower.get(column))
}
