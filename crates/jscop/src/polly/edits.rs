//! Finds the accesses that a person has changed in one of Polly's files.
//!
//! An access that differs from ours may just as well be another view of the same memory, or the work
//! of a pass. It counts as an edit only where neither can be, and the edits count all or not at all.

use scoplab_polyhedral::dependences::Dataflow;
use scoplab_polyhedral::model::{AccessId, ArrayId, StatementId};
use scoplab_presburger::{Aff, Map, Result, Tuple};

use super::Pairing;
use super::file::{Access, is_copy, is_unknown};
use super::order::in_clang_order;
use super::source::{constant_rows, flattened, unflattened};
use crate::accesses::{Change, Redirection, array_named, touches};
use crate::document::{Attempt, Text};
use crate::{Imported, Remark};

/// Through how many statements a value is followed back.
const FORWARDING_DEPTH: usize = 4;

enum Finding<'a> {
    Edits(Vec<Change<'a>>),
    /// An access that is not the source's, and may not be a person's either.
    Unclear(&'a Text),
}

impl<'a> Pairing<'a> {
    pub(super) fn follow_edits(&self, imported: &mut Imported) -> Attempt<()> {
        let (subject, document) = (self.subject, self.file.document);
        let changes = match document.context.blame(self.edits())? {
            Finding::Edits(changes) => changes,
            Finding::Unclear(text) => {
                imported.remarks.push(Remark::Note(text.located(
                    "only the schedules are imported: this access matches none in our model of the \
                     statement, which may be the work of LLVM or Polly",
                )));
                return Ok(());
            }
        };
        if let Err(mut fault) = imported.follow(Redirection { subject, document }, &changes) {
            fault.message = format!("only the schedules are imported: {}", fault.message);
            imported.remarks.push(Remark::Warning(fault));
        }
        Ok(())
    }

    fn edits(&self) -> Result<Finding<'a>> {
        let mut all = Vec::new();
        for theirs in 0..self.file.statements.len() {
            match self.edits_of(theirs)? {
                Finding::Edits(changes) => all.extend(changes),
                unclear => return Ok(unclear),
            }
        }
        // Another view of the memory: Polly's packed copies, or the arrays of an inlining caller.
        let is_rewritten = self.file.document.statements.iter().any(|it| {
            is_copy(it)
                || it
                    .name
                    .value
                    .split('_')
                    .any(|part| part.trim_end_matches(char::is_numeric) == "i")
        });
        Ok(match all.first() {
            Some(change) if is_rewritten => Finding::Unclear(change.text),
            _ => Finding::Edits(all),
        })
    }

    fn edits_of(&self, position: usize) -> Result<Finding<'a>> {
        let (model, statement) = (self.subject.model, &self.file.statements[position]);
        let group: Vec<StatementId> =
            self.alignment.group(position).into_iter().map(StatementId).collect();
        let accesses = group.iter().flat_map(|&id| model.accesses_of(id)).map(|(id, _)| id);
        let (scalars, ours): (Vec<AccessId>, Vec<_>) =
            accesses.partition(|&id| model[model[id].array].extents.is_empty());
        let theirs: Vec<&Access> =
            statement.accesses.iter().filter(|it| !it.pattern.is_scalar).collect();

        // With as many accesses as ours, each needs a twin of its own; with fewer, some were merged.
        let (mut free, mut stranger) = (ours.clone(), None);
        for &access in &theirs {
            match self.twin_among(&free, access)? {
                Some(twin) if theirs.len() == ours.len() => free.retain(|&other| other != twin),
                Some(_) => {}
                None => stranger = stranger.or(Some(access.text)),
            }
        }
        let Some(stranger) = stranger else { return Ok(Finding::Edits(Vec::new())) };
        // A loop that carries a value in a register may load it an iteration early.
        let is_literal =
            group.iter().all(|&id| model[id].depth() == self.alignment.outer + statement.depth())
                && self.alignment.outer == 0
                && !statement.accesses.iter().any(|it| it.array().ends_with("__phi"));
        let orders: Option<Vec<_>> =
            group.iter().map(|&id| in_clang_order(self.subject, id)).collect();
        let changes = match orders.filter(|_| is_literal) {
            Some(orders) => self.by_position(&orders.concat(), &scalars, theirs)?,
            None => None,
        };
        Ok(changes.map_or(Finding::Unclear(stranger), Finding::Edits))
    }

    fn by_position(
        &self,
        ours: &[AccessId],
        scalars: &[AccessId],
        mut theirs: Vec<&Access<'a>>,
    ) -> Result<Option<Vec<Change<'a>>>> {
        let model = self.subject.model;
        let mut differing = Vec::new();
        // A scalar that was moved to a new array.
        while theirs.len() > ours.len()
            && let Some(position) = theirs.iter().position(|it| self.is_added(it))
        {
            let access = theirs.remove(position);
            let alike: Vec<_> = scalars
                .iter()
                .filter(|&&id| model[id].is_write() == access.pattern.is_write)
                .collect();
            let [&scalar] = alike[..] else { return Ok(None) };
            differing.push((scalar, access));
        }
        if theirs.len() != ours.len() {
            return Ok(None);
        }
        for (&id, access) in ours.iter().zip(theirs) {
            if self.twin_among(&[id], access)?.is_none() {
                differing.push((id, access));
            }
        }
        let replaced: Vec<AccessId> = differing.iter().map(|&(id, _)| id).collect();
        let mut changes = Vec::new();
        for (id, access) in differing {
            let is_reordered = self.twin_among(&replaced, access)?.is_some();
            match self.change(id, access)? {
                Some(change) if !is_reordered && !self.is_forwarded(&change)? => {
                    changes.push(change)
                }
                _ => return Ok(None),
            }
        }
        Ok(Some(changes))
    }

    /// From the instances of one of our statements.
    fn relation_for(&self, id: StatementId, access: &Access) -> Result<Option<Map>> {
        let counted = self.incoming(id.0, &access.relation, access.text).ok();
        counted.map(|it| it.apply_domain(&self.source.statements[id.0].instances)).transpose()
    }

    fn twin_among(&self, ours: &[AccessId], access: &Access) -> Result<Option<AccessId>> {
        let (model, name) = (self.subject.model, access.array());
        let is_numbered =
            name.strip_prefix("MemRef").is_some_and(|rest| rest.starts_with(char::is_numeric));
        for &id in ours {
            let own = &model[id];
            if own.is_write() == access.pattern.is_write
                && (is_numbered || name.strip_prefix("MemRef_") == Some(&model[own.array].name))
                && let Some(theirs) = self.relation_for(id.statement, access)?
                && (touches(model, id, &own.relation, &theirs)?
                    || touches(model, id, &flattened(model, own.array, &own.relation)?, &theirs)?)
            {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }

    /// `None` unless both sides mean the same by all names in the old access and in the new one.
    fn change(&self, id: AccessId, access: &Access<'a>) -> Result<Option<Change<'a>>> {
        let (model, old) = (self.subject.model, &self.subject.model[id]);
        let counted =
            self.source.statements[id.statement.0].instances.apply_range(&old.relation)?;
        let is_literal = counted
            .drop_unused_parameters()
            .parameters()
            .iter()
            .all(|it| self.subject.literal_parameters.contains(it))
            && !access
                .relation
                .drop_unused_parameters()
                .parameters()
                .iter()
                .any(|it| is_unknown(it))
            && old.is_write() == access.pattern.is_write
            && (model[old.array].extents.is_empty() || self.has_our_layout(old.array));
        let Some(relation) = self.relation_for(id.statement, access)?.filter(|_| is_literal) else {
            return Ok(None);
        };
        let known =
            access.array().strip_prefix("MemRef_").and_then(|name| array_named(model, name));
        let relation = match known {
            Some(array) if self.has_our_layout(array) => {
                let relation = unflattened(model, array, &relation)?;
                let elements = Tuple::anonymous(relation.range_tuple().len());
                relation.with_range_tuple(elements.with_name(&model[array].name))
            }
            None if self.is_added(access) => relation,
            _ => return Ok(None),
        };
        Ok(Some(Change { access: id, relation, text: access.text }))
    }

    /// Polly's own arrays have no first size, and those that its passes add have names of their own.
    fn is_added(&self, access: &Access) -> bool {
        let name = access.array();
        let entry = self.file.document.arrays.iter().find(|entry| entry.name.value == name);
        let has_size = |first: &Text| first.value != "*" || !name.starts_with("MemRef");
        let is_ours = array_named(self.subject.model, name.trim_start_matches("MemRef_")).is_some();
        entry.is_some_and(|entry| entry.sizes.first().is_some_and(has_size))
            && !(is_ours || name.starts_with("Packed_") || name.ends_with("_expanded"))
    }

    /// Whether the file's subscripts of an array select the elements that ours would.
    fn has_our_layout(&self, id: ArrayId) -> bool {
        let (model, arrays) = (self.subject.model, &self.file.document.arrays);
        let array = &model[id];
        let name = format!("MemRef_{}", array.name);
        // `%n`, or `(zext i32 %n to i64)`.
        let is_same_size = |(size, extent): (&Text, &Option<Aff>)| {
            let words: Vec<&str> = size.value.split(' ').collect();
            let (["(zext" | "(sext", _, size, "to", _] | [size]) = words[..] else { return false };
            extent.as_ref().is_some_and(|it| it.to_string() == size.trim_start_matches('%'))
        };
        let is_listed_alike =
            arrays.iter().find(|entry| entry.name.value == name).is_some_and(|entry| {
                let element = match (array.element.is_float, array.element.bytes) {
                    (true, 4) => "float".into(),
                    (true, _) => "double".into(),
                    (false, bytes) => format!("i{}", 8 * bytes),
                };
                let is_flat = entry.sizes.len() == 1 && constant_rows(model, id).is_some();
                let has_our_sizes = entry.sizes.len() == array.extents.len()
                    && entry.sizes.iter().zip(&array.extents).skip(1).all(is_same_size);
                entry.element_type.value == element && (is_flat || has_our_sizes)
            });
        // The files that we write for Polly have no list.
        self.subject.literal_arrays.contains(&id) && (is_listed_alike || arrays.is_empty())
    }

    /// Whether a read goes to what the value that it replaces was computed from. Polly's
    /// ForwardOpTree does that, and repeats the computation, which the file does not show.
    fn is_forwarded(&self, change: &Change) -> Result<bool> {
        let model = self.subject.model;
        if model[change.access].is_write() {
            return Ok(false);
        }
        let (dataflow, domain) = (Dataflow::new(model)?, &model[change.access.statement].domain);
        let wanted = change.relation.intersect_domain(&domain.intersect_params(&model.context)?)?;
        let mut reads = vec![(change.access, domain.identity())];
        for _ in 0..FORWARDING_DEPTH {
            for (read, instances) in std::mem::take(&mut reads) {
                let writes = dataflow.last_writes(read)?.writes.into_iter();
                for (write, sources) in writes.filter(|(write, _)| write.statement < read.statement)
                {
                    let sources = instances.apply_range(&sources)?;
                    for (id, access) in model.accesses_of(write.statement) {
                        let elements = sources.apply_range(&access.relation)?;
                        if elements.range_tuple() == wanted.range_tuple()
                            && wanted.is_subset(&elements)?
                        {
                            return Ok(true);
                        }
                        reads.extend((!access.is_write()).then(|| (id, sources.clone())));
                    }
                }
            }
        }
        Ok(false)
    }
}
