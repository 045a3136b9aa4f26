//! The user's own transformations: a script of steps, each of which edits the loops and then has to
//! pass the [legality check](crate::legality).
//!
//! ```text
//! skew j by i      # makes the next step legal
//! tile i j by 32
//! vectorize j
//! ```

mod derive;
mod edit;
pub(crate) mod fault;
mod from_map;
mod limits;
mod lines;
mod names;
pub(crate) mod nest;
mod offers;
mod parse;
mod remedies;
mod reproduce;
mod stage;
pub(crate) mod step;
pub(crate) mod tokens;

pub use edit::flattened;
pub use lines::Line;
pub use names::loop_names;
pub use offers::Offer;
pub(crate) use parse::MOST_COPIES;
pub use stage::{Options, Refusal, Stage};
pub use step::{FORMS, Form};

/// The steps for one SCoP.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// What follows `scop` in the line above them: the name of a function or the number of a line.
    pub scop: Option<Line>,
    pub steps: Vec<Line>,
}

/// What became of one step.
#[derive(Clone)]
pub struct Outcome {
    pub line: Line,
    /// Its range is in bytes of the script.
    pub refusal: Option<Refusal>,
    /// Each is one or more lines that make a refused step legal when they go before it.
    pub remedies: Vec<String>,
    /// Missing if the step was refused and not forced.
    pub after: Option<Stage>,
}

impl Script {
    /// One for each `scop` line, and one for the steps before the first. There is at least one.
    pub fn parse(text: &str) -> Vec<Script> {
        let mut sections = vec![Script::default()];
        for line in lines::lines(text) {
            match chosen_scop(&line) {
                Some(choice) => sections.push(Script { scop: Some(choice), steps: Vec::new() }),
                None => sections.last_mut().into_iter().for_each(|it| it.steps.push(line.clone())),
            }
        }
        if sections.len() > 1 && sections[0].steps.is_empty() {
            sections.remove(0);
        }
        sections
    }

    /// Whether it is meant for the model that the passes on scalars leave.
    pub fn follows_passes(&self) -> bool {
        self.steps.first().is_some_and(|first| matches!(first.text.as_str(), "passes" | "auto"))
    }

    /// Takes the steps up to the first that is refused. With `force`, a step that only breaks a
    /// dependence is taken all the same.
    pub fn run(&self, start: &Stage, force: bool) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let mut stage = start.clone();
        for (index, line) in self.steps.iter().enumerate() {
            let result = match line.text.as_str() {
                "passes" if index == 0 => Ok(stage.clone()),
                text => stage.apply(text),
            };
            let outcome = match result {
                Ok(after) => Outcome::applied(line, after),
                Err(refusal) => Outcome::refused(line, &stage, refusal, force),
            };
            let after = outcome.after.clone();
            outcomes.push(outcome);
            let Some(after) = after else { break };
            stage = after;
        }
        outcomes
    }
}

fn chosen_scop(line: &Line) -> Option<Line> {
    let rest = line.text.strip_prefix("scop")?;
    let name = rest.trim_start();
    let range = line.range.end - name.len()..line.range.end;
    (name.len() < rest.len() || rest.is_empty()).then(|| Line { text: name.into(), range })
}

impl Outcome {
    fn applied(line: &Line, after: Stage) -> Outcome {
        Outcome { line: line.clone(), refusal: None, remedies: Vec::new(), after: Some(after) }
    }

    fn refused(line: &Line, before: &Stage, mut refusal: Refusal, force: bool) -> Outcome {
        refusal.range =
            line.range.start + refusal.range.start..line.range.start + refusal.range.end;
        Outcome {
            line: line.clone(),
            after: refusal.forced.clone().filter(|_| force).map(|stage| *stage),
            remedies: before.remedies(&line.text),
            refusal: Some(refusal),
        }
    }
}
