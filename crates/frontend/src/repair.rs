//! Decides which of the repairs for pasted text a failed compilation calls for.

use std::collections::{BTreeSet, HashMap};

use scoplab_ir::{FileId, Span};

use crate::Compilation;
use crate::text::paste::Repairs;

/// Enough for each kind of repair on a file and on a header that only then is found.
pub const MAX_ATTEMPTS: usize = 8;

/// What a compilation met, besides errors, that is not C.
#[derive(Default)]
pub struct Evidence {
    pub fences: BTreeSet<Span>,
    pub has_snippet: bool,
}

/// Adds the most certain kind of repair that applies, and tells whether there was one.
pub fn add_next(
    compilation: &Compilation,
    evidence: &Evidence,
    repairs: &mut HashMap<String, Repairs>,
) -> bool {
    if !compilation.has_errors() && !evidence.has_snippet {
        return false;
    }
    let mut on_each_file = |repair: &dyn Fn(&mut Repairs, FileId, &str) -> bool| {
        let mut has_changed = false;
        for (id, file) in compilation.sources.files.iter().filter(|(_, file)| !file.built_in) {
            has_changed |= repair(repairs.entry(file.name.clone()).or_default(), id, file.text());
        }
        has_changed
    };
    let errors = || compilation.diagnostics.iter().filter(|it| it.is_error()).map(|it| it.span);
    on_each_file(&|repairs, file, text| {
        let fences = evidence.fences.iter().filter(|fence| fence.file == file);
        repairs.drop_fences(text, &fences.map(|fence| fence.start as usize).collect::<Vec<_>>())
    }) || on_each_file(&|repairs, file, text| {
        repairs.drop_line_numbers(text, |first| {
            errors().any(|it| (it.file, it.start as usize) == (file, first))
        })
    }) || on_each_file(&|repairs, file, text| {
        errors().any(|it| it.file == file) && repairs.undo_typography(text)
    }) || on_each_file(&|repairs, _, text| repairs.undo_typography(text))
}
