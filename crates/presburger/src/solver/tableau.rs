//! The rational simplex method, for constraints that come one by one.
//!
//! The tableau always holds a point that satisfies all constraints. It starts at the origin. A
//! new constraint that the point violates is raised by pivots until it is zero, or until nothing
//! raises it: then the set is empty. Bland's rule prevents cycles. To try a constraint, clone.

use smallvec::SmallVec;

use super::System;
use super::dictionary::{Line, pivot, positions};
use crate::row::Row;
use crate::{Int, Result, budget};

#[derive(Clone, Debug)]
pub(crate) struct Fraction {
    pub numerator: Int,
    /// Positive.
    pub denominator: Int,
}

impl Fraction {
    pub fn ceil(&self) -> Int {
        self.numerator.ceil_div(&self.denominator)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// An unknown, an objective or a dropped constraint.
    Free,
    NonNegative,
    Zero,
}

/// An inequality of a tableau.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slack(usize);

type Indices = SmallVec<[u32; 24]>;

#[derive(Debug)]
pub(crate) struct Tableau {
    lines: Vec<Line>,
    roles: SmallVec<[Role; 64]>,
    /// For each column but the constant's, the line of its variable.
    owners: Indices,
    /// For each column of the constraints but the constant's, the line of that unknown.
    unknowns: Indices,
    is_empty: bool,
}

/// How an attempt to lower a line ended.
#[derive(PartialEq)]
enum Descent {
    Minimum,
    Unbounded,
    LowEnough,
}

/// How far a row falls below zero on the rational points, rounded towards zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Depth {
    None,
    /// To -1.
    Layer,
    Deep,
    /// Then it does so on the integer points too, if there are any.
    Unbounded,
}

impl Depth {
    fn of(descent: Descent, value: &Fraction) -> Depth {
        let shifted = &value.numerator + &value.denominator;
        match descent {
            Descent::Unbounded => Depth::Unbounded,
            _ if shifted.is_positive() => Depth::None,
            _ if (shifted + &value.denominator).is_positive() => Depth::Layer,
            _ => Depth::Deep,
        }
    }
}

impl Clone for Tableau {
    fn clone(&self) -> Tableau {
        budget::charge(4 + self.lines.len() / 2);
        // A copy is made in order to add to it.
        let mut lines = Vec::with_capacity(self.lines.len() + 4);
        lines.extend_from_slice(&self.lines);
        Tableau {
            lines,
            roles: SmallVec::from_slice(&self.roles),
            owners: SmallVec::from_slice(&self.owners),
            unknowns: SmallVec::from_slice(&self.unknowns),
            is_empty: self.is_empty,
        }
    }
}

impl Tableau {
    /// For rows of `width` columns, the constant included.
    pub fn new(width: usize, system: &System) -> Result<Tableau> {
        let mut tableau = Tableau {
            lines: Vec::with_capacity(width + system.len() + 4),
            roles: SmallVec::new(),
            owners: SmallVec::from_slice(&[0]),
            unknowns: SmallVec::from_slice(&[0]),
            is_empty: false,
        };
        tableau.widen(width);
        tableau.add_system(system)?;
        Ok(tableau)
    }

    pub fn width(&self) -> usize {
        self.unknowns.len()
    }

    /// Adds unknowns.
    pub fn widen(&mut self, width: usize) {
        for column in self.width()..width {
            let line = self.push(Line::whole(Row::unit(column)), Role::Free) as u32;
            self.owners.push(line);
            self.unknowns.push(line);
        }
    }

