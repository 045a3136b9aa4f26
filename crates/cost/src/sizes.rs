//! Values for the parameters of a model.

use scoplab_polyhedral::model::Model;
use scoplab_presburger::{Aff, Constraint, Kind, Optimum, Point, Relation, Result};

/// With each parameter replaced by its value.
pub(crate) fn at<K: Kind>(relation: &Relation<K>, sizes: &Point) -> Relation<K> {
    let values = sizes.parameters.iter();
    values.fold(relation.clone(), |all, (name, it)| {
        all.substitute_parameter(name, &Aff::constant(it))
    })
}

/// A parameter that is not given is large for the depth of the loops, but small enough for the
/// arrays of a fixed size; or else small, if more statements run then.
pub fn choose(model: &Model, given: &dyn Fn(&str) -> Option<i64>) -> Result<Point> {
    let depth = model.statements.iter().map(|it| it.depth()).max().unwrap_or(0);
    let large = *[1_000_000, 1_000_000, 1000, 1000, 100, 50].get(depth).unwrap_or(&20);
    let mut sizes = Point::default();
    for name in &model.parameters {
        let most = if given(name).is_some() { None } else { most_that_fits(model, name)? };
        sizes = sizes.with_parameter(name, given(name).unwrap_or(large.min(most.unwrap_or(large))));
    }
    let idle = |sizes: &Point| -> Result<usize> {
        let sets = model.statements.iter().map(|it| &it.domain).chain([&model.context]);
        sets.map(|set| Ok(usize::from(at(set, sizes).is_empty()?))).sum()
    };
    let mut fewest = idle(&sizes)?;
    for name in model.parameters.iter().filter(|name| given(name).is_none()) {
        for value in if fewest > 0 { &[3, 1, 0][..] } else { &[] } {
            let other = sizes.clone().with_parameter(name, *value);
            let own = idle(&other)?;
            if own < fewest {
                (sizes, fewest) = (other, own);
            }
        }
    }
    Ok(sizes)
}

/// The greatest value at which a statement that it bounds stays inside the arrays of fixed extents.
fn most_that_fits(model: &Model, name: &str) -> Result<Option<i64>> {
    let mut most: Option<i64> = None;
    for (id, access) in model.accesses().filter(|(_, access)| !access.conditional) {
        let domain = &model[id.statement].domain;
        let extents = model[access.array].extents.iter().zip(access.subscripts.iter().flatten());
        for (extent, subscript) in extents.filter(|_| domain.involves_parameter(name)) {
            let Some(extent) = extent.as_ref().filter(|it| it.as_constant().is_some()) else {
                continue;
            };
            let outside = domain.constrain(&Constraint::less_equal(extent, subscript));
            if let Optimum::Value(first) = outside.minimum(&Aff::parameter(name))?
                && let Some(first) = first
                    .to_i64()
                    .filter(|&first| 2 * first > extent.constant_term().to_i64().unwrap_or(0))
            {
                most = Some(most.map_or(first - 1, |most| most.min(first - 1)));
            }
        }
    }
    Ok(most)
}
