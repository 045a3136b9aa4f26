//! Piecewise functions with one integer as their value.

use std::slice;

use super::pieces::Pieces;
use crate::{Aff, Comparison, Constraint, Int, Map, MultiAff, Point, Result, Set, Tuple};

/// A partial function with one expression on each of several disjoint sets.
///
/// ```
/// use scoplab_presburger::{Aff, Point, PwAff, Tuple};
///
/// let half = PwAff::new(Tuple::unnamed(["i"]), Aff::dimension(0)).truncating_div(2)?;
/// assert_eq!(half.pieces().len(), 2);
/// assert_eq!(half.evaluate(&Point::new([-7]))?, Some((-3).into()));
/// # Ok::<(), scoplab_presburger::Error>(())
/// ```
#[derive(Clone)]
pub struct PwAff(pub(super) Pieces<Aff>);

impl PwAff {
    /// Defined everywhere.
    pub fn new(domain: Tuple, value: Aff) -> PwAff {
        PwAff::on(Set::universe(domain), value)
    }

    pub fn on(domain: Set, value: Aff) -> PwAff {
        PwAff(Pieces::new(domain.tuple().clone(), [(domain, value)]))
    }

    pub fn empty(domain: Tuple) -> PwAff {
        PwAff(Pieces::new(domain, []))
    }

    pub fn domain_tuple(&self) -> &Tuple {
        &self.0.tuple
    }

    pub fn pieces(&self) -> &[(Set, Aff)] {
        &self.0.list
    }

    pub fn domain(&self) -> Set {
        self.0.domain()
    }

    /// The expression, if all pieces have the same one.
    pub fn as_aff(&self) -> Option<&Aff> {
        match self.pieces() {
            [(_, only)] => Some(only),
            _ => None,
        }
    }

    /// Transforms the expression of each piece.
    pub fn map(&self, transform: impl FnMut(&Aff) -> Aff) -> PwAff {
        PwAff(self.0.map_values(transform))
    }

    pub fn add(&self, other: &PwAff) -> Result<PwAff> {
        self.0.zip(&other.0, |a, b| a + b).map(PwAff)
    }

    pub fn sub(&self, other: &PwAff) -> Result<PwAff> {
        self.0.zip(&other.0, |a, b| a - b).map(PwAff)
    }

    pub fn neg(&self) -> PwAff {
        self.scale(-1)
    }

    pub fn scale(&self, factor: impl Into<Int>) -> PwAff {
        let factor = factor.into();
        self.map(|value| value * &factor)
    }

    /// The divisor must be positive, here and in `modulo`.
    pub fn floor_div(&self, divisor: impl Into<Int>) -> PwAff {
        let divisor = divisor.into();
        self.map(|value| value.floor_div(&divisor))
    }

    pub fn modulo(&self, divisor: impl Into<Int>) -> PwAff {
        let divisor = divisor.into();
        self.map(|value| value.modulo(&divisor))
    }

    /// C's `/`; the divisor is not zero.
    pub fn truncating_div(&self, divisor: impl Into<Int>) -> Result<PwAff> {
        let divisor = divisor.into();
        self.truncating(&divisor.abs(), |_, quotient| quotient * i64::from(divisor.signum()))
    }

    /// C's `%`.
    pub fn truncating_rem(&self, divisor: impl Into<Int>) -> Result<PwAff> {
        let size = divisor.into().abs();
        self.truncating(&size, |value, quotient| value - quotient * &size)
    }

    /// A function of each value and its quotient, rounded towards zero.
    fn truncating(&self, divisor: &Int, result: impl Fn(&Aff, Aff) -> Aff) -> Result<PwAff> {
        let mut pieces = Pieces::new(self.domain_tuple().clone(), []);
        for (set, value) in self.pieces() {
            let (down, up) = (value.floor_div(divisor), value.ceil_div(divisor));
            let negative = set.constrain(&Constraint::non_negative(-value - 1));
            if down == up || negative.is_empty()? {
                pieces.add(set.clone(), result(value, down));
            } else {
                let others = set.constrain(&Constraint::non_negative(value.clone()));
                pieces.add_unless_empty(others, result(value, down))?;
                pieces.add(negative, result(value, up));
            }
        }
        Ok(PwAff(pieces))
    }

