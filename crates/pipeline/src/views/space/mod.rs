//! Statement instances and dependences for small sizes, as a picture needs them.

mod arrows;
mod axes;
mod broken;
mod order;
mod plot;
mod sample;

use std::collections::{BTreeMap, BTreeSet};

use scoplab_lean::LeanCollect;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::model::{ArrayId, LoopId, Model, StatementId};
use scoplab_polyhedral::tree::{Member, ScheduleTree};
use scoplab_presburger::{Error, Point, Result, Set, budget};
use scoplab_scop::Scop;
use scoplab_script::Stage;

use super::analysis::dimension_names;
use super::dependences::{Part, parts};
use super::lineage::ancestors;
use crate::Session;
use crate::report::{
    Cell, IterationSpace, Side, SpaceArray, SpacePoint, SpaceRequest, SpaceStatement,
};
use axes::Axes;
use order::{Arrangement, Instance};
pub use plot::plot;
use sample::{Sample, Scale, small};

const BUDGET: u64 = 500_000_000;

/// What one side of the picture shows.
struct Version<'a> {
    model: &'a Model,
    parts: &'a [Part<'a>],
    tree: &'a ScheduleTree,
    /// Where the order breaks a dependence.
    illegal: Option<&'a Stage>,
}

impl Session {
    pub fn space(&self, request: &SpaceRequest) -> IterationSpace {
        let index = request.scop.unwrap_or(0) as usize;
        let Some(scop) = self.detection().scops.get(index) else {
            return IterationSpace::default();
        };
        let illegal = self.illegal_stage(index);
        let order = self.new_order(index);
        within_budget(|| {
            let (model, parts) = (&scop.model, &self.dependence_parts(index).unwrap_or_default());
            let written = Version { model, parts, tree: &model.schedule, illegal: None };
            let (model, dependences, tree) = match (illegal, order) {
                (Some(stage), _) => (stage.model(), stage.dependences(), &stage.tree()?),
                (None, Some(it)) => (&it.scop.model, &it.dependences, &it.tree),
                (None, None) => {
                    let mut space = draw(scop, &written, &written, request)?;
                    space.notes.push(self.summary(index));
                    return Ok(space);
                }
            };
            let parts = &parts_after_passes(model, dependences)?;
            draw(scop, &written, &Version { model, parts, tree, illegal }, request)
        })
    }
}

fn parts_after_passes<'a>(model: &Model, dependences: &'a Dependences) -> Result<Vec<Part<'a>>> {
    let loops: BTreeSet<LoopId> =
        model.statements.iter().flat_map(|it| it.loops.clone()).lean_collect();
    let carried = |id| Ok((id, dependences.carried_by(model, id, &|it| !model[it].live_out)?));
    let carried = loops.into_iter().map(carried).collect::<Result<BTreeMap<_, _>>>()?;
    parts(model, dependences, |id| carried.get(&id))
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
    scop: &Scop,
    written: &Version,
    new: &Version,
    request: &SpaceRequest,
) -> Result<IterationSpace> {
    let model = written.model;
    let domains: Vec<Set> = model.statements.iter().map(|it| it.domain.clone()).collect();
    let (names, context) = (&new.model.parameters, &new.model.context);
    let scale = Scale::of(model)?.at_least(new.illegal.map_or(Ok(0), broken::witness_reach)?);
    let sample = Sample::new(names, context, &domains, &scale, request)?;
    let deepest = model.statements.iter().rev().max_by_key(|statement| statement.depth());
    let mut space = IterationSpace {
        parameters: sample.named_values(),
        parameter_labels: names.iter().map(|name| scop.parameter_text(name).into()).collect(),
        statements: model.statement_ids().map(|id| space_statement(model, id)).collect(),
        original_axes: deepest.map(|it| dimension_names(it.tuple())).unwrap_or_default(),
        notes: sample.notes.clone(),
        ..IterationSpace::default()
    };
    let instances = order::sorted(written.tree, as_instances(sample.points.clone()))?;
    add_written(&mut space, written, &instances)?;
    space.arrows = arrows::between(written.parts, &sample.sets, &instances, &mut space.notes)?;
    add_transformed(&mut space, written.model, new, &sample, &instances)?;
    space.arrays = arrays(scop, new.model, &space.points);
    Ok(space)
}

