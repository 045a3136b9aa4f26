//! From a JSCoP document to a model and a schedule.

use std::ops::Range;

use scoplab_polyhedral::model::Model;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Set, UnionMap, budget};

use crate::Subject;
use crate::accesses::Comparison;
use crate::correspondence::{Correspondence, correspondences};
use crate::document::{Attempt, Document, Fault};
use crate::export::{export, schedules};

/// The steps that an import may take on a small SCoP.
const BUDGET: u64 = 200_000_000;

pub struct Imported {
    /// With the file's accesses and arrays, and the order of the source.
    pub model: Model,
    /// In the names of the model. Whether it is legal has not been checked.
    pub schedule: UnionMap,
    /// The schedules are those that an export of the source's order has.
    pub keeps_order: bool,
    /// Where each changed access stands in the file.
    pub changed_accesses: Vec<Range<usize>>,
}

pub fn import(subject: &Subject, document: &Document) -> Result<Imported, Fault> {
    within_budget(subject, || {
        let correspondence = &best_correspondence(subject, document)?;
        let comparison = Comparison { subject, document, correspondence };
        let changes = comparison.changes()?;
        let mut schedule = UnionMap::empty();
        for (id, statement) in subject.model.statement_ids().zip(&document.statements) {
            let text = &statement.schedule;
            for part in text.notation::<UnionMap>()?.iter() {
                schedule.insert(correspondence.incoming(subject.model, id, part, text)?);
            }
        }
        let exported = document.context.blame(export(subject, &subject.model.schedule))?;
        let mut pairs = exported.statements.iter().zip(&document.statements);
        Ok(Imported {
            keeps_order: pairs.all(|(ours, theirs)| ours.schedule == theirs.schedule),
            model: comparison.changed_model(&changes)?,
            schedule,
            changed_accesses: changes.iter().map(|change| change.text.range.clone()).collect(),
        })
    })
}

/// The document with the order of a tree in its own names, so that its author can read it back.
pub fn with_schedule(
    subject: &Subject,
    document: &Document,
    tree: &ScheduleTree,
) -> Result<Document, Fault> {
    within_budget(subject, || {
        let correspondence = best_correspondence(subject, document)?;
        let context: Set = document.context.notation()?;
        let times = document.context.blame(schedules(subject.model, tree))?;
        let mut changed = document.clone();
        for ((id, time), statement) in
            subject.model.statement_ids().zip(times).zip(&mut changed.statements)
        {
            let time = statement.schedule.blame(correspondence.outgoing(id, &time))?;
            statement.schedule = time.with_parameters(context.parameters()).to_string().into();
        }
        if !correspondence.is_ours {
            // Polly cannot read back the sizes of its own arrays unless they are numbers.
            let is_readable = |size: &str| size == "*" || size.parse::<u64>().is_ok();
            if !changed
                .arrays
                .iter()
                .flat_map(|array| &array.sizes)
                .all(|size| is_readable(&size.value))
            {
                changed.arrays.clear();
            }
        }
        Ok(changed)
    })
}

fn within_budget<T>(subject: &Subject, work: impl FnOnce() -> T) -> T {
    budget::limit(budget::scaled(BUDGET, subject.model.statements.len()), work)
}

/// The first of those under which the fewest accesses count as changed.
fn best_correspondence(subject: &Subject, document: &Document) -> Attempt<Correspondence> {
    let changes = |correspondence: &Correspondence| {
        Comparison { subject, document, correspondence }
            .changes()
            .map_or(usize::MAX, |all| all.len())
    };
    let mut all = correspondences(subject, document)?;
    if all.len() > 1 {
        all.sort_by_cached_key(changes);
    }
    all.into_iter()
        .next()
        .map_or_else(|| document.context.fault("the file does not describe this SCoP"), Ok)
}
