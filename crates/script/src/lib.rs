//! The user's own transformations: a script of steps, each of which edits the loops and then has to
//! pass the [legality check](scoplab_polyhedral::legality).
//!
//! ```text
//! skew j by i      # makes the next step legal
//! tile i j by 32
//! vectorize j
//! ```

mod code;
mod derive;
mod edit;
mod fault;
mod from_map;
mod limits;
mod lines;
mod names;
mod nest;
mod offers;
pub mod openmp;
mod parse;
mod remedies;
mod reproduce;
mod stage;
mod step;
mod tokens;

use std::ops::Range;

pub use code::Code;
pub use edit::flattened;
pub use lines::Line;
pub use names::loop_names;
pub use offers::Offer;
use parse::MOST_COPIES;
pub use stage::{Options, Refusal, Stage};
pub use step::{FORMS, Form};

/// The steps for one SCoP.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// What follows `scop` in the line above them: the name of a function or the number of a line.
    pub scop: Option<Line>,
    pub steps: Vec<Line>,
    /// In bytes of the script, from the `scop` line to the last step.
    pub range: Range<usize>,
}

/// The steps that are taken even though they break a dependence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forcing {
    None,
    /// Those with `force` before them.
    Marked,
    All,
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
        let mut sections = Vec::new();
        let mut section = Script::default();
        for line in lines::lines(text) {
            let range = line.whole_range();
            if let Some(choice) = line.after("scop").filter(|_| line.force.is_none()) {
                let next = Script { scop: Some(choice), steps: Vec::new(), range };
                sections.push(std::mem::replace(&mut section, next));
                continue;
            }
            let start = if section.range.is_empty() { range.start } else { section.range.start };
            section.range = start..range.end;
            section.steps.push(line);
        }
        sections.push(section);
        if sections.len() > 1 && sections[0].steps.is_empty() {
            sections.remove(0);
        }
        sections
    }

    /// What follows `scop`.
    pub fn choice(&self) -> Option<&str> {
        self.scop.as_ref().map(|choice| choice.text.as_str())
    }

    /// Whether it is meant for the model that the passes on scalars leave.
    pub fn follows_passes(&self) -> bool {
        self.steps.first().is_some_and(|first| matches!(first.text.as_str(), "passes" | "auto"))
    }

    /// Takes the steps up to the first that is refused and not forced.
    pub fn run(&self, start: &Stage, forcing: Forcing) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        let mut stage = start.clone();
        for (index, line) in self.steps.iter().enumerate() {
            let result = match line.text.as_str() {
                "passes" if index == 0 => Ok(stage.clone()),
                text => stage.apply(text),
            };
            let outcome = match result {
                Ok(after) => Outcome::applied(line, after),
                Err(refusal) => Outcome::refused(line, &stage, refusal, forcing),
            };
            let after = outcome.after.clone();
            outcomes.push(outcome);
            let Some(after) = after else { break };
            stage = after;
        }
        outcomes
    }
}

impl Outcome {
    fn applied(line: &Line, after: Stage) -> Outcome {
        Outcome { line: line.clone(), refusal: None, remedies: Vec::new(), after: Some(after) }
    }

    fn refused(line: &Line, before: &Stage, mut refusal: Refusal, forcing: Forcing) -> Outcome {
        let force = forcing == Forcing::All || forcing == Forcing::Marked && line.force.is_some();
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