fn as_instances(points: Vec<(usize, Point)>) -> Vec<Instance> {
    points.into_iter().map(|(index, point)| (StatementId(index), point)).collect()
}

fn space_statement(model: &Model, id: StatementId) -> SpaceStatement {
    SpaceStatement { name: model[id].name().into(), iterators: dimension_names(model[id].tuple()) }
}

/// A point that is on one side only, until the other side claims it.
fn point(
    space: &IterationSpace,
    model: &Model,
    instance: &Instance,
    side: Side,
) -> Result<SpacePoint> {
    let mut original: Vec<i32> = instance.1.coordinates.iter().map(small).collect();
    original.resize(original.len().max(space.original_axes.len()), 0);
    let (statement, cells) = (instance.0.0 as u32, cells(model, instance)?);
    Ok(SpacePoint { statement, original, cells, only: Some(side), ..SpacePoint::default() })
}

fn axes_of(
    tree: &ScheduleTree,
    instances: &[Instance],
    depth: usize,
    formula: impl Fn(StatementId, &Member, usize) -> String,
) -> Result<Axes> {
    let paths = instances.iter().map(|it| order::path(tree, it)).collect::<Result<Vec<_>>>()?;
    let paths: Vec<_> = instances.iter().map(|(statement, _)| *statement).zip(&paths).collect();
    Ok(Axes::new(&paths, depth, formula))
}

fn add_written(
    space: &mut IterationSpace,
    written: &Version,
    instances: &[Instance],
) -> Result<()> {
    let iterator =
        |id: StatementId, _: &Member, axis: usize| space.statements[id.0].iterators[axis].clone();
    let axes = axes_of(written.tree, instances, space.original_axes.len(), iterator)?;
    for (instance, original_parts) in instances.iter().zip(axes.parts) {
        let point = point(space, written.model, instance, Side::Original)?;
        space.points.push(SpacePoint { original_parts, ..point });
    }
    space.original_labels = axes.labels;
    Ok(())
}

