//! Conjunctions of affine constraints with local variables: the mathematics of one disjunct.
//!
//! The columns are the constant, the *visible* variables (parameters and dimensions alike) and the
//! *locals*. A local is a *division*, the floor of a quotient of earlier columns, or else an
//! *existential*. A division is a function of the visible variables, so a constraint on it can be
//! negated, and the two bounds that define it are implied rather than stored. No division depends
//! on an existential.

mod affine;
pub(crate) mod coalesce;
mod division;
pub(crate) mod hull;
mod normalize;
mod parametric;
mod project;
mod redundancy;
mod rounding;
mod signs;
mod stride;
mod subtract;

use smallvec::SmallVec;

pub(crate) use division::Division;

use crate::row::Row;
use crate::solver::{System, Tableau};
use crate::{Int, Result, budget};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Conjunction {
    /// The number of columns before the locals.
    pub visible: usize,
    pub locals: Vec<Option<Division>>,
    pub system: System,
}

/// For each column of one conjunction, a column of another.
pub(crate) type Columns = SmallVec<[usize; 24]>;

/// What the columns of one conjunction stand for in another.
pub(crate) enum Images {
    Columns(Columns),
    Rows(Vec<Row>),
}

impl Images {
    pub fn identity(width: usize) -> Images {
        Images::Columns((0..width).collect())
    }

    fn of(&self, row: &Row) -> Row {
        match self {
            Images::Columns(targets) => row.remapped(targets),
            Images::Rows(images) => row.composed(images),
        }
    }

    fn push(&mut self, image: Row) {
        match self {
            Images::Columns(targets) if image == Row::unit(image.last_column()) => {
                targets.push(image.last_column());
            }
            Images::Columns(targets) => {
                let earlier = targets.iter().map(|&column| Row::unit(column));
                *self = Images::Rows(earlier.chain([image]).collect());
            }
            Images::Rows(images) => images.push(image),
        }
    }
}

impl Conjunction {
    pub fn universe(visible: usize) -> Conjunction {
        Conjunction { visible, locals: Vec::new(), system: System::default() }
    }

    pub fn empty(visible: usize) -> Conjunction {
        let mut empty = Conjunction::universe(visible);
        empty.system.inequalities.push(Row::constant(Int::from(-1)));
        empty
    }

    /// Without constraints, and with some existentials.
    pub fn with_existentials(visible: usize, count: usize) -> Conjunction {
        Conjunction { locals: vec![None; count], ..Conjunction::universe(visible) }
    }

    pub fn width(&self) -> usize {
        self.visible + self.locals.len()
    }

    pub fn is_plainly_empty(&self) -> bool {
        self.system.inequalities.first().is_some_and(|row| row.is_constant() && row.sign(0) < 0)
    }

    pub fn is_plainly_universe(&self) -> bool {
        self.system.len() == 0
    }

    pub fn has_existentials(&self) -> bool {
        self.locals.iter().any(Option::is_none)
    }

    pub fn is_existential(&self, column: usize) -> bool {
        column >= self.visible && self.locals[column - self.visible].is_none()
    }

    fn involves_existential(&self, row: &Row) -> bool {
        (self.visible..row.len()).any(|column| row.involves(column) && self.is_existential(column))
    }

    pub fn involves(&self, column: usize) -> bool {
        let numerators = self.divisions().map(|(_, division)| &division.numerator);
        self.system.rows().chain(numerators).any(|row| row.involves(column))
    }

    /// The constraints and the numerators of the divisions.
    fn all_rows(&mut self) -> impl Iterator<Item = &mut Row> {
        let numerators = self.locals.iter_mut().flatten().map(|division| &mut division.numerator);
        self.system.rows_mut().chain(numerators)
    }

    /// Takes over the locals of another conjunction, and returns its constraints in these columns.
    pub fn import(&mut self, other: &Conjunction, images: Images) -> System {
        let mut system = System::default();
        self.import_into(&mut system, other, images);
        system
    }

