//! Finds the SCoP that each part of a script is meant for, and runs its steps on it.

use std::cmp::Reverse;
use std::ops::Range as Bytes;

use scoplab_codegen::Machine;
use scoplab_polyhedral::script::{Line, Outcome, Script, Stage};
use scoplab_scop::Scop;

use super::{Edit, Manual};
use crate::report::{Diagnostic, Range, ScheduleOrigin, Severity, has_errors};
use crate::{Session, stages};

pub(super) struct ScriptRun {
    pub index: usize,
    pub start: Edit,
    pub outcomes: Vec<Outcome>,
}

impl ScriptRun {
    /// The stage before each step, and then the one after the last that was taken.
    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        let later = self.outcomes.iter().filter_map(|outcome| outcome.after.as_ref());
        std::iter::once(&self.start.stage).chain(later)
    }

    pub fn last_stage(&self) -> &Stage {
        self.stages().last().unwrap_or(&self.start.stage)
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

    pub(super) fn function_name(&self, scop: &Scop) -> &str {
        &self.program().functions[scop.function].name
    }

    /// The SCoP that a script means unless it says otherwise.
    pub(crate) fn usual_scop(&self) -> usize {
        self.scops_for(None).first().copied().unwrap_or(0)
    }

    /// Kernels before `main`, and deep ones first.
    fn scops_for(&self, choice: Option<&Line>) -> Vec<usize> {
        let scops = &self.detection().scops;
        let is_chosen =
            |scop: &Scop| match choice.map(|choice| (choice.text.parse::<u32>(), &choice.text)) {
                None => true,
                Some((Ok(line), _)) => (self.sources().start(scop.span).line
                    ..=self.sources().end(scop.span).line)
                    .contains(&line),
                Some((_, name)) => self.function_name(scop) == name,
            };
        let mut chosen: Vec<usize> =
            (0..scops.len()).filter(|&index| is_chosen(&scops[index])).collect();
        chosen.sort_by_key(|&index| {
            let scop = &scops[index];
            (scop.obstacle.is_some(), self.function_name(scop) == "main", Reverse(scop.max_depth))
        });
        chosen
    }

    /// The SCoP as the optimizer sees it.
    pub(super) fn after_passes(
        &self,
        index: usize,
        machine: Machine,
    ) -> Result<(Scop, Stage), String> {
        self.stage_as_written(index, machine)?;
        let scop = stages::run_passes(self, &self.detection().scops[index]);
        let dependences = stages::dependences_for_optimizer(self, &scop.model);
        let stage = dependences
            .and_then(|found| Stage::new(&scop.model, &found, &self.step_options(machine)));
        Ok((scop, stage.map_err(|error| error.to_string())?))
    }
}

impl Manual {
    fn start(
        &self,
        session: &Session,
        script: &Script,
        index: usize,
        machine: Machine,
    ) -> Result<Edit, String> {
        let origin = ScheduleOrigin::Script;
        let wants_passes = script.steps.first().is_some_and(|first| first.text == "passes");
        let (scop, stage) = match self.edits.get(&index) {
            Some(edit) if !wants_passes => return Ok(Edit { origin, ..edit.clone() }),
            Some(edit) if edit.origin == ScheduleOrigin::Jscop => {
                return Err("an imported SCoP cannot go through the passes".into());
            }
            _ if script.follows_passes() => session.after_passes(index, machine)?,
            _ => (
                session.detection().scops[index].clone(),
                session.stage_as_written(index, machine)?,
            ),
        };
        Ok(Edit { origin, scop, stage, is_legal: true })
    }

    /// Without a `scop` line, the first SCoP that has the loops which the first step names.
    pub(super) fn begin_script(
        &self,
        session: &Session,
        script: &Script,
        machine: Machine,
    ) -> Result<(usize, Edit), String> {
        let mut fallback = None;
        for index in session.scops_for(script.scop.as_ref()) {
            let start = self.start(session, script, index, machine);
            let fits = |edit: &Edit| {
                let mut steps = script.steps.iter().skip(usize::from(script.follows_passes()));
                steps.next().is_none_or(|first| edit.stage.understands(&first.text))
            };
            let start = start.map_err(|why| format!("these loops cannot be transformed: {why}"));
            if start.as_ref().is_ok_and(fits) {
                return start.map(|edit| (index, edit));
            }
            fallback.get_or_insert(start.map(|edit| (index, edit)));
        }
        fallback.unwrap_or_else(|| match &script.scop {
            Some(choice) if choice.text.is_empty() => {
                Err("expected a function or a line after `scop`".into())
            }
            Some(choice) if choice.text.parse::<u32>().is_ok() => {
                Err(format!("line {} lies in no SCoP", choice.text))
            }
            Some(choice) => Err(format!("there is no function {} with a SCoP", choice.text)),
            None => Err("the program has no SCoP to transform".into()),
        })
    }

    /// Stops at the first error. The views show the last SCoP that was reached.
    pub(super) fn run_script(&mut self, session: &Session, machine: Machine) {
        for section in Script::parse(session.script_text()) {
            let earlier = self.diagnostics.len();
            self.run_section(session, &section, machine);
            if has_errors(&self.diagnostics[earlier..]) {
                break;
            }
        }
    }

    fn run_section(&mut self, session: &Session, script: &Script, machine: Machine) {
        let Some(first) = script.scop.as_ref().or(script.steps.first()) else { return };
        let (index, start) = match self.begin_script(session, script, machine) {
            Ok(found) => found,
            Err(message) => {
                return self.diagnostics.push(session.script_error(first.range.clone(), message));
            }
        };
        let outcomes = script.run(&start.stage, session.options().allow_illegal);
        let mut is_legal = start.is_legal;
        for outcome in &outcomes {
            let Some(refusal) = &outcome.refusal else { continue };
            let mut diagnostic =
                session.script_error(refusal.range.clone(), refusal.message.clone());
            if let Some(violation) = &refusal.violation {
                diagnostic.message = format!("this step is illegal: {}", refusal.message);
                diagnostic.related =
                    session.witness_labels(&start.scop, violation.witness.as_ref());
            }
            let remedy = outcome.remedies.first().map(|lines| lines.replace('\n', "`, `"));
            diagnostic.help = remedy.map(|lines| format!("it works after `{lines}`"));
            if outcome.after.is_some() {
                (diagnostic.severity, is_legal) = (Severity::Warning, false);
            }
            self.diagnostics.push(diagnostic);
        }
        let run = ScriptRun { index, start, outcomes };
        if !script.steps.is_empty() {
            let stage = run.last_stage().clone();
            self.edits.insert(index, Edit { stage, is_legal, ..run.start.clone() });
        }
        self.script = Some(run);
    }
}
