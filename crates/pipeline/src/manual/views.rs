//! The Transform view: a script step by step, the steps that could follow, and the optimizer's
//! schedule as a script.

use scoplab_polyhedral::generate::outline;
use scoplab_polyhedral::scheduler;
use scoplab_scop::Scop;
use scoplab_script::{FORMS, Form, Outcome, Script, Stage};

use super::script::{ScriptRun, Section};
use crate::Session;
use crate::plan::Unchanged;
use crate::report::{
    Diagnostic, LoopNest, ScriptSection, StepForm, StepOffer, StepResult, StepStatus,
    Transformation,
};
use crate::stages::{self, budgeted};
use crate::views::schedule_node;

impl Session {
    /// What the front end found, and what is wrong with the user's transformations.
    pub(crate) fn manual_diagnostics(&self) -> Vec<Diagnostic> {
        [self.source_diagnostics(), self.manual().diagnostics.clone()].concat()
    }

    pub fn transform(&self, scop: Option<usize>) -> Transformation {
        let form = |form: &Form| StepForm {
            name: form.name.into(),
            usage: form.usage.into(),
            description: form.description.into(),
        };
        let section = |section: &Section| ScriptSection {
            scop: section.scop as u32,
            range: self.script_range(section.range.clone()),
            has_heading: section.has_heading,
        };
        let mut report = Transformation {
            diagnostics: self.manual_diagnostics(),
            sections: self.manual().sections.iter().map(section).collect(),
            forms: FORMS.iter().map(form).collect(),
            ..Transformation::default()
        };
        let Some(index) = self.shown_scop(scop) else { return report };
        (report.scop, report.heading) = (Some(index as u32), self.scop_heading(index));
        let shown = self.with_run(index, |run| {
            report.initial = self.initial_nest(index, run);
            report.initial_origin = Some(run.start.origin);
            report.steps =
                run.steps().map(|(outcome, stage)| self.step_result(run, outcome, stage)).collect();
        });
        Transformation { obstacle: shown.err(), ..report }
    }

    /// The steps that make sense at a loop after the script's last step for a SCoP.
    pub fn offers(&self, loop_name: &str, scop: Option<usize>) -> Vec<StepOffer> {
        let Some(index) = self.shown_scop(scop) else { return Vec::new() };
        let offers = self.with_run(index, |run| {
            let offers = run.last_stage().offers(loop_name).into_iter().map(|offer| StepOffer {
                step: offer.step,
                legal: offer.objection.is_none(),
                reason: offer
                    .objection
                    .map(|why| run.scop_at(run.last_stage()).in_source_terms(&why)),
            });
            offers.collect()
        });
        offers.unwrap_or_default()
    }

    /// A script that gives the optimizer's loops, or a comment that says why there is none.
    pub fn optimizer_script(&self, scop: usize) -> String {
        if scop >= self.detection().scops.len() {
            return "# There is no such SCoP.\n".into();
        }
        let mut lines = Vec::from_iter(self.scop_heading(scop));
        match self.optimizer_steps(scop) {
            Ok(steps) => lines.extend(steps),
            Err(unchanged) => lines.push(format!("# {}", unchanged.sentence())),
        }
        lines.join("\n") + "\n"
    }

    fn optimizer_steps(&self, index: usize) -> Result<Vec<String>, Unchanged> {
        let machine = self.options().machine();
        let order = stages::automatic_order(self, &self.detection().scops[index], machine)?;
        let (_, start) = self.after_passes(index, machine).map_err(Unchanged::Because)?;
        let options = self.options().scheduler(machine);
        let untiled = scheduler::schedule(start.model(), start.dependences(), &options)?.tree;
        Ok(match start.script_for(&untiled, &order.tree)? {
            Some(steps) => [vec!["passes".into()], steps].concat(),
            None => vec!["auto".into()],
        })
    }

    fn shown_scop(&self, asked: Option<usize>) -> Option<usize> {
        let mut scripted = self.manual().sections.iter().map(|section| section.scop);
        let is_refused =
            |scop: &usize| self.manual().runs.get(scop).is_some_and(|run| run.refused().is_some());
        let own = scripted.clone().find(is_refused).or(scripted.next_back());
        let choices = [asked, own, Some(self.usual_scop())];
        choices.into_iter().flatten().find(|&index| index < self.detection().scops.len())
    }

    /// A SCoP without steps also has a first stage to show, or a reason why it has none.
    fn with_run<T>(&self, index: usize, view: impl FnOnce(&ScriptRun) -> T) -> Result<T, String> {
        let (manual, machine) = (self.manual(), self.options().machine());
        Ok(match manual.runs.get(&index) {
            Some(run) => view(run),
            None => view(&manual.start(self, &Script::default(), index, machine)?),
        })
    }

    /// The stage that the last step for a SCoP would give, if that step is refused.
    fn refused_stage(&self, index: usize) -> Option<&Stage> {
        self.manual().runs.get(&index)?.refused()?.refusal.as_ref()?.forced.as_deref()
    }

    /// The loops after a step that is refused or forced, with their marks for threads even where
    /// the options have none.
    pub(crate) fn illegal_stage(&self, index: usize) -> Option<&Stage> {
        let forced = self.manual().edits.get(&index).map(|edit| &edit.stage);
        self.refused_stage(index).or(forced.filter(|stage| !stage.is_legal()))
    }

    /// The passes count as a part of the first step.
    fn initial_nest(&self, index: usize, run: &ScriptRun) -> Option<LoopNest> {
        if !run.follows_passes {
            return self.loop_nest(&run.start.scop, &run.start.stage);
        }
        let as_written = self.stage_as_written(index, self.options().machine()).ok()?;
        self.loop_nest(&self.detection().scops[index], &as_written)
    }

    fn loop_nest(&self, scop: &Scop, stage: &Stage) -> Option<LoopNest> {
        let (model, tree) = (stage.model(), stage.tree().ok()?);
        let code = budgeted(self, "generate", model, || outline(model, &tree))
            .unwrap_or_else(|error| format!("// {}\n", Unchanged::from(error).sentence()));
        let statements = self.scheduled_statements(scop);
        Some(LoopNest { tree: schedule_node(model, &tree), code, statements })
    }

    fn step_result(&self, run: &ScriptRun, outcome: &Outcome, stage: &Stage) -> StepResult {
        let message = outcome.refusal.as_ref().map_or("", |refusal| &refusal.message);
        let message = &run.scop_at(stage).in_source_terms(message);
        let violation = outcome.refusal.as_ref().and_then(|refusal| refusal.violation.as_ref());
        let witness = violation.and_then(|violation| violation.witness.as_ref());
        StepResult {
            text: outcome.line.text.clone(),
            range: self.script_range(outcome.line.whole_range()),
            force: outcome.line.force.clone().map(|range| self.script_range(range)),
            can_be_forced: outcome.refusal.as_ref().is_some_and(|it| it.forced.is_some()),
            status: match (&outcome.refusal, violation, &outcome.after) {
                (None, ..) => StepStatus::Applied,
                (_, _, Some(_)) => StepStatus::Forced,
                (_, Some(_), _) => StepStatus::Illegal,
                _ => StepStatus::Invalid,
            },
            message: message.into(),
            witness: witness
                .map(|it| self.witness_report(run.scop_at(stage), stage.model(), it, message)),
            remedies: outcome.remedies.clone(),
            after: outcome
                .after
                .as_ref()
                .and_then(|after| self.loop_nest(run.scop_at(after), after)),
        }
    }
}
