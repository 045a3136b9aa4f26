//! What each operator does with each kind of operand.

use scoplab_polyhedral::generate;
use scoplab_presburger::{
    Basic, Comparison, Kind, Map, Relation, Result, Set, Tuple, Union, UnionMap, UnionSet, budget,
};

use crate::Value::{self, Maps, Sets};
use crate::counts;

pub const FUNCTIONS: [&str; 21] = [
    "aff",
    "coalesce",
    "codegen",
    "complement",
    "deltas",
    "dom",
    "domain",
    "domain_map",
    "identity",
    "inv",
    "lexmax",
    "lexmin",
    "params",
    "poly",
    "ran",
    "range",
    "range_map",
    "sample",
    "scan",
    "unwrap",
    "wrap",
];
/// A variable may have one of these names, and then hides the function.
pub const COUNTING: [&str; 4] = ["card", "lb", "sum", "ub"];
pub const OPERATORS: [&str; 17] = [
    "@", "/", "+", "-", "*", "%", ".", "->", "->*", "->-", "<<", "<<=", ">>", ">>=", "after",
    "before", "cross",
];
pub const COMPARISONS: [&str; 6] = ["=", "==", "<", "<=", ">", ">="];

/// Enough for a few thousand points, which is all that anybody reads.
const SCAN_STEPS: u64 = 500_000;

/// None if the operator does not take such operands.
pub type Outcome = Result<Option<Value>>;

pub fn unary(function: &str, argument: &Value) -> Result<Value, String> {
    let argument = argument.unqualified();
    let as_map = argument.as_empty_map();
    let mut outcomes =
        [argument].into_iter().chain(&as_map).map(|value| apply_unary(function, value));
    let outcome = outcomes.find_map(Result::transpose);
    let refusal = || format!("`{function}` does not take {}", argument.description());
    outcome.ok_or_else(refusal)?.map_err(|error| error.to_string())
}

pub fn binary(operator: &str, left: &Value, right: &Value) -> Result<Value, String> {
    let (left, right) = (left.unqualified(), right.unqualified());
    let (left_map, right_map) = (left.as_empty_map(), right.as_empty_map());
    let lefts = [left].into_iter().chain(&left_map);
    let mut pairs = lefts.flat_map(|a| [right].into_iter().chain(&right_map).map(move |b| (a, b)));
    let outcome = pairs.find_map(|(a, b)| apply_binary(operator, a, b).transpose());
    let refusal = || match (operator, left.description(), right.description()) {
        ("()", left, right) => format!("{left} cannot be applied to {right}"),
        ("/", "a count", "a number") => "the divisor is zero".to_owned(),
        (_, left, right) => format!("`{operator}` does not take {left} and {right}"),
    };
    outcome.ok_or_else(refusal)?.map_err(|error| error.to_string())
}

/// The exponent is not zero; `None` asks for the transitive closure.
pub fn power(base: &Value, exponent: Option<i32>) -> Result<Value, String> {
    let base = base.unqualified();
    let (maps, exponent) = match (base.as_empty_map().unwrap_or_else(|| base.clone()), exponent) {
        (Maps(maps), Some(exponent)) => (maps, exponent),
        (Maps(maps), None) => {
            let (paths, is_exact) = maps.transitive_closure().map_err(|error| error.to_string())?;
            return Ok(Value::Qualified { value: Box::new(Maps(paths)), is_exact });
        }
        (Value::Count(count), Some(exponent @ 1..)) => {
            return counts::power(&count, exponent).map_err(|error| error.to_string());
        }
        (Value::Count(_), _) => return Err("a count takes only a positive exponent".to_owned()),
        _ => return Err(format!("`^` does not take {}", base.description())),
    };
    let step = if exponent < 0 { maps.inverse() } else { maps };
    let further = |all: UnionMap, _| all.apply_range(&step)?.coalesce();
    (1..exponent.abs()).try_fold(step.clone(), further).map(Maps).map_err(|error| error.to_string())
}

