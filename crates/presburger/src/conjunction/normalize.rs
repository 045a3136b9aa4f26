//! The normal form: all that can be simplified without a search.
//!
//! Each equality is solved for its last variable, which then occurs in no inequality. An equality
//! on a local removes that local or becomes a congruence, `x mod d = c`. Inequalities touch integer
//! points, and no two are parallel.

use smallvec::SmallVec;

use super::{Conjunction, Division};
use crate::row::Row;
use crate::solver::lattice::isolate;
use crate::{Int, budget};

/// Every round keeps the set, so stopping early only leaves it less simple.
const MOST_ROUNDS: usize = 32;

struct Contradiction;

/// Whether something changed that may allow more.
type Progress = Result<bool, Contradiction>;

impl Conjunction {
    pub fn normalized(mut self) -> Conjunction {
        self.normalize();
        self
    }

    pub fn normalize(&mut self) {
        for _ in 0..MOST_ROUNDS {
            match self.simplify_once() {
                Ok(true) => {}
                Ok(false) => break,
                Err(Contradiction) => return *self = Conjunction::empty(self.visible),
            }
        }
        if !self.locals.is_empty() {
            self.arrange_locals();
        }
    }

    fn simplify_once(&mut self) -> Progress {
        let count = self.system.len() + 4 * self.locals.len();
        budget::charge(4 + count * (2 + self.system.equalities.len() / 2 + count / 32));
        if self.locals.iter().any(Option::is_some) {
            self.arrange_locals();
        }
        let mut has_changed = self.solve_equalities()?;
        if !self.locals.is_empty() {
            has_changed |= self.reduce_divisions();
        }
        self.system.inequalities.iter_mut().for_each(Row::tighten);
        if !self.locals.is_empty() {
            has_changed |= self.unfold_unit_divisions();
        }
        Ok(self.merge_parallel_inequalities()? || has_changed)
    }

    fn solve_equalities(&mut self) -> Progress {
        let mut has_changed = false;
        let mut solved = 0;
        while let Some(mut equality) = self.take_equality(solved) {
            let common = equality.content(1, &Int::ZERO);
            if equality.is_zero() {
                continue;
            } else if common.is_zero() || !equality.get(0).is_multiple_of(&common) {
                return Err(Contradiction);
            } else if !common.is_one() {
                equality.floor_divide(&common);
            }
            let column = self.choose_pivot(&mut equality);
            if equality.sign(column) < 0 {
                equality.negate();
            }
            let is_unit = equality.get(column).is_one();
            if column >= self.visible && is_unit {
                self.forget_division(column);
            } else if column >= self.visible {
                has_changed |= self.make_congruence(column, &equality);
            }
            let (earlier, later) = self.system.equalities.split_at_mut(solved);
            for row in later.iter_mut().chain(&mut self.system.inequalities) {
                row.eliminate(column, &equality);
            }
            if is_unit {
                for row in earlier.iter_mut().filter(|row| row.involves(column)) {
                    row.eliminate(column, &equality);
                    has_changed |= !row.get(row.last_column()).is_one();
                }
                for division in self.locals.iter_mut().flatten() {
                    division.numerator.eliminate(column, &equality);
                }
            }
            if column < self.visible || !is_unit {
                self.system.equalities.push(equality);
                let last = self.system.equalities.len() - 1;
                self.system.equalities.swap(solved, last);
                solved += 1;
            }
        }
        Ok(has_changed)
    }

    /// Removes the unsolved equality that reaches furthest, with the least coefficient there.
    fn take_equality(&mut self, solved: usize) -> Option<Row> {
        let equalities = &mut self.system.equalities;
        let rank = |row: &Row| (row.len(), -row.get(row.last_column()).abs());
        let best = (solved..equalities.len()).max_by_key(|&index| rank(&equalities[index]))?;
        Some(equalities.swap_remove(best))
    }

    /// The last variable; several existentials are first recombined into one.
    fn choose_pivot(&mut self, equality: &mut Row) -> usize {
        if !self.involves_existential(equality) {
            return equality.last_column();
        }
        let Conjunction { visible, locals, system } = self;
        let is_existential =
            |column: usize| column >= *visible && locals[column - *visible].is_none();
        let shear =
            |column, offset: &Row| system.rows_mut().for_each(|row| row.shear(column, offset));
        isolate(equality, is_existential, shear).expect("the equality has an existential")
    }

    /// From `d q = x + c`, redefines the local `q` so that the equality fixes `x mod d`.
    fn make_congruence(&mut self, column: usize, equality: &Row) -> bool {
        let denominator = equality.get(column);
        let mut numerator = equality.negated();
        numerator.set(column, Int::ZERO);
        numerator.set(0, numerator.get(0).ceil_div(&denominator) * &denominator);
        let division = Division { numerator, denominator };
        if self.division(column) == Some(&division) {
            return false;
        }
        self.forget_division(column);
        self.locals[column - self.visible] = Some(division);
        true
    }

    /// Also compares the inequalities with the bounds of the divisions.
    fn merge_parallel_inequalities(&mut self) -> Progress {
        let implied: Vec<Row> = self.divisions().flat_map(|(k, d)| d.bounds(k)).collect();
        let rows = &mut self.system.inequalities;
        let mut hashes: SmallVec<[i64; 32]> = implied.iter().map(Row::direction_hash).collect();
        let mut has_equality = false;
        let mut kept = 0;
        'rows: for index in 0..rows.len() {
            if rows[index].is_constant() {
                if rows[index].sign(0) < 0 {
                    return Err(Contradiction);
                }
                continue;
            }
            let hash = rows[index].direction_hash();
            let mut replaced = None;
            for (position, &known) in hashes.iter().enumerate() {
                if known != hash && known != hash.wrapping_neg() {
                    continue;
                }
                let stored = position.checked_sub(implied.len());
                let (row, other) =
                    (&rows[index], stored.map_or_else(|| &implied[position], |k| &rows[k]));
                if row.is_parallel(1, other) {
                    if row.get(0) >= other.get(0) {
                        continue 'rows;
                    }
                    replaced = stored;
                } else if row.is_parallel(-1, other) {
                    let gap = row.get(0) + other.get(0);
                    if gap.is_negative() {
                        return Err(Contradiction);
                    } else if gap.is_zero() {
                        self.system.equalities.push(row.clone());
                        has_equality = true;
                    }
                }
            }
            if replaced.unwrap_or(kept) != index {
                rows.swap(replaced.unwrap_or(kept), index);
            }
            if replaced.is_none() {
                hashes.push(hash);
                kept += 1;
            }
        }
        rows.truncate(kept);
        Ok(has_equality)
    }
}
