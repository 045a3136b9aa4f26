//! The Transform view: a script step by step, the steps that could follow, and the optimizer's
//! schedule as a script.

use scoplab_polyhedral::generate::outline;
use scoplab_polyhedral::scheduler;
use scoplab_polyhedral::script::{FORMS, Form, Outcome, Script, Stage};

use super::script::ScriptRun;
use crate::Session;
use crate::plan::Unchanged;
use crate::report::{
    Diagnostic, LoopNest, StepForm, StepOffer, StepResult, StepStatus, Transformation,
};
use crate::stages::{self, budgeted};
use crate::views::schedule_node;

impl Session {
    /// What the front end found, and what is wrong with the user's transformations.
    pub(crate) fn manual_diagnostics(&self) -> Vec<Diagnostic> {
        [self.source_diagnostics(), self.manual().diagnostics.clone()].concat()
    }

    pub fn transform(&self) -> Transformation {
        let diagnostics = self.manual_diagnostics();
        let form = |form: &Form| StepForm {
            name: form.name.into(),
            usage: form.usage.into(),
            description: form.description.into(),
        };
        let forms = FORMS.iter().map(form).collect();
        let mut report =
            Transformation { diagnostics, scop: None, initial: None, steps: Vec::new(), forms };
        self.with_script_run(|run| {
            report.scop = Some(run.index as u32);
            report.initial = self.loop_nest(&run.start.stage);
            let steps = run.outcomes.iter().zip(run.stages());
            report.steps =
                steps.map(|(outcome, before)| self.step_result(run, outcome, before)).collect();
        });
        report
    }

    /// The steps that make sense at a loop of the script's last stage.
    pub fn offers(&self, loop_name: &str) -> Vec<StepOffer> {
        let offers = self.with_script_run(|run| {
            let stage = run.last_stage();
            let offers = stage.offers(loop_name).into_iter().map(|offer| StepOffer {
                step: offer.step,
                legal: offer.violation.is_none(),
                reason: offer.violation.map(|violation| violation.message(stage.model())),
            });
            offers.collect()
        });
        offers.unwrap_or_default()
    }

    /// A script that gives the optimizer's loops, or a comment that says why there is none.
    pub fn optimizer_script(&self, scop: usize) -> String {
        let Some(written) = self.detection().scops.get(scop) else {
            return "# There is no such SCoP.\n".into();
        };
        let mut lines = Vec::new();
        if self.detection().scops.len() > 1 {
            let name = self.function_name(written);
            let namesakes =
                self.detection().scops.iter().filter(|it| self.function_name(it) == name);
            let line = self.range(written.span).line.to_string();
            lines.push(format!("scop {}", if namesakes.count() == 1 { name } else { &line }));
        }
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

    /// An empty script also has a SCoP and a first stage to show.
    fn with_script_run<T>(&self, view: impl FnOnce(&ScriptRun) -> T) -> Option<T> {
        if let Some(run) = &self.manual().script {
            return Some(view(run));
        }
        let script = Script::parse(self.script_text()).swap_remove(0);
        let (index, start) =
            self.manual().begin_script(self, &script, self.options().machine()).ok()?;
        Some(view(&ScriptRun { index, start, outcomes: Vec::new() }))
    }

    /// The SCoP of the script and the stage that its last step would give, if that is refused.
    pub(crate) fn refused_stage(&self) -> Option<(usize, &Stage)> {
        let run = self.manual().script.as_ref()?;
        let last = run.outcomes.last().filter(|last| last.after.is_none())?;
        Some((run.index, last.refusal.as_ref()?.forced.as_deref()?))
    }

    fn loop_nest(&self, stage: &Stage) -> Option<LoopNest> {
        let (model, tree) = (stage.model(), stage.tree().ok()?);
        let code = budgeted(self, "generate", model, || outline(model, &tree))
            .unwrap_or_else(|error| format!("// {}\n", Unchanged::from(error).sentence()));
        Some(LoopNest { tree: schedule_node(model, &tree), code })
    }

    fn step_result(&self, run: &ScriptRun, outcome: &Outcome, before: &Stage) -> StepResult {
        let message = outcome.refusal.as_ref().map_or("", |refusal| &refusal.message);
        let violation = outcome.refusal.as_ref().and_then(|refusal| refusal.violation.as_ref());
        let witness = violation.and_then(|violation| violation.witness.as_ref());
        StepResult {
            text: outcome.line.text.clone(),
            range: self.script_range(outcome.line.range.clone()),
            status: match (&outcome.refusal, violation, &outcome.after) {
                (None, ..) => StepStatus::Applied,
                (_, _, Some(_)) => StepStatus::Forced,
                (_, Some(_), _) => StepStatus::Illegal,
                _ => StepStatus::Invalid,
            },
            message: message.into(),
            witness: witness
                .map(|it| self.witness_report(&run.start.scop, before.model(), it, message)),
            remedies: outcome.remedies.clone(),
            after: outcome.after.as_ref().and_then(|stage| self.loop_nest(stage)),
        }
    }
}
