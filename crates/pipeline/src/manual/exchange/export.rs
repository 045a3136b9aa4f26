//! Each SCoP as written, in the user's own order if there is one.

use scoplab_jscop::{self as jscop, Document};
use scoplab_polyhedral::tree::ScheduleTree;

use crate::report::{Diagnostic, ScheduleOrigin, Severity};
use crate::{Session, stages};

type Exported<T> = Result<T, Box<Diagnostic>>;

impl Session {
    /// In our dialect.
    pub(crate) fn jscop(&self) -> Exported<String> {
        let document = |index| {
            let (subject, tree) = (self.subject(index), self.exported_tree(index)?);
            stages::budgeted(self, "report", subject.model, || jscop::export(&subject, &tree))
                .map_err(|error| self.not_exported(index, &error.to_string()))
        };
        let documents: Exported<Vec<_>> = (0..self.detection().scops.len()).map(document).collect();
        Ok(jscop::to_json(&documents?))
    }

    /// In Polly's dialect: Polly's own file with new schedules, if the user has given one. Otherwise
    /// it leaves out, with a warning, the SCoPs that it cannot describe and nobody has transformed.
    pub(crate) fn jscop_for_polly(&self, warnings: &mut Vec<Diagnostic>) -> Exported<String> {
        let given = self.options().jscop.as_deref().and_then(|text| jscop::parse(text).ok());
        if let Some(given) = given.filter(|given| given.iter().any(jscop::is_from_polly)) {
            let own = given.iter().filter(|document| jscop::is_from_polly(document));
            return Ok(jscop::to_json(
                &own.map(|it| self.rescheduled(it)).collect::<Exported<Vec<_>>>()?,
            ));
        }
        let (mut documents, mut left_out) = (Vec::new(), Vec::new());
        for index in 0..self.detection().scops.len() {
            match self.foreseen(index) {
                Ok(document) => documents.push(document),
                Err(fault) if self.manual().edits.contains_key(&index) => return Err(fault),
                Err(fault) => left_out.push(fault),
            }
        }
        if documents.is_empty() && !left_out.is_empty() {
            return Err(left_out.remove(0));
        }
        warnings.extend(
            left_out.into_iter().map(|it| Diagnostic { severity: Severity::Warning, ..*it }),
        );
        Ok(jscop::to_json(&documents))
    }

    fn rescheduled(&self, document: &Document) -> Exported<Document> {
        let fail = |fault| Box::new(self.jscop_diagnostic(Severity::Error, fault));
        let index = self.described(document).map_err(fail)?.index;
        let is_changed =
            self.manual().edits.get(&index).is_some_and(|it| it.origin != ScheduleOrigin::Jscop);
        let tree = is_changed.then(|| self.exported_tree(index)).transpose()?;
        jscop::with_schedule(&self.subject(index), document, tree.as_ref()).map_err(fail)
    }

    fn foreseen(&self, index: usize) -> Exported<Document> {
        if self.manual().redirected.contains(&index) {
            return Err(self
                .not_exported(index, "accesses that were changed here cannot be given to Polly"));
        }
        jscop::export_for_polly(&self.subject(index), &self.exported_tree(index)?).map_err(|why| {
            let help = "import Polly's own export of these loops, which then gets the new schedule";
            Box::new(Diagnostic { help: Some(help.into()), ..*self.not_exported(index, &why) })
        })
    }

    /// The file describes the accesses of the source, so the order has to be legal for those.
    fn exported_tree(&self, index: usize) -> Exported<ScheduleTree> {
        let written = &self.detection().scops[index].model;
        let Some(edit) = self.manual().edits.get(&index) else {
            return Ok(written.schedule.clone());
        };
        let has_same_instances = edit.scop.model.statements.len() == written.statements.len()
            && edit
                .scop
                .model
                .statements
                .iter()
                .zip(&written.statements)
                .all(|(new, old)| new.domain.is_equal(&old.domain) == Ok(true));
        let tree =
            edit.stage.tree().map_err(|error| self.not_exported(index, &error.to_string()))?;
        let holds_as_written = || {
            let start = self.stage_as_written(index, self.options().machine()).ok()?;
            start.with_schedule(&tree.flatten(written).ok()?.into_iter().collect()).ok()
        };
        if has_same_instances
            && (!edit.is_legal
                || edit.origin == ScheduleOrigin::Jscop
                || holds_as_written().is_some())
        {
            return Ok(tree);
        }
        if edit.origin == ScheduleOrigin::Pragmas {
            return Ok(written.schedule.clone());
        }
        Err(self
            .not_exported(index, "its new order relies on changed statements or on private copies"))
    }

    fn not_exported(&self, index: usize, why: &str) -> Box<Diagnostic> {
        let span = self.detection().scops[index].span;
        Box::new(self.diagnostic(&scoplab_ir::Diagnostic::error(
            span,
            format!("this SCoP cannot be exported: {why}"),
        )))
    }
}
