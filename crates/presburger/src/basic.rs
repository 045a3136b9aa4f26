//! Sets and maps that are a single conjunction.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

use crate::conjunction::Conjunction;
use crate::row::Row;
use crate::solver::Tableau;
use crate::space::Space;
use crate::{Cone, Constraint, Kind, MapKind, Name, Relation, Result, SetKind, Tuple, trace};

/// A conjunction of quasi-affine constraints.
///
/// ```
/// use scoplab_presburger::{Aff, BasicSet, Constraint};
///
/// let even: BasicSet = "{ [i] : i mod 2 = 0 and i > 0 }".parse()?;
/// assert!(even.implies(&Constraint::non_negative(Aff::dimension(0) - 2))?);
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct Basic<K: Kind> {
    pub(crate) space: Space,
    /// Has no existentials.
    pub(crate) part: Conjunction,
    /// Kept because one set tends to be asked many questions.
    tableau: OnceLock<Box<Tableau>>,
    kind: PhantomData<K>,
}

pub type BasicSet = Basic<SetKind>;
pub type BasicMap = Basic<MapKind>;

impl<K: Kind> Basic<K> {
    pub(crate) fn new(space: Space, part: Conjunction) -> Self {
        Basic { space, part, tableau: OnceLock::new(), kind: PhantomData }
    }

    fn with_part(&self, part: Conjunction) -> Self {
        Basic::new(self.space.clone(), part)
    }

    /// From a relation of one disjunct at most.
    pub(crate) fn of(relation: Relation<K>) -> Self {
        let (space, mut parts) = relation.into_parts();
        let part = parts.pop().unwrap_or_else(|| Conjunction::empty(space.width()));
        Basic::new(space, part)
    }

    fn tableau(&self) -> Result<&Tableau> {
        if let Some(tableau) = self.tableau.get() {
            return Ok(tableau);
        }
        let tableau = Box::new(self.part.tableau()?);
        Ok(self.tableau.get_or_init(|| tableau))
    }

    pub fn parameters(&self) -> &[Name] {
        &self.space.parameters
    }

    pub fn dimension_count(&self) -> usize {
        self.space.dimension_count()
    }

    /// Equalities first; existentials are floor terms. An evidently empty set gives `-1 >= 0`.
    pub fn constraints(&self) -> Vec<Constraint> {
        self.part.constraints(self.parameters())
    }

    pub fn constrain(&self, constraint: &Constraint) -> Self {
        Basic::of(self.to_relation().constrain(constraint))
    }

    pub fn intersect(&self, other: &Self) -> Result<Self> {
        self.to_relation().intersect(&other.to_relation()).map(Basic::of)
    }

    pub fn is_empty(&self) -> Result<bool> {
        let _trace = trace::operation::<K>("is_empty", &[self]);
        self.part.is_empty()
    }

    pub fn is_plainly_universe(&self) -> bool {
        self.part.is_plainly_universe()
    }

    pub fn implies(&self, constraint: &Constraint) -> Result<bool> {
        let mut space = self.space.clone();
        space.declare_those_of([&constraint.expression]);
        if space.width() > self.space.width() {
            return Basic::of(self.to_relation().aligned(&space).into_owned()).implies(constraint);
        }
        let mut frame = Conjunction::universe(self.part.visible);
        frame.locals.clone_from(&self.part.locals);
        let row = frame.row_of(&constraint.expression, self.parameters());
        let mut tableau = self.tableau()?.clone();
        frame.bound_divisions(&mut tableau, self.part.width())?;
        if constraint.is_equality && tableau.admits(&row.shifted(-1))? {
            return Ok(false);
        }
        let mut violation = row.complement();
        violation.tighten();
        tableau.add_inequality(&violation)?;
        Ok(!tableau.has_integer_point()?)
    }

    pub fn gist(&self, context: &Self) -> Result<Self> {
        self.to_relation().gist(&context.to_relation()).map(Basic::of)
    }

    pub fn remove_redundancies(&self) -> Result<Self> {
        self.to_relation().remove_redundancies().map(Basic::of)
    }

    pub fn detect_equalities(&self) -> Result<Self> {
        self.to_relation().detect_equalities().map(Basic::of)
    }

    /// A superset that does not constrain these dimensions, which stay in the tuple (Fourier-Motzkin).
    pub fn eliminate_approximately(&self, dimensions: Range<usize>) -> Result<Self> {
        assert!(dimensions.end <= self.dimension_count(), "there is no such dimension");
        let columns = self.space.column(dimensions.start)..self.space.column(dimensions.end);
        let mut part = self.part.hiding(columns).relaxed()?;
        part.remove_redundancies()?;
        Ok(self.with_part(part))
    }

    /// A superset without floor terms.
    pub fn drop_floors_approximately(&self) -> Result<Self> {
        Ok(self.with_part(self.part.without_locals()?))
    }

    /// The affine forms that are non-negative on the rational relaxation (floors are dropped first).
    pub fn farkas_dual(&self) -> Result<Cone> {
        let generators = self.part.generators()?;
        let dense = |rows: &[Row]| {
            rows.iter().map(|row| (0..self.space.width()).map(|k| row.get(k)).collect()).collect()
        };
        Ok(Cone {
            parameters: self.parameters().to_vec(),
            equalities: dense(&generators.equalities),
            inequalities: dense(&generators.inequalities),
        })
    }

    pub fn to_relation(&self) -> Relation<K> {
        Relation::new(self.space.clone(), [self.part.clone()])
    }
}

impl BasicSet {
    pub fn universe(tuple: Tuple) -> BasicSet {
        BasicSet::from_constraints(tuple, [])
    }

    pub fn from_constraints(
        tuple: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> BasicSet {
        Basic::of(Relation::<SetKind>::from_constraints(tuple, constraints))
    }

    pub fn tuple(&self) -> &Tuple {
        &self.space.range
    }
}

impl BasicMap {
    pub fn universe(domain: Tuple, range: Tuple) -> BasicMap {
        BasicMap::from_constraints(domain, range, [])
    }

    pub fn from_constraints(
        domain: Tuple,
        range: Tuple,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> BasicMap {
        Basic::of(Relation::<MapKind>::from_constraints(domain, range, constraints))
    }

    pub fn domain_tuple(&self) -> &Tuple {
        &self.space.domain
    }

    pub fn range_tuple(&self) -> &Tuple {
        &self.space.range
    }
}

impl<K: Kind> From<Basic<K>> for Relation<K> {
    fn from(basic: Basic<K>) -> Self {
        Relation::new(basic.space, [basic.part])
    }
}
