//! Exact counts at some sizes, with the formulas that hold around those.

use scoplab_polyhedral::model::{ArrayId, Model, StatementId};
use scoplab_presburger::{
    Error, Int, Map, Point, Polynomial, Rational, Result, Set, Tuple, budget,
};

use crate::{formula, sizes};

/// For one number, and for one formula, which can take many more.
const NUMBER_STEPS: u64 = 3_000_000;
const FORMULA_STEPS: u64 = 150_000;

/// Why there is no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    OutOfSteps,
    /// The model knows no bound, as for a subscript that is data.
    Unbounded,
}

impl From<Error> for Unknown {
    fn from(error: Error) -> Unknown {
        if error == Error::Exhausted { Unknown::OutOfSteps } else { Unknown::Unbounded }
    }
}

#[derive(Clone, Debug)]
pub struct Count {
    pub value: Result<Int, Unknown>,
    /// Otherwise the value is an upper bound.
    pub is_exact: bool,
    /// With the set on which it holds; `None` if it takes too many steps.
    formula: Option<(Polynomial, Set)>,
}

impl Count {
    pub fn zero(tuple: &Tuple) -> Count {
        let formula = Some((Polynomial::default(), Set::universe(tuple.clone())));
        Count { value: Ok(Int::ZERO), is_exact: true, formula }
    }

    /// Of the outputs for one input, at the sizes of the same point.
    pub(crate) fn of(map: &Map, point: &Point, wants_formula: bool) -> Count {
        let symbolic = || -> Result<_> {
            let count = map.count()?;
            Ok(match count.piece_at(point)? {
                Some((set, value)) => (value.finite()?.clone(), set.clone()),
                None => (
                    Polynomial::default(),
                    Set::universe(map.domain_tuple().clone()).singleton(point),
                ),
            })
        };
        let formula = wants_formula.then(|| budget::limit(FORMULA_STEPS, symbolic).ok()).flatten();
        let value = budget::limit(NUMBER_STEPS, || match &formula {
            Some((value, _)) => value.evaluate(point),
            None => {
                let inputs = point.coordinates.iter().enumerate();
                let one =
                    inputs.fold(sizes::at(map, point), |all, (k, it)| all.fix_dimension(k, it));
                one.range().count()?.evaluate(&Point::default())
            }
        });
        Count {
            value: value.map(|it| it.numerator().clone()).map_err(Unknown::from),
            is_exact: true,
            formula,
        }
    }

    /// Adds a multiple of another count with the same inputs.
    pub fn add(&mut self, times: u32, other: &Count) {
        if times == 0 {
            return;
        }
        self.value =
            self.value.clone().and_then(|own| Ok(own + other.value.clone()? * i64::from(times)));
        self.is_exact &= other.is_exact;
        self.formula = self.formula.take().zip(other.formula.as_ref()).and_then(|(own, theirs)| {
            let sum = &own.0 + &theirs.0.scaled(&Rational::new(times, 1));
            Some((sum, own.1.intersect(&theirs.1).ok()?))
        });
    }

    pub fn times(&self, factor: u32) -> Count {
        let mut product =
            Count::zero(self.formula.as_ref().map_or(&Tuple::none(), |it| it.1.tuple()));
        product.add(factor, self);
        product
    }

    /// Infinite where it is not known.
    pub fn to_f64(&self) -> f64 {
        self.value.clone().map_or(f64::INFINITY, |it| Rational::from(it).to_f64())
    }

    pub(crate) fn has_formula(&self) -> bool {
        self.formula.is_some()
    }

    pub fn formula(&self) -> Option<String> {
        let (value, set) = self.formula.as_ref()?;
        budget::limit(FORMULA_STEPS, || formula::text(value, set.tuple())).ok()
    }

    /// Where the formula holds, in isl's notation; `None` if it does everywhere.
    pub fn condition(&self) -> Option<String> {
        let set = budget::limit(FORMULA_STEPS, || self.formula.as_ref()?.1.coalesce().ok())?;
        let text = set.to_string();
        let condition = text.split_once(" : ")?.1.strip_suffix(" }")?;
        // A dimension that the tuple fixes would be missing.
        let is_whole = text.contains(&format!("{} :", set.tuple())) && !condition.contains(';');
        Some(if is_whole { condition.to_owned() } else { text })
    }
}

fn from_nothing(set: &Set) -> Map {
    set.split(Tuple::none(), set.tuple().clone())
}

pub fn instances(
    model: &Model,
    statement: StatementId,
    sizes: &Point,
    wants_formula: bool,
) -> Count {
    Count::of(&from_nothing(&model[statement].domain), sizes, wants_formula)
}

/// The number of elements of an array that are read or written.
pub fn footprint(model: &Model, array: ArrayId, sizes: &Point) -> Count {
    let statements = model.statement_ids().map(|id| (id, from_nothing(&model[id].domain)));
    match touched(model, array, &Vec::from_iter(statements)) {
        Ok(Some((elements, is_exact))) => Count { is_exact, ..Count::of(&elements, sizes, true) },
        Ok(None) => Count::zero(&Tuple::none()),
        Err(error) => Count { value: Err(error.into()), is_exact: true, formula: None },
    }
}

/// From the inputs of maps to instances, to the elements of an array that those may touch; and
/// whether they touch all of them. `None` if there is no access.
pub(crate) fn touched(
    model: &Model,
    array: ArrayId,
    instances: &[(StatementId, Map)],
) -> Result<Option<(Map, bool)>> {
    let (mut all, mut certain) = (None::<Map>, None::<Map>);
    let mut is_exact = true;
    let add = |all: &mut Option<Map>, own: &Map| -> Result<()> {
        *all = Some(all.take().map_or(Ok(own.clone()), |all| all.union(own))?);
        Ok(())
    };
    for (statement, map) in instances {
        for access in model[*statement].accesses.iter().filter(|it| it.array == array) {
            let own = map.apply_range(&access.relation)?;
            add(&mut all, &own)?;
            match !access.conditional && crate::layout::is_regular(access)? {
                true => add(&mut certain, &own)?,
                false => is_exact = false,
            }
        }
    }
    if let (false, Some(all), Some(certain)) = (is_exact, &all, &certain) {
        is_exact = all.is_subset(certain)?;
    }
    Ok(all.map(|all| (all, is_exact)))
}
