//! What expressions evaluate to.

use std::fmt;

use scoplab_presburger::{
    Amounts, Int, Literal, PwBound, PwPolynomial, Result, Set, UnionMap, UnionSet,
};

#[derive(Clone, Debug)]
pub enum Value {
    Sets(UnionSet),
    Maps(UnionMap),
    Truth(bool),
    Number(Int),
    Count(PwPolynomial),
    Bound(PwBound),
    /// A closure or a bound. Operators take it for its value.
    Qualified {
        value: Box<Value>,
        is_exact: bool,
    },
    /// What `codegen` gives: lines of C.
    Loops(String),
}

impl Value {
    pub(crate) fn description(&self) -> &'static str {
        match self {
            Value::Sets(_) => "a set",
            Value::Maps(_) => "a map",
            Value::Truth(_) => "a truth value",
            Value::Number(_) => "a number",
            Value::Count(_) => "a count",
            Value::Bound(_) => "a bound",
            Value::Qualified { value, .. } => value.description(),
            Value::Loops(_) => "loops",
        }
    }

    pub(crate) fn unqualified(&self) -> &Value {
        if let Value::Qualified { value, .. } = self { value } else { self }
    }

    /// `{ }` is read as a set, but stands for a map where one is needed.
    pub(crate) fn as_empty_map(&self) -> Option<Value> {
        matches!(self, Value::Sets(sets) if sets.is_plainly_empty())
            .then(|| Value::Maps(UnionMap::empty()))
    }

    /// A set such as `[n] -> { : n > 0 }`.
    pub(crate) fn as_parameter_set(&self) -> Option<&Set> {
        let Value::Sets(sets) = self else { return None };
        let [only] = sets.iter().as_slice() else { return None };
        only.tuple().is_none().then_some(only)
    }

    /// Without empty disjuncts and redundant constraints.
    pub(crate) fn tidied(self) -> Result<Value> {
        Ok(match self {
            Value::Sets(sets) => Value::Sets(sets.try_map(|set| set.remove_redundancies())?),
            Value::Maps(maps) => Value::Maps(maps.try_map(|map| map.remove_redundancies())?),
            Value::Qualified { value, is_exact } => {
                Value::Qualified { value: Box::new(value.tidied()?), is_exact }
            }
            other => other,
        })
    }
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Value {
        match literal {
            Literal::Empty => Value::Sets(UnionSet::empty()),
            Literal::Sets(sets) => Value::Sets(sets),
            Literal::Maps(maps) => Value::Maps(maps),
        }
    }
}

impl From<Amounts> for Value {
    fn from(amounts: Amounts) -> Value {
        match amounts {
            Amounts::Polynomial(count) => Value::Count(count),
            Amounts::Bound(bound) => Value::Bound(bound),
        }
    }
}

impl From<UnionSet> for Value {
    fn from(sets: UnionSet) -> Value {
        Value::Sets(sets)
    }
}

impl From<UnionMap> for Value {
    fn from(maps: UnionMap) -> Value {
        Value::Maps(maps)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Truth(truth)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Sets(sets) => sets.fmt(f),
            Value::Maps(maps) => maps.fmt(f),
            Value::Truth(truth) => f.write_str(if *truth { "True" } else { "False" }),
            Value::Number(number) => number.fmt(f),
            Value::Count(count) => count.fmt(f),
            Value::Bound(bound) => bound.fmt(f),
            Value::Qualified { value, is_exact } => {
                write!(f, "({value}, {})", Value::Truth(*is_exact))
            }
            Value::Loops(text) => f.write_str(text.trim_end()),
        }
    }
}
