//! OpenMP's loop pragmas: applied in SCoPs, and reported where they cannot be checked.

use std::collections::BTreeMap;

use scoplab_codegen::Machine;
use scoplab_ir::{Diagnostic, Severity, Span};
use scoplab_lean::LeanSort;
use scoplab_script::openmp::{self, Verdict};

use super::survey::Survey;
use super::{Edit, Manual};
use crate::Session;
use crate::report::ScheduleOrigin;

impl Manual {
    pub(super) fn follow_pragmas(&mut self, session: &Session, machine: Machine) {
        let survey = Survey::of(session.program());
        let pragmas = survey.pragmas();
        let mut unchecked = pragmas.clone();
        let mut obstacles = BTreeMap::new();
        // Of nested SCoPs that both model a loop, the inner one comes later.
        for (index, scop) in session.detection().scops.iter().enumerate().rev() {
            let headers = || scop.loops.iter().map(|found| found.header);
            if !headers().any(|header| unchecked.contains_key(&header)) {
                continue;
            }
            let start = match session.stage_as_written(index, machine) {
                Ok(start) => start,
                Err(why) => {
                    obstacles.extend(headers().map(|header| (header, why.clone())));
                    continue;
                }
            };
            headers().for_each(|header| drop(unchecked.remove(&header)));
            let threads = session.options().tuning(machine).threads;
            let variables = Vec::from_iter(scop.model.array_ids().map(|id| scop.variable_name(id)));
            let applied = openmp::apply(&start, &survey.source_loops(scop), &variables, threads);
            for finding in applied.findings {
                let span = pragmas[&scop.loops[finding.source_loop.0].header][finding.pragma].1;
                let severity = if finding.verdict == Verdict::Refused {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                let mut diagnostic = session.diagnostic(&Diagnostic::new(
                    severity,
                    span,
                    scop.in_source_terms(&finding.message),
                ));
                diagnostic.related = session.witness_labels(scop, finding.witness.as_ref());
                diagnostic.help = finding.help;
                self.diagnostics.push(diagnostic);
            }
            let edit = |stage| Edit {
                origin: ScheduleOrigin::Pragmas,
                scop: scop.clone(),
                stage,
                is_legal: true,
            };
            self.edits.extend(applied.stage.map(|stage| (index, edit(stage))));
        }
        for (header, pragmas) in unchecked {
            let found = pragmas
                .iter()
                .map(|pragma| not_checked(session, header, pragma, obstacles.get(&header)));
            self.diagnostics.extend(found.map(|diagnostic| session.diagnostic(&diagnostic)));
        }
        self.diagnostics
            .lean_sort_by_key(|diagnostic| (diagnostic.range.file.clone(), diagnostic.range.from));
    }
}

fn not_checked(
    session: &Session,
    header: Span,
    (text, span): &(String, Span),
    obstacle: Option<&String>,
) -> Diagnostic {
    let what = match openmp::needs_check(text) {
        Err(message) => return Diagnostic::error(*span, message),
        Ok(true) => {
            "cannot tell whether this pragma is safe, so the loop runs sequentially, as written"
        }
        Ok(false) => "this pragma has no effect",
    };
    let why = obstacle.map_or("the loop is not modelled in a SCoP", String::as_str);
    let detection = session.detection();
    let causes = detection
        .loops
        .iter()
        .filter(|found| found.header == header)
        .flat_map(|found| &found.causes);
    let causes = causes.map(|&cause| &detection.rejections[cause]);
    causes.fold(Diagnostic::warning(*span, format!("{what}: {why}")), |diagnostic, cause| {
        diagnostic.with_related(cause.span, cause.message.clone())
    })
}
