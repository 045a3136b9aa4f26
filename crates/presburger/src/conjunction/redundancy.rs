//! Dropping the constraints that others imply, and finding the equalities that they hide.

use scoplab_lean::LeanSort;

use super::{Conjunction, Images};
use crate::Result;
use crate::row::Row;
use crate::solver::{Depth, System, Tableau};

impl Conjunction {
    /// Drops what rational reasoning shows to be redundant, and turns each inequality that cannot
    /// reach one into an equality.
    pub fn remove_redundancies(&mut self) -> Result<()> {
        while !self.is_plainly_empty() && self.system.inequalities.len() + self.locals.len() > 1 {
            // Without a core, every inequality can grow, so none is an equality.
            let mut signs = self.signs().filter(|signs| signs.core() == 0);
            let mut is_needed: Vec<bool> = (0..self.system.inequalities.len())
                .map(|index| signs.as_mut().is_some_and(|signs| signs.can_violate(index)))
                .collect();
            if signs.is_some() && !is_needed.contains(&false) {
                break;
            }
            let rows = std::mem::take(&mut self.system.inequalities);
            let mut tableau = self.tableau()?;
            let slacks = rows.iter().map(|row| tableau.add_inequality(row));
            let slacks = slacks.collect::<Result<Vec<_>>>()?;
            if tableau.is_empty() {
                *self = Conjunction::empty(self.visible);
                break;
            }
            let known = self.system.equalities.len();
            for row in rows.iter().filter(|_| signs.is_none()) {
                if tableau.implies(&row.negated())? {
                    self.system.equalities.push(row.clone());
                }
            }
            let is_flat = self.system.equalities.len() > known;
            for index in by_complexity(&rows) {
                is_needed[index] =
                    is_needed[index] || is_flat || !tableau.drop_if_redundant(slacks[index])?;
            }
            let needed = rows.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed);
            self.system.inequalities = needed.map(|(row, _)| row).collect();
            if !is_flat {
                self.arrange_locals();
                break;
            }
            self.normalize();
        }
        Ok(())
    }

    /// The simplest form at hand, or None if there is no integer point.
    pub fn tidied(mut self) -> Result<Option<Conjunction>> {
        self.remove_redundancies()?;
        if self.locals.is_empty() {
            return Ok((!self.is_empty()?).then_some(self));
        }
        self.gist(&Conjunction::universe(self.visible))
    }

    /// Fewer constraints that mean the same within the context; None if the two do not meet.
    pub fn gist(&self, context: &Conjunction) -> Result<Option<Conjunction>> {
        let mut result = self.reduced_by(context);
        let known = result.import(context, Images::identity(self.visible));
        let System { equalities, inequalities } = std::mem::take(&mut result.system);
        let base = result.tableau_of(&known)?;
        let mut tableau = base.clone();
        equalities.iter().try_for_each(|row| tableau.add_equality(row))?;
        let slacks = inequalities.iter().map(|row| tableau.add_inequality(row));
        let slacks = slacks.collect::<Result<Vec<_>>>()?;
        if !tableau.has_integer_point()? {
            return Ok(None);
        }
        let has_locals = !result.locals.is_empty();
        let mut depths = vec![Depth::None; inequalities.len()];
        for index in by_complexity(&inequalities) {
            depths[index] = tableau.try_dropping(slacks[index], has_locals)?;
        }
        let needed = inequalities.into_iter().zip(depths).filter(|it| it.1 != Depth::None);
        let (inequalities, depths): (Vec<Row>, Vec<Depth>) = needed.unzip();
        let mut system = System { equalities, inequalities };
        // With locals, much is implied at the integer points only.
        for index in (0..depths.len()).rev() {
            if has_locals && depths[index] != Depth::Unbounded {
                let row = system.inequalities.remove(index);
                if extended(&base, &system)?.may_admit(&row.complement())? {
                    system.inequalities.insert(index, row);
                }
            }
        }
        for index in (0..system.equalities.len()).rev() {
            let row = system.equalities.remove(index);
            let others = extended(&base, &system)?;
            if others.may_admit(&row.complement())? || others.may_admit(&row.shifted(-1))? {
                system.equalities.insert(index, row);
            }
        }
        result.system = system;
        Ok(Some(result.normalized()))
    }

    /// Without the variables that equalities of the context determine.
    fn reduced_by(&self, context: &Conjunction) -> Conjunction {
        let mut result = self.clone();
        let mut has_changed = false;
        for equality in &context.system.equalities {
            let column = equality.last_column();
            if column < self.visible && equality.get(column).is_unit() {
                result.all_rows().for_each(|row| row.eliminate(column, equality));
                has_changed = true;
            }
        }
        if has_changed { result.normalized() } else { result }
    }
}

fn extended(tableau: &Tableau, system: &System) -> Result<Tableau> {
    let mut tableau = tableau.clone();
    tableau.add_system(system)?;
    Ok(tableau)
}

/// The indices of the rows, those first that it is best to be rid of.
pub(super) fn by_complexity(rows: &[Row]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.lean_sort_by_cached_key(|&index| (rows[index].variables().count(), rows[index].len()));
    order.reverse();
    order
}
