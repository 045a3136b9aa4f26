//! A SCoP between two steps.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use scoplab_polyhedral::dependences::{Dependences, Live};
use scoplab_polyhedral::legality::{self, Broken, Violation};
use scoplab_polyhedral::model::{ArrayId, LoopId, Model, StatementId};
use scoplab_polyhedral::tree::{Execution, ScheduleTree};
use scoplab_polyhedral::{scheduler, tuning};
use scoplab_presburger::{Result, UnionMap, budget};

use super::code::Code;
use super::fault::{Attempt, Fault};
use super::nest::{Nest, annotated};
use super::parse::parse;
use super::step::Step;

/// The steps that one step may take with its check on a small SCoP.
const STEP_BUDGET: u64 = 200_000_000;

/// For the step `auto`, and for the width of vectors.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub scheduler: scheduler::Options,
    pub tuning: tuning::Options,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Stage {
    pub(crate) model: Rc<Model>,
    pub(crate) dependences: Rc<Dependences>,
    /// Without it, steps neither cut statements nor add any.
    pub(crate) code: Option<Rc<dyn Code>>,
    pub(crate) nest: Nest,
    /// The statements whose loops some step has changed.
    pub(crate) edited: BTreeSet<StatementId>,
    /// Those of them whose loops must also keep their order.
    pub(crate) settled: BTreeSet<StatementId>,
    /// What forced steps have broken. Later steps answer only for what they add to it.
    pub(crate) broken: Vec<Broken>,
    pub(crate) options: Rc<Options>,
}

/// Why a step was not taken.
#[derive(Clone)]
pub struct Refusal {
    pub message: String,
    /// The part of the step that it concerns, in bytes.
    pub range: Range<usize>,
    /// Present if the step makes sense but breaks a dependence. It speaks of the model of `forced`,
    /// or without that of the stage before the step.
    pub violation: Option<Box<Violation>>,
    /// The loops that it would give, where they can be run at all.
    pub forced: Option<Box<Stage>>,
}

impl Stage {
    /// The loops of the source.
    pub fn new(model: &Model, dependences: &Dependences, options: &Options) -> Result<Stage> {
        Ok(Stage {
            nest: Nest::from_tree(model, &model.schedule)?,
            model: Rc::new(model.clone()),
            dependences: Rc::new(dependences.clone()),
            code: None,
            edited: BTreeSet::new(),
            settled: BTreeSet::new(),
            broken: Vec::new(),
            options: Rc::new(options.clone()),
        })
    }

    /// The same with a copy of an array for each iteration of a source loop, as C gives to a
    /// variable that the loop's body declares. Nothing changes where a value crosses iterations.
    pub fn with_private(mut self, array: ArrayId, source_loop: LoopId) -> Stage {
        let mut private = self.clone();
        if self.within_budget(|| private.privatize_in(array, source_loop)).is_ok() {
            self = private;
        }
        self
    }

    /// Steps may have added temporary arrays to it, and sent accesses there.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn dependences(&self) -> &Dependences {
        &self.dependences
    }

    /// Whether some step has changed loops.
    pub fn is_edited(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Whether the loops keep every dependence.
    pub fn is_legal(&self) -> bool {
        self.broken.is_empty()
    }

    pub fn broken(&self) -> &[Broken] {
        &self.broken
    }

    /// With the loops that are coincident and the bands that are permutable marked so.
    pub fn tree(&self) -> Result<ScheduleTree> {
        let plain = self.nest.to_tree()?;
        let marked = self.within_budget(|| annotated(&plain, &Live::new(&self.dependences)?));
        Ok(marked.unwrap_or(plain))
    }

    /// The same for a program that is not linked with a thread library.
    pub fn without_threads(mut self) -> Stage {
        for path in self.nest.loops() {
            let member = self.nest.member_mut(&path);
            if member.execution == Execution::Threads {
                member.execution = Execution::Sequential;
            }
        }
        self
    }

    /// Takes one step of a script.
    pub fn apply(&self, text: &str) -> Result<Stage, Refusal> {
        let whole = 0..text.len();
        let steps = parse(self, text);
        self.take_all(&steps.map_err(|fault| self.refusal(fault, whole.clone()))?, whole)
    }

    /// Whether the step names loops and statements that there are.
    pub fn understands(&self, text: &str) -> bool {
        parse(self, text).is_ok()
    }

    /// Replaces the order, as the step `schedule` does.
    pub fn with_schedule(&self, map: &UnionMap) -> Result<Stage, Refusal> {
        self.take_all(&[Step::Schedule(map.clone())], 0..0)
    }

    pub(crate) fn take_all(&self, steps: &[Step], range: Range<usize>) -> Result<Stage, Refusal> {
        let refuse = |fault| self.refusal(fault, range.clone());
        let mut after = self.edited_by(steps).map_err(refuse)?;
        match after.check() {
            Ok(()) => Ok(after),
            Err(fault @ Fault::Illegal(_)) => {
                let refusal = after.refusal(fault, range);
                Err(Refusal { forced: (!after.is_legal()).then(|| Box::new(after)), ..refusal })
            }
            Err(fault) => Err(refuse(fault)),
        }
    }

    pub(crate) fn edited_by(&self, steps: &[Step]) -> Attempt<Stage> {
        let mut after = self.clone();
        for step in steps {
            self.within_budget(|| after.edit(step))?;
            after.check_limits()?;
        }
        Ok(after)
    }

    /// Fails if the loops break more than they did at the last check.
    pub(crate) fn check(&mut self) -> Attempt<()> {
        let (model, tree) = (&self.model, self.nest.to_tree()?);
        let check = || legality::check_beyond(model, &self.dependences, &tree, &self.broken);
        let (violation, broken) = self.within_budget(check)?;
        self.broken = broken;
        violation.map_or(Ok(()), |violation| Err(Fault::Illegal(Box::new(violation))))
    }

    pub(crate) fn within_budget<T>(&self, work: impl FnOnce() -> T) -> T {
        budget::limit(budget::scaled(STEP_BUDGET, self.model.statements.len()), work)
    }

    pub(crate) fn refusal(&self, fault: Fault, whole: Range<usize>) -> Refusal {
        let (message, range, violation) = match fault {
            Fault::Invalid(message, range) => (message, range.unwrap_or(whole), None),
            Fault::Illegal(violation) => (violation.message(&self.model), whole, Some(violation)),
            Fault::Imperfect { outer, crowded, inner } => {
                let [outer, crowded, inner] =
                    [outer, crowded, inner].map(|path| self.nest.name_of(&self.model, &path));
                let message = format!(
                    "loops {outer} and {inner} are not perfectly nested: the body of {crowded} \
                     has several parts"
                );
                (message, whole, None)
            }
        };
        Refusal { message, range, violation, forced: None }
    }
}