fn apply_unary(function: &str, argument: &Value) -> Outcome {
    if let Some(value) = counts::unary(function, argument)? {
        return Ok(Some(value));
    }
    Ok(Some(match (function, argument) {
        ("dom" | "domain", Maps(maps)) => maps.domain().into(),
        ("ran" | "range", Maps(maps)) => maps.range().into(),
        ("deltas", Maps(maps)) => maps.deltas()?.into(),
        ("inv", Maps(maps)) => maps.inverse().into(),
        ("wrap", Maps(maps)) => Sets(maps.iter().map(Map::wrap).collect()),
        ("domain_map", Maps(maps)) => Maps(maps.iter().map(Map::domain_map).collect()),
        ("range_map", Maps(maps)) => Maps(maps.iter().map(Map::range_map).collect()),
        ("codegen", Maps(maps)) => Value::Loops(generate::from_map(maps)?),
        ("codegen" | "identity", Sets(sets)) if has_parameter_set(sets) => return Ok(None),
        ("codegen", Sets(sets)) => Value::Loops(generate::from_map(&one_after_another(sets))?),
        ("identity", Sets(sets)) => sets.identity().into(),
        ("unwrap", Sets(sets)) => Maps(sets.try_map(Set::unwrap)?),
        (_, Sets(sets)) => return apply_to_either(function, sets),
        (_, Maps(maps)) => return apply_to_either(function, maps),
        _ => return Ok(None),
    }))
}

fn has_parameter_set(sets: &UnionSet) -> bool {
    sets.iter().any(|set| set.tuple().is_none())
}

/// The schedule that takes the sets in turn, each in lexicographic order.
fn one_after_another(sets: &UnionSet) -> UnionMap {
    let schedule = |(position, set): (usize, &Set)| {
        let turn = Tuple::anonymous(usize::from(sets.iter().len() > 1));
        let order = set.identity().insert_outputs(0, &turn);
        if turn.is_empty() { order } else { order.fix_dimension(set.dimension_count(), position) }
    };
    sets.iter().enumerate().map(schedule).collect()
}

fn apply_to_either<K: Kind>(function: &str, all: &Union<K>) -> Outcome
where
    Value: From<Union<K>>,
{
    let hull =
        |of: fn(&Relation<K>) -> Result<Basic<K>>| all.try_map(|own| of(own).map(Relation::from));
    Ok(Some(Value::from(match function {
        "lexmin" => all.lexmin()?.coalesce()?,
        "lexmax" => all.lexmax()?.coalesce()?,
        "coalesce" => all.coalesce()?,
        "complement" => all.try_map(Relation::complement)?,
        "aff" => hull(Relation::affine_hull)?,
        "poly" => hull(Relation::convex_hull)?,
        "params" => return Ok(Some(Sets(all.params().into()))),
        "sample" => {
            let sample = |own: &Relation<K>| Ok(own.sample()?.map(|point| own.singleton(&point)));
            let first: Option<Result<_>> = all.iter().find_map(|own| sample(own).transpose());
            first.into_iter().collect::<Result<_>>()?
        }
        "scan" => {
            let mut points = Union::empty();
            for own in all.iter() {
                for point in budget::limit(SCAN_STEPS, || own.points())? {
                    budget::spend(1)?;
                    points.insert(own.singleton(&point));
                }
            }
            points
        }
        _ => return Ok(None),
    })))
}

