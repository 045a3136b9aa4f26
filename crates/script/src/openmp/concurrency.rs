//! `parallel for` and `simd`: first the search for a race, then the marks.

use std::rc::Rc;

use scoplab_polyhedral::dependences::DependenceKind;
use scoplab_polyhedral::legality::Witness;
use scoplab_polyhedral::model::{ArrayId, ReductionOperator};
use scoplab_polyhedral::tree::Execution;

use super::directive::Concurrency;
use super::{Applier, SourceLoop, Stopped, Verdict};
use crate::fault::Fault;
use crate::nest::{Path, child};
use crate::step::Step;
use crate::{MOST_COPIES, Stage};

impl Applier<'_> {
    pub(super) fn run_concurrently(
        &mut self,
        path: &Path,
        asked: &Concurrency,
    ) -> Result<(), Stopped> {
        let mut loops = self.nest_of(path, asked.collapse)?;
        let before = self.stage.clone();
        let mut lanes = asked.simd_length.map(power_of_two_within);
        // Only iterations that are closer than the safe length run together.
        if let (Some(safe), false, [only]) = (asked.safe_length, asked.threads, &loops[..]) {
            let count = lanes.unwrap_or(MOST_COPIES).min(power_of_two_within(safe));
            self.strip_mine(only, count)?;
            (loops, lanes) = (vec![child(only, 0)], Some(count));
        }
        let is_sound = self.is_free_of_races(&loops, asked);
        let lanes_wanted = asked.lanes && lanes != Some(1);
        let mut steps = Vec::new();
        steps.extend((asked.threads && self.threads).then(|| Step::Parallelize(loops[0].clone())));
        if lanes_wanted && (steps.is_empty() || loops.len() > 1) {
            steps.push(Step::Vectorize(loops[loops.len() - 1].clone(), lanes));
        }
        match (is_sound && !steps.is_empty()).then(|| self.marked(&steps, &loops, asked)) {
            Some(Ok(stage)) => self.stage = stage,
            unmarked => {
                if let Some(Err(why)) = unmarked {
                    self.note(Verdict::NotFollowed, format!("the loop runs sequentially: {why}"));
                }
                self.stage = before;
                if !is_sound && self.threads {
                    self.stage.edited.extend(self.stage.nest.node(path).statements());
                }
            }
        }
        Ok(())
    }

    fn arrays_named<'n>(&self, names: impl Iterator<Item = &'n String>) -> Vec<ArrayId> {
        let names = Vec::from_iter(names.map(String::as_str));
        self.stage.model.array_ids().filter(|&id| names.contains(&self.name_of(id))).collect()
    }

    /// Empty for a private copy.
    fn name_of(&self, array: ArrayId) -> &str {
        self.variables.get(array.0).copied().flatten().unwrap_or_default()
    }

    /// Whether the loops carry dependences on no variables but those that the clauses name.
    fn is_free_of_races(&mut self, loops: &[Path], asked: &Concurrency) -> bool {
        let named = asked.private.iter().chain(asked.reductions.iter().map(|(_, name)| name));
        let excused = self.arrays_named(named.clone());
        let mut trial = self.stage.clone();
        trial.dependences = Rc::new(trial.dependences.without(&trial.model, &excused));
        for path in trial.nest.loops() {
            let execution =
                if loops.contains(&path) { Execution::Threads } else { Execution::Sequential };
            trial.nest.member_mut(&path).execution = execution;
        }
        let directive = if asked.threads { "parallel for" } else { "simd" };
        let witness = match trial.check() {
            Ok(()) => return self.shares_no_scalar(named.collect(), asked, directive),
            Err(Fault::Illegal(violation)) => violation.witness,
            Err(_) => None,
        };
        let model = &trial.model;
        let is_guarded = asked.is_ordered || self.loops[self.at.0.0].is_synchronized;
        let conflict =
            witness.as_ref().map_or("the analysis ran out of steps".into(), |w| w.describe(model));
        let (verdict, claim) = match &witness {
            Some(witness) if witness.is_certain(model) && !is_guarded => {
                (Verdict::Race, format!("`{directive}` has a race"))
            }
            _ => (Verdict::NotFollowed, format!("cannot tell whether `{directive}` has a race")),
        };
        let unguarded = witness.as_ref().filter(|_| !is_guarded);
        let help = unguarded.and_then(|witness| self.missing_clause(&trial, witness));
        let finding =
            self.note(verdict, format!("{claim}, so the loop runs sequentially: {conflict}"));
        (finding.witness, finding.help) = (witness, help);
        false
    }

    fn shares_no_scalar(
        &mut self,
        in_clauses: Vec<&String>,
        asked: &Concurrency,
        directive: &str,
    ) -> bool {
        let model = &self.stage.model;
        let is_modelled =
            |name: &String| model.accesses().any(|(_, it)| self.name_of(it.array) == name);
        let SourceLoop { assigned, inductions, pragmas, .. } = &self.loops[self.at.0.0];
        // Threads get their own induction variables only of the loops that the pragma applies to.
        let is_threaded = asked.threads && self.at.1 + 1 == pragmas.len();
        let inner = inductions.iter().filter(|(_, depth)| is_threaded && *depth >= asked.collapse);
        let mut assigned = assigned.iter().chain(inner.map(|(name, _)| name));
        let Some(name) = assigned.find(|name| !in_clauses.contains(name) && !is_modelled(name))
        else {
            return true;
        };
        let message = format!(
            "`{directive}` has a race, so the loop runs sequentially: all iterations share {name}"
        );
        self.note(Verdict::Race, message).help = Some(format!("add `private({name})`"));
        false
    }

    /// The stage with the private copies and the marks, or why there is none.
    fn marked(&self, steps: &[Step], loops: &[Path], asked: &Concurrency) -> Result<Stage, String> {
        let mut stage = self.stage.clone();
        let inside = stage.nest.perfect_chain(&loops[0]);
        let sources = inside.iter().filter_map(|path| stage.nest.member(path).source_loop);
        let innermost = sources.take(asked.collapse).last().unwrap_or(self.at.0);
        let inside = stage.nest.node(&loops[0]).statements();
        let mut private = self.arrays_named(asked.private.iter());
        private.retain(|&array| {
            inside.iter().any(|&id| stage.model[id].accesses.iter().any(|it| it.array == array))
        });
        for array in private {
            let mut private = stage.clone();
            let result = stage.within_budget(|| private.privatize_in(array, innermost));
            result.map_err(|fault| stage.refusal(fault, 0..0).message)?;
            stage = private;
        }
        stage.nest.member_mut(&loops[0]).reduces = !asked.reductions.is_empty();
        stage.take_all(steps, 0..0).map_err(|refusal| {
            let witness = refusal.violation.and_then(|violation| violation.witness);
            let update = witness.map(|witness| &stage.model[witness.source.0]);
            let name = update.map_or("", |update| self.name_of(update.array));
            let clause = asked.reductions.iter().find(|(_, variable)| variable == name);
            match (clause, update.and_then(|update| update.reduction)) {
                (None, _) => refusal.message,
                (Some((operator, _)), found)
                    if found.is_none() || *operator != found.map(|r| r.operator) =>
                {
                    format!("{name} is not updated by the clause's operator alone")
                }
                (_, Some(found)) if !found.reorderable => {
                    let is_float = update.is_some_and(|it| stage.model[it.array].element.is_float);
                    let change = match found.operator {
                        _ if !is_float => return format!("the updates of {name} keep their order"),
                        ReductionOperator::Min | ReductionOperator::Max => {
                            format!("could treat a NaN or -0.0 in {name}")
                        }
                        _ => format!("would round {name}"),
                    };
                    format!("another order {change} differently; `--fp fast` allows that")
                }
                _ => {
                    format!("there is no race, but {name} is an array, or is read inside the loop")
                }
            }
        })
    }

    fn missing_clause(&self, stage: &Stage, witness: &Witness) -> Option<String> {
        let access = &stage.model[witness.source.0];
        let name = self.name_of(access.array);
        if stage.dependences[witness.dependence].reduction && witness.element.is_empty() {
            return Some(format!("name {name} in a `reduction` clause"));
        }
        let private = stage.clone().with_private(access.array, self.at.0);
        (witness.kind != DependenceKind::Flow
            && private.model.arrays.len() > stage.model.arrays.len())
        .then(|| format!("add `private({name})`"))
    }
}

fn power_of_two_within(length: i64) -> i64 {
    1 << length.min(MOST_COPIES).ilog2()
}
