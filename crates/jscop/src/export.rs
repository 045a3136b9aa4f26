//! From a model and a schedule to a JSCoP document.

use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId};
use scoplab_polyhedral::openmp::iterators_of_rounds;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Map, MultiAff, Result, Tuple};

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
    Ok(document(
        subject,
        model.array_ids().map(|id| array_entry(subject, id)).collect(),
        statements,
    ))
}

/// As Polly would describe the same loops. There is no list of arrays, which Polly only needs for
/// new ones and cannot read where a size is a parameter. `None` if the start of a loop is unknown.
pub fn export_for_polly(subject: &Subject, tree: &ScheduleTree) -> Result<Option<Document>> {
    let model = subject.model;
    let mut statements = Vec::new();
    for (id, schedule) in model.statement_ids().zip(schedules(model, tree)?) {
        let Some(iterators) = iterators_of_rounds(&model[id], subject.loops) else {
            return Ok(None);
        };
        let name = format!("Stmt_{}", model[id].name());
        let rounds = Tuple::named(&name, (0..model[id].depth()).map(|k| format!("i{k}")));
        let in_rounds =
            |map: &Map| Ok(map.preimage_domain(&iterators)?.with_domain_tuple(rounds.clone()));
        let mut accesses = Vec::new();
        for access in in_clang_order(subject, id) {
            let relation =
                flattened(model, access)?.unwrap_or_else(|| model[access].relation.clone());
            let cells = Tuple::anonymous(relation.range_tuple().len());
            let cells = cells.with_name(&format!("MemRef_{}", model[model[access].array].name));
            accesses.push(access_entry(
                model,
                access,
                &in_rounds(&relation)?.with_range_tuple(cells),
            ));
        }
        let domain =
            model[id].domain.preimage(&iterators)?.with_tuple(rounds.clone()).coalesce()?;
        statements.push(Statement {
            accesses,
            domain: domain.with_parameters(&model.parameters).to_string().into(),
            name: name.into(),
            schedule: map_text(model, &in_rounds(&schedule)?),
        });
    }
    Ok(Some(document(subject, Vec::new(), statements)))
}

fn document(subject: &Subject, arrays: Vec<Array>, statements: Vec<Statement>) -> Document {
    let context = subject.model.context.with_parameters(&subject.model.parameters);
    Document {
        arrays,
        context: context.to_string().into(),
        location: subject.location.clone().into(),
        name: subject.name.clone().into(),
        statements,
    }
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

fn map_text(model: &Model, map: &Map) -> Text {
    map.with_parameters(&model.parameters).to_string().into()
}

fn access_entry(model: &Model, id: AccessId, relation: &Map) -> Access {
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

/// The read of `x += e` comes directly before the write.
pub(crate) fn in_clang_order(subject: &Subject, statement: StatementId) -> Vec<AccessId> {
    let (mut ordered, mut waiting) = (Vec::new(), Vec::new());
    for (id, access) in subject.model.accesses_of(statement) {
        if subject.compound_reads.contains(&id) {
            waiting.push(id);
            continue;
        }
        if access.is_write() {
            ordered.append(&mut waiting);
        }
        ordered.push(id);
    }
    [ordered, waiting].concat()
}

/// The extents of an array's inner dimensions, if there are some and all are constants.
pub(crate) fn constant_rows(model: &Model, array: ArrayId) -> Option<Vec<i64>> {
    let inner = model[array].extents.get(1..).filter(|inner| !inner.is_empty())?;
    inner.iter().map(|extent| extent.as_ref()?.as_constant()?.to_i64().filter(|&n| n > 0)).collect()
}

/// The access with one subscript, if Polly would flatten its array.
pub(crate) fn flattened(model: &Model, id: AccessId) -> Result<Option<Map>> {
    let Some(rows) = constant_rows(model, model[id].array) else { return Ok(None) };
    let step = |offset: Aff, (k, &row): (usize, &i64)| offset * row + Aff::dimension(k + 1);
    let offset = rows.iter().enumerate().fold(Aff::dimension(0), step);
    let cells = model[id].relation.range_tuple().clone();
    let linear = MultiAff::new(cells, Tuple::anonymous(1), vec![offset]).to_map();
    model[id].relation.apply_range(&linear).map(Some)
}
