//! Membership, samples and enumeration.

use scoplab_lean::LeanSort;

use super::{Kind, Relation, try_all};
use crate::row::Row;
use crate::solver::Tableau;
use crate::{Aff, Constraint, Error, Int, Point, Result, budget};

impl<K: Kind> Relation<K> {
    pub fn contains(&self, point: &Point) -> Result<bool> {
        assert_eq!(point.coordinates.len(), self.dimension_count(), "the point does not fit");
        let mut values = vec![Int::ONE];
        for name in self.parameters() {
            values.push(match point.parameter(name) {
                Some(value) => value.clone(),
                None if self.involves_parameter(name) => {
                    return Err(Error::UnfixedParameter(name.clone()));
                }
                None => Int::ZERO,
            });
        }
        let row = values.into_iter().chain(point.coordinates.iter().cloned()).collect();
        Ok(!try_all(self.parts(), |part| Ok(!part.contains(&row)?))?)
    }

    /// Some element, with values for the parameters.
    pub fn sample(&self) -> Result<Option<Point>> {
        for part in self.parts() {
            if let Some(row) = part.tableau()?.integer_point()? {
                return Ok(Some(self.point_of(&row)));
            }
        }
        Ok(None)
    }

    /// The first of the expressions that is not zero on all elements, and an element that shows it.
    ///
    /// ```
    /// use scoplab_presburger::{Aff, Set};
    ///
    /// let set: Set = "{ [i, j] : 0 <= 3i - j <= 2 and 3 <= j <= 5 and j mod 2 = 1 }".parse()?;
    /// let j = Aff::dimension(1);
    /// let (first, point) = set.first_nonzero(&[j.modulo(2) - 1, j - 3])?.unwrap();
    /// assert_eq!((first, point.coordinates[1].clone()), (1, 5.into()));
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn first_nonzero(&self, expressions: &[Aff]) -> Result<Option<(usize, Point)>> {
        let mut space = self.space.clone();
        space.declare_those_of(expressions);
        let (all, mut first) = (self.aligned(&space), None);
        for part in all.parts() {
            let (mut part, mut tableau) = (part.clone(), None);
            let count = first.as_ref().map_or(expressions.len(), |(count, _)| *count);
            'expressions: for (position, expression) in expressions[..count].iter().enumerate() {
                let (width, mut row) = (part.width(), part.row_of(expression, &space.parameters));
                for equality in &part.system.equalities {
                    row.eliminate(equality.last_column(), equality);
                }
                let tableau = match &mut tableau {
                    Some(tableau) => part.bound_divisions(tableau, width).map(|()| tableau)?,
                    None if row.is_zero() => continue,
                    None => tableau.insert(part.tableau()?),
                };
                row.reduce();
                for side in [row.negated(), row] {
                    if !tableau.implies(&side)?
                        && let Some(found) = tableau.with(&side.complement())?.integer_point()?
                    {
                        first = Some((position, all.point_of(&found)));
                        break 'expressions;
                    }
                }
            }
        }
        Ok(first)
    }

    /// The relation in this space that holds just that point.
    pub fn singleton(&self, point: &Point) -> Self {
        let parameters = point.parameters.iter().map(|(name, value)| Aff::parameter(name) - value);
        let coordinates = point.coordinates.iter().enumerate();
        let all = parameters.chain(coordinates.map(|(k, value)| Aff::dimension(k) - value));
        Relation::from_cases(self.space.clone(), &[all.map(Constraint::zero).collect()])
    }

    fn point_of(&self, row: &Row) -> Point {
        let parameters = self.parameters().iter().cloned().zip((1..).map(|k| row.get(k)));
        let coordinates = (self.space.column(0)..self.space.width()).map(|k| row.get(k));
        Point { parameters: parameters.collect(), coordinates: coordinates.collect() }
    }

    /// All points in lexicographic order; parameters must be bounded too.
    ///
    /// ```
    /// use scoplab_presburger::{Point, Set};
    ///
    /// let set: Set = "{ [i, j] : 3i + 5j = 30 and i, j > 0 }".parse()?;
    /// assert_eq!(set.points()?, [Point::new([5, 3])]);
    /// # Ok::<(), scoplab_presburger::Error>(())
    /// ```
    pub fn points(&self) -> Result<Vec<Point>> {
        let mut points = Vec::new();
        for part in self.parts() {
            let mut found = |row: &Row| points.push(self.point_of(row));
            scan(part.tableau()?, 1, part.visible, &mut Row::unit(0), &mut found)?;
        }
        if self.parts.len() > 1 {
            points.lean_sort();
            points.dedup();
        }
        Ok(points)
    }
}

/// Visits the integer points whose columns before `column` are those of `point`.
fn scan(
    mut tableau: Tableau,
    column: usize,
    visible: usize,
    point: &mut Row,
    found: &mut dyn FnMut(&Row),
) -> Result<()> {
    if !tableau.has_integer_point()? {
        return Ok(());
    } else if column == visible {
        found(point);
        return Ok(());
    }
    let variable = Row::unit(column);
    let (mut value, last) = tableau.range(&variable)?.ok_or(Error::Unbounded)?;
    let is_interval = column + 1 == tableau.width();
    while value <= last {
        budget::spend(16)?;
        point.set(column, value.clone());
        if is_interval {
            found(point);
        } else {
            let mut slice = tableau.clone();
            slice.add_equality(&variable.shifted(-&value))?;
            scan(slice, column + 1, visible, point, found)?;
        }
        value = value + 1;
    }
    Ok(())
}