    pub fn min(&self, other: &PwAff) -> Result<PwAff> {
        self.0.best_of(&other.0, Comparison::Less).map(PwAff)
    }

    pub fn max(&self, other: &PwAff) -> Result<PwAff> {
        self.0.best_of(&other.0, Comparison::Greater).map(PwAff)
    }

    pub fn select(condition: &Set, then: &PwAff, otherwise: &PwAff) -> Result<PwAff> {
        let otherwise = PwAff(otherwise.0.map_sets(|set| set.subtract(condition))?);
        then.intersect_domain(condition)?.union_disjoint(&otherwise)
    }

    /// The domains must be disjoint.
    pub fn union_disjoint(&self, other: &PwAff) -> Result<PwAff> {
        self.domain_tuple().expect(other.domain_tuple())?;
        let pieces = self.pieces().iter().chain(other.pieces()).cloned();
        Ok(PwAff(Pieces::new(self.domain_tuple().clone(), pieces)))
    }

    /// Where both are defined and the comparison holds.
    pub fn compare(&self, comparison: Comparison, other: &PwAff) -> Result<Set> {
        let mut result = Set::empty(self.domain_tuple().clone());
        self.0.overlay(&other.0, |set, a, b| {
            let cases = comparison.cases(slice::from_ref(a), slice::from_ref(b));
            result = result.union(&set.constrain_any(&cases))?;
            Ok(())
        })?;
        Ok(result)
    }

    pub fn intersect_domain(&self, set: &Set) -> Result<PwAff> {
        self.0.map_sets(|own| own.intersect(set)).map(PwAff)
    }

    pub fn intersect_params(&self, params: &Set) -> Result<PwAff> {
        self.0.map_sets(|own| own.intersect_params(params)).map(PwAff)
    }

    /// The same function within the context. Outside it, the pieces may overlap.
    pub fn gist(&self, context: &Set) -> Result<PwAff> {
        self.0.gist(context).map(PwAff)
    }

    pub fn coalesce(&self) -> Result<PwAff> {
        self.0.coalesce().map(PwAff)
    }

    pub fn pullback(&self, inner: &MultiAff) -> Result<PwAff> {
        self.domain_tuple().expect(inner.range_tuple())?;
        let mut pieces = Pieces::new(inner.domain_tuple().clone(), []);
        for (set, value) in self.pieces() {
            pieces.add_unless_empty(set.preimage(inner)?, value.pullback(inner.outputs()))?;
        }
        Ok(PwAff(pieces))
    }

    /// Adds unused dimensions to the domain.
    pub fn append_dimensions(&self, new: &Tuple) -> PwAff {
        let end = self.domain_tuple().len();
        self.moved(self.domain_tuple().spliced(end..end, new), |set| set.append_dimensions(new))
    }

    pub fn with_domain_tuple(&self, tuple: Tuple) -> PwAff {
        self.moved(tuple.clone(), |set| set.with_tuple(tuple.clone()))
    }

    fn moved(&self, tuple: Tuple, change: impl Fn(&Set) -> Set) -> PwAff {
        let pieces = self.pieces().iter().map(|(set, value)| (change(set), value.clone()));
        PwAff(Pieces::new(tuple, pieces))
    }

    pub fn evaluate(&self, point: &Point) -> Result<Option<Int>> {
        self.0.value_at(point)?.map(|value| value.evaluate(point)).transpose()
    }

    /// `{ x -> [value] }`.
    pub fn to_map(&self) -> Map {
        super::PwMultiAff::from(self).to_map()
    }
}
