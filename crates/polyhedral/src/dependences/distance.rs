//! Distance and direction vectors: how far a dependence reaches in each loop.
//!
//! A distance in a source loop counts its iterations: it is the difference of the two values of the
//! iterator, divided by the loop's step. So it is positive wherever the sink is in a later one.

use std::fmt;

use scoplab_presburger::{Aff, Comparison, Map, Optimum, Result};

use super::Dependence;
use super::pairs::difference;
use crate::model::Model;

/// The least and the greatest distance in one loop; `None` where no constant bounds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distance {
    pub least: Option<i64>,
    pub greatest: Option<i64>,
}

/// How the source's iteration compares with the sink's: `Less` is forwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Less,
    LessEqual,
    Equal,
    GreaterEqual,
    Greater,
    Any,
}

impl Distance {
    pub const ZERO: Distance = Distance::exactly(0);

    pub const fn exactly(value: i64) -> Distance {
        Distance { least: Some(value), greatest: Some(value) }
    }

    /// The values of an expression on a relation that is not empty.
    pub fn of(relation: &Map, expression: &Aff) -> Result<Distance> {
        let bound = |optimum: Optimum| match optimum {
            Optimum::Value(value) => value.to_i64(),
            Optimum::Empty | Optimum::Unbounded => None,
        };
        let least = bound(relation.minimum(expression)?);
        Ok(Distance { least, greatest: bound(relation.maximum(expression)?) })
    }

    pub fn as_constant(self) -> Option<i64> {
        self.least.filter(|_| self.least == self.greatest)
    }

    pub fn is_bounded(self) -> bool {
        self.least.is_some() && self.greatest.is_some()
    }

    /// The least range that holds both.
    pub fn hull(self, other: Distance) -> Distance {
        Distance {
            least: self.least.zip(other.least).map(|(a, b)| a.min(b)),
            greatest: self.greatest.zip(other.greatest).map(|(a, b)| a.max(b)),
        }
    }

    /// In units of a positive stride. A distance that is no whole number of them keeps its sign.
    fn in_units_of(self, stride: i64) -> Distance {
        let Distance { least, greatest } = self;
        match least.iter().chain(&greatest).all(|bound| bound % stride == 0) {
            true => Distance {
                least: least.map(|bound| bound / stride),
                greatest: greatest.map(|bound| bound / stride),
            },
            false => Distance {
                least: least.filter(|&bound| bound >= 0).map(i64::signum),
                greatest: greatest.filter(|&bound| bound <= 0).map(i64::signum),
            },
        }
    }

    pub fn direction(self) -> Direction {
        match (self.least, self.greatest) {
            (Some(0), Some(0)) => Direction::Equal,
            (Some(1..), _) => Direction::Less,
            (Some(0), _) => Direction::LessEqual,
            (_, Some(..0)) => Direction::Greater,
            (_, Some(0)) => Direction::GreaterEqual,
            _ => Direction::Any,
        }
    }
}

/// A constant, or else its sign as textbooks write it: `+`, `0+`, `-`, `0-` or `*`.
impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(constant) = self.as_constant() {
            return write!(f, "{constant}");
        }
        f.write_str(match self.direction() {
            Direction::Less => "+",
            Direction::LessEqual => "0+",
            Direction::GreaterEqual => "0-",
            Direction::Greater => "-",
            Direction::Equal | Direction::Any => "*",
        })
    }
}

impl Direction {
    pub fn as_str(self) -> &'static str {
        match self {
            Direction::Less => "<",
            Direction::LessEqual => "<=",
            Direction::Equal => "=",
            Direction::GreaterEqual => ">=",
            Direction::Greater => ">",
            Direction::Any => "*",
        }
    }
}

impl Dependence {
    /// The distance of some of its pairs in each source loop around both statements, outermost
    /// first. The first that is not zero is positive.
    pub fn distances_in(&self, model: &Model, pairs: &Map) -> Result<Vec<Distance>> {
        let (source, sink) = (self.source.statement, self.sink.statement);
        let steps = model.loop_steps(source).into_iter().take(model.common_loops(source, sink));
        let distance = |(depth, step): (usize, i64)| {
            let iterator = Aff::dimension(depth) * step.signum();
            let distance = Distance::of(pairs, &difference(pairs, &iterator, &iterator))?;
            Ok(distance.in_units_of(step.abs()))
        };
        steps.enumerate().map(distance).collect()
    }

    /// The pairs that each source loop carries, by its depth, and last the loop-independent ones.
    pub fn by_level(&self, model: &Model) -> Result<Vec<(Option<usize>, Map)>> {
        let (mut rest, sink) = (self.relation.clone(), self.relation.domain_tuple().len());
        let mut parts = Vec::new();
        for depth in 0..model.common_loops(self.source.statement, self.sink.statement) {
            let carried = rest.order_dimensions(depth, Comparison::NotEqual, sink + depth);
            if carried.is_empty()? {
                continue;
            }
            let tied = rest.order_dimensions(depth, Comparison::Equal, sink + depth);
            if tied.is_empty()? {
                parts.push((Some(depth), rest));
                return Ok(parts);
            }
            parts.push((Some(depth), carried));
            rest = tied;
        }
        parts.push((None, rest));
        Ok(parts)
    }

    /// For messages: "flow dependence S0 -> S1 on A, distance (1, -1)".
    pub fn describe(&self, model: &Model) -> Result<String> {
        let (source, sink) = (&model[self.source.statement], &model[self.sink.statement]);
        let (kind, array) = (self.kind.as_str(), &model[model[self.source].array].name);
        let text = format!("{kind} dependence {} -> {} on {array}", source.name(), sink.name());
        let distances: Vec<String> =
            self.distances_in(model, &self.relation)?.iter().map(Distance::to_string).collect();
        Ok(match distances.as_slice() {
            [] => text,
            _ => format!("{text}, distance ({})", distances.join(", ")),
        })
    }
}
