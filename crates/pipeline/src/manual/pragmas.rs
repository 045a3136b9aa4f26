//! OpenMP's loop pragmas: applied in SCoPs, and reported where they cannot be checked.

use std::collections::BTreeMap;

use scoplab_codegen::Machine;
use scoplab_ir::visit::{Visitor, walk_statement};
use scoplab_ir::{Diagnostic, Loop, Severity, Span, Statement, StatementKind};
use scoplab_polyhedral::model::LoopId;
use scoplab_polyhedral::openmp::{self, SourceLoop, Verdict};
use scoplab_scop::Scop;

use super::{Edit, Manual};
use crate::Session;
use crate::report::ScheduleOrigin;

/// Directives that order the iterations which a thread runs.
const SYNCHRONIZING: [&str; 3] = ["atomic", "critical", "ordered"];

/// What the program's text tells about the loops with pragmas, by their headers.
#[derive(Default)]
struct Survey {
    pragmas: BTreeMap<Span, Vec<(String, Span)>>,
    /// The headers of the later loops of the same block.
    followers: BTreeMap<Span, Vec<Span>>,
    /// The loop's own span.
    extents: BTreeMap<Span, Span>,
    synchronizations: Vec<Span>,
}

/// The loop that a statement is, or that ends the block which declares its iterator.
fn loop_of(statement: &Statement) -> Option<&Loop> {
    match &statement.kind {
        StatementKind::Loop(found) => Some(found),
        StatementKind::Block(_, block) if block.last()?.span.start == statement.span.start => {
            loop_of(block.last()?)
        }
        _ => None,
    }
}

impl Visitor for Survey {
    fn statement(&mut self, statement: &Statement) {
        match &statement.kind {
            StatementKind::Loop(found) if !found.pragmas.is_empty() => {
                self.pragmas.insert(found.header, found.pragmas.clone());
                self.extents.insert(found.header, statement.span);
            }
            StatementKind::Block(_, block) => {
                let mut loops = block.iter().filter_map(loop_of);
                if let Some(first) = loops.next().filter(|first| !first.pragmas.is_empty()) {
                    let later = loops.map(|found| found.header);
                    self.followers.entry(first.header).or_default().extend(later);
                }
            }
            StatementKind::Pragma(text) => {
                let is_synchronizing = text
                    .split_whitespace()
                    .any(|word| SYNCHRONIZING.iter().any(|w| word.starts_with(w)));
                self.synchronizations.extend(is_synchronizing.then_some(statement.span));
            }
            _ => {}
        }
        walk_statement(self, statement);
    }
}

impl Survey {
    fn of(session: &Session) -> Survey {
        let mut survey = Survey::default();
        for (_, function) in session.program().functions.iter() {
            function.body.iter().for_each(|body| survey.block(&body.statements));
        }
        survey
    }

    fn source_loops(&self, scop: &Scop) -> Vec<SourceLoop> {
        let id_of =
            |header: &Span| scop.loops.iter().position(|it| it.header == *header).map(LoopId);
        let describe = |found: &scoplab_scop::ModelLoop| {
            let extent = self.extents.get(&found.header);
            let pragmas = self.pragmas.get(&found.header).into_iter().flatten();
            SourceLoop {
                first: found.first.clone(),
                step: found.step,
                pragmas: pragmas.map(|(text, _)| text.clone()).collect(),
                followers: self
                    .followers
                    .get(&found.header)
                    .into_iter()
                    .flatten()
                    .filter_map(id_of)
                    .collect(),
                is_synchronized: extent
                    .is_some_and(|all| self.synchronizations.iter().any(|&at| all.contains(at))),
            }
        };
        scop.loops.iter().map(describe).collect()
    }
}

/// How each loop of a SCoP counts.
pub(super) fn source_loops(scop: &Scop) -> Vec<SourceLoop> {
    Survey::default().source_loops(scop)
}

impl Manual {
    pub(super) fn follow_pragmas(&mut self, session: &Session, machine: Machine) {
        let survey = Survey::of(session);
        let mut unchecked = survey.pragmas.clone();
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
            let applied = openmp::apply(&start, &survey.source_loops(scop), threads);
            for finding in applied.findings {
                let span =
                    survey.pragmas[&scop.loops[finding.source_loop.0].header][finding.pragma].1;
                let severity = if finding.verdict == Verdict::Refused {
                    Severity::Error
                } else {
                    Severity::Warning
                };
                let mut diagnostic =
                    session.diagnostic(&Diagnostic::new(severity, span, finding.message));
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
            .sort_by_key(|diagnostic| (diagnostic.range.file.clone(), diagnostic.range.from));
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
