//! Estimates of trip counts, as functions of one size that bounds every parameter.

use std::cell::RefCell;
use std::collections::BTreeMap;

use scoplab_polyhedral::model::{Model, Statement, StatementId};
use scoplab_presburger::{Aff, Constraint, Optimum, Result, Set};

/// The least size that is looked at.
pub const SMALL: i64 = 16;

/// The number of values of an expression, at the nominal size and at a small one.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    large: f64,
    small: f64,
}

impl Extent {
    pub fn at(self, size: i64) -> f64 {
        self.large.min(self.small * size as f64 / SMALL as f64)
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.large == self.small).then_some(self.large as i64)
    }
}

/// The points of a box.
#[derive(Clone, Debug, Default)]
pub struct Count(pub Vec<Extent>);

impl Count {
    pub fn at(&self, size: i64) -> f64 {
        self.0.iter().map(|extent| extent.at(size)).product()
    }
}

type Interval = Option<(f64, f64)>;

pub struct Sizes {
    /// Large enough for a GPU, and small enough for its memory.
    pub nominal: i64,
    /// For each statement, at the nominal size and at the small one.
    domains: Vec<[Set; 2]>,
    known: RefCell<BTreeMap<(StatementId, Aff), [Interval; 2]>>,
}

impl Sizes {
    pub fn new(model: &Model) -> Result<Sizes> {
        let nominal = match model.statements.iter().map(Statement::depth).max() {
            None | Some(..=1) => 1 << 24,
            Some(2) => 4096,
            Some(3) => 1024,
            Some(_) => 128,
        };
        let context = model.context.unshifted_simple_hull()?.to_relation();
        let mut domains = Vec::new();
        for statement in &model.statements {
            let domain = statement.domain.intersect_params(&context)?;
            domains.push([up_to(&domain, nominal)?, up_to(&domain, SMALL)?]);
        }
        Ok(Sizes { nominal, domains, known: RefCell::default() })
    }

    /// Of the values that some statements give, taken together.
    pub fn extent(&self, values: &mut dyn Iterator<Item = (StatementId, Aff)>) -> Result<Extent> {
        let mut hulls: [Interval; 2] = [None; 2];
        for key in values {
            if !self.known.borrow().contains_key(&key) {
                let [large, small] = &self.domains[key.0.0];
                let found = [interval(large, &key.1)?, interval(small, &key.1)?];
                self.known.borrow_mut().insert(key.clone(), found);
            }
            for (hull, own) in hulls.iter_mut().zip(self.known.borrow()[&key]) {
                *hull = hull.iter().copied().chain(own).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            }
        }
        let [large, small] = hulls.map(|hull| hull.map(|(least, most)| most - least + 1.0));
        let large = large.unwrap_or(1.0);
        Ok(Extent { large, small: small.unwrap_or(large) })
    }

    pub fn count(&self, statement: StatementId, values: &[Aff]) -> Result<Count> {
        let extent = |value: &Aff| self.extent(&mut [(statement, value.clone())].into_iter());
        values.iter().map(extent).collect::<Result<_>>().map(Count)
    }
}

/// The instances at parameters from 0 to `size`, or else from `-size`.
fn up_to(domain: &Set, size: i64) -> Result<Set> {
    let from = |least: i64| {
        domain.parameters().iter().map(|name| Aff::parameter(name)).fold(
            domain.clone(),
            |domain, parameter| {
                let below = domain.constrain(&Constraint::non_negative(-&parameter + size));
                below.constrain(&Constraint::non_negative(parameter - least))
            },
        )
    };
    let natural = from(0);
    Ok(if natural.is_empty()? { from(-size) } else { natural })
}

fn interval(domain: &Set, value: &Aff) -> Result<Interval> {
    Ok(constant_range(domain, value)?.map(|(least, most)| (least as f64, most as f64)))
}

/// The least and the greatest value, if constants bound it and the set has a point.
pub fn constant_range(set: &Set, value: &Aff) -> Result<Option<(i64, i64)>> {
    let small = |optimum| match optimum {
        Optimum::<scoplab_presburger::Int>::Value(value) => value.to_i64(),
        Optimum::Empty | Optimum::Unbounded => None,
    };
    Ok(small(set.minimum(value)?).zip(small(set.maximum(value)?)))
}
