//! Polly's dialect, which describes LLVM's IR and not the C.
//!
//! Loops count their iterations from zero, and arrays with constant extents are flat. Scalars are
//! SSA values, which need statements of their own. LLVM's passes have moved, merged and removed
//! accesses, and Polly's may have done so too. Names may be numbers, and the region may be a part of
//! our SCoP. So statements are paired by likeness. A wrong pair can only give another order, which
//! is checked like any other; accesses are taken from the file only where it is sure to be edited.

mod alignment;
mod domains;
mod edits;
mod export;
mod file;
mod likeness;
mod order;
mod schedules;
mod source;

use scoplab_polyhedral::model::Access;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_presburger::{Aff, Constraint, Set, Tuple};

use crate::document::{Attempt, Document, Fault};
use crate::{Imported, Subject};
use alignment::Alignment;
pub use export::export_for_polly;
use file::File;
use source::Source;

/// Any of Polly's contexts admits the values from 1 to this, as `char` does.
const SMALL: i64 = 127;

/// A file and a SCoP, with their statements paired.
struct Pairing<'a> {
    subject: &'a Subject<'a>,
    source: Source,
    file: File<'a>,
    alignment: Alignment,
}

impl<'a> Pairing<'a> {
    fn new(subject: &'a Subject<'a>, document: &'a Document) -> Attempt<Pairing<'a>> {
        let file = File::read(subject, document)?;
        let source = document.context.blame(Source::of(subject))?;
        let alignment = Alignment::best(subject, &source, &file)?;
        let known = file.context.parameters().iter().filter(|it| !file::is_unknown(it));
        let bounds = known.map(|name| Aff::parameter(name)).flat_map(|it| [&it - 1, -it + SMALL]);
        let small = Set::from_constraints(Tuple::none(), bounds.map(Constraint::non_negative));
        let is_general = || {
            let admitted = domains::only(&file.context, |name| !file::is_unknown(name));
            Ok(small.is_subset(&admitted)? && file.context.affine_hull()?.is_plainly_universe())
        };
        if !document.context.blame(is_general())? {
            return document.changed_context();
        }
        Ok(Pairing { subject, source, file, alignment })
    }
}

pub(crate) fn import(subject: &Subject, document: &Document) -> Attempt<Imported> {
    let mut pairing = Pairing::new(subject, document)?;
    let (schedule, schedule_ranges) = pairing.incoming_schedule()?;
    let misfit = (
        likeness::misfit(subject, &pairing.source, &pairing.file, pairing.alignment.outer),
        -pairing.alignment.score,
    );
    let mut imported = Imported {
        changed_model: None,
        schedule,
        second_reading: None,
        schedule_ranges,
        remarks: Vec::new(),
        misfit,
    };
    if !crate::is_outdated(subject, document) {
        pairing.follow_edits(&mut imported)?;
    }
    // LLVM folds the first value of a scalar into its phi node, and so leaves no sure partner for it.
    let model = subject.model;
    let is_scalar = |access: &Access| model[access.array].extents.is_empty();
    let partners = &mut pairing.alignment.partners;
    for (statement, partner) in model.statements.iter().zip(partners.iter_mut()) {
        if statement.accesses.iter().all(|access| access.is_write() == is_scalar(access)) {
            *partner = None;
        }
    }
    if partners.iter().any(Option::is_some) {
        imported.second_reading = pairing.incoming_schedule().ok().map(|(schedule, _)| schedule);
    }
    Ok(imported)
}

/// Polly's file, for Polly to read back. It takes the order of the tree, if there is one.
pub fn with_schedule(
    subject: &Subject,
    document: &Document,
    tree: Option<&ScheduleTree>,
) -> Result<Document, Fault> {
    if crate::is_outdated(subject, document) {
        let message = "the C has changed since Polly wrote this: export it again".into();
        return Err(Fault { message, range: document.source_range() });
    }
    if let Some(copy) = document.statements.iter().find(|it| file::is_copy(it)) {
        return copy.name.fault(
            "Polly has added this statement, and cannot import it: export the SCoP before Polly \
             optimizes it, with `polly-custom<export-jscop>`",
        );
    }
    let mut changed = document.clone();
    if let Some(tree) = tree {
        let times =
            subject.within_budget(|| Pairing::new(subject, document)?.outgoing_schedule(tree))?;
        for (statement, time) in changed.statements.iter_mut().zip(times) {
            statement.schedule = time.to_string().into();
        }
    }
    // Polly cannot read back the sizes of its own arrays unless they are numbers.
    let is_readable = |size: &str| size == "*" || size.parse::<u64>().is_ok();
    if !changed.arrays.iter().flat_map(|array| &array.sizes).all(|size| is_readable(&size.value)) {
        changed.arrays.clear();
    }
    Ok(changed)
}
