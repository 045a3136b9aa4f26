//! The schedules that tuning times: those of the variations that are legal, that give different
//! code, and that the cost model likes best.

use std::ops::ControlFlow;

use scoplab_lean::LeanSort;

use super::assembly::inner_loops;
use super::schedule::Subject;
use super::{core_of, variations};
use crate::report::*;
use crate::{Input, Options, Session};

/// Besides the optimizer's schedule, the source's order and the user's own script.
const MOST_VARIATIONS: usize = 7;
const RUNNERS_UP: usize = 2;
/// Of those with one predicted time, while there are others.
const MOST_ALIKE: usize = 3;

impl Session {
    /// The same files and options, under a script in place of the user's transformations.
    pub fn with_script(&self, script: &str) -> Session {
        let options = Options {
            script: Some(script.into()),
            jscop: None,
            schedule_from: None,
            allow_illegal: false,
            allow_forced: false,
            ..self.options().clone()
        };
        Session::new(Input { files: self.input().files.clone(), options }, self.host.clone())
    }

    /// By default for the deepest SCoP outside `main`, on a call of its function. `progress` hears
    /// how many of how many scripts have been tried, and may end the search.
    pub fn tuning(
        &self,
        scop: Option<usize>,
        request: &WorkloadRequest,
        progress: &mut dyn FnMut(usize, usize) -> ControlFlow<()>,
    ) -> Tuning {
        let (scops, plain) = (&self.detection().scops, self.with_script(""));
        let in_function = |name: &String| {
            scops
                .iter()
                .enumerate()
                .filter(|it| self.function_name(it.1) == name)
                .max_by_key(|it| it.1.max_depth)
        };
        let index = scop
            .or(request.function.as_ref().and_then(in_function).map(|it| it.0))
            .unwrap_or(self.usual_scop());
        let own = scops.get(index).map(|it| self.function_name(it).to_owned());
        let request =
            WorkloadRequest { function: request.function.clone().or(own), ..request.clone() };
        let mut workload = plain.driver(&request).workload;
        if !has_errors(&workload.diagnostics) && (index >= scops.len() || !self.options().optimize)
        {
            let why = if index < scops.len() {
                "-O0 leaves nothing to tune"
            } else {
                "the program has no such SCoP to tune"
            };
            self.refuse(
                &mut workload,
                if scops.is_empty() { "the program has no SCoP to tune" } else { why },
            );
        }
        if has_errors(&workload.diagnostics) {
            return Tuning { workload, candidates: Vec::new() };
        }
        let (scripts, required) = plain.scripts_to_try(index, self.options().script.as_deref());
        let given = workload.sizes.iter().map(|it| (it.name.clone(), it.value)).collect();
        let (sizes, machine) =
            (plain.sizes_of(index, &given), self.cost_machine(&CostRequest::default()));
        let (mut candidates, mut programs, mut kept) = (Vec::new(), Vec::new(), 0);
        for (position, (name, script)) in scripts.iter().cloned().enumerate() {
            if progress(position, scripts.len()).is_break() {
                break;
            }
            let session = self.with_script(&script);
            if has_errors(&session.diagnostics()) {
                continue;
            }
            let code = session.emit(crate::TextTarget::X86).text();
            if programs.contains(&code) {
                continue;
            }
            programs.push(code);
            let loops = inner_loops(&session, &session.optimized().program, core_of(&machine));
            let subject = Subject {
                wants_counts: false,
                ..session.cost_subject(index, true, &machine, &sizes, &loops)
            };
            candidates.push(Candidate {
                name,
                script,
                predicted_ms: subject.cost().milliseconds.value,
            });
            kept += usize::from(position < required);
        }
        let by_time = |a: &Candidate, b: &Candidate| {
            a.predicted_ms.unwrap_or(f64::MAX).total_cmp(&b.predicted_ms.unwrap_or(f64::MAX))
        };
        candidates[kept..].lean_sort_by(by_time);
        // What the model cannot tell apart must not crowd out all else.
        let times = Vec::from_iter(candidates[kept..].iter().map(|it| it.predicted_ms));
        let mut alike =
            (0..times.len()).map(|k| k >= MOST_ALIKE && times[k] == times[k - MOST_ALIKE]);
        let surplus = Vec::from_iter(candidates.extract_if(kept.., |_| alike.next() == Some(true)));
        candidates.extend(surplus);
        candidates.truncate(kept + MOST_VARIATIONS);
        candidates.get_mut(1..).unwrap_or_default().lean_sort_by(by_time);
        Tuning { workload, candidates }
    }

    /// With the number of those at the start that are timed whatever the model says of them.
    fn scripts_to_try(
        &self,
        index: usize,
        own: Option<&str>,
    ) -> (Vec<variations::Variation>, usize) {
        let heading = self.scop_heading(index).map(|it| it + "\n").unwrap_or_default();
        let optimizers = self.optimizer_script(index);
        // A script's lanes are binding, and the optimizer's own are not, so the two may differ.
        let commented: String = optimizers
            .lines()
            .map(|line| format!("# {}\n", line.trim_start_matches("# ")))
            .collect();
        let mut all = vec![
            ("the optimizer's script".into(), optimizers.clone()),
            (
                "the optimizer's choice".into(),
                format!("# Without a step, the optimizer chooses:\n{commented}"),
            ),
            ("the source's order".into(), format!("{heading}passes\n")),
        ];
        all.extend(own.map(|it| ("your script".into(), it.into())));
        let required = all.len();
        for rank in 1..=RUNNERS_UP {
            let mut session = self.with_script("");
            session.rank = rank;
            all.push((
                format!("the optimizer's runner-up {rank}"),
                session.optimizer_script(index),
            ));
        }
        all.extend(variations::of_script(&optimizers));
        let scop = &self.detection().scops[index];
        if let Some(deepest) =
            scop.model.statements.iter().max_by_key(|it| (it.depth(), it.accesses.len()))
        {
            let loops =
                Vec::from_iter(deepest.loops.iter().map(|id| scop.loops[id.0].iterator.as_str()));
            let shares = |other: &&scoplab_polyhedral::model::Statement| {
                other.loops.first() == deepest.loops.first()
            };
            let is_alone =
                scop.model.statements.iter().filter(shares).all(|it| it.loops == deepest.loops);
            let orders = variations::of_source(deepest.name(), &loops, is_alone).into_iter();
            all.extend(orders.map(|(name, steps)| (name, format!("{heading}{steps}"))));
        }
        (all, required)
    }
}
