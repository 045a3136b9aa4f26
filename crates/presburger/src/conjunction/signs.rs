//! What the signs of the coefficients tell without any arithmetic.
//!
//! If a variable has one sign in all constraints, moving it far enough satisfies those that hold
//! it, whatever the others do. They can be set aside, which may free another variable. What remains
//! is the *core*: it has an integer point if and only if the whole has. Loop bounds in terms of
//! parameters mostly leave no core at all.

use smallvec::SmallVec;

use super::Conjunction;
use crate::budget;
use crate::row::Row;

/// The columns that raise a row and those that lower it, one bit each. A division may do either,
/// and so may the variables in it.
#[derive(Clone, Copy, Default)]
struct Pattern {
    raising: u64,
    lowering: u64,
}

impl Pattern {
    fn columns(self) -> u64 {
        self.raising | self.lowering
    }
}

pub(super) struct Signs {
    /// Of the equalities, then of the inequalities.
    patterns: SmallVec<[Pattern; 24]>,
    equalities: usize,
    /// One bit for each constraint, but for equalities that merely define a variable.
    binding: u64,
}

impl Conjunction {
    /// None if there are too many columns or constraints for a word of bits.
    pub(super) fn signs(&self) -> Option<Signs> {
        if self.width().max(self.system.len()) >= u64::BITS as usize {
            return None;
        }
        budget::charge(self.system.len());
        let mut inside: SmallVec<[u64; 8]> = SmallVec::from_elem(0, self.locals.len());
        let pattern = |row: &Row, inside: &[u64]| {
            let (raising, lowering) = row.sign_bits();
            let locals = (self.visible..row.len()).filter(|&column| row.involves(column));
            let either = locals.fold(0, |all, column| all | inside[column - self.visible]);
            Pattern { raising: raising | either, lowering: lowering | either }
        };
        for (column, division) in self.divisions() {
            inside[column - self.visible] =
                pattern(&division.numerator, &inside).columns() | 1 << column;
        }
        let mut patterns: SmallVec<[Pattern; 24]> =
            self.system.rows().map(|row| pattern(row, &inside)).collect();
        let (_, shared) = patterns.iter().fold((0, 0), |(seen, shared), pattern| {
            (seen | pattern.columns(), shared | seen & pattern.columns())
        });
        let mut binding = (1 << patterns.len()) - 1;
        for (index, equality) in self.system.equalities.iter().enumerate() {
            let (last, columns) = (equality.last_column(), patterns[index].columns());
            patterns[index] = Pattern { raising: columns, lowering: columns };
            if (1..self.visible).contains(&last)
                && shared & 1 << last == 0
                && equality.get(last).is_unit()
            {
                binding &= !(1 << index);
            }
        }
        Some(Signs { patterns, equalities: self.system.equalities.len(), binding })
    }
}

impl Signs {
    /// One bit for each constraint in the core.
    pub fn core(&self) -> u64 {
        let mut core = self.binding;
        loop {
            let members =
                || self.patterns.iter().enumerate().filter(move |(k, _)| core & 1 << k != 0);
            let (raising, lowering) =
                members().fold((0, 0), |(raising, lowering), (_, pattern)| {
                    (raising | pattern.raising, lowering | pattern.lowering)
                });
            let loose =
                members().filter(|(_, pattern)| pattern.columns() & (raising ^ lowering) != 0);
            match loose.fold(0, |all, (index, _)| all | 1 << index) {
                0 => return core,
                loose => core &= !loose,
            }
        }
    }

    /// Whether some integer point plainly violates an inequality and satisfies all else.
    pub fn can_violate(&mut self, inequality: usize) -> bool {
        budget::charge(2);
        let index = self.equalities + inequality;
        let own = self.patterns[index];
        self.patterns[index] = Pattern { raising: own.lowering, lowering: own.raising };
        let has_no_core = self.core() == 0;
        self.patterns[index] = own;
        has_no_core
    }
}