/// Gives the instances that are left their new places, and adds those that passes made.
fn add_transformed(
    space: &mut IterationSpace,
    written: &Model,
    new: &Version,
    sample: &Sample,
    written_instances: &[Instance],
) -> Result<()> {
    let (model, ancestors) = (new.model, ancestors(written, new.model));
    let windows = model.statements.iter().zip(&ancestors).map(|(statement, ancestor)| {
        sample.window(&statement.domain, ancestor.map(|it| &sample.sets[it.0]))
    });
    let sets = windows.collect::<Result<Vec<_>>>()?;
    let instances = as_instances(sample::enumerate(&sets, &sample.parameters)?);
    let mut arrows = arrows::between(new.parts, &sets, &instances, &mut space.notes)?;
    let (tile_size, notes) = (sample.tile_size(), &mut space.notes);
    let arrangement = Arrangement::scaled(
        new.tree,
        &instances,
        &arrows,
        tile_size,
        new.illegal.is_none(),
        notes,
    )?;
    let points = arrangement.points;
    for arrow in &mut arrows {
        arrow.violated = points[arrow.target as usize].rank < points[arrow.source as usize].rank;
    }
    new.illegal.map_or(Ok(()), |stage| broken::mark(stage, &instances, &mut arrows))?;
    let formula = |id: StatementId, member: &Member, _| member.of(id).to_text(model[id].tuple());
    let axes = axes_of(&arrangement.tree, &instances, arrangement.axes.len(), formula)?;

    let keys = written_instances.iter().map(|(id, point)| (Some(*id), &point.coordinates));
    let mut unclaimed: BTreeMap<_, usize> = keys.zip(0..).lean_collect();
    let mut positions = Vec::new();
    for ((instance, placed), transformed_parts) in instances.iter().zip(points).zip(axes.parts) {
        let mut added = point(space, model, instance, Side::Transformed)?;
        let position = match unclaimed.remove(&(ancestors[instance.0.0], &instance.1.coordinates)) {
            Some(position) => {
                let old = &mut space.points[position];
                (old.only, old.new_cells) = (None, Some(added.cells).filter(|it| *it != old.cells));
                position
            }
            None => {
                let statement = space_statement(model, instance.0);
                let known = space.statements.iter().position(|known| *known == statement);
                added.statement = known.unwrap_or(space.statements.len()) as u32;
                space.statements.extend(known.is_none().then_some(statement));
                space.points.push(added);
                space.points.len() - 1
            }
        };
        let point = &mut space.points[position];
        (point.transformed, point.transformed_parts) = (placed.transformed, transformed_parts);
        (point.rank, point.tile, point.wavefront) = (placed.rank, placed.tile, placed.wavefront);
        positions.push(position as u32);
    }
    for arrow in &mut arrows {
        [arrow.source, arrow.target] =
            [arrow.source, arrow.target].map(|it| positions[it as usize]);
    }
    space.arrows = arrows::of_both_sides(std::mem::take(&mut space.arrows), arrows);
    (space.transformed_axes, space.transformed_labels) = (arrangement.axes, axes.labels);
    space.notes.extend(differences(space));
    Ok(())
}

fn differences(space: &IterationSpace) -> Option<String> {
    let has = |side| space.points.iter().any(|point| point.only == Some(side));
    let lost_arrows = space.arrows.iter().any(|arrow| arrow.only == Some(Side::Original));
    let note = match (has(Side::Original), has(Side::Transformed)) {
        (true, false) => "The hollow instances are removed by a pass.",
        (true, true) => "The hollow instances are removed, or replaced by other statements.",
        (false, true) => "The transformed loops have instances of added statements.",
        (false, false) if lost_arrows => {
            "Some dependences are gone, since values are kept elsewhere."
        }
        (false, false) => return None,
    };
    Some(note.into())
}

/// An access that is not affine has no one element, and is left out.
fn cells(model: &Model, (statement, instance): &Instance) -> Result<Vec<Cell>> {
    let mut cells = Vec::new();
    for access in &model[*statement].accesses {
        let Some(subscripts) = &access.subscripts else { continue };
        let subscripts =
            subscripts.iter().map(|subscript| Ok(small(&subscript.evaluate(instance)?)));
        let subscripts = subscripts.collect::<Result<_>>()?;
        cells.push(Cell { array: access.array.0 as u32, subscripts, write: access.is_write() });
    }
    Ok(cells)
}

fn arrays(scop: &Scop, model: &Model, points: &[SpacePoint]) -> Vec<SpaceArray> {
    let name = |id: ArrayId| match id.0 < scop.model.arrays.len() {
        true => scop.array_text(id).to_owned(),
        false => model[id].name.clone(),
    };
    let named = model.array_ids().map(|id| SpaceArray { name: name(id), bounds: Vec::new() });
    let mut arrays: Vec<SpaceArray> = named.collect();
    for cell in points.iter().flat_map(|it| it.cells.iter().chain(it.new_cells.iter().flatten())) {
        let bounds = &mut arrays[cell.array as usize].bounds;
        bounds.resize(cell.subscripts.len(), (i32::MAX, i32::MIN));
        for ((least, greatest), &subscript) in bounds.iter_mut().zip(&cell.subscripts) {
            (*least, *greatest) = (subscript.min(*least), subscript.max(*greatest));
        }
    }
    arrays
}
