//! Finds the SCoP that each part of a script is meant for, and runs its steps on it.

use std::ops::Range as Bytes;
use std::rc::Rc;

use scoplab_codegen::Machine;
use scoplab_scop::Scop;
use scoplab_script::{Forcing, Outcome, Script, Stage};

use super::{Edit, Manual};
use crate::report::{Diagnostic, Range, ScheduleOrigin, Severity};
use crate::{Session, stages};

/// The steps for one SCoP, from all the parts of the script that are meant for it.
pub(super) struct ScriptRun {
    /// What the first step is applied to.
    pub start: Edit,
    pub follows_passes: bool,
    pub outcomes: Vec<Outcome>,
}

/// A `scop` line with its steps, or the steps before the first such line.
pub(super) struct Section {
    pub scop: usize,
    pub range: Bytes<usize>,
    pub has_heading: bool,
}

impl ScriptRun {
    /// The stage before each step, and then the one after the last that was taken.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        let later = self.outcomes.iter().filter_map(|outcome| outcome.after.as_ref());
        std::iter::once(&self.start.stage).chain(later)
    }

    /// Whether it leaves everything to the optimizer.
    pub fn is_automatic(&self) -> bool {
        let steps = Vec::from_iter(self.outcomes.iter().map(|it| it.line.text.as_str()));
        self.follows_passes && matches!(steps[..], ["auto"] | ["passes", "auto"])
    }

    pub fn last_stage(&self) -> &Stage {
        self.stages().last().unwrap_or(&self.start.stage)
    }

    /// Steps may have cut statements and added some.
    pub fn scop_at<'a>(&'a self, stage: &'a Stage) -> &'a Scop {
        stage.code().unwrap_or(&self.start.scop)
    }

    /// Each step, with the stage whose statements its witness names.
    pub fn steps(&self) -> impl Iterator<Item = (&Outcome, &Stage)> {
        self.outcomes.iter().zip(self.stages()).map(|(outcome, before)| {
            let forced = outcome.refusal.as_ref().and_then(|refusal| refusal.forced.as_deref());
            (outcome, forced.unwrap_or(before))
        })
    }

    /// The step that ended it.
    pub fn refused(&self) -> Option<&Outcome> {
        self.outcomes.last().filter(|last| last.after.is_none())
    }
}

impl Session {
    pub(super) fn script_text(&self) -> &str {
        self.options().script.as_deref().unwrap_or_default()
    }

    pub(super) fn script_range(&self, bytes: Bytes<usize>) -> Range {
        Range::in_text("<script>", self.script_text(), bytes)
    }

    pub(super) fn script_error(&self, bytes: Bytes<usize>, message: String) -> Diagnostic {
        let range = self.script_range(bytes);
        Diagnostic { severity: Severity::Error, message, range, related: Vec::new(), help: None }
    }

    fn forcing(&self) -> Forcing {
        match self.options() {
            options if options.allow_illegal => Forcing::All,
            options if options.allow_forced => Forcing::Marked,
            _ => Forcing::None,
        }
    }

    /// An error, or a warning where the step was forced.
    fn step_diagnostic(&self, scop: &Scop, outcome: &Outcome) -> Option<Diagnostic> {
        let refusal = outcome.refusal.as_ref()?;
        let mut diagnostic = self.script_error(refusal.range.clone(), refusal.message.clone());
        if let Some(violation) = &refusal.violation {
            diagnostic.message =
                format!("this step is illegal: {}", scop.in_source_terms(&refusal.message));
            diagnostic.related = self.witness_labels(scop, violation.witness.as_ref());
        }
        let remedy = outcome.remedies.first().map(|lines| lines.replace('\n', "`, `"));
        diagnostic.help = remedy.map(|lines| format!("it works after `{lines}`"));
        if outcome.after.is_some() {
            diagnostic.severity = Severity::Warning;
        } else if outcome.line.force.is_some() && refusal.forced.is_some() {
            diagnostic.help = Some("`force` takes effect only with `--allow-illegal`".into());
        }
        Some(diagnostic)
    }