    /// Makes room to absorb two others.
    pub fn reserve_for(&mut self, first: &Conjunction, second: &Conjunction) {
        let (a, b) = (&first.system, &second.system);
        self.system.equalities.reserve_exact(a.equalities.len() + b.equalities.len());
        self.system.inequalities.reserve_exact(a.inequalities.len() + b.inequalities.len());
    }

    /// Adds the constraints of another conjunction.
    pub fn absorb(&mut self, other: &Conjunction, images: Images) {
        let mut system = std::mem::take(&mut self.system);
        self.import_into(&mut system, other, images);
        self.system = system;
    }

    fn import_into(&mut self, system: &mut System, other: &Conjunction, mut images: Images) {
        budget::charge(8 + 3 * (other.system.len() + other.locals.len()));
        for local in &other.locals {
            let division = local.as_ref().map(|Division { numerator, denominator }| Division {
                numerator: images.of(numerator),
                denominator: denominator.clone(),
            });
            images.push(match division {
                Some(known) if !self.involves_existential(&known.numerator) => self.floor(known),
                unknown => {
                    let column = self.width();
                    self.locals.push(None);
                    system.inequalities.extend(unknown.iter().flat_map(|d| d.bounds(column)));
                    Row::unit(column)
                }
            });
        }
        system.equalities.extend(other.system.equalities.iter().map(|row| images.of(row)));
        system.inequalities.extend(other.system.inequalities.iter().map(|row| images.of(row)));
    }

    /// The intersection with a conjunction in the same visible columns, in normal form.
    pub fn intersect(&self, other: &Conjunction) -> Conjunction {
        let mut both = self.clone();
        both.absorb(other, Images::identity(self.visible));
        both.normalized()
    }

    pub fn tableau(&self) -> Result<Tableau> {
        self.tableau_of(&self.system)
    }

    /// The tableau of other constraints on these columns.
    fn tableau_of(&self, system: &System) -> Result<Tableau> {
        let mut tableau = Tableau::new(self.width(), system)?;
        self.bound_divisions(&mut tableau, 0)?;
        Ok(tableau)
    }

    /// Tells a tableau what the divisions from a column on are.
    pub fn bound_divisions(&self, tableau: &mut Tableau, first: usize) -> Result<()> {
        tableau.widen(self.width());
        for (column, division) in self.divisions().filter(|(column, _)| *column >= first) {
            for bound in division.bounds(column) {
                tableau.add_inequality(&bound)?;
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> Result<bool> {
        budget::spend(1)?;
        let tableau = match self.signs().map(|signs| signs.core()) {
            _ if self.is_plainly_empty() => return Ok(true),
            None => self.tableau()?,
            Some(0) => return Ok(false),
            Some(core) => {
                let mut system = System::default();
                let members =
                    self.system.constraints().enumerate().filter(|(k, _)| core & 1 << k != 0);
                members.for_each(|(_, (row, is_equality))| system.push(row.clone(), is_equality));
                self.tableau_of(&system)?
            }
        };
        Ok(!tableau.has_integer_point()?)
    }

    /// Whether the values of the visible columns satisfy the constraints.
    pub fn contains(&self, point: &Row) -> Result<bool> {
        if self.has_existentials() {
            let mut fixed = Conjunction::universe(1);
            let values = (0..self.visible).map(|column| Row::constant(point.get(column)));
            fixed.absorb(self, Images::Rows(values.collect()));
            return Ok(!fixed.normalized().is_empty()?);
        }
        budget::spend(2 * self.system.len() as u64)?;
        let mut point = point.clone();
        for (column, Division { numerator, denominator }) in self.divisions() {
            point.set(column, numerator.dot(&point).floor_div(denominator));
        }
        Ok(self.system.equalities.iter().all(|row| row.dot(&point).is_zero())
            && self.system.inequalities.iter().all(|row| !row.dot(&point).is_negative()))
    }
}