fn apply_binary(operator: &str, left: &Value, right: &Value) -> Outcome {
    if let Some(value) = counts::binary(operator, left, right)? {
        return Ok(Some(value));
    } else if let ("*" | "%", Some(params)) = (operator, right.as_parameter_set()) {
        return Ok(Some(match (operator, left) {
            ("*", Sets(sets)) => sets.intersect_params(params)?.into(),
            ("*", Maps(maps)) => maps.intersect_params(params)?.into(),
            (_, Sets(sets)) => sets.gist_params(params)?.into(),
            (_, Maps(maps)) => maps.gist_params(params)?.into(),
            _ => return Ok(None),
        }));
    } else if operator == "*" && left.as_parameter_set().is_some() {
        return apply_binary(operator, right, left);
    }
    let order = match operator {
        "<<" => Some(Comparison::Less),
        "<<=" => Some(Comparison::LessEqual),
        ">>" => Some(Comparison::Greater),
        ">>=" => Some(Comparison::GreaterEqual),
        _ => None,
    };
    Ok(Some(match (operator, order, left, right) {
        ("->" | "cross" | "<<" | "<<=" | ">>" | ">>=", _, Sets(a), Sets(b))
            if has_parameter_set(a) || has_parameter_set(b) =>
        {
            return Ok(None);
        }
        (_, Some(order), Maps(a), Maps(b)) => a.lex_compare(order, b)?.into(),
        (_, Some(order), Sets(a), Sets(b)) => {
            a.identity().lex_compare(order, &b.identity())?.into()
        }
        ("." | "before", _, Maps(a), Maps(b)) | ("()" | "after", _, Maps(b), Maps(a)) => {
            a.apply_range(b)?.into()
        }
        (".", _, Sets(sets), Maps(maps)) | ("()", _, Maps(maps), Sets(sets)) => {
            sets.apply(maps)?.into()
        }
        ("*", _, Maps(maps), Sets(sets)) => maps.intersect_domain(sets)?.into(),
        ("-", _, Maps(maps), Sets(sets)) => maps.subtract_domain(sets)?.into(),
        ("%", _, Maps(maps), Sets(sets)) => maps.gist_domain(sets)?.into(),
        ("->*", _, Maps(maps), Sets(sets)) => maps.intersect_range(sets)?.into(),
        ("->-", _, Maps(maps), Sets(sets)) => maps.subtract_range(sets)?.into(),
        ("->", _, Sets(a), Sets(b)) => UnionMap::from_domain_and_range(a, b)?.into(),
        ("cross", _, Sets(a), Sets(b)) => products(a, b, Set::product)?.into(),
        ("cross", _, Maps(a), Maps(b)) => products(a, b, Map::product)?.into(),
        ("=" | "==", _, Value::Truth(a), Value::Truth(b)) => (a == b).into(),
        (_, _, Sets(a), Sets(b)) => return apply_to_two_alike(operator, a, b),
        (_, _, Maps(a), Maps(b)) => return apply_to_two_alike(operator, a, b),
        _ => return Ok(None),
    }))
}

fn products<K: Kind>(
    left: &Union<K>,
    right: &Union<K>,
    product: fn(&Relation<K>, &Relation<K>) -> Result<Relation<K>>,
) -> Result<Union<K>> {
    let product = |a: &Relation<K>, b: &Relation<K>| {
        // Repeated products double the length of a tuple each time.
        let width = (2 + a.dimension_count() + b.dimension_count()) as u64;
        budget::spend(width.pow(3))?;
        product(a, b)
    };
    left.iter().flat_map(|a| right.iter().map(move |b| product(a, b))).collect()
}

fn apply_to_two_alike<K: Kind>(operator: &str, a: &Union<K>, b: &Union<K>) -> Outcome
where
    Value: From<Union<K>>,
{
    Ok(Some(match operator {
        "+" => a.union(b).into(),
        "-" => a.subtract(b)?.into(),
        "*" => a.intersect(b)?.into(),
        "%" => a.gist(b)?.into(),
        "=" | "==" => Value::Truth(a.is_equal(b)?),
        "<=" => Value::Truth(a.is_subset(b)?),
        ">=" => Value::Truth(b.is_subset(a)?),
        "<" => Value::Truth(a.is_subset(b)? && !b.is_subset(a)?),
        ">" => Value::Truth(b.is_subset(a)? && !a.is_subset(b)?),
        _ => return Ok(None),
    }))
}
