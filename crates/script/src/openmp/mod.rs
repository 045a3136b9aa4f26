//! OpenMP's loop pragmas, as steps that pass the same check as those of a script.
//!
//! Pragmas apply from the inside out, each to the loops that those below it leave. A transformation
//! that breaks a dependence is an error; a loop that would race runs sequentially.

mod concurrency;
mod directive;
mod transformation;

use scoplab_polyhedral::legality::Witness;
use scoplab_polyhedral::model::{LoopId, Statement};
use scoplab_presburger::{Aff, MultiAff, Tuple};

use crate::Stage;
use crate::nest::{Node, Path, child, runs};
use crate::step::Step;
use directive::Directive;
pub use directive::{Clause, clauses, collapsed_loops, variables};

/// What the model does not tell about a source loop.
#[derive(Clone, Debug)]
pub struct SourceLoop {
    /// The iterator's first value, in terms of the iterators around it and of parameters.
    pub first: Option<Aff>,
    pub step: i64,
    /// The text of each pragma above it, from the top, starting with `omp`.
    pub pragmas: Vec<String>,
    /// The loops after it in its block, which `fuse` joins with it.
    pub followers: Vec<LoopId>,
    /// Its body has `atomic`, `critical` or the like, so a dependence need not be a race.
    pub is_synchronized: bool,
    /// The scalars from outside that its body assigns. One that a single statement writes and then
    /// reads has no access in the model.
    pub assigned: Vec<String>,
    /// The variables from outside that count its iterations, at depth 0, or those of an inner loop
    /// that has no pragma to make them private.
    pub inductions: Vec<(String, usize)>,
    /// The variables from outside that it assigns, and that each thread has for itself without a clause.
    pub private: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The pragma is malformed, does not fit its loops, or breaks a dependence.
    Refused,
    Race,
    /// It is not followed, or not to the letter, though nothing is wrong with the program.
    NotFollowed,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub source_loop: LoopId,
    /// A position in [`SourceLoop::pragmas`].
    pub pragma: usize,
    pub verdict: Verdict,
    pub message: String,
    pub witness: Option<Witness>,
    pub help: Option<String>,
}

pub struct Applied {
    /// The loops as the pragmas ask for them, if they ask for anything but the source's.
    pub stage: Option<Stage>,
    pub findings: Vec<Finding>,
}

/// `loops` has an entry for each [`LoopId`], and `variables` the source's name for each array that
/// has one. Without `threads`, `parallel for` is only checked.
pub fn apply(
    start: &Stage,
    loops: &[SourceLoop],
    variables: &[Option<&str>],
    threads: bool,
) -> Applied {
    let mut applier = Applier {
        stage: start.clone(),
        loops,
        variables,
        threads,
        findings: Vec::new(),
        at: (LoopId(0), 0),
    };
    // Later and inner loops go first, so that the paths of the others stay valid.
    for path in start.nest.loops().into_iter().rev() {
        let Some(source_loop) = start.nest.member(&path).source_loop else { continue };
        for (position, text) in loops[source_loop.0].pragmas.iter().enumerate().rev() {
            applier.at = (source_loop, position);
            if applier.follow(text, &path).is_err() {
                break;
            }
        }
    }
    applier.findings.reverse();
    applier.stage.settled = applier.stage.edited.clone();
    let stage = Some(applier.stage).filter(Stage::is_edited);
    Applied { stage, findings: applier.findings }
}

/// For a pragma on a loop that has no model: what is wrong with its text, or else whether it asks
/// for anything that would need a check.
pub fn needs_check(text: &str) -> Result<bool, String> {
    Ok(!matches!(directive::parse(text)?, Directive::Other(_) | Directive::Unroll(_)))
}

