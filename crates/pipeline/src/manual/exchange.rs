//! JSCoP files, out and in.

use scoplab_codegen::Machine;
use scoplab_jscop::{self as jscop, Document, Fault, Subject};
use scoplab_polyhedral::model::AccessId;
use scoplab_polyhedral::openmp::SourceLoop;
use scoplab_polyhedral::tree::ScheduleTree;
use scoplab_scop::Scop;

use super::survey::Survey;
use super::{Edit, Manual};
use crate::report::{Diagnostic, Range, ScheduleOrigin, Severity};
use crate::{Session, stages};

fn source_loops(scop: &Scop) -> Vec<SourceLoop> {
    Survey::default().source_loops(scop)
}

impl Session {
    /// The function's name, with a number from its second SCoP on.
    fn jscop_name(&self, index: usize) -> String {
        let scops = &self.detection().scops;
        let name = self.function_name(&scops[index]);
        match scops[..index].iter().filter(|earlier| self.function_name(earlier) == name).count() {
            0 => name.to_owned(),
            earlier => format!("{name}.{}", earlier + 1),
        }
    }

    fn subject<'a>(&'a self, index: usize, loops: &'a [SourceLoop]) -> Subject<'a> {
        let scop = &self.detection().scops[index];
        let (model, range) = (&scop.model, self.range(scop.span));
        let is_compound = |&read: &AccessId| {
            let mut writes =
                model.accesses_of(read.statement).filter(|(_, access)| access.is_write());
            !model[read].is_write()
                && writes.any(|(write, _)| scop.access_span(write) == scop.access_span(read))
        };
        Subject {
            model,
            name: self.jscop_name(index),
            location: format!(
                "{}:{}-{}",
                range.file.rsplit('/').next().unwrap_or_default(),
                range.line,
                range.end_line
            ),
            element_types: model
                .array_ids()
                .map(|array| scop.element_type(array).to_owned())
                .collect(),
            loops,
            compound_reads: model.accesses().map(|(id, _)| id).filter(is_compound).collect(),
        }
    }

    fn jscop_diagnostic(&self, severity: Severity, Fault { message, range }: Fault) -> Diagnostic {
        let range =
            Range::in_text("<jscop>", self.options().jscop.as_deref().unwrap_or_default(), range);
        Diagnostic { severity, message, range, related: Vec::new(), help: None }
    }

    /// The SCoPs that a document may describe: the one of its name, or else all, nearest first.
    fn scops_like(&self, document: &Document) -> Vec<usize> {
        let scops = &self.detection().scops;
        if let Some(named) =
            (0..scops.len()).find(|&index| self.jscop_name(index) == document.name.value)
        {
            return vec![named];
        }
        let lines = document.location.value.rsplit(':').next().unwrap_or_default();
        let line = lines.split('-').next().and_then(|first| first.parse::<u32>().ok());
        let mut all: Vec<usize> = (0..scops.len()).collect();
        all.sort_by_key(|&index| {
            let range = self.range(scops[index].span);
            line.map(|line| range.line.saturating_sub(line) + line.saturating_sub(range.end_line))
        });
        all
    }

    /// The first SCoP that the document describes, with what the work makes of it.
    fn described<T>(
        &self,
        document: &Document,
        work: impl Fn(&Subject) -> Result<T, Fault>,
    ) -> Result<(usize, T), Fault> {
        let mut first_fault = None;
        for index in self.scops_like(document) {
            match work(&self.subject(index, &source_loops(&self.detection().scops[index]))) {
                Ok(result) => return Ok((index, result)),
                Err(fault) => first_fault.get_or_insert(fault),
            };
        }
        let message = "the program has no SCoP to import this into".to_owned();
        Err(first_fault.unwrap_or(Fault { message, range: document.schedule_range(0) }))
    }

