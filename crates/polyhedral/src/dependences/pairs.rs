//! Expressions and relations over a pair of instances: the dimensions of the first, then those of
//! the second.

use scoplab_presburger::{Aff, Constraint, Kind, Map, Relation, Result};

use crate::model::{AccessId, Model};

/// The same function of the second instance, where the first has `first_depth` dimensions.
pub fn of_second(function: &Aff, first_depth: usize) -> Aff {
    let depth = function.last_dimension().map_or(0, |last| last + 1);
    let moved: Vec<Aff> = (0..depth).map(|k| Aff::dimension(first_depth + k)).collect();
    function.pullback(&moved)
}

/// `second(y) - first(x)` on the pairs `x -> y` of the relation.
pub fn difference(relation: &Map, first: &Aff, second: &Aff) -> Aff {
    of_second(second, relation.domain_tuple().len()) - first
}

/// The pairs of instances in which the two accesses touch one element, in either order.
pub(crate) fn same_element(model: &Model, first: AccessId, second: AccessId) -> Result<Map> {
    let touched = |id: AccessId| model[id].relation.intersect_domain(&model[id.statement].domain);
    touched(first)?.apply_range(&touched(second)?.inverse())
}

/// The part of the relation in which the vector is lexicographically positive, if there may be any.
pub(crate) fn lexicographically_positive<K: Kind>(
    relation: &Relation<K>,
    vector: impl IntoIterator<Item = Aff>,
) -> Result<Option<Relation<K>>> {
    let mut tied = relation.clone();
    let mut positive: Option<Relation<K>> = None;
    for entry in vector {
        let decides = entry.as_constant().map(|constant| constant.signum());
        let part = match decides {
            Some(0) => continue,
            Some(1) => tied.clone(),
            Some(_) => break,
            None => tied.constrain(&Constraint::non_negative(&entry - 1)),
        };
        positive = Some(match positive {
            Some(earlier) => earlier.union(&part)?,
            None => part,
        });
        if decides.is_some() {
            break;
        }
        tied = tied.constrain(&Constraint::zero(entry));
    }
    Ok(positive)
}
