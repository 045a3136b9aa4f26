//! The dependences between the instances of a picture.

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Result, Set, budget};

use super::BUDGET;
use super::order::Instance;
use crate::report::{Arrow, Side};
use crate::views::dependences::Part;

const MOST_ARROWS: usize = 20_000;

/// Between positions in `instances`, which are the points of `sets`.
pub(super) fn between(
    parts: &[Part],
    sets: &[Set],
    instances: &[Instance],
    notes: &mut Vec<String>,
) -> Result<Vec<Arrow>> {
    let keys =
        instances.iter().map(|(statement, point)| (*statement, point.coordinates.as_slice()));
    let positions: BTreeMap<_, u32> = keys.zip(0..).lean_collect();
    let (mut arrows, mut seen) = (Vec::new(), BTreeSet::new());
    for Part { dependence, pairs, kind, is_private, .. } in parts {
        let (source, sink) = (dependence.source.statement, dependence.sink.statement);
        let pairs = pairs.intersect_domain(&sets[source.0])?.intersect_range(&sets[sink.0])?;
        let found = budget::limit(BUDGET / 10, || pairs.points());
        let Some(found) = found.ok().filter(|found| arrows.len() + found.len() <= MOST_ARROWS)
        else {
            let note = "Some arrows are left out: there are too many.".to_owned();
            notes.extend((!notes.contains(&note)).then_some(note));
            break;
        };
        for pair in found {
            let (first, second) = pair.coordinates.split_at(pairs.domain_tuple().len());
            let position = |key| positions.get(&key).copied();
            let Some((source, target)) = position((source, first)).zip(position((sink, second)))
            else {
                continue;
            };
            let arrow = Arrow { private: *is_private, ..Arrow::new(source, target, *kind) };
            arrows.extend(seen.insert(key(&arrow)).then_some(arrow));
        }
    }
    Ok(arrows)
}

/// One list, with the arrows that only one side has marked so.
pub(super) fn of_both_sides(written: Vec<Arrow>, new: Vec<Arrow>) -> Vec<Arrow> {
    let mut unmatched: BTreeMap<_, Arrow> = new.into_iter().map(|it| (key(&it), it)).lean_collect();
    let mut arrows: Vec<Arrow> = written
        .into_iter()
        .map(|it| unmatched.remove(&key(&it)).unwrap_or(Arrow { only: Some(Side::Original), ..it }))
        .collect();
    arrows.extend(unmatched.into_values().map(|it| Arrow { only: Some(Side::Transformed), ..it }));
    arrows
}

fn key(arrow: &Arrow) -> (u32, u32, u8, bool) {
    (arrow.source, arrow.target, arrow.kind as u8, arrow.private)
}