    /// The SCoP as the optimizer sees it.
    pub(super) fn after_passes(
        &self,
        index: usize,
        machine: Machine,
    ) -> Result<(Scop, Stage), String> {
        self.stage_as_written(index, machine)?;
        let scop = stages::run_passes(self, &self.detection().scops[index]).0;
        let dependences = stages::dependences_for_optimizer(self, &scop.model);
        let stage = dependences
            .and_then(|found| Stage::new(&scop.model, &found, &self.step_options(machine)));
        Ok((scop, stage.map_err(|error| error.to_string())?))
    }
}

impl Manual {
    /// A run of the SCoP that has taken none of the script's steps yet.
    pub(super) fn start(
        &self,
        session: &Session,
        script: &Script,
        index: usize,
        machine: Machine,
    ) -> Result<ScriptRun, String> {
        let run = |start: Edit, follows_passes| {
            let stage = start.stage.with_code(Rc::new(start.scop.clone()));
            ScriptRun { start: Edit { stage, ..start }, follows_passes, outcomes: Vec::new() }
        };
        let wants_passes = script.steps.first().is_some_and(|first| first.text == "passes");
        let (scop, stage) = match self.edits.get(&index) {
            Some(edit) if !wants_passes => return Ok(run(edit.clone(), false)),
            Some(edit) if edit.origin == ScheduleOrigin::Jscop => {
                return Err("an imported SCoP cannot go through the passes".into());
            }
            Some(edit) if edit.origin == ScheduleOrigin::Script => {
                return Err("`passes` must come before all other steps for its SCoP".into());
            }
            _ if script.follows_passes() => session.after_passes(index, machine)?,
            _ => (
                session.detection().scops[index].clone(),
                session.stage_as_written(index, machine)?,
            ),
        };
        let origin = ScheduleOrigin::Original;
        Ok(run(Edit { origin, scop, stage, is_legal: true }, script.follows_passes()))
    }

    /// Of the SCoPs that its `scop` line allows, the first that has the loops which the first step
    /// names.
    fn find_scop(
        &self,
        session: &Session,
        script: &Script,
        machine: Machine,
    ) -> Option<(usize, Result<ScriptRun, String>)> {
        let first = script.steps.get(usize::from(script.follows_passes()));
        let fits = |run: &ScriptRun| first.is_none_or(|it| run.start.stage.understands(&it.text));
        let mut fallback = None;
        for index in session.scops_for(script.choice()) {
            let start = self.start(session, script, index, machine);
            if start.as_ref().is_ok_and(fits) {
                return Some((index, start));
            }
            fallback.get_or_insert((index, start));
        }
        fallback
    }

    /// A refused step ends the steps for its own SCoP only.
    pub(super) fn run_script(&mut self, session: &Session, machine: Machine) {
        for script in Script::parse(session.script_text()) {
            let Some(first) = script.scop.as_ref().or(script.steps.first()) else { continue };
            let error = |message| session.script_error(first.range.clone(), message);
            let Some((scop, start)) = self.find_scop(session, &script, machine) else {
                self.diagnostics.push(error(session.why_no_scop(script.choice())));
                continue;
            };
            let (range, has_heading) = (script.range.clone(), script.scop.is_some());
            self.sections.push(Section { scop, range, has_heading });
            match start {
                Ok(run) => self.run_section(session, &script, scop, run),
                Err(why) => self
                    .diagnostics
                    .push(error(format!("these loops cannot be transformed: {why}"))),
            }
        }
    }

    fn run_section(&mut self, session: &Session, script: &Script, index: usize, new: ScriptRun) {
        if script.steps.is_empty() {
            return;
        }
        let run = self.runs.entry(index).or_insert(new);
        if run.refused().is_some() {
            return;
        }
        let earlier = run.outcomes.len();
        run.outcomes.extend(script.run(run.last_stage(), session.forcing()));
        for (outcome, stage) in run.steps().skip(earlier) {
            self.diagnostics.extend(session.step_diagnostic(run.scop_at(stage), outcome));
        }
        let (scop, stage) = (run.scop_at(run.last_stage()).clone(), run.last_stage().clone());
        let (origin, is_legal) = (ScheduleOrigin::Script, stage.is_legal());
        self.edits.insert(index, Edit { origin, scop, stage, is_legal });
    }
}