    /// Each SCoP as written, in the user's own order if there is one. `for_polly` writes Polly's
    /// dialect: the imported file with new schedules if there is one, as it names all as Polly does.
    pub(crate) fn jscop(&self, for_polly: bool) -> Result<String, Box<Diagnostic>> {
        let mut documents = Vec::new();
        if let Some(text) = self.options().jscop.as_deref().filter(|_| for_polly) {
            let fail = |fault| Box::new(self.jscop_diagnostic(Severity::Error, fault));
            for document in jscop::parse(text).map_err(fail)? {
                let (index, _) = self
                    .described(&document, |subject| jscop::import(subject, &document))
                    .map_err(fail)?;
                let loops = source_loops(&self.detection().scops[index]);
                let tree = self.exported_tree(index)?;
                documents.push(
                    jscop::with_schedule(&self.subject(index, &loops), &document, &tree)
                        .map_err(fail)?,
                );
            }
            return Ok(jscop::to_json(&documents));
        }
        for (index, scop) in self.detection().scops.iter().enumerate() {
            let (loops, tree) = (source_loops(scop), self.exported_tree(index)?);
            let subject = self.subject(index, &loops);
            let exported = stages::budgeted(self, "report", &scop.model, || match for_polly {
                true => jscop::export_for_polly(&subject, &tree),
                false => jscop::export(&subject, &tree).map(Some),
            });
            let document = exported.map_err(|error| error.to_string());
            let document =
                document.and_then(|found| found.ok_or("a loop has no affine start".into()));
            documents.push(document.map_err(|why| self.not_exported(index, &why))?);
        }
        Ok(jscop::to_json(&documents))
    }

    /// The file describes the accesses of the source, so the order has to be legal for those.
    fn exported_tree(&self, index: usize) -> Result<ScheduleTree, Box<Diagnostic>> {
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

impl Manual {
    pub(super) fn import(&mut self, session: &Session, machine: Machine) {
        let Some(text) = session.options().jscop.as_deref() else { return };
        let mut imported = Vec::new();
        let documents = jscop::parse(text).unwrap_or_else(|fault| {
            self.diagnostics.push(session.jscop_diagnostic(Severity::Error, fault));
            Vec::new()
        });
        for document in &documents {
            let result = session.described(document, |subject| jscop::import(subject, document));
            let result = result.and_then(|(index, found)| match imported.contains(&index) {
                true => Err(Fault {
                    message: "the file describes this SCoP twice".into(),
                    range: document.schedule_range(0),
                }),
                false => self.adopt(session, document, *imported.push_mut(index), found, machine),
            });
            self.diagnostics
                .extend(result.err().map(|fault| session.jscop_diagnostic(Severity::Error, fault)));
        }
    }

    fn adopt(
        &mut self,
        session: &Session,
        document: &Document,
        index: usize,
        found: jscop::Imported,
        machine: Machine,
    ) -> Result<(), Fault> {
        let mut scop = session.detection().scops[index].clone();
        let start = session.stage_as_written(index, machine).and_then(|start| {
            if found.changed_accesses.is_empty() {
                return Ok(start);
            }
            scop.model = found.model;
            let dependences = stages::dependences(session, &scop.model);
            let stage = dependences.and_then(|all| session.first_stage(&scop, &all, machine));
            stage.map_err(|error| error.to_string())
        });
        let is_unchanged = found.changed_accesses.is_empty() && found.keeps_order;
        let start = match start {
            Ok(start) => start,
            Err(_) if is_unchanged => return Ok(()),
            Err(why) => {
                let message = format!("these loops cannot be transformed: {why}");
                return Err(Fault { message, range: document.schedule_range(0) });
            }
        };
        for range in found.changed_accesses {
            let message =
                "this access differs from the source's, so the program may compute something else"
                    .into();
            self.diagnostics
                .push(session.jscop_diagnostic(Severity::Warning, Fault { message, range }));
        }
        let result = if is_unchanged { Ok(start) } else { start.with_schedule(&found.schedule) };
        let (stage, is_legal) = match result {
            Ok(stage) => (Some(stage), true),
            Err(refusal) => {
                let witness =
                    refusal.violation.as_ref().and_then(|violation| violation.witness.as_ref());
                let named = scop
                    .model
                    .statements
                    .iter()
                    .position(|it| refusal.message.contains(&format!(" {}", it.name())));
                let statement = witness.map(|witness| witness.sink.0.statement.0).or(named);
                let message = match witness {
                    Some(_) => format!("this schedule is illegal: {}", refusal.message),
                    None => refusal.message.clone(),
                };
                let forced = refusal.forced.clone().filter(|_| session.options().allow_illegal);
                let severity = if forced.is_some() { Severity::Warning } else { Severity::Error };
                let fault =
                    Fault { message, range: document.schedule_range(statement.unwrap_or(0)) };
                let related = session.witness_labels(&scop, witness);
                self.diagnostics
                    .push(Diagnostic { related, ..session.jscop_diagnostic(severity, fault) });
                (forced.map(|stage| *stage), false)
            }
        };
        self.edits.extend(
            stage.map(|stage| {
                (index, Edit { origin: ScheduleOrigin::Jscop, scop, stage, is_legal })
            }),
        );
        Ok(())
    }
}