    /// Whether there is no rational point.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    pub fn add_system(&mut self, system: &System) -> Result<()> {
        system.equalities.iter().try_for_each(|row| self.add_equality(row))?;
        system.inequalities.iter().try_for_each(|row| self.add_inequality(row).map(drop))
    }

    pub fn add_inequality(&mut self, row: &Row) -> Result<Slack> {
        let line = self.push(self.express(row)?, Role::NonNegative);
        if self.lines[line].row.sign(0) < 0 {
            self.move_to_zero(line)?;
        }
        Ok(Slack(line))
    }

    pub fn add_equality(&mut self, row: &Row) -> Result<()> {
        let line = self.push(self.express(row)?, Role::Zero);
        if self.lines[line].row.involves(0) {
            return self.move_to_zero(line);
        }
        // As the owner of a column that never moves, the line stays zero.
        match self.entering(line, 1).or_else(|| self.entering(line, -1)) {
            Some(column) if !self.is_empty => self.pivot(line, column),
            _ => Ok(()),
        }
    }

    /// The least value of a row on a set that is not empty, and moves the point there.
    pub fn minimum(&mut self, row: &Row) -> Result<Option<Fraction>> {
        let (descent, value) = self.lower_objective(row, is_never)?;
        Ok((descent == Descent::Minimum).then_some(value))
    }

    /// Whether the row exceeds -1 everywhere, and so is non-negative at all integer points.
    pub fn implies(&mut self, row: &Row) -> Result<bool> {
        Ok(self.is_empty || self.lower_objective(row, is_at_most_minus_one)?.0 == Descent::Minimum)
    }

    /// How far a row falls below zero. Unless `to_the_end`, the search stops at [`Depth::Deep`].
    pub fn depth(&mut self, row: &Row, to_the_end: bool) -> Result<Depth> {
        if self.is_empty {
            return Ok(Depth::None);
        }
        let stop = if to_the_end { is_never } else { is_at_most_minus_two };
        let (descent, value) = self.lower_objective(row, stop)?;
        Ok(Depth::of(descent, &value))
    }

    /// Drops an inequality if the others imply it in the sense of [`Tableau::implies`].
    pub fn drop_if_redundant(&mut self, slack: Slack) -> Result<bool> {
        Ok(self.try_dropping(slack, false)? == Depth::None)
    }

    /// The same, and tells how far it falls without itself, at least or `to_the_end`.
    pub fn try_dropping(&mut self, Slack(line): Slack, to_the_end: bool) -> Result<Depth> {
        self.roles[line] = Role::Free;
        let descent = self.lower(line, if to_the_end { is_never } else { is_at_most_minus_one })?;
        let depth = Depth::of(descent, &value_of(&self.lines[line]));
        if depth != Depth::None {
            self.roles[line] = Role::NonNegative;
            if self.lines[line].row.sign(0) < 0 {
                self.move_to_zero(line)?;
            }
        }
        Ok(depth)
    }

    /// The value of an unknown at the current point.
    pub fn coordinate(&self, column: usize) -> Fraction {
        value_of(self.unknown(column))
    }

    /// The first unknown that is not an integer at the current point.
    pub(super) fn fractional_unknown(&self) -> Option<usize> {
        (1..self.width()).find(|&column| !self.unknown(column).has_integer_value())
    }

    /// Whether the current point is an integer point at which a row is non-negative.
    pub(super) fn is_witness(&self, row: &Row) -> Result<bool> {
        if self.is_empty {
            return Ok(false);
        }
        let mut value = row.get(0);
        for column in 1..self.width() {
            let Fraction { numerator, denominator } = self.coordinate(column);
            let coordinate = numerator.floor_div(&denominator);
            if &coordinate * denominator != numerator {
                return Ok(false);
            }
            value = value + coordinate * row.get(column);
        }
        // It counts as the copy that it saves, so that budgets end where they would.
        let steps = 8 + self.lines.len() / 2 + row.len() / 2;
        if value.is_negative() { Ok(false) } else { budget::spend(steps as u64).map(|()| true) }
    }

    /// The constraints that were added and not dropped.
    pub(super) fn into_system(mut self) -> Result<System> {
        // Once the unknowns own all columns, the lines are in their terms again.
        for &unknown in &self.unknowns.clone()[1..] {
            let is_foreign = |&column: &usize| !self.unknowns[1..].contains(&self.owners[column]);
            let column = self.lines[unknown as usize].row.variables().find(is_foreign);
            if let Some(column) = column {
                self.pivot(unknown as usize, column)?;
            }
        }
        let mut targets = vec![0; self.width()];
        for unknown in 1..self.width() {
            targets[self.unknown(unknown).row.last_column()] = unknown;
        }
        let mut system = System::default();
        for (line, &role) in self.lines.iter().zip(&self.roles) {
            if role != Role::Free {
                system.push(line.row.remapped(&targets), role == Role::Zero);
            }
        }
        Ok(system)
    }

    fn unknown(&self, column: usize) -> &Line {
        &self.lines[self.unknowns[column] as usize]
    }

    fn push(&mut self, line: Line, role: Role) -> usize {
        self.lines.push(line);
        self.roles.push(role);
        self.lines.len() - 1
    }

    fn express(&self, row: &Row) -> Result<Line> {
        budget::spend(4 + row.len() as u64 / 2)?;
        let mut line = Line::whole(Row::constant(row.get(0)));
        for column in row.variables() {
            line.add_multiple(&row.get(column), self.unknown(column));
        }
        line.reduce();
        Ok(line)
    }

    fn pivot(&mut self, leaving: usize, column: usize) -> Result<()> {
        self.owners[column] = leaving as u32;
        pivot(&mut self.lines, leaving, column)
    }

    /// A column whose variable can move so that the line changes with the given sign.
    fn entering(&self, line: usize, sign: i32) -> Option<usize> {
        let row = &self.lines[line].row;
        let mut free = None;
        let mut bounded: Option<usize> = None;
        for column in row.variables().rev() {
            let owner = self.owners[column];
            match self.roles[owner as usize] {
                // A unit keeps the point integral.
                Role::Free if row.get(column).is_unit() => return Some(column),
                Role::Free => free = free.or(Some(column)),
                Role::NonNegative
                    if row.sign(column) == sign
                        && bounded.is_none_or(|best| owner < self.owners[best]) =>
                {
                    bounded = Some(column);
                }
                _ => {}
            }
        }
        free.or(bounded)
    }

    /// The first inequality to reach zero as a column's variable moves in a direction.
    fn blocking(&self, column: usize, direction: i32) -> Option<usize> {
        let mut first = None;
        for (start, block) in (0..).step_by(64).zip(self.lines.chunks(64)) {
            for index in positions(block, |line| line.row.sign(column) == -direction) {
                let index = start + index;
                if self.roles[index] == Role::NonNegative
                    && first.is_none_or(|first| self.is_nearer_zero(index, first, column))
                {
                    first = Some(index);
                }
            }
        }
        first
    }

    fn is_nearer_zero(&self, line: usize, other: usize, column: usize) -> bool {
        let (row, other) = (&self.lines[line].row, &self.lines[other].row);
        if let (Some(a), Some(b)) = (row.inline(), other.inline()) {
            let size = |a: i64, b: i64| u128::from(a.unsigned_abs()) * u128::from(b.unsigned_abs());
            return size(a[0], b[column]) < size(b[0], a[column]);
        }
        (row.get(0) * other.get(column)).abs() < (other.get(0) * row.get(column)).abs()
    }

    /// Makes a violated constraint the owner of a column.
    fn move_to_zero(&mut self, line: usize) -> Result<()> {
        let sign = -self.lines[line].row.sign(0);
        while !self.is_empty {
            let Some(column) = self.entering(line, sign) else {
                self.is_empty = true;
                break;
            };
            match self.blocking(column, sign * self.lines[line].row.sign(column)) {
                Some(other) if self.is_nearer_zero(other, line, column) => {
                    self.pivot(other, column)?;
                }
                _ => return self.pivot(line, column),
            }
        }
        Ok(())
    }

    fn lower(&mut self, line: usize, is_low_enough: fn(&Line) -> bool) -> Result<Descent> {
        while !is_low_enough(&self.lines[line]) {
            let Some(column) = self.entering(line, -1) else { return Ok(Descent::Minimum) };
            match self.blocking(column, -self.lines[line].row.sign(column)) {
                Some(other) => self.pivot(other, column)?,
                None => return Ok(Descent::Unbounded),
            }
        }
        Ok(Descent::LowEnough)
    }

    fn lower_objective(
        &mut self,
        row: &Row,
        is_low_enough: fn(&Line) -> bool,
    ) -> Result<(Descent, Fraction)> {
        let line = self.push(self.express(row)?, Role::Free);
        let descent = self.lower(line, is_low_enough)?;
        let value = value_of(&self.lines[line]);
        self.lines.pop();
        self.roles.pop();
        Ok((descent, value))
    }
}

fn value_of(line: &Line) -> Fraction {
    Fraction { numerator: line.row.get(0), denominator: line.denominator.clone() }
}

fn is_never(_: &Line) -> bool {
    false
}

fn is_at_most_minus_two(line: &Line) -> bool {
    !(line.row.get(0) + &line.denominator * 2).is_positive()
}

fn is_at_most_minus_one(line: &Line) -> bool {
    !(line.row.get(0) + &line.denominator).is_positive()
}
