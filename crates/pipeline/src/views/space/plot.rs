//! The picture of a set or a map that is given as text.

use std::collections::BTreeMap;

use scoplab_lean::LeanCollect;
use scoplab_presburger::{Int, Name, Result, Set, Tuple, UnionMap, UnionSet};

use super::sample::{Sample, Scale, small};
use super::within_budget;
use crate::report::*;
use crate::views::analysis::dimension_names;

/// A set is drawn as its points, and a map as arrows from its domain to its range.
pub fn plot(text: &str, request: &SpaceRequest) -> IterationSpace {
    within_budget(|| match text.parse::<UnionSet>() {
        Ok(sets) => draw(sets.iter().map(|set| (set.clone(), vec![set.tuple().clone()])), request),
        Err(_) => {
            let maps: UnionMap = text.parse()?;
            let ends =
                maps.iter().map(|it| vec![it.domain_tuple().clone(), it.range_tuple().clone()]);
            draw(maps.iter().map(|map| map.flatten()).zip(ends), request)
        }
    })
}

/// Each set's dimensions are those of one tuple, or of the two ends of an arrow.
fn draw(
    parts: impl Iterator<Item = (Set, Vec<Tuple>)>,
    request: &SpaceRequest,
) -> Result<IterationSpace> {
    let (sets, ends): (Vec<Set>, Vec<Vec<Tuple>>) = parts.unzip();
    let names: Vec<Name> = distinct(sets.iter().flat_map(|set| set.parameters()));
    let tuples: Vec<Tuple> = distinct(ends.iter().flatten());
    let depth = tuples.iter().map(Tuple::len).max().unwrap_or(0);
    let sample = Sample::new(
        &names,
        &Set::universe(Tuple::none()),
        &sets,
        &Scale::of_depth(depth),
        request,
    )?;

    let mut elements: Vec<Vec<(usize, &[Int])>> = Vec::new();
    for (index, point) in &sample.points {
        let mut rest = point.coordinates.as_slice();
        let end = |tuple: &Tuple| {
            let statement = tuples.iter().position(|known| known == tuple).unwrap_or(0);
            (statement, rest.split_off(..tuple.len()).unwrap_or_default())
        };
        elements.push(ends[*index].iter().map(end).collect());
    }
    let mut positions: BTreeMap<_, u32> =
        elements.iter().flatten().map(|end| (end, 0)).lean_collect();
    positions.values_mut().zip(0..).for_each(|(position, next)| *position = next);

    let points = positions.iter().map(|(&&(statement, coordinates), &rank)| {
        let mut original: Vec<i32> = coordinates.iter().map(small).collect();
        original.resize(depth, 0);
        let (statement, transformed) = (statement as u32, original.clone());
        SpacePoint { statement, original, transformed, rank, ..SpacePoint::default() }
    });
    let arrow =
        |ends: &Vec<_>| Arrow::new(positions[&ends[0]], positions[&ends[1]], DependenceKind::Raw);
    let arrows = elements.iter().filter(|ends| ends.len() == 2).map(arrow);
    let statements = tuples.iter().map(|tuple| SpaceStatement {
        name: tuple.name().unwrap_or_default().into(),
        iterators: dimension_names(tuple),
    });
    let axes = tuples.iter().find(|it| it.len() == depth).map(dimension_names).unwrap_or_default();
    let labels: Vec<_> = axes.iter().map(|name| vec![name.clone()]).collect();
    Ok(IterationSpace {
        parameter_labels: names.iter().map(ToString::to_string).collect(),
        parameters: sample.named_values(),
        statements: statements.collect(),
        arrays: Vec::new(),
        original_labels: labels.clone(),
        transformed_labels: labels,
        original_axes: axes.clone(),
        transformed_axes: axes,
        points: points.collect(),
        arrows: arrows.collect(),
        notes: sample.notes.clone(),
    })
}

fn distinct<'a, T: Clone + PartialEq + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(item) {
            found.push(item.clone());
        }
    }
    found
}
