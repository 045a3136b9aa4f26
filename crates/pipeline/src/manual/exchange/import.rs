//! Makes the schedules and accesses of a file those of its SCoPs.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use scoplab_codegen::Machine;
use scoplab_jscop::{self as jscop, Document, Fault, Imported, Remark};
use scoplab_lean::LeanCollect;
use scoplab_presburger::UnionMap;
use scoplab_script::Stage;

use super::Described;
use crate::manual::{Edit, Manual};
use crate::report::{Diagnostic, ScheduleOrigin, Severity};
use crate::{Session, stages};

impl Manual {
    pub(in crate::manual) fn import(&mut self, session: &Session, machine: Machine) {
        let Some(text) = session.options().jscop.as_deref() else { return };
        let documents = jscop::parse(text).unwrap_or_else(|fault| {
            self.report(session, Severity::Error, fault);
            Vec::new()
        });
        let mut seen = Vec::new();
        for document in &documents {
            // An edit of one SCoP's C must not spoil what the file says about the others.
            let is_outdated = |index| jscop::is_outdated(&session.subject(index), document);
            let is_expendable =
                documents.len() > 1 && (0..session.detection().scops.len()).all(is_outdated);
            if is_expendable && session.scop_named_by(document).is_none() {
                let message = "the C no longer has these loops".into();
                self.report(
                    session,
                    Severity::Warning,
                    Fault { message, range: document.source_range() },
                );
                continue;
            }
            let result = session.described(document).and_then(|described| {
                let Described { index, imported, is_guessed } = described;
                if seen.contains(&index) {
                    let message = "the file describes this SCoP twice".into();
                    return Err(Fault { message, range: document.schedule_range(0) });
                }
                seen.push(index);
                if is_guessed {
                    let place = session.subject(index);
                    let message =
                        format!("this is taken to describe {}, at {}", place.name, place.location);
                    self.report(
                        session,
                        Severity::Note,
                        Fault { message, range: document.source_range() },
                    );
                }
                // An export holds every SCoP, also those that its editor did not mean.
                match documents.len() > 1 && self.is_untouched(session, document, index, &imported)
                {
                    true => Ok(()),
                    false => self.adopt(session, document, index, imported, machine),
                }
            });
            if let Err(fault) = result {
                self.report(
                    session,
                    if is_expendable { Severity::Warning } else { Severity::Error },
                    fault,
                );
            }
        }
    }

    fn report(&mut self, session: &Session, severity: Severity, fault: Fault) {
        self.diagnostics.push(session.jscop_diagnostic(severity, fault));
    }

    /// Whether the document is what an export gives, with the SCoP's pragmas if it has any.
    fn is_untouched(
        &self,
        session: &Session,
        document: &Document,
        index: usize,
        found: &Imported,
    ) -> bool {
        let subject = session.subject(index);
        let by_pragmas = self.edits.get(&index).and_then(|edit| edit.stage.tree().ok());
        let mut trees = by_pragmas.iter().chain([&subject.model.schedule]);
        found.changed_model.is_none()
            && trees.any(|tree| jscop::is_export_of(&subject, document, tree))
    }

    fn adopt(
        &mut self,
        session: &Session,
        document: &Document,
        index: usize,
        found: Imported,
        machine: Machine,
    ) -> Result<(), Fault> {
        let mut scop = session.detection().scops[index].clone();
        let is_unchanged = found.changed_model.is_none()
            && jscop::is_export_of(&session.subject(index), document, &scop.model.schedule);
        let start = session.stage_as_written(index, machine).and_then(|start| {
            let Some(model) = found.changed_model else { return Ok(start) };
            scop.model = model;
            self.redirected.push(index);
            let dependences = stages::dependences(session, &scop.model);
            let stage = dependences.and_then(|all| session.first_stage(&scop, &all, machine));
            stage.map_err(|error| error.to_string())
        });
        let start = match start {
            Ok(start) => start,
            Err(_) if is_unchanged => return Ok(()),
            Err(why) => {
                let message = format!("these loops cannot be transformed: {why}");
                return Err(Fault { message, range: document.schedule_range(0) });
            }
        };
        for remark in found.remarks {
            match remark {
                Remark::Warning(fault) => self.report(session, Severity::Warning, fault),
                Remark::Note(fault) => self.report(session, Severity::Note, fault),
            }
        }
        let is_from_polly = jscop::is_from_polly(document);
        let result = match is_unchanged {
            true => Ok(start),
            false => start.with_schedule(&found.schedule).or_else(|refusal| {
                let readings = [found.schedule].into_iter().chain(found.second_reading).collect();
                is_from_polly.then(|| as_polly_means_it(start, readings)).flatten().ok_or(refusal)
            }),
        };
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
                let range = found.schedule_ranges.get(statement.unwrap_or(0)).cloned();
                let fault = Fault { message, range: range.unwrap_or_default() };
                let help = (is_from_polly && witness.is_some()).then(|| {
                    "an order that Polly chose may rely on its passes, which are not imported"
                        .into()
                });
                let related = session.witness_labels(&scop, witness);
                self.diagnostics.push(Diagnostic {
                    related,
                    help,
                    ..session.jscop_diagnostic(severity, fault)
                });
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

/// The first legal reading of one of Polly's schedules. In SSA form a variable has no one location, so
/// if need be each scalar gets a copy for every iteration in which it can have one.
fn as_polly_means_it(start: Stage, readings: Vec<UnionMap>) -> Option<Stage> {
    if let Some(stage) = readings[1..].iter().find_map(|it| start.with_schedule(it).ok()) {
        return Some(stage);
    }
    let model = start.model();
    let scalars = model.accesses().filter(|(_, it)| model[it.array].extents.is_empty());
    let uses: BTreeSet<_> = scalars
        .flat_map(|(id, access)| {
            let loops = model[id.statement].loops.iter().enumerate();
            loops.map(|(depth, &source_loop)| (Reverse(depth), source_loop, access.array))
        })
        .lean_collect();
    let private = uses.into_iter().fold(start.clone(), |stage, (_, source_loop, array)| {
        stage.with_private(array, source_loop)
    });
    readings.iter().find_map(|it| private.with_schedule(it).ok())
}
