//! From a JSCoP document to a model and a schedule. In our dialect, statements and accesses
//! correspond by position.

use std::ops::Range;

use scoplab_polyhedral::model::{Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Map, Set, UnionMap};

use crate::accesses::{Change, Redirection, array_named, touches};
use crate::document::{Attempt, Document, Fault, Statement, Text};
use crate::export::{array_entry, export, fingerprint, kind};
use crate::{Subject, polly};

pub struct Imported {
    /// With the file's accesses and arrays, and the order of the source, if any access has changed.
    pub changed_model: Option<Model>,
    /// In the names of the model. Whether it is legal has not been checked.
    pub schedule: UnionMap,
    /// Another that one of Polly's files may stand for, if the first is illegal.
    pub second_reading: Option<UnionMap>,
    /// For each statement, where its schedule stands in the file.
    pub schedule_ranges: Vec<Range<usize>>,
    pub remarks: Vec<Remark>,
    /// Among the SCoPs that the file could describe, the one with the least is the likeliest.
    pub misfit: (usize, i64),
}

/// What the user should know about an import.
pub enum Remark {
    Warning(Fault),
    Note(Fault),
}

pub fn is_from_polly(document: &Document) -> bool {
    let has_polly_s_arrays = |statement: &Statement| {
        statement.accesses.iter().any(|access| access.relation.value.contains("MemRef"))
    };
    let is_polly_s = |it: &Statement| it.name.value.starts_with("Stmt") && has_polly_s_arrays(it);
    document.statements.iter().any(is_polly_s)
}

/// Whether the C has changed since the export, so that only the schedules still mean something.
pub fn is_outdated(subject: &Subject, document: &Document) -> bool {
    document.source.as_ref().is_some_and(|source| source.value != fingerprint(subject))
}

/// Whether the document has the schedules that an export of this order has.
pub fn is_export_of(subject: &Subject, document: &Document, tree: &ScheduleTree) -> bool {
    let times = |document: &Document| -> Vec<String> {
        let without_spaces = |it: &Statement| it.schedule.value.split_whitespace().collect();
        document.statements.iter().map(without_spaces).collect()
    };
    subject
        .within_budget(|| export(subject, tree))
        .is_ok_and(|ours| times(&ours) == times(document))
}

pub fn import(subject: &Subject, document: &Document) -> Result<Imported, Fault> {
    let read = if is_from_polly(document) { polly::import } else { import_ours };
    let result = subject.within_budget(|| read(subject, document));
    if !is_outdated(subject, document) {
        return result;
    }
    let outdated = |consequence: &str| Fault {
        message: format!("the C has changed since this was exported, {consequence}"),
        range: document.source_range(),
    };
    let mut imported = result.map_err(|fault| Fault {
        range: fault.range,
        ..outdated(&format!("and {}", fault.message))
    })?;
    imported.remarks.push(Remark::Warning(outdated("so only its schedules are imported")));
    Ok(imported)
}

impl Imported {
    /// With a warning for each access that now differs.
    pub(crate) fn follow(&mut self, redirection: Redirection, changes: &[Change]) -> Attempt<()> {
        if !changes.is_empty() {
            self.changed_model = Some(redirection.changed_model(changes)?);
        }
        let message =
            "this access differs from the source's, so the program may compute something else";
        self.remarks.extend(changes.iter().map(|it| Remark::Warning(it.text.located(message))));
        Ok(())
    }
}

fn import_ours(subject: &Subject, document: &Document) -> Attempt<Imported> {
    let model = subject.model;
    let (ours, theirs) = (model.statements.len(), document.statements.len());
    if ours != theirs {
        let message = format!("the file has {theirs} statements, but the SCoP has {ours}");
        return document.context.fault(message);
    }
    let is_current = !is_outdated(subject, document);
    if is_current {
        check_unchanged(subject, document)?;
    }
    let (mut schedule, mut changes) = (UnionMap::empty(), Vec::new());
    for (id, statement) in model.statement_ids().zip(&document.statements) {
        if is_current {
            changes.extend(changed_accesses(model, id, statement)?);
        }
        for part in statement.schedule.notation::<UnionMap>()?.iter() {
            schedule.insert(from_instances(model, id, statement, part, &statement.schedule)?);
        }
    }
    let mut imported = Imported {
        changed_model: None,
        schedule,
        second_reading: None,
        schedule_ranges: (0..ours).map(|position| document.schedule_range(position)).collect(),
        remarks: Vec::new(),
        misfit: (changes.len(), 0),
    };
    imported.follow(Redirection { subject, document }, &changes)?;
    Ok(imported)
}

/// Refuses the edits that cannot be followed.
fn check_unchanged(subject: &Subject, document: &Document) -> Attempt<()> {
    let (model, context) = (subject.model, document.parameter_set()?);
    for (ours, theirs) in model.statements.iter().zip(&document.statements) {
        let domain: Set = theirs.domain.notation()?;
        let is_equal = || {
            let domain =
                domain.with_tuple(ours.tuple().clone()).intersect_params(&model.context)?;
            domain.is_equal(&ours.domain.intersect_params(&model.context)?)
        };
        if domain.tuple().len() != ours.depth() || !theirs.domain.blame(is_equal())? {
            return theirs.domain.fault(format!(
                "a changed domain cannot be imported: the source gives {} the domain {}",
                ours.name(),
                ours.domain
            ));
        }
    }
    if !document.context.blame(context.is_equal(&model.context))? {
        return document.changed_context();
    }
    for entry in &document.arrays {
        let known = array_named(model, &entry.name.value);
        if known.is_some_and(|id| array_entry(subject, id) != *entry) {
            let message = "the type and the sizes of an array of the source cannot be changed";
            return entry.name.fault(message);
        }
    }
    Ok(())
}

/// A map of the file's statement as one of the model's.
fn from_instances(
    model: &Model,
    id: StatementId,
    statement: &Statement,
    map: &Map,
    text: &Text,
) -> Attempt<Map> {
    let ours = model[id].tuple();
    text.expect_map_from(statement.domain.notation::<Set>()?.tuple(), map)?;
    text.expect_map_from(
        ours,
        &map.with_domain_tuple(map.domain_tuple().with_name(model[id].name())),
    )?;
    let map = map.drop_unused_parameters();
    match map.parameters().iter().find(|name| !model.parameters.contains(name)) {
        Some(name) => text.fault(format!("the SCoP has no parameter {name}")),
        None => Ok(map.with_domain_tuple(ours.clone())),
    }
}

fn changed_accesses<'a>(
    model: &Model,
    id: StatementId,
    statement: &'a Statement,
) -> Attempt<Vec<Change<'a>>> {
    let (name, count) = (&statement.name, model[id].accesses.len());
    if statement.accesses.len() != count {
        let message = format!("accesses cannot be added or removed: {} makes {count}", name.value);
        return name.fault(message);
    }
    let mut changes = Vec::new();
    for ((access, ours), entry) in model.accesses_of(id).zip(&statement.accesses) {
        let (kind, text) = (kind(model, access), &entry.relation);
        if entry.kind.value != kind {
            let message = format!("the kind of an access cannot be changed: this is a {kind}");
            return entry.kind.fault(message);
        }
        let relation = from_instances(model, id, statement, &text.notation()?, text)?;
        let is_same = relation.range_tuple().name() == Some(&model[ours.array].name)
            && text.blame(touches(model, access, &ours.relation, &relation))?;
        if !is_same {
            changes.push(Change { access, relation, text });
        }
    }
    Ok(changes)
}
