//! The orders that the user asks for: by OpenMP pragmas, by a JSCoP file, or by a script, which goes
//! on from either of the other two unless an option chooses one. All start from the SCoP as written.

mod calls;
mod exchange;
mod pragmas;
mod script;
mod selection;
mod survey;
mod views;
mod witness;

use std::collections::BTreeMap;

use scoplab_codegen::Machine;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::scheduler::Search;
use scoplab_presburger::Result;
use scoplab_scop::Scop;
use scoplab_script::{Options, Stage};

use crate::plan::{Order, Unchanged};
use crate::report::{Diagnostic, Range, ScheduleOrigin, Severity};
use crate::{ScheduleSource, Session};
use script::{ScriptRun, Section};

#[derive(Default)]
pub(crate) struct Manual {
    /// By the position of the SCoP.
    edits: BTreeMap<usize, Edit>,
    /// By the position of the SCoP.
    runs: BTreeMap<usize, ScriptRun>,
    /// The parts of the script that found their SCoP, in its order.
    sections: Vec<Section>,
    pub diagnostics: Vec<Diagnostic>,
    /// The SCoPs whose accesses a JSCoP file has changed.
    redirected: Vec<usize>,
}

/// What the user has made of one SCoP.
#[derive(Clone)]
struct Edit {
    origin: ScheduleOrigin,
    /// It has the statements of the stage, whose model may have moved their accesses.
    scop: Scop,
    stage: Stage,
    is_legal: bool,
}

impl Manual {
    pub fn new(session: &Session, machine: Machine) -> Manual {
        let mut manual = Manual::default();
        if !session.options().optimize {
            manual.warn_of_ignored_input(session);
            return manual;
        }
        session.timed("transform", || {
            manual.follow_pragmas(session, machine);
            let chosen = session.options().schedule_from;
            if chosen != Some(ScheduleSource::Script) {
                manual.import(session, machine);
            }
            if chosen != Some(ScheduleSource::Jscop) {
                manual.run_script(session, machine);
            }
        });
        manual
    }

    fn warn_of_ignored_input(&mut self, session: &Session) {
        let options = session.options();
        for (file, text) in [("<script>", &options.script), ("<jscop>", &options.jscop)] {
            let Some(text) = text.as_deref().filter(|text| !text.trim().is_empty()) else {
                continue;
            };
            self.diagnostics.push(Diagnostic {
                severity: Severity::Warning,
                message: "this has no effect while loop optimization is off".into(),
                range: Range::in_text(file, text, 0..0),
                related: Vec::new(),
                help: None,
            });
        }
    }

    /// `None` leaves the SCoP to the optimizer.
    pub fn order(
        &self,
        session: &Session,
        index: usize,
        machine: Machine,
    ) -> Option<Result<Order, Unchanged>> {
        if self.edits.is_empty() {
            return None;
        }
        let edit = self.edits.get(&index);
        let inlined = calls::callees(session.program(), &session.detection().scops[index]);
        let is_bypassed =
            |edit: &Edit| edit.stage.is_edited() && inlined.contains(&edit.scop.function);
        if edit.is_none_or(|edit| !edit.stage.is_edited()) && self.edits.values().any(is_bypassed) {
            let reason = "it calls a function whose loops are transformed by hand";
            return Some(Err(Unchanged::Because(reason.into())));
        }
        // Only the optimizer makes versions, and compares with the loops as written.
        if self.runs.get(&index).is_some_and(ScriptRun::is_automatic) {
            return None;
        }
        Some(edit?.order(session, machine))
    }
}

impl Edit {
    fn order(&self, session: &Session, machine: Machine) -> Result<Order, Unchanged> {
        let mut stage = self.stage.clone();
        if self.origin == ScheduleOrigin::Pragmas {
            stage = stage.apply("auto").unwrap_or(stage);
        }
        if !session.options().tuning(machine).threads || self.scop.touches_thread_local {
            stage = stage.without_threads();
        }
        Ok(Order {
            origin: self.origin,
            scop: with_model(&self.scop, &stage),
            dependences: stage.dependences().clone(),
            tree: stage.tree()?,
            is_legal: self.is_legal,
            search: Search::Full,
            reasons: Vec::new(),
            decisions: Vec::new(),
            estimates: Vec::new(),
            cache_gain: 1.0,
        })
    }
}

fn with_model(scop: &Scop, stage: &Stage) -> Scop {
    let mut scop = scop.clone();
    scop.model = stage.model().clone();
    scop
}

impl Session {
    fn step_options(&self, machine: Machine) -> Options {
        Options {
            scheduler: self.options().scheduler(machine),
            tuning: self.options().tuning(machine),
        }
    }

    /// The loops of the source, in which a variable that a body declares is private to an iteration.
    fn first_stage(
        &self,
        scop: &Scop,
        dependences: &Dependences,
        machine: Machine,
    ) -> Result<Stage> {
        let locals =
            scop.model.array_ids().filter_map(|array| Some((array, scop.declared_in(array)?)));
        let stage = Stage::new(&scop.model, dependences, &self.step_options(machine))?;
        Ok(locals.fold(stage, |stage, (array, source_loop)| stage.with_private(array, source_loop)))
    }

    /// Or why the SCoP cannot be transformed.
    fn stage_as_written(&self, index: usize, machine: Machine) -> Result<Stage, String> {
        let scop = &self.detection().scops[index];
        if let Some(obstacle) = &scop.obstacle {
            return Err(obstacle.message.clone());
        }
        let stage =
            self.dependences(index).and_then(|found| self.first_stage(scop, found, machine));
        stage.map_err(|_| "the dependence analysis ran out of steps".into())
    }
}
