//! A file for Polly that is made from our model alone.
//!
//! Polly takes statements, accesses and parameters by position, and does whatever an access says.
//! So this refuses every SCoP for which a file could have the right counts and the wrong meaning.

use scoplab_polyhedral::model::{AccessId, ArrayId, Model, StatementId};
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Error, Map, Set, Tuple};

use super::domains::window;
use super::order::in_clang_order;
use super::source::{Source, common_loops, constant_rows, flattened};
use crate::Subject;
use crate::document::{Document, Statement};
use crate::export::{access_entry, map_text, schedules};

/// Completes "Polly's model of these loops cannot be foreseen: …".
type Checked<T> = Result<T, String>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked<()> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn failure(error: Error) -> String {
    error.to_string()
}

/// As Polly would describe the same loops. There is no list of arrays, which Polly only needs for
/// new ones and cannot read where a size is a parameter.
pub fn export_for_polly(subject: &Subject, tree: &ScheduleTree) -> Checked<Document> {
    subject.within_budget(|| {
        let model = subject.model;
        model.array_ids().try_for_each(|array| check_array(subject, array))?;
        let source = Source::of(subject).map_err(failure)?;
        check_branches(model, &source)?;
        let times = schedules(model, tree).map_err(failure)?;
        let statements =
            model.statement_ids().map(|id| statement(subject, &source, id, &times[id.0]));
        Ok(Document {
            arrays: Vec::new(),
            // Polly relies on the context, so it claims nothing.
            context: Set::universe(Tuple::none())
                .with_parameters(&model.parameters)
                .to_string()
                .into(),
            location: subject.location.clone().into(),
            name: subject.name.clone().into(),
            source: None,
            statements: statements.collect::<Checked<_>>()?,
        })
    })
}

fn statement(
    subject: &Subject,
    source: &Source,
    id: StatementId,
    time: &Map,
) -> Checked<Statement> {
    let (model, own) = (subject.model, &source.statements[id.0]);
    let name = format!("Stmt_{}", model[id].name());
    let counts = Tuple::named(&name, (0..model[id].depth()).map(|level| format!("i{level}")));
    let counted = |map: &Map| {
        let map = own.instances.apply_range(map).map_err(failure)?.drop_unused_parameters();
        let is_certain = model.parameters.len() == 1 && subject.literal_parameters.len() == 1;
        if let Some(parameter) = map.parameters().first().filter(|_| !is_certain) {
            return Err(format!("Polly may give the parameter {parameter} another number"));
        }
        let is_total =
            map.domain().complement().and_then(|rest| rest.is_empty()).map_err(failure)?;
        require(is_total, || {
            format!("no one formula counts the iterations of {}", model[id].name())
        })?;
        Ok(map.with_domain_tuple(counts.clone()))
    };
    let order = in_clang_order(subject, id);
    let order = order.ok_or_else(|| {
        format!(
            "a branch, a macro or a call hides the order of the accesses of {}",
            model[id].name()
        )
    })?;
    check_reads(subject, &order)?;
    let mut accesses = Vec::new();
    for access in order {
        let array = model[access].array;
        let relation =
            counted(&flattened(model, array, &model[access].relation).map_err(failure)?)?;
        let elements = Tuple::anonymous(relation.range_tuple().len());
        let elements = elements.with_name(&format!("MemRef_{}", model[array].name));
        accesses.push(access_entry(model, access, &relation.with_range_tuple(elements)));
    }
    Ok(Statement {
        accesses,
        domain: own
            .domain
            .with_tuple(counts.clone())
            .with_parameters(&model.parameters)
            .to_string()
            .into(),
        name: name.into(),
        schedule: map_text(model, &counted(time)?),
    })
}

/// Polly recovers the shape of an array from the products of parameters and iterators in its addresses.
fn check_array(subject: &Subject, id: ArrayId) -> Checked<()> {
    let (model, name) = (subject.model, &subject.model[id].name);
    let extents = &model[id].extents;
    require(!extents.is_empty(), || {
        format!("Polly has statements of its own for the variable {name}")
    })?;
    require(subject.literal_arrays.contains(&id), || {
        format!("Polly has another name or layout for {name}")
    })?;
    let uses: Option<Vec<&Vec<Aff>>> = model
        .accesses()
        .filter(|(_, it)| it.array == id)
        .map(|(_, it)| it.subscripts.as_ref())
        .collect();
    let uses = uses.ok_or_else(|| format!("a subscript of {name} is not affine"))?;
    let is_argument = |extent: &Option<Aff>| {
        subject.literal_parameters.iter().any(|it| *extent == Some(Aff::parameter(it)))
    };
    let shows_shape = |subscripts: &&Vec<Aff>| {
        let moves = |it: &Aff| it.dimension_terms().next().is_some() && !it.has_floors();
        subscripts.iter().rev().skip(1).all(moves)
    };
    let is_known = constant_rows(model, id).is_some()
        || extents[1..].iter().all(is_argument) && uses.iter().all(shows_shape);
    require(is_known, || format!("Polly may find another shape for {name}"))
}

/// LLVM may put the branches of an `if` in either order.
fn check_branches(model: &Model, source: &Source) -> Checked<()> {
    for (second, later) in source.statements.iter().enumerate() {
        for (first, earlier) in source.statements[..second].iter().enumerate() {
            let [a, b] = [earlier, later]
                .map(|it| window(&it.domain, 0, common_loops(model, first, second)));
            let [first, second] = [first, second].map(|position| model.statements[position].name());
            let excludes = a.is_disjoint(&b).map_err(failure)?;
            require(!excludes, || format!("Polly may list {second} before {first}"))?;
        }
    }
    Ok(())
}

/// LLVM may remove a load, and list in its place a scalar that keeps the count of accesses the same.
fn check_reads(subject: &Subject, order: &[AccessId]) -> Checked<()> {
    let model = subject.model;
    for (position, &id) in order.iter().enumerate().filter(|(_, id)| !model[**id].is_write()) {
        let access = &model[id];
        let others =
            order.iter().enumerate().filter(|(_, other)| model[**other].array == access.array);
        let (same, different): (Vec<_>, Vec<_>) =
            others.partition(|(_, other)| model[**other].subscripts == access.subscripts);
        let is_repeated = same.iter().any(|&(earlier, _)| earlier < position);
        let has_scalars =
            subject.statements[id.statement.0].reads_outer_variable || !different.is_empty();
        let is_invariant =
            access.subscripts.iter().flatten().all(|it| it.last_dimension().is_none());
        require(!(is_invariant || is_repeated && has_scalars), || {
            format!("LLVM may keep an element of {} in a register", model[access.array].name)
        })?;
    }
    Ok(())
}
