//! Single conjunctions that contain a union. All parts have the same visible columns.

use super::{Conjunction, Images};
use crate::row::Row;
use crate::solver::{System, Tableau, cone};
use crate::{Int, Optimum, Result};

/// The equalities on the first `width` columns that hold at all integer points of the tableaus
/// (Karr's method); None if there is no such point.
fn common_equalities(tableaus: &[Tableau], width: usize) -> Result<Option<Vec<Row>>> {
    // Before the first point everything holds, `1 = 0` too.
    let mut equalities: Vec<Row> = (0..width).map(Row::unit).collect();
    for tableau in tableaus {
        let mut proven = 0;
        let mut point = tableau.integer_point()?;
        let has_points = point.is_some();
        while has_points && proven < equalities.len() {
            if let Some(point) = &point {
                admit(&mut equalities, point);
            }
            let Some(equality) = equalities.get(proven) else { break };
            point = match tableau.with(&equality.shifted(-1))?.integer_point()? {
                None => tableau.with(&equality.complement())?.integer_point()?,
                above => above,
            };
            proven += usize::from(point.is_none());
        }
    }
    Ok((equalities.len() < width).then_some(equalities))
}

/// Keeps those combinations of the equalities that hold at a point.
fn admit(equalities: &mut Vec<Row>, point: &Row) {
    let Some(index) = equalities.iter().position(|row| !row.dot(point).is_zero()) else { return };
    let violated = equalities.remove(index);
    for row in &mut equalities[index..] {
        row.combine(&violated.dot(point), &-row.dot(point), &violated);
        row.reduce();
    }
}

impl Conjunction {
    /// With all equalities that hold at its integer points; None if there are no such points.
    pub fn with_all_equalities(&self) -> Result<Option<Conjunction>> {
        let equalities = common_equalities(&[self.tableau()?], self.width())?;
        Ok(equalities.map(|equalities| {
            let mut result = self.clone();
            result.system.equalities.extend(equalities);
            result.normalized()
        }))
    }

    /// The lines, rays and vertices of the rational relaxation; column 0 is zero on the first two.
    pub fn generators(&self) -> Result<System> {
        let mut system = self.without_locals()?.system;
        system.inequalities.insert(0, Row::unit(0));
        let generators = cone::dual(self.visible, &system)?;
        let has_vertex = generators.inequalities.iter().any(|ray| ray.involves(0));
        Ok(if has_vertex { generators } else { System::default() })
    }
}

/// The divisions of all parts, and the constraints of each in those columns.
fn align(visible: usize, parts: &[Conjunction]) -> (Conjunction, Vec<System>) {
    let mut frame = Conjunction::universe(visible);
    let systems = parts.iter().map(|part| frame.import(part, Images::identity(visible))).collect();
    (frame, systems)
}

fn tableaus(frame: &Conjunction, systems: &[System]) -> Result<Vec<Tableau>> {
    systems.iter().map(|system| frame.tableau_of(system)).collect()
}

fn finished(hull: Conjunction) -> Result<Conjunction> {
    let visible = hull.visible;
    Ok(hull.normalized().tidied()?.unwrap_or_else(|| Conjunction::empty(visible)))
}

/// The congruences of the parts stay where they hold on all. No part has existentials.
pub(crate) fn affine_hull(visible: usize, parts: &[Conjunction]) -> Result<Conjunction> {
    let (mut hull, systems) = align(visible, parts);
    let tableaus = tableaus(&hull, &systems)?;
    let Some(equalities) = common_equalities(&tableaus, visible)? else {
        return Ok(Conjunction::empty(visible));
    };
    hull.system.equalities = equalities;
    let congruences = systems.iter().flat_map(|system| &system.equalities);
    for row in congruences.filter(|row| row.len() > visible) {
        if holds_on_all(&tableaus, row)? && holds_on_all(&tableaus, &row.negated())? {
            hull.system.equalities.push(row.clone());
        }
    }
    finished(hull)
}

fn holds_on_all(tableaus: &[Tableau], row: &Row) -> Result<bool> {
    for tableau in tableaus {
        if tableau.admits(&row.complement())? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn distinct_half_spaces(systems: &[System]) -> Vec<Row> {
    let mut rows = Vec::new();
    for row in systems.iter().flat_map(System::half_spaces) {
        if !rows.contains(&row) {
            rows.push(row);
        }
    }
    rows
}

/// No part has existentials.
pub(crate) fn unshifted_simple_hull(visible: usize, parts: &[Conjunction]) -> Result<Conjunction> {
    match parts {
        [] => return Ok(Conjunction::empty(visible)),
        [only] => return Ok(only.clone()),
        _ => {}
    }
    let (mut hull, systems) = align(visible, parts);
    let tableaus = tableaus(&hull, &systems)?;
    for row in distinct_half_spaces(&systems) {
        if holds_on_all(&tableaus, &row)? {
            hull.system.inequalities.push(row);
        }
    }
    finished(hull)
}

/// No part has existentials.
pub(crate) fn simple_hull(visible: usize, parts: &[Conjunction]) -> Result<Conjunction> {
    if parts.len() < 2 {
        return unshifted_simple_hull(visible, parts);
    }
    let (mut hull, systems) = align(visible, parts);
    let mut tableaus = tableaus(&hull, &systems)?;
    'rows: for row in distinct_half_spaces(&systems) {
        let mut least = Int::ZERO;
        for tableau in &mut tableaus {
            match tableau.integer_minimum(&row)? {
                Optimum::Empty => {}
                Optimum::Unbounded => continue 'rows,
                Optimum::Value(value) => least = least.min(value),
            }
        }
        hull.system.inequalities.push(row.shifted(-least));
    }
    finished(hull.intersect(&affine_hull(visible, parts)?))
}

/// The closed convex hull of the rational relaxations of those parts that have integer points.
pub(crate) fn convex_hull(visible: usize, parts: &[Conjunction]) -> Result<Conjunction> {
    let mut all = System::default();
    for part in parts {
        if !part.is_empty()? {
            let generators = part.generators()?;
            all.equalities.extend(generators.equalities);
            all.inequalities.extend(generators.inequalities);
        }
    }
    finished(Conjunction { system: cone::dual(visible, &all)?, ..Conjunction::universe(visible) })
}
