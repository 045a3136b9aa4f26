//! From a model and a schedule to a JSCoP document.

use std::hash::Hasher;

use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Map, MultiAff, Point, Result, Tuple};

use crate::Subject;
use crate::document::{Access, Array, Document, Statement, Text};

/// With the names and iterators of the source.
pub fn export(subject: &Subject, tree: &ScheduleTree) -> Result<Document> {
    let model = subject.model;
    let mut statements = Vec::new();
    for (id, schedule) in model.statement_ids().zip(schedules(model, tree)?) {
        let accesses =
            model.accesses_of(id).map(|(id, access)| access_entry(model, id, &access.relation));
        statements.push(Statement {
            accesses: accesses.collect(),
            domain: model[id].domain.with_parameters(&model.parameters).to_string().into(),
            name: model[id].name().into(),
            schedule: map_text(model, &schedule),
        });
    }
    Ok(Document {
        arrays: model.array_ids().map(|id| array_entry(subject, id)).collect(),
        context: model.context.with_parameters(&model.parameters).to_string().into(),
        location: subject.location.clone().into(),
        name: subject.name.clone().into(),
        source: Some(fingerprint(subject).into()),
        statements,
    })
}

/// Changes with the SCoP's text, and with the macros and declarations in its subscripts. Files keep
/// it, so it takes the subscripts' values at one point, which no change of notation affects.
pub(crate) fn fingerprint(subject: &Subject) -> String {
    let model = subject.model;
    let mut description: String = subject.text.split_whitespace().collect();
    for (id, access) in model.accesses() {
        let iterators = (0..model[id.statement].depth()).map(|depth| 1009 * (depth + 1).pow(3));
        let point = (model.parameters.iter().zip(1..))
            .fold(Point::new(iterators), |point, (name, k)| {
                point.with_parameter(name, 100_003 * k)
            });
        let values = access.subscripts.iter().flatten().flat_map(|it| it.evaluate(&point));
        description += &model[access.array].name;
        description.extend(values.map(|value| format!("[{value}]")));
    }
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(description.as_bytes());
    format!("{:016x}", hasher.finish())
}

/// For each statement, its times without the constraints of its domain.
pub(crate) fn schedules(model: &Model, tree: &ScheduleTree) -> Result<Vec<Map>> {
    let placements = tree.placements(model)?;
    let times = Tuple::anonymous(placements.iter().map(|p| p.time.len()).max().unwrap_or(0));
    let empty = |id: StatementId| Map::empty(model[id].tuple().clone(), times.clone());
    let mut maps: Vec<Map> = model.statement_ids().map(empty).collect();
    let places = |id| placements.iter().filter(|placement| placement.statement == id).count();
    for placement in &placements {
        let (id, mut time) = (placement.statement, placement.time.clone());
        time.resize(times.len(), Aff::constant(0));
        let mut part = MultiAff::new(model[id].tuple().clone(), times.clone(), time).to_map();
        if places(id) > 1 {
            part = part.intersect_domain(&placement.instances.gist(&model[id].domain)?)?;
        }
        maps[id.0] = maps[id.0].union(&part)?;
    }
    Ok(maps)
}

pub(crate) fn map_text(model: &Model, map: &Map) -> Text {
    map.with_parameters(&model.parameters).to_string().into()
}

pub(crate) fn access_entry(model: &Model, id: AccessId, relation: &Map) -> Access {
    Access { kind: kind(model, id).into(), relation: map_text(model, relation) }
}

pub(crate) fn kind(model: &Model, id: AccessId) -> &'static str {
    if model[id].is_write() { "write" } else { "read" }
}

pub(crate) fn array_entry(subject: &Subject, id: ArrayId) -> Array {
    let array = &subject.model[id];
    let size =
        |extent: &Option<Aff>| extent.as_ref().map_or("*".into(), |e| e.to_text(&Tuple::none()));
    Array {
        name: array.name.clone().into(),
        sizes: array.extents.iter().map(|extent| size(extent).into()).collect(),
        element_type: subject.element_types[id.0].clone().into(),
    }
}
