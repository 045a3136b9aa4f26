//! Integer divisions, in a canonical form so that equal ones are recognized.

use scoplab_lean::LeanSort;

use super::Conjunction;
use crate::Int;
use crate::row::Row;

/// `floor(numerator / denominator)`, with a positive denominator.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Division {
    pub numerator: Row,
    pub denominator: Int,
}

/// A division as `offset + sign * division`.
struct Canonical {
    offset: Row,
    sign: i64,
    /// None if it would be zero.
    division: Option<Division>,
}

impl Division {
    /// What is left of the numerator, if the division is the variable of a column.
    pub fn remainder(&self, column: usize) -> Row {
        let mut remainder = self.numerator.clone();
        remainder.add_at(column, &-&self.denominator);
        remainder
    }

    /// The two inequalities that make the variable of a column this division.
    pub fn bounds(&self, column: usize) -> [Row; 2] {
        let remainder = self.remainder(column);
        let room = remainder.negated().shifted(&self.denominator - 1);
        [remainder, room]
    }

    /// The canonical division is in lowest terms, has no coefficient above half the denominator,
    /// and starts with a positive one.
    fn canonical(mut self) -> Canonical {
        let common = self.numerator.content(1, &self.denominator);
        if !common.is_one() {
            self.numerator.floor_divide(&common);
            self.denominator = self.denominator.floor_div(&common);
        }
        if self.denominator.is_one() {
            return Canonical { offset: self.numerator, sign: 1, division: None };
        }
        let mut offset = self.take_whole_part();
        let Division { numerator, denominator } = &mut self;
        // Half the denominator is its own opposite, so it cannot decide.
        let leading = numerator.variables().find(|&k| numerator.get(k) * 2 != *denominator);
        if !leading.map_or(numerator.involves(0), |column| numerator.sign(column) < 0) {
            return Canonical { offset, sign: 1, division: Some(self) };
        }
        // floor(x / d) = -floor((d - 1 - x) / d)
        *numerator = numerator.negated().shifted(&*denominator - 1);
        offset.add_multiple(&Int::from(-1), &self.take_whole_part());
        Canonical { offset, sign: -1, division: Some(self) }
    }

    fn take_whole_part(&mut self) -> Row {
        let whole = self.numerator.entries().map(|entry| entry.round_div(&self.denominator));
        let whole: Row = whole.collect();
        self.numerator.add_multiple(&-&self.denominator, &whole);
        whole
    }
}

impl Conjunction {
    /// Each division with its column.
    pub fn divisions(&self) -> impl Iterator<Item = (usize, &Division)> {
        let locals = (self.visible..).zip(&self.locals);
        locals.filter_map(|(column, local)| Some((column, local.as_ref()?)))
    }

    pub fn division(&self, column: usize) -> Option<&Division> {
        self.locals.get(column.checked_sub(self.visible)?)?.as_ref()
    }

    fn column_of(&self, division: &Division) -> Option<usize> {
        self.divisions().find(|(_, known)| *known == division).map(|(column, _)| column)
    }

    /// The value of a division of known columns, for which a local is added if need be.
    pub fn floor(&mut self, division: Division) -> Row {
        let Canonical { mut offset, sign, division } = division.canonical();
        if let Some(division) = division {
            let column = self.column_of(&division).unwrap_or_else(|| {
                self.locals.push(Some(division));
                self.width() - 1
            });
            offset.add_at(column, &sign.into());
        }
        offset
    }

    /// Makes every division canonical. A duplicate is left as an unused existential.
    pub(super) fn reduce_divisions(&mut self) -> bool {
        let mut has_changed = false;
        for column in self.visible..self.width() {
            let Some(old) = self.locals[column - self.visible].take() else { continue };
            let Canonical { mut offset, sign, division } = old.canonical();
            if let Some(division) = division {
                let twin = self.column_of(&division).filter(|&twin| twin < column);
                offset.add_at(twin.unwrap_or(column), &sign.into());
                self.locals[column - self.visible] = twin.is_none().then_some(division);
            }
            offset.add_at(column, &Int::from(-1));
            if !offset.is_zero() {
                self.all_rows().for_each(|row| row.shear(column, &offset));
                has_changed = true;
            }
        }
        has_changed
    }

    /// Replaces a division with an existential between its bounds.
    pub(super) fn forget_division(&mut self, column: usize) {
        if let Some(division) = self.locals[column - self.visible].take() {
            self.system.inequalities.extend(division.bounds(column));
        }
    }

    /// With existentials in place of all divisions. Not normalized.
    pub fn with_divisions_forgotten(&self) -> Conjunction {
        let mut result = self.clone();
        (self.visible..self.width()).for_each(|column| result.forget_division(column));
        result
    }

    /// `floor(x / d) + y >= 0` is `x + d y >= 0`, and likewise with the opposite sign.
    pub(super) fn unfold_unit_divisions(&mut self) -> bool {
        let mut has_changed = false;
        for row in &mut self.system.inequalities {
            while let Some(local) = row.last_column().checked_sub(self.visible)
                && let Some(division) = &self.locals[local]
                && row.get(row.last_column()).is_unit()
            {
                let column = row.last_column();
                let [remainder, room] = division.bounds(column);
                row.eliminate(column, if row.sign(column) > 0 { &remainder } else { &room });
                row.tighten();
                has_changed = true;
            }
        }
        has_changed
    }

    /// Drops the unused locals and puts the divisions before the existentials.
    pub(super) fn arrange_locals(&mut self) {
        let mut is_used = vec![false; self.locals.len()];
        for local in (0..self.locals.len()).rev() {
            let column = self.visible + local;
            let users = self.divisions().filter(|(user, _)| is_used[user - self.visible]);
            let numerators = users.map(|(_, division)| &division.numerator);
            let used = self.system.rows().chain(numerators).any(|row| row.involves(column));
            is_used[local] = used;
        }
        if !is_used.contains(&false) && self.locals.is_sorted_by_key(Option::is_none) {
            return;
        }
        let mut order: Vec<usize> = (0..self.locals.len()).filter(|&k| is_used[k]).collect();
        order.lean_sort_by_key(|&local| self.locals[local].is_none());
        let mut targets: super::Columns = (0..self.width()).collect();
        for (position, local) in order.iter().enumerate() {
            targets[self.visible + local] = self.visible + position;
        }
        self.locals = order.iter().map(|&local| self.locals[local].take()).collect();
        let visible = self.visible;
        let with_locals = self.all_rows().filter(|row| row.len() > visible);
        with_locals.for_each(|row| *row = row.remapped(&targets));
    }
}