/// From the number of iterations that each loop around a statement has made to its iterators, if
/// all the loops have a known start.
pub fn iterators_of_iterations(statement: &Statement, loops: &[SourceLoop]) -> Option<MultiAff> {
    let mut iterators: Vec<Aff> = Vec::new();
    for (depth, source_loop) in statement.loops.iter().enumerate() {
        let SourceLoop { first, step, .. } = &loops[source_loop.0];
        iterators.push(first.as_ref()?.pullback(&iterators) + Aff::dimension(depth) * *step);
    }
    let iterations = Tuple::anonymous(iterators.len()).with_name(statement.name());
    Some(MultiAff::new(iterations, statement.tuple().clone(), iterators))
}

/// The finding is recorded, and the pragmas above this one are passed over.
struct Stopped;

struct Applier<'a> {
    stage: Stage,
    loops: &'a [SourceLoop],
    variables: &'a [Option<&'a str>],
    threads: bool,
    findings: Vec<Finding>,
    /// The loop and the position of the pragma at hand.
    at: (LoopId, usize),
}

impl Applier<'_> {
    fn follow(&mut self, text: &str, path: &Path) -> Result<(), Stopped> {
        match directive::parse(text).or_else(|message| self.refuse(message))? {
            Directive::Tile(sizes) => self.tile(path, &sizes, true),
            Directive::Stripe(sizes) => self.tile(path, &sizes, false),
            Directive::Interchange(order) => self.interchange(path, &order),
            Directive::Reverse => self.reverse(path),
            Directive::Unroll(unrolling) => self.unroll(path, unrolling),
            Directive::Fuse(range) => self.fuse(path, range),
            Directive::Concurrent(mut concurrency) => {
                concurrency.private.extend(self.loops[self.at.0.0].private.iter().cloned());
                self.run_concurrently(path, &concurrency)
            }
            Directive::Other(name) => {
                self.note(
                    Verdict::NotFollowed,
                    format!("`omp {name}` is not supported and has no effect"),
                );
                Ok(())
            }
        }
    }

    fn note(&mut self, verdict: Verdict, message: String) -> &mut Finding {
        let (source_loop, pragma) = self.at;
        let finding = Finding { source_loop, pragma, verdict, message, witness: None, help: None };
        self.findings.push_mut(finding)
    }

    fn refuse<T>(&mut self, message: impl Into<String>) -> Result<T, Stopped> {
        self.note(Verdict::Refused, message.into());
        Err(Stopped)
    }

    /// The loop and those inside it that a pragma applies to.
    fn nest_of(&mut self, path: &Path, depth: usize) -> Result<Vec<Path>, Stopped> {
        let mut chain = self.stage.nest.perfect_chain(path);
        while chain.len() < depth
            && let Some(stage) = self.without_final_values(&chain)
        {
            self.stage = stage;
            chain = self.stage.nest.perfect_chain(path);
        }
        if chain.len() < depth {
            let found = chain.len();
            return self
                .refuse(format!("this needs {depth} perfectly nested loops, but finds {found}"));
        }
        chain.truncate(depth);
        Ok(chain)
    }

    /// An iterator that is read after its loop gets its last value from a statement of the model,
    /// which makes a perfect nest look imperfect. Such statements move to a nest of their own.
    fn without_final_values(&self, chain: &[Path]) -> Option<Stage> {
        let (stage, crowded) = (&self.stage, chain.last()?);
        let is_final_value = |node: &Node| {
            let Node::Run(id, _) = node else { return false };
            let mut accesses = stage.model[*id].accesses.iter();
            accesses.all(|access| access.is_write() && stage.model[access.array].extents.is_empty())
        };
        let body = stage.nest.body_of(crowded);
        let (inner, others): (Vec<usize>, Vec<usize>) =
            (0..body.len()).partition(|&at| !is_final_value(&body[at]));
        let [inner] = inner[..] else { return None };
        let (last, _) = runs(body[inner].body()).pop()?;
        let order = std::iter::once(inner).chain(others).map(|at| child(crowded, at)).collect();
        stage
            .take_all(&[Step::Reorder(order), Step::Distribute(chain[0].clone(), vec![last])], 0..0)
            .ok()
    }
}
