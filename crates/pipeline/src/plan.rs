//! What the stages decide for each SCoP.

use scoplab_ir::Program;
use scoplab_polyhedral::ast::Loops;
use scoplab_polyhedral::dependences::Dependences;
use scoplab_polyhedral::scheduler::{Reason, Search, transformations};
use scoplab_polyhedral::tree::{Execution, ScheduleTree};
use scoplab_polyhedral::tuning::{Decision, Estimate};
use scoplab_presburger::Error;
use scoplab_scop::Scop;

use crate::report::{Diagnostic, ScheduleOrigin};

pub(crate) struct Optimized {
    /// One for each SCoP; none under `-O0`.
    pub plans: Vec<Plan>,
    pub program: Program,
    /// About the user's transformations, and about faults of our own.
    pub diagnostics: Vec<Diagnostic>,
}

pub(crate) type Plan = Result<Rewrite, Unchanged>;

pub(crate) struct Rewrite {
    pub order: Order,
    pub loops: Loops,
}

/// A new order for a SCoP, and the reasons for it.
#[derive(Clone)]
pub(crate) struct Order {
    pub origin: ScheduleOrigin,
    /// As the passes or the user's steps left it.
    pub scop: Scop,
    /// Of that model.
    pub dependences: Dependences,
    pub tree: ScheduleTree,
    /// Only the user can ask for an order that breaks a dependence.
    pub is_legal: bool,
    pub search: Search,
    pub reasons: Vec<Reason>,
    pub decisions: Vec<Decision>,
    pub estimates: Vec<Estimate>,
    /// The speed-up that it is expected to owe to the caches.
    pub cache_gain: f64,
}

impl Order {
    /// Whether its loops keep their shape, and run on one thread.
    pub fn only_adds_lanes(&self) -> bool {
        self.tree
            .members()
            .iter()
            .all(|it| it.tile_size.is_none() && it.execution != Execution::Threads)
            && transformations(&self.scop.model, &self.tree).is_empty()
    }
}

/// Why a SCoP stays as written.
#[derive(Clone, Debug)]
pub(crate) enum Unchanged {
    /// Completes "Left as written: …".
    Because(String),
    OutOfSteps,
    /// A check caught a fault of ours.
    Fault(String),
}

impl From<Error> for Unchanged {
    fn from(error: Error) -> Unchanged {
        match error {
            Error::Exhausted => Unchanged::OutOfSteps,
            error => Unchanged::Fault(error.to_string()),
        }
    }
}

impl Unchanged {
    pub fn sentence(&self) -> String {
        match self {
            Unchanged::Because(reason) => {
                format!("Left as written: {}.", reason.trim_end_matches('.'))
            }
            Unchanged::OutOfSteps => "Left as written: the step budget ran out.".into(),
            Unchanged::Fault(fault) => format!("Left as written after an internal error: {fault}."),
        }
    }
}
