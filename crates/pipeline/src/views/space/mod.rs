//! Statement instances and dependences for small sizes, as a picture needs them.

mod order;
mod plot;
mod sample;

use std::collections::{BTreeMap, BTreeSet};

use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Error, Point, Result, Set, budget};

use super::analysis::dimension_names;
use super::dependences::kind_of;
use crate::Session;
use crate::report::*;
use order::Arrangement;
pub use plot::plot;
use sample::{Sample, small};

const BUDGET: u64 = 300_000_000;
const MOST_ARROWS: usize = 20_000;

impl Session {
    pub fn space(&self, request: &SpaceRequest) -> IterationSpace {
        let index = request.scop.unwrap_or(0) as usize;
        let Some(written) = self.detection().scops.get(index) else {
            return IterationSpace::default();
        };
        if let Some(stage) = self.refused_stage(index) {
            let dependences = Some(stage.dependences());
            return within_budget(|| {
                draw(stage.model(), dependences, &stage.tree()?, false, request)
            });
        }
        let (model, dependences, tree) = match self.new_order(index) {
            Some(order) => (&order.scop.model, Some(&order.dependences), &order.tree),
            None => (&written.model, self.dependences(index).ok(), &written.model.schedule),
        };
        let is_legal = self.new_order(index).is_none_or(|order| order.is_legal);
        within_budget(|| draw(model, dependences, tree, is_legal, request))
    }
}

fn within_budget(draw: impl FnOnce() -> Result<IterationSpace>) -> IterationSpace {
    budget::limit(BUDGET, draw).unwrap_or_else(|error| {
        let note = match error {
            Error::Exhausted => "This is too complex to draw.".into(),
            error => format!("This cannot be drawn: {error}."),
        };
        IterationSpace { notes: vec![note], ..IterationSpace::default() }
    })
}

fn draw(
    model: &Model,
    dependences: Option<&Dependences>,
    tree: &ScheduleTree,
    is_legal: bool,
    request: &SpaceRequest,
) -> Result<IterationSpace> {
    let deepest = model.statements.iter().rev().max_by_key(|statement| statement.depth());
    let original_axes = deepest.map(|it| dimension_names(it.tuple())).unwrap_or_default();
    let domains: Vec<Set> = model.statements.iter().map(|it| it.domain.clone()).collect();
    let sample =
        Sample::new(&model.parameters, &model.context, &domains, original_axes.len(), request)?;
    let instances = sample.points.iter().map(|(index, point)| (StatementId(*index), point.clone()));
    let instances = order::sorted(&model.schedule, instances.collect())?;

    let mut notes = sample.notes.clone();
    let mut arrows = match dependences {
        Some(dependences) => arrows(dependences, &sample, &instances, &mut notes)?,
        None => Vec::new(),
    };
    let arrangement =
        Arrangement::scaled(tree, &instances, &arrows, sample.tile_size(), is_legal, &mut notes)?;
    let mut points = arrangement.points;
    for arrow in &mut arrows {
        arrow.violated = points[arrow.target as usize].rank < points[arrow.source as usize].rank;
    }

    for (point, (statement, instance)) in points.iter_mut().zip(&instances) {
        point.statement = statement.0 as u32;
        point.original = instance.coordinates.iter().map(small).collect();
        point.original.resize(original_axes.len(), 0);
        point.cells = cells(model, *statement, instance)?;
    }
    let statements = model.statements.iter().map(|statement| SpaceStatement {
        name: statement.name().into(),
        iterators: dimension_names(statement.tuple()),
    });
    Ok(IterationSpace {
        parameters: sample.named_values(),
        statements: statements.collect(),
        arrays: arrays(model, &points),
        original_axes,
        transformed_axes: arrangement.axes,
        points,
        arrows,
        notes,
    })
}

fn arrows(
    dependences: &Dependences,
    sample: &Sample,
    instances: &[(StatementId, Point)],
    notes: &mut Vec<String>,
) -> Result<Vec<Arrow>> {
    let keys =
        instances.iter().map(|(statement, point)| (*statement, point.coordinates.as_slice()));
    let positions: BTreeMap<_, u32> = keys.zip(0..).collect();
    let (mut arrows, mut seen) = (Vec::new(), BTreeSet::new());
    for (_, dependence) in dependences.iter() {
        let (source, sink) = (dependence.source.statement, dependence.sink.statement);
        let pairs = dependence.relation.intersect_domain(&sample.sets[source.0])?;
        let pairs = pairs.intersect_range(&sample.sets[sink.0])?;
        let kind = kind_of(dependence);
        let found = budget::limit(BUDGET / 10, || pairs.points());
        let Some(found) = found.ok().filter(|found| arrows.len() + found.len() <= MOST_ARROWS)
        else {
            notes.push("Some arrows are left out: there are too many.".into());
            break;
        };
        for pair in found {
            let (first, second) = pair.coordinates.split_at(pairs.domain_tuple().len());
            let position = |key| positions.get(&key).copied();
            let ends = position((source, first)).zip(position((sink, second)));
            if let Some((source, target)) = ends.filter(|&ends| seen.insert((ends, kind as u8))) {
                arrows.push(Arrow { source, target, kind, violated: false });
            }
        }
    }
    Ok(arrows)
}

/// An access that is not affine has no one cell, and is left out.
fn cells(model: &Model, statement: StatementId, instance: &Point) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for access in &model[statement].accesses {
        let Some(subscripts) = &access.subscripts else { continue };
        let subscripts =
            subscripts.iter().map(|subscript| Ok(small(&subscript.evaluate(instance)?)));
        let subscripts = subscripts.collect::<Result<_>>()?;
        cells.push(Cell { array: access.array.0 as u32, subscripts, write: access.is_write() });
    }
    Ok(cells)
}

fn arrays(model: &Model, points: &[SpacePoint]) -> Vec<SpaceArray> {
    let named =
        model.arrays.iter().map(|it| SpaceArray { name: it.name.clone(), bounds: Vec::new() });
    let mut arrays: Vec<SpaceArray> = named.collect();
    for cell in points.iter().flat_map(|point| &point.cells) {
        let bounds = &mut arrays[cell.array as usize].bounds;
        bounds.resize(cell.subscripts.len(), (i32::MAX, i32::MIN));
        for ((least, greatest), &subscript) in bounds.iter_mut().zip(&cell.subscripts) {
            (*least, *greatest) = (subscript.min(*least), subscript.max(*greatest));
        }
    }
    arrays
}
